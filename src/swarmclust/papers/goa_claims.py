"""The GOA paper's claims on its objective values (Table 3, Figure 3), and all together."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from swarmclust.bounds.check import IMPOSSIBLE, RANDOM_DRAWS, Printed
from swarmclust.datasets import load_dataset, title
from swarmclust.driver import solve
from swarmclust.papers import goa, goa_centers, goa_ranks, goa_setup
from swarmclust.papers.claims import BELOW_BOUND, NO_BOUND, NO_RUNS, Claim, listed
from swarmclust.papers.goa import PROPOSED, our_grid, printed_grid
from swarmclust.report.names import label, plain_label
from swarmclust.report.published import published
from swarmclust.report.study import Study, tally
from swarmclust.report.tables import gaps, standing
from swarmclust.report.verdicts import NEGLIGIBLE, OBJECTIVE_MARGIN, TIE_TOLERANCE

ITEM = "GOA Table 3"
KMEANS_STARTS = 200


def objective_rows(study: Study) -> pd.DataFrame:
    """A row for each value of Table 3 on the study's datasets."""
    table = goa.table3(study, goa.runs(study, goa.DATASETS)).drop(columns=["sd", "evaluations"])
    table.insert(0, "item", "GOA Table 3")
    return table


def claims(study: Study) -> list[Claim]:
    """The claims that the paper's notebooks show, from the same runs."""
    runs = goa.runs(study, goa.DATASETS)
    return [
        *goa_setup.table1_claims(goa_setup.table1()),
        *goa_setup.table2_claims(goa_setup.table2()),
        *run_claims(runs),
        *printed_claims(),
        *goa_setup.draw_claims(goa_setup.draws()),
        *goa_centers.center_claims(goa_centers.rescored()),
        *goa_ranks.table11_claims(runs),
        *goa_ranks.table12_claims(runs),
        goa_setup.step_claim(goa_setup.steps()),
        *stability_claims(runs),
    ]


def run_claims(runs: pd.DataFrame) -> list[Claim]:
    """The abstract's, the results' and the conclusion's claims, on our runs."""
    claims = [lowest_claim(runs, statistic) for statistic in ("best", "average")]
    ours = runs[runs["algorithm"] == PROPOSED]
    return [*claims, _local_search_helps(ours), _reaches_optimum(ours), _escapes(ours)]


def lowest_claim(runs: pd.DataFrame, statistic: str) -> Claim:
    text = f"GOA-LS has the lowest {statistic} SSE on every dataset."
    return _leads(ITEM, text, our_grid(runs, statistic))


def printed_claims() -> list[Claim]:
    """What the printed Table 3 implies about itself. No run of the six algorithms is needed."""
    cells = published("goa_table03")
    text = "In the printed table, GOA-LS has the lowest best SSE on every dataset."
    return [
        replace(
            _leads(ITEM, text, printed_grid("best"), who=plain_label), bound=_rivals_standing(cells)
        ),
        _attainable(cells),
        *_averages_fit(cells),
        _ega_is_not_kmeans(cells),
    ]


def stability_claims(runs: pd.DataFrame) -> list[Claim]:
    """Figure 3's claim, with stability read as a small distance from best to worst."""
    item, text = "GOA Figure 3", "GOA-LS has the smallest range from best to worst on every dataset"
    best = our_grid(runs, "best")
    spread = our_grid(runs, "worst") - best
    spread = spread.mask(spread < TIE_TOLERANCE * best, 0)  # rounding is no spread
    ours = _leads(item, f"{text}.", spread, strictly=False)
    if runs["seed"].nunique() == 1:
        ours = Claim(item, ours.text, None, "One run has no spread.")
    printed = printed_grid("worst") - printed_grid("best")
    text = f"By the printed Table 3, {text}."
    return [ours, _leads(item, text, printed, strictly=False, who=plain_label)]


def free_findings(table: pd.DataFrame) -> str:
    """The rows of `goa.free_centers` in words."""

    def below(first: str, second: str) -> int:
        return int((table[first] < table[second] * (1 - TIE_TOLERANCE)).sum())

    means, rival = "average with means", f"{label(PROPOSED)} average"
    return (
        f"Free centers lower a baseline's average in {below('average', means)} of {len(table)} "
        f"cases. It is below that of GOA-LS in {below('average', rival)} with free centers, and "
        f"in {below(means, rival)} with means."
    )


def _leads(
    item: str,
    text: str,
    grid: pd.DataFrame,
    strictly: bool = True,
    who: Callable[[str], str] = label,
) -> Claim:
    """Whether GOA-LS has the lowest value in each row of `grid`."""
    if grid.empty:
        return Claim(item, text, None, NO_RUNS)
    rivals, own = grid.drop(columns=PROPOSED), grid[PROPOSED]
    level = rivals.le(own * (1 + TIE_TOLERANCE), axis=0) if strictly else rivals.lt(own, axis=0)
    lost = grid.index[level.any(axis=1)]
    evidence = f"This holds on {len(grid) - len(lost)} of {len(grid)}." + "".join(
        f" On {title(name)} it has {own[name]:.6g}, against {rivals.loc[name].min():.6g} for "
        f"{who(rivals.loc[name].idxmin())}."
        for name in lost
    )
    return Claim(item, text, lost.empty, evidence)


def _local_search_helps(runs: pd.DataFrame) -> Claim:
    item, text = "GOA abstract", "The local search improves on the swarm's result."
    if runs.empty:
        return Claim(item, text, None, NO_RUNS)
    runs = runs.assign(swarm=goa.before_local_search(runs))
    means = runs.groupby("dataset", sort=False)[["objective", "swarm"]].mean()
    gain = 1 - means["objective"] / means["swarm"]
    clear = gain > OBJECTIVE_MARGIN  # it never makes a result worse, so ask for more than that
    evidence = (
        f"It lowers the average by more than {OBJECTIVE_MARGIN:.1%} on {clear.sum()} of "
        f"{len(gain)} datasets, where we ask for half: {_percents(100 * gain)}."
    )
    return Claim(item, text, bool(clear.mean() >= 0.5), evidence)


def _reaches_optimum(runs: pd.DataFrame) -> Claim:
    item, text = "GOA abstract", "GOA-LS finds the optimal clustering."
    cells = published("goa_table03").query("algorithm == @PROPOSED and statistic == 'best'")
    cells = cells[~cells["dataset"].isin(RANDOM_DRAWS)]
    groups = cells.groupby(standing(cells), sort=False)["dataset"]
    places = (f"{word} on {listed(map(title, names))}" for word, names in groups)
    bound = f"printed best: {'; '.join(places)}"
    if runs.empty:
        return Claim(item, text, None, NO_RUNS, bound)
    gap = gaps(runs).groupby(runs["dataset"], sort=False).min()
    missed = gap[gap > NEGLIGIBLE]
    evidence = (
        f"Our best run is within {NEGLIGIBLE}% of the best known value on "
        f"{len(gap) - len(missed)} of {len(gap)} datasets. Farther above it: {_percents(missed)}."
    )
    return Claim(item, text, missed.empty, evidence, bound)


def _escapes(runs: pd.DataFrame) -> Claim:
    item, text = "GOA abstract", "The swarm keeps GOA-LS out of local minima."
    if runs.empty:
        return Claim(item, text, None, NO_RUNS)
    stuck = gaps(runs) > 100 * OBJECTIVE_MARGIN
    counts = runs.loc[stuck, "dataset"].value_counts(sort=False)
    where = listed(f"{count} on {title(name)}" for name, count in counts.items())
    evidence = (
        f"Of {len(runs)} runs, those over {OBJECTIVE_MARGIN:.1%} above the best known: {where}."
    )
    return Claim(item, text, not stuck.any(), evidence)


def _rivals_standing(cells: pd.DataFrame) -> str:
    """How the printed bests that beat GOA-LS's stand to the bound."""
    best = cells[cells["statistic"] == "best"]
    ahead = best[best["value"] < best["dataset"].map(printed_grid("best")[PROPOSED])]
    return f"the printed values that beat it: {tally(standing(ahead))}" if len(ahead) else NO_BOUND


def _attainable(cells: pd.DataFrame) -> Claim:
    below = cells[standing(cells) == IMPOSSIBLE]
    values = listed(
        f"{plain_label(row.algorithm)} {row.statistic} on {title(row.dataset)} ({row.printed})"
        for row in below.itertuples()
    )
    return Claim(
        ITEM,
        "Every printed value on the real datasets can be reached on the standard data.",
        below.empty,
        f"Below the proved bound: {values}." + BELOW_BOUND * (len(below) > 0),
        IMPOSSIBLE if len(below) else NO_BOUND,
    )


def _averages_fit(cells: pd.DataFrame) -> list[Claim]:
    """Best and worst confine an average, after allowing for the printed digits."""
    runs = published("goa_table02").set_index("parameter").loc["runs", "value"]
    outside, unreachable = [], []
    for (dataset, algorithm), group in cells.groupby(["dataset", "algorithm"], sort=False):
        texts = group.set_index("statistic")["printed"]
        average, best, worst = map(Printed.read, texts[["average", "best", "worst"]])
        who = f"{plain_label(algorithm)} on {title(dataset)} averages {texts['average']}"
        lowest = ((runs - 1) * best.low + worst.low) / runs
        highest = (best.high + (runs - 1) * worst.high) / runs
        if average.high < best.low or average.low > worst.high:
            outside.append(f"{who}, with best {texts['best']} and worst {texts['worst']}")
        elif average.high < lowest or average.low > highest:
            unreachable.append(f"{who}, where they allow {lowest:.3f} to {highest:.3f}")
    texts = (
        "Each printed average lies between its best and its worst.",
        f"Each average that does can come from {runs:.0f} runs with that best and worst.",
    )
    return [
        Claim(ITEM, text, not faults, f"Exceptions: {listed(faults)}.")
        for text, faults in zip(texts, (outside, unreachable), strict=True)
    ]


def _ega_is_not_kmeans(cells: pd.DataFrame) -> Claim:
    same = []
    for row in cells.query("algorithm == 'ega' and statistic == 'worst'").itertuples():
        if row.dataset not in RANDOM_DRAWS:
            data, printed = load_dataset(row.dataset), Printed.read(row.printed)
            kmeans = solve(data.X, data.k, "kmeans", agents=KMEANS_STARTS).objective
            if printed.low <= kmeans < printed.high:
                same.append(f"{title(row.dataset)} ({row.printed})")
    return Claim(
        ITEM,
        "EGA's printed worst values differ from the best that plain k-means finds.",
        not same,
        f"They equal the best of {KMEANS_STARTS} k-means starts, to the last digit, on "
        f"{listed(same)}. EGA starts from k-means, so a run may have found nothing better.",
    )


def _percents(values: pd.Series) -> str:
    return listed(f"{title(name)} {value:.2f}%" for name, value in values.items())
