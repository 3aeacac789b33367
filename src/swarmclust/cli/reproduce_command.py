"""`swarmclust reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

Jobs = Annotated[
    int | None, Option(metavar="N", min=1, help="Worker processes. [default: one per core]")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
]


def reproduce(
    profile: Annotated[
        Literal["quick", "paper"], Option(help="A few seeds, or the papers' own budgets.")
    ] = "quick",
    only: Annotated[
        str, Option(metavar="GLOB", help="Notebooks to run, such as 'goa_table03*' or 'sso_*'.")
    ] = "*",
    datasets: Annotated[
        str | None, Option(metavar="NAME,...", help="Narrow the notebooks to these datasets.")
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", min=1, help="Runs per algorithm.")] = None,
    jobs: Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the results go.")] = Path("build"),
    scheduler: Scheduler = None,
) -> None:
    """Run the notebooks, and write every table and figure of both papers, and the site."""
    from joblib import cpu_count

    from swarmclust.reproduce import batch
    from swarmclust.site.build import build_site, site_folder

    names = None if datasets is None else [name.strip() for name in datasets.split(",")]
    chosen = batch.plan(profile, only, names, **({} if seeds is None else {"seeds": seeds}))
    site_folder(out)  # refuse someone else's site/ before the long run
    if batch.is_reduced(chosen):
        print("This is a reduced run; --profile paper alone uses the papers' budgets.")
    failures = batch.reproduce(
        chosen, out, jobs or cpu_count(), lambda x: print(x, flush=True), scheduler
    )
    print(f"Notebooks are in {out / 'notebooks'}, tables and figures in {out / 'figures'}.")
    for failure in failures:
        typer.echo(f"Error: {failure}", err=True)
    print(f"The site is {build_site(out, profile, failures)}")
    raise typer.Exit(1 if failures else 0)
