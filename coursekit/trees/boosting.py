"""Second-order gradient boosting, the method of XGBoost."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from coursekit._checks.arrays import Matrix, Vector, as_vector
from coursekit._checks.estimator import classification_data, new_features, regression_data
from coursekit._numerics.threads import Team
from coursekit.logistic import class_probabilities, likeliest_class
from coursekit.trees.growing import Rules
from coursekit.trees.kernels import frozen
from coursekit.trees.objectives import LOGISTIC, SQUARED, Loss
from coursekit.trees.rounds import Grower, boost
from coursekit.trees.settings import check_scale, check_settings, generator
from coursekit.trees.tree import Forest, Tree, importances

Validation = tuple[ArrayLike, ArrayLike] | None


class _Booster(BaseEstimator):
    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = 3,
        lam: float = 1.0,
        gamma: float = 0.0,
        min_child_weight: float = 1.0,
        max_bins: int | None = 256,
        subsample: float = 1.0,
        colsample: float = 1.0,
        patience: int | None = None,
        loss: Loss | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.lam = lam
        self.gamma = gamma
        self.min_child_weight = min_child_weight
        self.max_bins = max_bins
        self.subsample = subsample
        self.colsample = colsample
        self.patience = patience
        self.loss = loss
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, Y: Matrix, loss: Loss, held: tuple[Matrix, Matrix] | None) -> Self:
        """Boost one sum of trees for each row of targets in Y, in step with each other."""
        rng = generator(self.random_state)
        if self.patience and held is None:
            X, Y, held = _hold_out(X, Y, rng)
        self.start_ = np.array([loss.start(y) for y in Y])
        with Team(self.n_jobs, work=X.size if self.max_bins else 0) as team:
            shares = self.subsample, self.colsample
            grower = Grower(X, self._rules(), self.max_bins, team, shares, rng)
            boosters = [boost(frozen(y), start, loss, grower) for y, start in zip(Y, self.start_)]
            rounds = islice(zip(*boosters), self.n_estimators)
            self.validation_losses_: Vector | None = None
            kept = self._validated(rounds, loss, *held) if held else list(rounds)
        self.forests_ = [Forest(trees) for trees in zip(*kept)]
        self.n_estimators_ = len(kept)
        self.feature_importances_ = importances(self.forests_, X.shape[1])
        return self

    def _rules(self) -> Rules:
        # Every sample has h > 0, so any positive least weight rules out an empty child.
        least = max(float(self.min_child_weight), np.finfo(float).tiny)
        lam, gamma, eta = float(self.lam), float(self.gamma), float(self.learning_rate)
        return Rules(self.max_depth, lam, gamma, float(least), eta)

    def _validated(
        self, rounds: Iterator[tuple[Tree, ...]], loss: Loss, X: Matrix, Y: Matrix
    ) -> list[tuple[Tree, ...]]:
        """Record the held-out loss. With `patience`, stop early and keep the best rounds."""
        X, scores = frozen(X), self.start_[:, None].repeat(len(X), axis=1)
        grown, losses, best = [], [], 0
        for k, trees in enumerate(rounds):
            grown.append(trees)
            scores += [tree.scores[tree.descend(X), 0] for tree in trees]
            losses.append(np.mean([loss.value(y, t) for y, t in zip(Y, scores)]))
            if np.isnan(losses[k]):
                raise ValueError("The loss is NaN on the validation rows. Check its formula.")
            best = k if losses[k] < losses[best] else best
            if k - best == self.patience:
                break
        self.validation_losses_ = np.array(losses)
        return grown[: best + 1] if self.patience else grown

    def _validation_data(self, validation: Any) -> tuple[Matrix, NDArray[Any]]:
        if not isinstance(validation, tuple | list) or len(validation) != 2:
            raise ValueError("Give the held-out rows as a pair: validation=(X_held, y_held).")
        X, y = new_features(self, validation[0]), np.ravel(validation[1])
        if len(X) != len(y):
            raise ValueError(f"validation has {len(X)} rows but {len(y)} targets.")
        return X, y

    @property
    def trees_(self) -> Forest:
        """The fitted trees, whose scores already include the learning rate."""
        if len(self.forests_) > 1:
            raise AttributeError("Each class has its own trees. Use forests_[class_number].")
        return self.forests_[0]

    def _scores(self, X: ArrayLike) -> Vector | Matrix:
        X = new_features(self, X)
        totals = [f.total(X, start, self.n_jobs) for f, start in zip(self.forests_, self.start_)]
        return _side_by_side(totals)

    def _staged_scores(self, X: ArrayLike) -> Iterator[Vector | Matrix]:
        X = new_features(self, X)
        totals = [f.running_totals(X, start) for f, start in zip(self.forests_, self.start_)]
        return map(_side_by_side, zip(*totals))


def _side_by_side(columns: Sequence[Matrix]) -> Vector | Matrix:
    """Return the scores of one sum of trees as a vector, or those of several as a matrix."""
    return columns[0][:, 0] if len(columns) == 1 else np.hstack(columns)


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


class BoostedRegressor(RegressorMixin, _Booster):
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

    def fit(self, X: ArrayLike, y: ArrayLike, validation: Validation = None) -> Self:
        """Boost, and set `start_`, `trees_`, `n_estimators_` and `feature_importances_`.

        The mean loss on `validation`, a pair (X, y), goes into `validation_losses_` after each
        round. With `patience` but no `validation`, a random fifth of the rows is held out.
        """
        check_settings(self)
        X, y = regression_data(self, X, y)
        check_scale(y)
        held = None
        if validation is not None:
            X_held, y_held = self._validation_data(validation)
            held = X_held, as_vector(y_held, "The validation y")[None]
        return self._fit(X, y[None], self.loss or SQUARED, held)

    def predict(self, X: ArrayLike) -> Vector:
        """Return the starting score plus the score from every tree."""
        return self._scores(X)

    def staged_predict(self, X: ArrayLike) -> Iterator[Vector]:
        """Yield the predictions after one tree, after two, and so on."""
        return self._staged_scores(X)


class BoostedClassifier(ClassifierMixin, _Booster):
    """Boosting on the cross-entropy. The settings are those of `BoostedRegressor`.

    The trees add up to a raw score, whose sigmoid is the probability of the second class. With
    more classes, each is boosted against the rest, and has its own trees in `forests_`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, validation: Validation = None) -> Self:
        """Boost as `BoostedRegressor.fit` does, and set `classes_` too."""
        check_settings(self)
        X, codes = classification_data(self, X, y)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class. A classifier needs samples of two or more.")
        held = None
        if validation is not None:
            X_held, labels = self._validation_data(validation)
            if unknown := set(labels.tolist()) - set(self.classes_.tolist()):
                raise ValueError(f"The validation labels {unknown} are not among those in y.")
            held = X_held, self._indicators(np.searchsorted(self.classes_, labels))
        return self._fit(X, self._indicators(codes), self.loss or LOGISTIC, held)

    def _indicators(self, codes: NDArray[np.intp]) -> Matrix:
        n = len(self.classes_)
        return (codes == np.arange(1 if n == 2 else 0, n)[:, None]).astype(float)

    def decision_function(self, X: ArrayLike) -> Vector | Matrix:
        """Return each row's raw score, or its score for each class if there are more than two."""
        return self._scores(X)

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the probabilities. One-versus-rest sigmoids are rescaled to add up to 1."""
        return class_probabilities(self._scores(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the likeliest class. Of two, a score of exactly 0 goes to the second."""
        return self._labels(self._scores(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Matrix]:
        """Yield the probabilities after one round, after two, and so on."""
        return map(class_probabilities, self._staged_scores(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray[Any]]:
        """Yield the predicted classes after one round, after two, and so on."""
        return map(self._labels, self._staged_scores(X))

    def _labels(self, scores: Vector | Matrix) -> NDArray[Any]:
        return self.classes_[likeliest_class(scores)]
