"""The SSO paper's claims, tested on our runs, item by item and all together for the audit.

A claim is judged on the datasets for which the paper makes it, and by averages over seeds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import hypot

import pandas as pd

from swarmclust.algorithms.operators import KMEANS_STEPS
from swarmclust.bounds.certificate import bundled
from swarmclust.datasets import load_dataset, title
from swarmclust.experiment.grid import Method
from swarmclust.metrics import METRICS
from swarmclust.papers import sso, sso_colony, sso_protocols, sso_settings
from swarmclust.papers import sso_consistency as in_print
from swarmclust.papers.claims import NO_RUNS, Claim
from swarmclust.report.formats import show
from swarmclust.report.names import label
from swarmclust.report.study import Study, tally
from swarmclust.report.verdicts import MISSED, NEGLIGIBLE, OBJECTIVE_MARGIN, TIE_TOLERANCE, verdict

COLUMNS = [
    *("item", "dataset", "algorithm", "statistic", "paper", "ours"),
    *("difference", "difference %", "verdict", "bound", "paper vs bound"),
]


def objective_rows(study: Study) -> pd.DataFrame:
    """One row for each SICD that the paper prints on the study's datasets."""
    steps = sso.table3(study, sso.covered(3))
    tables = {
        2: sso.table2(study, names=sso.covered(2)).query("statistic == 'sicd'"),
        3: steps.assign(statistic=[f"best, {count} iterations" for count in steps["iterations"]]),
        5: sso.table5(study, sso.covered(5)).query("statistic == 'sicd'"),
        7: sso.comparison(study, 7, sso.TABLE7, sso.covered(7)),
        9: sso.comparison(study, 9, sso.TABLE9, sso.covered(9)),
    }
    if "ruspini" in study.names:
        table = sso_protocols.table6(sso_protocols.runs(study, "ruspini"), "ruspini")
        statistic = table["statistic"] + ", " + table["protocol"]
        tables[6] = table.assign(algorithm="sso", statistic=statistic)
    rows = pd.concat([tables[n].assign(item=f"SSO Table {n}") for n in sorted(tables)])
    rows = rows.loc[rows["paper"] != "NA", COLUMNS].replace({"statistic": {"sicd": "best"}})
    return rows.astype({"ours": float}).reset_index(drop=True)


def claims(study: Study) -> list[Claim]:
    """Every claim that numbers can test, in the order of the paper's items."""
    return [
        *table1(),
        *table2(study),
        *table3(study),
        *table4(study),
        *table5(),
        *table6(sso_protocols.runs(study, "ruspini")),
        *table7(study),
        *table8(study),
        *table9(study),
        *table11(sso_settings.table11(study, "vowel"), "vowel"),
        in_print.mating_range(sso_colony.Snapshot.take(load_dataset(sso_colony.DATASET))),
        *figure4(sso.tp_runs(study, "vowel")),
        *figure5(sso.long_runs(study, "wine")),
    ]


def table1() -> list[Claim]:
    return [in_print.glass_attributes(), in_print.all_reported()]


def table2(study: Study) -> list[Claim]:
    item, names = "SSO Table 2", sso.covered(2)
    short = Method("sso", **{"iterations": 50}, variant="50 iterations")
    runs = study.run([*sso.SSO, short], names, metrics=True)
    rising = [
        leads(item, f"More iterations raise SSO's {METRICS[metric]}.", runs, names, metric, ["SSO"])
        for metric in ("accuracy", "cosine", "f_measure")
    ]
    by_sicd = runs[runs["variant"] == ""].groupby("dataset")["objective"]
    by_eq13 = study.run([Method("sso", **{"fitness": "mean_cluster"})], names)
    alike, unstuck = {}, {}
    for name, values in by_sicd:
        other = by_eq13.loc[by_eq13["dataset"] == name, "objective"].mean()
        as_good = verdict(other, values.mean()) != MISSED
        alike[name] = as_good, f"{show(other)} against {show(values.mean())}"
        close = values <= bundled(name).upper * (1 + OBJECTIVE_MARGIN)
        unstuck[name] = close.all(), f"{close.sum()} of {len(close)}"
    worst = max((values.max() / bundled(name).lower - 1 for name, values in by_sicd), default=None)
    escapes = everywhere(
        "SSO Abstract",
        "SSO does not get stuck in local optima.",
        f"Runs that end within {OBJECTIVE_MARGIN:.1%} of the best known SICD",
        unstuck,
        names,
    )
    return [
        *rising,
        escapes
        if worst is None
        else replace(escapes, bound=f"runs end up to {worst:.1%} above it"),
        everywhere(
            "SSO Section 4",
            "Lowering Eq. 13, the stated fitness, is as good as lowering the reported SICD.",
            "Average SICD with Eq. 13 as the fitness, and with SICD",
            alike,
            names,
        ),
        in_print.attainable(2),
    ]


def table3(study: Study) -> list[Claim]:
    cases = {}
    for name, runs in study.run(sso.SSO, sso.covered(3)).groupby("dataset"):
        means = pd.Series([sso.sicd_after(runs, n, study.budget).mean() for n in sso.CHECKPOINTS])
        falls = means.diff().dropna() < 0  # a best so far cannot rise, but it can stall
        span = f"{show(means.iloc[0])} to {show(means.iloc[-1])}"
        cases[name] = falls.all(), f"{span}, falling in {falls.sum()} of {len(falls)} steps"
    text = "The SICD falls from each checkpoint to the next."
    falling = everywhere("SSO Table 3", text, "Average SICD", cases, sso.covered(3))
    return [falling, in_print.attainable(3)]


def table4(study: Study) -> list[Claim]:
    names = sso.covered(4)
    runs, text = study.run(sso.DISTANCES, names, metrics=True), "Euclidean distance gives SSO an {}"
    text += " at least as high as Manhattan distance does."
    return [
        leads("SSO Table 4", text.format(METRICS[metric]), runs, names, metric, ["SSO"], ties=True)
        for metric in ("accuracy", "cosine")
    ]


def table5() -> list[Claim]:
    return [in_print.average_is_share(), in_print.attainable(5)]


def table6(runs: pd.DataFrame) -> list[Claim]:
    item, folds = "SSO Table 6", sso_protocols.CROSS_VALIDATION
    paper = sso.printed(6).query("metric == 'sicd' and statistic == 'average'")["value"]
    allowed, cases = paper.max() / paper.min() - 1, {}
    for name, group in runs.groupby("dataset"):
        means = group.groupby("protocol")["sicd"].mean()
        spread = means.max() / means.min() - 1
        cases[name] = spread <= allowed, f"{spread:.2%}, where the paper's differ by {allowed:.2%}"
    names, text = list(cases) or ["ruspini"], "The three protocols give about the same SICD."
    runs, better = runs.assign(method=runs["protocol"]), "Cross-validation gives the best {}."
    within, between = (
        leads(item, better.format(METRICS[metric]), runs, names, metric, [folds])
        for metric in ("sicd", "inter_cluster")
    )
    uneven = " We fit it on nine folds and score all rows, which counts against it."
    return [
        everywhere(item, text, "Largest difference between their averages", cases, names),
        replace(within, evidence=within.evidence + uneven * bool(cases)),
        between,
        in_print.attainable(6),
    ]


def table7(study: Study) -> list[Claim]:
    names = sso.covered(7)
    runs = study.run(sso.TABLE7, names)
    text = "SSO has the lowest SICD on every dataset, against k-means, PSO, IBCO and ACO."
    steps = runs.query("algorithm == 'kmeans'")["history"].map(len) - 1
    known = len(steps) and KMEANS_STEPS * study.budget > 30  # or else the budget ends every run
    return [
        _lowest(7, "SSO Table 7", text, runs, ["sso"]),
        Claim(
            "SSO Section 5.3",
            "k-means mostly converges within 30 iterations.",
            bool((steps <= 30).mean() > 0.5) if known else None,
            f"{(steps <= 30).sum()} of {len(steps)} runs do; the longest takes {steps.max()}."
            if known
            else "No runs that may take longer.",
        ),
        in_print.lowest_in_print(7, "sso"),
        in_print.attainable(7),
    ]


def table8(study: Study) -> list[Claim]:
    item, names = "SSO Table 8", sso.covered(8)
    runs = study.run(sso.TABLE8, names, metrics=True)
    pair = runs[runs["algorithm"].isin(["ssokc", "kmeans"])]
    best = "No algorithm is more accurate than SSOKC on any dataset."
    ends = "SSOKC, though it ends on a k-means result, is more accurate than k-means' best on Wine."
    pair = pair.loc[pair.groupby(["dataset", "algorithm"])["objective"].idxmin()]
    ending = leads(item, ends, pair, ["wine"], "accuracy", ["SSOKC"], of="Best run")
    return [
        leads(item, best, runs, names, "accuracy", ["SSOKC"], ties=True),
        ending,
        in_print.whole_errors(),
    ]


def table9(study: Study) -> list[Claim]:
    names = sso.covered(9)
    runs = study.run(sso.TABLE9, names)
    pair = study.run(sso.methods("ilssokc", "sso"), names, metrics=True)
    best = "None of the five other hybrids has a lower SICD than ILSSOKC."
    either = "None of the four earlier hybrids has a lower SICD than both ISSOKC and ILSSOKC."
    gain = "Adding k-means, as ILSSOKC does, improves SSO's {}."
    return [
        _lowest(9, "SSO Table 9", best, runs, ["ilssokc"]),
        _lowest(9, "SSO Abstract", either, runs, ["issokc", "ilssokc"]),
        *(
            leads("SSO Conclusion", gain.format(METRICS[metric]), pair, names, metric, ["ILSSOKC"])
            for metric in ("sicd", "accuracy", "cosine", "inter_cluster")
        ),
        in_print.lowest_in_print(9, "ilssokc"),
        in_print.attainable(9),
    ]


def table11(table: pd.DataFrame, name: str) -> list[Claim]:
    """From `sso_settings.table11` on the dataset `name`."""
    ratios = table.groupby("algorithm")[["our ratio", "paper's ratio"]].mean().drop("sso")
    times = table.pivot(index="iterations", columns="algorithm", values="ours (s)").dropna()
    text = "ISSOKC takes more CPU time than SSO and ILSSOKC."
    if times.empty:
        return [Claim("SSO Table 11", text, None, NO_RUNS)]
    slowest = times.idxmax(axis=1) == "issokc"
    shares = [
        f"{label(a)} {ours:.2f} (paper: {paper:.2f})" for a, ours, paper in ratios.itertuples()
    ]
    evidence = (
        f"On {title(name)}, it is the slowest at {slowest.sum()} of {len(slowest)} run lengths. "
        f"Average ratio to SSO's time: {'; '.join(shares)}."
    )
    return [Claim("SSO Table 11", text, bool(slowest.all()), evidence)]


def figure4(runs: pd.DataFrame) -> list[Claim]:
    """From `sso.tp_runs`. "Close to 1" is 0.9 and 1; Section 3 itself rules out 0."""
    low, high = "TP up to 0.7", "TP from 0.9"
    runs = pd.concat(
        [
            runs.query("0 < tp <= 0.7").assign(method=low),
            runs.query("tp >= 0.9").assign(method=high),
        ]
    )
    names = list(runs["dataset"].unique()) or ["vowel"]
    text = "A TP of up to 0.7 gives a better {} than one close to 1."
    return [
        leads("SSO Figure 4", text.format(METRICS[metric]), runs, names, metric, [low])
        for metric in ("accuracy", "sicd")
    ]


def figure5(runs: pd.DataFrame) -> list[Claim]:
    """From `sso.long_runs`."""
    text = f"The SICD stays the same after {sso.USUAL} iterations."
    if runs.empty:
        return [Claim("SSO Figure 5", text, None, NO_RUNS)]
    name, fall = runs["dataset"].iloc[0], runs["fall"]
    evidence = (
        f"On {title(name)}, it falls by {fall.mean():.4f}% on average and {fall.max():.4f}% at "
        f"most in the rest of the run; {(fall > 0).sum()} of {len(fall)} runs still improve."
    )
    gap = f"runs are then {runs['usual'].mean() / bundled(name).lower - 1:.3%} above it on average"
    return [Claim("SSO Figure 5", text, bool(fall.mean() < NEGLIGIBLE), evidence, gap)]


def everywhere(
    item: str, text: str, about: str, cases: Mapping[str, tuple[bool, str]], names: Sequence[str]
) -> Claim:
    """A claim about all of `names`: one counterexample refutes it, and a gap leaves it open."""
    found = [name for name in names if name in cases]
    if not found:
        return Claim(item, text, None, NO_RUNS)
    count = sum(bool(cases[name][0]) for name in found)
    evidence = f"{about}: {'; '.join(f'{title(name)} {cases[name][1]}' for name in found)}."
    if len(names) > 1:
        evidence = f"It holds on {count} of {len(found)} datasets. {evidence}"
    if missing := [title(name) for name in names if name not in cases]:
        evidence += f" No runs on {', '.join(missing)}."
    return Claim(item, text, False if count < len(found) else None if missing else True, evidence)


def leads(
    item: str,
    text: str,
    runs: pd.DataFrame,
    names: Sequence[str],
    metric: str,
    leaders: Sequence[str],
    ties: bool = False,
    of: str = "Average",
) -> Claim:
    """The claim that on each dataset, one of `leaders` has a better average than all the others.

    Its lead must exceed two standard errors; with `ties`, it need only not be behind.
    A run belongs to its `method`, which is its algorithm's label unless `runs` has that column.
    """
    if "method" not in runs:
        runs = runs.assign(method=list(map(label, runs["algorithm"], runs["variant"])))
    column, sign = metric if metric in runs else "objective", -1 if metric == "sicd" else 1
    cases = {}
    for name, group in runs.groupby("dataset"):
        values = group.groupby("method")[column]
        means, errors = values.mean(), values.sem().fillna(0)
        own = (sign * means[list(leaders)]).idxmax()
        rival = (sign * means.drop(list(leaders))).idxmax()
        lead, tie = sign * (means[own] - means[rival]), TIE_TOLERANCE * abs(means[own])
        noise = max(tie, 2 * hypot(errors[own], errors[rival]))
        case = f"{show(means[own])} against {show(means[rival])} for {rival}"
        case += " (within two standard errors)" * bool(tie < abs(lead) <= noise)
        cases[name] = lead >= -tie if ties else lead > noise, case
    return everywhere(item, text, of, cases, names)


def _lowest(table: int, item: str, text: str, runs: pd.DataFrame, leaders: list[str]) -> Claim:
    claim = leads(item, text, runs, sso.covered(table), "sicd", list(map(label, leaders)), True)
    cells = in_print.printed_sicd(table)
    standing = tally(cells.loc[cells["algorithm"].isin(leaders), "standing"])
    return replace(claim, bound=f"its printed values: {standing}")
