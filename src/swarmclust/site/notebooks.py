"""An executed notebook, read for the site: its title, its verdict and its files."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import nbformat

from swarmclust.files import HOME


@dataclass(frozen=True)
class Saved:
    source: str  # its path in a checkout, such as notebooks/goa/goa_table03_sse.ipynb
    content: Any
    failure: str = ""  # why its last run failed, if it did

    @classmethod
    def read(cls, source: str, path: Path, out: Path, failure: str = "") -> "Saved":
        """The notebook at `path`, with no traceback and no local folder left in its outputs."""
        try:
            content = nbformat.v4.to_notebook_json(json.loads(path.read_bytes()))  # type: ignore[no-untyped-call]
        except (ValueError, AttributeError, TypeError) as error:
            raise ValueError(f"{path} is not a readable notebook: {error}") from None
        local = _local_folders(out)
        for output in (output for cell in content.cells for output in cell.get("outputs", ())):
            if output.output_type == "error":
                output.evalue = local.sub("…", output.evalue)
                output.traceback = [f"{output.ename}: {output.evalue}"]
                failure = failure or output.traceback[0]
            for holder in (output, output.get("data", {})):
                holder |= {k: local.sub("…", v) for k, v in holder.items() if k.startswith("text")}
        return cls(source, content, local.sub("…", failure))

    @property
    def name(self) -> str:
        return Path(self.source).stem

    @property
    def group(self) -> str:
        return Path(self.source).parent.name

    @property
    def executed(self) -> bool:
        return any(cell.get("execution_count") for cell in self.content.cells)

    @property
    def title(self) -> str:
        prose = "\n".join(c.source for c in self.content.cells if c.cell_type == "markdown")
        return first_heading(prose) or self.name

    @property
    def files(self) -> list[str]:
        return [name for output in self.outputs() for name in facts(output).get("files", ())]

    def outputs(self) -> Iterator[Any]:
        return (output for cell in self.content.cells for output in cell.get("outputs", ()))

    def fact(self, key: str) -> Any:
        """The first `scope`, `verdict` or the like that `Study` left in an output."""
        return next((facts(output)[key] for output in self.outputs() if key in facts(output)), "")


def facts(output: Any) -> dict[str, Any]:
    return output.get("metadata", {}).get("swarmclust", {})


def first_heading(markdown: str) -> str:
    """Its text, without the marks for code and emphasis."""
    found = re.search(r"^#+ +(.+)", markdown, re.MULTILINE)
    return re.sub(r"[`*]", "", found[1]).strip() if found else ""


def _local_folders(out: Path) -> re.Pattern[str]:
    folders = [out, HOME, Path.home(), *map(Path, (sys.prefix, sys.base_prefix, gettempdir()))]
    names = sorted((str(folder) for folder in folders if folder.name), key=len, reverse=True)
    end_tag = r"(?<=<)/\w+>"  # </code> is no folder, even where the checkout is /code
    return re.compile(rf"(?<!\w)(?!{end_tag})(?:{'|'.join(map(re.escape, names))})(?![\w-])")
