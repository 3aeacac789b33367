"""The array types, the stated limits, and the checks made once at the public edge."""

from collections.abc import Collection
from difflib import get_close_matches
from math import inf, isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.integer[Any]]

MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_K = 1_000
MAX_AGENTS = 2_000
MAX_POPULATION_VALUES = 20_000_000  # agents * k * features
MAX_MAGNITUDE = 1e100  # squares of such values, and of their inverses, still fit a float64


def check_name(kind: str, name: object, known: Collection[str]) -> None:
    """Refuse a name that is not among `known`, and suggest the nearest."""
    if isinstance(name, str) and name in known:
        return
    close = get_close_matches(str(name).lower(), known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise ValueError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known) or 'none'}.")


def check_count(name: str, value: object, low: int = 1, high: float = inf) -> int:
    """Return `value` if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"of at least {low}" if high == inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)


def check_number(name: str, value: object, low: float = 0, high: float = inf) -> float:
    """Return `value` if it is a finite number from `low` to `high`."""
    if not isinstance(value, Real) or not isfinite(value) or not low <= float(value) <= high:
        span = f"of at least {low:g}" if high == inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a finite number {span}, not {value!r}.")
    return float(value)


def check_values(name: str, values: ArrayLike) -> Array:
    """Return `values` as float64 if all are real, finite and of a size that can be squared."""
    try:
        if np.iscomplexobj(values) or np.ma.is_masked(values):
            raise TypeError("it has complex or masked values")
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a dense array of real numbers: {error}.") from None
    if array.size and not -MAX_MAGNITUDE <= array.min() <= array.max() <= MAX_MAGNITUDE:
        place = np.argwhere(~(np.abs(array) <= MAX_MAGNITUDE))[0].tolist()
        value = array[tuple(place)]
        cause = "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else f"{value:g}"
        raise ValueError(
            f"{name} contains {cause} at index {place}; "
            f"values must be finite and within ±{MAX_MAGNITUDE:g}."
        )
    return array


def check_data(X: ArrayLike) -> Array:
    """Return the data as a read-only (rows, features) view. A flat list is one feature."""
    data = check_values("X", X)
    data = data[:, None] if data.ndim == 1 else data.view()
    if data.ndim != 2 or not data.size:
        raise ValueError(f"X must be a non-empty table of rows by features, not {data.shape}.")
    check_count("The number of rows", len(data), high=MAX_ROWS)
    check_count("The number of columns", data.shape[1], high=MAX_COLUMNS)
    alike = np.abs(data[0] - data[-1]).max() < 1 / MAX_MAGNITUDE  # if not, it spans enough
    if alike and 0 < (spread := np.ptp(data, axis=0).max()) < 1 / MAX_MAGNITUDE:
        raise ValueError(f"X spans only {spread:g}, too little to square; rescale it.")
    data.flags.writeable = False
    return data


def check_k(X: Array, k: object) -> int:
    """Return `k` if the data has that many distinct rows."""
    count = check_count("k", k, high=MAX_K)
    seen: set[bytes] = set()
    for row in X:  # ends within a few rows on ordinary data, where sorting would not
        seen.add((row + 0.0).tobytes())  # adding zero turns -0.0 into 0.0
        if len(seen) == count:
            return count
    raise ValueError(f"k = {count} is more than the {len(seen)} distinct rows of the data.")


def check_centers(name: str, centers: ArrayLike, shape: tuple[int, int]) -> Array:
    """Return one solution, given flat or as (k, features), as a read-only (k, features) copy."""
    if isinstance(centers, tuple) and len(set(map(np.shape, centers))) > 1:
        raise ValueError(f"{name} must be the centers alone, not a tuple of several things.")
    values = check_values(name, centers)
    if values.shape not in (shape, (shape[0] * shape[1],)):
        raise ValueError(f"{name} must have shape {shape}, not {values.shape}.")
    values = values.reshape(shape).copy()
    values.flags.writeable = False
    return values
