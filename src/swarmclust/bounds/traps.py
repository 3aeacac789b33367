"""Values that recur in the literature because they are the optimum of another problem.

`python -m swarmclust.bounds.traps` computes them again into `data/traps.csv`.
"""

import csv
from collections.abc import Iterator

import numpy as np

from swarmclust.algorithms.operators import kmeans
from swarmclust.checks import Array
from swarmclust.datasets import SOURCES, Dataset, load_dataset
from swarmclust.driver import solve
from swarmclust.files import DATA
from swarmclust.objective import assign, own_distances, sicd
from swarmclust.problem import Problem

STARTS = 1000


def traps(data: Dataset) -> Iterator[tuple[str, float]]:
    """Each other problem in words, with the best value that we find for it."""
    X, k = data.X, data.k

    def best(variant: Array) -> float:
        return solve(variant, k).objective

    problem = Problem(X, k)
    ends = kmeans(problem, problem.points(STARTS, np.random.default_rng(0)))
    squares = [(own_distances(X, centers, assign(X, centers)) ** 2).sum() for centers in ends]
    yield "k-means' optimum, the lowest SICD at which k-means ends", float(np.min(sicd(X, ends)))
    yield (
        "the SICD of the clustering with the least squares",
        float(sicd(X, ends[np.argmin(squares)])),
    )
    yield "the optimum of squared distances, which k-means minimizes", float(min(squares))
    yield (
        "the best SICD with the centers confined to cluster means",
        min(solve(X, k, "pso", seed, centers="mean").objective for seed in range(10)),
    )
    yield "the optimum for standardized features", best((X - X.mean(axis=0)) / X.std(axis=0))
    yield "the optimum for features scaled to [0, 1]", best((X - X.min(axis=0)) / np.ptp(X, axis=0))
    if data.name in ("iris", "iris-fisher"):
        other, whose = ("iris-fisher", "Fisher's") if data.name == "iris" else ("iris", "UCI's")
        yield f"the optimum for the other Iris, {whose} ({other})", best(load_dataset(other).X)
    if data.name == "cmc":
        yield (
            "the optimum with CMC's label as a tenth feature",
            best(np.c_[X, np.array(data.labels)]),
        )
    if data.name == "glass":
        yield "the optimum with Glass's ID column as a feature", best(np.c_[X, np.arange(len(X))])


if __name__ == "__main__":
    real = [load_dataset(name) for name in SOURCES if not name.startswith("art")]
    rows = [(data.name, f"{value:.6f}", what) for data in real for what, value in traps(data)]
    with (DATA / "traps.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("dataset", "value", "trap"), *rows])
