"""The runs behind SSO Figures 4 and 5: over values of TP, and past the usual end."""

import pandas as pd

from swarmclust.algorithms.sso import SocialSpider
from swarmclust.papers import sso
from swarmclust.report.study import Study
from swarmclust.runs import Method

TP = [step / 10 for step in range(11)]
USUAL, LONG = SocialSpider.iterations, 1000


def tp_runs(study: Study, name: str) -> pd.DataFrame:
    methods = [Method("sso", settings={"tp": tp}, variant=str(tp)) for tp in TP]
    runs = study.run(methods, [name], metrics=True)
    return runs.assign(tp=runs["variant"].astype(float))


def tp_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Figure 4 in numbers."""
    table = runs.groupby("tp").agg(
        {of: ["mean", "std", "min", "max"] for of in ("accuracy", "sicd")}
    )
    statistics = ("average", "SD", "lowest", "highest")
    table.columns = [f"{s} {of}" for of in ("accuracy", "SICD") for s in statistics]
    return table.reset_index(names="TP")


def long_runs(study: Study, name: str) -> pd.DataFrame:
    """Runs of `LONG` iterations, with the SICD that each had at the `USUAL` end and at its own."""
    runs = study.run([Method("sso", settings={"iterations": LONG})], [name])
    usual, final = (sso.sicd_after(runs, count, study.budget) for count in (USUAL, LONG))
    return runs.assign(usual=usual, final=final, fall=100 * (1 - final / usual))


def long_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Figure 5 in numbers."""
    names = {"usual": f"SICD after {USUAL}", "final": f"SICD after {LONG}", "fall": "fall %"}
    return runs[["seed", *names, "evaluations"]].rename(columns=names)
