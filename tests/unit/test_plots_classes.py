import numpy as np
import pytest
from numpy.testing import assert_allclose

from coursekit import plots
from coursekit.plots import classes


@pytest.fixture
def ax():
    _, ax = plots.figure()
    ax.set(xlim=(-2, 2), ylim=(-2, 2))
    return ax


def test_each_class_keeps_its_marker_when_another_is_absent(ax):
    _, last = classes.points(ax, [[0, 1], [2, 3], [4, 5]], [2, 0, 2], ["a", "b", "c"])
    assert (last.get_label(), last.get_marker()) == ("c", plots.MARKERS[2])
    assert last.get_xydata().tolist() == [[0, 1], [4, 5]]
    with pytest.raises(ValueError, match="numbered 0, 1 and 2"):
        classes.points(ax, [[0, 1]], [-1])


@pytest.mark.parametrize("w", [(1, 2, -3), (1, 1, 0), (0, 0, 1e-9)])
def test_a_line_has_score_zero_and_crosses_the_panel(ax, w):
    ends = classes.lines(ax, [w, (1, 0, 0)])[0].get_xydata()[:-1]
    assert_allclose(w[0] + ends @ w[1:], [0, 0], atol=1e-12)
    assert np.abs(ends).max(axis=1).min() > 2
    assert ax.get_xlim() == (-2, 2)


def test_a_curved_boundary_and_its_regions_follow_the_scores(ax):
    grid = classes.plane((-2, 2), (-2, 2))
    scores = 1 - grid**2 @ [1, 4]
    vertices = classes.boundary(ax, grid, scores)[0].get_paths()[0].vertices
    assert_allclose(vertices**2 @ [1, 4], 1, atol=0.01)
    inside = classes.regions(ax, grid, scores)[1].get_paths()[0]
    assert inside.contains_points([(0.8, 0), (0, 0.8)]).tolist() == [True, False]


def test_true_classes_run_down_the_confusion_matrix(ax):
    classes.confusion_axes(ax, ["no", "yes"])
    places = {t.get_text(): t.get_position() for t in classes.confusion(ax, [[5, 6], [7, 8]])}
    assert places["6"] == (1, 0)
    assert ax.yaxis_inverted()
