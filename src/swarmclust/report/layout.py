"""Long tables laid out for the eye: beside a paper's with verdicts, or as journals print them."""

from collections.abc import Callable, Mapping, Sequence
from math import floor, log10
from typing import Any

import pandas as pd

from swarmclust.bounds.check import IMPOSSIBLE, NOT_COMPARABLE
from swarmclust.report import verdicts as v
from swarmclust.report.formats import Bold, Formats, as_html, show

# Translucent, so that they suit a dark theme too.
GREEN, BLUE, ORANGE = "#009E7330", "#56B4E940", "#D55E0040"
YELLOW, PURPLE, GRAY = "#F0E44250", "#AA337740", "#88888820"
MARKS = {
    v.REPRODUCED: ("✓", GREEN),
    v.BETTER: ("▲", BLUE),
    v.WORSE: ("▼", ORANGE),
    v.DIFFERENT: ("≠", ORANGE),
    "beyond": ("○", YELLOW),
    IMPOSSIBLE: ("✗", PURPLE),
    NOT_COMPARABLE: ("≠", GRAY),
    v.HOLDS: ("✓", GREEN),
    v.IN_PART: ("◐", YELLOW),
    v.FAILS: ("✗", ORANGE),
    v.INCONSISTENT: ("!", PURPLE),
}


def mark(verdict: str) -> tuple[str, str]:
    """A verdict's sign and color. One that says nothing of the paper has neither."""
    return MARKS.get("beyond" if verdict.startswith("beyond") else verdict, ("", "transparent"))


def badge(verdict: str, count: str = "") -> str:
    """A verdict as HTML, after a count such as "3 "."""
    sign, color = mark(verdict)
    style = f"background:{color};padding:0 .3em;white-space:nowrap"
    return f'<span class="verdict" style="{style}">{sign} {count}{as_html(verdict)}</span>'


def paper_layout(table: pd.DataFrame, rows: Sequence[str], columns: Sequence[str]) -> str:
    """HTML of a long table that has `paper`, `ours` and `verdict`, with a key to its marks."""
    cells = {
        (tuple(row[c] for c in rows), tuple(row[c] for c in columns)): row
        for row in table.to_dict("records")
    }
    headings = list(dict.fromkeys(column for _, column in cells))
    names = [*rows, *(", ".join(map(str, column)) for column in headings)]
    lines = ["".join(f'<th style="text-align:left">{as_html(name)}</th>' for name in names)]
    for down in dict.fromkeys(row for row, _ in cells):
        labels = [f'<th style="text-align:left">{as_html(name)}</th>' for name in down]
        lines.append("".join(labels + [_cell(cells.get((down, column))) for column in headings]))
    head, *body = (f"<tr>{line}</tr>\n" for line in lines)

    key = "Each cell has the printed value and <b>ours</b>"
    if "range from" in table:
        key += ", then our range and our difference from the printed value"
    badges = [badge(word) for word in table["verdict"].unique() if mark(word)[0]]
    return (
        f'<table class="dataframe layout">\n<thead>{head}</thead>\n<tbody>{"".join(body)}</tbody>'
        f'</table>\n<p class="caption">{key}. {" ".join(badges)}</p>'
    )


def _cell(row: dict[str, Any] | None) -> str:
    if row is None:
        return "<td></td>"
    sign, color = mark(row["verdict"])
    ours = v.UNAVAILABLE if row["verdict"] == v.UNAVAILABLE else show(row["ours"])
    text = f"{as_html(show(row['paper']))} <b>{as_html(ours)}&nbsp;{sign}</b>"
    details = []
    if pd.notna(row.get("range from")):
        details.append(f"{show(row['range from'])}–{show(row['range to'])}")
    if pd.notna(row.get("difference %")):
        details.append(show(row["difference %"] / 100, "+.2%"))
    if details:
        text += f"<br><small>{'<br>'.join(details)}</small>"
    style = f"background:{color};text-align:left;padding:.2em .4em"
    return f'<td style="{style}" title="{row["verdict"]}">{text}</td>'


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
