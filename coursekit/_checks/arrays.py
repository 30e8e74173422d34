"""Names for array types, and the door that turns a caller's input into one. It needs only numpy."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit._checks.blame import GAP, blame, label_problem, number_problem

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Objective: TypeAlias = Callable[[Vector], Any]
Gradient: TypeAlias = Callable[[Vector], ArrayLike]

EPSILON = float(np.finfo(float).eps)  # The gap between 1 and the next float.


def as_array(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return `values` as floats, so that integers cannot wrap round. NaN and inf may pass."""
    array = as_entries(values, name)
    if array.dtype.kind not in "biuf":
        # Conversion would turn a date or None into a float, so look at one entry of each type.
        examples = {type(value): value for value in array.flat}.values()
        if any(number_problem(value) for value in examples if not isinstance(value, float)):
            _refuse_first(number_problem, array, values, name)
    try:
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        _refuse_first(number_problem, array, values, name)
        raise


def as_floats(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return `values` as finite floats, so that NaN cannot spread."""
    array = as_array(values, name)
    with np.errstate(all="ignore"):  # One NaN spoils a sum, and a sum needs no second array.
        suspect = not np.isfinite(array.sum())
    if suspect and not (finite := np.isfinite(array)).all():
        index = np.unravel_index(finite.argmin(), array.shape)
        raise blame(values, name, index, number_problem(array[index]))
    return array


def as_labels(values: ArrayLike, name: str, N: int | None = None) -> NDArray[Any]:
    """Return the names of classes or groups, of any type, with none missing: N, if given."""
    array = as_entries(values, name)
    if array.dtype.kind == "f":
        as_floats(array, name)
    elif array.dtype.kind not in "biuUS":
        _refuse_first(label_problem, array, values, name)
    if array.ndim == 0 or array.size != len(array) or N not in (None, len(array)):
        raise ValueError(f"{name} must hold one label a sample, but has shape {array.shape}.")
    return array.ravel()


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


def as_gradient(values: ArrayLike, w: Vector) -> Vector:
    """Return what a gradient function gave at `w`, refusing a shape that would broadcast."""
    if values is None:
        raise ValueError("The gradient function returned None. Does it end with `return`?")
    gradient = as_array(values, "gradient")
    if gradient.shape == w.shape or (gradient.ndim == 0 and w.size == 1):
        return gradient.reshape(w.shape)
    raise ValueError(
        f"The gradient has shape {gradient.shape} but w has shape {w.shape}. "
        "Return one partial derivative for each weight, in a flat array."
    )


def as_entries(values: Any, name: str) -> NDArray[Any]:
    """Return `values` as an array of their own type, refusing what that step would hide."""
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is sparse. Pass {name}.toarray(), or set sparse_output=False.")
    listed = isinstance(values, list | tuple)
    for row, part in enumerate(values if listed else [values]):
        if np.ma.is_masked(part):
            index = (row,) * listed + tuple(np.argwhere(part.mask)[0])
            raise blame(values, name, index, f"masked, {GAP}")
    if hasattr(values, "columns") and all(getattr(t, "kind", "O") in "biuf" for t in values.dtypes):
        return values.to_numpy(float, na_value=np.nan)  # Not by way of one object an entry.
    try:
        array = np.asarray(values)
    except ValueError:
        sizes = [len(list(row)) if np.iterable(row) else 1 for row in values]
        k = next((k for k, size in enumerate(sizes) if size != sizes[0]), None)
        cause = f", but row {k} has length {sizes[k]} and row 0 has {sizes[0]}" if k else ""
        raise ValueError(f"{name} must hold numbers only, in rows of one length{cause}.") from None
    if listed and array.dtype.kind not in "biuf":  # One word would make words of its neighbours.
        objects = np.array(values, dtype=object)
        return objects if len(set(map(type, objects.flat))) > 1 else array
    return array


def _refuse_first(
    problem: Callable[[Any], str], array: NDArray[Any], values: Any, name: str
) -> None:
    for index, value in np.ndenumerate(array):
        if found := problem(value):
            raise blame(values, name, index, found) from None
