"""Build DIR/site from the executed notebooks in DIR/notebooks, their files, and the manual."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from swarmclust.experiment import catalogue
from swarmclust.files import HOME, NOTEBOOKS, write_whole
from swarmclust.report.verdicts import RULE
from swarmclust.site import overview
from swarmclust.site.markup import Writer, address, plain
from swarmclust.site.notebooks import Saved, first_heading

HERE = Path(__file__).parent
MANIFEST = ".swarmclust-site.json"  # the files that we wrote, and so may replace or remove
AUDIT, AUDIT_FIGURE = "beyond_audit", "beyond_audit_gaps.png"
SECTIONS = {
    "goa": "The GOA paper",
    "sso": "The SSO paper",
    "beyond": "Beyond the papers",
    "tutorials": "Tutorials",
    "docs": "Manual",
}


class Page(NamedTuple):
    source: str  # its path in a checkout
    section: str
    title: str
    content: Saved | str  # a notebook, or Markdown

    @property
    def short_title(self) -> str:
        return self.title.removeprefix(f"{self.section.upper()} ")


def site_folder(out: Path) -> Path:
    """Where the site goes, unless something that is not ours is there."""
    site = out.expanduser() / "site"
    if site.exists() and not (site / MANIFEST).exists() and (site.is_file() or any(site.iterdir())):
        raise ValueError(f"{site} was not made by swarmclust. Move it, or choose another folder.")
    return site


def build_site(out: Path, profile: str | None = None, failures: Sequence[str] = ()) -> Path:
    """Return the first page. `profile` and `failures` are those of the batch run just made."""
    site, out = site_folder(out), out.expanduser().resolve()
    notebooks = list(_notebooks(out, {message.split()[0]: message for message in failures}))
    results = [n for n in notebooks if n.group in catalogue.GROUPS and n.executed]
    tutorials = [n for n in notebooks if n.group == "tutorials"]
    if not results and not failures:
        raise ValueError(
            f"There is no executed notebook in {out / 'notebooks'}. Run `swarmclust reproduce`."
        )
    pages = [Page(n.source, n.group, n.title, n) for n in (*results, *tutorials)]
    pages += _manual()
    on_disk = {
        f"{folder.name}/{path.relative_to(folder).as_posix()}": path
        for folder in (out / "figures", HOME / "docs")
        for path in folder.rglob("*.*")
    }
    files = {f"static/{path.name}": path.read_bytes() for path in (HERE / "static").iterdir()}
    templates = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"pages": pages, "sections": SECTIONS, "overview": overview}

    def writer(source: str) -> Writer:
        return Writer(source, {page.source for page in pages}, on_disk, files)

    def render(template: str, write: Writer, **values: Any) -> None:
        root = "../" * write.source.count("/")
        html = templates.get_template(template).render(write=write, root=root, **values)
        files[address(write.source)] = html.encode()

    searchable = []
    for page in pages:
        write, notebook, names = writer(page.source), None, []
        if isinstance(page.content, str):
            body = write.markdown(page.content)
        else:
            notebook, body = page.content, write.notebook(page.content)
            files[page.source] = nbformat.writes(notebook.content).encode()  # type: ignore[no-untyped-call]
            names = [f"{page.section} {i.label}" for i in overview.items(notebook) if i.label]
        render("page.html", write, title=page.title, body=body, notebook=notebook)
        searchable.append([address(page.source), page.title, names, plain(body)])
    files["static/pages.js"] = f"const PAGES = {json.dumps(searchable)};\n".encode()
    render("search.html", writer("search.html"), title="Search")
    render(
        "index.html",
        writer("index.html"),
        title="What reproduces, and what does not",
        notebooks=notebooks,
        results=results,
        audit=next((n for n in results if n.name == AUDIT and not n.failure), None),
        figure=AUDIT_FIGURE,
        rule=RULE,
        record=overview.record(out, results, profile),
    )
    _replace(site, files)
    return site / "index.html"


def _notebooks(out: Path, failures: dict[str, str]) -> Iterator[Saved]:
    """Every notebook in reading order. One that has not run in `out` comes without outputs."""
    for shipped in (*catalogue.paths().values(), *sorted(NOTEBOOKS.glob("tutorials/*.ipynb"))):
        source = shipped.relative_to(HOME).as_posix()
        path = out / source if (out / source).exists() else shipped
        notebook = Saved.read(source, path, out, failures.get(shipped.stem, ""))
        if not (out / source).exists() and notebook.group != "tutorials":
            for cell in notebook.content.cells:  # the shipped results are not this folder's
                cell.update(outputs=[], execution_count=None)
        yield notebook


def _manual() -> Iterator[Page]:
    for path in (*sorted(HOME.glob("docs/*.md")), *HOME.glob("data/README.md")):
        text = path.read_text(encoding="utf-8")
        yield Page(
            path.relative_to(HOME).as_posix(), "docs", first_heading(text) or path.stem, text
        )


def _replace(site: Path, files: dict[str, bytes]) -> None:
    """Write `files`, and remove the rest of the last build. Any other file stays."""
    manifest = site / MANIFEST
    old = set(json.loads(manifest.read_bytes())) if manifest.exists() else set()
    write_whole(manifest, json.dumps(sorted(old | set(files))))  # first, in case we are stopped
    for name, content in files.items():
        write_whole(site / name, content)
    stale = old - set(files)
    for path in list(site.rglob("*")):
        if path.relative_to(site).as_posix() in stale:
            path.unlink()
    write_whole(manifest, json.dumps(sorted(files)))
