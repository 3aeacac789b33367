"""Build DIR/site with Sphinx, from the notebooks in DIR/notebooks, their files and the manual."""

import hashlib
import json
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from swarmclust.files import PACKAGE, write_whole
from swarmclust.reproduce.site.sources import Files, gather, read_files

HERE = Path(__file__).parent
MANIFEST = ".swarmclust-site.json"  # the files that we wrote, and so may replace or remove
TOOLS = ("sphinx", "myst-nb", "sphinx-book-theme", "latex2mathml")


def site_folder(out: Path) -> Path:
    """Where the site goes, unless something that is not ours is there."""
    site = out.expanduser() / "site"
    if site.exists() and not (site / MANIFEST).exists() and (site.is_file() or any(site.iterdir())):
        raise ValueError(f"{site} was not made by swarmclust. Move it, or choose another folder.")
    return site


def build_site(out: Path, profile: str | None = None, failures: Sequence[str] = ()) -> Path:
    """Return the first page. `profile` and `failures` are those of the batch run just made."""
    site = site_folder(out)
    out = out.expanduser().resolve()
    sources, downloads = gather(out, profile, failures)
    code = read_files(PACKAGE, "**/*.py") | read_files(HERE, "static/*")
    causes = _digest(sources, downloads, code, {tool: version(tool).encode() for tool in TOOLS})
    stamp = out / ".cache" / "site"
    if not stamp.exists() or stamp.read_bytes() != causes + _digest(_built(site)):
        files = _run_sphinx(sources) | downloads
        _replace(site, files)
        write_whole(stamp, causes + _digest(files))
    return site / "index.html"


def _run_sphinx(sources: Files) -> Files:
    with TemporaryDirectory() as scratch:
        for name, content in sources.items():
            write_whole(Path(scratch, "source", name), content)
        command = [sys.executable, "-P", "-m", "sphinx", "-M", "html", f"{scratch}/source", scratch]
        command += ["--conf-dir", str(HERE), "--quiet", "--jobs", "2"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise ValueError(f"Sphinx could not build the site.\n{done.stderr}")
        files = read_files(Path(scratch, "html"), "**/*")
    return {name: content for name, content in files.items() if not name.endswith(".map")}


def _built(site: Path) -> Files:
    """What is left of the last build."""
    manifest = site / MANIFEST
    ours = set(json.loads(manifest.read_bytes())) if manifest.exists() else set()
    return {name: content for name, content in read_files(site, "**/*").items() if name in ours}


def _replace(site: Path, files: Files) -> None:
    """Write `files`, and remove the rest of the last build. Any other file stays."""
    old = _built(site)
    write_whole(site / MANIFEST, json.dumps(sorted(old | files)))  # first, in case we are stopped
    for name, content in files.items():
        write_whole(site / name, content)
    for name in old.keys() - files.keys():
        (site / name).unlink()
        if not any((site / name).parent.iterdir()):
            (site / name).parent.rmdir()
    write_whole(site / MANIFEST, json.dumps(sorted(files)))


def _digest(*groups: Files) -> bytes:
    sums = [{name: hashlib.sha256(data).hexdigest() for name, data in g.items()} for g in groups]
    return hashlib.sha256(json.dumps(sums, sort_keys=True).encode()).digest()
