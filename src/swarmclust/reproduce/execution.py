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
from jupyter_client.provisioning.local_provisioner import LocalProvisioner
from jupyter_core.utils import run_sync

from swarmclust.files import naming, write_whole
from swarmclust.reproduce import processes


class NotebookFailed(RuntimeError):
    """Names the notebook, the cell and the error."""


class _BatchProvisioner(LocalProvisioner):
    """Has the kernel started by `processes.start`."""

    process: Any = None

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        self.process = processes.start(processes.serve_kernel, cmd[cmd.index("-f") :])
        return self.connection_info

    async def poll(self) -> int | None:
        return self.process.exitcode if self.process else 0

    async def send_signal(self, signum: int) -> None:
        await self.wait()

    async def shutdown_requested(self, restart: bool = False) -> None:
        await self.wait()

    async def wait(self) -> int:
        if self.process:
            self.process.kill()
            self.process.join()
            self.process = None
        return 0


class _Manager(AsyncKernelManager):
    """nbclient leaves a manager that it was given, and its own client of it, for us to close.

    A blocking manager would wait forever for a kernel that has died.
    """

    made: Any = None

    def client(self, **options: Any) -> Any:
        self.made = super().client(**options)
        return self.made

    async def close(self) -> None:
        """Kill the kernel: ours start no workers, and an orderly exit takes half a second."""
        if self.provisioner and self.has_kernel:
            await self.provisioner.kill()
            await self.provisioner.wait()
        if self.made:
            self.made.stop_channels()
        await self.cleanup_resources()


def execute(
    source: Path,
    target: Path,
    parameters: dict[str, Any],
    on_failure: Path | None = None,
    in_batch: bool = False,
) -> None:
    """Run `source` and save it as `target`; if a cell raises, as `on_failure` instead.

    The saved notebook has no injected cell, so a reader's edit of its parameters takes effect.
    """
    # Papermill warns of parameters that it cannot parse. The notebooks check the names themselves.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    with TemporaryDirectory(dir=processes.socket_folder()) as scratch:
        manager = _manager(Path(scratch), in_batch)
        draft = Path(scratch, "draft.ipynb")
        failed = False
        try:
            with naming(draft):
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
            run_sync(manager.close)()
        notebook = _cleaned(nbformat.read(draft, as_version=4))  # type: ignore[no-untyped-call]
    text = nbformat.writes(notebook) + "\n"  # type: ignore[no-untyped-call]
    write_whole(on_failure if failed and on_failure else target, text)
    if failed:
        raise NotebookFailed(f"{source.stem} failed {_first_error(notebook)}")


def _manager(scratch: Path, in_batch: bool) -> _Manager:
    """With no folders to search for a kernel, it uses this very Python."""
    manager = _Manager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.connection_file = str(scratch / "kernel.json")
    if sys.platform != "win32":
        manager.transport = "ipc"
        manager.ip = str(scratch / "kernel")
    if in_batch:
        manager.provisioner = _BatchProvisioner(kernel_spec=manager.kernel_spec, parent=manager)
    return manager


def _literal(path: Path) -> str:
    """Papermill takes a path for a format string."""
    return str(path).replace("{", "{{").replace("}", "}}")


def _cleaned(notebook: Any) -> Any:
    """Drop all that differs between two equal runs, and the cells that papermill added."""
    added = {"injected-parameters", "papermill-error-cell-tag"}
    notebook.cells = [c for c in notebook.cells if not added & set(c.metadata.get("tags", ()))]
    notebook.metadata.pop("papermill", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    count = 0
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata = {
            k: v for k, v in cell.metadata.items() if v and k not in ("papermill", "execution")
        }
        if cell.get("execution_count"):
            cell.outputs = [out for out in cell.outputs if out.get("data") != {}]  # progress bars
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
