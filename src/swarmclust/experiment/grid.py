"""Datasets × methods × seeds, in parallel and cached, as one row per run."""

import hashlib
import json
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from swarmclust.algorithms import build
from swarmclust.algorithms.mealpy_adapter import MEALPY, import_mealpy
from swarmclust.algorithms.settings import LIMITS, join_settings, split_settings
from swarmclust.algorithms.user_file import UserFile
from swarmclust.checks import Labels, check_count, check_number
from swarmclust.datasets import Dataset
from swarmclust.experiment.cache import Cache
from swarmclust.experiment.parallel import spread
from swarmclust.experiment.sharing import BOARD, share
from swarmclust.experiment.worker import CODE, Failure, Task, run_one
from swarmclust.objective import assign

ARRAYS = ("centers", "history", "spent", "improvements")
COLUMNS = [
    *("dataset", "checksum", "k", "algorithm", "variant", "settings", "seed"),
    *("objective", "fitness", "evaluations", "seconds", "cpu_seconds", "iterations", "start"),
    *("parameters", "reassigned", *ARRAYS),
]


class Method:
    """An algorithm with its settings: its own parameters, `iterations` and `max_evaluations`.

    algorithm: a name, which may carry settings, as "sso(tp=0.5)" does.
    variant: tells two methods of one algorithm apart in a table. By default, those settings.
    own: what runs, as a UserFile, a class, an object or a name. `algorithm` is then only a label.
    """

    def __init__(
        self,
        algorithm: str,
        preset: str | None = None,
        *,
        variant: str = "",
        own: Any = None,
        **settings: Any,
    ) -> None:
        if own is None:
            variant = variant or join_settings(split_settings(algorithm)[1])
            algorithm, settings = split_settings(algorithm, settings)
            if algorithm.startswith(MEALPY):
                own = algorithm
            elif ".py" in algorithm:
                own = UserFile.read(algorithm)
        self.algorithm = algorithm
        self.preset = preset
        self.variant = variant
        self.settings = settings
        self.own = own

    def resolved(self, dimension: int, budget: float) -> dict[str, Any]:
        """The budget, and each parameter off its default. Equal runs get equal settings."""
        parameters = dict(self.settings)
        limits = {name: parameters.pop(name, None) for name in LIMITS}
        if self.own is None:
            algorithm, usual = build(self.algorithm, dimension, self.preset, parameters)
            parameters = {
                item.name: getattr(algorithm, item.name)
                for item in fields(algorithm)
                if getattr(algorithm, item.name) != item.default
            }
        else:
            own = self.own.load() if isinstance(self.own, UserFile) else self.own
            _, usual = build(own, dimension, None, parameters)
        if all(limit is None for limit in limits.values()):
            limits["iterations"] = usual
        return parameters | {
            name: max(1, round(check_count(name, limit) * budget))
            for name, limit in limits.items()
            if limit is not None
        }

    def parameters(self) -> dict[str, Any]:
        """All of a built-in algorithm's keywords, with `iterations` for D = 1."""
        algorithm, iterations = build(self.algorithm, 1, self.preset, self.settings)
        values = {
            item.name: getattr(algorithm, item.name) for item in fields(algorithm) if item.init
        }
        return values | {"iterations": iterations}

    def fingerprint(self) -> str | None:
        """The code beyond the package's. None if it cannot be told, so that nothing is cached."""
        if isinstance(self.own, UserFile):
            return self.own.fingerprint()
        if isinstance(self.own, str):
            version = import_mealpy().__version__ if self.own.startswith(MEALPY) else ""
            return f"{self.own} {version}"
        return "" if self.own is None else None


def run_grid(
    datasets: Sequence[Dataset],
    methods: Sequence[Method],
    seeds: Iterable[int],
    cache: Path,
    budget: float = 1.0,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
    *,
    scheduler: str | None = None,
    on_failure: Callable[[dict[str, Any]], None] | None = None,
) -> pd.DataFrame:
    """Run every combination that `cache` lacks, with `budget` times each method's usual budget.

    Each run is saved as it ends, so a killed job resumes. `progress` gets (done, to do).
    A run that raises ends the job, unless there is an `on_failure`. That gets the run's row, which
    stays in the table with an `error` and no results.
    """
    check_number("budget", budget, low=1e-6)
    planned = list(_plan(datasets, methods, seeds, budget, may_fail=on_failure is not None))
    store = Cache(cache.absolute())
    rows = {run.task.key: run.row for run in planned}
    outcomes: dict[str, str | Failure] = {}
    for key in rows:
        if saved := store.find(key):
            outcomes[key] = saved
    missing = {run.task.key: run for run in planned if run.task.key not in outcomes}

    with closing(_make(missing, store, jobs, scheduler)) as finished:
        for done, (key, outcome) in enumerate(finished, 1):
            outcomes[key] = outcome
            if on_failure and isinstance(outcome, Failure):
                on_failure(rows[key] | _parse(outcome))
            if progress:
                progress(done, len(missing))
    records = [run.row | _parse(outcomes[run.task.key]) for run in planned]
    columns = [*COLUMNS, "error"] if on_failure else COLUMNS
    return pd.DataFrame(records, columns=columns).astype({"objective": float})


def labels_of(dataset: Dataset, centers: Any, reassigned: Sequence[Sequence[int]]) -> Labels:
    """A stored run's labels: the nearest center's, but for its (row, label) exceptions."""
    labels = assign(dataset.X, np.asarray(centers))
    for row, label in reassigned:
        labels[row] = label
    return labels


class _Run(NamedTuple):
    row: dict[str, Any]  # its columns, but for the results
    task: Task
    cacheable: bool


def _plan(
    datasets: Sequence[Dataset],
    methods: Sequence[Method],
    seeds: Iterable[int],
    budget: float,
    may_fail: bool,
) -> Iterator[_Run]:
    """Every combination. Equal runs get equal keys."""
    seeds = [int(seed) for seed in seeds]
    codes = [method.fingerprint() for method in methods]
    for dataset in datasets:
        about = {"dataset": dataset.name, "checksum": dataset.checksum, "k": dataset.k}
        for index, (method, code) in enumerate(zip(methods, codes, strict=True)):
            settings = method.resolved(dataset.k * dataset.X.shape[1], budget)
            text = json.dumps(settings, sort_keys=True, default=np.generic.item)
            algorithm = method.algorithm if method.own is None else method.own
            for seed in seeds:
                row = about | {"algorithm": method.algorithm, "settings": text, "seed": seed}
                identity = json.dumps([CODE, index if code is None else code, row])
                key = hashlib.sha256(identity.encode()).hexdigest()[:32]
                task = Task(key, CODE, dataset.X, dataset.k, algorithm, seed, settings, may_fail)
                yield _Run(row | {"variant": method.variant}, task, code is not None)


def _make(
    runs: dict[str, _Run], cache: Cache, jobs: int, scheduler: str | None
) -> Generator[tuple[str, str | Failure], None, None]:
    """Yield each run's key and outcome as it ends, once that is saved."""
    # Seed by seed, so that the pace so far tells the time left, and a busy spell slows all alike.
    tasks = sorted((run.task for run in runs.values()), key=lambda task: task.seed)
    built_in = [task for task in tasks if isinstance(task.algorithm, str)]
    if built_in and (board := os.environ.get(BOARD)):
        yield from share(built_in, cache, Path(board))
        tasks = [task for task in tasks if not isinstance(task.algorithm, str)]
    if not tasks:
        return
    for key, outcome in spread(run_one, tasks, jobs, scheduler):
        if runs[key].cacheable and not isinstance(outcome, Failure):
            cache.save(key, outcome)
        yield key, outcome


def _parse(outcome: str | Failure) -> dict[str, Any]:
    if isinstance(outcome, Failure):
        return {"error": outcome.error}
    values = json.loads(outcome)
    return values | {name: np.array(values[name]) for name in ARRAYS}
