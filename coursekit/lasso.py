"""The lasso: mean squared error plus λ Σ|w_j|, solved exactly for all λ at once.

At the minimum, each g_j = ∂E/∂w_j equals −λ sign(w_j) if w_j ≠ 0, and is at most λ in size if
w_j = 0. While the signs stay the same, these optimality (KKT) conditions are linear in λ. So the
path of the weights is made of straight pieces, which we follow from large λ down to small.
"""

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_data
from coursekit._checks.settings import as_penalties
from coursekit._numerics.active_set import ActiveSet, warn_unless_optimal
from coursekit._numerics.condensed import condense
from coursekit._numerics.factors import ROUNDING
from coursekit.ridge import penalised_path


def lasso_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike, fit_intercept: bool = True) -> Matrix:
    """Return one row of weights for each λ, intercept first. X has no column of ones.

    A weight that the lasso switches off is exactly 0. If the features are so nearly dependent that
    rounding spoils the optimality conditions, a `RuntimeWarning` says for which λ.

    >>> lasso_path([[0], [1], [2], [3]], [1, 3, 4, 8], [1, 3, 6]).round(3)
    array([[1.3, 1.8],
           [2.5, 1. ],
           [4. , 0. ]])
    """
    return penalised_path(verified_slopes, *as_data(X, y), as_penalties(lams), fit_intercept)


def lam_max(X: ArrayLike, y: ArrayLike, fit_intercept: bool = True) -> float:
    """Return the smallest λ at which every slope is 0, which is the largest |g_j| there.

    >>> round(lam_max([[0], [1], [2], [3]], [1, 3, 4, 8]), 6)
    5.5
    """
    A, z, *_ = condense(*as_data(X, y)).centred(fit_intercept)
    return float(np.abs(z @ A).max())


def lasso_slopes(A: Matrix, z: Vector, lams: Vector) -> Matrix:
    """Return, for each λ > 0, the w that minimises ½‖Aw − z‖² + λ Σ|w_j|."""
    knots, weights = bends(A, z, lams.min())
    slopes = np.column_stack([np.interp(lams, knots[::-1], w[::-1]) for w in weights.T])
    # At a bend, or after a tie, an active weight may be 0 up to rounding.
    slopes[np.abs(slopes) * np.linalg.norm(A, axis=0) <= ROUNDING * np.linalg.norm(z)] = 0
    return slopes


def bends(A: Matrix, z: Vector, lowest: float) -> tuple[Vector, Matrix]:
    """Follow the path down to λ = `lowest`, and return λ and the weights at each bend."""
    active, lam, lams, weights = ActiveSet(A, z), np.inf, [], []
    # A path has about one bend a column. The limit only keeps rounding from causing a cycle.
    for _ in range(200 * min(A.shape) + 200):
        lam, column, sign = active.next_bend(lam)
        # At a bend, the weights come from the set without that column, so its 0 is exact.
        leaves = lam > lowest and active.signs[column] != 0
        if leaves:
            active.drop(column)
        lams.append(max(lam, lowest))
        weights.append(active.weights(lams[-1]))
        if lam <= lowest:
            break
        if not leaves:
            active.add(column, sign)
    return np.array(lams), np.array(weights)


def verified_slopes(A: Matrix, z: Vector, lams: Vector) -> Matrix:
    """Return `lasso_slopes`, with a warning if they miss the optimality conditions."""
    slopes = lasso_slopes(A, z, lams)
    warn_unless_optimal(A, z, lams, slopes)
    return slopes
