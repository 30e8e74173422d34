"""Other features that make the same predictions, and are kinder to a solver.

Neither the units of such features nor their correlations can slow a fit or mislead it.
"""

import numpy as np
from scipy.linalg import qr

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.factors import directions
from coursekit._numerics.gram import standardised_qr


def principal_axes(X: Matrix, centred: bool, rescaled: bool) -> tuple[Matrix, Vector, list[int]]:
    """Return T and the means such that (X − means) T has orthogonal columns.

    If `rescaled`, those columns have length 1. If not, T only rotates, which keeps Σ w_j² as it is.
    The last result lists the columns of X whose weights an unpenalised fit cannot determine.
    """
    R, _, means, _, length, rounding = standardised_qr(X, np.zeros(len(X)), centred)
    if rescaled:
        _, s, V, dependent = directions(R, rounding)
        with np.errstate(over="ignore"):
            return V / s / length[:, None], means, dependent
    length[np.isinf(length)] = 0
    if length.max() > 1e140:
        raise ValueError("X holds values too large for floating point to square. Rescale it.")
    return directions(R * length, rounding * length).V, means, []


def recast(X: Matrix, centred: bool, rescaled: bool) -> tuple[Matrix, Matrix, Vector, list[int]]:
    """Return (X − origin) T on the principal axes, then T, the origin and the dependent columns."""
    # Rough medians, because one wild value would drag a mean away from all the other rows.
    origin = np.quantile(X[:: 1 + len(X) // 100], 0.5, axis=0, method="lower") * centred
    if not rescaled and X.shape[1] > len(X):  # The N rows span all that matters, in less memory.
        Q, R = qr(np.subtract(X, origin, order="C").T, overwrite_a=True, mode="economic")
        T, _, dependent = principal_axes(R.T, centred, rescaled)
        return R.T @ T, Q @ T, origin, dependent
    T, _, dependent = principal_axes(X, centred, rescaled)
    return (X - origin) @ T, T, origin, dependent
