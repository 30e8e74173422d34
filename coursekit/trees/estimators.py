"""Lone, bagged and boosted trees as estimators.

`@dataclass` writes each constructor. Editors show the settings only if the subclass repeats it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from coursekit._checks.arrays import Matrix, Vector, as_labels, as_vector
from coursekit._checks.estimator import (
    Model,
    all_or_nothing,
    classification_data,
    new_features,
    regression_data,
)
from coursekit._checks.settings import as_amount, as_penalty
from coursekit.logistic import class_probabilities, likeliest_class
from coursekit.stopping import early_stopping
from coursekit.trees import _settings
from coursekit.trees._fast.binning import MOST_BINS
from coursekit.trees._fast.compiling import frozen
from coursekit.trees.bagging import bag, lone_tree
from coursekit.trees.objectives import LOGISTIC, SQUARED, Loss
from coursekit.trees.rounds import Grower, boost
from coursekit.trees.tree import Forest, importances

Validation = tuple[ArrayLike, ArrayLike] | None


class _Trees(Model):
    """Each family adds its settings, and a `_fit` on Y: a row of targets, or a row a class."""

    def _scores(self, X: Matrix) -> Matrix:
        """Return the mean of the trees. A booster adds them instead."""
        return self.trees_.total(X, n_jobs=getattr(self, "n_jobs", 1)) / len(self.trees_)

    def _stages(self, X: Matrix) -> Iterator[Matrix]:
        """Yield the `_scores` of the first tree, of the first two, and so on."""
        return (total / k for k, total in enumerate(self.trees_.running_totals(X), 1))


class _Regressor(RegressorMixin, _Trees):
    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees, and set `trees_` and `feature_importances_`."""
        X, y = regression_data(self, X, y)
        return self._fit(X, _settings.squarable(y)[None])

    def predict(self, X: ArrayLike) -> Vector:
        """Return the prediction for each row of X."""
        return self._scores(new_features(self, X))[:, 0]

    def staged_predict(self, X: ArrayLike) -> Iterator[Vector]:
        """Yield the predictions after one tree, after two, and so on."""
        return (scores[:, 0] for scores in self._stages(new_features(self, X)))


class _Classifier(ClassifierMixin, _Trees):
    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees, and set `classes_`, `trees_` and `feature_importances_`."""
        X, codes = classification_data(self, X, y)
        return self._fit(X, _indicators(codes, range(len(self.classes_))))

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the share of each class in each row's leaf, averaged over the trees."""
        return self._scores(new_features(self, X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the likeliest class of each row."""
        return self._labels(self._scores(new_features(self, X)))

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray[Any]]:
        """Yield the predicted classes after one round, after two, and so on."""
        return map(self._labels, self._stages(new_features(self, X)))

    def _labels(self, scores: Matrix) -> NDArray[Any]:
        return self.classes_[scores.argmax(axis=1)]


@dataclass(eq=False, repr=False)
class _Lone:
    max_depth: int | None = None
    min_child_weight: float = 1.0

    def _fit(self, X: Matrix, Y: Matrix) -> Self:
        self.tree_ = lone_tree(X, Y, _settings.rules(self))
        self.trees_ = Forest([self.tree_])
        self.feature_importances_ = importances([self.trees_])
        return self


@dataclass(eq=False, repr=False)
class TreeRegressor(_Lone, _Regressor):
    """A regression tree, `tree_`. A node is split until its targets agree or it is at `max_depth`.

    No leaf has fewer than `min_child_weight` samples.

    >>> TreeRegressor(max_depth=1).fit([[1], [2], [3], [4]], [1, 2, 7, 9]).predict([[0], [5]])
    array([1.5, 8. ])
    """


@dataclass(eq=False, repr=False)
class TreeClassifier(_Lone, _Classifier):
    """A classification tree, split by Gini impurity. The settings are those of `TreeRegressor`.

    >>> corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> TreeClassifier(max_depth=2).fit(corners, [0, 1, 1, 0]).predict(corners)
    array([0, 1, 1, 0])
    """


@dataclass(eq=False, repr=False)
class _Bagged:
    n_estimators: int = 100
    max_depth: int | None = None
    min_child_weight: float = 1.0
    max_features: int | None = None
    random_state: Any = None
    n_jobs: int | None = None

    def _bag(self, X: Matrix, Y: Matrix) -> tuple[Matrix, NDArray[np.bool_]]:
        """Grow the trees. Return the out-of-bag scores, and which rows have one."""
        tried = _settings.optional_count(self, "max_features") or X.shape[1]
        seeds = _settings.generator(self).integers(2**62, size=_settings.tree_count(self)).tolist()
        with _settings.team(self, work=10 * X.size) as team:
            trees, scores = bag(X, Y, _settings.rules(self), tried, seeds, team)
        self.trees_ = Forest(trees)
        self.feature_importances_ = importances([self.trees_])
        return scores, ~np.isnan(scores[:, 0])


@dataclass(eq=False, repr=False)
class BaggedRegressor(_Bagged, _Regressor):
    """The mean of `n_estimators` regression trees, which are in `trees_`.

    With `max_features`, each split tries only that many features, drawn at random: a random forest.
    `oob_prediction_` predicts each training row from the trees that did not see it (NaN if all
    did), and `oob_error_` is the mean squared error of those predictions.
    """

    def _fit(self, X: Matrix, Y: Matrix) -> Self:
        scores, known = self._bag(X, Y)
        self.oob_prediction_ = scores[:, 0]
        self.oob_error_ = _mean_or_nan((scores[known, 0] - Y[0, known]) ** 2)
        return self


@dataclass(eq=False, repr=False)
class BaggedClassifier(_Bagged, _Classifier):
    """The mean of the class shares of `n_estimators` trees. If their leaves are pure, it is a vote.

    The settings are those of `BaggedRegressor`. `oob_proba_` holds the out-of-bag probabilities,
    and `oob_error_` the share of rows that they misclassify.
    """

    def _fit(self, X: Matrix, Y: Matrix) -> Self:
        self.oob_proba_, known = self._bag(X, Y)
        self.oob_error_ = _mean_or_nan((self.oob_proba_.argmax(axis=1) != Y.argmax(axis=0))[known])
        return self


@dataclass(eq=False, repr=False)
class _Booster:
    n_estimators: int = 100
    learning_rate: float = 0.1
    max_depth: int | None = 3
    lam: float = 1.0
    gamma: float = 0.0
    min_child_weight: float = 1.0
    max_bins: int | None = 256
    subsample: float = 1.0
    colsample: float = 1.0
    patience: int | None = None
    loss: Loss | None = None
    random_state: Any = None
    n_jobs: int | None = None

    def _fit(self, X: Matrix, Y: Matrix, usual: Loss, held: tuple[Matrix, Matrix] | None) -> Self:
        """Boost one sum of trees for each row of targets in Y, in step with each other."""
        loss, rng = usual if self.loss is None else self.loss, _settings.generator(self)
        if not isinstance(loss, Loss):
            raise ValueError(f"loss must be None or a trees.objectives.Loss, not {loss!r}.")
        rules = _settings.rules(self)._replace(
            lam=as_penalty(self.lam),
            gamma=as_amount(self.gamma, "gamma"),
            eta=_settings.share(self, "learning_rate"),
        )
        max_bins = _settings.optional_count(self, "max_bins", 2, MOST_BINS)
        shares = _settings.share(self, "subsample"), _settings.share(self, "colsample")
        K = _settings.tree_count(self)
        if _settings.optional_count(self, "patience") and held is None:
            X, Y, held = _hold_out(X, Y, rng)
        self.start_ = np.array([loss.start(y) for y in Y])
        with _settings.team(self, work=X.size if max_bins else 0) as team:
            grower = Grower(X, rules, max_bins, team, shares, rng)
            boosters = [boost(frozen(y), start, loss, grower) for y, start in zip(Y, self.start_)]
            rounds = islice(zip(*boosters), K)
            self.validation_losses_: Vector | None = None
            kept = self._validated(rounds, loss, *held) if held else list(rounds)
        self.forests_ = [Forest(trees) for trees in zip(*kept)]
        self.n_estimators_ = len(kept)
        self.feature_importances_ = importances(self.forests_)
        return self

    def _validated(self, rounds: Iterator[tuple], loss: Loss, X: Matrix, Y: Matrix) -> list[tuple]:
        """Record the held-out loss. With `patience`, stop early and keep the best rounds."""
        X, scores, grown = frozen(X), self.start_[:, None].repeat(len(X), axis=1), []

        def run() -> Iterator[Matrix]:
            for trees in rounds:
                grown.append(trees)
                scores[:] += [tree.scores[tree.descend(X), 0] for tree in trees]
                yield scores

        def held_out_loss(scores: Matrix) -> float:
            value = float(np.mean([loss.value(y, t) for y, t in zip(Y, scores)]))
            if np.isnan(value):
                raise ValueError("The loss is NaN on the validation rows. Check its formula.")
            return value

        stop = early_stopping(run(), held_out_loss, self.patience or self.n_estimators)
        self.validation_losses_ = np.array(stop.losses)
        return grown[: stop.best_epoch + 1] if self.patience else grown

    def _validation_data(self, validation: Any, as_y: Any) -> tuple[Matrix, NDArray[Any]]:
        if not isinstance(validation, tuple | list) or len(validation) != 2:
            raise ValueError("Give the held-out rows as a pair: validation=(X_held, y_held).")
        X, y = new_features(self, validation[0]), as_y(validation[1], "y_held")
        if len(X) != len(y):
            raise ValueError(f"validation has {len(X)} rows but {len(y)} targets.")
        return X, y

    @property
    def trees_(self) -> Forest:
        """The fitted trees, whose scores already include the learning rate."""
        if len(self.forests_) > 1:
            raise AttributeError("Each class has its own trees. Use forests_[class_number].")
        return self.forests_[0]

    def _scores(self, X: Matrix) -> Matrix:
        return np.hstack([f.total(X, y0, self.n_jobs) for f, y0 in zip(self.forests_, self.start_)])

    def _stages(self, X: Matrix) -> Iterator[Matrix]:
        totals = [f.running_totals(X, y0) for f, y0 in zip(self.forests_, self.start_)]
        return map(np.hstack, zip(*totals))


@dataclass(eq=False, repr=False)
class BoostedRegressor(_Booster, _Regressor):
    """A constant plus a sum of trees, each a Newton step on Σ ℓ + Σ (γT + ½λ Σ w²).

    n_estimators, learning_rate: the number of trees K, and the shrinkage η of each.
    max_depth, lam, gamma: the limit on a tree's depth, and λ and γ. XGBoost's `gamma` is 2γ.
    min_child_weight: the least sum of h in a leaf.
    max_bins: the most bins for one feature, or None to try every threshold.
    subsample, colsample: the shares of the rows and the columns that are drawn for each tree.
    patience: stop after this many rounds without a lower validation loss, and keep the best.
    loss: an `objectives.Loss` in place of ½(y − ŷ)². `predict` then returns its raw scores.
    n_jobs: threads for large data, by default one for each core. It never changes the model.

    >>> x, y = [[1], [2], [3], [4], [5], [6]], [1, 2, 3, 7, 8, 12]
    >>> BoostedRegressor(n_estimators=1, learning_rate=1, max_depth=1).fit(x, y).predict(x)
    array([2.875, 2.875, 2.875, 8.125, 8.125, 8.125])
    """

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, validation: Validation = None) -> Self:
        """Boost, and set `start_`, `trees_`, `n_estimators_` and `feature_importances_`.

        The mean loss on `validation`, a pair (X, y), goes into `validation_losses_` after each
        round. With `patience` but no `validation`, a random fifth of the rows is held out.
        """
        X, y = regression_data(self, X, y)
        held = None
        if validation is not None:
            X_held, y_held = self._validation_data(validation, as_vector)
            held = X_held, y_held[None]
        return self._fit(X, _settings.squarable(y)[None], SQUARED, held)


@dataclass(eq=False, repr=False)
class BoostedClassifier(_Booster, _Classifier):
    """Boosting on the cross-entropy. The settings are those of `BoostedRegressor`.

    The trees add up to a raw score, whose sigmoid is the probability of the second class. With
    more classes, each is boosted against the rest, and has its own trees in `forests_`.
    """

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, validation: Validation = None) -> Self:
        """Boost as `BoostedRegressor.fit` does, and set `classes_` too."""
        X, codes = classification_data(self, X, y)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class. A classifier needs samples of two or more.")
        held, boosted = None, range(1, 2) if len(self.classes_) == 2 else range(len(self.classes_))
        if validation is not None:
            X_held, labels = self._validation_data(validation, as_labels)
            if unknown := set(labels.tolist()) - set(self.classes_.tolist()):
                raise ValueError(f"The validation labels {unknown} are not among those in y.")
            held = X_held, _indicators(np.searchsorted(self.classes_, labels), boosted)
        return self._fit(X, _indicators(codes, boosted), LOGISTIC, held)

    def decision_function(self, X: ArrayLike) -> Vector | Matrix:
        """Return each row's raw score, or its score for each class if there are more than two."""
        return _raw(self._scores(new_features(self, X)))

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the probabilities. One-versus-rest sigmoids are rescaled to add up to 1."""
        return class_probabilities(self.decision_function(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Matrix]:
        """Yield the probabilities after one round, after two, and so on."""
        return (class_probabilities(_raw(s)) for s in self._stages(new_features(self, X)))

    def _labels(self, scores: Matrix) -> NDArray[Any]:
        return self.classes_[likeliest_class(_raw(scores))]


def _raw(scores: Matrix) -> Vector | Matrix:
    """Return the scores of one sum of trees as a vector, or those of several as a matrix."""
    return scores[:, 0] if scores.shape[1] == 1 else scores


def _hold_out(
    X: Matrix, Y: Matrix, rng: np.random.Generator
) -> tuple[Matrix, Matrix, tuple[Matrix, Matrix]]:
    """Set aside one row in five, evenly along the sorted targets so that both parts are alike."""
    if len(X) < 5:
        raise ValueError(
            f"Early stopping holds out one row in five, but there are only {len(X)} samples. "
            "Pass validation=(X_held, y_held) to fit, or set patience=None."
        )
    order = np.lexsort([rng.random(len(X)), *Y])
    held = np.zeros(len(X), bool)
    held[order[rng.integers(5) :: 5]] = True
    return X[~held], Y[:, ~held], (X[held], Y[:, held])


def _indicators(codes: NDArray[np.intp], classes: range) -> Matrix:
    """Return a row for each of these classes, which is 1 for its members and 0 for the rest."""
    return np.equal.outer(classes, codes).astype(float)


def _mean_or_nan(errors: NDArray[Any]) -> float:
    return float(errors.mean()) if len(errors) else np.nan
