"""`solve`: the one driver, which owns the seed, the budget, the history and the clock."""

from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmclust.algorithms import build
from swarmclust.checks import Array, Labels, check_count, check_data, check_k, check_number
from swarmclust.objective import own_distances
from swarmclust.problem import Problem, Stop

IDLE_ITERATIONS = 100_000


@dataclass(frozen=True, eq=False)
class Result:
    """One run. `history` and `improvements` follow the algorithm's fitness, usually the SICD."""

    centers: Array  # (k, features)
    labels: Labels  # (rows,)
    objective: float  # the Euclidean SICD of exactly these centers and labels
    fitness: float  # the algorithm's own measure of them: the same, or Manhattan, or Eq. 13
    evaluations: int
    history: Array  # the best so far: at the start, then after each iteration and final step
    spent: Array  # the evaluations at each entry of `history`
    iterations: int  # of the search alone: `history[iterations]` is where a final phase starts
    improvements: Array  # (improvements, 2): the evaluations spent, and the new best
    seconds: float


def solve(
    X: ArrayLike,
    k: int,
    algorithm: Any = "kmedian",
    seed: int | None = 0,
    iterations: int | None = None,
    max_evaluations: int | None = None,
    target: float | None = None,
    *,
    preset: str | None = None,
    init: ArrayLike | None = None,
    time_limit: float | None = None,
    progress: Callable[[Problem], None] | None = None,
    **parameters: Any,
) -> Result:
    """Cluster the rows of `X` around `k` centers.

    algorithm: a name in `swarmclust.algorithms.ALGORITHMS`, "file.py:Class", a class or an object.
    iterations, max_evaluations, time_limit (seconds): the run ends at the first that binds.
        With neither of the first two, it runs the algorithm's own number of iterations.
    target: stop at the first solution whose SICD is at most this.
    preset: "goa-paper", "sso-paper" or "literal", which `parameters` can overrule.
    init: (k, features) centers for one agent to start from.
    progress: called with the `Problem` after each iteration.

    >>> solve([0, 0, 5, 9], 3, "goa-ls", iterations=10).objective < 0.01
    True
    """
    started = perf_counter()
    data = check_data(X)
    k = check_k(data, k)
    method, usual_iterations = build(algorithm, k * data.shape[1], preset, parameters)
    rng = np.random.default_rng(None if seed is None else check_count("seed", seed, low=0))
    problem = Problem(data, k, getattr(method, "scoring", None))

    cap = inf if max_evaluations is None else check_count("max_evaluations", max_evaluations)
    if iterations is not None:
        problem.iterations = check_count("iterations", iterations)
    elif max_evaluations is None:
        problem.iterations = usual_iterations
    if target is not None:
        problem.target = check_number("target", target)
    if init is not None:
        problem.init = problem.check_centers("init", init)
    seconds = inf if time_limit is None else check_number("time_limit", time_limit, low=1e-9)

    # A final phase keeps its share of each budget, so that a cap never cuts it off.
    share = 1 - getattr(method, "final_share", 0)
    problem.max_evaluations = max(1, int(cap * share)) if cap < inf else inf
    problem.time_limit = max(seconds * share, 1e-9) if seconds < inf else inf
    problem.deadline = started + problem.time_limit
    history: list[tuple[float, int]] = []  # the best cost, and the evaluations spent
    _follow(method.search, problem, rng, history, progress, problem.iterations)
    searched = len(history) - 1
    if hasattr(method, "finish") and not problem.reached_target:
        problem.max_evaluations, problem.deadline = cap, started + seconds
        _follow(method.finish, problem, rng, history, progress, inf)
    if not np.isfinite(problem.best if problem.answer is None else problem.answer).all():
        raise ValueError("The algorithm neither scored nor returned centers free of NaN and inf.")

    centers, labels = problem.solution()
    distances = own_distances(data, centers, labels)
    return Result(
        centers=centers,
        labels=labels,
        objective=float(distances.sum()),
        fitness=_fitness(problem, centers, labels, distances),
        evaluations=problem.evaluations,
        history=np.array(history)[:, 0],
        spent=np.array(history)[:, 1].astype(int),
        iterations=searched,
        improvements=np.array(problem.improvements).reshape(-1, 2),
        seconds=perf_counter() - started,
    )


def _follow(
    phase: Callable[[Problem, np.random.Generator], Any],
    problem: Problem,
    rng: np.random.Generator,
    history: list[tuple[float, int]],
    progress: Callable[[Problem], None] | None,
    iterations: float,
) -> None:
    """Run a phase: a generator that yields at its start and once per iteration, or a function."""
    returned, spent, idle = None, 0, 0
    with suppress(Stop):
        if problem.init is not None:
            problem.cost(problem.init[None])
        steps = phase(problem, rng)
        try:
            while isinstance(steps, Generator) and len(history) <= iterations:
                next(steps)
                history.append((problem.best_cost, problem.evaluations))
                problem.iteration = len(history) - 1
                if progress:
                    progress(problem)
                if perf_counter() > problem.deadline:
                    break
                spent, idle = problem.evaluations, idle + 1 if problem.evaluations == spent else 0
                if idle == IDLE_ITERATIONS and problem.iterations == inf:  # it would never end
                    raise ValueError(
                        f"The algorithm made {idle:,} iterations with no evaluation. Only "
                        "scoring through `problem` spends max_evaluations."
                    )
            returned = None if isinstance(steps, Generator) else steps
        except StopIteration as end:
            returned = end.value
    if returned is not None:
        problem.answer = problem.check_centers("The centers that the algorithm returned", returned)
    if not history or problem.best_cost < history[-1][0]:  # the budget cut an iteration short
        history.append((problem.best_cost, problem.evaluations))


def _fitness(problem: Problem, centers: Array, labels: Labels, distances: Array) -> float:
    if problem.scoring.distance != "euclidean":
        distances = own_distances(problem.X, centers, labels, problem.scoring.distance)
    if problem.scoring.fitness == "mean_cluster":  # SSO Eq. 13
        return float((np.bincount(labels, distances) / np.bincount(labels)).mean())
    return float(distances.sum())
