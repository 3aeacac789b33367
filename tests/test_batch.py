"""The batch, on small notebooks: its plan, its guards, what it skips, and how it ends."""

import json
import os
import signal
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pandas as pd
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from swarmclust import files
from swarmclust.experiment import catalogue, sharing
from swarmclust.experiment.cache import Cache
from swarmclust.reproduce import batch, forecast, processes, stamps
from swarmclust.reproduce.execution import execute
from swarmclust.reproduce.plan import Job, plan
from swarmclust.run_table import read_runs


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("goa_table03*", "goa_table03_sse"),
        ("goa_table03", "goa_table03_sse"),
        ("goa_table03_sse.csv", "goa_table03_sse"),
        ("goa_table07*", "goa_table04-10_centers"),
        ("goa_table05_centers", "goa_table04-10_centers"),
        ("sso_figure02*", "sso_figure01-03_colony"),
    ],
)
def test_only_matches_the_names_of_outputs(pattern, expected):
    assert [job.name for job in plan(only=pattern)] == [expected]


def test_the_quick_profile_injects_only_what_was_asked():
    (job,) = plan(only="sso_table07*", datasets=["wine", "cmc"], seeds=4, first_seed=7, colors=2)
    assert job.parameters == {"datasets": ["wine"], "seeds": 4, "first_seed": 7}
    (job,) = plan("paper", "sso_table07*")
    assert job.parameters["seeds"] == 30 and not job.reduced


@pytest.mark.parametrize(
    ("asked", "used"),
    [(["iris"], "iris"), (["wine", "iris"], "wine"), (["iris", "vowel"], "vowel")],
)
def test_a_notebook_about_one_dataset_runs_one_that_was_asked_for(asked, used):
    assert [job.parameters for job in plan(only="sso_figure04*", datasets=asked)] == [
        {"dataset": used}
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"only": "nothing*"}, "No notebook matches"),
        ({"datasets": ["irs"]}, "Did you mean 'iris'"),
        ({"only": "sso_table07*", "datasets": ["ruspini"]}, "uses ruspini"),
        ({"seeds": 0}, "--seeds"),
    ],
)
def test_a_bad_plan_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        plan(**arguments)


def test_only_a_full_run_may_replace_committed_results(tmp_path):
    (tmp_path / "src" / "swarmclust").mkdir(parents=True)
    for jobs, cause in [
        (plan(), "reduced run"),
        (plan("paper", seeds=2), "reduced run"),
        (plan("paper", first_seed=30), "reduced run"),
        (plan("paper", "sso_table07*"), "include Vowel"),
    ]:
        with pytest.raises(ValueError, match=cause):
            batch.reproduce(jobs, tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


START = """
import os, time
from pathlib import Path
from swarmclust.report.page import Page, read_record
out = Path(out)
page = Page(NAME, out / "figures")
with (out / "started").open("a") as log:
    print(NAME, file=log)
"""
END = "page.record['finished'] = True; page.save({NAME + '.txt': str(result)})"
RUNS = """
from swarmclust import load_dataset, run_table
from swarmclust.experiment import catalogue, sharing
from swarmclust.experiment.grid import Method, run_grid
from swarmclust.files import write_whole

def slowly(task, run_one=sharing.run_one):
    with (out / "made").open("a") as log:
        print(task.key, file=log)
    time.sleep(0.2)
    return run_one(task)

sharing.run_one = slowly
runs = run_grid([load_dataset("iris")], [Method("sso", iterations=5)], range(seeds), out / "runs")
write_whole(catalogue.used_runs(out, NAME), run_table.tidy(runs).to_csv(index=False))
"""


class Shelf:
    """A folder of small notebooks that stands in for the shipped ones."""

    def __init__(self, root):
        self.folder = root / "notebooks"
        self.out = root / "out"
        self.names = set()
        self.folder.mkdir(parents=True)
        (self.folder / forecast.USUAL).write_text("notebook,profile,seeds,seconds\n")

    def add(self, name, code="pass"):
        self.names.add(name)
        path = self.folder / (name.split("_")[0] if "_" in name else "") / f"{name}.ipynb"
        path.parent.mkdir(exist_ok=True)
        first = new_code_cell(
            "seeds = 2**3\njobs = 1\nout = None", metadata={"tags": ["parameters"]}
        )
        cells = [f"NAME = {name!r}; result = seeds{START}", code, END]
        kernel = {"name": "python3", "language": "python", "display_name": "Python"}
        notebook = new_notebook(cells=[first, *map(new_code_cell, cells)])
        notebook.metadata.kernelspec = kernel
        nbformat.write(notebook, path)
        tables = "".join(f"[{name}]\nseeds = 30\n" for name in self.names)
        (self.folder / "paper_profile.toml").write_text(tables)

    def run(self, cores=2, force=False, **choices):
        """Return the names of the notebooks that ran."""
        self.out.mkdir(exist_ok=True)
        (self.out / "started").write_text("")
        self.failures = batch.reproduce(plan(**choices), self.out, cores, force=force)
        return sorted((self.out / "started").read_text().split())


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    shelf = Shelf(tmp_path / "a {b}")  # papermill takes a path for a format string
    monkeypatch.setattr(catalogue, "NOTEBOOKS", shelf.folder)
    monkeypatch.setattr(files, "NOTEBOOKS", shelf.folder)
    return shelf


def test_a_notebook_runs_again_when_anything_behind_it_changed(shelf, tmp_path, monkeypatch):
    for name in ("PACKAGE", "DATA"):
        (tmp_path / name).mkdir()
        monkeypatch.setattr(stamps, name, tmp_path / name)
    shelf.add("goa_a")
    assert [shelf.run(), shelf.run(cores=1), shelf.run(force=True)] == [["goa_a"], [], ["goa_a"]]
    for change in [
        lambda: shelf.add("goa_a", "result = 1"),
        lambda: (tmp_path / "PACKAGE" / "new.py").touch(),
        lambda: (tmp_path / "DATA" / "new.csv").touch(),
        lambda: monkeypatch.setattr(stamps, "versions", lambda: {"numpy": "9"}),
        lambda: (shelf.out / "figures" / "goa_a.txt").write_text("edited"),
        lambda: (shelf.out / "notebooks" / "goa" / "goa_a.ipynb").unlink(),
    ]:
        change()
        assert [shelf.run(), shelf.run()] == [["goa_a"], []]
    assert shelf.run(seeds=2) == ["goa_a"]
    made_with = (shelf.out / "figures" / "environment.json").read_text()
    assert json.loads(made_with)["versions"]["pandas"] == pd.__version__
    assert sys.prefix not in made_with


def test_readers_wait_for_their_inputs_and_follow_them(shelf):
    shelf.add("goa_a", "time.sleep(1); result = 1")
    shelf.add("beyond_audit", "result = (out / 'figures/goa_a.txt').read_text() + '0'")
    shelf.add("findings", "result = (out / 'figures/beyond_audit.txt').read_text() + '0'")
    shelf.add("beyond_other")
    assert len(shelf.run(cores=4)) == 4
    assert (shelf.out / "figures" / "findings.txt").read_text() == "100"
    shelf.add("goa_a", "result = 2")
    assert shelf.run() == ["beyond_audit", "findings", "goa_a"]
    assert (shelf.out / "figures" / "findings.txt").read_text() == "200"
    shelf.add("goa_a", "result = 1 + 1")
    assert shelf.run() == ["goa_a"]
    shelf.add("beyond_other", "result = 3")
    assert shelf.run() == ["beyond_other", "findings"]


def test_notebooks_side_by_side_make_a_shared_run_once(shelf):
    meet = "while len((out / 'started').read_text().split()) < 2: time.sleep(0.01)"
    shelf.add("goa_a", meet + RUNS)
    shelf.add("goa_b", meet + RUNS)
    shelf.run()
    made = (shelf.out / "made").read_text().split()
    assert len(made) == len(set(made)) > 4
    assert read_runs(shelf.out / "figures" / "runs.csv")["notebooks"].tolist() == 8 * [
        "goa_a goa_b"
    ]


def test_a_spare_core_helps_and_changes_no_result(shelf):
    shelf.add("goa_a", RUNS)
    tables, made = [], []
    for cores in (1, 2):
        shelf.out = shelf.out.with_name(f"on {cores}")
        shelf.run(cores, seeds=15)
        tables.append(pd.read_csv(shelf.out / "figures" / "runs.csv").drop(columns="cpu_seconds"))
        made.append(len((shelf.out / "made").read_text().split()))
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    assert made[0] == 15 > made[1]


def test_a_failed_notebook_names_its_cell_and_leaves_no_old_result(shelf):
    for name in ("goa_broken", "goa_crash"):
        shelf.add(name)
    shelf.run()
    shelf.add("goa_broken", "1 / 0")
    shelf.add("goa_crash", "os._exit(1)")
    shelf.add("goa_fine")
    shelf.run()
    assert "goa_broken failed in cell 3 (In [3]): ZeroDivisionError" in shelf.failures[0]
    assert "goa_crash failed: Kernel died" in shelf.failures[1]
    assert "ZeroDivisionError" in (shelf.out / "notebooks/goa/goa_broken.ipynb").read_text()
    assert not (shelf.out / "notebooks/goa/goa_crash.ipynb").exists()
    records = {name: shelf.out / "figures" / f"{name}.json" for name in shelf.names}
    assert [n for n, path in records.items() if json.loads(path.read_text())["finished"]] == [
        "goa_fine"
    ]
    assert shelf.run() == ["goa_broken", "goa_crash"]


@pytest.mark.parametrize("method", {processes.METHOD, "spawn"})
def test_a_batch_kernel_gives_the_page_of_a_plain_one(shelf, monkeypatch, method):
    monkeypatch.setattr(processes, "METHOD", method)
    shelf.add("goa_a", "import pandas; pandas.options.display.max_rows = 2; os.LEFT_OVER = 1")
    shelf.add(
        "goa_b",
        "import matplotlib.pyplot as plt, pandas as pd\n"
        "from swarmclust.progress import Status\n"
        "with Status() as status:\n    status.due = 0\n    status('counting', 1, 2)\n"
        "plt.plot([1, 2]); print(hasattr(os, 'LEFT_OVER')); pd.DataFrame(5 * [range(30)])",
    )
    shelf.run(cores=1)
    plain = shelf.out / "plain.ipynb"
    execute(catalogue.paths()["goa_b"], plain, {"out": str(shelf.out)})
    assert plain.read_bytes() == (shelf.out / "notebooks/goa/goa_b.ipynb").read_bytes()
    outputs = nbformat.read(plain, 4).cells[2].outputs
    assert [o.output_type for o in outputs] == ["stream", "execute_result", "display_data"]


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_a_stopped_batch_leaves_no_process_even_with_a_long_tmpdir(tmp_path, stop):
    temporary = tmp_path / ("long" * 40)
    temporary.mkdir()
    command = [sys.executable, "-c", "from swarmclust.cli import main; main()", "reproduce"]
    command += ["--only", "sso_*table07*", "--seeds", "200", "--jobs", "2", "--out", tmp_path]
    job = psutil.Popen(
        command,
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(list(tmp_path.glob(".cache/runs/*.json"))) < 20:
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.05)
    children = job.children(recursive=True)
    os.killpg(job.pid, signal.SIGINT) if stop == "ctrl-c" else job.kill()
    said = job.communicate(timeout=60)[1].splitlines()
    if stop == "ctrl-c":
        assert job.returncode == 130
        lines = [line for line in said if "Vowel" not in line and "notebooks" not in line]
        assert len(lines) == 1 and "finished runs are kept" in lines[0], lines
        assert not list(temporary.iterdir())
    assert len(children) >= 2
    left = psutil.wait_procs(children, timeout=1)[1]
    assert [child for child in left if child.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("slowness", [0.6, 1, 3])
def test_the_time_left_weighs_notebooks_and_learns_the_pace(shelf, monkeypatch, slowness):
    usual = {"goa_a": 2, "goa_b": 60, "goa_c": 2, "goa_d": 2, "goa_e": 400, "goa_f": 2}
    rows = "".join(f"{name},paper,30,{seconds}\n" for name, seconds in usual.items())
    (shelf.folder / forecast.USUAL).write_text("notebook,profile,seeds,seconds\n" + rows)
    now = 0
    monkeypatch.setattr(forecast, "monotonic", lambda: now)
    estimate = forecast.Forecast([Job(Path(name), "paper", {}) for name in usual], cores=1)
    end = slowness * sum(usual.values())
    for position, (name, seconds) in enumerate(usual.items()):
        for _ in range(4):
            if now > 100 * slowness or (now > 60 and slowness < 2):
                assert 0.5 < estimate.left(list(usual)[position + 1 :], [name]) / (end - now) < 2
            now += slowness * seconds / 4
            estimate.charge([name])


def test_posted_runs_tell_their_own_time_left(tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "run_one", lambda task: (task.key, "{}"))
    tasks = [SimpleNamespace(key=str(number)) for number in range(10)]
    made = sharing.share(tasks, Cache(tmp_path / "cache"), tmp_path)
    assert [key for key, _ in islice(made, 3)] == ["0", "1", "2"]  # the third is not yet tallied
    began = time.time() - 20
    os.utime(next(tmp_path.glob("*.post")), (began, began))
    assert sharing.seconds_left(tmp_path) == pytest.approx(80, rel=0.2)
    assert len(list(made)) == 7
    assert sharing.seconds_left(tmp_path) == 0
