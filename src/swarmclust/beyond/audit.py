"""Every published objective value and claim, against our runs and against the proved bound."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from swarmclust.bounds.check import IMPOSSIBLE, INCONCLUSIVE, NOT_COMPARABLE, OPTIMAL
from swarmclust.datasets import title
from swarmclust.experiment.grid import Method
from swarmclust.papers import goa_claims, sso_claims
from swarmclust.papers.claims import claims_table
from swarmclust.report.names import label, look
from swarmclust.report.plots import gap_axis
from swarmclust.report.study import Study, tally
from swarmclust.report.tables import gaps
from swarmclust.report.theme import panels
from swarmclust.report.verdicts import BETTER, MISSED, REPRODUCED

STANDING = "paper vs bound"
PAPERS = {"GOA": ("o", look("goa-ls").color), "SSO": ("s", look("sso").color)}  # marker, color


def values(study: Study) -> pd.DataFrame:
    """A row for each objective value that either paper prints."""
    parts = [goa_claims.objective_rows(study), sso_claims.objective_rows(study)]
    return pd.concat(parts, ignore_index=True).dropna(subset="paper")


def claims(study: Study) -> pd.DataFrame:
    return claims_table([*goa_claims.claims(study), *sso_claims.claims(study)])


def solver_runs(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    return study.run([Method("kmedian")], _comparable(rows)["dataset"].unique())


def counts(rows: pd.DataFrame) -> pd.DataFrame:
    """How many values have each pair of verdicts."""
    table = pd.crosstab(rows[STANDING], rows["verdict"], margins=True, margins_name="all")
    return table.rename_axis(index="against the bound", columns=None).reset_index()


def figure(rows: pd.DataFrame, solver: pd.DataFrame) -> Figure:
    """Each published value, and ours for the same cell, as its distance from the optimum."""
    rows = _comparable(rows)
    datasets = list(rows["dataset"].unique())
    place = rows["dataset"].map(datasets.index)
    printed = gaps(rows.assign(paper=rows["paper"].str.replace(",", "").astype(float)), "paper")
    printed = printed.mask((rows[STANDING] == OPTIMAL) & (printed < 0), 0)  # only truncated
    jitter = 0.11 * np.sin(2.4 * np.arange(len(rows)))  # only to part equal values
    figure, (ax,) = panels(height=1.5 + 0.52 * len(datasets))
    ax.axvspan(-8, 0, color="0.92", linewidth=0)
    ax.axvline(0, color="0.1", linewidth=1)
    for paper, (marker, color) in PAPERS.items():
        for coarse in (False, True):
            own = rows["item"].str.startswith(paper) & ((rows[STANDING] == INCONCLUSIVE) == coarse)
            fill = "none" if coarse else color
            y = (place - 0.16 + jitter)[own]
            ax.plot(printed[own], y, marker, color=color, mfc=fill, ms=3.6, mew=0.7, alpha=0.85)
    ax.plot(gaps(rows, "ours"), place + 0.22, "|", color="0.35", ms=7, mew=0.8)
    worst = gaps(solver).groupby(solver["dataset"]).max()
    ax.plot(worst, worst.index.map(datasets.index) + 0.22, "*", color="black", ms=8)

    gap_axis(ax, "x", "distance from the proved optimum (%, logarithmic beyond ±0.01)")
    ax.set(xlim=(-8, 100), ylim=(len(datasets) - 0.5, -0.95))
    ax.set_yticks(range(len(datasets)), list(map(title, datasets)))
    ax.hlines(np.arange(len(datasets)) - 0.5, -8, 100, color="0.8", linewidth=0.6)
    ax.grid(False, axis="y")
    ax.text(-0.006, -0.7, "no clustering is this good", ha="right", va="center", style="italic")
    ax.text(0.006, -0.7, "worse than the optimum", ha="left", va="center", style="italic")
    keys = [(f"printed in the {name} paper", m, c, c) for name, (m, c) in PAPERS.items()] + [
        ("printed with too few digits to judge", "s", PAPERS["SSO"][1], "none"),
        ("our rerun of each printed value", "|", "0.35", "none"),
        ("our k-median solver, worst run", "*", "black", "black"),
    ]
    handles = [Line2D([], [], ls="", label=t, marker=m, color=c, mfc=f) for t, m, c, f in keys]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    return figure


def findings(rows: pd.DataFrame, claims: pd.DataFrame) -> str:
    """The compendium's main findings, as a Markdown list."""
    rows, lines = _comparable(rows), []
    for paper in PAPERS:
        own = rows[rows["item"].str.startswith(paper)]
        if len(own):
            subject = f"the {paper} paper's {len(own)} objective values on real data"
            lines.append(f"Of {subject}: {tally(own['verdict'])}.")
    below = rows[rows[STANDING] == IMPOSSIBLE]
    places = below.groupby([below["item"].str[:3], "dataset"], sort=False).size()
    where = ", ".join(
        f"{n} on {title(name)} ({paper} paper)" for (paper, name), n in places.items()
    )
    lines.append(
        f"{len(below)} printed values lie below the proved bound for the standard data"
        + (f": {where}." if where else ".")
        + f" {(rows[STANDING] == OPTIMAL).sum()} of all {len(rows)} are optimal."
    )
    judged = rows[rows["verdict"].isin((REPRODUCED, BETTER, MISSED))]
    for name, statistic in (("goa-ls", "best"), ("goa-ls", "average"), ("sso", "average")):
        own = judged[(judged["algorithm"] == name) & (judged["statistic"] == statistic)]
        parts = [
            f"{word} on {', '.join(map(title, group['dataset']))}"
            for word, group in own.groupby("verdict", sort=False)
        ]
        if parts:
            lines.append(f"{label(name)}'s {statistic} run: {'; '.join(parts)}.")
    lines.append(
        f"Of the {len(claims)} statements that we test: {tally(claims['verdict'])}. They include "
        "every inconsistency that we noticed in print, so they are no fair sample."
    )
    return "\n".join(f"- {line}" for line in lines)


def _comparable(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows[STANDING] != NOT_COMPARABLE]
