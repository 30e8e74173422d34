"""Linear regression under the p-norm loss, as an estimator."""

from typing import Self

from numpy.typing import ArrayLike

from coursekit._checks.dependence import warn_of_dependence
from coursekit._checks.estimator import LinearModel, regression_data
from coursekit.pnorm_fit import solve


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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `intercept_`, `coef_` and `rank_`. X has one row a sample and no column of ones."""
        features, targets = regression_data(self, X, y)
        w, self.rank_, dependent = solve(features, targets, self.p, self.fit_intercept)
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        warn_of_dependence(self, dependent, self.rank_, len(targets), "ck.Ridge")
        return self
