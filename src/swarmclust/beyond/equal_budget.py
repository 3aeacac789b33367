"""Every algorithm with the same number of evaluations."""

import pandas as pd

from swarmclust.algorithms import ALGORITHMS
from swarmclust.beyond.gaps import by_dataset, with_gaps
from swarmclust.experiment.grid import Method
from swarmclust.report.names import label
from swarmclust.report.study import Study
from swarmclust.report.verdicts import NEGLIGIBLE
from swarmclust.stats import ALPHA, Friedman, friedman

PROPOSED = ("kmedian", "goa", "goa-ls", "ls", "sso", "ssokc", "issokc", "ilssokc")
# One start of k-means would leave nearly all of its budget unspent.
SETTINGS = {"kmeans": {"agents": 20, "restart": True}}


def runs(study: Study) -> pd.DataFrame:
    cap = {"max_evaluations": study.settings["evaluations"]}
    methods = [Method(name, **cap | SETTINGS.get(name, {})) for name in ALGORITHMS]
    found = with_gaps(study.run(methods))
    return found.assign(reached=100.0 * (found["gap"] <= NEGLIGIBLE))


def short_runs(study: Study) -> pd.DataFrame:
    """One very short run of each algorithm on the first dataset, which any machine can repeat."""
    methods = [Method(name, **{"max_evaluations": 400}) for name in ALGORITHMS]
    return study.run(methods, list(study.data)[:1], seeds=[0])


def table(study: Study, runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """The mean of "gap" or "reached" on each dataset and over all, best first."""
    spent = runs.groupby("method")["evaluations"].mean().round().astype(int)
    table = by_dataset(runs, column, study.names).assign(evaluations=spent)
    return table.sort_values("all", ascending=column == "gap", kind="stable").reset_index()


def ranks(runs: pd.DataFrame) -> Friedman | None:
    """Friedman's test on each dataset's mean objective, unless there is only one dataset."""
    means = runs.pivot_table("objective", "dataset", "algorithm", sort=False)
    return friedman(means) if len(means) > 1 else None


def findings(runs: pd.DataFrame, test: Friedman | None) -> tuple[str, str]:
    """A few words on which is best, and Markdown on where the papers' own algorithms stand."""
    reached = runs.groupby("algorithm", sort=False)["reached"].mean()
    order = (-reached if test is None else test.ranks).rank(method="min").astype(int)
    leaders = order.sort_values(kind="stable").index[:4]
    text = ", ".join(
        f"{label(name)} is number {order[name]} ({reached[name]:.0f}%)"
        for name in dict.fromkeys([*leaders, "goa-ls", "sso", "ilssokc"])
    )
    text = (
        f"Of {len(order)} algorithms, with the share of runs that come within {NEGLIGIBLE}% of "
        f"the best known value: {text}."
    )
    if test is not None:
        differ = "differ" if test.pvalue < ALPHA else "are not shown to differ"
        text += f" By Friedman's test they {differ} (p = {test.pvalue:.2g})."
    tied = int((order == 1).sum())
    return f"{tied} tie for first place" if tied > 1 else f"{label(leaders[0])} ranks first", text
