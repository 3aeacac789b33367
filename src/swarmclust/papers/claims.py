"""A paper's claim in our words, with the verdicts that the code gave it."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from swarmclust.report.verdicts import MISSED, REPRODUCED, UNAVAILABLE

NO_BOUND = "not applicable"
NO_RUNS = "No runs."
BELOW_BOUND = " Another copy of the data or another objective could explain that."


@dataclass(frozen=True)
class Claim:
    item: str  # where the paper makes it, such as "GOA Table 3"
    text: str
    holds: bool | None  # None where the runs that it needs are missing
    evidence: str  # the computed numbers behind `holds`
    bound: str = NO_BOUND  # how it stands to the proved bound

    @property
    def verdict(self) -> str:
        return UNAVAILABLE if self.holds is None else REPRODUCED if self.holds else MISSED


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    rows = [(c.item, c.text, c.evidence, c.verdict, c.bound) for c in claims]
    return pd.DataFrame(rows, columns=["item", "claim", "evidence", "verdict", "against the bound"])


def as_list(claims: Iterable[Claim]) -> str:
    """Markdown, to follow a notebook's verdict."""
    return "\n\n" + "\n".join(
        f"- {c.text} **{c.verdict.capitalize()}.** {c.evidence}" for c in claims
    )


def listed(words: Iterable[str]) -> str:
    """Join words as: Iris, Wine and Glass."""
    *first, last = list(words) or ["none"]
    return f"{', '.join(first)} and {last}" if first else last
