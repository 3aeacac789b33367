"""The options that several commands share."""

from typing import Annotated, Any

from typer import Context, Option

AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[
    int | None, Option(metavar="N", min=1, help="Processes at work. [default: one per core]")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
]

# How a file is read. A command declares those that it offers, and gets them from `reading`.
Columns = Annotated[
    str | None, Option(metavar="A,B,...", help="The columns to use: names, 2-5, or all.")
]
Standardize = Annotated[bool, Option("--standardize", help="Scale each column to mean 0 and SD 1.")]
DropMissing = Annotated[
    bool, Option("--drop-missing", help="Drop rows with a missing value or a stray word.")
]
Sep = Annotated[str | None, Option(metavar="CHAR", help="The separator, 'tab' or 'space'.")]
Decimal = Annotated[str | None, Option(metavar="MARK", help="The decimal mark: '.' or ','.")]
SkipRows = Annotated[int | None, Option(metavar="N", min=0, help="Lines to skip at the top.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding, such as cp1250.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether a row names the columns.")
]


def reading(context: Context) -> dict[str, Any]:
    """The reading options that the user gave, as keywords of `load_file`."""
    values = ("columns", "sep", "decimal", "skip_rows", "encoding", "sheet", "header")
    options = {name: context.params.get(name) for name in values}
    flags = {name: True for name in ("standardize", "drop_missing") if context.params.get(name)}
    return {name: value for name, value in options.items() if value is not None} | flags
