"""A line of progress on standard error, for work that turns out to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

QUIET_SECONDS = 2.0  # before the first line
TERMINAL_SECONDS, LOG_SECONDS = 0.2, 5.0  # between lines


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Give a function that shows its text now and then: in place in a terminal, else as a line."""
    terminal, due, width = sys.stderr.isatty(), monotonic() + QUIET_SECONDS, 0

    def show(text: str) -> None:
        nonlocal due, width
        if monotonic() >= due:
            due = monotonic() + (TERMINAL_SECONDS if terminal else LOG_SECONDS)
            width = max(width, len(text))
            print(
                f"\r{text:{width}}" if terminal else f"{text}\n",
                end="",
                file=sys.stderr,
                flush=True,
            )

    try:
        yield show
    finally:
        if terminal and width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
