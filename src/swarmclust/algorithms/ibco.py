"""Improved bee colony optimization: reconstructions of IBCO and IKIBCO (Forsati et al. 2015)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import (
    keep_better,
    pull,
    roulette,
    weights,
    with_one_kmeans,
)
from swarmclust.algorithms.parameters import Agents
from swarmclust.checks import Array
from swarmclust.problem import Problem, Start


@dataclass(frozen=True)
class ImprovedBees:
    """The sizes are the SSO paper's Table 10; the moves are ours."""

    agents: Agents = 20
    start: Start = "points"
    iterations: ClassVar[int] = 1000

    def first_bees(self, problem: Problem, rng: Generator) -> Array:
        return problem.population(self.agents, rng, self.start)

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        bees = self.first_bees(problem, rng)  # (agents, k, features)
        costs = problem.cost(bees)
        while True:
            yield
            trials = pull(problem, bees, (1 - problem.progress) ** 2, rng)  # forward pass; u is γ
            keep_better(bees, costs, trials, problem.cost(trials))
            w = weights(costs)  # backward pass
            loyal = rng.random(self.agents) < np.exp((w - 1) / (problem.iteration + 1))
            leaders = roulette(w + 1 / self.agents, self.agents, rng)  # fairness: any may lead
            source = np.where(loyal, np.arange(self.agents), leaders)
            source[costs[source].argmax()] = costs.argmin()  # cloning: the best replaces the worst
            bees, costs = bees.take(source, axis=0), costs[source]


@dataclass(frozen=True)
class KMeansImprovedBees(ImprovedBees):
    """IKIBCO: one bee starts from the result of k-means."""

    def first_bees(self, problem: Problem, rng: Generator) -> Array:
        return with_one_kmeans(problem, super().first_bees(problem, rng))
