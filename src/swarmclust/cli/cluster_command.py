"""`swarmclust cluster`."""

import json
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmclust.progress import Status

# How a file is read, for every command that reads one. Each is detected unless it is given.
Sep = Annotated[str | None, Option(metavar="CHAR", help="The separator, 'tab' or 'space'.")]
Decimal = Annotated[str | None, Option(metavar="MARK", help="The decimal mark: '.' or ','.")]
SkipRows = Annotated[int | None, Option(metavar="N", min=0, help="Lines to skip at the top.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding, such as cp1250.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether a row names the columns.")
]


def cluster(
    file: Annotated[Path, Argument(metavar="FILE", help="Text, a workbook, ARFF or .npy.")],
    k: Annotated[
        str, Option("-k", "--k", metavar="K", help="The number of clusters, or a range: 2..10.")
    ],
    algorithm: Annotated[
        str, Option(metavar="NAME", help="Such as goa-ls, sso or my_file.py:MyAlgorithm.")
    ] = "kmedian",
    label_column: Annotated[
        str | None,
        Option(metavar="NAME", help="Known classes, for the metrics only: a name, first or last."),
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="A,B,...", help="The columns to use: names, 2-5, or all.")
    ] = None,
    standardize: Annotated[
        bool, Option("--standardize", help="Scale each column to mean 0 and SD 1.")
    ] = False,
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Drop rows with a missing value or a stray word.")
    ] = False,
    seed: Annotated[int, Option(metavar="S", min=0, help="The random seed.")] = 0,
    certify: Annotated[
        bool, Option("--certify", help="Prove how far the result can be from the optimum.")
    ] = False,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For the proof.")] = 60,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the clustered rows, centers and a plot.")
    ] = None,
    sep: Sep = None,
    decimal: Decimal = None,
    skip_rows: SkipRows = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    header: Header = None,
) -> None:
    """Cluster the rows of your own file. Its layout is detected unless you give it."""
    from swarmclust.algorithms import build
    from swarmclust.algorithms.user_file import explain
    from swarmclust.user_data.analysis import analyze
    from swarmclust.user_data.loading import load_file
    from swarmclust.user_data.text import describe

    counts = _counts(k)
    if out is not None:
        from swarmclust.user_data.outputs import plan_outputs, write_outputs
    written = []
    with Status() as status, redirect_stdout(sys.stderr):  # a user's algorithm may print
        if ".py" not in algorithm:
            build(algorithm, 1, None, {})  # refuse a wrong name before a long read
        loaded = load_file(
            file,
            counts[-1],
            label_column=label_column,
            columns=columns,
            standardize=standardize,
            drop_missing=drop_missing,
            sep=sep,
            decimal=decimal,
            skip_rows=skip_rows,
            encoding=encoding,
            sheet=sheet,
            header=header,
            progress=status,
        )
        if out is not None:
            plan_outputs(file, out)  # and a wrong folder before a long fit
        try:
            analysis = analyze(
                loaded,
                counts,
                algorithm,
                seed,
                certify=certify,
                time_limit=time_limit,
                progress=status,
            )
        except Exception as error:
            if ".py" not in algorithm or isinstance(error, ValueError):
                raise
            raise ValueError(f"{algorithm} failed: {explain(error, algorithm)}") from None
        if out is not None:
            status("writing the results")
            written = [str(path) for path in write_outputs(analysis, out)]
    if as_json:
        print(json.dumps(analysis.summary() | {"written": written}, allow_nan=False))
    else:
        print(describe(analysis), *(f"Wrote {path}" for path in written), sep="\n")


def _counts(text: str) -> range:
    span = re.fullmatch(r"\s*(\d+)(?:\s*(?:\.\.|-)\s*(\d+))?\s*", text)
    if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]):
        raise ValueError(f"-k must be a number from 1, or a rising range like 2..10, not {text!r}.")
    return range(int(span[1]), int(span[2] or span[1]) + 1)
