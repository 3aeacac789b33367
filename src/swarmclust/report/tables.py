"""Tables of runs: summaries over seeds, and ours beside the paper's."""

from collections.abc import Sequence
from itertools import product
from math import nan
from typing import Any

import pandas as pd

from swarmclust.bounds.check import IMPOSSIBLE, NOT_COMPARABLE, RANDOM_DRAWS, certificate, check
from swarmclust.datasets import SOURCES, title
from swarmclust.metrics import METRICS
from swarmclust.report.names import label
from swarmclust.report.verdicts import PRINTED_RUNS, judge

GUESSED = ("cosine", "inter_cluster")  # the SSO paper gives no formula that yields its values


def summary(runs: pd.DataFrame, by: Sequence[str] = ("dataset", "algorithm")) -> pd.DataFrame:
    """One row per group of runs: average, best, worst, sample SD, and the evaluations spent."""
    table = runs.groupby(list(by), sort=False, as_index=False).agg(
        average=("objective", "mean"),
        best=("objective", "min"),
        worst=("objective", "max"),
        sd=("objective", "std"),
        runs=("objective", "count"),
        evaluations=("evaluations", "mean"),
    )
    return table.assign(evaluations=table["evaluations"].astype(float).round().astype("Int64"))


def best_of_ten(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each set of ten seeds, the best objectives: a row per dataset, a column per algorithm.

    Fewer than ten seeds make one set. Seeds beyond the last whole set are left out.
    """
    seeds = sorted(runs["seed"].unique())
    sets = [seeds[start : start + PRINTED_RUNS] for start in range(0, len(seeds), PRINTED_RUNS)]
    grids = {}
    for ten in sets:
        if len(ten) == len(sets[0]):
            found = runs[runs["seed"].isin(ten)]
            grid = found.pivot_table("objective", "dataset", "algorithm", "min", sort=False)
            grids[f"seeds {ten[0]}-{ten[-1]}"] = grid
    return grids


def after_sweeps(runs: pd.DataFrame, sweeps: int) -> pd.DataFrame:
    """Runs of GOA-LS as they stood after so many sweeps of the local search.

    0 gives the swarm alone, and 1 the printed procedure. Only the objective and the evaluations
    are known at that point, so the centers and the times are left out.
    """
    objectives, evaluations = [], []
    for run in runs.itertuples():
        end = min(run.iterations + sweeps, len(run.history) - 1)  # the search may settle sooner
        objectives.append(run.history[end])
        evaluations.append(run.spent[end])
    which = runs[["dataset", "algorithm", "variant", "seed"]]
    return which.assign(objective=objectives, evaluations=evaluations)


def beside_paper(
    runs: pd.DataFrame,
    paper: pd.DataFrame,
    datasets: Sequence[str],
    statistics: Sequence[str] = ("average", "best"),
    by: Sequence[str] = ("algorithm",),
    metrics: Sequence[str] = ("sicd",),
    rank: str = "objective",
) -> pd.DataFrame:
    """A row per dataset, group of runs, metric and statistic: ours, the paper's, and the verdict.

    `paper` comes from `published`, and is matched on those of these columns that it has.
    The best run is the one that is lowest in the column `rank`.
    """
    keys = ["dataset", *by, "metric", "statistic"]
    shared = [key for key in keys if key in paper]
    printed = paper.dropna(subset="value").set_index(shared)["printed"].to_dict()
    ranked = runs.assign(sicd=runs["objective"]).sort_values(rank, kind="stable")
    groups = dict(list(ranked.groupby(["dataset", *by])))
    kinds = (runs if len(runs) else paper).reindex(columns=by, fill_value="").drop_duplicates()
    rows = []
    for dataset, kind in product(datasets, kinds.itertuples(index=False)):
        group = groups.get((dataset, *kind), ranked[:0])
        for metric, statistic in product(metrics, statistics):
            row = dict(zip(keys, (dataset, *kind, metric, statistic), strict=True))
            text = printed.get(tuple(row[key] for key in shared))
            rows.append(row | _compared(group, dataset, metric, statistic, text))
    table = pd.DataFrame(rows).astype({"evaluations": "Int64"})
    table["metric"] = table.pop("metric")
    return table


def best_run(
    runs: pd.DataFrame, paper: pd.DataFrame, datasets: Sequence[str], **options: Any
) -> pd.DataFrame:
    """`beside_paper` for a table whose `statistic` names the metrics of one run, the best.

    Our average of each metric over all runs stands beside it.
    """
    paper = paper.rename(columns={"statistic": "metric"})
    table = beside_paper(runs, paper, datasets, ["best"], **options)
    averages = beside_paper(runs, paper, datasets, ["average"], **options)["ours"]
    table.insert(table.columns.get_loc("ours") + 1, "average", averages)
    return table


def _compared(
    runs: pd.DataFrame, dataset: str, metric: str, statistic: str, printed: str | None
) -> dict[str, object]:
    ours, low, high, verdict = judge(runs[metric], statistic, printed, metric)
    value = float(printed.replace(",", "")) if printed else nan
    standing = check(dataset, printed).verdict if printed and metric == "sicd" else None
    if standing == IMPOSSIBLE:
        verdict = IMPOSSIBLE
    elif printed and len(runs) and (dataset in RANDOM_DRAWS or metric in GUESSED):
        verdict = NOT_COMPARABLE
    return {
        "paper": printed,
        "ours": ours,
        "sd": runs[metric].std(),
        "evaluations": round(runs["evaluations"].mean()) if len(runs) else None,
        "difference": ours - value,
        "difference %": 100 * (ours / value - 1) if value else nan,
        "verdict": verdict,
        "bound": bound(dataset) if metric == "sicd" else nan,
        "paper vs bound": standing,
        "range from": low,
        "range to": high,
    }


def bound(dataset: str) -> float:
    """The proved lower bound of a bundled dataset; NaN for any other."""
    return certificate(dataset).lower if dataset in SOURCES else nan


def best_known(table: pd.DataFrame, of: str = "objective") -> dict[str, float]:
    """The best known SICD of each dataset in the table. For a user's file, the table's lowest."""
    lowest = table.groupby("dataset")[of].min()
    return {
        name: certificate(name).upper if name in SOURCES else lowest[name] for name in lowest.index
    }


def gaps(table: pd.DataFrame, of: str = "objective") -> pd.Series:
    """How far each value lies above its dataset's `best_known` value, in percent."""
    return 100 * (table[of] / table["dataset"].map(best_known(table, of)).astype(float) - 1)


def named(table: pd.DataFrame) -> pd.DataFrame:
    """The last step before showing a table: printed names in place of the package's."""
    table = table.copy()
    if "dataset" in table:
        table["dataset"] = table["dataset"].map(title)
    if "algorithm" in table:
        variants = table.pop("variant").fillna("") if "variant" in table else [""] * len(table)
        table["algorithm"] = list(map(label, table["algorithm"], variants))
    for column in {"statistic", "metric"} & set(table):
        table[column] = table[column].map(lambda name: METRICS.get(name, name))
    return table.rename(columns={"sd": "SD"})
