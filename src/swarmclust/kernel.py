"""The one batched kernel behind every search: a population's distances to the data, by blocks.

It has three precisions: a matrix product in float64, as a rule; the same in float32, to rule out
solutions that cannot be the best; and subtraction, where clusters are too tight for a product.
"""

from collections import deque
from collections.abc import Iterator
from functools import cache, cached_property
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from swarmclust.checks import Array, Labels
from swarmclust.objective import BLOCK, Distance, row_blocks

# The matrix product loses about eps * (radius / distance)² of a distance. So each precision serves
# only while the distances stay above a share of the rows' radii.
TIGHT = 1e-4  # that share for float64, which is then good to about 1e-8
FLOAT32_LOSS = 1e-4  # the loss that float32 is allowed, from which its share follows
CLOSE = 1e-5  # a sum within this share of the best is always computed in float64
FLOAT32_FROM = 40_000  # agents × k × rows, below which float32 saves less than it costs
FLOAT32_LIMIT = 1e12  # it can square values up to this, and down to its inverse
MERGE_UP_TO = 4 * BLOCK  # values in the data, beyond which finding repeats takes too long


@cache
def keep_freed_memory() -> None:
    """Make glibc reuse freed blocks, which makes the block loops up to three times faster.

    It gives them back to the system, and pays page faults for the next, until it has once freed
    a larger array.
    """
    np.empty(32 * BLOCK)


class Kernel:
    """Scores (agents, k, features) populations against one dataset, in bounded memory.

    |x − z|² = [z, |z|², 1] · [−2x, 1, |x|²], so one matrix product gives every squared distance,
    and only the smallest of each row's k needs a square root.
    """

    def __init__(self, X: Array, distance: Distance = "euclidean") -> None:
        keep_freed_memory()
        self.X = X
        self.squared = distance == "euclidean"
        self.subtracts = not self.squared
        sample = np.sort(X[:: len(X) // 64 + 1], axis=0)
        self.origin = sample[len(sample) // 2]  # a median: outliers do not drag it away
        self.columns = np.ones((X.shape[1] + 2, len(X)))  # [−2x, 1, |x|²], one column per row
        for rows in row_blocks(*X.shape):
            centered = X[rows] - self.origin
            self.columns[:-2, rows] = -2 * centered.T
            self.columns[-1, rows] = np.einsum("ij,ij->i", centered, centered)
        radii = float(np.sqrt(self.columns[-1]).sum())
        self.trusted_above = TIGHT * radii
        fits = len(X) / FLOAT32_LIMIT < radii < FLOAT32_LIMIT
        self.rounding = (X.shape[1] + 4) * 2.0**-23  # of |z|² + |x|² in float32, about at most
        self.float32_above = (self.rounding / FLOAT32_LOSS) ** 0.5 * radii if fits else inf
        # Whether most of each of the last two populations lay well above the best. The older one
        # is the better guide to the next, since a swarm may gather and scatter by turns.
        self.spread_out = deque([True, True], maxlen=2)

    @cached_property
    def merged(self) -> tuple[Array, Array]:
        """`columns` with each repeated row once, and how often each occurs."""
        if self.X.size > MERGE_UP_TO:
            return self.columns, np.ones(len(self.X))
        as_bytes = self.X.view(f"V{self.X[0].nbytes}").ravel()
        _, rows, counts = np.unique(as_bytes, return_index=True, return_counts=True)
        order = np.random.default_rng(0).permutation(len(rows))  # a block then meets every cluster
        return self.columns.take(rows[order], axis=1), counts[order].astype(float)

    @cached_property
    def rough(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """`merged` in float32. It errs only downward, since what rounding may add is taken off."""
        columns, counts = (part.astype(np.float32) for part in self.merged)
        columns[-2:] *= 1 - self.rounding
        return columns, counts

    def blocks(
        self, centers: Array, columns: NDArray[Any] | None = None
    ) -> Iterator[tuple[slice, Array]]:
        """Yield row slices with (k, agents, rows) distances, to be passed through `root`."""
        agents, k, features = centers.shape
        if self.subtracts:
            flat = centers.transpose(1, 0, 2).reshape(-1, features)
            metric = "sqeuclidean" if self.squared else "cityblock"
            for rows in row_blocks(len(self.X), agents * k):
                yield rows, cdist(flat, self.X[rows], metric).reshape(k, agents, -1)
            return
        right = self.columns if columns is None else columns
        left = np.empty((features + 2, k, agents), right.dtype)  # [z, |z|², 1]
        centered = np.subtract(centers.T, self.origin[:, None, None], out=left[:-2])
        np.add.reduce(centered * centered, out=left[-2])
        left[-1] = 1
        flat = left.reshape(features + 2, -1).T
        for rows in row_blocks(right.shape[1], agents * k):
            yield rows, (flat @ right[:, rows]).reshape(k, agents, -1)

    def root(self, values: Array) -> Array:
        """Turn values from `blocks` into distances, in place. Rounding can make one negative."""
        if not self.squared:
            return values
        if values.itemsize == 4:  # from `rough`, which must not err upward
            return np.sqrt(values.clip(0, inf, out=values), out=values)
        return np.sqrt(np.abs(values, out=values), out=values)  # faster than clipping

    def too_tight(self, totals: Array) -> bool:
        """Switch to subtraction for good if `totals` are too small for the product to resolve."""
        if self.subtracts or not totals[totals.argmin()] < self.trusted_above:
            return False
        self.subtracts = True
        return True

    def sicd(self, centers: Array, best: float | None = None) -> tuple[Array, Array]:
        """Each solution's sum of nearest-center distances: with inf for an empty cluster, and not.

        Given the `best` sum so far, those well above it or the new best may be float32, and low.
        """
        if self.subtracts:
            return self._sums(centers, None, np.ones(len(self.X)))
        agents, k, _ = centers.shape
        if best and agents * k * len(self.X) >= FLOAT32_FROM and self.float32_above < best < inf:
            costs, totals = self._screened(centers, best)
        else:
            costs, totals = self._sums(centers, *self.merged)
        return self.sicd(centers) if self.too_tight(totals) else (costs, totals)

    def _screened(self, centers: Array, best: float) -> tuple[Array, Array]:
        """Sums in float32 if that is likely to pay, then in float64 until the lowest are sure."""
        rough = self.spread_out[0] and np.vdot(centers, centers) < FLOAT32_LIMIT**2
        costs, totals = self._sums(centers, *(self.rough if rough else self.merged))
        unsure = totals.copy()
        (close,) = (unsure < min(best, costs[costs.argmin()]) * (1 + CLOSE)).nonzero()
        doubts = len(close)
        while rough and len(close):  # twice at most: the lowest may rise once it is exact
            exact, totals[close] = self._sums(centers.take(close, axis=0), *self.merged)
            costs[close] = exact
            unsure[close] = inf
            best = min(best, exact[exact.argmin()])
            (close,) = (unsure < best * (1 + CLOSE)).nonzero()
            doubts += len(close)
        self.spread_out.append(doubts < len(centers) / 4)
        return costs, totals

    def _sums(
        self, centers: Array, columns: NDArray[Any] | None, counts: NDArray[Any]
    ) -> tuple[Array, Array]:
        totals = np.zeros(len(centers))
        owns = np.zeros(centers.shape[1::-1], dtype=bool)  # (k, agents): whether it has a row
        settled = False
        for rows, block in self.blocks(centers, columns):
            nearest = np.minimum.reduce(block)
            if not settled:  # the first block mostly settles this
                members = membership(block, nearest)
                owns |= members.argmax(axis=2).astype(bool) | members[..., 0]  # a faster `any`
                settled = np.count_nonzero(owns) == owns.size
            totals += self.root(nearest).dot(counts[rows])
        if settled:
            return totals.copy(), totals
        return np.where(np.logical_and.reduce(owns), totals, inf), totals

    def labels(self, centers: Array) -> Labels:
        """The nearest center of every row: (agents, rows), in the smallest integer type."""
        return np.concatenate([first_nearest(block) for _, block in self.blocks(centers)], axis=1)

    def means(self, labels: Labels, k: int) -> tuple[Array, Array]:
        """Means, (agents, k, features), and sizes, (agents, k), of (agents, rows) labels."""
        sums = np.zeros((k * len(labels), len(self.columns) - 1))
        for rows in row_blocks(len(self.X), len(sums)):
            members = one_hot(labels[:, rows], k).view(np.uint8).reshape(len(sums), -1)
            sums += members.astype(float) @ self.columns[:-1, rows].T
        by_agent = sums.reshape(k, len(labels), -1).transpose(1, 0, 2)
        sizes = by_agent[..., -1]
        return self.origin + by_agent[..., :-1] / (-2 * np.maximum(sizes, 1))[..., None], sizes

    def labeled_sicd(self, centers: Array, labels: Labels) -> Array:
        """Each solution's sum of distances to the centers that its labels name."""
        totals = np.zeros(len(centers))
        for rows, block in self.blocks(centers):
            cells = np.arange(block[0].size).reshape(block[0].shape)  # (agents, rows)
            own = block.take(labels[:, rows].astype(np.intp) * cells.size + cells)
            totals += np.einsum("an->a", self.root(own))
        return self.labeled_sicd(centers, labels) if self.too_tight(totals) else totals

    def cluster_totals(self, centers: Array) -> tuple[Array, Array]:
        """The sum of distances within each cluster, and its size: both (k, agents)."""
        totals, sizes = np.zeros((2, centers.shape[1], len(centers)))
        for _, block in self.blocks(centers):
            nearest = np.minimum.reduce(block)
            members = membership(block, nearest).view(np.uint8).astype(float)
            totals += np.vecdot(members, self.root(nearest))
            sizes += members @ np.ones(nearest.shape[1])
        if self.too_tight(totals.sum(axis=0)):
            return self.cluster_totals(centers)
        return totals, sizes


def first_nearest(block: Array) -> Labels:
    """`block.argmin(axis=0)`, several times faster along so short an axis."""
    k = len(block)
    rank = np.arange(k, 0, -1, dtype=np.min_scalar_type(k))[:, None, None]
    return k - np.maximum.reduce((block == np.minimum.reduce(block)).view(np.uint8) * rank)


def membership(block: Array, nearest: Array) -> NDArray[np.bool_]:
    """(k, agents, rows): whether a center is a row's nearest. A tie goes to the first."""
    members: NDArray[np.bool_] = block == nearest
    if np.count_nonzero(members) == nearest.size:
        return members
    return one_hot(first_nearest(block), len(block))


def one_hot(labels: Labels, k: int) -> NDArray[np.bool_]:
    """(k, agents, rows) membership of (agents, rows) labels."""
    return labels == np.arange(k, dtype=labels.dtype)[:, None, None]
