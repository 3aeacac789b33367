"""The exact objective, from coordinate differences. Every reported value is computed here.

SICD, the sum of intra-cluster distances, is the GOA paper's Eq. 6 (which it calls SSE, though
nothing is squared) and the SSO paper's Section 5.2. Searches use the faster `kernel.Kernel`.
"""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from swarmclust.checks import Array, Labels, check_data, check_values

Distance = Literal["euclidean", "manhattan"]
SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock"}
BLOCK = 1 << 16  # values held at once: half a megabyte, which stays in the processor's cache


def row_blocks(rows: int, values_per_row: int) -> Iterable[slice]:
    """Cut the rows into slices of about `BLOCK` values."""
    if rows * values_per_row <= BLOCK:
        return (slice(0, rows),)
    step = max(BLOCK // values_per_row, min(64, 64 * BLOCK // values_per_row), 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def sicd(X: ArrayLike, centers: ArrayLike) -> float | Array:
    """Sum the unsquared distance from each row to its nearest center.

    `centers` is one solution, (k, features), or a population, (agents, k, features), which
    gives one value per agent.

    >>> sicd([[0, 0], [3, 4], [9, 9]], [[0, 0], [9, 9]])
    5.0
    """
    data = check_data(X)
    Z = check_values("centers", centers)
    features = data.shape[1]
    Z = Z[:, None] if Z.ndim == 1 and features == 1 else Z
    if Z.ndim not in (2, 3) or Z.shape[-1] != features or not Z.size:
        raise ValueError(
            f"centers must have shape (k, {features}) or (agents, k, {features}), not {Z.shape}."
        )
    flat = Z.reshape(-1, features)
    total = np.zeros(Z.shape[:-2])
    for rows in row_blocks(len(data), len(flat)):
        squares = cdist(flat, data[rows], "sqeuclidean").reshape(*Z.shape[:-1], -1)
        total += np.sqrt(squares.min(axis=-2)).sum(axis=-1)
    return total if Z.ndim == 3 else float(total)


def assign(X: Array, centers: Array, distance: Distance = "euclidean") -> Labels:
    """Label each row by its nearest center, ties going to the lowest index (GOA Eq. 5)."""
    blocks = row_blocks(len(X), len(centers))
    return np.concatenate(
        [cdist(X[b], centers, SCIPY_NAMES[distance]).argmin(axis=1) for b in blocks]
    )


def own_distances(
    X: Array, centers: Array, labels: Labels, distance: Distance = "euclidean"
) -> Array:
    """The distance from each row to the center that its label names."""
    gaps = (X[b] - centers.take(labels[b], axis=0) for b in row_blocks(*X.shape))
    if distance == "euclidean":
        return np.sqrt(np.concatenate([np.einsum("ij,ij->i", gap, gap) for gap in gaps]))
    return np.concatenate([np.abs(gap).sum(axis=1) for gap in gaps])


def assign_without_empty(
    X: Array, centers: Array, distance: Distance = "euclidean"
) -> tuple[Array, Labels]:
    """Assign, moving each center that gets no row onto the row farthest from its own center.

    Each move lowers the objective, and with k distinct rows at most k moves are needed.
    """
    centers = centers.copy()
    for _ in range(len(centers) + 1):
        labels = assign(X, centers, distance)
        sizes = np.bincount(labels, minlength=len(centers))
        if sizes.all():
            return centers, labels
        centers[sizes.argmin()] = X[own_distances(X, centers, labels, distance).argmax()]
    raise ValueError(f"The rows differ too little to form {len(centers)} clusters; rescale them.")
