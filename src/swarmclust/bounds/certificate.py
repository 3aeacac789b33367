"""A certificate: a claim about the optimum, all that proves it, its file, and its verification."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmclust.bounds import proof
from swarmclust.checks import (
    MAX_K,
    Array,
    check_count,
    check_data,
    check_name,
    check_number,
    check_values,
)
from swarmclust.datasets import SOURCES, checksum
from swarmclust.files import DATA, write_whole
from swarmclust.kernel import keep_freed_memory
from swarmclust.objective import sicd

FORMAT, VERSION = "swarmclust certificate", 1
FOLDER = DATA / "certificates"


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """The claim that the least SICD of k centers on some data is from `lower` to `upper`.

    >>> claim = bundled("iris")
    >>> claim.k, round(claim.upper, 4), claim.gap < 1e-6
    (3, 96.6555, True)
    """

    name: str
    checksum: str  # of the data as it was certified, after any preprocessing
    preprocessing: Any  # a JSON value, stored for whoever has to rebuild that data
    k: int
    lower: float  # proved by `prices` and `ceiling`
    upper: float  # the SICD of `centers`
    reached: bool  # whether the gap is as small as was asked
    reason: str  # why the search stopped
    ceiling: float  # on g, over all of space
    boxes: int  # the length of the proof, which limits the work of verifying it
    centers: Array  # (k, features)
    prices: Array  # (rows,)

    def __post_init__(self) -> None:
        for field, kind in {"name": str, "checksum": str, "reason": str, "reached": bool}.items():
            if not isinstance(value := getattr(self, field), kind):
                raise ValueError(f"{field} must be a {kind.__name__}, not {value!r}.")
        check_count("k", self.k, high=MAX_K)
        check_count("boxes", self.boxes, low=0)
        for field in ("lower", "upper", "ceiling"):
            object.__setattr__(self, field, check_number(field, getattr(self, field)))
        for field in ("centers", "prices"):
            array = check_values(field, getattr(self, field)).copy()
            array.flags.writeable = False
            object.__setattr__(self, field, array)
        if self.centers.ndim != 2 or len(self.centers) != self.k:
            raise ValueError(f"centers must be k = {self.k} rows, not shape {self.centers.shape}.")
        if self.prices.ndim != 1 or (self.prices < 0).any():
            raise ValueError("prices must be a flat list of numbers, none of them negative.")
        try:
            json.dumps(self.preprocessing, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise ValueError(f"preprocessing must be a JSON value: {error}.") from None

    @property
    def gap(self) -> float:
        """The most by which `centers` can exceed the optimum, as a share of `upper`."""
        return (self.upper - self.lower) / self.upper if self.upper else 0.0

    def __repr__(self) -> str:
        return (
            f"Certificate(name={self.name!r}, k={self.k}, lower={self.lower!r}, "
            f"upper={self.upper!r}, gap={self.gap:.3g}, reached={self.reached})"
        )

    def save(self, path: str | Path) -> None:
        """Write the certificate as JSON, a field to a line."""
        content = {"format": FORMAT, "version": VERSION, **vars(self)}
        lines = (
            f'  "{key}": {json.dumps(value, default=lambda array: array.tolist())}'
            for key, value in content.items()
        )
        write_whole(Path(path), "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, path: str | Path) -> "Certificate":
        """Read a certificate. Its claim is only a claim until `verify` has passed it."""
        try:
            content = json.loads(Path(path).read_bytes())
            if not isinstance(content, dict) or content.get("format") != FORMAT:
                raise ValueError(f'it lacks "format": "{FORMAT}".')
            if (version := check_count("version", content.get("version"))) > VERSION:
                raise ValueError(
                    f"its format version is {version}, newer than {VERSION}; upgrade swarmclust."
                )
            names = [field.name for field in fields(cls)]
            if missing := [name for name in names if name not in content]:
                raise ValueError(f"it lacks {', '.join(missing)}.")
            return cls(**{name: content[name] for name in names})
        except json.JSONDecodeError as error:
            raise ValueError(f"Cannot read {path} as a certificate: not JSON ({error}).") from None
        except (ValueError, OverflowError, RecursionError) as error:
            raise ValueError(f"Cannot read {path} as a certificate: {error}") from None


def bundled(name: str) -> Certificate:
    """The shipped certificate of a benchmark dataset, read but not proved again.

    >>> round(bundled("wine").lower, 1)
    16292.2
    """
    check_name("dataset", name, SOURCES)
    return Certificate.load(FOLDER / f"{name}.json")


def verify(
    certificate: Certificate, X: ArrayLike, progress: Callable[[int, int], None] | None = None
) -> None:
    """Prove a certificate's claim again, or raise a ValueError that says why it fails.

    X: the data as it was certified, after any preprocessing.
    progress: called with the boxes examined so far, and the number that the first proof took.

    >>> from swarmclust import load_dataset
    >>> verify(bundled("iris"), load_dataset("iris").X)
    """
    data, claim = check_data(X), certificate
    if (found := checksum(data)) != claim.checksum:
        raise ValueError(
            f"The certificate is for other data: its checksum is {claim.checksum[:12]}…, "
            f"and that of these {len(data)} rows by {data.shape[1]} features is {found[:12]}…."
        )
    if (shape := (len(claim.prices), claim.centers.shape[1])) != data.shape:
        raise ValueError(f"The prices and centers fit data of shape {shape}, not {data.shape}.")
    upper = float(sicd(data, claim.centers))
    if not abs(claim.upper - upper) <= sum(data.shape) * proof.EPSILON * upper:
        raise ValueError(f"False claim: the centers give {upper!r}, not upper = {claim.upper!r}.")
    if claim.lower > claim.upper:
        raise ValueError(f"False claim: lower = {claim.lower!r} exceeds upper = {claim.upper!r}.")
    if claim.lower == 0:  # no sum of distances is negative
        return
    if not claim.lower <= (lower := proof.lower_bound(claim.prices, claim.k, claim.ceiling)):
        raise ValueError(
            f"False claim: the prices and ceiling give {lower!r}, less than "
            f"lower = {claim.lower!r}."
        )

    def watch(count: int, _: object) -> None:
        if count > 4 * claim.boxes + 20_000:
            raise ValueError(
                f"Unproved claim: the ceiling is still open after {count:,} boxes, "
                f"where the certificate says that {claim.boxes:,} suffice."
            )
        if progress:
            progress(count, claim.boxes)

    keep_freed_memory()
    if (peak := proof.prove(data, claim.prices, claim.ceiling, watch).peak) is not None:
        raise ValueError(
            f"False claim: ceiling = {claim.ceiling!r} does not hold, with the margin for "
            f"rounding, at the point {np.array2string(peak, threshold=20)}."
        )
