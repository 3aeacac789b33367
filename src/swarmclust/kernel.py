"""The one batched kernel behind every search: a population's distances to the data, by blocks."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from swarmclust.checks import Array, Labels
from swarmclust.objective import BLOCK, Distance, row_blocks

# The matrix product loses about eps * (radius / distance)² of a distance. Where clusters are this
# much tighter than the data's radius, that passes 1e-8, and the kernel subtracts coordinates.
TIGHT = 1e-4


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
        self.trusted_above = TIGHT * np.sqrt(self.columns[-1]).sum()

    def blocks(self, centers: Array) -> Iterator[tuple[slice, Array]]:
        """Yield row slices with (k, agents, rows) distances, to be passed through `root`."""
        agents, k, features = centers.shape
        if self.subtracts:
            flat = centers.transpose(1, 0, 2).reshape(-1, features)
            metric = "sqeuclidean" if self.squared else "cityblock"
            for rows in row_blocks(len(self.X), agents * k):
                yield rows, cdist(flat, self.X[rows], metric).reshape(k, agents, -1)
            return
        centered = (centers.transpose(1, 0, 2) - self.origin).reshape(-1, features)
        left = np.empty((k * agents, features + 2))
        left[:, :-2] = centered
        left[:, -2] = np.vecdot(centered, centered)
        left[:, -1] = 1
        for rows in row_blocks(len(self.X), agents * k):
            yield rows, (left @ self.columns[:, rows]).reshape(k, agents, -1)

    def root(self, values: Array) -> Array:
        """Turn values from `blocks` into distances, in place. Rounding can make one negative."""
        return np.sqrt(np.abs(values, out=values), out=values) if self.squared else values

    def too_tight(self, totals: Array) -> bool:
        """Switch to subtraction for good if `totals` are too small for the product to resolve."""
        if self.subtracts or not np.minimum.reduce(totals) < self.trusted_above:
            return False
        self.subtracts = True
        return True

    def sicd(self, centers: Array) -> tuple[Array, NDArray[np.bool_]]:
        """Each solution's sum of nearest-center distances, and whether all its centers own rows."""
        agents, k, _ = centers.shape
        totals, owns = np.zeros(agents), np.zeros((k, agents), dtype=bool)
        for _, block in self.blocks(centers):
            nearest = np.minimum.reduce(block)
            if np.count_nonzero(owns) < owns.size:  # the first block mostly settles this
                members = block == nearest
                if np.count_nonzero(members) != nearest.size:  # a tie has only one winner
                    members = one_hot(first_nearest(block), k)
                owns |= members[..., 0] | (members.argmax(axis=2) > 0)  # `any`, but faster
            totals += np.einsum("an->a", self.root(nearest))
        if self.too_tight(totals):
            return self.sicd(centers)
        return totals, np.logical_and.reduce(owns)

    def labels(self, centers: Array) -> Labels:
        """The nearest center of every row: (agents, rows), in the smallest integer type."""
        return np.concatenate([first_nearest(block) for _, block in self.blocks(centers)], axis=1)

    def means(self, labels: Labels, k: int) -> tuple[Array, Array]:
        """Means, (agents, k, features), and sizes, (agents, k), of (agents, rows) labels."""
        sums = np.zeros((k * len(labels), len(self.columns) - 1))
        for rows in row_blocks(len(self.X), len(sums)):
            members = one_hot(labels[:, rows], k).reshape(len(sums), -1).astype(float)
            sums += members @ self.columns[:-1, rows].T
        by_agent = sums.reshape(k, len(labels), -1).transpose(1, 0, 2)
        sizes = by_agent[..., -1]
        return self.origin + by_agent[..., :-1] / (-2 * np.maximum(sizes, 1))[..., None], sizes

    def labeled_sicd(self, centers: Array, labels: Labels) -> Array:
        """Each solution's sum of distances to the centers that its labels name."""
        totals = np.zeros(len(centers))
        for rows, block in self.blocks(centers):
            own = np.einsum("jan,jan->an", block, one_hot(labels[:, rows], len(block)))
            totals += np.add.reduce(self.root(own), axis=1)
        return self.labeled_sicd(centers, labels) if self.too_tight(totals) else totals

    def cluster_totals(self, centers: Array) -> tuple[Array, Array]:
        """The sum of distances within each cluster, and its size: both (k, agents)."""
        totals, sizes = np.zeros((2, centers.shape[1], len(centers)))
        for _, block in self.blocks(centers):
            members = one_hot(first_nearest(block), len(block)).astype(float)
            totals += np.vecdot(members, self.root(np.minimum.reduce(block)))
            sizes += np.add.reduce(members, axis=2)
        if self.too_tight(totals.sum(axis=0)):
            return self.cluster_totals(centers)
        return totals, sizes


def first_nearest(block: Array) -> Labels:
    """`block.argmin(axis=0)`, several times faster along so short an axis."""
    k = len(block)
    rank = np.arange(k, 0, -1, dtype=np.min_scalar_type(k))[:, None, None]
    return k - np.maximum.reduce((block == np.minimum.reduce(block)).view(np.uint8) * rank)


def one_hot(labels: Labels, k: int) -> NDArray[np.bool_]:
    """(k, agents, rows) membership of (agents, rows) labels."""
    return labels == np.arange(k, dtype=labels.dtype)[:, None, None]
