"""Heuristics that find prices. Nothing here is trusted: a bad price only weakens the bound.

The bound Σ λ − k · max g is maximized with the maximum taken over a pool of candidate centers,
and with both the maximum and the ramp (·)₊ smoothed. Each round cools the smoothing and adds new
peaks of g to the pool. The value reached is an estimate, since the pool may have missed a peak.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from swarmclust.checks import MAX_MAGNITUDE, Array, Labels
from swarmclust.objective import row_blocks

POOL = 200  # candidates kept, and 4 more for each center
MAX_PRICED = 4096  # larger data is priced through this many representative rows
HOTTEST, COLDEST, COOLING = 0.3, 1e-5, 0.7  # the ramp's width, in mean distances to a center
TEMPERATURE = 0.02  # of the maximum, in ramp widths per row of a cluster


def gain(X: Array, prices: Array, points: ArrayLike) -> Array:
    """g(c) = Σ (λ − ‖x − c‖)₊ at each point c. `points` is (..., features), such as a grid."""
    points = np.asarray(points, dtype=float)
    flat = points.reshape(-1, X.shape[1])
    total = np.zeros(len(flat))
    for rows in row_blocks(len(X), len(flat)):
        total += np.maximum(prices[rows] - cdist(flat, X[rows]), 0).sum(axis=1)
    return total.reshape(points.shape[:-1])


def climb(X: Array, prices: Array, points: Array, steps: int, counts: Array | float = 1) -> Array:
    """Move each point uphill on g, by Weiszfeld steps over the rows that pay there."""
    origin, near = X[0], 1e-12 * prices.max() + 1e-200
    for _ in range(steps):
        distances = cdist(points, X)
        pull = (distances < prices) * counts / (distances + near)
        total = pull.sum(axis=1, keepdims=True)
        points = np.where(total > 0, origin + pull @ (X - origin) / (total + 1e-300), points)
    return points


class Pricing:
    """Prices for `X` that get better with each `refine`. `tick` may raise to interrupt one."""

    def __init__(
        self, X: Array, centers: Array, rng: np.random.Generator, tick: Callable[[], None]
    ) -> None:
        self.X, self.centers, self.rng, self.tick = X, centers, rng, tick
        self.near, self.slack = np.empty(len(X)), np.empty(len(X))
        for rows in row_blocks(len(X), centers.size):
            tick()
            nearest = np.sort(cdist(X[rows], centers), axis=1)[:, :2]
            self.near[rows], self.slack[rows] = nearest[:, 0], nearest[:, -1] - nearest[:, 0]
        self.unit = float(self.near.mean())
        self.slack += self.unit * (1 if len(centers) == 1 else 1e-3)
        self.chosen, self.group = _representatives(X, rng)
        self.rows, self.counts = X[self.chosen], np.bincount(self.group).astype(float)
        self.prices = (self.near + self.slack / 2)[self.chosen]
        self.pool, self.missed = centers, centers[:0]
        self.smoothing = HOTTEST

    @property
    def exhausted(self) -> bool:
        """Whether more rounds are unlikely to help."""
        return self.smoothing < (COLDEST if len(self.X) <= MAX_PRICED else 0.02)

    def refine(self) -> None:
        """One round: renew the pool, maximize the smoothed bound over it, and cool."""
        self._renew_pool()
        width, k, counts = self.smoothing * self.unit, len(self.centers), self.counts
        temperature = TEMPERATURE * len(self.X) / k
        start = (self.prices - cdist(self.pool, self.rows)) / width + 0.5  # (pool, rows)
        paid, slope = np.empty_like(start), np.empty_like(start)

        def loss(change: Array) -> tuple[float, Array]:
            self.tick()
            np.add(start, change, out=paid).clip(0, 1, out=slope)
            np.subtract(np.add(paid, paid, out=paid), slope, out=paid)
            g = np.multiply(paid, slope, out=paid) @ counts / (2 * temperature)  # Huber's ramp
            share = np.exp((g - g.max()).clip(min=-50))
            highest = temperature * (g.max() + np.log(share.sum()))  # log-sum-exp
            return k * highest - counts @ change, counts * (k * share / share.sum() @ slope - 1)

        options = {"maxiter": 30, "ftol": 0}
        best = minimize(loss, np.zeros(len(counts)), jac=True, method="L-BFGS-B", options=options)
        self.prices = np.maximum(self.prices + width * best.x, 0)
        self.smoothing *= COOLING

    def offer(self) -> tuple[Array, float]:
        """A price for every row, and the highest value of g that is known for those prices."""
        share = (self.prices - self.near[self.chosen]) / self.slack[self.chosen]
        if len(self.X) > MAX_PRICED:
            share = share.clip(0, 1)  # a row takes its representative's share of its own slack
        prices = self.near + share[self.group] * self.slack
        prices = prices.round(9 - int(np.log10(self.unit)))  # for a short file
        prices = prices.clip(0, MAX_MAGNITUDE)  # what a certificate can hold
        peaks = self._climb(self._highest_first(self.pool)[:20], 8)
        self.pool = np.vstack([self.pool, peaks])
        highest = 0.0
        for point in np.vstack([self.centers, self.missed, self._highest_first(self.pool)[:3]]):
            self.tick()
            highest = max(highest, float(gain(self.X, prices, point)))
        return prices, highest

    def add(self, peak: Array) -> None:
        """Learn of a point where g is higher than the pool foresaw, and warm up to adapt to it."""
        self.missed = np.vstack([self.missed[-20:], peak, self._climb(peak[None], 20)])
        if len(self.X) <= MAX_PRICED:
            self.smoothing = min(HOTTEST, self.smoothing / COOLING**2)

    def _renew_pool(self) -> None:
        k = len(self.centers)
        rows = self.rng.choice(self.rows, 30 + k)
        mates = self.rng.choice(self.pool, len(rows))
        starts = rows + self.rng.uniform(0.1, 0.8, (len(rows), 1)) ** 3 * (mates - rows)
        old = self.rng.permutation(self.pool)[:60]
        pool = np.vstack([self.pool, self.missed, self._climb(starts, 6), self._climb(old, 3)])
        pool = self._highest_first(pool)
        kept: list[Array] = []
        while len(pool) and len(kept) < POOL + 4 * k:  # of close neighbors, keep the highest
            self.tick()
            kept.append(pool[0].copy())
            pool = pool[cdist(pool[:1], pool)[0] > self.smoothing * self.unit / 2]
        self.pool = np.vstack([self.centers, *kept])

    def _climb(self, points: Array, steps: int) -> Array:
        for _ in range(steps):
            self.tick()
            points = climb(self.rows, self.prices, points, 1, self.counts)
        return points

    def _highest_first(self, points: Array) -> Array:
        g = np.maximum(self.prices - cdist(points, self.rows), 0) @ self.counts
        return points[np.argsort(-g, kind="stable")]


def _representatives(X: Array, rng: np.random.Generator) -> tuple[Labels, Labels]:
    """The rows to price, and for every row the position among them of an equal or nearby one."""
    if len(X) <= MAX_PRICED:
        return np.unique(X, axis=0, return_index=True, return_inverse=True)[1:]
    order = KDTree(X, leafsize=len(X) // MAX_PRICED + 1, compact_nodes=False).indices
    edges = np.arange(MAX_PRICED + 1) * len(X) // MAX_PRICED
    group = np.empty(len(X), dtype=np.intp)
    group[order] = np.repeat(np.arange(MAX_PRICED), np.diff(edges))
    return order[rng.integers(edges[:-1], edges[1:])], group
