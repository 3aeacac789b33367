"""The benchmark datasets, each with its credit and checksum."""

import hashlib
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmclust.checks import Array, check_data, check_name
from swarmclust.files import DATA

VOWEL_URL = (
    "https://raw.githubusercontent.com/Suhaditya-C/"
    "Comparison-of-Classification-Models-developed-from-scratch/"
    "5c870aa3a332a99b37e331dc53f46c297eb06be7/Vowel.csv"
)
VOWEL_SHA256 = "022a763fecaf711b607a30ad98d2298e64229f73be6cf52bb2fff30b306a3b15"
DOWNLOAD_SECONDS = 5


class Source(NamedTuple):
    title: str
    file: str
    credit: str


SOURCES = {
    "iris": Source("Iris", "iris_uci.csv", "Fisher 1936, UCI's copy, doi:10.24432/C56C76"),
    "iris-fisher": Source("Iris (Fisher)", "iris_fisher.csv", "Fisher 1936, as he printed it"),
    "wine": Source("Wine", "wine.csv", "Forina et al.; Aeberhard, doi:10.24432/C5PC7J"),
    "thyroid": Source("Thyroid", "thyroid.csv", "Coomans 1983, doi:10.24432/C5D010"),
    "cmc": Source("CMC", "cmc.csv", "Lim, doi:10.24432/C59W2D, via KEEL"),
    "glass": Source("Glass", "glass.csv", "German; Spiehler, doi:10.24432/C5WW2P"),
    "cancer": Source("Cancer", "cancer.csv", "Wolberg and Mangasarian 1990, doi:10.24432/C5HP4Z"),
    "ruspini": Source("Ruspini", "ruspini.csv", "Ruspini 1970"),
    "vowel": Source("Vowel", "Vowel.csv", "Pal and Dutta Majumder 1977"),
    "seeds": Source("Seeds", "seeds.csv", "Charytanowicz et al. 2010, doi:10.24432/C5H30K"),
    "haberman": Source("Haberman", "haberman.csv", "Haberman 1976, doi:10.24432/C5XK51"),
    "ecoli": Source("Ecoli", "ecoli.csv", "Nakai 1996, doi:10.24432/C5388M"),
    "balance": Source("Balance", "balance.csv", "Siegler 1976, doi:10.24432/C5488X"),
    "heart": Source("Heart", "heart.csv", "Statlog (Heart), doi:10.24432/C57303"),
    "wdbc": Source("WDBC", "wdbc.csv", "Wolberg et al. 1993, doi:10.24432/C5DW2B"),
    "art1": Source("Art1", "art1.csv", "Our draw from El-Shorbagy and Ayoub 2021, Eq. 14"),
    "art2": Source("Art2", "art2.csv", "Our draw from El-Shorbagy and Ayoub 2021, Section 5"),
}


class DatasetUnavailable(FileNotFoundError):
    """Vowel, which we may not redistribute, could be neither found nor downloaded."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows to cluster, with their classes where they have any."""

    name: str
    X: Array  # (rows, features), read-only
    labels: NDArray[Any] | None  # (rows,)
    k: int
    features: tuple[str, ...] = ()
    credit: str = ""

    @property
    def checksum(self) -> str:
        return checksum(self.X)


def checksum(X: Array) -> str:
    """SHA-256 of the shape and the float64 values, so it does not depend on a file's spelling."""
    digest = hashlib.sha256(f"{X.shape[0]}x{X.shape[1]}".encode())
    digest.update(np.ascontiguousarray(X + 0.0, dtype="<f8").data)  # -0.0 counts as 0.0
    return digest.hexdigest()


def title(name: str) -> str:
    """A dataset's name as tables and figures print it."""
    return SOURCES[name].title if name in SOURCES else name


def load_dataset(name: str) -> Dataset:
    """Load a benchmark dataset, unscaled. `k` is its number of classes; `labels` count from 0.

    >>> seeds = load_dataset("seeds")
    >>> seeds.X.shape, seeds.k
    ((210, 7), 3)
    """
    check_name("dataset", name, SOURCES)
    source = SOURCES[name]
    path, label_column = (_vowel_file(), 0) if name == "vowel" else (DATA / source.file, -1)
    cells = np.loadtxt(path, dtype=str, delimiter=",", encoding="utf-8")
    classes, labels = np.unique(cells[1:, label_column], return_inverse=True)
    cells = np.delete(cells, label_column, axis=1)
    X = check_data(cells[1:].astype(float))
    return Dataset(name, X, labels, len(classes), tuple(cells[0].tolist()), source.credit)


def _vowel_file() -> Path:
    with warnings.catch_warnings():  # in Jupyter, tqdm would warn of widgets that we never use
        warnings.filterwarnings("ignore", "IProgress not found")
        import pooch  # slow to import, and only Vowel needs it

    advice = f"Save {VOWEL_URL} in a folder, and set SWARMCLUST_DATA to that folder."
    if (folder := os.environ.get("SWARMCLUST_DATA")) is not None:
        path = Path(folder).expanduser() / "Vowel.csv"
        if not path.is_file():
            raise DatasetUnavailable(
                f"Vowel is not available: no Vowel.csv in SWARMCLUST_DATA. {advice}"
            )
        if pooch.file_hash(str(path)) != VOWEL_SHA256:
            raise DatasetUnavailable(
                f"Vowel is not available: the Vowel.csv in SWARMCLUST_DATA has the wrong sha256. "
                f"{advice}"
            )
        return path
    pooch.get_logger().setLevel("WARNING")  # its notice would put a local path in a notebook
    try:
        saved = pooch.retrieve(
            VOWEL_URL,
            known_hash=f"sha256:{VOWEL_SHA256}",
            fname="Vowel.csv",
            path=pooch.os_cache("swarmclust"),
            downloader=pooch.HTTPDownloader(timeout=DOWNLOAD_SECONDS),
        )
    except (OSError, ValueError) as error:  # pooch raises ValueError for a wrong hash
        cause = "had the wrong sha256" if type(error) is ValueError else "failed"
        raise DatasetUnavailable(
            f"Vowel is not available: its download {cause}. {advice}"
        ) from error
    return Path(saved)
