"""Time swarmclust beside its peers, on one thread, and print the tables of docs/performance.md.

uv run python benchmarks/speed.py [swarms] [kmedian] [overhead]
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_digits
from threadpoolctl import threadpool_limits

from swarmclust import Problem, load_dataset, sicd, solve
from swarmclust.algorithms import ALGORITHMS, genetic, local_search
from swarmclust.datasets import DatasetUnavailable
from swarmclust.kernel import Kernel

Data = dict[str, tuple[np.ndarray, int]]
Ask = Callable[..., dict[str, Any]]

SEEDS = range(3)
AGENTS, ITERATIONS = 50, 200  # a run's start and end are timed too
CMA_SECONDS = 20
PEERS = {"mealpy": "mealpy==3.0.3", "niapy": "niapy", "pyswarms": "pyswarms", "cma": "cma"}
# Ours, the peer and its algorithm, what the time is divided by, the target.
SWARMS = [
    ("goa", "mealpy", "goa", "iteration", 100),
    ("sso", "mealpy", "sso", "iteration", 50),
    ("pso", "pyswarms", "pso", "iteration", 2),
    ("abc", "niapy", "abc", "evaluation", 10),
    ("abc", "mealpy", "abc", "evaluation", 10),
    ("ega", "niapy", "ga", "evaluation", 10),
    ("ega", "mealpy", "ga", "evaluation", 10),
    ("kga", "niapy", "ga", "evaluation", 10),
    ("kga", "mealpy", "ga", "evaluation", 10),
]


def datasets() -> Data:
    data = {}
    for name in ("iris", "wine", "thyroid", "glass", "cancer", "vowel", "cmc"):
        with suppress(DatasetUnavailable):
            data[name] = load_dataset(name).X, load_dataset(name).k
    return data | {"wdbc": (load_breast_cancer().data, 2), "digits": (load_digits().data, 10)}


@contextmanager
def peers(data: Data) -> Iterator[Ask]:
    """Start each peer in its own environment (mealpy pins an old NumPy), to be asked for runs."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        for name, (X, _) in data.items():
            np.save(Path(folder, name), X)
        running: dict[str, Any] = {}

        def ask(library: str, dataset: str, **request: Any) -> dict[str, Any]:
            if library not in running:
                command = [os.environ.get("UV", "uv"), "run", "-q", "--no-project", "--isolated"]
                command += ["--python", sys.executable, "--with", PEERS[library], "--with", "scipy"]
                running[library] = stack.enter_context(
                    subprocess.Popen(
                        [*command, "python", Path(__file__).resolve().with_name("peers.py")],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        text=True,
                        cwd=folder,
                        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                    )
                )
                ask(library, dataset, **request)  # its imports are not timed
            request |= {"library": library, "file": f"{dataset}.npy", "k": data[dataset][1]}
            print(json.dumps(request), file=running[library].stdin, flush=True)
            return json.loads(running[library].stdout.readline())

        yield ask


def table(*rows: list[Any]) -> None:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    print("\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines), end="\n\n")


def swarms(data: Data, ask: Ask) -> None:
    best = {name: solve(X, k).objective for name, (X, k) in data.items()}
    overall, detail = [], []
    for algorithm, library, theirs, unit, target in SWARMS:
        found = []
        for name, (X, k) in data.items():
            pairs = []
            for seed in SEEDS:  # in turns, so that both meet the same machine
                peer = ask(
                    library, name, seed=seed, name=theirs, agents=AGENTS, iterations=ITERATIONS
                )
                ours = solve(X, k, algorithm, seed, ITERATIONS, agents=AGENTS)
                sides = [
                    (ours.seconds, len(ours.history) - 1, ours.evaluations, ours.objective),
                    (peer["seconds"], ITERATIONS, peer["evaluations"], peer["objective"]),
                ]
                pairs.append(
                    [
                        (1e6 * t / (its if unit == "iteration" else n), n / its, f / best[name])
                        for t, its, n, f in sides
                    ]
                )
            found.append(np.median(pairs, axis=0))
        time, evaluations, quality = np.exp(np.log(found).mean(axis=0)).T
        names = [f"`{algorithm}`", f"{library} {peer['version']}"]
        overall.append(
            [
                *names,
                f"{time[0]:,.1f} / {time[1]:,.1f} per {unit}",
                f"**{time[1] / time[0]:.1f}x**",
                f"{target}x",
                f"{evaluations[0]:.0f} / {evaluations[1]:.0f}",
                f"{quality[0] - 1:.1%} / {quality[1] - 1:.1%}",
            ]
        )
        detail.append([*names, *(f"{peer[0] / ours[0]:.1f}" for ours, peer in found)])
    columns = ["Ours", "Peer", "µs, ours / peer's", "Ratio", "Target"]
    table([*columns, "Evaluations per iteration", "Above the best known"], *overall)
    table(["Ours", "Peer", *data], *detail)


def kmedian(data: Data, ask: Ask) -> None:
    rows, ratios = [], []
    for name, (X, k) in data.items():
        best = min(solve(X, k, seed=seed).objective for seed in SEEDS)
        target, ours, peer, same_time = best * 1.0001, [], [], []
        for seed in range(5):
            peer.append(ask("cma", name, seed=seed, target=target, time_limit=CMA_SECONDS))
            ours.append(solve(X, k, seed=seed, target=target))
            started = perf_counter()
            centers = KMeans(k, n_init=10, random_state=seed).fit(X).cluster_centers_
            seconds = perf_counter() - started
            timed = solve(X, k, seed=seed, time_limit=0.9 * seconds)  # it stops after a whole step
            same_time.append((seconds, timed.seconds, sicd(X, centers), timed.objective))
        mine, theirs = median(r.seconds for r in ours), median(r["seconds"] for r in peer)
        ratios.append(theirs / mine)
        reached = (
            sum(r.objective <= target for r in ours),
            sum(r["objective"] <= target for r in peer),
        )
        seconds, timed_seconds, kmeans, timed_objective = np.median(same_time, axis=0)
        rows.append(
            [
                name,
                f"{1e3 * mine:,.1f} / {1e3 * theirs:,.0f}",
                "{} / {}".format(*reached),
                f"{ratios[-1]:,.0f}x",
                f"{1e3 * timed_seconds:.1f} / {1e3 * seconds:.1f}",
                f"{max(0, timed_objective / best - 1):.3%} / {kmeans / best - 1:.3%}",
            ]
        )
    columns = ["Dataset", "ms to 0.01%, ours / pycma's", "Runs of 5 that got there", "Ratio"]
    last = ["geometric mean", "", "", f"**{geometric_mean(ratios):.0f}x**", "", ""]
    table([*columns, "ms, ours / KMeans'", "Above the best known in that time"], *rows, last)


def overhead(data: Data, ask: Ask) -> None:
    """An iteration's time over the part of it spent in passes over the data."""
    passes = [(Problem, "cost"), (Problem, "partition_cost"), (Kernel, "labels"), (Kernel, "means")]
    passes += [(local_search, "_probe"), (local_search, "_nearest_other")]
    passes += [(genetic, "drop_extreme_point")]
    spent, depth, marks = 0.0, 0, []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            nonlocal spent, depth
            started, depth = perf_counter(), depth + 1
            try:
                return function(*arguments)
            finally:
                depth -= 1
                spent += 0 if depth else perf_counter() - started

        return wrapper

    def ratio(X: np.ndarray, k: int, algorithm: str) -> str:
        marks.clear()
        wide = {"agents": 100} if algorithm == "k-nm-pso" and k * X.shape[1] > 100 else {}
        wide |= {"max_sweeps": 1} if algorithm in ("goa-ls", "ls") else {}
        solve(
            X,
            k,
            algorithm,
            iterations=30,
            progress=lambda _: marks.append((perf_counter(), spent)),
            **wide,
        )
        whole, inside = np.subtract(marks[-1], marks[0])
        return f"{whole / inside:.2f}"

    large = {name: (X, k) for name, (X, k) in data.items() if len(X) >= 1000}
    large["10,000 × 10"] = np.random.default_rng(0).normal(size=(10_000, 10)), 10
    names = [name for name in ALGORITHMS if name != "kmedian"]  # its step is its pass
    with ExitStack() as stack:
        for owner, name in passes:
            stack.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        rows = [[f"`{a}`", *(ratio(X, k, a) for X, k in large.values())] for a in names]
    table(["Algorithm", *large], *rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (swarms, kmedian, overhead)}
    with threadpool_limits(1), peers(all_data := datasets()) as ask_peer:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](all_data, ask_peer)
