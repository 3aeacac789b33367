"""What an algorithm sees: the data, a cost that counts its calls, and the best solution so far."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Literal, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from swarmclust.budget import Budget, Stop
from swarmclust.checks import (
    MAX_POPULATION_VALUES,
    Array,
    Labels,
    check_centers,
    check_count,
    check_data,
    check_k,
    check_name,
)
from swarmclust.kernel import Kernel
from swarmclust.objective import BLOCK, Distance, assign_without_empty, own_distances

Centers = Literal["free", "mean"]
Fitness = Literal["sicd", "mean_cluster"]
Start = Literal["points", "box"]
STARTS = get_args(Start)


@dataclass(frozen=True)
class Scoring:
    """What a search minimizes. The default is the SICD to the nearest center."""

    centers: Centers = "free"  # "mean": score the induced labels against their cluster means
    fitness: Fitness = "sicd"  # "mean_cluster": the SSO paper's Eq. 13
    distance: Distance = "euclidean"


class Problem:
    """One clustering task, as `search(problem, rng)` gets it.

    One evaluation is one pass over the data for one solution, whether it scores or assigns.
    Every array that it hands out is read-only or a copy, and it copies every array that it keeps.

    >>> problem = Problem([[0], [1], [5], [7]], k=2)
    >>> problem.cost([[[0], [5]], [[1], [9]]]).round(6).tolist()
    [3.0, 7.0]
    >>> problem.best.tolist(), problem.evaluations
    ([[0.0], [5.0]], 2)
    """

    def __init__(
        self,
        X: ArrayLike,
        k: int,
        scoring: Scoring | None = None,
        *,
        init: ArrayLike | None = None,
        start: Start | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.X = _read_only(check_data(X).copy())
        self.k = check_k(self.X, k)
        self._shape = (self.k, self.X.shape[1])
        self.lower = _read_only(self.X.min(axis=0))  # GOA Eq. 4
        self.upper = _read_only(self.X.max(axis=0))
        self._corners = self.lower[None].repeat(k, axis=0), self.upper[None].repeat(k, axis=0)
        self.span = _read_only(self._corners[1] - self._corners[0])  # (k, features)
        self.init = None if init is None else check_centers("init", init, self._shape)
        self._scoring = scoring or Scoring()
        self._budget = budget or Budget()
        self._kernel = Kernel(self.X, self._scoring.distance)
        self._best: Array = np.full(self._shape, np.nan)
        self._best_cost = inf
        self._best_labels: Labels | None = None  # if the best was scored as a labeling
        self._answer: Array | None = None
        self._start = start
        self._first_draws: set[Start] = set()  # the kinds drawn before anything was scored
        self._prepaid = 0  # evaluations that `spend` has counted and `keep` has not yet claimed

    @property
    def best(self) -> Array:
        """The best solution so far; NaN until one is scored."""
        return self._best.copy()

    @property
    def best_cost(self) -> float:
        """Its cost; inf until one is scored."""
        return self._best_cost

    @property
    def answer(self) -> Array | None:
        """Set it to end on other centers than the best."""
        return self._answer

    @answer.setter
    def answer(self, centers: ArrayLike | None) -> None:
        name = "The centers that the algorithm returned"
        self._answer = None if centers is None else check_centers(name, centers, self._shape)

    @property
    def progress(self) -> float:
        """The share of the budget spent, by whichever budget binds. The papers' t/T."""
        return self._budget.progress

    @property
    def evaluations(self) -> int:
        """The evaluations spent."""
        return self._budget.evaluations

    @property
    def remaining(self) -> float:
        """The evaluations left."""
        return self._budget.max_evaluations - self._budget.evaluations

    @property
    def iteration(self) -> int:
        """The iterations that are complete."""
        return self._budget.iteration

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """(lower, upper) for each coordinate that `function` takes."""
        return list(zip(self.lower.tolist(), self.upper.tolist(), strict=True)) * self.k

    def population(self, agents: int, rng: Generator, default: Start = "points") -> Array:
        """A first population by the run's `start`: `points` for "points", `sample` for "box"."""
        start = self._start or default
        check_name("start", start, STARTS)
        return self.sample(agents, rng) if start == "box" else self.points(agents, rng)

    def sample(self, agents: int, rng: Generator) -> Array:
        """Solutions drawn uniformly from the data's box: (agents, k, features)."""
        self._check_size(agents)
        return self._drawn("box", self.lower + self.span * rng.random((agents, *self._shape)))

    def points(self, agents: int, rng: Generator) -> Array:
        """Solutions made of k different rows of the data each: (agents, k, features)."""
        self._check_size(agents)
        rows = rng.integers(len(self.X), size=(agents, self.k))
        for agent in np.flatnonzero((np.diff(np.sort(rows)) == 0).any(axis=1)):
            rows[agent] = rng.choice(len(self.X), self.k, replace=False)
        return self._drawn("points", self.X[rows])

    def clip(self, centers: ArrayLike) -> Array:
        """Bring solutions back into the data's box."""
        inside: Array = np.maximum(centers, self._corners[0])
        return np.minimum(inside, self._corners[1], out=inside)

    def cost(self, centers: ArrayLike) -> Array:
        """Score an (agents, k, features) population. A solution with an empty cluster costs inf."""
        return self._score(self._checked(centers), self._best_cost)[0]

    def partition_cost(self, labels: ArrayLike) -> Array:
        """Score (agents, rows) labelings against their own cluster means, with no reassignment."""
        table = np.asarray(labels)
        if table.shape[1:] != (len(self.X),):
            raise ValueError(f"Expected shape (agents, {len(self.X)}), not {table.shape}.")
        if not len(table):
            return np.zeros(0)
        if table.dtype.kind not in "iu":
            table = table.astype(np.intp)
        if table.min() < 0 or table.max() >= self.k:
            raise ValueError(f"Labels must be from 0 to {self.k - 1}.")
        paid = table[: self._budget.affordable(len(table))]
        costs, valid, means = self._partition(paid)
        costs[~valid] = inf
        self._budget.evaluations += len(paid)
        self._record(means, costs, len(table), paid)
        return costs

    def function(self, x: ArrayLike) -> float | Array:
        """The cost of a flat vector, or of each row of a matrix, for other libraries' optimizers.

        It stays finite where a cluster is empty, since many of them cannot handle inf.
        """
        flat, size = np.asarray(x, dtype=float), self._best.size
        if flat.ndim not in (1, 2) or flat.shape[-1] != size:
            raise ValueError(f"Expected shape ({size},) or (agents, {size}), not {flat.shape}.")
        _, costs = self._score(flat.reshape(-1, *self._shape), None)
        return costs if flat.ndim == 2 else float(costs[0])

    def spend(self, evaluations: int) -> None:
        """Count passes over the data that an algorithm is about to make itself."""
        if evaluations < 0:
            raise ValueError(f"Cannot spend {evaluations} evaluations.")
        if self._budget.affordable(evaluations) < evaluations:
            raise Stop
        self._budget.evaluations += int(evaluations)
        self._prepaid += int(evaluations)

    def keep(self, centers: ArrayLike, costs: ArrayLike) -> None:
        """Offer solutions that an algorithm scored itself. Those not paid by `spend` count now."""
        population, values = self._checked(centers), np.asarray(costs, dtype=float)
        if values.shape != (len(population),):
            raise ValueError(f"Expected {len(population)} costs, not shape {values.shape}.")
        paid = min(self._prepaid, len(values))
        self._prepaid -= paid
        if paid < len(values) and self.remaining > 0:
            owed = self._budget.affordable(len(values) - paid)
            self._budget.evaluations += owed
            paid += owed
        self._record(population[:paid], np.fmin(values[:paid], inf), len(values))  # NaN to inf

    def _checked(self, centers: ArrayLike) -> Array:
        population = np.asarray(centers, dtype=float)
        if population.shape[1:] != self._shape:
            k, features = self._shape
            raise ValueError(f"Expected shape (agents, {k}, {features}), not {population.shape}.")
        return population

    def _check_size(self, agents: int) -> None:
        check_count("agents × k × features", agents * self._best.size, high=MAX_POPULATION_VALUES)

    def _drawn(self, kind: Start, centers: Array) -> Array:
        """Note a draw that begins the run. The first agent of all starts from `init`."""
        if self.evaluations <= (self.init is not None):  # the driver scores `init`
            if self.init is not None and not self._first_draws:
                centers[0] = self.init
            self._first_draws.add(kind)
        return centers

    def _score(self, centers: Array, best: float | None) -> tuple[Array, Array]:
        """The costs with inf for an empty cluster, and without. `best` allows float32."""
        if not (wanted := len(centers)):
            return np.zeros(0), np.zeros(0)
        centers = centers[: self._budget.affordable(wanted)]
        if self._scoring.centers == "mean":
            group = max(1, 256 * BLOCK // len(self.X))  # bounds the labels held at once
            parts = [
                self._partition(self._kernel.labels(centers[start : start + group]))[:2]
                for start in range(0, len(centers), group)
            ]
            costs, valid = map(np.concatenate, zip(*parts, strict=True))
            strict = np.where(valid, costs, inf)
        elif self._scoring.fitness == "mean_cluster":
            totals, sizes = self._kernel.cluster_totals(centers)
            costs = (totals / np.maximum(sizes, 1)).mean(axis=0)  # SSO Eq. 13
            strict = np.where(np.logical_and.reduce(sizes), costs, inf)
        else:
            strict, costs = self._kernel.sicd(centers, best)
        self._budget.evaluations += len(centers)
        self._record(centers, strict, wanted)
        return strict, costs

    def _partition(self, labels: Labels) -> tuple[Array, NDArray[np.bool_], Array]:
        means, sizes = self._kernel.means(labels, self.k)
        return self._kernel.labeled_sicd(means, labels), np.logical_and.reduce(sizes, 1), means

    def _record(
        self, centers: Array, costs: Array, wanted: int, labels: Labels | None = None
    ) -> None:
        """Keep the best of a scored batch. Stop at the target, or if the batch was cut short."""
        if len(costs):
            winner = costs.argmin()
            if costs[winner] < self._best_cost:
                self._best = centers[winner].copy()
                self._best_cost = float(costs[winner])
                self._best_labels = None if labels is None else labels[winner].copy()
                self._budget.improvements.append((self.evaluations, self._best_cost))
                self._stop_at_target()
            elif self._best_cost == inf and np.isfinite(centers[winner]).all():
                self._best = centers[winner].copy()  # nothing valid yet; `solution` repairs it
        if len(costs) < wanted:
            raise Stop

    def _stop_at_target(self) -> None:
        """Stop if the best solution's exact SICD, whatever the fitness, is within the target."""
        target = self._budget.target
        if target is None:
            return
        is_sicd = self._scoring.fitness == "sicd" and self._scoring.distance == "euclidean"
        if is_sicd and self._best_cost > target * (1 + 1e-6):
            return
        if own_distances(self.X, *solution(self, None)).sum() <= target:
            self._answer = None
            self._budget.reached_target = True
            raise Stop


def kernel_of(problem: Problem) -> Kernel:
    """The distance kernel, for the built-in algorithms, which `spend` for each pass through it."""
    return problem._kernel


def budget_of(problem: Problem) -> Budget:
    """The limits of the run, for an adapter whose library must be told them in advance."""
    return problem._budget


def start_of(problem: Problem) -> str:
    """How a run really began: "points" or "box" if it drew only that at first, or else "own"."""
    return next(iter(problem._first_draws)) if len(problem._first_draws) == 1 else "own"


def solution(problem: Problem, answer: Array | None) -> tuple[Array, Labels]:
    """The centers and exact labels of a run that ends on `answer`, or else on the best."""
    if answer is None and problem._best_labels is not None:
        return problem.best, problem._best_labels.astype(np.intp)
    chosen = problem.best if answer is None else answer
    if not np.isfinite(chosen).all():
        raise ValueError("The algorithm neither scored nor returned centers free of NaN and inf.")
    centers, labels = assign_without_empty(problem.X, chosen, problem._scoring.distance)
    if problem._scoring.centers == "mean":
        centers = problem._kernel.means(labels[None], problem.k)[0][0]
    return centers, labels


def objective_function(
    X: ArrayLike, k: int
) -> tuple[Callable[[ArrayLike], float | Array], list[tuple[float, float]]]:
    """The SICD as a plain function of k × features numbers, and their bounds.

    >>> function, bounds = objective_function([[0], [1], [5], [7]], k=2)
    >>> round(function([0, 5]), 6), bounds
    (3.0, [(0.0, 7.0), (0.0, 7.0)])
    """
    problem = Problem(X, k)
    return problem.function, problem.bounds


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array
