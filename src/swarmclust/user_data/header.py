"""Tell the header and the first row of data from the titles above them."""

import re
from collections import Counter

from swarmclust.user_data.numerals import is_word, marks, tidy
from swarmclust.user_data.sources import Row

UNIT = re.compile(r"[(\[].*[)\]]|[kcdmµn]?[gmls](/\w+|\^?[23²³])?|%|°.?|units?|[-=:]*")
PLAIN_NAMES = {"id", "class", "label", "name"}


class Top:
    """The first rows of a file. The typical ones show what a row of data looks like."""

    def __init__(self, rows: list[Row], spaced: bool) -> None:
        self.lines = [line for line, _ in rows]
        self.rows = [cells for _, cells in rows]
        self.spaced = spaced
        with_numbers = [cells for cells in self.rows if any(map(marks, cells))]
        if not with_numbers:
            raise ValueError(
                f"no numbers were found in its first {len(rows)} rows. "
                "If it is a table of numbers, pass --sep, --skip-rows or --encoding."
            )
        self.width = Counter(map(len, reversed(with_numbers))).most_common(1)[0][0]
        self.typical = [cells for cells in with_numbers if len(cells) == self.width]
        self.columns = list(zip(*self.typical, strict=True))
        self.filled = [p for p, column in enumerate(self.columns) if "".join(column).strip()]
        self.numeric = [p for p in self.filled if _is_numeric(self.columns[p])] or self.filled

    def find_header(self, said: bool | None) -> tuple[int | None, int]:
        """The places of the header and of the first row of data. said: whether there is one."""
        start = next(filter(self.is_data, range(len(self.rows))), self.rows.index(self.typical[0]))
        headers = list(filter(self.is_header, range(start)))
        if headers and said is not False:
            # Of several rows of words: the one with most names, not one of units, and the last.
            top = max(headers, key=lambda p: (len({*self.rows[p], ""}), not self.is_units(p), p))
            return top, top + 2 if self.is_units(top + 1) else top + 1
        line, above = self.lines[start - 1], self.rows[start - 1]
        adjoins = line + 1 == self.lines[start] and said is not False and not _is_remark(above)
        if adjoins and sum(map(is_word, above)) >= (1 if self.spaced and self.width == 2 else 2):
            raise ValueError(
                f"line {line} has {len(above)} fields and the rows below it have {self.width}. "
                f"If it is a header, mend it or pass --sep; if not, pass --skip-rows {line}."
            )
        if said or (said is None and self.is_numbered_header(start)):
            return start, start + 1
        return None, start

    def names(self, place: int) -> list[str]:
        """A row as a header. NumPy writes "# " before it, and R no name above its row names."""
        first, *rest = self.rows[place]
        if self.spaced and first in ("#", "%") and len(rest) == self.width:
            return rest
        cells = [re.sub(r"^[#%] ", "", first), *rest]
        index = list(self.columns[0])
        rising = all(map(str.isdecimal, index)) and index == sorted(index, key=float)
        indexed = len(set(index)) == len(index) and (rising or 0 not in self.numeric)
        short = len(cells) == self.filled[-1] > 1 and first.lower() not in PLAIN_NAMES
        return ["", *cells] if short and indexed else cells

    def is_header(self, place: int) -> bool:
        """A row as wide as the data, with words and no number above the columns of numbers."""
        names = self.names(place)
        too_wide = self.spaced and len(names) > self.width
        if len(names) <= self.filled[-1] or too_wide or (self.spaced and _is_remark(names)):
            return False
        cells = [names[p] for p in self.numeric]
        return not any(map(marks, cells)) and 2 * sum(map(is_word, cells)) >= len(cells)

    def is_data(self, place: int) -> bool:
        """A row with a number, or a mark such as NA, in a column of numbers."""
        row = self.rows[place]
        cells = [row[p] for p in self.numeric if p < len(row) and row[p].strip()]
        prose = len(row) != self.width and any(map(is_word, cells))
        return not (all(map(is_word, cells)) or prose or _is_remark(row) or self.is_header(place))

    def is_units(self, place: int) -> bool:
        return all(UNIT.fullmatch(tidy(cell)) for cell in self.rows[place])

    def is_numbered_header(self, place: int) -> bool:
        """Whether a row of numbers is a header all the same: id,2019,2020 or pandas' 0,1,2."""
        cells = [tidy(cell).lower() for cell in self.rows[place]]
        counted = list(map(str, range(len(cells))))
        fractions = any(re.search(r"\d[.,]\d*[1-9]", c) for row in self.typical for c in row)
        if cells == counted:
            return len(cells) > 2 and fractions
        return bool(PLAIN_NAMES & set(cells)) or (
            cells == ["", *counted[:-1]] and 0 in self.numeric
        )


def _is_numeric(column: tuple[str, ...]) -> bool:
    return sum(bool(marks(cell)) for cell in column) >= max(1, sum(map(is_word, column)))


def _is_remark(cells: list[str]) -> bool:
    """A comment, or a key and its value such as "DIMENSION : 36"."""
    return bool(re.match(r"[#%]( |$)|.*:$", cells[0])) or cells[1:2] == [":"]
