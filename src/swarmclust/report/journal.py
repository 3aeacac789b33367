"""A long table as journals print it: algorithms across, and the best of each row in bold."""

from collections.abc import Callable, Mapping
from math import floor, log10
from typing import Any

import pandas as pd

from swarmclust.report.formats import Bold, Formats, show


def across(
    table: pd.DataFrame,
    best: Mapping[str, Callable[..., Any] | None],
    formats: Formats | None = None,
    digits: int = 6,
) -> pd.DataFrame:
    """A row for each dataset and each column in `best`, and a column for each algorithm.

    best: `min`, `max`, or None for no bold. All that print as the best value does are bold.
    digits: a dataset's rows have the decimals that give its first row this many, but for `formats`.
    """
    algorithms = list(table["algorithm"].unique())
    rows = []
    for dataset, group in table.groupby("dataset", sort=False):
        values = group.set_index("algorithm").reindex(algorithms)
        usual = _form(values[next(iter(best))], digits)
        for place, (statistic, pick) in enumerate(best.items()):
            form = (formats or {}).get(statistic, usual)
            texts = [show(value, form) for value in values[statistic]]
            known = values[statistic].dropna()
            winner = show(pick(known), form) if pick and len(known) else None
            cells = [Bold(text) if text == winner else text for text in texts]
            rows.append(["" if place else dataset, statistic, *cells])
    wide = pd.DataFrame(rows, columns=["dataset", "", *algorithms], dtype=object)
    return wide if len(best) > 1 else wide.drop(columns="")


def _form(values: pd.Series, digits: int) -> str:
    numbers = pd.to_numeric(values, errors="coerce")
    lowest = numbers[numbers > 0].min()
    if pd.isna(lowest):
        return f".{digits - 1}f"
    if not 1e-4 <= lowest < 1e12:
        return f".{digits - 1}e"
    return f",.{max(0, digits - 1 - floor(log10(lowest)))}f"
