"""Linear regression as an estimator."""

import warnings
from typing import Self

from numpy.typing import ArrayLike

from coursekit.estimator import LinearModel, regression_data
from coursekit.least_squares import solve

MOST_NAMES = 12


class DependentColumnsWarning(UserWarning):
    """Many weights fit the data equally well."""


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
        if self.fit_intercept not in (True, False):
            raise ValueError(f"fit_intercept must be True or False, not {self.fit_intercept!r}.")
        features, targets = regression_data(self, X, y)
        w, self.rank_, dependent = solve(features, targets, bool(self.fit_intercept))
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        if dependent:
            message = self._dependence(dependent, len(targets))
            warnings.warn(message, DependentColumnsWarning, stacklevel=2)
        return self

    def _dependence(self, columns: list[int], N: int) -> str:
        d = len(self.coef_)
        names = getattr(self, "feature_names_in_", range(d))
        listed = ", ".join(repr(names[j]) for j in columns[:MOST_NAMES])
        if len(columns) > MOST_NAMES:
            listed += f" and {len(columns) - MOST_NAMES} more"
        if len(columns) == 1:
            cause = f"Column {listed} of X is {'constant' if self.fit_intercept else 'zero'}"
        else:
            cause = f"Columns {listed} of X are linearly dependent"
            cause += " once centred" if self.fit_intercept else ""
        if (weights := d + self.fit_intercept) > N:
            cause += f" (there are {weights} weights and only {N} rows)"
            cure = "Use fewer features, more rows, or ck.Ridge."
        elif len(columns) == d - self.rank_:
            cure = f"Drop {'it' if len(columns) == 1 else 'them'}."
        else:
            cure = f"Drop {d - self.rank_} of them, or use ck.Ridge."
        return (
            f"{cause}, so many weights fit equally well. This fit is one of the best, but do not "
            f"interpret the weights concerned. {cure}"
        )
