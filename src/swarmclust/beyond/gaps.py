"""Runs as distances from the best known value, which is proved to be all but optimal."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from swarmclust.datasets import title
from swarmclust.report.names import label, look
from swarmclust.report.plots import gap_axis
from swarmclust.report.tables import gaps
from swarmclust.report.theme import panels
from swarmclust.report.verdicts import UNAVAILABLE

GAP = "above the best known (%)"


def with_gaps(runs: pd.DataFrame) -> pd.DataFrame:
    """Add each run's `gap` in percent, and its printed `method`."""
    methods = list(map(label, runs["algorithm"], runs["variant"]))
    return runs.assign(gap=gaps(runs), method=methods)


def by_dataset(runs: pd.DataFrame, column: str, datasets: list[str]) -> pd.DataFrame:
    """The mean of a column, with a row per method and a column per dataset, and over all."""
    table = runs.pivot_table(column, "method", "dataset", sort=False)
    table = table.reindex(columns=datasets, fill_value=UNAVAILABLE).rename(columns=title)
    return table.assign(all=runs.groupby("method")[column].mean())


def strips(runs: pd.DataFrame) -> Figure:
    """A panel per dataset, a row per method: each run's gap, and a bar at their mean."""
    datasets, methods = runs["dataset"].unique(), list(runs["method"].unique())
    figure, axes = panels(
        len(datasets), 3, height=0.9 + 0.22 * len(methods), sharex=True, sharey=True
    )
    for ax, dataset in zip(axes, datasets, strict=True):
        for method, group in runs[runs["dataset"] == dataset].groupby("method"):
            place, (color, marker, _) = methods.index(method), look(group["algorithm"].iloc[0])
            spread = place + np.linspace(-0.3, 0.3, len(group) + 2)[1:-1]
            ax.plot(group["gap"].clip(lower=0), spread, marker, color=color, markersize=2.5)
            ax.vlines(group["gap"].mean(), place - 0.4, place + 0.4, color="0.1", linewidth=1.2)
        gap_axis(ax, "x", GAP)
        ax.set_yticks(range(len(methods)), methods)
        ax.set(title=title(dataset), ylim=(len(methods) - 0.5, -0.5), xlim=(-0.004, 100))
        ax.set_xticks([0, 0.1, 1, 10, 100])
        ax.tick_params(labelbottom=True)
    return figure
