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
_PROBE = "__import__('tools.probe').probe"


def run(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Run copies of `cells` in a fresh kernel and an empty folder, going on past any error."""
    root = str(ROOT)
    watch = nbformat.v4.new_code_cell(f"import sys; sys.path.append({root!r}); {_PROBE}.watch()")
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [watch, *map(copy.deepcopy, cells)]
    # Under pytest, ipykernel would stop listening to what compiled code writes to stderr.
    env = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    with tempfile.TemporaryDirectory() as folder:
        client(notebook, allow_errors=True).execute(cwd=folder, env=env)
    return notebook.cells[1:]


def run_and_ask(cells: list[NotebookNode], call: str) -> tuple[list[NotebookNode], dict[str, Any]]:
    """Run `cells`, then `call` in the probe. Return them with its answer for each live figure."""
    *ran, last = run([*cells, nbformat.v4.new_code_cell(f"{_PROBE}.{call}")])
    output = last.outputs[-1]
    if output.output_type == "error":
        raise RuntimeError(f"probe.{call} failed: {output.ename}: {output.evalue}")
    return ran, json.loads(output.text.splitlines()[-1])


def widget_id(output: NotebookNode) -> str:
    """Return the id of the widget that an output shows, or an empty string."""
    return output.get("data", {}).get(WIDGET, {}).get("model_id", "")
