"""Run a user's algorithm so that an error, an exit or an endless loop costs only that run."""

import ctypes
import sys
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Thread
from time import monotonic
from traceback import walk_stack
from typing import Any

from numpy.random import Generator

from swarmclust.algorithms.user_file import explain, place
from swarmclust.problem import Problem

IDLE_ITERATIONS = 1_000_000  # each adds to the history, so these cannot wait for the clock
ADVICE = "Only scoring through `problem` spends the budget, and a bare `except:` hides its end"


@dataclass(frozen=True)
class Failure:
    error: str
    stalled: bool = False


class Watched:
    """Stands in for an algorithm, to see how many evaluations its problem has counted."""

    algorithm: Any = None
    problem: Problem | None = None

    def watch(self, algorithm: Any) -> "Watched":
        self.algorithm = algorithm
        return self

    def search(self, problem: Problem, rng: Generator) -> Any:
        self.problem = problem
        return self.algorithm.search(problem, rng)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.algorithm, name)


def supervise(run: Callable[[Watched], str], algorithm: Any, patience: float) -> str | Failure:
    """Call `run` in a thread, and give it up after `patience` seconds without an evaluation."""
    watched, ended = Watched(), Event()
    outcome: list[str | Failure] = []

    def attempt() -> None:
        try:
            outcome.append(run(watched))
        except BaseException as error:  # sys.exit too; Ctrl-C reaches only the main thread
            outcome.append(Failure(explain(error, algorithm)))
        ended.set()

    thread = Thread(target=attempt, daemon=True)
    thread.start()
    try:
        counted, iteration, since = 0, 0, monotonic()
        while not ended.wait(0.1):
            now = (p.evaluations, p.iteration) if (p := watched.problem) else (0, 0)
            if now[0] != counted:
                (counted, iteration), since = now, monotonic()
            elif (idle := now[1] > iteration + IDLE_ITERATIONS) or monotonic() > since + patience:
                span = f"{IDLE_ITERATIONS:,} iterations" if idle else f"{patience:g} s (--patience)"
                frame = sys._current_frames().get(thread.ident or 0)
                where = place(reversed(list(walk_stack(frame))), algorithm) if frame else ""
                return Failure(f"Stopped after {span} with no evaluation{where}. {ADVICE}", True)
        return outcome[0]
    finally:
        if not ended.is_set():
            _abandon(thread, watched.problem)


def _abandon(thread: Thread, problem: Problem | None) -> None:
    """Raise an exit in the thread. If it swallows that, its next call of the cost never returns."""
    exit_ = ctypes.py_object(SystemExit)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), exit_)
    thread.join(0.2)
    if problem:
        vars(problem).update(dict.fromkeys(("cost", "function"), lambda *_: Event().wait()))
