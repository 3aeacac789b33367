"""Find the table in a file, and go through its rows."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from swarmclust.checks import MAX_COLUMNS, check_count
from swarmclust.user_data.delimiters import find_decimal, sample, with_separator
from swarmclust.user_data.header import Top
from swarmclust.user_data.numerals import is_word, marks
from swarmclust.user_data.sources import Grid, Row, Text, open_source


@dataclass(frozen=True)
class Table:
    source: Text | Grid
    header: list[str] | None
    width: int
    first_line: int  # of the data
    titles: list[Row]  # the rows above it, other than the header
    decimal: str
    thousands: bool  # whether 1,234 (or 1.234 beside decimal commas) is known to be a thousand
    guessed: bool  # whether we, and not the user or the format, decided about the header
    classes: str | None  # the name of their column, where the format declares it

    @cached_property
    def names(self) -> list[str]:
        """A printable name of its own for each column."""
        cells = ["".join(c if c.isprintable() else " " for c in cell) for cell in self.header or []]
        names = [" ".join(cell.split()) for cell in cells] or [""] * self.width
        names = [name or f"column {place}" for place, name in enumerate(names, 1)]
        counts = Counter(names)
        return [n if counts[n] == 1 else f"{n} (column {p})" for p, n in enumerate(names, 1)]

    def rows(self, line: int | None = None) -> Iterator[Row]:
        """The rows from a line on, by default the first of the data. Most have `width` cells."""
        tabs = isinstance(self.source, Text) and self.source.sep == "\t"
        for number, cells in self.source.rows((line or self.first_line) - 1):
            if tabs and len(cells) > self.width == sum(map(bool, cells)):
                cells = list(filter(None, cells))  # a run of tabs that aligns the columns
            yield number, cells

    def records(self, asides: list[Row]) -> Iterator[Row]:
        """The rows, all of one width. Comments, repeated headers and a footer go to `asides`."""
        width = self.width
        remarks: list[Row] = []  # a footer, unless data follows
        for line, cells in self.rows():
            if cells == self.header or (cells[0][:1] in ("#", "%") and _is_comment(cells, width)):
                asides.append((line, cells))
                continue
            if len(cells) != width or not cells[-1]:
                filled = [cell for cell in cells if cell.strip()]
                prose = len(cells) != width and not any(map(marks, cells))
                if (prose or len(filled) == 1) and is_word(filled[0]):
                    remarks.append((line, [" ".join(filled)] + [""] * (width - 1)))
                    continue
                cells = self._fitted(line, cells)
            if remarks:
                yield from remarks
                remarks.clear()
            yield line, cells
        asides += remarks

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if "".join(cells[self.width :]).strip():
            raise ValueError(
                f"line {line} has {len(cells)} fields where the table has {self.width}. "
                "Mend the line, or pass --sep or --skip-rows."
            )
        if isinstance(self.source, Text) and self.source.sep == " " and len(cells) < self.width:
            cells = []  # there is no telling which cell is missing
        return (cells + [""] * self.width)[: self.width]


def _is_comment(cells: list[str], width: int) -> bool:
    error_value = re.fullmatch(r"#[A-Z/0]+[!?]?", cells[0])  # a spreadsheet's #N/A
    return not error_value and (len(cells) != width or not any(map(marks, cells)))


def find_table(
    path: Path,
    sep: str | None,
    decimal: str | None,
    skip_rows: int | None,
    encoding: str | None,
    sheet: str | None,
    header: bool | None,
) -> Table:
    """The arguments are what the user says about the file. None leaves it to be detected."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"--decimal must be '.' or ',', not {decimal!r}.")
    skip = check_count("--skip-rows", skip_rows or 0, low=0)
    source, declared = open_source(path, encoding, sheet)
    if declared:
        skip = max(skip, declared.lines)
        decimal = "."
    if isinstance(source, Text):
        source = with_separator(source, skip, sep, decimal)
        sep = source.sep
    if not (rows := sample(source, skip)):
        raise ValueError("it has no rows" + (" after --skip-rows." if skip_rows else "."))
    top = Top(rows, spaced=sep == " ")
    if declared or (skip and header is not None):
        place, start = (0, 1) if header and not declared else (None, 0)
    else:
        place, start = top.find_header(header)
    if start >= len(rows):
        raise ValueError("it has a header and no rows.")
    names = top.names(place) if place is not None else declared and declared.names
    width = check_count("the number of columns", max(top.width, len(names or [])), 1, MAX_COLUMNS)
    decimal, thousands = (decimal, True) if decimal else find_decimal(rows[start:], sep)
    return Table(
        source=replace(source, decimal=decimal) if isinstance(source, Grid) else source,
        header=(names + [""] * width)[:width] if names else None,
        width=width,
        first_line=rows[start][0],
        titles=[row for p, row in enumerate(rows[:start]) if p != place],
        decimal=decimal,
        thousands=thousands,
        guessed=header is None and not declared,
        classes=declared.classes if declared else None,
    )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Put the file's name before a fault."""
    try:
        yield
    except (ValueError, EOFError, zlib.error) as error:  # the last two: a damaged .gz or .npy
        raise ValueError(f"Cannot read {path.name}: {error}") from None


def read_cells(
    path: str | Path, sep: str | None = None, encoding: str | None = None, sheet: str | None = None
) -> list[Row]:
    """A file's rows that are not empty, each as its line number and its cells of text."""
    with reading(Path(path)):
        source, declared = open_source(Path(path), encoding, sheet)
        skip = declared.lines if declared else 0
        if isinstance(source, Text):
            source = with_separator(source, skip, sep, None)
        return [(line, [cell.strip() for cell in cells]) for line, cells in source.rows(skip)]
