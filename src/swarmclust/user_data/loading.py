"""`load_file`: a user's file as a `Dataset`, with an account of all that was left out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from math import fsum, sqrt
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmclust.checks import MAX_K, MAX_MAGNITUDE, Array, check_count, check_data, check_k
from swarmclust.datasets import Dataset
from swarmclust.user_data.columns import Column, read_columns
from swarmclust.user_data.layout import Options, Table, find_table
from swarmclust.user_data.numerals import is_missing, is_quantity, marks, tidy
from swarmclust.user_data.sources import Row, Sheet

CLASS_NAME = re.compile(r"(true |class )?labels?|class(es| id)?|species|target")
ID_NAME = re.compile(r"(.* )?id|id .*")
INDEX_NAME = re.compile(r"index|idx|row( ?(no|number|names?))?|no|nr|#|unnamed 0( \d+)?")
DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)")
CLUSTER_NAME = re.compile(r"cluster( \d+)?")
FEW_CLASSES = 12
WARNING = "Warning: "  # begins a note that puts the result in doubt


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
    progress: Callable[[str], None] = lambda text: None,
) -> LoadedFile:
    """Read delimited text or a workbook. docs/your-data.md gives the rules.

    k: by default, the number of classes in the label column.
    label_column, columns: names, or positions from 1. `columns` may be "a,b,5-8".
    sep, decimal, skip_rows, encoding, sheet, header: detected unless given.
    progress: called often, with a line that says how many rows are read.
    """
    path, options = Path(path), Options(sep, decimal, skip_rows, encoding, sheet, header)
    if k is not None:
        check_count("k", k, high=MAX_K)
    if columns is not None and not isinstance(columns, str):
        columns = [str(column) for column in columns]
    label = None if label_column is None else str(label_column)
    try:
        table = find_table(path, options)
        names = _names(table)
        features, classes, lines, notes = _read(table, names, columns, label, progress)
        keep = _complete_rows(features, classes if label else None, names, lines, drop_missing)
    except ValueError as error:
        raise ValueError(f"Cannot read {path.name}: {error}") from None
    if dropped := int((~keep).sum()):
        notes.append(
            f"Dropped {dropped:,} of {len(keep):,} rows with a missing value or a stray word "
            f"({_lines(lines[~keep].tolist())})."
        )
    labels = None
    if classes and classes.cells:
        kinds = {cell: code for code, cell in enumerate(sorted(set(classes.cells)))}
        codes = np.array([kinds[cell] for cell in classes.cells])
        codes = codes if classes.fault else classes.values  # 1 and 1.0 are one class
        labels = np.unique(codes[keep], return_inverse=True)[1]
        if not _labelled(classes)[keep].all() or labels.max() >= MAX_K:
            notes.append(f"No metrics: {names[classes.place]!r} has gaps or too many classes.")
            labels = None
    if k is None and labels is None:
        raise ValueError(
            f"{path.name} has no column of classes to count: give k, or --label-column."
        )

    X = np.empty((len(keep) - dropped, len(features)))
    mean, scale = np.zeros(len(features)), np.ones(len(features))
    for place, column in enumerate(features):
        values, column.values = column.values[keep], np.empty(0)
        if standardize:
            mean[place], scale[place] = _moments(values)
        X[:, place] = (values - mean[place]) / scale[place]
    X, used = check_data(X), tuple(names[column.place] for column in features)
    k = check_k(X, int(labels.max()) + 1 if k is None and labels is not None else k)
    steps = {"columns": columns, "label_column": label, **asdict(options)}
    steps = {name: value for name, value in steps.items() if value is not None}
    steps |= {"standardize": bool(standardize), "drop_missing": bool(drop_missing)}
    steps["features"] = list(used)
    return LoadedFile(
        dataset=Dataset(path.name, X, labels, k, used),
        notes=notes,
        preprocessing=steps,
        path=path,
        table=table,
        lines=lines[keep],
        places=[column.place for column in features],
        dropped=dropped,
        label_column=names[classes.place] if classes and labels is not None else None,
        mean=mean,
        scale=scale,
    )


def rebuild(path: str | Path, preprocessing: Any, **options: Any) -> LoadedFile:
    """Load a file as a certificate's `preprocessing` says; `options` overrule how it is read."""
    kinds = dict.fromkeys(("label_column", "sep", "decimal", "encoding", "sheet"), (str,))
    known: dict[str, Any] = {**kinds, "columns": (str, list), "features": list, "skip_rows": int}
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
    if features := steps.pop("features", None):
        with suppress(ValueError):  # a copy of the data may name its columns otherwise
            return load_file(path, 1, **steps | {"columns": features})
    return load_file(path, 1, **steps)


def _names(table: Table) -> list[str]:
    """A printable name of its own for each column."""
    cells = ["".join(c if c.isprintable() else " " for c in cell) for cell in table.header or []]
    names = [" ".join(cell.split()) for cell in cells] or [""] * table.width
    names = [name or f"column {place}" for place, name in enumerate(names, 1)]
    counts = Counter(names)
    return [n if counts[n] == 1 else f"{n} (column {p})" for p, n in enumerate(names, 1)]


def _find(name: str, names: list[str]) -> list[int]:
    """The places of a column given by name, or of those given as "3" or "2-5"."""
    name = " ".join(name.split())
    for same in (str, str.casefold):
        if len(found := [p for p, other in enumerate(names) if same(other) == same(name)]) == 1:
            return found
    if span := re.fullmatch(r"(\d+)(?:-(\d+))?", name):
        first, last = int(span[1]), int(span[2] or span[1])
        if 1 <= first <= last <= len(names):
            return list(range(first - 1, last))
    near = get_close_matches(name, names, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"It has {brief(names)}."
    raise ValueError(f"it has no column {name!r} (positions are 1 to {len(names)}). {hint}")


def _read(
    table: Table,
    names: list[str],
    wanted: Sequence[Any] | None,
    label: str | None,
    progress: Callable[[str], None],
) -> tuple[list[Column], Column | None, NDArray[np.int64], list[str]]:
    """Read the columns, and choose the features and the classes."""
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in names else wanted.split(",")
    chosen = None if wanted is None else [p for name in wanted for p in _find(name, names)]
    if chosen is not None and len(set(chosen)) < len(chosen):
        raise ValueError("--columns names a column twice.")
    headings = [_words(cell) for cell in table.header or [""] * table.width]
    named = [
        p for p, h in enumerate(headings) if CLASS_NAME.fullmatch(h) and p not in (chosen or ())
    ]
    named.sort(key=lambda place: headings[place] not in ("label", "class"))
    labelled = named[:1] if label is None else _find(label, names)
    if len(labelled) > 1 or set(labelled) & set(chosen or ()):
        raise ValueError("--label-column must be one column, and not among --columns.")
    places = range(table.width) if chosen is None else [*chosen, *labelled]
    columns = [Column(place, cells=[] if place in labelled else None) for place in places]
    asides = list(table.skipped)
    lines = read_columns(table, columns, asides, progress)
    notes = _layout_notes(table, asides)
    classes = next((column for column in columns if column.cells is not None), None)
    features = [column for column in columns if column is not classes]
    if classes and label is None:
        notes.append(f"Left out {names[classes.place]!r}: it holds the classes.")
    if chosen is None:
        filled = [column for column in features if column.quantities or column.words]
        first = filled[0] if len(filled) > 1 else None
        reasons = {c: _reason(c, headings[c.place], c is first, table) for c in features}
        for reason in dict.fromkeys(filter(None, reasons.values())):
            listed = [c.place for c in features if reasons[c] == reason]
            if listed := [p for p in listed if headings[p] or reason != "empty"]:
                notes.append(f"Left out {brief([names[place] for place in listed])}: {reason}.")
        features = [column for column in features if not reasons[column]]
        # A header such as scikit-learn's "150,4,setosa,versicolor,virginica" names no columns.
        nameless = not table.header or any(map(marks, table.header))
        for column in features if len(features) > 1 else ():
            edge = nameless and not classes and column in (features[0], features[-1])
            if doubt := _doubt(column, edge):
                notes.append(f"{WARNING}{names[column.place]!r} was clustered, but {doubt}.")
    if not features:
        raise ValueError(
            f"no column of numbers is left; pass --columns or --sep. {' '.join(notes)}"
        )
    return features, classes, lines, notes


def _words(heading: str) -> str:
    """CustomerID, customer_id and Customer-Id all become "customer id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(heading))
    return " ".join(re.findall(r"[^\W_]+|[#%]", spaced.lower()))


def _reason(column: Column, heading: str, first: bool, table: Table) -> str | None:
    """Why a column is plainly no feature, if it is not."""
    if not column.quantities and not column.words:
        return "empty"
    if ID_NAME.fullmatch(heading):
        return "an identifier"
    if column.words > column.quantities:
        return "text"
    if DATE_NAME.fullmatch(heading):
        return "dates"
    if CLASS_NAME.fullmatch(heading) or CLUSTER_NAME.fullmatch(heading):
        return "classes or clusters"
    if (first and not heading) or INDEX_NAME.fullmatch(heading):
        values = column.values[~np.isnan(column.values)]
        whole = (values % 1 == 0).all()  # a filtered or shuffled index no longer counts the rows
        unnamed = table.header and (not heading or heading.startswith("unnamed"))
        distinct = table.header and len(np.unique(values)) == len(values)
        if _counts_rows(values) or (whole and (unnamed or distinct)):
            return "a row index"
    return None


def _counts_rows(values: Array) -> bool:
    return len(values) > 4 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _doubt(column: Column, edge: bool) -> str | None:
    """Why a column that is used may yet be no feature."""
    if _counts_rows(column.values):
        return "it only counts the rows. --columns can leave it out"
    if not edge or not len(values := column.values[~np.isnan(column.values)]) or (values % 1).any():
        return None
    if 1 < (n := len(np.unique(values))) <= FEW_CLASSES:
        return f"its {n} values may be classes. If so, pass --label-column {column.place + 1}"
    if values.min() >= 1000 and n > 0.8 * len(values):
        return "its large whole values may be identifiers. --columns can leave it out"
    return None


def _layout_notes(table: Table, asides: list[Row]) -> list[str]:
    notes = []
    if isinstance(table.source, Sheet):
        notes.append(f"Read the sheet {table.source.name!r}.")
    elif not table.source.encoding.startswith("utf"):
        notes.append(f"Read the text as {table.source.encoding}.")
    if asides:
        asides.sort()
        text = " ".join(filter(None, asides[0][1]))[:40]
        notes.append(f"Skipped {_lines([line for line, _ in asides])} as not data ({text!r}).")
    if table.header is None:
        notes.append(f"Found no header: the data starts on line {table.first_line}.")
    return notes


def _labelled(classes: Column) -> NDArray[np.bool_]:
    cells = classes.cells or []
    gaps = {cell for cell in set(cells) if is_missing(cell)} - {"-", "none", "None"}  # real classes
    return np.array([cell not in gaps for cell in cells])


def _complete_rows(
    features: list[Column],
    classes: Column | None,
    names: list[str],
    lines: NDArray[np.int64],
    drop: bool,
) -> NDArray[np.bool_]:
    """Which rows to keep. Unless `drop` is set, the first fault stops the reading."""
    keep = np.ones(len(lines), dtype=bool) if classes is None else _labelled(classes)
    faults = [] if classes is None or keep.all() else [(lines[keep.argmin()], classes.place, "")]
    for column in features:
        if column.misspelled:  # dropping these would drop good rows
            line, cell = column.misspelled
            raise ValueError(
                f"{_place(line, names[column.place])}: {cell!r} does not have the decimal "
                "mark of the other numbers. Mend it, or name the mark with --decimal."
            )
        if column.fault:
            keep &= ~np.isnan(column.values)
            faults.append((column.fault[0], column.place, column.fault[1]))
    if faults and not (drop and keep.any()):
        line, place, cell = min(faults)
        cause = f"{cell[:40]!r} is not a {'plain ' * is_quantity(cell)}number"
        if is_missing(cell):
            cause = "the value is missing"
        elif marks(cell):
            cause = f"{cell!r} is beyond ±{MAX_MAGNITUDE:g}"
        advice = (
            f"--drop-missing drops such rows ({(~keep).sum():,} of {len(keep):,})"
            if keep.any()
            else "No row is complete"
        )
        if line in lines[:2] and not is_missing(cell):
            advice = f"If the data starts below that line, pass --header or --skip-rows. {advice}"
        raise ValueError(
            f"{_place(line, names[place])}: {cause}. {advice}; --columns chooses the columns."
        )
    return keep


def _moments(values: Array) -> tuple[float, float]:
    """The mean and standard deviation, from exact sums so that every machine gets the same X."""
    if values.min() == values.max():
        return float(values[0]), 1.0
    mean = fsum(values.data) / len(values)
    return mean, sqrt(fsum(np.square(values - mean).data) / len(values)) or 1.0


def _place(line: int, name: str) -> str:
    return f"line {line}, " + (name if re.fullmatch(r"column \d+", name) else f"column {name!r}")


def _lines(lines: list[int]) -> str:
    listed = ", ".join(map(str, lines[:5])) + ", …" * (len(lines) > 5)
    return f"line{'s' * (len(lines) > 1)} {listed}"


def brief(names: Sequence[str], most: int = 12) -> str:
    """The first few names, quoted."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
