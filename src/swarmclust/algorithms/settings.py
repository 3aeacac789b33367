"""An algorithm's settings as text: read from `sso(tp=0.5)`, and written for the run table."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from inspect import getattr_static, signature
from typing import Any

import numpy as np

from swarmclust.algorithms.mealpy_adapter import Mealpy

LIMITS = ("iterations", "max_evaluations")
_CALL = re.compile(r"((?:.*?\.py:)?[^()]*)(\(.*)", re.DOTALL)  # a path may have parentheses too


def split_settings(text: str, given: Mapping[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
    """The algorithm's name, and the settings written after it together with those `given`.

    >>> split_settings("wolves.py:GWO(agents=30, mode='fast')")
    ('wolves.py:GWO', {'agents': 30, 'mode': 'fast'})
    """
    given = dict(given or {})
    match = _CALL.fullmatch(text)
    if not match or re.search(r"\.py(:\w+)?$", text):
        return text, given
    written = _keywords(match[2], text)
    for name in written:
        if name in LIMITS:
            raise ValueError(f"{name} is the budget, and no setting: give it outside {text}.")
        if name in given:
            raise ValueError(f"{name} is given twice: on its own and in {text}.")
    return match[1].strip(), written | given


def join_settings(settings: Mapping[str, Any]) -> str:
    """Settings as they are written between the parentheses."""
    return ", ".join(f"{name}={value!r}" for name, value in settings.items())


def all_settings(algorithm: Any, given: Mapping[str, Any]) -> str:
    """Every parameter of an algorithm that was built from those `given`, as JSON for the record.

    They are a dataclass's fields. For another class, they are its constructor's keywords and its
    public attributes that hold a number or text.
    """
    if isinstance(algorithm, Mealpy):
        values = algorithm.settings
    elif is_dataclass(algorithm) and fields(algorithm):
        values = {f.name: getattr(algorithm, f.name) for f in fields(algorithm) if f.init}
    else:
        values = {
            name: getattr(algorithm, name, keyword.default)
            for name, keyword in signature(type(algorithm)).parameters.items()
            if keyword.default is not keyword.empty
        }
        for name in dir(algorithm):
            value = getattr_static(algorithm, name, None)
            if not name.startswith("_") and isinstance(value, int | float | str | np.number):
                values[name] = value
        values |= given
    return json.dumps(values, default=_plain, skipkeys=True, ensure_ascii=False)


def _plain(value: Any) -> Any:
    """What JSON cannot hold is recorded by its name."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return getattr(value, "__name__", type(value).__name__)


def _keywords(arguments: str, text: str) -> dict[str, Any]:
    """Read "(a=1, b='x')" without running any of it."""
    try:
        call = ast.parse(f"algorithm{arguments}", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
            values = {item.arg: ast.literal_eval(item.value) for item in call.keywords if item.arg}
            json.dumps(values)  # the run table must be able to hold them
            if len(values) == len(call.keywords):
                return values
    except (SyntaxError, ValueError, TypeError):
        pass
    raise ValueError(
        f"Cannot read the settings in {text}. Write each once as name=value, with a number, "
        "True, False, None, a list or text in quotes: sso(tp=0.5, fitness='sicd')."
    )
