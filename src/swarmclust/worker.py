"""One run as a worker process makes it, and the fingerprint of the code behind it."""

import hashlib
import json
from functools import cache
from time import process_time
from typing import Any

import numpy as np
import scipy
from threadpoolctl import ThreadpoolController

from swarmclust.checks import Array
from swarmclust.driver import solve
from swarmclust.files import PACKAGE
from swarmclust.objective import assign

_MODULES = ("checks", "objective", "kernel", "problem", "driver", "worker", "algorithms/*")
_SOURCES = [path for module in _MODULES for path in sorted(PACKAGE.glob(f"{module}.py"))]
# Taken at import, so it describes the code that this process runs even if the files change later.
CODE = hashlib.sha256(
    b"".join([*(p.read_bytes() for p in _SOURCES), (np.__version__ + scipy.__version__).encode()])
).hexdigest()

_thread_pools = cache(ThreadpoolController)


def run_one(
    key: str, code: str, X: Array, k: int, algorithm: str, seed: int, settings: dict[str, Any]
) -> tuple[str, str]:
    """Return `key` and the run's outcome as JSON."""
    if code != CODE:
        raise RuntimeError(
            "A worker has another version of swarmclust, NumPy or SciPy than its caller. "
            "Install the same ones, or restart the kernel if you edited the code."
        )
    with _thread_pools().limit(limits=1):  # the same sums, however many jobs run
        started = process_time()
        result = solve(X, k, algorithm, seed, **settings)
        cpu_seconds = process_time() - started
    moved = np.flatnonzero(result.labels != assign(X, result.centers))
    outcome = {name: value for name, value in vars(result).items() if name != "labels"}
    outcome |= {"cpu_seconds": cpu_seconds, "reassigned": np.c_[moved, result.labels[moved]]}
    return key, json.dumps(outcome, default=np.ndarray.tolist)
