"""The vectorized updates, against the papers' equations written as plain loops."""

import numpy as np
import pytest
from scipy.cluster.vq import kmeans2

from swarmclust import Problem, load_dataset, sicd, solve
from swarmclust.algorithms.aco import scattered
from swarmclust.algorithms.genetic import drop_extreme_point
from swarmclust.algorithms.goa import Grasshopper
from swarmclust.algorithms.local_search import PatternSearch, _Line, step_lengths
from swarmclust.algorithms.operators import roulette, roulettes, weights
from swarmclust.algorithms.sso import Colony, offspring
from swarmclust.objective import assign

IRIS, WINE = load_dataset("iris").X, load_dataset("wine").X


@pytest.mark.parametrize(("agents", "features", "scale"), [(5, 3, 1), (50, 40, 4), (8, 2, 300)])
@pytest.mark.parametrize("length", [1.5, 0.7])
def test_goa_forces_follow_equation_8(agents, features, scale, length):
    Z = np.random.default_rng(0).random((agents, 2, features)) * scale
    Z[1] = Z[0]
    expected = np.zeros_like(Z)
    for i in range(agents):
        for j in range(agents):
            gap = Z[j] - Z[i]
            s = 0.5 * np.exp(-abs(gap) / length) - np.exp(-abs(gap))
            expected[i] += s * gap / (np.linalg.norm(gap) + 1e-16)
    forces = Grasshopper(length=length).social_forces(Z, scale)
    np.testing.assert_allclose(forces, expected, atol=2e-6)


def test_step_lengths_fall_from_delta_to_zero():
    steps = step_lengths(0.48679, 50)
    assert steps[0] == 0.48679
    assert round(steps[25] / 0.48679, 3) == 0.163
    assert (np.diff(steps) < 0).all()
    assert steps[50] < 1e-15


def test_batched_sweep_equals_the_sequential_search():
    start, lower, upper = IRIS[[3, 60, 140]] + 0.013, IRIS.min(axis=0), IRIS.max(axis=0)
    z, rng, count = start.copy(), np.random.default_rng(4), 0

    def at(place, value):
        nonlocal count
        count += 1
        trial = z.copy()
        trial[place] = value
        trial = trial.clip(lower, upper)
        return sicd(IRIS, trial), trial[place]

    for place in np.ndindex(z.shape):
        steps, r = step_lengths(rng.random(), 50), 0
        while r < 50:
            old = z[place]
            cost, moved = min(at(place, old + steps[r]), at(place, old - steps[r]))
            if cost >= sicd(IRIS, z):
                r += 1
                continue
            farther_cost, farther = at(place, 2 * moved - old)
            z[place] = farther if farther_cost < cost else moved
            if farther_cost >= cost:
                break

    problem = Problem(IRIS, 3)
    problem.cost(start[None])
    list(PatternSearch(max_sweeps=1).sweeps(problem, np.random.default_rng(4)))
    np.testing.assert_allclose(problem.best, z, rtol=1e-12)
    assert problem.evaluations - 1 == count


def test_a_child_inherits_from_its_group_in_proportion_to_weight():
    # Females at 0, 1 and far away; a dominant male at 2; a weak male at 3.
    spiders = np.array([0.0, 1, 50, 2, 3])[:, None, None] * np.ones((1, 20_000))
    colony = Colony(spiders, np.array([0.0, 3, 0, 1, 4]), females=3)
    (child,) = offspring(colony, 400, np.random.default_rng(0))
    values, counts = np.unique(child, return_counts=True)
    assert values.tolist() == [0, 1, 2]
    np.testing.assert_allclose(counts / child.size, [1 / 2, 1 / 8, 3 / 8], atol=0.01)
    assert len(offspring(colony, 1, np.random.default_rng(0))) == 0


def test_weights_and_roulette():
    assert weights(np.array([1, 3, np.inf, 2])).tolist() == [1, 0, 0, 0.5]
    assert weights(np.array([2, np.inf, 2])).tolist() == [1, 0, 1]
    drawn = roulette(np.array([1.0, 0, 3, 0]), 20_000, np.random.default_rng(0))
    np.testing.assert_allclose(
        np.bincount(drawn, minlength=4) / 20_000, [0.25, 0, 0.75, 0], atol=0.01
    )


def test_roulettes_are_one_roulette_for_each_row():
    shares = np.random.default_rng(0).random((5, 8)).round() * [[1], [1e3], [1e-3], [1], [7]]
    together, rng = roulettes(shares, 100, np.random.default_rng(1)), np.random.default_rng(1)
    np.testing.assert_array_equal(together, [roulette(row, 100, rng) for row in shares])


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e9, 0), (1e-9, 0), (1, 1e8)])
def test_probes_along_a_coordinate_equal_the_exact_cost(k, scale, offset):
    X = np.tile(WINE, (20, 1)) * scale + offset  # more rows than one block holds
    problem = Problem(X, k)
    problem.cost(problem.clip(X[None, [0, 70, 150][:k]] + 0.1 * scale))
    others = np.full(len(X), np.inf)
    if k > 1:
        others = ((X[:, None] - problem.best[1:]) ** 2).sum(axis=2).min(axis=1)
    for feature in (0, 12):
        values = np.linspace(-2000, 2000, 60) * scale + offset  # some leave the box
        trials = np.repeat(problem.best[None], len(values), axis=0)
        trials[:, 0, feature] = values
        line = _Line(problem, (0, feature), others)
        costs = line.costs(line.clip(values))
        np.testing.assert_allclose(costs, sicd(X, problem.clip(trials)), rtol=1e-10)


def test_scattered_cells_have_the_stated_rate():
    hit = np.zeros((300, 300), dtype=bool)
    hit[scattered(hit.shape, 0.3, np.random.default_rng(0))] = True
    assert hit.mean() == pytest.approx(0.3, abs=0.005)


def test_ega_mutation_drops_the_farthest_member():
    X = np.random.default_rng(0).normal(size=(9000, 2))
    before = np.tile(X[:3], (20, 1, 1))
    after = drop_extreme_point(Problem(X, 3), before.copy(), np.random.default_rng(0))
    labels = assign(X, X[:3])
    for centers in after:
        (j,) = np.flatnonzero((centers != X[:3]).any(axis=1))
        members = X[labels == j]
        kept = np.delete(members, np.linalg.norm(members - X[j], axis=1).argmax(), axis=0)
        np.testing.assert_allclose(centers[j], kept.mean(axis=0))


def test_kmeans_agrees_with_scipy():
    start = WINE[[0, 70, 150]]
    expected, _ = kmeans2(WINE, start.copy(), iter=100, minit="matrix")
    np.testing.assert_allclose(solve(WINE, 3, "kmeans", init=start).centers, expected)


@pytest.mark.parametrize("budget", [{}, {"max_evaluations": 2000}])
def test_ssokc_ends_on_kmeans_even_when_that_is_worse(budget):
    result = solve(WINE, 3, "ssokc", **budget)
    assert result.objective == pytest.approx(16555.68, abs=0.01)  # EGA's worst in GOA Table 3
    assert result.history[-1] < 16400


def test_a_cap_leaves_the_local_search_its_share_and_shortens_the_schedule():
    swarm = solve(WINE, 3, "goa", max_evaluations=3000)
    both = solve(WINE, 3, "goa-ls", max_evaluations=6000)
    assert both.history[len(swarm.history) - 1] == swarm.history[-1]
    assert both.objective < swarm.objective
    seen = []
    solve(
        WINE,
        3,
        "goa",
        iterations=10_000,
        max_evaluations=3000,
        progress=lambda p: seen.append(p.progress),
    )
    assert seen[-1] > 0.98


def test_mean_centers_are_the_means_of_their_labels():
    result = solve(IRIS, 3, "pso", preset="goa-paper")
    means = [IRIS[result.labels == j].mean(axis=0) for j in range(3)]
    np.testing.assert_allclose(result.centers, means)
    assert result.objective == pytest.approx(97.22, abs=0.005)  # GOA Table 3
    assert (result.labels != assign(IRIS, result.centers)).any()


def test_another_fitness_is_reported_beside_the_objective():
    manhattan = solve(IRIS, 3, "sso", iterations=20, distance="manhattan")
    assert manhattan.fitness == pytest.approx(
        abs(IRIS[:, None] - manhattan.centers).sum(2).min(1).sum()
    )
    literal = solve(IRIS, 3, "sso", iterations=20, preset="literal")
    own = np.linalg.norm(IRIS - literal.centers[literal.labels], axis=1)
    assert literal.fitness == pytest.approx(
        np.mean([own[literal.labels == j].mean() for j in range(3)])
    )
    assert literal.fitness == pytest.approx(literal.history[-1])


@pytest.mark.parametrize("name", ["sso", "ssokc", "issokc", "ilssokc"])
def test_the_spiders_do_not_depend_on_the_units(name):
    usual = solve(IRIS, 3, name, iterations=30)
    for factor in (2.0**-10, 2.0**20):  # these round alike, so the whole path must repeat
        scaled = solve(IRIS * factor, 3, name, iterations=30)
        np.testing.assert_allclose(scaled.centers, usual.centers * factor, rtol=1e-12)


@pytest.mark.parametrize("name", ["iris", "wine", "glass"])
def test_a_goa_ls_run_contains_the_swarm_alone_and_the_single_sweep(name):
    data = load_dataset(name)
    full = solve(data.X, data.k, "goa-ls", iterations=60, max_sweeps=4)
    swarm = solve(data.X, data.k, "goa", iterations=60)
    one_sweep = solve(data.X, data.k, "goa-ls", iterations=60, max_sweeps=1)
    for step, part in enumerate((swarm, one_sweep), full.iterations):
        assert full.history[step] == pytest.approx(part.objective, rel=1e-10)
        assert full.spent[step] == part.evaluations


def test_a_warm_start_begins_at_the_best_kmeans_result_and_pays_for_it():
    cold, warm = (solve(IRIS, 3, "goa", iterations=1, warm_start=runs) for runs in (0, 50))
    assert warm.history[0] == pytest.approx(97.3259, abs=1e-4)  # EGA's worst in GOA Table 3
    assert warm.spent[0] >= cold.spent[0] + 3 * 50
