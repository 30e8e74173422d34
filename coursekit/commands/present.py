"""`coursekit present`: a lecture or any other notebook, already run, as slides."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

from jupyter_server.base.handlers import AuthenticatedFileHandler, FileFindHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from tornado import web

from coursekit.commands import Refusal, lab, workspace
from coursekit.commands.kernel import client, progress_bar
from coursekit.commands.lectures import ANSWER, numbered
from coursekit.commands.slide_page import DECK, slide_page
from coursekit.commands.slides import is_lecture, make_slides

# Importing Voilà turns on deprecation warnings for the whole process, and sets some off.
with warnings.catch_warnings(record=True):
    from voila.configuration import VoilaConfiguration
    from voila.paths import collect_static_paths
    from voila.utils import get_page_config, get_voila_labextensions_path

ANSWER_SECONDS = 10  # An answer that never ends must not keep the class waiting.


def present(lecture: str, port: int, browser: bool) -> None:
    """Serve the slides of a lecture, given by its number, or of a file, until stopped."""
    shipped = lecture.isdecimal()
    path = numbered(int(lecture)) if shipped else Path(lecture).expanduser().resolve()
    notebook = _read(path)
    # The server's own folder is an empty one, so that nothing it saves can reach the notebook.
    with tempfile.TemporaryDirectory(prefix="coursekit-", ignore_cleanup_errors=True) as temporary:
        root = Path(temporary).resolve()
        prepare = partial(_prepare, notebook, path.stem, root if shipped else path.parent)
        lab.serve(root, "/slides/", port, browser, prepare=prepare)


def _read(path: Path) -> NotebookNode:
    if not path.is_file():
        raise Refusal(f"there is no file {path}. Give a lecture's number, or a notebook's path.")
    notebook = workspace.read(path)
    if notebook is None:
        raise Refusal(f"{path} is not a notebook that Jupyter can read. Give an .ipynb file.")
    if not make_slides(notebook):
        raise Refusal(f"{path.name} has nothing to show. Add some cells, and save it.")
    return notebook


async def _prepare(notebook: NotebookNode, name: str, folder: Path, server: ServerApp) -> None:
    """Run the notebook once, in a kernel that outlives the page, and add the page to `server`."""
    kernel_id = await server.kernel_manager.start_kernel(kernel_name="python3", cwd=str(folder))
    # Another language's notebook is shown with the outputs that it was saved with.
    if notebook.metadata.get("kernelspec", {}).get("language", "python") == "python":
        try:
            await _run(notebook, name, server.kernel_manager.get_kernel(kernel_id))
        except DeadKernelError:
            await server.cleanup_kernels()
            raise Refusal(
                f"a cell ended the kernel. Run {name} in JupyterLab to find it."
            ) from None
    config = get_page_config("/", {}, server.log, VoilaConfiguration())
    # With no address for MathJax, Voilà uses the copy that it ships, and needs no network.
    config |= {"kernelId": kernel_id, "fullMathjaxUrl": None, "mathjaxConfig": None}
    page = slide_page(name, make_slides(notebook), not is_lecture(notebook), config)
    scripts = collect_static_paths(["voila", "nbconvert"], "lab")
    server.web_app.add_handlers(
        ".*",
        [
            ("/slides/", _Page, {"page": page}),
            ("/slides/(.+)", AuthenticatedFileHandler, {"path": str(folder)}),
            ("/deck/(.+)", FileFindHandler, {"path": [str(DECK)], "no_cache_paths": ["/"]}),
            ("/voila/static/(.+)", FileFindHandler, {"path": scripts}),
            (
                "/voila/labextensions/(.+)",
                FileFindHandler,
                {"path": get_voila_labextensions_path()},
            ),
        ],
    )
    print("PageDown, Space or → goes forward. Press ? on a slide for the other keys.")


async def _run(notebook: NotebookNode, name: str, kernel: object) -> None:
    """Run every cell, whatever it raises, and say which failed other than on purpose."""
    with progress_bar(name, notebook) as advance:
        runner = client(
            notebook,
            km=kernel,
            on_cell_executed=advance,
            allow_errors=True,
            interrupt_on_timeout=True,
            timeout_func=lambda cell: ANSWER_SECONDS if _is_answer(cell) else 300,
        )
        runner.store_widget_state = True  # Without it, nbclient fails on `interact`.
        await runner.async_execute()
    if runner.kc:
        runner.kc.stop_channels()
    for number, cell in enumerate(notebook.cells, 1):
        expected = _is_answer(cell) or "raises-exception" in cell.metadata.get("tags", [])
        for output in cell.get("outputs", []):
            if output.output_type == "error" and not expected:
                print(f"Warning: cell {number} raised {output.ename}: {output.evalue}")


def _is_answer(cell: NotebookNode) -> bool:
    return cell.get("id", "").startswith(ANSWER)


class _Page(JupyterHandler):
    def initialize(self, page: str) -> None:
        self._page = page

    @web.authenticated
    def get(self) -> None:
        self.finish(self._page)
