"""Friedman's test and Conover's pairwise tests with Holm's correction (GOA Tables 11-12)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from swarmclust.checks import Array, check_name, check_number

ALPHA = 0.05
TIE_TOLERANCE = 1e-6  # values this close, relatively, are equal


@dataclass(frozen=True, eq=False)
class Friedman:
    statistic: float  # chi-squared, corrected for ties
    pvalue: float
    ranks: pd.Series  # each algorithm's mean rank; 1 is best
    pairwise: pd.DataFrame  # Conover's p values after Holm's correction


def friedman(
    table: pd.DataFrame | Mapping[Any, Any] | ArrayLike,
    tolerance: float = TIE_TOLERANCE,
    variance: Literal["textbook", "swapped"] = "textbook",
) -> Friedman:
    """Compare algorithms (columns) over datasets (rows), where lower is better.

    `table` is a DataFrame, an array, a list of rows, or a dict of each algorithm's values.
    Values within `tolerance` of each other, relatively, tie. `variance="swapped"` exchanges the
    numbers of datasets and algorithms in Conover's variance, which gives the GOA paper's Table 12.

    >>> friedman({"a": [1, 1, 2], "b": [2, 3, 1], "c": [3, 4, 5]}).ranks.round(2).to_dict()
    {'a': 1.33, 'b': 1.67, 'c': 3.0}
    """
    from scikit_posthocs import posthoc_conover_friedman  # loads seaborn, which is slow
    from scipy.stats import chi2

    table = pd.DataFrame(table)
    check_name("variance", variance, ("textbook", "swapped"))
    check_number("tolerance", tolerance, high=1)
    ranks = np.array([tied_ranks(row, tolerance) for row in _checked(table)])
    n, k = ranks.shape
    sums = ranks.sum(axis=0)  # R_j
    spread = (ranks**2).sum() - n * k * (k + 1) ** 2 / 4  # A1 − C1
    statistic = (k - 1) * ((sums - n * (k + 1) / 2) ** 2).sum() / spread if spread else 0.0  # T1
    if variance == "swapped" and spread:
        pairwise = _swapped_conover(np.abs(sums[:, None] - sums), statistic, spread, n, k)
    else:  # where all datasets rank alike, it gives the limit: p = 0, or 1 for equal ranks
        pairwise = posthoc_conover_friedman(ranks, p_adjust="holm").to_numpy()
    return Friedman(
        float(statistic),
        float(chi2.sf(statistic, k - 1)),
        pd.Series(sums / n, index=table.columns, name="mean rank"),
        pd.DataFrame(pairwise, index=table.columns, columns=table.columns),
    )


def rank_sum(own: ArrayLike, rival: ArrayLike) -> tuple[float, bool]:
    """Wilcoxon's two-sided rank-sum test: its p value, and whether `own` ranks lower.

    It is exact below ten runs each, where ties would make the approximation too bold.
    """
    from scipy.stats import mannwhitneyu

    ranks = tied_ranks(np.concatenate([own, rival], dtype=float), TIE_TOLERANCE)
    first, second = np.split(ranks, [np.size(own)])
    if np.ptp(ranks) == 0:
        return 1.0, False
    method = "exact" if min(len(first), len(second)) < 10 else "asymptotic"
    p = mannwhitneyu(first, second, method=method).pvalue
    return float(p), bool(first.mean() < second.mean())


def holm(pvalues: ArrayLike) -> Array:
    """The p values after Holm's correction."""
    raw = np.asarray(pvalues, dtype=float)
    order = raw.argsort()
    adjusted = np.empty(len(raw))
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    return adjusted


def tied_ranks(values: Array, tolerance: float) -> Array:
    """Average ranks, where a value ties with the lowest of its group if it is close to it."""
    from scipy.stats import rankdata

    merged = values.copy()
    lowest = values.min()
    for index in values.argsort():
        if values[index] - lowest > tolerance * max(abs(values[index]), abs(lowest)):
            lowest = values[index]
        merged[index] = lowest
    return rankdata(merged)


def _checked(table: pd.DataFrame) -> Array:
    if min(table.shape) < 2:
        raise ValueError(
            f"Friedman's test needs at least 2 datasets and 2 algorithms, not {table.shape[0]} "
            f"and {table.shape[1]}."
        )
    values = table.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise ValueError(
            f"The value of {table.columns[column]} on {table.index[row]} is missing or not a "
            "finite number. Supply it, or drop that dataset or algorithm."
        )
    return values


def _swapped_conover(differences: Array, statistic: float, spread: float, n: int, k: int) -> Array:
    from scipy.stats import t

    freedom = (n - 1) * (k - 1)
    pairs = np.triu_indices(k, 1)
    variance = 2 * k * (1 - statistic / (k * (n - 1))) * spread / freedom
    if variance <= 0:
        raise ValueError("The swapped variance is not positive here; use the textbook form.")
    raw = 2 * t.sf(differences[pairs] / np.sqrt(variance), freedom)
    result = np.ones((k, k))
    result[pairs] = result.T[pairs] = holm(raw)
    return result
