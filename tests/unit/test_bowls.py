"""The views of least squares draw what they claim to."""

import numpy as np
from numpy.testing import assert_allclose

from coursekit import plots
from coursekit.plots import bowls
from coursekit.quadratics import Quadratic


def test_each_ellipse_is_a_contour_at_its_gap():
    f = Quadratic([[2, -2], [-2, 8]], b=[1, 3])
    best = np.linalg.solve(f.H, -f.b)
    (line,) = bowls.ellipses(plots.figure()[1], f.H, best, [1, 4])
    rings = line.get_xydata().reshape(2, -1, 2)[:, :-1]
    for ring, gap in zip(rings, [1, 4]):
        assert_allclose([f(w) - f(best) for w in ring], gap)


def test_a_path_ends_where_it_first_leaves_the_panel():
    ax = plots.figure(three_d=0)[1]
    ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(0, 5))
    (line,) = bowls.path_on_surface(ax, np.array([[1, 1], [0, -1], [0, 2], [0, 0]]), [3, 2, 4, 0])
    assert_allclose(np.transpose(line.get_data_3d()), [[1, 1, 3], [0, -1, 2]])


def test_the_residual_of_a_projection_is_drawn_upright():
    ax, X, y = plots.figure()[1], np.vander([0.0, 1, 2], 2, True), np.array([4, 0, 2.2])
    bowls.projection(ax, X, y, X @ np.linalg.lstsq(X, y)[0])
    foot, top = ax.lines[0].get_xydata()
    assert_allclose(foot[0], top[0])
    assert top[1] > foot[1]


def test_an_arrow_in_space_ends_where_a_line_between_its_ends_does():
    fig, ax = plots.figure(three_d=0)
    (line,) = ax.plot([2, 2.4], [1, 1.8], [4, 8])
    arrow = plots.arrow(ax, [2, 1, 4], [0.4, 0.8, 4])
    fig.canvas.draw()
    outline = ax.transData.transform(arrow.get_path().vertices)
    for end in ax.transData.transform(line.get_xydata()):
        assert np.linalg.norm(outline - end, axis=1).min() < 10  # pixels
