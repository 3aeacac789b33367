"""A notebook of the reproduction: its parameters, its runs, and the claims that it tests."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import pandas as pd

from swarmclust.checks import check_count, check_name
from swarmclust.datasets import Dataset, DatasetUnavailable, load_dataset, title
from swarmclust.experiment import catalogue
from swarmclust.experiment.grid import Method, labels_of, run_grid
from swarmclust.experiment.parallel import SCHEDULER
from swarmclust.files import write_whole
from swarmclust.metrics import METRICS, measure
from swarmclust.progress import Status
from swarmclust.report import named_data
from swarmclust.report.first_cell import read_parameters
from swarmclust.report.formats import as_html, to_csv
from swarmclust.report.inputs import Inputs
from swarmclust.report.layout import badge
from swarmclust.report.page import Page
from swarmclust.report.verdicts import INCONSISTENT, LOSS, PRINTED_RUNS, TIE, WIN, overall
from swarmclust.run_table import tidy

STAND_IN = "glass"  # for a notebook about Vowel alone, where that cannot be had
PLURALS = {"holds": "hold", "holds in part": "hold in part", "does not hold": "do not hold"}
OUTCOMES = {WIN: "Wins", TIE: "Ties", LOSS: "Loses", True: "True", False: "False", None: "Not run"}


class Interrupted(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:  # what IPython shows in place of a traceback
        return ["Interrupted. The finished runs are kept, so this cell goes on from them."]


class Study(Page):
    """Made once at the top of a notebook, from its `globals()`.

    It checks the parameters, turns those that are comma-separated text into lists, loads the data,
    and says how this run differs from the paper profile. A notebook that joins the results of
    others names them as `reads`, and finds their records in `inputs`.
    """

    def __init__(self, name: str, namespace: dict[str, Any], reads: Sequence[str] = ()) -> None:
        paper = catalogue.paper_profile(name)
        self.parameters = deepcopy(read_parameters(namespace, paper | {"jobs": 1, "out": None}))
        self.jobs = self.parameters.pop("jobs")
        out = self.parameters.pop("out")
        self.out = Path(out or catalogue.build_folder()).expanduser()
        super().__init__(name, self.out / "figures")
        self._namespace = namespace
        self._used: list[pd.DataFrame] = []

        first = check_count("first_seed", self.parameters.get("first_seed", 0), low=0)
        count = check_count("seeds", self.parameters.get("seeds", 1), high=10_000)
        self.seeds = range(first, first + count)
        self.few_seeds = "seeds" in paper and count < PRINTED_RUNS
        self.budget = self.parameters.get("budget", 1.0)
        self.names: list[str] = list(self.parameters.get("datasets", ()))
        self.data: dict[str, Dataset] = {}  # those of `names` that can be had
        self.record.update(parameters=self.parameters, finished=False, values={}, claims=[])

        departures = [
            f"{key} = {_brief(value)} (paper profile: {_brief(paper[key])})"
            for key, value in self.parameters.items()
            if value != paper[key]
        ]
        departures += self._load_data()
        if reads:
            self.inputs = Inputs(reads, self.folder, asked=bool(out))
            departures += self.inputs.departures()
            self.few_seeds |= any(r.get("few seeds") for r in self.inputs.records.values())
        self._label(departures)
        if reads:
            self.write(self.inputs.origin())

    @property
    def dataset(self) -> Dataset:
        """The data of a notebook that is about one dataset."""
        return self.data[self.names[0]]

    def run(
        self,
        methods: Sequence[Method],
        datasets: Iterable[Dataset] | None = None,
        seeds: Iterable[int] | None = None,
        metrics: bool = False,
    ) -> pd.DataFrame:
        """One row per run, by default over the notebook's datasets and seeds, in that order.

        Each setting of the methods is a column, unless a result has its name. With `metrics`,
        each row also has its `labels` and the columns of `metrics.measure`.
        """
        self._check_unchanged()
        data = self.data if datasets is None else {item.name: item for item in datasets}
        seeds = list(self.seeds if seeds is None else seeds)
        try:
            with Status() as status:
                runs = run_grid(
                    list(data.values()),
                    methods,
                    seeds,
                    self.out / ".cache" / "runs",
                    self.budget,
                    self.jobs,
                    lambda done, total: status(f"{done:,} of {total:,} runs", done, total),
                    scheduler=os.environ.get(SCHEDULER),
                )
        except KeyboardInterrupt:
            raise Interrupted from None
        if len(runs):
            self._used.append(tidy(runs))
            write_whole(catalogue.used_runs(self.out, self.name), to_csv(pd.concat(self._used)))
        settings = pd.DataFrame([m.settings for _ in data for m in methods for _ in seeds])
        for name in {name for method in methods for name in method.settings} - set(runs):
            runs[name] = settings.get(name)
        return _with_metrics(runs, data) if metrics else runs

    def values(self, table: pd.DataFrame, item: str) -> None:
        """Hand the audit the rows of `beside_paper` that an `item`, such as GOA Table 3, prints."""
        rows = table.dropna(subset="paper").to_json(orient="records", double_precision=15)
        self.record["values"][item] = json.loads(rows)

    def claim(
        self,
        item: str,
        text: str,
        outcome: pd.Series | bool | str | None,
        evidence: str = "",
        *,
        needs: Sequence[str] = (),
        kind: str = "secondary",
        reading: str = "ours",
    ) -> str:
        """Show and record the verdict on what the authors assert, and return it.

        outcome: true or false, or what `lead` gives; or a series of either, by dataset.
        needs: the datasets that the claim is about. If the series lacks one, it is not tested.
        """
        check_name("kind", kind, ("main", "secondary"))
        found: list[Any] = [outcome]
        if isinstance(outcome, pd.Series):
            known = outcome.dropna().to_dict()
            found = [known.get(name) for name in needs]
            for result, word in OUTCOMES.items():
                if names := [title(name) for name in needs if known.get(name) == result]:
                    evidence += f" {word} on {', '.join(names)}."
        as_outcome: dict[Any, str] = {True: WIN, False: LOSS}
        found = [as_outcome.get(result, result) for result in found]
        verdict = overall(found, self.few_seeds)
        self._state(item, text, evidence.strip(), verdict, kind, reading=reading, outcomes=found)
        return verdict

    def erratum(self, item: str, text: str, evidence: str, whose: str = "the authors'") -> None:
        """Show and record a place where the print disagrees with itself or with the data."""
        self._state(item, text, evidence, INCONSISTENT, "erratum", whose=whose)

    def verdict(self, summary: str | Iterable[str]) -> None:
        """End the notebook with a few words, or with verdicts to count."""
        summary = summary if isinstance(summary, str) else tally(summary)
        self.record |= {"verdict": summary, "finished": True}
        self.save({})
        text = f"Verdict: {summary}."
        html = f"<p><b>{as_html(text)}</b> {as_html(self.note)}</p>"
        self.publish({"text/html": html, "text/plain": text}, verdict=summary)

    def save(self, files: dict[str, Any]) -> list[str]:
        self._check_unchanged()
        return super().save(files)

    def _label(self, departures: list[str]) -> None:
        """Say whether this is the paper profile. If not, every caption and figure says so too."""
        settings = [f"{k} = {v}" for k, v in self.parameters.items() if not isinstance(v, list)]
        scope = f"Paper profile: {', '.join(settings)}." if settings else "Paper profile."
        if departures:
            scope = f"Not the paper profile: {'; '.join(departures)}."
            if catalogue.holds_committed_results(self.out):
                raise ValueError(f"{scope} It may not replace the committed results: change `out`.")
            if self.few_seeds:
                scope += " With so few seeds, verdicts only indicate."
            self.note = scope
            self.stamp = "Not the paper profile."
        facts = {"scope": scope, "full": not departures, "few seeds": self.few_seeds}
        self.record |= facts
        self.write(scope, parameters=self.parameters, **facts)

    def _state(
        self, item: str, text: str, evidence: str, verdict: str, kind: str, **more: Any
    ) -> None:
        row = {"item": item, "claim": text, "evidence": evidence, "verdict": verdict, "kind": kind}
        reading = more.get("reading")
        others = [
            c for c in self.record["claims"] if (c["claim"], c.get("reading")) != (text, reading)
        ]
        self.record["claims"] = [*others, row | more]  # a cell may be run twice
        under = "" if reading in (None, "ours") else f" (Reading: {reading}.)"
        html = f"<p>{badge(verdict)} <b>{as_html(text)}</b>{as_html(under)} {as_html(evidence)}</p>"
        self.publish({"text/html": html, "text/plain": f"{text}{under} [{verdict}] {evidence}"})

    def _load_data(self) -> list[str]:
        """Load what the parameters name, and list what could not be had."""
        if "dataset" in self.parameters:
            self.names = [self.parameters["dataset"]]
        missing = []
        for name in self.names:
            try:
                self.data[name], note = named_data.load(str(name))
            except DatasetUnavailable:
                missing.append(f"{title(name)} is not available")
            else:
                if note:
                    self.write(note)
        if missing and "dataset" in self.parameters:
            self.names = [STAND_IN]
            self.data = {STAND_IN: load_dataset(STAND_IN)}
            return [f"{missing[0]}, so this ran on {title(STAND_IN)}"]
        return missing

    def _check_unchanged(self) -> None:
        """Results are labelled by the parameters that the study began with."""
        for name, value in self.parameters.items():
            if repr(self._namespace.get(name)) != repr(value):
                raise ValueError(f"{name} has changed. Run the cells from the top (Run All).")


def tally(verdicts: Iterable[str]) -> str:
    """Count verdicts into words such as: 5 reproduced, 2 impossible."""
    counts = Counter(verdicts).most_common()
    if [count for _, count in counts] == [1]:
        return counts[0][0]
    parts = [f"{count} {word if count == 1 else PLURALS.get(word, word)}" for word, count in counts]
    return ", ".join(parts) or "nothing to judge"


def _with_metrics(runs: pd.DataFrame, data: dict[str, Dataset]) -> pd.DataFrame:
    rows = []
    for run in runs.itertuples():
        dataset = data[run.dataset]
        labels = labels_of(dataset, run.centers, run.reassigned)
        rows.append({"labels": labels} | measure(dataset.X, run.centers, labels, dataset.labels))
    return runs.join(pd.DataFrame(rows, columns=["labels", *METRICS]))


def _brief(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
