"""The weights that minimise the mean squared error.

Features are centred and scaled to length 1, so neither their units nor their origins matter. If
X'X is then well conditioned, the normal equations are solved. Otherwise X itself is factorised.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_data
from coursekit._checks.settings import as_flag
from coursekit._numerics.factors import cholesky, directions, substitute
from coursekit._numerics.gram import centred_gram, standardised_qr, times_residuals


class Solution(NamedTuple):
    """A minimiser, intercept first; the rank; and the columns whose weights are not unique."""

    w: Vector
    rank: int
    dependent: list[int]


def least_squares(X: ArrayLike, y: ArrayLike, fit_intercept: bool = True) -> Vector:
    """Return the w that minimises Σ (w0 + w1 x_i1 + … + wd x_id − y_i)².

    X has no column of ones. The intercept w0 comes first, and is 0 unless it is fitted. If many
    weights tie, the result is the one whose slopes are shortest on standardised features.

    >>> least_squares([[0], [1], [2], [3]], [1, 3, 4, 8]).round(12)
    array([0.7, 2.2])
    """
    return solve(*as_data(X, y), fit_intercept).w


def solve(X: Matrix, y: Vector, fit_intercept: bool = True) -> Solution:
    """Solve the least-squares problem for arrays that have been checked."""
    fit_intercept = as_flag(fit_intercept, "fit_intercept")
    with np.errstate(all="ignore"):  # Squares may overflow or vanish, and then QR avoids them.
        solution = by_normal_equations(X, y, fit_intercept) or by_qr(X, y, fit_intercept)
    if not np.isfinite(solution.w).all():
        raise ValueError("The weights are too large for floating point. Rescale X or y.")
    return solution


def by_normal_equations(X: Matrix, y: Vector, fit_intercept: bool) -> Solution | None:
    """Solve X'Xw = X'y on centred features, or return None if that would lose digits."""
    N, d = X.shape
    if d + fit_intercept > N:  # With more weights than samples, X'X is singular.
        return None
    gram = centred_gram(X, y, fit_intercept)
    R = cholesky(gram.XX, worst=gram.safe_condition(N))  # X'X = R'R
    if R is None:
        return None
    w = substitute(R, gram.Xy)
    if cholesky(gram.XX, worst=100) is None:  # Over two digits are at risk: fit the residuals.
        w -= substitute(R, times_residuals(X, y, w, gram))
    return Solution(np.append(gram.y_mean - gram.x_mean @ w, w), rank=d, dependent=[])


def by_qr(X: Matrix, y: Vector, fit_intercept: bool) -> Solution:
    """Solve Rw = Q'y, where X = QR. If R is singular, return the shortest of the best w."""
    R, Qy, x_mean, y_mean, length, rounding = standardised_qr(X, y, fit_intercept)
    U, s, V, dependent = directions(R, rounding)  # R = U diag(s) V', without any s that is 0
    w = V @ (Qy @ U / s) if dependent else np.linalg.solve(R, Qy)
    w = w / length + 0.0  # back to the caller's units, and from −0 to 0
    return Solution(np.append(y_mean - x_mean @ w, w), rank=len(s), dependent=dependent)
