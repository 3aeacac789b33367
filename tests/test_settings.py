"""Settings after an algorithm's name, wherever one is named, and their record in the run table."""

import json

import pytest

from swarmclust import SwarmClustering, load_dataset, solve
from swarmclust.algorithms.settings import split_settings
from swarmclust.experiment.grid import Method, run_grid
from swarmclust.run_table import read_runs, tidy

IRIS = load_dataset("iris")
MINE = """
class Sampler:
    rounds = 2

    def __init__(self, agents=3, k=1, target="low"):
        self.size = agents * k

    def search(self, problem, rng):
        problem.cost(problem.points(self.size * self.rounds, rng))
"""


@pytest.mark.parametrize(
    ("text", "name", "settings"),
    [
        ("sso", "sso", {}),
        ("sso()", "sso", {}),
        ("goa-ls ( agents = 30, c=-1e-3,) ", "goa-ls", {"agents": 30, "c": -0.001}),
        ("copy (1)/a.py:B", "copy (1)/a.py:B", {}),
        (
            r"C:\a (1)\b.py:C(x='d.py:E', y=[1, None])",
            r"C:\a (1)\b.py:C",
            {"x": "d.py:E", "y": [1, None]},
        ),
    ],
)
def test_names_and_settings_are_told_apart(text, name, settings):
    assert split_settings(text) == (name, settings)


@pytest.mark.parametrize(
    "arguments",
    [
        "(0.5)",
        "(tp=1/2)",
        "(tp=abs(1))",
        "(tp=a)",
        "(tp=.5",
        "(tp=1, tp=0)",
        "(**{'tp': 1})",
        "(tp=1)()",
        "(tp=1j)",
    ],
)
def test_only_literals_are_read(arguments):
    with pytest.raises(ValueError, match="Cannot read the settings"):
        solve(IRIS.X, 3, f"sso{arguments}")


@pytest.mark.parametrize(
    ("text", "keywords", "message"),
    [
        ("sso(tpp=0.5)", {}, "Did you mean 'tp'"),
        ("sso(tp=2)", {}, "from 0 to 1"),
        ("sso(tp=0.5)", {"tp": 0.6}, "twice"),
        ("sso(iterations=5)", {}, "budget"),
    ],
)
def test_wrong_settings_are_refused(text, keywords, message):
    with pytest.raises(ValueError, match=message):
        solve(IRIS.X, 3, text, **keywords)


def test_written_settings_equal_keywords_everywhere(tmp_path):
    text = "sso(tp=0.2, agents=8)"
    expected = solve(IRIS.X, 3, "sso", iterations=20, tp=0.2, agents=8).objective
    assert expected != solve(IRIS.X, 3, "sso", iterations=20, agents=8).objective
    assert solve(IRIS.X, 3, text, iterations=20).objective == expected
    assert SwarmClustering(3, text, iterations=20).fit(IRIS.X).objective_ == pytest.approx(expected)
    (run,) = run_grid([IRIS], [Method(text, iterations=20)], [0], tmp_path).itertuples()
    assert (run.algorithm, run.variant, run.objective) == ("sso", "tp=0.2, agents=8", expected)


def test_the_run_table_records_every_parameter(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    methods = [Method("sso(tp=0.2)", iterations=2), Method(f"{tmp_path}/mine.py:Sampler(k=5)")]
    tidy(run_grid([IRIS], methods, [0], tmp_path)).to_csv(tmp_path / "runs.csv", index=False)
    runs = read_runs(tmp_path / "runs.csv")
    spiders, mine = map(json.loads, runs["parameters"])
    assert (spiders["tp"], spiders["agents"]) == (0.2, 50)
    assert mine == {"agents": 3, "k": 5, "target": "low", "rounds": 2, "size": 15}
    assert runs["evaluations"][1] == 30
