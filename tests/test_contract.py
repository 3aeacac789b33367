"""What every algorithm promises, whatever it does inside."""

import numpy as np
import pytest

from swarmclust import load_dataset, sicd, solve
from swarmclust.algorithms import ALGORITHMS, PRESETS

IRIS = load_dataset("iris").X
VARIANTS = [
    *((name, {}) for name in ALGORITHMS),
    *((name, {"preset": preset}) for preset, names in PRESETS.items() for name in names),
    ("sso", {"distance": "manhattan"}),
    ("aco", {"local_search": "random"}),
    ("kmeans", {"restart": True}),
    ("goa", {"social": "wrapped", "warm_start": 5}),
    ("sso", {"vibration": 2, "decay": True, "start": "box"}),
    ("pso", {"start": "box"}),
]
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=VARIANTS, ids=lambda v: "-".join([v[0], *map(str, v[1].values())]))
def run(request):
    name, variant = request.param

    def checked(X, k, **settings):
        sweeps = {"max_sweeps": 2} if name in ("goa-ls", "ls") and not variant else {}
        budget = {} if "max_evaluations" in settings else {"iterations": 6}
        result = solve(X, k, name, **variant | sweeps | budget | settings)
        data = np.asarray(X, dtype=float).reshape(len(X), -1)
        assert result.centers.shape == (k, data.shape[1])
        assert sorted(set(result.labels)) == list(range(k))
        own = np.sqrt(((data - result.centers[result.labels]) ** 2).sum(axis=1))
        assert result.objective == pytest.approx(own.sum(), rel=1e-12, abs=0)
        assert (result.history[1:] <= result.history[:-1]).all()
        return result

    checked.name = name
    checked.nearest = name != "aco" and variant not in (
        {"preset": "goa-paper"},
        {"distance": "manhattan"},
    )
    return checked


def test_seed_alone_decides_and_nothing_outside_is_touched(run):
    X, state = IRIS.copy(), repr(np.random.get_state())  # noqa: NPY002
    first, again, other = run(X, 3, seed=1), run(X, 3, seed=1), run(X, 3, seed=2)
    assert np.array_equal(first.centers, again.centers)
    assert np.array_equal(first.history, again.history)
    assert not np.array_equal(first.history, other.history)
    assert np.array_equal(X, IRIS)
    assert X.flags.writeable
    assert repr(np.random.get_state()) == state  # noqa: NPY002
    if run.nearest:
        assert first.objective == pytest.approx(sicd(X, first.centers), rel=1e-12)


@pytest.mark.parametrize("cap", [1, 2, 7, 50, 333, 1500])
def test_max_evaluations_is_never_passed(run, cap):
    assert 1 <= run(IRIS, 3, max_evaluations=cap).evaluations <= cap


@pytest.mark.parametrize("agents", [4, 5, 100])
def test_population_sizes(run, agents):
    run(IRIS, 3, agents=agents)


@pytest.mark.parametrize(
    ("X", "k"),
    [
        ([0, 0, 5, 9], 3),
        ([[0.0], [1.0]], 1),  # every center between the two rows is equally fit
        ([[2.0, 2.0]] * 5, 1),
        ([[1.0, 2.0]], 1),
        (np.c_[IRIS[::5], np.full(30, 7.0)], 3),
        (np.repeat(np.eye(4), [40, 1, 1, 1], axis=0), 4),
        (IRIS[::5] * 1e60, 3),
        (IRIS[::5] * 1e-60, 3),
        (IRIS[::5] + 1e9, 3),
        (np.r_[IRIS[:20], IRIS[50:70] + 1e9], 3),
    ],
    ids="repeats equally-fit one-point one-row constant rare huge tiny offset far-apart".split(),  # noqa: SIM905
)
def test_awkward_data(run, X, k):
    run(X, k)


def test_target_stops_at_the_first_solution_that_good(run):
    full = run(IRIS, 3, iterations=12)
    target = full.objective * 1.5
    early = run(IRIS, 3, iterations=12, target=target)
    assert early.objective <= target
    assert early.evaluations < full.evaluations


def test_init_is_used_and_untouched(run):
    start = load_dataset("iris").X[[7, 78, 112]]  # the best three rows
    result = run(IRIS, 3, init=start, iterations=2)
    assert np.array_equal(start, IRIS[[7, 78, 112]])
    assert result.objective < 104  # most cold starts are far above this after two iterations


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"X": [[0, 1], [np.nan, 2], [3, 4]]}, r"NaN at index \[1, 0\]"),
        ({"X": [[0, 1], [1, -np.inf], [3, 4]]}, "infinity"),
        ({"X": [0, 0, -0.0, 5], "k": 3}, "more than the 2 distinct rows"),
        ({"X": [["a"], ["b"]]}, "real numbers"),
        ({"X": np.zeros((0, 2))}, "non-empty"),
        ({"X": [[1, 0], [1, 1e-160], [1, 3e-160]]}, "too little to square"),
        ({"k": 0}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"agnets": 5}, "Unknown parameter 'agnets'. Did you mean 'agents'"),
        ({"agents": 0}, "agents must be"),
        ({"agents": 10**9}, "agents must be"),
        ({"iterations": 0}, "iterations must be"),
        ({"max_evaluations": -1}, "max_evaluations must be"),
        ({"target": np.nan}, "target must be"),
        ({"init": np.zeros((5, 5))}, "init must have shape"),
        ({"preset": "literl"}, "Did you mean 'literal'"),
    ],
)
@pytest.mark.parametrize("name", ALGORITHMS)
def test_bad_input_names_its_cause(name, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        solve(**{"X": IRIS, "k": 2, "algorithm": name} | arguments)


def test_misspelled_names():
    with pytest.raises(ValueError, match="Did you mean 'goa-ls'"):
        solve(IRIS, 3, "goals")
    with pytest.raises(ValueError, match="Did you mean 'manhattan'"):
        solve(IRIS, 3, "sso", distance="manhatan")
    with pytest.raises(ValueError, match="tp must be a finite number from 0 to 1"):
        solve(IRIS, 3, "sso", tp=7)


def test_an_algorithm_that_scores_only_nan_fails():
    class Lost:
        def search(self, problem, rng):
            problem.cost(np.full((4, 3, 4), np.nan))

    with pytest.raises(ValueError, match="free of NaN"):
        solve(IRIS, 3, Lost)
