"""Losses as a booster sees them: for each sample a value, a slope g and a curvature h."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import brentq

from coursekit._checks.arrays import Vector
from coursekit.logistic import sample_losses, sigmoid


@dataclass(frozen=True)
class Loss:
    """A convex loss ℓ(y, ŷ), given by functions of the targets and the raw scores.

    `value(y, scores)` returns each sample's loss, and `derivatives(y, scores)` returns (g, h), its
    first and second derivatives in the score. h may be a single number. `best_constant(y)` is the
    score that minimises the summed loss, and is found numerically if it is left out.

    >>> poisson = Loss(lambda y, t: np.exp(t) - y * t, lambda y, t: (np.exp(t) - y, np.exp(t)))
    >>> round(float(np.exp(poisson.start(np.array([1.0, 2, 6])))), 9)
    3.0
    """

    value: Callable[[Vector, Vector], Any]
    derivatives: Callable[[Vector, Vector], Any]
    best_constant: Callable[[Vector], float] | None = None

    def g_and_h(self, y: Vector, scores: Vector) -> tuple[Vector, Vector]:
        """Return the derivatives as two vectors, refusing any other shape."""
        pair = self.derivatives(y, scores)
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise ValueError("The loss's derivatives(y, scores) must end with `return g, h`.")
        g, h = (np.array(part, dtype=float, order="C", copy=None) for part in pair)
        if g.shape != y.shape or h.shape not in (y.shape, ()):
            raise ValueError(
                f"The loss gave g of shape {g.shape} and h of shape {h.shape}. Return one value "
                f"for each sample, shape {y.shape}, without summing."
            )
        return g, h

    def start(self, y: Vector) -> float:
        """Return the best constant score: the one at which the slopes add up to 0."""
        if self.best_constant:
            return float(self.best_constant(y))

        def slope(score: float) -> float:
            return float(self.g_and_h(y, np.full(len(y), score))[0].sum())

        with np.errstate(all="ignore"):
            downhill = -np.sign(slope(0.0))
            if downhill == 0:
                return 0.0
            for far in downhill * 2.0 ** np.arange(340):
                if slope(far) * downhill > 0:
                    return brentq(slope, 0.0, far, xtol=1e-300, maxiter=2000)
        raise ValueError(
            "No constant score minimises this loss. Check that g is its derivative in the score, "
            "with the right sign, and that the loss suits these targets."
        )


def _squared(y: Vector, scores: Vector) -> Vector:
    return 0.5 * (scores - y) ** 2


def squared_derivatives(y: Vector, scores: Vector) -> tuple[Vector, float]:
    """Return g and h for ℓ = ½(y − ŷ)²."""
    return scores - y, 1.0


def _logistic(y: Vector, scores: Vector) -> Vector:
    return sample_losses(scores, y)


def logistic_derivatives(y: Vector, scores: Vector) -> tuple[Vector, Vector]:
    """Return g and h for the cross-entropy of a raw score."""
    p = sigmoid(scores)
    h = 1 - p
    h *= p
    # Where p has rounded to 0 or 1, a leaf must still have something to divide by.
    return p - y, np.maximum(h, 1e-16, out=h)


def log_odds(y: Vector) -> float:
    """Return the score whose sigmoid is the share of ones. A missing class counts as half a row."""
    ones = np.clip(y.sum(), 0.5, len(y) - 0.5)
    return float(np.log(ones / (len(y) - ones)))


SQUARED = Loss(_squared, squared_derivatives, np.mean)
LOGISTIC = Loss(_logistic, logistic_derivatives, log_odds)
