"""A checked table in words, to paste into a review."""

from decimal import Context

import pandas as pd

from swarmclust.bounds.check import (
    IMPOSSIBLE,
    NOT_COMPARABLE,
    SUBOPTIMAL,
    Check,
    between,
    certificate,
)
from swarmclust.bounds.manuscript import Cell, Review
from swarmclust.datasets import title

LEGEND = """\
Each value is set against a proved lower bound on the sum of Euclidean distances to the nearest
center, for the standard, unscaled data. Rounding and truncation are allowed for. A percentage is
the distance from the best known value."""
CAUTION = """\
"Impossible" means below the bound for the standard data. Another copy of the data, scaled
features, another k or another objective could explain such a value."""


def describe(review: Review) -> str:
    judged = [(cell, cell.check) for cell in review.cells if cell.check]
    parts = [LEGEND] if judged else ["No value could be set against a bound."]
    if any(result.verdict == IMPOSSIBLE for _, result in judged):
        parts.append(CAUTION)
    for dataset in dict.fromkeys(cell.dataset for cell, _ in judged):
        parts.append(_dataset(dataset, [pair for pair in judged if pair[0].dataset == dataset]))
    faults = [f"- {title(x.dataset)}, {x.algorithm}: {x.sentence}" for x in review.inconsistencies]
    parts.append("\n".join(["Cells that do not fit each other:", *(faults or ["- None found."])]))
    if review.unchecked:
        names = [f"- {name}: {reason}." for name, reason in review.unchecked.items()]
        parts.append("\n".join(["Not set against a bound:", *names]))
    return "\n\n".join(parts)


def _dataset(dataset: str, judged: list[tuple[Cell, Check]]) -> str:
    if judged[0][1].verdict == NOT_COMPARABLE:
        return f"{judged[0][1].explanation} Its values are {NOT_COMPARABLE}."
    proof = certificate(dataset)
    heading = (
        f"{title(dataset)} ({len(proof.prices)} rows, {proof.centers.shape[1]} features, "
        f"k = {proof.k}): the optimum is {between(proof.lower, proof.upper)}."
    )
    notes = list(dict.fromkeys(note for _, result in judged for note in result.notes))
    common = [note for note in notes if all(note in result.notes for _, result in judged)]
    notes = [note for note in notes if note not in common]
    rows: dict[str, dict[str, str]] = {}
    for cell, result in judged:
        parts = [cell.printed, result.verdict]
        if result.verdict in (IMPOSSIBLE, SUBOPTIMAL):
            parts.append(f"{Context(2).create_decimal(result.excess_percent):+f}%")
        parts += [f"[{number}]" for number, note in enumerate(notes, 1) if note in result.notes]
        rows.setdefault(cell.algorithm, {})[cell.statistic] = " ".join(parts)
    table = pd.DataFrame(rows.values(), index=list(rows)).fillna("-").to_string()
    footnotes = [f"[{number}] {note}" for number, note in enumerate(notes, 1)]
    return "\n".join([heading, table, *footnotes, *(f"Every cell: {note}" for note in common)])
