"""Find the table in a file: its separator, decimal mark, header and first row.

All is judged on the first rows. Where two readings are equally good, it stops and names the option.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from swarmclust.checks import MAX_COLUMNS, check_count
from swarmclust.user_data.header import find_header, uncommented
from swarmclust.user_data.numerals import OTHER_MARK, is_ambiguous, marks
from swarmclust.user_data.sources import Row, Sheet, Text, open_source

SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar", " ": "space"}
SAMPLE_ROWS, SAMPLE_CELLS = 300, 30_000


@dataclass(frozen=True)
class Options:
    """What the user says about the file. None leaves it to be detected."""

    sep: str | None = None
    decimal: str | None = None
    skip_rows: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None


@dataclass(frozen=True)
class Table:
    source: Text | Sheet
    header: list[str] | None
    width: int
    first_line: int  # of the data
    decimal: str
    thousands: bool  # whether 1,234 (or 1.234 beside decimal commas) is known to be a thousand
    skipped: list[Row]  # titles and units, above the data

    def rows(self) -> Iterator[Row]:
        """The rows from the first line of data on, except the empty ones."""
        return _filled_rows(self.source, self.first_line - 1)


def find_table(path: Path, options: Options) -> Table:
    skip = check_count("--skip-rows", options.skip_rows or 0, low=0)
    if options.decimal not in (None, ".", ","):
        raise ValueError(f"--decimal must be '.' or ',', not {options.decimal!r}.")
    source = open_source(path, options.encoding, options.sheet)
    if isinstance(source, Text):
        source = replace(source, sep=_separator(source, skip, options))
    rows = _sample(source, skip)
    if not rows:
        raise ValueError("it has no rows" + (" after --skip-rows." if skip else "."))
    if not (body := _body(rows)):
        raise ValueError(
            f"no numbers were found in its first {len(rows)} rows. "
            "If it is a table of numbers, pass --sep, --skip-rows or --encoding."
        )
    width = check_count("the number of columns", len(body[0][1]), high=MAX_COLUMNS)
    spaced = isinstance(source, Text) and source.sep == " "
    top, start, header = find_header(rows, body, spaced, options.header, exact=skip > 0)
    if start >= len(rows):
        raise ValueError("it has a header and no rows.")
    decimal, thousands = _decimal(source, rows[start:], options.decimal)
    if isinstance(source, Sheet):
        source = replace(source, decimal=decimal)
    if header is not None:
        width = max(width, len(header))
        header = (header + [""] * width)[:width]
    skipped = [row for place, row in enumerate(rows[:start]) if place != top]
    return Table(source, header, width, rows[start][0], decimal, thousands, skipped)


def _filled_rows(source: Text | Sheet, skip: int) -> Iterator[Row]:
    for row in source.rows():
        if row[0] > skip and row[1] and (row[1][0].strip() or "".join(row[1]).strip()):
            yield row


def _sample(source: Text | Sheet, skip: int) -> list[Row]:
    rows, cells = [], 0
    for row in islice(_filled_rows(source, skip), SAMPLE_ROWS):
        rows.append(row)
        cells += len(row[1])
        if len(row[1]) > MAX_COLUMNS or (cells > SAMPLE_CELLS and len(rows) > 20):
            break
    return rows


def _body(rows: list[Row]) -> list[Row]:
    """The rows that hold a number and have the usual length of such rows."""
    numeric = [row for row in rows if any(map(marks, row[1]))]
    lengths = Counter(len(cells) for _, cells in reversed(numeric))
    usual = max(lengths, key=lambda length: lengths[length], default=0)
    return [row for row in numeric if len(row[1]) == usual]


def _separator(source: Text, skip: int, options: Options) -> str:
    """Prefer a separator that gives the numbers a header, then one that yields the most digits."""
    if options.sep is not None:
        names = {name: sep for sep, name in SEPARATORS.items()} | {r"\t": "\t", r"\s+": " "}
        sep = (names | {"whitespace": " "}).get(options.sep, options.sep)
        if len(sep) != 1 or sep in '"\r\n':
            raise ValueError(f"--sep must be one character, 'tab' or 'space', not {sep!r}.")
        return sep
    scores: dict[str, tuple[bool, float]] = {}
    widths, failure = {}, None
    for sep in SEPARATORS:
        try:
            rows = _sample(replace(source, sep=sep), skip)
        except ValueError as error:  # a quote may be unclosed under one separator only
            failure = failure or error
            continue
        if not (body := _body(rows)):
            continue
        widths[sep] = width = len(body[0][1])
        above = [uncommented(cells) for line, cells in rows if line < body[0][0]]
        numbers = [cell.strip() for _, cells in body for cell in cells if marks(cell)]
        digits = sum(sum(map(str.isdigit, cell)) - (" " in cell) / 2 for cell in numbers)
        whole = 2 * len(body) > len(rows) - len(above)
        scores[sep] = (whole and width in map(len, above), digits * len(body))
        if sep == "," and width == 2 and any(map(_split_decimal, body)):
            scores[sep] = (scores[sep][0], scores[sep][1] - 0.25)  # lose a tie with one column
        if sep != "," and width > 1 and len(body) + len(above) == len(rows):
            break  # spaces inside these cells are no separators
    if options.decimal == "," and widths.get("\t") == 1:
        scores.pop(",", None)
    if failure and not scores:
        raise failure
    best = max(scores, key=lambda sep: scores[sep], default=",")
    if widths.get(best) != 1:
        return best
    # 1,5 and 100 200 are each one number or two.
    for rival in (sep for sep in ", " if sep in scores and widths[sep] > 1):
        if scores[rival] >= scores[best]:
            return rival
        if scores[rival][1] > scores[best][1] - 1:
            raise ValueError(
                f"each row may be one number or {widths[rival]}. Pass --sep {SEPARATORS[rival]} "
                "for several, or --sep tab for one."
            )
    return best


def _split_decimal(row: Row) -> bool:
    """Whether two cells, such as 3 and 05 or -0 and 5, look like the halves of one number."""
    return bool(re.fullmatch(r"-0,\d+|-?\d+,0\d+", ",".join(row[1])))


def _decimal(source: Text | Sheet, rows: list[Row], given: str | None) -> tuple[str, bool]:
    """The decimal mark, and whether the other mark is known to group thousands."""
    if given:
        return given, True
    cells = [(line, cell) for line, row in rows for cell in row]
    votes = Counter(marks(cell) for _, cell in cells)
    mark = "," if votes[","] > votes["."] else "."
    if not votes[mark]:
        unsure = ",." if isinstance(source, Text) and source.sep == ";" else ","
        for line, cell in cells:
            if is_ambiguous(cell) and any(sign in cell for sign in unsure):
                raise ValueError(
                    f"on line {line}, {cell!r} may have three decimals or be in the thousands. "
                    "Name the decimal mark with --decimal . or --decimal ,"
                )
    return mark, any(marks(cell) == mark and OTHER_MARK[mark] in cell for _, cell in cells)
