"""Film the README's animation in JupyterLab: `python -m tools.animation`."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from PIL import Image
from playwright.sync_api import Locator, Page

from coursekit.commands.lectures import numbered
from tools import ROOT
from tools.browser import chromium, live_figures, nudge, open_notebook, run_all, served

ANSWER = """def my_mse_gradient(X, y, w):
    residuals = X @ {}
    return 2 * X.T @ residuals / len(y)


ck.exercise("mse_gradient").check(my_mse_gradient)"""
ATTEMPTS = ["w + y", "w - y"]
NOTCHES = 13
VERDICT = 72  # Pixels: the verdict and the faulty line, without the example below them.


def scene() -> NotebookNode:
    """Return lecture 2 as far as its learning-rate figure, and then two attempts at an exercise."""
    notebook = nbformat.read(numbered(2), 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    figure = next(k for k, cell in enumerate(code) if "def learning_rate(" in cell.source)
    attempts = [nbformat.v4.new_code_cell(ANSWER.format(attempt)) for attempt in ATTEMPTS]
    notebook.cells = [code[0], *code[figure - 1 : figure + 1], *attempts]
    return notebook


def film(page: Page) -> Iterator[tuple[Image.Image, int]]:
    """Yield each frame with its milliseconds: the slider moves, a slip is named, it is mended."""
    (cell,) = live_figures(page)
    page.add_style_tag(content=".jp-cell-toolbar, [class*=Area-prompt] { visibility: hidden }")
    wrong, right = (page.locator(".jp-Cell").nth(k) for k in (-2, -1))
    typed, named, mended = map(_shot, [wrong.locator(".jp-InputArea"), wrong, right])
    room = typed.height + VERDICT
    for _ in range(NOTCHES):
        nudge(cell)
        page.wait_for_timeout(700)  # For the sharp picture.
        figure = _shot(cell.locator(".jp-OutputArea-child"))
        yield _stacked(figure, typed, room), 260
    yield _stacked(figure, named, room), 4000
    yield _stacked(figure, mended, room), 2000


def _shot(part: Locator) -> Image.Image:
    return Image.open(io.BytesIO(part.screenshot())).convert("RGB")


def _stacked(top: Image.Image, bottom: Image.Image, room: int) -> Image.Image:
    frame = Image.new("RGB", (top.width, top.height + room), "white")
    frame.paste(top)
    padding = max(bottom.width - top.width, 0)  # A whole cell has a margin that its parts lack.
    frame.paste(bottom, (-padding, top.height))
    return frame


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium(1380, 2400) as tab:
        nbformat.write(scene(), Path(folder, "scene.ipynb"))
        with served("start", folder) as address:
            open_notebook(tab, address, "scene.ipynb")
            run_all(tab)
            frames, times = zip(*film(tab))
    frames[0].save(
        ROOT / "docs" / "coursekit.gif", append_images=frames[1:], duration=times, loop=0
    )
