"""The proof: all the code that a lower bound depends on. docs/bounds.md has the argument."""

from collections.abc import Iterator
from math import fsum
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from swarmclust.checks import Array

EPSILON = float(np.finfo(float).eps)
BATCH = 30_000


class Step(NamedTuple):
    boxes: int
    peak: Array | None


def lower_bound(prices: Array, k: int, ceiling: float) -> float:
    """Σ λ − k · ceiling, rounded down."""
    total = fsum(prices)
    return total - k * ceiling - 4 * EPSILON * (total + k * ceiling)


def margin(X, prices):
    n, d = X.shape
    reach = np.linalg.norm(np.ptp(X, axis=0))
    return float(64 * (n + d * d) * EPSILON * (prices.sum() + n * reach))


def search(X, prices, ceiling) -> Iterator[Step]:
    level = ceiling - margin(X, prices)
    rows, counts = np.unique(np.column_stack([X, prices]), axis=0, return_counts=True)
    mean = X.mean(axis=0)
    Y, lam = rows[:, :-1] - mean, rows[:, -1]
    axes = np.linalg.eigh(Y.T @ Y)[1][:, ::-1]
    Y = Y @ axes
    stack = np.array([[Y.min(0), Y.max(0)]])
    size = max(1, BATCH // len(Y))
    cols = Y.T.copy()
    boxes = 0
    while len(stack):
        stack, (lo, hi) = stack[:-size], stack[-size:].transpose(1, 0, 2)
        boxes += len(lo)
        o, e = (lo + hi) / 2, (hi - lo) / 2
        A = np.zeros((len(lo), len(Y)))
        B = A.copy()
        for j, x in enumerate(cols):
            v = np.abs(x - o[:, j, None])
            B += (v + e[:, j, None]) ** 2
            A += np.maximum(v - e[:, j, None], 0) ** 2
        a, b = np.sqrt(A), np.sqrt(B)
        top = np.maximum(lam - a, 0)
        w = counts * np.minimum(top, b - a) / (B - A + 1e-300)
        W = w.sum(1) + 1e-300
        m = w @ Y / W[:, None]
        p = m.clip(lo, hi)
        t = cdist(p, Y, "sqeuclidean")
        bound = top @ counts - np.einsum("bn,bn->b", w, t - A)
        g = np.maximum(lam - np.sqrt(t), 0) @ counts
        if not g.max() <= level:
            yield Step(boxes, p[g.argmax()] @ axes.T + mean)
            return
        keep = ~(bound <= level)
        lo, hi, m, p = lo[keep], hi[keep], m[keep], p[keep]
        r = np.sqrt(((bound[keep] - level) / W[keep])[:, None] + (p - m) ** 2)
        box = np.stack([np.fmax(lo, np.minimum(m - r, p)), np.fmin(hi, np.maximum(m + r, p))], 1)
        j, i = (box[:, 1] - box[:, 0]).argmax(1), np.arange(len(box))
        kids = np.repeat(box, 2, 0)
        kids[2 * i, 1, j] = kids[2 * i + 1, 0, j] = box[i, :, j].mean(1)
        stack = np.concatenate([stack, kids])
        yield Step(boxes, None)
