"""The p-norm loss of a model that is linear in its weights, and the step that lowers it.

X is the design matrix: one row a sample, with a column of ones if the model has an intercept.
"""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Vector, as_floats
from coursekit.least_squares import least_squares
from coursekit.losses import residuals

LEAST = 1e-14  # A share smaller than this is close to rounding error.


def p_loss(X: ArrayLike, y: ArrayLike, w: ArrayLike, p: float) -> float:
    """Return the mean loss E(w) = Σ |r_i|^p / N.

    >>> p_loss([[1, 0], [1, 1]], [1, 3], [0, 1], p=3)
    4.5
    """
    _check_power(p)
    return float(np.mean(np.abs(residuals(X, y, w)) ** p))


def pull(r: ArrayLike, p: float) -> Vector:
    """Return the slope of |r|^p at each residual, p sign(r) |r|^(p−1), taking 0 at a kink.

    >>> pull([-2, 0, 1], p=3)
    array([-12.,   0.,   3.])
    """
    _check_power(p)
    r = as_floats(r, "r")
    return p * np.sign(r) * np.abs(r) ** (p - 1)


def reweighted_step(X: ArrayLike, y: ArrayLike, w: ArrayLike, p: float) -> Vector:
    """Return the next weights of iteratively reweighted least squares.

    >>> reweighted_step([[1], [1], [1]], [0, 1, 5], [2], p=1).round(3)
    array([1.455])
    """
    _check_power(p)
    r = residuals(X, y, w)
    size = np.abs(r) / (np.abs(r).max() or 1)
    counts = np.maximum(size, LEAST) ** (p - 2) + LEAST  # never infinite, and never 0
    root = np.sqrt(counts)
    change = least_squares(root[:, None] * X, root * r, fit_intercept=False)[1:]
    return np.ravel(w) - change / max(p - 1, 1)


def _check_power(p: float) -> None:
    if not (isinstance(p, Real) and 1 <= p < np.inf):
        raise ValueError(f"p must be finite and at least 1, not {p!r}.")
