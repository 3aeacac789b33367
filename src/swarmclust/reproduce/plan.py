"""Which notebooks a batch runs, and with which parameters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from swarmclust import files
from swarmclust.checks import check_count, check_name
from swarmclust.datasets import SOURCES
from swarmclust.experiment import catalogue


@dataclass(frozen=True)
class Job:
    """A notebook, and the parameters that replace its own."""

    path: Path
    profile: str
    parameters: dict[str, Any]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def reduced(self) -> bool:
        """Whether it may depart from the paper profile."""
        return self.parameters != catalogue.paper_profile(self.name)

    @property
    def datasets(self) -> list[str]:
        """Those that it may use."""
        values = catalogue.paper_profile(self.name) | self.parameters
        return [values["dataset"]] if "dataset" in values else values.get("datasets", [])

    def saved_in(self, out: Path) -> Path:
        return out / "notebooks" / self.path.relative_to(files.NOTEBOOKS)

    def inputs(self) -> list[str]:
        """The notebooks whose saved results this one reads."""
        if self.name == "beyond_audit":
            return [name for name in catalogue.paths() if name.startswith(("goa_", "sso_"))]
        if self.name == "findings":
            return [name for name in catalogue.paths() if name != self.name]
        return []


def plan(
    profile: str = "quick",
    only: str = "*",
    datasets: Sequence[str] | None = None,
    **overrides: Any,
) -> list[Job]:
    """The notebooks that match `only`. Each of `overrides` goes to those with such a parameter.

    `datasets` narrows the notebooks that cover several, and drops those left with none. A notebook
    about one dataset keeps its own if that is listed, and otherwise takes the first.
    """
    check_name("profile", profile, ("quick", "paper"))
    for name in datasets or ():
        check_name("dataset", name, SOURCES)
    if "seeds" in overrides:
        check_count("--seeds", overrides["seeds"], high=10_000)
    paths = [path for name, path in catalogue.paths().items() if _matches(name, only)]
    if not paths:
        raise ValueError(
            f"No notebook matches {only!r}. Names are like goa_table03_sse; try 'sso_*'."
        )
    jobs = []
    for path in paths:
        paper = catalogue.paper_profile(path.stem)
        parameters = dict(paper) if profile == "paper" else {}
        parameters |= {name: value for name, value in overrides.items() if name in paper}
        if datasets and "datasets" in paper:
            parameters["datasets"] = [name for name in paper["datasets"] if name in datasets]
        if datasets and "dataset" in paper:
            own = paper["dataset"]
            parameters["dataset"] = own if own in datasets else datasets[0]
        if parameters.get("datasets") != []:
            jobs.append(Job(path, profile, parameters))
    if not jobs:
        raise ValueError(
            f"No notebook that matches {only!r} uses {', '.join(datasets or ())}. "
            "`swarmclust compare` runs any algorithm on any dataset."
        )
    return jobs


def _matches(name: str, pattern: str) -> bool:
    """By a notebook's name, or by any item of one that covers a range, as goa_table04-10 does."""
    pattern = re.sub(r"\.(ipynb|csv|tex|png|pdf)$", "", pattern)
    names = [name, *catalogue.items(name).values()]
    numbers = ["_".join(full.split("_")[:2]) for full in names]  # goa_table04
    return any(fnmatch(alias, pattern) for alias in names + numbers)
