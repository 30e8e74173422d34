"""Checking a gradient against finite differences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import EPSILON, Gradient, Objective, Vector, as_vector
from coursekit._checks.functions import guarded, guarded_gradient
from coursekit._numerics.differences import adaptive_difference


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
    """A gradient beside its estimate, with the estimate's `uncertainty`. True if proved equal."""

    given: Vector
    estimate: Vector
    uncertainty: Vector

    @property
    def wrong(self) -> list[int]:
        """The components, counted from 0, that differ by more than the estimate can explain."""
        allowed = self.uncertainty + 1e-6 * np.abs(self.estimate)
        return np.flatnonzero(~(np.abs(self.given - self.estimate) <= allowed)).tolist()

    @property
    def unproved(self) -> list[int]:
        """The components whose slope is lost in the uncertainty, unless it is plainly zero."""
        clear = self.uncertainty < 0.1 * np.abs(self.estimate)
        negligible = 1e-6 * np.abs(self.estimate[clear]).max(initial=0)
        zero = (self.uncertainty < negligible) & (np.abs(self.given) <= 1e-6 * negligible)
        return np.flatnonzero(~(clear | zero)).tolist()

    def __bool__(self) -> bool:
        return not (self.wrong or self.unproved)

    def __repr__(self) -> str:
        if self.wrong:
            return "\n".join(map(self._complaint, self.wrong))
        if self.unproved:
            return (
                f"Nothing is proved about components {self.unproved} (counted from 0): "
                "f changes too little here, or has a kink. Try another point."
            )
        return "The gradient agrees with finite differences."

    def _complaint(self, j: int) -> str:
        given, estimate, error = self.given[j], self.estimate[j], self.uncertainty[j]
        # Print no digit of the estimate that is in doubt, but enough to show the difference.
        most = 9 if abs(given - estimate) < 1e-4 * abs(estimate) else 6
        sure = [n for n in range(2, most + 1) if error * 10 ** (n - 1) <= abs(estimate)]
        found = f"{estimate:.{sure[-1]}g}" if sure else f"{estimate:.2g} ± {error:.1g}"
        return (
            f"Component {j} (counted from 0) is off: grad gives {given:.{most}g}, "
            f"but finite differences give {found}."
        )


def check_gradient(f: Objective, grad: Gradient, w: ArrayLike) -> GradientCheck:
    """Compare `grad(w)` with finite differences of f, component by component.

    >>> check_gradient(lambda w: w @ w, lambda w: [2 * w[0], w[1]], [1, 3])
    Component 1 (counted from 0) is off: grad gives 3, but finite differences give 6.
    """
    w, f = as_vector(w, "w"), guarded(f)
    # At this step the error of the formula, about h², equals that of rounding, about ε / h.
    h = EPSILON ** (1 / 3) * np.maximum(np.abs(w), 1e-3)
    with np.errstate(all="ignore"):
        given, estimate = guarded_gradient(grad)(w), central_differences(f, w, h)
        uncertainty = 20 * EPSILON * abs(f(w)) / h
        settled = np.maximum(np.abs(given - estimate), uncertainty) < 1e-6 * np.abs(estimate)
        for j in np.flatnonzero(~settled):  # The step may not suit the units of these weights.
            estimate[j], uncertainty[j] = adaptive_difference(f, w, int(j))
    if not np.isfinite(uncertainty).all():
        raise ValueError("f is not finite at or next to w. Look for NaN in the data, or move w.")
    return GradientCheck(given, estimate, uncertainty)
