"""The separator and the decimal mark, judged on the first rows. Where unsure, name the option."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from swarmclust.user_data.numerals import EITHER, OTHER_MARK, is_quantity, marks, tidy
from swarmclust.user_data.sources import FILE_MARKS, Grid, Row, Text

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
SPELLINGS = {r"\t": "\t", r"\s+": " ", "whitespace": " "}
SAMPLE_ROWS, SAMPLE_CELLS = 300, 30_000
WRAPPED = re.compile(r"\[.*\][,;]?|[^;]*;")  # a row as Python prints it, or as MATLAB takes it


def sample(source: Text | Grid, skip: int) -> list[Row]:
    """The first rows: fewer of them if they are wide."""
    rows = list(islice(source.rows(skip), 20))
    width = len(rows[-1][1]) if rows else 1
    return list(islice(source.rows(skip), max(20, min(SAMPLE_ROWS, SAMPLE_CELLS // width))))


def with_separator(source: Text, skip: int, sep: str | None, decimal: str | None) -> Text:
    """The source with the given separator, or with the first that splits its rows into numbers."""
    lines = [line.strip() for line in islice(source.lines(), skip, skip + SAMPLE_ROWS)]
    if (lower := _lower_half(lines)) and all(map(WRAPPED.fullmatch, lower)):
        source = replace(source, around=FILE_MARKS + "[];, \t\r\n")
    if sep is None:
        fits = (sep for sep in SEPARATORS.values() if _splits(replace(source, sep=sep), skip))
        sep = next(fits, "\t")
        if sep == "," and decimal != "." and _commas_are_decimal(lines, decimal):
            sep = next(fits, "\t")
    sep = (SEPARATORS | SPELLINGS).get(sep, sep)
    if len(sep) != 1 or sep in '"\r\n':
        raise ValueError(f"--sep must be one character, 'tab' or 'space', not {sep!r}.")
    return replace(source, sep=sep)


def _lower_half(lines: list[str]) -> list[str]:
    """The later half of the lines that have a digit, so that titles have no say."""
    lines = [line for line in lines if re.search(r"\d", line)]
    return lines[len(lines) // 2 :]


def _splits(source: Text, skip: int) -> bool:
    """Whether most rows have several cells, and a number among them."""
    rows: list[str] = []
    with suppress(ValueError):  # a quote may be unclosed under one separator only
        for _, cells in islice(source.rows(skip), SAMPLE_ROWS):
            rows.append("\0".join(cells))
    lower = [row.split("\0") for row in _lower_half(rows)]
    good = sum(len(cells) > 1 and any(map(is_quantity, cells)) for cells in lower)
    return good > 0 and 2 * good >= len(lower)


def _commas_are_decimal(lines: list[str], decimal: str | None) -> bool:
    """Whether "1,5 2,5" is two numbers, and "68,905" one."""
    some_whole = any(line.lstrip("-").isdecimal() for line in lines)
    lines = [line for line in lines if "," in line]
    rows = [line for line in lines if any(map(marks, line.replace(",", " ").split()))]
    cells = [cell for line in rows for cell in line.split() if "," in cell]
    if not cells or not all(re.fullmatch(r"[+-]?[\d.]+,\d+([eE][+-]?\d+)?", c) for c in cells):
        return False
    if decimal == "," or len(rows[-1].split()) > 1:
        return all(map(marks, cells))
    named = lines[0] != rows[0] and ", " not in lines[0]  # x,y; but "Weight, kg" may be one name
    tails = [cell.partition(",")[2] for cell in cells]
    # No program writes both 4,5 and 4,50 as decimals, or 4,05 as two numbers.
    uneven = len(set(map(len, tails))) > 1 and any(re.search(r"\d0$", tail) for tail in tails)
    padded = any(re.match(r"0\d", tail) for tail in tails)
    if named or (uneven and not padded) or not all(map(marks, cells)):
        return False
    if some_whole:
        return True
    raise ValueError(
        f"each row, such as {rows[0]!r}, may be one number or two. "
        "Pass --sep comma for two, or --decimal , for one."
    )


def find_decimal(rows: list[Row], sep: str | None) -> tuple[str, bool]:
    """The mark that most numbers need, and whether the other is seen to group thousands."""
    cells = [(line, cell) for line, row in rows for cell in row]
    votes = Counter(marks(cell) for _, cell in cells)
    mark = "," if votes[","] > votes["."] else "."
    for line, cell in cells:
        if not votes[mark] and EITHER.fullmatch(tidy(cell)) and ("," in cell or sep == ";"):
            raise ValueError(
                f"on line {line}, {cell!r} may have three decimals or be in the thousands. "
                "Name the decimal mark with --decimal . or --decimal ,"
            )
    return mark, any(marks(cell) == mark and OTHER_MARK[mark] in cell for _, cell in cells)
