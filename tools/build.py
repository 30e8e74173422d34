"""Build the notebooks from their sources: `python -m tools.build [LECTURE ...]`."""

import copy
import sys
import time
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from coursekit.commands.kernel import client
from tools.pictures import changed_pixels, png_of
from tools.probing import WIDGET
from tools.source import lectures, read_source, source_of


def build(path: Path) -> bool:
    """Run a lecture's source and write its notebook. Return whether the file changed."""
    notebook = read_source(source_of(path))
    metadata = copy.deepcopy(notebook.metadata)
    client(notebook).execute()
    notebook.metadata = metadata  # Running records the Python version, which is not ours to ship.
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # With no kernel behind it, a stored widget shows "model not found", not its still.
            output.get("data", {}).pop(WIDGET, None)
    before = path.read_text("utf-8") if path.exists() else ""
    if before:
        _keep_equal_pictures(notebook, nbformat.reads(before, 4))
    after = nbformat.writes(notebook) + "\n"
    if after != before:
        path.write_text(after, "utf-8", newline="\n")
    return after != before


def _keep_equal_pictures(new: NotebookNode, old: NotebookNode) -> None:
    """Keep the stored bytes of a picture that looks the same: encoders differ between machines."""
    stored = {cell.id: cell.get("outputs", []) for cell in old.cells}
    for cell in new.cells:
        for now, then in zip(cell.get("outputs", []), stored.get(cell.id, [])):
            a, b = png_of(then), png_of(now)
            if a and b and a != b and not changed_pixels(a, b).any():
                now.data["image/png"] = a


def chosen(numbers: list[str]) -> list[Path]:
    """Return the lectures with these numbers, or all of them."""
    paths = [p for p in lectures() if not numbers or p.name[:2] in [n.zfill(2) for n in numbers]]
    if len(paths) < len(set(numbers)):
        sys.exit(f"Not all of {numbers} have a source in notebooks/src.")
    return paths


if __name__ == "__main__":
    for lecture in chosen(sys.argv[1:]):
        began = time.perf_counter()
        outcome = "written" if build(lecture) else "unchanged"
        size = lecture.stat().st_size / 1e6
        print(f"{lecture.name}: {outcome}, {size:.2f} MB, {time.perf_counter() - began:.0f} s")
