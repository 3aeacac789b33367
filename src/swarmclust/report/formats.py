"""A table as CSV, LaTeX and HTML. In each of them, text stays text."""

import html
import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from math import floor, isfinite, log10
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from swarmclust.report.latex import as_latex

Formats = Mapping[str, str]  # a column's name, and the format of its numbers, such as "+.2f"

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?%?")


@dataclass(frozen=True)
class Bold:
    """A cell that LaTeX and HTML set in bold."""

    text: str

    def __str__(self) -> str:
        return self.text


def show(value: Any, form: str | None = None) -> str:
    """A cell for the eye: six significant digits unless `form` says otherwise."""
    if pd.isna(value):
        return "–"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral):
        return format(value, form or ",")
    number = float(value)
    if form is None and isfinite(number) and 1e-3 <= abs(number) < 1e12:
        form = f",.{min(6, max(1, 5 - floor(log10(abs(number)))))}f"
    text = format(number, form or ".4g")
    return text.lstrip("+-") if not text.strip("+-0.%") else text  # no sign on a rounded zero


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=inert)
    for position, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(position, table.iloc[:, position].map(inert))
    return safe.to_csv(index=False, lineterminator="\n")


def from_csv(path: Path, texts: Collection[str]) -> pd.DataFrame:
    """A table that `to_csv` wrote. All columns but `texts` hold numbers or lists, read exactly."""
    table = pd.read_csv(path, dtype=object, keep_default_na=False)
    for name, cells in table.items():
        table[name] = cells.map(_original if name in texts else lambda c: json.loads(c or "NaN"))
    return table


def to_latex(table: pd.DataFrame, caption: str, formats: Formats, name: str = "") -> str:
    """A longtable with the label tab:`name`, for a document that loads booktabs and longtable.

    A wide one is set smaller, and on its side if the document also loads pdflscape.
    """
    cells = _shown(table, formats)
    widths = [max(len(str(cell)) for cell in c) for c in zip(table.columns, *cells, strict=True)]
    prose = [width > 40 for width in widths]
    width = sum(min(width, 40) + 2 for width in widths)
    size = "footnotesize" if width <= 85 else "scriptsize" if width <= 150 else "tiny"
    columns = "".join(
        rf"p{{{0.5 / sum(prose):.2f}\linewidth}}" if wraps else "r" if numeric else "l"
        for wraps, numeric in zip(prose, _numeric(table), strict=True)
    )
    label = rf"\label{{tab:{re.sub('[^A-Za-z0-9_]', '-', name)}}}" if name else ""
    head = [r"\toprule", _latex_row(table.columns, prose), r"\midrule"]
    grouped = any(row[0] == "" for row in cells)  # such a row continues the one above
    body: list[str] = []
    for row in cells:
        if grouped and body:
            body[-1] += r" \midrule" if row[0] else "*"  # no page break within a group
        body.append(_latex_row(row, prose))
    lines = [
        rf"{{\{size}\setlength{{\tabcolsep}}{{3pt}}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{as_latex(caption)}}}{label} \\",
        *(*head, r"\endfirsthead", *head, r"\endhead"),
        *body,
        r"\bottomrule",
        r"\end{longtable}}",
    ]
    if width > 95:
        lines.insert(0, r"\ifdefined\landscape\begin{landscape}\fi")
        lines.append(r"\ifdefined\landscape\end{landscape}\fi")
    return "\n".join(lines) + "\n"


def to_html(table: pd.DataFrame, caption: str, formats: Formats) -> str:
    sides = ["" if numeric else ' style="text-align:left"' for numeric in _numeric(table)]

    def row(tag: str, cells: Any) -> str:
        texts = [f"<b>{as_html(c)}</b>" if isinstance(c, Bold) else as_html(c) for c in cells]
        pairs = zip(sides, texts, strict=True)
        return "<tr>" + "".join(f"<{tag}{side}>{text}</{tag}>" for side, text in pairs) + "</tr>\n"

    body = "".join(row("td", cells) for cells in _shown(table, formats))
    return (
        f'<p class="caption">{as_html(caption)}</p>\n<table class="dataframe">\n'
        f"<thead>{row('th', table.columns)}</thead>\n<tbody>{body}</tbody></table>"
    )


def to_text(table: pd.DataFrame, formats: Formats) -> str:
    return pd.DataFrame(_shown(table, formats), columns=table.columns).to_string(index=False)


def as_html(text: Any) -> str:
    """Escaped, with each dollar sign on its own so that Jupyter sees no mathematics."""
    return html.escape(str(text), quote=False).replace("$", "<span>$</span>")


def _shown(table: pd.DataFrame, formats: Formats) -> list[list[str | Bold]]:
    forms = [formats.get(column) for column in table.columns]
    return [
        [c if isinstance(c, Bold) else show(c, form) for c, form in zip(row, forms, strict=True)]
        for row in table.itertuples(index=False)
    ]


def _latex_row(cells: Iterable[Any], prose: list[bool]) -> str:
    texts = [rf"\textbf{{{as_latex(c)}}}" if isinstance(c, Bold) else as_latex(c) for c in cells]
    ragged = r"\rightskip=0pt plus 1fil\relax "  # \raggedright would redefine the row's end
    texts = [ragged + text if wraps else text for text, wraps in zip(texts, prose, strict=True)]
    return " & ".join(texts) + r" \\"


def _numeric(table: pd.DataFrame) -> list[bool]:
    """Which columns mostly hold numbers, or numbers as printed, and so align right."""
    return [
        column.dropna().astype(str).str.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?").mean() > 0.5
        for _, column in table.items()
    ]


def inert(cell: Any) -> Any:
    """A cell that no spreadsheet runs as a formula."""
    runs = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if runs and not _NUMBER.fullmatch(cell.strip()) else cell


def _original(cell: str) -> str | None:
    """The text that `inert` made this cell of. None for an empty one."""
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell or None
