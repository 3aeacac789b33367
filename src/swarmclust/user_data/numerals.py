"""What a cell holds: a number under one decimal mark or the other, a gap, or a word."""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from math import nan

import numpy as np

from swarmclust.checks import Array

MISSING = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "#n/a", "nan", "null", "<null>", "none"}
OTHER_MARK = {".": ",", ",": "."}
LONGEST = 100  # characters in a number
EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is about one, or about a thousand

_PLAIN = r"[+-]?(\d+{0}?\d*|{0}\d+)([eE][+-]?\d+|[dD][+-]\d+)?"  # Fortran writes 1.5D+03
_GROUPED = r"[+-]?[1-9]\d{{0,2}}((\{1}\d\d\d)+|(\{1}\d\d)+\{1}\d\d\d|([ '’]\d\d\d)+)({0}\d*)?"
_NUMBER = {
    mark: re.compile(f"({_PLAIN}|{_GROUPED})(?<!,)".format(re.escape(mark), other))
    for mark, other in OTHER_MARK.items()
}
_SPELLING = str.maketrans(
    "−－\xa0\u202f\u2009０１２３４５６７８９．，", "--   0123456789.,", "\u200b"
)
_DIGITS = {
    mark: str.maketrans(f"{mark}dD", ".ee", f"{other} '’") for mark, other in OTHER_MARK.items()
}
_AMOUNT = r"\d+([.,' ]\d{3})*([.,]\d+)?([eE][+-]?\d+)?"
_QUANTITY = re.compile(
    rf"\W*{_AMOUNT}( ?(±|\+/?-|\() ?{_AMOUNT})?(\D{{0,7}}| ?[ckm]?m[23])"  # [1.5, 12 kg, 9 ± 1
    r"|\D{1,6}\d+([.,' ]\d{3})*[.,]\d+\W*"  # USD 12.50, where "Plot 12" is a name
)


class Kind(IntEnum):
    NUMBER = 0
    GAP = 1
    WORD = 2
    QUANTITY = 3  # a number with a unit or a sign, or one that is too large
    MISSPELLED = 4  # a number with the other decimal mark


def tidy(cell: str) -> str:
    return cell.strip() if cell.isascii() else cell.translate(_SPELLING).strip()


def marks(cell: str) -> str:
    """The decimal marks under which the cell is a number: ".", ",", both or neither."""
    text = tidy(cell)
    return "".join(m for m in ".," if len(text) <= LONGEST and _NUMBER[m].fullmatch(text))


def is_missing(cell: str) -> bool:
    return tidy(cell).lower() in MISSING


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not marks(cell)


def is_quantity(cell: str) -> bool:
    """Whether the cell holds a number, if only beside a unit, a bracket or a sign such as $."""
    decorated = len(cell) <= LONGEST and _QUANTITY.fullmatch(tidy(cell))
    return bool(decorated or marks(cell))


def kind_of(cell: str) -> Kind:
    """What a cell holds that did not give a usable number."""
    if cell[:1].isalpha() and "." not in cell and "," not in cell:  # most text, quickly
        return Kind.GAP if cell.strip().lower() in MISSING else Kind.WORD
    if is_quantity(cell):
        return Kind.MISSPELLED if marks(cell) and "e" not in cell.lower() else Kind.QUANTITY
    return Kind.GAP if is_missing(cell) else Kind.WORD


def to_numbers(cells: Sequence[str], decimal: str, thousands: bool) -> Array:
    """The cells' values, correctly rounded, with NaN for all else.

    `thousands` lets the other mark group digits even in a number as short as 1,234.
    """
    other = OTHER_MARK[decimal]
    joined = "\0".join(cells)
    if other not in joined and "_" not in joined:  # float() takes 2024_01 for a number
        with suppress(ValueError):
            plain = cells if decimal == "." else [cell.replace(",", ".") for cell in cells]
            return np.array(plain, dtype=float)
    values = dict.fromkeys(cells, nan)
    for cell in values:
        if cell[:1].isalpha():  # most text, quickly
            continue
        text = tidy(cell)
        valid = len(text) <= LONGEST and _NUMBER[decimal].fullmatch(text)
        if valid and (thousands or other not in text or not EITHER.fullmatch(text)):
            values[cell] = float(text.translate(_DIGITS[decimal]))
    return np.fromiter(map(values.get, cells), float, len(cells))
