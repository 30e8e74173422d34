"""Every live figure beside itself under `interact`, in Chromium and a real JupyterLab."""

import re
import statistics
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import nbformat
from playwright.sync_api import Locator

from benchmarks.timing import Row
from coursekit.commands.lectures import shipped
from tools import ROOT, browser

PEER = "`interact`, inline"
PRESSES = 5
DRAG_SECONDS = 0.6
FLOOR, GOAL = 6, 10
INSTALL = f"""
import sys; sys.path.append({str(ROOT)!r})
import benchmarks.interact; benchmarks.interact.install()
"""


class Speed(NamedTuple):
    """The seconds from a key press to the decoded picture, and the pictures a second in a drag."""

    latency: float
    rate: float | None


def speed(figure: Locator) -> Speed:
    """Drag a figure that has never moved. Then press keys, each once the last one shows."""
    figure.evaluate("node => node.scrollIntoView({block: 'center'})")
    figure.page.wait_for_timeout(200)
    rate = browser.drag(figure, DRAG_SECONDS) if browser.has_slider(figure) else None
    _settle(figure)
    times = []
    for _ in range(PRESSES):
        figure.page.wait_for_timeout(80)
        times.append(browser.nudge(figure))
    _settle(figure)
    return Speed(statistics.median(times), rate)


def _settle(figure: Locator) -> None:
    """Wait for the frames that are still on their way, and for our sharp one."""
    browser.wait_until_idle(figure.page)
    figure.page.wait_for_timeout(450)
    browser.wait_until_idle(figure.page)


def measure(lectures: Iterable[Path]) -> Iterator[tuple[str, Speed, Speed]]:
    """Yield each live figure's name, its speed, and its speed under `interact` in the same cell."""
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.served("start", folder) as address,
        browser.chromium(1280, 900) as page,
    ):
        for path in lectures:
            notebook = nbformat.read(path, 4)
            code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
            names = re.findall(r"(?ms)^@ck.live.*?^def (\w+)", code)
            if not names:
                continue
            notebook.cells.insert(0, nbformat.v4.new_code_cell(INSTALL))
            nbformat.write(notebook, Path(folder, f"timed_{path.name}"))
            browser.open_notebook(page, address, f"timed_{path.name}")
            browser.run_all(page)
            for name, cell in zip(names, browser.live_figures(page), strict=True):
                ours, theirs = cell.locator(".ck-live"), cell.locator(".widget-interact")
                yield f"lecture {path.name[1]}, `{name}`", speed(ours), speed(theirs)
            browser.close_notebook(page)


def rows() -> Iterator[Row]:
    """Give the figures with the median and the lowest ratio, the drags, and then every figure."""
    figures = list(measure(shipped()))
    ranked = sorted(figures, key=lambda figure: figure[2].latency / figure[1].latency)
    for job, (name, ours, theirs), target in [
        ("the median figure", ranked[(len(ranked) - 1) // 2], GOAL),
        ("the figure that gains least", ranked[0], FLOOR),
    ]:
        yield Row(job, ours.latency, PEER, theirs.latency, target=target, note=name)
    rate = statistics.median(ours.rate for _, ours, _ in figures if ours.rate)
    their_rate = statistics.median(theirs.rate for _, _, theirs in figures if theirs.rate)
    note = _rates(rate, their_rate)
    yield Row("a frame of a first drag, the median", 1 / rate, PEER, 1 / their_rate, note=note)
    for name, ours, theirs in figures:
        note = _rates(ours.rate, theirs.rate) if ours.rate and theirs.rate else "a switch"
        yield Row(name, ours.latency, PEER, theirs.latency, target=FLOOR, note=note)


def _rates(ours: float, theirs: float) -> str:
    return f"first drag: {ours:.0f} frames a second, against {theirs:.1f}"
