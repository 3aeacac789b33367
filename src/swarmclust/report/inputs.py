"""The saved results of other notebooks, for a notebook that joins them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from swarmclust.experiment.catalogue import holds_committed_results
from swarmclust.files import HOME
from swarmclust.report.page import read_record


class Inputs:
    """The records of the notebooks `names`, all from one folder.

    That is `folder` if the reader `asked` for it and it has any, or else the committed results.
    """

    def __init__(self, names: Sequence[str], folder: Path, asked: bool) -> None:
        own = asked and bool(_finished(folder, names))
        self.committed = not own and holds_committed_results(HOME)
        self.folder = HOME / "figures" if self.committed else folder
        self.records = _finished(self.folder, names)
        self.missing = [name for name in names if name not in self.records]

    def table(self, name: str) -> pd.DataFrame | None:
        """A table that one of the notebooks saved, or None if that notebook has not run."""
        if any(f"{name}.csv" in record["files"] for record in self.records.values()):
            return pd.read_csv(self.folder / f"{name}.csv", dtype={"paper": str})
        return None

    def departures(self) -> list[str]:
        """How these results fall short of the paper profile."""
        found = []
        if reduced := sum(not record["full"] for record in self.records.values()):
            found.append(
                f"{reduced} of the {len(self.records)} notebooks read here departed from it"
            )
        if self.missing:
            found.append(f"{len(self.missing)} of the notebooks were not run")
        return found

    def origin(self) -> str:
        text = f"This page joins the saved results of {len(self.records)} notebooks."
        if self.committed:
            text += " They are the committed ones; to read your own, set out to their folder."
        if self.missing:
            text += f" Not run: {', '.join(self.missing)}."
        return text


def _finished(folder: Path, names: Sequence[str]) -> dict[str, dict[str, Any]]:
    records = {name: read_record(folder, name) for name in names}
    return {name: record for name, record in records.items() if record.get("finished")}
