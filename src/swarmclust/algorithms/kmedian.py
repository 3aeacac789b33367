"""The strong solver: an iterated local search for the continuous k-median problem.

Start at `KMedian.search`. The descent that follows every change is in `weiszfeld.py`.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, log
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from swarmclust.algorithms.operators import roulette
from swarmclust.algorithms.parameters import Count
from swarmclust.algorithms.weiszfeld import Rows
from swarmclust.checks import MAX_AGENTS, MAX_POPULATION_VALUES, Array, check_count
from swarmclust.kernel import one_hot
from swarmclust.objective import assign_without_empty, row_blocks
from swarmclust.problem import Problem, kernel_of

SMALL = 1 << 18  # agents × rows × k, up to which more agents cost little
NUDGED = 3  # centers that one nudge moves


@dataclass(frozen=True)
class KMedian:
    """Descends from a seeded start, changes it until that stops paying, and starts again."""

    # Changes tried side by side in one iteration. None: 6, or up to k + 4 on small data.
    agents: Annotated[int, 1, MAX_AGENTS] | None = None
    patience: Count = 8  # iterations without a gain that end a start; k / 2 more if not sampling
    restarts: Annotated[int, 0, inf] = 3  # the search ends after this many in a row gain nothing
    sample: Count | None = 2000  # a sample has this × √k rows; None searches on all rows
    iterations: ClassVar[int] = 200
    final_share: ClassVar[float] = 0.2

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        data, size = Rows(problem), self._sample_size(problem)
        gain = 1e-4 if size else 1e-7  # a smaller share of the cost does not count as one
        init = problem.init
        if init is None:
            seed(data, rng, greedy=not size and problem.remaining > 50)
        elif problem.best_cost == inf:  # some of the caller's centers have no rows
            repaired = assign_without_empty(problem.X, init)[0]
            problem.spend(1 + int((repaired != init).any(axis=1).sum()))
            problem.cost(repaired[None])
        yield
        record, fruitless = inf, 0
        while problem.best_cost > 0:
            rows = data.sample(problem.best, size, rng) if size else data
            # Warm starts go on from the best, and so do restarts on a sample: it is new each time.
            fresh = (init is None and record == inf) if size else record < inf
            centers = seed(rows, rng, greedy=True) if fresh else problem.best
            yield from self._improve(rows, centers, gain, rng)
            fruitless = 0 if problem.best_cost < record * (1 - gain) else fruitless + 1
            record = problem.best_cost
            if fruitless >= self.restarts:
                return

    def finish(self, problem: Problem, rng: Generator) -> Iterator[None]:
        """Polish the best solution on all rows."""
        large = self._sample_size(problem)
        kernel_of(problem).subtracts |= not large  # exact, so that a center can settle on a row
        for _ in Rows(problem).descend(problem.best[None], 1e-6 if large else 1e-13):
            yield

    def _improve(self, rows: Rows, centers: Array, gain: float, rng: Generator) -> Iterator[None]:
        """One start: relocate centers while that pays, and otherwise nudge and relocate in turn."""
        problem, trials, cost, failures = rows.problem, centers[None], inf, 0
        agents = self.agents or max(6, min(problem.k + 4, SMALL // (len(rows.X) * problem.k)))
        check_count("agents × k × features", agents * centers.size, high=MAX_POPULATION_VALUES)
        while True:
            trial, trial_cost = deque(rows.descend(trials, gain / 10, cost), maxlen=1)[0]
            failures = 0 if trial_cost < cost * (1 - gain) else failures + 1
            if trial_cost < cost:
                centers, cost = trial, trial_cost
            if not rows.whole and not failures:
                problem.cost(centers[None])
            yield
            if failures >= self.patience + (problem.k // 2 if rows.whole else 0):
                break
            trials = (nudge if failures % 2 else relocate)(rows, centers, agents, rng)
        if not rows.whole:  # starts on different samples are compared on all rows
            for _ in Rows(problem).descend(centers[None], gain / 10, problem.best_cost):
                yield

    def _sample_size(self, problem: Problem) -> int:
        """The rows to draw, or 0 to search on all of them, as when a sample would be half."""
        size = int(self.sample * problem.k**0.5) if self.sample else 0
        return size if 2 * size < len(problem.X) else 0


def seed(rows: Rows, rng: Generator, greedy: bool) -> Array:
    """Draw each center by distance from those before it. If `greedy`, keep the best of a few."""
    k = rows.problem.k
    draws = 2 + int(log(k)) if greedy else 1
    rows.spend(draws)
    centers, nearest = np.empty((k, rows.X.shape[1])), np.full(len(rows.X), inf)
    for j in range(k):
        drawn = (
            roulette(nearest * rows.weights, draws, rng) if j else roulette(rows.weights, 1, rng)
        )
        options = np.minimum(cdist(rows.X[drawn], rows.X), nearest)
        costs = options @ rows.weights
        winner = costs.argmin()
        centers[j], nearest = rows.X[drawn[winner]], options[winner]
    if rows.whole:
        rows.problem.keep(centers[None], costs[winner, None])
    return centers


def relocate(rows: Rows, centers: Array, agents: int, rng: Generator) -> Array:
    """In each copy of `centers`, move a center that is little missed to a row that gains much."""
    k, each = len(centers), np.arange(agents)
    labels, first, second = rows.neighbors(centers)
    drawn = roulette(first * rows.weights, agents * (4 + k // 8), rng)  # some for each agent
    rows.spend(len(drawn) / k)
    added, removed = np.zeros((len(drawn), 1)), np.zeros((len(drawn), k))
    for b in row_blocks(len(rows.X), max(len(drawn), k)):
        distances = cdist(rows.X[drawn], rows.X[b])
        nearest = np.minimum(distances, first[b])
        members = one_hot(labels[b], k)[:, 0] * rows.weights[b]
        added[:, 0] += nearest @ rows.weights[b]  # the cost with the row as one more center
        removed += (np.minimum(distances, second[b]) - nearest) @ members.T  # its rise without each
    # The descent wins back an unknown part of that rise, so each agent guesses the part anew.
    costs = added + removed * rng.random((agents, k)).repeat(len(drawn) // agents, axis=0)
    costs[np.arange(len(drawn)), labels[drawn]] = inf  # the row's own center would only slide back
    row, center = np.divmod(costs.reshape(agents, -1).argmin(axis=1), k)
    trials = centers[None].repeat(agents, axis=0)
    trials[each, center] = rows.X[drawn.reshape(agents, -1)[each, row]]
    return trials


def nudge(rows: Rows, centers: Array, agents: int, rng: Generator) -> Array:
    """In each copy of `centers`, shift those nearest a random row a little toward it or away."""
    targets = rows.X[roulette(rows.weights, agents, rng)]
    near = cdist(targets, centers).argsort(axis=1)[:, :NUDGED]
    trials = centers[None].repeat(agents, axis=0)
    shares = rng.random((*near.shape, 1)) - 0.5
    trials[np.arange(agents)[:, None], near] += shares * (targets[:, None] - centers[near])
    return trials
