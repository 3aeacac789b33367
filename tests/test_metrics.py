"""The metrics against plain loops, scikit-learn and the SSO paper's printed values."""

from itertools import combinations, permutations
from math import dist
from statistics import mean

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, multilabel_confusion_matrix
from sklearn.metrics import precision_recall_fscore_support as precision_recall
from sklearn.metrics.pairwise import cosine_similarity

from swarmclust import load_dataset
from swarmclust.bounds.certificate import bundled
from swarmclust.metrics import METRICS, agreement, average_cosine, measure
from swarmclust.objective import assign


def at_optimum(name):
    data, centers = load_dataset(name), np.asarray(bundled(name).centers)
    return measure(data.X, centers, assign(data.X, centers), data.labels)


def noisy_labels(rng, kinds, clusters, rows=60):
    classes = np.arange(rows) % kinds
    labels = np.where(rng.random(rows) < 0.6, classes % clusters, rng.integers(clusters, size=rows))
    return classes, rng.permutation(clusters)[labels]


@pytest.mark.parametrize("seed", range(5))
def test_distances_match_loops(seed):
    rng = np.random.default_rng(seed)
    X, centers, labels = rng.normal(size=(30, 3)), rng.normal(size=(4, 3)), np.arange(30) % 4
    found = measure(X, centers, labels)  # these labels are not the nearest centers'
    own = [dist(row, centers[label]) for row, label in zip(X, labels, strict=True)]
    assert found["sicd"] == pytest.approx(sum(own))
    assert found["intra_cluster"] == pytest.approx(mean(own))
    between = sum(dist(a, b) ** 2 for a, b in combinations(centers, 2))
    assert found["inter_cluster"] == pytest.approx(between)


@pytest.mark.parametrize("seed", range(5))
def test_cosine_is_the_mean_over_all_pairs(seed):
    rng = np.random.default_rng(seed)
    X, labels = rng.normal(0.5, size=(25, 4)), rng.choice([0, 1, 3], 25)  # cluster 2 is empty
    X[0], labels[1] = 0, 4  # a zero row, and a cluster of one
    expected = mean(cosine_similarity(X[labels == label]).mean() for label in set(labels))
    assert average_cosine(X, labels) == pytest.approx(expected)


@pytest.mark.parametrize(("kinds", "clusters"), [(2, 2), (3, 3), (4, 4), (4, 2), (2, 4), (3, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_agreement_matches_scikit_learn_under_the_best_of_all_matchings(kinds, clusters, seed):
    classes, labels = noisy_labels(np.random.default_rng(seed), kinds, clusters)
    guesses = [np.array(names)[labels] for names in permutations(range(max(kinds, clusters)))]
    most = max((guess == classes).sum() for guess in guesses)
    expected = []
    for guess in (guess for guess in guesses if (guess == classes).sum() == most):
        options = {"y_true": classes, "y_pred": guess, "labels": range(kinds)}
        tables = multilabel_confusion_matrix(**options)
        p, r, *_ = precision_recall(**options, average="macro", zero_division=0)
        scores = {
            "accuracy": 100 * mean(table.trace() / table.sum() for table in tables),
            "plain_accuracy": 100 * accuracy_score(classes, guess),
            "f_measure": 2 * p * r / (p + r),
        }
        expected.append(pytest.approx(scores))
    assert agreement(classes, labels) in expected  # several matchings may tie


def test_classes_may_be_text_and_clusters_may_have_any_numbers():
    found = agreement(np.array(["b", "b", "a", "c"]), np.array([7, 7, 0, 2]))
    assert found == {"accuracy": 100, "plain_accuracy": 100, "f_measure": 1}


def test_metrics_that_need_classes_are_left_out_without_them():
    X, labels = np.array([[1.0], [2.0]]), np.array([0, 1])
    assert set(measure(X, X, labels, labels)) == set(METRICS)
    assert set(measure(X, X, labels)) == {"sicd", "intra_cluster", "inter_cluster", "cosine"}


@pytest.mark.parametrize(
    ("name", "metric", "printed"),
    [
        ("wine", "accuracy", 81.2734),  # Table 8, PSO
        ("glass", "accuracy", 84.2679),
        ("ruspini", "accuracy", 100),
        ("ruspini", "cosine", 0.9907),  # Table 4
    ],
)
def test_the_best_known_centers_give_the_printed_value(name, metric, printed):
    assert at_optimum(name)[metric] == pytest.approx(printed, abs=1e-4)


@pytest.mark.parametrize(("errors", "printed"), [(49, 81.6479), (53, 80.1498)])
def test_printed_wine_accuracies_are_whole_numbers_of_errors(errors, printed):
    classes = load_dataset("wine").labels
    labels = classes.copy()
    wrong = np.random.default_rng(0).choice(len(labels), errors, replace=False)
    labels[wrong] = (labels[wrong] + 1) % 3
    assert agreement(classes, labels)["accuracy"] == pytest.approx(printed, abs=1e-4)
