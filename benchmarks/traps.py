"""Compute data/traps.csv: values that recur in papers because they solve another problem.

python benchmarks/traps.py           all the real datasets; Vowel must be available
python benchmarks/traps.py NAME...   only these, and keep the other rows
"""

import csv
import sys

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale, scale

from swarmclust import load_dataset, sicd, solve
from swarmclust.bounds.check import RANDOM_DRAWS
from swarmclust.datasets import SOURCES
from swarmclust.files import DATA

STARTS = 1000  # of k-means, and of Weiszfeld's descent
DESCENT_STEPS = 200
SEEDS = range(10)
NAMESAKES = {
    "iris": ("iris-fisher", "the other Iris, Fisher's"),
    "iris-fisher": ("iris", "the other Iris, UCI's"),
    "cancer": ("wdbc", "the other breast cancer set, the diagnostic one"),
    "wdbc": ("cancer", "the other breast cancer set, the original one"),
}


def kmeans_ends(X, k):
    """Where k-means ends, from each of many random starts."""
    starts = STARTS if k < 6 else 10 * STARTS  # more clusters have more local optima
    runs = (KMeans(k, init="random", n_init=1, tol=0, random_state=s) for s in range(starts))
    return np.array([run.fit(X).cluster_centers_ for run in runs])


def local_optimum(X, k, printed):
    """Of the places where a short search and a descent end, the nearest to a printed value."""
    ends = []
    for seed in range(STARTS):
        centers = solve(X, k, seed=seed, iterations=1).centers
        for _ in range(DESCENT_STEPS):
            distances = cdist(centers, X).clip(min=1e-12)
            weights = (distances == distances.min(axis=0)) / distances
            centers = weights @ X / weights.sum(axis=1, keepdims=True)
        ends.append(sicd(X, centers))
    return min(ends, key=lambda value: abs(value - printed))


def other_objectives(X, k):
    """The same data, with another objective or a restricted search."""
    ends = kmeans_ends(X, k)
    squares = [cdist(X, centers, "sqeuclidean").min(axis=1).sum() for centers in ends]
    means = min(solve(X, k, "pso", seed, centers="mean").objective for seed in SEEDS)
    yield "k-means' optimum, the lowest SICD at which k-means ends", sicd(X, ends).min()
    yield "the SICD of the clustering with the least squares", sicd(X, ends[np.argmin(squares)])
    yield "the optimum of squared distances, which k-means minimizes", min(squares)
    yield "the best SICD with the centers confined to cluster means", means


def other_data(data):
    """The same objective, on another copy of the data: its description, its rows and its k."""
    X, k = data.X, data.k
    yield "for standardized features", scale(X), k
    yield "for features scaled to [0, 1]", minmax_scale(X), k
    if data.name in NAMESAKES:
        other, description = NAMESAKES[data.name]
        yield f"for {description} ({other})", load_dataset(other).X, k
    if data.name == "cmc":
        yield "with CMC's label as a tenth feature", np.c_[X, data.labels], k
    if data.name == "glass":
        yield "with Glass's ID column as a feature", np.c_[X, np.arange(len(X))], k
    if data.name == "ecoli":
        common = np.bincount(data.labels)[data.labels] > 5
        yield "for Ecoli's five largest classes (327 rows, k = 5)", X[common], 5
    if data.name == "heart":
        keel = X.copy()
        oldpeak = keel[:, data.features.index("oldpeak")]
        oldpeak[oldpeak % 1 > 0] *= 10  # 2.4 became 24, and 2 stayed 2
        yield "for KEEL's copy, whose oldpeak has lost its decimal point", keel, k


def traps(data):
    """Each other problem in words, the best value that we find for it, and what differs in it."""
    for description, value in other_objectives(data.X, data.k):
        yield description, value, "objective"
    if data.name == "glass":
        yield "a local optimum", local_optimum(data.X, data.k, 210.4287), "objective"
    for description, X, k in other_data(data):
        best = min(solve(X, k, seed=seed).objective for seed in SEEDS)
        yield f"the optimum {description}", best, "data"


if __name__ == "__main__":
    names = sys.argv[1:] or [name for name in SOURCES if name not in RANDOM_DRAWS]
    with (DATA / "traps.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = [row for row in csv.reader(file) if row[0] not in names]
    for name in names:
        for description, value, differs in traps(load_dataset(name)):
            rows.append([name, f"{value:.6f}", description, differs])
    rows.sort(key=lambda row: list(SOURCES).index(row[0]))
    with (DATA / "traps.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
