import copy
from pathlib import Path

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Give a function that runs a copy of a notebook, or some of its cells, in a real kernel."""
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(
        cwd=tmp_path_factory.mktemp("student"), extra_arguments=["--log-level=ERROR"]
    )
    kernel = manager.client()
    kernel.start_channels()
    kernel.wait_for_ready(120)

    def execute(source):
        messages = []
        kernel.execute_interactive(source, output_hook=messages.append, timeout=60)
        kinds = ("display_data", "execute_result", "stream", "error")
        return [nbformat.v4.output_from_msg(m) for m in messages if m["msg_type"] in kinds]

    def run(notebook, only=None, restart=True):
        notebook = (
            nbformat.read(notebook, 4) if isinstance(notebook, Path) else copy.deepcopy(notebook)
        )
        cells = {cell.id: cell for cell in notebook.cells if cell.cell_type == "code"}
        if restart:
            execute("%reset -f\n%reset -f in")
        for name in only or cells:
            cells[name].outputs = execute(cells[name].source)
        return notebook

    yield run
    kernel.stop_channels()
    manager.shutdown_kernel(now=True)
