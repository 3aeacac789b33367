"""`SwarmClustering` as scikit-learn's tools use it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from swarmclust import SwarmClustering, load_dataset, solve

X, CLASSES = make_blobs(60, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_checks():
    check_estimator(SwarmClustering(3))


def test_it_is_solve():
    model = SwarmClustering(
        3, "goa", 5, agents=7, iterations=4, algorithm_params={"attraction": 0.4}
    ).fit(X)
    result = solve(X, 3, "goa", 5, iterations=4, agents=7, attraction=0.4)
    assert np.array_equal(model.cluster_centers_, result.centers)
    assert np.array_equal(model.labels_, result.labels)
    assert (model.n_iter_, model.n_evaluations_) == (4, result.evaluations)


def test_predict_transform_and_score_agree_with_plain_distances():
    model, new = SwarmClustering(3).fit(X), X[:10] + 1
    distances = np.linalg.norm(new[:, None] - model.cluster_centers_, axis=2)
    np.testing.assert_allclose(model.transform(new), distances)
    assert np.array_equal(model.predict(new), distances.argmin(axis=1))
    assert model.score(new) == pytest.approx(-distances.min(axis=1).sum())
    assert model.score(X) == pytest.approx(-model.objective_)


def test_predict_repeats_the_labels_of_a_manhattan_search():
    rows = np.random.default_rng(0).random((300, 3))
    options = {"iterations": 2, "algorithm_params": {"distance": "manhattan"}}
    model = SwarmClustering(5, "sso", **options).fit(rows)
    assert np.array_equal(model.predict(rows), model.labels_)


def test_pipeline_on_a_data_frame():
    frame = pd.DataFrame(X * [1, 1000], columns=["a", "b"], index=range(100, 160))
    pipeline = make_pipeline(StandardScaler(), SwarmClustering(3)).set_output(transform="pandas")
    distances = pipeline.fit_transform(frame)
    assert list(distances.columns) == [f"swarmclustering{n}" for n in range(3)]
    assert distances.index.equals(frame.index)
    assert adjusted_rand_score(CLASSES, pipeline.predict(frame)) == 1
    with pytest.raises(ValueError, match="feature names"):
        pipeline[-1].predict(frame[["b", "a"]])


def test_grid_search_reaches_the_algorithms_parameters():
    grid = {"n_clusters": [1, 3], "agents": [10, 20], "algorithm": ["pso", "goa"]}
    search = GridSearchCV(SwarmClustering(iterations=10), grid, cv=2, error_score="raise").fit(X)
    assert search.best_params_["n_clusters"] == 3
    assert len(set(search.cv_results_["mean_test_score"])) == 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be"),
        ({"n_clusters": 61}, "n_samples=60"),
        ({"algorithm": "goa_ls"}, "Did you mean 'goa-ls'"),
        ({"algorithm_params": {"agnets": 5}}, "Did you mean 'agents'"),
        ({"agents": 5, "algorithm_params": {"agents": 6}}, "twice"),
    ],
)
def test_wrong_parameters_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        SwarmClustering(**options).fit(X)


def test_no_cluster_is_empty_after_a_short_search_over_labelings():
    X = load_dataset("iris").X
    model = SwarmClustering(3, "aco", max_evaluations=300).fit(X)
    assert np.bincount(model.labels_, minlength=3).all()
    assert (model.labels_ == model.predict(X)).all()
