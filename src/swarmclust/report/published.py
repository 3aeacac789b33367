"""The papers' printed numbers, from `data/published/`."""

import pandas as pd

from swarmclust.checks import Array
from swarmclust.files import DATA

CENTER_TABLES = {"iris": 4, "wine": 5, "art1": 6, "art2": 7, "thyroid": 8, "cmc": 9, "glass": 10}


def published(item: str) -> pd.DataFrame:
    """One row per printed cell of an item such as "goa_table03".

    `printed` is the text as it stands in the paper; `value` is its number, if it is one.
    """
    table = pd.read_csv(
        DATA / "published" / f"{item}.csv", dtype={"printed": str}, keep_default_na=False
    )
    plain = table["printed"].str.replace("−", "-").str.replace(r",(?=\d{3})", "", regex=True)
    return table.assign(value=pd.to_numeric(plain, errors="coerce").astype(float))


def published_centers(dataset: str) -> Array:
    """The GOA paper's best centers on a dataset (Tables 4-10): (k, features)."""
    table = published(f"goa_table{CENTER_TABLES[dataset]:02}")
    return table.pivot(index="center", columns="feature", values="value").to_numpy()
