"""What the SSO paper implies about its own numbers, tested on those numbers."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from swarmclust.algorithms.sso import mating_radius
from swarmclust.bounds.certificate import bundled
from swarmclust.bounds.check import IMPOSSIBLE, Printed
from swarmclust.datasets import load_dataset, title
from swarmclust.papers import sso
from swarmclust.papers.claims import BELOW_BOUND, Claim
from swarmclust.papers.sso_colony import Snapshot
from swarmclust.papers.sso_protocols import CROSS_VALIDATION
from swarmclust.problem import Problem, Scoring
from swarmclust.report.names import plain_label
from swarmclust.report.study import tally
from swarmclust.report.tables import standing


def printed_sicd(table: int) -> pd.DataFrame:
    """A table's SICD values that can be set against the bound, with how each stands."""
    cells = sso.printed(table).dropna(subset="value")
    if table in (2, 5):
        cells = cells.query("statistic == 'sicd'")
    if table == 6:
        cells = cells.query("metric == 'sicd' and statistic != 'sd'")
        cells = cells[cells["protocol"] != CROSS_VALIDATION]
    return cells.assign(standing=standing(cells))


def attainable(table: int) -> Claim:
    cells = printed_sicd(table)
    below = cells[cells["standing"] == IMPOSSIBLE].sort_values("value")
    cases = [
        f"{title(name)} {' to '.join(dict.fromkeys(rows['printed'].iloc[[0, -1]]))} "
        f"(bound {bundled(name).lower:,.2f})"
        for name, rows in below.groupby("dataset")
    ]
    return Claim(
        f"SSO Table {table}",
        "Every printed SICD can be reached on the standard data.",
        below.empty,
        f"Below the proved bound: {len(below)} of {len(cells)}"
        f"{', on ' * bool(cases)}{' and '.join(cases)}.{BELOW_BOUND * bool(cases)}",
        tally(cells["standing"]),
    )


def lowest_in_print(table: int, algorithm: str) -> Claim:
    cases = []
    for (name, statistic), cells in printed_sicd(table).groupby(["dataset", "statistic"]):
        cells = cells.set_index("algorithm")
        winner = cells["value"].idxmin()
        if cells["value"][winner] < cells["value"][algorithm]:
            theirs, its = cells["printed"][[winner, algorithm]]
            cases.append(f"{title(name)} {statistic}, {plain_label(winner)} {theirs} against {its}")
    return Claim(
        f"SSO Table {table}",
        f"In the printed table, no SICD is lower than {plain_label(algorithm)}'s.",
        not cases,
        f"Lower: {'; '.join(cases) or 'none'}.",
    )


def glass_attributes() -> Claim:
    glass, listed = load_dataset("glass"), _cell(1, dataset="glass", statistic="features")
    # A distance is at least its difference in the row number, and s consecutive numbers lie
    # floor(s²/4) from their median in all. Equal runs of rows make that sum least.
    floor = sum(len(run) ** 2 // 4 for run in np.array_split(glass.X, glass.k))
    return Claim(
        "SSO Table 1",
        f"Glass is clustered on {listed} attributes.",
        glass.X.shape[1] == int(listed),
        f"It has {glass.X.shape[1]}, on which the best known SICD is {bundled('glass').upper:.2f} "
        f"and the paper's {_cell(2, dataset='glass', statistic='sicd')}. With UCI's row number as "
        f"one more, no SICD is below {floor:,}.",
    )


def all_reported() -> Claim:
    reported = {name for table in range(2, 10) for name in sso.covered(table)}
    missing = [title(name) for name in sso.covered(1) if name not in reported]
    return Claim(
        "SSO Table 1",
        "The experiments cover every listed dataset.",
        not missing,
        f"Without a result in any table: {', '.join(missing) or 'none'}.",
    )


def average_is_share() -> Claim:
    cases = []
    for name in sso.covered(5):
        total, mean = (_cell(5, dataset=name, statistic=s) for s in ("sicd", "intra_cluster"))
        rows, stated = len(load_dataset(name).X), Printed.read(mean)
        if not stated.low <= (share := Printed.read(total).value / rows) <= stated.high:
            cases.append(f"{title(name)}, {mean} against {total}/{rows} = {share:.3f}")
    return Claim(
        "SSO Table 5",
        "The printed average intra-cluster distance is the SICD per row.",
        not cases,
        f"It is on {len(sso.covered(5)) - len(cases)} of {len(sso.covered(5))} datasets. "
        f"It is not on: {'; '.join(cases) or 'none'}.",
    )


def whole_errors(name: str = "wine", algorithm: str = "ssokc") -> Claim:
    """An accuracy with an SD of 0 is a single run's, so it must be 1 − 2e/(kn) or 1 − e/n."""
    data, text = (
        load_dataset(name),
        _cell(8, dataset=name, algorithm=algorithm, statistic="accuracy"),
    )
    stated, rows = Printed.read(text), len(data.X)
    scales = np.array([data.k * rows / 2, rows])
    errors = (1 - stated.value / 100) * scales
    nearest = 100 * (1 - errors.round() / scales)
    return Claim(
        "SSO Table 8",
        f"Every run of {plain_label(algorithm)} on {title(name)} has an accuracy of {text}.",
        bool(((stated.low <= nearest) & (nearest <= stated.high)).any()),
        f"That means {errors[0]:.2f} misplaced rows, or {errors[1]:.2f} as a plain accuracy; it "
        "must be a whole number.",
    )


def mating_range(state: Snapshot) -> Claim:
    """Section 3 compares the mating range first with a distance, and then with a fitness."""
    problem = Problem(state.data.X, state.data.k, Scoring(fitness="mean_cluster"))  # Eq. 13
    radius, roles = mating_radius(problem), state.roles
    near = cdist(state.flat[roles["dominant male"]], state.flat[roles["female"]]) <= radius
    fit = np.broadcast_to(problem.cost(state.colony.spiders[roles["female"]]) <= radius, near.shape)
    return Claim(
        "SSO Section 3",
        "The mating range selects the same females by their distance as by their fitness.",
        bool((near == fit).all()),
        f"Of {near.size} pairs of a dominant male and a female in one colony on "
        f"{title(state.data.name)}, {near.sum()} mate by distance and {fit.sum()} by fitness.",
    )


def _cell(table: int, **where: str) -> str:
    return sso.printed(table).set_index(list(where))["printed"].to_dict()[tuple(where.values())]
