from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from swarmclust import load_dataset, sicd, solve
from swarmclust.bounds.certificate import bundled
from swarmclust.papers import (
    goa,
    goa_centers,
    goa_claims,
    goa_flow_chart,
    goa_ranks,
    goa_setup,
)
from swarmclust.report import plots
from swarmclust.report.published import published, published_centers
from swarmclust.report.study import Study

BEST_ROW = {
    "iris": 96.6572,
    "wine": 16464.6643651,
    "thyroid": 1895.4,
    "cmc": 5533.1554,
    "glass": 210.007073,
}


def tiny_study(out, datasets):
    return Study("test", out, datasets=datasets, seeds=2, goa_iterations=1000, budget=0.01)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return tiny_study(tmp_path_factory.mktemp("goa"), ["iris", "ruspini", "vowel", "art2"])


def runs_ending_at(objective):
    """Two made-up runs of each algorithm on each dataset; GOA-LS's swarm ended 10% higher."""
    runs = pd.MultiIndex.from_product(
        [goa.DATASETS, goa.ALGORITHMS, (0, 1)], names=["dataset", "algorithm", "seed"]
    ).to_frame(index=False)
    ends = [objective(*row) for row in runs.itertuples(index=False)]
    return runs.assign(
        objective=ends,
        evaluations=1,
        settings='{"iterations": 1}',
        history=[[2 * end, 1.1 * end, end] for end in ends],
    )


def claims_on(runs):
    return [
        *goa_claims.run_claims(runs),
        goa_claims.stability_claims(runs)[0],
        *goa_ranks.table11_claims(runs)[2:],
        *goa_ranks.table12_claims(runs)[1:],
    ]


@pytest.mark.parametrize(
    ("name", "tolerance"),
    # Half a unit in the Best row's last place; Glass's centers have only five digits.
    [("iris", 5e-5), ("wine", 1e-7), ("thyroid", 0.05), ("cmc", 5e-8), ("glass", 1e-4)],
)
def test_printed_centers_give_the_best_row(name, tolerance):
    cost = sicd(load_dataset(name).X, published_centers(name))
    assert cost == pytest.approx(BEST_ROW[name], abs=tolerance)
    row = goa_centers.rescored().set_index("dataset").loc[name]
    assert (row["Best row"], row["unsquared"]) == (BEST_ROW[name], cost)


def test_a_printed_glass_center_lies_outside_the_data():
    assert (published_centers("glass") > load_dataset("glass").X.max(axis=0)).sum() == 1


@pytest.mark.parametrize("name", ["iris", "wine", "thyroid", "cmc"])
def test_goa_ls_is_as_good_as_the_best_row(name):
    data = load_dataset(name)
    runs = (solve(data.X, data.k, "goa-ls", seed, iterations=1000) for seed in range(3))
    assert any(run.objective <= BEST_ROW[name] for run in runs)


def test_only_cmc_class_sizes_differ_from_table_1():
    table = goa_setup.table1()
    wrong = table.loc[table["verdict"] != "reproduced", ["dataset", "paper", "ours"]]
    assert wrong.to_numpy().tolist() == [["cmc", "629, 334, 510", "629, 333, 511"]]


def test_table_2_follows_the_code(monkeypatch):
    assert goa_setup.table2()["verdict"].tolist() == ["reproduced"] * 11
    changed = goa_setup.GrasshopperLocalSearch(agents=101, c_min=1e-5)
    monkeypatch.setattr(goa_setup, "GrasshopperLocalSearch", lambda: changed)
    table = goa_setup.table2()
    assert table.loc[table["verdict"] != "reproduced", "parameter"].tolist() == ["N", "c_min"]


def test_art1_fits_its_covariance_in_its_centers_but_not_in_its_objective():
    table = goa_setup.draws()
    assert table["in range"].tolist() == [False, True, True, True]
    # Nearly round clusters: a distance is Rayleigh, with mean σ√(π/2); a mean's error is σ/√150.
    assert table["average"][0] == pytest.approx(600 * np.sqrt(0.5 * np.pi / 2), rel=0.015)
    assert table["average"][1] == pytest.approx(np.sqrt(0.5 / 150), rel=0.08)


@pytest.mark.parametrize("seed", range(5))
def test_centers_are_matched_as_well_as_by_enumeration(seed):
    ours, printed = np.random.default_rng(seed).random((2, 5, 3))
    best = min(permutations(ours), key=lambda order: np.linalg.norm(order - printed, axis=1).sum())
    assert np.array_equal(goa_centers.matched(ours, printed), best)


def test_the_best_runs_centers_stand_beside_their_partners():
    printed = published_centers("iris")
    centers = [printed + 1, printed[[2, 0, 1]] + 1e-4]
    runs = pd.DataFrame({"dataset": "iris", "objective": [99.0, 97.0], "centers": centers})
    best = goa_centers.best_centers(runs)
    table = goa_centers.side_by_side("iris", best["iris"]).set_index("feature")
    assert table.loc["petal_length", ["paper 2", "ours 2"]].tolist() == pytest.approx(
        [5.62972778, 5.62982778]
    )
    row = goa_centers.agreement(best).iloc[0]
    assert (row["farthest pair"], row["rows in another cluster"]) == (pytest.approx(2e-4), 0)


def test_step_lengths():
    steps = goa_setup.steps()
    assert steps["δ"][0] == 0.48679
    assert steps["δ/Δ"][[10, 25, 50]].tolist() == pytest.approx([0.743, 0.163, 0], abs=5e-4)
    assert goa_setup.step_claim(steps).holds
    assert not goa_setup.step_claim(steps[::-1]).holds


def test_each_test_in_the_flow_chart_has_two_exits_and_each_step_one():
    exits = {"test": ["no", "yes"], "step": [""], "end": [""]}
    for name, node in goa_flow_chart.nodes().items():
        answers = sorted(arrow.answer for arrow in goa_flow_chart.ARROWS if arrow.start == name)
        assert answers == ([] if name == "end" else exits[node.kind])
        assert name == "start" or any(arrow.end == name for arrow in goa_flow_chart.ARROWS)


def test_the_swarms_result_is_read_from_the_history(study):
    runs, data = study.run([goa.proposed(study)], ["iris"]), load_dataset("iris")
    alone = [solve(data.X, 3, "goa", seed, iterations=10).objective for seed in (0, 1)]
    assert goa.before_local_search(runs) == pytest.approx(alone)


def test_runs_equal_to_the_printed_table_reproduce_it(tmp_path):
    cells = published("goa_table03").set_index(["dataset", "algorithm", "statistic"])["value"]
    runs = runs_ending_at(lambda name, algorithm, seed: cells[name, algorithm, "best"] + seed)
    table = goa.table3(tiny_study(tmp_path, list(goa.DATASETS)), runs)
    assert (table.query("statistic == 'best'")["difference"] == 0).all()
    eleven, twelve = goa_ranks.table11(runs), goa_ranks.table12(runs)
    assert eleven["from our runs"].tolist() == eleven["from printed Table 3"].tolist()
    missed = twelve.loc[twelve["verdict"] != "reproduced", ["algorithm", "against"]]
    assert missed.to_numpy().tolist() == [["ega", "K-NM-PSO†"]]
    spread = goa.spreads(runs).set_index(["dataset", "algorithm"]).loc["thyroid", "goa-ls"]
    assert (spread["paper"], spread["ours"]) == pytest.approx((1938.8 - 1895.4, 1))


def test_a_miss_is_named(tmp_path):
    runs = runs_ending_at(lambda name, *_: 1.1 * BEST_ROW["glass"] if name == "glass" else 1)
    table = goa.table3(tiny_study(tmp_path, list(goa.DATASETS)), runs)
    text = goa.findings(table.query("statistic == 'best' and algorithm == 'goa-ls'"), "Ours")
    assert text.count("is missed") == 1
    assert "**Glass is missed:** the best by 10.00%." in text


def test_every_claim_on_runs_can_hold_and_can_fail():
    def winning(name, algorithm, seed):
        behind = goa.ALGORITHMS[::-1].index(algorithm)
        return bundled(name).upper * (1 + behind * (1 + seed) / 100)

    def losing(name, algorithm, seed):
        return bundled(name).upper * (2 + seed if algorithm == "goa-ls" else 1)

    won = claims_on(runs_ending_at(winning))
    lost = claims_on(runs_ending_at(losing).assign(history=lambda r: r["objective"].map(np.ravel)))
    tied = claims_on(runs_ending_at(lambda name, *_: bundled(name).upper))
    assert [claim.holds for claim in won] == [True] * 9 + [False]  # it beats EGA too
    assert [claim.holds for claim in lost] == [False] * 6 + [True] + [False] * 3
    assert [claim.holds for claim in tied[:2] + tied[6:]] == [False] * 5 + [True]


def test_the_audit_takes_the_papers_own_datasets(study):
    rows = goa_claims.objective_rows(study)
    assert list(rows) == [
        *("item", "dataset", "algorithm", "statistic", "paper", "ours", "difference"),
        *("difference %", "verdict", "bound", "paper vs bound"),
    ]
    assert rows["dataset"].tolist() == ["iris"] * 18 + ["art2"] * 18
    runs = goa.runs(study).query("dataset == 'iris' and algorithm == 'pso'")["objective"]
    ours = rows.query("dataset == 'iris' and algorithm == 'pso'")["ours"]
    assert ours.tolist() == pytest.approx([runs.mean(), runs.min(), runs.max()])


def test_the_printed_inconsistencies_are_found_without_any_run(tmp_path):
    study = tiny_study(tmp_path, ["vowel"])
    assert goa_claims.objective_rows(study).empty
    claims = goa_claims.claims(study)
    assert sum(claim.holds is None for claim in claims) == 10
    failed = [claim.evidence for claim in claims if claim.verdict == "not reproduced"]
    facts = [
        "CMC has 629, 333, 511",
        "On Glass it has 210.007, against 202.92 for PSO.",
        "(208.95), ABC best on Glass (208.91) and PSO best on Glass (202.92)",
        "Exceptions: GOA-LS on Art2 averages 1735.0988,",
        "Exceptions: GOA-LS on Iris averages 96.6821, where they allow 96.693",
        "Iris (97.3259), Wine (16555.6794), Thyroid (1978.332887) and CMC (5542.18214)",
        "the paper has 155.7",
        "squared distances matches the Best row on 0 of 5",
        "change: EGA† against K-NM-PSO† (0.036820 becomes 0.0551).",
        "This holds on 1 of 7",
    ]
    for fact, evidence in zip(facts, failed, strict=True):
        assert fact in evidence


def test_table_11s_conclusions_are_tested_on_each_kind_of_printed_row(monkeypatch):
    runs = runs_ending_at(lambda *_: 1)
    claim = goa_ranks.table11_claims(runs)[1]
    assert claim.holds
    assert "31.528926 on the Average rows" in claim.evidence
    grids = {rows: goa.printed_grid(rows) for rows in goa_ranks.STATISTICS}
    grids["worst"]["goa-ls"] *= 10
    monkeypatch.setattr(goa_ranks, "printed_grid", grids.get)
    assert goa_ranks.table11_claims(runs)[1].holds is False


def test_one_dataset_is_too_few_to_rank(study):
    runs = goa.runs(study, ["iris"])
    assert "Too few datasets" in goa_ranks.scope(runs)
    assert goa_ranks.table11(runs)["from our runs"].dropna().tolist() == [1]
    assert set(goa_ranks.table12(runs)["verdict"]) == {"not available"}


def test_box_plots_show_every_run_in_its_row_and_the_bound(study):
    runs = goa.runs(study)
    figure = plots.box_plots(runs, {"iris": 96.0})
    assert [ax.get_title() for ax in figure.axes] == ["Iris", "Ruspini", "Art2"]
    lines = figure.axes[0].lines
    drawn = {
        (x, goa.ALGORITHMS[round(y)])
        for line in lines
        if line.get_linestyle() == "None"
        for x, y in line.get_xydata()
    }
    iris = runs.query("dataset == 'iris'")
    assert drawn == set(zip(iris["objective"], iris["algorithm"], strict=True))
    assert [line.get_xdata()[0] for line in lines if line.get_label() == "proved bound"] == [96]
