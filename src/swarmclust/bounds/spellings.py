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
STATISTICS = {
    "best": ("best min minimum", ""),
    "average": ("average mean avg ave", "sd std stdev dev"),
    "median": ("median", ""),
    "worst": ("worst max maximum", ""),
}
FILLERS = "the s uci data dataset set name value values objective fitness cost solution sicd"
MISSING = re.compile(r"[-‐–—−?.…/]*|n[./]?[ar]\.?|nan", re.IGNORECASE)
MARKUP = re.compile(r"\\(textbf|mathbf|bm|bf|underline|emph|textit)|</?[bi]>|[${}]")


def words(text: str) -> list[str]:
    found = re.findall(r"[^\W_]+", MARKUP.sub("", text).casefold())
    return [word for word in found if word not in FILLERS.split()]


def meanings(text: str, spellings: dict[str, tuple[str, str]]) -> list[str]:
    """The names that a text may stand for. A name's own spelling stands for it alone.

    >>> meanings("Contraceptive Method Choice", DATASETS), meanings("Breast cancer", DATASETS)
    (['cmc'], ['cancer', 'wdbc'])
    """
    found = words(text)
    names = SOURCES if spellings is DATASETS else spellings
    return [name for name in names if name.replace("-", "") == "".join(found)] or [
        name
        for name, (needed, allowed) in spellings.items()
        if set(found) & set(needed.split()) and set(found) <= {*needed.split(), *allowed.split()}
    ]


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
