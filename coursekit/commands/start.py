"""`coursekit start`: copy the lectures to a working folder, and open JupyterLab there."""

from collections.abc import Iterator
from pathlib import Path

from coursekit.commands import lab
from coursekit.commands.lectures import as_issued, is_edited, shipped
from coursekit.commands.workspace import read, working_folder, write, writing_in


def start(folder: Path | None, port: int, browser: bool, server: bool = True) -> None:
    """Bring the working folder up to date, and serve it if a `server` is wanted."""
    folder = working_folder(folder)
    is_new = not (folder / shipped()[0].name).exists()
    with writing_in(folder):
        for line in refresh(folder):
            print(line)
    print(f"Your work is saved in {folder}")
    if not server:
        return
    # Two servers saving the same notebook would overwrite each other's changes.
    if address := lab.running_in(folder):
        print("JupyterLab is already running there.")
        lab.announce(address, browser)
    else:
        lab.serve(folder, shipped()[0].name if is_new else "", port, browser)


def refresh(folder: Path) -> Iterator[str]:
    """Add missing lectures and renew unedited ones, and yield what the student should know."""
    for lecture in shipped():
        path = folder / lecture.name
        if not path.exists():
            write(path, lecture.read_bytes())
            continue
        copy, newest = read(path), read(lecture)
        command = f'coursekit update {int(lecture.name[:2])} "{folder}"'
        if copy is None:
            yield f"{path.name} cannot be read and was left alone. For a fresh one: {command}"
        elif newest is None or list(as_issued(copy).items()) == list(as_issued(newest).items()):
            continue
        elif is_edited(copy):
            yield f"{path.name} has your edits and was kept. A newer version exists: {command}"
        else:
            write(path, lecture.read_bytes())
            yield f"{path.name} had no edits and was updated."
