"""Read a table's columns as numbers, a block of rows at a time, and keep what is not a number."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from swarmclust.checks import MAX_MAGNITUDE, MAX_ROWS, Array, check_count
from swarmclust.user_data.header import COMMENT
from swarmclust.user_data.layout import Table
from swarmclust.user_data.numerals import is_missing, is_quantity, is_word, marks, tidy, to_numbers
from swarmclust.user_data.sources import Row, Text

BLOCK_CELLS = 2_000  # few enough to stay in the processor's cache
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average)\W*", re.IGNORECASE)
FOOTER_ROWS = 20


@dataclass(eq=False)
class Column:
    """A column's values, with NaN where a cell is not a usable number."""

    place: int
    values: Array = field(default_factory=lambda: np.empty(0))
    quantities: int = 0  # cells that are numbers, if only with a unit or the wrong decimal mark
    words: int = 0
    fault: tuple[int, str] | None = None  # the line and text of the first cell that is NaN
    misspelled: tuple[int, str] | None = None  # the same, of a number with the other decimal mark
    cells: list[str] | None = None  # kept only for a column of classes

    def read(self, cells: tuple[str, ...], lines: tuple[int, ...], table: Table) -> Array:
        values = to_numbers(cells, table.decimal, table.thousands)
        if self.cells is not None:
            shared = {cell: tidy(cell) for cell in set(cells)}
            self.cells.extend(map(shared.__getitem__, cells))
        bad = (~(np.abs(values) <= MAX_MAGNITUDE)).nonzero()[0].tolist()
        self.quantities += len(cells) - len(bad)
        if not bad:
            return values
        values[bad] = np.nan
        self.fault = self.fault or (lines[bad[0]], cells[bad[0]])
        for cell, count in Counter(cells[row] for row in bad).items():
            if is_quantity(cell):
                self.quantities += count
                if not self.misspelled and marks(cell) and "e" not in cell.lower():
                    self.misspelled = lines[cells.index(cell)], cell
            elif not is_missing(cell):
                self.words += count
        return values


def read_columns(
    table: Table, columns: list[Column], asides: list[Row], progress: Callable[[str], None]
) -> NDArray[np.int64]:
    """Fill `columns` and return each row's line. Rows that are not data go to `asides`."""
    parts: list[list[Array]] = [[] for _ in columns]
    found, count = [], 0
    for block in _blocks(_records(table, asides), max(BLOCK_CELLS // table.width, 100), asides):
        lines, records = zip(*block, strict=True)
        count = check_count("the number of rows", count + len(block), high=MAX_ROWS)
        progress(f"read {count:,} rows")
        found.append(np.array(lines))
        cells = list(zip(*records, strict=True))
        for column, part in zip(columns, parts, strict=True):
            part.append(column.read(cells[column.place], lines, table))
    if not found:
        raise ValueError("it has no rows of data.")
    for column, part in zip(columns, parts, strict=True):
        column.values = np.concatenate(part)
        part.clear()
    return np.concatenate(found)


def _records(table: Table, asides: list[Row]) -> Iterator[Row]:
    """The rows, each of the table's width, without comments and repeats of the header."""
    width, sep = table.width, table.source.sep if isinstance(table.source, Text) else None
    for line, cells in table.rows():
        if cells == table.header or (cells[0][:1] in COMMENT and _is_comment(cells, width)):
            asides.append((line, cells))
            continue
        if sep and "\n" in (text := "".join(cells)):
            for inner in text.splitlines()[1:]:  # whole rows inside a cell
                if len(parts := inner.split(sep)) >= width and any(map(marks, parts)):
                    raise ValueError(f"line {line} has an unclosed quote.")
        if len(cells) != width:
            if not any(map(marks, cells)) and is_word(cells[0]):  # a remark
                cells = [(sep or " ").join(cells)]
            elif "".join(cells[width:]).strip():
                raise ValueError(
                    f"line {line} has {len(cells)} fields where the table has {width}. "
                    "Mend the line, or pass --sep or --skip-rows."
                )
            elif sep == " ":  # there is no telling which cell is missing
                cells = [f"{len(cells)} fields of {width}"] * width
            cells = (cells + [""] * width)[:width]
        yield line, cells


def _is_comment(cells: list[str], width: int) -> bool:
    error_value = re.fullmatch(r"#[A-Z/0]+[!?]?", cells[0])  # a spreadsheet's #N/A
    return not error_value and (len(cells) != width or not any(map(marks, cells)))


def _blocks(rows: Iterator[Row], size: int, asides: list[Row]) -> Iterator[list[Row]]:
    """The rows in lists, without the totals and the remarks with which a table ends."""
    held = list(islice(rows, FOOTER_ROWS))
    while block := list(islice(rows, size)):
        held += block
        yield held[:-FOOTER_ROWS]
        del held[:-FOOTER_ROWS]
    while len(held) > 1:
        last = held[-1][1]
        filled = [(place, cell) for place, cell in enumerate(last) if cell.strip()]
        place, first = filled[0]
        remark = len(filled) == 1 < len(last) and is_word(first)
        total = SUMMARY.fullmatch(tidy(first)) and all(row[place] != first for _, row in held[:-1])
        if not remark and not total:
            break
        asides.append(held.pop())
    if held:
        yield held
