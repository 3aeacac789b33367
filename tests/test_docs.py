"""The manual's examples run, its links lead somewhere, and its findings are the committed ones."""

import json
import re

import pytest

from swarmclust.algorithms import ALGORITHMS
from swarmclust.files import HOME, NOTEBOOKS

PAGES = [HOME / "README.md", HOME / "data" / "README.md", *sorted(HOME.glob("docs/*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in text_of(page)], ids=lambda page: page.stem
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in re.findall(r"^```python\n(.*?)^```", text_of(page), re.S | re.M):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.stem}")
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page_and_the_manual_every_algorithm():
    for page in HOME.glob("docs/*.md"):
        assert f"(docs/{page.name})" in text_of(HOME / "README.md")
    for name in ALGORITHMS:
        assert f"| `{name}` |" in text_of(HOME / "docs" / "algorithms.md")


def test_the_readme_quotes_the_committed_findings():
    cells = json.loads((NOTEBOOKS / "findings.ipynb").read_bytes())["cells"]
    outputs = (output for cell in cells for output in cell.get("outputs", ()))
    facts = (output.get("metadata", {}).get("swarmclust", {}) for output in outputs)
    sentences = next(fact["findings"] for fact in facts if "findings" in fact).splitlines()
    assert len(sentences) == 5
    for sentence in sentences:
        assert sentence in " ".join(text_of(HOME / "README.md").split())
