"""`swarmclust site`."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def site(
    folder: Annotated[
        Path,
        Argument(metavar="DIR", help="An --out of `reproduce`, or . for the committed results."),
    ] = Path("build"),
) -> None:
    """Build DIR/site from the notebooks executed before, without running any."""
    from swarmclust.reproduce.site.build import build_site

    print(f"The site is {build_site(folder)}")
