"""`certify` against optima found by enumeration, and certificates as files."""

import json
from dataclasses import replace
from itertools import count, product
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from swarmclust import solve
from swarmclust.algorithms.relaxation import Relaxation
from swarmclust.bounds import certification, prices, proof
from swarmclust.bounds.certificate import Certificate, bundled, verify
from swarmclust.bounds.certification import certify
from swarmclust.datasets import SOURCES, load_dataset


def enumerate_optimum(X, k):
    """The best partition, each part at its geometric median: the value and the centers."""
    Y, n = X - X[0], len(X)
    parts = (np.arange(1, 2**n)[:, None] >> np.arange(n)) & 1
    medians = parts @ Y / parts.sum(axis=1, keepdims=True)
    for _ in range(400):
        pull = parts / (np.linalg.norm(medians[:, None] - Y, axis=2) + 1e-15 * np.ptp(Y))
        medians = pull @ Y / pull.sum(axis=1, keepdims=True)
    # Weiszfeld's steps are slow to arrive where the median is a row, so the rows compete too.
    options = np.concatenate([medians[:, None], np.broadcast_to(Y, (len(parts), *Y.shape))], 1)
    costs = (np.linalg.norm(options[:, :, None] - Y, axis=3) * parts[:, None]).sum(axis=2)
    labels = np.array(list(product(range(k), repeat=n)))
    index = (labels[:, None] == np.arange(k)[:, None]) @ 2 ** np.arange(n) - 1
    index = index[(index >= 0).all(axis=1)]
    totals = costs.min(axis=1)[index].sum(axis=1)
    best = index[totals.argmin()]
    return totals.min(), options[best, costs.argmin(axis=1)[best]] + X[0]


SHAPES = {
    "plain": lambda X: X,
    "repeated": lambda X: X[[0, 0, 0, 1, 1, 2, 3, 4]],
    "collinear": lambda X: X[:, :1] * np.arange(1, X.shape[1] + 1),
    "badly scaled": lambda X: X * 1e4 ** np.arange(X.shape[1]),
    "far offset": lambda X: X + 1e9,
    "far outlier": lambda X: np.vstack([X[1:], X[:1] + 1e6]),
    "tiny": lambda X: X * 1e-90,
    "huge": lambda X: X * 1e90,
}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shape", SHAPES)
def test_the_bound_never_exceeds_the_optimum(shape, seed):
    rng, k = np.random.default_rng(seed), seed % 3 + 1
    X = SHAPES[shape](rng.normal(size=(8, rng.integers(1, 5))))
    optimum, centers = enumerate_optimum(X, k)
    # Given poor centers, a faulty proof would happily confirm that they are optimal.
    for start in (centers, centers + 0.3 * optimum / len(X)):
        found = certify(X, k, centers=start, seed=seed)
        assert 0.9 * optimum < found.lower <= optimum
        verify(found, X)


def test_the_proof_catches_a_peak_that_the_prices_missed(monkeypatch):
    peaks, add = [], prices.Pricing.add
    monkeypatch.setattr(Relaxation, "renew_pool", lambda *_, **__: None)
    monkeypatch.setattr(prices.Pricing, "add", lambda self, x: peaks.append(x) or add(self, x))
    X = np.array([[0.0, 0], [0, 1], [9, 0], [9, 1], [20, 0], [20, 1]])
    found = certify(X, 3, centers=[[0, 0], [0, 1], [15, 0.5]])
    assert peaks
    assert found.lower <= 3 < found.upper
    assert not found.reached


def test_better_centers_replace_the_solvers_but_not_the_callers(monkeypatch):
    X, optimum = load_dataset("ruspini").X, bundled("ruspini")
    poor = solve(X, 4, init=X[:4], max_evaluations=1)
    kept = certify(X, 4, centers=poor.centers)
    assert np.array_equal(kept.centers, poor.centers)
    assert 0.9998 * optimum.lower < kept.lower <= optimum.upper
    assert "not optimal: others have an SICD of 854.62" in kept.reason
    assert "duality" not in kept.reason

    def poor_at_first(*arguments, **options):
        return solve(*arguments, **options) if "init" in options else poor

    monkeypatch.setattr(certification, "solve", poor_at_first)
    replaced = certify(X, 4)
    assert replaced.reached
    assert replaced.upper == pytest.approx(optimum.upper)
    verify(replaced, X)


def test_fifty_clusters():
    X = np.random.default_rng(0).lognormal(size=(300, 2))
    found = certify(X, 50, gap=1e-3, time_limit=600)
    assert found.reached
    verify(found, X)


@pytest.mark.parametrize(("far", "k"), [(-1.7e12, 4), (-1.7e12, 3), (1e9, 4)])
def test_rounding_is_named_where_it_is_the_cause(far, k):
    found = certify(np.vstack([load_dataset("iris").X, np.full(4, far)]), k, time_limit=600)
    assert found.reason == "The margin for rounding errors leaves no room for a smaller gap."


def test_a_fractional_cost_is_that_of_the_linear_program():
    rng = np.random.default_rng(0)
    X, points, shares = rng.random((5, 2)), rng.random((7, 2)), 3 * rng.dirichlet(np.ones(7))
    limits = [(0, share) for share in shares]
    costs = [linprog(row, A_eq=[[1] * 7], b_eq=[1], bounds=limits).fun for row in cdist(X, points)]
    found = prices.fractional_cost(X, np.arange(5.0), points, shares, lambda: None)
    assert found == pytest.approx(np.arange(5) @ costs)


def test_one_center_is_the_median():
    X = np.random.default_rng(0).normal(size=101)
    found, optimum = certify(X, 1), np.abs(X - np.median(X)).sum()
    assert found.reached
    assert optimum * (1 - 1e-4) <= found.lower <= optimum


def test_an_objective_of_zero():
    X = [[1, 2], [1, 2], [3, 4]]
    found = certify(X, 2, centers=X[1:])
    assert (found.lower, found.upper, found.gap, found.reached) == (0, 0, 0, True)
    verify(found, X)


def test_a_duality_gap_stops_the_search_and_is_named():
    # A third of a center on each row and two thirds on their mean cost 4 / √3: no prices beat that.
    found = certify(np.eye(4), 2, time_limit=600)
    assert found.upper == pytest.approx(np.sqrt(6))
    assert found.lower == pytest.approx(4 / np.sqrt(3), rel=5e-3)
    assert "5.72% less" in found.reason  # 1 − (4 / √3) / √6
    assert not found.reached
    assert "duality gap" in found.reason


def test_a_gap_of_zero_ends_with_the_least_that_can_be_proved():
    found = certify([0, 1, 2, 10, 11, 12], 2, gap=0, time_limit=600, centers=[1, 11])
    assert 4 * (1 - 1e-5) < found.lower < 4
    assert not found.reached
    assert "time" not in found.reason


def test_a_time_out_is_valid_and_useful(monkeypatch):
    clock, reports = count(), []
    monkeypatch.setattr(certification, "perf_counter", lambda: next(clock))  # a tick is a second
    X, best, gaps = load_dataset("glass").X, bundled("glass"), []
    for limit in (1, 400, 1200):
        found = certify(
            X, 6, time_limit=limit, centers=best.centers, progress=lambda *r: reports.append(r)
        )
        verify(found, X)
        assert not found.reached
        assert "time limit" in found.reason
        assert reports[-1][:2] == (found.lower, found.upper)
        assert reports[-1][2] <= limit + 4  # planning a goal reads the clock twice
        gaps.append(found.gap)
    assert 1 == gaps[0] > gaps[1] > gaps[2]
    assert gaps[2] <= 0.2


def test_the_last_proof_is_one_that_fits_the_time():
    ladder, now, proved = certification.Ladder(1e-4), 0.0, []
    while (now := now + (seconds := 0.2 / ladder.room**2)) < 60:  # 5% alone would take 80 s
        proved.append(ladder.room)
        ladder.step(ladder.room, round(1000 * seconds), (60 - now) / seconds)
    assert proved == sorted(proved, reverse=True)
    assert 0.05 < proved[-1] < 0.1


def test_distances_beyond_the_largest_value_allowed():
    X = np.array([[-1e100] * 9, [-0.9e100] * 9, [0.9e100] * 9, [1e100] * 9])
    found = certify(X, 2, centers=X[1:3])
    assert 0.9 * 6e99 < found.lower <= 6e99
    verify(found, X)


def test_many_rows_are_priced_through_representatives():
    rng = np.random.default_rng(0)
    groups = rng.normal(size=(2, 30_000)) + np.array([[0], [50]])
    medians = np.median(groups, axis=1, keepdims=True)
    found = certify(groups.ravel(), 2, gap=0.01, time_limit=600, centers=medians)
    assert found.reached
    assert found.lower <= np.abs(groups - medians).sum()


def test_cells_get_smaller_until_the_gap_is_reached(monkeypatch):
    monkeypatch.setattr(prices, "FIRST_CELLS", 4)
    X = np.vstack([load_dataset("art1").X, [[1e5, 0]]])  # the far row must not share a cell
    assert certify(X, 5, gap=1e-5, time_limit=600).reached


def test_more_features_than_the_proof_has_axes(monkeypatch):
    monkeypatch.setattr(proof, "MAX_AXES", 2)
    X = np.random.default_rng(0).normal(size=(8, 5)) * [9, 9, 1, 1, 1]
    optimum, centers = enumerate_optimum(X, 2)
    found = certify(X, 2, centers=centers)
    assert 0.7 * optimum < found.lower <= optimum
    assert "2 widest axes" in found.reason


def test_thirty_real_features():
    from sklearn.datasets import load_breast_cancer
    from sklearn.preprocessing import scale

    assert certify(scale(load_breast_cancer().data), 2, gap=0.01, time_limit=600).reached


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gap": -1}, "gap"),
        ({"gap": np.nan}, "gap"),
        ({"time_limit": 0}, "time_limit"),
        ({"centers": [[0, 0]]}, "shape"),
        ({"centers": [[0, 0], [0, np.nan]]}, "NaN"),
        ({"preprocessing": {1, 2}}, "JSON"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        certify(np.eye(2), 2, **{"centers": np.eye(2), **options})


@pytest.mark.parametrize("name", SOURCES)
def test_the_bundled_certificates_hold(name):
    claim = bundled(name)
    assert claim.name == name
    assert claim.gap <= {"ecoli": 1e-4, "balance": 0.015}.get(name, 1e-6)
    if name != "vowel":  # not shipped; the paper profile proves it again where it is found
        data = load_dataset(name)
        assert claim.k == data.k
        verify(claim, data.X)


def test_a_released_certificate_still_holds():
    claim = Certificate.load(Path(__file__).parent / "files/released/bundled_iris.json")
    assert (claim.k, claim.gap) == (3, pytest.approx(1e-5, rel=0.01))
    verify(claim, load_dataset("iris").X)


def test_a_saved_certificate_is_the_same(tmp_path):
    claim = replace(bundled("ruspini"), name='Größe "1"', preprocessing={"columns": ["x", "y"]})
    claim.save(tmp_path / "claim.json")
    np.testing.assert_equal(vars(Certificate.load(tmp_path / "claim.json")), vars(claim))


def test_false_claims_are_rejected():
    claim, X = bundled("iris"), load_dataset("iris").X
    lowered = claim.ceiling - 2e-5 * claim.upper / 3
    dear = claim.prices + 0.01 * (np.arange(150) == 0)
    for changes, cause in [
        ({"lower": claim.lower + 1e-9}, "prices and ceiling give"),
        ({"lower": 97.0}, "exceeds upper"),
        ({"upper": claim.upper - 1e-6}, "centers give"),
        ({"centers": claim.centers + 0.01}, "centers give"),
        ({"ceiling": lowered, "lower": claim.upper}, "does not hold"),
        ({"ceiling": 0.0}, "does not hold"),
        ({"prices": dear}, "does not hold"),
        ({"prices": claim.prices[1:]}, "shape"),
    ]:
        with pytest.raises(ValueError, match=cause):
            verify(replace(claim, **changes), X)
    with pytest.raises(ValueError, match="other data"):
        verify(claim, load_dataset("iris-fisher").X)


def test_verifying_gives_up_on_a_proof_far_longer_than_claimed():
    with pytest.raises(ValueError, match="still open"):
        verify(replace(bundled("glass"), boxes=0), load_dataset("glass").X)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"lower": float("nan")}, "lower must be a finite"),
        ({"ceiling": float("inf")}, "ceiling must be a finite"),
        ({"upper": 10**400}, "too large"),
        ({"prices": [1, float("nan")]}, "prices contains NaN"),
        ({"prices": [1, -1]}, "negative"),
        ({"prices": {"a": 1}}, "prices must be"),
        ({"centers": [[1, 2], [3]]}, "centers must be"),
        ({"k": 3}, "k = 3"),
        ({"k": "4"}, "k must be"),
        ({"name": None}, "name must be"),
        ({"version": 2}, "newer"),
        ({"format": "other"}, "format"),
        ({"ceiling": ...}, "lacks ceiling"),
    ],
)
def test_a_malformed_file_is_named(tmp_path, changes, cause):
    path = tmp_path / "claim.json"
    bundled("ruspini").save(path)
    content = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({key: value for key, value in content.items() if value is not ...}))
    with pytest.raises(ValueError, match=cause):
        Certificate.load(path)


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n", b"[1]", b'{"format": ', b"\x89PNG\r\n"])
def test_another_kind_of_file_is_named(tmp_path, content):
    (tmp_path / "claim.json").write_bytes(content)
    with pytest.raises(ValueError, match=r"claim\.json as a certificate"):
        Certificate.load(tmp_path / "claim.json")
