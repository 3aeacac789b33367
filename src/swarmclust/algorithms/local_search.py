"""The GOA paper's modified Hooke-Jeeves search (Section 4, Step 7). Start at `sweeps`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from swarmclust.algorithms.operators import valid_population
from swarmclust.algorithms.parameters import Count, Factor
from swarmclust.checks import MAX_AGENTS, Array
from swarmclust.objective import row_blocks
from swarmclust.problem import Problem, Start, kernel_of

SETTLED = 1e-9  # a sweep that gains less than this share is the last
PATTERN_MOVES = 1000  # on one coordinate in one sweep
BATCH = 17  # step lengths probed at once
BOTH_WAYS = np.array([1.0, -1.0])


def step_lengths(delta: float, reductions: int) -> Array:
    """Eq. 11: δ(r) for r = 0, ..., R, falling from Δ to 0."""
    quarter = np.pi / 2
    r = np.arange(reductions + 1)
    return delta * np.cos(quarter * np.sin(quarter * np.sin(quarter * r / reductions)))


@dataclass(frozen=True)
class PatternSearch:
    """Improves `problem.best` one coordinate at a time; every accepted move is a new best."""

    reductions: Annotated[int, 1, 100_000] = 50  # R
    pattern: Factor = 1.0  # λ
    max_sweeps: Count = 100  # the printed procedure makes one

    def sweeps(self, problem: Problem, rng: Generator) -> Iterator[None]:
        unit_steps = step_lengths(1, self.reductions)[:-1]  # δ(R) is 0
        for _ in range(self.max_sweeps):
            before = problem.best_cost
            for center in range(problem.k):  # the paper makes both loops sequential
                others = _nearest_squares(problem, np.delete(problem.best, center, axis=0))
                for feature in range(problem.X.shape[1]):
                    self.improve(problem, (center, feature), rng.random() * unit_steps, others)
            yield
            if not problem.best_cost < before * (1 - SETTLED):
                return

    def improve(
        self, problem: Problem, place: tuple[int, int], steps: Array, others: Array
    ) -> None:
        """Probe one coordinate with ever shorter steps, and follow a direction that pays."""
        line = _Line(problem, place, others)
        r = moves = 0
        batch = BATCH
        while r < len(steps) and moves < PATTERN_MOVES:
            z = problem.best[place]
            trials = line.clip(z + steps[r : r + batch, None] * BOTH_WAYS)  # Eq. 10: (steps, 2)
            costs = line.costs(trials)
            better, _ = (costs < problem.best_cost * (1 - 1e-14)).nonzero()
            if not len(better):
                problem.spend(trials.size)
                r += len(trials)
                batch = BATCH
                continue
            # A loop would have stopped at the first success: count its probes, and no more.
            first = better[0]
            problem.spend(2 * first + 1)
            r += first
            before = problem.best_cost
            moved = trials[first, costs[first].argmin()]
            farther = moved + self.pattern * (moved - z)  # Eq. 12
            moved_cost, farther_cost = _score(problem, place, [moved, farther])  # the best is kept
            if not moved_cost < before:  # it emptied a cluster
                r += 1
                continue
            if not farther_cost < moved_cost:  # Eq. 13
                return
            moves += 1
            batch = 1  # a step that has just paid twice will most likely pay again


@dataclass(frozen=True)
class LocalSearch(PatternSearch):
    """The local search with no swarm before it: a control of ours, in neither paper."""

    agents: Annotated[int, 1, MAX_AGENTS] = 1  # it starts from the best of so many solutions
    start: Start = "points"
    iterations: ClassVar[int] = 100  # sweeps

    def search(self, problem: Problem, rng: Generator) -> Iterator[None]:
        valid_population(problem, self.agents, rng, self.start)
        yield
        yield from self.sweeps(problem, rng)


def _score(problem: Problem, place: tuple[int, int], values: list[float]) -> Array:
    """Score the best solution with one coordinate set to each of `values`."""
    trials = problem.best[None].repeat(len(values), axis=0)
    trials[:, place[0], place[1]] = values
    return problem.cost(problem.clip(trials))


def _nearest_squares(problem: Problem, centers: Array) -> Array:
    """Each row's squared distance to the nearest of some centers."""
    if not len(centers):
        return np.full(len(problem.X), np.inf)
    blocks = kernel_of(problem).blocks(centers[None])
    return np.abs(np.concatenate([np.minimum.reduce(block)[0] for _, block in blocks]))


class _Line:
    """The SICD as one coordinate of the best solution varies. Most rows are out of its reach."""

    def __init__(self, problem: Problem, place: tuple[int, int], others: Array) -> None:
        center, feature = problem.best[place[0]], place[1]
        self.lower, self.upper = problem.lower[feature], problem.upper[feature]
        x = problem.X[:, feature]
        to_line = np.abs(_nearest_squares(problem, center[None]) - (x - center[feature]) ** 2)
        reached = to_line < others
        self.x, self.to_line, self.others = x[reached], to_line[reached], others[reached]
        self.unreached = np.sqrt(others[~reached]).sum()

    def clip(self, values: Array) -> Array:
        return np.minimum(np.maximum(values, self.lower), self.upper)

    def costs(self, values: Array) -> Array:
        totals = np.full(values.size, self.unreached)
        for rows in row_blocks(len(self.x), values.size):
            squares = np.square(values.reshape(-1, 1) - self.x[rows])
            squares += self.to_line[rows]
            np.minimum(squares, self.others[rows], out=squares)
            totals += np.add.reduce(np.sqrt(squares, out=squares), axis=1)
        return totals.reshape(values.shape)
