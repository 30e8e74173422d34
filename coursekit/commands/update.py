"""`coursekit update`: a fresh lecture with the student's work carried over."""

from pathlib import Path

import nbformat

from coursekit.commands import Refusal
from coursekit.commands.lectures import is_edited, numbered
from coursekit.commands.merge import merge
from coursekit.commands.workspace import back_up, copies_of, read, working_folder, write, writing_in


def update(lecture: int, folder: Path | None) -> None:
    """Renew the student's copy of a lecture. `folder` may also be the notebook itself."""
    master = numbered(lecture)
    path = _copy_to_update(master, folder)
    with writing_in(path.parent):
        if not path.exists():
            write(path, master.read_bytes())
            print(f"There was no copy of lecture {lecture}. A fresh one is at {path}")
            return
        old, backup = read(path), back_up(path)
        if old is None:
            write(path, master.read_bytes())
            print(f"{path.name} could not be read, so nothing was carried into the fresh copy.")
            print("JupyterLab may hold an earlier save in the folder .ipynb_checkpoints.")
        else:
            merged = merge(old, nbformat.read(master, 4))
            write(path, nbformat.v4.writes(merged.notebook).encode())
            print(f"{path.name} is up to date.")
            for line in merged.carried:
                print(f"  Carried {line}")
            for line in merged.left:
                print(f"  Could not carry {line}")
    print(f"The old file is kept whole as {backup}")
    print("If the lecture is open in JupyterLab, choose File > Reload Notebook from Disk.")


def _copy_to_update(master: Path, given: Path | None) -> Path:
    named = given is not None and given.suffix == ".ipynb"
    folder = working_folder(given.parent if given and named else given)
    if not folder.is_dir():
        raise Refusal(f"there is no folder {folder}. Name your working folder after the number.")
    copies = copies_of(master, folder)
    if given and named:
        if folder / given.name not in copies and given.name != master.name:
            raise Refusal(f"{given} is not a readable copy of {master.name}. Check the number.")
        return folder / given.name
    usual = folder / master.name
    edited = [path for path, notebook in copies.items() if is_edited(notebook)]
    if not edited or usual in edited or (usual.exists() and usual not in copies):
        return usual
    if len(edited) > 1:
        names = ", ".join(path.name for path in edited)
        raise Refusal(f"several copies have your edits: {names}. Name the one to update.")
    return edited[0]
