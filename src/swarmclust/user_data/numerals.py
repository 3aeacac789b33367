"""What a cell holds: a number under one decimal mark or the other, a gap, or a word."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import nan

import numpy as np

from swarmclust.checks import Array

MISSING = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "#n/a", "nan", "null", "none"}
OTHER_MARK = {".": ",", ",": "."}

_PLAIN = r"[+-]?(\d+{0}?\d*|{0}\d+)([eE][+-]?\d+|[dD][+-]\d+)?"  # Fortran writes 1.5D+03
_GROUPED = r"[+-]?[1-9]\d{{0,2}}((\{1}\d\d\d)+|(\{1}\d\d)+\{1}\d\d\d|([ '’]\d\d\d)+)({0}\d*)?"
_NUMBER = {
    mark: re.compile(f"({_PLAIN}|{_GROUPED})(?<!,)".format(re.escape(mark), other))
    for mark, other in OTHER_MARK.items()
}
_SPELLING = str.maketrans(
    {"−": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "\u200b": None}
    | {chr(ord(c) + 0xFEE0): c for c in "0123456789.,+-"}  # their full-width forms
)
_DIGITS = {
    mark: str.maketrans({mark: ".", "d": "e", "D": "e"} | dict.fromkeys(f"{other} '’"))
    for mark, other in OTHER_MARK.items()
}
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is about one, or about a thousand
_DECORATED = re.compile(  # a quantity all the same, so its column is not passed over as text
    r"[-+(']?[$€£¥<>≤≥~]? ?-?\d[\d,]*\.?[\d,]*( ?[%$€£)*-]| ?[kcmµ]?[gml]| [^\W\d]{1,3}| ?°.?)?"
)
LONGEST = 100  # characters in a number


def tidy(cell: str) -> str:
    return cell.translate(_SPELLING).strip() if not cell.isascii() else cell.strip()


def marks(cell: str) -> str:
    """The decimal marks under which the cell is a number: ".", ",", both or neither."""
    text = tidy(cell)
    return "".join(m for m in ".," if len(text) <= LONGEST and _NUMBER[m].fullmatch(text))


def is_missing(cell: str) -> bool:
    return tidy(cell).lower() in MISSING


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not marks(cell)


def is_quantity(cell: str) -> bool:
    """Whether the cell is a number, if only with a unit or a sign such as < or $."""
    possible = len(cell) <= LONGEST and not cell[:1].isalpha()
    return possible and bool(marks(cell) or _DECORATED.fullmatch(tidy(cell)))


def is_ambiguous(cell: str) -> bool:
    return bool(_EITHER.fullmatch(tidy(cell)))


def to_numbers(cells: Sequence[str], decimal: str, thousands: bool) -> Array:
    """The cells' values, correctly rounded, with NaN for all else.

    `thousands` lets the other mark group digits even in a number as short as 1,234.
    """
    other, joined = OTHER_MARK[decimal], "\0".join(cells)
    if other not in joined and "_" not in joined:  # float() takes 2024_01 for a number
        with suppress(ValueError):
            plain = cells if decimal == "." else joined.replace(",", ".").split("\0")
            return np.array(plain, dtype=float)
    values = dict.fromkeys(cells, nan)
    for cell in values:
        if cell[:1].isalpha():  # most text, quickly
            continue
        text = tidy(cell)
        valid = len(text) <= LONGEST and _NUMBER[decimal].fullmatch(text)
        if valid and (thousands or other not in text or not is_ambiguous(text)):
            values[cell] = float(text.translate(_DIGITS[decimal]))
    return np.fromiter(map(values.get, cells), float, len(cells))
