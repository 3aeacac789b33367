"""Genetic clustering: reconstructions of EGA (after El-Shorbagy et al. 2019) and KGA."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import indices, kmeans, kstep, pull, tournament
from swarmclust.algorithms.parameters import Agents, Share
from swarmclust.checks import Array
from swarmclust.kernel import first_nearest
from swarmclust.objective import row_blocks
from swarmclust.problem import Problem, Start, kernel_of

Breed = Callable[[Problem, Array, Array, Generator], Array]


def generations(
    problem: Problem, population: Array, breed: Breed, rng: Generator
) -> Iterator[None]:
    """Replace the population by its children, but for the worst child, whom the old best ousts."""
    costs = problem.cost(population)
    while True:
        yield
        children = breed(problem, population, costs, rng)
        child_costs = problem.cost(children)
        worst, best = child_costs.argmax(), costs.argmin()
        children[worst], child_costs[worst] = population[best], costs[best]
        population, costs = children, child_costs


@dataclass(frozen=True)
class EnhancedGenetic:
    """EGA: starts from k-means results, and mutates a center away from its extreme point."""

    agents: Agents = 50
    crossover: Share = 0.8
    mutation: Share = 0.2
    iterations: ClassVar[int] = 200
    own_start: ClassVar[bool] = True

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        start = kmeans(problem, problem.points(self.agents, rng))
        return generations(problem, start, self.breed, rng)

    def breed(self, problem: Problem, population: Array, costs: Array, rng: Generator) -> Array:
        parents = population.take(tournament(costs, 2 * self.agents, rng), axis=0)
        p, q = parents[: self.agents], parents[self.agents :]
        crosses, u, mutates = rng.random((3, self.agents))
        children = p + ((crosses < self.crossover) * u)[:, None, None] * (paired(p, q) - p)
        if len(mutants := (mutates < self.mutation).nonzero()[0]):
            children[mutants] = drop_extreme_point(problem, children[mutants], rng)
        return children


@dataclass(frozen=True)
class KMeansGenetic:
    """KGA: a k-means step takes the place of crossover."""

    agents: Agents = 50
    kmeans_rate: Share = 0.5  # at 1, every child would be confined to cluster means
    start: Start = "points"
    iterations: ClassVar[int] = 300

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        return generations(
            problem, problem.population(self.agents, rng, self.start), self.breed, rng
        )

    def breed(self, problem: Problem, population: Array, costs: Array, rng: Generator) -> Array:
        parents = population.take(tournament(costs, self.agents, rng), axis=0)
        stepped = rng.random(self.agents) < self.kmeans_rate
        children = pull(problem, parents, np.where(stepped, 1, (1 - problem.progress) ** 2), rng)
        if stepped.any():
            children[stepped] = kstep(problem, children[stepped])[0]
        return children


def paired(p: Array, q: Array) -> Array:
    """For each center of each p, the nearest center of its q."""
    nearest = np.empty(p.shape[:2], dtype=np.intp)
    for agents in row_blocks(len(p), p[0].size * p.shape[1]):
        gaps = p[agents, :, None] - q[agents, None]
        nearest[agents] = np.einsum("aijm,aijm->aij", gaps, gaps).argmin(axis=2)
    return q[np.arange(len(p))[:, None], nearest]


def drop_extreme_point(problem: Problem, centers: Array, rng: Generator) -> Array:
    """Move one random center of each solution to its cluster's mean without the farthest row."""
    problem.spend(len(centers))
    agent = np.arange(len(centers))
    which = indices(problem.k, len(centers), rng)
    sums, sizes = np.zeros_like(centers[:, 0]), np.zeros(len(centers))
    extreme, reach = np.zeros(len(centers), dtype=np.intp), np.full(len(centers), -np.inf)
    for rows, block in kernel_of(problem).blocks(centers):
        members = first_nearest(block) == which[:, None]  # (agents, rows)
        sums += members @ problem.X[rows]
        sizes += members.sum(axis=1)
        distances = np.where(members, block[which, agent], -np.inf)
        farthest = distances.argmax(axis=1)
        farther = distances[agent, farthest] > reach
        extreme = np.where(farther, rows.start + farthest, extreme)
        reach = np.maximum(reach, distances[agent, farthest])
    left = sizes > 1
    centers[left, which[left]] = (sums - problem.X[extreme])[left] / (sizes[left, None] - 1)
    return centers
