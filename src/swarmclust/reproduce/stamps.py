"""What a notebook was last run from, and what it left, so that it need not run again."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from swarmclust.experiment import catalogue
from swarmclust.files import DATA, HOME, PACKAGE, write_whole
from swarmclust.report.page import read_record
from swarmclust.reproduce.environment import versions
from swarmclust.reproduce.plan import Job


class Stamps:
    """One small file for each notebook that has run into `out`."""

    def __init__(self, out: Path, has_vowel: bool) -> None:
        self.out = out
        self.has_vowel = has_vowel
        code_and_data = _contents([*PACKAGE.rglob("*.py"), *DATA.rglob("*.*")])
        self.shared = _digest([code_and_data, versions()])

    def causes(self, job: Job) -> str:
        """A digest of all that decides the notebook's results. Take it before the run."""
        cells = json.loads(job.path.read_bytes())["cells"]
        source = [(cell["cell_type"], "".join(cell["source"])) for cell in cells]
        inputs = [path for name in job.inputs() for path in _results(self.out, name)]
        if inputs:  # these can fall back on the committed results, and read those of other seeds
            inputs += [path for name in job.inputs() for path in _results(HOME, name)]
            inputs += [*self.out.glob("figures/other_seeds*"), *HOME.glob("figures/other_seeds*")]
        paper = catalogue.paper_profile(job.name)
        vowel = self.has_vowel and "vowel" in job.datasets
        return _digest([self.shared, source, job.parameters, paper, vowel, _contents(inputs)])

    def unchanged(self, job: Job, causes: str) -> bool:
        """Whether the last run had these causes, and its files are still as it left them."""
        try:
            return self._path(job).read_bytes() == self._stamp(job, causes).encode()
        except FileNotFoundError:
            return False

    def save(self, job: Job, causes: str) -> None:
        write_whole(self._path(job), self._stamp(job, causes))

    def remove(self, job: Job) -> None:
        self._path(job).unlink(missing_ok=True)

    def _path(self, job: Job) -> Path:
        return self.out / ".cache" / "stamps" / job.name

    def _stamp(self, job: Job, causes: str) -> str:
        files = [job.saved_in(self.out), catalogue.used_runs(self.out, job.name)]
        return _digest([causes, _contents(files + _results(self.out, job.name))])


def _results(out: Path, notebook: str) -> list[Path]:
    """A notebook's record, and the files that it lists."""
    names = read_record(out / "figures", notebook).get("files", [])
    return [out / "figures" / name for name in (f"{notebook}.json", *names)]


def _contents(paths: Iterable[Path]) -> list[tuple[str, str]]:
    """The name and checksum of each file that exists."""
    files = filter(Path.is_file, paths)
    return sorted((path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in files)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
