"""Swarm-based clustering: two papers reproduced, and set against a proved optimum."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # what editors and type checkers see
    from swarmclust.bounds.certificate import Certificate as Certificate
    from swarmclust.bounds.certification import certify as certify
    from swarmclust.comparison.reporting import compare as compare
    from swarmclust.datasets import load_dataset as load_dataset
    from swarmclust.driver import Result as Result
    from swarmclust.driver import solve as solve
    from swarmclust.estimator import SwarmClustering as SwarmClustering
    from swarmclust.objective import sicd as sicd
    from swarmclust.problem import Problem as Problem
    from swarmclust.problem import objective_function as objective_function
    from swarmclust.stats import friedman as friedman

# Each name is imported on first use, so `import swarmclust` and `--help` load no heavy library.
_HOMES = {
    "Certificate": "bounds.certificate",
    "Problem": "problem",
    "Result": "driver",
    "SwarmClustering": "estimator",
    "certify": "bounds.certification",
    "compare": "comparison.reporting",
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
