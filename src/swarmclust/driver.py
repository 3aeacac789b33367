"""`solve`: the one driver, which owns the seed, the budget, the history and the clock."""

from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmclust.algorithms import build
from swarmclust.algorithms.settings import split_settings
from swarmclust.budget import Budget, Stop, one_thread
from swarmclust.checks import Array, Labels, check_count, check_data, check_k, check_number
from swarmclust.objective import own_distances
from swarmclust.problem import STARTS, Problem, Scoring, Start, solution, start_of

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
    start: str  # what the first population really was: "points", "box" or "own"


@one_thread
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
    start: Start | None = None,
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
    start: draw the first population from rows of the data ("points") or from its "box".
        None keeps the algorithm's default. "aco", "ega" and "kmedian" always keep their own.
    init: (k, features) centers for one agent to start from.
    progress: called with the `Problem` after each iteration.

    >>> solve([0, 0, 5, 9], 3, "goa-ls", iterations=10).objective < 0.01
    True
    """
    budget = Budget()
    data = check_data(X)
    if start is not None:
        parameters["start"] = start
    if isinstance(algorithm, str):
        algorithm, parameters = split_settings(algorithm, parameters)
        start = parameters.get("start")
    method, usual_iterations = build(
        algorithm, check_k(data, k) * data.shape[1], preset, parameters
    )
    rng = np.random.default_rng(None if seed is None else check_count("seed", seed, low=0))
    scoring = getattr(method, "scoring", None) or Scoring()
    rule = start if isinstance(start, str) and start in STARTS else None  # or a class's own keyword
    problem = Problem(data, k, scoring, init=init, start=rule, budget=budget)

    cap = inf if max_evaluations is None else check_count("max_evaluations", max_evaluations)
    seconds = inf if time_limit is None else check_number("time_limit", time_limit, low=1e-9)
    if iterations is not None:
        budget.max_iterations = check_count("iterations", iterations)
    elif max_evaluations is None:
        budget.max_iterations = usual_iterations
    if target is not None:
        budget.target = check_number("target", target)

    # A final phase keeps its share of each limit, so that a cap never cuts it off.
    share = 1 - getattr(method, "final_share", 0)
    budget.max_evaluations = max(1, int(cap * share)) if cap < inf else inf
    budget.max_seconds = max(seconds * share, 1e-9) if seconds < inf else inf
    run = _Run(problem, budget, rng, progress)
    run.follow(method.search, budget.max_iterations)
    searched = len(run.history) - 1
    if hasattr(method, "finish") and not budget.reached_target:
        budget.max_evaluations = cap
        budget.max_seconds = seconds
        run.follow(method.finish, inf)

    centers, labels = solution(problem, problem.answer)
    distances = own_distances(problem.X, centers, labels)
    objective = float(distances.sum())
    if scoring.distance != "euclidean":
        distances = own_distances(problem.X, centers, labels, scoring.distance)
    if scoring.fitness == "mean_cluster":  # SSO Eq. 13
        fitness = (np.bincount(labels, distances) / np.bincount(labels)).mean()
    else:
        fitness = distances.sum()
    return Result(
        centers=centers,
        labels=labels,
        objective=objective,
        fitness=float(fitness),
        evaluations=budget.evaluations,
        history=np.array(run.history),
        spent=np.array(run.spent),
        iterations=searched,
        improvements=np.array(budget.improvements).reshape(-1, 2),
        seconds=budget.seconds,
        start="own" if getattr(method, "own_start", False) else start_of(problem),
    )


@dataclass
class _Run:
    """Takes an algorithm through its phases, and notes where it stands after each iteration."""

    problem: Problem
    budget: Budget
    rng: np.random.Generator
    progress: Callable[[Problem], None] | None
    history: list[float] = field(default_factory=list)
    spent: list[int] = field(default_factory=list)

    def follow(self, phase: Callable[..., Any], iterations: float) -> None:
        """Run a generator that yields at its start and once per iteration, or a plain function."""
        problem = self.problem
        with suppress(Stop):
            if problem.init is not None and not self.history:
                problem.cost(problem.init[None])
            outcome = phase(problem, self.rng)
            if isinstance(outcome, Generator):
                outcome = self.iterate(outcome, iterations)
            if outcome is not None:
                problem.answer = outcome
        if not self.history or problem.best_cost < self.history[-1]:  # an iteration was cut short
            self.note()

    def iterate(self, steps: Generator[Any, None, Any], iterations: float) -> Any:
        """Advance `steps` until a limit, or until they end. Return what they return."""
        budget, idle = self.budget, 0
        while len(self.history) <= iterations:
            before = budget.evaluations
            try:
                next(steps)
            except StopIteration as end:
                return end.value
            budget.iteration = len(self.history)
            self.note()
            if self.progress:
                self.progress(self.problem)
            if budget.seconds > budget.max_seconds:
                break
            idle = idle + 1 if budget.evaluations == before else 0
            if idle == IDLE_ITERATIONS and budget.max_iterations == inf:  # it would never end
                raise ValueError(
                    f"The algorithm made {idle:,} iterations with no evaluation. Only "
                    "scoring through `problem` spends max_evaluations."
                )
        return None

    def note(self) -> None:
        self.history.append(self.problem.best_cost)
        self.spent.append(self.budget.evaluations)
