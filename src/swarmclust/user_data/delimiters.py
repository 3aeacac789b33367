"""The separator and the decimal mark, judged on the first rows. Where unsure, name the option."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from swarmclust.user_data.lines import Row, Source
from swarmclust.user_data.numerals import EITHER, OTHER_MARK, is_quantity, marks, tidy

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
SPELLINGS = {r"\t": "\t", r"\s+": " ", "whitespace": " "}
SAMPLE_ROWS = 300
WRAPPED = re.compile(r"\[.*\][,;]?|[^;]*;")  # a row as Python prints it, or as MATLAB takes it


def with_separator(source: Source, skip: int, sep: str | None, decimal: str | None) -> Source:
    """The source with the given separator, or with the first that splits its rows into numbers."""
    if source.sep:
        return source
    lines = [line.strip() for line in islice(source.lines(), skip, skip + SAMPLE_ROWS)]
    rows = [line for line in lines if re.search(r"\d", line)]
    rows = rows[len(rows) // 2 :]  # so that titles have no say
    if rows and all(map(WRAPPED.fullmatch, rows)):
        source = replace(source, around=source.around + "[];, \t\r\n")
    if sep is None:
        rows = [_unquoted(row.strip(source.around)) for row in rows]
        fits = (sep for sep in SEPARATORS.values() if _splits(rows, sep))
        sep = next(fits, "\t")
        if sep == "," and decimal != "." and _commas_are_decimal(lines, decimal):
            sep = next(fits, "\t")
    sep = (SEPARATORS | SPELLINGS).get(sep, sep)
    if len(sep) != 1 or sep in '"\r\n':
        raise ValueError(f"--sep must be one character, 'tab' or 'space', not {sep!r}.")
    return replace(source, sep=sep)


def _unquoted(line: str) -> str:
    """The line with a stand-in for each quoted cell, as the separators inside do not count."""
    return re.sub(r'"([^"]*)"', lambda cell: "0.0" if is_quantity(cell[1]) else "text", line)


def _splits(rows: list[str], sep: str) -> bool:
    """Whether most rows have several cells, and a number among them."""
    good = sum(sep in row and any(map(is_quantity, row.split(sep))) for row in rows)
    return good > 0 and 2 * good >= len(rows)


def _commas_are_decimal(lines: list[str], decimal: str | None) -> bool:
    """Whether "1,5 2,5" is two numbers, and "68,905" one."""
    with_commas = [line for line in map(_unquoted, lines) if "," in line]
    rows = [line for line in with_commas if any(map(marks, line.replace(",", " ").split()))]
    cells = [cell for line in rows for cell in line.split() if "," in cell]
    if not cells or not all("," in marks(cell) and cell[0] != "," for cell in cells):
        return False
    if decimal == "," or len(rows[-1].split()) > 1:
        return True
    if with_commas[0] != rows[0] and ", " not in with_commas[0]:
        return False  # x,y names two columns, where "Weight, kg" may name one
    tails = [cell.partition(",")[2] for cell in cells]
    if len(set(map(len, tails))) > 1 and any(re.fullmatch(r"[1-9]\d*0", tail) for tail in tails):
        return False  # no program writes both 4,5 and 4,50 as decimals
    if any(map(str.isdecimal, lines)):
        return True
    raise ValueError(
        f"each row, such as {rows[0]!r}, may be one number or two. "
        "Pass --sep comma for two, or --decimal , for one."
    )


def find_decimal(rows: list[Row], source: Source) -> tuple[str, bool]:
    """The mark that most numbers need, and whether the other is seen to group thousands."""
    cells = [(line, cell) for line, row in rows for cell in row]
    votes = Counter(marks(cell) for _, cell in cells)
    mark = "," if votes[","] > votes["."] else "."
    for line, cell in cells:
        if not votes[mark] and EITHER.fullmatch(tidy(cell)) and ("," in cell or source.sep == ";"):
            raise ValueError(
                f"on line {line}, {cell!r} may have three decimals or be in the thousands. "
                "Name the decimal mark with --decimal . or --decimal ,"
            )
    if source.sheet and mark == ",":  # its true numbers have a point, and must not pass as grouped
        return mark, False
    return mark, any(marks(cell) == mark and OTHER_MARK[mark] in cell for _, cell in cells)
