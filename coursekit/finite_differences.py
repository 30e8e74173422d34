"""Checking a gradient against finite differences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import (
    EPSILON,
    Gradient,
    Objective,
    Vector,
    all_finite,
    as_gradient,
    as_vector,
)


def central_differences(f: Objective, w: Vector, h: Vector) -> Vector:
    """Estimate each partial derivative as (f(w + h_j e_j) − f(w − h_j e_j)) / 2h_j."""
    slopes = np.empty(len(w))
    for j in range(len(w)):
        step = np.zeros(len(w))
        step[j] = h[j]
        slopes[j] = np.squeeze(f(w + step) - f(w - step)) / (2 * h[j])
    return slopes


@dataclass(frozen=True, repr=False)
class GradientCheck:
    """A gradient beside its estimate, with the estimate's `uncertainty`. True if they agree."""

    given: Vector
    estimate: Vector
    uncertainty: Vector

    @property
    def wrong(self) -> list[int]:
        """The components, counted from 0, that differ by more than the estimate can explain."""
        allowed = self.uncertainty + 1e-6 * np.abs(self.estimate)
        return np.flatnonzero(~(np.abs(self.given - self.estimate) <= allowed)).tolist()

    def __bool__(self) -> bool:
        return not self.wrong

    def __repr__(self) -> str:
        if self.wrong:
            return "\n".join(
                f"Component {j} (counted from 0) is off: grad gives {self.given[j]:.6g}, "
                f"but finite differences give {self.estimate[j]:.6g}."
                for j in self.wrong
            )
        if self.uncertainty.max() >= 0.01 * np.abs(self.estimate).max():
            return "Nothing is off, but f changes too little here to prove much. Try another point."
        return "The gradient agrees with finite differences."


def check_gradient(f: Objective, grad: Gradient, w: ArrayLike) -> GradientCheck:
    """Compare `grad(w)` with finite differences of f, component by component.

    >>> check_gradient(lambda w: w @ w, lambda w: [2 * w[0], w[1]], [1, 3])
    Component 1 (counted from 0) is off: grad gives 3, but finite differences give 6.
    """
    w = as_vector(w, "w")
    given = as_gradient(grad(w.copy()), w)
    # This step balances the error of the formula, about h², against rounding, about ε / h.
    h = EPSILON ** (1 / 3) * np.maximum(np.abs(w), 1e-3)
    with np.errstate(all="ignore"):
        estimate = central_differences(f, w, h)
        check = GradientCheck(given, estimate, 20 * EPSILON * np.abs(np.squeeze(f(w))) / h)
        if not check:  # Before blaming the gradient, see how much a longer step moves the estimate.
            drift = np.abs(central_differences(f, w, 2 * h) - estimate)
            check = GradientCheck(given, estimate, check.uncertainty + 2 * drift)
    if not all_finite(check.estimate + check.uncertainty):
        raise ValueError("f is not finite at or next to w. Look for NaN in the data, or move w.")
    return check
