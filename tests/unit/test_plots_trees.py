import numpy as np
import pytest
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
