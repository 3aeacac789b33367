"""The batch's time left, from what each notebook usually takes and the pace so far."""

import csv
from collections.abc import Collection
from time import monotonic

from swarmclust import files
from swarmclust.experiment import catalogue
from swarmclust.reproduce.plan import Job

USUAL = "usual_seconds.csv"  # in notebooks/; benchmarks/batch.py writes it
FIXED_SECONDS = 1.5  # of a notebook's time, what depends on neither seeds nor datasets
TRUST_SECONDS = 10.0  # the usual pace counts as much as this many seconds of finished work


class Forecast:
    """All times are seconds of one core, but for what `left` returns."""

    def __init__(self, jobs: list[Job], cores: int) -> None:
        self.cores = cores
        with (files.NOTEBOOKS / USUAL).open(encoding="utf-8") as file:
            table = {(row["notebook"], row["profile"]): row for row in csv.DictReader(file)}
        self.usual = {job.name: _usual(job, table.get((job.name, job.profile))) for job in jobs}
        self.spent = dict.fromkeys(self.usual, 0.0)
        self.clock = monotonic()

    def charge(self, running: Collection[str]) -> None:
        """Divide the time since the last call among the notebooks that had the cores."""
        now = monotonic()
        for name in running:
            self.spent[name] += (now - self.clock) * self.cores / len(running)
        self.clock = now

    def left(self, waiting: list[str], running: list[str], runs_left: float = 0) -> float:
        """Seconds on the clock, at the pace of the finished and the overdue notebooks.

        runs_left: what the running notebooks' own progress says that they need at least.
        """
        finished = [name for name, spent in self.spent.items() if spent and name not in running]
        pace = self._pace(finished)
        overdue = [name for name in running if self.spent[name] > pace * self.usual[name]]
        pace = self._pace(finished + overdue)
        in_hand = 0.0
        for name in running:
            whole = pace * self.usual[name]
            in_hand += max(whole - self.spent[name], whole / 10)
        to_come = pace * sum(self.usual[name] for name in waiting)
        return max(in_hand / self.cores, runs_left) + to_come / self.cores

    def _pace(self, names: list[str]) -> float:
        spent = sum(self.spent[name] for name in names)
        usual = sum(self.usual[name] for name in names)
        return (TRUST_SECONDS + spent) / (TRUST_SECONDS + usual)


def _usual(job: Job, row: dict[str, str] | None) -> float:
    if row is None:
        return FIXED_SECONDS
    scale = job.parameters.get("seeds", int(row["seeds"])) / int(row["seeds"])
    if "datasets" in job.parameters:
        scale *= len(job.datasets) / len(catalogue.paper_profile(job.name)["datasets"])
    return FIXED_SECONDS + scale * max(float(row["seconds"]) - FIXED_SECONDS, 0)
