"""A short cut for 1 < p < 2: gradient descent, kept only if it can prove that it has arrived.

Q has orthonormal columns, so the valley is usually almost round and a few cheap steps suffice.
"""

import numpy as np

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.pnorm_barrier import ordinary_size

MOST_STEPS = 60
TOLERANCE = 1e-11  # on the predictions, as a share of an ordinary residual


def minimise_by_descent(Q: Matrix, y: Vector, p: float) -> Vector | None:
    """Return the v that minimises ‖Qv − y‖_p, or None if descent does not get there quickly."""
    v = y @ Q
    r = Q @ v - y
    if not r.any():
        return v
    allowed = TOLERANCE * ordinary_size(r, y) * np.sqrt(len(y))
    gradient, rate = _gradient(Q, r, p), np.abs(r).mean() ** (2 - p)
    for _ in range(MOST_STEPS):
        # No sample curves less than the farthest one, and that bounds the distance still to go.
        if np.sqrt(gradient @ gradient) * np.abs(r).max() ** (2 - p) <= (p - 1) * allowed:
            return v
        step = -rate * gradient
        v = v + step
        r = Q @ v - y
        change = _gradient(Q, r, p) - gradient
        if step @ change <= 0:  # The loss is convex, so only rounding is left.
            return None
        # Barzilai and Borwein's rate is the reciprocal of the curvature met in the last step.
        gradient, rate = gradient + change, step @ change / (change @ change)
    return None


def _gradient(Q: Matrix, r: Vector, p: float) -> Vector:
    return np.copysign(np.abs(r) ** (p - 1), r) @ Q
