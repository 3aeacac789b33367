"""The rules behind every verdict: one for a printed number, and one for a claim."""

from collections.abc import Sequence
from math import nan, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from swarmclust.bounds.check import Printed
from swarmclust.stats import ALPHA

REPRODUCED = "reproduced"
BETTER = "better than published"
WORSE = "worse than published"
DIFFERENT = "differs"  # of a count or a setting, which is neither better nor worse
BEYOND = "beyond our {} runs"
UNAVAILABLE = "not available"
UNPUBLISHED = "not published"

HOLDS = "holds"
IN_PART = "holds in part"
FAILS = "does not hold"
NOT_TESTED = "not tested"
UNDECIDED = "undecided"
INCONSISTENT = "inconsistent"

WIN, TIE, LOSS = "win", "tie", "loss"

PRINTED_RUNS = 10  # behind a printed average: the GOA paper's number, as the SSO paper gives none
OBJECTIVE_MARGIN = 0.001  # a share of the value; lower is better
SCORE_MARGINS = {"accuracy": 1.0, "f_measure": 0.01}
HIGHER_IS_BETTER = (*SCORE_MARGINS, "plain_accuracy", "cosine", "inter_cluster")
NEGLIGIBLE = 0.01  # percent: a difference this small counts as none

RULE = (
    "A printed value is reproduced if its rounding interval meets the range of our runs, widened "
    f"by {OBJECTIVE_MARGIN:.1%}. For an average, that is the {1 - ALPHA:.0%} prediction range for "
    "the mean of ten new runs; for a best or a worst, it goes from our extreme to our median."
)
SCORE_RULE = (
    f"An accuracy's range is widened by {SCORE_MARGINS['accuracy']:g} point instead, and an F "
    f"measure's by {SCORE_MARGINS['f_measure']:g}. Chance can put a printed best a little beyond "
    "our runs, but not far beyond, so read the difference too."
)
TEST = (
    f"One method beats another if Welch's test over seeds gives p < {ALPHA} and their averages "
    f"differ by more than {NEGLIGIBLE}%; anything else is a tie. A claim holds if it loses on no "
    "dataset and wins on most, does not hold if it wins on none, and otherwise holds in part."
)


class Judgement(NamedTuple):
    ours: float
    low: float  # the range, before it is widened
    high: float
    verdict: str


def judge(sample: ArrayLike, statistic: str, printed: str | None, metric: str) -> Judgement:
    """Set a printed "average", "best" or "worst" against a metric's value in each of our runs.

    `sample` is in order of the runs' objectives, so that the best run comes first. The best run is
    never picked by its accuracy, which no clustering algorithm can see.
    """
    values = np.asarray(sample, dtype=float)
    if not len(values) or np.isnan(values).any():
        return Judgement(nan, nan, nan, UNAVAILABLE)
    sign = -1 if metric in HIGHER_IS_BETTER else 1
    ours, low, high = _range(values, statistic, sign)
    if printed is None:
        return Judgement(ours, low, high, UNPUBLISHED)
    if len(values) < 2:
        return Judgement(ours, nan, nan, NOT_TESTED)

    number = Printed.read(printed)
    below = number.high < low - SCORE_MARGINS.get(metric, OBJECTIVE_MARGIN * abs(low))
    above = number.low > high + SCORE_MARGINS.get(metric, OBJECTIVE_MARGIN * abs(high))
    if not below and not above:
        return Judgement(ours, low, high, REPRODUCED)
    print_is_better = below if sign > 0 else above
    if statistic == ("best" if print_is_better else "worst"):  # past our extreme, as by chance
        return Judgement(ours, low, high, BEYOND.format(len(values)))
    return Judgement(ours, low, high, WORSE if print_is_better else BETTER)


def _range(values: np.ndarray, statistic: str, sign: int) -> tuple[float, float, float]:
    """Our value of a statistic, and the range in which we expect a printed one."""
    if statistic == "average":
        mean, n = values.mean(), len(values)
        if n < 2:
            return mean, nan, nan
        t = stdtrit(n - 1, 1 - ALPHA / 2)
        reach = t * values.std(ddof=1) * sqrt(1 / PRINTED_RUNS + 1 / n)
        return mean, mean - reach, mean + reach
    end = {"best": 0, "worst": -1}[statistic]
    extreme = sign * np.sort(sign * values)[end]
    ends = values[end], extreme, np.median(values)
    return values[end], min(ends), max(ends)


def lead(own: ArrayLike, rival: ArrayLike) -> str | None:
    """Whether `own` values are lower than the `rival`'s over seeds. None if there are too few."""
    from scipy.stats import ttest_ind_from_stats

    samples = [np.asarray(values, dtype=float) for values in (own, rival)]
    if any(len(values) < 2 or np.isnan(values).any() for values in samples):
        return None
    gain = samples[1].mean() - samples[0].mean()
    if abs(gain) <= NEGLIGIBLE / 100 * abs(samples[1].mean()):
        return TIE
    ours, theirs = ((values.mean(), values.std(ddof=1), len(values)) for values in samples)
    if ttest_ind_from_stats(*ours, *theirs, equal_var=False).pvalue >= ALPHA:  # Welch's test
        return TIE
    return WIN if gain > 0 else LOSS


def leads(
    runs: pd.DataFrame,
    own: object,
    rivals: Sequence[object],
    among: str = "algorithm",
    value: str = "objective",
    higher: bool = False,
) -> pd.Series:
    """For each dataset: a win if `own` beats every rival, a loss if any beats it, or else a tie.

    `own` and `rivals` are values of the column `among`. A dataset that lacks one is left out.
    """
    outcomes = {}
    for dataset, group in runs.groupby("dataset", sort=False):
        values = -group[value] if higher else group[value]
        mine = values[group[among] == own]
        found = {lead(mine, values[group[among] == rival]) for rival in rivals}
        if found and None not in found:
            outcomes[dataset] = next(word for word in (LOSS, TIE, WIN) if word in found)
    return pd.Series(outcomes, dtype=object)


def paired_leads(runs: pd.DataFrame, own: str, rival: str) -> pd.Series:
    """For each dataset, `lead` of one column over another in the same runs: a t test of ratios."""
    ratios = (runs[own] / runs[rival]).groupby(runs["dataset"], sort=False)
    return pd.Series({name: lead(r, np.ones(len(r))) for name, r in ratios}, dtype=object)


def overall(outcomes: Sequence[str | None], few_seeds: bool = False) -> str:
    """A claim's verdict, from its outcome on each dataset that it is about.

    With `few_seeds`, a tie may be only a lack of runs, so a verdict must not rest on one.
    """
    if not outcomes or None in outcomes:
        return NOT_TESTED
    if few_seeds:
        broken = ([end if result == TIE else result for result in outcomes] for end in (WIN, LOSS))
        best, worst = map(overall, broken)
        return best if best == worst else UNDECIDED
    if WIN not in outcomes:
        return FAILS
    if LOSS not in outcomes and 2 * outcomes.count(WIN) > len(outcomes):
        return HOLDS
    return IN_PART
