"""Lloyd's k-means from random rows: the SSO paper's plainest baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import KMEANS_STEPS, kmeans_steps
from swarmclust.checks import MAX_AGENTS
from swarmclust.problem import Problem, Start


@dataclass(frozen=True)
class KMeans:
    """Ends on converged means, even where an earlier step had a lower SICD."""

    agents: Annotated[int, 1, MAX_AGENTS] = 1  # starts, run side by side
    restart: bool = False  # start again whenever converged, until the budget is spent
    start: Start = "points"
    iterations: ClassVar[int] = KMEANS_STEPS

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        finished = np.inf  # the lowest SICD of the earlier starts
        while True:
            for centers in kmeans_steps(problem, problem.population(self.agents, rng, self.start)):
                costs = problem.cost(centers)
                if finished == np.inf and costs.min() < np.inf:
                    problem.answer = centers[costs.argmin()]
                yield
            if finished < np.inf and problem.remaining < 2 * self.agents:
                return  # the budget cut this start short
            if costs.min() < finished:
                finished, problem.answer = costs.min(), centers[costs.argmin()]
            if not self.restart:
                return
