"""The exact objective and the batched kernel, against plain loops."""

import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmclust import Problem, sicd
from swarmclust.kernel import Kernel
from swarmclust.problem import Scoring


def by_loop(X, centers, scoring):
    def distance(a, b):
        return math.dist(a, b) if scoring.distance == "euclidean" else sum(abs(a - b))

    labels = np.array([np.argmin([distance(x, z) for z in centers]) for x in X])
    clusters = [X[labels == j] for j in range(len(centers))]
    if not all(map(len, clusters)):
        return math.inf
    if scoring.centers == "mean":
        centers = [cluster.mean(axis=0) for cluster in clusters]
    within = [[distance(x, z) for x in rows] for rows, z in zip(clusters, centers, strict=True)]
    if scoring.fitness == "mean_cluster":
        return np.mean([np.mean(each) for each in within])
    return sum(map(sum, within))


SCORINGS = [
    Scoring(),
    Scoring(centers="mean"),
    Scoring(fitness="mean_cluster"),
    Scoring(distance="manhattan"),
]


@settings(derandomize=True, deadline=None, max_examples=120, database=None)
@given(
    st.integers(0, 10**6),
    st.integers(5, 60),
    st.integers(1, 5),
    st.integers(1, 5),
    st.sampled_from([(1, 0), (1e-30, 0), (1e30, 0), (1, 1e6)]),
    st.sampled_from(SCORINGS),
)
def test_population_cost_equals_a_plain_loop(seed, rows, features, k, units, scoring):
    rng, (scale, offset) = np.random.default_rng(seed), units
    X = rng.normal(size=(rows, features)) * scale + offset
    Z = rng.normal(size=(4, k, features)) * scale + offset
    expected = [by_loop(X, centers, scoring) for centers in Z]
    np.testing.assert_allclose(Problem(X, k, scoring).cost(Z), expected, rtol=1e-7)
    nearest = [sum(min(math.dist(x, z) for z in centers) for x in X) for centers in Z]
    np.testing.assert_allclose(sicd(X, Z), nearest, rtol=1e-12)
    assert sicd(X, Z[0]) == pytest.approx(nearest[0], rel=1e-12)


@pytest.mark.parametrize("scoring", SCORINGS)
def test_blocks_add_up_and_a_cluster_in_the_last_block_counts(scoring):
    rng = np.random.default_rng(0)
    X = np.r_[rng.normal(size=(1500, 2)), [[50, 50]]]
    Z = rng.normal(size=(100, 3, 2))
    Z[0, 2], Z[1, 2], Z[2, 2] = (49, 49), (-99, -99), Z[2, 0]  # the last row only; none; a twin
    costs = Problem(X, 3, scoring).cost(Z)[:4]
    np.testing.assert_allclose(costs, [by_loop(X, z, scoring) for z in Z[:4]], rtol=1e-8)
    assert np.isinf(costs).tolist() == [False, True, True, False]


def test_tight_clusters_far_apart_keep_their_precision():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3)) + np.repeat([0, 1e9], 30)[:, None]
    Z = X[[0, 59]] + rng.normal(size=(5, 2, 3))
    np.testing.assert_allclose(Problem(X, 2).cost(Z), sicd(X, Z), rtol=1e-9)


def test_memory_does_not_grow_with_agents_times_rows():
    rng = np.random.default_rng(0)
    X, Z = rng.random((40_000, 3)), rng.random((200, 5, 3))  # all distances would take 320 MB
    problem = Problem(X, 5)
    tracemalloc.start()
    problem.cost(Z), sicd(X, Z)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6


def test_sicd_refuses_centers_of_another_width():
    with pytest.raises(ValueError, match=r"shape \(k, 2\)"):
        sicd(np.zeros((4, 2)), np.zeros((2, 3)))


def test_solving_imports_no_notebook_or_plotting_library():
    code = (
        "import sys, swarmclust as s; s.solve(s.load_dataset('iris').X, 3, 'sso', iterations=1);"
        "print({'matplotlib', 'papermill', 'pandas', 'IPython', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def blobs(rng, spread, features=4):
    """Six clusters of 100 rows. One is a point to float32, and a third of the rows repeat."""
    middles = rng.normal(size=(6, 1, features)) * 3
    X = middles + rng.normal(size=(6, 100, features)) * spread
    X[0] = middles[0] + 1e-7 * rng.normal(size=(100, features))
    X[:, 67:] = X[:, :33]
    return X.reshape(-1, features), middles[:, 0]


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e8), (1e9, 0), (1e-9, 0), (1e25, 0)])
@pytest.mark.parametrize("spread", [1, 0.4, 1e-2, 1e-6])
@pytest.mark.parametrize("features", [2, 60, 300])
def test_float32_never_hides_or_blurs_a_new_best(scale, offset, spread, features):
    rng = np.random.default_rng(0)
    X, middles = blobs(rng, spread, features)
    X, middles = X * scale + offset, middles * scale + offset
    problem, lowest = Problem(X, 6), math.inf
    for nudge in np.geomspace(1e-1, 1e-8, 15):  # one agent closes in, while the rest stay wide
        Z = middles + rng.normal(size=(40, 6, features)) * scale * 0.3
        Z[0] = middles + nudge * scale
        exact, costs = sicd(X, Z), problem.cost(Z)
        valid = np.isfinite(costs)
        lowest = min(lowest, exact[valid].min())
        assert problem.best_cost == pytest.approx(lowest, rel=2e-6)  # as float64 on a point
        np.testing.assert_allclose(costs[valid], exact[valid], rtol=2e-4)


def test_only_cost_uses_float32_and_only_far_from_the_best():
    rng = np.random.default_rng(0)
    X, middles = blobs(rng, spread=1)
    Z = middles + rng.normal(size=(40, 6, 4)) * 0.3
    problem = Problem(X, 6)
    for _ in range(2):
        errors = abs(problem.cost(Z) / sicd(X, Z) - 1)
    assert errors[sicd(X, Z).argmin()] < 1e-12
    assert 1e-8 < np.median(errors) < 1e-4
    np.testing.assert_allclose(problem.function(Z.reshape(40, -1)), sicd(X, Z), rtol=1e-12)
    Z[1] = 1e30  # too large for float32
    assert problem.cost(Z)[1] == math.inf


def test_a_sum_that_float32_puts_too_low_does_not_hide_the_true_best():
    rng = np.random.default_rng(0)
    X, middles = blobs(rng, spread=1)
    problem = Problem(X, 6)
    problem.cost(middles[None] + 1)  # float32 needs a best; this is worse than all that follow
    Z = middles + rng.normal(size=(40, 6, 4)) * 0.3
    Z[:2] = middles
    Z[0, 0, 0] += 2e-3  # costs 0.2, but float32 sees no distance to the cluster that is a point
    while sicd(X, Z[1]) < sicd(X, middles) + 0.1:  # costs half as much, and float32 sees it
        Z[1, 2, 0] += 1e-3
    exact, costs = sicd(X, Z), problem.cost(Z)
    assert exact.argmin() == 1
    np.testing.assert_array_equal(problem.best, Z[1])
    np.testing.assert_allclose(costs[:2], exact[:2], rtol=1e-8)
    assert np.median(1 - costs / exact) > 1e-8  # the rest stayed float32, even below the old best


def test_a_swarm_that_gathers_and_scatters_by_turns_is_scored_once(monkeypatch):
    rng = np.random.default_rng(0)
    X, middles = blobs(rng, spread=1)
    problem, scored, sums = Problem(X, 6), [], Kernel._sums

    def watched(kernel, centers, columns, counts):
        scored.append((len(centers), columns.dtype.name))
        return sums(kernel, centers, columns, counts)

    monkeypatch.setattr(Kernel, "_sums", watched)
    for scatter in [0, 0.3] * 5:
        problem.cost(middles + rng.normal(size=(40, 6, 4)) * scatter)
    assert scored[-6:] == [(40, "float64"), (40, "float32")] * 3
