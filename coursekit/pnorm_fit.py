"""The linear model whose residuals have the least p-norm, for any p from 1 to inf."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from coursekit import least_squares
from coursekit._checks.arrays import Matrix, Vector, as_data, check_intercept
from coursekit._numerics.pnorm_barrier import minimise_from_inside
from coursekit._numerics.pnorm_basis import orthonormal_basis
from coursekit._numerics.pnorm_descent import minimise_by_descent
from coursekit._numerics.pnorm_newton import minimise_in_tiers
from coursekit.least_squares import Solution

SMOOTH_ENOUGH = 1.35  # Below this power, descent seldom finishes and is not worth trying.


def fit_p_norm(X: ArrayLike, y: ArrayLike, p: float, fit_intercept: bool = True) -> Vector:
    """Return the weights, intercept first, that minimise Σ |w0 + w1 x_i1 + … + wd x_id − y_i|^p.

    X has no column of ones. For p = inf the fit minimises the largest residual. If columns are
    dependent, the slopes are the shortest on standardised features that give the best predictions.

    >>> fit_p_norm([[0], [1], [1]], [1, 3, 3.5], p=9).round(9)
    array([1.  , 2.25])
    """
    return solve(*as_data(X, y), p, fit_intercept).w


def solve(X: Matrix, y: Vector, p: float, fit_intercept: bool = True) -> Solution:
    """Solve the problem for arrays that have been checked."""
    if not isinstance(p, Real) or not p >= 1:
        raise ValueError(
            f"p must be a number that is at least 1, not {p!r}. Below 1 the loss is not convex."
        )
    check_intercept(fit_intercept)
    N, d = X.shape
    if p == 2 or d + fit_intercept >= N:
        solution = least_squares.solve(X, y, fit_intercept)
        if p == 2 or solution.rank + fit_intercept == N:  # An exact fit is best for every p.
            return solution
    Q, T = orthonormal_basis(X, fit_intercept)
    centre = np.median(y) if fit_intercept else 0.0
    v, size = np.zeros(Q.shape[1]), np.abs(y - centre).max()
    if size and Q.size:
        v = _minimise(Q, (y - centre) / size, float(p)) * size
    if len(v) < d + fit_intercept:  # Many weights make these predictions. Choose as p = 2 does.
        return least_squares.solve(X, Q @ v + centre, fit_intercept)
    with np.errstate(all="ignore"):
        w = T @ v
    if not np.isfinite(w).all():
        raise ValueError("The weights are too large for floating point. Rescale X or y.")
    w[0] += centre
    return Solution(w, d, [])


def _minimise(Q: Matrix, y: Vector, p: float) -> Vector:
    """Minimise ‖Qv − y‖_p for orthonormal columns Q, by the quickest method that suits p."""
    if p > 2:
        return minimise_in_tiers(Q, y, p)
    v = minimise_by_descent(Q, y, p) if p >= SMOOTH_ENOUGH else None
    return minimise_from_inside(Q, y, p) if v is None else v
