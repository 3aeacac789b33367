"""Datasets × methods × seeds, in parallel and cached, as one row per run."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from swarmclust.algorithms import build
from swarmclust.algorithms.mealpy_adapter import MEALPY, import_mealpy
from swarmclust.algorithms.settings import LIMITS, join_settings, split_settings
from swarmclust.algorithms.user_file import UserFile
from swarmclust.checks import Labels, check_count, check_number
from swarmclust.datasets import Dataset
from swarmclust.experiment.parallel import spread
from swarmclust.experiment.worker import CODE, Failure, Task, run_one
from swarmclust.files import write_whole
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
        """A built-in algorithm's keywords under its preset, with `iterations` for D = 1."""
        algorithm, iterations = build(self.algorithm, 1, self.preset, {})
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
    seeds, codes = [int(seed) for seed in seeds], [method.fingerprint() for method in methods]
    rows: list[dict[str, Any]] = []
    missing, uncached = {}, set()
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
                rows.append(row | {"variant": method.variant, "key": key})
                if code is None:
                    uncached.add(key)
                if not (cache / f"{key}.json").exists():
                    run = dataset.X, dataset.k, algorithm, seed, settings
                    missing[key] = row, Task(key, CODE, *run, on_failure is not None)

    outcomes: dict[str, dict[str, Any]] = {}
    tasks, shown = [task for _, task in missing.values()], 0.0
    finished = spread(run_one, tasks, jobs, scheduler) if tasks else ()
    for done, (key, outcome) in enumerate(finished, 1):
        if isinstance(outcome, Failure):
            row, outcomes[key] = missing[key][0], {"error": outcome.error}
            if on_failure:
                on_failure(row | outcomes[key])
        else:
            if key not in uncached:
                write_whole(cache / f"{key}.json", outcome)
            outcomes[key] = _parse(outcome)
        if progress and (done == len(missing) or time.monotonic() > shown + 0.2):
            shown = time.monotonic()
            progress(done, len(missing))
    records = [
        row | (outcomes.get(row["key"]) or _parse((cache / f"{row['key']}.json").read_text()))
        for row in rows
    ]
    columns = [*COLUMNS, "error"] if on_failure else COLUMNS
    return pd.DataFrame(records, columns=columns).astype({"objective": float})


def labels_of(dataset: Dataset, centers: Any, reassigned: Sequence[Sequence[int]]) -> Labels:
    """A stored run's labels: the nearest center's, but for its (row, label) exceptions."""
    labels = assign(dataset.X, np.asarray(centers))
    for row, label in reassigned:
        labels[row] = label
    return labels


def _parse(text: str) -> dict[str, Any]:
    outcome = json.loads(text)
    return outcome | {name: np.array(outcome[name]) for name in ARRAYS}
