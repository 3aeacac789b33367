"""Find the table in a file: its header, and the row on which its data starts."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from swarmclust.checks import MAX_COLUMNS, check_count
from swarmclust.user_data.delimiters import SAMPLE_ROWS, find_decimal, with_separator
from swarmclust.user_data.lines import Row, Source, open_source
from swarmclust.user_data.numerals import is_missing, is_word, marks, tidy

UNIT = re.compile(r"[(\[].*[)\]]|[kcdmµn]?[gmls](/\w+|\^?[23²³])?|%|°.?|units?|[-=:]*")
COMMENT = re.compile(r"[#%](?![A-Z/0]+[!?]?$)")  # but not a spreadsheet's #N/A
SAMPLE_CELLS = 30_000
PLAIN_NAMES = {"id", "class", "label", "name"}


@dataclass(frozen=True)
class Table:
    source: Source
    header: list[str]  # empty if there is none
    width: int
    top: list[Row]  # the first rows of data
    titles: list[int]  # the lines above them, other than the header
    decimal: str
    thousands: bool  # whether 1,234 (or 1.234 beside decimal commas) is known to be a thousand

    @cached_property
    def names(self) -> list[str]:
        """A printable name of its own for each column."""
        cells = ["".join(c if c.isprintable() else " " for c in cell) for cell in self.header]
        names = [" ".join(cell.split()) for cell in cells] or [""] * self.width
        names = [name or f"column {place}" for place, name in enumerate(names, 1)]
        counts = Counter(names)
        return [n if counts[n] == 1 else f"{n} (column {p})" for p, n in enumerate(names, 1)]

    def title(self, place: int) -> str:
        name = self.names[place]
        return name if name == f"column {place + 1}" else f"column {name!r}"

    def rows(self, first: int | None = None) -> Iterator[Row]:
        """The rows from a line on, by default from the first of the data, each `width` wide."""
        for line, cells in self.source.rows((first or self.top[0][0]) - 1):
            yield line, cells if len(cells) == self.width else self._fitted(line, cells)

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        filled = [cell for cell in cells if cell.strip()]
        if COMMENT.match(cells[0]) or (is_word(filled[0]) and not any(map(marks, cells))):
            cells = [" ".join(filled)]
        elif self.source.sep == "\t" and len(cells) > len(filled) == self.width:
            cells = filled  # a run of tabs aligns the columns, as in UCI's Seeds
        elif self.source.sep == " " and len(cells) < self.width:
            cells = [f"too few fields: {' '.join(cells)}"] * self.width  # any may be the gap
        elif "".join(cells[self.width :]).strip():
            raise ValueError(
                f"line {line} has {len(cells)} fields where the table has {self.width}. "
                "Mend the line, or pass --sep or --skip-rows."
            )
        return (cells + [""] * self.width)[: self.width]


def find_table(
    source: Source, sep: str | None, decimal: str | None, skip: int | None, header: bool | None
) -> Table:
    """The options are what the user says about the file. None leaves it to be detected."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"--decimal must be '.' or ',', not {decimal!r}.")
    skip = max(check_count("--skip-rows", skip or 0, low=0), source.declarations)
    if source.names is not None:
        decimal = "."
        header = False
    source = with_separator(source, skip, sep, decimal)
    rows = list(islice(source.rows(skip), SAMPLE_ROWS))
    if not rows:
        raise ValueError("it has no rows" + (" after --skip-rows." if skip else "."))
    rows = rows[: max(20, SAMPLE_CELLS // len(rows[-1][1]))]
    widths = Counter(len(cells) for _, cells in reversed(rows) if any(map(marks, cells)))
    if not widths:
        raise ValueError(
            f"no numbers were found in its first {len(rows)} rows. "
            "If it is a table of numbers, pass --sep, --skip-rows or --encoding."
        )
    width = check_count("the number of columns", widths.most_common(1)[0][0], high=MAX_COLUMNS)
    place, start = _find_header(rows, width, source.sep == " ", header)
    if start == len(rows):
        raise ValueError("it has a header and no rows.")
    names = source.names or []
    if place is not None:
        names = _as_names(rows[place][1], rows[start:], width, source.sep == " ")
    width = max(width, len(names))
    decimal, thousands = (decimal, True) if decimal else find_decimal(rows[start:], source)
    titles = [line for p, (line, _) in enumerate(rows[:start]) if p != place]
    names = (names + [""] * width)[:width] if names else []
    return Table(source, names, width, rows[start:], titles, decimal, thousands)


def _find_header(
    rows: list[Row], width: int, spaced: bool, said: bool | None
) -> tuple[int | None, int]:
    """The places of the header and of the first row of data. said: whether there is a header."""
    start = next((p for p, (_, cells) in enumerate(rows) if _is_data(cells, width)), 0)
    if said is not False and (top := _row_of_names(rows, start, width, spaced)) is not None:
        below = (p for p in range(top + 1, start) if not _is_remark(rows[p][1]))
        return top, next((p for p in below if any(map(marks, rows[p][1]))), start)
    line, above = rows[start - 1]
    adjoins = line + 1 == rows[start][0] and said is not False and not _is_remark(above)
    if adjoins and (sum(map(bool, above)) > 1 or (spaced and width == 2)):
        raise ValueError(
            f"line {line} has {len(above)} fields and the rows below it have {width}. "
            f"If it is a title, pass --skip-rows {line}; if not, mend it or name the --sep."
        )
    if said or (said is None and _starts_with_numbered_header(rows[start:], width)):
        return start, start + 1
    return None, start


def _row_of_names(rows: list[Row], start: int, width: int, spaced: bool) -> int | None:
    """The row above the data that names most columns. On a tie: not units, and then the last."""
    data = rows[start:]
    ranks = {}
    used = max(p for _, cells in data for p, cell in enumerate(cells[:width], 1) if cell.strip())
    for place, (_, cells) in enumerate(rows[:start]):
        names = _as_names(cells, data, used, spaced)
        fits = len(names) == width and not _is_remark(names) if spaced else len(names) >= used
        if fits and 2 * sum(map(bool, names)) >= used and not any(map(marks, names)):
            are_units = all(UNIT.fullmatch(tidy(name)) for name in names)
            ranks[place] = len(set(names) - {""}), not are_units, place
    return max(ranks, key=ranks.__getitem__, default=None)


def _starts_with_numbered_header(rows: list[Row], width: int) -> bool:
    """A header may hold numbers: id,2019,2020, or pandas' 0,1,2."""
    first = [tidy(cell).lower() for cell in rows[0][1]]
    counted = list(map(str, range(width)))
    if first == counted:
        return width > 2 and any(re.search(r"\d[.,]\d*[1-9]", c) for _, row in rows for c in row)
    return first == ["", *counted[:-1]] or not PLAIN_NAMES.isdisjoint(first)


def _is_data(cells: list[str], width: int) -> bool:
    """A row with a number, or mostly with marks such as NA, that is not a sentence."""
    words = sum(map(is_word, cells))
    gaps = sum(is_missing(cell) and not UNIT.fullmatch(tidy(cell)) for cell in cells)
    sentence = _is_remark(cells) or (len(cells) != width and words > 0)
    return not sentence and (any(map(marks, cells)) or gaps > words)


def _is_remark(cells: list[str]) -> bool:
    """A comment, or a key and its value such as "DIMENSION : 36"."""
    return bool(re.match(r"[#%]( |$)|.*:$", cells[0])) or cells[1:2] == [":"]


def _as_names(cells: list[str], data: list[Row], width: int, spaced: bool) -> list[str]:
    """A row as a header. NumPy writes "# " before it, and R no name above its row names."""
    if spaced and cells[0] in ("#", "%") and len(cells) == width + 1:
        return cells[1:]
    names = [re.sub(r"^[#%] ", "", cells[0]), *cells[1:]]
    index = [row[0] for _, row in data]
    indexed = len(set(index)) == len(index) and all(c.isdecimal() or is_word(c) for c in index)
    short = len(names) == width - 1 > 1 and names[0].lower() not in PLAIN_NAMES
    return ["", *names] if short and indexed and data[-1][1][-1] else names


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
        source = open_source(Path(path), encoding, sheet, None)
        rows = with_separator(source, source.declarations, sep, None).rows(source.declarations)
        return [(line, [cell.strip() for cell in cells]) for line, cells in rows]
