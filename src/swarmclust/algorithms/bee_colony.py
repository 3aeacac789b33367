"""Artificial bee colony clustering: reconstructions of ABC (after Zhang et al. 2010) and KABC."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import keep_better, kstep, roulette
from swarmclust.algorithms.parameters import Agents, Count
from swarmclust.checks import Array, Labels
from swarmclust.problem import Centers, Problem, Scoring, Start


@dataclass(frozen=True)
class BeeColony:
    agents: Agents = 20  # food sources
    limit: Count = 100  # failed trials before a source is given up
    centers: Centers = "free"
    start: Start = "points"
    iterations: ClassVar[int] = 500
    uses_kmeans: ClassVar[bool] = False

    @property
    def scoring(self) -> Scoring:
        return Scoring(centers=self.centers)

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        sources = problem.population(self.agents, rng, self.start)  # (agents, k, features)
        costs = problem.cost(sources)
        failures = [0] * self.agents
        while True:
            yield
            forage(problem, sources, costs, failures, np.arange(self.agents), rng)  # employed bees
            chosen = roulette(1 / (1 + costs), self.agents, rng)
            forage(problem, sources, costs, failures, chosen, rng)  # onlookers
            if self.uses_kmeans:
                means, _ = kstep(problem, sources)
                keep_better(sources, costs, means, problem.cost(means))
            if max(failures) > self.limit:  # a scout
                stale = failures.index(max(failures))
                sources[stale] = problem.population(1, rng, self.start)[0]
                failures[stale] = 0
                costs[stale] = problem.cost(sources[stale][None])[0]


@dataclass(frozen=True)
class KMeansBeeColony(BeeColony):
    """KABC: in each cycle, every source also tries one k-means step."""

    uses_kmeans: ClassVar[bool] = True


def forage(
    problem: Problem,
    sources: Array,
    costs: Array,
    failures: list[int],
    chosen: Labels,
    rng: Generator,
) -> None:
    """Change one coordinate of each chosen source by U(−1, 1)·(own − another's); keep gains."""
    agents = len(sources)
    flat = sources.reshape(agents, -1)
    draws = rng.random((3, agents))
    other = (chosen + 1 + (draws[0] * (agents - 1)).astype(np.intp)) % agents
    coordinate = (draws[1] * flat.shape[1]).astype(np.intp)
    own = flat[chosen, coordinate]
    step = (2 * draws[2] - 1) * (own - flat[other, coordinate])
    trials = flat.take(chosen, axis=0)
    trials[np.arange(agents), coordinate] = own + step
    trials = problem.clip(trials.reshape(sources.shape))
    # Accepted in order, since onlookers can visit one source twice.
    outcomes = zip(chosen.tolist(), problem.cost(trials).tolist(), strict=True)
    for bee, (i, cost) in enumerate(outcomes):
        if cost < costs[i]:
            sources[i], costs[i] = trials[bee], cost
            failures[i] = 0
        else:
            failures[i] += 1
