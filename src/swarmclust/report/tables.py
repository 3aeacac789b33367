"""Tables of runs: summaries over seeds, and ours beside the paper's."""

from collections.abc import Callable, Sequence

import pandas as pd

from swarmclust.bounds.certificate import bundled
from swarmclust.bounds.check import check
from swarmclust.datasets import title
from swarmclust.metrics import METRICS
from swarmclust.report.names import label
from swarmclust.report.verdicts import UNAVAILABLE, verdict

METHOD = ("dataset", "algorithm")


def summary(runs: pd.DataFrame, by: Sequence[str] = METHOD) -> pd.DataFrame:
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


def by_statistic(
    runs: pd.DataFrame,
    statistics: Sequence[str] = ("average", "best", "worst"),
    by: Sequence[str] = METHOD,
) -> pd.DataFrame:
    """`summary` with a row per statistic, whose value is `ours`, as `beside_paper` takes it."""
    table = summary(runs, by).reset_index(names="order")
    long = table.melt(["order", *by, "sd", "evaluations"], list(statistics), "statistic", "ours")
    return long.sort_values("order", kind="stable")[[*by, "statistic", "ours", "sd", "evaluations"]]


def beside_paper(
    ours: pd.DataFrame, paper: pd.DataFrame, datasets: Sequence[str], metric: str | None = "sicd"
) -> pd.DataFrame:
    """Join our values to the printed ones on the columns that they share, and judge each.

    `ours` has a column `ours`; `paper` comes from `published`. Rows that only one side has stay,
    as not published or not available. With `metric=None`, each row's `statistic` is its metric.
    """
    keys = [column for column in ours if column in paper]
    paper = paper.loc[paper["dataset"].isin(datasets), [*keys, "printed", "value"]]
    absent = paper[~paper["dataset"].isin(ours["dataset"])]
    table = pd.concat([ours.merge(paper, how="left", on=keys), absent], ignore_index=True)
    table = table.sort_values("dataset", key=lambda c: c.map(list(datasets).index), kind="stable")
    mine, printed = table["ours"].astype(float), table.pop("value").astype(float)
    metrics = table["statistic"] if metric is None else [metric] * len(table)
    table.insert(len(keys), "paper", table.pop("printed"))
    return table.assign(
        difference=mine - printed,
        **{"difference %": 100 * (mine / printed - 1)},
        verdict=list(map(verdict, mine, printed, metrics)),
    ).reset_index(drop=True)


def with_bound(table: pd.DataFrame) -> pd.DataFrame:
    """Add to SICD rows of `beside_paper` the proved bound, and how the printed value stands."""
    lower = table["dataset"].map(bounds(table))
    return table.assign(**{"bound": lower, "paper vs bound": standing(table, "paper")})


def standing(table: pd.DataFrame, column: str = "printed") -> pd.Series:
    """How each printed SICD stands to its dataset's bound."""
    verdicts = [
        None if pd.isna(printed) or printed == "NA" else check(name, printed).verdict
        for name, printed in zip(table["dataset"], table[column], strict=True)
    ]
    return pd.Series(verdicts, index=table.index, dtype="str")


def bounds(table: pd.DataFrame) -> dict[str, float]:
    """The proved lower bound of each dataset in the table."""
    return {name: bundled(name).lower for name in table["dataset"].unique()}


def best_known(table: pd.DataFrame) -> dict[str, float]:
    """The best known SICD of each dataset in the table."""
    return {name: bundled(name).upper for name in table["dataset"].unique()}


def gaps(
    table: pd.DataFrame,
    of: str = "objective",
    above: Callable[[pd.DataFrame], dict[str, float]] = best_known,
) -> pd.Series:
    """How far each value lies above its dataset's `best_known` value or `bounds`, in percent."""
    return 100 * (table[of] / table["dataset"].map(above(table)).astype(float) - 1)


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
    if "ours" in table and "verdict" in table:
        table["ours"] = (
            table["ours"].astype(object).mask(table["verdict"] == UNAVAILABLE, UNAVAILABLE)
        )
    return table.rename(columns={"sd": "SD"})
