"""The sections of the notebook that `compare` executes."""

from pathlib import Path

from swarmclust.comparison.results import FILES, FORMATS, Comparison
from swarmclust.files import write_whole
from swarmclust.report import plots
from swarmclust.report.formats import as_html, to_csv
from swarmclust.report.names import label
from swarmclust.report.study import Study
from swarmclust.report.tables import named
from swarmclust.report.theme import panels
from swarmclust.run_table import tidy


class ComparisonStudy(Study):
    """Users' names go into tables, figures and `write`, and never into Markdown."""

    def __init__(self, result: Comparison, folder: Path) -> None:
        self.result, self.runs = result, result.finished
        super().__init__("compare", folder)
        self.figures = folder
        for name in FILES:  # an earlier comparison may have had sections that this one lacks
            (folder / name).unlink(missing_ok=True)
        write_whole(folder / "compare_runs.csv", to_csv(tidy(self.runs)))

    def write(self, sentence: str) -> None:
        self._publish({"text/html": f"<p>{as_html(sentence)}</p>", "text/plain": sentence})

    def show_failures(self) -> None:
        if (failures := self.result.failures).empty:
            return
        self.write(
            f"{len(failures):,} of {len(self.result.runs):,} runs failed. The tables and figures "
            "cover the others."
        )
        kinds = failures.groupby(["algorithm", "error"], sort=False, as_index=False).size()
        for algorithm, error, runs in kinds.groupby("algorithm").head(5).itertuples(index=False):
            self.write(f"{label(algorithm)}, {runs} run{'s' * (runs > 1)}: {error}.")
        self.table(named(failures), "Every failed run.", "compare_failures", show=False)

    def show_datasets(self) -> None:
        table = named(self.result.datasets.drop(columns="checksum"))
        table = table if table["notes"].any() else table.drop(columns="notes")
        self.table(table, "The data, and what is proved of its optimum.", "compare_datasets")

    def show_summary(self) -> None:
        caption = f"SICD, and its gap to the proved bound. {self.scope}"
        self.table(self.result.table, caption, "compare_summary", FORMATS)

    def show_box_plots(self) -> None:
        if len(self.runs):
            figure = plots.box_plots(self.runs, self._by_dataset("bound"))
            self.figure(figure, f"SICD of every run. {self.scope}", "compare_boxes")

    def show_convergence(self) -> None:
        if len(scored := self.runs[self.runs["improvements"].map(len) > 0]):
            figure = plots.convergence(
                scored, self._by_dataset("best known"), self.runs["algorithm"]
            )
            caption = f"The best solution scored so far, median over seeds. {self.scope}"
            self.figure(figure, caption, "compare_convergence")

    def show_tests(self) -> None:
        for sentence in self.result.findings:
            self.write(sentence)
        if (test := self.result.test) is None:
            return
        context = " ".join(self.result.findings[:-1])  # the files travel without the page
        self.table(named(test.ranks.reset_index()), context, "compare_friedman", FORMATS)
        pairs = test.pairwise.rename(columns=label)
        forms = dict.fromkeys(pairs.columns, ".3g")
        pairs.insert(0, "against", pairs.columns, allow_duplicates=True)
        self.table(pairs, "Conover's p values, with Holm's correction.", "compare_conover", forms)
        figure, (ax,) = panels(height=1.2 + 0.15 * len(pairs))
        plots.critical_difference(ax, test, self.runs["algorithm"])
        caption = "Mean ranks. A bar joins algorithms that Conover's test does not tell apart."
        self.figure(figure, caption, "compare_critical_difference")

    def _by_dataset(self, column: str) -> dict[str, float]:
        return self.result.datasets.set_index("dataset")[column].dropna().to_dict()

    def _scope(self) -> tuple[str, bool]:
        seeds, evaluations = self.result.runs["seed"].nunique(), self.result.evaluations
        scope = f"Seeds: {seeds}. Evaluations per run: at most {evaluations:,}."
        failed = len(self.result.failures)
        return scope + f" Failed runs, left out: {failed:,}." * bool(failed), True
