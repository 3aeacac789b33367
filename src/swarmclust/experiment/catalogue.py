"""The notebooks that ship with the package, and their parameters under the paper profile."""

import re
import tomllib
from pathlib import Path
from typing import Any

from swarmclust.checks import check_name
from swarmclust.files import HOME, NOTEBOOKS

GROUPS = ("goa", "sso", "beyond")


def paper_profile(name: str) -> dict[str, Any]:
    """A notebook's parameters under the paper profile, but for `jobs` and `out`."""
    profile = tomllib.loads((NOTEBOOKS / "paper_profile.toml").read_text(encoding="utf-8"))
    check_name("notebook", name, profile)
    return profile[name]


def paths() -> dict[str, Path]:
    """Each notebook of the batch by name: each paper's tables, then its figures, and so on."""
    found = []
    for group in GROUPS:
        notebooks = (NOTEBOOKS / group).glob("*.ipynb")
        found += sorted(notebooks, key=lambda path: ("_figure" in path.stem, path.stem))
    found += NOTEBOOKS.glob("findings.ipynb")
    return {path.stem: path for path in found}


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


def build_folder() -> Path:
    """Where a notebook's results go by default: build/ in the checkout, or else in this folder."""
    return HOME / "build" if holds_committed_results(HOME) else Path("build")


def used_runs(out: Path, notebook: str) -> Path:
    """Where a notebook lists its runs, for the batch to merge."""
    return out / ".cache" / "used" / f"{notebook}.csv"
