"""A saved notebook as a page: its marks, its real parameters, its downloads and its alt texts."""

import json
import re
import sys
from collections.abc import Container
from html import escape, unescape
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from urllib.parse import quote

from swarmclust.files import HOME
from swarmclust.report.formats import as_html
from swarmclust.report.layout import MARKS, badge
from swarmclust.report.page import read_record

FORMATS = {".csv": "CSV", ".tex": "LaTeX", ".png": "PNG", ".pdf": "PDF"}
VERDICTS = "|".join(sorted(MARKS.keys() - {"beyond"}, key=len, reverse=True))


class NotebookPage:
    """The notebook `shipped` as it was run in `out`. If it was not, it has no outputs."""

    def __init__(self, shipped: Path, out: Path, failure: str = "") -> None:
        self.name = shipped.stem
        self.path = shipped.relative_to(HOME).as_posix()
        self.root = "" if self.name == "findings" else "../" * self.path.count("/")
        saved = out / self.path
        try:
            self.notebook = json.loads((saved if saved.exists() else shipped).read_bytes())
            self.code = [cell for cell in self.notebook["cells"] if cell["cell_type"] == "code"]
            self.title = "".join(self.notebook["cells"][0]["source"]).split("\n")[0].lstrip("# ")
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(f"{saved} is not a readable notebook: {error}") from None
        if not saved.exists():
            for cell in self.code:
                cell.update(outputs=[], execution_count=None)
        self.executed = any(cell["execution_count"] for cell in self.code)
        self.outputs = [output for cell in self.code for output in cell["outputs"]]

        local = _local_folders(out)
        for output in self.outputs:
            if output["output_type"] == "error":
                output["evalue"] = local.sub("…", output["evalue"])
                output["traceback"] = [f"{output['ename']}: {output['evalue']}"]
                failure = failure or output["traceback"][0]
            for holder in (output, output.get("data", {})):
                texts = [key for key in holder if key.startswith("text")]
                holder |= {key: local.sub("…", "".join(holder[key])) for key in texts}
            if "swarmclust" in output.get("metadata", {}):
                output["metadata"] = json.loads(local.sub("…", json.dumps(output["metadata"])))
        if read_record(out / "figures", self.name).get("finished") is False:
            failure = failure or "It did not finish."
        self.failure = local.sub("…", failure)
        self.facts = {key: value for o in self.outputs for key, value in facts(o).items()}
        self.files = [name for output in self.outputs for name in facts(output).get("files", ())]
        self.reduced = not self.facts.get("scope", "Paper profile").startswith("Paper profile")
        self.download = json.dumps(self.notebook, indent=1).encode()

    def status(self) -> str:
        """The verdict in its colors, and a mark if the run was reduced, failed or is missing."""
        if self.failure:
            return '<span class="flag failed">failed</span>'
        if not self.executed:
            return '<span class="flag">not run</span>'
        words = as_html(self.facts.get("verdict", ""))
        count = rf"(^|\d+ )({VERDICTS}|beyond[\w ]+|not [a-z]+)(?:,|$)"
        words = re.sub(count, lambda found: badge(found[2], found[1]), words)
        return f'{words} <span class="flag">reduced run</span>' if self.reduced else words

    def caption(self, stem: str) -> str:
        """The first sentence about the table or figure saved as `stem`, if there is one."""
        for output in self.outputs:
            if stem in (Path(name).stem for name in facts(output).get("files", ())):
                data = output["data"]
                text = unescape(re.sub("<.*?>", "", data.get("text/html") or data["text/plain"]))
                return re.split(r"\.(?:\s|$)", text)[0]
        return ""

    def render(self, downloads: Container[str]) -> dict[str, Any]:
        """The notebook for Sphinx. It may link to the `downloads`."""
        for cell in self.code:
            if "parameters" in cell["metadata"].get("tags", ()):
                cell["source"] = self._parameters("".join(cell["source"]))
        for output in self.outputs:
            if "data" in output:
                self._decorate(output, downloads)
        top = f'<a download href="{self.root}{self.path}">Download the notebook</a>'
        if self.name not in ("start", "findings"):
            top = f"<span>{self.status()} {as_html(self.failure)}</span> {top}"
        first, *cells = self.notebook["cells"]
        title, _, rest = "".join(first["source"]).partition("\n")
        first = markdown(f'{title}\n\n<div class="status">{" ".join(top.split())}</div>\n\n{rest}')
        return self.notebook | {"cells": [first, *cells], "nbformat_minor": 4}

    def _parameters(self, defaults: str) -> str:
        if "parameters" not in self.facts:
            return f"# The defaults, which a run may override.\n{defaults}"
        values = self.facts["parameters"]
        names = sorted(values, key=lambda name: f"\n{defaults}".find(f"\n{name} ="))
        lines = [f"{name} = {values[name]!r}" for name in names]
        return "\n".join(["# The parameters that made this page.", *lines])

    def _decorate(self, output: dict[str, Any], downloads: Container[str]) -> None:
        data, names = output["data"], facts(output).get("files", ())
        links = {
            FORMATS.get(Path(name).suffix, name): self.root + quote(f"figures/{name}")
            for name in names
            if f"figures/{name}" in downloads
        }
        if "image/png" in data and "PNG" in links:
            image = f'<img src="{links["PNG"]}" alt="{escape(data["text/plain"])}">'
            data["text/html"] = f'<a href="{links["PNG"]}">{image}</a>'
        if "text/html" not in data:
            return
        html = re.sub(rf"(?<=>)({VERDICTS})(?=</td>)", lambda m: badge(m[0]), data["text/html"])
        html = re.sub("</t[dh]>", r"\g<0> ", html)  # or the search takes a row for one word
        if links:
            found = [f'<a download href="{to}">{escape(kind)}</a>' for kind, to in links.items()]
            html += f'<div class="downloads">Download {" ".join(found)}</div>'
        if names:
            html = f'<div id="{escape(Path(names[0]).stem)}">{html}</div>'
        output["data"] = {"text/html": html}


def facts(output: dict[str, Any]) -> dict[str, Any]:
    """What `Page.publish` left in an output."""
    return output.get("metadata", {}).get("swarmclust", {})


def markdown(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def _local_folders(out: Path) -> re.Pattern[str]:
    folders = [out, HOME, Path.home(), *map(Path, (sys.prefix, sys.base_prefix, gettempdir()))]
    names = sorted((str(folder) for folder in folders if folder.name), key=len, reverse=True)
    end_tag = r"(?<=<)/\w+>"  # </code> is no folder, even where the checkout is /code
    return re.compile(rf"(?<!\w)(?!{end_tag})(?:{'|'.join(map(re.escape, names))})(?![\w-])")
