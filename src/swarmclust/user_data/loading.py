"""`load_file`: a user's file as a `Dataset`, with an account of all that was left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from math import fsum, sqrt
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmclust.checks import MAX_K, Array, Labels, check_count, check_data, check_k
from swarmclust.datasets import Dataset
from swarmclust.user_data import doubts
from swarmclust.user_data.cells import Cells
from swarmclust.user_data.columns import brief, find_classes, find_places, reasons_to_leave_out
from swarmclust.user_data.lines import open_source
from swarmclust.user_data.numerals import Kind, is_missing
from swarmclust.user_data.structure import Table, find_table, reading


@dataclass(frozen=True, eq=False)
class LoadedFile:
    dataset: Dataset
    notes: list[str]  # what was skipped, left out or dropped
    preprocessing: dict[str, Any]  # JSON: with `rebuild`, it gives the same X from the same file
    path: Path
    table: Table
    lines: NDArray[np.int64]  # the line of the file that each row of X came from
    places: list[int]  # and the column of the file, from 0, for each column of X
    dropped: int  # rows
    label_column: str | None
    mean: Array  # X * scale + mean is in the file's units
    scale: Array

    @property
    def account(self) -> str:
        """What was read and what was left out, as a paragraph."""
        data = self.dataset
        used = f"{len(data.X):,} rows, k = {data.k}, columns {brief(data.features)}"
        end = ", standardized." if self.preprocessing["standardize"] else "."
        return " ".join([used + end, *self.notes])


def load_file(
    path: str | Path,
    k: int | None = None,
    *,
    label_column: str | int | None = None,
    columns: Sequence[str | int] | str | None = None,
    standardize: bool = False,
    drop_missing: bool = False,
    sep: str | None = None,
    decimal: str | None = None,
    skip_rows: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    cautious: bool = True,
    progress: Callable[[str], None] = lambda text: None,
) -> LoadedFile:
    """Read delimited text, a workbook, ARFF or .npy, by the rules of the page "Your own data".

    k: by default, the number of classes in the label column.
    label_column: a name, a position from 1, "first" or "last".
    columns: names or positions, as a list or as "a,b,5-8"; or "all".
    sep, decimal, skip_rows, encoding, sheet, header: detected unless given.
    cautious: False uses doubtful columns and rows, subtotals too, as a certificate may have.
    progress: called often, with a line that says how many rows are read.

    >>> from swarmclust.files import DATA
    >>> iris = load_file(DATA / "iris_uci.csv")
    >>> iris.dataset.X.shape, iris.dataset.k, iris.notes
    ((150, 4), 3, ["Left out 'label': it holds the classes."])
    """
    path = Path(path)
    if k is not None:
        check_count("k", k, high=MAX_K)
    if columns is not None and not isinstance(columns, str):
        columns = [str(column) for column in columns] or None
    label_name = None if label_column is None else str(label_column)
    with reading(path):
        source = open_source(path, encoding, sheet, decimal)
        table = find_table(source, sep, decimal, skip_rows, header)
        chosen, label = _named_columns(table, columns, label_name)
        cells = Cells(table, label, progress)
        cells.set_aside(subtotals=cautious)
        notes = _layout_notes(cells)
        if label is not None and not label_name:
            notes.append(f"Left out {table.names[label]!r}: it holds the classes.")
        features = chosen or _features(cells, label, columns is not None, cautious, notes)
        if cautious and header is None and source.names is None:
            doubts.check_top(cells, features)
        keep = _complete_rows(cells, features, label if label_name else None, drop_missing, notes)
    labels = None if label is None else _labels(cells, label, keep, notes)
    if k is None:
        if labels is None:
            raise ValueError(f"{path.name} has no classes to count: give k, or --label-column.")
        k = int(labels.max()) + 1

    X = np.empty((keep.sum(), len(features)))
    mean, scale = np.zeros(len(features)), np.ones(len(features))
    for column, place in enumerate(features):
        values = cells.values[place][keep]
        cells.values[place] = np.empty(0)  # frees its memory
        if standardize:
            mean[column], scale[column] = _moments(values)
        X[:, column] = (values - mean[column]) / scale[column]
    X = check_data(X)
    names = [table.names[place] for place in features]
    steps = {
        "columns": columns,
        "label_column": label_name,
        "sep": sep,
        "decimal": decimal,
        "skip_rows": skip_rows,
        "encoding": encoding,
        "sheet": sheet,
        "header": header,
        "features": names,
        "standardize": bool(standardize),
        "drop_missing": bool(drop_missing),
    }
    return LoadedFile(
        dataset=Dataset(path.name, X, labels, check_k(X, k), tuple(names)),
        notes=notes,
        preprocessing={name: value for name, value in steps.items() if value is not None},
        path=path,
        table=table,
        lines=cells.lines[keep],
        places=features,
        dropped=len(keep) - len(X),
        label_column=None if label is None or labels is None else table.names[label],
        mean=mean,
        scale=scale,
    )


def rebuild(
    path: str | Path, preprocessing: Any, checksum: str | None = None, **options: Any
) -> LoadedFile:
    """Load a file as a certificate's `preprocessing` says; `options` overrule how it is read.

    checksum: the certificate's. It tells whether doubtful rows and columns were certified too.
    """
    known: dict[str, Any] = {"columns": (str, list), "features": list, "skip_rows": int}
    known |= dict.fromkeys(("label_column", "sep", "decimal", "encoding", "sheet"), str)
    known |= dict.fromkeys(("standardize", "drop_missing", "header"), bool)
    steps = {} if preprocessing in ("none", None) else preprocessing
    if not isinstance(steps, dict) or not all(
        isinstance(value, known.get(name, ())) for name, value in steps.items()
    ):
        raise ValueError(
            f"The preprocessing {preprocessing!r:.80} is not one that swarmclust can repeat. "
            "Prepare the data yourself, and call swarmclust.bounds.certificate.verify."
        )
    steps = steps | {name: value for name, value in options.items() if value is not None}
    listed = steps.pop("columns", None)
    features = steps.pop("features", None) or listed  # a copy may spell these names otherwise
    found: LoadedFile | ValueError | None = None
    choices = [features, listed, "all"] if checksum else [features, listed]
    literally = {"cautious": False, "drop_missing": True} if checksum else {}
    for columns, manner in product(choices, ({}, literally)):
        try:
            found = load_file(path, 1, columns=columns, **steps | manner)
            if checksum in (None, found.dataset.checksum):
                break
        except ValueError as error:
            found = found if isinstance(found, LoadedFile) else error
    if not isinstance(found, LoadedFile):
        raise ValueError(found)
    return found


def _named_columns(
    table: Table, columns: Sequence[Any] | None, label: str | None
) -> tuple[list[int], int | None]:
    """The places of the features that the user lists, and of the classes."""
    if isinstance(columns, str):
        columns = [columns] if columns in table.names else columns.split(",")
    if columns == ["all"]:
        columns = None
    chosen = [place for name in columns or [] for place in find_places(table, name)]
    if len(set(chosen)) < len(chosen):
        raise ValueError("--columns names a column twice.")
    labelled = find_places(table, label) if label else find_classes(table, chosen)
    if len(labelled) > 1 or set(labelled) & set(chosen):
        raise ValueError("--label-column must be one column, and not among --columns.")
    return chosen, labelled[0] if labelled else None


def _features(
    cells: Cells, label: int | None, use_all: bool, cautious: bool, notes: list[str]
) -> list[int]:
    """The places of the features, where the user lists none."""
    places = [place for place in range(cells.table.width) if place != label]
    reasons = reasons_to_leave_out(cells, places, use_all)
    features = [place for place in places if place not in reasons]
    for reason in dict.fromkeys(reasons.values()):
        listed = [place for place in reasons if reasons[place] == reason]
        if reason == "mostly text" and cautious:
            doubts.refuse_mostly_text(cells, listed[0], features)
        notes.append(f"Left out {brief([cells.table.names[p] for p in listed])}: {reason}.")
    if not features:
        raise ValueError(f"no column of numbers is left; see --columns. {' '.join(notes)}".strip())
    if cautious and not use_all:
        are_all = set(reasons.values()) <= {"text", "empty"}
        kinds = len(set(cells.classes))
        has_classes = label is not None and doubts.are_classes(kinds, len(cells.lines))
        doubts.check_ends(cells, features, has_classes, are_all)
    return features


def _layout_notes(cells: Cells) -> list[str]:
    notes = []
    source = cells.table.source
    if source.sheet:
        notes.append(f"Read the sheet {source.sheet!r}.")
    elif not source.encoding.lower().startswith("utf"):
        name = source.encoding.removeprefix("sloppy-")
        notes.append(f"Read the text as {name}; if the names look wrong, pass --encoding.")
    if cells.skipped:
        text = " ".join(filter(None, next(source.rows(cells.skipped[0] - 1))[1]))[:40]
        notes.append(f"Skipped {_listed(cells.skipped)} as not data ({text!r}).")
    if not cells.table.header:
        notes.append(f"Found no header: the data starts on line {cells.table.top[0][0]}.")
    return notes


def _complete_rows(
    cells: Cells, features: list[int], label: int | None, drop: bool, notes: list[str]
) -> NDArray[np.bool_]:
    """Which rows to keep. Unless `drop` is set, the first fault stops the reading."""
    for place in features:  # dropping these would drop good rows
        if (misspelled := cells.kinds[place] == Kind.MISSPELLED).any():
            doubts.refuse_cell(cells, int(misspelled.argmax()), place, features, 0)
    good = {place: cells.kinds[place] == Kind.NUMBER for place in features}
    if label is not None:
        good[label] = _is_labelled(cells.classes)
    keep = np.all(list(good.values()), axis=0)
    if dropped := cells.lines[~keep].tolist():
        if not drop or not keep.any():
            row = int(keep.argmin())
            place = next(place for place in good if not good[place][row])
            doubts.refuse_cell(cells, row, place, features, len(dropped))
        notes.append(
            f"Dropped {len(dropped):,} of {len(keep):,} rows with a missing value or a stray word "
            f"({_listed(dropped)})."
        )
    return keep


def _is_labelled(classes: list[str]) -> NDArray[np.bool_]:
    gaps = set(filter(is_missing, set(classes))) - {"-", "none", "None"}  # these are real classes
    return np.array([cell not in gaps for cell in classes])


def _labels(cells: Cells, place: int, keep: NDArray[np.bool_], notes: list[str]) -> Labels | None:
    """The classes, numbered from 0, unless some are missing or there are too many."""
    codes = cells.values[place]  # 1 and 1.0 are one class
    if np.isnan(codes[keep]).any():
        numbered = {cell: code for code, cell in enumerate(sorted(set(cells.classes)))}
        codes = np.array([numbered[cell] for cell in cells.classes])
    found, labels = np.unique(codes[keep], return_inverse=True)
    if _is_labelled(cells.classes)[keep].all() and doubts.are_classes(len(found), len(labels)):
        return labels
    notes.append(f"No metrics: {cells.table.names[place]!r} has gaps or too many classes.")
    return None


def _moments(values: Array) -> tuple[float, float]:
    """The mean and standard deviation, from exact sums so that every machine gets the same X."""
    if values.min() == values.max():
        return float(values[0]), 1.0
    mean = fsum(values.data) / len(values)
    return mean, sqrt(fsum(np.square(values - mean).data) / len(values)) or 1.0


def _listed(lines: list[int]) -> str:
    if len(lines) == 1:
        return f"line {lines[0]}"
    more = ", …" if len(lines) > 5 else ""
    return f"lines {', '.join(map(str, lines[:5]))}{more}"
