"""The parts of figures that several notebooks share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swarmclust.report.names import label, look
from swarmclust.report.verdicts import NEGLIGIBLE
from swarmclust.stats import ALPHA, Friedman


def band(ax: Axes, runs: pd.DataFrame, x: str, y: str = "objective", **style: Any) -> None:
    """The average of `y` at each `x`, within its range over the seeds."""
    values = runs.groupby(x)[y].agg(["mean", "min", "max"])
    style["label"] = "average"
    (line,) = ax.plot(values.index, values["mean"], **style)
    shade = ax.fill_between(values.index, values["min"], values["max"], label="range over seeds")
    shade.set(facecolor=line.get_color(), alpha=0.2, linewidth=0)


def critical_difference(ax: Axes, test: Friedman, among: Iterable[str] = ()) -> None:
    """Mean ranks on a line; a bar joins algorithms that Conover's test does not tell apart."""
    from scikit_posthocs import critical_difference_diagram

    count = len(test.ranks)
    among = {*among, *test.ranks.index}
    margin = 0.03 * count
    drawn = critical_difference_diagram(
        test.ranks,
        test.pairwise,
        ax=ax,
        alpha=ALPHA,
        color_palette={name: look(name, among).color for name in test.ranks.index},
        label_fmt_left="{label}",
        label_fmt_right="{label}",
        text_h_margin=margin,
        elbow_props={"linewidth": 1.1},
        marker_props={"s": 18},
        # The dots show who is on a bar, and keep one between equal ranks visible.
        crossbar_props={"color": "0.1", "linewidth": 2, "marker": "o", "markersize": 3.5},
    )
    for text in drawn["labels"]:  # they come in their lines' colors, some too pale to read
        name = text.get_text()
        text.set(text=f" {label(name)} ({test.ranks[name]:.2f}) ", color="0.1")
    ax.set(xlim=(1 - margin, count + margin), xlabel="mean rank (1 is best)")
    ax.set_xticks(range(1, count + 1, 1 + count // 12))
    ax.xaxis.set_label_position("top")
    ax.set_ylim(ax.dataLim.ymin - 0.7, 0.3)
    ax.spines["top"].set(color="0.3", bounds=(1, count))
    ax.tick_params(axis="x", length=3, color="0.3")
    ax.grid(False)


def line_style(algorithm: str, among: Iterable[str] = ()) -> dict[str, Any]:
    """Keywords for `Axes.plot` that give an algorithm its look and its name."""
    return look(algorithm, among)._asdict() | {
        "label": label(algorithm),
        "markersize": 4,
        "linewidth": 1.1,
    }


def gap_axis(ax: Axes, axis: str, text: str) -> None:
    """Make the "x" or "y" axis show percentages, from 0 over several orders of magnitude."""
    getattr(ax, f"set_{axis}scale")("symlog", linthresh=NEGLIGIBLE, linscale=0.5)
    getattr(ax, f"{axis}axis").set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
    ax.set(**{f"{axis}label": text})


def log_axis(ax: Axes, axis: str, text: str) -> None:
    """Make the "x" or "y" axis logarithmic, with plain numbers: the theme parses no mathematics."""
    getattr(ax, f"set_{axis}scale")("log")
    getattr(ax, f"{axis}axis").set_major_formatter("{x:,.10g}")
    getattr(ax, f"{axis}axis").set_minor_formatter("")
    ax.set(**{f"{axis}label": text})


def legend_below(figure: Figure, axes: list[Axes], columns: int = 6) -> None:
    """One legend for all panels, outside them."""
    lines = {
        str(line.get_label()): line for ax in axes for line in ax.get_legend_handles_labels()[0]
    }
    if lines:
        figure.legend(
            list(lines.values()),
            list(lines),
            loc="outside lower center",
            ncols=columns,
            frameon=False,
        )


def best_after(improvements: Any, spent: Any) -> Any:
    """The best cost once each number of evaluations is spent; inf before the first."""
    steps = np.reshape(improvements, (-1, 2))
    return np.append(np.inf, steps[:, 1])[steps[:, 0].searchsorted(spent, side="right")]
