"""Ours beside the paper's, in the paper's own layout, with each verdict as a color and a mark."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from swarmclust.bounds.check import IMPOSSIBLE, NOT_COMPARABLE
from swarmclust.report import verdicts as v
from swarmclust.report.formats import as_html, show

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
    across = list(dict.fromkeys(column for _, column in cells))
    names = [*rows, *(", ".join(map(str, column)) for column in across)]
    lines = ["".join(f'<th style="text-align:left">{as_html(name)}</th>' for name in names)]
    for down in dict.fromkeys(row for row, _ in cells):
        labels = [f'<th style="text-align:left">{as_html(name)}</th>' for name in down]
        lines.append("".join(labels + [_cell(cells.get((down, column))) for column in across]))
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
