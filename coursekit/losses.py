"""The mean squared error of a model that is linear in its weights.

X is the design matrix: one row a sample, with a column of ones if the model has an intercept.
"""

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_array, as_matrix, as_targets, as_vector


def mse(X: ArrayLike, y: ArrayLike, w: ArrayLike) -> float:
    """Return the mean squared error E(w) = ‖Xw − y‖² / N.

    >>> mse([[1, 0], [1, 1]], [1, 3], [0, 1])
    2.5
    """
    r = residuals(X, y, w)
    return float(r.dot(r) / len(r))


def mse_gradient(X: ArrayLike, y: ArrayLike, w: ArrayLike) -> Vector:
    """Return the gradient of the mean squared error, (2/N) X'(Xw − y).

    >>> mse_gradient([[1, 0], [1, 1]], [1, 3], [0, 1])
    array([-3., -2.])
    """
    r = residuals(X, y, w)
    return 2 / len(r) * r.dot(as_array(X, "X"))


def mse_hessian(X: ArrayLike) -> Matrix:
    """Return the Hessian of the mean squared error, (2/N) X'X, which is the same at every w."""
    X = as_matrix(X, "X")
    return 2 / len(X) * (X.T @ X)


def residuals(X: ArrayLike, y: ArrayLike, w: ArrayLike) -> Vector:
    """Return r = Xw − y, the predictions less the targets."""
    predicted = predictions(X, w)
    return predicted - as_targets(y, len(predicted))


def predictions(X: ArrayLike, w: ArrayLike) -> Vector:
    """Return Xw."""
    rows, w = as_array(X, "X"), as_vector(w, "w")
    if rows.shape[1:] != w.shape or rows.size == 0:
        raise ValueError(
            f"X has {as_matrix(X, 'X').shape[1]} columns but w has {len(w)} weights. "
            "An intercept needs a column of ones in X."
        )
    product = rows @ w
    if not np.isfinite(product).all():
        as_matrix(X, "X")  # Searching X for a NaN costs as much as the product, so it comes last.
    return product
