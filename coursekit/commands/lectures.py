"""The lectures as shipped, and how to tell whether a copy has been edited."""

import hashlib
from importlib.resources import files
from pathlib import Path

from nbformat import NotebookNode


def shipped() -> list[Path]:
    """Return the built lectures, in order."""
    return sorted(Path(str(files("coursekit.notebooks"))).glob("*.ipynb"))


def fingerprint(notebook: NotebookNode) -> list[str]:
    """Return "id:digest" for each cell that has text. Running a notebook leaves this unchanged.

    The build stores it in the notebook's metadata, so each copy carries the record of what it was.
    """
    return [stamp(cell) for cell in notebook.cells if cell.source.strip()]


def stamp(cell: NotebookNode) -> str:
    """Return a cell's id with a digest of its type and text."""
    digest = hashlib.sha256(f"{cell.cell_type}\n{cell.source}".encode()).hexdigest()[:12]
    return f"{cell.get('id', '')}:{digest}"
