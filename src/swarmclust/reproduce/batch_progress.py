"""The batch run's progress: a line per notebook and, in a terminal, bars with the time left."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from time import monotonic

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from swarmclust.report.formats import time_left


class BatchProgress(Progress):
    """The running notebook reports its runs by writing "done total" to `file`."""

    def __init__(self, notebooks: int, file: Path, say: Callable[[str], None]) -> None:
        self.file, self.say, self.total, self.done = file, say, notebooks, 0
        self.began = self.lap = monotonic()
        self.name = ""
        console = Console(stderr=True)
        super().__init__(
            *(
                "{task.description}",
                BarColumn(),
                MofNCompleteColumn(),
                TimeRemainingColumn(),
                "left",
            ),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            refresh_per_second=2,
            speed_estimate_period=3600,
        )
        self.overall = self.add_task("notebooks", total=notebooks)
        self.runs = self.add_task("", visible=False)

    def begin(self, name: str) -> None:
        self.name, self.lap = name, monotonic()
        self.file.unlink(missing_ok=True)
        self.update(self.overall, description=name, advance=0)
        self.reset(self.runs, description="  its runs", visible=False)

    def finish(self, outcome: str) -> None:
        self.done += 1
        self.advance(self.overall)
        now = monotonic()
        seconds = (now - self.began) * (self.total / self.done - 1)
        left = time_left(seconds) if self.done < self.total else ""
        self.say(
            f"[{self.done}/{self.total}] {self.name}: {outcome} in {now - self.lap:.0f} s{left}"
        )

    def get_renderables(self) -> Iterable[RenderableType]:
        with suppress(FileNotFoundError):
            done, total = map(int, self.file.read_text().split())
            self.update(self.runs, completed=done, total=total, visible=done < total)
        return super().get_renderables()
