"""One run as a worker process makes it, and the fingerprint of the code behind it."""

import hashlib
import json
from copy import deepcopy
from dataclasses import dataclass
from time import thread_time
from typing import Any

import numpy as np
import scipy

from swarmclust.algorithms import build
from swarmclust.algorithms.settings import LIMITS, all_settings
from swarmclust.algorithms.user_file import UserFile, explain
from swarmclust.checks import Array
from swarmclust.driver import solve
from swarmclust.files import PACKAGE
from swarmclust.objective import assign
from swarmclust.problem import STARTS

_MODULES = (
    "checks",
    "objective",
    "kernel",
    "budget",
    "problem",
    "driver",
    "*/worker",
    "algorithms/*",
)
_SOURCES = [path for module in _MODULES for path in sorted(PACKAGE.glob(f"{module}.py"))]
# Taken at import, so it describes the code that this process runs even if the files change later.
CODE = hashlib.sha256(
    b"".join([*(p.read_bytes() for p in _SOURCES), (np.__version__ + scipy.__version__).encode()])
).hexdigest()


@dataclass(frozen=True, eq=False)
class Task:
    """All that a run needs, so that a worker opens no file of the caller's."""

    key: str
    code: str
    X: Array
    k: int
    algorithm: Any  # a name, a UserFile, a class or an object
    seed: int
    settings: dict[str, Any]
    may_fail: bool  # whether an error ends only this run


@dataclass(frozen=True)
class Failure:
    error: str


def run_one(task: Task) -> tuple[str, str | Failure]:
    """Return the task's key, and the run's outcome as JSON."""
    check_code(task.code)
    try:
        return task.key, _outcome(task)
    except (Exception, SystemExit) as error:
        if not task.may_fail:
            raise
        return task.key, Failure(explain(error, task.algorithm))


def check_code(code: str) -> None:
    if code != CODE:
        raise ValueError(
            "A worker has another version of swarmclust, NumPy or SciPy than its caller. "
            "Install the same ones, or restart the kernel if you edited the code."
        )


def _outcome(task: Task) -> str:
    X, algorithm = task.X, task.algorithm
    algorithm = algorithm.load() if isinstance(algorithm, UserFile) else deepcopy(algorithm)
    given = dict(task.settings)
    rules = {name: given.pop(name) for name in LIMITS if name in given}
    if given.get("start") in STARTS:  # for `problem.population`, as well as for the constructor
        rules["start"] = given["start"]
    algorithm, _ = build(algorithm, task.k * X.shape[1], None, given)
    parameters = all_settings(algorithm, given)  # before the run can change them
    started = thread_time()  # the process's CPU time, less any other runs on a Dask worker
    result = solve(X, task.k, algorithm, task.seed, **rules)
    cpu_seconds = thread_time() - started
    moved = np.flatnonzero(result.labels != assign(X, result.centers))
    outcome = {name: value for name, value in vars(result).items() if name != "labels"}
    outcome["parameters"] = parameters
    outcome |= {"cpu_seconds": cpu_seconds, "reassigned": np.c_[moved, result.labels[moved]]}
    return json.dumps(outcome, default=np.ndarray.tolist)
