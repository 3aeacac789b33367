"""`swarmclust reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from swarmclust.cli import options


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
    first_seed: Annotated[
        int | None, Option(metavar="N", min=0, help="The seed of the first run. [default: 0]")
    ] = None,
    jobs: options.Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the results go.")] = Path("build"),
    force: Annotated[bool, Option("--force", help="Run unchanged notebooks too.")] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Run the notebooks, and write every table and figure of both papers, and the site."""
    from joblib import cpu_count

    from swarmclust.reproduce import batch
    from swarmclust.reproduce.plan import plan
    from swarmclust.reproduce.site.build import build_site, site_folder

    names = None if datasets is None else [name.strip() for name in datasets.split(",")]
    given = {"seeds": seeds, "first_seed": first_seed}
    overrides = {name: value for name, value in given.items() if value is not None}
    chosen = plan(profile, only, names, **overrides)
    site_folder(out)  # refuse someone else's site/ before the long run
    if any(job.reduced for job in chosen):
        typer.echo("This is not the paper profile. For that, use --profile paper alone.")
    singles = {job.parameters["dataset"] for job in chosen if "dataset" in job.parameters}
    if names and len(names) > 1 and singles:
        typer.echo(f"Notebooks about a single dataset run on {' or '.join(sorted(singles))}.")
    failures = batch.reproduce(chosen, out, jobs or cpu_count(), scheduler, force)
    print(f"Notebooks are in {out / 'notebooks'}, tables and figures in {out / 'figures'}.")
    for failure in failures:
        typer.echo(f"Error: {failure}", err=True)
    print(f"The site is {build_site(out, profile, failures)}")
    raise typer.Exit(1 if failures else 0)
