"""Running a lecture to draw its frames, unless an earlier build has done so."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from coursekit.commands.lectures import ANSWER
from tools import ROOT
from tools.pictures import png_of
from tools.probing import run
from tools.site import CACHE, HERE

RAN = "ran.ipynb"


def drawn(lecture: Path, strict: bool) -> Path:
    """Return a folder with a lecture's frames, and with the lecture as it ran.

    They are drawn again when the notebook has changed or, if `strict`, when the package has.
    """
    ours = [HERE / f"{name}.py" for name in ("frames", "pieces", "positions")]
    package = [*ROOT.glob("coursekit/**/*.py"), *ROOT.glob("coursekit/plots/*.mplstyle")]
    package = [file for file in package if file.parent.name not in ("commands", "exercises")]
    stamp = digest([lecture, *ours])
    whole_stamp = stamp + digest([*package, *ROOT.glob("data/*.csv"), ROOT / "constraints.txt"])
    folder = CACHE / lecture.stem
    last = folder / "stamp"
    if not (last.exists() and last.read_text().startswith(whole_stamp if strict else stamp)):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        _draw(lecture, folder)
        last.write_text(whole_stamp)
    return folder


def digest(files: Iterable[Path]) -> str:
    """Return a digest of what some files hold."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:16]


def _draw(lecture: Path, folder: Path) -> None:
    notebook = nbformat.read(lecture, 4)
    shutil.copy(lecture, folder)
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    prose = " ".join(text for text in texts if text.startswith(("> **Predict", "<details>")))
    frames = "__import__('tools.site.frames').site.frames"
    first = new_code_cell(f"{frames}.watch()")
    count = sum(bool(png_of(out)) for cell in notebook.cells for out in cell.get("outputs", []))
    # A cell each, since a cell's time is limited.
    last = [new_code_cell(f"{frames}.save({k}, {str(folder)!r}, {prose!r})") for k in range(count)]
    cells = run([first, *notebook.cells, *last])
    for cell in (cell for cell in cells if not cell.id.startswith(ANSWER)):
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                raise RuntimeError(f"{lecture.name} raised {output.ename}: {output.evalue}")
    notebook.cells = cells[1 : len(cells) - count]
    nbformat.write(notebook, folder / RAN)
