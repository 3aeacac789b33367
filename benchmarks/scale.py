"""Time and memory on large data, and the time of every interface, for docs/performance.md.

uv run python benchmarks/scale.py [rows] [memory] [interfaces]
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from speed import table
from threadpoolctl import threadpool_limits

from swarmclust import SwarmClustering, load_dataset, solve
from swarmclust.algorithms import ALGORITHMS
from swarmclust.files import DATA
from swarmclust.metrics import measure

SIZES = (10_000, 100_000, 1_000_000)
PEAK = """
import sys, numpy as np
from swarmclust import solve
from swarmclust.metrics import measure
X = np.random.default_rng(0).normal(size=(600_000, 9))
result = solve(X, 7, sys.argv[1], max_evaluations=500)
measure(X, result.centers, result.labels, result.labels[::-1])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def blobs(rows: int) -> np.ndarray:
    """Thirty overlapping clusters of uneven sizes in ten features, so k = 10 has many optima."""
    rng = np.random.default_rng(0)
    means, shares = rng.normal(scale=2, size=(30, 10)), rng.dirichlet(np.ones(30))
    return means[rng.choice(30, rows, p=shares)] + rng.normal(size=(rows, 10))


def seconds(function, *arguments, **keywords) -> float:
    started = perf_counter()
    function(*arguments, **keywords)
    return perf_counter() - started


def rows() -> None:
    lines = [[f"`{name}`, 1,000 evaluations"] for name in ("goa", "sso", "pso", "aco")]
    lines += [["`kmedian`, defaults"], ["all metrics"]]
    for X in map(blobs, SIZES):
        for line, name in zip(lines, ("goa", "sso", "pso", "aco"), strict=False):
            line.append(f"{solve(X, 10, name, max_evaluations=1000).seconds:.2f}")
        fit = solve(X, 10)
        lines[-2].append(f"{fit.seconds:.2f}")
        lines[-1].append(
            f"{min(seconds(measure, X, fit.centers, fit.labels, fit.labels) for _ in range(2)):.3f}"
        )
    table(["Seconds, 10 features, k = 10", *(f"{size:,} rows" for size in SIZES)], *lines)
    full = solve(X, 10, seed=1, sample=None, time_limit=150)
    print(
        f"On a million rows, `kmedian`'s defaults end {fit.objective / full.objective - 1:+.4%} "
        f"from a search of all rows that takes {full.seconds:.0f} s.\n"
    )


def memory() -> None:
    """The peak of a whole process, on Linux."""
    peaks = [
        int(subprocess.check_output([sys.executable, "-c", PEAK, name])) for name in ALGORITHMS
    ]
    print("Peak MB on 600,000 × 9, k = 7, with all metrics:", end=" ")
    print(
        ", ".join(
            f"`{name}` {kb * 1.024e-3:.0f}" for name, kb in zip(ALGORITHMS, peaks, strict=True)
        ),
        end="\n\n",
    )


def interfaces() -> None:
    command = str(Path(sys.executable).with_name("swarmclust"))
    with TemporaryDirectory() as folder:

        def run(*words: object) -> str:
            arguments = [command, *map(str, words)]
            taken = seconds(subprocess.run, arguments, cwd=folder, check=True, capture_output=True)
            return f"{taken:.1f}"

        data = {"small.csv": load_dataset("wine").X, "large.csv": blobs(SIZES[-1]).round(4)}
        for name, X in data.items():
            pd.DataFrame(X).add_prefix("x").to_csv(Path(folder, name), index=False)
        both = [(name, X, 3 if len(X) < 1000 else 10) for name, X in data.items()]
        fit = {"solve": solve, "SwarmClustering.fit": lambda X, k: SwarmClustering(k).fit(X)}
        lines = [
            [f"`{what}`", *(f"{seconds(f, X, k):.2f}" for _, X, k in both)]
            for what, f in fit.items()
        ]
        for options in ([], ["--out", "out"], ["--certify", "--time-limit", 20]):
            shown = " ".join(map(str, ["cluster", *options]))
            lines.append(
                [f"`{shown}`", *(run("cluster", n, "-k", k, *options) for n, _, k in both)]
            )
        lines.append(
            ["`cluster -k 2..10`", *(run("cluster", name, "-k", "2..10") for name in data)]
        )
        table(["Seconds", "178 × 13, k = 3", "1,000,000 × 10, k = 10"], *lines)
        others = {
            "--help": ["--help"],
            "check wine 16,292": ["check", "wine", "16,292"],
            "verify glass.json": ["verify", DATA / "certificates" / "glass.json"],
            "compare": "compare iris wine glass thyroid cmc --algorithms goa-ls,sso,pso --evaluations 20000 --seeds 10 --out compared".split(),  # noqa: E501, SIM905
        }
        table(
            ["Command", "Seconds"], *([f"`{name}`", run(*words)] for name, words in others.items())
        )


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    parts = {part.__name__: part for part in (rows, memory, interfaces)}
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
