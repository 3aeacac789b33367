"""Read a published objective value against the proved bound for a standard dataset."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache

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

_certificate = cache(bundled)


@dataclass(frozen=True)
class Printed:
    """A number as printed. Papers round or truncate, so it stands for `low` to `high`."""

    value: float
    low: float  # half a unit in the last place below
    high: float  # one unit above

    @classmethod
    def read(cls, text: str) -> "Printed":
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
    dataset: str  # the one that the verdict is about: for Iris, the version that fits
    value: float
    interval: tuple[float, float]
    lower: float  # proved
    upper: float  # best known
    verdict: str
    excess_percent: float  # of the value over the best known; negative below it
    explanation: str
    notes: list[str] = field(default_factory=list)


def check(dataset: str, text: str) -> Check:
    """Judge a Euclidean SICD, given as printed, for a bundled dataset with its usual k."""
    check_name("dataset", dataset, SOURCES)
    printed = Printed.read(text)
    result, notes = _against(dataset, printed), list(_matching_traps(dataset, printed))
    if dataset in OTHER_IRIS and result.verdict == IMPOSSIBLE:  # papers rarely say which Iris
        other = _against(OTHER_IRIS[dataset], printed)
        if other.verdict == IMPOSSIBLE:
            others = _matching_traps(other.dataset, printed)
            notes += [f"On {title(other.dataset)}: {note}" for note in others]
            notes.append("It is below the bounds of both versions of Iris, UCI's and Fisher's.")
        else:
            notes.append(
                f"It is below the proved bound for UCI's copy of Iris ({result.lower:.4f}), but "
                "fits Fisher's own (iris-fisher), which differs in two rows."
            )
            result = other
    if re.fullmatch(r"\s*\d+,\d{3}\s*", text) and result.excess_percent > 10_000:
        notes.append("The comma was read as a thousands separator; write a decimal one as a point.")
    if re.fullmatch(r"\s*\d+\.\d{3}\s*", text) and result.excess_percent < -99:
        notes.append("The point was read as a decimal one; leave it out if it marks thousands.")
    return replace(result, notes=notes)


def _matching_traps(dataset: str, printed: Printed) -> Iterator[str]:
    """The known values of other problems on this data that the printed one could stand for."""
    if printed.high - printed.low > 0.01 * printed.value:  # so few digits would match anything
        return
    with (DATA / "traps.csv").open(encoding="utf-8") as file:
        known = [row for row in csv.DictReader(file) if row["dataset"] == dataset]
    for row in known:
        value = float(row["value"])
        if printed.low <= value * (1 + NEAR_TRAP) and value <= printed.high:
            yield f"It matches {row['trap']}: {value:.4f}."


def _against(dataset: str, printed: Printed) -> Check:
    proof = _certificate(dataset)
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
        verdict, why = (
            SUBOPTIMAL,
            f"It is {float(f'{excess:.4g}'):,.12g}% above the best known value for {data}.",
        )
    elif printed.high - printed.low < PRECISE * printed.value:
        verdict, why = OPTIMAL, f"To its last digit, it agrees with the optimum for {data}."
    else:
        verdict, why = (
            INCONCLUSIVE,
            f"It has too few digits to be placed against the bound for {data}.",
        )
    interval = printed.low, printed.high
    return Check(dataset, printed.value, interval, proof.lower, proof.upper, verdict, excess, why)
