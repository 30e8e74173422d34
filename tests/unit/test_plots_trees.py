import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

import coursekit as ck
from coursekit import plots
from coursekit.plots import trees

X = np.random.default_rng(0).uniform(size=(80, 2))
y = X[:, 0] + X[:, 1] ** 2


def test_a_diagram_names_each_question_and_score_with_yes_on_the_left():
    tree = ck.TreeRegressor(1).fit([[1], [2]], [-1e-15, -4]).tree_
    _, ax = plots.figure()
    trees.diagram(ax, tree, ["dose"], follow=[2])
    texts = sorted(ax.texts, key=lambda text: text.get_position())
    assert [text.get_text() for text in texts] == ["0.00", "dose < 1.5", "−4.00"]
    assert tuple(ax.lines[-1].get_xydata()[0]) == texts[2].get_position()


@pytest.mark.parametrize("depth", [0, 5, None])
def test_any_depth_can_be_drawn(depth):
    tree = ck.TreeClassifier(depth).fit(X, np.arange(80) % 5).tree_
    _, ax = plots.figure()
    trees.diagram(ax, tree, follow=X[0])
    assert len(ax.texts) <= 7
    assert ax.get_ylim()[0] == min(tree.depth, trees.DEEPEST) + 0.3


def test_each_box_holds_the_samples_of_one_leaf():
    tree = ck.TreeRegressor(4).fit(X, y).tree_
    _, ax = plots.figure()
    boxes = trees.partition(ax, tree).get_paths()
    inside = np.array([Path.contains_points(box, X) for box in boxes])
    assert len(boxes) == tree.n_leaves
    assert (inside.sum(axis=0) == 1).all()
    assert all(len(set(tree.leaf_of(X[rows]))) == 1 for rows in inside)


def test_too_many_features_are_explained():
    tree = ck.TreeRegressor(1).fit([[0, 0, 1], [0, 0, 2]], [0, 1]).tree_
    _, ax = plots.figure()
    with pytest.raises(ValueError, match="two features"):
        trees.partition(ax, tree)
    with pytest.raises(ValueError, match="Name all"):
        trees.diagram(ax, tree, ["a", "b"])


def labels(x, y, **options):
    """Return the left score, the question and the right score of a stump, as they are drawn."""
    _, ax = plots.figure()
    trees.diagram(ax, ck.TreeRegressor(1).fit(np.c_[x], y).tree_, ["x"], **options)
    return [text.get_text() for text in sorted(ax.texts, key=lambda text: text.get_position())]


@pytest.mark.parametrize(
    ("x", "rule"),
    [
        ([20240227, 20240228, 20240229, 20240301], "x < 20240228.5"),
        ([0, 0.1, 0.2, 1], "x < 0.15"),
        ([0, 0.3, 0.1 + 0.2, 1], "x < 0.30000000000000004"),
    ],
)
def test_a_printed_rule_has_the_digits_that_it_needs_and_no_more(x, rule):
    assert labels(x, [0, 0, 1, 1])[1] == rule


@given(
    st.floats(-1e300, 1e300), st.sampled_from([1, 2, 3, 1e3, 1e9, 1e15]), st.sampled_from([None, 9])
)
def test_a_printed_threshold_parts_the_rows_as_the_tree_does(low, ulps, max_bins):
    high = low + ulps * abs(np.spacing(low))
    model = ck.BoostedRegressor(1, max_bins=max_bins).fit([[low], [high]], [0, 1])
    assert low < float(trees._threshold(model.trees_[0].nodes[0], np.nan)) <= high


def test_a_printed_rule_is_true_of_the_sample_that_is_followed():
    assert labels([0, 2 / 3], [0, 1])[1] == "x < 0.33333"
    assert labels([0, 2 / 3], [0, 1], follow=[0.333332])[1] == "x < 0.333333"


def test_scores_that_are_small_or_close_together_are_told_apart():
    assert labels([0, 1], [1e-4, 3e-4])[::2] == ["0.000100", "0.000300"]
    assert labels([0, 1], [7.001, 7.004])[::2] == ["7.00100", "7.00400"]
