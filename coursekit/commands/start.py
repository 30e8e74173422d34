"""`coursekit start`: copy the lectures to a working folder, and open JupyterLab there."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from coursekit.commands import WARM, as_typed, lab
from coursekit.commands.lectures import is_copy, is_current, is_edited, shipped
from coursekit.commands.servers import may_be_open, running_in
from coursekit.commands.workspace import back_up, notebooks_in, working_folder, write, writing_in

_NEWER = "A newer version exists. Close and shut down the notebook, and in another terminal run"


def start(folder: Path | None, port: int, browser: bool, server: bool = True) -> None:
    """Bring the working folder up to date, and serve it if a `server` is wanted."""
    folder = working_folder(folder)
    is_new = not (folder / shipped()[0].name).exists()
    with writing_in(folder):
        (folder / ".coursekit").mkdir(exist_ok=True)  # The checker keeps the progress here.
        for line in refresh(folder):
            print(line)
    print(f"Your work is saved in {folder}")
    if not server:
        return
    # Two servers saving the same notebook would overwrite each other's changes.
    if address := running_in(folder):
        print("JupyterLab is already running there.")
        lab.announce(address, browser)
        return
    # The tree kernels compile meanwhile, so that neither JupyterLab nor lecture 8 waits for them.
    with subprocess.Popen(WARM, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as warming:
        try:
            lab.serve(folder, f"/lab/tree/{shipped()[0].name}" if is_new else "/lab", port, browser)
        finally:
            warming.terminate()


def refresh(folder: Path) -> Iterator[str]:
    """Add missing lectures and renew unedited ones, and yield what the student should know."""
    notebooks = notebooks_in(folder)
    for lecture in shipped():
        yield from _refresh(lecture, folder, notebooks)
    glossary, copy = shipped()[0].with_name("glossary.md").read_bytes(), folder / "glossary.md"
    if not copy.exists():
        write(copy, glossary)
    elif copy.read_bytes() != glossary:
        backup = back_up(copy)
        write(copy, glossary)
        yield f"{copy.name} was renewed. The old one is kept as {backup}"


def _refresh(lecture: Path, folder: Path, notebooks: dict[Path, NotebookNode]) -> Iterator[str]:
    master, usual = nbformat.reader.reads(lecture.read_text("utf-8")), folder / lecture.name
    number = int(lecture.name[:2])
    if not usual.exists():
        write(usual, lecture.read_bytes())
    elif usual not in notebooks:
        command = as_typed("update", number, folder)
        yield f"{usual.name} cannot be read and was left alone. For a fresh one: {command}"
    for path, copy in notebooks.items():
        if (path != usual and not is_copy(copy, master)) or is_current(copy, master):
            continue
        name, command = path.relative_to(folder), as_typed("update", number, path)
        if is_edited(copy):
            yield f"{name} has your edits and was kept. {_NEWER}: {command}"
        elif may_be_open(path):
            yield f"{name} is open and was kept. {_NEWER}: {command}"
        elif path == usual:
            back_up(path)  # Its outputs or its settings may matter to someone.
            write(path, lecture.read_bytes())
            yield f"{name} had no edits and was updated."
