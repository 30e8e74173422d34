"""From key press to decoded picture, in Chromium and a real JupyterLab, for every live figure."""

import re
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from playwright.sync_api import Locator

from benchmarks.timing import Row
from coursekit.commands.lectures import numbered, shipped
from tools import browser

PEER = "`interact`, inline"
PRESSES = 5
# The learning-rate figure of lecture 2 as `interact` needs it: drawn whole at every position.
# Its contour grid is computed once, as a careful author would.
BASELINE = """
import matplotlib.pyplot as plt
from ipywidgets import SelectionSlider, interact

X = np.column_stack([np.ones(len(mass)), mass - 1])
eigenvalues, best = np.linalg.eigvalsh(mse_hessian(X)), np.linalg.lstsq(X, mpg)[0]
E, gradient = (lambda w: mse(X, mpg, w)), (lambda w: mse_gradient(X, mpg, w))
landscape, ends = plots.grid(E, (5, 55), (-36, 14)), np.array([[1, -0.3], [1, 1.4]])

@interact(alpha=SelectionSlider(options=list(np.arange(4, 21) / 20)))
def learning_rate(alpha):
    fig, (fit, plane, curve) = plt.subplots(1, 3, figsize=(9.6, 3.9), layout="constrained")
    run = ck.gradient_descent(E, gradient, [12, -8], alpha, max_steps=40)
    gap, rho = run.losses - E(best), np.abs(1 - alpha * eigenvalues).max()
    plots.data(fit, mass, mpg)
    fit.plot([0.7, 2.4], ends @ run.path[:8].T, color=plots.PATH, lw=1, alpha=0.5)
    fit.plot([0.7, 2.4], ends @ run.w, color=plots.MODEL, label="last line")
    plots.contours(plane, *landscape)
    plots.minimum(plane, best)
    plots.path(plane, run.path, label="descent")
    plots.loss_curve(curve, gap)
    curve.plot(gap[0] * rho ** (2 * np.arange(41)), "--", color=plots.THEORY, label="bound")
    fit.set(title=f"Fit: E = {run.losses[-1]:.4g}", **CAR_AXES)
    plane.set(title="Weights", xlabel="$w_0$ (mpg)", ylabel="$w_1$ (mpg per tonne)")
    curve.set(title=f"Gap: ρ = {rho:.3f}", xlabel="step k", ylabel="gap E − E* (mpg²)")
    curve.set(yscale="log", xlim=(0, 40), ylim=(1e-7, 1e6))
    fig.legend(loc="outside lower center", ncols=3)
    plt.show()
"""


def latency(cell: Locator) -> float:
    """Return the median time of several key presses, each made once the last one shows."""
    times = []
    for _ in range(PRESSES):
        cell.page.wait_for_timeout(80)
        times.append(browser.nudge(cell))
    return statistics.median(times)


def measure() -> Iterator[tuple[str, float]]:
    """Yield the name and the latency of the baseline, and then of each live figure."""
    baseline = nbformat.read(numbered(2), 4)
    # In the lecture's own place, since the length of a notebook slows every redraw in it.
    # The other cells stay as text: run, they would change the variables that the baseline reads.
    _, *others = (k for k, cell in enumerate(baseline.cells) if cell.cell_type == "code")
    for k in others:
        code = baseline.cells[k].source
        as_text = nbformat.v4.new_raw_cell(code.replace("@ck.live", "ck.live"))
        is_rival = "def learning_rate" in code
        baseline.cells[k] = nbformat.v4.new_code_cell(BASELINE) if is_rival else as_text
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.served("start", folder) as address,
        browser.chromium(1280, 900) as page,
    ):
        nbformat.write(baseline, Path(folder, "baseline.ipynb"))
        for path in [Path(folder, "baseline.ipynb"), *shipped()]:
            browser.open_notebook(page, address, path.name)
            browser.run_all(page)
            code = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
            names = re.findall(r"(?ms)^@(?:ck.live|interact).*?^def (\w+)", code)
            for name, cell in zip(names, browser.live_figures(page), strict=True):
                yield f"lecture {path.name[1]}, `{name}`", latency(cell)
            browser.close_notebook(page)


def rows() -> Iterator[Row]:
    """Compare every figure with the one baseline."""
    (_, baseline), *figures = measure()
    times = [seconds for _, seconds in figures]
    yield Row("the median figure", statistics.median(times), PEER, baseline, target=6)
    yield Row("the slowest figure", max(times), PEER, baseline, target=2)
    for name, seconds in figures:
        same = name == "lecture 2, `learning_rate`"
        note = "the figure that the baseline draws" if same else ""
        yield Row(name, seconds, PEER, baseline, target=6 if same else None, note=note)
