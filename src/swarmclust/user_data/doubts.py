"""Where a column or a row may or may not be data, stop, and name the option for either case."""

from collections.abc import Callable

import numpy as np

from swarmclust.checks import MAX_K, Array
from swarmclust.user_data.cells import Cells
from swarmclust.user_data.columns import counts_rows, ends, is_whole, positions
from swarmclust.user_data.numerals import Kind

FEW_CLASSES = 12


def are_classes(count: int, rows: int) -> bool:
    """Whether so many different labels are few enough to be classes, and not identifiers."""
    return count <= min(MAX_K, max(FEW_CLASSES, 0.8 * rows))


def refuse_mostly_text(cells: Cells, place: int, features: list[int]) -> None:
    """The few numbers in a column of words may be names, or all that was measured."""
    row = int(np.isin(cells.kinds[place], [Kind.GAP, Kind.WORD]).argmin())
    where, cell = cells.quote(row, place)
    without = f"To leave it out, pass --columns {positions(features)}. " if features else ""
    raise ValueError(
        f"{where} holds a number ({cell!r}), but most of that column is text. {without}"
        "To use only the rows with numbers, list it in --columns and pass --drop-missing."
    )


def check_ends(cells: Cells, features: list[int], has_classes: bool, are_all: bool) -> None:
    """Stop if the first or last column looks like identifiers or classes, unlike the others.

    are_all: whether `features` are the columns that --columns all would use.
    """
    identifiers = _odd_ends(cells, features, _is_identifier)
    rest = [place for place in features if place not in identifiers]
    classes = [] if has_classes else _odd_ends(cells, rest, _is_class)
    if not identifiers and not classes:
        return
    table = cells.table
    ways = []
    spelled = {place: end for end, place in ends(table).items()}
    for place in classes or identifiers[:1]:
        label = f"--label-column {spelled.get(place, place + 1)}"
        columns = f"--columns {positions([other for other in rest if other != place])}"
        if classes:
            ways.append(f"{columns} {label}" if identifiers else label)
        else:
            ways.append(columns if has_classes or len(identifiers) > 1 else label)
    looks = [f"{table.title(place)} looks like identifiers" for place in identifiers]
    looks += [f"{table.title(place)} looks like classes" for place in classes]
    use = "all" if are_all else f"{positions(features)}, or --columns all for every column"
    raise ValueError(
        f"{', and '.join(looks)}. If so, pass {' or '.join(ways)}. If not, pass --columns {use}."
    )


def _odd_ends(
    cells: Cells, places: list[int], test: Callable[[Array, list[Array]], bool]
) -> list[int]:
    """The last and the first of the columns, where it passes a test against the others."""
    found: list[int] = []
    for place in (places[-1], places[0]):
        if is_whole(values := cells.numbers(place)):
            others = [cells.numbers(p) for p in places if p != place and p not in found]
            if others and test(values, others):
                found.append(place)
    return found


def _is_identifier(values: Array, others: list[Array]) -> bool:
    """Whole and distinct: row numbers in any order, or unlike most other columns."""
    distinct = len(np.unique(values))
    size = np.median(values)
    if counts_rows(values) or max(10, np.ptp(values) / 2) <= distinct == len(values):
        return True
    alike = sum(other.max() >= size / 10 for other in filter(is_whole, others))
    large = distinct >= max(5, 0.8 * len(values)) and float(size) >= 1000
    return (large or distinct == len(values) >= 20) and 2 * alike <= len(others)


def _is_class(values: Array, others: list[Array]) -> bool:
    """A few whole values, or codes that count up, in a range that most other columns lack."""
    if not 1 < (count := len(np.unique(values))) <= 0.6 * len(values):
        return False
    low, high = values.min(), values.max()
    are_codes = abs(low) <= 1 and 0.9 * (high - low + 1) <= count <= len(values) / 3
    alike = 0
    for other in filter(is_whole, others):
        shared = min(high, other.max()) - max(low, other.min())
        alike += shared >= 0.7 * (max(high, other.max()) - min(low, other.min()))
    return (count <= FEW_CLASSES or are_codes) and 2 * alike <= len(others)


def check_top(cells: Cells, features: list[int]) -> None:
    """Stop if what we took for the first rows of data may be a header, or stand above one."""
    table = cells.table
    worded = (cells.kinds[features, :30] == Kind.WORD).all(axis=0)
    for row in np.flatnonzero(worded[1:-1]) + 1:
        line, words = next(table.rows(cells.lines[row]))
        if len(set(words)) >= table.width:
            raise ValueError(
                f"line {line} has words ({', '.join(words[:4])!r:.60}) in place of numbers. "
                f"If it is the header, pass --skip-rows {line - 1}. "
                f"If not, pass {'--header' if table.header else '--no-header'} --drop-missing."
            )
    if not table.header and _may_be_names([cells.values[place] for place in features]):
        line, words = next(table.rows())
        raise ValueError(
            f"line {line} ({', '.join(words[:4])!r:.60}) may be a title, a count or the "
            f"columns' names. If so, pass --skip-rows {line}, or --header to use it as names. "
            "If it is data, pass --no-header."
        )


def _may_be_names(columns: list[Array]) -> bool:
    """Whether the first row counts the rows or the columns, or holds years or wavelengths."""
    first, rest = np.array([c[0] for c in columns]), [c[1:] for c in columns]
    if (rows := len(rest[0])) < 2 or np.isnan(first).any():
        return False
    steps = np.diff(first)
    whole = is_whole(first)
    even = len(steps) > 0 and steps[0] > 0 and np.allclose(steps, steps[0], rtol=0.01)
    fractions_below = whole and not all(map(is_whole, map(np.nan_to_num, rest)))
    apart = all((c < x).all() or (c > x).all() for x, c in zip(first, rest, strict=True))
    if whole and ((first >= 1900) & (first < 2100)).all():
        return even or not 1800 < np.nanmedian(columns[0]) < 2200
    if np.array_equal(first, np.arange(len(first))):
        return fractions_below or len(first) > 2 or rows >= 10
    counts = whole and len(first) <= 3 and rows >= 5 and rows in first
    rising = len(first) > 2 and (steps > 0).all()
    return bool(counts or (rising and (fractions_below or (even and apart and rows >= 10))))


def refuse_cell(cells: Cells, row: int, place: int, features: list[int], bad_rows: int) -> None:
    """Stop at a cell that is no usable number, and name the ways on."""
    where, cell = cells.quote(row, place)
    causes = {
        Kind.WORD: f"{cell!r} is not a number.",
        Kind.QUANTITY: f"{cell!r} is not a plain number within ±1e100.",
        Kind.MISSPELLED: f"{cell!r} lacks the decimal mark of the other numbers. See --decimal.",
    }
    kind = cells.kinds[place][row]
    message = [f"{where}: {causes.get(kind, 'a value is missing.')}"]
    if row == 0 and not cells.table.header:
        message.append(f"If that line is not data, pass --skip-rows {cells.lines[0]} or --header.")
    if 0 < bad_rows < len(cells.lines):
        message.append(f"--drop-missing drops such rows ({bad_rows:,} of {len(cells.lines):,}).")
    if place in features and len(features) > 1:
        rest = [other for other in features if other != place]
        message.append(f"--columns {positions(rest)} leaves the column out.")
    raise ValueError(" ".join(message))
