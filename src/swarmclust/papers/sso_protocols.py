"""SSO Table 6: one dataset under random starts, shuffled rows and cross-validation."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from swarmclust.bounds.check import NOT_COMPARABLE
from swarmclust.datasets import Dataset, load_dataset
from swarmclust.metrics import inter_cluster
from swarmclust.objective import sicd
from swarmclust.papers import sso
from swarmclust.report.study import Study
from swarmclust.report.tables import beside_paper, by_statistic, with_bound

STARTS, SHUFFLES, CROSS_VALIDATION = "random centroids", "random data sets", "cross-validation"
FOLDS = 10


def derived(name: str) -> Dataset:
    """Rebuild a dataset of Table 6 from its name. Both numbers count from 0.

    "ruspini/shuffle-3" is Ruspini in the row order of seed 3. "ruspini/fold-2-7" is
    "ruspini/shuffle-2" without fold 7 of its ten stratified folds.
    """
    parts = re.fullmatch(r"([^/]+)/(?:shuffle-([0-9]+)|fold-([0-9]+)-([0-9]))", name)
    if not parts:
        raise ValueError(f"{name!r} is not like 'ruspini/shuffle-3' or 'ruspini/fold-2-7'.")
    source, shuffle, repeat, fold = parts.groups()
    data = load_dataset(source)
    classes = np.asarray(data.labels)
    rows = np.random.default_rng(int(shuffle or repeat)).permutation(len(data.X))
    if fold:  # deal the rows out like cards, class after class
        rows = np.delete(rows, classes[rows].argsort(kind="stable")[int(fold) :: FOLDS])
    return replace(data, name=name, X=data.X[rows], labels=classes[rows])


def runs(study: Study, name: str) -> pd.DataFrame:
    """The runs of all three protocols, whose centers are each scored on the whole dataset."""
    repeats = range(study.seeds if name in study.data else 0)
    shuffles = [derived(f"{name}/shuffle-{repeat}") for repeat in repeats]
    parts = [
        study.run(sso.SSO, [name]).assign(protocol=STARTS),
        study.run(sso.SSO, shuffles, seeds=[0]).assign(protocol=SHUFFLES),
    ]
    for repeat in repeats:
        folds = [derived(f"{name}/fold-{repeat}-{fold}") for fold in range(FOLDS)]
        parts.append(study.run(sso.SSO, folds, seeds=[repeat]).assign(protocol=CROSS_VALIDATION))
    table = pd.concat(parts, ignore_index=True)
    return table.assign(
        dataset=name,
        sicd=[sicd(study.data[name].X, centers) for centers in table["centers"]],
        inter_cluster=list(map(inter_cluster, table["centers"])),
    )


def table6(runs: pd.DataFrame, name: str, metric: str = "sicd") -> pd.DataFrame:
    """One half of the table: "sicd", or "inter_cluster", whose best value is its largest."""
    sign, paper = 1 if metric == "sicd" else -1, sso.printed(6)
    paper = paper[paper["metric"] == metric].drop(columns="metric")
    ours = by_statistic(runs.assign(objective=sign * runs[metric]), by=("dataset", "protocol"))
    ours["ours"] *= sign
    table = beside_paper(ours, paper.query("statistic != 'sd'"), [name])
    table = sso.with_printed_sd(table, paper)
    if metric != "sicd":
        return sso.unjudged(table, table["ours"].notna())
    table = with_bound(table)
    # The paper does not say which rows its cross-validation scores.
    unknown = (table["protocol"] == CROSS_VALIDATION) & table["paper"].notna()
    return table.assign(**{"paper vs bound": table["paper vs bound"].mask(unknown, NOT_COMPARABLE)})
