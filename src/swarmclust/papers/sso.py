"""The SSO paper's experiments: Tables 1-5 and 7-9, and the runs behind Figures 4-5."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from swarmclust.algorithms.sso import SocialSpider
from swarmclust.bounds.check import NOT_COMPARABLE
from swarmclust.experiment.grid import Method
from swarmclust.report.published import published
from swarmclust.report.study import Study
from swarmclust.report.tables import beside_paper, by_statistic, with_bound
from swarmclust.report.verdicts import MISSED, REPRODUCED, UNAVAILABLE, UNPUBLISHED

Names = Sequence[str] | None  # datasets; None means all of the study's


def methods(*algorithms: str) -> list[Method]:
    """Algorithms with the settings of the paper's Table 10."""
    return [Method(name, "sso-paper") for name in algorithms]


def literal(*algorithms: str) -> list[Method]:
    """SSO or its hybrids as printed: Eq. 13, unscaled vibrations and no memory of the best."""
    return [Method(name, "literal", variant="as printed") for name in algorithms]


SSO = methods("sso")
DISTANCES = [*SSO, Method("sso", **{"distance": "manhattan"}, variant="Manhattan")]
TABLE7 = methods("kmeans", "pso", "ibco", "aco", "sso")
TABLE8 = methods("pso", "sso", "kmeans", "ssokc")
TABLE9 = methods("kpso", "kga", "kabc", "ikibco", "issokc", "ilssokc")
CHECKPOINTS = [50, 100, 150, 200, 250, 300]  # the iterations of Tables 3 and 11
TP = [step / 10 for step in range(11)]  # Figure 4
USUAL, LONG = SocialSpider.iterations, 1000  # the iterations of Figure 5


def printed(table: int) -> pd.DataFrame:
    return published(f"sso_table{table:02}")


def covered(table: int) -> list[str]:
    """The datasets on which a table of the paper reports."""
    return list(printed(table)["dataset"].unique())


def table1(study: Study) -> pd.DataFrame:
    """The size of each dataset as we load it. Counts must be equal to agree."""
    sizes = [
        (name, statistic, count)
        for name, data in study.data.items()
        for statistic, count in zip(
            ("rows", "features", "clusters"), (*data.X.shape, data.k), strict=True
        )
    ]
    ours = pd.DataFrame(sizes, columns=["dataset", "statistic", "ours"])
    table = beside_paper(ours, printed(1), study.names).drop(columns="difference %")
    table = table.astype({"ours": "Int64", "difference": "Int64"})
    return table.assign(verdict=table["verdict"].mask(table["difference"].fillna(0) != 0, MISSED))


def table2(study: Study, chosen: Sequence[Method] = SSO, names: Names = None) -> pd.DataFrame:
    """The best run's SICD, cosine similarity, F measure and accuracy."""
    runs = study.run(chosen, names, metrics=True)
    ours = best_run(runs, ["sicd", "cosine", "f_measure", "accuracy", "plain_accuracy"])
    return _bound_on_sicd(_beside(study, ours, printed(2), names, metric=None))


def table3(study: Study, names: Names = None) -> pd.DataFrame:
    """The SICD at each checkpoint of the run that ends best, read from its history."""
    runs = study.run(SSO, names)
    columns = {count: sicd_after(runs, count, study.budget) for count in CHECKPOINTS}
    ours = best_run(runs.join(pd.DataFrame(columns)), CHECKPOINTS)
    ours = ours.rename(columns={"statistic": "iterations"}).astype({"iterations": int})
    return with_bound(_beside(study, ours, printed(3), names))


def table4(study: Study) -> pd.DataFrame:
    """The best run's accuracy and cosine similarity under each distance."""
    runs = study.run(DISTANCES, metrics=True)
    runs["distance"] = np.where(runs["variant"] == "Manhattan", "manhattan", "euclidean")
    ours = best_run(runs, ["accuracy", "cosine"], by="distance", lowest="fitness")
    table = _beside(study, ours, printed(4), metric=None).drop(columns="difference %")
    return table.assign(distance=table["distance"].map(str.capitalize))


def table5(study: Study, names: Names = None) -> pd.DataFrame:
    """The best run's distances within and between clusters."""
    statistics, paper = ["intra_cluster", "sicd", "inter_cluster"], printed(5)
    ours = best_run(study.run(SSO, names, metrics=True), statistics)
    table = _beside(study, ours, paper[paper["statistic"].isin(statistics)], names)
    return _bound_on_sicd(unjudged(table, table["statistic"] == "inter_cluster"))


def cluster_sizes(study: Study) -> pd.DataFrame:
    """Table 5's cluster sizes and the best run's, largest first. They must be equal to agree."""
    runs, paper = study.run(SSO, metrics=True), printed(5).query("statistic == 'sizes'")
    best = runs.loc[runs.groupby("dataset")["objective"].idxmin()]
    found = {run.dataset: np.bincount(run.labels) for run in best.itertuples()}
    given = {row.dataset: map(int, row.printed.split(",")) for row in paper.itertuples()}
    rows = []
    for name in study.names:
        theirs, ours = (sorted(sizes.get(name, ()), reverse=True) for sizes in (given, found))
        moved = int(np.abs(np.subtract(ours, theirs)).sum()) // 2 if ours and theirs else None
        word = MISSED if moved else REPRODUCED if theirs else UNPUBLISHED
        texts = (", ".join(map(str, sizes)) or None for sizes in (theirs, ours))
        rows.append((name, *texts, moved, word if ours else UNAVAILABLE))
    table = pd.DataFrame(rows, columns=["dataset", "paper", "ours", "rows to move", "verdict"])
    return table.astype({"rows to move": "Int64"})


def comparison(
    study: Study, table: int, chosen: Sequence[Method], names: Names = None
) -> pd.DataFrame:
    """Table 7 or 9: the average and best SICD of the chosen methods."""
    paper = printed(table)
    paper = paper[paper["algorithm"].isin([method.algorithm for method in chosen])]
    ours = by_statistic(study.run(chosen, names), ("average", "best"))
    return with_bound(_beside(study, ours, paper, names))


def table8(study: Study) -> pd.DataFrame:
    """The best run's accuracy, and the SD of accuracy over runs."""
    ours, paper = best_run(study.run(TABLE8, metrics=True), ["accuracy"]), printed(8)
    table = _beside(study, ours, paper.query("statistic == 'accuracy'"), metric="accuracy")
    return with_printed_sd(table, paper).drop(columns=["statistic", "difference %"])


def tp_runs(study: Study, name: str) -> pd.DataFrame:
    """The runs of Figure 4, over the values of TP."""
    chosen = [Method("sso", **{"tp": tp}, variant=str(tp)) for tp in TP]
    runs = study.run(chosen, [name], metrics=True)
    return runs.assign(tp=runs["variant"].astype(float))


def tp_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Figure 4 in numbers."""
    table = runs.groupby("tp").agg(
        {of: ["mean", "std", "min", "max"] for of in ("accuracy", "sicd")}
    )
    statistics = ("average", "SD", "lowest", "highest")
    table.columns = [f"{s} {of}" for of in ("accuracy", "SICD") for s in statistics]
    return table.reset_index(names="TP")


def long_runs(study: Study, name: str) -> pd.DataFrame:
    """Runs of `LONG` iterations, with the SICD that each had at the `USUAL` end and at its own."""
    runs = study.run([Method("sso", **{"iterations": LONG})], [name])
    usual, final = (sicd_after(runs, count, study.budget) for count in (USUAL, LONG))
    return runs.assign(usual=usual, final=final, fall=100 * (1 - final / usual))


def long_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Figure 5 in numbers."""
    names = {"usual": f"SICD after {USUAL}", "final": f"SICD after {LONG}", "fall": "fall %"}
    return runs[["seed", *names, "evaluations"]].rename(columns=names)


def best_run(
    runs: pd.DataFrame,
    statistics: Sequence[str | int],
    by: str = "algorithm",
    lowest: str = "objective",
) -> pd.DataFrame:
    """Each statistic of a group's best run as `ours`, with its average and SD over all runs.

    The best run has the lowest objective. It is never picked by its accuracy, which no clustering
    algorithm can see.
    """
    rows = []
    for key, group in runs.groupby(["dataset", by], sort=False):
        best, spent = group[lowest].idxmin(), round(group["evaluations"].mean())
        for name, values in group[list(statistics)].items():
            rows.append((*key, name, values[best], values.mean(), values.std(), spent))
    columns = ["dataset", by, "statistic", "ours", "average", "sd", "evaluations"]
    return pd.DataFrame(rows, columns=columns).astype({"evaluations": "Int64"})


def sicd_after(runs: pd.DataFrame, iterations: int, budget: float) -> pd.Series:
    """Each run's best so far after so many iterations, which `budget` scales as it does a run."""
    return runs["history"].map(lambda steps: steps[max(1, round(iterations * budget))])


def with_printed_sd(table: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Set the paper's standard deviations beside ours. The rule has no margin for them."""
    spread = paper.query("statistic == 'sd'").drop(columns=["statistic", "value"])
    table = table.merge(spread, how="left")
    table.insert(table.columns.get_loc("sd") + 1, "paper's SD", table.pop("printed"))
    return table


def unjudged(table: pd.DataFrame, rows: pd.Series) -> pd.DataFrame:
    """Withhold the verdict on inter-cluster distances, whose printed definition is unknown."""
    return table.assign(
        verdict=table["verdict"].mask(rows & table["difference"].notna(), NOT_COMPARABLE)
    )


def _beside(
    study: Study,
    ours: pd.DataFrame,
    paper: pd.DataFrame,
    names: Names = None,
    metric: str | None = "sicd",
) -> pd.DataFrame:
    wanted = [name for name in study.names if names is None or name in names]
    return beside_paper(ours, paper, wanted, metric)


def _bound_on_sicd(table: pd.DataFrame) -> pd.DataFrame:
    bounded = with_bound(table[table["statistic"] == "sicd"])
    return table.join(bounded[["bound", "paper vs bound"]])
