"""Reading and checking a lecture's slides."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.source import read_source, source_of


def drafted(lecture: Path) -> NotebookNode:
    """Return a lecture as its source now has it, with the outputs of its last build.

    So a change to the marks or the prose can be seen without running anything.
    """
    notebook = read_source(source_of(lecture))
    built = nbformat.read(lecture, 4).cells if lecture.exists() else []
    outputs = {cell.id: cell.get("outputs") for cell in built}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            if cell.id not in outputs:
                raise SystemExit(f"The code of {lecture.name} has changed. Build it first.")
            cell.outputs = outputs[cell.id]
    return notebook
