"""The one progress display: for a terminal, a log, or a running notebook cell."""

from time import monotonic
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

QUIET_SECONDS = 1.0  # work that ends sooner shows nothing
SCREEN_SECONDS = 0.25  # between updates
LOG_SECONDS = 10.0


class Status:
    """Call it with what is going on and, for a bar and the time left, how much of it is done.

    It writes to standard error, and leaves nothing behind on a screen or in a notebook.
    """

    def __init__(self) -> None:
        self.console = Console(stderr=True)
        self.bar = Progress(
            TextColumn("{task.description}", markup=False),
            console=self.console,
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            speed_estimate_period=3600,
        )
        self.task = self.bar.add_task("", total=None)
        self.due = monotonic() + QUIET_SECONDS
        self.cell_output: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar.live.is_started:
            self.bar.stop()
        if self.cell_output:
            self.cell_output.update({}, raw=True)

    def __call__(self, text: str, done: float = 0, total: float | None = None) -> None:
        self.bar.update(self.task, description=text, completed=done, total=total)
        if monotonic() < self.due:
            return
        self.bar.columns = self.bar.columns[:1]
        if total:
            self.bar.columns += (BarColumn(20), TimeRemainingColumn(), "left")
        self.due = monotonic() + SCREEN_SECONDS
        if self.console.is_jupyter:
            self._show_in_cell()
        elif self.console.is_terminal:
            self.bar.start()
            self.bar.refresh()
        else:
            self.due = monotonic() + LOG_SECONDS
            self.console.print(self.bar.get_renderable())

    def say(self, text: str) -> None:
        """Print a line that stays."""
        self.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def _show_in_cell(self) -> None:
        """Rich's own live display would need ipywidgets here."""
        from IPython.display import DisplayHandle

        if self.cell_output is None:
            self.cell_output = DisplayHandle()  # type: ignore[no-untyped-call]
            self.cell_output.display({}, raw=True)
        self.cell_output.update(self.bar.get_renderable())
