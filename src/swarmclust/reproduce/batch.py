"""The batch: run the notebooks side by side, each once its inputs are ready."""

import json
import multiprocessing
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

from swarmclust import run_table
from swarmclust.datasets import DatasetUnavailable, load_dataset
from swarmclust.experiment import catalogue
from swarmclust.experiment.parallel import SCHEDULER, connect
from swarmclust.experiment.sharing import BOARD, help_out, seconds_left
from swarmclust.files import write_whole
from swarmclust.progress import Status
from swarmclust.report.page import read_record
from swarmclust.reproduce import processes
from swarmclust.reproduce.environment import environment
from swarmclust.reproduce.forecast import Forecast
from swarmclust.reproduce.plan import Job
from swarmclust.reproduce.stamps import Stamps

TICK_SECONDS = 0.25


def reproduce(
    jobs: list[Job], out: Path, cores: int = 1, scheduler: str | None = None, force: bool = False
) -> list[str]:
    """Execute a plan into `out`, and return a message for each notebook that failed."""
    out = out.expanduser().resolve()
    committed = catalogue.holds_committed_results(out)
    if committed and any(job.reduced for job in jobs):
        raise ValueError(
            "A reduced run may not replace the committed results. Choose another --out, or use "
            "--profile paper with no --seeds, --first-seed or --datasets."
        )
    with Status() as status, TemporaryDirectory() as scratch:
        variables = {BOARD: scratch, SCHEDULER: ""}
        if scheduler:
            with connect(scheduler):  # so that a wrong address fails once, not in each notebook
                status.say(f"The runs go to the workers of {scheduler}.")
            variables = {BOARD: "", SCHEDULER: scheduler}
            cores = 1  # one notebook at a time, so that no run is sent twice
        has_vowel = any("vowel" in job.datasets for job in jobs)
        try:
            if has_vowel:
                load_dataset("vowel")
        except DatasetUnavailable as error:
            if committed:
                raise ValueError(f"The committed results include Vowel. {error}") from None
            status.say(f"{error} Going on without it.")
            variables["SWARMCLUST_DATA"] = scratch  # so that no notebook tries again
            has_vowel = False

        (out / "figures").mkdir(parents=True, exist_ok=True)
        batch = Batch(jobs, Stamps(out, has_vowel), cores, Path(scratch), status)
        if not force:
            batch.skip_unchanged()
        if batch.waiting:
            with processes.prepared(variables):
                batch.run(force)
    _merge_runs(out, [job.name for job in jobs if job.name not in batch.failures])
    return [batch.failures[job.name] for job in jobs if job.name in batch.failures]


class Running(NamedTuple):
    job: Job
    causes: str
    began: float


class Batch:
    """Each core holds a notebook's kernel or, once no notebook is left to start, a helper."""

    def __init__(
        self, jobs: list[Job], stamps: Stamps, cores: int, board: Path, status: Status
    ) -> None:
        self.stamps = stamps
        self.out = stamps.out
        self.cores = cores
        self.board = board
        self.status = status
        self.waiting = list(jobs)
        self.running: dict[Future[str], Running] = {}
        self.helpers: list[BaseProcess] = []
        self.failures: dict[str, str] = {}

    def skip_unchanged(self) -> None:
        """Jobs come after their inputs, so one pass finds all that can be told by now."""
        count = len(self.waiting)
        for job in list(self.waiting):
            if self._ready(job) and self.stamps.unchanged(job, self.stamps.causes(job)):
                self.waiting.remove(job)
        if skipped := count - len(self.waiting):
            self.status.say(f"Unchanged: {skipped} of {count} notebooks. --force runs them again.")

    def run(self, force: bool) -> None:
        forecast = Forecast(self.waiting, self.cores)
        total = len(self.waiting)
        began = monotonic()
        made_with = json.dumps(environment(), indent=1) + "\n"
        others = set(multiprocessing.active_children())
        with ThreadPoolExecutor(self.cores) as threads:
            try:
                while self._unfinished():
                    self._fill_cores(threads, force)
                    ended, _ = wait(self.running, TICK_SECONDS, FIRST_COMPLETED)
                    forecast.charge([running.job.name for running in self.running.values()])
                    for future in ended:
                        self._finish(future, made_with)
                    elapsed = monotonic() - began
                    text = f"{total - len(self._unfinished())} of {total} notebooks"
                    self.status(text, elapsed, elapsed + self._time_left(forecast))
            finally:  # a thread may be just starting its kernel, so go on until all have ended
                busy = True
                while busy:
                    for process in set(multiprocessing.active_children()) - others:
                        process.kill()
                        process.join()
                    busy = bool(wait(self.running, TICK_SECONDS).not_done)
        write_whole(self.out / ".cache" / "seconds.json", json.dumps(forecast.spent))

    def _time_left(self, forecast: Forecast) -> float:
        running = [running.job.name for running in self.running.values()]
        runs_left = seconds_left(self.board) / max(len(running), 1)
        return forecast.left([job.name for job in self.waiting], running, runs_left)

    def _unfinished(self) -> set[str]:
        started = [running.job for running in self.running.values()]
        return {job.name for job in self.waiting + started}

    def _ready(self, job: Job) -> bool:
        return not self._unfinished().intersection(job.inputs())

    def _fill_cores(self, threads: ThreadPoolExecutor, force: bool) -> None:
        for job in list(self.waiting):
            if len(self.running) < self.cores and self._ready(job):
                self.waiting.remove(job)
                causes = self.stamps.causes(job)
                if not force and self.stamps.unchanged(job, causes):
                    self.status.say(f"{job.name}: unchanged")
                    continue
                self.stamps.remove(job)
                catalogue.used_runs(self.out, job.name).unlink(missing_ok=True)
                future = threads.submit(_execute, job, self.out)
                self.running[future] = Running(job, causes, monotonic())
        # A notebook that waits takes the core of its last input, so no helper has to make way.
        if self.running and any(self.board.glob("*.post")):
            while len(self.running) + len(self.helpers) < self.cores:
                self.helpers.append(processes.start(help_out, self.board))

    def _finish(self, future: Future[str], made_with: str) -> None:
        job, causes, began = self.running.pop(future)
        if failure := future.result():
            self.failures[job.name] = failure
            _withdraw(job, self.out)
            self.status.say(f"{job.name}: FAILED")
            return
        write_whole(self.out / "figures" / "environment.json", made_with)
        self.stamps.save(job, causes)
        self.status.say(f"{job.name}: done in {monotonic() - began:.0f} s")


def _execute(job: Job, out: Path) -> str:
    """Run a notebook, and return why it failed, if it did."""
    from swarmclust.reproduce.execution import NotebookFailed, execute  # slow to import

    parameters = job.parameters | {"out": str(out), "jobs": 1}
    _failed_copy(job, out).unlink(missing_ok=True)
    try:
        execute(job.path, job.saved_in(out), parameters, _failed_copy(job, out), in_batch=True)
    except NotebookFailed as error:
        return str(error)
    return ""


def _failed_copy(job: Job, out: Path) -> Path:
    return out / ".cache" / "failed" / job.path.name


def _withdraw(job: Job, out: Path) -> None:
    """After a failure, let neither the site nor the audit take old results for new ones."""
    page = job.saved_in(out)
    if catalogue.holds_committed_results(out) or page == job.path:
        return
    if _failed_copy(job, out).exists():
        write_whole(page, _failed_copy(job, out).read_bytes())
    else:
        page.unlink(missing_ok=True)
    if record := read_record(out / "figures", job.name):
        write_whole(out / "figures" / f"{job.name}.json", json.dumps(record | {"finished": False}))


def _merge_runs(out: Path, names: list[str]) -> None:
    lists = {name: catalogue.used_runs(out, name) for name in names}
    if parts := {name: path for name, path in lists.items() if path.exists()}:
        table = out / "figures" / "runs.csv"
        write_whole(table, run_table.merged(table, parts))
