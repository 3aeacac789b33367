"""The batch's kernels and helpers: a new process each, with the libraries already imported.

Importing them takes longer than most notebooks do. So on Linux one server imports them, runs
nothing, and forks every process. Elsewhere forking is not safe, and each process starts afresh.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any

METHOD = "forkserver" if sys.platform == "linux" else "spawn"
PRELOADED = [
    "pooch",  # before ipykernel, or its tqdm warns of missing widgets
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "pandas.io.formats.style",
    "seaborn",
    "sklearn.cluster",
    "swarmclust.cli",
    "swarmclust.report.study",
    "swarmclust.reproduce.processes",
]
# Libraries read these at import: one thread each, and the backend that a kernel would choose.
VARIABLES = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # or the debugger, which we never use, prints a warning
}
LONGEST_FOLDER = 60  # bytes; a socket's whole path may have about 100


@contextmanager
def prepared(variables: dict[str, str]) -> Iterator[None]:
    """Get ready for `start`, whose processes will see these environment variables."""
    before = dict(os.environ)
    os.environ.update(VARIABLES | variables)
    try:
        if METHOD == "forkserver":
            _start_server()
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def start(function: Callable[..., None], *arguments: Any) -> BaseProcess:
    """Call `function` in a process that Ctrl-C does not reach, and that ends with this one."""
    context: Any = multiprocessing.get_context(METHOD)
    process = context.Process(target=_main, args=(function, arguments, dict(os.environ)))
    process.start()
    return process


def serve_kernel(arguments: list[str]) -> None:
    """Be a Jupyter kernel, as `python -m ipykernel_launcher ARGUMENTS` would."""
    import pandas as pd
    from ipykernel.kernelapp import IPKernelApp

    pd.set_option("display.max_columns", 20)  # its default, had a kernel imported it
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a kernel prints how to connect to it
    IPKernelApp.launch_instance(arguments)


def socket_folder() -> str:
    """The temporary folder, unless its name is too long for a socket in it."""
    folder = tempfile.gettempdir()
    if sys.platform != "win32" and len(os.fsencode(folder)) > LONGEST_FOLDER:
        return "/tmp"
    return folder


def _start_server() -> None:
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(PRELOADED)
    usual_folder = tempfile.gettempdir()
    tempfile.tempdir = socket_folder()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server inherits this
    try:
        forkserver.ensure_running()
    finally:
        signal.signal(signal.SIGINT, handler)
        tempfile.tempdir = usual_folder


def _main(function: Callable[..., None], arguments: Any, variables: dict[str, str]) -> None:
    if sys.platform != "win32":
        os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.clear()
    os.environ.update(variables)
    Thread(target=_end_with_parent, daemon=True).start()
    function(*arguments)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
