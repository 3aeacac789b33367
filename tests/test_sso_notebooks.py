"""The SSO notebooks at a tiny budget, against direct runs, made-up runs and the printed numbers."""

from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import papermill
import pytest
from scipy.stats import ttest_1samp

from swarmclust import load_dataset, sicd, solve
from swarmclust.algorithms import PRESETS
from swarmclust.algorithms.sso import SocialSpider
from swarmclust.experiment.catalogue import paper_profile
from swarmclust.files import DATA, NOTEBOOKS
from swarmclust.metrics import measure
from swarmclust.problem import Problem
from swarmclust.report import named_data, page
from swarmclust.report.published import published
from swarmclust.report.study import Study
from swarmclust.report.verdicts import paired_leads

PATHS = sorted((NOTEBOOKS / "sso").glob("*.ipynb"))
TINY = {"seeds": 2, "budget": 0.02}  # 6 of SSO's 300 iterations


@pytest.fixture
def sso(notebook, monkeypatch):
    """Runs the notebook whose name holds `part`, with those of the parameters that it has."""
    monkeypatch.setattr(page, "publish_display_data", lambda *_: None)
    monkeypatch.setattr(Study, "figure", lambda *_: None)

    def run(part, **parameters):
        (name,) = (path.stem for path in PATHS if part in path.stem)
        chosen = {key: x for key, x in (TINY | parameters).items() if key in paper_profile(name)}
        return notebook(name, **chosen)

    return run


@pytest.fixture
def made_up(monkeypatch):
    """Lets Iris stand in for every dataset, and overwrites columns of the runs."""

    def overwrite(**columns):
        monkeypatch.setattr(Study, "run", lambda *a, **kw: real(*a, **kw).assign(**columns))

    iris, real = load_dataset("iris"), Study.run
    monkeypatch.setattr(named_data, "load", lambda name: (replace(iris, name=name), ""))
    return overwrite


def direct(name, seed, iterations=6, algorithm="sso", **settings):
    data = load_dataset(name)
    return solve(data.X, data.k, algorithm, seed, iterations, **settings)


def scores(name, results):
    data = load_dataset(name)
    return pd.DataFrame(measure(data.X, r.centers, r.labels, data.labels) for r in results)


def saved(found, suffix=""):
    study = found["study"]
    return pd.read_csv(study.folder / f"{study.name}{suffix}.csv", dtype={"paper": str})


def stated(found, *kinds):
    return [claim for claim in found["study"].record["claims"] if claim["kind"] in kinds]


def verdicts(found, *kinds):
    return [claim["verdict"] for claim in stated(found, *kinds)]


def test_table1_differs_only_in_the_attributes_of_glass(sso):
    table = saved(sso("table01"))
    assert Counter(table["verdict"]) == {"reproduced": 14, "not available": 3, "differs": 1}
    row = table.query("verdict == 'differs'").iloc[0]
    assert list(row[:5]) == ["Glass", "features", "10", 9, -1]


@pytest.mark.parametrize(("suffix", "preset"), [("", None), ("_literal", "literal")])
def test_table2_describes_the_run_with_the_lowest_sicd(sso, suffix, preset):
    runs = scores("glass", [direct("glass", seed, preset=preset) for seed in (5, 6, 7)])
    runs = runs[["sicd", "cosine", "f_measure", "accuracy", "plain_accuracy"]]
    table = saved(sso("table02", datasets="glass", seeds=3, first_seed=5), suffix)
    assert list(table["ours"]) == pytest.approx(list(runs.loc[runs["sicd"].idxmin()]))
    assert list(table["average"]) == pytest.approx(list(runs.mean()))
    assert list(table["SD"]) == pytest.approx(list(runs.std()))
    assert list(table["paper"][:4]) == ["213.23", "0.9948", "0.8238", "86.5264"]
    assert table["verdict"][1] == "not comparable"


def test_table3_reads_from_a_history_what_shorter_runs_give(sso):
    seed = min(range(2), key=lambda seed: direct("wine", seed).objective)
    shorter = [direct("wine", seed, count).objective for count in range(1, 7)]
    assert list(saved(sso("table03", datasets="wine"))["ours"]) == pytest.approx(shorter, rel=1e-5)


def test_table4_keeps_the_labels_that_manhattan_distance_gave(sso):
    results = [direct("glass", seed, distance="manhattan") for seed in range(4)]
    best = scores("glass", [min(results, key=lambda result: result.fitness)]).iloc[0]
    table = saved(sso("table04", datasets="glass", seeds=4)).query("distance == 'Manhattan'")
    assert list(table["paper"]) == ["84.4444", "0.9949"]
    assert list(table["ours"]) == pytest.approx([best["accuracy"], best["cosine"]])


def test_table5_compares_sizes_in_any_order_and_averages_with_the_bound(sso):
    found = sso("table05", datasets="ruspini,cancer,vowel")
    sizes = saved(found, "_sizes")
    assert list(sizes["verdict"]) == ["reproduced", "not published", "not available"]
    assert sizes["ours"][0] == "23, 20, 17, 15"
    assert list(saved(found)["verdict"][:3]) == ["impossible", "impossible", "not comparable"]


def test_table6_fits_ten_rows_of_each_class_and_scores_all_rows(sso):
    found, data = sso("table06", samples=3), load_dataset("ruspini")
    class_of = dict(zip(map(tuple, data.X), data.labels, strict=True))
    samples = [found["sample"](number).X for number in range(3)]
    for rows in samples:
        assert Counter(class_of[row] for row in set(map(tuple, rows))) == dict.fromkeys(
            range(4), 10
        )
    assert len({rows.tobytes() for rows in samples}) == 3

    values = [sicd(data.X, solve(rows, 4, "sso", 0, 6).centers) for rows in samples]
    table = saved(found).query("protocol == 'cross-validation'")
    assert list(table["ours"]) == pytest.approx([np.mean(values), min(values), max(values)])
    assert {*table["verdict"], *table["paper vs bound"]} == {"not comparable"}
    assert set(table["paper's SD"]) == {11.27}
    average, best, worst = saved(found, "_inter_cluster")["ours"][-3:]
    assert best > average > worst > 0

    shuffled = found["shuffle"](3)
    assert dict(zip(map(tuple, shuffled.X), shuffled.labels, strict=True)) == class_of
    assert shuffled.checksum != data.checksum


def test_table8_picks_the_best_run_by_its_sicd_and_not_by_its_accuracy(sso, made_up):
    made_up(objective=[2.0, 1.0], accuracy=[90.0, 80.0])
    row = saved(sso("table08", datasets="wine", algorithms="pso")).iloc[0]
    assert list(row[["paper", "ours", "average", "paper's SD"]]) == ["81.2734", 80, 85, 1.59]


def test_table9_runs_ilssokc_at_the_chosen_interval(sso):
    values = [direct("glass", seed, 6, "ilssokc", every=2).objective for seed in range(2)]
    table = saved(sso("table09", datasets="glass", algorithms="ilssokc", every=2))
    assert list(table["ours"]) == pytest.approx([np.mean(values), min(values)])


@pytest.mark.parametrize(("part", "own"), [("table07", "sso"), ("table09", "ilssokc")])
@pytest.mark.parametrize(
    ("ours", "literal", "expected"),
    [(90, 110, ["holds", "does not hold"]), (100, 90, ["does not hold", "holds"])],
)
def test_a_main_claim_follows_each_readings_own_runs(
    sso, made_up, part, own, ours, literal, expected
):
    def objective(runs):
        value = np.where(runs["settings"].str.contains("mean_cluster"), literal, ours)
        return np.where(runs["algorithm"] == own, value, 100) + runs["seed"] / 10

    made_up(objective=objective)
    main = stated(sso(part, datasets="iris,glass,vowel,wine", seeds=10, budget=0.001), "main")
    assert len(main) == {"table07": 2, "table09": 4}[part]
    for pair in zip(main[::2], main[1::2], strict=True):
        assert [claim["reading"] for claim in pair] == ["ours", "literal"]
        assert [claim["verdict"] for claim in pair] == expected


@pytest.mark.parametrize(
    ("part", "metric", "favored"),
    [
        ("table02", "accuracy", "iterations == 6"),
        ("table04", "accuracy", "distance == 'euclidean'"),
        ("table08", "accuracy", "algorithm == 'ssokc'"),
        ("figure04", "accuracy", "tp <= 0.7"),
        ("table11", "cpu_seconds", "algorithm == 'issokc'"),
    ],
)
@pytest.mark.parametrize(("gain", "expected"), [(5, "holds"), (-5, "does not hold")])
def test_a_claim_of_a_higher_value_points_upward(
    sso, made_up, part, metric, favored, gain, expected
):
    made_up(**{metric: lambda runs: 80 + gain * runs.eval(favored) + runs["seed"] / 10})
    assert verdicts(sso(part), "secondary")[0] == expected


@pytest.mark.parametrize(
    ("fall", "falls", "flat"),
    [(0.009, "does not hold", "holds"), (0.011, "holds", "does not hold")],
)
def test_a_fall_counts_from_a_hundredth_of_a_percent(sso, made_up, fall, falls, flat):
    for part, step, expected in [("table03", 1, falls), ("figure05", 6, flat)]:
        history = np.where(np.arange(21) <= step, 100, 100 - fall)
        made_up(history=lambda runs, history=history: [history] * len(runs))
        assert verdicts(sso(part, seeds=10), "secondary") == [expected]


def test_the_paired_test_is_scipys():
    rng, outcomes = np.random.default_rng(0), set()
    for shift in np.linspace(-0.03, 0.03, 31):
        before = rng.uniform(100, 200, 8)
        after = before * rng.normal(1 + shift, 0.02, 8)
        test = ttest_1samp(after / before, 1)
        expected = "tie" if test.pvalue >= 0.05 else "win" if test.statistic < 0 else "loss"
        runs = pd.DataFrame({"dataset": "wine", "before": before, "after": after})
        assert paired_leads(runs, "after", "before")["wine"] == expected
        outcomes.add(expected)
    assert len(outcomes) == 3


def test_table10_follows_the_code(sso, monkeypatch):
    assert Counter(saved(sso("table10"))["verdict"]) == {"reproduced": 17, "not a parameter": 2}
    monkeypatch.setitem(PRESETS["sso-paper"], "sso", {"tp": 0.5})
    assert list(saved(sso("table10")).query("verdict == 'differs'")["ours"]) == ["0.5"]


def test_table11_takes_ratios_of_the_least_times(sso, made_up):
    cost = {"sso": 1, "issokc": 3, "ilssokc": 0.5}
    made_up(cpu_seconds=lambda r: r["algorithm"].map(cost) * r["iterations"] + 7 * r["seed"])
    table = saved(sso("table11"))
    assert list(table["our ratio"]) == [1] * 6 + [3] * 6 + [0.5] * 6
    assert table["paper's ratio"][6] == pytest.approx(43.96 / 22.09)


def test_the_colony_is_drawn_with_the_step_that_the_run_takes_next(sso):
    found, data = sso("colony", seed=1, iteration=2), load_dataset("iris")
    problem = Problem(data.X, data.k)
    after = next(islice(SocialSpider().search(problem, np.random.default_rng(1)), 3, None))
    shown, roles = found["shown"], found["roles"]
    drawn = np.array([[found["places"](s, c)[1] for c in range(3)] for s in range(50)])
    moved = drawn.clip(problem.lower[shown], problem.upper[shown])
    same = np.isclose(moved, after.spiders[..., shown]).all(axis=(1, 2))
    assert 50 - same.sum() <= len(roles["dominant male"])  # each may replace one spider
    assert sorted(np.concatenate(list(roles.values()))) == list(range(50))


def test_figure4_takes_its_parameters_as_papermill_passes_them(tmp_path):
    parameters = {"tps": "0.25,0.75", "agents": 20, "dataset": "wine", "out": str(tmp_path)}
    source = NOTEBOOKS / "sso" / "sso_figure04_tp.ipynb"
    papermill.execute_notebook(source, tmp_path / "x.ipynb", parameters | TINY, progress_bar=False)
    stem = tmp_path / "figures" / "sso_figure04_tp_values"
    table, latex = pd.read_csv(f"{stem}.csv"), stem.with_suffix(".tex").read_text()
    for row, tp in enumerate([0.25, 0.75]):
        values = [direct("wine", seed, tp=tp, agents=20).objective for seed in range(2)]
        assert table["average SICD"][row] == pytest.approx(np.mean(values))
        assert f"\n{tp} &" in latex
    assert "agents = 20" in latex


def test_figure5s_long_runs_pass_through_the_usual_result(sso):
    table = saved(sso("figure05"), "_values")
    for column, count in [("SICD after 300", 6), ("SICD after 1000", 20)]:
        expected = [direct("wine", seed, count).objective for seed in range(2)]
        assert list(table[column]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("part", "evidence"),
    [
        ("table01", ["below 1,908", "none of Tables"]),  # 4 × 36²/4 + 2 × floor(35²/4)
        ("table04", ["0.9949 against 0.9948"]),
        ("table05", ["91.597, and 16,287.63 / 178 is 91.504"]),
        ("table07", ["PSO has 96 against 97"]),
        ("table08", ["47.66 misplaced"]),  # and not SSO's 81.6479, which is 49 rows
        ("table09", ["95.14 against 95.45", "16,291 against 16,294"]),
    ],
)
def test_the_errata_follow_from_the_print_and_need_no_run(sso, part, evidence):
    found = sso(part, datasets="vowel")
    for erratum, numbers in zip(stated(found, "erratum"), evidence, strict=True):
        assert numbers in erratum["evidence"]
        assert ("Forsati" in erratum["whose"]) == ("IKIBCO" in erratum["claim"])
    assert set(verdicts(found, "main", "secondary")) <= {"not tested"}


def test_the_audit_gets_every_printed_value_and_can_tell_which_are_repeated(sso):
    tables = {}
    for number in range(2, 10):
        record = sso(f"table{number:02}", seeds=1, samples=1, budget=0.001)["study"].record
        tables[number] = pd.DataFrame(record["values"][f"SSO Table {number}"])
    counts = {number: len(table) for number, table in tables.items()}
    assert counts == {2: 16, 3: 24, 4: 20, 5: 8, 6: 18, 7: 36, 8: 20, 9: 48}

    rows = pd.concat(tables.values()).fillna({"detail": ""})
    assert (rows["ours"].isna() == (rows["dataset"] == "vowel")).all()
    keys = ["dataset", "algorithm", "metric", "statistic", "detail"]
    assert rows[keys].notna().all(axis=None)
    printed = rows["paper"].str.replace(",", "").astype(float).groupby([rows[key] for key in keys])
    assert (printed.max() - printed.min() < 1).all()  # Table 7 cuts off the decimals
    assert printed.size()["wine", "sso", "sicd", "best", ""] == 4  # Tables 2, 3, 5 and 7


def test_the_quoted_algorithms_are_columns_of_their_table():
    quoted = pd.read_csv(DATA / "published" / "sso_quoted.csv")
    assert set(published("sso_table09")["algorithm"]) - set(quoted["algorithm"]) == {
        "issokc",
        "ilssokc",
    }


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_file_without_classes_tests_no_claim(sso, tmp_path, path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
    rows.to_csv(tmp_path / "mine.csv", index=False)
    mine = f"{tmp_path / 'mine.csv'}(k=3)"
    found = sso(path.stem, dataset=mine, datasets=mine, algorithms="kmeans", samples=2)
    assert found["study"].record["finished"]
    assert set(verdicts(found, "main", "secondary")) <= {"not tested"}
    assert not any(found["study"].record["values"].values())


@pytest.mark.parametrize("part", ["table07", "table08", "table09"])
def test_other_settings_of_an_algorithm_get_their_own_rows_and_stay_out_of_the_audit(sso, part):
    name = "ilssokc" if part == "table09" else "sso"
    alone = sso(part, datasets="glass", algorithms=name)
    ours, audited = saved(alone)["ours"].tolist(), alone["study"].record["values"]
    both = sso(part, datasets="glass", algorithms=f"{name},{name}(agents=4)")
    table = saved(both).set_index("algorithm")
    assert table.loc[[name.upper()], "ours"].tolist() == ours
    assert table.loc[[f"{name.upper()} (agents=4)"], "ours"].tolist() != ours
    assert both["study"].record["values"] == audited


def test_the_tables_of_parameters_and_times_follow_written_settings(sso):
    assert sso("table10", algorithms="sso(tp=0.25)")["settings"]["sso(tp=0.25)"]["tp"] == 0.25
    times = sso("table11", dataset="iris", algorithms="sso,pso(agents=4)", lengths="50,100")
    table = saved(times).set_index("algorithm")
    assert table.loc["pso(agents=4)†", "evaluations"].tolist() == [8, 12]
