"""Bagging: the mean of many trees, each grown on its own bootstrap sample."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from coursekit._checks.arrays import Matrix, Vector
from coursekit._checks.estimator import classification_data, new_features, regression_data
from coursekit._numerics.threads import Team
from coursekit.trees.growing import Rules
from coursekit.trees.kernels import frozen
from coursekit.trees.lone import fit_tree
from coursekit.trees.settings import check_scale, check_settings, generator
from coursekit.trees.splitting import sort_features
from coursekit.trees.tree import Forest, Tree, importances


def bootstrap_counts(N: int, rng: np.random.Generator) -> Vector:
    """Draw N times from N samples with replacement, and return how often each was drawn."""
    return np.bincount(rng.integers(N, size=N), minlength=N).astype(float)


def distinct_share(N: int) -> float:
    """Return the expected share of the samples that a bootstrap sample holds, 1 − (1 − 1/N)^N.

    >>> distinct_share(2)
    0.75
    """
    if not N >= 1:
        raise ValueError(f"N is a number of samples, so it must be 1 or more, not {N!r}.")
    return 1.0 if N == 1 else float(-np.expm1(N * np.log1p(-1 / N)))


class _Bagged(BaseEstimator):
    def __init__(
        self,
        n_estimators: int = 100,
        max_depth: int | None = None,
        min_child_weight: float = 1.0,
        max_features: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_child_weight = min_child_weight
        self.max_features = max_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, labels: Vector, n_classes: int | None) -> Matrix:
        """Grow the trees, and return each row's mean score from those that never saw it."""
        check_settings(self)
        (N, d), X, data = X.shape, frozen(X), sort_features(X)
        rules = Rules(self.max_depth, min_child_weight=float(self.min_child_weight))
        tried = int(self.max_features or d)

        def one_tree(seed: int) -> tuple[Tree, NDArray, NDArray]:
            rng = np.random.default_rng(seed)
            counts = bootstrap_counts(N, rng)
            # Even when all features are tried, a random order keeps ties from favouring the first.
            per_split = (tried, rng) if d > 1 else None
            tree = fit_tree(data, labels, n_classes, rules, counts, per_split)
            return tree, counts == 0, tree.descend(X)[counts == 0]

        # A seed for each tree, so that it does not matter which thread grows which.
        seeds = generator(self.random_state).integers(2**62, size=self.n_estimators).tolist()
        with Team(self.n_jobs, work=10 * X.size) as team:
            grown = team.map(one_tree, seeds)
        total, votes = np.zeros((N, n_classes or 1)), np.zeros((N, 1))
        for tree, unseen, leaves in grown:
            total[unseen] += tree.scores[leaves]
            votes[:, 0] += unseen
        self.trees_ = Forest([tree for tree, _, _ in grown])
        self.feature_importances_ = importances([self.trees_], d)
        return total / np.where(votes > 0, votes, np.nan)

    def _mean(self, X: ArrayLike) -> Matrix:
        X = new_features(self, X)
        return self.trees_.total(X, n_jobs=self.n_jobs) / len(self.trees_)

    def _staged_means(self, X: ArrayLike) -> Iterator[Matrix]:
        X = new_features(self, X)
        return (total / k for k, total in enumerate(self.trees_.running_totals(X), 1))


def _mean_where_known(errors: Vector, oob_scores: Matrix) -> float:
    known = ~np.isnan(oob_scores[:, 0])
    return float(errors[known].mean()) if known.any() else np.nan


class BaggedRegressor(RegressorMixin, _Bagged):
    """The mean of `n_estimators` regression trees.

    With `max_features`, each split tries only that many features, drawn at random: a random forest.
    `oob_prediction_` predicts each training row from the trees that did not see it (NaN if all
    did), and `oob_error_` is the mean squared error of those predictions.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees, and set `trees_`, `feature_importances_` and the out-of-bag results."""
        X, y = regression_data(self, X, y)
        check_scale(y)
        scores = self._fit(X, y, None)
        self.oob_prediction_ = scores[:, 0]
        self.oob_error_ = _mean_where_known((scores[:, 0] - y) ** 2, scores)
        return self

    def predict(self, X: ArrayLike) -> Vector:
        """Return the mean of the trees' predictions."""
        return self._mean(X)[:, 0]

    def staged_predict(self, X: ArrayLike) -> Iterator[Vector]:
        """Yield the predictions of the first tree, the first two, and so on."""
        return (mean[:, 0] for mean in self._staged_means(X))


class BaggedClassifier(ClassifierMixin, _Bagged):
    """The mean of the class shares of `n_estimators` trees. If their leaves are pure, it is a vote.

    The settings are those of `BaggedRegressor`. `oob_proba_` holds the out-of-bag probabilities,
    and `oob_error_` the share of rows that they misclassify.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees, and set `trees_`, `feature_importances_` and the out-of-bag results."""
        X, codes = classification_data(self, X, y)
        self.oob_proba_ = self._fit(X, codes.astype(float), len(self.classes_))
        missed = self.oob_proba_.argmax(axis=1) != codes
        self.oob_error_ = _mean_where_known(missed, self.oob_proba_)
        return self

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the mean of the trees' class shares."""
        return self._mean(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the largest mean share, or the first of them in a tie."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray[Any]]:
        """Yield the predictions of the first tree, the first two, and so on."""
        return (self.classes_[mean.argmax(axis=1)] for mean in self._staged_means(X))
