"""The strong solver: an iterated local search for the continuous k-median problem.

Start at `KMedian.search`. The descent that follows every change is in `weiszfeld.py`, and the
prices that guide a search for many centers are in `relaxation.py`.
"""

from collections import abc
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import inf, log
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from swarmclust.algorithms.operators import roulette, roulettes
from swarmclust.algorithms.parameters import Count
from swarmclust.algorithms.relaxation import Relaxation
from swarmclust.algorithms.weiszfeld import Rows
from swarmclust.checks import MAX_AGENTS, MAX_POPULATION_VALUES, Array, check_count
from swarmclust.kernel import one_hot
from swarmclust.objective import assign_without_empty, row_blocks
from swarmclust.problem import Problem, kernel_of

SMALL = 1 << 18  # agents × rows × k, up to which more agents cost little
TINY = 1 << 13  # rows × k × features, up to which more seeds cost little
SEEDS = 4  # that then descend side by side in each start
NUDGED = 3  # centers that one nudge moves
MANY = 16  # centers, from which a start on all rows also follows the prices
LITTLE = 1e-3  # of the cost; if the prices leave less than this to gain, one start is enough
COOLING = 0.72  # of the prices' smoothing, in each round
COOL = 0.05  # the smoothing from which they are rounded to solutions
COLDEST = 0.003


@dataclass(frozen=True)
class KMedian:
    """Descends from a seeded start, changes it until that stops paying, and starts again."""

    # Changes tried side by side in one iteration. None: 6, or up to k + 4 on small data.
    agents: Annotated[int, 1, MAX_AGENTS] | None = None
    # Iterations without a gain that end a start: k / 2 more on all rows, or double after prices.
    patience: Count = 8
    # The search ends after this many in a row gain nothing. None: 3, or 0 if little is left.
    restarts: Annotated[int, 0, inf] | None = None
    sample: Count | None = 2000  # a sample has this × √k rows; None searches on all rows
    iterations: ClassVar[int] = 200
    final_share: ClassVar[float] = 0.2

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        data = Rows(problem)
        size = self._sample_size(problem)
        gain = 1e-4 if size else 1e-7  # a smaller share of the cost does not count as one
        if problem.init is None:
            trials = seed(data, rng, greedy=not size and problem.remaining > 50)
        else:
            if problem.best_cost == inf:  # some of the caller's centers have no rows
                repaired = assign_without_empty(problem.X, problem.init)[0]
                problem.spend(1 + int((repaired != problem.init).any(axis=1).sum()))
                problem.cost(repaired[None])
            trials = problem.best[None]
        yield
        record = inf
        fruitless = 0
        restarts = 3 if self.restarts is None else self.restarts
        patience = self.patience if size else self.patience + problem.k // 2
        priced = problem.k >= MANY and not size
        while problem.best_cost > 0:
            rows = data.sample(problem.best, size, rng) if size else data
            # Warm starts go on from the best, and so do restarts on a sample: it is new each time.
            fresh = (problem.init is None and record == inf) if size else record < inf
            if fresh:
                trials = seed(rows, rng, greedy=True)
            elif size:
                trials = problem.best[None]
            if priced:
                yield from islice(self._improve(rows, trials, gain, 1, rng), 12)  # a rough start
                estimate = yield from follow_prices(rows, rng)
                trials = problem.best[None]
                patience = 2 * self.patience
                priced = estimate > (1 - LITTLE) * problem.best_cost  # or they are of no more use
                if priced and self.restarts is None:
                    restarts = 0
            yield from self._improve(rows, trials, gain, patience, rng)
            fruitless = 0 if problem.best_cost < record * (1 - gain) else fruitless + 1
            record = problem.best_cost
            if fruitless >= restarts:
                return

    def finish(self, problem: Problem, rng: Generator) -> Iterator[None]:
        """Polish the best solution on all rows."""
        large = self._sample_size(problem)
        if not large:
            kernel_of(problem).subtracts = True  # exact, so that a center can settle on a row
        for _ in Rows(problem).descend(problem.best[None], 1e-6 if large else 1e-13):
            yield

    def _improve(
        self, rows: Rows, trials: Array, gain: float, patience: int, rng: Generator
    ) -> Iterator[None]:
        """Relocate centers while that pays, and otherwise nudge and relocate in turn."""
        problem = rows.problem
        agents = self.agents or max(6, min(problem.k + 4, SMALL // (len(rows.X) * problem.k)))
        check_count("agents × k × features", agents * trials[0].size, high=MAX_POPULATION_VALUES)
        centers = trials[0]
        cost = inf
        failures = 0
        while True:
            trial, trial_cost = rows.settle(trials, gain / 10, cost)
            failures = 0 if trial_cost < cost * (1 - gain) else failures + 1
            if trial_cost < cost:
                centers, cost = trial, trial_cost
            if not rows.whole and not failures:
                problem.cost(centers[None])
            yield
            if failures >= patience:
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
    """Solutions whose centers are drawn by distance. If `greedy`, each is the best of a few."""
    k = rows.problem.k
    draws = 2 + int(log(k)) if greedy else 1
    seeds = SEEDS if greedy and k * rows.X.size <= TINY else 1
    rows.spend(seeds * draws)
    each = np.arange(seeds)
    centers = np.empty((seeds, k, rows.X.shape[1]))
    nearest = np.full((seeds, len(rows.X)), inf)
    for j in range(k):
        if j:
            drawn = roulettes(nearest * rows.weights, draws, rng)
        else:
            drawn = roulette(rows.weights, seeds, rng)[:, None]
        distances = cdist(rows.X.take(drawn.ravel(), axis=0), rows.X).reshape(*drawn.shape, -1)
        options = np.minimum(distances, nearest[:, None])
        costs = options @ rows.weights
        winner = each, costs.argmin(axis=1)
        centers[:, j] = rows.X[drawn[winner]]
        nearest = options[winner]
    if rows.whole:
        rows.problem.keep(centers, costs[winner])
    return centers


def relocate(rows: Rows, centers: Array, agents: int, rng: Generator) -> Array:
    """In each copy of `centers`, move a center that is little missed to a row that gains much."""
    k = len(centers)
    each = np.arange(agents)
    labels, first, second = rows.neighbors(centers)
    drawn = roulette(first * rows.weights, agents * (4 + k // 8), rng)  # some for each agent
    rows.spend(len(drawn) / k)
    added = np.zeros((len(drawn), 1))
    removed = np.zeros((len(drawn), k))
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


def follow_prices(rows: Rows, rng: Generator) -> abc.Generator[None, None, float]:
    """Improve the best solution with those that the relaxation suggests. Return its estimate."""
    problem = rows.problem
    if problem.best_cost == 0:
        return 0.0
    relaxation = Relaxation(rows.X, rows.weights, problem.best, rng, rows.spend_distances)
    while relaxation.smoothing > COLDEST:
        relaxation.centers = problem.best
        relaxation.renew_pool(starts=4 * problem.k, size=10 * problem.k)
        yield
        relaxation.fit_prices(iterations=60)
        relaxation.smoothing *= COOLING
        yield
        for _ in range(3 if relaxation.smoothing < COOL else 0):
            best = problem.best
            trial = rows.settle(relaxation.rounded()[None], 1e-7)[0]
            rows.settle(combine(rows, best, trial)[None], 1e-7)
            yield
    return relaxation.estimate


def combine(rows: Rows, ours: Array, theirs: Array) -> Array:
    """Take their centers for each group of rows that they serve better with as many as we do."""
    k = len(ours)
    our_labels, our_distances, _ = rows.neighbors(ours)
    their_labels, their_distances, _ = rows.neighbors(theirs)
    links = csr_array((rows.weights, (our_labels, k + their_labels.astype(int))), (2 * k, 2 * k))
    count, group = connected_components(links, directed=False)  # of clusters that share rows
    our_group, their_group = group[:k], group[k:]
    savings = (our_distances - their_distances) * rows.weights
    cheaper = np.bincount(our_group[our_labels], savings, count) > 0
    as_many = np.bincount(our_group, minlength=count) == np.bincount(their_group, minlength=count)
    taken = cheaper & as_many
    return np.vstack([ours[~taken[our_group]], theirs[taken[their_group]]])
