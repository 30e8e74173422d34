"""Names for array types, and the checks that turn a caller's input into one."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Objective: TypeAlias = Callable[[Vector], Any]
Gradient: TypeAlias = Callable[[Vector], ArrayLike]


def as_floats(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return `values` as finite floats, so that integers cannot wrap round nor NaN spread."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers only, in rows of one length: {error}") from None
    finite = np.isfinite(array)
    if not finite.all():
        index = np.unravel_index(finite.argmin(), array.shape)
        place = f"{name}[{', '.join(map(str, index))}]" if index else name
        kind = "NaN, a missing value" if np.isnan(array[index]) else "infinite"
        raise ValueError(f"{place} is {kind}. Drop that part of the data or fill it in first.")
    return array


def as_vector(values: ArrayLike, name: str) -> Vector:
    """Return `values` with shape (n,). A column (n, 1) is flattened before it can broadcast."""
    array = np.atleast_1d(as_floats(values, name))
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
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
    X, y = as_matrix(X, "X"), as_vector(y, "y")
    if len(X) != len(y):
        raise ValueError(
            f"X has {len(X)} rows but y has {len(y)} values: give one of each a sample."
        )
    return X, y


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
