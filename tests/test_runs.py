import errno
import json
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from swarmclust import load_dataset, run_table, solve
from swarmclust.experiment import grid as runs
from swarmclust.experiment import worker
from swarmclust.experiment.grid import Method, labels_of, run_grid
from swarmclust.files import write_whole
from swarmclust.report.formats import to_csv

IRIS = load_dataset("iris")
SHORT = {"iterations": 5}
METHODS = [Method("goa", **SHORT), Method("sso", **SHORT)]
SAMPLER = """
class Mine:
    calls = []  # state that must not pass from run to run

    def search(self, problem, rng):
        self.calls.append(1)
        while True:
            problem.cost(problem.points(7 * len(self.calls), rng))
            yield
"""


def results(table):
    return run_table.tidy(table).drop(columns="cpu_seconds")


def runs_made(cache, datasets=(IRIS,), methods=METHODS[:1], seeds=(0,), **options):
    totals = [0]
    run_grid(datasets, methods, seeds, cache, progress=lambda _, n: totals.append(n), **options)
    return totals[-1]


def own(tmp_path, source=SAMPLER):
    (tmp_path / "mine.py").write_text(source)
    return [Method(f"{tmp_path / 'mine.py'}:Mine", **SHORT)]


def test_results_are_those_of_solve_whatever_the_jobs(tmp_path):
    methods = METHODS + own(tmp_path)
    one, two = (run_grid([IRIS], methods, range(3), tmp_path / str(n), jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(results(one), results(two), check_exact=True)
    direct = [solve(IRIS.X, 3, m.algorithm, s, **SHORT) for m in methods for s in range(3)]
    assert one["objective"].tolist() == [result.objective for result in direct]


def test_the_cache_serves_equal_runs(tmp_path):
    first = run_grid([IRIS], METHODS, range(2), tmp_path)
    assert runs_made(tmp_path, methods=METHODS, seeds=range(2)) == 0
    again = run_grid([IRIS], METHODS, range(2), tmp_path)
    pd.testing.assert_frame_equal(run_table.tidy(first), run_table.tidy(again), check_exact=True)
    spelled_out = Method("goa", iterations=10, agents=50, variant="other")
    assert runs_made(tmp_path, methods=[spelled_out], budget=0.5) == 0


@pytest.mark.parametrize(
    "change",
    [
        {"datasets": [replace(IRIS, X=IRIS.X + np.eye(150, 4) * 1e-9)]},
        {"datasets": [replace(IRIS, k=4)]},
        {"methods": [Method("goa", **SHORT, agents=49)]},
        {"methods": [Method("goa-ls", **SHORT)]},
        {"budget": 2},
        {"seeds": [1]},
    ],
)
def test_the_cache_is_keyed_by_data_parameters_and_seed(tmp_path, change):
    assert [runs_made(tmp_path), runs_made(tmp_path, **change), runs_made(tmp_path)] == [1, 1, 0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: b"",
        lambda entry: entry[: len(entry) // 2],
        lambda entry: b"\xff" * len(entry),
        lambda entry: b"{}",
        lambda entry: entry.replace(b'"objective": ', b'"objective": 1'),
    ],
)
def test_a_damaged_entry_is_computed_again(tmp_path, damage):
    first = run_grid([IRIS], METHODS[:1], [0], tmp_path)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [runs_made(tmp_path), runs_made(tmp_path)] == [1, 0]
    again = run_grid([IRIS], METHODS[:1], [0], tmp_path)
    pd.testing.assert_frame_equal(results(first), results(again), check_exact=True)


def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_whole(tmp_path / "table.csv", "old")
    monkeypatch.setattr(type(tmp_path), "write_bytes", full)
    with pytest.raises(OSError, match=r"No space left.*table\.csv"):
        write_whole(tmp_path / "table.csv", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_cache_is_keyed_by_code(tmp_path, monkeypatch):
    runs_made(tmp_path)
    monkeypatch.setattr(runs, "CODE", "edited")
    with pytest.raises(ValueError, match="another version"):  # only the caller has the new code
        runs_made(tmp_path)
    monkeypatch.setattr(worker, "CODE", "edited")
    assert runs_made(tmp_path) == 1


def test_the_fingerprint_covers_all_that_solve_imports():
    script = "import sys, swarmclust.driver; print(*(m for m in sys.modules if 'swarmclust.' in m))"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    covered = {str(path) for path in worker._SOURCES}
    assert len(imported) > 10
    assert [name for name in imported if sys.modules[name].__file__ not in covered] == []


def test_editing_a_users_file_invalidates_its_runs(tmp_path):
    sources = [SAMPLER, SAMPLER, SAMPLER.replace("7", "8")]
    assert [runs_made(tmp_path, methods=own(tmp_path, s)) for s in sources] == [1, 0, 1]


def test_code_that_cannot_be_fingerprinted_is_never_cached(tmp_path, monkeypatch):
    (tmp_path / "my_operators.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    for module, second in (("my_operators", 1), ("pandas", 0)):
        methods = own(tmp_path, f"import {module}\n{SAMPLER}")
        assert [runs_made(tmp_path, methods=methods) for _ in range(2)] == [1, second]


def test_a_raising_run_ends_the_job_unless_failures_are_asked_for(tmp_path):
    methods = own(tmp_path, SAMPLER.replace("yield", "yield 1 / 0"))
    with pytest.raises(ZeroDivisionError):
        run_grid([IRIS], methods, [0], tmp_path / "cache")
    failed = []
    table = run_grid([IRIS], methods, [0], tmp_path / "cache", on_failure=failed.append)
    error = "ZeroDivisionError: division by zero (mine.py, line 9: yield 1 / 0)"
    assert [row["error"] for row in failed] == table["error"].tolist() == [error]
    assert not (tmp_path / "cache").exists()


def test_a_worker_that_crashes_gives_a_plain_error(tmp_path):
    methods = own(tmp_path, SAMPLER.replace("yield", "__import__('os')._exit(1)"))
    with pytest.raises(ChildProcessError, match="worker process died"):
        run_grid([IRIS], methods, [0], tmp_path, jobs=2, on_failure=print)


def test_a_killed_job_resumes(tmp_path):
    script = """
import sys
from pathlib import Path
from swarmclust import load_dataset
from swarmclust.experiment.grid import Method, run_grid
method = Method("goa", iterations=5)
run_grid([load_dataset("iris")], [method], range(10_000), Path(sys.argv[1]))
"""
    job = subprocess.Popen([sys.executable, "-c", script, tmp_path])
    while len(list(tmp_path.glob("*.json"))) < 5 and job.poll() is None:
        time.sleep(0.005)
    job.kill()
    assert job.wait() != 0
    saved = [json.loads(path.read_text()) for path in tmp_path.glob("*.json")]
    seeds = range(len(saved) + 3)
    assert len(saved) >= 5
    assert runs_made(tmp_path, seeds=seeds) == 3
    resumed, fresh = (run_grid([IRIS], METHODS[:1], seeds, tmp_path / d) for d in ("", "fresh"))
    pd.testing.assert_frame_equal(results(resumed), results(fresh), check_exact=True)


def test_the_run_table_round_trips_and_rescores(tmp_path):
    settings = {"pso": {"centers": "mean"}, "sso": {"distance": "manhattan"}, "goa": {}}
    methods = [Method(name, **SHORT, **extra) for name, extra in settings.items()]
    glass = load_dataset("glass")
    made = run_grid([glass], methods, range(2), tmp_path)
    (tmp_path / "runs.csv").write_text(to_csv(run_table.tidy(made)))
    read = run_table.read_runs(tmp_path / "runs.csv")
    assert read["objective"].tolist() == made["objective"].tolist()
    assert set(read.loc[read["reassigned"].map(len) > 0, "algorithm"]) == {"pso", "sso"}
    for run in read.itertuples():
        direct = solve(glass.X, glass.k, run.algorithm, run.seed, **json.loads(run.settings))
        labels = labels_of(glass, run.centers, run.reassigned)
        assert (labels == direct.labels).all() and (run.centers == direct.centers).all()
        distances = np.linalg.norm(glass.X - run.centers[labels], axis=1)
        assert distances.sum() == pytest.approx(run.objective, rel=1e-12)


def test_a_run_table_of_another_format_is_refused(tmp_path):
    table = run_table.tidy(run_grid([IRIS], METHODS, [0], tmp_path)).assign(format=2)
    (tmp_path / "runs.csv").write_text(to_csv(table))
    with pytest.raises(ValueError, match="format 1"):
        run_table.read_runs(tmp_path / "runs.csv")


def test_merging_replaces_the_runs_of_each_notebook(tmp_path):
    def merge(**seeds):
        parts = {name: tmp_path / f"{name}.csv" for name in seeds}
        for name, path in parts.items():
            table = run_grid([IRIS], METHODS[:1], seeds[name], tmp_path)
            path.write_text(to_csv(run_table.tidy(table)))
        path = tmp_path / "runs.csv"
        path.write_text(run_table.merged(path, parts))
        return run_table.read_runs(path).set_index("seed")["notebooks"].to_dict()

    assert merge(a=[0, 1], b=[1, 2]) == {0: "a", 1: "a b", 2: "b"}
    assert merge(a=[2, 3]) == {1: "b", 2: "a b", 3: "a"}
