"""Grasshopper optimization (El-Shorbagy and Ayoub 2021, Section 4). Start at `search`."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.random import Generator
from scipy.sparse import csc_array, eye_array

from swarmclust.algorithms.local_search import PatternSearch
from swarmclust.algorithms.operators import kmeans, valid_population
from swarmclust.algorithms.parameters import Agents, Factor, Length, Share
from swarmclust.checks import MAX_AGENTS, Array, Labels
from swarmclust.objective import BLOCK
from swarmclust.problem import Problem, Start


@dataclass(frozen=True)
class Grasshopper:
    """Steps 1-6. The defaults are Table 2's."""

    agents: Agents = 50  # N, our pick from its 30-100
    attraction: Factor = 0.5  # f
    length: Length = 1.5  # l
    c_max: Factor = 1.0
    c_min: Factor = 1e-4  # printed as "10E-5"
    start: Start = "box"  # Eq. 4
    social: Literal["printed", "wrapped"] = "printed"  # "wrapped" is the public MATLAB code's
    warm_start: Annotated[int, 0, MAX_AGENTS] = 0  # k-means runs: our guess, not in the paper
    iterations: ClassVar[int] = 10_000  # T

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        centers = self.first_swarm(problem, rng)  # (agents, k, features)
        yield
        half_span = problem.span / 2
        scale = float(problem.span.max())
        while np.count_nonzero(centers != centers[0]):  # Step 5: until all agents coincide
            c = self.c_max - problem.progress * (self.c_max - self.c_min)  # Eq. 2
            forces = self.social_forces(centers, scale)
            centers = problem.clip(problem.best + c * c * half_span * forces)  # Eq. 8
            problem.cost(centers)  # Eq. 5-6; `problem.best` is the target of Eq. 7
            yield

    def first_swarm(self, problem: Problem, rng: Generator) -> Array:
        """Steps 1-3. With a warm start, the last agent is the best of some k-means results."""
        centers = valid_population(problem, self.agents, rng, self.start)
        if self.warm_start:
            means = kmeans(problem, problem.points(self.warm_start, rng))
            centers[-1] = means[problem.cost(means).argmin()]
        return centers

    def social_forces(self, centers: Array, scale: float) -> Array:
        """The sum in Eq. 8, Σ_j s(|Z_j − Z_i|) (Z_j − Z_i) / d_ij, for every agent i.

        Each pair is computed once, in float32, in units of `scale` so that squares fit.
        """
        z = ((centers - centers[0]) / scale).reshape(len(centers), -1).astype(np.float32)
        total = np.zeros(z.shape, z.dtype)
        ones = np.ones(z.shape[1], z.dtype)
        for i, j, signs in _pairs(*z.shape):
            gap = z.take(j, axis=0)  # (pairs, k × features)
            work = z.take(i, axis=0)
            gap -= work
            distance = np.sqrt(np.square(gap, out=work).dot(ones)) + 1e-19  # Eq. 9
            shares = 1 / distance
            if self.social == "wrapped":  # one s for the pair, at its distance mapped into [2, 4)
                self.weigh(shares, 2 + distance.astype(float) * scale % 2, unit=1)
            else:
                self.weigh(gap, np.abs(gap, out=work), unit=min(scale, 1e20))
            to_agents = copy(signs)
            to_agents.data = signs.data * shares.repeat(2)  # a pair's column has two entries
            total += to_agents @ gap
        return total.reshape(centers.shape)

    def weigh(self, values: Array, r: Array, unit: float) -> None:
        """Multiply `values` by Eq. 1, s(r) = f·exp(−r/l) − exp(−r). Overwrites `r`, in `unit`s."""
        if (reach := 50 * max(self.length, 1) / unit) < 1:
            r.clip(0, reach, out=r)  # s is nil out here, and underflow is slow
        if self.length == 1.5:  # the paper's l needs one exponential: s = u²(f − u), u = exp(−r/3)
            r *= -unit / 3
            u = np.exp(r, out=r)
            values *= u
            values *= u
            values *= np.subtract(self.attraction, u, out=u)
        else:
            values *= self.attraction * np.exp(r * (-unit / self.length)) - np.exp(r * -unit)


@dataclass(frozen=True)
class GrasshopperLocalSearch(Grasshopper, PatternSearch):
    """The proposed algorithm: Steps 1-6, then Step 7 from the target."""

    final_share: Share = 0.5  # of `max_evaluations`, kept for the local search

    def finish(self, problem: Problem, rng: Generator) -> Iterator[None]:
        return self.sweeps(problem, rng)


@lru_cache(maxsize=2)
def _pairs(agents: int, dimension: int) -> list[tuple[Labels, Labels, csc_array]]:
    """Blocks of pairs i < j, each with the matrix that adds a force to i and takes it from j."""
    i, j = np.triu_indices(agents, 1)
    eye = eye_array(agents, dtype=np.float32).tocsc()
    count = round(len(i) / max(agents, BLOCK / dimension)) or 1
    blocks = zip(np.array_split(i, count), np.array_split(j, count), strict=True)
    return [(first, second, eye[:, first] - eye[:, second]) for first, second in blocks]
