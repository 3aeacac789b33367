"""A table as CSV, LaTeX and HTML. In each of them, text stays text."""

import html
import re
from collections.abc import Mapping
from math import floor, isfinite, log10
from numbers import Integral, Real
from typing import Any

import pandas as pd

Formats = Mapping[str, str]  # a column's name, and the format of its numbers, such as "+.2f"

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?%?")
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    | {"[": "{[}", "*": "{*}", "−": "$-$"}  # after \\, a bare [ or * would be its option
    | {
        sign: f"$\\{name}$"
        for sign, name in zip(
            "αβγδΔλρ≤≥≈",
            ("alpha", "beta", "gamma", "delta", "Delta", "lambda", "rho", "leq", "geq", "approx"),
            strict=True,
        )
    }
)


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


def time_left(seconds: float) -> str:
    """The end of a line of progress."""
    return ", about {}:{:02} left".format(*divmod(round(seconds), 60))


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=inert)
    for position, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(position, table.iloc[:, position].map(inert))
    return safe.to_csv(index=False, lineterminator="\n")


def to_latex(table: pd.DataFrame, caption: str, formats: Formats) -> str:
    """A longtable, for a document that loads booktabs and longtable.

    A wide one is set smaller, and on its side if the document also loads pdflscape.
    """
    cells = _shown(table, formats)
    widths = [max(len(str(cell)) for cell in c) for c in zip(table.columns, *cells, strict=True)]
    prose, width = [w > 40 for w in widths], sum(min(w, 40) + 2 for w in widths)
    size = "footnotesize" if width <= 85 else "scriptsize" if width <= 150 else "tiny"
    turn = [
        rf"\ifdefined\landscape\{edge}{{landscape}}\fi" * (width > 95) for edge in ("begin", "end")
    ]
    columns = "".join(
        rf"p{{{0.55 / sum(prose):.2f}\linewidth}}" if wraps else "r" if numeric else "l"
        for wraps, numeric in zip(prose, _numeric(table), strict=True)
    )
    header, *rows = (
        " & ".join(str(cell).translate(_LATEX) for cell in row) + r" \\"
        for row in (table.columns, *cells)
    )
    head = [r"\toprule", header, r"\midrule"]
    return "\n".join(
        [
            rf"{turn[0]}{{\{size}\setlength{{\tabcolsep}}{{3pt}}",
            rf"\begin{{longtable}}{{{columns}}}",
            rf"\caption{{{caption.translate(_LATEX)}}} \\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *rows,
            r"\bottomrule",
            f"\\end{{longtable}}}}{turn[1]}\n",
        ]
    )


def to_html(table: pd.DataFrame, caption: str, formats: Formats) -> str:
    sides = ["" if numeric else ' style="text-align:left"' for numeric in _numeric(table)]

    def row(tag: str, cells: Any) -> str:
        pairs = zip(sides, cells, strict=True)
        return "<tr>" + "".join(f"<{tag}{s}>{as_html(c)}</{tag}>" for s, c in pairs) + "</tr>\n"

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


def _shown(table: pd.DataFrame, formats: Formats) -> list[list[str]]:
    forms = [formats.get(column) for column in table.columns]
    return [list(map(show, row, forms)) for row in table.itertuples(index=False)]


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
