"""Swarm-based clustering: two papers reproduced, and set against a proved optimum."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so `import swarmclust` and `--help` load no heavy library.
_HOMES = {
    "Certificate": "bounds.certificate",
    "Problem": "problem",
    "Result": "driver",
    "SwarmClustering": "estimator",
    "certify": "bounds.certification",
    "compare": "comparison",
    "friedman": "stats",
    "load_dataset": "datasets",
    "objective_function": "problem",
    "sicd": "objective",
    "solve": "driver",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'swarmclust' has no attribute {name!r}")
    return getattr(import_module(f"swarmclust.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
