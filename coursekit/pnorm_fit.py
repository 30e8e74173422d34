"""The linear model whose residuals have the least p-norm, for any p from 1 to inf.

The fit works on a design matrix Q with orthonormal columns, whose weights are called v.
"""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from coursekit import least_squares
from coursekit._checks.arrays import EPSILON, Matrix, Vector, as_data
from coursekit._checks.settings import as_flag
from coursekit._numerics.bases import principal_axes
from coursekit._numerics.pnorm_barrier import minimise_from_inside
from coursekit._numerics.pnorm_influence import best_length, free_directions, influential
from coursekit.least_squares import Solution
from coursekit.pnorm_loss import LEAST, reweighted_step

LARGEST_POWER = 1e10  # The fit is within about 1/p of its limit, and |r|^p is rounded at pε.
MOST_STEPS = 300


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
    N, ones = len(X), int(as_flag(fit_intercept, "fit_intercept"))
    plain, centre = least_squares.solve(X, y, fit_intercept), np.median(y) * ones
    size = np.abs(y - centre).max()
    if p == 2 or size == 0 or plain.rank + ones in (0, N):  # An exact fit is best for every p.
        return plain
    T, means, dependent = principal_axes(X, fit_intercept, rescaled=True)
    Q = np.column_stack([np.full((N, ones), N**-0.5), (X - means) @ T])
    v = _minimise(Q, (y - centre) / size, min(float(p), LARGEST_POWER)) * size
    slopes = T @ v[ones:]
    intercept = centre + v[0] * N**-0.5 - means @ slopes if ones else 0.0
    return Solution(np.append(intercept, slopes), T.shape[1], dependent)


def _minimise(Q: Matrix, y: Vector, p: float) -> Vector:
    """Minimise ‖Qv − y‖_p: fit the largest residuals first, and then whatever they leave free.

    At p = 50 a residual half the size of the largest adds less to the loss than rounding does.
    Yet it alone decides any weight on which the larger residuals do not depend.
    """
    if p == 1:  # a linear programme
        return minimise_from_inside(Q, y, p)
    # Reweighting sticks at the near-kinks of a small p, unless it starts beside the right ones.
    v, power = minimise_from_inside(Q, y, p) if p < 1.5 else y @ Q, 2.0
    r = Q @ v - y  # Updated from here on. Recomputing would add noise that a large p magnifies.
    while 4 * power < p:  # A large p is reached through smaller ones, each solved roughly.
        power *= 4
        v, r = _reweight(Q, v, r, power, tolerance=0.1 / power)
    v, r = _reweight(Q, v, r, p, tolerance=1e-12)
    free, rows = free_directions(Q, influential(r, p))
    return v + free @ _minimise(Q[rows] @ free, -r[rows], p) if rows.any() else v


def _reweight(Q: Matrix, v: Vector, r: Vector, p: float, tolerance: float) -> tuple[Vector, Vector]:
    """Take reweighted steps until no influential residual moves by `tolerance` of the largest."""
    zeros = np.zeros_like(v)
    for _ in range(MOST_STEPS):
        if (largest := np.abs(r).max()) < EPSILON**2:  # The fit is exact.
            return v, r
        rows, targets = Q, -r  # Fitting what is left from 0 keeps the digits of a small step.
        if p > 3 and not (counted := np.abs(r) > LEAST ** (1 / (p - 2)) * largest).all():
            # Rows that count for nothing give way to a few that merely keep the step in bounds.
            rows, targets = np.vstack([Q[counted], np.eye(len(v))]), np.append(-r[counted], zeros)
        step = reweighted_step(rows, targets, zeros, p)
        move = Q @ step
        length, reach = best_length(r, move, p), np.abs(move[influential(r, p)]).max()
        v, r = v + length * step, r + length * move
        if min(length, 1) * reach < tolerance * largest:
            return v, r
    raise RuntimeError(f"The fit with p = {p:g} did not settle. Drop nearly dependent columns.")
