"""The default solver, against the best known values, enumeration and SciPy."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_diabetes, make_blobs

from swarmclust import Problem, load_dataset, sicd, solve
from swarmclust.algorithms import kmedian, relaxation, weiszfeld
from swarmclust.algorithms.weiszfeld import Rows
from swarmclust.kernel import Kernel

pytestmark = pytest.mark.filterwarnings("error")

BEST_KNOWN = {
    "iris": 96.655482,
    "iris-fisher": 96.540269,
    "wine": 16292.184645,
    "thyroid": 1866.466169,
    "cmc": 5532.184721,
    "glass": 210.001042,
    "cancer": 2964.386970,
    "ruspini": 854.620260,
}
IRIS, GLASS = load_dataset("iris").X, load_dataset("glass").X


def near(value):
    return pytest.approx(value, rel=1e-7)


@pytest.mark.parametrize("name", BEST_KNOWN)
def test_reaches_the_best_known_value(name):
    data = load_dataset(name)
    for seed in range(30 if name == "glass" else 5):
        assert solve(data.X, data.k, seed=seed).objective == near(BEST_KNOWN[name])


@pytest.mark.parametrize("agents", [1, 4, 5, 100])
def test_any_number_of_agents(agents):
    assert solve(IRIS, 3, agents=agents).objective == near(BEST_KNOWN["iris"])


@pytest.mark.parametrize(
    ("scale", "offset"), [(1e-9, 0), (1e9, 0), (1e-90, 0), (1e90, 0), (1, 1e9)]
)
def test_any_scale_or_offset(scale, offset):
    result = solve(GLASS * scale + offset, 6)
    assert result.objective / scale == near(BEST_KNOWN["glass"])


@pytest.mark.parametrize("far", [1e3, 1e5, 1e7, 1e12])
def test_a_far_outlier_takes_one_center_and_blurs_nothing(far):
    result = solve(np.vstack([GLASS, np.full(9, far)]), 7)
    assert result.objective == near(BEST_KNOWN["glass"])
    assert result.history[-1] == near(result.objective)


def test_a_constant_column_changes_nothing():
    result = solve(np.c_[IRIS, np.full(150, 0.1)], 3)
    assert result.objective == near(BEST_KNOWN["iris"])
    assert (result.centers[:, -1] == 0.1).all()


@pytest.mark.parametrize("seed", range(12))
def test_matches_enumeration_on_a_line_with_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    values, k = rng.normal(size=9), 1 + seed % 4
    X = values.repeat(rng.integers(1, 40, size=9))
    optimum = min(sicd(X, centers) for centers in combinations(values, k))  # medians are rows
    assert solve(X, k, seed=seed).objective == near(optimum)


def test_one_center_is_the_geometric_median():
    peer = minimize(lambda c: np.linalg.norm(GLASS - c, axis=1).sum(), GLASS.mean(axis=0))
    assert solve(GLASS, 1).objective == near(peer.fun)


@pytest.mark.parametrize("X", [[0, 0, 5, 9], [7], IRIS, np.eye(3).repeat([20_000, 5, 1], axis=0)])
def test_a_center_for_every_distinct_row(X):
    k = len(np.unique(X, axis=0))
    result = solve(X, k)
    assert result.objective == 0
    assert len(set(result.labels)) == k


@pytest.mark.parametrize(("load", "k"), [(load_breast_cancer, 8), (load_diabetes, 3)])
def test_other_data_matches_a_longer_search_and_beats_kmeans(load, k):
    X = load().data
    objective = solve(X, k).objective
    assert objective == near(solve(X, k, seed=1, restarts=8, iterations=500).objective)
    assert objective < sicd(X, KMeans(k, n_init=10, random_state=0).fit(X).cluster_centers_)


def test_finds_fifty_blobs():
    X, _, centers = make_blobs(500, 5, centers=50, return_centers=True, random_state=0)
    assert solve(X, 50, iterations=20).objective <= solve(
        X, 50, init=centers, iterations=1
    ).objective * (1 + 1e-7)


def optimum_on_a_line(values, k):
    """By dynamic programming: on a line, clusters are runs of the sorted values."""
    x, n = np.sort(values), len(values)
    runs = np.full((n + 1, n + 1), np.inf)
    for start, end in combinations(range(n + 1), 2):
        runs[start, end] = np.abs(x[start:end] - x[(start + end) // 2]).sum()
    best = runs[0]
    for _ in range(k - 1):
        best = (best[:, None] + runs).min(axis=0)
    return best[n]


@pytest.mark.parametrize(("seed", "k"), [(0, 16), (1, 40), (2, 70)])
def test_many_centers_on_a_line_are_optimal(seed, k):
    X = np.random.default_rng(seed).lognormal(size=250)
    assert solve(X, k).objective == pytest.approx(optimum_on_a_line(X, k), rel=1e-5)


def test_prices_beat_changes_alone_on_many_centers(monkeypatch):
    X = np.random.default_rng(0).random((600, 2))
    priced = solve(X, 120)
    monkeypatch.setattr(kmedian, "MANY", 1000)
    plain = solve(X, 120)
    assert priced.objective < plain.objective * (1 - 1e-4)
    assert priced.evaluations < plain.evaluations


@pytest.mark.parametrize(
    ("scale", "offset", "far"), [(1e-90, 0, 0), (1e90, 0, 0), (1, 1e9, 0), (1, 0, 1e12)]
)
def test_many_centers_at_any_scale(scale, offset, far):
    X = np.vstack([IRIS, np.full((1 if far else 0, 4), far)]) * scale + offset
    result = solve(X, 21 if far else 20)
    assert result.objective / scale == pytest.approx(solve(IRIS, 20).objective, rel=1e-6)


def test_combining_takes_the_better_half_of_each():
    X = np.array([0, 1, 10, 11, 100, 101, 110, 111.0])[:, None]
    ours, theirs = np.array([[0, 10, 100, 101], [0, 1, 100, 110.0]])[..., None]
    assert sorted(kmedian.combine(Rows(Problem(X, 4)), ours, theirs)[:, 0]) == [0, 10, 100, 110]


@pytest.mark.parametrize("cap", [300, 600, 900])
def test_a_cap_holds_among_the_prices(cap):
    assert 0.7 * cap < solve(GLASS, 20, max_evaluations=cap).evaluations <= cap


def test_the_seed_decides_the_history():
    first, again, other = (solve(IRIS, 3, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.centers, again.centers)
    assert np.array_equal(first.history, again.history)
    assert first.history[0] != other.history[0]
    assert (np.diff(first.history) <= 0).all()


@pytest.mark.parametrize("sample", [None, 10])
@pytest.mark.parametrize("cap", [1, 2, 10, 200])
def test_keeps_to_a_cap_and_uses_it(cap, sample):
    X = load_dataset("cmc").X
    result = solve(X, 3, max_evaluations=cap, sample=sample)
    assert result.evaluations <= cap
    assert len(set(result.labels)) == 3
    assert result.history[-1] == near(result.objective)
    if cap == 200:
        assert result.objective == pytest.approx(BEST_KNOWN["cmc"], rel=1e-3 if sample else 1e-7)


def test_the_prices_pay_for_their_distances(monkeypatch):
    computed = []

    def counted_cdist(a, b):
        computed.append(len(a) * len(b))
        return cdist(a, b)

    monkeypatch.setattr(relaxation, "cdist", counted_cdist)
    rows = Rows(Problem(GLASS, 20))
    prices = relaxation.Relaxation(
        GLASS, rows.weights, GLASS[:20], np.random.default_rng(0), rows.spend_distances
    )
    prices.renew_pool(starts=80, size=200)
    assert 1 <= rows.problem.evaluations / (sum(computed) / (20 * len(GLASS))) < 1.2


@pytest.mark.parametrize("sample", [None, 300])  # tiny samples would pay mostly for rounding up
def test_every_distance_is_paid_for(monkeypatch, sample):
    X, computed, blocks = load_dataset("cmc").X, [], Kernel.blocks

    def counted_cdist(a, b, *metric):
        computed.append(len(a) * len(b) if len(b) > 3 else 0)  # not those between centers
        return cdist(a, b, *metric)

    def counted_blocks(kernel, centers, *columns):
        computed.append(len(centers) * 3 * len(kernel.X))
        return blocks(kernel, centers, *columns)

    monkeypatch.setattr(kmedian, "cdist", counted_cdist)
    monkeypatch.setattr(weiszfeld, "cdist", counted_cdist)
    monkeypatch.setattr(Kernel, "blocks", counted_blocks)
    evaluations = solve(X, 3, sample=sample).evaluations
    passes = sum(computed) / (3 * len(X))
    assert passes <= evaluations < passes * (3 if sample else 1.02)


def test_stops_at_the_target():
    result = solve(GLASS, 6, target=215)
    assert result.objective <= 215 < result.improvements[-2, 1]
    assert result.evaluations == result.improvements[-1, 0]


def test_an_expired_time_limit_still_gives_a_clustering():
    result = solve(GLASS, 6, time_limit=1e-9)
    assert len(set(result.labels)) == 6
    assert result.evaluations < 10


@pytest.mark.parametrize("sample", [None, 10])
def test_a_warm_start_is_cheap_and_no_worse(sample):
    X = load_dataset("cmc").X
    previous, cold = solve(X[:-50], 3).centers, solve(X[50:], 3, sample=sample)
    warm = solve(X[50:], 3, init=previous, iterations=1, sample=sample)
    assert warm.history[0] == near(sicd(X[50:], previous))
    assert warm.objective == pytest.approx(cold.objective, rel=1e-4)
    assert warm.evaluations < cold.evaluations / 10


@pytest.mark.parametrize("init", [np.zeros((3, 4)), np.full((3, 4), 1e30), IRIS[[0, 0, 0]]])
def test_recovers_from_a_start_with_empty_clusters(init):
    assert solve(IRIS, 3, init=init).objective == near(BEST_KNOWN["iris"])


def test_a_step_is_vardi_and_zhangs():
    X, centers = IRIS.round(), IRIS.round()[[0, 60, 120]]  # many rows lie under each center
    costs, moves, gains = Rows(Problem(X, 3)).step(centers[None])
    assert costs[0] == near(sicd(X, centers))
    labels = cdist(X, centers).argmin(axis=1)
    assert 0 < gains[0] <= costs[0] - sicd(X, centers + moves[0])
    for j, center in enumerate(centers):
        gaps = X[labels == j] - center
        lengths = np.linalg.norm(gaps, axis=1)
        away = lengths > 0
        pull = (gaps[away] / lengths[away, None]).sum(axis=0)
        share = max(0, 1 - (~away).sum() / np.linalg.norm(pull))
        assert moves[0, j] == pytest.approx(share * pull / (1 / lengths[away]).sum(), abs=1e-9)


def test_a_sample_estimates_the_cost_of_other_centers():
    rng = np.random.default_rng(0)
    X = rng.standard_cauchy((50_000, 2))
    sample = Rows(Problem(X, 4)).sample(X[:4], 4000, rng)
    assert len(sample.X) <= 4000
    assert sample.step(X[None, 4:8])[0][0] == pytest.approx(sicd(X, X[4:8]), rel=0.03)


def test_samples_come_close_to_the_full_search():
    X, _ = make_blobs(20_000, 5, centers=12, cluster_std=3, random_state=0)
    sampled, full = solve(X, 5), solve(X, 5, sample=None, restarts=1)
    assert sampled.objective < full.objective * 1.001
    assert sampled.evaluations < full.evaluations


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("outlier", [False, True])
def test_samples_find_a_tiny_far_cluster(seed, outlier):
    X = np.random.default_rng(seed).normal(size=(200_000, 4))
    X[:5] += 4000  # 10% of the cost, and a uniform sample would miss them nine times in ten
    X[5] *= 1e12 if outlier else 1
    labels = solve(X, 4, seed=seed, iterations=10).labels
    assert np.flatnonzero(labels == labels[0]).tolist() == [0, 1, 2, 3, 4]
