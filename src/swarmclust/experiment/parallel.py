"""A joblib loop over runs, on this machine's cores or on a Dask scheduler's workers."""

import multiprocessing
import signal
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

from joblib import Parallel, delayed

from swarmclust.experiment.worker import CODE, check_code

T = TypeVar("T")
SCHEDULER = "SWARMCLUST_SCHEDULER"  # how the batch run tells its notebooks the address
CONNECT_SECONDS = 3
WORKER_SECONDS = 10
_DIED = (
    "A worker process died, from a crash in an algorithm or for lack of memory. "
    "The finished runs are in the cache."
)


def spread(
    function: Callable[[Any], T],
    tasks: Iterable[Any],
    jobs: int,
    scheduler: str | None = None,
) -> Iterator[T]:
    """Yield `function(task)` for each task, as they finish.

    With a scheduler, joblib's threads each hand Dask one task and wait. joblib's own Dask backend
    scatters arrays, which die with their worker, and never hears of a task that Dask gives up.
    """
    with ExitStack() as stack:
        options: dict[str, Any] = {"n_jobs": jobs, "backend": "loky", "initializer": _ignore_ctrl_c}
        if scheduler:
            client = stack.enter_context(connect(scheduler))
            function = partial(_remote, client, function)
            threads = sum(client.nthreads().values())
            options = {"n_jobs": 2 * max(threads, 1), "backend": "threading"}
        # A loop that is left early, as on Ctrl-C, stops its workers and need not say so.
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")
        try:
            loop = Parallel(return_as="generator_unordered", **options)
            yield from loop(map(delayed(function), tasks))
        except BrokenExecutor as error:
            raise ChildProcessError(_DIED) from error


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A Dask client, once a worker has answered that it runs the same code."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask: in a checkout, pip install '.[dask]'.") from None
    start = partial(Client, address, timeout=CONNECT_SECONDS, set_as_default=False)
    try:  # Dask's own timeout does not cover a port that accepts and then says nothing
        with ThreadPool(1) as pool:
            client: Any = pool.apply_async(start).get(2 * CONNECT_SECONDS)
    except (OSError, ValueError, multiprocessing.TimeoutError) as error:
        raise ConnectionError(
            f"No Dask scheduler answers at {address}. An address looks like tcp://HOST:8786."
        ) from error
    try:
        try:
            client.submit(check_code, CODE, pure=False).result(WORKER_SECONDS)
        except TimeoutError:
            raise TimeoutError(
                f"The scheduler at {address} had no free worker within {WORKER_SECONDS} s."
            ) from None
        except (ImportError, RuntimeError) as error:
            raise ValueError(
                f"The scheduler at {address} and its workers need swarmclust installed."
            ) from error
        yield client
    finally:
        client.close()


def _ignore_ctrl_c() -> None:
    """It reaches every process of a terminal, and the caller alone should answer it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _remote(client: Any, function: Callable[[Any], T], task: Any) -> T:
    from distributed import KilledWorker

    try:
        return client.submit(function, task, pure=False).result()
    except KilledWorker as error:  # Dask has already tried it on other workers
        raise ChildProcessError(_DIED) from error
    except (CancelledError, OSError) as error:
        raise ConnectionError(
            "The Dask scheduler went away. The finished runs are in the cache."
        ) from error
