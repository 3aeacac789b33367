"""`swarmclust check`."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option


def check(
    dataset: Annotated[str, Argument(help="A bundled dataset, such as iris, wine or cmc.")],
    value: Annotated[str, Argument(help="The objective as printed: 96.10, 16,292 or 1.63E+04.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Set a published sum of distances against the proved optimum."""
    from swarmclust.bounds import check as bound

    result = bound.check(dataset.lower(), value)
    if as_json:
        print(json.dumps(asdict(result)))
        return
    print(f"{result.verdict}. {result.explanation}", *result.notes, sep="\n")
    print(
        f"As printed, the value stands for {result.interval[0]:.10g} to {result.interval[1]:.10g}."
    )
    if result.verdict != bound.NOT_COMPARABLE:
        print(f"The optimum is proved to lie between {result.lower:.10g} and {result.upper:.10g}.")
