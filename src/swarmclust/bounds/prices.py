"""The search for prices. Nothing here is trusted: a bad price only weakens the bound.

`Pricing` steers the rounds of `algorithms/relaxation.py`, spreads their prices over all rows, and
keeps what else they reveal: better centers, and fractional solutions, which limit every bound.
"""

from collections.abc import Callable
from math import inf

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from swarmclust.algorithms.kmedian import combine
from swarmclust.algorithms.relaxation import HOTTEST, Relaxation, nearest_and_slack
from swarmclust.algorithms.weiszfeld import Rows
from swarmclust.checks import MAX_MAGNITUDE, Array, Labels
from swarmclust.objective import assign, row_blocks
from swarmclust.problem import Problem

FIRST_CELLS = 4096  # more rows than this are priced through the means of cells, at first so many
MAX_CELLS = 1 << 16
COOLING = 0.7
COOL = 0.02  # a smoothing from which the shares are close to a solution
COLDEST = 1e-6
MAX_EFFORT = 8


def gain(X: Array, prices: Array, points: ArrayLike) -> Array:
    """g(c) = Σ (λ − ‖x − c‖)₊ at each point c. `points` is (..., features), such as a grid.

    >>> gain(np.array([[0.0], [4.0]]), np.array([3.0, 2.0]), [[0], [2.5]])
    array([3., 1.])
    """
    points = np.asarray(points, dtype=float)
    flat = points.reshape(-1, X.shape[1])
    total = np.zeros(len(flat))
    for rows in row_blocks(len(X), len(flat)):
        total += np.maximum(prices[rows] - cdist(flat, X[rows]), 0).sum(axis=1)
    return total.reshape(points.shape[:-1])


def fractional_cost(
    X: Array, weights: Array, points: Array, shares: Array, tick: Callable[[], None]
) -> float:
    """The cost if each point holds a share of a center, and a row uses the nearest whole one.

    No prices prove a lower bound above this, if the shares add up to k.
    """
    total = 0.0
    for rows in row_blocks(len(X), len(points)):
        tick()
        distances = cdist(X[rows], points)
        order = distances.argsort(axis=1)
        used = np.diff(np.minimum(shares[order].cumsum(axis=1), 1), prepend=0)
        total += weights[rows] @ np.vecdot(used, np.take_along_axis(distances, order, axis=1))
    return float(total)


class Pricing:
    """Prices for `X` that get better with each `refine`. `tick` may raise to interrupt the work."""

    def __init__(self, X: Array, centers: Array, rng: Generator, tick: Callable[[], None]) -> None:
        self.X, self.rng, self.tick = X, rng, tick
        self.k = len(centers)
        self.effort = 1  # multiplies the candidates and the iterations of a round
        self.missed = centers[:0]  # the last peaks that a proof found
        self._divide(FIRST_CELLS, centers)
        self._renew_pool()

    @property
    def exhausted(self) -> bool:
        """Whether cooling further is unlikely to help."""
        left = 1 - self.relaxation.estimate / self.cost
        return self.relaxation.smoothing < min(max(COLDEST, left / 5), COOL / 5)

    def refine(self) -> Array | None:
        """One round. Returns better centers if it meets any."""
        relaxation = self.relaxation
        relaxation.fit_prices(60 * self.effort)
        better = self._read_shares() if relaxation.smoothing < COOL else None
        self._renew_pool()
        surprised = self.gap > 2 * (1 - relaxation.estimate / self.cost)  # by a new peak
        if relaxation.smoothing > COLDEST / 2:
            relaxation.smoothing *= COOLING**0.5 if surprised else COOLING
        return better

    def offer(self) -> tuple[Array, float]:
        """A price for every row, and the highest value of g that is known for those prices."""
        relaxation = self.relaxation
        prices = relaxation.prices[self.cell] if self.exact else self._spread()
        prices = prices.round(9 - int(np.log10(relaxation.unit)))  # for a short file
        prices = prices.clip(0, MAX_MAGNITUDE)  # what a certificate can hold
        highest = 0.0
        for point in np.vstack([relaxation.centers, self.peaks, self.missed]):
            self.tick()
            highest = max(highest, float(gain(self.X, prices, point)))
        return prices, highest

    def add(self, peak: Array) -> None:
        """Learn of a point where g is higher than the pool foresaw, and warm up to adapt to it."""
        top = self.relaxation.climb(peak[None], 20)[0]
        self.missed = np.vstack([self.missed[-40:], peak, top])
        self.relaxation.smoothing = min(self.relaxation.smoothing / COOLING**3, HOTTEST)

    def try_harder(self) -> None:
        """Warm up, to cool again with twice the effort."""
        self.effort = min(2 * self.effort, MAX_EFFORT)
        self.relaxation.smoothing = max(self.relaxation.smoothing, 2 * COOL)

    def use_more_cells(self) -> bool:
        """Go on from these prices with smaller cells, if there can be any."""
        coarse = self.relaxation
        if self.exact or self.count >= MAX_CELLS:
            return False
        surplus = self._spread() - nearest_and_slack(self.X, coarse.centers)[1]
        self._divide(4 * self.count, coarse.centers)
        fine = self.relaxation
        near = nearest_and_slack(fine.X, fine.centers)[1]
        fine.prices = np.maximum(near + np.bincount(self.cell, surplus) / fine.weights, 0)
        fine.smoothing = max(coarse.smoothing, COOL)
        fine.add(coarse.pool)
        self._renew_pool()
        return True

    def limit(self) -> float:
        """A cost that no prices can prove a bound above."""
        return fractional_cost(self.X, np.ones(len(self.X)), *self.fractions, self.tick)

    def _divide(self, count: int, centers: Array) -> None:
        """Start on the distinct rows if they are few, and else on the means of `count` cells."""
        self.count = count
        self.exact = len(self.X) <= 2 * count
        self.cell: Labels  # of each row
        if self.exact:
            cells, self.cell = np.unique(self.X, axis=0, return_inverse=True)
        else:
            cells, self.cell = _cells(self.X, assign(self.X, centers), count)
        counts = np.bincount(self.cell).astype(float)
        self.relaxation = Relaxation(cells, counts, centers, self.rng, lambda _: self.tick())
        self.rows = Rows(Problem(cells, self.k), (cells, counts))
        self.cost = float(self.rows.neighbors(centers)[1] @ counts)  # the least known on the cells
        self.fractions = centers, np.ones(self.k)  # the cheapest points and shares known
        self.fractional = self.cost  # and their cost

    def _renew_pool(self) -> None:
        """Renew the pool, and estimate the gap on the cells from its highest peaks."""
        relaxation = self.relaxation
        relaxation.add(self.missed)
        size = self.effort * (200 + 10 * self.k)
        relaxation.renew_pool(starts=size // 2, size=size)
        heights = np.zeros(len(relaxation.pool))
        for rows in row_blocks(len(relaxation.X), len(heights)):
            self.tick()
            excess = relaxation.prices[rows] - cdist(relaxation.pool, relaxation.X[rows])
            heights += np.maximum(excess, 0) @ relaxation.weights[rows]
        self.peaks = relaxation.pool[np.argsort(-heights)[:20]]
        estimate = relaxation.weights @ relaxation.prices - self.k * heights.max()
        self.gap = float(1 - estimate / self.cost)

    def _read_shares(self) -> Array | None:
        """Keep the shares if they are the cheapest yet, and round them to whole centers."""
        relaxation = self.relaxation
        used = relaxation.shares > 1e-4
        shares = relaxation.shares[used]
        fractions = relaxation.pool[used], shares * self.k / shares.sum()
        cost = fractional_cost(relaxation.X, relaxation.weights, *fractions, self.tick)
        if cost < self.fractional:
            self.fractions, self.fractional = fractions, cost
        trial = self._settle(relaxation.rounded())[0]
        trial, cost = self._settle(combine(self.rows, relaxation.centers, trial))
        if not cost < self.cost * (1 - (1e-8 if self.exact else 1e-4)):
            return None
        relaxation.centers = trial
        self.cost = cost
        return trial

    def _settle(self, centers: Array) -> tuple[Array, float]:
        best = centers, inf
        for step in self.rows.descend(centers[None], 1e-9):
            self.tick()
            best = step
        return best

    def _spread(self) -> Array:
        """Prices by which a cell's rows pay their centers as much in all as the cell does."""
        relaxation = self.relaxation
        _, near, slack = nearest_and_slack(self.X, relaxation.centers)
        surplus = relaxation.prices - nearest_and_slack(relaxation.X, relaxation.centers)[1]
        usual = np.bincount(self.cell, slack) / relaxation.weights
        share = (surplus / usual).clip(0, 1)  # so that a row pays no second center
        return near + share[self.cell] * slack + (surplus - share * usual)[self.cell]


def _cells(X: Array, labels: Labels, count: int) -> tuple[Array, Labels]:
    """The means of about `count` cells of nearby rows with one label, and the cell of each row."""
    order = KDTree(X, leafsize=len(X) // count + 1, compact_nodes=False).indices
    place = np.empty(len(X), dtype=np.intp)
    place[order] = np.arange(len(X)) * count // len(X)
    _, first, cell = np.unique(labels * count + place, return_index=True, return_inverse=True)
    offsets = [np.bincount(cell, column - column[first][cell]) for column in X.T]
    return X[first] + np.column_stack(offsets) / np.bincount(cell)[:, None], cell
