"""Ridge regression: mean squared error plus λ Σ w_j², with the intercept left free."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_data
from coursekit._checks.settings import as_penalties
from coursekit._numerics.condensed import Solver, condense
from coursekit._numerics.factors import directions
from coursekit.least_squares import solve


def ridge_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike, fit_intercept: bool = True) -> Matrix:
    """Return one row of weights for each λ, intercept first. X has no column of ones.

    Each row is (X'X + NλD)⁻¹X'y for the design matrix, with D = diag(0, 1, …, 1).

    >>> ridge_path([[0], [1], [2], [3]], [1, 3, 4, 8], [0, 0.5]).round(3)
    array([[0.7  , 2.2  ],
           [1.643, 1.571]])
    """
    return penalised_path(shrink, *as_data(X, y), as_penalties(lams), fit_intercept)


def shrink(A: Matrix, z: Vector, lams: Vector) -> Matrix:
    """Return the ridge slopes for every λ from one decomposition A = U diag(s) V'."""
    U, s, V, _ = directions(A)
    curvatures = s**2
    unpenalised = (z @ U) / s
    kept = curvatures / (curvatures + 2 * lams[:, None])
    return (kept * unpenalised) @ V.T


def penalised_path(
    solver: Solver, X: Matrix, y: Vector, lams: Vector, fit_intercept: bool
) -> Matrix:
    """Run a penalty's solver on condensed data. With λ = 0, any penalty is least squares."""
    if not lams.any():
        return np.tile(solve(X, y, fit_intercept).w, (len(lams), 1))
    path = condense(X, y).path(solver, lams, fit_intercept)
    if not lams.all():
        path[lams == 0] = solve(X, y, fit_intercept).w
    return path
