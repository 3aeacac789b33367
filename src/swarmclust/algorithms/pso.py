"""Particle swarm clustering: reconstructions of PSO (after Cura 2012) and KPSO."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import keep_better, with_one_kmeans
from swarmclust.algorithms.parameters import Agents, Factor
from swarmclust.checks import Array
from swarmclust.problem import Centers, Problem, Scoring, Start


@dataclass(frozen=True)
class Flight:
    """The velocity rule, which K-NM-PSO shares."""

    cognitive: Factor = 1.49  # c1
    social: Factor = 1.49  # c2
    max_velocity: Factor = 1.0  # as a share of each feature's range
    centers: Centers = "free"

    @property
    def scoring(self) -> Scoring:
        return Scoring(centers=self.centers)

    def steer(
        self, problem: Problem, z: Array, carried: Array, own_best: Array, rng: Generator
    ) -> Array:
        """v = w·v + c1·u·(own best − z) + c2·u·(swarm best − z), with `carried` as w·v."""
        own, swarm = rng.random((2, *z.shape))
        own *= self.cognitive * (own_best - z)
        swarm *= self.social * (problem.best - z)
        limit = self.max_velocity * problem.span
        return np.minimum(np.maximum(carried + own + swarm, -limit), limit)


@dataclass(frozen=True)
class ParticleSwarm(Flight):
    agents: Agents = 50
    inertia: Factor = 0.72  # w
    start: Start = "points"
    iterations: ClassVar[int] = 200

    def first_swarm(self, problem: Problem, rng: Generator) -> Array:
        return problem.population(self.agents, rng, self.start)

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        z = self.first_swarm(problem, rng)  # (agents, k, features)
        velocity = np.zeros_like(z)
        own_best, own_cost = z.copy(), problem.cost(z)
        while True:
            yield
            velocity = self.steer(problem, z, self.inertia * velocity, own_best, rng)
            z = problem.clip(z + velocity)
            keep_better(own_best, own_cost, z, problem.cost(z))


@dataclass(frozen=True)
class KMeansParticleSwarm(ParticleSwarm):
    """KPSO: one particle comes from k-means. The defaults are the SSO paper's Table 10."""

    agents: Agents = 100
    inertia: Factor = 0.7
    cognitive: Factor = 2.0
    social: Factor = 2.0
    max_velocity: Factor = 0.05
    iterations: ClassVar[int] = 1000

    def first_swarm(self, problem: Problem, rng: Generator) -> Array:
        return with_one_kmeans(problem, super().first_swarm(problem, rng))
