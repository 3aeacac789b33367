"""The figures of a comparison, shared by the papers' notebooks and `compare`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swarmclust.datasets import title
from swarmclust.report.names import label, look
from swarmclust.report.theme import panels
from swarmclust.stats import ALPHA, Friedman

LINEAR_BELOW = 0.01  # percent: gaps are drawn on a log scale above this, where the proofs end


def box_plots(runs: pd.DataFrame, lower: Mapping[str, float], measure: str = "SICD") -> Figure:
    """A panel per dataset: each algorithm's box and single runs, above the proved bound."""
    datasets, algorithms = runs["dataset"].unique(), list(runs["algorithm"].unique())
    columns = 2 if len(datasets) < 5 else 3
    figure, axes = panels(len(datasets), columns, height=0.9 + 0.22 * len(algorithms))
    for ax, dataset in zip(axes, datasets, strict=True):
        for algorithm, group in runs[runs["dataset"] == dataset].groupby("algorithm"):
            place, (color, marker, _) = algorithms.index(algorithm), look(algorithm)
            ax.boxplot(
                group["objective"],
                positions=[place],
                orientation="horizontal",
                widths=0.7,
                showfliers=False,
                patch_artist=True,
                boxprops={"facecolor": (color, 0.25), "edgecolor": color},
                medianprops={"color": color},
            )
            spread = place + np.linspace(-0.25, 0.25, len(group) + 2)[1:-1]
            ax.plot(group["objective"], spread, marker, color=color, markersize=2.5, zorder=3)
        if dataset in lower:
            ax.axvline(
                lower[dataset], color="0.2", linestyle="--", linewidth=0.8, label="proved bound"
            )
        ax.set_yticks(range(len(algorithms)), list(map(label, algorithms)))
        ax.set(title=title(dataset), xlabel=measure, ylim=(len(algorithms) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=3)
    legend_below(figure, axes)
    return figure


def convergence(runs: pd.DataFrame, best_known: Mapping[str, float]) -> Figure:
    """A panel per dataset: the median over seeds of the best so far, by evaluations spent."""
    datasets = runs["dataset"].unique()
    figure, axes = panels(len(datasets), 2 if len(datasets) < 5 else 3, height=2.4)
    spent = np.geomspace(min(50, runs["evaluations"].max() / 2), runs["evaluations"].max(), 80)
    for ax, dataset in zip(axes, datasets, strict=True):
        for algorithm, group in runs[runs["dataset"] == dataset].groupby("algorithm", sort=False):
            curves = [_best_after(steps, spent) for steps in group["improvements"]]
            gap = 100 * (np.median(curves, axis=0) / (best_known[dataset] or 1) - 1)
            ax.plot(spent, gap.clip(min=0), markevery=(79, 80), **line_style(algorithm))
        ax.set(title=title(dataset), xscale="log", xlabel="evaluations")
        gap_axis(ax, "y", "above the best known (%)")
    legend_below(figure, axes)
    return figure


def rank_bars(ax: Axes, ranks: pd.Series) -> None:
    """Mean Friedman ranks, indexed by algorithm."""
    bars = ax.barh(range(len(ranks)), ranks, color=[look(name).color for name in ranks.index])
    ax.bar_label(bars, fmt="%.2f", padding=2)
    ax.set_yticks(range(len(ranks)), list(map(label, ranks.index)))
    ax.set(
        xlabel="mean rank (1 is best)", xlim=(0, len(ranks) * 1.12), ylim=(len(ranks) - 0.4, -0.6)
    )
    ax.grid(False, axis="y")


def critical_difference(ax: Axes, test: Friedman) -> None:
    """Mean ranks on a line; a bar joins algorithms that Conover's test does not tell apart."""
    from scikit_posthocs import critical_difference_diagram  # takes a second to import

    critical_difference_diagram(
        test.ranks.rename(label),
        test.pairwise.rename(index=label, columns=label),
        ax=ax,
        alpha=ALPHA,
        color_palette={label(name): look(name).color for name in test.ranks.index},
        label_fmt_left="{label} ({rank:.2f}) ",
        label_fmt_right=" ({rank:.2f}) {label}",
        label_props={"color": "0.1"},
        crossbar_props={"color": "0.1", "linewidth": 2.5},
    )
    ax.grid(False)
    ax.set_xlabel("mean rank (1 is best)")
    ax.xaxis.set_label_position("top")


def line_style(algorithm: str) -> dict[str, Any]:
    """Keywords for `Axes.plot` that give an algorithm its look and its name."""
    return look(algorithm)._asdict() | {
        "label": label(algorithm),
        "markersize": 4,
        "linewidth": 1.1,
    }


def gap_axis(ax: Axes, axis: str, text: str) -> None:
    """Make the "x" or "y" axis show percentages, from 0 over several orders of magnitude."""
    getattr(ax, f"set_{axis}scale")("symlog", linthresh=LINEAR_BELOW, linscale=0.5)
    getattr(ax, f"{axis}axis").set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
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


def _best_after(improvements: Any, spent: Any) -> Any:
    """The best cost once each number of evaluations is spent; inf before the first."""
    steps = np.reshape(improvements, (-1, 2))
    return np.append(np.inf, steps[:, 1])[steps[:, 0].searchsorted(spent, side="right")]
