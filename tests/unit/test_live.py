import numpy as np
import pytest

import coursekit as ck
from coursekit import plots

NOTEBOOK = """
import numpy as np
import coursekit as ck
from coursekit import plots

fig, ax = plots.figure(height=2)
x = np.linspace(0, 1, 5)

def line(k):
    return x / k

@ck.live(fig, k=[1, 2, 0, 4])
def figure(k):
    if k == 0:
        raise ZeroDivisionError("<b>zero</b>")
    ax.plot(x, line(k))
    ax.set_title(f"k = {k}")
"""


@pytest.fixture
def notebook():
    namespace = {"__name__": "__main__"}
    exec(NOTEBOOK, namespace)
    return namespace


def move(figure, index):
    figure.inputs["k"].index = index
    figure.sharpen()
    return bytes(figure.picture.value)


def test_a_frame_depends_on_the_position_alone(notebook):
    figure = notebook["figure"]
    first = bytes(figure.picture.value)
    assert move(figure, 1) != first
    assert move(figure, 0) == first
    assert not notebook["ax"].lines


def test_later_cells_do_not_change_a_figure(notebook):
    figure = notebook["figure"]
    before = move(figure, 1)
    move(figure, 0)
    exec("x *= 7; ax = None; x = None; line = None", notebook)
    assert move(figure, 1) == before


def test_an_error_shows_as_text_and_the_next_position_recovers(notebook):
    figure = notebook["figure"]
    good = move(figure, 1)
    assert move(figure, 2) == good
    assert "ZeroDivisionError: &lt;b&gt;zero" in figure.error.value
    assert move(figure, 3) != good
    assert figure.error.value == ""


def test_captions_tell_close_positions_apart():
    assert ck.slider([1.0001, 1.0002]).captions == ["1.0001", "1.0002"]
    assert ck.slider(np.geomspace(1e-3, 1, 4), start=0.02).start == 1


@pytest.mark.parametrize(
    ("values", "message"),
    [([1], "between 2"), (range(10**9), "between 2"), ([1, 1], "differ"), (3, "list of positions")],
)
def test_bad_positions_are_refused(values, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ck.slider(values)


def test_a_huge_or_diverging_run_plots_with_few_points():
    fig, (left, right) = plots.figure(2, height=2)
    losses = np.geomspace(1, 1e300, 1_000_000)
    (curve,) = plots.loss_curve(right, losses)
    line, _ = plots.path(left, np.column_stack([losses, -losses]))
    fig.canvas.draw()
    assert len(curve.get_xdata()) <= 2000 and len(line.get_xdata()) <= 2000
    assert curve.get_xdata()[-1] == 999_999
