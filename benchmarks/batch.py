"""Time `swarmclust reproduce` from an empty cache and again, and print a Markdown table.

    python benchmarks/batch.py [quick] [paper]

It also rewrites those profiles' rows of notebooks/usual_seconds.csv, from which the batch tells
its time left. `--from DIR PROFILE` does only that, for a whole batch that has just run into DIR.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import pandas as pd
from joblib import cpu_count

from swarmclust.files import NOTEBOOKS
from swarmclust.report.page import read_record
from swarmclust.reproduce.forecast import USUAL


def timed(profile: str, out: Path) -> float:
    command = [sys.executable, "-c", "from swarmclust.cli import main; main()", "reproduce"]
    began = monotonic()
    subprocess.run([*command, "--profile", profile, "--out", out], check=True, stdout=sys.stderr)
    return monotonic() - began


def keep_usual_seconds(out: Path, profile: str) -> None:
    rows = pd.read_csv(NOTEBOOKS / USUAL).query("profile != @profile").to_numpy().tolist()
    for name, seconds in json.loads((out / ".cache" / "seconds.json").read_bytes()).items():
        seeds = read_record(out / "figures", name)["parameters"].get("seeds", 1)
        rows.append([name, profile, seeds, round(seconds, 1)])
    table = pd.DataFrame(rows, columns=["notebook", "profile", "seeds", "seconds"])
    table.sort_values(["profile", "notebook"]).to_csv(NOTEBOOKS / USUAL, index=False)


def main(profiles: list[str]) -> None:
    lines = [f"| Profile, on {cpu_count()} cores | From an empty cache | Again |", "|---|---|---|"]
    for profile in profiles:
        with TemporaryDirectory() as folder:
            first = timed(profile, Path(folder))
            keep_usual_seconds(Path(folder), profile)
            lines.append(f"| `{profile}` | {first:.0f} s | {timed(profile, Path(folder)):.0f} s |")
    print("\n".join(lines))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--from"]:
        keep_usual_seconds(Path(sys.argv[2]), sys.argv[3])
    else:
        main(sys.argv[1:] or ["quick"])
