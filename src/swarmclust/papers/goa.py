"""The GOA paper's experiment: six algorithms on seven datasets."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from swarmclust.algorithms import PRESETS
from swarmclust.bounds.check import IMPOSSIBLE, RANDOM_DRAWS
from swarmclust.datasets import title
from swarmclust.experiment.grid import Method
from swarmclust.papers.claims import listed
from swarmclust.report.names import label
from swarmclust.report.published import published
from swarmclust.report.study import Study, tally
from swarmclust.report.tables import beside_paper, bounds, by_statistic, summary, with_bound
from swarmclust.report.verdicts import MISSED

DATASETS = ("iris", "wine", "art1", "art2", "thyroid", "cmc", "glass")
PROPOSED = "goa-ls"
BASELINES = [Method(name, "goa-paper") for name in ("k-nm-pso", "aco", "abc", "pso", "ega")]
ALGORITHMS = [*(method.algorithm for method in BASELINES), PROPOSED]
FREE_BASELINES = [Method(name) for name in ALGORITHMS if name in PRESETS["goa-paper"]]
FORMATS = dict.fromkeys(("ours", "SD", "bound"), ",.4f")  # as many decimals as `difference`


def proposed(study: Study, literal: bool = False) -> Method:
    """GOA with local search: our default reading, or the printed single sweep."""
    settings = {"iterations": study.settings["goa_iterations"]}
    if literal:
        return Method(PROPOSED, "literal", variant="as printed", **settings)
    return Method(PROPOSED, **settings)


def runs(study: Study, datasets: Sequence[str] | None = None) -> pd.DataFrame:
    """Every run behind Table 3, by default on all of the study's datasets."""
    return study.run([*BASELINES, proposed(study)], datasets)


def table3(study: Study, runs: pd.DataFrame) -> pd.DataFrame:
    """Average, best and worst beside the printed ones, with verdicts and the bound."""
    return with_bound(beside_paper(by_statistic(runs), published("goa_table03"), study.names))


def printed_grid(statistic: str) -> pd.DataFrame:
    """One statistic of the printed Table 3: a row per dataset, a column per algorithm."""
    table = published("goa_table03")
    return _grid(table[table["statistic"] == statistic], "value")


def our_grid(runs: pd.DataFrame, statistic: str) -> pd.DataFrame:
    """`printed_grid` from our runs."""
    return _grid(summary(runs), statistic)


def overview(table: pd.DataFrame) -> pd.DataFrame:
    """Table 3 at a glance: each difference in percent, with a column per algorithm."""
    return (
        _grid(table, "difference %", ["dataset", "statistic"]).rename(columns=label).reset_index()
    )


def free_centers(runs: pd.DataFrame, free: pd.DataFrame) -> pd.DataFrame:
    """The mean-center baselines of `runs` beside their runs with `free` centers, and GOA-LS."""
    ours, table = summary(runs), summary(free).drop(columns=["worst", "runs"])
    means = ours[["dataset", "algorithm", "average"]].rename(columns={"average": "with means"})
    table = table.merge(means, on=["dataset", "algorithm"])
    table.insert(2, "average with means", table.pop("with means"))
    rival = ours[ours["algorithm"] == PROPOSED].set_index("dataset")["average"]
    table[f"{label(PROPOSED)} average"] = table["dataset"].map(rival)
    return table.assign(bound=table["dataset"].map(bounds(runs)))


def spreads(runs: pd.DataFrame) -> pd.DataFrame:
    """Worst minus best, ours beside the paper's: how tall each box of Figure 3 is."""
    paper = (printed_grid("worst") - printed_grid("best")).stack().rename("paper")
    table = summary(runs).join(paper, on=["dataset", "algorithm"])
    table["ours"] = table["worst"] - table["best"]
    table["difference"] = table["ours"] - table["paper"]
    return table[["dataset", "algorithm", "paper", "ours", "difference", "sd", "evaluations"]]


def before_local_search(runs: pd.DataFrame) -> list[float]:
    """The target's SICD when the swarm ended, in runs of GOA-LS."""
    ends = (json.loads(settings)["iterations"] for settings in runs["settings"])
    return [history[: end + 1][-1] for history, end in zip(runs["history"], ends, strict=True)]


def findings(table: pd.DataFrame, who: str) -> str:
    """Rows of `table3` in words: the real datasets, what is missed on them, then the draws."""
    rows = table[table["paper"].notna()]
    if rows.empty:
        return f"{who}: none of the paper's datasets was run."
    drawn = rows["dataset"].isin(RANDOM_DRAWS)
    parts = [f"{who}."]
    if not drawn.all():
        parts.append(f"On the real datasets: {tally(rows.loc[~drawn, 'verdict'])}.")
    missed = rows[~drawn & (rows["verdict"] == MISSED)]
    for name, group in missed.groupby("dataset", sort=False):
        parts.append(
            f"**{title(name)} is missed:** {listed(map(_miss, group.to_dict('records')))}."
        )
    if drawn.any():
        names = listed(map(title, rows.loc[drawn, "dataset"].unique()))
        parts.append(f"On our own draw of {names}: {tally(rows.loc[drawn, 'verdict'])}.")
    return " ".join(parts)


def _miss(row: dict[str, Any]) -> str:
    who = "the" if row["algorithm"] == PROPOSED else f"{label(row['algorithm'])}'s"
    note = " (the printed value is below the bound)" * (row["paper vs bound"] == IMPOSSIBLE)
    return f"{who} {row['statistic']} by {row['difference %']:.2f}%{note}"


def _grid(table: pd.DataFrame, values: str, rows: str | list[str] = "dataset") -> pd.DataFrame:
    grid = table.pivot_table(values, rows, "algorithm", sort=False)
    return grid.reindex(columns=ALGORITHMS).rename_axis(columns=None)
