"""The proving code against g itself, computed by the definition."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import minimize

from swarmclust.bounds import proof, steering
from swarmclust.bounds.prices import gain


def g(X, prices, points):
    return np.maximum(prices - np.linalg.norm(points[..., None, :] - X, axis=-1), 0).sum(axis=-1)


def climb(X, prices, points, steps):
    """Move each point uphill on g, by Weiszfeld steps over the rows that pay there."""
    for _ in range(steps):
        distances = np.linalg.norm(points[:, None] - X, axis=-1)
        pull = (distances < prices) / (distances + 1e-12 * prices.max())
        total = pull.sum(axis=1, keepdims=True)
        points = np.where(total > 0, X[0] + pull @ (X - X[0]) / (total + 1e-300), points)
    return points


def limited(count, _):
    assert count < 200_000, "the proof does not end"


def random_case(rng):
    """A few rows, so that one row's slack cannot hide another's error, and regions of any size."""
    n, d, count = rng.choice([1, 1, 2, 3, 30]), rng.integers(1, 6), rng.choice([1, 24])
    X, prices = rng.normal(size=(n, d)), rng.uniform(0, 2, n) * np.sqrt(d)
    regions = np.repeat(proof.enclose(np.zeros(d), np.zeros(d)), count)
    size = 10 ** rng.uniform(-1.5, 0.5, (count, 1))
    middle = rng.normal(size=(count, d)) * rng.choice([0, 0.3, 1], (count, 1))
    middle += X[0] * rng.integers(0, 2, (count, 1))
    regions["cut"] = rng.random((count, d)) < rng.random((count, 1))
    half = size * np.where(regions["cut"], 10 ** rng.uniform(-2, 0, (count, d)), 1)
    regions["low"], regions["high"], regions["center"] = middle - half, middle + half, middle
    regions["radius"], regions["depth"] = size[:, 0], rng.choice([1, 1, 0.5, 0.05], count)
    return X, prices, regions


def sample(rng, X, shell, inner, count=300):
    """Points of each shell, many at its corners and its rims, and towards or away from a row."""
    shape = (count, *shell.middle.shape)
    toward = (rng.choice(X, shape[:2]) - shell.middle) * rng.choice([-1, 0, 99], (*shape[:2], 1))
    direction = (rng.normal(size=shape) + toward) * shell.free
    direction /= np.linalg.norm(direction, axis=-1, keepdims=True) + 1e-300
    radius = inner + (shell.outer - inner) * rng.uniform(-0.5, 1.5, shape[:2]).clip(0, 1)
    return rng.uniform(-2, 2, shape).clip(-1, 1) * shell.half + radius[..., None] * direction


def contains(regions, points):
    """Whether any of the regions holds each point."""
    points = points[:, None]
    in_box = ((regions["low"] <= points) & (points <= regions["high"])).all(axis=-1)
    offset = np.linalg.norm((points - regions["center"]) * ~regions["cut"], axis=-1)
    return (in_box & (offset <= regions["radius"])).any(axis=1)


@pytest.fixture(params=["steered", "steered at random"])
def rng(request, monkeypatch):
    """The proof claims to hold whatever the steering chooses."""
    rng = np.random.default_rng(0)
    if request.param == "steered at random":
        parabola, plan = steering.parabola, steering.plan

        def any_parabola(*arguments):
            beta, q = parabola(*arguments)
            return beta * rng.uniform(-0.5, 2, q.shape), q * rng.uniform(-0.5, 3, q.shape)

        def any_plan(regions, shell, *arguments):
            split, _, shift, _ = plan(regions, shell, *arguments)
            shift = rng.normal(size=shift.shape) * shell.outer[:, None] / 3
            axis = rng.integers(shift.shape[1], size=len(split))
            return rng.random(len(split)) < 0.5, axis, shift, rng.random(len(split))

        monkeypatch.setattr(steering, "parabola", any_parabola)
        monkeypatch.setattr(steering, "lower", lambda curved, *_: rng.random(curved[0].shape) < 0.9)
        monkeypatch.setattr(steering, "plan", any_plan)
    with np.errstate(all="ignore"):
        yield rng


def test_a_shells_bound_is_never_below_g_inside_it(rng):
    curved = 0
    for _ in range(400):
        X, prices, regions = random_case(rng)
        counts, shell = rng.integers(1, 4, len(X)), proof.outer_shell(regions)
        sums = proof.row_sums(shell, X.T, prices, counts.astype(float))
        step = sample(rng, X, shell, shell.inner)
        true = sum(counts[i] * g(X[[i]], prices[i], shell.middle + step) for i in range(len(X)))
        quadratic = (
            sums.constant
            + ((2 * sums.slope - sums.weight[:, None] * step) * step).sum(axis=-1)
            + 4 * ((step[..., None, :] @ sums.bend)[..., 0, :] * step).sum(axis=-1)
        )
        assert (true <= quadratic + 1e-10).all()
        assert (quadratic <= proof.shrink(shell, sums, 0)[0] + 1e-10).all()
        curved += sums.bend.any(axis=(1, 2)).sum()
    assert curved > 500


def test_dividing_a_region_loses_no_point_above_the_level(rng):
    kept = dropped = 0
    for _ in range(400):
        X, prices, regions = random_case(rng)
        region = regions[:1]
        shell = proof.outer_shell(region)
        points = (shell.middle + sample(rng, X, shell, 0))[:, 0]
        points = points[contains(region, points)]
        heights = g(X, prices, points)
        level = np.quantile(heights, rng.choice([0.5, 0.9, 0.99])) + 1e-9
        sums = proof.row_sums(shell, X.T, prices, np.ones(len(X)))
        covered = contains(proof.divide(region, shell, sums, level), points)
        assert covered[heights > level].all()
        kept, dropped = kept + (heights > level).sum(), dropped + (~covered).sum()
    assert min(kept, dropped) > 1000


def test_a_ball_that_is_moved_absurdly_far_loses_no_point(monkeypatch):
    rng = np.random.default_rng(0)
    X, corners = rng.normal(size=(2, 6)), np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]], "g")
    for shift in rng.normal(size=(50, 1, 2)) * 1e17:
        plan = np.array([False]), np.array([0]), shift, 0.5
        monkeypatch.setattr(steering, "plan", lambda *_, plan=plan: plan)
        region = proof.enclose(-np.ones(2), np.ones(2))
        shell = proof.outer_shell(region)
        with np.errstate(all="ignore"):
            rest = proof.divide(region, shell, proof.row_sums(shell, X, *np.ones((2, 6))), -1)
        assert contains(rest, corners).all()


@pytest.mark.parametrize("d", [1, 2, 5, 12, 30])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e12), (1e-90, 0), (1e90, 1e95)])
def test_a_narrow_peak_is_never_overlooked(d, scale, offset):
    """The peak is between nearly equal rows or at a lone one, and its height is a known number."""
    rng = np.random.default_rng(d)
    for width in (0.1, 1e-4, 1e-8):
        X = rng.normal(size=(12, d)) * 0.5 ** np.arange(d) @ np.linalg.qr(rng.random((d, d)))[0]
        X[-4:] = X[-1] + width * rng.normal(size=(4, d)) / d
        X = X * scale + offset
        prices = scale * width * np.repeat([2, 10], [8, 4])
        point = climb(X, prices, X[-4:].mean(axis=0)[None], 50)
        height = g(X.astype("g"), prices, point.astype("g"))[0]
        assert proof.prove(X, prices, np.nextafter(float(height), 0), limited).peak is not None


def test_negative_prices_are_refused():
    with pytest.raises(ValueError, match="negative"):
        proof.prove(np.eye(2), np.array([1, -1e15]), 0.5, limited)


@pytest.mark.parametrize("seed", range(24))
def test_a_ceiling_is_proved_just_above_the_peak_and_refused_just_below(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    d = seed % 6 + 1
    X = rng.normal(size=(25, d)) * 0.7 ** np.arange(d) @ rng.normal(size=(d, d))
    prices = rng.uniform(0.5, 2, 25)
    X, prices = np.vstack([X, X[:9]]), np.concatenate([prices, prices[:6], prices[:3]])
    starts = climb(X, prices, np.vstack([X, X[rng.integers(25, size=(300, 3))].mean(axis=1)]), 200)
    start = starts[g(X, prices, starts).argmax()]
    peak = -minimize(lambda c: -g(X, prices, c), start, method="Nelder-Mead").fun
    if seed % 4 == 0:
        monkeypatch.setattr(proof, "PAIRS", 16)  # the rows come in several blocks

    assert proof.prove(X, prices, peak * 1.001, limited).peak is None
    witness = proof.prove(X, prices, peak * (1 - 1e-6), limited).peak
    assert g(X, prices, witness) == pytest.approx(peak, rel=2e-6)


def test_a_ceiling_that_only_rounding_could_pass_is_refused():
    X, prices = np.array([[0.1, 0.7]]), np.array([0.3])
    assert proof.prove(X, prices, 0.3 * (1 + 1e-14), limited).peak is not None
    assert proof.prove(X, prices, 0.3 * (1 + 1e-9), limited).peak is None


def test_the_margin_is_far_above_the_rounding_that_occurs():
    """Thin shells have almost no slack, so extended precision shows the rounding in their bound."""
    rng = np.random.default_rng(0)
    for _ in range(100):
        X, prices, regions = random_case(rng)
        regions["cut"] |= rng.random() < 0.5
        width = 10 ** rng.uniform(-16, -6)
        regions["low"], regions["high"] = regions["center"] - width, regions["center"] + width
        shell = proof.outer_shell(regions)
        with np.errstate(all="ignore"):
            bound = proof.shrink(shell, proof.row_sums(shell, X.T, prices, np.ones(len(X))), 0)[0]
        true = g(X, prices, shell.middle + sample(rng, X, shell, shell.inner, 20).astype("g"))
        assert (true - bound).max() <= proof.margin(X, prices) / 100


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("field", ["constant", "slope", "weight", "bend"])
def test_a_bound_that_is_not_finite_clears_nothing(field, value):
    X, prices = np.array([[0.0, 0], [1, 1]]), np.ones(2)
    region = proof.enclose(np.zeros(2), np.ones(2))
    region["depth"], region["cut"] = 1, [True, False]
    shell = proof.outer_shell(region)
    with np.errstate(all="ignore"):
        sums = proof.row_sums(shell, X.T, prices, np.ones(2))
        assert not len(proof.divide(region.copy(), shell, sums, 99))
        sums = sums._replace(**{field: np.full_like(getattr(sums, field), value)})
        rest = proof.divide(region, shell, sums, 99)
    assert contains(rest, np.random.default_rng(0).random((200, 2))).all()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("price", "ceiling"), [(np.nan, 9), (np.inf, 9), (1e308, 1e308), (1e200, 1e200), (1, np.nan)]
)
def test_nan_and_overflow_never_prove(price, ceiling):
    X = np.array([[0.0, 0], [1, 1], [2, 0]])
    assert proof.prove(X, np.full(3, float(price)), ceiling, limited).peak is not None


def test_axes_that_stretch_are_refused(monkeypatch):
    monkeypatch.setattr(steering, "principal_axes", lambda X: np.eye(2) * 1.001)
    with pytest.raises(ValueError, match="principal axes"):
        proof.prove(np.eye(2), np.ones(2), 9, limited)


def test_the_bound_is_rounded_down():
    rng = np.random.default_rng(0)
    for _ in range(100):
        prices, ceiling = rng.random(50), rng.random() * 8
        exact = sum(map(Fraction, prices)) - 3 * Fraction(ceiling)
        assert 0 <= exact - Fraction(proof.lower_bound(prices, 3, ceiling)) < 1e-12


def test_gain_keeps_the_shape_of_a_grid():
    rng = np.random.default_rng(0)
    X, prices, grid = rng.random((900, 2)), rng.random(900), rng.random((20, 30, 2))
    np.testing.assert_allclose(gain(X, prices, grid), g(X, prices, grid))
