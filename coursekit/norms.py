"""The p-norms, their gradients and their balls."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_vector


def p_norm(x: ArrayLike, p: float) -> float:
    """Return (Σ |x_j|^p)^(1/p) for p ≥ 1, or the largest |x_j| for p = inf.

    >>> p_norm([3, -4, 12], 2)
    13.0
    """
    if not p >= 1:
        raise ValueError(f"p must be at least 1, not {p}: below 1 the triangle inequality fails.")
    size = np.abs(as_vector(x, "x"))
    largest = size.max()
    if largest == 0 or p == np.inf:
        return float(largest)
    # Dividing by the largest entry first keeps |x_j|^p from overflowing when p is large.
    return float(largest * np.sum((size / largest) ** p) ** (1 / p))


def p_norm_gradient(x: ArrayLike, p: float) -> Vector:
    """Return the gradient of the p-norm, sign(x_j) (|x_j| / ‖x‖_p)^(p−1).

    >>> p_norm_gradient([3, -4], 2)
    array([ 0.6, -0.8])
    """
    x = as_vector(x, "x")
    norm = p_norm(x, p)
    if p == np.inf:
        raise ValueError("The formula for the gradient needs a finite p.")
    if norm == 0 or (p == 1 and not x.all()):
        raise ValueError(f"The {p:g}-norm has a kink at {x}, and so no gradient there.")
    return np.sign(x) * (np.abs(x) / norm) ** (p - 1)


def unit_circle(p: float) -> Matrix:
    """Return points, one a row, round the curve ‖x‖_p = 1 in the plane, for any p > 0."""
    if not p > 0:
        raise ValueError(f"p must be positive, not {p}.")
    angle = np.radians(np.arange(361))
    directions = np.column_stack([np.cos(angle), np.sin(angle)])
    directions /= np.abs(directions).max(axis=1, keepdims=True)
    return directions / np.linalg.norm(directions, p, axis=1, keepdims=True)
