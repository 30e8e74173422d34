"""The linear models as scikit-learn estimators. Each hands its data to a plain function."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from coursekit import least_squares, logistic_fit, pnorm_fit
from coursekit._checks.arrays import Matrix, Vector
from coursekit._checks.dependence import warn_of_dependence
from coursekit._checks.estimator import (
    LinearModel,
    Model,
    all_or_nothing,
    classification_data,
    new_features,
    regression_data,
)
from coursekit._checks.settings import as_penalty
from coursekit.lasso import lasso_path
from coursekit.logistic import class_probabilities, likeliest_class
from coursekit.logistic_fit import SeparableError
from coursekit.ridge import ridge_path


class LinearRegression(LinearModel):
    """The linear model with the least mean squared error, ‖Xw − y‖² / N.

    Features need no scaling. If they are linearly dependent, `fit` warns, and returns the
    minimiser whose slopes are shortest on standardised features. `rank_` counts the independent
    features.

    >>> model = LinearRegression().fit([[0], [1], [2], [3]], [1, 3, 4, 8])
    >>> round(model.intercept_, 12), model.coef_.round(12)
    (0.7, array([2.2]))
    """

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `intercept_`, `coef_` and `rank_`. X has one row a sample and no column of ones."""
        features, targets = regression_data(self, X, y)
        w, self.rank_, dependent = least_squares.solve(features, targets, self.fit_intercept)
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        warn_of_dependence(self, dependent, self.rank_, len(targets), "ck.Ridge")
        return self


class PNormRegression(LinearModel):
    """The linear model with the least mean of |r_i|^p, for any p from 1 to inf.

    p = 1 resists outliers in y, p = 2 is least squares, and p = inf minimises the worst residual.
    If p = 1 has many minimisers, the fit is one of them. Features need no scaling, and dependent
    ones are treated as in `LinearRegression`.

    >>> model = PNormRegression(p=1).fit([[0], [1], [2], [3], [4]], [1, 3, 50, 7, 9])
    >>> round(model.intercept_, 9), model.coef_.round(9)
    (1.0, array([2.]))
    """

    def __init__(self, p: float = 2.0, fit_intercept: bool = True) -> None:
        self.p = p
        self.fit_intercept = fit_intercept

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `intercept_`, `coef_` and `rank_`. X has one row a sample and no column of ones."""
        features, targets = regression_data(self, X, y)
        w, self.rank_, dependent = pnorm_fit.solve(features, targets, self.p, self.fit_intercept)
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        warn_of_dependence(self, dependent, self.rank_, len(targets), "ck.Ridge")
        return self


class LogisticRegression(ClassifierMixin, Model):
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

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `classes_`, and `intercept_` and `coef_` with one row for each binary model."""
        features, codes = classification_data(self, X, y)
        positives = [1] if len(self.classes_) <= 2 else range(len(self.classes_))
        solutions = [self._against_the_rest(features, codes, k) for k in positives]
        weights = np.array([w for w, _, _ in solutions])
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

    def _against_the_rest(
        self, X: Matrix, codes: NDArray[np.intp], k: int
    ) -> tuple[Vector, int, list[int]]:
        try:
            return logistic_fit.solve(X, (codes == k).astype(float), self.lam, self.fit_intercept)
        except SeparableError as error:
            if len(self.classes_) == 2:
                raise
            label = self.classes_.tolist()[k]
            raise SeparableError(f"Fitting class {label!r} against the rest: {error}") from None


class _Penalised(LinearModel):
    _path: Callable[..., Matrix]

    def __init__(self, lam: float = 0.1, fit_intercept: bool = True) -> None:
        self.lam = lam
        self.fit_intercept = fit_intercept

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `intercept_` and `coef_`. X has one row a sample and no column of ones."""
        (w,) = self._path(*regression_data(self, X, y), [as_penalty(self.lam)], self.fit_intercept)
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        return self


class Ridge(_Penalised):
    """The minimiser of ‖Xw − y‖² / N + λ Σ w_j². The intercept is free, and nothing is rescaled.

    >>> Ridge(lam=5).fit([[0], [1], [2], [3]], [101, 103, 105, 107]).coef_.round(6)
    array([0.4])
    """

    _path = staticmethod(ridge_path)


class Lasso(_Penalised):
    """The minimiser of ‖Xw − y‖² / N + λ Σ |w_j|. The intercept is free, and nothing is rescaled.

    >>> Lasso(lam=6).fit([[0], [1], [2], [3]], [1, 3, 4, 8]).coef_
    array([0.])
    """

    _path = staticmethod(lasso_path)
