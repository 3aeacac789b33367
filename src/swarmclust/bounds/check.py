"""Read a published objective value against the proved bound for a standard dataset."""

import csv
import re
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import cache
from math import sqrt
from typing import NamedTuple

from swarmclust.bounds.certificate import bundled
from swarmclust.checks import check_name
from swarmclust.datasets import SOURCES, title
from swarmclust.files import DATA

IMPOSSIBLE, OPTIMAL, SUBOPTIMAL = "impossible", "optimal", "suboptimal"
INCONCLUSIVE, NOT_COMPARABLE = "inconclusive", "not comparable"
PRECISE = 2e-4  # a printed value must be this narrow to count as optimal
NEAR_TRAP = 1e-4  # a search of another problem may stop this far above its optimum
OTHER_IRIS = {"iris": "iris-fisher", "iris-fisher": "iris"}
RANDOM_DRAWS = ("art1", "art2")
EITHER_MARK = re.compile(r"\s*\+?([1-9]\d{0,2})[,.](\d{3})\s*")  # 96,655 and 16.292

certificate = cache(bundled)  # a table asks for the same few many times


@dataclass(frozen=True)
class Printed:
    """A number as printed. Papers round or truncate, so it stands for `low` to `high`.

    >>> Printed.read("96.10")
    Printed(value=96.1, low=96.095, high=96.11)
    """

    value: float
    low: float  # half a unit in the last place below
    high: float  # one unit above

    @property
    def precise(self) -> bool:
        return self.high - self.low < PRECISE * self.value

    @classmethod
    def read(cls, text: str, near: float | None = None) -> "Printed":
        """A mark before three digits may be one of thousands; `near` is the value to expect.

        A comma gets the nearer reading. A point marks thousands only within a factor of two.
        """
        if near is not None and (parts := EITHER_MARK.fullmatch(text)):
            whole = int(parts[1] + parts[2])
            fits = whole <= near * sqrt(1000) if "," in text else near / 2 < whole < near * 2
            text = str(whole) if fits else f"{parts[1]}.{parts[2]}"
        plain = re.sub(r"(?<=\d)\s(?=\d{3}(?!\d))|\s*(?=[×x*])|(?<=[×x*])\s*", "", text.strip())
        plain = plain.removeprefix("+").replace("−", "-")
        plain = re.sub(r"[×x*]10\^", "e", plain)
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain):
            plain = plain.replace(",", "")
        elif re.fullmatch(r"(\d{1,3}(\.\d{3})+|\d+),\d+([eE][+-]?\d+)?", plain):  # a decimal comma
            plain = plain.replace(".", "").replace(",", ".")
        if len(plain) > 50 or not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", plain):
            raise ValueError(
                f"{text!r} is not an objective value. Type a number that is not negative, as it "
                "is printed: 96.10, 16,292 or 1.63E+04."
            )
        number = Decimal(plain)
        unit = Decimal(10) ** int(number.as_tuple().exponent)
        return cls(float(number), float(number - unit / 2), float(number + unit))


@dataclass(frozen=True)
class Check:
    """The verdict on one printed value."""

    dataset: str  # the one that the verdict is about: for Iris, the version that fits
    value: float
    interval: tuple[float, float]
    lower: float  # proved
    upper: float  # best known
    verdict: str
    excess_percent: float  # of the value over the best known; negative below it
    explanation: str
    notes: list[str] = field(default_factory=list)


class Trap(NamedTuple):
    """The best value that we found for another problem on a dataset: a row of data/traps.csv."""

    value: float
    description: str
    other_data: bool  # the objective is the same, but the rows are another copy or are scaled

    def fits(self, printed: Printed) -> bool:
        if printed.high - printed.low > 0.01 * printed.value:  # so few digits would match anything
            return False
        return printed.low <= self.value * (1 + NEAR_TRAP) and self.value <= printed.high


@cache
def known_traps(dataset: str) -> tuple[Trap, ...]:
    with (DATA / "traps.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["dataset"] == dataset]
    return tuple(Trap(float(row["value"]), row["trap"], row["differs"] == "data") for row in rows)


def check(dataset: str, text: str) -> Check:
    """Judge a Euclidean SICD, given as printed, for a bundled dataset with its usual k.

    >>> check("iris", "96.66").verdict, check("wine", "16,283").verdict
    ('optimal', 'impossible')
    """
    check_name("dataset", dataset, SOURCES)
    printed = Printed.read(text, near=certificate(dataset).upper)
    result = _against(dataset, printed)
    notes = _trap_notes(dataset, printed)
    if dataset in OTHER_IRIS and result.verdict == IMPOSSIBLE:  # papers rarely say which Iris
        other = _against(OTHER_IRIS[dataset], printed)
        if other.verdict == IMPOSSIBLE:
            others = _trap_notes(other.dataset, printed)
            notes += [f"On {title(other.dataset)}: {note}" for note in others]
            notes.append("It is below the bounds of both versions of Iris, UCI's and Fisher's.")
        else:
            notes.append(
                f"It is below the proved bound for UCI's copy of Iris ({result.lower:.4f}), but "
                "fits Fisher's own (iris-fisher), which differs in two rows."
            )
            result = other
    if EITHER_MARK.fullmatch(text) and ("," in text or printed.value >= 1000):
        mark = "a decimal mark" if printed.value < 1000 else "a thousands separator"
        sign = "comma" if "," in text else "point"
        notes.append(f"The {sign} was read as {mark}, which puts the value nearer the bound.")
    return replace(result, notes=notes)


def between(lower: float, upper: float) -> str:
    """Two bounds in words, rounded outward so that they still hold."""
    floor = Context(8, ROUND_FLOOR).create_decimal_from_float(lower)
    ceiling = Context(8, ROUND_CEILING).create_decimal_from_float(upper)
    return f"between {floor} and {ceiling}"


def _trap_notes(dataset: str, printed: Printed) -> list[str]:
    fitting = [trap for trap in known_traps(dataset) if trap.fits(printed)]
    return [f"It matches {trap.description}: {trap.value:.4f}." for trap in fitting]


def _against(dataset: str, printed: Printed) -> Check:
    proof = certificate(dataset)
    excess = 100 * (printed.value / proof.upper - 1)
    data = f"the standard {title(dataset)} data with k = {proof.k}"
    if dataset in RANDOM_DRAWS:
        verdict = NOT_COMPARABLE
        why = f"{title(dataset)} is a random draw, and a bound for ours says nothing of another."
    elif printed.high < proof.lower:
        verdict = IMPOSSIBLE
        why = (
            f"It is {100 * (1 - printed.value / proof.lower):.3g}% below the proved bound for "
            f"{data}. Another copy of the data, scaled features or another objective could "
            "explain that."
        )
    elif printed.low > proof.upper:
        verdict = SUBOPTIMAL
        why = f"It is {float(f'{excess:.4g}'):,.12g}% above the best known value for {data}."
    elif not printed.precise:
        verdict = INCONCLUSIVE
        why = f"It has too few digits to be placed against the bound for {data}."
    elif proof.gap > PRECISE:
        verdict = INCONCLUSIVE
        place = "is below" if printed.high < proof.upper else "agrees with"
        why = (
            f"It {place} the best known value for {data}. The proved bound is "
            f"{100 * proof.gap:.2g}% below that value, too far to decide."
        )
    else:
        verdict = OPTIMAL
        why = f"To its last digit, it agrees with the optimum for {data}."
    interval = printed.low, printed.high
    return Check(dataset, printed.value, interval, proof.lower, proof.upper, verdict, excess, why)
