"""The one rule that says whether a number of ours reproduces a printed one."""

from math import isnan

REPRODUCED, BETTER, MISSED = "reproduced", "better than published", "not reproduced"
UNAVAILABLE, UNPUBLISHED = "not available", "not published"

OBJECTIVE_MARGIN = 0.005  # of the printed value; lower is better
SCORE_MARGINS = {"accuracy": 1.0, "f_measure": 0.01, "cosine": 0.01}  # higher is better
TIE_TOLERANCE = 1e-6  # values this close, relatively, are equal
NEGLIGIBLE = 0.01  # percent: a gap this small counts as none. It is about the proofs' precision.

RULE = (
    f"Best is set against best, and average against average. An objective within "
    f"{OBJECTIVE_MARGIN:.1%} of the printed value is *{REPRODUCED}*; otherwise it is *{BETTER}* or "
    f"*{MISSED}*. The margin is {SCORE_MARGINS['accuracy']:g} point for accuracy, and "
    f"{SCORE_MARGINS['cosine']:g} for F measure and cosine similarity."
)


def verdict(ours: float, printed: float, metric: str = "sicd") -> str:
    """Judge an objective (any distance to be lowered), or one of `SCORE_MARGINS`."""
    if isnan(ours):
        return UNAVAILABLE
    if isnan(printed):
        return UNPUBLISHED
    margin = SCORE_MARGINS.get(metric, OBJECTIVE_MARGIN * printed)
    gain = ours - printed if metric in SCORE_MARGINS else printed - ours
    if abs(gain) <= margin * (1 + 1e-9):  # a difference of exactly the margin, despite rounding
        return REPRODUCED
    return BETTER if gain > 0 else MISSED
