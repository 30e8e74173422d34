"""Logistic regression as an estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from coursekit._checks.arrays import Matrix, Vector
from coursekit._checks.dependence import warn_of_dependence
from coursekit._checks.estimator import classification_data, new_features
from coursekit.least_squares import Solution
from coursekit.logistic import class_probabilities, likeliest_class
from coursekit.logistic_fit import SeparableError, solve


class LogisticRegression(ClassifierMixin, BaseEstimator):
    """The model σ(w0 + w'x) with the least mean cross-entropy plus `lam` times Σ w_j².

    Features need no scaling, though the penalty depends on their units. With two labels the model
    gives the probability of the later one in `classes_`. With more, it is fitted to each class
    against the rest. If λ = 0 and the classes are separable, no weights are best and `fit` raises
    a `ValueError`.

    >>> x, y = [[0], [1], [2], [3], [4], [5]], ["no", "no", "yes", "no", "yes", "yes"]
    >>> model = LogisticRegression().fit(x, y)
    >>> model.predict([[2], [3]]).tolist(), model.coef_.round(3)
    (['no', 'yes'], array([[1.214]]))
    """

    classes_: NDArray[Any]

    def __init__(self, lam: float = 0, fit_intercept: bool = True) -> None:
        self.lam = lam
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `classes_`, and `intercept_` and `coef_` with one row for each binary model."""
        features, codes = classification_data(self, X, y)
        positives = [1] if len(self.classes_) <= 2 else range(len(self.classes_))
        solutions = [self._against_the_rest(features, codes, k) for k in positives]
        weights = np.array([solution.w for solution in solutions])
        self.intercept_, self.coef_ = weights[:, 0], weights[:, 1:]
        _, rank, dependent = solutions[0]
        warn_of_dependence(self, dependent, rank, len(codes), "a penalty λ > 0")
        return self

    def decision_function(self, X: ArrayLike) -> Vector | Matrix:
        """Return the scores: one a row for two classes, and otherwise one for each class."""
        scores = new_features(self, X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the probability of each of `classes_`. Every row sums to 1."""
        return class_probabilities(self.decision_function(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the likeliest label. At a probability of exactly ½ it is the later of the two."""
        winners = likeliest_class(self.decision_function(X))
        return self.classes_[winners]

    def _against_the_rest(self, X: Matrix, codes: NDArray[np.intp], k: int) -> Solution:
        try:
            return solve(X, (codes == k).astype(float), self.lam, self.fit_intercept)
        except SeparableError as error:
            if len(self.classes_) == 2:
                raise
            label = self.classes_.tolist()[k]
            raise SeparableError(f"Fitting class {label!r} against the rest: {error}") from None
