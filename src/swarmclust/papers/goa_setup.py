"""The GOA paper's data and parameters (Tables 1-2, Eq. 11 and 14), beside what the package has."""

import numpy as np
import pandas as pd

from swarmclust import artificial
from swarmclust.algorithms.goa import GrasshopperLocalSearch
from swarmclust.algorithms.local_search import PatternSearch, step_lengths
from swarmclust.checks import Array, Labels
from swarmclust.datasets import load_dataset, title
from swarmclust.experiment import catalogue
from swarmclust.objective import sicd
from swarmclust.papers.claims import Claim, listed
from swarmclust.papers.goa import BASELINES, DATASETS, PROPOSED, printed_grid
from swarmclust.report.published import published, published_centers
from swarmclust.report.verdicts import MISSED, REPRODUCED

DRAWS = 200  # of each artificial dataset, to see what its distribution can give


def table1() -> pd.DataFrame:
    """Each printed fact beside the data's. Class sizes agree in any order."""
    table = published("goa_table01").drop(columns="value").rename(columns={"printed": "paper"})
    facts = {name: _facts(name) for name in DATASETS}
    ours = [facts[row.dataset][row.statistic] for row in table.itertuples()]
    same = [
        sorted(map(int, printed.split(","))) == sorted(counts)
        for printed, counts in zip(table["paper"], ours, strict=True)
    ]
    return table.assign(
        ours=[", ".join(map(str, counts)) for counts in ours],
        verdict=np.where(same, REPRODUCED, MISSED),
    )


def table2() -> pd.DataFrame:
    """Each printed parameter beside the code's. A value agrees with a range that holds it."""
    goa, facts = GrasshopperLocalSearch(), [_facts(name) for name in DATASETS]
    names = {"N": "agents", "T": "iterations", "l": "length", "f": "attraction"}
    names |= {"c_min": "c_min", "c_max": "c_max", "R": "reductions"}
    ours = {symbol: (name, [getattr(goa, name)]) for symbol, name in names.items()}
    ours["runs"] = "seeds", [catalogue.PAPER["seeds"]]
    for fact in ("clusters", "features", "rows"):
        counts = [dataset[fact][0] for dataset in facts]
        ours[fact] = "from the data", [min(counts), max(counts)]
    rows = []
    for row in published("goa_table02").itertuples():
        name, values = ours[row.parameter]
        ends = list(map(float, row.printed.split("–")))
        same = ends == values if len(values) > 1 else ends[0] <= values[0] <= ends[-1]
        shown = "–".join(f"{value:g}" for value in values)
        rows.append((row.parameter, name, row.printed, shown, REPRODUCED if same else MISSED))
    return pd.DataFrame(rows, columns=["parameter", "in the code", "paper", "ours", "verdict"])


def baseline_settings() -> pd.DataFrame:
    """What each baseline runs with. K-NM-PSO's sizes grow with D = k × features."""
    rows = []
    for method in BASELINES:
        settings = method.parameters()
        agents, iterations = settings.pop("agents"), settings.pop("iterations")
        sizes = (str(agents), str(iterations)) if agents else ("3D + 1", f"{iterations}D")
        others = ", ".join(f"{name} = {value}" for name, value in settings.items())
        rows.append((method.algorithm, *sizes, others))
    return pd.DataFrame(rows, columns=["algorithm", "agents", "iterations", "other settings"])


def draws() -> pd.DataFrame:
    """The printed results on Art1 and Art2, beside the range that fresh draws give.

    A draw is scored at its class means, which come close to its optimum.
    """
    best, rows = printed_grid("best")[PROPOSED], []
    for name, draw in ("art1", artificial.art1), ("art2", artificial.art2):
        samples = [draw(seed) for seed in range(DRAWS)]
        means = np.array([_class_means(*sample) for sample in samples])  # (draws, k, features)
        costs = [sicd(X, centers) for (X, _), centers in zip(samples, means, strict=True)]
        # The clusters lie along the diagonal, so sorting each feature matches them.
        centers = np.sort([published_centers(name), *means], axis=1)
        errors = np.sqrt(((centers - centers[1:].mean(axis=0)) ** 2).mean(axis=(1, 2)))
        for quantity, paper, ours in (
            ("SSE", best[name], np.array(costs)),
            ("RMS error of the centers", errors[0], errors[1:]),
        ):
            fits = bool(ours.min() <= paper <= ours.max())
            rows.append((name, quantity, paper, ours.min(), ours.mean(), ours.max(), fits))
    columns = ["dataset", "quantity", "paper", "lowest", "average", "highest", "in range"]
    return pd.DataFrame(rows, columns=columns)


def steps() -> pd.DataFrame:
    """Eq. 11 as the local search computes it, for the Δ of Figure 1."""
    delta = published("goa_figure01")["value"].item()
    lengths = step_lengths(delta, PatternSearch.reductions)
    return pd.DataFrame({"r": range(len(lengths)), "δ": lengths, "δ/Δ": lengths / delta})


def table1_claims(table: pd.DataFrame) -> list[Claim]:
    classes = table["statistic"] == "class sizes"
    shapes = "The datasets have the printed numbers of clusters, features and rows."
    return [
        _all_agree("GOA Table 1", shapes, table[~classes]),
        _all_agree("GOA Table 1", "Their classes have the printed sizes.", table[classes]),
    ]


def table2_claims(table: pd.DataFrame) -> list[Claim]:
    text = "The datasets span the printed ranges of clusters, features and rows."
    return [_all_agree("GOA Table 2", text, table[table["in the code"] == "from the data"])]


def draw_claims(table: pd.DataFrame) -> list[Claim]:
    claims = []
    for name, group in table.groupby("dataset"):
        cost, error = (row for _, row in group.iterrows())
        evidence = (
            f"{DRAWS} draws give {cost['lowest']:.1f} to {cost['highest']:.1f}; the paper has "
            f"{cost['paper']:.1f}."
        )
        if not cost["in range"]:  # distances grow with the square root of the covariance
            evidence += (
                f" That would take about {(cost['paper'] / cost['average']) ** 2:.2f} times the "
                f"stated covariance. The printed centers' error, {error['paper']:.3f}, "
                f"{'does fit' if error['in range'] else 'also misses'} the stated one "
                f"({error['lowest']:.3f} to {error['highest']:.3f})."
            )
        text = f"The best SSE on {title(name)} fits the distribution that the paper states."
        claims.append(Claim("GOA Table 3", text, cost["in range"], evidence))
    return claims


def step_claim(table: pd.DataFrame) -> Claim:
    shares = table["δ/Δ"].to_numpy()
    falls = np.diff(shares) < 0
    return Claim(
        "GOA Figure 1",
        "The step length falls with every reduction, from Δ to 0.",
        bool(falls.all() and np.allclose(shares[[0, -1]], (1, 0))),
        f"It falls at {falls.sum()} of {len(falls)} reductions, from {table['δ'].iloc[0]:.5f} to "
        f"{table['δ'].iloc[-1]:.5f}, and is below half of Δ from r = {(shares < 0.5).argmax()}.",
    )


def _facts(name: str) -> dict[str, list[int]]:
    data = load_dataset(name)
    return {
        "clusters": [data.k],
        "features": [data.X.shape[1]],
        "rows": [len(data.X)],
        "class sizes": np.bincount(np.asarray(data.labels)).tolist(),
    }


def _class_means(X: Array, labels: Labels) -> Array:
    return np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])


def _all_agree(item: str, text: str, table: pd.DataFrame) -> Claim:
    wrong = table[table["verdict"] == MISSED]
    evidence = f"{len(table) - len(wrong)} of {len(table)} entries agree."
    if len(wrong):
        entries = (f"{title(r[0])} has {r.ours}, not {r.paper}" for r in wrong.itertuples(False))
        evidence += f" {listed(entries)}."
    return Claim(item, text, wrong.empty, evidence)
