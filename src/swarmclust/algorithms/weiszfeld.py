"""Weighted rows, all of the data or a sample, and the descent to a local optimum on them."""

from collections import deque
from collections.abc import Iterator
from math import ceil, inf

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from swarmclust.checks import Array, Labels
from swarmclust.kernel import Kernel, first_nearest, one_hot
from swarmclust.objective import row_blocks
from swarmclust.problem import Problem, kernel_of

RELAXATION = 1.4  # any step shorter than twice Weiszfeld's still descends
MAX_MOMENTUM = 0.9
HORIZON = 15  # a solution is dropped if this many steps like its last would not make it the best
MAX_STEPS = 300
TINY = 1e-300  # makes 0 / 0 come out as 0


class Rows:
    """The rows that a search works on. Passes over a sample are counted pro rata, rounded up."""

    def __init__(self, problem: Problem, sample: tuple[Array, Array] | None = None) -> None:
        self.problem = problem
        self.whole = sample is None
        self.unpaid = 0.0
        self.X, self.weights = sample or (problem.X, np.ones(len(problem.X)))
        self.kernel = kernel_of(problem) if self.whole else Kernel(self.X)
        # Here centers sit on rows, where the kernel's product blurs a distance of 0 to 1e-8 of
        # the row's radius. Have it subtract coordinates wherever that could show in the cost.
        radii = np.sqrt(self.kernel.columns[-1]) * self.weights
        self.kernel.trusted_above = max(radii.sum() / 100, radii.max())
        self.blur = 1e-7 * radii.sum() / len(problem.X)

    def spend(self, passes: float) -> None:
        self.problem.spend(ceil(passes * len(self.X) / len(self.problem.X)))

    def spend_distances(self, count: int) -> None:
        """Count work on a part of the rows, carrying over what was paid for and not yet used."""
        self.unpaid += count / (len(self.problem.X) * self.problem.k)
        if self.unpaid > 0:
            self.problem.spend(ceil(self.unpaid))
            self.unpaid -= ceil(self.unpaid)

    def neighbors(self, centers: Array) -> tuple[Labels, Array, Array]:
        """Each row's label, and its distances to the nearest center and to the next."""
        self.spend(1)
        parts = []
        for rows in row_blocks(len(self.X), len(centers)):
            block = cdist(centers, self.X[rows], "sqeuclidean")
            labels = first_nearest(block[:, None])[0]
            first = block.min(axis=0)
            block[labels, np.arange(len(labels))] = inf
            parts.append((labels, np.sqrt(first), np.sqrt(block.min(axis=0))))
        labels, first, second = map(np.concatenate, zip(*parts, strict=True))
        return labels, first, second

    def sample(self, centers: Array, size: int, rng: Generator) -> "Rows":
        """Draw rows by their importance to `centers`, weighted so that costs stay unbiased.

        Half are drawn by distance, which finds a few rows far from every center. The other half
        are shared equally among the clusters, which keeps a few rows that have their own center.
        """
        labels, nearest, _ = self.neighbors(centers)
        sizes = np.bincount(labels)[labels]
        chances = nearest / (nearest.sum() + TINY) + 1 / (len(centers) * sizes)
        order = labels.argsort(kind="stable")  # one draw from each slice, cluster by cluster
        edges = chances[order].cumsum()
        width = edges[-1] / size
        drawn = order[edges[:-1].searchsorted((np.arange(size) + rng.random(size)) * width)]
        drawn, counts = np.unique(drawn, return_counts=True)
        return Rows(self.problem, (self.X[drawn], counts * width / chances[drawn]))

    def step(self, centers: Array) -> tuple[Array, Array, Array]:
        """Score (agents, k, features) solutions: costs, Weiszfeld moves and their least gains."""
        agents, k, features = centers.shape
        self.spend(agents)
        kernel = self.kernel
        costs = np.zeros(agents)
        sums = np.zeros((k * agents, features + 1))
        held = np.zeros((agents, k, 1))  # the weight of the rows under each center
        for rows, block in kernel.blocks(centers):
            nearest = np.minimum.reduce(block)
            weights = self.weights[rows]
            members = block == nearest
            if np.count_nonzero(members) > nearest.size:  # a tie has only one winner
                members = one_hot(first_nearest(block), k)
            costs += kernel.root(nearest) @ weights
            if np.count_nonzero(under := nearest <= (0 if kernel.subtracts else self.blur)):
                held += np.vecdot(members, under * weights).T[..., None]
                nearest[under] = inf
            np.multiply(members, weights / nearest, out=block)
            sums += block.reshape(len(sums), -1) @ kernel.columns[:-1, rows].T
        if kernel.too_tight(costs):
            return self.step(centers)
        by_agent = sums.reshape(k, agents, -1).swapaxes(0, 1)  # [−2 Σ x / d, Σ 1 / d]
        total = by_agent[..., -1:].copy()
        if self.whole and costs[costs.argmin()] < self.problem.best_cost:
            valid = np.logical_and.reduce(total + held, axis=(1, 2))
            self.problem.keep(centers, np.where(valid, costs, inf))
        pull = -0.5 * by_agent[..., :-1] - total * (centers - kernel.origin)  # Σ of unit vectors
        if np.count_nonzero(held):  # Vardi and Zhang 2000: rows under a center hold it back
            force = np.sqrt(np.vecdot(pull, pull))[..., None]
            pull *= np.maximum(force - held, 0) / (force + TINY)
        moves = pull / (total + TINY)
        return costs, moves, np.vecdot(pull.reshape(agents, -1), moves.reshape(agents, -1)) / 2

    def settle(self, centers: Array, tolerance: float, rival: float = inf) -> tuple[Array, float]:
        """Where `descend` ends."""
        return deque(self.descend(centers, tolerance, rival), maxlen=1)[0]

    def descend(
        self, centers: Array, tolerance: float, rival: float = inf
    ) -> Iterator[tuple[Array, float]]:
        """Move solutions downhill together, yielding the best so far and its cost at each step.

        Each one stops once a step gains under `tolerance` of the cost, or too little to catch up.
        """
        best, lowest = centers[0], inf
        costs, moves, gains = self.step(centers)
        velocity = RELAXATION * moves
        for _ in range(MAX_STEPS):
            if costs[winner := costs.argmin()] < lowest:
                best, lowest = centers[winner], costs[winner]
            yield best, lowest
            going = gains > np.maximum(tolerance * lowest, (costs - min(rival, lowest)) / HORIZON)
            if not (left := np.count_nonzero(going)):
                return
            if left < len(going):
                centers, costs, moves, velocity = (
                    part[going] for part in (centers, costs, moves, velocity)
                )
            centers = self.problem.clip(centers + velocity)
            old_costs, old_moves = costs, moves
            costs, moves, gains = self.step(centers)
            gains = np.maximum(gains, np.abs(old_costs - costs))
            # A center keeps as much momentum as its move repeats the last, unless the cost rose.
            repeats = np.vecdot(moves, old_moves) / (np.vecdot(old_moves, old_moves) + TINY)
            momentum = np.minimum(
                np.maximum(repeats, 0), MAX_MOMENTUM * (costs < old_costs)[:, None]
            )
            velocity = RELAXATION * moves + momentum[..., None] * velocity
