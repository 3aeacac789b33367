"""The rule for a printed number, and the test of a claim."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swarmclust import load_dataset, solve
from swarmclust.report.tables import beside_paper
from swarmclust.report.verdicts import judge, lead, leads, overall

SAMPLE = np.linspace(100, 129, 30)  # its median is 114.5


def test_an_average_has_the_prediction_range_of_ten_new_runs():
    found = judge(SAMPLE, "average", "114.5", "sicd")
    expected = stats.t.interval(0.95, 29, 114.5, SAMPLE.std(ddof=1) * (1 / 10 + 1 / 30) ** 0.5)
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("statistic", "printed", "verdict"),
    [
        ("average", "107.85", "reproduced"),  # the range starts at 107.93, less 0.1%
        ("average", "107.80", "worse than published"),
        ("average", "107", "reproduced"),  # which may be a truncated 107.99
        ("average", "121.30", "better than published"),
        ("best", "99.95", "reproduced"),
        ("best", "99.00", "beyond our 30 runs"),
        ("best", "114.55", "reproduced"),
        ("best", "115.00", "better than published"),
        ("worst", "114.00", "worse than published"),
        ("worst", "129.00", "reproduced"),
        ("worst", "130.00", "beyond our 30 runs"),
        ("best", None, "not published"),
    ],
)
def test_verdicts_on_an_objective(statistic, printed, verdict):
    assert judge(SAMPLE, statistic, printed, "sicd").verdict == verdict


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("92.5", "reproduced"), ("93.5", "beyond our 3 runs"), ("88.5", "better than published")],
)
def test_a_higher_accuracy_is_better_and_the_best_run_is_not_picked_by_it(printed, verdict):
    found = judge([90, 92, 80], "best", printed, "accuracy")
    assert (found.ours, found.verdict) == (90, verdict)


def test_one_run_or_none_gives_no_verdict():
    assert judge([5.0], "average", "5.0", "sicd").verdict == "not tested"
    assert judge([], "average", "5.0", "sicd").verdict == "not available"


def test_the_rule_seldom_objects_to_an_algorithms_own_runs():
    data, rng = load_dataset("glass"), np.random.default_rng(0)
    pool = [solve(data.X, data.k, "kmeans", seed).objective for seed in range(200)]
    for statistic, of in {"average": np.mean, "best": np.min, "worst": np.max}.items():
        draws = [rng.choice(pool, 40, replace=False) for _ in range(300)]
        found = [judge(np.sort(d[:30]), statistic, f"{of(d[30:]):.2f}", "sicd") for d in draws]
        assert np.mean(["than published" in f.verdict for f in found]) < 0.08


def test_a_value_below_the_bound_is_never_reproduced_and_other_draws_are_not_compared():
    runs = pd.DataFrame(
        {"dataset": ["wine"] * 2 + ["art1"] * 2, "objective": [16292.2, 16292.3, 516, 517]}
    ).assign(algorithm="sso", evaluations=1)
    paper = pd.DataFrame(
        {"dataset": ["wine", "art1", "vowel"], "printed": ["16,287", "516.5", "150,000"]}
    ).assign(algorithm="sso", value=1.0)
    table = beside_paper(runs, paper, ["wine", "art1", "vowel"], ["average"])
    assert table["verdict"].tolist() == ["impossible", "not comparable", "not available"]
    assert table["difference"][0] == pytest.approx(5.25)


def test_a_lead_is_welchs_test():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(200):
        own, rival = rng.normal(10, 1, 6), rng.normal(rng.uniform(7, 13), 2, 9)
        test = stats.ttest_ind(own, rival, equal_var=False)
        expected = "tie" if test.pvalue >= 0.05 else "win" if test.statistic < 0 else "loss"
        assert lead(own, rival) == expected
        seen.add(expected)
    assert len(seen) == 3


def test_runs_that_all_agree_tie_only_if_they_are_close():
    assert lead([100, 100], [100.001, 100.001]) == "tie"
    assert lead([100, 100], [100.1, 100.1]) == "win"
    assert lead([100], [200]) is None


def test_a_win_needs_every_rival_beaten():
    scores = {"a": (1, 2, 3), "b": (1, 1, 3), "c": (2, 1, 3), "d": (1, 2)}
    rows = [(d, "xyz"[i], v) for d, found in scores.items() for i, v in enumerate(found)] * 2
    runs = pd.DataFrame(rows, columns=["dataset", "algorithm", "objective"])
    assert leads(runs, "x", ["y", "z"]).to_dict() == {"a": "win", "b": "tie", "c": "loss"}
    assert leads(runs, "z", ["x", "y"], higher=True).tolist() == ["win"] * 3


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        (["win", "win", "win", "tie"], "holds"),
        (["win", "win", "tie", "tie"], "holds in part"),
        (["win", "win", "win", "loss"], "holds in part"),
        (["tie", "loss"], "does not hold"),
        (["win", None], "not tested"),
    ],
)
def test_a_claim_over_datasets(outcomes, verdict):
    assert overall(outcomes) == verdict


def test_with_few_seeds_no_verdict_rests_on_a_tie():
    assert overall(["tie", "tie"], few_seeds=True) == "undecided"
    assert overall(["win", "win", "tie"], few_seeds=True) == "undecided"
    assert overall(["win", "loss", "tie"], few_seeds=True) == "holds in part"
    assert overall(["loss", "loss"], few_seeds=True) == "does not hold"
