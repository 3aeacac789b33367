"""`certify`: find prices and prove ever smaller gaps, until the goal or the time limit.

Start at `Search.run`. Nothing here is trusted: `certificate.verify` checks the result.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from math import exp, inf, log
from time import perf_counter
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from swarmclust.bounds import proof
from swarmclust.bounds.certificate import Certificate
from swarmclust.bounds.prices import Pricing
from swarmclust.budget import one_thread
from swarmclust.checks import Array, check_count, check_data, check_k, check_number, check_values
from swarmclust.datasets import checksum
from swarmclust.driver import solve
from swarmclust.objective import sicd

SOLVER_SHARE = 0.25  # of the time limit, at most
LAST_SHARE = 0.7  # of the time left, which the last proof is planned to take
GROWTH = 4  # a proof is planned to be this many times as long as the one before
PATIENCE = 30  # missed peaks that one gap may cost
NEGLIGIBLE = 0.02  # of the gap; a smaller gain is not worth more work
LARGE_GAIN = 8  # prices that cut the gap so many times are proved before they are improved
REPORT_SECONDS = 0.25
REACHED = "The gap was reached."


class OutOfTime(Exception):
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
    centers: (k, features), the solution to certify. By default `kmedian` finds one, and any
        better one that turns up on the way replaces it.
    name, preprocessing: stored in the certificate; the latter is any JSON value.
    progress: called a few times a second with the proved lower bound, the upper, and the seconds.

    >>> found = certify([0, 1, 2, 10, 11, 12], 2)
    >>> found.reached, round(found.lower, 2), round(found.upper, 2)
    (True, 4.0, 4.0)
    """
    started = perf_counter()
    data = check_data(X)
    k = check_k(data, k)
    gap = check_number("gap", gap, high=1)
    time_limit = check_number("time_limit", time_limit, low=1e-6)
    rng = np.random.default_rng(check_count("seed", seed, low=0))
    given = centers is not None
    if centers is None:
        centers = solve(data, k, "kmedian", seed, time_limit=SOLVER_SHARE * time_limit).centers
    centers = check_values("centers", centers)
    centers = centers[:, None] if centers.ndim == 1 and data.shape[1] == 1 else centers
    if centers.shape != (k, data.shape[1]):
        raise ValueError(f"centers must have shape {(k, data.shape[1])}, not {centers.shape}.")
    trivial = Certificate(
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
    if trivial.gap <= gap:
        return replace(trivial, reached=True, reason=REACHED)
    search = Search(data, trivial, gap, given, started, started + time_limit, progress)
    try:
        search.run(rng)
        reason = " ".join(search.obstacles()) or "The search for better prices stalled."
    except OutOfTime:
        reason = " ".join([f"The time limit of {time_limit:g} s ran out.", *search.obstacles()])
    best = search.best
    if progress:
        progress(best.lower, best.upper, perf_counter() - started)
    reached = best.gap <= gap
    return replace(best, reached=reached, reason=REACHED if reached else reason)


@dataclass
class Ladder:
    """Plans the room to leave between the gap that the prices allow and the gap to prove.

    Less room makes a longer proof, and an unfinished one is worthless, so short ones go first.
    """

    goal: float
    room: float = 0.75
    last: tuple[float, int] | None = None  # the last proof's depth, log(1 / room), and its length

    def step(self, room: float, length: int, affordable: float) -> None:
        """Plan the next proof from the last, whose time would fit `affordable` times more."""
        depth = -log(room)
        if self.last is None or depth < 1.01 * self.last[0]:
            planned = depth + 0.4
        else:
            # The length is usually a power of the depth, and at worst a power of the room.
            grew = max(log(length / self.last[1]), 0.01)
            usual = max(grew / log(depth / self.last[0]), 1.25)
            worst = grew / (depth - self.last[0])
            cautious = depth + log(max(LAST_SHARE * affordable, 1)) / worst
            if exp(-cautious - 1 / worst) < self.goal:  # the goal itself is worth some risk
                cautious += 1 / worst
            farthest = min(depth * (LAST_SHARE * affordable) ** (1 / usual), cautious)
            planned = min(depth * GROWTH ** (1 / usual), farthest)
            if room > 0.1 and affordable > 8 * GROWTH:  # early forecasts are poor, and steps cheap
                planned = min(planned, depth + 1)
            elif affordable < 4 * GROWTH or exp(-1.25 * planned) < self.goal:
                planned = farthest  # time or the goal would leave no worthwhile step after it
        self.room = max(exp(-max(planned, depth + 0.1)), self.goal / 100)
        self.last = depth, length


@dataclass
class Search:
    """One call of `certify`. Wherever it is interrupted, `best` holds."""

    X: Array
    best: Certificate
    asked: float  # the gap
    given: bool  # whether the centers are the caller's, and so must stay
    started: float
    deadline: float
    progress: Callable[[float, float, float], None] | None
    lowest: float = field(init=False)  # the least SICD that was met
    reported: float = 0  # the seconds at the last call of `progress`
    fractional: float = inf  # the least cost of a fractional solution
    rounding: float = 0  # the part of the gap that the margin for rounding takes
    stalled_at: float = inf  # the least gap that the prices allowed when they last stalled

    @property
    def gap(self) -> float:
        """The proved gap. Like all gaps here, it is measured from `lowest`."""
        return 1 - self.best.lower / self.lowest

    @property
    def goal(self) -> float:
        """The gap that meets the request. For hopeless given centers, the request itself."""
        needed = 1 - (1 - self.asked) * self.best.upper / self.lowest
        return needed if needed > 0 else self.asked

    def run(self, rng: Generator) -> None:
        """Prove ever smaller gaps, until the goal is reached or nothing more is gained."""
        self.lowest = self.best.upper
        pricing = Pricing(self.X, self.best.centers, rng, self.tick)
        ladder = Ladder(self.goal)
        misses = 0
        while self.gap > self.goal and misses < PATIENCE:
            prices, least = self.price(pricing, max(ladder.room, self.goal) / 3)
            room = min(ladder.room, 0.8 * (self.gap - least))
            room = max(room, least if least < self.gap / LARGE_GAIN else NEGLIGIBLE * least)
            aim = least + room
            if room < 1.2 * self.goal and least < 0.99 * self.goal:
                aim = self.goal * (1 - 1e-4)
            elif not aim < self.gap * (1 - NEGLIGIBLE / 2):
                return
            aim += (self.gap - aim) * (misses / PATIENCE) ** 6  # in the end, settle for less
            started = perf_counter()
            if (peak := self.prove(prices, aim)) is None:
                now = perf_counter()
                affordable = max(self.deadline - now, 0) / max(now - started, 1e-6)
                ladder.step(room, self.best.boxes, affordable)
                misses = 0
            else:
                pricing.add(peak)
                misses += 1

    def price(self, pricing: Pricing, wanted: float) -> tuple[Array, float]:
        """Prices, and the least gap that they allow: under `wanted`, unless that seems hopeless."""
        k = self.best.k
        while True:
            if (better := pricing.refine()) is not None:
                self.consider(better, iterations=1)
            if pricing.gap > wanted and not pricing.exhausted:
                continue
            prices, highest = pricing.offer()
            bound = proof.lower_bound(prices, k, highest)
            least = max(1 - bound / self.lowest, 0)
            self.rounding = 3 * k * proof.margin(self.X, prices) / self.lowest
            if least < max(wanted, self.rounding, self.gap / LARGE_GAIN):
                break
            if least > 2 * pricing.gap and pricing.use_more_cells():
                continue
            if pricing.exhausted:
                if self.fractional == inf and least > 2 * wanted:  # suspect the centers first
                    self.consider(pricing.relaxation.centers, iterations=500)
                    least = max(1 - bound / self.lowest, 0)
                self.fractional = min(self.fractional, pricing.limit())
                possible = 1 - bound / self.fractional  # the most that better prices could gain
                stalled = least > (1 - NEGLIGIBLE) * self.stalled_at and pricing.effort >= 4
                self.stalled_at = min(self.stalled_at, least)
                if stalled or least < 2 * wanted or possible < 2 * NEGLIGIBLE * least:
                    break
                pricing.try_harder()
        return prices, least + self.rounding

    def prove(self, prices: Array, gap: float) -> Array | None:
        """Prove this gap and keep the certificate, or return a point where g is too high for it."""
        k = self.best.k
        ceiling = (float(prices.sum()) - (1 - gap) * self.lowest) / k
        boxes, peak = proof.prove(self.X, prices, ceiling, lambda *_: self.tick())
        if peak is None and (lower := proof.lower_bound(prices, k, ceiling)) > self.best.lower:
            self.best = replace(self.best, lower=lower, prices=prices, ceiling=ceiling, boxes=boxes)
        return peak

    def consider(self, start: Array, iterations: int) -> None:
        """Search on from `start`. Certify better centers, unless others were given."""
        seconds = SOLVER_SHARE * max(self.deadline - perf_counter(), 1e-6)
        centers = solve(
            self.X, self.best.k, iterations=iterations, init=start, time_limit=seconds, restarts=5
        ).centers
        cost = float(sicd(self.X, centers))
        self.lowest = min(self.lowest, cost)
        if cost < self.best.upper and not self.given:
            self.best = replace(self.best, centers=centers, upper=cost)

    def obstacles(self) -> Iterator[str]:
        """What is known to make up most of the gap, or a fair part that rules out the goal."""
        notable = max(min(self.goal, self.gap / 2), self.gap / 10)
        if 1 - self.lowest / self.best.upper > min(max(self.asked, 1e-6), self.best.gap / 2):
            yield f"The given centers are not optimal: others have an SICD of {self.lowest:.10g}."
        if (duality := 1 - self.fractional / self.lowest) > notable:
            yield (
                f"Centers split into fractions cost {100 * duality:.3g}% less than the best whole "
                "ones found, and no prices prove more than that cost. This is a duality gap, "
                "unless the search missed better centers."
            )
        if self.rounding > notable:
            yield "The margin for rounding errors leaves no room for a smaller gap."
        if min(self.X.shape) > proof.MAX_AXES:
            yield f"The proof sees only the data's {proof.MAX_AXES} widest axes."

    def tick(self) -> None:
        """Stop at the deadline, and report now and then."""
        now = perf_counter()
        if now > self.deadline:
            raise OutOfTime
        if self.progress and now - self.started > self.reported + REPORT_SECONDS:
            self.reported = now - self.started
            self.progress(self.best.lower, self.best.upper, self.reported)
