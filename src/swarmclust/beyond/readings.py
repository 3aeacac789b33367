"""Each algorithm as printed beside our reading of it, one change at a time."""

import pandas as pd

from swarmclust.algorithms import PRESETS
from swarmclust.beyond.gaps import by_dataset, with_gaps
from swarmclust.experiment.grid import Method
from swarmclust.papers import goa
from swarmclust.report.study import Study
from swarmclust.report.verdicts import NEGLIGIBLE

SSO_CHANGES = {"fitness": "Eq. 13", "distance_scale": "raw vibrations", "attractor": "no memory"}


def grasshoppers(study: Study) -> pd.DataFrame:
    """The swarm alone, with one sweep, with many, from rows; and the local search alone."""
    printed = study.run([goa.proposed(study, literal=True)])
    swarm = printed.assign(algorithm="goa", variant="no local search")
    swarm["objective"] = goa.before_local_search(printed)
    short = {"start": "points", "iterations": max(1, study.settings["goa_iterations"] // 10)}
    others = [
        goa.proposed(study),
        Method("goa-ls", **short, variant="from rows, T/10"),
        Method("ls", variant="no swarm"),
    ]
    return with_gaps(pd.concat([swarm, printed, study.run(others)], ignore_index=True))


def spiders(study: Study) -> pd.DataFrame:
    """Our default, each printed detail restored alone, and all three together."""
    single = [
        Method("sso", **{name: value}, variant=SSO_CHANGES[name])
        for name, value in PRESETS["literal"]["sso"].items()
    ]
    printed = Method("sso", "literal", variant="as printed")
    return with_gaps(study.run([Method("sso"), *single, printed]))


def centers(study: Study) -> pd.DataFrame:
    """The GOA paper's baselines with their centers confined to cluster means, and free."""
    methods = [
        Method(name, **{"centers": kind}, variant=kind)
        for name in PRESETS["goa-paper"]
        for kind in ("mean", "free")
    ]
    return with_gaps(study.run(methods))


def table(study: Study, runs: pd.DataFrame) -> pd.DataFrame:
    """The mean gap on each dataset, and over all of them."""
    return by_dataset(runs, "gap", study.names).reset_index()


def findings(
    goa_runs: pd.DataFrame, sso_runs: pd.DataFrame, center_runs: pd.DataFrame
) -> tuple[str, str]:
    """A few words, and Markdown, on which part does the work."""
    g, s, c = (runs.groupby("variant")["gap"].mean() for runs in (goa_runs, sso_runs, center_runs))
    worst = s[list(SSO_CHANGES.values())].idxmax()
    medians = goa_runs.pivot_table("gap", "dataset", "variant", "median")
    as_good = int((medians["no swarm"] <= medians[""] + NEGLIGIBLE).sum())
    return f"local search alone ties or beats GOA-LS in {as_good} of {len(medians)} medians", (
        "On average over the datasets, in percent above the best known value:\n\n"
        f"- The grasshoppers alone end at {g['no local search']:.2f}; the printed single sweep "
        f"gives {g['as printed']:.2f}, and sweeps until no gain {g['']:.2f}. The local search "
        f"with no swarm, from one random set of rows, gives {g['no swarm']:.2f}; its median run is "
        f"within {NEGLIGIBLE} of GOA-LS's, or better, on {as_good} of {len(medians)} datasets.\n"
        f"- SSO ends at {s['']:.2f} in our reading and at {s['as printed']:.2f} as printed. The "
        f"printed detail that costs most on its own is *{worst}* ({s[worst]:.2f}).\n"
        f"- The GOA paper's baselines end at {c['mean']:.2f} with mean centers, and at "
        f"{c['free']:.2f} with the free centers that its own algorithm has."
    )
