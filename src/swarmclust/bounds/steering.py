"""The choices that make a proof short. None is trusted: a bad one can only make it longer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from swarmclust.checks import Array, Labels

if TYPE_CHECKING:
    from swarmclust.bounds.proof import Regions, Shell, Sums

Mask = NDArray[np.bool_]

SAMPLE = 1_000_000  # values that decide the axes
CAUTION = 2.5  # a parabola is fitted for this many times the usual η²
FREE_COST = 0.56  # of a free axis's width if it holds all the spread; a cut axis's is 1
BRAKE = 0.85  # lowers that cost for each axis already cut, or a ball ends up as 2^d boxes
SHELL_COST = 0.45  # of a shell's thickness
PROGRESS = 0.8  # a ball that shrinks to this share of its radius is tried again as it is
DRIFT = 0.015  # of its radius, from which a ball moves to the rows that pay in it


def principal_axes(X: Array) -> Array:
    """(features, axes), the widest first."""
    sample = X[:: X.size // SAMPLE + 1] - X[0]
    return np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2].T


def swing(spread: Array, extreme: Array) -> Array:
    """A row's usual η², were the center to move along the widest free axis."""
    return extreme * (spread.max(axis=1) / (spread.sum(axis=1) + 1e-300))[:, None]


def parabola(f: Array, s: Array, variance: Array) -> tuple[Array, Array]:
    """β and q of the parabola over (f + s η)₊ that is lowest on average, given both ends of T."""
    touch = np.sqrt(f * f + CAUTION * variance)
    root = 2 * np.sqrt(touch)
    unpaid, paid = (touch[0] - f[0]) / root[0], (touch[1] + f[1]) / root[1]
    ratio = 2 * (paid + unpaid) / (s[0] + s[1])
    return paid / ratio, ratio**2


def lower(curved: Sequence[Array], chord: Sequence[Array], width: Array, usual: Array) -> Mask:
    """Where the parabola is under the chord, at the middle of T and the usual η²."""
    H, w, _, kappa = curved
    return H + kappa * usual < chord[0] + (w - chord[1]) * width / 2


def plan(
    regions: "Regions", shell: "Shell", sums: "Sums", cleared: Mask
) -> tuple[Mask, Labels, Array, Array]:
    """Whether to split each region, on which axis, how to move its ball, and its next depth.

    A cleared shell is followed by a thicker one. Otherwise, whatever adds most to the range of
    the rows' squared distances is halved: the shell's thickness, or one side of the box.
    """
    pull, beta, spread = np.hsplit(sums.hints, [1, 2])
    half, spread = (regions["high"] - regions["low"]) / 2, np.sqrt(spread / (pull + 1e-300))
    # A ball loses little where the rows spread evenly, so only a dominant free axis is worth a cut.
    share = spread / (np.linalg.norm(spread * shell.free, axis=1, keepdims=True) + 1e-300)
    share *= FREE_COST * BRAKE ** regions["cut"].sum(axis=1, keepdims=True)
    cost = half * np.where(regions["cut"], spread + 1.1 * half, share * spread)
    stuck = ~cleared & ~(regions["radius"] < PROGRESS * shell.outer)
    thin = SHELL_COST * (shell.outer**2 - shell.inner**2) > cost.max(axis=1)
    split = stuck & ~thin
    shift = sums.slope * shell.free / (beta + 1e-300)
    moves = split & (np.linalg.norm(shift, axis=1) > DRIFT * shell.outer)
    depth = np.minimum(regions["depth"] * np.where(cleared, 2, np.where(stuck & thin, 0.5, 1)), 1)
    return split, cost.argmax(axis=1), np.where(moves[:, None], shift, 0), depth
