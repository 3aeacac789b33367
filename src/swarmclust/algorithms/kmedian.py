"""The strong solver: Weiszfeld descents, relocation of one center at a time, and restarts."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import indices, roulette
from swarmclust.algorithms.parameters import Count
from swarmclust.algorithms.weiszfeld import Rows
from swarmclust.checks import MAX_AGENTS, Array
from swarmclust.problem import Problem


@dataclass(frozen=True)
class KMedian:
    """Iterated local search for the continuous k-median problem."""

    agents: Annotated[int, 1, MAX_AGENTS] = 8
    starts: Count = 4
    patience: Count = 8
    iterations: ClassVar[int] = 1000
    final_share: ClassVar[float] = 0.1

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        rows = Rows(problem)
        for start in range(self.starts):
            centers = seed(rows, rng) if start or problem.init is None else problem.init
            if not start:
                problem.cost(centers[None])
                yield
            centers, cost = deque(rows.descend(centers[None], 1e-7), 1)[0]
            failures = 0
            while failures < self.patience:
                yield
                trials = np.repeat(centers[None], self.agents, axis=0)
                rows.spend(1)
                drawn = roulette(rows.distances(centers).min(axis=0), self.agents, rng)
                trials[range(self.agents), indices(problem.k, self.agents, rng)] = rows.X[drawn]
                trial, trial_cost = deque(rows.descend(trials, 1e-7, cost), 1)[0]
                failures = 0 if trial_cost < cost * (1 - 1e-6) else failures + 1
                if trial_cost < cost:
                    centers, cost = trial, trial_cost

    def finish(self, problem: Problem, rng: Generator) -> None:
        deque(Rows(problem).descend(problem.best[None], 1e-12), 0)


def seed(rows: Rows, rng: Generator) -> Array:
    """Draw each center in proportion to the distance from those before it."""
    chosen = roulette(rows.weights, 1, rng).tolist()
    nearest = rows.distances(rows.X[chosen])[0]
    if rows.problem.remaining > 1:
        rows.spend(1)
    for _ in range(1, rows.problem.k):
        chosen.append(roulette(nearest * rows.weights, 1, rng)[0])
        nearest = np.minimum(nearest, rows.distances(rows.X[chosen[-1:]])[0])
    return rows.X[chosen]
