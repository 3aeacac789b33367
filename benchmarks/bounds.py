"""Print the tables of docs/bounds.md, and of `kmedian` in docs/algorithms.md. All run on one core.

python benchmarks/bounds.py bundled             the bundled datasets; --save rewrites their files
python benchmarks/bounds.py wide                scikit-learn's real datasets with many features
python benchmarks/bounds.py rows                100,000 and a million rows
python benchmarks/bounds.py solver FOLDER       `kmedian` on instances of the Weber problem
python benchmarks/bounds.py weber FOLDER        `certify` on them
python benchmarks/bounds.py files FILE...       labeled tables, raw and standardized

FOLDER holds best_known.csv (instance, k, value) and each instance as a CSV file with a header.
`--only NAME...` picks datasets or instances.
"""

import argparse
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from swarmclust import certify, solve
from swarmclust.bounds.certificate import FOLDER, verify
from swarmclust.datasets import SOURCES, DatasetUnavailable, load_dataset, title
from swarmclust.user_data.loading import load_file

GAP = 1e-6
LOOSER = {"ecoli": 1e-4, "balance": 0.015}  # Ecoli's proof is long, and Balance has a duality gap
COLUMNS = ["Dataset", "Rows", "Features", "k", "Upper", "Lower", "Gap", "Seconds", "To verify"]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*columns):
    print()
    row(*columns)
    print("|---|" + "--:|" * (len(columns) - 1))


def percent(share):
    return f"{100 * share:.2g}%"


def timed(function, *arguments, **options):
    started = perf_counter()
    return function(*arguments, **options), perf_counter() - started


def measure(name, X, k, gap, limit=60):
    """Print one row. The seconds include the search for the centers."""
    found, seconds = timed(certify, X, k, gap, limit, name=name)
    checking = timed(verify, found, X)[1]
    lower = int(found.lower * 1e4) / 1e4  # a printed bound is rounded down
    bounds = f"{found.upper:.4f}", f"{lower:.4f}", percent(found.gap)
    row(title(name), f"{len(X):,}", X.shape[1], k, *bounds, f"{seconds:.1f}", f"{checking:.1f}")
    if not found.reached:
        print(f"{name}: {found.reason}", file=sys.stderr)
    return found


def bundled(chosen):
    header(*COLUMNS)
    for name in chosen.only or SOURCES:
        try:
            data = load_dataset(name)
        except DatasetUnavailable as error:
            print(error, file=sys.stderr)
            continue
        found = measure(name, data.X, data.k, LOOSER.get(name, GAP), 600 if chosen.save else 60)
        if chosen.save and not found.reached:
            sys.exit(f"{name} was not saved.")
        if chosen.save:
            found.save(FOLDER / f"{name}.json")


def wide(chosen):
    header(*COLUMNS)
    measure("Wine, standardized", scale(load_wine().data), 3, GAP)
    measure("Diagnostic breast cancer, standardized", scale(load_breast_cancer().data), 2, GAP)
    measure("Digits", load_digits().data, 10, GAP)


def rows(chosen):
    header(*COLUMNS)
    for count, gap, limit in [(100_000, 1e-3, 60), (1_000_000, 1e-2, 120)]:
        rng = np.random.default_rng(1)
        means = rng.uniform(-10, 10, (8, 3))
        X = rng.choice(means, count) + rng.normal(size=(count, 3))
        measure("Eight normal clusters", X, 8, gap, limit)


def instances(chosen):
    """The name, the points, and the best known value by k."""
    (folder,) = chosen.paths
    for name, known in pd.read_csv(folder / "best_known.csv").groupby("instance", sort=False):
        if not chosen.only or name in chosen.only:
            X = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
            yield name, X, known.set_index("k")["value"]


def solver(chosen):
    header("Instance", "k", "Cases", "Worst excess", "Median seconds", "Most seconds")
    for name, X, known in instances(chosen):
        for _, part in known.groupby(known.index > 100):
            results = [solve(X, k) for k in part.index]
            excess = max(np.array([result.objective for result in results]) / part - 1)
            seconds = [result.seconds for result in results]
            ks = f"{part.index.min()} to {part.index.max()}"
            times = f"{np.median(seconds):.1f}", f"{max(seconds):.1f}"
            row(name, ks, len(part), f"{100 * excess:.4f}%", *times)


def weber(chosen):
    columns = "Goal", "Reached", "Largest gap", "Median seconds", "Most seconds"
    header("Instance", "k", *columns)
    for name, X, known in instances(chosen):
        ks = known.index[known.index <= 100]
        gap, limit = (1e-4, 60) if len(X) < 2000 else (1e-3, 120)
        found, seconds = zip(*(timed(certify, X, k, gap, limit) for k in ks), strict=True)
        for one, took in zip(found, seconds, strict=True):
            if not one.reached:
                print(name, one.k, percent(one.gap), f"{took:.0f} s:", one.reason, file=sys.stderr)
        reached = f"{sum(one.reached for one in found)} of {len(ks)}"
        largest = percent(max(one.gap for one in found))
        times = f"{np.median(seconds):.1f}", f"{max(seconds):.1f}"
        row(name, f"{ks.min()} to {ks.max()}", percent(gap), reached, largest, *times)


def files(chosen):
    header(*COLUMNS)
    for file in chosen.paths:
        data = load_file(file).dataset
        measure(file.stem, data.X, data.k, GAP)
        measure(f"{file.stem}, standardized", scale(data.X), data.k, GAP)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (bundled, wide, rows, solver, weber, files)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--save", action="store_true", help="rewrite data/certificates")
    chosen = parser.parse_args()
    if chosen.part in ("solver", "weber") and len(chosen.paths) != 1:
        parser.error(f"{chosen.part} takes one folder.")
    with threadpool_limits(1):
        parts[chosen.part](chosen)
