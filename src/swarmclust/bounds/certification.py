"""`certify`: find prices and prove ever smaller gaps, until the goal or the time limit."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import log
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmclust.bounds import proof
from swarmclust.bounds.certificate import Certificate
from swarmclust.bounds.prices import Pricing
from swarmclust.budget import one_thread
from swarmclust.checks import Array, check_count, check_data, check_k, check_number, check_values
from swarmclust.datasets import checksum
from swarmclust.driver import solve
from swarmclust.objective import sicd

LADDER = (0.75, 0.5, 0.25, 0.1, 0.05, 0.02, 0.01, 1e-3, 1e-5, 1e-7)  # gaps, proved in turn
SOLVER_SHARE = 0.25  # of the time limit, at most
LAST_SHARE = 0.7  # of the time left, which the last proof is planned to take
PATIENCE = 30  # missed peaks that one gap may cost
REPORT_SECONDS = 0.25


class _OutOfTime(Exception):
    """The time limit has passed."""


@one_thread
def certify(
    X: ArrayLike,
    k: int,
    gap: float = 1e-4,
    time_limit: float = 60,
    *,
    centers: ArrayLike | None = None,
    seed: int = 0,
    name: str = "",
    preprocessing: Any = "none",
    progress: Callable[[float, float, float], None] | None = None,
) -> Certificate:
    """Bound the least SICD of `k` centers from both sides. The bounds hold however it stops.

    gap: the goal for (upper − lower) / upper; 1e-4 is 0.01%.
    time_limit: seconds, after which the best bound proved so far is returned.
    centers: (k, features), the solution to certify. By default `kmedian` finds one.
    name, preprocessing: stored in the certificate; the latter is any JSON value.
    progress: called a few times a second with the proved lower bound, the upper, and the seconds.

    >>> found = certify([0, 1, 2, 10, 11, 12], 2)
    >>> found.reached, round(found.lower, 2), round(found.upper, 2)
    (True, 4.0, 4.0)
    """
    started = reported = perf_counter()
    data = check_data(X)
    k, gap = check_k(data, k), check_number("gap", gap, high=1)
    time_limit = check_number("time_limit", time_limit, low=1e-6)
    rng = np.random.default_rng(check_count("seed", seed, low=0))
    if centers is None:
        centers = solve(data, k, "kmedian", seed, time_limit=SOLVER_SHARE * time_limit).centers
    centers = check_values("centers", centers)
    centers = centers[:, None] if centers.ndim == 1 and data.shape[1] == 1 else centers
    if centers.shape != (k, data.shape[1]):
        raise ValueError(f"centers must have shape {(k, data.shape[1])}, not {centers.shape}.")
    best = Certificate(
        name=name,
        checksum=checksum(data),
        preprocessing=preprocessing,
        k=k,
        lower=0.0,
        upper=float(sicd(data, centers)),
        reached=False,
        reason="",
        ceiling=0.0,
        boxes=0,
        centers=centers,
        prices=np.zeros(len(data)),
    )

    def tick() -> None:
        nonlocal reported
        now = perf_counter()
        if now - started > time_limit:
            raise _OutOfTime
        if progress and now - reported > REPORT_SECONDS:
            reported = now
            progress(best.lower, best.upper, now - started)

    try:
        if best.gap > gap:
            pricing, goals = Pricing(data, centers, rng, tick), _goals(gap, started + time_limit)
            for better in _tighten(data, best, goals, pricing, tick):
                best = better
        reason = "The gap was reached." if best.gap <= gap else _obstacle(data, best, gap)
    except _OutOfTime:
        reason = f"The time limit of {time_limit:g} s ran out."
    if progress:
        progress(best.lower, best.upper, perf_counter() - started)
    return replace(best, reached=best.gap <= gap, reason=reason)


def _goals(gap: float, deadline: float) -> Iterator[float]:
    """The gaps to prove in turn. An unfinished proof is worthless, so loose gaps go first.

    Where time is about to run out, the ladder gives way to the least gap that should still fit,
    taking a proof's time as a power of its gap that is fitted to the last two.
    """
    last, affordable, seconds = 1.0, 0.0, 0.0
    while last > gap:
        goal = next((rung for rung in LADDER if 1.5 * gap < rung < 0.9 * last), gap)
        goal = max(goal, min(affordable, 0.9 * last))
        started = perf_counter()
        yield goal
        now = perf_counter()
        before, seconds = seconds, now - started
        if before > 0 and seconds > 0 and goal > 0 and now < deadline:
            power = min(max(log(seconds / before) / log(last / goal), 0.1), 6)
            affordable = goal * (seconds / (LAST_SHARE * (deadline - now))) ** (1 / power)
        last = goal


def _tighten(
    X: Array, best: Certificate, goals: Iterator[float], pricing: Pricing, tick: Callable[[], None]
) -> Iterator[Certificate]:
    """Yield a better certificate for each goal, until the prices fall short of one."""
    k, upper = best.k, best.upper
    for goal in goals:
        for misses in range(PATIENCE):
            while True:
                if not pricing.exhausted:
                    pricing.refine()
                prices, highest = pricing.offer()
                # The least gap that these prices can prove, if no peak was missed.
                least = 1 - proof.lower_bound(prices, k, highest) / upper
                if least < goal / 3 or pricing.exhausted:
                    break
            least = max(least, 0) + 3 * k * proof.margin(X, prices) / upper
            aim = max(goal * (1 - 1e-4), least * (1 + 0.02 * (1 + misses) ** 2))
            if not aim < best.gap:
                return
            ceiling = (float(prices.sum()) - (1 - aim) * upper) / k
            boxes, peak = proof.prove(X, prices, ceiling, lambda *_: tick())
            if peak is None:
                lower = proof.lower_bound(prices, k, ceiling)
                best = replace(best, lower=lower, prices=prices, ceiling=ceiling, boxes=boxes)
                yield best
                break
            pricing.add(peak)
        if best.gap > goal:
            return


def _obstacle(X: Array, best: Certificate, gap: float) -> str:
    """Say why a search that had time left fell short of the gap."""
    rounding = best.k * proof.margin(X, best.prices) / best.upper
    if rounding > best.gap / 10:
        return "The margin for rounding errors leaves no room for a smaller gap."
    return (
        "No prices were found that prove a smaller gap: either the centers are not optimal, "
        "or this data has a duality gap, which no prices can close."
    )
