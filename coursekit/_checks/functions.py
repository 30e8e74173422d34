"""Checks on what an optimiser is handed: a loss, its gradient, a Hessian and a learning rate."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import (
    Gradient,
    Matrix,
    Objective,
    Vector,
    as_array,
    as_gradient,
    as_matrix,
    as_vector,
)


def guarded(f: Objective) -> Callable[[Vector], float]:
    """Return f with one float as its value, which is inf wherever the arithmetic has blown up."""
    _require_function(f, "The loss")

    def loss(w: Vector) -> float:
        try:  # On a copy, so that a function which changes its argument cannot move the run.
            value = f(w.copy()) if np.isfinite(w).all() else math.inf
        except OverflowError:
            return math.inf
        if value is None or np.size(value) != 1:
            raise ValueError(f"The loss must return one number, but returned {value!r}.")
        return as_array(value, "loss").item()

    return loss


def guarded_gradient(grad: Gradient) -> Callable[[Vector], Vector]:
    """Return `grad` with its shape checked, and inf wherever the arithmetic has blown up."""
    _require_function(grad, "The gradient")

    def gradient(w: Vector) -> Vector:
        try:  # The result is copied too, as `grad` may fill the same array at every call.
            return as_gradient(grad(w.copy()), w).copy() if np.isfinite(w).all() else w * math.inf
        except OverflowError:
            return np.full_like(w, math.inf)

    return gradient


def step_rule(learning_rate: Any) -> Callable[[int, Vector], float]:
    """Return `learning_rate` as a rule that refuses to step backwards or stand still."""
    if callable(learning_rate):
        return lambda k, g: _positive(learning_rate(k, g))
    alpha = _positive(learning_rate)
    return lambda k, g: alpha


def as_symmetric(B: ArrayLike, name: str = "B") -> Matrix:
    """Return B as floats, refusing it unless it is symmetric up to rounding."""
    B = as_matrix(B, name)
    if B.shape[0] != B.shape[1]:
        raise ValueError(f"{name} must be square, but has shape {B.shape}.")
    half, size = B / 2, np.sqrt(np.abs(B).max(axis=1))
    unequal = np.abs(half - half.T) > 1e-10 * size * size[:, None]
    if unequal.any():
        j, k = np.argwhere(unequal)[0]
        raise ValueError(
            f"{name} is not symmetric: {name}[{j}, {k}] is {B[j, k]} but {name}[{k}, {j}] is "
            f"{B[k, j]}. Its symmetric part ({name} + {name}.T) / 2 has the same quadratic form."
        )
    return np.where(B == B.T, B, half + half.T)


def as_length(values: ArrayLike, name: str, d: int) -> Vector:
    """Return a vector to go with a d × d Hessian."""
    vector = as_vector(values, name)
    if len(vector) != d:
        raise ValueError(f"{name} has {len(vector)} entries but H is {d} × {d}.")
    return vector


def _require_function(f: Any, name: str) -> None:
    if not callable(f):
        raise TypeError(
            f"{name} must be a function of w, not a value of type {type(f).__name__}. "
            "Pass the function without calling it, or write `lambda w: ...`."
        )


def _positive(alpha: Any) -> float:
    if not (isinstance(alpha, Real) and 0 < float(alpha) < math.inf):
        raise ValueError(
            f"learning_rate must be a positive number, not {alpha!r}. "
            "The update already has the minus sign that points downhill."
        )
    return float(alpha)
