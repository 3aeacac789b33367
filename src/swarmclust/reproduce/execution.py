"""Execute one notebook with papermill, and clean it for keeping."""

import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from swarmclust.checks import check_name
from swarmclust.experiment.catalogue import Notebook
from swarmclust.files import write_whole


class NotebookFailed(RuntimeError):
    """Names the notebook, the cell and the error."""


class _Manager(AsyncKernelManager):
    """nbclient leaves a manager that it was given, and its own client of it, for us to close."""

    made: Any = None

    def client(self, **options: Any) -> Any:
        self.made = super().client(**options)
        return self.made

    async def close(self) -> None:
        """A kill would leak joblib's shared memory, and `shutdown_kernel`'s interrupt is noisy."""
        await self.request_shutdown()
        await self.finish_shutdown()
        if self.made:
            self.made.stop_channels()
        await self.cleanup_resources()


def execute(
    source: Path, target: Path, parameters: dict[str, Any], on_failure: Path | None = None
) -> None:
    """Run `source` and save it as `target`; if a cell raises, as `on_failure` instead.

    The saved notebook has no injected cell, so a reader's edit of its parameters takes effect.
    """
    known = Notebook.read(source).quick
    for name in parameters:  # papermill would only warn
        check_name(f"parameter of {source.stem}", name, known)
    # Papermill warns that it cannot read parameters on commented lines with "=", checked above.
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with TemporaryDirectory() as scratch:
        # With no directories to search, it uses this very Python. A blocking manager would wait
        # forever for a kernel that has died.
        manager = _Manager(
            kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
        )
        if sys.platform != "win32":
            manager.transport, manager.ip = "ipc", str(Path(scratch, "kernel"))
        draft, failed = Path(scratch, "draft.ipynb"), False
        try:
            papermill.execute_notebook(
                _literal(source),
                _literal(draft),
                parameters,
                kernel_name="python3",
                progress_bar=False,
                request_save_on_cell_execute=False,
                km=manager,
            )
        except papermill.PapermillExecutionError:
            failed = True
        except RuntimeError as error:  # nbclient's, for a kernel that died or never started
            raise NotebookFailed(f"{source.stem} failed: {error}. Out of memory?") from error
        finally:
            if manager.has_kernel:
                run_sync(manager.close)()
        notebook = _cleaned(nbformat.read(draft, as_version=4))  # type: ignore[no-untyped-call]
    text = nbformat.writes(notebook) + "\n"  # type: ignore[no-untyped-call]
    write_whole(on_failure if failed and on_failure else target, text)
    if failed:
        raise NotebookFailed(f"{source.stem} failed {_first_error(notebook)}")


def _literal(path: Path) -> str:
    """Papermill takes a path for a format string."""
    return str(path).replace("{", "{{").replace("}", "}}")


def _cleaned(notebook: Any) -> Any:
    """Drop all that differs between two equal runs, and the cells that papermill added.

    A notebook that ran on a stand-in for Vowel says so in its title.
    """
    added = {"injected-parameters", "papermill-error-cell-tag"}
    notebook.cells = [c for c in notebook.cells if not added & set(c.metadata.get("tags", ()))]
    notebook.metadata.pop("papermill", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        if stand_in := output.get("metadata", {}).get("swarmclust", {}).get("stand_in"):
            title, _, rest = notebook.cells[0].source.partition("\n")
            notebook.cells[0].source = f"{title} ({stand_in.removesuffix('.')})\n{rest}"
    count = 0
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata = {
            k: v for k, v in cell.metadata.items() if v and k not in ("papermill", "execution")
        }
        if cell.get("execution_count"):
            count += 1
            for holder in (cell, *(out for out in cell.outputs if "execution_count" in out)):
                holder.execution_count = count
    return notebook


def _first_error(notebook: Any) -> str:
    for position, cell in enumerate(notebook.cells, 1):
        for output in cell.get("outputs", ()):
            if output.output_type == "error":
                place = f"in cell {position} (In [{cell.execution_count}])"
                return f"{place}: {output.ename}: {output.evalue}"
    return "with no error in any cell"
