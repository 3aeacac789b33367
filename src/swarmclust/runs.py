"""Datasets × methods × seeds, in parallel and cached, as one row per run."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from swarmclust.algorithms import build
from swarmclust.checks import Labels, check_count, check_number
from swarmclust.datasets import Dataset
from swarmclust.files import write_whole
from swarmclust.objective import assign
from swarmclust.worker import CODE, run_one

ARRAYS = ("centers", "history", "improvements")
COLUMNS = [
    *("dataset", "checksum", "k", "algorithm", "variant", "settings", "seed"),
    *("objective", "fitness", "evaluations", "seconds", "cpu_seconds", "reassigned", *ARRAYS),
]


@dataclass(frozen=True)
class Method:
    """An algorithm with its settings: anything `solve` takes by keyword, budgets included."""

    algorithm: str
    preset: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    variant: str = ""  # tells two methods of one algorithm apart in a table

    def resolved(self, dimension: int, budget: float) -> dict[str, Any]:
        """The budget, and each parameter off its default. Equal runs get equal settings."""
        parameters = dict(self.settings)
        limits = {name: parameters.pop(name, None) for name in ("iterations", "max_evaluations")}
        algorithm, usual = build(self.algorithm, dimension, self.preset, parameters)
        if all(limit is None for limit in limits.values()):
            limits["iterations"] = usual
        return {
            item.name: getattr(algorithm, item.name)
            for item in fields(algorithm)
            if getattr(algorithm, item.name) != item.default
        } | {
            name: max(1, round(check_count(name, limit) * budget))
            for name, limit in limits.items()
            if limit is not None
        }


def run_grid(
    datasets: Sequence[Dataset],
    methods: Sequence[Method],
    seeds: Iterable[int],
    cache: Path,
    budget: float = 1.0,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Run every combination that `cache` lacks, with `budget` times each method's usual budget.

    Each run is saved as it ends, so a killed job resumes. `progress` gets (done, to do).
    """
    check_number("budget", budget, low=1e-6)
    seeds, rows, missing = list(seeds), [], {}
    for dataset in datasets:
        about = {"dataset": dataset.name, "checksum": dataset.checksum, "k": dataset.k}
        for method in methods:
            settings = method.resolved(dataset.k * dataset.X.shape[1], budget)
            text = json.dumps(settings, sort_keys=True, default=np.generic.item)
            for seed in seeds:
                row = about | {"algorithm": method.algorithm, "settings": text, "seed": int(seed)}
                key = hashlib.sha256(json.dumps([CODE, row]).encode()).hexdigest()[:32]
                rows.append(row | {"variant": method.variant, "key": key})
                if not (cache / f"{key}.json").exists():
                    task = key, CODE, dataset.X, dataset.k, method.algorithm, seed, settings
                    missing[key] = delayed(run_one)(*task)

    shown = 0.0
    if missing:
        finished = Parallel(n_jobs=jobs, return_as="generator_unordered")(missing.values())
        for done, (key, outcome) in enumerate(finished, 1):
            write_whole(cache / f"{key}.json", outcome)
            if progress and (done == len(missing) or time.monotonic() > shown + 0.2):
                shown = time.monotonic()
                progress(done, len(missing))
    records = [row | _read(cache / f"{row['key']}.json") for row in rows]
    return pd.DataFrame(records, columns=COLUMNS).astype({"objective": float})


def labels_of(dataset: Dataset, centers: Any, reassigned: Sequence[Sequence[int]]) -> Labels:
    """A stored run's labels: the nearest center's, but for its (row, label) exceptions."""
    labels = assign(dataset.X, np.asarray(centers))
    for row, label in reassigned:
        labels[row] = label
    return labels


def _read(path: Path) -> dict[str, Any]:
    outcome = json.loads(path.read_bytes())
    return outcome | {name: np.array(outcome[name]) for name in ARRAYS}
