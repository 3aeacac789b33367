"""The GOA notebooks, run in this process: on made-up runs, or on real ones at a tiny budget."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from swarmclust import load_dataset, sicd, solve
from swarmclust.bounds.certificate import bundled
from swarmclust.experiment.grid import Method, run_grid
from swarmclust.files import DATA, NOTEBOOKS
from swarmclust.report import page
from swarmclust.report.published import published, published_centers
from swarmclust.report.study import Study
from swarmclust.report.tables import after_sweeps, best_of_ten

ORDER = ["k-nm-pso", "aco", "abc", "pso", "ega", "goa-ls"]
BEST_ROW = {
    "iris": 96.6572,
    "wine": 16464.6643651,
    "thyroid": 1895.4,
    "cmc": 5533.1554,
    "glass": 210.007073,
}
PRINTED = published("goa_table03").set_index(["dataset", "algorithm", "statistic"])["value"]
WITH_CLAIMS = ["table03", "table11", "table12", "figure03", "figure04"]
LOWEST, IMPROVES, OPTIMAL, FIRST = "a lower SSE", "search improves", "local minima", "ranks first"


class Executed(dict):
    """A notebook's variables after its last cell."""

    def csv(self, name):
        return pd.read_csv(self["study"].folder / f"goa_{name}.csv")

    def claims(self, *kinds):
        return [claim for claim in self["study"].record["claims"] if claim["kind"] in kinds]

    def verdicts(self, words):
        found = self.claims("main", "secondary")
        return {claim["reading"]: claim["verdict"] for claim in found if words in claim["claim"]}


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs a notebook with these parameters. Its figures are kept, and not rendered."""

    def execute(name, **parameters):
        (path,) = (NOTEBOOKS / "goa").glob(f"goa_{name}*.ipynb")
        found = Executed(figures=[])
        monkeypatch.setattr(page, "publish_display_data", lambda *_: None)
        monkeypatch.setattr(Study, "figure", lambda _, figure, *__: found["figures"].append(figure))
        for cell in json.loads(path.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), found)
                if "parameters" in cell["metadata"].get("tags", ()):
                    found.update(parameters, out=tmp_path)
        assert found["study"].record["finished"]
        return found

    return execute


@pytest.fixture
def make_up(monkeypatch):
    """Makes runs end at `objective(dataset, algorithm, seed)`, with the other stages as factors."""

    def make_up(objective, swarm=1.0, sweep=1.0, free=1.0, centers=lambda *_: None):
        def run(study, methods):
            rows = []
            for name, method, seed in product(study.data, methods, study.seeds):
                end = objective(name, method.algorithm, seed)
                if method.preset is None and method.algorithm != "goa-ls":
                    end *= free
                row = {"dataset": name, "algorithm": method.algorithm, "seed": seed}
                row |= {"objective": end, "history": [9 * end, swarm * end, sweep * end, end]}
                rows.append(row | {"spent": [1, 2, 3, 4], "centers": centers(name, seed)})
            same = {"variant": "", "evaluations": 4, "iterations": 1}
            return pd.DataFrame(rows).assign(settings='{"iterations": 1}', **same)

        monkeypatch.setattr(Study, "run", run)

    return make_up


def winning(name, algorithm, seed):
    behind = ORDER[::-1].index(algorithm)
    return bundled(name).upper * (1 + behind * (20 + seed % 10) / 2000)


def losing(name, algorithm, seed):
    return bundled(name).upper * (2 + seed / 10 if algorithm == "goa-ls" else 1)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    # Half a unit in the Best row's last place; Glass's centers have only five digits.
    [("iris", 5e-5), ("wine", 1e-7), ("thyroid", 0.05), ("cmc", 5e-8), ("glass", 1e-4)],
)
def test_printed_centers_give_the_best_row(name, tolerance):
    assert PRINTED[name, "goa-ls", "best"] == BEST_ROW[name]
    cost = sicd(load_dataset(name).X, published_centers(name))
    assert cost == pytest.approx(BEST_ROW[name], abs=tolerance)


def test_a_printed_glass_center_lies_outside_the_data():
    assert (published_centers("glass") > load_dataset("glass").X.max(axis=0)).sum() == 1


def test_table_3_is_whole_and_quotes_its_five_rivals():
    assert PRINTED.index.is_unique
    assert PRINTED.count() == 7 * 6 * 3
    quoted = pd.read_csv(DATA / "published" / "goa_quoted.csv")
    assert set(quoted["algorithm"]) == set(PRINTED.index.unique("algorithm")) - {"goa-ls"}


@pytest.mark.parametrize("name", ["iris", "wine", "thyroid", "cmc"])
def test_goa_ls_is_as_good_as_the_best_row(name):
    data = load_dataset(name)
    runs = (solve(data.X, data.k, "goa-ls", seed, iterations=1000) for seed in range(3))
    assert any(run.objective <= BEST_ROW[name] for run in runs)


@pytest.mark.parametrize("agents", [2, 20])
def test_a_run_holds_the_swarm_alone_and_the_single_sweep(agents, tmp_path):
    def runs(*method, **settings):
        method = Method(*method, agents=agents, iterations=60, **settings)
        return run_grid([load_dataset("iris"), load_dataset("art2")], [method], [0, 1], tmp_path)

    # With c = 0 all agents jump to the target, so that Step 5 ends the swarm early.
    for settings, early in ({}, False), ({"c_max": 0, "c_min": 0}, True):
        full = runs("goa-ls", **settings)
        assert (full["iterations"] < 60).all() == early
        real = {0: runs("goa", **settings), 1: runs("goa-ls", "literal", **settings), 1000: full}
        for sweeps, expected in real.items():
            found = after_sweeps(full, sweeps)
            assert found["objective"].tolist() == pytest.approx(expected["objective"], rel=1e-10)
            assert found["evaluations"].tolist() == expected["evaluations"].tolist()
    assert after_sweeps(full[:0], 1).empty


@pytest.mark.parametrize(
    ("seeds", "bests"),
    [(range(5, 30), {"seeds 5-14": 5, "seeds 15-24": 15}), (range(3), {"seeds 0-2": 0}), ([], {})],
)
def test_seeds_fall_into_whole_sets_of_ten(seeds, bests):
    runs = pd.DataFrame({"seed": seeds, "objective": seeds, "dataset": "d", "algorithm": "a"})
    assert {which: grid.loc["d", "a"] for which, grid in best_of_ten(runs).items()} == bests


def test_only_cmc_class_sizes_differ_from_table_1(execute):
    notebook = execute("table01")
    wrong = notebook.csv("table01_datasets").query("verdict != 'reproduced'")
    assert wrong.iloc[:, [0, 2, 3]].values.tolist() == [["CMC", "629, 334, 510", "629, 333, 511"]]
    assert len(notebook.claims("erratum")) == 1


def test_table_2_follows_the_code(execute, monkeypatch):
    def differing():
        return execute("table02")["table"].query("verdict != 'reproduced'")["parameter"].tolist()

    assert differing() == ["runs"]
    usual = Method.parameters
    monkeypatch.setattr(Method, "parameters", lambda m: usual(m) | {"agents": 101, "c_min": 1e-5})
    assert differing() == ["N", "c_min", "runs"]


def test_step_lengths(execute):
    steps = execute("figure01")["steps"]
    assert steps["δ"][0] == 0.48679
    assert steps["δ/Δ"][[10, 25, 50]].tolist() == pytest.approx([0.743, 0.163, 0], abs=5e-4)


def test_every_box_of_the_flow_chart_is_entered_and_left(execute):
    chart = execute("figure02")
    boxes, steps, questions = chart["boxes"], chart["steps"], chart["questions"]
    assert sorted([*steps, *questions, "end"]) == sorted(boxes)
    entered = {*steps.values(), *(end for exits in questions.values() for end in exits.values())}
    assert entered == set(boxes) - {"start"}


def test_runs_equal_to_the_printed_best_rows_give_tables_11_and_12(execute, make_up):
    make_up(lambda name, algorithm, seed: PRINTED[name, algorithm, "best"] + seed)
    eleven = execute("table11")
    assert eleven["table"]["verdict"].tolist() == ["reproduced"] * 10
    ours, again = eleven["table"]["from our runs"], eleven["table"]["from printed Table 3"]
    assert ours.tolist() == pytest.approx(again)
    assert eleven["ranks"]["chi-squared"][:2].tolist() == pytest.approx([22.465116, 31.528926])
    assert not eleven.claims("erratum")

    twelve = execute("table12")
    table = twelve.csv("table12_conover")
    assert table["swapped"].tolist() == pytest.approx(table["paper"], abs=1e-5)
    assert table["our runs"].tolist() == pytest.approx(table["textbook"])
    assert table.query("verdict != 'reproduced'").iloc[:, :2].values.tolist() == [
        ["EGA†", "K-NM-PSO†"]
    ]
    assert {claim["verdict"] for claim in twelve.claims("secondary")} == {"holds"}
    assert len(twelve.claims("erratum")) == 1


def test_a_significant_pair_in_the_other_order_is_not_reproduced(execute, make_up):
    make_up(losing)
    table = execute("table12")["table"].query("algorithm == 'goa-ls'")
    assert (table["our runs"] < 0.05).all()
    assert set(table["verdict"]) == {"differs"}


def test_the_printed_table_3_is_checked_whatever_runs(execute):
    notebook = execute("table03", datasets="vowel")  # which tests cannot have
    art1, glass = notebook.claims("erratum")
    assert "Art1" in art1["claim"]
    assert "K-NM-PSO 208.95, ABC 208.91, PSO 202.92" in glass["evidence"]
    assert notebook["close"].index[~notebook["close"]].tolist() == ["art2"]
    draws = notebook["draws"]
    assert draws["in range"].tolist() == [False, True, True, True]
    # Nearly round clusters: a distance is Rayleigh, with mean σ√(π/2); a mean's error is σ/√150.
    assert draws["average"][0] == pytest.approx(600 * np.sqrt(0.5 * np.pi / 2), rel=0.015)
    assert draws["average"][1] == pytest.approx(np.sqrt(0.5 / 150), rel=0.08)


def test_the_best_runs_centers_stand_beside_their_partners(execute, make_up):
    printed = published_centers("iris")
    centers = [printed + 1, printed[[2, 0, 1]] + 1e-4]
    make_up(lambda name, algorithm, seed: 99.0 - seed, centers=lambda name, seed: centers[seed])
    notebook = execute("table04", datasets="iris", seeds=2)
    row = notebook.csv("table04_centers").set_index("feature").loc["petal_length"]
    assert row[["paper 2", "ours 2"]].tolist() == pytest.approx([5.62972778, 5.62982778])
    row = notebook.csv("table04-10_centers_distances").iloc[0]
    assert (row["farthest pair"], row["rows in another cluster"]) == (pytest.approx(2e-4), 0)
    assert notebook["matches"].to_dict() == {"unsquared": 5, "squared": 0}


@pytest.mark.parametrize("name", ["table03", "table12", "figure03", "figure04"])
def test_a_reversed_comparison_reverses_each_claim(name, execute, make_up):
    def verdicts():
        claims = execute(name, seeds=10).claims("main", "secondary")
        return {claim["verdict"] for claim in claims if "differ" not in claim["claim"]}

    make_up(winning, swarm=1.1)
    assert verdicts() == {"holds"}
    make_up(losing)
    assert verdicts() == {"does not hold"}


def test_friedmans_test_finds_a_difference_only_where_there_is_one(execute, make_up):
    for objective, verdict in (losing, "holds"), (lambda *_: 1.0, "does not hold"):
        make_up(objective)
        assert execute("table11").verdicts("differ") == {"ours": verdict}


def test_a_tie_is_no_win(execute, make_up):
    make_up(lambda name, *_: bundled(name).upper, swarm=1.00005)
    for name, words in ("table03", LOWEST), ("table12", FIRST), ("figure03", IMPROVES):
        assert set(execute(name, seeds=10).verdicts(words).values()) == {"does not hold"}
    assert execute("figure04", seeds=10).verdicts("mean rank") == {"ours": "does not hold"}


@pytest.mark.parametrize(
    ("change", "reading"), [({"sweep": 1.1}, "literal"), ({"free": 0.9}, "free baselines")]
)
def test_each_reading_is_judged_on_its_own_runs(change, reading, execute, make_up):
    make_up(winning, swarm=1.1, **change)
    found = execute("figure03", seeds=10)
    for verdicts in (
        execute("table03", seeds=10).verdicts(LOWEST),
        execute("table12", seeds=10).verdicts(FIRST),
        found.verdicts(IMPROVES),
        found.verdicts(OPTIMAL),
    ):
        assert verdicts == {r: "does not hold" if r == reading else "holds" for r in verdicts}
        assert {"ours", "literal"} <= set(verdicts)


def test_a_rank_that_depends_on_the_seeds_holds_in_part(execute, make_up):
    make_up(lambda name, algorithm, seed: (winning if seed < 20 else losing)(name, algorithm, seed))
    assert execute("table12", seeds=30).verdicts(FIRST)["ours"] == "holds in part"
    assert execute("figure04", seeds=30).verdicts("mean rank")["ours"] == "holds in part"


def test_figure_3_draws_the_printed_values_and_figure_4_gives_them_no_dagger(execute, make_up):
    make_up(winning)
    iris, art1 = execute("figure03", datasets="iris,art1")["figures"][0].axes
    (dots,) = (line for line in iris.lines if line.get_label() == "printed average")
    drawn = bundled("iris").upper * (1 + dots.get_xdata() / 100)
    assert drawn == pytest.approx([PRINTED["iris", name, "average"] for name in ORDER])
    assert "printed average" not in art1.get_legend_handles_labels()[1]

    for figure in execute("figure04")["figures"]:
        for ax in figure.axes:
            names = "".join(text.get_text() for text in [*ax.texts, *ax.get_yticklabels()])
            assert ("†" in names) == ax.get_title().startswith("Our runs")


@pytest.mark.parametrize("datasets", ["vowel", "iris", "FILE,iris"])
def test_claims_are_not_tested_without_their_datasets(datasets, execute, tmp_path):
    file = tmp_path / "mine.csv"
    pd.DataFrame(np.random.default_rng(0).random((30, 2)), columns=["a", "b"]).to_csv(
        file, index=False
    )
    chosen = datasets.replace("FILE", f"{file}(k=2)")
    for name in [*WITH_CLAIMS, "table04"]:
        notebook = execute(name, datasets=chosen, seeds=1, budget=0.01)
        expected = set() if name == "table04" else {"not tested"}
        assert {claim["verdict"] for claim in notebook.claims("main", "secondary")} == expected


def test_table_3_keeps_other_algorithms_and_settings_apart(execute):
    algorithms = "kmeans,goa-ls(agents=5),goa-ls(agents=6)"
    notebook = execute("table03", datasets="iris", algorithms=algorithms, seeds=2, budget=0.01)
    ours = notebook.csv("table03_sse").query("statistic == 'worst'")["ours"].tolist()
    X = load_dataset("iris").X
    for agents, value in zip([5, 6], ours[1:], strict=True):
        runs = [solve(X, 3, "goa-ls", seed, 10, agents=agents).objective for seed in (0, 1)]
        assert value == pytest.approx(max(runs), rel=1e-12)
    assert notebook["study"].record["values"] == {"GOA Table 3": []}


def test_the_notebooks_share_their_runs(execute):
    used = {}
    for name in WITH_CLAIMS:
        runs = execute(name, datasets="iris", seeds=1, budget=0.01)["runs"]
        used[name] = dict(zip(runs["algorithm"], runs["settings"], strict=True))
    assert all(settings == used["table03"] for settings in used.values())
    held = [name for name, text in used["table03"].items() if "mean" in text]
    assert held == ["k-nm-pso", "abc", "pso"]
