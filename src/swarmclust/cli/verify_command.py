"""`swarmclust verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from swarmclust.cli import options
from swarmclust.progress import Status


def verify(
    context: Context,
    file: Annotated[Path, Argument(metavar="FILE", help="A certificate (JSON).")],
    data: Annotated[
        Path | None, Option(metavar="FILE", help="The data, unless it is a bundled dataset.")
    ] = None,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    skip_rows: options.SkipRows = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
) -> None:
    """Prove a certificate's claim again, from the certificate and the data alone."""
    from swarmclust.bounds import certificate
    from swarmclust.datasets import SOURCES, load_dataset
    from swarmclust.user_data.loading import rebuild
    from swarmclust.user_data.text import proved

    claim = certificate.Certificate.load(file)
    notes: list[str] = []
    with Status() as status:
        if data is not None:
            reading = options.reading(context)
            loaded = rebuild(data, claim.preprocessing, claim.checksum, progress=status, **reading)
            dataset, notes = loaded.dataset, loaded.notes
            if loaded.preprocessing["standardize"]:
                notes.append("The columns are standardized.")
        elif claim.name in SOURCES:
            dataset = load_dataset(claim.name)
        else:
            raise ValueError(
                f"The certificate is for {claim.name or 'unnamed data'!r:.80}, which is not a "
                "bundled dataset. Give its file with --data."
            )
        certificate.verify(
            claim, dataset.X, lambda done, total: status(f"{done:,} of about {total:,} boxes")
        )
    rows, features = dataset.X.shape
    print(f"Verified: {dataset.name}, {rows:,} rows by {features:,} columns, k = {claim.k}.")
    span = f"The optimum is proved to lie between {claim.lower!r} and {claim.upper!r}."
    print(*notes, span, proved(claim.lower, claim.gap), sep="\n")
