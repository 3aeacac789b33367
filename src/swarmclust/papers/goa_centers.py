"""The GOA paper's best centers (Tables 4-10), beside ours and scored again."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from swarmclust.bounds.check import RANDOM_DRAWS
from swarmclust.checks import Array
from swarmclust.datasets import load_dataset, title
from swarmclust.objective import assign, sicd
from swarmclust.papers import goa
from swarmclust.papers.claims import Claim
from swarmclust.report.published import CENTER_TABLES, published_centers
from swarmclust.report.study import Study
from swarmclust.report.verdicts import REPRODUCED, verdict


def matched(ours: Array, printed: Array) -> Array:
    """Our centers in the printed order: the one-to-one pairing of least total distance."""
    return ours[linear_sum_assignment(cdist(printed, ours))[1]]


def best_centers(runs: pd.DataFrame) -> dict[str, Array]:
    """The centers of each dataset's best run, in the printed order where there is one."""
    best = runs.loc[runs.groupby("dataset", sort=False)["objective"].idxmin()]
    return {
        name: matched(centers, published_centers(name)) if name in CENTER_TABLES else centers
        for name, centers in zip(best["dataset"], best["centers"], strict=True)
    }


def side_by_side(name: str, centers: Array) -> pd.DataFrame:
    """A row per feature; for each center, the paper's column and ours."""
    sources = {"paper": published_centers(name)} if name in CENTER_TABLES else {}
    columns = {
        f"{source} {center + 1}": values[center]
        for center in range(len(centers))
        for source, values in (sources | {"ours": centers}).items()
    }
    return pd.DataFrame({"feature": load_dataset(name).features} | columns)


def show_tables(study: Study, centers: dict[str, Array]) -> None:
    """One table and one file per dataset, under the paper's number if it has one."""
    for name in sorted(centers, key=lambda name: CENTER_TABLES.get(name, np.inf)):
        table, number = side_by_side(name, centers[name]), CENTER_TABLES.get(name)
        heading = f"Table {number}: {title(name)}" if number else f"{title(name)}, not in the paper"
        note = " Ours are for another draw of the data." * (name in RANDOM_DRAWS)
        study.say(f"### {heading}")
        study.table(
            table,
            f"GOA {heading}. The centers of the best run of GOA-LS.{note}",
            f"goa_table{number:02}_centers" if number else f"{study.name}_{name}",
            dict.fromkeys(table.columns[1:], ".4f"),
        )


def agreement(centers: dict[str, Array]) -> pd.DataFrame:
    """How far our centers lie from the printed ones, and how many rows that moves."""
    rows = []
    for name in filter(CENTER_TABLES.__contains__, centers):
        X, printed = load_dataset(name).X, published_centers(name)
        distances = np.linalg.norm(centers[name] - printed, axis=1)
        moved = int((assign(X, centers[name]) != assign(X, printed)).sum())
        rows.append((name, distances.min(), distances.max(), moved, len(X)))
    columns = ["dataset", "closest pair", "farthest pair", "rows in another cluster", "rows"]
    return pd.DataFrame(rows, columns=columns)


def rescored() -> pd.DataFrame:
    """The printed centers, unclipped, scored on the real datasets with and without squares."""
    best, rows = goa.printed_grid("best")[goa.PROPOSED], []
    for name in CENTER_TABLES:
        if name not in RANDOM_DRAWS:
            X, centers = load_dataset(name).X, published_centers(name)
            cost, squares = float(sicd(X, centers)), cdist(X, centers, "sqeuclidean").min(1).sum()
            rows.append((name, best[name], cost, cost - best[name], squares))
    return pd.DataFrame(rows, columns=["dataset", "Best row", "unsquared", "difference", "squared"])


def center_claims(scores: pd.DataFrame) -> list[Claim]:
    """What the table from `rescored` shows."""

    def claim(item: str, text: str, column: str, note: str = "") -> Claim:
        ratios = scores[column] / scores["Best row"]
        agree = sum(v == REPRODUCED for v in map(verdict, scores[column], scores["Best row"]))
        evidence = (
            f"Their sum of {column} distances matches the Best row on {agree} of {len(scores)} "
            f"real datasets, at {ratios.min():.5f} to {ratios.max():.5f} times its value."
        )
        return Claim(item, text, agree == len(scores), evidence + note)

    misnamed = " The paper's words on Eq. 6 do describe plain distances, so only the name misleads."
    return [
        claim("GOA Tables 4-10", "The printed centers give Table 3's Best row.", "unsquared"),
        claim("GOA Eq. 6", "The objective is squared, as its name SSE says.", "squared", misnamed),
    ]
