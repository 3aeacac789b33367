"""Ant colony clustering, a reconstruction after Shelokar et al. 2004. An ant is a labeling."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import indices, keep_better
from swarmclust.algorithms.parameters import Agents, Count, Share
from swarmclust.checks import MAX_MAGNITUDE, Array, Labels
from swarmclust.objective import row_blocks
from swarmclust.problem import Problem, Scoring, kernel_of


@dataclass(frozen=True)
class AntColony:
    """The numbers are the SSO paper's Table 10."""

    agents: Agents = 50
    greed: Share = 0.98  # q0: how often a row takes the label with the most pheromone
    change_rate: Share = 0.01  # p_ls
    evaporation: Share = 0.01  # ρ
    elite: Count = 10
    local_search: Literal["nearest", "random"] = "nearest"  # "random" is the original, as recalled
    iterations: ClassVar[int] = 1000
    scoring: ClassVar[Scoring] = Scoring(centers="mean")

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        pheromone = rng.uniform(0, 0.01, (problem.k, len(problem.X)))  # τ
        elite = np.zeros((0, len(problem.X)), np.min_scalar_type(problem.k))
        costs = np.zeros(0)
        if problem.init is not None:
            problem.spend(1)
            elite = kernel_of(problem).labels(problem.init[None])
            costs = np.array([problem.best_cost])
        while True:
            ants = self.walk(pheromone, rng)  # (agents, rows)
            costs = np.concatenate([costs, problem.partition_cost(ants)])
            order = costs.argsort(kind="stable")[: self.elite]  # ours: the last elite competes too
            elite, costs = np.concatenate([elite, ants])[order], costs[order]
            changed = self.change(problem, elite, rng)
            keep_better(elite[:, None], costs, changed[:, None], problem.partition_cost(changed))
            pheromone *= 1 - self.evaporation
            reward = 1 / np.maximum(costs, 1 / MAX_MAGNITUDE)
            for label, trail in enumerate(pheromone):
                trail += reward @ (elite == label)
            yield

    def walk(self, pheromone: Array, rng: Generator) -> Labels:
        """Each label is the one with most pheromone or, now and then, drawn in proportion to it."""
        usual = pheromone.argmax(axis=0).astype(np.min_scalar_type(len(pheromone)))
        ants = np.tile(usual, (self.agents, 1))
        ant, row = scattered(ants.shape, 1 - self.greed, rng)
        edges = pheromone.cumsum(axis=0)
        spins = rng.random(len(row)) * edges[-1, row]
        ants[ant, row] = sum(spins > edge[row] for edge in edges[:-1])
        return ants

    def change(self, problem: Problem, elite: Labels, rng: Generator) -> Labels:
        """The local search: relabel a few random rows of each elite ant."""
        changed = elite.copy()
        ant, row = scattered(elite.shape, self.change_rate, rng)
        if self.local_search == "random":
            shift = 1 + indices(problem.k - 1, len(row), rng)
            changed[ant, row] = (elite[ant, row] + shift) % problem.k
            return changed
        problem.spend(len(elite))
        means, _ = kernel_of(problem).means(elite, problem.k)
        for part in row_blocks(len(row), means[0].size):
            gaps = means[ant[part]] - problem.X[row[part], None]
            changed[ant[part], row[part]] = np.einsum("ijm,ijm->ij", gaps, gaps).argmin(axis=1)
        return changed


def scattered(shape: tuple[int, ...], rate: float, rng: Generator) -> tuple[Labels, Labels]:
    """Pick each cell of a table with probability `rate`, in time proportional to the picks.

    A cell that gets Poisson(−log(1 − rate)) hits is missed with probability 1 − rate.
    """
    hits = rng.poisson(-np.log1p(-min(rate, 1 - 1e-9)) * shape[0] * shape[1])
    return indices(shape[0], hits, rng), indices(shape[1], hits, rng)
