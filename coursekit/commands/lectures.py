"""The lectures as shipped, and how to tell whether a copy has been edited."""

import hashlib
import re
from importlib.resources import files
from pathlib import Path

from nbformat import NotebookNode

from coursekit.commands import Refusal

ANSWER = "answer-"  # An answer cell's id is this, followed by the name of its exercise.
OUR_TAGS = {"raises-exception", "slide"}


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
    stamps = notebook.metadata.get("coursekit", {}).get("cells", [])
    return dict(stamp.split(":") for stamp in stamps)


def is_edited(notebook: NotebookNode) -> bool:
    """Return whether any cell was changed, tagged, added, removed or moved since then."""
    now = [digest(cell) for cell in notebook.cells if cell.source.strip()]
    return now != list(as_issued(notebook).values()) or any(map(own_tags, notebook.cells))


def is_current(copy: NotebookNode, master: NotebookNode) -> bool:
    """Return whether a copy was made from this version of the lecture."""
    return list(as_issued(copy).items()) == list(as_issued(master).items())


def is_copy(notebook: NotebookNode, master: NotebookNode) -> bool:
    """Return whether a notebook began as this lecture, even if an editor dropped its record."""
    if lecture := notebook.metadata.get("coursekit", {}).get("lecture"):
        return lecture == master.metadata.coursekit.lecture
    ours = set(as_issued(master).values())
    return len(ours & set(map(digest, notebook.cells))) >= len(ours) / 4


def own_tags(cell: NotebookNode) -> set[str]:
    """Return the tags that a student gave a cell."""
    return set(cell.get("metadata", {}).get("tags", [])) - OUR_TAGS


def exercises_checked(cell: NotebookNode) -> list[str]:
    """Return the names of the exercises that a cell hands in an answer to."""
    code = re.sub(r"(?m)^\s*#.*", "", cell.source) if cell.cell_type == "code" else ""
    named = re.findall(r"""\bexercise\(\s*["'](\w+)["']\s*\)(?!\.hint|\.solution)""", code)
    return list(dict.fromkeys(named)) if ".check(" in code else []
