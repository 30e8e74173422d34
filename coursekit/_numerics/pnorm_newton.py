"""Minimising ‖Qv − y‖_p for p > 2, where the loss is smooth but may be extremely flat.

Q has orthonormal columns. Newton's step for this loss is a least-squares fit to the residuals, in
which sample i counts |r_i|^(p−2) times.
"""

import numpy as np

from coursekit._checks.arrays import EPSILON, Matrix, Vector
from coursekit._numerics.gram import weighted_gram

LARGEST_POWER = 1e10  # The fit is within about 1/p of its limit, and |r|^p is rounded at pε.
FAINT = 1e-4  # A pull this far below the strongest cannot be trusted to settle a direction.
MOST_STEPS = 200


def minimise_in_tiers(Q: Matrix, y: Vector, p: float) -> Vector:
    """Return the minimiser, fitting the largest residuals first and then whatever they leave free.

    At p = 50 a residual half the size of the largest adds less to the loss than rounding does.
    Yet it alone decides any weight on which the larger residuals do not depend.
    """
    p = min(p, LARGEST_POWER)
    v, free = np.zeros(Q.shape[1]), np.eye(Q.shape[1])
    while Q.size:
        change, r = _raise_the_power(Q, y, p)
        v += free @ change
        size = np.abs(r)
        strong = size >= FAINT ** (1 / (p - 1)) * size.max()
        directions = _null_space(Q[strong])
        moved = Q @ directions
        # Rows that these directions cannot move must go, or their rounding would drown the rest.
        rows = ~strong & (np.linalg.norm(moved, axis=1) > 1e-10)
        Q, y, free = moved[rows], -r[rows], free @ directions
    return v


def _null_space(rows: Matrix) -> Matrix:
    """Return orthonormal columns that span the directions in which no row's prediction changes."""
    d = rows.shape[1]
    if np.linalg.eigvalsh(rows.T @ rows)[0] > 1e-12:
        return np.empty((d, 0))
    _, values, vectors = np.linalg.svd(np.linalg.qr(rows, mode="r"))
    return vectors[(values > 1e-10).sum() :].T


def _raise_the_power(Q: Matrix, y: Vector, p: float) -> tuple[Vector, Vector]:
    """Return the minimiser and its residuals. Each power starts Newton's method for the next."""
    v = y @ Q
    r, power = Q @ v - y, 2.0
    while power < p and r.any():
        power = min(4 * power, p)
        tolerance = 1e-16 + (4 * p * EPSILON) ** 2 if power == p else 1e-2
        v, r = _newton(Q, v, r, power, tolerance)
    return v, r


def _newton(Q: Matrix, v: Vector, r: Vector, p: float, tolerance: float) -> tuple[Vector, Vector]:
    """Step until a weighted fit explains less than `tolerance` of the residuals."""
    norm, h = _norm_and_curvatures(r, p)
    for _ in range(MOST_STEPS):
        if norm < EPSILON**2:  # The fit is exact.
            return v, r
        pull = h * (r / norm)
        gradient = pull @ Q
        step = _solve(Q, h, gradient)
        explained = float(gradient @ step / (pull @ r / norm))
        # This is Newton's step for the norm, which is far closer to a quadratic than its power is.
        length = 1 / max((p - 1) * (1 - explained), 1)
        move, before = Q @ step * norm, norm
        while True:
            norm, h = _norm_and_curvatures(r - length * move, p)
            if norm <= before * (1 - length * explained / 4 + 8 * EPSILON):
                break
            length /= 2
        v, r = v - length * before * step, r - length * move
        if explained < tolerance:
            return v, r
    raise RuntimeError(f"The fit with p = {p:g} did not settle. Drop nearly dependent columns.")


def _norm_and_curvatures(r: Vector, p: float) -> tuple[float, Vector]:
    """Return ‖r‖_p, and each |r_i|^(p−2) as a share of the largest, which cannot overflow."""
    size = np.abs(r)
    largest = size.max()
    size /= largest or 1.0
    # Numbers close to underflow are slow to compute with, and would change no sum.
    h = np.maximum(size, 1e-40 ** (1 / (p - 2))) ** (p - 2)
    return largest * (h @ size**2) ** (1 / p), h


def _solve(Q: Matrix, h: Vector, gradient: Vector) -> Vector:
    """Return (Q' diag(h) Q)⁻¹ gradient, holding back where the curvature is lost in rounding."""
    counted = h > 1e-18
    if 2 * np.count_nonzero(counted) < len(h):
        Q, h = Q[counted], h[counted]
    values, vectors = np.linalg.eigh(weighted_gram(Q, np.sqrt(h)))
    return vectors @ (gradient @ vectors / np.maximum(values, 1e-14 * values[-1] + 1e-24))
