"""K-NM-PSO, a reconstruction after Kao et al. 2008: k-means, Nelder-Mead and a particle swarm."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import with_one_kmeans
from swarmclust.algorithms.parameters import Factor
from swarmclust.algorithms.pso import Flight
from swarmclust.checks import MAX_AGENTS, Array
from swarmclust.problem import Problem, Start

SIMPLEX_MOVES = np.array([1, 2, 0.5, -0.5])[:, None, None]  # reflect, expand, contract out and in


@dataclass(frozen=True)
class SimplexSwarm(Flight):
    """The best third of the particles form a simplex, and the others fly."""

    agents: Annotated[int, 4, MAX_AGENTS] | None = None  # 3D + 1, for D = k × features
    cognitive: Factor = 2.0
    social: Factor = 2.0
    max_velocity: Factor = 0.2
    start: Start = "points"

    def iterations(self, dimension: int) -> int:
        return 10 * dimension

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        agents = self.agents or 3 * problem.best.size + 1
        vertices = (agents - 1) // 3 + 1
        z = with_one_kmeans(problem, problem.population(agents, rng, self.start))
        velocity = np.zeros_like(z)
        costs = problem.cost(z)
        # After sorting, the first of each consecutive pair is the better: both use it as own best.
        leaders = vertices + np.arange(agents - vertices) // 2 * 2
        while True:
            yield
            order = costs.argsort(kind="stable")
            z, velocity, costs = z[order], velocity[order], costs[order]
            simplex_step(problem, z[:vertices], costs[:vertices])
            carried = (0.5 + rng.random() / 2) * velocity[vertices:]
            velocity[vertices:] = self.steer(problem, z[vertices:], carried, z[leaders], rng)
            z[vertices:] = problem.clip(z[vertices:] + velocity[vertices:])
            costs[vertices:] = problem.cost(z[vertices:])


def simplex_step(problem: Problem, simplex: Array, costs: Array) -> None:
    """Replace the worst vertex of a sorted simplex, or shrink it to its best one, in place."""
    centroid = simplex[:-1].mean(axis=0)
    trials = problem.clip(centroid + SIMPLEX_MOVES * (centroid - simplex[-1]))
    trial_costs = problem.cost(trials)
    if trial_costs.min() < costs[-1]:
        simplex[-1], costs[-1] = trials[trial_costs.argmin()], trial_costs.min()
    else:
        simplex[1:] = (simplex[0] + simplex[1:]) / 2
        costs[1:] = problem.cost(simplex[1:])
