"""The results of `compare`, and the tables, figures and sentences made of them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from swarmclust.datasets import title
from swarmclust.report.names import label
from swarmclust.report.tables import named, summary
from swarmclust.stats import ALPHA, Friedman, friedman

# With fewer datasets, Friedman's chi-squared approximation is poor. Two algorithms need six for
# even a clean sweep to have an exact p below 0.05.
FEWEST_DATASETS, FEWEST_FOR_TWO = 5, 6
GAPS = {"average gap %": "average", "best gap %": "best"}
FORMATS = dict.fromkeys(GAPS, ".3f") | {"SD": ".3g", "mean rank": ".2f"}
_TABLES = ("summary", "datasets", "failures", "friedman", "conover")
_FIGURES = ("boxes", "convergence", "critical_difference")
FILES = (  # all that may be written beside the notebook
    "compare_runs.csv",
    *(f"compare_{name}.{kind}" for name in _TABLES for kind in ("csv", "tex")),
    *(f"compare_{name}.{kind}" for name in _FIGURES for kind in ("png", "pdf")),
)


@dataclass(frozen=True, eq=False)
class Comparison:
    runs: pd.DataFrame  # one row per run; a failed one has an `error` and no results
    datasets: pd.DataFrame  # dataset, checksum, rows, features, k, bound, best known, notes
    evaluations: int
    folder: Path

    @property
    def finished(self) -> pd.DataFrame:
        return self.runs[self.runs["error"].isna()].astype({"evaluations": int})

    @property
    def failures(self) -> pd.DataFrame:
        """One row per failed run."""
        failed = self.runs["error"].notna()
        return self.runs.loc[failed, ["dataset", "algorithm", "seed", "error"]]

    @property
    def table(self) -> pd.DataFrame:
        """The SICD over the finished runs, and the share of it that may lie above the optimum."""
        table = summary(self.runs)
        bound = table["dataset"].map(self.datasets.set_index("dataset")["bound"])
        table["bound"] = bound
        for gap, column in GAPS.items():
            table[gap] = (100 * (1 - bound / table[column])).mask(table[column] == 0, 0.0)
        table["evaluations"] = table.pop("evaluations")
        failed = self.runs["seed"].nunique() - table.pop("runs")
        return named(table.assign(failed=failed) if failed.any() else table)

    @cached_property
    def test(self) -> Friedman | None:
        """Friedman's and Conover's tests on the averages, or None: `findings` then says why."""
        return None if self._obstacle else friedman(self._averages)

    @property
    def findings(self) -> list[str]:
        """What the tests leave out and what they show, in sentences of plain text."""
        failed, averages = self.failures["algorithm"].unique(), self._averages
        twins = [title(name) for name in self.datasets["dataset"] if name not in averages.index]
        lines = []
        if len(failed):
            names = ", ".join(map(label, failed))
            lines.append(f"Left out of the tests, since some or all of their runs failed: {names}.")
        if twins:
            lines.append(f"Left out of the tests, as repeats of earlier data: {', '.join(twins)}.")
        if self.test is None:
            return [*lines, self._obstacle]
        test, ranks = self.test, self.test.ranks.sort_values(kind="stable")
        verdict = (
            "the algorithms differ"
            if test.pvalue < ALPHA
            else "no difference is shown, so draw none from Conover's tests either"
        )
        return [
            *lines,
            f"Friedman's test on the averages of {len(averages)} datasets: chi-squared = "
            f"{test.statistic:.2f}, p = {test.pvalue:.3g}. At the {ALPHA:.0%} level, {verdict}.",
            f"Mean ranks: {', '.join(f'{label(str(n))} {r:.2f}' for n, r in ranks.items())}.",
        ]

    @cached_property
    def _averages(self) -> pd.DataFrame:
        """Datasets by algorithms. An average over the runs that survived would be biased."""
        table = self.runs.groupby(["dataset", "algorithm"])["objective"].mean().unstack()
        distinct = self.datasets.drop_duplicates("checksum")["dataset"]
        table = table.loc[distinct, self.runs["algorithm"].unique()]
        return table.drop(columns=self.failures["algorithm"].unique())

    @property
    def _obstacle(self) -> str:
        datasets, algorithms = self._averages.shape
        if algorithms < 2:
            return "No Friedman or Conover test: they need two algorithms whose runs all finished."
        if datasets < (fewest := FEWEST_FOR_TWO if algorithms == 2 else FEWEST_DATASETS):
            return (
                f"Too few datasets for Friedman's and Conover's tests to mean anything: "
                f"{datasets}, where {algorithms} algorithms need at least {fewest}."
            )
        return ""
