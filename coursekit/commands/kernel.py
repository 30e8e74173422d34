"""Running a notebook in a fresh kernel of this Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode
from tqdm import tqdm


class _ThisPython(AsyncKernelManager):
    def __init__(self, **options: Any) -> None:
        # With no folders to search, "python3" is this interpreter, whatever else is registered.
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)


def client(notebook: NotebookNode, **options: Any) -> NotebookClient:
    """Return a client that runs `notebook` in place, and stores no timestamps or widget state."""
    return NotebookClient(
        notebook,
        kernel_manager_class=_ThisPython,
        kernel_name="python3",
        timeout=300,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
        **options,
    )


@contextmanager
def progress_bar(title: str, notebook: NotebookNode) -> Iterator[Callable[..., None]]:
    """Show a bar, and give the function to pass to a client as `on_cell_executed`."""
    total = sum(cell.cell_type == "code" for cell in notebook.cells)
    layout = "{desc:<24} {bar:20} {n}/{total} cells, {elapsed}"
    with tqdm(desc=title, total=total, bar_format=layout) as bar:
        yield lambda **_: bar.update() and None
