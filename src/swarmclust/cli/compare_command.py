"""`swarmclust compare`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

from swarmclust.cli import options


def compare(
    context: Context,
    data: Annotated[
        list[str], Argument(metavar="DATA...", help="Bundled names, such as iris, or files.")
    ],
    algorithms: Annotated[
        str, Option(metavar="NAME,...", help="Such as sso(tp=0.5), my.py:Mine, mealpy:OriginalGWO.")
    ] = "goa-ls,sso,pso,kmedian",
    proposed: Annotated[
        str | None, Option(metavar="NAME", help="Yours, which is tested against each other one.")
    ] = None,
    sweep: Annotated[
        str | None, Option(metavar="NAME=A,B,...", help="Vary a setting of the proposed one.")
    ] = None,
    evaluations: Annotated[
        int | None, Option(metavar="N", min=1, help="Each run's budget. [default: 10000]")
    ] = None,
    iterations: Annotated[
        int | None, Option(metavar="N", min=1, help="A budget in iterations instead, or as well.")
    ] = None,
    agents: Annotated[int | None, Option(metavar="N", min=1, help="Per population.")] = None,
    start: Annotated[
        str,
        Option(metavar="points|box|default", help="Rows of the data, its box, or each its own."),
    ] = "points",
    seeds: Annotated[int, Option(metavar="N", min=1, help="Runs per algorithm.")] = 10,
    out: Annotated[Path, Option(metavar="DIR", help="For the report.")] = Path("build/compare"),
    k: Annotated[
        str | None,
        Option("-k", "--k", metavar="K,...", help="For all datasets, or each. [default: classes]"),
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    bound_seconds: Annotated[
        float | None,
        Option(metavar="S", min=0, help="Time to prove each file's bound; 0 skips. [default: 10]"),
    ] = None,
    label_column: Annotated[
        list[str] | None, Option(metavar="NAME,...", help="The classes of all files, or of each.")
    ] = None,
    columns: options.Columns = None,
    standardize: options.Standardize = False,
    drop_missing: options.DropMissing = False,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    skip_rows: options.SkipRows = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
) -> None:
    """Compare algorithms, your own included, and write a paper's results section."""
    from swarmclust.comparison import reporting
    from swarmclust.comparison.results import FORMATS
    from swarmclust.report.formats import to_text
    from swarmclust.report.names import DAGGER, DAGGER_NOTE
    from swarmclust.reproduce.execution import NotebookFailed

    keywords = options.reading(context)
    for name in ("proposed", "sweep", "iterations", "agents", "start", "k", "scheduler"):
        keywords[name] = context.params[name]
    if bound_seconds is not None:
        keywords["bound_seconds"] = bound_seconds
    if label_column:
        keywords["label_column"] = ",".join(label_column)
    try:
        result = reporting.compare(
            data, algorithms, evaluations, seeds, out, jobs=jobs or -1, **keywords
        )
    except NotebookFailed as error:
        raise ValueError(f"The runs are in the cache, but {error}") from None
    print(table := to_text(result.table, FORMATS))
    if DAGGER in table:
        print(DAGGER_NOTE)
    print(result.gap_note, "", *result.findings, sep="\n")
    print(f"The report is {out / 'compare.ipynb'}, with its tables, figures and runs beside it.")
    status = 0
    for runs, name in (result.runs, "failures"), (result.sweep, "sweep_runs"):
        if failed := runs["error"].count():
            listed = out / f"compare_{name}.csv"
            typer.echo(f"Error: {failed:,} of {len(runs):,} runs failed; see {listed}.", err=True)
            status = 1
    raise typer.Exit(status)
