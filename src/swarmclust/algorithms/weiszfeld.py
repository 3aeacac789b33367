"""Weighted rows, all of the data or a sample, and the descent to a local optimum on them."""

from collections.abc import Iterator
from math import ceil, inf

import numpy as np

from swarmclust.checks import Array
from swarmclust.kernel import Kernel, first_nearest, one_hot
from swarmclust.problem import Problem

RELAXATION = 1.5  # any step shorter than twice Weiszfeld's still descends
HORIZON = 30  # a solution is dropped if this many steps like its last would not beat its rival
MAX_STEPS = 1000


class Rows:
    """The rows that a search works on. Passes over a sample are counted pro rata, rounded up."""

    def __init__(self, problem: Problem, sample: tuple[Array, Array] | None = None) -> None:
        self.problem, self.whole = problem, sample is None
        self.X, self.weights = sample or (problem.X, np.ones(len(problem.X)))
        self.kernel = problem.kernel if self.whole else Kernel(self.X)

    def spend(self, passes: float) -> None:
        self.problem.spend(ceil(passes * len(self.X) / len(self.problem.X)))

    def distances(self, points: Array) -> Array:
        """From each of (points, features) to every row: (points, rows)."""
        blocks = [block[:, 0] for _, block in self.kernel.blocks(points[None])]
        return self.kernel.root(np.concatenate(blocks, axis=1))

    def step(self, centers: Array) -> tuple[Array, Array]:
        """Score (agents, k, features) solutions, and find each center's Weiszfeld move."""
        agents, k, features = centers.shape
        self.spend(agents)
        kernel = self.kernel
        costs, sums, held = np.zeros(agents), np.zeros((k, agents, features + 1)), 0.0
        touching = 0 if kernel.subtracts else 1e-3 * kernel.trusted_above / len(self.X)
        for rows, block in kernel.blocks(centers):
            members = one_hot(first_nearest(block), k)
            nearest, weights = kernel.root(np.minimum.reduce(block)), self.weights[rows]
            costs += nearest @ weights
            on_center = nearest <= touching
            held = held + np.vecdot(members, on_center * weights)
            nearest[on_center] = inf
            sums += (members * (weights / nearest)) @ kernel.columns[:-1, rows].T
        if kernel.too_tight(costs):
            return self.step(centers)
        total = sums[..., -1].T
        pull = sums[..., :-1].transpose(1, 0, 2) / -2 - total[..., None] * (centers - kernel.origin)
        force = np.sqrt(np.vecdot(pull, pull))
        # Vardi and Zhang (2000): the rows under a center hold it back with their weight.
        scale = np.maximum(force - np.transpose(held), 0) / np.maximum(force * total, 1e-300)
        if self.whole:
            self.problem.keep(centers, np.where((total + np.transpose(held)).all(1), costs, inf))
        return costs, pull * scale[..., None]

    def descend(
        self, centers: Array, tolerance: float, rival: float = inf
    ) -> Iterator[tuple[Array, float]]:
        """Move solutions downhill together, and yield the best one and its cost at each step."""
        best, lowest, before = centers[0], inf, np.full(len(centers), inf)
        for _ in range(MAX_STEPS):
            costs, moves = self.step(centers)
            if costs.min() < lowest:
                best, lowest = centers[costs.argmin()], costs.min()
            yield best, lowest
            gains = before - costs
            going = (gains > tolerance * costs) & (costs - HORIZON * gains < min(rival, lowest))
            if not going.any():
                return
            centers, before = (centers + RELAXATION * moves)[going], costs[going]
