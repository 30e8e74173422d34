"""A central difference whose step suits a weight in any units."""

import numpy as np

from coursekit._checks.arrays import EPSILON, Objective, Vector


def adaptive_difference(f: Objective, w: Vector, j: int) -> tuple[float, float]:
    """Return ∂f/∂w_j and its uncertainty, from the best of a series of ever longer steps."""
    here, axis, size = f(w), np.arange(len(w)) == j, abs(w[j]) or 1
    best, least, previous = np.nan, np.inf, np.nan
    for h in size * 6.7 ** np.arange(-18 if w[j] == 0 else -12, 40):
        ahead, behind = f(w + h * axis), f(w - h * axis)
        if ahead == here == behind and h < 1e-3 * size:  # Too short for f to notice.
            continue
        slope, bend = (ahead - behind) / (2 * h), abs(ahead - 2 * here + behind) / (2 * h)
        # Rounding, how far the slopes on the two sides differ, and how far the estimate has moved.
        error = 20 * EPSILON * abs(here) / h + bend + 2 * abs(slope - previous)
        if error < least:
            best, least = slope, error
        if error > 1000 * least or least < 1e-9 * abs(best) or not np.isfinite(slope):
            break
        previous = slope
    return best, least
