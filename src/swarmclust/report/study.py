"""A notebook's link to the package: its runs, its output files and its verdict."""

import os
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import publish_display_data

from swarmclust.checks import check_count
from swarmclust.datasets import Dataset, DatasetUnavailable, load_dataset, title
from swarmclust.experiment import catalogue
from swarmclust.experiment.grid import Method, labels_of, run_grid
from swarmclust.experiment.parallel import SCHEDULER
from swarmclust.files import HOME, write_whole
from swarmclust.metrics import METRICS, measure
from swarmclust.report.formats import Formats, as_html, to_csv, to_html, to_latex, to_text
from swarmclust.report.names import DAGGER, DAGGER_NOTE
from swarmclust.run_table import tidy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PROGRESS_FILE = "SWARMCLUST_PROGRESS"  # where the batch run, if there is one, looks for progress
STAND_IN = "glass"


class Study:
    """Made once at the top of a notebook, from the values of its parameters cell."""

    def __init__(self, name: str, out: str | Path | None, jobs: int = 1, **settings: Any) -> None:
        self.name, self.jobs, self.settings = name, jobs, settings
        checkout = catalogue.holds_committed_results(HOME)
        self.out = Path(out or (HOME / "build" if checkout else "build")).expanduser()
        self.figures = self.out / "figures"
        self.seeds = check_count("seeds", settings.get("seeds", 1))
        self.budget = settings.get("budget", 1.0)
        self.stand_in = ""
        self._used: list[pd.DataFrame] = []

        asked = settings.get("datasets", [settings["dataset"]] if "dataset" in settings else [])
        # `papermill -p datasets iris,wine` passes text.
        self.names = list(dict.fromkeys(asked.split(",") if isinstance(asked, str) else asked))
        self.data: dict[str, Dataset] = {}  # those of `names` that can be had
        for dataset in self.names:
            try:
                self.data[dataset] = load_dataset(dataset)
            except DatasetUnavailable:
                if "dataset" in settings:
                    self.stand_in = f"Run on {title(STAND_IN)}, since Vowel is not available."
                    self.names, self.data = [STAND_IN], {STAND_IN: load_dataset(STAND_IN)}

        self.scope, self.full = self._scope()
        if not self.full and catalogue.holds_committed_results(self.out):
            raise ValueError(
                f"{self.scope} It may not replace the committed results: change `out`."
            )
        heading = f"## {self.stand_in.removesuffix('.')}\n\n" if self.stand_in else ""
        self._markdown(f"{heading}*{self.scope}*", scope=self.scope, stand_in=self.stand_in)

    @property
    def dataset(self) -> Dataset:
        """The data of a notebook that is about one dataset."""
        return self.data[self.names[0]]

    def run(
        self,
        methods: Sequence[Method],
        datasets: Iterable[str | Dataset] | None = None,
        seeds: Iterable[int] | None = None,
        metrics: bool = False,
    ) -> pd.DataFrame:
        """One row per run, by default over the notebook's datasets and seeds, in that order.

        A name that is not among the notebook's available datasets gives no rows. With `metrics`,
        each row also has its `labels` and the columns of `metrics.measure`.
        """
        wanted = self.names if datasets is None else datasets
        found = (item if isinstance(item, Dataset) else self.data.get(item) for item in wanted)
        data = {dataset.name: dataset for dataset in found if dataset}
        runs = run_grid(
            list(data.values()),
            methods,
            range(self.seeds) if seeds is None else seeds,
            self.out / ".cache" / "runs",
            self.budget,
            self.jobs,
            self._progress,
            scheduler=os.environ.get(SCHEDULER),
        )
        if len(runs):
            self._used.append(tidy(runs))
            write_whole(used_runs(self.out, self.name), to_csv(pd.concat(self._used)))
        return _with_metrics(runs, data) if metrics else runs

    def table(
        self,
        table: pd.DataFrame,
        caption: str,
        name: str | None = None,
        formats: Formats | None = None,
        show: bool = True,
    ) -> None:
        """Save the columns of `table` as CSV and LaTeX, and show them. Its index is left out."""
        forms = {"difference": "+,.4f", "difference %": "+.2f", **(formats or {})}
        stem, marked = name or self.name, DAGGER in (text := to_csv(table))
        caption = self._caption(caption, marked)
        write_whole(self.figures / f"{stem}.csv", text)
        write_whole(self.figures / f"{stem}.tex", to_latex(table, caption, forms))
        page = to_html(table, caption, forms)
        if not show:
            page = f"<p>Saved as <code>{stem}.csv</code>: {as_html(caption)}</p>"
        plain = to_text(table.head(12), forms) if show else stem
        self._publish(
            {"text/html": page, "text/plain": plain}, files=[f"{stem}.csv", f"{stem}.tex"]
        )

    def figure(self, figure: "Figure", caption: str, name: str | None = None) -> None:
        """Save a figure from `theme.panels` as PNG and PDF, and show it."""
        from matplotlib.text import Text

        from swarmclust.report.theme import save_figure

        stem = name or self.name
        if not self.full:  # the files travel without their caption
            note = f"{self.stand_in} Not the paper profile.".strip()
            figure.suptitle(f"{figure.get_suptitle()}\n{note}".strip(), fontsize="small")
        png = save_figure(figure, self.figures / stem)
        marked = any(DAGGER in text.get_text() for text in figure.findobj(Text))
        caption = self._caption(caption, marked)
        image = {"image/png": b64encode(png).decode(), "text/plain": caption}
        self._publish(image, files=[f"{stem}.png", f"{stem}.pdf"])
        self._publish({"text/html": f'<p class="caption">{as_html(caption)}</p>'})

    def say(self, text: str, findings: bool = False) -> None:
        """Show Markdown that was computed from the results. `findings` also open the site."""
        self._markdown(text, **({"findings": text} if findings else {}))

    def verdict(self, verdicts: str | Iterable[str], text: str = "") -> None:
        """The notebook's conclusion: a few words, or verdicts to count, then Markdown."""
        summary = verdicts if isinstance(verdicts, str) else tally(verdicts)
        reduced = "" if self.full else f"\n\n*{self.scope}*"
        self._markdown(f"**Verdict: {summary}.** {text}{reduced}", verdict=summary)

    def _scope(self) -> tuple[str, bool]:
        """How this run stands to the paper profile, and whether it is that profile."""
        path = catalogue.paths().get(self.name)
        paper = catalogue.Notebook.read(path).paper if path else self.settings
        settings = self.settings | ({"datasets": self.names} if "datasets" in self.settings else {})
        changed = {name: value for name, value in settings.items() if value != paper.get(name)}
        notes = [
            f"{n} = {_brief(v)} (paper profile: {_brief(paper.get(n))})" for n, v in changed.items()
        ]
        if self.stand_in or len(self.data) < len(self.names):
            notes.append("Vowel is not available")
        if notes:
            more = changed and all(_exceeds(v, paper.get(n)) for n, v in changed.items())
            return f"{'Enlarged' if more else 'Reduced'} run: {'; '.join(notes)}.", False
        numbers = [f"{n} = {v}" for n, v in settings.items() if isinstance(v, int | float)]
        return f"Paper profile{': ' * bool(numbers)}{', '.join(numbers)}.", True

    def _caption(self, caption: str, marked: bool) -> str:
        notes = [caption, DAGGER_NOTE * marked, self.stand_in, "" if self.full else self.scope]
        return " ".join(filter(None, notes))

    def _markdown(self, text: str, **facts: Any) -> None:
        self._publish({"text/markdown": text, "text/plain": text}, **facts)

    def _publish(self, bundle: dict[str, str], **facts: Any) -> None:
        """Show an output. The site is built from the `facts`, which stay in its metadata."""
        publish_display_data(bundle, {"swarmclust": facts} if facts else {})  # type: ignore[no-untyped-call]

    def _progress(self, done: int, total: int) -> None:
        if path := os.environ.get(PROGRESS_FILE):
            write_whole(Path(path), f"{done} {total}")


def used_runs(out: Path, notebook: str) -> Path:
    """Where a notebook lists its runs, for the batch run to merge."""
    return out / ".cache" / "used" / f"{notebook}.csv"


def tally(verdicts: Iterable[str]) -> str:
    """Count verdicts into words such as: 5 reproduced, 2 not reproduced."""
    return ", ".join(f"{count} {word}" for word, count in Counter(verdicts).most_common())


def _with_metrics(runs: pd.DataFrame, data: dict[str, Dataset]) -> pd.DataFrame:
    rows = []
    for run in runs.itertuples():
        dataset = data[run.dataset]
        labels = labels_of(dataset, run.centers, run.reassigned)
        rows.append({"labels": labels} | measure(dataset.X, run.centers, labels, dataset.labels))
    return runs.join(pd.DataFrame(rows, columns=None if rows else ["labels", *METRICS]))


def _brief(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _exceeds(value: Any, usual: Any) -> bool:
    return isinstance(value, int | float) and isinstance(usual, int | float) and value > usual
