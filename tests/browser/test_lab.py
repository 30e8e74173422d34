import re
import socket
import urllib.error
import urllib.request

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from coursekit.commands.lectures import shipped
from tools.browser import close_notebook, live_figures, nudge, open_notebook, run_all, served

FRAGILE = """
import coursekit as ck
from coursekit import plots
fig, ax = plots.figure()
@ck.live(fig, k=[-1, 0, 1])
def draw(k):
    ax.plot([0, 1], [0, 1 / k])
"""
NAMED = """
import coursekit as ck
from coursekit import plots
fig, ax = plots.figure()
rates = ck.slider([0.2, 0.4], "learning rate", 0.4, marks={"1/L": 0.6})
@ck.live(fig, 'A "rising" <line>.', rate=rates, sign=ck.switch(["up", "down"], "direction"))
def draw(rate, sign):
    ax.plot([0, 1], [0, rate])
    ax.set_title(f"$E_1$ = {10 * rate:.3f} <{sign}>")
"""
WITH_PYPLOT = """
import matplotlib.pyplot as plt
import coursekit as ck
fig, ax = plt.subplots(figsize=(6, 2.5))
(line,) = plt.plot([0, 1], [0, 1])
plt.xlabel("x")
@ck.live(fig, k=[0.2, 0.5])
def draw(k):
    line.set_ydata([0, k])
    plt.suptitle(f"k = {k}")
    plt.show()
"""
# Renders each Markdown cell and output as JupyterLab does, whether or not it is in view.
BAD_FORMULAS = """async () => {
  const {content, context} = jupyterapp.shell.currentWidget, faults = [];
  for (const [k, cell] of context.model.toJSON().cells.entries()) {
    const outputs = (cell.outputs ?? [])
      .map(o => o.data?.["text/markdown"] ?? o.data?.["text/latex"]);
    for (const text of cell.cell_type == "markdown" ? [cell.source] : outputs.filter(Boolean)) {
      if (!/[$\\\\]/.test(text)) continue;
      const view = content.rendermime.createRenderer("text/markdown");
      const model = content.rendermime.createModel({data: {"text/markdown": text}, trusted: true});
      await view.renderModel(model);
      document.body.append(view.node);
      await content.rendermime.latexTypesetter.typeset(view.node);
      const broken = view.node
        .querySelector("mjx-merror, [data-mjx-error], [mathcolor=red], mjx-mtext[style*=red]");
      view.node.querySelectorAll("mjx-container, code").forEach(node => node.remove());
      if (broken || /[$\\\\]/.test(view.node.textContent))
        faults.push(`cell ${k + 1}: ${text.slice(0, 60)}`);
      view.node.remove();
    }
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("a student's course")


@pytest.fixture(scope="module")
def address(folder):
    with served("start", folder) as address:
        yield address


def open_cells(page, address, folder, name, cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=cells, metadata=kernel), folder / name)
    open_notebook(page, address, name)


@pytest.mark.parametrize("name", [path.name for path in shipped()])
def test_every_formula_of_a_lecture_renders(page, address, name):
    open_notebook(page, address, name)
    assert page.evaluate(BAD_FORMULAS) == [], name
    close_notebook(page)


def test_a_formula_that_does_not_render_is_found(page, address, folder):
    texts = [r"Sound: $x^2$.", r"$\frac{1}{$", r"$\nosuchmacro x$", r"Unclosed $\alpha"]
    open_cells(page, address, folder, "formulas.ipynb", list(map(new_markdown_cell, texts)))
    assert [fault[:6] for fault in page.evaluate(BAD_FORMULAS)] == ["cell 2", "cell 3", "cell 4"]
    close_notebook(page)


def test_moving_a_slider_changes_the_picture(page, address):
    open_notebook(page, address, "02_gradient_descent.ipynb")
    run_all(page)
    changed = []
    for cell in live_figures(page):
        before = cell.locator("img").screenshot()
        sharp = cell.locator("img").evaluate("image => image.naturalWidth")
        nudge(cell)
        # Once the slider rests, the picture is sharp again, and so comparable.
        expect(cell.locator("img")).to_have_js_property("naturalWidth", sharp)
        changed.append(cell.locator("img").screenshot() != before)
    assert changed == [True] * 5
    close_notebook(page)


def test_an_error_while_dragging_shows_and_then_clears(page, address, folder):
    open_cells(page, address, folder, "fragile.ipynb", [new_code_cell(FRAGILE)])
    run_all(page)
    (cell,) = live_figures(page)
    cell.locator(".noUi-handle").press("ArrowRight")
    expect(cell.locator(".ck-live pre")).to_contain_text("ZeroDivisionError")
    expect(cell.locator(".ck-live pre")).to_contain_text("ax.plot([0, 1], [0, 1 / k])")
    nudge(cell)
    expect(cell.locator(".ck-live pre")).to_have_count(0)
    close_notebook(page)


def accessible(page, role):
    """Return the name and the properties of each node with this role, in a live figure."""
    session = page.context.new_cdp_session(page)
    figure = session.send("Runtime.evaluate", {"expression": "document.querySelector('.ck-live')"})
    query = {"objectId": figure["result"]["objectId"], "role": role}
    return {
        node["name"]["value"]: {p["name"]: p["value"].get("value") for p in node["properties"]}
        | {"value": node.get("value", {}).get("value")}
        for node in session.send("Accessibility.queryAXTree", query)["nodes"]
        if not node["ignored"]
    }


def test_controls_and_titles_are_in_the_accessibility_tree(page, address, folder):
    open_cells(page, address, folder, "named.ipynb", [new_code_cell(NAMED)])
    run_all(page)
    (cell,) = live_figures(page)
    assert accessible(page, "slider")["learning rate"]["value"] == pytest.approx(0.4)
    assert list(accessible(page, "image")) == ['A "rising" <line>.']
    assert list(accessible(page, "group")) == ["direction"]
    assert accessible(page, "status")[""]["live"] == "polite"
    assert "E 1 = 4.000 <up>" in accessible(page, "StaticText")

    nudge(cell)
    cell.get_by_role("button", name="down", exact=True).press("Enter")
    expect(cell.get_by_role("status")).to_have_text("E 1 = 6.000 <down>")
    assert accessible(page, "slider")["learning rate"]["value"] == pytest.approx(0.6)
    # Chromium's debugging protocol leaves the text of a value out of the tree that it reports.
    expect(cell.get_by_role("slider")).to_have_attribute("aria-valuetext", "0.6 = 1/L")
    pressed = {name: node["pressed"] for name, node in accessible(page, "button").items()}
    assert pressed == {"up": "false", "down": "true"}
    close_notebook(page)


def test_a_pyplot_figure_moves_and_shows_once(page, address, folder):
    cells = [new_code_cell(WITH_PYPLOT), new_code_cell("plt.plot([2, 1]);")]
    open_cells(page, address, folder, "pyplot.ipynb", cells)
    run_all(page)
    (cell,) = live_figures(page)
    nudge(cell)
    expect(cell.get_by_role("status")).to_have_text("k = 0.5")
    expect(cell.locator(".jp-OutputArea-output")).to_have_count(1)
    expect(page.locator(".jp-RenderedImage")).to_have_count(1)  # The next cell's own.
    close_notebook(page)


def test_a_kernel_is_encrypted_and_so_starts_without_a_warning(page, address, folder):
    cell = new_code_cell("print('key:', bool(get_ipython().kernel.parent.curve_secretkey))")
    open_cells(page, address, folder, "key.ipynb", [cell])
    run_all(page)
    expect(page.locator(".jp-RenderedText")).to_contain_text("key: True")
    close_notebook(page)


def test_the_server_wants_its_token(address):
    root = re.match(r"http://127\.0\.0\.1:\d+", address)[0]
    with pytest.raises(urllib.error.HTTPError, match="403") as refusal:
        urllib.request.urlopen(f"{root}/api/contents")
    refusal.value.close()


def test_a_busy_port_is_passed_over_and_a_second_start_joins_the_first(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        with served("start", tmp_path / "work", "--port", port) as first:
            assert f":{port}/" not in first
            urllib.request.urlopen(first).close()
            with served("start", tmp_path / "work") as second:
                assert re.sub("/lab.*token", "", first) == re.sub("/lab.*token", "", second)
