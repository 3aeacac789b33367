"""SSO Tables 10 and 11: the algorithms' parameters, and the CPU time that they take."""

import platform
import re
from pathlib import Path

import pandas as pd

from swarmclust.experiment.grid import Method
from swarmclust.papers import sso
from swarmclust.report.study import Study
from swarmclust.report.verdicts import MISSED, REPRODUCED

NO_PARAMETER = "not a parameter"
KEYWORDS = {  # Table 10's names, and ours. Its α, β, γ and δ are random draws.
    **dict.fromkeys(("No. of spiders", "Population", "No. of bees", "No. of ants"), "agents"),
    "No. of iterations": "iterations",
    "TP": "tp",
    "Min and max inertia": "inertia",
    "Acceleration factor (c1)": "cognitive",
    "Acceleration factor (c2)": "social",
    "Vmin": "max_velocity",
    "Vmax": "max_velocity",
    "Probability for max trial": "greed",
    "Local search probability": "change_rate",
    "Evaporation rate": "evaporation",
}
TIMED = ["sso", "issokc", "ilssokc"]


def table10() -> pd.DataFrame:
    """Each printed parameter beside the code's. A range of iterations is read as its upper end."""
    rows = []
    for row in sso.printed(10).itertuples():
        ours, keyword, word = None, KEYWORDS.get(row.parameter), NO_PARAMETER
        if keyword:
            value = Method(row.algorithm, "sso-paper").parameters()[keyword]
            ours = "−" * (row.parameter == "Vmin") + f"{value:g}"
            word = REPRODUCED if ours == row.printed.strip("[]").split(", ")[-1] else MISSED
        rows.append((row.algorithm, row.parameter, keyword, row.printed, ours, word))
    columns = ["algorithm", "parameter", "keyword", "paper", "ours", "verdict"]
    return pd.DataFrame(rows, columns=columns)


def unprinted_parameters() -> pd.DataFrame:
    """What else the algorithms of Tables 7-9 are run with."""
    given = {(row.algorithm, KEYWORDS.get(row.parameter)) for row in sso.printed(10).itertuples()}
    rows = []
    for name, method in {m.algorithm: m for m in (*sso.TABLE7, *sso.TABLE8, *sso.TABLE9)}.items():
        others = [f"{k} = {v}" for k, v in method.parameters().items() if (name, k) not in given]
        rows += [(name, ", ".join(others))] if others else []
    return pd.DataFrame(rows, columns=["algorithm", "settings"])


def table11(study: Study, name: str) -> pd.DataFrame:
    """The least CPU time over seeds, and its ratio to SSO's at the same number of iterations."""
    methods = [
        Method(algorithm, **{"iterations": count}, variant=str(count))
        for count in sso.CHECKPOINTS
        for algorithm in TIMED  # side by side in time, so that a busy spell slows all three
    ]
    runs = study.run(methods, [name])
    ours = runs.groupby(["algorithm", runs["variant"].astype(int).rename("iterations")]).agg(
        seconds=("cpu_seconds", "min"), sd=("cpu_seconds", "std"), spent=("evaluations", "mean")
    )
    table = sso.printed(11).join(ours, on=["algorithm", "iterations"])
    plain = table[table["algorithm"] == "sso"].set_index("iterations")
    theirs, mine = (table[c] / table["iterations"].map(plain[c]) for c in ("value", "seconds"))
    return table[["algorithm", "iterations"]].assign(
        **{
            "paper (s)": table["printed"],
            "ours (s)": table["seconds"],
            "SD (s)": table["sd"],
            "evaluations": table["spent"].astype(float).round().astype("Int64"),
            "paper's ratio": theirs,
            "our ratio": mine,
            "difference": mine - theirs,
        }
    )


def processor() -> str:
    """This machine's processor. On Linux, `platform` knows only its architecture."""
    path = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", path.read_text()) if path.exists() else None
    return model[1] if model else platform.processor() or platform.machine()
