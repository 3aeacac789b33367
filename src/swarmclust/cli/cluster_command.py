"""`swarmclust cluster`."""

import json
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from swarmclust.cli import options
from swarmclust.progress import Status


def cluster(
    context: Context,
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
    columns: options.Columns = None,
    standardize: options.Standardize = False,
    drop_missing: options.DropMissing = False,
    seed: Annotated[int, Option(metavar="S", min=0, help="The random seed.")] = 0,
    certify: Annotated[
        bool, Option("--certify", help="Prove how far the result can be from the optimum.")
    ] = False,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For the proof.")] = 60,
    as_json: options.AsJson = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the clustered rows, centers and a plot.")
    ] = None,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    skip_rows: options.SkipRows = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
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
        reading = options.reading(context)
        loaded = load_file(file, counts[-1], label_column=label_column, progress=status, **reading)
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
