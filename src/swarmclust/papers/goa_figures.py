"""The GOA paper's Figures 1, 3 and 4. Figure 2 is in `goa_flow_chart`."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swarmclust.papers import goa
from swarmclust.report import plots
from swarmclust.report.names import look
from swarmclust.report.tables import bounds, gaps
from swarmclust.report.theme import panels
from swarmclust.report.verdicts import NEGLIGIBLE
from swarmclust.stats import Friedman


def step_figure(table: pd.DataFrame) -> Figure:
    figure, (linear, logarithmic) = panels(2, 2, height=2.7)
    for ax, rows in (linear, table), (logarithmic, table[:-1]):  # δ(R) = 0 has no logarithm
        ax.plot(rows["r"], rows["δ"], "o-", color=look(goa.PROPOSED).color, markersize=2.5)
        ax.set(xlabel="reduction r", ylabel="step length δ")
    linear.set_title("Linear scale")
    logarithmic.set(title="Logarithmic scale", yscale="log")
    logarithmic.yaxis.set_major_formatter(
        lambda value, _: np.format_float_positional(value, 9, trim="-")
    )
    return figure


def gap_boxes(runs: pd.DataFrame) -> Figure:
    """Figure 3 on one logarithmic scale, where the small differences show."""
    runs = runs.assign(objective=gaps(runs, above=bounds))
    figure = plots.box_plots(runs, dict.fromkeys(runs["dataset"], 0.0))
    for ax in figure.axes:
        plots.gap_axis(ax, "x", "above the proved bound (%)")
        ax.set_xlim(-NEGLIGIBLE / 2, max(1, 2 * runs["objective"].max()))
    return figure


def rank_figure(printed: Friedman, ours: Friedman | None) -> Figure:
    return _both(lambda ax, test: plots.rank_bars(ax, test.ranks), printed, ours, 2, 2.4)


def difference_figure(printed: Friedman, ours: Friedman | None) -> Figure:
    return _both(plots.critical_difference, printed, ours, 1, 2.2)


def _both(
    draw: Callable[[Axes, Friedman], None],
    printed: Friedman,
    ours: Friedman | None,
    columns: int,
    height: float,
) -> Figure:
    """A panel for the printed Table 3, and one for our runs if they could be tested."""
    tests = {"From the printed Table 3": printed} | ({"From our runs": ours} if ours else {})
    figure, axes = panels(len(tests), columns, height)
    for ax, (source, test) in zip(axes, tests.items(), strict=True):
        draw(ax, test)
        ax.set_title(source, weight="bold")
    return figure
