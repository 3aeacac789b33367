"""`swarmclust check`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmclust.cli import options


def check(
    subject: Annotated[
        str,
        Argument(metavar="TABLE|DATASET", help="A results table's file, or a bundled dataset."),
    ],
    value: Annotated[
        str | None, Argument(help="The dataset's objective as printed: 96.10, 16,292 or 1.63E+04.")
    ] = None,
    runs: Annotated[
        int | None, Option(min=1, help="The number of runs behind a table's averages.")
    ] = None,
    centers: Annotated[
        Path | None, Option(metavar="FILE", help="The centers printed with the value, to rescore.")
    ] = None,
    as_json: options.AsJson = False,
    sep: options.Sep = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
) -> None:
    """Set a published sum of distances, or a whole table of them, against the proved optimum."""
    reading = {"sep": sep, "encoding": encoding, "sheet": sheet}
    if value is not None and runs is not None:
        raise ValueError("--runs is for a table, not for one value.")
    if value is not None:
        _check_value(subject, value, centers, reading, as_json)
    elif centers is None and Path(subject).exists():
        _check_table(Path(subject), runs, reading, as_json)
    elif centers is None:
        raise ValueError(f"There is no file {subject!r}. After a dataset's name, give a VALUE.")
    else:
        raise ValueError("--centers needs a dataset and a value: check iris 96.66 --centers FILE.")


def _check_table(
    path: Path, runs: int | None, reading: dict[str, str | None], as_json: bool
) -> None:
    from swarmclust.bounds import manuscript, printed_tables, review_text
    from swarmclust.user_data.structure import read_cells

    review = manuscript.check_table(printed_tables.results(read_cells(path, **reading)), runs)
    print(json.dumps(asdict(review)) if as_json else review_text.describe(review))


def _check_value(
    name: str, value: str, centers: Path | None, reading: dict[str, str | None], as_json: bool
) -> None:
    from swarmclust.bounds import check as bound
    from swarmclust.bounds.spellings import datasets_named, number_in

    names = datasets_named(name) or [name]
    if len(names) > 1:
        raise ValueError(f"{name!r} may be {' or '.join(names)}; write one of these names.")
    result = bound.check(names[0], number_in(value) or value)
    facts = asdict(result)
    low, high = result.interval
    lines = [f"{result.verdict}. {result.explanation}", *result.notes]
    lines.append(f"As printed, the value stands for {low:.10g} to {high:.10g}.")
    if result.verdict != bound.NOT_COMPARABLE:
        lines.append(f"The optimum is proved to lie {bound.between(result.lower, result.upper)}.")
    if centers is not None:
        from swarmclust.bounds.rescoring import rescore
        from swarmclust.user_data.structure import read_cells

        scores = rescore(names[0], read_cells(centers, **reading), result.interval)
        facts["centers"] = [asdict(score) for score in scores]
        lines += [score.sentence for score in scores]
    print(json.dumps(facts) if as_json else "\n".join(lines))
