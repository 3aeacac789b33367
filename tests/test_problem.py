"""What `Problem` shows a user's algorithm, and what that algorithm cannot break."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from swarmclust import Problem, SwarmClustering, friedman, load_dataset, sicd, solve
from swarmclust.algorithms import ALGORITHMS

IRIS = load_dataset("iris").X


def algorithm(search):
    return type("Own", (), {"search": staticmethod(search)})


def test_the_manual_lists_every_public_member():
    manual = (Path(__file__).parents[1] / "docs/your-algorithm.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", manual, re.MULTILINE))
    shown = {name for name in dir(Problem(IRIS, 3)) if not name.startswith("_")}
    assert shown <= set(re.findall(r"`(\w+)", first_cells))


def test_changing_the_best_in_place_leaves_the_stored_one():
    def search(problem, rng):
        problem.cost(problem.points(5, rng))
        while True:
            trial = problem.best
            trial += rng.normal(0, 0.3, trial.shape)
            problem.cost(trial[None])
            yield

    result = solve(IRIS, 3, algorithm(search))
    assert result.objective == pytest.approx(result.history[-1], rel=1e-12)


def test_nothing_that_it_hands_out_can_be_changed():
    problem = Problem(IRIS, 3, init=IRIS[:3])
    problem.answer = IRIS[:3]
    for name in ("X", "lower", "upper", "span", "init", "answer"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(problem, name)[0] = 0
    for name in ("best", "best_cost", "evaluations", "remaining", "iteration", "progress"):
        with pytest.raises(AttributeError):
            setattr(problem, name, 0)


def test_it_keeps_no_reference_to_a_callers_array():
    X, centers = IRIS.copy(), IRIS[[0, 60, 140]].copy()
    problem = Problem(X, 3, init=centers)
    problem.cost(centers[None])
    problem.answer = centers
    X[:], centers[:] = 0, 0
    assert np.array_equal(problem.X, IRIS)
    for kept in (problem.best, problem.answer, problem.init):
        assert np.array_equal(kept, IRIS[[0, 60, 140]])


@pytest.mark.parametrize("prepaid", [0, 4, 10])
def test_kept_solutions_count_once_and_within_the_budget(prepaid):
    def search(problem, rng):
        while True:
            centers = problem.points(10, rng)
            problem.spend(prepaid)
            problem.keep(centers, sicd(IRIS, centers))
            yield

    assert solve(IRIS, 3, algorithm(search), iterations=99).evaluations == 1000
    assert 20 <= solve(IRIS, 3, algorithm(search), max_evaluations=25).evaluations <= 25


def test_a_nan_among_kept_costs_does_not_hide_the_best():
    problem = Problem(IRIS, 3)
    problem.keep([IRIS[:3], IRIS[3:6]], [np.nan, 7])
    assert problem.best_cost == 7


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Problem(IRIS, 0), "k must be"),
        (lambda: Problem([[np.nan]], 1), "NaN"),
        (lambda: Problem(IRIS, 3).cost(IRIS[:3]), r"\(agents, 3, 4\)"),
        (lambda: Problem(IRIS, 3).partition_cost([[3] * 150]), "from 0 to 2"),
        (lambda: Problem(IRIS, 3).partition_cost([0] * 150), r"\(agents, 150\)"),
        (lambda: Problem(IRIS, 3).keep([IRIS[:3]], [1, 2]), "1 costs"),
        (lambda: Problem(IRIS, 3).spend(-1), "Cannot spend"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_lists_are_accepted():
    problem = Problem([0, 2, 10], 2)
    assert problem.cost([[[0], [10]]]) == pytest.approx([2])
    assert problem.partition_cost([[0, 1, 1]]) == pytest.approx([8])
    assert problem.clip([[[-1], [11]]]).tolist() == [[[0], [10]]]


def test_friedman_takes_arrays_lists_and_dicts():
    from scipy.stats import friedmanchisquare

    values = np.random.default_rng(0).random((6, 3))
    expected = friedmanchisquare(*values.T).pvalue
    for table in (values, values.tolist(), dict(zip("abc", values.T.tolist(), strict=True))):
        assert friedman(table).pvalue == pytest.approx(expected)


@pytest.mark.parametrize(
    "settings",
    [{"algorithm": name} for name in ALGORITHMS]
    + [
        {"algorithm": "pso", "preset": "goa-paper"},
        {"algorithm": "sso", "algorithm_params": {"distance": "manhattan"}},
    ],
    ids=str,
)
def test_the_estimator_agrees_with_itself(settings):
    model = SwarmClustering(3, max_evaluations=300, **settings).fit(IRIS)
    assert np.array_equal(model.labels_, model.predict(IRIS))
    own = np.linalg.norm(IRIS - model.cluster_centers_[model.labels_], axis=1).sum()
    assert model.objective_ == -model.score(IRIS) == pytest.approx(own, rel=1e-12)


@pytest.mark.parametrize("start", [None, "points", "box"])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_built_in_reports_the_start_that_it_used(name, start, monkeypatch):
    scored, cost = [], Problem.cost
    monkeypatch.setattr(Problem, "cost", lambda p, z: scored.append(z.copy()) or cost(p, z))
    result = solve(IRIS, 3, name, max_evaluations=200, start=start)
    if name in ("aco", "ega", "kmedian"):
        assert result.start == "own"
        assert result.objective == solve(IRIS, 3, name, max_evaluations=200).objective
    else:
        assert result.start == (start or ("box" if name.startswith("goa") else "points"))
        on_rows = all(center in IRIS.tolist() for center in scored[0][-1].tolist())
        assert on_rows == (result.start == "points")


@pytest.mark.parametrize(
    ("draw", "start", "used"),
    [
        (lambda p, rng: p.population(5, rng), None, "points"),
        (lambda p, rng: p.population(5, rng), "box", "box"),
        (lambda p, rng: p.population(5, rng, "box"), "points", "points"),
        (lambda p, rng: p.sample(5, rng), "points", "box"),
        (lambda p, rng: np.r_[p.sample(5, rng), p.points(5, rng)], "box", "own"),
        (lambda p, rng: rng.uniform(p.lower, p.upper, (5, 3, 4)), "points", "own"),
    ],
)
def test_a_users_start_is_judged_by_its_first_draws(draw, start, used):
    def search(problem, rng):
        problem.cost(draw(problem, rng))
        problem.cost(problem.points(1, rng))  # a scout is no start

    for own in (algorithm(search), algorithm(search)()):
        assert solve(IRIS, 3, own, start=start).start == used
        with pytest.raises(ValueError, match="Did you mean 'points'"):
            solve(IRIS, 3, own, start="point")


THREADS = """
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from threadpoolctl import threadpool_info
from swarmclust import solve

def show():
    print({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"})

class Waits:
    def __init__(self):
        self.inside, self.may_end = Event(), Event()

    def search(self, problem, rng):
        self.inside.set()
        self.may_end.wait(20)
        show()
        return [0]

show()
with ThreadPoolExecutor(2) as pool:
    runs = {}
    for waits in (Waits(), Waits()):
        runs[waits] = pool.submit(solve, [0, 1], 1, waits)
        waits.inside.wait(20)
    for waits, run in runs.items():  # the first one in is the first one out
        waits.may_end.set()
        run.result()
show()
"""


def test_overlapping_runs_use_one_blas_thread_and_restore_the_setting():
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    output = subprocess.check_output([sys.executable, "-c", THREADS], env=environment, text=True)
    before, first, second, after = output.splitlines()
    if before != "{2}":
        pytest.skip("BLAS does not run two threads here.")
    assert (first, second, after) == ("{1}", "{1}", "{2}")
