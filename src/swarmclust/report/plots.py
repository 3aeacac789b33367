"""The figures of a comparison, shared by the papers' notebooks and `compare`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swarmclust.datasets import title
from swarmclust.report.names import label, look
from swarmclust.report.theme import panels
from swarmclust.report.verdicts import NEGLIGIBLE
from swarmclust.stats import ALPHA, Friedman

NARROWEST = 5e-4  # of a box plot's values: a closer view would show rounding as differences


def box_plots(runs: pd.DataFrame, lower: Mapping[str, float], measure: str = "SICD") -> Figure:
    """A panel per dataset: each algorithm's box and single runs, above the proved bound."""
    datasets = runs["dataset"].unique()
    algorithms = list(runs["algorithm"].unique())
    columns = 2 if len(datasets) < 5 else 3
    figure, axes = panels(len(datasets), columns, height=0.75 + 0.22 * len(algorithms), sharey=True)
    for ax, dataset in zip(axes, datasets, strict=True):
        for algorithm, group in runs[runs["dataset"] == dataset].groupby("algorithm"):
            place = algorithms.index(algorithm)
            color, marker, _ = look(algorithm, algorithms)
            ax.boxplot(
                group["objective"],
                positions=[place],
                orientation="horizontal",
                widths=0.7,
                showfliers=False,
                patch_artist=True,
                boxprops={"facecolor": (color, 0.25), "edgecolor": color},
                medianprops={"color": color},
                whiskerprops={"color": color},
                showcaps=False,
            )
            spread = place + np.linspace(-0.25, 0.25, len(group) + 2)[1:-1]
            ax.plot(group["objective"], spread, marker, color=color, ms=3, mew=0.3, zorder=3)
        if dataset in lower:
            ax.axvline(
                lower[dataset], color="0.2", linestyle="--", linewidth=0.8, label="proved bound"
            )
        ax.set_yticks(range(len(algorithms)), list(map(label, algorithms)))
        ax.set(title=title(dataset), xlabel=measure, ylim=(len(algorithms) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=3, steps=[1, 2, 3, 4, 5, 10])
        ax.tick_params(length=0)
        ax.margins(x=0.08)
        left, right = ax.get_xlim()
        extra = max(0, NARROWEST * right - (right - left)) / 2
        ax.set_xlim(left - extra, right + extra)
        ax.grid(False, axis="y")
    figure.set_layout_engine("constrained", wspace=0.06)  # keeps neighbors' numbers apart
    legend_below(figure, axes)
    return figure


def convergence(
    runs: pd.DataFrame, best_known: Mapping[str, float], among: Iterable[str] = ()
) -> Figure:
    """A panel per dataset: the median over seeds of the best so far, by evaluations spent."""
    datasets = runs["dataset"].unique()
    algorithms = {*among, *runs["algorithm"]}
    figure, axes = panels(len(datasets), 2 if len(datasets) < 5 else 3, height=2.3, sharey=True)
    spent = np.geomspace(min(50, runs["evaluations"].max() / 2), runs["evaluations"].max(), 80)
    for ax, dataset in zip(axes, datasets, strict=True):
        for algorithm, group in runs[runs["dataset"] == dataset].groupby("algorithm", sort=False):
            curves = [best_after(steps, spent) for steps in group["improvements"]]
            gap = 100 * (np.median(curves, axis=0) / (best_known[dataset] or 1) - 1)
            ax.plot(spent, gap.clip(min=0), markevery=(79, 80), **line_style(algorithm, algorithms))
        ax.set_title(title(dataset))
        log_axis(ax, "x", "evaluations")
        gap_axis(ax, "y", "")
    figure.supylabel("above the best known (%)", fontsize="medium")
    axes[0].set_ylim(-NEGLIGIBLE / 2, max(1, *(1.5 * ax.dataLim.ymax for ax in axes)))
    legend_below(figure, axes)
    return figure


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
