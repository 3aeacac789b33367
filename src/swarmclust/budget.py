"""What a run may use: its evaluations, iterations and time, and one thread."""

from contextlib import ContextDecorator
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from threading import Lock
from time import perf_counter

from threadpoolctl import ThreadpoolController


class Stop(BaseException):
    """Ends a search from inside a cost call. An algorithm's `except Exception` cannot hide it."""


@dataclass
class Budget:
    """The driver's account of one run. It sets the limits, and `Problem` books what is spent."""

    max_evaluations: float = inf
    max_iterations: float = inf
    max_seconds: float = inf
    target: float | None = None  # an SICD that is good enough
    started: float = field(default_factory=perf_counter)
    evaluations: int = 0
    iteration: int = 0  # how many are complete
    improvements: list[tuple[int, float]] = field(default_factory=list)  # evaluations, best cost
    reached_target: bool = False

    @property
    def seconds(self) -> float:
        return perf_counter() - self.started

    @property
    def progress(self) -> float:
        """The share that is spent of whichever limit is nearest."""
        return max(
            self.iteration / self.max_iterations,
            self.evaluations / self.max_evaluations,
            self.seconds / self.max_seconds,
        )

    def affordable(self, wanted: int) -> int:
        """How many of `wanted` evaluations may be made. Time ends no run that has no result yet."""
        left = self.max_evaluations - self.evaluations
        if left <= 0 or (self.improvements and self.seconds > self.max_seconds):
            raise Stop
        return wanted if wanted <= left else int(left)


class _OneThread(ContextDecorator):
    """Holds BLAS to one thread. More only wait for each other on products as small as ours.

    The setting belongs to the whole process, so the first caller in makes it, and the last one
    out restores it.
    """

    def __init__(self) -> None:
        self.lock = Lock()
        self.callers = 0

    @cached_property
    def blas(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")  # the search takes milliseconds

    def __enter__(self) -> None:
        with self.lock:
            if not self.callers:
                self.limit = self.blas.limit(limits=1)
                self.hand_over()
            self.callers += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.callers -= 1
            if not self.callers:
                self.limit.restore_original_limits()
                self.hand_over()

    def hand_over(self) -> None:
        """Let other threads change the setting: threadpoolctl bars them until a `with` ends."""
        with self.blas.limit(limits=None):
            pass


one_thread = _OneThread()
