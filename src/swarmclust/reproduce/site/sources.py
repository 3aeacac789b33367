"""All that Sphinx reads, laid out as in a checkout so that the same links work in both."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from swarmclust.experiment import catalogue
from swarmclust.files import HOME, NOTEBOOKS, PACKAGE
from swarmclust.reproduce.site.first_page import first_page
from swarmclust.reproduce.site.notebook_page import NotebookPage

Files = dict[str, bytes]  # content by relative path


def read_files(folder: Path, *patterns: str) -> Files:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def gather(out: Path, profile: str | None, failures: Sequence[str]) -> tuple[Files, Files]:
    """Sphinx's sources, and the files that go on the site as they are."""
    failed = {message.split()[0]: message for message in failures}
    batch = [NotebookPage(p, out, failed.get(name, "")) for name, p in catalogue.paths().items()]
    if not any(page.executed or page.failure for page in batch):
        raise ValueError(
            f"There is no executed notebook in {out / 'notebooks'}. Run `swarmclust reproduce`."
        )
    guides = [NOTEBOOKS / "start.ipynb", *sorted(NOTEBOOKS.glob("tutorials/*.ipynb"))]
    pages = batch + [NotebookPage(path, HOME) for path in guides]

    figures = read_files(out, "figures/*")
    offered = {"figures/runs.csv", *(f"figures/{name}" for page in pages for name in page.files)}
    downloads = {name: figures[name] for name in offered & figures.keys()}
    downloads |= {page.path: page.download for page in pages}

    sources = read_files(HOME, "README.md", "docs/**/*", "data/README.md", "data/*.csv")
    sources["docs/reference.md"] = re.sub(
        rb"(?m)^- \[`(swarmclust[\w.]+)`\]\((\S+)\).*", _autodoc, sources["docs/reference.md"]
    )
    sources |= {p.path: json.dumps(p.render(downloads)).encode() for p in pages}
    listings = _listings(
        b" ".join(text for n, text in sources.items() if n.endswith((".md", "nb")))
    )
    sources |= {f"{name}.md": _listing(name, text) for name, text in listings.items()}

    findings = json.loads(sources.pop("notebooks/findings.ipynb"))
    index = first_page(findings, batch, list(listings), out, profile)
    sources["index.ipynb"] = json.dumps(index).encode()
    for name, text in sources.items():
        if name.endswith((".md", ".ipynb")):
            sources[name] = re.sub(rb"\]\([\w./]*findings\.ipynb", b"](/index.ipynb", text)
    return sources | figures, downloads


def _autodoc(line: re.Match[bytes]) -> bytes:
    """The reference lists names and their files. On the site, each becomes its docstring."""
    name, file = line.groups()
    kind = b"class" if name.split(b".")[-1][:1].isupper() else b"function"
    return b"```{eval-rst}\n.. auto%s:: %s\n```\n[Source](%s)\n" % (kind, name, file)


def _listings(text: bytes) -> Files:
    """The licence, the citation, and the source files that `text` names."""
    code = {f"src/swarmclust/{n}": data for n, data in read_files(PACKAGE, "**/[a-z]*.py").items()}
    code |= read_files(HOME, "notebooks/*.toml")
    named = {name.decode() for name in re.findall(rb"\b\w+\.(?:py|toml)\b", text)}
    found = {name: data for name, data in code.items() if Path(name).name in named}
    return found | read_files(HOME, "LICENSE", "CITATION.cff")


def _listing(name: str, text: bytes) -> bytes:
    language = {".py": "python", ".toml": "toml", ".cff": "yaml"}.get(Path(name).suffix, "text")
    title = name.removeprefix("src/swarmclust/")
    head = f"---\norphan: true\nnosearch: true\n---\n# `{title}`\n`````{language}\n"
    return head.encode() + text + b"`````\n"
