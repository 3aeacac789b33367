"""The command line. Each command imports its libraries when it runs, so `--help` comes at once."""

import sys

import typer

from swarmclust.cli.check import check
from swarmclust.cli.reproduce import reproduce

app = typer.Typer(
    help="Swarm-based clustering: two papers reproduced, and set against a proved optimum.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(lambda: None)
app.command()(reproduce)
app.command()(check)


def main() -> None:
    """Run a command. Bad input ends in a line or two and status 2, with no traceback."""
    try:
        app()
    except (ValueError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
