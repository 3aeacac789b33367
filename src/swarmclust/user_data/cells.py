"""Read a table's cells as numbers, a block of rows at a time, and set its totals aside."""

import re
from collections.abc import Callable
from enum import IntEnum
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray

from swarmclust.checks import MAX_MAGNITUDE, MAX_ROWS, Array, check_count
from swarmclust.user_data.layout import Table
from swarmclust.user_data.numerals import is_missing, is_quantity, marks, tidy, to_numbers

BLOCK_CELLS = 2_000  # few enough to stay in the processor's cache
# What a row of totals is called: for certain; at the end of a table; and if its numbers add up.
TOTAL = re.compile(r"(?i)(grand )?totals?\W*|.*\bsub[- ]?totals?\b.*|(zwischen)?summe\W*")
CLOSING = re.compile(rf"{TOTAL.pattern}|(sum|gesamt|mean|average)\W*")
MAYBE_TOTAL = re.compile(r"total|sum|gesamt|ergebnis|mean|average|\ball\b")  # in lower case


class Kind(IntEnum):
    """What a cell holds."""

    NUMBER = 0
    GAP = 1
    WORD = 2
    QUANTITY = 3  # a number with a unit or a sign, or one that is too large
    MISSPELLED = 4  # a number with the other decimal mark


def _kind(cell: str) -> Kind:
    if is_quantity(cell):
        return Kind.MISSPELLED if marks(cell) and "e" not in cell.lower() else Kind.QUANTITY
    return Kind.GAP if is_missing(cell) else Kind.WORD


class Cells:
    """A table's rows of data. `values` and `kinds` have an array for each column."""

    def __init__(self, table: Table, label: int | None, progress: Callable[[str], None]) -> None:
        self.table = table
        self.asides = list(table.titles)  # the rows that are not data
        self.classes: list[str] = []  # the cells of the column `label`
        self.marked: dict[int, str] = {}  # the lines that may be totals, and what they are called
        lines, count = [], 0
        values: list[list[Array]] = [[] for _ in range(table.width)]
        kinds: list[list[NDArray[np.int8]]] = [[] for _ in range(table.width)]
        records = table.records(self.asides)
        while block := list(islice(records, max(BLOCK_CELLS // table.width, 100))):
            count = check_count("the number of rows", count + len(block), high=MAX_ROWS)
            progress(f"read {count:,} rows")
            numbers, rows = zip(*block, strict=True)
            lines.append(np.array(numbers))
            for place, cells in enumerate(zip(*rows, strict=True)):
                values[place].append(to_numbers(cells, table.decimal, table.thousands))
                kinds[place].append(self._sort_out(cells, values[place][-1], numbers))
                if place == label:
                    self.classes += map(
                        {cell: tidy(cell) for cell in set(cells)}.__getitem__, cells
                    )
        if not lines:
            raise ValueError("it has no rows of data.")
        self.lines = np.concatenate(lines)
        self.values = [np.concatenate(values.pop(0)) for _ in range(table.width)]
        self.kinds = [np.concatenate(blocks) for blocks in kinds]

    def _sort_out(
        self, cells: tuple[str, ...], values: Array, lines: tuple[int, ...]
    ) -> NDArray[np.int8]:
        """The kind of each cell. The value of all but a usable number becomes NaN."""
        kinds = np.zeros(len(cells), dtype=np.int8)
        if (bad := ~(np.abs(values) <= MAX_MAGNITUDE)).any():
            others = list(compress(cells, bad.tolist()))
            known = {cell: _kind(cell) for cell in set(others)}
            kinds[bad] = list(map(known.__getitem__, others))
            values[bad] = np.nan
            if MAYBE_TOTAL.search("\n".join(known).lower()):
                pairs = zip(lines, cells, strict=True)
                self.marked |= {
                    n: tidy(cell) for n, cell in pairs if MAYBE_TOTAL.search(cell.lower())
                }
        return kinds

    def skip_totals(self, inner: bool) -> None:
        """Set aside the rows that are labelled as totals: at the end and, if `inner`, anywhere."""
        rows = np.searchsorted(self.lines, sorted(self.marked)).tolist()
        names = {row: self.marked[self.lines[row]] for row in rows}
        data = np.ones(len(self.lines), dtype=bool)
        for row in range(len(data) - 1, 0, -1):
            if not CLOSING.fullmatch(names.get(row, "")) or [*names.values()].count(names[row]) > 1:
                break
            data[row] = False
        if inner and rows:
            data[[row for row in rows if TOTAL.fullmatch(names[row])]] = False
            data[rows] &= ~self._are_sums(rows)
        if not data.all():
            self.asides += [(line, [self.marked[line]]) for line in self.lines[~data].tolist()]
            self.lines = self.lines[data]
            self.values = [values[data] for values in self.values]
            self.kinds = [kinds[data] for kinds in self.kinds]
            self.classes = list(compress(self.classes, data))

    def _are_sums(self, rows: list[int]) -> NDArray[np.bool_]:
        """Whether most numbers in each row are the sum of its group above, or of all groups."""
        has_group = np.diff([-1, *rows]) > 2
        fitting, stated = np.zeros(len(rows)), np.zeros(len(rows))
        for column in map(np.nan_to_num, self.values):
            claim = column[rows]
            column[rows] = 0
            running = np.cumsum(column)[rows]
            group = np.isclose(np.diff(running, prepend=0), claim, rtol=1e-3) & has_group
            fitting += (group | np.isclose(running, claim, rtol=1e-3)) & (claim != 0)
            stated += claim != 0
        return (fitting > 0) & (2 * fitting >= stated) & (np.array(rows) > 1)

    def numbers(self, place: int) -> Array:
        """A column without its gaps and words."""
        return self.values[place][self.kinds[place] == Kind.NUMBER]

    def quote(self, row: int, place: int) -> tuple[str, str]:
        """Where a cell is, and its text. For messages: it reads the file again."""
        line, cells = next(self.table.rows(int(self.lines[row])))
        name = self.table.names[place]
        column = name if name == f"column {place + 1}" else f"column {name!r}"
        return f"line {line}, {column}", "".join(cells[place : place + 1]).strip()[:40]
