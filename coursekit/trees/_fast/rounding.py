"""Rounding g and h to about 15 digits of their total, so that every sum of them is exact.

A sum then fits in a float's 53 bits, in whatever order it is taken. Hence threads cannot change a
tree, tied gains are truly equal, and subtracting histograms leaves an empty bin at exactly 0.
"""

import math
from functools import partial

import numpy as np

from coursekit._checks.arrays import Vector
from coursekit.trees._fast.compiling import frozen, kernel


class Derivatives:
    """Room for the g and h of N samples, used again in each round."""

    def __init__(self, N: int) -> None:
        self.g, self.h = np.empty((2, N))
        self.constant_h: float | None = None  # Squared error has the same h in every round.

    def rounded(self, g: Vector, h: Vector) -> tuple[Vector, Vector]:
        """Check the derivatives, and return them rounded. h may be one number. It stays above 0."""
        _round(g, -np.inf, self.g)
        if h.ndim or h != self.constant_h:
            if h.min() < 0 or h.max() == 0:
                raise ValueError(
                    "The loss's second derivative h must never be negative, nor be 0 for every "
                    "sample. For a loss with no curvature, such as absolute error, return h = 1."
                )
            _round(h if h.ndim else np.full(len(g), h), 1.0, self.h)
            self.constant_h = None if h.ndim else float(h)
        return self.g, self.h


def _round(values: Vector, fewest: float, rounded: Vector) -> None:
    if values.shape != rounded.shape:
        raise ValueError(f"Give one g and one h for each of the {len(rounded)} samples.")
    values = frozen(values, float)
    total = _magnitude(values)
    if not total < 1e120:
        raise ValueError(
            "The loss's derivatives are NaN or have overflowed. Check their formulas, "
            "or take shorter steps: lower learning_rate, or raise lam."
        )
    _to_multiples(values, 2.0 ** (math.frexp(max(total, 1e-280))[1] - 51), fewest, rounded)


@partial(kernel, fastmath={"reassoc"})  # It may add in any order, and so several terms at a time.
def _magnitude(values: Vector) -> float:
    total = 0.0
    for i in range(len(values)):
        total += abs(values[i])
    return total


@kernel
def _to_multiples(values: Vector, unit: float, fewest: float, rounded: Vector) -> None:
    for i in range(len(values)):
        rounded[i] = max(np.rint(values[i] * (1 / unit)), fewest) * unit
