import json
import math

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from PIL import Image

import coursekit as ck
from coursekit import plots
from coursekit.exercises.task import Exercise
from coursekit.plots.picture import arrange, pixels
from tools.site import answers, frames, npm
from tools.site.checkable import checkable
from tools.site.in_page.cell import MOST_PRINTED, run, variables
from tools.site.links import for_sphinx, label
from tools.site.pieces import hidden_titles, hide_titles, layout_of
from tools.site.positions import offered

SET_UP = """
import math, no_such_library
from coursekit import plots
table = no_such_library.read()
column = table[0]
rows = [1]
rows.append(2)
for k in range(2):
    rows[k] *= 10
rows += [math.floor(3.5)]
def total(table):
    return sum(rows) + table
"""


def shown(code, monkeypatch, earlier=(SET_UP,)):
    monkeypatch.setattr(Exercise, "searches", True)  # To be put back afterwards.
    return [json.loads(r) for r in run(json.dumps({"name": "", "code": code, "earlier": earlier}))]


def test_an_answer_gets_the_values_that_a_notebook_would_give_it_and_no_more():
    space, lacking = variables("def f(column):\n    return total(column)", [SET_UP])
    assert space["total"](0) == 33
    assert lacking == set() and "table" not in space


def test_what_rests_on_a_missing_library_is_missing_and_never_stale(monkeypatch):
    earlier = ["column = 1", SET_UP]
    space, lacking = variables("column", earlier)
    assert "column" in lacking and "column" not in space
    assert "download the notebook" in shown("column", monkeypatch, earlier)[0]["html"]
    assert "download the notebook" not in shown("misspelt", monkeypatch)[0]["html"]


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("dict(a=overfit)", "put it in quotes"),
        ("dict(a=P + N * lambda * Q)", "writes λ as lam"),
        ("dict(a=10,5)", "with a point"),
    ],
)
def test_a_beginners_slip_gets_advice_beside_pythons_error(monkeypatch, code, advice):
    assert advice in shown(code, monkeypatch)[0]["html"]
    assert advice not in shown("f = lambda x: (x", monkeypatch)[0]["html"]


def test_an_answer_may_use_an_earlier_one_and_survives_a_broken_one():
    earlier = ["def g(): return 2\nraise SystemExit", "def broken(:", "a = 1 / 0"]
    space, lacking = variables("g() + a", earlier)
    assert space["g"]() == 2 and "a" not in space and lacking == set()


def test_a_cell_that_draws_prints_or_exits_still_gives_a_reply(monkeypatch):
    drawing = "fig, ax = plots.figure()\nax.plot([1])\nplots.show(fig, 'x')\n7"
    assert shown(drawing, monkeypatch)[0]["html"].endswith("<pre>7</pre>")
    flood = shown("for _ in range(10**4): print('<' * 9)", monkeypatch)[0]["html"]
    assert flood.count("&lt;") <= MOST_PRINTED and flood.count("and more") == 1
    assert "SystemExit" in shown("raise SystemExit", monkeypatch)[0]["html"]


def test_the_verdict_comes_before_the_search_for_the_slip(monkeypatch):
    code = "def f(r):\n    return np.mean(r + r)\nck.exercise('warm_up').check(f)"
    first, second = shown(code, monkeypatch, ["import numpy as np, coursekit as ck"])
    assert first["more"] and first["verdict"]["status"] == "wrong"
    assert not second["more"] and "Line 2" in second["html"]


def test_an_exercise_that_needs_a_table_is_left_to_the_notebook():
    earlier = ["import coursekit as ck\ncars = ck.load_dataset('auto')"]
    stubs = {"warm_up": "ck", "numpy_check": "len(cars)", "matrix_check": "import scipy"}
    asked = [{"name": name, "code": code, "earlier": earlier} for name, code in stubs.items()]
    assert checkable(asked) == {"warm_up"}


def test_an_answer_reaches_the_set_up_cell_its_section_and_earlier_answers():
    ids = ["set-up", "##", "far", "answer-a", "##", "near", "answer-b", "later"]
    cells = [new_markdown_cell("## A") if k == "##" else new_code_cell(id=k) for k in ids]
    reached = answers.earlier_cells(cells)["answer-b"]
    assert [cell.id for cell in reached] == ["set-up", "answer-a", "near"]


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_to_the_budget_and_keeps_what_the_text_needs(seed):
    a, b = np.random.default_rng(seed).integers(30, 60, 2)
    first = ck.slider(np.arange(a) / 4 - 3, start=1.25, marks={"1/L": 0.3})
    controls = [first, ck.slider(range(b), start=7), ck.switch(list("xyz"))]
    positions = offered(controls, "Go down to −2.75, and then try 23.", most=600)
    assert 500 < math.prod(map(len, positions)) <= 600
    captions = [{c.captions[k] for k in kept} for c, kept in zip(controls, positions)]
    assert captions[0] >= {"-3", "-2.75", "0.3 = 1/L", "1.25", first.captions[-1]}
    assert captions[1] >= {"0", "7", "23", str(b - 1)} and captions[2] == set("xyz")
    assert offered(controls[1:], "") == [list(range(b)), [0, 1, 2]]


@pytest.mark.parametrize("columns, rows", [(1, 1), (2, 1), (3, 2)])
def test_the_pieces_of_a_figure_hold_all_its_ink_and_their_own_titles(columns, rows):
    fig, _ = plots.figure(columns, rows)
    panels = list(fig.axes)
    for k, ax in enumerate(panels):
        ax.plot([0, 1], label=f"line {k}" * (columns != 2))
        ax.set(title=f"title {k}", xlabel="x", ylabel="y")
    fig.colorbar(panels[0].imshow([[0, 1]], aspect="auto"))
    if columns == 2:
        fig.supxlabel("A caption, in place of a legend")
    hide_titles(fig)
    arrange(fig)
    fig.canvas.draw()
    layout = layout_of(fig)
    assert hidden_titles(fig, layout) == ["", *(f"title {k}" for k in range(columns * rows))]
    page = np.array(pixels(fig).convert("L").reduce(2))
    for left, top, right, bottom in [*layout.pieces, *layout.keys]:
        page[top:bottom, left:right] = 255
    assert page.min() == 255


def test_a_stored_frame_is_the_picture_that_the_notebook_shows(tmp_path, monkeypatch):
    fig, (left, right) = plots.figure(2)
    left.set(xlim=(0, 4), ylim=(0, 4))
    right.fill_between([0, 1], 1)

    @ck.live(fig, x=[1, 2, 3], y=ck.switch([1, 3]))
    def spot(x, y):
        left.plot(x, y, "ks", markersize=60)

    monkeypatch.setattr(frames, "_figures", [(spot.canvas._snapshot, spot.controls)])
    frames.save(0, str(tmp_path), "")
    stored = json.loads((tmp_path / "0.json").read_text())["frames"]
    for (picture, *_), (x, y) in zip(stored, np.ndindex(3, 2), strict=True):
        spot.paint(x=x, y=y)
        with Image.open(tmp_path / f"0-{picture}.webp") as frame:
            a, b = (i.convert("L").resize((96, 39)) for i in (frame, pixels(spot.canvas.fig)))
        assert np.abs(np.subtract(a, b, dtype=int)).max() < 20


def test_a_link_written_for_jupyterlab_finds_the_label_of_its_heading():
    target = label("03_loss_functions", "## 2. The $p$-norm's gradient, again")
    link = "[x](../notebooks/03_loss_functions.ipynb#2.-The-$p$-norm's-gradient,-again)"
    assert for_sphinx(link) == f"[x](#{target})"
    assert for_sphinx("[x](https://example.org/#a) f[0]()") == "[x](https://example.org/#a) f[0]()"


def test_a_package_that_is_not_the_one_pinned_is_refused(tmp_path, monkeypatch):
    def pack(command, cwd, **_):
        (tmp_path / cwd / "other.tgz").write_bytes(b"something else")

    monkeypatch.setattr(npm, "CACHE", tmp_path)
    monkeypatch.setattr(npm.subprocess, "run", pack)
    with pytest.raises(RuntimeError, match="not the one pinned"):
        npm.fetch("pyodide@1", "0" * 64)
    assert list(tmp_path.iterdir()) == []
