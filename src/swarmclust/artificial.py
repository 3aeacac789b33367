"""The GOA paper's two artificial datasets (Section 5). `data/art*.csv` are the draws of `SEED`."""

import numpy as np
from numpy.typing import ArrayLike

from swarmclust.checks import Array, Labels

SEED = 0
DECIMALS = 6


def art1(
    seed: int = SEED, covariance: ArrayLike = ((0.5, 0.05), (0.05, 0.5))
) -> tuple[Array, Labels]:
    """Four normal clusters of 150 points (Eq. 14). Any other `covariance` is a guess of ours."""
    labels = np.repeat(np.arange(4), 150)
    noise = np.random.default_rng(seed).multivariate_normal(
        np.zeros(2), np.asarray(covariance, dtype=float), len(labels), method="cholesky"
    )
    means = np.array([-3.0, 0.0, 3.0, 6.0])  # ψ
    return (means[labels, None] + noise).round(DECIMALS), labels + 1


def art2(seed: int = SEED) -> tuple[Array, Labels]:
    """Five clusters of 50 points, each uniform in a cube of side 15."""
    labels = np.repeat(np.arange(5), 50)
    corners = np.array([70.0, 85.0, 40.0, 55.0, 25.0])
    noise = np.random.default_rng(seed).uniform(0, 15, (len(labels), 3))
    return (corners[labels, None] + noise).round(DECIMALS), labels + 1
