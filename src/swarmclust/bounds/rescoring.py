"""Whether a manuscript's printed centers give its printed value."""

from dataclasses import dataclass

import numpy as np

from swarmclust.bounds import printed_tables
from swarmclust.bounds.check import OTHER_IRIS, RANDOM_DRAWS
from swarmclust.datasets import load_dataset, title
from swarmclust.objective import sicd


@dataclass(frozen=True)
class Rescored:
    dataset: str
    objective: float  # of the centers as printed
    rounding: float  # the most by which the unrounded centers' objective can differ from it
    agrees: bool  # with the printed value, allowing for the rounding of both
    sentence: str


def rescore(dataset: str, rows: printed_tables.Rows, value: tuple[float, float]) -> list[Rescored]:
    """Score a table of centers on a dataset, or on both Irises, against a printed interval."""
    if dataset in RANDOM_DRAWS:
        raise ValueError(f"{title(dataset)} is a random draw: ours cannot score another's centers.")
    copies = [dataset, OTHER_IRIS[dataset]] if dataset in OTHER_IRIS else [dataset]
    return [_score(name, rows, *value) for name in copies]


def _score(dataset: str, rows: printed_tables.Rows, low: float, high: float) -> Rescored:
    data = load_dataset(dataset)
    centers, errors = printed_tables.centers(rows, data)
    objective = float(sicd(data.X, centers))
    # No row's distance to its nearest center changes by more than the longest move of a center.
    rounding = len(data.X) * float(np.linalg.norm(errors, axis=1).max())
    miss = max(low - objective, objective - high)
    if miss <= 0:
        finding = "That is the printed value."
    elif miss <= rounding:
        finding = f"Their rounding (up to {rounding:.2g}) could explain the difference."
    else:
        finding = f"Their rounding (up to {rounding:.2g}) does not explain the difference."
    sentence = f"On {title(data.name)}, the centers give {objective:.10g}. {finding}"
    return Rescored(data.name, objective, rounding, miss <= rounding, sentence)
