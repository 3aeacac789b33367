"""How papers spell datasets, statistics and the cells of a results table."""

import re

from swarmclust.datasets import SOURCES

# A name fits if it has one of the first words, and nothing but these and the second words.
DATASETS = {
    "iris": ("iris", "fisher plant plants flower flowers"),
    "wine": ("wine", "recognition"),
    "thyroid": ("thyroid newthyroid", "new gland disease"),
    "cmc": ("cmc contraceptive", "method choice"),
    "glass": ("glass", "identification ripley"),
    "cancer": ("cancer wisconsin wbc bcw", "breast original int"),
    "wdbc": ("cancer wisconsin wdbc bcw", "breast diagnostic"),
    "vowel": ("vowel vowels", "indian telugu"),
    "seeds": ("seeds seed", "wheat"),
    "haberman": ("haberman habermans", "survival"),
    "ecoli": ("ecoli coli", "e"),
    "balance": ("balance", "scale"),
    "heart": ("heart", "statlog"),
}
OBJECTIVE = "value objective fitness cost solution sicd"
STATISTICS = {
    "best": ("best min minimum", OBJECTIVE),
    "average": ("average mean avg ave", f"{OBJECTIVE} sd std stdev dev"),
    "median": ("median", OBJECTIVE),
    "worst": ("worst max maximum", OBJECTIVE),
}
HEADINGS = {
    "dataset": ("dataset datasets data problem problems benchmark", "set sets name"),
    "algorithm": ("algorithm algorithms method methods optimizer technique", "name"),
    "statistic": ("statistic statistics stat criterion criteria measure measures metric", ""),
    "printed": ("value printed objective sicd", ""),
}
NO_OBJECTIVE = re.compile(  # headings that stand among the algorithms, but name none
    r"\b(sd|std|stdev|deviation|time|rank|accuracy)\b"
    r"|^(k|n|d|no|p|p value|clusters|classes|features|instances|size)$"
)
MISSING = re.compile(r"[-‐–—−?.…/]*|n[./]?[ar]\.?|nan", re.IGNORECASE)
MARKUP = re.compile(r"\\(textbf|mathbf|bm|bf|underline|emph|textit)|</?[bi]>|[${}]")


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", MARKUP.sub("", text).casefold())


def meanings(text: str, spellings: dict[str, tuple[str, str]]) -> list[str]:
    """The names among `spellings` that a text fits."""
    found = set(words(text))
    return [
        name
        for name, (needed, allowed) in spellings.items()
        if found & set(needed.split()) and found <= {*needed.split(), *allowed.split()}
    ]


def datasets_named(text: str) -> list[str]:
    """The bundled datasets that a name may stand for. Our own names stand for one each.

    >>> datasets_named("Contraceptive Method Choice"), datasets_named("Breast cancer data")
    (['cmc'], ['cancer', 'wdbc'])
    """
    kept = [word for word in words(text) if word not in ("s", "uci", "data", "set", "dataset")]
    ours = [name for name in SOURCES if name.replace("-", "") == "".join(kept)]
    return ours or meanings(" ".join(kept), DATASETS)


def number_in(cell: str) -> str:
    """A cell without its bold, its spread and its marks of significance; "" if it is missing.

    >>> number_in("**96.660** ± 0.02"), number_in("16,292 (1.5)"), number_in("NA")
    ('96.660', '16,292', '')
    """
    plain = MARKUP.sub("", cell).strip()
    if MISSING.fullmatch(plain):
        return ""
    first = re.split(r"±|\\pm|\+/?-|[(\[]", plain)[0]
    return first.lstrip("*_ ").rstrip("*_†‡+-−=≈ \xa0") or plain
