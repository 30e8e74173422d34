"""Saving, restarting and reopening, in a real JupyterLab."""

import json

import nbformat
import pytest
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from tools.browser import command, live_figures, nudge, open_notebook, run_all, served

WIDGET = "application/vnd.jupyter.widget-view+json"
SESSION = "jupyterapp.shell.currentWidget.sessionContext"
FIGURE = """
import coursekit as ck
from coursekit import plots
fig, ax = plots.figure(height=2.5)
ax.set_ylim(0, 1)
@ck.live(fig, "A rising line.", slope=[0.2, 0.4, 0.6])
def draw(slope):
    ax.plot([0, 1], [0, slope])
"""
HTML = 'from IPython.display import HTML\nHTML(\'<button id="trusted" onclick="0">x</button>\')'


@pytest.fixture(autouse=True)
def signatures(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    return str(tmp_path / "data")


def server(kind, folder):
    if kind == "coursekit start":
        return served("start", folder)
    options = [f"--ServerApp.root_dir={folder}", "--ip=127.0.0.1", "--allow-root"]
    return served(*options, module="jupyterlab")


def write(path, *sources):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources)), metadata=kernel), path)


def shows_the_still(page):
    expect(page.locator(".jp-RenderedImage img")).to_be_visible()
    expect(page.locator('#trusted[onclick="0"]')).to_be_visible()
    return "model not found" not in page.locator(".jp-Notebook").inner_text()


@pytest.mark.parametrize("kind", ["coursekit start", "jupyter lab"])
def test_a_saved_figure_opens_as_its_still_in_a_trusted_notebook(page, tmp_path, signatures, kind):
    write(tmp_path / "work.ipynb", FIGURE, HTML)
    with server(kind, tmp_path) as address:
        open_notebook(page, address, "work.ipynb")
        run_all(page)
        (cell,) = live_figures(page)
        with_widget = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")
        command(page, "docmanager:save")
        nudge(cell)  # Saving leaves the open figure alive.
        page.goto("about:blank")
    assert WIDGET in json.dumps(with_widget)
    assert WIDGET not in (tmp_path / "work.ipynb").read_text("utf-8")

    # As a server without the extension saves it.
    earlier = nbformat.from_dict(with_widget)
    for cell in earlier.cells:
        cell.metadata.pop("trusted", None)
    nbformat.write(earlier, tmp_path / "earlier.ipynb")
    with NotebookNotary(data_dir=signatures) as notary:
        notary.sign(nbformat.read(tmp_path / "earlier.ipynb", 4))

    with server(kind, tmp_path) as address:
        for name in ("work.ipynb", "earlier.ipynb"):
            open_notebook(page, address, name)
            assert shows_the_still(page), name


def test_a_figure_whose_kernel_is_gone_says_what_to_run(page, tmp_path):
    write(tmp_path / "work.ipynb", FIGURE)
    with server("jupyter lab", tmp_path) as address:
        open_notebook(page, address, "work.ipynb")
        run_all(page)
        (cell,) = live_figures(page)
        page.evaluate(f"{SESSION}.restartKernel()")
        expect(cell.get_by_text("The kernel has restarted")).to_be_visible()
        expect(cell.locator(".noUi-handle")).to_be_hidden()
        expect(cell.locator("img")).to_be_visible()

        run_all(page)
        nudge(next(live_figures(page)))
        page.wait_for_timeout(2500)
        expect(cell.locator(".ck-notice p:visible")).to_have_count(0)

        page.evaluate(f"{SESSION}.shutdown()")
        cell.locator(".noUi-handle").press("ArrowRight")
        expect(cell.get_by_text("This picture is out of date")).to_be_visible()


def test_run_all_goes_past_an_untagged_answer_that_raises_but_no_other_error(page, tmp_path):
    answer = 'import coursekit as ck\nmine = unfinished\nck.exercise("any").check(mine)'
    write(tmp_path / "work.ipynb", answer, "print('after', 1)", "1 / 0", "print('after', 2)")
    with server("jupyter lab", tmp_path) as address:
        open_notebook(page, address, "work.ipynb")
        run_all(page)
        outputs = page.locator(".jp-OutputArea-output")
        expect(outputs).to_contain_text(["NameError", "after 1", "ZeroDivisionError"])
        expect(outputs).to_have_count(3)
