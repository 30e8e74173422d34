"""Names for array types, and the checks that turn a caller's input into one."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Objective: TypeAlias = Callable[[Vector], Any]
Gradient: TypeAlias = Callable[[Vector], ArrayLike]

EPSILON = float(np.finfo(float).eps)  # The gap between 1 and the next float.


def all_finite(array: NDArray[np.float64]) -> bool:
    """Say whether no entry is NaN or infinite."""
    if array.size > 100_000:  # One such entry spoils a sum, and a sum needs no second array.
        with np.errstate(all="ignore"):
            if np.isfinite(array.sum()):
                return True
    # On a short array, counting takes a third of the time of `.all()`.
    return np.count_nonzero(np.isfinite(array)) == array.size


def as_array(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return `values` as floats, so that integers cannot wrap round."""
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers only, in rows of one length: {error}") from None


def as_floats(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return `values` as finite floats, so that NaN cannot spread."""
    array = as_array(values, name)
    if not all_finite(array):
        index = np.unravel_index(np.isfinite(array).argmin(), array.shape)
        place = f"{name}[{', '.join(map(str, index))}]" if index else name
        kind = "NaN, a missing value" if np.isnan(array[index]) else "infinite"
        raise ValueError(f"{place} is {kind}. Drop that part of the data or fill it in first.")
    return array


def as_vector(values: ArrayLike, name: str) -> Vector:
    """Return `values` with shape (n,). A column (n, 1) is flattened before it can broadcast."""
    array = as_floats(values, name)
    if array.ndim == 0 or array.shape[1:] == (1,):
        array = array.ravel()
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be a vector of numbers, but has shape {array.shape}.")
    return array


def as_matrix(values: ArrayLike, name: str) -> Matrix:
    """Return `values` with shape (rows, columns)."""
    array = as_floats(values, name)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"{name} must be a matrix with at least one row and one column, but has shape "
            f"{array.shape}. For a single column, pass np.reshape({name}, (-1, 1))."
        )
    return array


def as_data(X: ArrayLike, y: ArrayLike) -> tuple[Matrix, Vector]:
    """Return a matrix with one row a sample, and the vector of their targets."""
    X = as_matrix(X, "X")
    return X, as_targets(y, len(X))


def as_targets(y: ArrayLike, N: int) -> Vector:
    """Return the vector of targets for N samples."""
    y = as_vector(y, "y")
    if len(y) != N:
        raise ValueError(f"X has {N} rows but y has {len(y)} values: give one of each a sample.")
    return y


def check_intercept(fit_intercept: Any) -> None:
    """Refuse a value such as "no", which Python would take for true."""
    if fit_intercept not in (True, False):
        raise ValueError(f"fit_intercept must be True or False, not {fit_intercept!r}.")


def as_gradient(values: ArrayLike, w: Vector) -> Vector:
    """Return what a gradient function gave at `w`, refusing a shape that would broadcast."""
    if values is None:
        raise ValueError("The gradient function returned None. Does it end with `return`?")
    gradient = np.asarray(values, dtype=float)
    if gradient.shape == w.shape or (gradient.ndim == 0 and w.size == 1):
        return gradient.reshape(w.shape)
    raise ValueError(
        f"The gradient has shape {gradient.shape} but w has shape {w.shape}. "
        "Return one partial derivative for each weight, in a flat array."
    )
