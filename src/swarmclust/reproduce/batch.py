"""The batch run: choose the notebooks and their parameters, run them all, and merge their runs."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from swarmclust import run_table
from swarmclust.checks import check_count, check_name
from swarmclust.datasets import SOURCES, DatasetUnavailable, load_dataset
from swarmclust.experiment import catalogue
from swarmclust.experiment.catalogue import Notebook
from swarmclust.experiment.parallel import SCHEDULER, connect
from swarmclust.files import NOTEBOOKS, write_whole
from swarmclust.report.study import used_runs

PROGRESS_FILE = "SWARMCLUST_PROGRESS"
from swarmclust.reproduce.batch_progress import BatchProgress
from swarmclust.reproduce.execution import NotebookFailed, execute

Plan = list[tuple[Notebook, dict[str, Any]]]


def plan(
    profile: str = "quick",
    only: str = "*",
    datasets: Sequence[str] | None = None,
    **overrides: Any,
) -> Plan:
    """The notebooks that match `only`, each with its parameters.

    `datasets` narrows the notebooks that cover several, and drops those left with none. Each of
    `overrides` goes to the notebooks that have such a parameter.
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
    chosen = []
    for notebook in map(Notebook.read, paths):
        parameters = dict(notebook.paper if profile == "paper" else notebook.quick)
        parameters |= {name: value for name, value in overrides.items() if name in parameters}
        if datasets and "datasets" in parameters:
            parameters["datasets"] = [
                name for name in notebook.paper["datasets"] if name in datasets
            ]
        if parameters.get("datasets") != []:
            chosen.append((notebook, parameters))
    if not chosen:
        raise ValueError(
            f"No notebook that matches {only!r} uses {', '.join(datasets or ())}. "
            "`swarmclust compare` runs any algorithm on any dataset."
        )
    return chosen


def is_reduced(chosen: Plan) -> bool:
    """Whether any notebook departs from the paper profile."""
    return any(parameters != notebook.paper for notebook, parameters in chosen)


def reproduce(
    chosen: Plan, out: Path, jobs: int, say: Callable[[str], None], scheduler: str | None = None
) -> list[str]:
    """Execute a plan into `out`, and return a message for each notebook that failed."""
    out, failures, done = out.expanduser().resolve(), [], []
    committed = catalogue.holds_committed_results(out)
    if committed and is_reduced(chosen):
        raise ValueError(
            "A reduced run may not replace the committed results. Choose another --out, or use "
            "--profile paper with no --seeds or --datasets."
        )
    if scheduler:
        with connect(scheduler):  # so that a wrong address fails once, and not in each notebook
            say(f"The runs go to the workers of {scheduler}.")
    (out / "figures").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        environment = {PROGRESS_FILE: str(Path(scratch, "progress")), SCHEDULER: scheduler or ""}
        if any("vowel" in p.get("datasets", [p.get("dataset")]) for _, p in chosen):
            try:
                load_dataset("vowel")
            except DatasetUnavailable as error:
                if committed:
                    raise ValueError(f"The committed results include Vowel. {error}") from None
                say(f"{error} Going on without it.")
                environment["SWARMCLUST_DATA"] = scratch  # so that no notebook tries again

        watch = BatchProgress(len(chosen), Path(environment[PROGRESS_FILE]), say)
        with _environment(environment), watch:
            for notebook, parameters in chosen:
                target = out / "notebooks" / notebook.path.relative_to(NOTEBOOKS)
                spare = out / ".cache" / "failed" / target.name if committed else None
                here = {"out": str(out)} | ({"jobs": jobs} if "jobs" in parameters else {})
                used_runs(out, notebook.name).unlink(missing_ok=True)
                watch.begin(notebook.name)
                try:
                    execute(notebook.path, target, parameters | here, on_failure=spare)
                except NotebookFailed as error:
                    failures.append(str(error))
                    watch.finish("FAILED")
                else:
                    done.append(notebook.name)
                    watch.finish("done")

    if parts := {name: used_runs(out, name) for name in done if used_runs(out, name).exists()}:
        table = out / "figures" / "runs.csv"
        write_whole(table, run_table.merged(table, parts))
    return failures


def _matches(name: str, pattern: str) -> bool:
    """By a notebook's name, or by any item of one that covers a range, as goa_table04-10 does."""
    pattern = re.sub(r"\.(ipynb|csv|tex|png|pdf)$", "", pattern)
    names = [name, *catalogue.items(name).values()]
    numbers = ["_".join(full.split("_")[:2]) for full in names]  # goa_table04
    return any(fnmatch(alias, pattern) for alias in names + numbers)


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    """Set variables for the kernels started meanwhile."""
    before = dict(os.environ)
    os.environ.update(values)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
