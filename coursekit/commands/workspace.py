"""The student's working folder, and writing to it without ever losing work."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from coursekit.commands import FOLDER, Refusal
from coursekit.commands.lectures import shipped

BACKUPS = "backups"


def working_folder(given: Path | None) -> Path:
    """Return the folder given, or else the current one if it holds lectures, or else `FOLDER`."""
    already_there = any(Path(lecture.name).exists() for lecture in shipped())
    folder = (given.expanduser() if given else Path("." if already_there else FOLDER)).resolve()
    if folder == shipped()[0].parent.resolve():
        raise Refusal(f"{folder} holds the course's master copies. Name another folder to work in.")
    return folder


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Make sure that work can be saved in `folder`, and explain it if the system refuses."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Not a TemporaryFile, which on Windows would try other names for ever.
        trial = folder / f".trial.{os.getpid()}"
        trial.touch()
        trial.unlink()
        yield
    except BrokenPipeError:  # That is the terminal's reader, as after `| head`, not the folder.
        raise
    except OSError as error:
        raise Refusal(
            f"cannot write in {folder} ({error.strerror}), so work could not be saved there. "
            "Nothing is lost. Make the folder writable, or name another one."
        ) from None


def read(path: Path) -> NotebookNode | None:
    """Return the notebook in a file, or None if the file is not one."""
    try:
        # Not nbformat.read, which would give a cell with a missing or repeated id a new one.
        notebook = nbformat.reader.reads(path.read_text("utf-8-sig"))
        readable = all(isinstance(c.source, str) and c.cell_type for c in notebook.cells)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError, OSError):
        return None
    notebook.setdefault("metadata", NotebookNode())
    return notebook if readable else None


def notebooks_in(folder: Path) -> dict[Path, NotebookNode]:
    """Return the readable notebooks in and below `folder`, apart from backups and hidden ones."""
    paths = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != BACKUPS and not name.startswith(".")]
        paths += [Path(parent, name) for name in files if name.endswith(".ipynb")]
    masters = {lecture.resolve() for lecture in shipped()}
    notebooks = {path: read(path) for path in sorted(paths) if path.resolve() not in masters}
    return {path: notebook for path, notebook in notebooks.items() if notebook}


def write(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that being killed leaves either the old one or the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def back_up(path: Path) -> Path:
    """Copy a file into the `backups` folder beside it, under a name that is not taken."""
    folder = path.parent / BACKUPS
    folder.mkdir(exist_ok=True)
    names = (folder / f"{path.stem}.{k}{path.suffix}" for k in itertools.count(1))
    backup = next(name for name in names if not name.exists())
    write(backup, path.read_bytes())
    return backup
