"""What an algorithm is called, and how it is drawn, in every table and figure."""

from collections.abc import Iterable
from typing import NamedTuple

from swarmclust.algorithms import RECONSTRUCTIONS

DAGGER = "†"
DAGGER_NOTE = f"{DAGGER} marks a reconstruction: our design under the published name."


class Look(NamedTuple):
    color: str
    marker: str
    linestyle: str


# Colors from Okabe and Ito's and Paul Tol's palettes for color-blind readers. Markers and dashes
# tell the algorithms apart in gray.
LOOKS = {
    "kmedian": Look("#000000", "*", "-"),
    "goa-ls": Look("#D55E00", "o", "-"),
    "goa": Look("#E69F00", "o", "--"),
    "ls": Look("#882255", "x", ":"),
    "sso": Look("#0072B2", "s", "-"),
    "ssokc": Look("#56B4E9", "D", ":"),
    "issokc": Look("#332288", "^", "--"),
    "ilssokc": Look("#44AA99", "v", "-."),
    "kmeans": Look("#777777", "X", ":"),
    "pso": Look("#009E73", "P", "--"),
    "kpso": Look("#225522", "<", "-."),
    "k-nm-pso": Look("#999933", ">", ":"),
    "aco": Look("#663333", "h", "-."),
    "abc": Look("#CC79A7", "d", "-"),
    "kabc": Look("#AA3377", "p", "--"),
    "ega": Look("#6699CC", "H", "-."),
    "kga": Look("#225555", "8", ":"),
    "ibco": Look("#CCBB44", "^", "-"),
    "ikibco": Look("#EE6677", "v", "--"),
}
# For users' algorithms. The first five stand apart from those that `compare` runs by default.
_GUESTS = ("#7744AA", "#EE3377", "#33BBEE", "#997700", "#99BB22", "#CC3311", "#009988")
_LOWERCASE = {"kmeans": "k-means", "kmedian": "k-median"}


def plain_label(algorithm: str) -> str:
    """The printed name, as it stands beside a paper's own numbers. A user's keeps its spelling."""
    return _LOWERCASE.get(algorithm, algorithm.upper() if algorithm in LOOKS else algorithm)


def label(algorithm: str, variant: str = "") -> str:
    """The printed name beside our runs, with a dagger on a reconstruction."""
    name = plain_label(algorithm)
    if algorithm.partition("(")[0] in RECONSTRUCTIONS:  # settings may follow, as in pso(agents=9)
        name += DAGGER
    return f"{name} ({variant})" if variant else name


def look(algorithm: str, among: Iterable[str] = ()) -> Look:
    """A built-in algorithm's fixed color, marker and dashes. Users' take turns `among` them."""
    code = sum(other < algorithm for other in set(among) - LOOKS.keys())
    guest = Look(_GUESTS[code % 7], "D^v<>"[code % 5], ("-", "--", "-.")[code % 3])
    return LOOKS.get(algorithm, guest)
