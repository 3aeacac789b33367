"""A real scheduler and two worker processes on loopback, each in a folder of its own."""

import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from swarmclust import load_dataset
from swarmclust.comparison.race import run_comparison
from swarmclust.experiment import parallel
from swarmclust.experiment.grid import Method, run_grid
from swarmclust.reproduce import batch
from swarmclust.reproduce.plan import plan
from swarmclust.run_table import read_runs, tidy

distributed = pytest.importorskip("distributed")

MINE = """
import os, time

class Sampler:
    def search(self, problem, rng):
        problem.cost(problem.points(50, rng))

class Remote(Sampler):
    def search(self, problem, rng):
        assert not os.path.exists("mine.py"), "this is the caller's folder"
        time.sleep(0.1)
        super().search(problem, rng)

class Crash:
    def search(self, problem, rng):
        assert not os.path.exists("mine.py"), "this is the caller's folder"
        os._exit(1)
"""
WORKER = """
import asyncio, dask, sys
from distributed import Worker

# Dask's profiler looks for the source of whatever runs, which would trip the spy on open files.
dask.config.set({"distributed.worker.profile.enabled": False})

async def main():
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=1, dashboard=False,
                      dashboard_address="127.0.0.1:0", local_directory=".") as worker:
        await worker.finished()

asyncio.run(main())
"""


class Cluster:
    def __init__(self, folders):
        self.folders, self.workers = folders, []
        self.scheduler = distributed.LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "allowed_failures": 1},
        )
        self.address = self.scheduler.scheduler_address
        self.client = distributed.Client(self.address, set_as_default=False)

    def have(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < count:
            command, folder = [sys.executable, "-c", WORKER, self.address], self.folders.mktemp("w")
            self.workers.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        self.client.wait_for_workers(count, timeout=60)

    def executed(self):
        return self.client.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    cluster = Cluster(tmp_path_factory)
    yield cluster
    for worker in cluster.workers:
        worker.kill()
        worker.wait()
    cluster.client.close()
    cluster.scheduler.close()


@pytest.fixture
def cluster(running, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    running.have(2)
    return running


def assert_same(ours, theirs):
    ours, theirs = (tidy(t).drop(columns=["cpu_seconds", "algorithm"]) for t in (ours, theirs))
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def test_workers_give_the_local_results_and_open_none_of_our_files(cluster, tmp_path):
    def spy(folder=str(tmp_path)):
        import builtins

        opened = builtins.opened = []
        ours = (folder, "mine.py", "rows.csv")
        sys.addaudithook(
            lambda event, args: (
                event == "open" and str(args[0]).startswith(ours) and opened.append(args[0])
            )
        )

    class InScript:
        def search(self, problem, rng):
            problem.cost(problem.sample(20, rng))

    cluster.client.run(spy)
    pd.DataFrame(load_dataset("wine").X[:, :12]).add_prefix("x").to_csv("rows.csv", index=False)
    data, options = ["iris", tmp_path / "rows.csv"], {"k": 3, "bound_seconds": 0}

    def run(name, folder, **more):
        algorithms = ["goa-ls", "sso", InScript, f"{tmp_path}/mine.py:{name}"]
        return run_comparison(data, algorithms, 300, 3, tmp_path / folder, **options, **more)

    remote, local = run("Remote", "a", scheduler=cluster.address), run("Sampler", "b")
    assert remote.failures.empty
    assert_same(remote.runs, local.runs)
    assert min(cluster.executed().values()) > 1
    assert list(cluster.client.run(lambda: sys.modules["builtins"].opened).values()) == [[], []]


def test_reproduce_sends_a_notebooks_runs_to_the_workers(cluster):
    before = sum(cluster.executed().values())
    jobs = plan("quick", "sso_table07*", ["iris"], seeds=2, budget=0.01)
    assert batch.reproduce(jobs, Path("out"), 1, cluster.address) == []
    assert sum(cluster.executed().values()) - before > len(read_runs("out/figures/runs.csv")) > 6


def test_a_worker_killed_midway_loses_nothing(cluster):
    def kill(done, total):
        if done > 2 and cluster.workers[0].poll() is None:
            assert done < total - 2
            cluster.workers[0].kill()
            cluster.workers[0].wait()

    def run(name, seeds=range(16), **options):
        return run_grid([load_dataset("cmc")], [Method(name)], seeds, Path("cache"), **options)

    remote = run("mine.py:Remote", progress=kill, scheduler=cluster.address)
    assert len(cluster.client.nthreads()) == 1
    assert_same(remote, run("mine.py:Sampler"))
    assert len(run("mine.py:Remote", [99], scheduler=cluster.address)) == 1  # remote even now


def test_a_run_that_kills_every_worker_is_an_error_and_no_hang(cluster, monkeypatch):
    task = [load_dataset("iris")], [Method("mine.py:Crash")], [0], Path("cache")
    with pytest.raises(ChildProcessError, match="worker process died"):
        run_grid(*task, scheduler=cluster.address)
    for worker in cluster.workers:
        worker.wait()
    monkeypatch.setattr(parallel, "WORKER_SECONDS", 0.2)
    with pytest.raises(TimeoutError, match="no free worker"):
        run_grid(*task, scheduler=cluster.address)


def test_a_silent_address_and_a_missing_extra_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.3)
    jobs = plan("quick", "sso_table07*")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(ConnectionError, match="No Dask scheduler answers"):
            batch.reproduce(jobs, tmp_path, 1, address)
        ours.listen()  # now it accepts, and never speaks
        with pytest.raises(ConnectionError, match="No Dask scheduler answers"):
            batch.reproduce(jobs, tmp_path, 1, address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(ValueError, match=r"\.\[dask\]"):
            batch.reproduce(jobs, tmp_path, 1, address)
