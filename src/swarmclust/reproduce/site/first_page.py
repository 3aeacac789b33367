"""The first page: the findings, and then what first_page.md.jinja adds."""

import json
import re
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from swarmclust.experiment import catalogue
from swarmclust.files import HOME
from swarmclust.reproduce.site.notebook_page import NotebookPage, markdown
from swarmclust.run_table import read_runs


def first_page(
    article: dict[str, Any],
    batch: list[NotebookPage],
    listings: list[str],
    out: Path,
    profile: str | None,
) -> dict[str, Any]:
    """`article` is the rendered findings notebook, which moves up out of notebooks/."""
    findings = next(page for page in batch if page.name == "findings")
    title, *cells = article["cells"] if findings.executed else article["cells"][:1]
    for cell in (title, *cells):
        if cell["cell_type"] == "markdown":
            cell["source"] = _moved_up("".join(cell["source"]))
        for data in (output.get("data", {}) for output in cell.get("outputs", ())):
            if "text/markdown" in data:
                data["text/markdown"] = _moved_up(data["text/markdown"])

    environment, runs = out / "figures" / "environment.json", out / "figures" / "runs.csv"
    template = Path(__file__).with_name("first_page.md.jinja").read_text(encoding="utf-8")
    parts = Template(template, undefined=StrictUndefined, trim_blocks=True).make_module(
        {
            "findings": findings,
            "batch": batch,
            "items": catalogue.items,
            "manual": _manual(),
            "listings": listings,
            "profile": profile,
            "environment": json.loads(environment.read_bytes()) if environment.exists() else {},
            "seeds": list(read_runs(runs)["seed"]) if runs.exists() else [],
        }
    )
    top, bottom = str(parts).split("<!-- the findings -->")
    return article | {"cells": [title, markdown(top), *cells, markdown(bottom)]}


def _moved_up(text: str) -> str:
    return re.sub(r"\]\((?!\w+:|#)", "](notebooks/", text)


def _manual() -> list[str]:
    """The manual's pages, in the order of the README's table."""
    rows = re.findall(r"(?m)^\|.*?\((docs/[\w-]+\.md)", (HOME / "README.md").read_text("utf-8"))
    pages = sorted(f"docs/{path.name}" for path in HOME.glob("docs/*.md"))
    return list(dict.fromkeys(rows + pages))
