"""Find columns by name, and leave out those that are plainly no features."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from swarmclust.checks import Array
from swarmclust.user_data.cells import Cells
from swarmclust.user_data.numerals import Kind
from swarmclust.user_data.structure import Table

CLASS_NAME = re.compile(r"(true |class )?labels?|class(es| id)?|species|target")
INDEX_NAME = re.compile(r"index|idx|row( ?(no|number|names?))?|no|nr|#")
NAMED = {
    "an identifier": re.compile(r"(.* )?id|id .*|name"),
    "dates": re.compile(r"(.* )?(date|datetime|timestamp)"),
    "classes or clusters": re.compile(rf"{CLASS_NAME.pattern}|cluster( \d+)?"),
}


def brief(names: Sequence[str], most: int = 12) -> str:
    """The first few names, quoted."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def positions(places: Sequence[int]) -> str:
    """The places as --columns takes them: "2-5,8"."""
    runs = np.split(np.add(places, 1), np.flatnonzero(np.diff(places) != 1) + 1)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)


def find_places(table: Table, name: str) -> list[int]:
    """The places, from 0, of a column's name, of "first" or "last", or of "3" or "2-5"."""
    name = " ".join(name.split())
    names = table.names
    for same in (str, str.casefold):
        if len(found := [p for p, other in enumerate(names) if same(other) == same(name)]) == 1:
            return found
    if name in ("first", "last"):
        return [ends(table)[name]]
    if span := re.fullmatch(r"(?:column )?(\d+)(?:-(\d+))?", name):
        first, last = int(span[1]), int(span[2] or span[1])
        if 1 <= first <= last <= len(names):
            return list(range(first - 1, last))
    near = get_close_matches(name, names, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"It has {brief(names)}."
    raise ValueError(f"it has no column {name!r} (positions are 1 to {len(names)}). {hint}")


def ends(table: Table) -> dict[str, int]:
    """The first and the last column that are not empty."""
    rows = [cells[: table.width] for _, cells in table.top]
    filled = [p for cells in rows for p, cell in enumerate(cells) if cell.strip()]
    return {"first": min(filled, default=0), "last": max(filled, default=0)}


def find_classes(table: Table, chosen: list[int]) -> list[int]:
    """The place of the column whose name or format says that it holds the classes, if any."""
    words = _headings(table)
    places = [place for place, name in enumerate(words) if CLASS_NAME.fullmatch(name)]
    places.sort(key=lambda place: words[place] not in ("label", "class"))
    places += [place for place, name in enumerate(table.header) if name == table.source.classes]
    return [place for place in places if place not in chosen][:1]


def reasons_to_leave_out(cells: Cells, places: list[int], use_all: bool) -> dict[int, str]:
    """The columns that are no features. With `use_all`, only those without any number."""
    words = _headings(cells.table)
    first = ends(cells.table)["first"]
    reasons = {}
    for place in places:
        name = words[place]
        values = cells.numbers(place)
        count = np.bincount(cells.kinds[place], minlength=len(Kind))
        named = [reason for reason, pattern in NAMED.items() if pattern.fullmatch(name)]
        if cells.table.header:  # pandas leaves its index unnamed, and then calls it "Unnamed: 0"
            distinct = INDEX_NAME.fullmatch(name) and len(np.unique(values)) == len(values)
            unnamed = (place == first and not name) or name.startswith("unnamed 0")
            is_index = unnamed or (distinct and is_whole(values))
        else:
            is_index = place == first and counts_rows(values)
        if count[Kind.GAP] + count[Kind.WORD] == len(cells.lines):
            reasons[place] = "text" if count[Kind.WORD] else "empty"
        elif use_all:
            continue
        elif named or (is_index and len(places) > 1):
            reasons[place] = named[0] if named else "a row index"
        elif count[Kind.WORD] > len(values):
            reasons[place] = "mostly text"
    return reasons


def _headings(table: Table) -> list[str]:
    """The names in one spelling: CustomerID, customer_id and Customer-Id become "customer id"."""
    cells = [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", c) for c in table.header or [""] * table.width]
    return [" ".join(re.findall(r"[^\W_]+|[#%]", cell.lower())) for cell in cells]


def is_whole(values: Array) -> bool:
    """Whether there are values, all of them whole. Most columns fail within the first few."""
    return len(values) > 0 and not (values[:100] % 1).any() and not (values % 1).any()


def counts_rows(values: Array) -> bool:
    return len(values) > 4 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
