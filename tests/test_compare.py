import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import differential_evolution
from scipy.stats import friedmanchisquare, mannwhitneyu
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import swarmclust
from swarmclust import load_dataset, solve
from swarmclust.bounds.certificate import bundled
from swarmclust.cli import main
from swarmclust.comparison import race as comparison
from swarmclust.comparison.race import run_comparison
from swarmclust.comparison.reporting import TEMPLATE
from swarmclust.comparison.results import Comparison
from swarmclust.metrics import class_metrics
from swarmclust.report.formats import Bold
from swarmclust.report.layout import across
from swarmclust.reproduce.execution import NotebookFailed, execute
from swarmclust.run_table import read_runs
from swarmclust.stats import rank_sum

MINE = """from __future__ import annotations
import sys
from dataclasses import dataclass
from scipy.optimize import differential_evolution

@dataclass
class Sampler:
    agents: int = 10
    def search(self, problem, rng):
        while True:
            problem.cost(problem.points(self.agents, rng))
            yield

class Flaky(Sampler):
    def search(self, problem, rng):
        if rng.random() < 0.6:  # seed 1, and not seed 0
            raise KeyError("<script>*$x$")
        yield from super().search(problem, rng)

class Quitter:
    def search(self, problem, rng):
        sys.exit(0)

class Evolution:
    def search(self, problem, rng):
        differential_evolution(problem.function, problem.bounds, popsize=3, tol=0, seed=rng)

class Fixed:
    def search(self, problem, rng):
        return problem.X[: problem.k]

class Idle:
    def search(self, problem, rng):
        while True:
            yield

class Follower(Sampler):
    def search(self, problem, rng):
        while True:
            problem.cost(problem.population(self.agents, rng))
            yield

class Needy:
    def __init__(self, size): ...
    def search(self, problem, rng): ...
"""
FIVE = ["iris", "wine", "art1", "art2", "ruspini"]
ODD = "=$a_1$ {b}&'%ωЖ数.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)


def blobs(path, seed):
    X = np.random.default_rng(seed).normal(size=(20, 2)) + np.repeat([[0], [9]], 10, axis=0)
    Path(path).parent.mkdir(exist_ok=True)
    pd.DataFrame(X, columns=["x", "y"]).assign(label=["a"] * 10 + ["b"] * 10).to_csv(path)
    return X


def run(data, algorithms, seeds=2, **options):
    return run_comparison(data, algorithms, 200, seeds, Path("out"), **options)


def command(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["swarmclust", "compare", *arguments])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code, *capsys.readouterr()


def parameters():
    cells = json.loads(Path("out/compare.ipynb").read_bytes())["cells"]
    values = {}
    exec("".join(cells[1]["source"]), values)
    return values


def shown(kind):
    cells = json.loads(Path("out/compare.ipynb").read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    return "\n".join("".join(output.get("data", {}).get(kind, "")) for output in outputs)


def test_the_command_reports_results_and_failures(monkeypatch, capsys):
    blobs(ODD, 0)
    algorithms = "sso,kmeans,mine.py:Sampler,mine.py:Flaky,mine.py:Quitter"
    options = f"--algorithms {algorithms} --evaluations 200 --seeds 2 --jobs 1 --out out".split()
    options += ["--proposed", "sso", "--sweep", "tp=0.2,0.7"]
    status, out, err = command(monkeypatch, capsys, *FIVE[:4], ODD, *options)
    assert status == 1
    assert "15 of 50 runs failed" in err and "(mine.py, line 22: sys.exit(0))" in err
    assert "average gap %" in out and "runs failed: Flaky, Quitter" in out

    table = pd.read_csv("out/compare_summary.csv").set_index(["dataset", "algorithm"])
    values = [
        solve(load_dataset("wine").X, 3, "sso", s, max_evaluations=200).objective for s in (0, 1)
    ]
    gap = 100 * (np.mean(values) - bundled("wine").lower) / np.mean(values)
    expected = [np.mean(values), min(values), max(values), np.std(values, ddof=1), gap]
    columns = ["average", "best", "worst", "SD", "average gap %"]
    assert table.loc[("Wine", "SSO"), columns].tolist() == pytest.approx(expected)
    assert table.loc[f"'{ODD}", "failed"].tolist() == [0, 0, 0, 1, 2]
    assert len(read_runs("out/compare_runs.csv")) == 35
    assert len(list(Path("out").rglob("runs/*"))) == 35 + 20  # with the sweep's
    sweep = pd.read_csv("out/compare_sweep.csv").set_index(["dataset", "value"])["average"]
    assert sweep["Wine", 0.7] == pytest.approx(np.mean(values))  # the default
    assert sweep["Wine", 0.2] != sweep["Wine", 0.7]
    tests = pd.read_csv("out/compare_wilcoxon.csv").query("dataset == 'total'")
    assert tests["algorithm"].tolist() == ["k-means", "Sampler"]
    assert tests["ties"].tolist() == [5, 5]  # two seeds can show nothing
    assert all((Path("out") / name).stat().st_size for name in comparison.FILES)

    page = shown("text/html")
    assert "&lt;script&gt;" in page and "mine.py, line 17" in page and "<script>" not in page
    assert "$a_1$" not in page + shown("text/markdown")
    assert "Glyph" not in Path("out/compare.ipynb").read_text("utf-8")
    latex = Path("out/compare_summary.tex").read_text("utf-8")
    assert r"=\$a\_1\$ \{b\}\&'\%$\omega$" in latex and r"\label{tab:compare_summary}" in latex
    lowest = table.loc["Wine", "average"].min()
    row = next(line for line in latex.splitlines() if line.startswith("Wine"))
    assert re.findall(r"textbf\{(.*?)\}", row) == [f"{lowest:,.1f}"]
    if shutil.which("pdflatex"):
        body = "".join(rf"\input{{{path.as_posix()}}}" for path in Path("out").glob("*.tex"))
        start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
        Path("all.tex").write_text(start + body + r"\end{document}")
        subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "all"], check=True)

    # The saved notebook repeats the comparison from its folder, with a reader's edit.
    saved = Path("out/compare.ipynb").resolve()
    assert parameters()["data"][-1] == f"../{ODD}"
    monkeypatch.chdir("out")
    edits = {"algorithms": "../mine.py:Sampler", "data": [f"../{ODD}"], "proposed": "Sampler"}
    edits["sweep"] = None
    execute(saved, saved, edits)
    again = pd.read_csv("compare_summary.csv")
    assert again["average"].tolist() == [table.loc[(f"'{ODD}", "Sampler"), "average"]]
    assert not Path("compare_friedman.csv").exists() and not Path("compare_failures.csv").exists()


def test_python_takes_arrays_and_the_callers_own_classes():
    class Counting:
        def __init__(self, agents):
            self.agents = agents

        def search(self, problem, rng):
            self.agents += 1  # each run gets a fresh copy
            problem.cost(problem.points(self.agents, rng))

    X = blobs("unused.csv", 0)
    data, algorithms = {"mine": X}, {"few": Counting(3), "many": Counting(30)}
    result = swarmclust.compare(data, algorithms, 100, 2, "out", k=2, jobs=2)
    assert result.runs["evaluations"].tolist() == [4, 4, 31, 31]
    assert result.test is None and "Too few datasets" in shown("text/html")
    assert Path("out/compare_boxes.pdf").exists()
    assert parameters()["saved"] and not list(Path("out").rglob("*.pickle"))
    assert not Path("out/compare_metrics.csv").exists()  # an array has no classes
    assert [json.loads(text)["agents"] for text in result.runs["parameters"]] == [3, 3, 30, 30]
    edited = run_comparison(data, {"few": Counting(5)}, 100, 2, Path("out"), k=2)
    assert edited.runs["evaluations"].tolist() == [6, 6]


def test_friedman_agrees_with_scipy_and_counts_each_dataset_once():
    algorithms = ["sso", "goa", "mine.py:Sampler"]
    result = run([*FIVE, "iris"], [*algorithms, "mine.py:Flaky"])
    averages = result.table.pivot(index="dataset", columns="algorithm", values="average")
    expected = friedmanchisquare(*averages.drop(index="Iris (2)", columns="Flaky").T.to_numpy())
    assert result.test.pvalue == pytest.approx(expected.pvalue)
    assert "Flaky" in result.findings[0] and "Iris (2)" in result.findings[1]
    assert run(FIVE[:4], algorithms).test is None
    assert "2 algorithms need at least 6" in run(FIVE, algorithms[:2]).findings[0]


def test_equal_names_are_told_apart_and_bounds_are_cached(monkeypatch):
    arrays = [blobs(path, seed) for seed, path in enumerate(["a/d.csv", "b/d.csv", "c/iris"])]
    Path("a/mine.py").write_text(MINE.replace("= 10", "= 11") + "class SSO(Sampler): ...")
    data = ["a/d.csv", Path("b/d.csv"), "c/iris", "iris"]
    algorithms = ["kmedian", "sso", "mine.py:Sampler", "a/mine.py:Sampler", "a/mine.py:SSO"]
    result = run(data, algorithms)
    assert result.datasets["dataset"].tolist() == ["a/d.csv", "b/d.csv", "c/iris", "iris"]
    assert result.table["algorithm"].nunique() == 5
    optima = [solve(X, 2).objective for X in [*arrays]] + [bundled("iris").upper]
    assert result.datasets["bound"].tolist() == pytest.approx(optima, rel=2e-4)
    assert (result.table["best gap %"] >= 0).all()
    monkeypatch.setattr(comparison, "certify", None)
    assert run(data, algorithms).table.equals(result.table)
    assert run("iris", ["sso"], k=4, bound_seconds=0).datasets["bound"].isna().all()


def test_scipy_takes_part_and_what_is_returned_is_rescored():
    iris = load_dataset("iris")
    evolution, fixed = run("iris", ["mine.py:Evolution", "mine.py:Fixed"], 1).runs.itertuples()
    function, bounds = swarmclust.objective_function(iris.X, 3)
    seen = []
    options = {"popsize": 3, "maxiter": 6, "polish": False, "seed": np.random.default_rng(0)}
    differential_evolution(lambda x: seen.append(x.copy()) or function(x), bounds, **options)
    distances = np.linalg.norm(iris.X[:, None] - np.reshape(seen[:200], (200, 1, 3, 4)), axis=-1)
    no_empty = [d.min(axis=1).sum() for d in distances if len(set(d.argmin(axis=1))) == 3]
    assert evolution.evaluations == 200
    assert evolution.objective == pytest.approx(min(no_empty))
    assert fixed.evaluations == 0
    assert fixed.objective == pytest.approx(swarmclust.sicd(iris.X, iris.X[:3]))


def test_an_algorithm_that_never_evaluates_is_stopped():
    assert "with no evaluation" in run("iris", ["mine.py:Idle"], 1).failures["error"].item()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("iris --algorithms broken.py:A", "SyntaxError: '(' was never closed (broken.py, line 2)"),
        ("iris --algorithms mine.py:Samplr", "Did you mean 'Sampler'?"),
        ("iris --algorithms mine.py", "Name the class"),
        ("iris --algorithms none.py:A", "no algorithm file"),
        ("iris --algorithms mine.py:Needy", "Cannot make Needy()"),
        ("iris --algorithms mine.py:sys", "no search(problem, rng)"),
        ("iris --algorithms goa_ls", "Did you mean 'goa-ls'?"),
        ("iris --algorithms sso(tp=2)", "SSO: tp must be"),
        ("iris --algorithms sso --proposed so", "Did you mean 'sso'?"),
        ("iris --sweep tp=0.1,0.2", "give --proposed"),
        ("iris --proposed sso --sweep decay=True,False", "over numbers"),
        ("iris --proposed sso --sweep tp", "Sweep one setting"),
        ("iris --proposed sso --sweep tp=0.5,3", "tp must be"),
        ("iris --proposed sso --sweep pt=0.1,0.2", "Unknown parameter 'pt'"),
        ("iris --start rows", "Unknown start"),
        ("iris -k three", "k must be a whole number"),
        ("a.csv b.csv --label-column x,y,z", "one for each of the 2 files"),
        ("irs", "Did you mean 'iris'?"),
        ("iris wine -k 2,3,4", "one for each of the 2"),
        ("iris --standardize", "Only files"),
        ("compare_summary.csv --out .", "would overwrite"),
        ("iris --out checkout", "committed results"),
        ("iris --out checkout/figures/new", "committed results"),
    ],
)
def test_bad_input_is_one_line(monkeypatch, capsys, arguments, message):
    Path("broken.py").write_text("class A:\n    def search(self:\n")
    Path("checkout/src/swarmclust").mkdir(parents=True)
    blobs("compare_summary.csv", 0)
    status, out, err = command(monkeypatch, capsys, *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(Path().rglob(".cache"))


def test_rows_in_a_list_are_not_taken_for_datasets():
    with pytest.raises(ValueError, match="list of datasets"):
        run([[0, 1, 2], [3, 4, 5]], ["sso"], k=2)


def test_users_algorithms_differ_in_color_and_keep_it_between_figures(notebook):
    page = notebook("compare", data="iris", algorithms="kmeans", seeds=1, evaluations=50)
    names = ["sso", "GWO", "WOA", "DE", "Hoppers", "Mine", "Bat", "Firefly"]
    run = {"dataset": "iris", "objective": 99.0, "evaluations": 100, "improvements": [(1, 99.0)]}
    runs = pd.DataFrame([run | {"algorithm": name} for name in names])
    lines = page["convergence"](runs, {"iris": 97}).axes[0].lines
    colors = {line.get_color() for line in lines}
    assert len(colors) == len(names)
    boxes = page["box_plots"](runs, {}).axes[0]
    dots = [line for line in boxes.lines if line.get_markersize() == 3]
    dots.sort(key=lambda line: line.get_ydata()[0])
    assert [dot.get_color() for dot in dots] == [line.get_color() for line in lines]


def test_the_notebook_takes_text_and_refuses_a_misspelled_parameter():
    given = {"data": "iris,wine", "k": "2,4", "algorithms": "sso(tp=0.5, agents=8),kmeans"}
    given |= {"evaluations": 50, "seeds": 1, "options": {"bound_seconds": 0}, "out": "out"}
    execute(TEMPLATE, Path("ran.ipynb"), given)
    runs = read_runs("out/compare_runs.csv")
    assert runs["k"].tolist() == [2, 2, 4, 4]
    assert json.loads(runs["parameters"][0])["agents"] == 8
    with pytest.raises(NotebookFailed, match="Did you mean 'seeds'"):
        execute(TEMPLATE, Path("ran.ipynb"), given | {"seed": 2})


def test_each_entrant_reports_the_start_that_it_had():
    algorithms = ["goa", "sso(start='points')", "aco", "mine.py:Follower", "mine.py:Sampler"]
    result = run("iris", algorithms, 1, start="box")
    assert result.runs["start"].tolist() == ["box", "points", "own", "box", "points"]
    assert "box: GOA, Follower" in result.findings[0]
    assert run("iris", "goa,sso", 1, start="default").runs["start"].tolist() == ["box", "points"]
    level = run("iris", ["goa", "mine.py:Follower"], 1)
    expected = solve(load_dataset("iris").X, 3, "goa", max_evaluations=200, start="points")
    assert level.runs["objective"][0] == expected.objective
    assert level.caveats == []


def test_agents_and_iterations_give_unequal_evaluations():
    algorithms = ["mine.py:Sampler", "mine.py:Sampler(agents=4)", "mine.py:Fixed"]
    result = run_comparison("iris", algorithms, None, 1, Path("out"), agents=30, iterations=500)
    assert result.runs["algorithm"].tolist() == ["Sampler", "Sampler (agents=4)", "Fixed"]
    assert result.runs["evaluations"].tolist() == [30 * 501, 4 * 501, 0]
    assert "Sampler 15,030, Sampler (agents=4) 2,004" in result.caveats[-1]


def test_each_file_has_its_own_label_column():
    X = blobs("unused.csv", 0)
    table = pd.DataFrame(X, columns=["x", "y"])
    table.assign(kind=[1, 2] * 10).to_csv("a.csv", index=False)
    table.assign(sort=[1, 2, 3, 4] * 5)[["sort", "x", "y"]].to_csv("b.csv", index=False)
    result = run(["a.csv", "iris", "b.csv"], "kmeans", label_column="kind,sort", bound_seconds=0)
    assert result.datasets[["features", "k"]].to_numpy().tolist() == [[2, 2], [4, 3], [2, 4]]
    with pytest.raises(ValueError, match=r"b\.csv.*each of the 2 files"):
        run(["a.csv", "b.csv"], "kmeans", label_column="kind,")


def test_the_gap_is_to_the_best_known_value_only_where_the_bound_is_loose():
    result = run(["iris", "wine"], "sso")
    result.datasets.loc[1, "bound"] = 16_000
    iris, wine = result.table["average"]
    expected = [1 - bundled("iris").lower / iris, 1 - bundled("wine").upper / wine]
    assert (result.table["average gap %"] / 100).tolist() == pytest.approx(expected)
    assert "Wine" in result.gap_note and "Iris" not in result.gap_note


def test_rank_sums_agree_with_scipy():
    rivals = ["kmedian", "mine.py:Sampler", "sso(tp=0.69)"]
    result = run(
        ["iris", "wine"], {"new": "sso"} | {name: name for name in rivals}, 12, proposed="new"
    )
    for dataset, tests in result.wilcoxon.groupby("dataset"):
        values = result.runs[result.runs["dataset"] == dataset].groupby("algorithm")["objective"]
        own, *others = (values.get_group(name).round(3) for name in ["new", *tests["algorithm"]])
        p = [mannwhitneyu(own, other, method="asymptotic").pvalue for other in others]
        assert tests["p"].tolist() == pytest.approx(p, rel=0.02)
        low, middle, high = sorted(tests["p"])
        holm = np.maximum.accumulate([3 * low, 2 * middle, high]).clip(max=1)
        assert sorted(tests["Holm p"]) == pytest.approx(holm)
        assert tests["outcome"].iloc[[0, 2]].tolist() == ["loss", "tie"]
    assert rank_sum([1, 1, 1], [2, 2, 2]) == (pytest.approx(2 / 20), True)  # of 20 ways to split
    assert rank_sum([1] * 30, [1 + 1e-9] * 30)[0] == 1


def test_class_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    for rows, classes, clusters in [(50, 3, 3), (200, 2, 7), (30, 1, 1), (30, 1, 3), (1, 1, 1)]:
        truth, labels = rng.integers(classes, size=rows), rng.integers(clusters, size=rows)
        scores = class_metrics(truth, labels)
        assert scores["ari"] == pytest.approx(adjusted_rand_score(truth, labels))
        assert scores["nmi"] == pytest.approx(normalized_mutual_info_score(truth, labels))
    glass = run("glass", "kmedian", 1).runs
    assert 45 < glass["plain_accuracy"].item() < 56  # the SSO paper's measure gives over 80


def test_the_files_give_the_results_back():
    data = {"NA": "iris", "=1": "wine", "007": "ruspini"}
    algorithms = {"None": "sso", "pso": "pso", "+x": "mine.py:Flaky"}
    result = run(data, algorithms, proposed="None", sweep="agents=8,9")
    shutil.rmtree("out/.cache")
    again = Comparison.read(Path("out"), "None")
    pd.testing.assert_frame_equal(again.table, result.table, check_dtype=False)
    assert again.findings == result.findings
    assert again.files() == result.files()


def test_a_report_is_written_even_if_every_run_fails():
    result = swarmclust.compare("iris", "mine.py:Quitter", 50, 1, "out", proposed="Quitter")
    assert len(result.failures) == 1 and "1 of 1 runs failed" in shown("text/html")


def test_a_journals_row_has_one_precision_and_all_ties_in_bold():
    table = pd.DataFrame({"dataset": "d", "algorithm": list("abcd")})
    table["mean"] = [96.655481, 96.655479, 1234.5, np.nan]
    table["score"] = [1, 3, 3, 2]
    first, second = across(table, {"mean": min, "score": max}, {"score": ".1f"}).to_numpy().tolist()
    assert first == ["d", "mean", Bold("96.6555"), Bold("96.6555"), "1,234.5000", "–"]
    assert second == ["", "score", "1.0", Bold("3.0"), Bold("3.0"), "2.0"]
