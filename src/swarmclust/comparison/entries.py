"""What enters a comparison: the user's datasets and algorithms, each under a name of its own."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from swarmclust.algorithms import ALGORITHMS, build
from swarmclust.algorithms.user_file import UserFile, explain
from swarmclust.checks import check_data, check_k, check_name
from swarmclust.datasets import SOURCES, Dataset, load_dataset, title
from swarmclust.experiment.grid import Method
from swarmclust.report.names import label, plain_label
from swarmclust.user_data.columns import brief
from swarmclust.user_data.loading import load_file

Entries = list[tuple[str | None, Any]]  # the name that the user gave, if any, and the item


def entries(given: Any) -> Entries:
    """One item, a list of them, or a mapping from names to them."""
    if isinstance(given, Mapping):
        return [(str(name), item) for name, item in given.items()]
    return [(None, item) for item in (given if isinstance(given, list | tuple) else [given])]


def data_file(item: Any) -> Path | None:
    """The file that an item of the data names, unless it is a bundled name or in memory."""
    is_path = isinstance(item, os.PathLike) or (isinstance(item, str) and item not in SOURCES)
    return Path(item).expanduser() if is_path else None


def gather_data(
    data: Entries, k: int | Sequence[int] | None, reading: dict[str, Any]
) -> tuple[list[Dataset], list[str]]:
    """The datasets, and for each a note on how it was read."""
    ks = list(k) if isinstance(k, Sequence) else [k] * len(data)
    if len(ks) != len(data):
        raise ValueError(f"Give one k, or one for each of the {len(data)} datasets, not {len(ks)}.")
    for option in reading:
        check_name("option", option, ["bound_seconds", *signature(load_file).parameters])
    if reading and not any(data_file(item) for _, item in data):
        raise ValueError(f"Only files are read with {', '.join(reading)}, and none is given.")
    datasets, notes, choices = [], [], []
    for (name, item), count in zip(data, ks, strict=True):
        note = ""
        if path := data_file(item):
            if not path.exists() and not path.suffix and len(path.parts) == 1:
                check_name("dataset or file", str(item), SOURCES)
            loaded = load_file(path, count, **reading)
            dataset, names = loaded.dataset, [n for n in _endings(path) if n not in SOURCES]
            size = f"{len(dataset.X):,} rows, k = {dataset.k}, columns {brief(dataset.features)}"
            scaled = ", standardized" * bool(reading.get("standardize"))
            note = " ".join([f"{size}{scaled}.", *loaded.notes])
        else:
            dataset = load_dataset(item) if isinstance(item, str) else item
            if not isinstance(dataset, Dataset):
                if name is None and np.ndim(item) < 2 and not hasattr(item, "dtype"):
                    raise ValueError("A list is a list of datasets: pass rows as a NumPy array.")
                if count is None:
                    raise ValueError("An array has no classes to count: give k.")
                dataset = Dataset("data", item, None, count)
            X, names = check_data(dataset.X), [dataset.name]
            dataset = replace(dataset, X=X, k=check_k(X, dataset.k if count is None else count))
        datasets.append(dataset)
        notes.append(note)
        choices.append([name] if name else names)
    names = _distinct(choices, title)
    return [replace(d, name=name) for d, name in zip(datasets, names, strict=True)], notes


def gather_methods(algorithms: Entries, evaluations: int) -> list[Method]:
    """The methods, each built once here so that a fault shows before any run starts."""
    taken = {text.lower() for name in ALGORITHMS for text in (name, plain_label(name))}
    own: Any
    owns, choices = [], []
    for name, item in algorithms:
        if isinstance(item, str) and ".py" not in item:
            check_name("algorithm", item, [*ALGORITHMS, "FILE.py:Class"])
            own, names = (None, [item]) if name in (None, item) else (ALGORITHMS[item], [name])
        elif isinstance(item, str):
            own = UserFile.read(item)
            names = [own.name, *(f"{ending}:{own.name}" for ending in _endings(Path(own.file)))]
        else:
            own, names = item, [getattr(item, "__name__", type(item).__name__)]
        if own is not None:
            _try_building(own, names[0])
            names = [f"{n} (own)" if n.lower() in taken else n for n in ([name] if name else names)]
        elif [item] in choices:
            continue
        owns.append(own)
        choices.append([n.lstrip("_") or "own" for n in names])  # legends leave out "_Name"
    settings = {"max_evaluations": evaluations}
    names = _distinct(choices, label)
    return [Method(n, own=own, **settings) for n, own in zip(names, owns, strict=True)]


def _try_building(own: Any, name: str) -> None:
    algorithm = own.load() if isinstance(own, UserFile) else own
    if not callable(getattr(algorithm, "search", None)):
        raise ValueError(f"{name} is not an algorithm: it has no search(problem, rng).")
    try:
        build(algorithm, 1, None, {})
    except (Exception, SystemExit) as error:
        raise ValueError(f"Cannot make {name}(): {explain(error, own)}.") from error


def _endings(path: Path) -> list[str]:
    """The file's name, then that with its folder, and so on, up to the whole path."""
    parts = path.resolve().parts
    return [Path(*parts[start:]).as_posix() for start in reversed(range(len(parts)))]


def _distinct(choices: Iterable[list[str]], printed: Callable[[str], str]) -> list[str]:
    """For each list its first name that no other list has; failing that, its first, numbered."""
    lists, chosen = list(choices), dict[str, str]()
    counts = Counter(printed(name) for names in lists for name in names)
    for names in lists:
        name = stem = next((n for n in names if counts[printed(n)] == 1), names[0])
        number = 1
        while printed(name) in chosen:
            number += 1
            name = f"{printed(stem)} ({number})"
        chosen[printed(name)] = name
    return list(chosen.values())
