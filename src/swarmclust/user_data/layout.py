"""Find the table in a file: its separator, decimal mark, header and first row.

All is judged on the first rows. Where two readings are equally good, it stops and names the option.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from swarmclust.checks import MAX_COLUMNS, check_count
from swarmclust.user_data import numerals
from swarmclust.user_data.numerals import OTHER_MARK, is_ambiguous, is_missing, is_word, marks, tidy
from swarmclust.user_data.sources import Row, Sheet, Text, open_source

SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar", " ": "space"}
SAMPLE_ROWS, SAMPLE_CELLS = 300, 30_000
COMMENT = ("#", "%")
UNIT = re.compile(r"[(\[].*[)\]]|[kcdmµn]?[gmls](/\w+|\^?[23²³])?|%|°.?|units?")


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
    top, start, header = _top(rows, body, spaced, options)
    if start == len(rows):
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
    scores: dict[str, tuple[bool, int]] = {}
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
        above = [_uncommented(cells) for line, cells in rows if line < body[0][0]]
        digits = sum(sum(map(str.isdigit, c)) for _, cells in body for c in cells if marks(c))
        whole = 2 * len(body) > len(rows) - len(above)
        scores[sep] = (whole and width in map(len, above), digits)
        if sep != "," and width > 1 and len(body) + len(above) == len(rows):
            break  # spaces inside these cells are no separators
    if options.decimal == "," and 1 in widths.values():
        scores.pop(",", None)
    if failure and not scores:
        raise failure
    best = max(scores, key=lambda sep: scores[sep], default=",")
    if widths.get(best) == 1 and widths.get(",") == 2 and "," in scores:
        if scores[","][1] == scores[best][1]:
            raise ValueError(
                "its rows may be two whole numbers, or one with a decimal comma. "
                "Pass --sep , or --decimal , to say which."
            )
        return ";"
    return best


def _uncommented(cells: list[str]) -> list[str]:
    """NumPy writes its header as a comment."""
    if len(cells) > 1 and cells[0].startswith(("# ", "% ")):
        return [cells[0][2:], *cells[1:]]
    return cells


def _top(
    rows: list[Row], body: list[Row], spaced: bool, options: Options
) -> tuple[int | None, int, list[str] | None]:
    """The places in `rows` of the header and of the first row of data, and the header's cells."""
    columns = list(zip(*(cells for _, cells in body), strict=True))
    width = len(columns)
    numeric = [
        place
        for place, column in enumerate(columns)
        if sum(bool(marks(cell)) for cell in column) > sum(map(is_word, column))
    ] or list(range(width))

    def share(cells: list[str], test: object) -> float:
        assert callable(test)
        return sum(bool(test(cells[p])) for p in numeric if p < len(cells)) / len(numeric)

    @cache
    def as_header(place: int) -> list[str]:
        cells = _uncommented(rows[place][1])
        if spaced and cells[0] in COMMENT and len(cells) != width:
            return cells[1:]
        indexed = len(set(columns[0])) == len(body) and (
            0 not in numeric or all(cell.strip().isdigit() for cell in columns[0])
        )
        short = len(cells) == width - 1 and (width > 2 or spaced) and "".join(columns[-1]).strip()
        return ["", *cells] if short and indexed else cells  # R names no column of row names

    if options.skip_rows is not None and options.header is not None:
        return (0, 1, as_header(0)) if options.header else (None, 0, None)
    start = next(
        (
            place
            for place, (_, cells) in enumerate(rows)
            if share(cells, marks) > 0.5 and not (spaced and cells[0].startswith(COMMENT))
            if not spaced or len(cells) == width or not any(map(is_word, cells))
        ),
        rows.index(body[0]),
    )
    # The header is the fullest row of words above the numbers; of two such, the later block's.
    filled = {
        place: sum(bool(cell.strip()) for cell in cells)
        for place in range(start)
        if share(cells := as_header(place), is_word) >= 0.5
        and (share(cells, is_word) > 0.5 or not _fits(cells, numeric, width))
        and (
            share(cells, is_word) > 0.5
            or sum(bool(cell.strip()) for cell in cells) > 1
            or not cells[0].strip()
        )
        and not (spaced and len(cells) != width)
    }
    if filled and options.header is not False:
        fullest = [place for place in filled if filled[place] == max(filled.values())]
        top = fullest.pop()
        while fullest and width > 1 and rows[fullest[-1]][0] + 1 == rows[top][0]:
            if rows[fullest[-1]][1][0].startswith(COMMENT):
                break
            top = fullest.pop()
        if width == 1 and len(rows[top][1]) == 1 and fullest:
            top = fullest[-1] if rows[fullest[-1]][0] + 1 == rows[top][0] else top
        below = [tidy(cell) for cell in rows[top + 1][1]]
        units = all(UNIT.fullmatch(cell) for cell in below if not is_missing(cell))
        rule = not "".join(below).strip("-=:+ ") and len(max(below, key=len)) > 2
        return top, top + 1 + (rule or (units and not all(map(is_missing, below)))), as_header(top)
    while start and _fits(rows[start - 1][1], numeric, width):  # damaged data is no title
        start -= 1
    if options.header or (options.header is None and _numbers_as_names(rows[start:], numeric)):
        return start, start + 1, as_header(start)
    if start and options.header is None:
        line, cells = rows[start - 1]
        if sum(map(is_word, cells)) > max(1, width - 2) and not cells[0].startswith(COMMENT):
            raise ValueError(
                f"line {line} has {len(cells)} fields and the rows below it have {width}. "
                f"If it is a header, mend it or pass --sep; if not, pass --skip-rows {line}."
            )
    return None, start, None


def _fits(cells: list[str], numeric: list[int], width: int) -> bool:
    """Whether a row may be data: of full length, with a number or a mark such as NA in place."""
    return len(cells) == width and any(cells[p].strip() and not is_word(cells[p]) for p in numeric)


def _numbers_as_names(rows: list[Row], numeric: list[int]) -> bool:
    """Whether a first row of numbers is a header: pandas' 0, 1, 2, or years, or wavelengths."""
    line, first = rows[0]
    if any(tidy(cell).lower() in ("id", "class", "label", "name") for cell in first):
        return True
    places = [p for p in numeric if p < len(first) and marks(first[p])]
    rest = [cells for _, cells in rows[1:] if len(cells) == len(first)]
    if len(rest) < 2 or not places or not all(first[p].strip().isdigit() for p in places):
        return False
    names = np.array([float(first[p]) for p in places])
    values = np.array([numerals.to_numbers(c, ".", True) for c in zip(*rest, strict=True)])[places]
    fractions = any(marks(c[p]) and re.search(r"[.,]\d*[1-9]", c[p]) for c in rest for p in places)
    counted = np.array_equal(names, np.arange(len(names)))
    if counted and ((fractions and len(names) > 2) or (not first[0].strip() and 0 in numeric)):
        return True
    steps = set(np.diff(names))
    apart = len(rest) > 9 and ((values < names[:, None]).all() or (values > names[:, None]).all())
    even = len(steps) == 1 and min(steps) > 0
    plain = counted or len(names) > 2
    if even and (
        (fractions and plain) or (counted and len(names) > 2) or (apart and (plain or steps == {1}))
    ):
        raise ValueError(
            f"line {line} ({', '.join(first[:4])}) may be the columns' names or a row of data. "
            "Pass --header or --no-header."
        )
    return False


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
