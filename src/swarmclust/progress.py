"""The one progress display: for a terminal, a log, or a running notebook cell."""

from time import monotonic
from typing import Any, Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

QUIET_SECONDS = 1.0  # work that ends sooner shows nothing
SCREEN_SECONDS = 0.25  # between updates
LOG_SECONDS = 10.0


class Status:
    """Call it with what is going on and, for a bar and the time left, how much of it is done.

    It writes to standard error, and leaves nothing behind on a screen or in a notebook.

    >>> with Status() as status:
    ...     for done in range(3):
    ...         status("counting", done, 3)
    """

    def __init__(self) -> None:
        self.console = Console(stderr=True)
        self.live = Live(
            console=self.console, transient=True, auto_refresh=False, redirect_stdout=False
        )
        self.cell_output: Any = None
        self.due = monotonic() + QUIET_SECONDS
        self.done = 0.0
        self.since = monotonic()  # the pace is measured from this time
        self.done_before: float | None = None  # and from this much done

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.live.stop()
        if self.cell_output:
            self.cell_output.update({}, raw=True)

    def __call__(self, text: str, done: float = 0, total: float | None = None) -> None:
        now = monotonic()
        if self.done_before is None or done < self.done or done == 0:  # another piece of work
            self.since = now
            self.done_before = done
        self.done = done
        if now < self.due:
            return
        self.due = now + SCREEN_SECONDS
        if total and done > self.done_before:
            pace = (now - self.since) / (done - self.done_before)
            text = f"{text}, about {duration(pace * (total - done))} left"

        if self.console.is_jupyter:
            self._show_in_cell(_line(text, done, total))
        elif self.console.is_interactive:
            self.live.start()
            self.live.update(_line(text, done, total), refresh=True)
        else:
            self.due = now + LOG_SECONDS
            self.say(text)

    def say(self, text: str) -> None:
        """Print a line that stays."""
        self.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def _show_in_cell(self, line: Table) -> None:
        """Rich's own live display would need ipywidgets here."""
        from IPython.display import DisplayHandle

        if self.cell_output is None:
            self.cell_output = DisplayHandle()  # type: ignore[no-untyped-call]
            self.cell_output.display({}, raw=True)
        self.cell_output.update(line)


def duration(seconds: float) -> str:
    """A time, as roughly as an estimate deserves.

    >>> duration(42.4), duration(400), duration(9000)
    ('42 s', '7 min', '2.5 h')
    """
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def _line(text: str, done: float, total: float | None) -> Table:
    line = Table.grid(padding=(0, 1))
    if total:
        line.add_row(ProgressBar(total, done, width=20), Text(text))
    else:
        line.add_row(Text(text))
    return line
