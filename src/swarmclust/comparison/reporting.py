"""`compare`: run a race, then execute the notebook that reports on it."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from swarmclust.algorithms.settings import split_settings
from swarmclust.comparison.entries import data_file, entries
from swarmclust.comparison.race import run_comparison
from swarmclust.comparison.results import Comparison
from swarmclust.datasets import SOURCES
from swarmclust.experiment.catalogue import build_folder, holds_committed_results
from swarmclust.files import NOTEBOOKS, write_whole
from swarmclust.progress import Status

TEMPLATE = NOTEBOOKS / "compare" / "compare.ipynb"
PARAMETERS = (  # of that notebook
    *("data", "k", "algorithms", "proposed", "sweep", "evaluations", "iterations", "agents"),
    *("start", "seeds", "options", "jobs", "out", "saved"),
)


def compare(
    data: Any,
    algorithms: Any,
    evaluations: int | None = None,
    seeds: int = 10,
    out: str | Path = "build/compare",
    *,
    iterations: int | None = None,
    agents: int | None = None,
    start: str = "points",
    proposed: str | None = None,
    sweep: str | None = None,
    k: int | list[int] | str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    say: Callable[[str], None] | None = None,
    progress: Callable[[str], None] | None = None,
    **options: Any,
) -> Comparison:
    """Run every algorithm on every dataset, and write a paper's results section into `out`.

    data: bundled names, paths, `Dataset` objects or arrays, as a list or as a dict by name.
    algorithms: names such as "sso(tp=0.5)", "file.py:Class" or "mealpy:OriginalGWO", classes or
        objects, as a list or as a dict by name.
    evaluations, iterations: each run's budget. With neither, 10,000 evaluations.
    agents: the size of every population that has this setting.
    start: "points" (rows of the data), "box", or "default" for each algorithm's own.
    proposed: the algorithm that is tested against each other one.
    sweep: values for one of its settings, as in "tp=0.1,0.3,0.5".
    k: one for all datasets, or one for each. By default, the number of classes.
    say, progress: get the notes and the lines of progress, in place of the usual display.
    options: `bound_seconds`, and those of `load_file`. `label_column` may be a list, one per file.

    A run that raises does not stop the others: look at the result's `failures`.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as out:
    ...     result = compare("iris", "kmedian,sso(tp=0.5)", 500, 2, out, proposed="sso")
    >>> result.table["best"].round(2).min().item()
    96.66
    """
    from swarmclust.reproduce.execution import execute  # slow, and the notebook imports this file

    folder = output_folder(out)
    race: dict[str, Any] = {
        "evaluations": evaluations,
        "seeds": seeds,
        "iterations": iterations,
        "agents": agents,
        "start": start,
        "k": k,
        "proposed": proposed,
        "sweep": sweep,
    }
    with Status() as status:
        show = status if progress is None else lambda text, *_: progress(text)
        how: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "say": say or status.say}
        result = run_comparison(
            data, algorithms, folder=folder, progress=show, **race, **how, **options
        )

        # The saved notebook's parameters repeat this call from its own folder, if text can say it.
        items = [item for _, item in entries(data) + entries(algorithms)]
        repeatable = all(isinstance(item, str | os.PathLike) for item in items)
        values = race | {
            "data": _relocated(data, folder, _data_path) if repeatable else None,
            "algorithms": _relocated(algorithms, folder, _code_path) if repeatable else None,
            "proposed": result.proposed,
            "options": options,
            "jobs": 1,
            "out": ".",
            "saved": not repeatable,
        }
        values = json.loads(json.dumps(values, default=lambda value: np.asarray(value).tolist()))
        notebook = json.loads(TEMPLATE.read_bytes())
        cell = next(c for c in notebook["cells"] if "parameters" in c["metadata"].get("tags", ()))
        cell["source"] = "\n".join(f"{name} = {values[name]!r}" for name in PARAMETERS)
        with TemporaryDirectory() as scratch:
            show("writing the report")
            write_whole(source := Path(scratch, TEMPLATE.name), json.dumps(notebook))
            execute(source, folder / TEMPLATE.name, {"out": str(folder), "saved": True})
    return result


def output_folder(out: str | Path | None) -> Path:
    """`out`, or build/compare, unless that is among the committed results."""
    folder = Path(out or build_folder() / "compare").expanduser().resolve()
    for place in (folder, *folder.parents):
        first = folder.relative_to(place).parts[:1]
        if holds_committed_results(place) and first in ((), ("notebooks",), ("figures",)):
            raise ValueError(f"{out} holds the committed results. Choose another --out.")
    if folder == TEMPLATE.parent:
        raise ValueError(f"{out} holds the report's template. Choose another --out.")
    return folder


def _relocated(given: Any, folder: Path, move: Callable[[Any, Path], str]) -> Any:
    """The entries as a notebook in `folder` would write them."""
    moved = [(name, move(item, folder)) for name, item in entries(given)]
    return dict(moved) if isinstance(given, Mapping) else [item for _, item in moved]


def _data_path(item: Any, folder: Path) -> str:
    if data_file(item) is None:
        return str(item)
    path = Path(item).expanduser().resolve()
    with suppress(ValueError):  # on another drive, it stays absolute
        path = Path(os.path.relpath(path, folder))
    return f"./{path}" if str(path) in SOURCES else path.as_posix()


def _code_path(item: str, folder: Path) -> str:
    file = split_settings(item)[0].rpartition(":")[0]
    return item.replace(file, _data_path(file, folder), 1) if file.endswith(".py") else item
