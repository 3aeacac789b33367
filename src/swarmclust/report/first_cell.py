"""A notebook's parameters, as its first cell or papermill has just set them."""

import ast
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from os import PathLike, fspath
from typing import Any

import numpy as np

from swarmclust.checks import check_name

INJECTED = "# Parameters\n"  # how papermill begins the cell that it adds


def read_parameters(namespace: dict[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each name of `usual` in a notebook's `globals()`.

    Where the usual value is a list, comma-separated text or a single value becomes a list, in
    `namespace` too. A name in the parameters cell that `usual` lacks is an error.
    """
    for name in _assigned_as_parameters(namespace.get("In", ()), usual):
        check_name("parameter", name, usual)
    for name, example in usual.items():
        if name not in namespace:
            raise ValueError(f"The parameter {name!r} is not set. Run the first code cell.")
        if isinstance(example, list):
            namespace[name] = _as_list(name, namespace[name], example)
        else:
            namespace[name] = _plain(namespace[name])
    return {name: namespace[name] for name in usual}


def split(text: str) -> list[str]:
    """The items of comma-separated text. A comma in parentheses, as in "sso(a=1, b=2)", stays."""
    items: list[str] = []
    for piece in text.split(","):
        if items and items[-1].count("(") > items[-1].count(")"):
            items[-1] += f",{piece}"
        else:
            items.append(piece)
    return [item.strip() for item in items if item.strip()]


def _as_list(name: str, value: Any, example: list[Any]) -> Any:
    if value is None or isinstance(value, Mapping):
        return value
    if isinstance(value, str):
        value = split(value)
    items = [_plain(item) for item in (value if isinstance(value, Iterable) else [value])]
    if not items:
        raise ValueError(f"{name} is empty. Give at least one value.")
    if example and not isinstance(example[0], str):
        items = [_number(name, item) for item in items]
    return list(dict.fromkeys(items))


def _number(name: str, item: Any) -> Any:
    if not isinstance(item, str):
        return item
    for kind in (int, float):
        with suppress(ValueError):
            return kind(item)
    raise ValueError(f"{name} must hold numbers, and {item!r} is not one.")


def _plain(value: Any) -> Any:
    if isinstance(value, PathLike):
        return fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def _assigned_as_parameters(history: Iterable[str], known: Collection[str]) -> list[str]:
    """The names that the last run of the parameters cell set, and papermill's cell after it.

    A kernel does not see a cell's tags, so that cell is told by setting most of the known names.
    """
    found = []
    for cell in reversed(list(history)):
        names = _assigned(cell)
        if cell.startswith(INJECTED):
            found += names
        elif 2 * len(set(names) & set(known)) > len(known):
            return found + names
    return found


def _assigned(cell: str) -> list[str]:
    try:
        statements = ast.parse(cell).body
    except SyntaxError:  # the history also holds cells that never ran
        return []
    targets: list[ast.expr] = []
    for statement in statements:
        if isinstance(statement, ast.Assign):
            targets += statement.targets
        elif isinstance(statement, ast.AnnAssign):
            targets.append(statement.target)
    nodes = [node for target in targets for node in ast.walk(target)]
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
