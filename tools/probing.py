"""Running a lecture's cells with `tools.probe` in the kernel."""

import copy
import json
import os
import tempfile
from typing import Any

import nbformat
from nbformat import NotebookNode

from coursekit.commands.kernel import client
from tools import ROOT

WIDGET = "application/vnd.jupyter.widget-view+json"
PROBE = "__import__('tools.probe').probe"


def run(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Run copies of `cells` in a fresh kernel and an empty folder, going on past any error."""
    root = str(ROOT)
    watch = nbformat.v4.new_code_cell(f"import sys; sys.path.append({root!r}); {PROBE}.watch()")
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [watch, *map(copy.deepcopy, cells)]
    # Under pytest, ipykernel would stop listening to what compiled code writes to stderr.
    env = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    with tempfile.TemporaryDirectory() as folder:
        # A kernel takes over a second to free its memory, and has nothing to save.
        runner = client(notebook, allow_errors=True, shutdown_kernel="immediate")
        runner.execute(cwd=folder, env=env)
    return notebook.cells[1:]


def answer(asked: NotebookNode) -> dict[str, Any]:
    """Return what the probe said of each live figure, from the cell that called it."""
    output = asked.outputs[-1]
    if output.output_type == "error":
        raise RuntimeError(f"{asked.source} failed: {output.ename}: {output.evalue}")
    return json.loads(output.text.splitlines()[-1])


def widget_id(output: NotebookNode) -> str:
    """Return the id of the widget that an output shows, or an empty string."""
    return output.get("data", {}).get(WIDGET, {}).get("model_id", "")
