"""Time and memory on large data, and the time of every interface, for docs/performance.md.

uv run python benchmarks/scale.py [rows] [memory] [functions] [commands]
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from speed import table
from threadpoolctl import threadpool_limits

import swarmclust
from swarmclust import load_dataset, solve
from swarmclust.files import DATA
from swarmclust.metrics import measure

SIZES = (10_000, 100_000, 1_000_000)
LARGE = 200_000
PEAK = """
import sys, numpy as np
from swarmclust import solve
from swarmclust.metrics import measure
X = np.random.default_rng(0).normal(size=(600_000, 9))
result = solve(X, 7, sys.argv[1], max_evaluations=200)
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
    data = [blobs(size) for size in SIZES]
    lines = [
        [f"`{name}`, 300 evaluations"]
        + [f"{solve(X, 10, name, max_evaluations=300).seconds:.2f}" for X in data]
        for name in ("goa", "sso", "pso", "aco")
    ]
    lines.append(["`kmedian`, defaults", *(f"{solve(X, 10).seconds:.2f}" for X in data)])
    table(["Seconds, 10 features, k = 10", *(f"{size:,} rows" for size in SIZES)], *lines)


def memory() -> None:
    """The peak of a whole process, on Linux."""
    names = ("kmedian", "goa", "sso", "pso", "aco")
    peaks = [int(subprocess.check_output([sys.executable, "-c", PEAK, name])) for name in names]
    table(
        ["600,000 × 9, k = 7", *(f"`{name}`" for name in names)],
        ["Peak MB, with all metrics", *(f"{kb * 1.024e-3:.0f}" for kb in peaks)],
    )


def small_and_large() -> list[tuple[np.ndarray, int]]:
    return [(load_dataset("seeds").X, 3), (blobs(LARGE).round(4), 10)]


def show(unit: str, columns: list[dict[str, float]]) -> None:
    header = [unit, "210 × 7, k = 3", f"{LARGE:,} × 10, k = 10"]
    table(header, *([name, *(f"{times[name]:,.1f}" for times in columns)] for name in columns[0]))


def calls(X: np.ndarray, k: int, folder: str) -> dict[str, partial]:
    fit = solve(X, k)
    model = swarmclust.SwarmClustering(k).fit(X)
    problem = swarmclust.Problem(X, k)
    population = problem.points(50, np.random.default_rng(0))
    function, _ = swarmclust.objective_function(X, k)
    return {
        "`solve`": partial(solve, X, k),
        "`SwarmClustering.fit`": partial(model.fit, X),
        "`SwarmClustering.predict`": partial(model.predict, X),
        "`sicd`": partial(swarmclust.sicd, X, fit.centers),
        "`Problem`": partial(swarmclust.Problem, X, k),
        "`Problem.cost`, 50 agents": partial(problem.cost, population),
        "`objective_function`, one call of it": partial(function, fit.centers.ravel()),
        "`metrics.measure`": partial(measure, X, fit.centers, fit.labels, fit.labels),
        "`certify(time_limit=5)`": partial(swarmclust.certify, X, k, time_limit=5),
        "`compare`, 4 runs of 300 evaluations": partial(
            swarmclust.compare,
            {"data": X},
            ["pso", "sso"],
            evaluations=300,
            seeds=2,
            k=k,
            bound_seconds=0,
            out=Path(folder, str(len(X))),
        ),
    }


def functions() -> None:
    with TemporaryDirectory() as folder:
        columns = [
            {name: 1e3 * seconds(call) for name, call in calls(X, k, folder).items()}
            for X, k in small_and_large()
        ]
    show("Milliseconds", columns)
    results = np.random.default_rng(0).random((200, 30))
    swarmclust.friedman(results[:2, :2])  # its imports are not timed
    others = {
        "`friedman`, 7 datasets × 6 algorithms": partial(swarmclust.friedman, results[:7, :6]),
        "`friedman`, 200 × 30": partial(swarmclust.friedman, results),
        '`load_dataset("balance")`': partial(load_dataset, "balance"),
        "`Certificate.load`": partial(swarmclust.Certificate.load, DATA / "certificates/cmc.json"),
    }
    table(
        ["Function", "Milliseconds"], *([n, f"{1e3 * seconds(f):.1f}"] for n, f in others.items())
    )


def commands() -> None:
    with TemporaryDirectory() as folder:

        def run(line: str) -> float:
            words = [Path(sys.executable).with_name("swarmclust"), *line.split()]
            return seconds(subprocess.run, words, cwd=folder, check=True, capture_output=True)

        columns = []
        for X, k in small_and_large():
            pd.DataFrame(X).add_prefix("x").to_csv(Path(folder, "data.csv"), index=False)
            cluster = f"cluster data.csv --columns all --out {k}"
            race = "--algorithms pso,sso --evaluations 300 --seeds 2 --bound-seconds 0"
            lines = {
                "`cluster`": f"cluster data.csv --columns all -k {k}",
                "`cluster --out`": f"{cluster} -k {k}",
                "`cluster -k 2..10 --out`": f"{cluster} -k 2..10",
                "`cluster --certify --time-limit 5 --out`": (
                    f"{cluster} -k {k} --certify --time-limit 5"
                ),
                "`verify`, that certificate": f"verify {k}/data_certificate.json --data data.csv",
                "`compare`, 4 runs of 300 evaluations": (
                    f"compare data.csv --columns all -k {k} {race} --out race{k}"
                ),
            }
            columns.append({name: run(line) for name, line in lines.items()})
        show("Seconds", columns)

        cells = [
            (dataset, f"method {number}", statistic, value)
            for dataset, value in (("iris", 96.66), ("wine", 16292.2), ("glass", 210.43))
            for number in range(10)
            for statistic in ("best", "average", "worst")
        ]
        names = ["dataset", "algorithm", "statistic", "value"]
        pd.DataFrame(cells, columns=names).to_csv(Path(folder, "90_cells.csv"), index=False)
        others = ["--help", "check wine 16,292", "check 90_cells.csv"]
        table(["Command", "Seconds"], *([f"`{line}`", f"{run(line):.1f}"] for line in others))


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    parts = {part.__name__: part for part in (rows, memory, functions, commands)}
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
