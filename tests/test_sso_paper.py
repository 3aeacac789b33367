"""The logic behind the SSO paper's notebooks, against direct runs and the printed numbers."""

from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from swarmclust import load_dataset, sicd, solve
from swarmclust.algorithms import PRESETS
from swarmclust.algorithms.sso import SocialSpider
from swarmclust.metrics import measure
from swarmclust.papers import sso, sso_claims, sso_protocols, sso_settings
from swarmclust.papers import sso_consistency as in_print
from swarmclust.papers.sso_colony import Snapshot
from swarmclust.papers.sso_findings import findings
from swarmclust.papers.sso_protocols import derived
from swarmclust.problem import Problem
from swarmclust.report.study import Study
from swarmclust.report.tables import beside_paper, with_bound


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    out = tmp_path_factory.mktemp("sso")
    return lambda *names, seeds=2: Study("test", out, datasets=names, seeds=seeds, budget=0.02)


def direct(name, seed, iterations=6, **settings):
    """The run that a study with a budget of 0.02 makes."""
    data = load_dataset(name)
    return solve(data.X, data.k, "sso", seed, iterations, **settings)


def test_table1_differs_only_in_the_attributes_of_glass(make):
    table = sso.table1(make(*sso.covered(1)))
    assert Counter(table["verdict"]) == {"reproduced": 14, "not available": 3, "not reproduced": 1}
    assert findings(table) == "Not reproduced: Glass (features)."


def test_table2_describes_the_run_with_the_lowest_sicd(make):
    data, results = load_dataset("glass"), [direct("glass", seed) for seed in range(3)]
    scores = pd.DataFrame(measure(data.X, r.centers, r.labels, data.labels) for r in results)
    table = sso.table2(make("glass", seeds=3)).set_index("statistic")
    for column, expected in [("ours", scores.loc[scores["sicd"].idxmin()]), ("sd", scores.std())]:
        assert list(table[column]) == pytest.approx(list(expected[table.index]))
    assert table["bound"].dropna().index.tolist() == ["sicd"]


def test_the_best_run_is_not_picked_by_its_accuracy():
    scores = {"objective": [2, 1], "accuracy": [90, 80], "evaluations": 5}
    runs = pd.DataFrame({"dataset": "wine", "algorithm": "sso"} | scores)
    assert sso.best_run(runs, ["accuracy"]).loc[0, ["ours", "average"]].tolist() == [80, 85]


def test_findings_tell_an_unreachable_value_from_a_truncated_one():
    ours = pd.DataFrame({"algorithm": ["pso", "ikibco", "kpso"], "ours": 96.66})
    paper = pd.concat([sso.printed(7), sso.printed(9)])
    text = findings(
        with_bound(beside_paper(ours.assign(dataset="iris", statistic="best"), paper, ["iris"]))
    )
    assert text.startswith("Not reproduced: Iris (PSO†, IKIBCO†). In 1 of these 2 cases")  # 95.10
    assert "In 1 of the 2, ours agrees" in text  # 96


def test_table3_reads_from_a_history_what_shorter_runs_give(make):
    seed = min(range(2), key=lambda seed: direct("wine", seed).objective)
    shorter = [direct("wine", seed, count).objective for count in range(1, 7)]
    assert list(sso.table3(make("wine"))["ours"]) == pytest.approx(shorter, rel=1e-5)


def test_table4_keeps_the_labels_that_manhattan_distance_gave(make):
    data = load_dataset("glass")
    results = [direct("glass", seed, distance="manhattan") for seed in range(2)]
    best = min(results, key=lambda result: result.fitness)
    row = sso.table4(make("glass")).query("distance == 'Manhattan'").iloc[0]
    assert row["paper"] == "84.4444"
    assert row["ours"] == measure(data.X, best.centers, best.labels, data.labels)["accuracy"]


def test_cluster_sizes_agree_in_any_order(make):
    table = sso.cluster_sizes(make("ruspini", "cancer", "vowel"))
    assert list(table["verdict"]) == ["reproduced", "not published", "not available"]
    assert table["ours"][0] == "23, 20, 17, 15"


def test_a_shuffle_keeps_each_row_with_its_class():
    data, shuffled = load_dataset("ruspini"), derived("ruspini/shuffle-3")
    assert sorted(np.c_[shuffled.X, shuffled.labels].tolist()) == sorted(
        np.c_[data.X, data.labels].tolist()
    )
    others = data, derived("ruspini/shuffle-4"), derived("ruspini/shuffle-3")
    assert [other.checksum == shuffled.checksum for other in others] == [False, False, True]


def test_folds_leave_each_row_out_once_and_are_stratified():
    data = load_dataset("ruspini")
    folds = [derived(f"ruspini/fold-2-{fold}") for fold in range(10)]
    kept = Counter(tuple(row) for fold in folds for row in fold.X)
    assert kept == {tuple(row): 9 for row in data.X}
    assert {len(fold.X) for fold in folds} == {67, 68}
    for fold in folds:
        assert np.abs(np.bincount(fold.labels) - 0.9 * np.bincount(data.labels)).max() < 1


@pytest.mark.parametrize("name", ["ruspini", "ruspini/fold-1-10", "ruspini/shuffle--1", "x/fold-1"])
def test_a_malformed_name_is_refused(name):
    with pytest.raises(ValueError, match="is not like"):
        derived(name)


def test_table6_scores_cross_validation_on_all_rows(make):
    runs, X = sso_protocols.runs(make("ruspini"), "ruspini"), load_dataset("ruspini").X
    folds = [(derived(f"ruspini/fold-{r}-{f}"), r) for r in range(2) for f in range(10)]
    scores = [sicd(X, solve(fold.X, 4, "sso", seed, 6).centers) for fold, seed in folds]
    table = sso_protocols.table6(runs, "ruspini").query("protocol == 'cross-validation'")
    assert list(table["ours"]) == pytest.approx([np.mean(scores), min(scores), max(scores)])
    assert set(table["paper vs bound"]) == {"not comparable"}
    assert set(table["paper's SD"]) == {"11.27"}
    average, best, worst = sso_protocols.table6(runs, "ruspini", "inter_cluster")["ours"][-3:]
    assert best > average > worst > 0


def test_table10_follows_the_code(monkeypatch):
    assert Counter(sso_settings.table10()["verdict"]) == {"reproduced": 17, "not a parameter": 2}
    monkeypatch.setitem(PRESETS["sso-paper"], "sso", {"tp": 0.5})
    assert list(sso_settings.table10().query("verdict == 'not reproduced'")["ours"]) == ["0.5"]


def test_table11_takes_ratios_of_the_least_times(make, monkeypatch):
    study, cost = make("iris"), {"sso": 1, "issokc": 3, "ilssokc": 0.5}

    def timed(methods, _):
        rows = [
            (m.algorithm, m.variant, cost[m.algorithm] * m.settings["iterations"] + delay, 1)
            for m in methods
            for delay in (7, 0)
        ]
        return pd.DataFrame(rows, columns=["algorithm", "variant", "cpu_seconds", "evaluations"])

    monkeypatch.setattr(study, "run", timed)
    table = sso_settings.table11(study, "iris")
    assert list(table["our ratio"]) == [1] * 6 + [3] * 6 + [0.5] * 6
    assert table["paper's ratio"][6] == pytest.approx(43.96 / 22.09)
    assert sso_claims.table11(table, "iris")[0].holds is True
    cost["ilssokc"] = 4
    assert sso_claims.table11(sso_settings.table11(study, "iris"), "iris")[0].holds is False


def test_a_snapshot_holds_the_step_that_the_run_takes_next():
    data = load_dataset("iris")
    state, problem = Snapshot.take(data, seed=1, iteration=2), Problem(data.X, data.k)
    after = next(islice(SocialSpider().search(problem, np.random.default_rng(1)), 3, None))
    steps = np.array([state.causes(spider).sum(axis=0) for spider in range(50)])
    moved = problem.clip(state.colony.spiders + steps.reshape(50, 3, 4))
    same = np.isclose(moved, after.spiders).all(axis=(1, 2))
    assert 50 - same.sum() <= len(state.roles["dominant male"])  # each may replace one spider
    assert sorted(np.concatenate(list(state.roles.values()))) == list(range(50))
    assert not state.repelled(state.clearest("female"))


def test_long_runs_pass_through_the_usual_result(make):
    runs = sso.long_runs(make("wine"), "wine")
    for column, count in [("usual", 6), ("final", 20)]:
        expected = [direct("wine", seed, count).objective for seed in range(2)]
        assert list(runs[column]) == pytest.approx(expected, rel=1e-5)
    assert sso_claims.figure5(runs.assign(fall=0.009))[0].holds is True
    assert sso_claims.figure5(runs.assign(fall=0.011))[0].holds is False


@pytest.mark.parametrize(
    ("metric", "wine", "ties", "holds"),
    [
        ("sicd", [1, 2], False, True),
        ("sicd", [1, 5], False, False),  # a lead of 1, with a standard error of 2
        ("sicd", [1, 5], True, True),
        ("sicd", [1, 9], True, False),  # the best run wins, but the average loses
        ("sicd", [4, 4], False, False),
        ("sicd", [4, 4 + 1e-9], True, True),
        ("accuracy", [1, 3], True, False),
        ("accuracy", [8, 9], False, True),
    ],
)
def test_a_lead_is_judged_by_averages_in_the_metrics_direction(metric, wine, ties, holds):
    runs = pd.DataFrame({"dataset": "wine", "method": list("aabc"), metric: [*wine, 4, 4]})
    assert sso_claims.leads("", "", runs, ["wine"], metric, ["a"], ties).holds is holds
    with_gap = sso_claims.leads("", "", runs, ["wine", "vowel"], metric, ["a"], ties)
    assert with_gap.holds is (None if holds else False)


@pytest.mark.parametrize(("ratio", "holds"), [(0.9, True), (1.004, True), (1.1, False)])
def test_eq_13_is_as_good_unless_it_is_worse(make, monkeypatch, ratio, holds):
    study = make("iris")

    def run(methods, names, **_):
        rows = [
            (name, "sso", m.variant, 100 * (ratio if "fitness" in m.settings else 1))
            for m in methods
            for name in names
        ]
        return pd.DataFrame(rows, columns=["dataset", "algorithm", "variant", "objective"])

    monkeypatch.setattr(study, "run", run)
    (claim,) = (claim for claim in sso_claims.table2(study) if "Eq. 13" in claim.text)
    assert claim.holds is holds


def test_the_inconsistencies_follow_from_the_printed_numbers():
    expected = {
        in_print.glass_attributes(): "below 1,908",  # 4 × 36²/4 + 2 × floor(35²/4)
        in_print.all_reported(): "table: Cancer.",
        in_print.average_is_share(): "on: Wine, 91.597 against 16,287.63/178 = 91.504.",
        in_print.lowest_in_print(7, "sso"): "Lower: Iris best, PSO 96 against 97.",
        in_print.lowest_in_print(9, "ilssokc"): "Wine average, ISSOKC 16,291 against 16,294.",
        in_print.whole_errors(): "47.66 misplaced",
        in_print.attainable(9): "Iris 95.10 to 96.29",
    }
    for claim, evidence in expected.items():
        assert claim.holds is False
        assert evidence in claim.evidence
    assert in_print.whole_errors("wine", "sso").holds  # 49 rows


def test_the_audit_gets_every_printed_sicd_and_no_other(make):
    rows = sso_claims.objective_rows(make(*sso.covered(1), "thyroid", seeds=1))
    counts = {2: 4, 3: 24, 5: 4, 6: 9, 7: 36, 9: 48}
    assert Counter(rows["item"]) == {f"SSO Table {n}": count for n, count in counts.items()}
    assert not rows.duplicated(["item", "dataset", "algorithm", "statistic"]).any()
    assert (rows["ours"].isna() == (rows["dataset"] == "vowel")).all()
    assert not (rows["ours"] < rows["bound"]).any()
    assert rows[["paper", "bound", "paper vs bound"]].notna().all(axis=None)


def test_without_runs_only_the_printed_numbers_are_judged(make):
    empty = make("vowel")
    some, none = sso_claims.claims(make("wine", "ruspini", seeds=1)), sso_claims.claims(empty)
    assert [claim.text for claim in some] == [claim.text for claim in none]
    assert {claim.holds for claim in none if claim not in some} == {None}
    assert set(sso_claims.objective_rows(empty)["verdict"]) == {"not available"}
    assert sso_claims.objective_rows(make("thyroid")).empty
