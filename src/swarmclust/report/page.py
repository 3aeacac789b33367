"""What a notebook shows, and the files that it saves beside its record."""

import json
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import publish_display_data

from swarmclust.files import write_whole
from swarmclust.report.formats import Formats, as_html, to_csv, to_html, to_latex, to_text
from swarmclust.report.layout import paper_layout
from swarmclust.report.names import DAGGER, DAGGER_NOTE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = {"difference": "+,.4f", "difference %": "+.2f"}


class Page:
    """Shows tables and figures, saves them in `folder`, and lists them there in `name`.json.

    The first save removes the files of this page's earlier run, and no others.
    """

    note = ""  # ends every caption
    stamp = ""  # is drawn in every figure, since a file travels without its caption

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.record: dict[str, Any] = {"notebook": name, "files": []}
        self._earlier_files = read_record(folder, name).get("files", [])

    def table(
        self,
        table: pd.DataFrame,
        caption: str,
        name: str | None = None,
        formats: Formats | None = None,
        show: bool = True,
        printed: pd.DataFrame | None = None,
    ) -> None:
        """Save the columns of `table` as CSV and LaTeX, and show them. Its index is left out.

        printed: another layout of the table, for the page and for LaTeX.
        """
        stem = name or self.name
        forms = {**FORMATS, **(formats or {})}
        text = to_csv(table)
        caption = self._caption(caption, text)
        table = table if printed is None else printed
        files = {f"{stem}.csv": text, f"{stem}.tex": to_latex(table, caption, forms, stem)}
        if show:
            html, plain = to_html(table, caption, forms), to_text(table.head(12), forms)
        else:
            html, plain = f"<p>The full table is <code>{as_html(stem)}.csv</code>.</p>", stem
        self.publish({"text/html": html, "text/plain": plain}, files=self.save(files))

    def layout(
        self,
        table: pd.DataFrame,
        caption: str,
        rows: Sequence[str],
        columns: Sequence[str],
        name: str | None = None,
        formats: Formats | None = None,
    ) -> None:
        """Show a long table of verdicts in the paper's layout, and save it in its long form."""
        html = paper_layout(table, rows, columns)
        heading = f'<p class="caption">{as_html(self._caption(caption, html))}</p>\n'
        self.publish({"text/html": heading + html, "text/plain": caption})
        self.table(table, caption, name, formats, show=False)

    def figure(self, figure: "Figure", caption: str, name: str | None = None) -> None:
        """Save a figure from `theme.panels` as PNG and PDF, and show it."""
        from matplotlib.text import Text

        from swarmclust.report.theme import render

        if self.stamp:
            figure.suptitle(f"{figure.get_suptitle()}\n{self.stamp}".strip(), fontsize="small")
        stem = name or self.name
        png, pdf = render(figure)
        files = self.save({f"{stem}.png": png, f"{stem}.pdf": pdf})
        caption = self._caption(caption, "".join(t.get_text() for t in figure.findobj(Text)))
        self.publish({"image/png": b64encode(png).decode(), "text/plain": caption}, files=files)
        self.publish({"text/html": f'<p class="caption">{as_html(caption)}</p>'})

    def write(self, text: str, **facts: Any) -> None:
        """Show a computed paragraph of plain text, which may hold a user's names."""
        self.publish({"text/html": f"<p>{as_html(text)}</p>", "text/plain": text}, **facts)

    def say(self, markdown: str, **facts: Any) -> None:
        """Show computed Markdown."""
        self.publish({"text/markdown": markdown, "text/plain": markdown}, **facts)

    def publish(self, bundle: dict[str, str], **facts: Any) -> None:
        """Show an output. The `facts` stay in its metadata, where the site finds them."""
        publish_display_data(bundle, {"swarmclust": facts} if facts else {})  # type: ignore[no-untyped-call]

    def save(self, files: dict[str, Any]) -> list[str]:
        """Write the record and these files, given by name as text or bytes. Return the names."""
        while self._earlier_files:
            (self.folder / Path(self._earlier_files.pop()).name).unlink(missing_ok=True)
        self.record["files"] = sorted({*self.record["files"], *files})
        text = json.dumps(self.record, indent=1, ensure_ascii=False, default=str)
        write_whole(self.folder / f"{self.name}.json", text + "\n")
        for name, content in files.items():
            write_whole(self.folder / name, content)
        return list(files)

    def _caption(self, caption: str, content: str) -> str:
        parts = [caption, DAGGER_NOTE if DAGGER in content else "", self.note]
        return " ".join(part for part in parts if part)


def read_record(folder: Path, name: str) -> dict[str, Any]:
    """What a notebook saved in `folder`. It is empty if it is missing or damaged."""
    with suppress(FileNotFoundError, ValueError):
        record = json.loads((folder / f"{name}.json").read_bytes())
        if isinstance(record, dict) and record.get("notebook") == name:
            return record
    return {}
