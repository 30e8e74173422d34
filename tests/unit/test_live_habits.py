"""Ordinary matplotlib habits in a live figure, each held against a drawing made from scratch."""

import io
import textwrap
import threading

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

import coursekit as ck
from coursekit import plots
from coursekit.plots import picture
from coursekit.plots.frame import drawing_on

LAYOUT = "figsize=(3, 2), layout='constrained'"
FREE = f"fig, ax = plt.subplots({LAYOUT})\n"
FIXED = FREE + "ax.set(xlim=(0, 1), ylim=(0, 4))\n"
# The set-up, and the body of the function of k.
HABITS = {
    "pyplot": (FIXED, "plt.plot(x, k * x); plt.title(f'k = {k}'); plt.show(); plt.close()"),
    "default colours": (FIXED + "ax.plot(x, 1 + x)", "plt.plot(x, 2 + x / k)"),
    "set_ydata": (FIXED + "line, = ax.plot(x, x)", "line.set_ydata(k * x); fig.canvas.draw_idle()"),
    "relim": (
        FREE + "line, = ax.plot(x, x)",
        "line.set_ydata(k * x); ax.relim(); ax.autoscale_view()",
    ),
    "set_data": (
        FREE + "im = ax.imshow(Z); bar = fig.colorbar(im)",
        "im.set_data(Z**k); im.set_clim(0, k); bar.set_label(f'{k}')",
    ),
    "bar heights": (FREE + "bars = ax.bar([0, 1], [3, 3])", "bars[0].set_height(k)"),
    "suptitle": (FIXED + "fig.suptitle('before')", "fig.suptitle(f'k = {k}')"),
    "figure text": (FIXED, "fig.text(0.3, 0.5, f'k = {k}')"),
    "clear": (FREE, "ax.clear(); ax.plot(x, k * x); ax.set_title(f'k = {k}')"),
    "clf": (FREE, "plt.clf(); plt.plot(x, k * x); plt.grid()"),
    "legend": (FIXED, "ax.plot(x, 1 + x / k, label=f'k = {k}'); ax.legend()"),
    "colour bar": (FREE, "plt.colorbar(plt.imshow(k * Z))"),
    "twin axes": (FIXED, "ax.twinx().plot(x, k * x)"),
    "inset": (FIXED, "ax.inset_axes([0.5, 0.5, 0.4, 0.4]).plot(x, k * x)"),
    "text": (FIXED + "note = ax.text(0.5, 2, '')", "note.set_text(f'k = {k}')"),
    "limits": (FIXED, "ax.plot(x, x); ax.set_xlim(0, k)"),
    "limits, at first only": (FIXED, "if k == 1: ax.set_xlim(0, 9)"),
    "scale, at first only": (FIXED + "ax.set_ylim(1, 9)", "if k == 1: ax.set_yscale('log')"),
    "title, once only": (FIXED, "if k == 2: ax.set_title('two', color='red')"),
    "colour, later only": (FIXED + "line, = ax.plot(x, x)", "if k == 3: line.set_color('red')"),
    "labels": (FIXED, "ax.set_xlabel(f'k = {k}'); ax.grid(k == 2)"),
    "ticks": (FIXED, "ax.set_xticks([0, 1 / k])"),
    "bars under a curve": (FIXED + "ax.plot(x, x, 'k')", "ax.bar([0.5], [k], 0.3)"),
    "pandas": (FIXED, "pd.DataFrame({'a': k * x}, index=x).plot(ax=ax, xlim=(0, 1))"),
    "pandas' own figure": (FREE, "pd.DataFrame({'a': k * x}).plot(figsize=(5, 4))"),
    "a new figure": (FREE, f"_, new = plt.subplots({LAYOUT}); new.plot(x, k * x); plt.show()"),
    "a new house figure": (FREE, "new = plots.figure(height=2); new[1].plot(x, k * x)"),
}


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    """Collect what is displayed, and leave no figure open."""
    shown = []
    for module in ("coursekit.widgets.figure", "coursekit.plots.picture"):
        monkeypatch.setattr(f"{module}.display", lambda data, **_: shown.append(data))
    yield shown
    plt.close("all")


def run(setup, body):
    x, Z = np.linspace(0.1, 0.9, 9), np.arange(9).reshape(3, 3) / 8
    names = {"__name__": "__main__", "plt": plt, "pd": pd, "plots": plots, "x": x, "Z": Z}
    exec(f"{setup}\ndef draw(k):\n{textwrap.indent(body, '    ')}\n    return locals()", names)
    return names


def from_scratch(setup, body, k):
    body = body.replace("; plt.show()", "").replace("; plt.close()", "")
    with plt.rc_context({"figure.dpi": 200}):
        made = run(setup, body.replace("; fig.canvas.draw_idle()", ""))["draw"](k)
    fig = made["new"][0] if isinstance(made.get("new"), tuple) else plt.gcf()
    plt.close("all")
    FigureCanvasAgg(fig).draw()
    return np.array(fig.canvas.buffer_rgba())


@pytest.mark.parametrize("habit", HABITS)
def test_each_frame_equals_a_drawing_made_from_scratch(habit, shown):
    setup, body = HABITS[habit]
    if habit in {"pyplot", "title, once only"}:
        setup += "ax.set_title('room for a title')"  # The first frame fixes the layout.
    expected = [from_scratch(setup, body, k) for k in (1, 2, 3)]
    bystander = plt.figure()
    names = run(setup, body)
    figure = ck.live(names["fig"], k=[1, 2, 3])(names["draw"])
    for position in (1, 2, 0):
        figure.inputs["k"].index = position
        figure.sharpen()
        assert figure.error.value == ""
        difference = np.abs(np.array(picture.pixels(figure.canvas.fig), int) - expected[position])
        assert difference.max() <= 32, position
    assert len(shown) == 1
    assert plt.get_fignums() == [bystander.number] and not bystander.axes


def test_a_frame_that_only_adds_is_painted_quickly_even_through_pyplot():
    names = run(FIXED, "plt.plot(x, k * x); plt.title(f'k = {k}'); plt.legend(['line'])")
    figure = ck.live(names["fig"], k=[1, 2])(names["draw"])
    figure.paint(k=1)
    assert figure.canvas.is_quick


def test_the_first_frame_fixes_the_limits_of_a_full_redraw_too():
    names = run(FREE, "ax.plot(x, k * x); fig.suptitle(f'k = {k}')")
    figure = ck.live(names["fig"], k=[1, 5])(names["draw"])
    first = figure.canvas.fig.axes[0].get_ylim()
    figure.paint(k=1)
    assert figure.canvas.fig.axes[0].get_ylim() == first


def test_the_legend_follows_a_label_that_changes():
    names = run("fig, ax = plots.figure(height=2)", "ax.plot(x, x, label=f'k = {k}')")
    figure = ck.live(names["fig"], k=[1, 2])(names["draw"])
    figure.paint(k=1)
    assert [text.get_text() for text in figure.canvas.fig.legends[0].texts] == ["k = 2"]


def test_a_second_function_on_one_figure_finds_it_as_it_was_set_up():
    names = run(FIXED, "ax.plot(x, k * x); ax.twinx()")
    first, second = (ck.live(names["fig"], k=[1, 2])(names["draw"]) for _ in range(2))
    assert bytes(first.picture.value) == bytes(second.picture.value)


@pytest.mark.parametrize("body", ["ax.plot(x, k * x)", "plt.plot(x, k * x)"])
def test_a_figure_that_is_not_named_is_found(body):
    figure = ck.live(k=[1, 2])(run(FIXED + "ax.plot(x, x)", body)["draw"])
    assert len(figure.canvas.fig.axes[0].lines) == 2 and not plt.get_fignums()


@pytest.mark.parametrize("size", [(3, 2), (3.337, 2.055)])
def test_the_picture_in_a_drag_is_the_sharp_one_at_half_the_size(size):
    setup = f"fig, ax = plt.subplots(figsize={size}); ax.set_ylim(0, 3)"
    names = run(setup, "ax.plot(x, k * x, lw=6); ax.set_title(f'k = {k}')")
    figure = ck.live(names["fig"], k=[1, 3])(names["draw"])
    figure.inputs["k"].index = 1
    small = Image.open(io.BytesIO(figure.picture.value))
    figure.sharpen()
    sharp = Image.open(io.BytesIO(figure.picture.value))
    assert small.width == sharp.width // 2
    assert np.abs(np.array(sharp.resize(small.size), int) - np.array(small)).mean() < 4


def test_labels_stay_on_a_figure_that_has_no_layout():
    names = run("fig, ax = plt.subplots(figsize=(3, 1.5)); ax.set_xlabel('x')", "ax.plot(k * x)")
    fig = ck.live(names["fig"], k=[1, 2])(names["draw"]).canvas.fig
    assert fig.axes[0].xaxis.label.get_window_extent().y0 >= 0


@pytest.mark.parametrize("title", ["ax.set_title", "fig.suptitle"])
def test_an_error_from_a_bad_title_clears_at_the_next_good_position(title):
    names = run(FIXED, f"ax.plot(x, k * x)\nif k == 2: {title}(r'$\\frac{{$')")
    figure = ck.live(names["fig"], k=[1, 2, 3])(names["draw"])
    good = np.array(picture.pixels(figure.canvas.fig), int)
    figure.inputs["k"].index = 1
    figure.sharpen()
    assert "ValueError" in figure.error.value
    assert np.mean(np.abs(np.array(picture.pixels(figure.canvas.fig)) - good)) < 1
    figure.inputs["k"].index = 2
    figure.sharpen()
    assert figure.error.value == ""


def test_a_cell_that_runs_during_a_frame_keeps_its_own_pyplot():
    bystander, seen = plt.figure(), []

    def other_cell():
        seen.append(plt.gcf())

    fig, _ = plots.figure()
    with drawing_on(fig):
        thread = threading.Thread(target=other_cell)
        thread.start()
        thread.join()
        seen.append(plt.gcf())
    assert seen == [bystander, fig]


def test_show_takes_a_pyplot_figure_once_and_waits_for_a_frame_being_painted(shown):
    fig, _ = plt.subplots(figsize=(2, 2))
    with picture.PAINTING:
        thread = threading.Thread(target=plots.show, args=[fig])
        thread.start()
        thread.join(0.3)
        assert not shown and plt.get_fignums()
    thread.join()
    assert len(shown) == 1 and not plt.get_fignums()
