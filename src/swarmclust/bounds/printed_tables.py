"""A manuscript's tables, from rows of text cells to what the checks take."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from swarmclust.bounds.check import Printed
from swarmclust.bounds.manuscript import COLUMNS
from swarmclust.bounds.spellings import (
    HEADINGS,
    NO_OBJECTIVE,
    STATISTICS,
    datasets_named,
    meanings,
    number_in,
    words,
)
from swarmclust.checks import Array, check_count
from swarmclust.datasets import Dataset

Rows = Sequence[tuple[int, Sequence[str]]]  # each row's number in its file, and its cells
LABELS = COLUMNS[:3]
MAX_CELLS = 100_000


def _grid(rows: Rows) -> pd.DataFrame:
    if not rows:
        raise ValueError("The file has no rows.")
    width = max(len(row) for _, row in rows)
    check_count("The number of cells in a printed table", len(rows) * width, high=MAX_CELLS)
    cells = [
        [" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for _, row in rows
    ]
    grid = pd.DataFrame(cells, index=[line for line, _ in rows], dtype=object)
    return grid.loc[:, (grid != "").any()]


def _role(heading: str, cells: Sequence[str] = ()) -> str:
    """Which of `COLUMNS` a column is, by its heading or its cells; "" for a column of results."""
    if named := meanings(heading, HEADINGS):
        return named[0]
    if any(cell[:1].isdigit() for cell in cells):
        return ""
    if any(map(datasets_named, cells)):
        return "dataset"
    return "statistic" if any(meanings(cell, STATISTICS) for cell in cells) else ""


def _across(header: list[str], roles: list[str]) -> str:
    """What the headings of the other columns name."""
    if "printed" in roles:
        return "printed"
    if "dataset" not in roles:
        return "dataset"
    if "algorithm" in roles or any(meanings(heading, STATISTICS) for heading in header):
        return "statistic"
    return "algorithm"


def results(rows: Rows) -> pd.DataFrame:
    """One row per cell. The table has a column of values, or one of its labels runs across."""
    grid = _grid(rows)
    headers = [line for line, cells in grid.iterrows() if set(map(_role, cells)) & set(LABELS)]
    if not headers:
        raise ValueError('No column of the table is headed "dataset"; add that, or pass --sep.')
    header = list(grid.loc[headers[0]])
    body = grid.loc[headers[0] :].drop(headers)
    roles = [_role(heading, list(body.iloc[:, place])) for place, heading in enumerate(header)]
    across = _across(header, roles)
    named = [role for role in (*roles, across) if role in LABELS]
    if len(set(named)) < len(named) or roles.count("printed") > 1:
        raise ValueError(
            f"Row {headers[0]} needs one column each for dataset, algorithm, statistic and value."
        )
    records, lines = [], []
    labels = {"dataset": "", "algorithm": "unnamed", "statistic": ""}
    for line, cells in body.iterrows():
        merged = True  # blank labels at the start of a row continue those above
        for role, cell in zip(roles, cells, strict=True):
            if role in LABELS and (cell or not merged):
                labels[role] = cell
                merged = False
        for place, (role, heading, cell) in enumerate(zip(roles, header, cells, strict=True)):
            if role in LABELS or not number_in(cell) or (place == 0 and not heading):
                continue
            if not heading:
                raise ValueError(f"Row {line}: {cell!r} has no heading. Quote a value with commas.")
            if across == "printed" and not role:  # such as a column of times
                continue
            record = {**labels, across: heading, "printed": cell}
            if across == "algorithm" and NO_OBJECTIVE.search(" ".join(words(heading))):
                record["statistic"] = heading
            if not record["dataset"] or not record["algorithm"]:
                raise ValueError(f"Row {line} names no dataset or no algorithm.")
            records.append(record)
            lines.append(line)
    if not records:
        raise ValueError(f"The table has no values below its headings in row {headers[0]}.")
    return pd.DataFrame(records, index=lines, columns=COLUMNS)


def centers(rows: Rows, data: Dataset) -> tuple[Array, Array]:
    """Centers printed across or down, as (k, features), and the most that each value is off."""
    grid = _by_feature(_by_feature(_grid(rows), data).T, data).T
    numeric = grid.map(lambda cell: bool(set(cell[:1]) & set("0123456789+-−–.")))
    grid = grid.loc[numeric.any(axis=1), numeric.any()]
    shape = data.k, data.X.shape[1]
    for top, left in product((0, 1), repeat=2):  # a first row or column may number the others
        body = grid.iloc[top:, left:]
        edges = [*grid.iloc[:top, left:].to_numpy(), *grid.iloc[top:, :left].to_numpy().T]
        if body.shape in (shape, shape[::-1]) and all(map(_counts, edges)):
            break
    else:
        raise ValueError(
            f"The centers are {len(grid)} rows of {grid.shape[1]} numbers, but {data.name} needs "
            f"{shape[0]} centers of {shape[1]} features, across or down."
        )
    values, errors = np.empty(shape), np.empty(shape)
    typical = np.abs(data.X).mean(axis=0)
    for (row, column), cell in np.ndenumerate(body.to_numpy()):
        center, feature = (row, column) if body.shape == shape else (column, row)
        sign = -1 if cell.startswith(("-", "−", "–")) else 1
        try:
            printed = Printed.read(cell[1:] if sign < 0 else cell, near=typical[feature])
        except ValueError:
            raise ValueError(f"Row {body.index[row]}: {cell!r} is not a number.") from None
        values[center, feature] = sign * printed.value
        errors[center, feature] = printed.high - printed.value
    return values, errors


def _by_feature(grid: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """Where a row names every feature, keep just their columns, in the dataset's order."""
    names = [words(feature) for feature in data.features]
    for cells in grid.to_numpy():
        headings = [words(cell) for cell in cells]
        if all(name in headings for name in names):
            return grid.iloc[:, [headings.index(name) for name in names]]
    return grid


def _counts(cells: Sequence[str]) -> bool:
    return any(list(cells) == [str(first + i) for i in range(len(cells))] for first in (0, 1))
