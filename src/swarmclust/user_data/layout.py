"""Find the table in a file: its separator, decimal mark, header and first row.

All is judged on the first rows. Where two readings are equally good, it stops and names the option.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from swarmclust.checks import MAX_COLUMNS, check_count
from swarmclust.user_data.header import COMMENT, find_header, uncommented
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
        return self.source.rows(self.first_line - 1)


def read_cells(path: str | Path, **options: Any) -> list[Row]:
    """A file's rows that are not empty, each as its line number and its cells of text."""
    source = open_source(Path(path), options.get("encoding"), options.get("sheet"))
    if isinstance(source, Text):
        source = replace(source, sep=_separator(source, 0, Options(**options)))
    return [(line, [cell.strip() for cell in cells]) for line, cells in source.rows()]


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


def _sample(source: Text | Sheet, skip: int) -> list[Row]:
    rows, cells = [], 0
    for row in islice(source.rows(skip), SAMPLE_ROWS):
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
    samples, failure = {}, None
    for sep in SEPARATORS:
        try:
            rows = _sample(replace(source, sep=sep), skip)
        except ValueError as error:  # a quote may be unclosed under one separator only
            failure = failure or error
            continue
        if body := _body(rows):
            samples[sep] = rows, body
            if sep != "," and len(body[0][1]) > 1 and rows[-len(body) :] == body:
                break  # spaces inside these cells are no separators
    if failure and not samples:
        raise failure
    best = max(samples, key=lambda sep: _score(*samples[sep]), default=",")
    widths = {sep: len(body[0][1]) for sep, (_, body) in samples.items()}
    for sep in ", ":  # these two also occur inside numbers
        if widths.get("\t") == 1 and widths.get(sep, 1) > 1 and (best == sep or widths[best] == 1):
            return sep if _splits(sep, *samples["\t"], samples[sep][1], options) else "\t"
    return best


def _score(rows: list[Row], body: list[Row]) -> tuple[bool, float]:
    """Whether the numbers have a header of their width, and how many digits they hold."""
    above = [len(uncommented(cells)) for line, cells in rows if line < body[0][0]]
    numbers = [cell.strip() for _, cells in body for cell in cells if marks(cell)]
    digits = sum(sum(map(str.isdigit, cell)) - (" " in cell) / 2 for cell in numbers)
    most = 2 * len(body) > len(rows) - len(above)
    tabbed = len(body[0][1]) > 1 and all("\t" in "".join(map(str.strip, c)) for _, c in body)
    return most and not tabbed and len(body[0][1]) in above, digits * len(body)


def _splits(sep: str, lines: list[Row], whole: list[Row], split: list[Row], given: Options) -> bool:
    """Whether lines such as 68,905 or 1 500 are several numbers each, rather than one.

    lines: the sample, unsplit. whole: those that are one number. split: the body under `sep`.
    """
    if sep == given.decimal:
        return False
    texts, width = {line: cells[0].strip() for line, cells in whole}, len(split[0][1])
    above = [cells[0] for line, cells in lines if line < min(whole[0][0], split[0][0])]
    if 2 * len(texts) <= len(split) or any(_is_header(text, sep, width) for text in above):
        return True
    if whole[0][1] == [",0"]:  # how pandas heads an index and a column without a name
        return True
    tails = [text.partition(sep)[2] for text in texts.values() if sep in text]
    joined = _belong_to_a_number(tails, decimals=sep == "," and width == 2)
    if len(split) < len(texts):  # some numbers do not split into `width` cells
        if joined or sep == " " or width > 2:
            return False
    elif all(text.startswith(COMMENT) for text in above):  # no name of a single column
        apart = any(line not in texts and all(map(marks, cells)) for line, cells in split)
        if apart or not joined:
            return True
    raise ValueError(
        f"each row may be one number or {width}. Pass --sep {SEPARATORS[sep]} "
        "for several, or --sep tab for one."
    )


def _belong_to_a_number(tails: list[str], decimals: bool) -> bool:
    """Whether the digits after a separator are spelled as a program ends its numbers."""
    padded = any(re.match(r"0\d", tail) for tail in tails)
    fixed = len({len(tail.partition(".")[0]) for tail in tails}) == 1
    trimmed = not any(re.search(r"\d0$", tail) for tail in tails)
    return padded or (decimals and (fixed or trimmed))


def _is_header(text: str, sep: str, width: int) -> bool:
    """x,y names two columns, where "Weight, kg" and "Survey,2024" may stand above one."""
    names = text.removeprefix("# ").split(sep.strip() or None)
    return len(names) == width and ", " not in text and not any(map(marks, names))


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
