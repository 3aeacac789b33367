"""The SSO tables' verdicts as sentences."""

from collections.abc import Callable

import pandas as pd

from swarmclust.bounds.check import IMPOSSIBLE, Printed
from swarmclust.datasets import title
from swarmclust.metrics import METRICS
from swarmclust.report.names import label
from swarmclust.report.study import tally
from swarmclust.report.verdicts import BETTER, MISSED, REPRODUCED


def findings(table: pd.DataFrame) -> str:
    """Sentences that name what a table does not reproduce, and what no run could."""
    missed = table[table["verdict"] == MISSED]
    if not table["verdict"].isin([REPRODUCED, BETTER, MISSED]).any():
        return "This run has no value to set against a printed one."
    if missed.empty:
        return "Every value that can be compared agrees with the paper's, or is better."
    parts = []
    for name, rows in missed.groupby("dataset", sort=False):
        words = ", ".join(_describe(table, row) for _, row in rows.iterrows())
        whole = len(rows) == (table["dataset"] == name).sum()
        parts.append(title(name) + (" (every value)" * (len(rows) > 1) if whole else f" ({words})"))
    text = f"Not reproduced: {'; '.join(parts)}."
    if "paper vs bound" not in table:
        return text
    if count := (missed["paper vs bound"] == IMPOSSIBLE).sum():
        text += (
            f" In {count} of these {len(missed)} cases the printed value is below the proved bound "
            "for the standard data, so no run could reach it."
        )
    sicd = missed.dropna(subset="bound")
    cut = sum(row.ours < Printed.read(row.paper).high for row in sicd.itertuples())
    if cut:
        text += f" In {cut} of the {len(missed)}, ours agrees if the paper cut off its decimals."
    return text


def literal_findings(table: pd.DataFrame) -> str:
    """The verdict on the procedure as printed, as a paragraph."""
    return f"\n\n**As printed: {tally(table['verdict'])}.** {findings(table)}"


def _describe(table: pd.DataFrame, row: pd.Series) -> str:
    """A row by what tells it from its dataset's others, such as: PSO† best."""
    words: dict[str, Callable[[str], str]] = {
        "algorithm": label,
        "distance": str,
        "protocol": str,
        "iterations": "{} iterations".format,
        "statistic": lambda name: METRICS.get(name, name),
    }
    varying = [key for key in words if key in table and table[key].nunique() > 1]
    return " ".join(words[key](row[key]) for key in varying)
