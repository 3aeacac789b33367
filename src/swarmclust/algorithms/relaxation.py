"""The Lagrangian relaxation: prices on the rows, which show where centers are worth the most.

With a price λ on each row x, a center at c gains g(c) = Σ (λ − ‖x − c‖)₊, and no k centers cost
less than Σ λ − k · max g (docs/bounds.md). `Relaxation` raises that value in rounds: `renew_pool`,
`fit_prices`, then less `smoothing`. It takes the maximum over a pool of candidate centers, which
may miss a peak of g, so nothing here is a proof. `kmedian` and `certify` both use it.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from swarmclust.checks import Array, Labels
from swarmclust.objective import assign, row_blocks

HOTTEST = 0.5  # the first smoothing
TEMPERATURE = 0.04  # of the softened maximum, in ramp widths per row of a cluster
TRUST = 5  # ramp widths that any price may move in one round
MAX_PAIRS = 3_000_000  # of a candidate and a row that may pay it; the pool is cut off there
TINY = 1e-300  # makes 0 / 0 come out as 0


class Relaxation:
    """Prices for weighted rows. `spend` is told of the distances to be computed, and may raise."""

    def __init__(
        self, X: Array, weights: Array, centers: Array, rng: Generator, spend: Callable[[int], None]
    ) -> None:
        self.X, self.weights, self.rng, self.spend = X, weights, rng, spend
        self.centers = centers  # the best solution known, which is always in the pool
        self.pool = centers
        self.shares = np.ones(len(centers))  # the part of a center on each candidate; k in all
        self.members = csr_array((len(centers), len(X)))  # the rows that pay each candidate
        self.estimate = 0.0  # of the lower bound
        self.moved = np.zeros(len(X))  # how far each price went in the last round

        # Start each price between the row's two nearest centers, so that all centers gain alike.
        spend(len(X) * len(centers))
        labels, first, slack = nearest_and_slack(X, centers)
        self.unit = float(np.average(first, weights=weights))
        # The width of the ramp that stands in for (·)₊, in units. Many features leave little slack.
        self.smoothing = HOTTEST * min(1, float(np.average(slack, weights=weights)) / self.unit)
        room = np.bincount(labels, slack * weights)
        gain = min(np.median(room) / 2, np.bincount(labels, first * weights).max())
        self.prices = first + slack * np.minimum(gain / (room[labels] + TINY), 1)

    def renew_pool(self, starts: int, size: int) -> None:
        """Climb to peaks of g, from the pool and `starts` new points, and keep the `size` best."""
        odds = self.prices + self.unit / 100  # rows far from the rest make peaks of their own
        rows = self.rng.choice(self.X, starts, p=odds / odds.sum())
        mates = self.rng.choice(self.pool, starts, p=self.shares / self.shares.sum())
        ways = (mates - rows) / (np.linalg.norm(mates - rows, axis=1, keepdims=True) + self.unit)
        ways *= self.unit * self.rng.random((starts, 1)) ** 2
        # Most start near a row, and some near a candidate, since a broad peak has many summits.
        fresh = np.where(self.rng.random((starts, 1)) < 0.3, mates - ways, rows + ways)
        peaks, heights = self.climb(np.vstack([self.pool, fresh]), 5)
        # Candidates in use also stay where they are, or the prices would swing back and forth.
        used, used_heights = self.climb(self.pool[self.shares > 0.01], 0)
        pool = np.vstack([peaks, used])[np.argsort(-np.r_[heights, used_heights], kind="stable")]
        radius = 0.3 * self.unit * self.smoothing**0.5  # in which g falls by about a temperature
        kept = self._thin(pool, radius)[:size]
        self.pool = np.vstack([self.centers, kept])
        self.shares = np.ones(len(self.pool)) * len(self.centers) / len(self.pool)

    def add(self, points: Array) -> None:
        """Put points in the pool, which then outlast the next renewal if they are high."""
        self.pool = np.vstack([self.pool, points])
        self.shares = np.r_[self.shares, np.ones(len(points))]

    def climb(self, points: Array, steps: int) -> tuple[Array, Array]:
        """Weiszfeld steps over the rows that pay at each point: where it ends, and g there."""
        ends, heights = np.empty_like(points), np.empty(len(points))
        width = self.smoothing * self.unit
        self.spend(len(points) * len(self.centers))
        order = assign(points, self.centers).argsort(kind="stable")  # neighbors share their rows
        for block in row_blocks(len(points), len(self.X)):
            batch = points[order[block]]
            self.spend(len(batch) * len(self.X))
            distances = cdist(batch, self.X)
            near = np.flatnonzero(distances.min(axis=0) < self.prices + self.unit / 2)
            X, prices, weights = self.X[near], self.prices[near], self.weights[near]
            distances = distances.take(near, axis=1)
            for _ in range(steps):
                self.spend(distances.size)
                paying = ((prices - distances) / width + 0.5).clip(0, 1)
                pull = paying * weights / (distances + 1e-9 * self.unit)
                total = pull.sum(axis=1, keepdims=True)
                force = pull @ (X - batch[0]) - total * (batch - batch[0])
                batch += 1.4 * force / (total + TINY)  # over-relaxed, as in weiszfeld.py
                distances = cdist(batch, X)
            ends[order[block]] = batch
            heights[order[block]] = width * _ramp((prices - distances) / width)[0] @ weights
        return ends, heights

    def fit_prices(self, iterations: int) -> None:
        """Maximize the bound over the pool, with both (·)₊ and the maximum smoothed."""
        k, weights, width = len(self.centers), self.weights, self.smoothing * self.unit
        temperature = TEMPERATURE * weights.sum() / k  # from here on, all is in ramp widths
        trust = np.maximum(TRUST, 2.5 * self.moved / width)
        point, row, excess = self._pairs(trust + 0.5, width)
        shape = len(self.pool), len(self.X)

        def matrix(chosen: NDArray[np.bool_], values: Array) -> csr_array:
            ends = point[chosen].searchsorted(np.arange(len(self.pool) + 1))
            return csr_array((values[row[chosen]], row[chosen], ends), shape)

        # Most pairs pay whatever the prices do within `trust`, so their part of g is linear.
        sure = excess > trust[row] + 0.5
        base = np.bincount(point[sure], (excess * weights[row])[sure], len(self.pool))
        linear = matrix(sure, weights)
        linear_by_row = linear.T
        edge_point, edge_row, edge_excess = point[~sure], row[~sure], excess[~sure]
        edge_weights = weights[edge_row]

        scale = 1 / (trust * np.sqrt(weights))  # evens out the curvature

        def loss(free: Array) -> tuple[float, Array]:
            self.spend(len(row))
            squashed = np.tanh(free * scale)  # keeps within `trust`, faster than L-BFGS-B's bounds
            change = trust * squashed
            paid, slope = _ramp(edge_excess + change[edge_row])
            g = base + linear @ change + np.bincount(edge_point, paid * edge_weights, len(base))
            odds = np.exp(((g - g.max()) / temperature).clip(min=-50))
            highest = g.max() + temperature * np.log(odds.sum())  # log-sum-exp
            self.shares = k * odds / odds.sum()
            served = np.bincount(edge_row, slope * self.shares[edge_point], len(weights))
            gradient = linear_by_row @ self.shares + weights * (served - 1)
            return k * highest - weights @ change, gradient * (1 - squashed**2) * trust * scale

        options = {"maxiter": iterations, "maxcor": 5, "ftol": 0}
        free = minimize(loss, np.zeros(len(weights)), jac=True, method="L-BFGS-B", options=options)
        change = np.maximum(trust * np.tanh(free.x * scale), -self.prices / width)
        self.prices = np.maximum(self.prices + width * change, 0)
        self.moved = width * np.abs(change)
        paid = np.maximum(excess + change[row], 0)
        self.members = matrix(paid > 0, np.ones(len(weights)))
        highest = width * np.bincount(point, paid * weights[row], 1).max()
        self.estimate = float(weights @ self.prices - k * highest)

    def rounded(self) -> Array:
        """k candidates, drawn in turn where the shares are high and the rows not yet taken."""
        k = len(self.centers)
        support = np.argsort(-self.shares, kind="stable")[: 6 * k]
        members = self.members[support]
        common = (members @ members.T).tocsr()  # the rows that pay both of two candidates
        sizes, other = common.diagonal(), common.indices
        own = np.repeat(np.arange(len(support)), np.diff(common.indptr))
        alike = common.data / (sizes[own] + sizes[other] - common.data)
        clash = common.data / np.minimum(sizes[own], sizes[other])
        mass = np.bincount(own, alike**2 * self.shares[support[other]], len(support))
        score = mass * self.rng.lognormal(0, 0.3, len(support))
        chosen = np.zeros(len(support), dtype=bool)
        for _ in range(k):
            best = np.where(chosen, -1, score).argmax()
            chosen[best] = True
            rivals = slice(*common.indptr[best : best + 2])
            score[other[rivals]] *= (1 - clash[rivals]) ** 2
        return self.pool[support[chosen]]

    def _thin(self, points: Array, radius: float) -> Array:
        """Keep each point that is not within `radius` of one kept before it."""
        hidden, kept = np.zeros(len(points), dtype=bool), []
        for block in row_blocks(len(points), len(points)):
            distances = cdist(points[block], points[block.start :])
            self.spend(distances.size)
            for index, close in enumerate(distances < radius, block.start):
                if not hidden[index]:
                    kept.append(index)
                    hidden[block.start :] |= close
        return points[kept]

    def _pairs(self, reach: Array, width: float) -> tuple[Labels, Labels, Array]:
        """Candidate, row and λ − distance, in widths, of the pairs within `reach` of paying."""
        places, lengths = [], []
        count = 0
        for block in row_blocks(len(self.pool), len(self.X)):
            if count > MAX_PAIRS and block.start > 2 * len(self.centers):
                self.pool = self.pool[: block.start]
                break
            self.spend(len(self.pool[block]) * len(self.X))
            distances = cdist(self.pool[block], self.X)
            found = np.flatnonzero(distances < self.prices + width * reach)
            places.append(found + block.start * len(self.X))
            lengths.append(distances.take(found))
            count += len(found)
        point, row = np.divmod(np.concatenate(places), len(self.X))
        return point, row, (self.prices[row] - np.concatenate(lengths)) / width


def nearest_and_slack(X: Array, centers: Array) -> tuple[Labels, Array, Array]:
    """Each row's nearest center, its distance to it, and about how much farther the next one is."""
    parts = []
    for rows in row_blocks(len(X), len(centers)):
        distances = cdist(X[rows], centers)
        two = np.sort(distances)[:, :2]
        parts.append((distances.argmin(axis=1), two[:, 0], two[:, -1] - two[:, 0]))
    labels, first, slack = map(np.concatenate, zip(*parts, strict=True))
    return labels, first, slack + first.mean() * (1e-3 if len(centers) > 1 else 1)


def _ramp(excess: Array) -> tuple[Array, Array]:
    """(·)₊ with its corner rounded from −1/2 to 1/2 (Huber's function), and its slope."""
    shifted = excess + 0.5
    slope = shifted.clip(0, 1)
    return (shifted - slope / 2) * slope, slope
