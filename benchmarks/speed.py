"""Time swarmclust beside its peers, on one core, and print the tables of docs/performance.md.

uv run python benchmarks/speed.py [compiled] [swarms] [kmedian]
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

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from swarmclust import load_dataset, sicd, solve
from swarmclust.datasets import DatasetUnavailable

Data = dict[str, tuple[np.ndarray, int]]
Ask = Callable[..., dict[str, Any]]

SEEDS = range(5)
AGENTS = 50
ITERATIONS = 200  # a run's start and end are timed too
RUNS, LONG = 10, 500  # beside evosax: so many runs, of so many iterations
PAM_SECONDS = 1
PEERS = {
    "evosax": "evosax==0.3.2",
    "kmedoids": "kmedoids",
    "mealpy": "mealpy==3.0.3",
    "niapy": "niapy",
    "pyswarms": "pyswarms",
}
# Ours, the peer and its algorithm.
SWARMS = [
    ("goa", "mealpy", "goa"),
    ("sso", "mealpy", "sso"),
    ("ega", "mealpy", "ga"),
    ("abc", "niapy", "abc"),
    ("pso", "pyswarms", "pso"),
]


def datasets() -> Data:
    data = {}
    for name in ("iris", "wine", "thyroid", "glass", "cancer", "vowel", "cmc", "wdbc"):
        with suppress(DatasetUnavailable):
            data[name] = load_dataset(name).X, load_dataset(name).k
    return data | {"digits": (load_digits().data, 10)}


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
                ask(library, dataset, **request)  # so that its imports are not timed
            request |= {"library": library, "file": f"{dataset}.npy", "k": data[dataset][1]}
            print(json.dumps(request), file=running[library].stdin, flush=True)
            return json.loads(running[library].stdout.readline())

        yield ask


def table(*rows: list[Any]) -> None:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    print("\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines), end="\n\n")


def beside(lines: list[tuple[str, str, dict[str, list[float]]]], unit: str) -> None:
    """Print lines of (ours, the peer, each dataset's [our time, its time, our gap, its gap])."""
    overall, detail = [], []
    for ours, peer, found in lines:
        mine, theirs, our_gap, their_gap = np.exp(np.log(list(found.values())).mean(axis=0))
        times = f"{mine:,.1f} / {theirs:,.1f}"
        gaps = f"{our_gap - 1:.1%} / {their_gap - 1:.1%}"
        overall.append([ours, peer, times, f"**{theirs / mine:.3g}x**", gaps])
        detail.append([ours, peer, *(f"{row[1] / row[0]:.3g}" for row in found.values())])
    table(["Ours", "Peer", f"{unit}, ours / peer's", "Ratio", "Above the best known"], *overall)
    table(["Ours", "Peer", *lines[0][2]], *detail)


def compiled(data: Data, ask: Ask) -> None:
    per_iteration, whole = [], []
    for precision in ("float64", "float32"):
        warm, cold = {}, {}
        for name, (X, k) in data.items():  # in turns, so that both meet the same machine
            best = solve(X, k).objective
            peer = ask(
                "evosax", name, seed=0, name=precision, agents=AGENTS, iterations=LONG, runs=RUNS
            )
            runs = [solve(X, k, "pso", seed, LONG, agents=AGENTS) for seed in range(RUNS)]
            seconds = [run.seconds for run in runs]
            gaps = [median(run.objective for run in runs) / best, peer["objective"] / best]
            warm[name] = [1e6 * median(seconds) / LONG, 1e6 * peer["seconds"] / LONG, *gaps]
            cold[name] = [1e3 * sum(seconds), 1e3 * peer["all_seconds"], *gaps]
        names = "`pso`", f"evosax {peer['version']}, {precision}"
        per_iteration.append((*names, warm))
        whole.append((*names, cold))
    beside(per_iteration, "µs per iteration")
    beside(whole, f"ms for {RUNS} runs and compilation")


def swarms(data: Data, ask: Ask) -> None:
    """A peer makes one run per dataset, which takes it seconds. We take the median of five."""
    best = {name: solve(X, k).objective for name, (X, k) in data.items()}
    lines = []
    for algorithm, library, theirs in SWARMS:
        found = {}
        for name, (X, k) in data.items():
            peer = ask(library, name, seed=0, name=theirs, agents=AGENTS, iterations=ITERATIONS)
            runs = [solve(X, k, algorithm, seed, ITERATIONS, agents=AGENTS) for seed in SEEDS]
            found[name] = [
                1e6 * median(run.seconds / run.evaluations for run in runs),
                1e6 * peer["seconds"] / peer["evaluations"],
                runs[0].objective / best[name],
                peer["objective"] / best[name],
            ]
        lines.append((f"`{algorithm}`", f"{library} {peer['version']}", found))
    beside(lines, "µs per evaluation")


def kmedian(data: Data, ask: Ask) -> None:
    rows, ratios = [], []
    for name, (X, k) in data.items():
        best = min(solve(X, k, seed=seed).objective for seed in SEEDS)
        target = best * 1.0001
        ours, peer, kmeans = [], [], []
        for seed in range(11):
            peer.append(ask("kmedoids", name, seed=seed, target=target, time_limit=PAM_SECONDS))
            ours.append(solve(X, k, seed=seed, target=target))
            started = perf_counter()
            centers = KMeans(k, n_init=10, random_state=seed).fit(X).cluster_centers_
            kmeans.append((perf_counter() - started, sicd(X, centers)))
        mine = median(run.seconds for run in ours)
        theirs = median(run["seconds"] for run in peer)
        we_reached = sum(run.objective <= target for run in ours)
        it_reached = sum(run["objective"] <= target for run in peer)
        raced = theirs < PAM_SECONDS  # otherwise the ratio would only reflect the time limit
        if raced:
            ratios.append(theirs / mine)
        seconds, objective = np.median(kmeans, axis=0)
        rows.append(
            [
                name,
                f"{1e3 * mine:,.2f} / {1e3 * theirs:,.2f}",
                f"{we_reached} / {it_reached}",
                f"{theirs / mine:,.1f}x" if raced else "the peer fails",
                f"{1e3 * seconds:.1f} ms, {objective / best - 1:.2%} above",
            ]
        )
    columns = ["Dataset", "ms to 0.01%, ours / peer's", "Runs of 11 that got there", "Ratio"]
    last = ["geometric mean of these ratios", "", "", f"**{geometric_mean(ratios):.1f}x**", ""]
    table([*columns, "`KMeans(n_init=10)`"], *rows, last)


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):  # the peers inherit it; JAX has no thread setting
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    parts = {part.__name__: part for part in (compiled, swarms, kmedian)}
    with threadpool_limits(1), peers(all_data := datasets()) as ask_peer:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](all_data, ask_peer)
