"""How many verdicts change on other seeds, and how often the rule objects to our own runs.

    swarmclust reproduce --profile paper --first-seed 1000 --only '[gs][os][ao]_*' --out build/other
    python benchmarks/other_seeds.py build/other

It sets that run against the committed one, and writes figures/other_seeds.csv.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from swarmclust.experiment import catalogue
from swarmclust.files import HOME
from swarmclust.report.page import read_record
from swarmclust.report.verdicts import BETTER, PRINTED_RUNS, WORSE, judge
from swarmclust.run_table import read_runs

NOTEBOOKS = [name for name in catalogue.paths() if name.startswith(("goa", "sso"))]
STATISTICS = {"average": np.mean, "best": np.min, "worst": np.max}
FIXED = ("impossible", "not comparable")  # verdicts that no seed can change


def verdicts(folder: Path) -> pd.DataFrame:
    """The verdict on each claim, and on each printed value that is judged by our runs."""
    rows = []
    for name in NOTEBOOKS:
        record = read_record(folder, name)
        if not record.get("finished"):
            sys.exit(f"{name} has not run in {folder}.")
        for claim in record["claims"]:
            if claim["kind"] != "erratum":
                what = f"{claim['claim']} (Reading: {claim['reading']}.)"
                rows.append((f"{claim['kind']} claim", claim["item"], what, claim["verdict"]))
        for item, values in record["values"].items():
            for value in values:
                parts = [value.get(key) for key in ("dataset", "algorithm", "metric", "detail")]
                if value["verdict"] not in FIXED:
                    what = ", ".join(filter(None, parts))
                    rows.append((value["statistic"], item, what, value["verdict"]))
    return pd.DataFrame(rows, columns=["kind", "item", "what", "verdict"])


def objections(ours: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Judge our runs against each ten of the other runs, as if a paper had printed those."""
    cell = ["dataset", "checksum", "algorithm", "settings"]
    theirs = dict(list(other.sort_values("seed").groupby(cell)["objective"]))
    rows = []
    for key, sample in ours.groupby(cell)["objective"]:
        if key not in theirs or len(sample) < 30:
            continue
        for ten in theirs[key].to_numpy().reshape(-1, PRINTED_RUNS):
            for statistic, of in STATISTICS.items():
                found = judge(np.sort(sample), statistic, f"{of(ten):.4f}", "sicd")
                rows.append((statistic, found.verdict in (BETTER, WORSE)))
    return pd.DataFrame(rows, columns=["statistic", "objects"])


def main(out: Path) -> None:
    committed, other = HOME / "figures", out / "figures"
    again = verdicts(other).rename(columns={"verdict": "on other seeds"})
    table = verdicts(committed).merge(again, validate="one_to_one")
    table.to_csv(committed / "other_seeds.csv", index=False, lineterminator="\n")

    changed = table["verdict"] != table["on other seeds"]
    print("| Verdicts on | Judged | Changed |\n|---|--:|--:|")
    for kind, group in changed.groupby(table["kind"]):
        print(f"| {kind}s | {len(group)} | {group.sum()} |")

    tests = objections(read_runs(committed / "runs.csv"), read_runs(other / "runs.csv"))
    print("\n| Ten runs of our own, as | Tests | The rule objects |\n|---|--:|--:|")
    for statistic, group in tests.groupby("statistic")["objects"]:
        print(f"| {statistic} | {len(group)} | {group.mean():.1%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
