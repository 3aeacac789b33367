"""The tidy table of all runs, `figures/runs.csv`: one row per run, centers included."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

FORMAT = 1
IDENTITY = ["dataset", "checksum", "k", "algorithm", "settings", "seed"]
CHECKSUM_DIGITS = 12


def tidy(runs: pd.DataFrame) -> pd.DataFrame:
    """The columns of `run_grid` that are stored, with the arrays as JSON text."""
    return runs[[*IDENTITY, "objective", "fitness", "evaluations"]].assign(
        format=FORMAT,
        checksum=runs["checksum"].str[:CHECKSUM_DIGITS],
        cpu_seconds=runs["cpu_seconds"].round(4),
        centers=[_compact(centers.tolist()) for centers in runs["centers"]],
        reassigned=runs["reassigned"].map(_compact),
        parameters=runs["parameters"],
    )


def read_runs(path: str | Path) -> pd.DataFrame:
    """Open a stored run table, with `centers` as arrays and `reassigned` as (row, label) pairs."""
    table = _read_text(Path(path))
    return table.assign(
        centers=[np.array(json.loads(text)) for text in table["centers"]],
        reassigned=table["reassigned"].map(json.loads),
    )


def merged(path: Path, parts: dict[str, Path]) -> str:
    """The table at `path`, as CSV, with the runs of each notebook in `parts` replaced."""
    tables = [_read_text(part).assign(notebooks=name) for name, part in parts.items()]
    if path.exists():
        old = _read_text(path)
        old = old.assign(notebooks=old["notebooks"].str.split()).explode("notebooks")
        tables.append(old[~old["notebooks"].isin(parts)])
    table = pd.concat(tables, ignore_index=True)
    table = table.drop_duplicates([*IDENTITY, "notebooks"])
    users = table.sort_values("notebooks").groupby(IDENTITY)["notebooks"].agg(" ".join)
    table = table.drop_duplicates(IDENTITY).sort_values(IDENTITY).assign(notebooks=users.to_numpy())
    return table.to_csv(index=False, lineterminator="\n")  # its text was made safe when first saved


def _read_text(path: Path) -> pd.DataFrame:
    text = dict.fromkeys(("dataset", "checksum", "algorithm"), str)
    exact = dict.fromkeys(("objective", "fitness"), _number)  # pandas 2 can miss the last digit
    table = pd.read_csv(path, dtype=text, converters=exact, keep_default_na=False)
    if "format" not in table or (table["format"] != FORMAT).any():
        raise ValueError(
            f"{path} is not a run table of format {FORMAT}, the one this version reads."
        )
    return table


def _number(text: str) -> float:
    return float(text or "nan")


def _compact(values: list[list[float]]) -> str:
    return json.dumps(values, separators=(",", ":"))
