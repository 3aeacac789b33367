"""Where the shipped data and notebooks are, and how a file is written without tearing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

PACKAGE = Path(__file__).resolve().parent
# A wheel carries `data/` and `notebooks/` inside the package; a checkout has them beside `src/`.
HOME = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]
DATA = HOME / "data"
NOTEBOOKS = HOME / "notebooks"


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that a killed job leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with naming(path):
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put `path` into an error of the system, since that of a full disk names no file."""
    try:
        yield
    except OSError as error:
        if error.errno is None or (error.filename and not str(error.filename).endswith(".part")):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
