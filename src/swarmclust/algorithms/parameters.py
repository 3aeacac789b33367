"""The kinds of parameter that algorithms have. The annotation is the range that is checked."""

import inspect
from collections.abc import Callable
from functools import cache
from math import inf
from typing import Annotated, Any, Literal, get_args, get_origin

from swarmclust.checks import MAX_AGENTS, check_count, check_name, check_number

Agents = Annotated[int, 2, MAX_AGENTS]
Count = Annotated[int, 1, inf]
Share = Annotated[float, 0, 1]
Factor = Annotated[float, 0, 1e6]
Length = Annotated[float, 1e-6, 1e6]

_signature: Callable[[Any], inspect.Signature] = cache(inspect.signature)


def takes(algorithm: Any, name: str) -> bool:
    """Whether `algorithm` is a class whose constructor names this parameter."""
    return inspect.isclass(algorithm) and name in _signature(algorithm).parameters


def check_parameters(algorithm: type, values: dict[str, Any]) -> dict[str, Any]:
    """Refuse a misspelled parameter, or a value outside its annotation."""
    known = _signature(algorithm).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values())
    for name, value in values.items():
        if takes_any and name not in known:
            continue
        check_name("parameter", name, known)
        kind = known[name].annotation
        if type(None) in get_args(kind):  # optional
            kind = None if value is None else get_args(kind)[0]
        if get_origin(kind) is Literal:
            check_name(name, value, get_args(kind))
        elif get_origin(kind) is Annotated and len(get_args(kind)) == 3:
            number, low, high = get_args(kind)
            (check_count if number is int else check_number)(name, value, low, high)
        elif kind is bool and value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {value!r}.")
    return values
