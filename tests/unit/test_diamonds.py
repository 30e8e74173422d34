import numpy as np
from numpy.testing import assert_allclose

from coursekit import plots
from coursekit.plots import diamonds


def test_the_diamond_has_side_root_two_times_its_norm():
    (patch,) = diamonds.diamond(plots.figure()[1], 3)
    assert_allclose(np.abs(patch.get_xy()).sum(axis=1), 3)
    assert_allclose(np.linalg.norm(np.diff(patch.get_xy(), axis=0), axis=1), [3 * np.sqrt(2)] * 4)


def test_the_octahedron_has_eight_faces():
    fig, ax = plots.figure(three_d=0)
    diamonds.octahedron(ax, 1)
    fig.draw_without_rendering()
    assert len(ax.collections[0].get_paths()) == 8
