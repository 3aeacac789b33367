"""`compare`: any algorithms on any data at one budget, reported as a paper would need it."""

import hashlib
import json
import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import nan
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import numpy as np
import pandas as pd

from swarmclust.bounds.certificate import Certificate, bundled
from swarmclust.bounds.certification import certify
from swarmclust.checks import check_count, check_number
from swarmclust.comparison.entries import data_file, entries, gather_data, gather_methods
from swarmclust.comparison.results import FILES, Comparison
from swarmclust.datasets import SOURCES, Dataset, title
from swarmclust.experiment.catalogue import holds_committed_results
from swarmclust.experiment.grid import run_grid
from swarmclust.experiment.worker import CODE
from swarmclust.files import HOME, NOTEBOOKS, PACKAGE, write_whole
from swarmclust.report.formats import time_left
from swarmclust.report.names import label

TEMPLATE = NOTEBOOKS / "compare" / "compare.ipynb"
SAVED = ".cache/comparison.pickle"  # how the results reach the notebook
LOOSE = 0.01  # a proof with a wider gap than this gets a note
# Read at import, as CODE is, so that it describes the code that this process runs.
_PROVER = b"".join(path.read_bytes() for path in sorted(PACKAGE.glob("bounds/*.py")))
Tell = Callable[[str], None]


def _silent(text: str) -> None:
    """Show nothing."""


def compare(
    data: Any,
    algorithms: Any,
    evaluations: int = 10_000,
    seeds: int = 10,
    out: str | Path = "build/compare",
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    say: Tell = print,
    progress: Tell = _silent,
    **options: Any,
) -> Comparison:
    """Run every algorithm on every dataset, and write the report into `out`.

    data: bundled names, paths, `Dataset` objects or arrays, as a list or as a dict by name.
    algorithms: names, "file.py:Class", classes or objects, as a list or as a dict by name.
    say: gets a line on how each file was read, and each algorithm's first failure.
    progress: gets a line of progress, up to a few times a second.
    options: `k` and `bound_seconds` of `run_comparison`, and those of `load_file`.

    A run that raises does not stop the others: look at the result's `failures`.
    """
    from swarmclust.reproduce.execution import execute  # the notebook imports this module too

    algorithms = algorithms.split(",") if isinstance(algorithms, str) else algorithms
    folder = output_folder(out)
    how: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "say": say, "progress": progress}
    result = run_comparison(data, algorithms, evaluations, seeds, folder, **how, **options)
    write_whole(folder / SAVED, pickle.dumps(result))

    # The saved notebook's parameters repeat this call from its own folder, if text can say it.
    texts = all(isinstance(x, str | os.PathLike) for _, x in entries(data) + entries(algorithms))
    parameters = {
        "data": _relocated(data, folder, are_data=True) if texts else None,
        "algorithms": _relocated(algorithms, folder, are_data=False) if texts else None,
        "evaluations": int(evaluations),
        "seeds": int(seeds),
        "options": json.loads(json.dumps(options, default=lambda x: np.asarray(x).tolist())),
        "jobs": 1,
        "out": ".",
        "saved": None if texts else SAVED,
    }
    notebook = json.loads(TEMPLATE.read_bytes())
    cell = next(c for c in notebook["cells"] if "parameters" in c["metadata"].get("tags", ()))
    cell["source"] = "\n".join(f"{name} = {value!r}" for name, value in parameters.items())
    with TemporaryDirectory() as scratch:
        progress("writing the report")
        write_whole(source := Path(scratch, TEMPLATE.name), json.dumps(notebook))
        execute(source, folder / TEMPLATE.name, {"out": str(folder), "saved": str(folder / SAVED)})
    return result


def run_comparison(
    data: Any,
    algorithms: Any,
    evaluations: int,
    seeds: int,
    folder: Path,
    *,
    k: int | Sequence[int] | None = None,
    bound_seconds: float = 10,
    jobs: int = 1,
    scheduler: str | None = None,
    say: Tell = _silent,
    progress: Tell = _silent,
    **reading: Any,
) -> Comparison:
    """Make the runs and prove the bounds, both cached in `folder`.

    k: one for all datasets, or one for each. By default, the number of classes.
    bound_seconds: the time for proving a bound on each dataset that has no bundled one; 0 skips it.
    """
    evaluations = check_count("evaluations", evaluations)
    check_count("seeds", seeds, high=10_000)
    check_count("jobs", 1 if jobs == -1 else jobs)  # -1: one per core
    check_number("bound_seconds", bound_seconds)
    methods = gather_methods(entries(algorithms), evaluations)
    for path in filter(None, (data_file(item) for _, item in entries(data))):
        for name in (*FILES, TEMPLATE.name):
            with suppress(FileNotFoundError):
                if path.samefile(folder / name):
                    raise ValueError(f"The report would overwrite {path}. Choose another --out.")
    datasets, notes = gather_data(entries(data), k, reading)
    if not datasets or not methods:
        raise ValueError("A comparison needs at least one dataset and one algorithm.")
    (cache := folder / ".cache").mkdir(parents=True, exist_ok=True)

    for dataset, note in zip(datasets, notes, strict=True):
        if note:
            say(f"{title(dataset.name)}: {note}")

    runs = run_grid(
        datasets,
        methods,
        range(seeds),
        cache / "runs",
        jobs=jobs,
        progress=_counter(progress),
        scheduler=scheduler,
        on_failure=_first_failures(say),
    )
    table = []
    for dataset, note in zip(datasets, notes, strict=True):
        proof = _certificate(dataset, cache / "bounds", bound_seconds, progress)
        found = runs.loc[runs["dataset"] == dataset.name, "objective"]
        if proof and proof.gap > LOOSE:
            note += f" The bound is {proof.gap:.1%} below the solution that came with it."
            say(f"{title(dataset.name)}: the bound may be loose. {proof.reason}")
        table.append(
            {"dataset": dataset.name, "checksum": dataset.checksum}
            | {"rows": len(dataset.X), "features": dataset.X.shape[1], "k": dataset.k}
            | {"bound": proof.lower if proof and (proof.lower or proof.reached) else nan}
            | {"best known": pd.Series([*found, proof.upper if proof else nan]).min()}
            | {"notes": note.strip()}
        )
    return Comparison(runs, pd.DataFrame(table), evaluations, folder)


def output_folder(out: str | Path | None) -> Path:
    """`out`, or build/compare, unless that is among the committed results."""
    home = HOME if holds_committed_results(HOME) else Path()
    folder = Path(out or home / "build" / "compare").expanduser().resolve()
    for place in (folder, *folder.parents):
        first = folder.relative_to(place).parts[:1]
        if holds_committed_results(place) and first in ((), ("notebooks",), ("figures",)):
            raise ValueError(f"{out} holds the committed results. Choose another --out.")
    if folder == TEMPLATE.parent:
        raise ValueError(f"{out} holds the report's template. Choose another --out.")
    return folder


def _certificate(
    dataset: Dataset, cache: Path, seconds: float, progress: Tell
) -> Certificate | None:
    """The bundled certificate of these very rows and k, or else one proved now or earlier."""
    identity = dataset.checksum, dataset.k
    for proof in map(bundled, SOURCES):
        if (proof.checksum, proof.k) == identity:
            return proof
    if not seconds:
        return None
    key = hashlib.sha256(_PROVER + repr((CODE, identity, float(seconds))).encode()).hexdigest()[:32]
    if not (path := cache / f"{key}.json").exists():
        text = f"proving a bound for {title(dataset.name)}, for up to {seconds:g} s"
        X, k = dataset.X, dataset.k
        certify(X, k, time_limit=seconds, progress=lambda *_: progress(text)).save(path)
    return Certificate.load(path)


def _relocated(given: Any, folder: Path, are_data: bool) -> list[str] | dict[str | None, str]:
    """Names and paths as a notebook in `folder` would write them."""
    moved = []
    for name, item in entries(given):
        if data_file(item) if are_data else ".py" in item:
            file, colon, class_name = (item, "", "") if are_data else item.rpartition(":")
            path = Path(file).expanduser().resolve()
            with suppress(ValueError):  # on another drive, it stays absolute
                path = Path(os.path.relpath(path, folder))
            item = "./" * (str(path) in SOURCES) + path.as_posix() + colon + class_name
        moved.append((name, item))
    return dict(moved) if isinstance(given, Mapping) else [item for _, item in moved]


def _counter(progress: Tell) -> Callable[[int, int], None]:
    first: list[float] = []  # the pace is taken from the first report on, after the workers' start

    def count(done: int, total: int) -> None:
        first[:] = first or (monotonic(), done)
        left = ""
        if done > first[1]:
            pace = (monotonic() - first[0]) / (done - first[1])
            left = time_left(pace * (total - done))
        progress(f"{done:,} of {total:,} runs{left}")

    return count


def _first_failures(say: Tell) -> Callable[[dict[str, Any]], None]:
    """Tell of each algorithm's first failure as it happens."""
    failed = set()

    def tell(run: dict[str, Any]) -> None:
        if (name := run["algorithm"]) not in failed:
            failed.add(name)
            where = f"{title(run['dataset'])}, seed {run['seed']}"
            say(f"{label(name)} failed on {where}: {run['error']}.")

    return tell
