"""The SSO paper's three hybrids with k-means (Section 4.1 and Algorithm 2)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import kmeans
from swarmclust.algorithms.parameters import Count, Share
from swarmclust.algorithms.sso import Colony, SocialSpider
from swarmclust.objective import Distance
from swarmclust.problem import Problem


@dataclass(frozen=True)
class SpidersThenKMeans(SocialSpider):
    """SSOKC: k-means from the best spider. It ends on that result, even when it is worse."""

    distance: Distance = field(default="euclidean", init=False)  # k-means knows no other
    final_share: Share = 0.1  # of `max_evaluations`, kept for k-means
    iterations: ClassVar[int] = 100  # the paper gives 50-100

    def finish(self, problem: Problem, rng: Generator) -> Iterator[None]:
        means = kmeans(problem, problem.best[None])
        problem.answer = means[0]
        problem.cost(means)
        yield


@dataclass(frozen=True)
class Interleaved(SocialSpider):
    """ILSSOKC: k-means from the best spider every few iterations, kept only if it is fitter."""

    distance: Distance = field(default="euclidean", init=False)
    every: Count = 10  # the paper's n, to which it gives no value

    def search(self, problem: Problem, rng: Generator) -> Iterator[Colony]:
        tried = np.empty(0)
        for t, colony in enumerate(super().search(problem, rng)):
            start, start_cost = self.best(colony, problem)
            if t and t % self.every == 0 and not np.array_equal(start, tried):
                tried = start.copy()  # the same start would only give the same result
                means = kmeans(problem, start[None])
                if (cost := problem.cost(means)[0]) < start_cost:
                    fittest = colony.costs.argmin()
                    colony.spiders[fittest], colony.costs[fittest] = means[0], cost
            yield colony


@dataclass(frozen=True)
class Integrated(Interleaved):
    """ISSOKC: the same after every iteration."""

    every: Count = field(default=1, init=False)
