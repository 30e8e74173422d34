"""Running a notebook in a fresh kernel of this Python."""

from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode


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
