"""Tell the header and the first row of data from the titles above them."""

import re
from collections.abc import Callable

import numpy as np

from swarmclust.user_data.numerals import is_word, marks, tidy, to_numbers
from swarmclust.user_data.sources import Row

COMMENT = ("#", "%")
UNIT = re.compile(r"[(\[].*[)\]]|[kcdmµn]?[gmls](/\w+|\^?[23²³])?|%|°.?|units?|[-=:]*")
YEAR = re.compile(r"(19|20)\d\d")
PLAIN_NAMES = ("id", "class", "label", "name")


def find_header(
    rows: list[Row], body: list[Row], spaced: bool, said: bool | None, exact: bool
) -> tuple[int | None, int, list[str] | None]:
    """The places in `rows` of the header and of the first row of data, and the header's cells.

    body: those of the rows that are typical of the data. spaced: whether spaces separate cells.
    said: whether there is a header, if the user said so. exact: whether the titles are cut off.
    """
    columns = list(zip(*(cells for _, cells in body), strict=True))
    width = len(columns)
    numeric = [
        place
        for place, column in enumerate(columns)
        if sum(bool(marks(cell)) for cell in column) >= max(1, sum(map(is_word, column)))
    ] or list(range(width))
    # R writes no name above its column of row names, so its header is one short.
    used = max(place for place, column in enumerate(columns) if "".join(column).strip()) + 1
    rising = all(map(str.isdecimal, columns[0])) and list(columns[0]) == sorted(columns[0], key=int)
    indexed = len(set(columns[0])) == len(body) and (rising or 0 not in numeric)

    def share(cells: list[str], test: Callable[[str], object]) -> float:
        return sum(bool(test(cells[p])) for p in numeric if p < len(cells)) / len(numeric)

    def names(place: int) -> list[str]:
        cells = uncommented(rows[place][1])
        if spaced and cells[0] in COMMENT and len(cells) != width:
            return cells[1:]
        short = len(cells) == used - 1 > 1 and cells[0].lower() not in PLAIN_NAMES
        return ["", *cells] if indexed and short else cells

    def is_data(cells: list[str]) -> bool:
        remark = cells[0].endswith(":") or (spaced and cells[0].startswith(COMMENT))
        prose = spaced and len(cells) != width and any(map(is_word, cells))
        return share(cells, marks) > 0.5 and not remark and not prose

    def is_header(cells: list[str]) -> bool:
        words, fractions = (
            share(cells, is_word),
            share(cells, lambda c: marks(c) and not c.isdigit()),
        )
        if words < 0.5 or fractions or (spaced and len(cells) != width):
            return False
        return words > 0.5 or not (share(cells, marks) or (cells[0] and _filled(cells) == 1))

    def is_damaged_data(cells: list[str]) -> bool:
        if len(cells) != width:
            return not any(map(is_word, cells))
        no_title = said is False and _filled(cells) == width
        return no_title or share(cells, lambda cell: cell.strip() and not is_word(cell)) > 0

    if exact and said is not None:
        return (0, 1, names(0)) if said else (None, 0, None)
    start = next((p for p, row in enumerate(rows) if is_data(row[1])), rows.index(body[0]))
    titled = len(numeric) == 1 and _may_be_title(rows[start:], numeric[0])
    if titled and not any(is_header(names(p)) for p in range(start)) and said is not False:
        start += 2 if is_header(names(start + 1)) else 0  # a title it is, if a header follows
    headers = {p: _filled(names(p)) for p in range(start) if is_header(names(p))}
    # Above a single column, a line of several cells is a title.
    headers = {p: count for p, count in headers.items() if count == width == 1} or headers
    if headers and said is not False:
        # The last of the fullest, or the top of a block of them: its second row may be bad data.
        top = max(reversed(headers), key=lambda place: headers[place])
        while headers.get(top - 1) == headers[top] and rows[top - 1][0] + 1 == rows[top][0]:
            if rows[top - 1][1][0].startswith(COMMENT):
                break
            top -= 1
        if len(names(top)) < used and not said:
            raise _misfit(rows[top], used)
        units = all(UNIT.fullmatch(tidy(cell)) for cell in rows[top + 1][1])
        return top, top + 1 + units, names(top)
    while start and is_damaged_data(rows[start - 1][1]):
        start -= 1
    if said or (said is None and _numbers_are_names(rows[start:], numeric)):
        return start, start + 1, names(start)
    if titled and said is None:
        line = rows[start][0]
        raise ValueError(f"line {line} may be a title. Pass --skip-rows {line} or --no-header.")
    if start and said is None:
        cells = rows[start - 1][1]
        if sum(map(is_word, cells)) > max(1, width - 2) and not cells[0].startswith(COMMENT):
            raise _misfit(rows[start - 1], width)
    return None, start, None


def uncommented(cells: list[str]) -> list[str]:
    """NumPy writes its header as a comment."""
    if len(cells) > 1 and cells[0].startswith(("# ", "% ")):
        return [cells[0][2:], *cells[1:]]
    return cells


def _misfit(row: Row, width: int) -> ValueError:
    return ValueError(
        f"line {row[0]} has {len(row[1])} fields and the rows below it have {width}. "
        f"If it is a header, mend it or pass --sep; if not, pass --skip-rows {row[0]}."
    )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _may_be_title(rows: list[Row], place: int) -> bool:
    """Whether the first row, such as "Survey, 2024", differs from the names and values below."""
    line, first = rows[0]
    if len(rows) < 3 or len(first) <= place or not any(map(is_word, first)):
        return False
    rest = [c[place].strip() for _, c in rows[1:] if len(c) > place and marks(c[place])]
    alone = (rows[1][0], rows[2][0]) == (line + 2, line + 3)
    year = YEAR.fullmatch(first[place].strip()) and not any(map(YEAR.fullmatch, rest))
    return bool(rest and (alone or year))


def _numbers_are_names(rows: list[Row], numeric: list[int]) -> bool:
    """Whether a first row of numbers is a header: pandas' 0, 1, 2, or years, or wavelengths."""
    line, first = rows[0]
    if any(tidy(cell).lower() in PLAIN_NAMES for cell in first):
        return True
    places = [p for p in numeric if p < len(first) and marks(first[p])]
    rest = [[cells[p] for p in places] for _, cells in rows[1:] if len(cells) == len(first)]
    if len(rest) < 2 or not places or not all(first[p].strip().isdecimal() for p in places):
        return False
    names = np.array([float(first[p]) for p in places])
    values = np.array([to_numbers([c.replace(",", ".") for c in row], ".", True) for row in rest])
    fractions, many = (values != values.round()).any(), len(names) > 2
    counted = np.array_equal(names, np.arange(len(names)))
    if counted and ((fractions and many) or (not first[0].strip() and 0 in numeric)):
        return True
    steps = np.unique(np.diff(names))
    if len(steps) != 1 or steps[0] <= 0:
        return False
    apart = len(rest) > 9 and ((values < names).all() or (values > names).all())
    if (
        (counted and (many or fractions))
        or (many and fractions)
        or (apart and (many or steps[0] == 1))
    ):
        raise ValueError(
            f"line {line} ({', '.join(first[:4])}) may be the columns' names or a row of data. "
            "Pass --header or --no-header."
        )
    return False
