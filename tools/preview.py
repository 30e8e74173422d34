"""Contact sheets of a lecture's figures, controls at both ends: `python -m tools.preview 2`."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell
from PIL import Image

from tools import ROOT
from tools.build import chosen
from tools.pictures import decode, png_of
from tools.probing import run, widget_id

FOLDER = ROOT / "build" / "preview"
COLUMNS, ROWS, GAP = 2, 3, 8


def frames(lecture: Path) -> Iterator[Image.Image]:
    """Yield each figure as it first appears, followed by the ends of its controls."""
    with tempfile.TemporaryDirectory() as folder:
        save = new_code_cell(f"from tools.ends import save_ends; save_ends({folder!r})")
        cells = run([*nbformat.read(lecture, 4).cells, save])
        for output in cells[-1].outputs:
            if output.output_type == "error":
                raise RuntimeError(f"A control's end raised {output.ename}: {output.evalue}")
        for output in (output for cell in cells for output in cell.get("outputs", [])):
            if png := png_of(output):
                yield decode(png)
                yield from map(Image.open, sorted(Path(folder).glob(f"{widget_id(output)}-*")))


def sheet(pictures: list[Image.Image]) -> Image.Image:
    """Lay pictures out in a grid."""
    width, height = (max(picture.size[k] for picture in pictures) + GAP for k in (0, 1))
    page = Image.new("RGB", (COLUMNS * width, -(-len(pictures) // COLUMNS) * height), "gray")
    for k, picture in enumerate(pictures):
        page.paste(picture, (k % COLUMNS * width, k // COLUMNS * height))
    return page


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for path in chosen(sys.argv[1:]):
        small = [frame.reduce(2) for frame in frames(path)]
        for page, first in enumerate(range(0, len(small), COLUMNS * ROWS), 1):
            file = FOLDER / f"{path.name[:2]}-{page}.png"
            sheet(small[first : first + COLUMNS * ROWS]).save(file)
            print(file)
