"""The runs and the bounds of a comparison, cached in its folder and saved there as CSV."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from swarmclust.bounds.certificate import Certificate
from swarmclust.bounds.certification import certify
from swarmclust.bounds.check import certificate
from swarmclust.checks import check_count, check_name, check_number
from swarmclust.comparison.entries import (
    data_file,
    entries,
    find_proposed,
    gather_data,
    gather_methods,
    swept,
    without_repeats,
)
from swarmclust.comparison.results import SWEEP, Comparison
from swarmclust.datasets import SOURCES, Dataset, title
from swarmclust.experiment.grid import labels_of, run_grid
from swarmclust.experiment.worker import CODE
from swarmclust.files import PACKAGE, write_whole
from swarmclust.metrics import CLASS_METRICS, class_metrics
from swarmclust.report.names import label

EVALUATIONS = 10_000  # the budget where none is given
_TABLES = "summary datasets failures friedman conover parameters metrics time wilcoxon sweep"
_FIGURES = "boxes convergence critical_difference sweep"
FILES = (  # all that a report may write
    *("compare.ipynb", "compare.json", "compare_runs.csv", "compare_sweep_runs.csv"),
    *(f"compare_{name}.{kind}" for name in _TABLES.split() for kind in ("csv", "tex")),
    *(f"compare_{name}.{kind}" for name in _FIGURES.split() for kind in ("png", "pdf")),
)
# Read at import, as CODE is, so that it describes the code that this process runs.
_PROVER = b"".join(path.read_bytes() for path in sorted(PACKAGE.glob("bounds/*.py")))


def _silent(*_: Any) -> None:
    """Show nothing."""


def run_comparison(
    data: Any,
    algorithms: Any,
    evaluations: int | None,
    seeds: int,
    folder: Path,
    *,
    iterations: int | None = None,
    agents: int | None = None,
    start: str = "points",
    proposed: str | None = None,
    sweep: str | None = None,
    k: Any = None,
    bound_seconds: float = 10,
    jobs: int = 1,
    scheduler: str | None = None,
    say: Callable[[str], None] = _silent,
    progress: Callable[..., None] = _silent,
    **reading: Any,
) -> Comparison:
    """`compare` without its report. `progress` is called as a `Status` is."""
    check_count("seeds", seeds, high=10_000)
    check_count("jobs", 1 if jobs == -1 else jobs)  # -1: one per core
    check_number("bound_seconds", bound_seconds)
    entered = without_repeats(entries(algorithms))
    methods = gather_methods(entered, _rules(evaluations, iterations, start), agents)
    variations = []
    if proposed is not None:
        method = find_proposed(proposed, entered, methods)
        proposed = method.algorithm
        variations = swept(method, sweep) if sweep else []
    elif sweep:
        raise ValueError("A sweep varies a setting of the proposed algorithm: give --proposed.")
    for path in filter(None, (data_file(item) for _, item in entries(data))):
        for name in FILES:
            with suppress(FileNotFoundError):
                if path.samefile(folder / name):
                    raise ValueError(f"The report would overwrite {path}. Choose another --out.")
    datasets, notes = gather_data(entries(data), k, reading)
    if not datasets or not methods:
        raise ValueError("A comparison needs at least one dataset and one algorithm.")
    for dataset, note in zip(datasets, notes, strict=True):
        if note:
            say(f"{title(dataset.name)}: {note}")

    runs = run_grid(
        datasets,
        methods + variations,
        range(seeds),
        folder / ".cache" / "runs",
        jobs=jobs,
        progress=lambda done, total: progress(f"{done:,} of {total:,} runs", done, total),
        scheduler=scheduler,
        on_failure=_FirstFailures(say),
    )
    rows = []
    for dataset, note in zip(datasets, notes, strict=True):
        proof = _certificate(dataset, folder / ".cache" / "bounds", bound_seconds, progress)
        found = runs.loc[runs["dataset"] == dataset.name, "objective"]
        bound = proof.lower if proof and (proof.lower or proof.reached) else nan
        best = pd.Series([*found, proof.upper if proof else nan]).min()
        rows.append(
            (dataset.name, dataset.checksum, *dataset.X.shape, dataset.k, bound, best, note)
        )
    columns = ["dataset", "checksum", "rows", "features", "k", "bound", "best known", "notes"]
    varied = runs[runs["variant"] != ""].reset_index(drop=True)
    varied["parameter"] = [variant.partition("=")[0] for variant in varied["variant"]]
    varied["value"] = [float(variant.partition("=")[2]) for variant in varied["variant"]]
    runs = _with_metrics(runs[runs["variant"] == ""].reset_index(drop=True), datasets)
    result = Comparison(runs, pd.DataFrame(rows, columns=columns), varied[SWEEP], proposed, folder)

    files = result.files()
    for name in FILES[1:]:  # an earlier report may have had sections that this one lacks
        (folder / name).unlink(missing_ok=True)
    for name, text in files.items():
        write_whole(folder / name, text)
    return result


def _rules(evaluations: int | None, iterations: int | None, start: str) -> dict[str, Any]:
    """The keywords of `solve` that all entrants share."""
    check_name("start", start, ("points", "box", "default"))
    rules: dict[str, Any] = {} if start == "default" else {"start": start}
    if iterations is not None:
        rules["iterations"] = check_count("iterations", iterations)
    if evaluations is not None:
        rules["max_evaluations"] = check_count("evaluations", evaluations)
    elif iterations is None:
        rules["max_evaluations"] = EVALUATIONS
    return rules


def _with_metrics(runs: pd.DataFrame, datasets: list[Dataset]) -> pd.DataFrame:
    """Add each finished run's agreement with the classes, where its dataset has them."""
    by_name = {dataset.name: dataset for dataset in datasets}
    rows = {}
    for run in runs[runs["error"].isna()].itertuples():
        dataset = by_name[run.dataset]
        if dataset.labels is not None:
            labels = labels_of(dataset, run.centers, run.reassigned)
            rows[run.Index] = class_metrics(dataset.labels, labels)
    return runs.join(pd.DataFrame(rows.values(), list(rows), list(CLASS_METRICS), dtype=float))


def _certificate(
    dataset: Dataset, cache: Path, seconds: float, progress: Callable[..., None]
) -> Certificate | None:
    """The bundled certificate of these very rows and k, or else one proved now or earlier."""
    identity = dataset.checksum, dataset.k
    for proof in map(certificate, SOURCES):
        if (proof.checksum, proof.k) == identity:
            return proof
    if not seconds:
        return None
    key = hashlib.sha256(_PROVER + repr((CODE, identity, float(seconds))).encode()).hexdigest()[:32]
    path = cache / f"{key}.json"
    with suppress(FileNotFoundError, ValueError):  # a damaged one is proved again
        return Certificate.load(path)
    text = f"proving a bound for {title(dataset.name)}, for up to {seconds:g} s"
    proof = certify(dataset.X, dataset.k, time_limit=seconds, progress=lambda *_: progress(text))
    proof.save(path)
    return proof


class _FirstFailures:
    """Tells of each algorithm's first failure as it happens."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self.say = say
        self.told: set[str] = set()

    def __call__(self, run: dict[str, Any]) -> None:
        if (name := label(run["algorithm"], run["variant"])) not in self.told:
            self.told.add(name)
            where = f"{title(run['dataset'])}, seed {run['seed']}"
            self.say(f"{name} failed on {where}: {run['error']}.")
