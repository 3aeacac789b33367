"""Social spider optimization (Thalamala, Reddy and Janet, Algorithm 1). Start at `search`.

Our copy of the paper lacks its equations. Their numbers and roles are the paper's; the formulas
are reconstructed from its prose and from Cuevas et al. 2013.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from swarmclust.algorithms.operators import roulettes, weights
from swarmclust.algorithms.parameters import Factor, Share
from swarmclust.checks import MAX_AGENTS, Array, Labels
from swarmclust.objective import Distance
from swarmclust.problem import Fitness, Problem, Scoring, Start


@dataclass
class Colony:
    spiders: Array  # (agents, k, features), the females first
    costs: Array  # (agents,)
    females: int  # N_f


class Moves(NamedTuple):
    """One iteration's steps by their causes, each (agents, k × features)."""

    partner: Labels  # a female's nearest heavier spider; a male's nearest female
    to_partner: Array  # for a male who is not dominant, to the males' weighted mean
    to_best: Array  # zero for males
    noise: Array  # zero for males who are not dominant


@dataclass(frozen=True)
class SocialSpider:
    """The defaults are Table 10's, and our readings; preset "literal" has the printed ones."""

    agents: Annotated[int, 4, MAX_AGENTS] = 50  # N
    tp: Share = 0.7  # TP, the probability that a female is attracted
    fitness: Fitness = "sicd"  # printed: "mean_cluster", Eq. 13
    distance_scale: Literal["diagonal", "none"] = "diagonal"  # printed: "none"
    attractor: Literal["best_so_far", "current_best"] = "best_so_far"  # printed: "current_best"
    distance: Distance = "euclidean"  # between rows and centers; spiders always use Euclidean
    start: Start = "points"
    noise: Share | None = 0.02  # of each feature's range; None is as printed, in the data's units
    vibration: Factor = 1.0  # a factor on Eq. 4; the public MATLAB code has 2
    decay: bool = False  # whether the noise shrinks over time, as in that code
    iterations: ClassVar[int] = 300

    @property
    def scoring(self) -> Scoring:
        return Scoring(fitness=self.fitness, distance=self.distance)

    def search(self, problem: Problem, rng: Generator) -> Iterator[Colony]:
        females = int((0.9 - 0.25 * rng.random()) * self.agents)  # Eq. 1
        spiders = problem.population(self.agents, rng, self.start)  # "points": line 3; "box": Eq. 2
        colony = Colony(spiders, problem.cost(spiders), females)
        radius = mating_radius(problem)
        while True:
            yield colony
            moves = self.moves(colony, problem, rng)
            step = (moves.to_partner + moves.to_best + moves.noise).reshape(spiders.shape)
            spiders = problem.clip(colony.spiders + step)
            colony = Colony(spiders, problem.cost(spiders), females)
            children = offspring(colony, radius, rng)
            # Line 11 is sequential. A child takes the place, and so the sex, of the worst spider.
            for child, cost in zip(children, problem.cost(children).tolist(), strict=True):
                worst = colony.costs.argmax()
                if cost < colony.costs[worst]:
                    colony.spiders[worst], colony.costs[worst] = child, cost

    def best(self, colony: Colony, problem: Problem) -> tuple[Array, float]:
        """s_b and its fitness."""
        if self.attractor == "best_so_far":
            return problem.best, problem.best_cost
        return colony.spiders[colony.costs.argmin()], colony.costs.min()

    def moves(self, colony: Colony, problem: Problem, rng: Generator) -> Moves:
        agents, females = len(colony.spiders), colony.females
        s = (colony.spiders - self.best(colony, problem)[0]).reshape(agents, -1)  # s_b is at 0
        w = weights(colony.costs)  # Eq. 3
        span = problem.span.ravel()
        scale = (span.dot(span) or 1) if self.distance_scale == "diagonal" else 1  # L²

        to_origin = np.vecdot(s, s)
        squares = s.dot(-2 * s.T)  # |s_i − s_j|², but for |s_i|², which changes no choice of j
        squares += to_origin
        np.putmask(squares[:females], w <= w[:females, None], np.inf)  # s_c is strictly heavier
        squares[females:, females:] = np.inf  # s_f is female
        partner = squares.argmin(axis=1)
        to_nearest = np.abs(squares[np.arange(agents), partner] + to_origin)

        alpha, beta, delta, draw = rng.random((4, agents))
        sign = np.copysign(self.vibration, self.tp - draw)  # Eq. 5 attracts, Eq. 6 repels
        sign[females:] = self.vibration  # Eq. 8: a male is drawn to his nearest female,
        beta[females:] = 0  # and not to the best
        by_partner = sign * alpha * w[partner] * np.exp(to_nearest / -scale)  # Eq. 4
        by_best = sign * beta * np.exp(to_origin / -scale)  # Eq. 4, with a weight of 1
        goals = s.take(partner, axis=0)

        males, male_w = s[females:], w[females:]
        weak = females + (~dominant(male_w)).nonzero()[0]
        total = sum(male_w.tolist())
        goals[weak] = male_w.dot(males) / total if total else males.mean(axis=0)  # Eq. 10
        by_partner[weak] = alpha[weak]  # Eq. 9
        delta[weak] = 0

        noise = rng.random(s.shape)
        noise -= 0.5
        noise *= delta[:, None]  # δ(γ − ½)
        if self.noise is not None:
            noise *= self.noise * span
        if self.decay:
            noise *= exp(-0.1 - 2.9 * problem.progress)
        return Moves(partner, by_partner[:, None] * (goals - s), -by_best[:, None] * s, noise)


def dominant(male_weights: Array) -> NDArray[np.bool_]:
    """The males above the median weight: that is, above the lower of the middle two."""
    return male_weights > sorted(male_weights.tolist())[(len(male_weights) - 1) // 2]


def mating_radius(problem: Problem) -> float:
    """Eq. 7: half the mean range of a coordinate."""
    return (problem.upper - problem.lower).mean() / 2


def offspring(colony: Colony, radius: float, rng: Generator) -> Array:
    """Eq. 11-12: one child of each dominant male who has females within the mating radius."""
    flat = colony.spiders.reshape(len(colony.spiders), -1)
    w = weights(colony.costs)
    females = colony.females
    males = females + dominant(w[females:]).nonzero()[0]
    groups = cdist(flat.take(males, axis=0), flat) <= radius  # Eq. 11: (males, agents)
    groups[:, females:] = False
    mated = np.logical_or.reduce(groups, axis=1)
    groups[np.arange(len(males)), males] = True
    parents = roulettes(groups.compress(mated, axis=0) * w, flat.shape[1], rng)  # Eq. 12
    return flat[parents, np.arange(flat.shape[1])].reshape(-1, *colony.spiders.shape[1:])
