"""The notebooks that ship with the package, and their parameters under each profile."""

import ast
import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swarmclust.checks import check_name
from swarmclust.files import NOTEBOOKS

GROUPS = ("goa", "sso", "beyond")
# A notebook's own defaults are the quick profile. The paper profile sets these, where a notebook
# has them, and then whatever its metadata has under swarmclust.paper.
PAPER = {"seeds": 10, "goa_iterations": 10_000, "prove": True}


@dataclass(frozen=True)
class Notebook:
    path: Path
    quick: dict[str, Any]
    paper: dict[str, Any]

    @property
    def name(self) -> str:
        return self.path.stem

    @classmethod
    def read(cls, path: Path) -> "Notebook":
        content = json.loads(path.read_bytes())
        cell = next(c for c in content["cells"] if "parameters" in c["metadata"].get("tags", ()))
        lines: list[Any] = ast.parse("".join(cell["source"])).body
        quick = {line.targets[0].id: ast.literal_eval(line.value) for line in lines}
        paper = quick | {name: value for name, value in PAPER.items() if name in quick}
        return cls(path, quick, paper | content["metadata"].get("swarmclust", {}).get("paper", {}))


def paper_profile(name: str) -> dict[str, Any]:
    """A notebook's parameters under the paper profile, but for `jobs` and `out`."""
    profile = tomllib.loads((NOTEBOOKS / "paper_profile.toml").read_text(encoding="utf-8"))
    check_name("notebook", name, profile)
    return profile[name]


def paths() -> dict[str, Path]:
    """Each notebook of the reproduction by name, in reading order: tables, then figures."""
    found = [(group, path) for group in GROUPS for path in (NOTEBOOKS / group).glob("*.ipynb")]
    found.sort(key=lambda item: (GROUPS.index(item[0]), "_figure" in item[1].stem, item[1].stem))
    return {path.stem: path for _, path in found}


def items(name: str) -> dict[int, str]:
    """The paper's tables or figures that a notebook covers, each with the name of its output.

    goa_table04-10_centers covers {4: "goa_table04_centers", ..., 10: "goa_table10_centers"}.
    """
    if not (span := re.fullmatch(r"(\D+_(?:table|figure))(\d\d)(?:-(\d\d))?(_.*)", name)):
        return {}
    kind, first, last, subject = span.groups()
    return {n: f"{kind}{n:02}{subject}" for n in range(int(first), int(last or first) + 1)}


def holds_committed_results(folder: Path) -> bool:
    """Whether `folder` is a checkout, whose notebooks and figures only a full run may replace."""
    return (folder / "src" / "swarmclust").is_dir()
