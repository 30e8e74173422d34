"""Linear regression as an estimator."""

from typing import Self

from numpy.typing import ArrayLike

from coursekit._checks.dependence import warn_of_dependence
from coursekit._checks.estimator import LinearModel, regression_data
from coursekit.least_squares import solve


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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `intercept_`, `coef_` and `rank_`. X has one row a sample and no column of ones."""
        features, targets = regression_data(self, X, y)
        w, self.rank_, dependent = solve(features, targets, self.fit_intercept)
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        warn_of_dependence(self, dependent, self.rank_, len(targets), "ck.Ridge")
        return self
