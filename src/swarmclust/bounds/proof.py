"""The proof: all the code that a lower bound depends on. The steps are those of docs/bounds.md.

For any prices λ ≥ 0, every k centers have SICD ≥ Σ λ − k · max g, where g(c) = Σ (λ − ‖x − c‖)₊.
`prove` shows that g is under a ceiling, by branch and bound; start there.

A region is a box, together with a ball on the axes that have not been cut yet. Only the ball's
outer shell is bounded at a time, and peeled off if g is low there. `steering` makes the choices,
and the proof holds whatever it chooses.
"""

from collections.abc import Callable
from math import frexp, fsum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmclust.bounds import steering
from swarmclust.checks import Array

EPSILON = float(np.finfo(float).eps)
TINY = 1e-300  # turns 0 / 0 into 0
TAME = 32  # no term of a row's bound exceeds this many times its price
MAX_AXES = 128  # wider data is projected, which only shortens distances
MAX_MERGED = 50_000  # rows; more take too long to sort
PAIRS = 16_000  # of a region and a row, in one array operation

Regions = NDArray[np.void]  # records with the fields that `enclose` gives them


class Outcome(NamedTuple):
    regions: int  # how many were bounded
    peak: Array | None  # a point where g reaches the ceiling; None if the ceiling is proved


def lower_bound(prices: Array, k: int, ceiling: float) -> float:
    """Σ λ − k · ceiling, rounded down."""
    total = fsum(prices)
    return total - k * ceiling - 4 * EPSILON * (total + k * abs(ceiling))


def margin(X: Array, prices: Array) -> float:
    """More than rounding can take from a bound on g."""
    n, d = X.shape
    sums, positions = 32 * TAME * (n + d * d + 16) * prices.sum(), 64 * d * d * n * _diameter(X)
    return float(EPSILON * (sums + positions) + TINY)


def frame(X: Array, prices: Array) -> tuple[Array, Array, float]:
    """The origin, orthonormal axes and unit (a power of two) in which regions are laid out."""
    origin, axes = X[0], steering.principal_axes(X)[:, :MAX_AXES]
    if not np.linalg.norm(axes.T @ axes - np.eye(axes.shape[1])) <= 64 * len(axes) ** 2 * EPSILON:
        raise ValueError("The data's principal axes could not be computed accurately.")
    return origin, axes, np.ldexp(1.0, frexp(max(_diameter(X), prices.max()))[1])


def prove(
    X: Array, prices: Array, ceiling: float, watch: Callable[[int, Regions], None]
) -> Outcome:
    """Prove that g ≤ ceiling everywhere, or find where it is not.

    `watch` is often given the count of regions and the batch in hand, and may raise to give up.
    """
    if (prices < 0).any():  # they would shrink the margin
        raise ValueError("No price may be negative.")
    origin, axes, unit = frame(X, prices)
    rows, counts = np.column_stack([(X - origin) @ axes, prices]) / unit, np.ones(len(X))
    if len(rows) <= MAX_MERGED:
        rows, repeats = np.unique(rows, axis=0, return_counts=True)
        counts = repeats.astype(float)
    Y, paid = rows[:, :-1].T.copy(), rows[:, -1].copy()  # (axes, rows) and (rows,)
    room = margin(X, prices) / unit  # from here on, rows and prices are at most 1 in size
    level = ceiling / unit - room

    stack, count = enclose(Y.min(axis=1), Y.max(axis=1)), 0  # Step 1: the peak is in this box
    batch = max(1, PAIRS // (len(rows) + len(Y) ** 2 // 8 + 16))
    while len(stack):  # depth first, which bounds the memory
        stack, regions = stack[:-batch], stack[-batch:].copy()
        count += len(regions)
        with np.errstate(all="ignore"):  # what is not finite clears nothing
            shell, sums = outer_shell(regions), Sums(*np.zeros((6, 1)))
            for start in range(0, len(rows), PAIRS):
                watch(count, regions)
                part = slice(start, start + PAIRS)
                more = row_sums(shell, Y[:, part], paid[part], counts[part])
                sums = Sums(*map(np.add, sums, more))
            if not sums.g.max() <= level - room:  # refusing is always sound
                return Outcome(count, origin + unit * axes @ shell.middle[sums.g.argmax()])
            rest = divide(regions, shell, sums, level)
        stack = np.concatenate([stack, rest])
    return Outcome(count, None)


def enclose(low: Array, high: Array) -> Regions:
    """One region that is the whole of a box.

    A region is the points from `low` to `high` that, on the axes not `cut`, are within `radius` of
    `center`. Its `depth` only sets how thick its next shell is.
    """
    vectors = [(name, float, low.shape) for name in ("low", "high", "center")]
    fields = [*vectors, ("cut", bool, low.shape), ("radius", float), ("depth", float)]
    return np.array([(low, high, (low + high) / 2, False, np.inf, 0.5)], fields)


class Shell(NamedTuple):
    """The points middle + δ: |δ| ≤ half on each cut axis, and inner ≤ ‖δ‖ ≤ outer on the rest."""

    middle: Array  # (regions, axes)
    half: Array  # (regions, axes), 0 on the free axes
    free: Array  # (regions, axes), 1 on the axes not cut and else 0
    inner: Array  # (regions,)
    outer: Array  # (regions,)


def outer_shell(regions: Regions) -> Shell:
    """The part of each region in the outer `depth` of its squared radius: 1 is all of it."""
    low, high, cut = regions["low"], regions["high"], regions["cut"]
    middle = np.where(cut, (low + high) / 2, regions["center"])
    reach, free = np.maximum(high - middle, middle - low), 1.0 - cut
    outer = np.minimum(regions["radius"], np.linalg.norm(reach * free, axis=1))
    return Shell(middle, reach * cut, free, outer * np.sqrt(1 - regions["depth"].clip(0, 1)), outer)


class Sums(NamedTuple):
    """In a shell, g(middle + δ) ≤ constant + 2 slope·δ − weight ‖δ‖² + 4 δᵀ bend δ."""

    constant: Array  # (regions,)
    slope: Array  # (regions, axes)
    weight: Array  # (regions,)
    bend: Array  # (regions, axes, axes), positive semidefinite, 0 on the cut axes
    g: Array  # (regions,), at the middle
    hints: Array  # for steering


def row_sums(shell: Shell, Y: Array, prices: Array, counts: Array) -> Sums:
    """Step 2: bound what each row pays in each shell by a quadratic, and add them up."""
    middle, half, free, inner, outer = shell
    near, far = np.zeros((2, len(middle), len(prices)))  # squared distances on the cut axes
    for j in np.flatnonzero(~free.all(axis=0)):
        offset = np.abs(Y[j] - middle[:, j, None]) * (1 - free[:, j, None])
        near += np.maximum(offset - half[:, j, None], 0) ** 2
        far += (offset + half[:, j, None]) ** 2
    keep = np.flatnonzero(~(near >= prices**2).all(axis=0))  # the others pay nothing
    near, far, prices, counts = near.take(keep, 1), far.take(keep, 1), prices[keep], counts[keep]
    V = Y.take(keep, 1) - middle[:, :, None]  # (regions, axes, rows)
    squares, inner, outer = V * V, inner[:, None], outer[:, None]
    t, v2 = squares.sum(axis=1), (free[:, None] @ squares)[:, 0]
    v = np.sqrt(v2)

    # The row's distance is from a to b. Its square is T − η, where T is from A to B, and
    # η = 2 V·δ on the free axes. The row pays at most H − w (T − A) + β η + κ η².
    a = np.sqrt(near + np.maximum(np.maximum(v - outer, inner - v), 0) ** 2)
    b = np.sqrt(far + (v + outer) ** 2)
    A, B = near + v2 + inner**2, far + v2 + outer**2
    most = np.maximum(prices - a, 0)
    w = np.minimum(most, b - a) / ((b - a) * (a + b) + TINY)  # Step 2a: the chord
    H, beta, kappa, pull = most - w * (A - a * a), w, np.zeros_like(w), w * counts
    spread = _dot(squares, pull)
    if outer.any():
        swing = steering.swing(spread * free, 4 * outer**2 * v2)
        tame, curved = _parabolas(prices, a, b, A, B, 2 * outer * v, swing)
        use = tame & steering.lower(curved, (H, w), B - A, swing)
        H, w, beta, kappa = map(np.where, [use] * 4, curved, (H, w, beta, kappa))

    w, beta = w * counts, beta * counts
    slope = np.where(free, _dot(V, beta), _dot(V, w))
    V *= np.sqrt(kappa * counts)[:, None]
    return Sums(
        constant=H @ counts - (w * (t - A)).sum(axis=1),
        slope=slope,
        weight=w.sum(axis=1) + TINY,
        bend=V @ V.mT * free[:, None] * free[:, :, None],
        g=np.maximum(prices - np.sqrt(t), 0) @ counts,
        hints=np.column_stack([pull.sum(axis=1), beta.sum(axis=1), spread]),
    )


def _parabolas(
    prices: Array, a: Array, b: Array, A: Array, B: Array, E: Array, swing: Array
) -> tuple[steering.Mask, list[Array]]:
    """Step 2b: whether the margin covers a row's parabola in η, for |η| ≤ E; then H, w, β and κ."""
    end = np.minimum(b, prices)
    secant = 1 / (a + end)
    sag = (2 * prices**2 > A + B) * secant**2 / (2 * end)
    T, a2, end2 = np.stack([A, B]), a * a, end * end
    f = prices - a - (T - a2) * (secant + sag * (end2 - T))  # the row pays at most f(T − η)₊
    s = secant + sag * (a2 + end2 - 2 * T)  # f(T − η) = f(T) + s η + sag η²
    beta, q = steering.parabola(f, s, secant**2 * swing)
    ends = np.maximum(beta**2 * q, f + (s - beta) ** 2 * q)  # convex in T, so under its chord
    H, kappa = ends.max(axis=0), sag + 0.25 / q
    w = (H - ends[1]) / (B - A + TINY)
    size = H + q * secant**2 + b * b * (secant + w + np.abs(beta) + sag * b * b + kappa * E)
    return (a < prices) & (q > 0) & (size <= TAME * prices), [H, w, beta, kappa]


def shrink(shell: Shell, sums: Sums, level: float) -> tuple[Array, Array, Array, Array]:
    """Step 3: how far the quadratic can exceed `level` in each shell, and where it may do so.

    That is within the returned radius, and between the returned δ on the cut axes. NaN is no limit.
    """
    _, half, free, inner, outer = shell
    # On the cut axes it is an upturned bowl, highest at the box's nearest point to its top.
    weight = sums.weight[:, None]
    top = sums.slope / weight
    best = top.clip(-half, half)
    base = sums.constant + ((2 * sums.slope - weight * best) * best).sum(axis=1) - level
    # On the free axes it adds at most 2 rise ρ − fall ρ², at the radius ρ.
    trace = np.trace(sums.bend, axis1=1, axis2=2) + TINY
    power = np.linalg.matrix_power(sums.bend / trace[:, None, None], 8)
    largest = trace * (power**2).sum(axis=(1, 2)) ** (1 / 16)  # at least every eigenvalue
    rise, fall = np.linalg.norm(sums.slope * free, axis=1), sums.weight - 4 * largest
    rho = np.where(fall > 0, (rise / fall).clip(inner, outer), outer)
    excess = base + (2 * rise - fall * rho) * rho

    radius = np.where(fall > 0, (rise + np.sqrt(rise**2 + fall * base)) / fall, np.nan)
    width = np.sqrt(excess[:, None] / weight + (best - top) ** 2)
    return excess, radius, np.minimum(top - width, best), np.maximum(top + width, best)


def divide(regions: Regions, shell: Shell, sums: Sums, level: float) -> Regions:
    """Step 4: smaller regions that cover every point of these where g may exceed `level`."""
    middle, _, free, inner, outer = shell
    excess, radius, low, high = shrink(shell, sums, level)
    known, whole = np.isfinite(excess), inner == 0
    cleared = known & (excess <= 0)
    pad = 4 * EPSILON * middle.shape[1] ** 1.5  # so that rounding loses no point
    radius = np.where(cleared, inner, np.fmin(np.where(known, radius, outer), outer))
    radius = np.maximum(radius, inner)[:, None] + pad  # nothing is known inside the shell
    low = np.where(free, -radius, np.where((known & whole)[:, None], low - pad, np.nan))
    high = np.where(free, radius, np.where((known & whole)[:, None], high + pad, np.nan))
    regions["low"] = np.fmax(regions["low"], middle + low)
    regions["high"] = np.fmin(regions["high"], middle + high)
    regions["radius"] = radius[:, 0]
    alive = ~(cleared & whole) & ~(regions["low"] > regions["high"]).any(axis=1)

    split, axis, shift, regions["depth"] = steering.plan(regions, shell, sums, cleared)
    # Clipping a center to the box brings it no farther from any point of the box.
    regions["center"] = (regions["center"] + shift).clip(regions["low"], regions["high"])
    regions["radius"] += np.linalg.norm(shift, axis=1) + pad
    left, right = regions[alive & split], regions[alive & split]
    side = np.arange(len(left)), axis[alive & split]
    left["high"][side] = right["low"][side] = (left["low"][side] + left["high"][side]) / 2
    left["cut"][side] = right["cut"][side] = True
    return np.concatenate([np.stack([left, right], 1).ravel(), regions[alive & ~split]])


def _dot(vectors: Array, weights: Array) -> Array:
    """The weighted sum over the rows: (regions, axes, rows) by (regions, rows)."""
    return (vectors @ weights[:, :, None])[:, :, 0]


def _diameter(X: Array) -> float:
    return float(np.hypot.reduce(np.ptp(X, axis=0)))
