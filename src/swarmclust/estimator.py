"""`SwarmClustering`: `solve` as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from swarmclust.algorithms import build
from swarmclust.checks import MAX_K, Array, Labels, check_count, check_values
from swarmclust.driver import solve
from swarmclust.objective import SCIPY_NAMES, assign, assign_without_empty, own_distances
from swarmclust.problem import Scoring


class SwarmClustering(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """Find the centers with the least sum of unsquared distances from the rows (the SICD).

    Parameters
    ----------
    n_clusters : the number of centers.
    algorithm : a name in `swarmclust.algorithms.ALGORITHMS`, "file.py:Class", a class or an object.
    random_state : an integer is `solve`'s seed; None or a RandomState draws one.
    agents : the size of the population; None keeps the algorithm's own.
    algorithm_params : a dict of the algorithm's other parameters.
    iterations, max_evaluations, time_limit, preset, init : as in `solve`.

    Attributes
    ----------
    cluster_centers_ : (n_clusters, features).
    labels_ : (rows,), each row's nearest center, as `predict` gives it.
    objective_ : the SICD of these centers and labels, which is minus `score`.
    n_iter_, n_evaluations_ : the work done.
    history_ : the best fitness after each iteration.

    >>> model = SwarmClustering(2).fit([[0], [1], [2], [10], [11], [12]])
    >>> round(model.objective_, 3)
    4.0
    """

    def __init__(
        self,
        n_clusters: int = 8,
        algorithm: Any = "kmedian",
        random_state: int | np.random.RandomState | None = 0,
        *,
        agents: int | None = None,
        algorithm_params: dict[str, Any] | None = None,
        iterations: int | None = None,
        max_evaluations: int | None = None,
        time_limit: float | None = None,
        preset: str | None = None,
        init: ArrayLike | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.algorithm = algorithm
        self.random_state = random_state
        self.agents = agents
        self.algorithm_params = algorithm_params
        self.iterations = iterations
        self.max_evaluations = max_evaluations
        self.time_limit = time_limit
        self.preset = preset
        self.init = init

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        data = validate_data(self, X, dtype=np.float64, order="C")
        k = check_count("n_clusters", self.n_clusters, high=MAX_K)
        if len(data) < k:
            raise ValueError(f"n_samples={len(data)} is fewer than n_clusters={k}.")
        parameters = dict(self.algorithm_params or {})
        if self.agents is not None:
            if "agents" in parameters:
                raise ValueError("agents is given twice: on its own and in algorithm_params.")
            parameters["agents"] = self.agents
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        method, _ = build(self.algorithm, k * data.shape[1], self.preset, parameters)
        result = solve(
            data,
            k,
            self.algorithm,
            seed,
            self.iterations,
            self.max_evaluations,
            preset=self.preset,
            init=self.init,
            time_limit=self.time_limit,
            **parameters,
        )
        self._n_features_out = k
        self._distance = (getattr(method, "scoring", None) or Scoring()).distance
        # Not `result.labels`: those of ACO and of mean centers need not name the nearest center.
        centers, self.labels_ = assign_without_empty(data, result.centers, self._distance)
        self.cluster_centers_ = centers
        self.objective_ = float(own_distances(data, centers, self.labels_).sum())
        self.history_ = result.history
        self.n_iter_ = len(result.history) - 1
        self.n_evaluations_ = result.evaluations
        return self

    def predict(self, X: ArrayLike) -> Labels:
        """Each row's nearest center, by the distance that the algorithm used."""
        return assign(self._rows(X), self.cluster_centers_, self._distance)

    def transform(self, X: ArrayLike) -> Array:
        """The distance from each row to each center: (rows, n_clusters)."""
        return cdist(self._rows(X), self.cluster_centers_, SCIPY_NAMES[self._distance])

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """Minus the SICD of `X` to the centers, so that more is better."""
        data, centers = self._rows(X), self.cluster_centers_
        return -float(own_distances(data, centers, assign(data, centers, self._distance)).sum())

    def _rows(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return check_values("X", validate_data(self, X, dtype=np.float64, reset=False))
