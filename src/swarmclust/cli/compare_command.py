"""`swarmclust compare`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from swarmclust.cli.cluster_command import Decimal, Encoding, Header, Sep, Sheet, SkipRows
from swarmclust.cli.reproduce_command import Jobs, Scheduler
from swarmclust.progress import Status


def compare(
    data: Annotated[
        list[str], Argument(metavar="DATA...", help="Bundled names, such as iris, or files.")
    ],
    algorithms: Annotated[
        str, Option(metavar="NAME,...", help="Built-in names, or my_file.py:MyAlgorithm.")
    ] = "goa-ls,sso,pso,kmedian",
    evaluations: Annotated[int, Option(metavar="N", min=1, help="Each run's budget.")] = 10_000,
    seeds: Annotated[int, Option(metavar="N", min=1, help="Runs per algorithm.")] = 10,
    out: Annotated[Path, Option(metavar="DIR", help="For the report.")] = Path("build/compare"),
    k: Annotated[
        str | None,
        Option(
            "-k",
            "--k",
            metavar="K[,K...]",
            help="For all datasets, or each. [default: the classes]",
        ),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    bound_seconds: Annotated[
        float | None,
        Option(metavar="S", min=0, help="Time to prove each file's bound; 0 skips. [default: 10]"),
    ] = None,
    label_column: Annotated[str | None, Option(metavar="NAME", help="The files' classes.")] = None,
    columns: Annotated[str | None, Option(metavar="NAME,...", help="The files' features.")] = None,
    standardize: Annotated[
        bool, Option("--standardize", help="Scale the files' columns to mean 0 and SD 1.")
    ] = False,
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Drop the files' rows with a missing value.")
    ] = False,
    sep: Sep = None,
    decimal: Decimal = None,
    skip_rows: SkipRows = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    header: Header = None,
) -> None:
    """Compare algorithms, your own included, and write the report as a notebook."""
    given: dict[str, Any] = {
        **{"k": None if k is None else _counts(k), "bound_seconds": bound_seconds},
        **{"label_column": label_column, "columns": columns},
        **{"standardize": standardize or None, "drop_missing": drop_missing or None, "sep": sep},
        **{"decimal": decimal, "skip_rows": skip_rows, "encoding": encoding, "sheet": sheet},
        "header": header,
    }
    options = {name: value for name, value in given.items() if value is not None}

    from swarmclust.comparison import race as comparison
    from swarmclust.comparison.results import FORMATS
    from swarmclust.report.formats import to_text
    from swarmclust.report.names import DAGGER, DAGGER_NOTE
    from swarmclust.reproduce.execution import NotebookFailed

    names = [name.strip() for name in algorithms.split(",") if name.strip()]
    options |= {"jobs": jobs or -1, "scheduler": scheduler, "say": _say}
    with Status() as status:
        try:
            result = comparison.compare(
                data, names, evaluations, seeds, out, progress=status, **options
            )
        except NotebookFailed as error:
            raise ValueError(f"The runs are in the cache, but {error}") from None
    table = to_text(result.table, FORMATS)
    print(table, *[DAGGER_NOTE] * (DAGGER in table), "", *result.findings, sep="\n")
    print(f"The report is {out / 'compare.ipynb'}, with its tables, figures and runs beside it.")
    if failed := len(result.failures):
        listed = out / "compare_failures.csv"
        typer.echo(
            f"Error: {failed:,} of {len(result.runs):,} runs failed; see {listed}.", err=True
        )
        raise typer.Exit(1)


def _say(text: str) -> None:
    print("\r\033[K" * sys.stderr.isatty() + text, file=sys.stderr)  # over the line of progress


def _counts(text: str) -> int | list[int]:
    try:
        counts = [int(part) for part in text.split(",")]
    except ValueError:
        raise ValueError(f"-k must be a whole number, or one per dataset, not {text!r}.") from None
    return counts[0] if len(counts) == 1 else counts
