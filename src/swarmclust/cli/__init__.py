"""The command line. Each command imports its libraries when it runs, so `--help` comes at once."""

import sys
from io import TextIOWrapper

import typer

from swarmclust.cli.check_command import check
from swarmclust.cli.cluster_command import cluster
from swarmclust.cli.compare_command import compare
from swarmclust.cli.reproduce_command import reproduce
from swarmclust.cli.site_command import site
from swarmclust.cli.verify_command import verify
from swarmclust.reproduce import skip_unused_parser

INTERRUPTED = 130  # the status that typer gives for Ctrl-C

app = typer.Typer(
    help="Swarm-based clustering: two papers reproduced, and set against a proved optimum.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(lambda: None)
app.command()(reproduce)
app.command()(site)
app.command()(cluster)
app.command()(compare)
app.command()(check)
app.command()(verify)


def main() -> None:
    """Run a command. Bad input ends in a line or two and status 2, with no traceback."""
    skip_unused_parser()
    if isinstance(sys.stdout, TextIOWrapper):  # a column's name may be beyond its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = app(sys.argv[1:] or ["--help"], standalone_mode=False)
    except typer.TyperException as error:  # typer itself would add three lines of usage
        typer.echo(f"Error: {error.format_message()} (See --help.)", err=True)
        sys.exit(2)
    except (ValueError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    if status == INTERRUPTED and sys.argv[1] in ("reproduce", "compare"):
        typer.echo("Interrupted. The finished runs are kept: the same command resumes.", err=True)
    if status:
        sys.exit(status)
