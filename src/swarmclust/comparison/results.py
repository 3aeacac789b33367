"""The results of `compare`: their CSV files, their summary and their tests."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from swarmclust.datasets import title
from swarmclust.metrics import CLASS_METRICS
from swarmclust.report.formats import from_csv, to_csv
from swarmclust.report.names import label
from swarmclust.report.tables import named, summary
from swarmclust.run_table import tidy
from swarmclust.stats import ALPHA, Friedman, friedman, holm, rank_sum

# With fewer datasets, Friedman's chi-squared approximation is poor. Two algorithms need six for
# even a clean sweep to have an exact p below 0.05.
FEWEST_DATASETS = 5
FEWEST_FOR_TWO = 6
LOOSE = 0.01  # a bound that lies further below the best known value is no yardstick
GAPS = {"average gap %": "average", "best gap %": "best"}
FORMATS = dict.fromkeys(GAPS, ".3f") | {"SD": ".3g", "mean rank": ".2f"}
SWEEP = ["dataset", "algorithm", "parameter", "value", "seed", "objective", "parameters", "error"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` returns, and what its report reads back from the CSV files."""

    runs: pd.DataFrame  # one row per run; a failed one has an `error` and no results
    datasets: pd.DataFrame  # dataset, checksum, rows, features, k, bound, best known, notes
    sweep: pd.DataFrame  # one row per run of the sweep, if there is one
    proposed: str | None
    folder: Path

    def files(self) -> dict[str, str]:
        """The CSV files that hold the results, by name."""
        runs = self.finished
        curves = [json.dumps(steps.tolist()) for steps in runs["improvements"]]
        stored = tidy(runs).assign(**runs[["start", "iterations", *CLASS_METRICS]])
        tables = {
            "runs": stored.assign(improvements=curves),
            "datasets": named(self.datasets.drop(columns="checksum")),
            "failures": named(self.failures),
            "sweep_runs": self.sweep,
        }
        return {
            f"compare_{name}.csv": to_csv(table)
            for name, table in tables.items()
            if len(table) or name == "runs"
        }

    @classmethod
    def read(cls, folder: Path, proposed: str | None = None) -> "Comparison":
        """Open the `files` in a report's folder."""
        texts = ["dataset", "checksum", "algorithm", "settings", "parameters", "parameter"]
        texts += ["start", "error", "notes"]
        runs = from_csv(folder / "compare_runs.csv", texts).assign(error=None)
        if "improvements" not in runs:
            raise ValueError(f"{folder} holds an older report. Run `compare` again to refresh it.")
        for column in ("centers", "improvements"):
            runs[column] = runs[column].map(np.array)

        # The other tables are for the eye, and have printed names.
        raw = {
            "dataset": {title(name): name for name in runs["dataset"]},
            "algorithm": {label(name): name for name in runs["algorithm"]},
        }
        datasets = from_csv(folder / "compare_datasets.csv", texts).replace(raw)
        checksums = dict(zip(runs["dataset"], runs["checksum"], strict=True))
        datasets["checksum"] = [checksums.get(name, name) for name in datasets["dataset"]]
        if (path := folder / "compare_failures.csv").exists():
            runs = pd.concat([runs, from_csv(path, texts).replace(raw)], ignore_index=True)
            place = {name: number for number, name in enumerate(datasets["dataset"])}
            runs = runs.sort_values("dataset", key=lambda names: names.map(place), kind="stable")
        path = folder / "compare_sweep_runs.csv"
        sweep = from_csv(path, texts) if path.exists() else pd.DataFrame(columns=SWEEP)
        return cls(runs, datasets, sweep, proposed, folder)

    @property
    def finished(self) -> pd.DataFrame:
        return self.runs[self.runs["error"].isna()].astype({"evaluations": int, "k": int})

    @property
    def failures(self) -> pd.DataFrame:
        """One row per failed run."""
        failed = self.runs["error"].notna()
        return self.runs.loc[failed, ["dataset", "algorithm", "seed", "error"]]

    @property
    def scope(self) -> str:
        """The seeds and the budget, for a caption."""
        budget = self._budget
        parts = [f"Seeds: {self.runs['seed'].nunique()}."]
        if "iterations" in budget:
            parts.append(f"Iterations per run: at most {budget['iterations']:,}.")
        if "max_evaluations" in budget:
            parts.append(f"Evaluations per run: at most {budget['max_evaluations']:,}.")
        if len(self.failures):
            parts.append(f"Failed runs, left out: {len(self.failures):,}.")
        return " ".join(parts)

    @property
    def loose(self) -> list[str]:
        """The datasets with no bound close to the best known value."""
        tight = self.datasets["bound"] >= (1 - LOOSE) * self.datasets["best known"]
        return list(self.datasets.loc[~tight, "dataset"])

    @property
    def table(self) -> pd.DataFrame:
        """The SICD over the finished runs, and its gap as `gap_note` explains it."""
        table = summary(self.runs)
        known = self.datasets.set_index("dataset").loc[table["dataset"]].reset_index()
        table["bound"] = known["bound"]
        yardstick = known["bound"].mask(known["dataset"].isin(self.loose), known["best known"])
        for gap, column in GAPS.items():
            table[gap] = (100 * (1 - yardstick / table[column])).mask(table[column] == 0, 0.0)
        table["evaluations"] = table.pop("evaluations")
        failed = self.runs["seed"].nunique() - table.pop("runs")
        return named(table.assign(failed=failed) if failed.any() else table)

    @property
    def gap_note(self) -> str:
        note = "The gap is (value − bound) / value, with the proved lower bound."
        if names := ", ".join(map(title, self.loose)):
            note += f" The bound is loose or missing on {names}: there, the gap is measured to the"
            note += " best known value, which is not proved optimal."
        return note

    @cached_property
    def wilcoxon(self) -> pd.DataFrame:
        """Rank-sum tests of the proposed algorithm, with Holm's correction on each dataset."""
        rows = []
        for dataset, runs in self._tested.groupby("dataset", sort=False):
            values = dict(list(runs.groupby("algorithm", sort=False)["objective"]))
            if (own := values.pop(self.proposed, None)) is None:
                continue
            tests = [rank_sum(own, rival) for rival in values.values()]
            adjusted = holm([p for p, _ in tests])
            for rival, (p, lower), p_holm in zip(values, tests, adjusted, strict=True):
                outcome = "tie" if p_holm >= ALPHA else "win" if lower else "loss"
                rows.append((dataset, rival, p, p_holm, outcome))
        return pd.DataFrame(rows, columns=["dataset", "algorithm", "p", "Holm p", "outcome"])

    @cached_property
    def test(self) -> Friedman | None:
        """Friedman's and Conover's tests on the averages, or None: `findings` then says why."""
        return None if self._obstacle else friedman(self._averages)

    @property
    def caveats(self) -> list[str]:
        """What the tests leave out, and where the race was not level."""
        lines = []
        if failed := ", ".join(map(label, self.failures["algorithm"].unique())):
            lines.append(
                f"Left out of the tests, since some or all of their runs failed: {failed}."
            )
        repeats = self.datasets.loc[self.datasets.duplicated("checksum"), "dataset"]
        if twins := ", ".join(map(title, repeats)):
            lines.append(f"Left out of the tests, as repeats of earlier data: {twins}.")
        runs = named(self.finished)
        starts = runs.groupby("start", sort=False)["algorithm"].unique()
        if len(starts) > 1:
            groups = "; ".join(f"{start}: {', '.join(names)}" for start, names in starts.items())
            lines.append(f"The starts differ, which alone can change the ranks ({groups}).")
        spent = runs.groupby("algorithm", sort=False)["evaluations"].mean().round()
        if spent.nunique() > 1 and "iterations" in self._budget:
            counts = ", ".join(f"{name} {count:,.0f}" for name, count in spent.items())
            lines.append(f"Equal iterations are unequal work. Evaluations per run: {counts}.")
        if self.proposed and len(self.wilcoxon):
            seeds = self.runs["seed"].nunique()
            clean_sweep, _ = rank_sum(range(seeds), range(seeds, 2 * seeds))
            if clean_sweep * self.wilcoxon["algorithm"].nunique() >= ALPHA:
                lines.append("With so few seeds, the rank-sum tests can hardly show a difference.")
        return lines

    @property
    def findings(self) -> list[str]:
        """The `caveats`, and what Friedman's test shows, in sentences of plain text."""
        if (test := self.test) is None:
            return [*self.caveats, self._obstacle]
        verdict = "no difference is shown, so draw none from Conover's tests either"
        if test.pvalue < ALPHA:
            verdict = "the algorithms differ"
        ranks = test.ranks.sort_values(kind="stable")
        return [
            *self.caveats,
            f"Friedman's test on the averages of {len(self._averages)} datasets: chi-squared = "
            f"{test.statistic:.2f}, p = {test.pvalue:.3g}. At the {ALPHA:.0%} level, {verdict}.",
            f"Mean ranks: {', '.join(f'{label(str(n))} {r:.2f}' for n, r in ranks.items())}.",
        ]

    @property
    def _budget(self) -> dict[str, int]:
        """Any run's settings, since all have the same limits."""
        return dict(json.loads(next(iter(self.finished["settings"]), "{}")))

    @property
    def _tested(self) -> pd.DataFrame:
        """Each dataset once, and no algorithm with a failure: its other runs would be biased."""
        distinct = self.runs["dataset"].isin(self.datasets.drop_duplicates("checksum")["dataset"])
        return self.runs[distinct & ~self.runs["algorithm"].isin(self.failures["algorithm"])]

    @cached_property
    def _averages(self) -> pd.DataFrame:
        return self._tested.pivot_table("objective", "dataset", "algorithm", sort=False)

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
