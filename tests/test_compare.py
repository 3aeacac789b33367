import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import differential_evolution
from scipy.stats import friedmanchisquare

import swarmclust
from swarmclust import load_dataset, solve
from swarmclust.bounds.certificate import bundled
from swarmclust.cli import main
from swarmclust.comparison import race as comparison
from swarmclust.comparison.race import run_comparison
from swarmclust.experiment.catalogue import Notebook
from swarmclust.report import plots
from swarmclust.reproduce.execution import execute
from swarmclust.run_table import read_runs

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

class Needy:
    def __init__(self, size): ...
    def search(self, problem, rng): ...
"""
FIVE = ["iris", "wine", "art1", "art2", "ruspini"]
ODD = "=$a_1$ {b}&'%.csv"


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


def shown(kind):
    cells = json.loads(Path("out/compare.ipynb").read_text())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    return "\n".join("".join(output.get("data", {}).get(kind, "")) for output in outputs)


def test_the_command_reports_results_and_failures(monkeypatch, capsys):
    blobs(ODD, 0)
    algorithms = "sso,kmeans,mine.py:Sampler,mine.py:Flaky,mine.py:Quitter"
    options = f"--algorithms {algorithms} --evaluations 200 --seeds 2 --jobs 1 --out out".split()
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
    assert len(read_runs("out/compare_runs.csv")) == len(list(Path("out").rglob("runs/*"))) == 35
    assert all((Path("out") / name).stat().st_size for name in comparison.FILES)

    page = shown("text/html")
    assert "&lt;script&gt;" in page and "mine.py, line 17" in page and "<script>" not in page
    assert "$a_1$" not in page + shown("text/markdown")
    assert r"=\$a\_1\$ \{b\}\&'\%.csv" in Path("out/compare_summary.tex").read_text()

    # The saved notebook repeats the comparison from its folder, with a reader's edit.
    saved = Path("out/compare.ipynb").resolve()
    assert Notebook.read(saved).quick["data"][-1] == f"../{ODD}"
    monkeypatch.chdir("out")
    execute(saved, saved, {"algorithms": ["../mine.py:Sampler"], "data": [f"../{ODD}"]})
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
    assert Notebook.read(Path("out/compare.ipynb")).quick["saved"] == comparison.SAVED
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


def test_users_algorithms_differ_in_color_and_keep_it_between_figures():
    names = ["sso", "GWO", "WOA", "DE", "Hoppers", "Mine", "Bat", "Firefly"]
    run = {"dataset": "iris", "objective": 99.0, "evaluations": 100, "improvements": [(1, 99.0)]}
    runs = pd.DataFrame([run | {"algorithm": name} for name in names])
    lines = plots.convergence(runs, {"iris": 97}).axes[0].lines
    colors = {line.get_color() for line in lines}
    assert len(colors) == len(names)
    dots = [line for line in plots.box_plots(runs, {}).axes[0].lines if line.get_markersize() == 3]
    dots.sort(key=lambda line: line.get_ydata()[0])
    assert [dot.get_color() for dot in dots] == [line.get_color() for line in lines]
