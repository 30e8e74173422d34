"""The lectures as shipped, and how to tell whether a copy has been edited."""

import hashlib
from importlib.resources import files
from pathlib import Path

from nbformat import NotebookNode

from coursekit.commands import Refusal

ANSWER = "answer-"  # An answer cell's id is this, followed by the name of its exercise.


def shipped() -> list[Path]:
    """Return the built lectures, in order."""
    return sorted(Path(str(files("coursekit.notebooks"))).glob("[0-9][0-9]_*.ipynb"))


def numbered(number: int) -> Path:
    """Return the built lecture with this number."""
    lectures = {int(path.name[:2]): path for path in shipped()}
    if number not in lectures:
        raise Refusal(
            f"there is no lecture {number}. Choose from {min(lectures)} to {max(lectures)}."
        )
    return lectures[number]


def digest(cell: NotebookNode) -> str:
    """Return a digest of a cell's type and text."""
    return hashlib.sha256(f"{cell.cell_type}\n{cell.source}".encode()).hexdigest()[:12]


def fingerprint(notebook: NotebookNode) -> list[str]:
    """Return "id:digest" for each cell that has text. Running a notebook leaves this unchanged.

    The build stores it in the notebook's metadata, so each copy carries the record of what it was.
    """
    return [f"{cell.get('id')}:{digest(cell)}" for cell in notebook.cells if cell.source.strip()]


def as_issued(notebook: NotebookNode) -> dict[str, str]:
    """Return the digest that each cell had, by id, when this copy was handed out."""
    return dict(
        stamp.split(":") for stamp in notebook.metadata.get("coursekit", {}).get("cells", [])
    )


def is_edited(notebook: NotebookNode) -> bool:
    """Return whether any cell was changed, added, removed or moved since then."""
    now = [digest(cell) for cell in notebook.cells if cell.source.strip()]
    return now != list(as_issued(notebook).values())
