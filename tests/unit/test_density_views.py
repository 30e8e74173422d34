import numpy as np
import pytest

from coursekit import plots
from coursekit.plots import densities


def enclosed(artist):
    x, y = artist.get_paths()[0].vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_shaded_areas_are_the_probabilities():
    _, ax = plots.figure()
    assert enclosed(densities.area(ax, lambda x: 2 * x, 0.5, 1)) == pytest.approx(0.75)
    bars = densities.bars(ax, np.array([0.0, 2, 4]), np.array([0.1, 0.3]))
    assert enclosed(bars) == pytest.approx(0.8)


def test_an_ellipse_is_a_contour_of_the_quadratic_form():
    covariance = np.array([[4, -1.5], [-1.5, 1]])
    (line,) = plots.ellipse(plots.figure()[1], [3, 7], covariance, 2)
    d = line.get_xydata()[:-1] - [3, 7]
    assert np.sum(d @ np.linalg.inv(covariance) * d, axis=1) == pytest.approx(4)


def test_noise_peaks_at_the_prediction():
    _, curve = densities.noise(plots.figure()[1], 5, 20, lambda e: np.exp(-abs(e)), 3, 2)
    assert curve.get_xydata()[curve.get_xdata().argmax()] == pytest.approx([7, 20])


def test_margins_follow_the_joint_panel():
    _, (joint, top, side) = densities.with_margins("x", "y")
    joint.set(xlim=(1, 2), ylim=(3, 4))
    assert (top.get_xlim(), side.get_ylim()) == ((1, 2), (3, 4))


def test_intervals_that_miss_the_truth_stand_out():
    _, ax = plots.figure()
    covers = densities.intervals(ax, np.array([1.0, 5, 2.5]), np.array([1.5, 1, 0.5]), truth=2)
    assert covers.tolist() == [True, False, True]
    (missed,) = [line for line in ax.lines if line.get_label() == "misses"]
    assert missed.get_xydata().tolist() == [[2, 5]]
    assert [2, 4] in ax.lines[2].get_xydata().tolist()
