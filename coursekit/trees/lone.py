"""One tree on its own: a single round of boosting on squared error, from 0 and with no penalty."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from coursekit._checks.arrays import Matrix, Vector
from coursekit._checks.estimator import classification_data, new_features, regression_data
from coursekit.trees.growing import Rules, grow
from coursekit.trees.settings import check_scale, check_settings
from coursekit.trees.splitting import ExactSearch, Sorted, sort_features
from coursekit.trees.tree import Forest, Tree, importances


def fit_tree(
    data: Sorted,
    labels: Vector,
    n_classes: int | None,
    rules: Rules,
    counts: Vector | None = None,
    per_split: tuple[int, np.random.Generator] | None = None,
) -> Tree:
    """Grow a tree whose leaves hold the mean label, or the share of each class.

    Sample i counts `counts[i]` times. At a prediction of 0 squared error has g = −y and h = 1, so
    the score −G/H is the mean of y. The share of a class is the mean of its 0/1 indicator.
    """
    h = np.ones(len(labels)) if counts is None else counts
    # Of two classes one says it all, and a single row of g is quicker to sweep.
    classes = np.arange(n_classes == 2, n_classes or 0)[:, None]
    g = -h * (labels == classes if n_classes else labels[None])
    chosen = None if counts is None else counts > 0
    tree, _ = grow(ExactSearch(data, g, h, rules, chosen, labels=labels, per_split=per_split))
    if n_classes == 2:
        return Tree(tree.nodes, np.hstack([1 - tree.scores, tree.scores]), tree.depth)
    return tree


class _LoneTree(BaseEstimator):
    def __init__(self, max_depth: int | None = None, min_child_weight: float = 1.0) -> None:
        self.max_depth = max_depth
        self.min_child_weight = min_child_weight

    def _fit(self, X: Matrix, labels: Vector, n_classes: int | None) -> Self:
        check_settings(self)
        rules = Rules(self.max_depth, min_child_weight=float(self.min_child_weight))
        self.trees_ = Forest([fit_tree(sort_features(X), labels, n_classes, rules)])
        self.feature_importances_ = importances([self.trees_], X.shape[1])
        return self

    @property
    def tree_(self) -> Tree:
        """The fitted tree."""
        return self.trees_[0]

    def _scores(self, X: ArrayLike) -> Matrix:
        X = new_features(self, X)
        return self.trees_.total(X)


class TreeRegressor(RegressorMixin, _LoneTree):
    """A regression tree. A node is split until its targets agree or it lies at `max_depth`.

    No leaf has fewer than `min_child_weight` samples.

    >>> TreeRegressor(max_depth=1).fit([[1], [2], [3], [4]], [1, 2, 7, 9]).predict([[0], [5]])
    array([1.5, 8. ])
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the tree, and set `tree_` and `feature_importances_`."""
        X, y = regression_data(self, X, y)
        check_scale(y)
        return self._fit(X, y, None)

    def predict(self, X: ArrayLike) -> Vector:
        """Return the mean target in each row's leaf."""
        return self._scores(X)[:, 0]


class TreeClassifier(ClassifierMixin, _LoneTree):
    """A classification tree, split by Gini impurity. The settings are those of `TreeRegressor`.

    >>> corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> TreeClassifier(max_depth=2).fit(corners, [0, 1, 1, 0]).predict(corners)
    array([0, 1, 1, 0])
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the tree, and set `classes_`, `tree_` and `feature_importances_`."""
        X, codes = classification_data(self, X, y)
        return self._fit(X, codes.astype(float), len(self.classes_))

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the share of each class in each row's leaf."""
        return self._scores(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the commonest class in each row's leaf, or the first of them in a tie."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]
