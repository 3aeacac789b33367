"""Operators that several algorithms share. Each acts on a whole population at once."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from swarmclust.checks import Array, Labels
from swarmclust.objective import assign_without_empty
from swarmclust.problem import Problem, Start, kernel_of

KMEANS_STEPS = 100
REDRAWS = 100


def weights(costs: Array) -> Array:
    """SSO Eq. 3: 1 for the best, 0 for the worst and for an empty cluster; 1 if all are equal."""
    best, worst = costs[costs.argmin()], costs[costs.argmax()]
    if worst == np.inf:
        valid = costs < np.inf
        result = np.zeros(len(costs))
        if best < np.inf:
            result[valid] = weights(costs[valid])
        return result
    return (worst - costs) / (worst - best) if best < worst else np.ones(len(costs))


def tournament(costs: Array, count: int, rng: Generator) -> Labels:
    """The better of two random members, `count` times."""
    first, second = indices(len(costs), (2, count), rng)
    return np.where(costs[first] <= costs[second], first, second)


def roulette(shares: Array, count: int, rng: Generator) -> Labels:
    """`count` indices, each drawn in proportion to its share (evenly if all shares are 0)."""
    edges = shares.cumsum()
    if not edges[-1]:
        return indices(len(shares), count, rng)
    return edges[:-1].searchsorted(rng.random(count) * edges[-1], side="right")


def roulettes(shares: Array, count: int, rng: Generator) -> Labels:
    """`roulette` for each row of `shares`, whose wheels lie end to end as one: (rows, count)."""
    members = shares.shape[1]
    wheel = shares.cumsum()
    ends = wheel[members - 1 :: members, None]
    spins = ends + (rng.random((len(shares), count)) - 1) * shares.sum(axis=1, keepdims=True)
    return wheel.searchsorted(spins, side="right") % members


def indices(limit: int, shape: int | tuple[int, ...], rng: Generator) -> Labels:
    """`rng.integers(limit, size=shape)`, without the overhead that dominates small draws."""
    return (rng.random(shape) * limit).astype(np.intp)


def pull(problem: Problem, centers: Array, strength: float | Array, rng: Generator) -> Array:
    """In each solution, move one random center a random part of the way to one random row."""
    agents = len(centers)
    moved = centers.copy()
    which = np.arange(agents), indices(problem.k, agents, rng)
    rows = problem.X[indices(len(problem.X), agents, rng)]
    moved[which] += (strength * rng.random(agents))[:, None] * (rows - centers[which])
    return moved


def keep_better(
    centers: NDArray[Any], costs: Array, trials: NDArray[Any], trial_costs: Array
) -> None:
    """Replace, in place, each solution that its trial beats."""
    better = trial_costs < costs
    np.copyto(centers, trials, where=better[:, None, None])
    np.copyto(costs, trial_costs, where=better)


def kstep(problem: Problem, centers: Array) -> tuple[Array, Array]:
    """One k-means step: the new centers and the cluster sizes. An empty cluster stays put."""
    problem.spend(len(centers))
    kernel = kernel_of(problem)
    means, sizes = kernel.means(kernel.labels(centers), problem.k)
    return np.where(sizes[..., None] > 0, means, centers), sizes


def kmeans_steps(problem: Problem, centers: Array) -> Iterator[Array]:
    """Yield the start, then each k-means step, until nothing moves or only a scoring is left."""
    moving = np.arange(len(centers))
    yield centers
    for _ in range(KMEANS_STEPS):
        if not len(moving) or problem.remaining < len(moving) + len(centers):
            return
        moved, sizes = kstep(problem, centers[moving])
        changed = (moved != centers[moving]).any(axis=(1, 2))
        for stuck in np.flatnonzero(~changed & ~sizes.all(axis=1)):  # ended with an empty cluster
            moved[stuck] = assign_without_empty(problem.X, moved[stuck])[0]
            changed[stuck] = True
        centers = centers.copy()
        centers[moving] = moved
        moving = moving[changed]
        yield centers


def kmeans(problem: Problem, centers: Array) -> Array:
    """Run k-means from each solution of a population."""
    return deque(kmeans_steps(problem, centers), maxlen=1)[0]


def with_one_kmeans(problem: Problem, centers: Array) -> Array:
    """How the k-means hybrids start: the first agent is taken through k-means, in place."""
    centers[:1] = kmeans(problem, centers[:1])
    return centers


def valid_population(problem: Problem, agents: int, rng: Generator, start: Start) -> Array:
    """GOA's Steps 1-3: draw and score agents, and redraw those with an empty cluster."""
    centers = problem.population(agents, rng, start)
    empty = np.isinf(problem.cost(centers))
    for attempt in range(1, REDRAWS + 1):
        if not empty.any():
            break
        if attempt < REDRAWS:
            centers[empty] = problem.population(empty.sum(), rng, start)
        else:  # ours: on some data nearly every draw from the box fails
            centers[empty] = problem.points(empty.sum(), rng)
        empty[empty] = np.isinf(problem.cost(centers[empty]))
    return centers
