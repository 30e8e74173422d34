import numpy as np
from numpy.testing import assert_array_equal

from coursekit import plots
from coursekit.plots import paths


def test_a_bundle_is_one_line_with_gaps():
    (line,) = plots.bundle(plots.figure()[1], [0, 1], [[2, 3], [4, 5]], plots.MODEL)
    assert_array_equal(line.get_ydata(), [2, 3, np.nan, 4, 5, np.nan])


def test_crowded_names_are_pushed_apart_in_order():
    slopes, colors = [[0.01, 0, 1], [0, 0, 0]], dict.fromkeys("abc", plots.MODEL)
    _, ax = plots.figure()
    paths.named_paths(ax, [1, 2], slopes, colors)
    height = {text.get_text(): text.get_position()[1] for text in ax.texts}
    assert height["b"] + 0.05 < height["a"] < height["c"]


def test_the_chart_marks_each_fold_in_its_own_run():
    _, held_out = paths.fold_chart(plots.figure()[1], [[0, 2], [1]])
    assert held_out.get_xydata().tolist() == [[1, 1], [3, 1], [2, 2]]


def test_the_lowest_score_is_picked_out_in_its_cell():
    texts = paths.grid_scores(plots.figure()[1], [1, 1, 9, 9], [2, 3, 2, 3], [5, 6, 4, 7])
    picked = [(t.get_text(), t.get_position()) for t in texts if t.get_color() == plots.PATH]
    assert picked == [("4.0000", (2, 1))]
