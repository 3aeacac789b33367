"""Check a whole results table: each cell against the bound, and the cells against each other."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from swarmclust.bounds.check import RANDOM_DRAWS, Check, Printed, certificate, check, known_traps
from swarmclust.bounds.spellings import (
    OBJECTIVE,
    STATISTICS,
    datasets_named,
    meanings,
    number_in,
    words,
)
from swarmclust.checks import check_count
from swarmclust.datasets import title

COLUMNS = ["dataset", "algorithm", "statistic", "printed"]
ORDER = [  # the first of a pair cannot be above the second
    ("best", "average"),
    ("average", "worst"),
    ("best", "median"),
    ("median", "worst"),
    ("best", "worst"),
]


@dataclass(frozen=True)
class Cell:
    """One objective value of a table."""

    dataset: str  # our name for it, or the table's if it is not one of ours
    algorithm: str
    statistic: str  # best, average, median, worst, or "value" where the table names none
    printed: str
    check: Check | None  # None if the dataset is not one of ours

    def __str__(self) -> str:
        return f"the {self.statistic} of {self.algorithm} ({self.printed})"


@dataclass(frozen=True)
class Inconsistency:
    """Cells that do not fit each other."""

    dataset: str
    algorithm: str
    kind: str  # "order", "average" or "copies"
    sentence: str


@dataclass(frozen=True)
class Review:
    """All that `check_table` found."""

    cells: list[Cell]
    inconsistencies: list[Inconsistency]
    unchecked: dict[str, str]  # names in the table that were not set against a bound, and why


def check_table(table: pd.DataFrame, runs: int | None = None) -> Review:
    """Check a table with the text columns dataset, algorithm, statistic and printed.

    runs: the number of runs behind each average, which narrows what an average can be.
    An error names a row by its label in the table's index.

    >>> rows = [["Iris", "GWO", "Best", "96.66"], ["Iris", "GWO", "Mean", "96.10 ± 0.3"]]
    >>> review = check_table(pd.DataFrame(rows, columns=COLUMNS))
    >>> [cell.check.verdict for cell in review.cells]
    ['optimal', 'impossible']
    >>> review.inconsistencies[0].sentence
    'The best (96.66) is above the average (96.10).'
    """
    if runs is not None:
        check_count("runs", runs)
    cells, unchecked = _read_cells(table)
    by_dataset: dict[str, list[Cell]] = defaultdict(list)
    by_entry: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in cells:
        by_dataset[cell.dataset].append(cell)
        by_entry[cell.dataset, cell.algorithm].append(cell)
    found = []
    for (dataset, algorithm), own in by_entry.items():
        found += [Inconsistency(dataset, algorithm, *fault) for fault in _arithmetic(own, runs)]
    for dataset, own in by_dataset.items():
        if own[0].check and dataset not in RANDOM_DRAWS:
            found += _copies(dataset, own)
    return Review(cells, found, unchecked)


def _read_cells(table: pd.DataFrame) -> tuple[list[Cell], dict[str, str]]:
    if absent := [name for name in COLUMNS if name not in table]:
        raise ValueError(f"The table has no column {', '.join(absent)}.")
    cells: dict[tuple[str, str, str], Cell] = {}
    unchecked = {}
    for row, *texts in table[COLUMNS].astype(object).fillna("").itertuples():
        if not all(isinstance(text, str) for text in texts):
            raise ValueError(f"Row {row} is not all text. Read it with dtype=str to keep digits.")
        name, algorithm, label, printed = texts
        if not (printed := number_in(printed)):
            continue
        unnamed = set(words(label)) <= set(OBJECTIVE.split())
        statistics = ["value"] if unnamed else meanings(label, STATISTICS)
        if not statistics:
            unchecked[label] = "not a best, average, median or worst objective"
            continue
        datasets = datasets_named(name)
        known = len(datasets) == 1
        if not datasets:
            unchecked[name] = "not the name of a bundled dataset"
        elif not known:
            unchecked[name] = f"may be {' or '.join(datasets)}; write one of these names"
        try:
            Printed.read(printed)
        except ValueError as error:
            if known:
                raise ValueError(f"Row {row}, {algorithm}: {error}") from None
            continue  # such as a last row of wins and losses
        key = datasets[0] if known else name, algorithm, statistics[0]
        if known and key in cells:
            raise ValueError(f"Row {row} repeats {cells[key]} on {name}.")
        cells[key] = Cell(*key, printed, check(datasets[0], printed) if known else None)
    return list(cells.values()), unchecked


def _arithmetic(cells: list[Cell], runs: int | None) -> Iterator[tuple[str, str]]:
    """What no runs of one algorithm can give, however its values were rounded."""
    text = {cell.statistic: cell.printed for cell in cells}
    least = min(Printed.read(cell.printed).value for cell in cells)
    near = cells[0].check.upper if cells[0].check else least
    value = {statistic: Printed.read(printed, near) for statistic, printed in text.items()}
    for low, high in ORDER:
        if low in value and high in value and value[low].low > value[high].high:
            yield "order", f"The {low} ({text[low]}) is above the {high} ({text[high]})."
            return
    if runs is None or not {"best", "average", "worst"} <= set(value):
        return
    best, average, worst = value["best"], value["average"], value["worst"]
    # One run gave the best and one the worst. At the extremes, all the others equal one of them.
    lowest = ((runs - 1) * best.low + worst.low) / runs
    highest = (best.high + (runs - 1) * worst.high) / runs
    if average.high < lowest or average.low > highest:
        limit = f"at least {lowest:.10g}" if average.high < lowest else f"at most {highest:.10g}"
        given = f"With a best of {text['best']} and a worst of {text['worst']}"
        yield "average", f"{given}, the average of {runs} runs is {limit}, not {text['average']}."


def _copies(dataset: str, cells: list[Cell]) -> Iterator[Inconsistency]:
    """A cell that is the optimum for one copy of the data, while another cell is below that."""
    proof = certificate(dataset)
    values = [(cell, Printed.read(cell.printed, proof.upper)) for cell in cells]
    lowest, least = min(values, key=lambda pair: pair[1].high)
    precise = [(cell, value) for cell, value in values if value.precise]
    standard = [cell for cell, value in precise if value.low <= proof.upper <= value.high]
    copies = [(f"the best known value for the standard {title(dataset)}", proof.lower, standard)]
    for trap in known_traps(dataset):
        if trap.other_data:
            matching = [cell for cell, value in precise if trap.fits(value)]
            copies.append((trap.description, trap.value, matching))
    for description, floor, matching in copies:
        if matching and least.high < floor:
            sentence = (
                f"While {matching[0]} matches {description}, {lowest} is too low for that data. "
                "The two may come from different copies of it."
            )
            yield Inconsistency(dataset, lowest.algorithm, "copies", sentence)
