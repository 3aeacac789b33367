"""Measures of a clustering: the SSO paper's, as docs/algorithms.md reads them, and ARI and NMI."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

from swarmclust.checks import Array, Labels
from swarmclust.objective import own_distances

METRICS = {
    "sicd": "SICD",
    "intra_cluster": "average intra-cluster distance",
    "inter_cluster": "inter-cluster distance",
    "cosine": "average cosine similarity",
    "accuracy": "one-vs-rest accuracy",
    "plain_accuracy": "plain accuracy",
    "f_measure": "F measure",
}
CLASS_METRICS = {  # those that `compare` reports
    "plain_accuracy": "plain accuracy %",
    "f_measure": "F measure",
    "ari": "ARI",
    "nmi": "NMI",
}


def measure(
    X: Array, centers: Array, labels: Labels, classes: NDArray[Any] | None = None
) -> dict[str, float]:
    """Every metric by name; those that compare with `classes` only if they are given.

    >>> X, centers = np.array([[1.0], [3.0], [9.0]]), np.array([[2.0], [9.0]])
    >>> measure(X, centers, labels=np.array([0, 0, 1]))["sicd"]
    2.0
    """
    sicd = float(own_distances(X, centers, labels).sum())
    return {
        "sicd": sicd,
        "intra_cluster": sicd / len(X),
        "inter_cluster": inter_cluster(centers),
        "cosine": average_cosine(X, labels),
        **({} if classes is None else agreement(classes, labels)),
    }


def inter_cluster(centers: Array) -> float:
    """The sum of squared distances between centers, each pair once."""
    return float(pdist(centers, "sqeuclidean").sum())


def average_cosine(X: Array, labels: Labels) -> float:
    """The mean over clusters of the mean cosine over all ordered pairs of members.

    That inner mean is the squared length of the cluster's mean unit vector, so no pair is formed.
    """
    lengths = np.sqrt(np.vecdot(X, X))
    sizes = np.bincount(labels)
    shares = np.divide(1, lengths * sizes[labels], out=np.zeros(len(X)), where=lengths > 0)
    means = csr_array((shares, (labels, np.arange(len(X))))) @ X
    return float(np.vecdot(means, means)[sizes > 0].mean())


def agreement(classes: NDArray[Any], labels: Labels) -> dict[str, float]:
    """Accuracy (in percent) and F measure, after matching clusters to classes one to one."""
    cells = tuple(np.unique(names, return_inverse=True)[1] for names in (classes, labels))
    counts = csr_array((np.ones(len(labels)), cells)).toarray()  # (classes, clusters)
    rows, columns = linear_sum_assignment(counts, maximize=True)
    hits = counts[rows, columns]
    total = len(labels)
    kinds = len(counts)
    found = counts.sum(axis=0)[columns]
    wanted = counts.sum(axis=1)[rows]
    errors = (total - hits.sum()) + (found - hits).sum()  # false negatives and false positives
    precision = (hits / found).sum() / kinds
    recall = (hits / wanted).sum() / kinds
    return {
        "accuracy": float(100 * (1 - errors / (kinds * total))),  # (TP + TN)/n, over classes
        "plain_accuracy": float(100 * hits.sum() / total),
        "f_measure": float(2 * precision * recall / (precision + recall)),
    }


def class_metrics(classes: NDArray[Any], labels: Labels) -> dict[str, float]:
    """Each of `CLASS_METRICS`. NMI divides by the mean of the two entropies.

    >>> round(class_metrics(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 2]))["ari"], 3)
    0.571
    """
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    scores = agreement(classes, labels)
    scores["ari"] = adjusted_rand_score(classes, labels)
    scores["nmi"] = normalized_mutual_info_score(classes, labels)
    return {name: float(scores[name]) for name in CLASS_METRICS}
