"""Print the proved gaps as Markdown tables: the bundled datasets, then wider real data.

python benchmarks/bounds.py          measure, on one core
python benchmarks/bounds.py --save   rewrite data/certificates instead
python benchmarks/bounds.py FILE...  measure these instead, raw and standardized; k from the labels
"""

import argparse
import sys
from pathlib import Path
from time import perf_counter

from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from swarmclust.bounds.certificate import FOLDER, verify
from swarmclust.bounds.certification import certify
from swarmclust.datasets import SOURCES, DatasetUnavailable, load_dataset, title
from swarmclust.user_data.loading import load_file

GAP = 1e-5
HEADER = (
    "| Dataset | Rows | Features | k | Upper | Lower | Gap | Seconds | Seconds to verify |\n"
    "|---|--:|--:|--:|--:|--:|--:|--:|--:|"
)


def measure(name, X, k):
    """Print one row. The seconds include the search for the centers."""
    started = perf_counter()
    found = certify(X, k, GAP, name=name)
    seconds = perf_counter() - started
    verify(found, X)
    checking = perf_counter() - started - seconds
    lower = int(found.lower * 1e4) / 1e4  # a printed bound is rounded down
    print(
        f"| {title(name)} | {len(X)} | {X.shape[1]} | {k} | {found.upper:.4f} | {lower:.4f} "
        f"| {100 * found.gap:.3g}% | {seconds:.1f} | {checking:.1f} |",
        flush=True,
    )
    return found, seconds


def bundled_sets(save):
    print(HEADER)
    real = []
    for name in SOURCES:
        try:
            data = load_dataset(name)
        except DatasetUnavailable as error:
            print(error, file=sys.stderr)
            continue
        found, seconds = measure(name, data.X, data.k)
        if not name.startswith("art"):
            real.append(seconds)
        if save and not found.reached:
            sys.exit(f"{name} was not saved. {found.reason}")
        if save:
            found.save(FOLDER / f"{name}.json")
    print(f"\nThe {len(real)} real datasets took {sum(real):.1f} s in all.\n")


def wider_sets():
    print(HEADER)
    cancer = load_breast_cancer().data
    measure("Wine, standardized", scale(load_wine().data), 3)
    measure("Diagnostic breast cancer", cancer, 2)
    measure("Diagnostic breast cancer, standardized", scale(cancer), 2)
    measure("Digits", load_digits().data, 10)


def own_sets(files):
    print(HEADER)
    for file in files:
        data = load_file(file).dataset
        measure(file.stem, data.X, data.k)
        measure(f"{file.stem}, standardized", scale(data.X), data.k)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--save", action="store_true", help="rewrite data/certificates")
    parser.add_argument("files", nargs="*", type=Path, help="tables with a label column")
    chosen = parser.parse_args()
    with threadpool_limits(1):
        if chosen.files:
            own_sets(chosen.files)
        else:
            bundled_sets(chosen.save)
        if not chosen.files and not chosen.save:
            wider_sets()
