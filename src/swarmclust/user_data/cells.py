"""Read a table's cells as numbers, a block of rows at a time, and set aside what is not data."""

import re
from collections.abc import Callable
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray

from swarmclust.checks import MAX_MAGNITUDE, MAX_ROWS, Array, check_count
from swarmclust.user_data.numerals import Kind, kind_of, tidy, to_numbers
from swarmclust.user_data.structure import COMMENT, Table

BLOCK_CELLS = 2_000  # few enough to stay in the processor's cache
# What a row of totals is called: for certain; at the end of a table; and if its numbers add up.
TOTAL = re.compile(r"(grand )?totals?\W*|.*\bsub[- ]?totals?\b.*|(zwischen)?summe\W*")
CLOSING = re.compile(rf"{TOTAL.pattern}|(sum|gesamt|mean|average)\W*")
MAYBE_TOTAL = ("total", "sum", "gesamt", "ergebnis", "mean", "average", "\nall\n")


def _may_be_total(text: str) -> bool:
    text = f"\n{text.lower()}\n"
    return any(word in text for word in MAYBE_TOTAL)


class Cells:
    """A table's rows of data. `values` and `kinds` have an array for each column."""

    def __init__(self, table: Table, label: int | None, progress: Callable[[str], None]) -> None:
        self.table = table
        self.skipped = list(table.titles)
        self.classes: list[str] = []  # the cells of the column `label`
        self.marked: dict[int, str] = {}  # the lines that may be totals, and what they are called
        lines = []
        count = 0
        values: list[list[Array]] = [[] for _ in range(table.width)]
        kinds: list[list[NDArray[np.int8]]] = [[] for _ in range(table.width)]
        rows = table.rows()
        while block := list(islice(rows, max(BLOCK_CELLS // table.width, 100))):
            count = check_count("the number of rows", count + len(block), high=MAX_ROWS)
            progress(f"read {count:,} rows")
            numbers, records = zip(*block, strict=True)
            lines.append(np.array(numbers))
            for place, cells in enumerate(zip(*records, strict=True)):
                values[place].append(to_numbers(cells, table.decimal, table.thousands))
                kinds[place].append(self._sort_out(cells, values[place][-1], numbers))
                if place == label:
                    shared = {cell: tidy(cell) for cell in set(cells)}
                    self.classes += [shared[cell] for cell in cells]
            for row in np.flatnonzero(np.all([blocks[-1] for blocks in kinds], axis=0)):
                line, record = block[row]  # it has no number
                if record == table.header or COMMENT.match(record[0]):
                    self.skipped.append(line)
        self.lines = np.concatenate(lines)
        self.values = [np.concatenate(values.pop(0)) for _ in range(table.width)]
        self.kinds = np.array([np.concatenate(blocks) for blocks in kinds])

    def _sort_out(
        self, cells: tuple[str, ...], values: Array, lines: tuple[int, ...]
    ) -> NDArray[np.int8]:
        """The kind of each cell. The value of all but a usable number becomes NaN."""
        kinds = np.zeros(len(cells), dtype=np.int8)
        if (bad := ~(np.abs(values) <= MAX_MAGNITUDE)).any():
            others = list(compress(cells, bad.tolist()))
            known = {cell: kind_of(cell) for cell in set(others)}
            kinds[bad] = np.frombuffer(bytes(map(known.__getitem__, others)), np.int8)
            values[bad] = np.nan
            if _may_be_total("\n".join(known)):
                names = zip(lines, cells, strict=True)
                self.marked |= {n: tidy(name).lower() for n, name in names if _may_be_total(name)}
        return kinds

    def set_aside(self, subtotals: bool) -> None:
        """Remove comments, repeats of the header, remarks and totals at the end, and subtotals."""
        data = ~np.isin(self.lines, self.skipped)
        names = list(self.marked.values())
        for row in range(len(data) - 1, 0, -1):
            name = self.marked.get(self.lines[row], "")
            kinds = self.kinds[:, row]
            remark = len(kinds) > 1 and kinds[kinds != Kind.GAP].tolist() == [Kind.WORD]
            if (
                data[row]
                and not remark
                and not (CLOSING.fullmatch(name) and names.count(name) == 1)
            ):
                break
            data[row] = False
        if subtotals and self.marked:
            rows = np.searchsorted(self.lines, list(self.marked))
            data[rows] &= [not TOTAL.fullmatch(name) for name in names]
            data[np.sort(rows)] &= ~self._are_sums(np.sort(rows))
        if subtotals and self._ends_in_sums(data):
            data[np.flatnonzero(data)[-1]] = False
        if not data.any():
            raise ValueError("it has no rows of data.")
        if not data.all():
            self.skipped = sorted({*self.skipped, *self.lines[~data].tolist()})
            self.lines = self.lines[data]
            self.values = [values[data] for values in self.values]
            self.kinds = self.kinds[:, data]
            self.classes = list(compress(self.classes, data))

    def _ends_in_sums(self, data: NDArray[np.bool_]) -> bool:
        """Whether the last of ten or more rows, labelled or not, is the sum of those above."""
        rows = np.flatnonzero(data)
        if len(rows) < 10:
            return False
        stated = [values for values in self.values if abs(values[rows[-1]]) > 0]
        fits = (np.isclose(np.nansum(v[rows[:-1]]), v[rows[-1]], 1e-4, 0) for v in stated)
        return len(stated) > 1 and all(fits)

    def _are_sums(self, rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether most numbers in each row are the sum of its group above, or of all above."""
        has_group = np.diff(rows, prepend=-1) > 2
        fitting, stated = np.zeros(len(rows)), np.zeros(len(rows))
        for column in map(np.nan_to_num, self.values):
            claim = column[rows]
            column[rows] = 0
            running = np.cumsum(column)[rows]
            group = np.isclose(np.diff(running, prepend=0), claim, rtol=1e-3) & has_group
            fitting += (group | np.isclose(running, claim, rtol=1e-3)) & (claim != 0)
            stated += claim != 0
        return (fitting > 0) & (2 * fitting >= stated) & (rows > 1)

    def numbers(self, place: int) -> Array:
        """A column without its gaps and words."""
        return self.values[place][self.kinds[place] == Kind.NUMBER]

    def quote(self, row: int, place: int) -> tuple[str, str]:
        """Where a cell is, and its text. For messages: it reads the file again."""
        line, cells = next(self.table.rows(self.lines[row]))
        return f"line {line}, {self.table.title(place)}", cells[place].strip()[:40]
