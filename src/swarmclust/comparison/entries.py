"""What enters a comparison: the user's datasets and algorithms, each under a name of its own."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from swarmclust.algorithms import ALGORITHMS
from swarmclust.algorithms.mealpy_adapter import MEALPY
from swarmclust.algorithms.parameters import takes
from swarmclust.algorithms.settings import join_settings, split_settings
from swarmclust.algorithms.user_file import UserFile, explain
from swarmclust.checks import check_data, check_k, check_name
from swarmclust.datasets import SOURCES, Dataset, load_dataset, title
from swarmclust.experiment.grid import Method
from swarmclust.report.first_cell import split
from swarmclust.report.names import label, plain_label
from swarmclust.user_data.loading import load_file

Entries = list[tuple[str | None, Any]]  # the name that the user gave, if any, and the item
_BUILT_IN = {text.lower() for name in ALGORITHMS for text in (name, plain_label(name))}


def entries(given: Any) -> Entries:
    """One item, comma-separated text, a list of items, or a mapping from names to them."""
    if isinstance(given, Mapping):
        return [(str(name), item) for name, item in given.items()]
    if isinstance(given, str) and not os.path.isfile(given):  # noqa: PTH113  # of any length
        given = split(given)
    return [(None, item) for item in (given if isinstance(given, list | tuple) else [given])]


def data_file(item: Any) -> Path | None:
    """The file that an item of the data names, unless it is a bundled name or in memory."""
    is_path = isinstance(item, os.PathLike) or (isinstance(item, str) and item not in SOURCES)
    return Path(item).expanduser() if is_path else None


def gather_data(data: Entries, k: Any, reading: dict[str, Any]) -> tuple[list[Dataset], list[str]]:
    """The datasets, and for each a note on how it was read."""
    for option in reading:
        check_name("option", option, ["bound_seconds", *signature(load_file).parameters])
    files = sum(data_file(item) is not None for _, item in data)
    if reading and not files:
        raise ValueError(f"Only files are read with {', '.join(reading)}, and none is given.")
    counts = _one_each("k", k, len(data), "datasets")
    columns = iter(_one_each("label column", reading.get("label_column"), files, "files"))
    datasets, notes, choices = [], [], []
    for (name, item), count in zip(data, counts, strict=True):
        if isinstance(count, str) and count.isdecimal():
            count = int(count)
        if path := data_file(item):
            dataset, note = _read(path, count, reading | {"label_column": next(columns)}, files)
            names = [ending for ending in _endings(path) if ending not in SOURCES]
        else:
            if name is None and isinstance(item, list | tuple | int | float) and np.ndim(item) < 2:
                raise ValueError("A list is a list of datasets: pass rows as a NumPy array.")
            dataset, note = _in_memory(item, count), ""
            names = [dataset.name]
        datasets.append(dataset)
        notes.append(note)
        choices.append([name] if name else names)
    names = _distinct(choices, title)
    return [replace(d, name=name) for d, name in zip(datasets, names, strict=True)], notes


def gather_methods(algorithms: Entries, rules: dict[str, Any], agents: int | None) -> list[Method]:
    """A method per entry, under the race's `rules` unless its own settings say otherwise."""
    methods, choices = [], []
    for name, item in algorithms:
        own, settings, names = _entrant(item)
        if name and name != item:
            names = [name]
        if names[0] != own:  # only a built-in may go by its name
            names = [f"{n} (own)" if n.lower() in _BUILT_IN else n for n in names]
        if agents is not None and _takes_agents(own) and "pop_size" not in settings:
            settings = {"agents": agents} | settings
        methods.append(Method("", own=own))
        methods[-1].settings = rules | settings
        choices.append([n.lstrip("_") or "own" for n in names])  # legends leave out "_Name"
    for method, name in zip(methods, _distinct(choices, label), strict=True):
        method.algorithm = name
        _try_building(method)
    return methods


def without_repeats(algorithms: Entries) -> Entries:
    """The same text, entered twice, runs once."""
    return [
        entry
        for place, entry in enumerate(algorithms)
        if not isinstance(entry[1], str) or entry not in algorithms[:place]
    ]


def find_proposed(proposed: str, algorithms: Entries, methods: list[Method]) -> Method:
    """The method that has this name, or that was entered as this text."""
    known: dict[str, Method] = {}
    for (_, item), method in zip(algorithms, methods, strict=True):
        if isinstance(item, str):
            known[item] = method
            known.setdefault(split_settings(item)[0], method)
    for method in methods:
        known[method.algorithm] = known[plain_label(method.algorithm)] = method
    check_name("proposed algorithm", proposed, known)
    return known[proposed]


def swept(method: Method, sweep: str) -> list[Method]:
    """The method at each value of a `sweep` such as "tp=0.1,0.3,0.5"."""
    name, _, text = (part.strip() for part in sweep.partition("="))
    try:
        values = split_settings(f"sweep({name}=[{text}])")[1][name]
    except (ValueError, KeyError):
        values = []
    if len(values) < 2 or not all(type(value) in (int, float) for value in values):
        raise ValueError(f"Sweep one setting over numbers, as in tp=0.1,0.3,0.5, not {sweep!r}.")
    methods = []
    for value in dict.fromkeys(values):
        methods.append(Method(method.algorithm, own=method.own, variant=f"{name}={value}"))
        methods[-1].settings = method.settings | {name: value}
        _try_building(methods[-1])
    return methods


def _one_each(kind: str, given: Any, count: int, items: str) -> list[Any]:
    """One value for all items, or a list with one for each. A blank leaves the default."""
    if isinstance(given, str) and "," in given and count > 1:
        given = [part.strip() or None for part in given.split(",")]
    values = list(given) if isinstance(given, list | tuple | range) else [given] * count
    if len(values) != count:
        raise ValueError(f"Give one {kind}, or one for each of the {count} {items}, not {given}.")
    return values


def _read(path: Path, k: int | None, reading: dict[str, Any], files: int) -> tuple[Dataset, str]:
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        check_name("dataset or file", str(path), SOURCES)
    try:
        loaded = load_file(path, k, **reading)
    except ValueError as error:
        if files == 1 or "--label-column" not in str(error):
            raise
        advice = f"Give --label-column an entry for each of the {files} files, as in first,last."
        raise ValueError(f"{error} {advice} A blank entry names none.") from None
    return loaded.dataset, loaded.account


def _in_memory(item: Any, k: int | None) -> Dataset:
    dataset = load_dataset(item) if isinstance(item, str) else item
    if not isinstance(dataset, Dataset):
        if k is None:
            raise ValueError("An array has no classes to count: give k.")
        dataset = Dataset("data", item, None, k)
    X = check_data(dataset.X)
    return replace(dataset, X=X, k=check_k(X, dataset.k if k is None else k))


def _entrant(item: Any) -> tuple[Any, dict[str, Any], list[str]]:
    """What runs, its written settings, and the names that it could go by, shortest first."""
    if not isinstance(item, str):
        return item, {}, [getattr(item, "__name__", type(item).__name__)]
    text, settings = split_settings(item)
    own: str | UserFile = text
    if text.startswith(MEALPY):
        names = [text.removeprefix(MEALPY), text]
    elif ".py" in text:
        own = UserFile.read(text)
        names = [own.name, *(f"{ending}:{own.name}" for ending in _endings(Path(own.file)))]
    else:
        check_name("algorithm", text, [*ALGORITHMS, "FILE.py:Class", "mealpy:Name"])
        names = [text]
    if settings:
        names.insert(1, label(names[0], join_settings(settings)))
    return own, settings, names


def _takes_agents(own: Any) -> bool:
    if isinstance(own, str):
        return True
    return takes(own.load() if isinstance(own, UserFile) else own, "agents")


def _try_building(method: Method) -> None:
    """So that a fault shows before any run starts."""
    try:
        method.resolved(1, 1.0)
    except ValueError as error:
        raise ValueError(f"{plain_label(method.algorithm)}: {error}") from error
    except (Exception, SystemExit) as error:
        reason = explain(error, method.own)
        raise ValueError(f"Cannot make {method.algorithm}(): {reason}.") from error


def _endings(path: Path) -> list[str]:
    """The file's name, then that with its folder, and so on, up to the whole path."""
    parts = path.resolve().parts
    return [Path(*parts[start:]).as_posix() for start in reversed(range(len(parts)))]


def _distinct(choices: Sequence[list[str]], printed: Callable[[str], str]) -> list[str]:
    """For each list its first name that no other list has; failing that, its first, numbered."""
    counts = Counter(printed(name) for names in choices for name in names)
    chosen: dict[str, str] = {}
    for names in choices:
        name = stem = next((n for n in names if counts[printed(n)] == 1), names[0])
        number = 1
        while printed(name) in chosen:
            number += 1
            name = f"{printed(stem)} ({number})"
        chosen[printed(name)] = name
    return list(chosen.values())
