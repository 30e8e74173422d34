"""`coursekit update`: a fresh lecture with the student's work carried over."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from coursekit.commands import Refusal, as_typed
from coursekit.commands.lectures import is_copy, is_current, is_edited, numbered
from coursekit.commands.merge import merge
from coursekit.commands.servers import may_be_open
from coursekit.commands.workspace import (
    back_up,
    notebooks_in,
    read,
    working_folder,
    write,
    writing_in,
)


def update(lecture: int, folder: Path | None) -> None:
    """Renew the student's copy of a lecture. `folder` may also be the notebook itself."""
    master = numbered(lecture)
    fresh = nbformat.read(master, 4)
    path, others = _copies(master, fresh, folder)
    if path.exists() and may_be_open(path):
        raise Refusal(
            f"{path.name} is open, and may hold answers that are not saved yet. Nothing was "
            "changed. In JupyterLab, save it and choose File > Close and Shut Down Notebook, or "
            "else save it and stop JupyterLab. Then run this command again."
        )
    with writing_in(path.parent):
        if path.exists():
            _renew(path, master, fresh)
        else:
            write(path, master.read_bytes())
            print(f"There was no copy of lecture {lecture}. A fresh one is at {path}")
    for other in others:
        print(
            f"{other.name} is an older copy with your edits: {as_typed('update', lecture, other)}"
        )


def _renew(path: Path, master: Path, fresh: NotebookNode) -> None:
    if (old := read(path)) is None:
        backup = back_up(path)
        write(path, master.read_bytes())
        print(f"{path.name} could not be read, so nothing was carried into the fresh copy.")
        print("JupyterLab may hold an earlier save in the folder .ipynb_checkpoints.")
    else:
        notebook, report = merge(old, fresh)
        if _but_for_outputs(notebook) == _but_for_outputs(old):
            print(f"{path.name} has every correction already, and was left as it is.")
            return
        backup = back_up(path)
        write(path, nbformat.v4.writes(notebook).encode())
        print(f"{path.name} is up to date.", *report, sep="\n  ")
    print(f"The old file is kept whole as {backup}")


def _but_for_outputs(notebook: NotebookNode) -> list[object]:
    keys = "id", "cell_type", "source", "metadata"
    return [notebook.metadata, *([cell.get(key) for key in keys] for cell in notebook.cells)]


def _copies(master: Path, fresh: NotebookNode, given: Path | None) -> tuple[Path, list[Path]]:
    """Return the copy to update, and any others that have edits and lack corrections."""
    named = given is not None and given.suffix == ".ipynb"
    folder = working_folder(given.parent if given and named else given)
    if not folder.is_dir():
        raise Refusal(f"there is no folder {folder}. Name your working folder after the number.")
    copies = {path: copy for path, copy in notebooks_in(folder).items() if is_copy(copy, fresh)}
    edited = [path for path, copy in copies.items() if is_edited(copy)]
    behind = [path for path in edited if not is_current(copies[path], fresh)]
    chosen = usual = folder / master.name
    if given and named:
        chosen = folder / given.name
        if chosen not in copies and chosen != usual:
            raise Refusal(f"{given} is not a readable copy of {master.name}. Check the number.")
    elif edited and usual not in edited and (usual in copies or not usual.exists()):
        if len(edited) > 1:
            names = ", ".join(str(path.relative_to(folder)) for path in edited)
            raise Refusal(f"several copies have your edits: {names}. Name the one to update.")
        chosen = edited[0]
    return chosen, [path for path in behind if path != chosen]
