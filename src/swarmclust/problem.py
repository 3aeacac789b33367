"""What an algorithm sees: the data, a cost that counts its calls, and the best solution so far."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from swarmclust.checks import (
    MAX_POPULATION_VALUES,
    Array,
    Labels,
    check_count,
    check_data,
    check_k,
    check_values,
)
from swarmclust.kernel import Kernel
from swarmclust.objective import BLOCK, Distance, assign_without_empty, own_distances

Centers = Literal["free", "mean"]
Fitness = Literal["sicd", "mean_cluster"]


@dataclass(frozen=True)
class Scoring:
    """What a search minimizes. The default is the SICD to the nearest center."""

    centers: Centers = "free"  # "mean": score the induced labels against their cluster means
    fitness: Fitness = "sicd"  # "mean_cluster": the SSO paper's Eq. 13
    distance: Distance = "euclidean"


class Stop(BaseException):
    """Ends a search from inside a cost call. An algorithm's `except Exception` cannot hide it."""


class Problem:
    """One clustering task and its budget.

    One evaluation is one pass over the data for one solution, whether it scores or assigns.
    """

    def __init__(self, X: Array, k: int, scoring: Scoring | None = None) -> None:
        self.X, self.k, self.scoring = X, k, scoring or Scoring()
        self.lower, self.upper = X.min(axis=0), X.max(axis=0)  # GOA Eq. 4
        self.kernel = Kernel(X, self.scoring.distance)
        self.best: Array = np.full((k, X.shape[1]), np.nan)  # until something is scored
        self.best_cost = inf
        self.improvements: list[tuple[int, float]] = []  # (evaluations, best_cost)
        self.answer: Array | None = None  # set it to end on other centers than the best
        self.evaluations = 0
        self.iteration = 0  # how many are complete
        # Set by the driver:
        self.init: Array | None = None
        self.max_evaluations: float = inf
        self.iterations: float = inf
        self.deadline = inf
        self.time_limit = inf
        self.target: float | None = None
        self.reached_target = False
        self._best_labels: Labels | None = None
        self._corners = np.tile(self.lower, (k, 1)), np.tile(self.upper, (k, 1))
        self.span = self._corners[1] - self._corners[0]  # (k, features)

    @property
    def progress(self) -> float:
        """The share of the budget spent, by whichever budget binds. The papers' t/T."""
        time = 1 - (self.deadline - perf_counter()) / self.time_limit if self.deadline < inf else 0
        return max(self.iteration / self.iterations, self.evaluations / self.max_evaluations, time)

    @property
    def remaining(self) -> float:
        """The evaluations left."""
        return self.max_evaluations - self.evaluations

    def sample(self, agents: int, rng: Generator) -> Array:
        """Solutions drawn uniformly from the data's box: (agents, k, features)."""
        return self._with_init(rng.uniform(self.lower, self.upper, self._shape(agents)))

    def points(self, agents: int, rng: Generator) -> Array:
        """Solutions made of k different rows of the data each: (agents, k, features)."""
        rows = rng.integers(len(self.X), size=self._shape(agents)[:2])
        for agent in np.flatnonzero((np.diff(np.sort(rows)) == 0).any(axis=1)):
            rows[agent] = rng.choice(len(self.X), self.k, replace=False)
        return self._with_init(self.X[rows])

    def clip(self, centers: Array) -> Array:
        """Bring solutions back into the data's box."""
        return np.minimum(np.maximum(centers, self._corners[0]), self._corners[1])

    def cost(self, centers: Array) -> Array:
        """Score an (agents, k, features) population. A solution with an empty cluster costs inf."""
        return self._score(centers)[0]

    def partition_cost(self, labels: Labels) -> Array:
        """Score (agents, rows) labelings against their own cluster means, with no reassignment."""
        wanted, labels = len(labels), labels[: self._affordable(len(labels))]
        costs, valid, means = self._partition(labels)
        costs[~valid] = inf
        self._record(means, costs, wanted, labels)
        return costs

    def function(self, x: ArrayLike) -> float | Array:
        """The cost of a flat vector, or of each row of a matrix, for other libraries' optimizers.

        It stays finite where a cluster is empty, since many of them cannot handle inf.
        """
        flat = np.asarray(x, dtype=float)
        if flat.ndim not in (1, 2) or flat.shape[-1] != self.best.size:
            size = self.best.size
            raise ValueError(f"Expected shape ({size},) or (agents, {size}), not {flat.shape}.")
        _, costs = self._score(flat.reshape(-1, *self.best.shape))
        return costs if flat.ndim == 2 else float(costs[0])

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """(lower, upper) for each coordinate that `function` takes."""
        return list(zip(self.lower.tolist(), self.upper.tolist(), strict=True)) * self.k

    def spend(self, evaluations: int) -> None:
        """Count passes that an algorithm makes through `kernel` itself, before it makes them."""
        if self._affordable(evaluations) < evaluations:
            raise Stop
        self.evaluations += int(evaluations)

    def keep(self, centers: Array, costs: Array) -> None:
        """Keep the best of solutions that an algorithm scored itself, after paying with `spend`."""
        self.evaluations -= len(costs)  # `_record` counts them
        self._record(centers, costs, len(costs))

    def solution(self) -> tuple[Array, Labels]:
        """The centers and exact labels that a run would end on now."""
        if self.answer is None and self._best_labels is not None:
            return self.best, self._best_labels.astype(np.intp)
        chosen = self.best if self.answer is None else self.answer
        centers, labels = assign_without_empty(self.X, chosen, self.scoring.distance)
        if self.scoring.centers == "mean":
            centers = self.kernel.means(labels[None], self.k)[0][0]
        return centers, labels

    def check_centers(self, name: str, centers: ArrayLike) -> Array:
        """Return one solution, given flat or as (k, features), as (k, features)."""
        if isinstance(centers, tuple) and len(set(map(np.shape, centers))) > 1:
            raise ValueError(f"{name} must be the centers alone, not a tuple of several things.")
        values = check_values(name, centers)
        if values.shape not in (self.best.shape, (self.best.size,)):
            raise ValueError(f"{name} must have shape {self.best.shape}, not {values.shape}.")
        return values.reshape(self.best.shape).copy()

    def _shape(self, agents: int) -> tuple[int, ...]:
        check_count("agents × k × features", agents * self.best.size, high=MAX_POPULATION_VALUES)
        return (agents, *self.best.shape)

    def _with_init(self, centers: Array) -> Array:
        if self.init is not None:  # the first agent ever drawn starts from the caller's centers
            centers[0], self.init = self.init, None
        return centers

    def _affordable(self, wanted: int) -> int:
        if self.evaluations >= self.max_evaluations or (
            self.improvements and perf_counter() > self.deadline
        ):
            raise Stop
        return int(min(wanted, self.max_evaluations - self.evaluations))

    def _score(self, centers: Array) -> tuple[Array, Array]:
        """The costs with inf for an empty cluster, and without."""
        if centers.shape[1:] != self.best.shape:
            k, features = self.best.shape
            raise ValueError(f"Expected shape (agents, {k}, {features}), not {centers.shape}.")
        if not (wanted := len(centers)):
            return np.zeros(0), np.zeros(0)
        centers = centers[: self._affordable(wanted)]
        if self.scoring.centers == "mean":
            group = max(1, 256 * BLOCK // len(self.X))  # bounds the labels held at once
            parts = [
                self._partition(self.kernel.labels(centers[start : start + group]))[:2]
                for start in range(0, len(centers), group)
            ]
            costs, valid = map(np.concatenate, zip(*parts, strict=True))
        elif self.scoring.fitness == "mean_cluster":
            totals, sizes = self.kernel.cluster_totals(centers)
            costs = (totals / np.maximum(sizes, 1)).mean(axis=0)  # SSO Eq. 13
            valid = np.logical_and.reduce(sizes)
        else:
            costs, valid = self.kernel.sicd(centers)
        strict = np.where(valid, costs, inf)
        self._record(centers, strict, wanted)
        return strict, costs

    def _partition(self, labels: Labels) -> tuple[Array, NDArray[np.bool_], Array]:
        means, sizes = self.kernel.means(labels, self.k)
        return self.kernel.labeled_sicd(means, labels), np.logical_and.reduce(sizes, 1), means

    def _record(
        self, centers: Array, costs: Array, wanted: int, labels: Labels | None = None
    ) -> None:
        """Count a scored batch and keep its best. Stop at the target, or if it was cut short."""
        self.evaluations += len(costs)
        winner = costs.argmin()
        if costs[winner] < self.best_cost:
            self.best, self.best_cost = centers[winner].copy(), float(costs[winner])
            self._best_labels = None if labels is None else labels[winner].copy()
            self.improvements.append((self.evaluations, self.best_cost))
            if self.target is not None and self._reaches(self.target):
                self.reached_target = True
                raise Stop
        elif self.best_cost == inf and np.isfinite(centers[winner]).all():
            self.best = centers[winner].copy()  # nothing valid yet; `solution` would repair it
        if len(costs) < wanted:
            raise Stop

    def _reaches(self, target: float) -> bool:
        """Whether the best solution's exact SICD, whatever the fitness, is within the target."""
        is_sicd = self.scoring.fitness == "sicd" and self.scoring.distance == "euclidean"
        if is_sicd and self.best_cost > target * (1 + 1e-6):
            return False
        answer, self.answer = self.answer, None
        if own_distances(self.X, *self.solution()).sum() <= target:
            return True
        self.answer = answer
        return False


def objective_function(
    X: ArrayLike, k: int
) -> tuple[Callable[[ArrayLike], float | Array], list[tuple[float, float]]]:
    """The SICD as a plain function of k × features numbers, and their bounds."""
    data = check_data(X)
    problem = Problem(data, check_k(data, k))
    return problem.function, problem.bounds
