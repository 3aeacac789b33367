"""The SSO paper's five figures, drawn from our runs."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from swarmclust.algorithms.sso import SocialSpider
from swarmclust.bounds.certificate import bundled
from swarmclust.checks import Array
from swarmclust.datasets import title
from swarmclust.papers import sso
from swarmclust.papers.sso_colony import Snapshot
from swarmclust.report.names import look
from swarmclust.report.plots import legend_below, line_style
from swarmclust.report.theme import PALETTE, panels

ROLES = {
    "female": (PALETTE[0], "o"),
    "dominant male": (PALETTE[3], "^"),
    "non-dominant male": (PALETTE[2], "v"),
}
BOUND: dict[str, Any] = {"color": "0.2", "ls": "--", "linewidth": 0.8, "label": "proved bound"}
ARROW = {"arrowstyle": "-|>", "color": "0.1", "shrinkA": 5, "shrinkB": 3}


def colony(state: Snapshot) -> Figure:
    """Figure 1: every spider's centers over the data, and its weight."""
    figure, (web, ladder) = panels(2, 2, height=3.4)
    shown, place = _data(web, state), (-state.weights).argsort(kind="stable").argsort() + 1
    for role, members in state.roles.items():
        color, marker = ROLES[role]
        centers = state.colony.spiders[members][..., shown].reshape(-1, 2)
        web.plot(*centers.T, marker, color=color, markersize=4, label=f"{role} ({len(members)})")
        ladder.plot(place[members], state.weights[members], marker, color=color, markersize=4)
    _best(web, state.best[:, shown])
    median = np.median(state.weights[state.colony.females :])
    ladder.axhline(median, color="0.2", linestyle=":", label="median weight of the males")
    web.set_title(f"The web: {state.data.k} centers for each spider")
    ladder.set(title="The members", xlabel="rank by fitness", ylabel="weight (Eq. 3)")
    legend_below(figure, [web, ladder], columns=3)
    return figure


def move(state: Snapshot, role: str) -> Figure:
    """Figure 2 or 3: one spider's next step, over the data and split into its causes."""
    figure, (web, plane) = panels(2, 2, height=3.6)
    spider, female = state.clearest(role), role == "female"
    here, partner = state.flat[spider], state.flat[state.moves.partner[spider]]
    causes, shown = state.causes(spider), _data(web, state)
    points = np.array([here, partner, state.best.ravel(), here + causes.sum(axis=0)])

    # The plane through the spider that holds both of her pulls, or his pull and his random step.
    basis, lengths = np.linalg.qr(np.c_[partner - here, points[2] - here if female else causes[2]])
    basis *= np.where(lengths.diagonal() < 0, -1, 1)
    views = (
        (web, points.reshape(4, *state.best.shape)[..., shown]),
        (plane, ((points - here) @ basis)[:, None]),
    )
    color, marker = ROLES[role]
    other = "nearest better spider" if female else "nearest female"
    for ax, (start, near, best, end) in views:
        ax.plot(*start.T, marker, color=color, markersize=9, label=f"the {role}")
        ax.plot(*near.T, "s", color=PALETTE[5], markersize=7, label=other)
        ax.plot(*end.T, marker, color=color, markersize=7, mfc="white", label="next position")
        if female:
            _best(ax, best)
        for tail, head in zip(start, end, strict=True):
            ax.annotate("", tuple(head), tuple(tail), arrowprops=ARROW)

    for centers in views[0][1][: 3 if female else 2]:  # a center is pulled by its namesakes
        for number, (x, y) in enumerate(centers, 1):
            web.text(
                x,
                y,
                str(number),
                color="white",
                size=5.5,
                weight="bold",
                ha="center",
                va="center_baseline",
            )

    path = np.vstack([[0, 0], (causes @ basis).cumsum(axis=0)])
    parts = [("pull of the " + other, PALETTE[5], "--"), ("pull of the best", PALETTE[4], "-.")]
    for i, (name, shade, dashes) in enumerate([*parts, ("random step", PALETTE[2], ":")]):
        if causes[i].any():
            plane.plot(*path[i : i + 2].T, dashes, color=shade, linewidth=1.6, label=name, zorder=1)
    plane.plot([], [], color="0.1", linewidth=1, label="whole step")
    plane.set(
        title="The step by its causes",
        xlabel=f"toward the {other}",
        ylabel="at a right angle to that",
    )
    plane.set_aspect("equal", adjustable="datalim")
    plane.margins(0.1)
    web.margins(0.08)
    web.set_title(f"The step of each of the {state.data.k} centers")
    legend_below(figure, [web, plane], columns=3)
    return figure


def tp_sensitivity(runs: pd.DataFrame, name: str) -> Figure:
    """Figure 4: accuracy by TP, and the SICD that the search really lowers."""
    figure, axes = panels(2, 2)
    for ax, metric, text in zip(axes, ("accuracy", "sicd"), ("accuracy (%)", "SICD"), strict=True):
        values = runs.pivot(index="seed", columns="tp", values=metric)
        _band(ax, values.columns.to_numpy(), values.to_numpy())
        ax.axvline(SocialSpider.tp, color="0.4", linestyle=":", label="the paper's TP")
        ax.set(title=title(name), xlabel="threshold probability TP", ylabel=text)
    axes[1].axhline(bundled(name).lower, **BOUND)
    legend_below(figure, axes)
    return figure


def convergence(runs: pd.DataFrame, name: str, budget: float) -> Figure:
    """Figure 5: the best SICD so far, over the whole run and from Table 3's first value on."""
    figure, axes = panels(2, 2)
    histories, paper = np.stack(runs["history"].to_list()), sso.printed(3)
    paper, steps = paper[paper["dataset"] == name], np.arange(histories.shape[1], dtype=float)
    starts = {"the whole run": 0, "close up": round(sso.CHECKPOINTS[0] * budget)}
    for ax, (view, start) in zip(axes, starts.items(), strict=True):
        _band(ax, steps[start:], histories[:, start:]).set_marker("")
        ax.axhline(bundled(name).lower, **BOUND)
        ax.axvline(sso.USUAL * budget, color="0.4", linestyle=":", label="the usual end")
        if len(paper):
            style: dict[str, Any] = {"color": "0.1", "mfc": "white", "markersize": 4}
            ax.plot(paper["iterations"], paper["value"], "o", label="paper's Table 3", **style)
        ax.set(title=f"{title(name)}: {view}", xlabel="iteration", ylabel="best SICD so far")
    legend_below(figure, axes)
    return figure


def _band(ax: Axes, x: Array, values: Array) -> Line2D:
    """The average of (seeds, len(x)) values, within their range."""
    (line,) = ax.plot(x, values.mean(axis=0), **line_style("sso"))
    line.set_label("SSO, average")
    low, high, shade = values.min(axis=0), values.max(axis=0), (look("sso").color, 0.2)
    ax.fill_between(x, low, high, facecolor=shade, linewidth=0, label="range over seeds")
    return line


def _data(ax: Axes, state: Snapshot) -> list[int]:
    """Draw the rows by their two most widely spread features, and return those."""
    shown = (-state.data.X.std(axis=0)).argsort()[:2].tolist()
    ax.plot(*state.data.X[:, shown].T, ".", color="0.78", markersize=4, label="data")
    x, y = (state.data.features[feature].replace("_", " ") for feature in shown)
    ax.set(xlabel=x, ylabel=y)
    return shown


def _best(ax: Axes, centers: Array) -> None:
    ax.plot(*centers.T, "*", color="0.1", mec="white", mew=0.5, markersize=15, label="best spider")
