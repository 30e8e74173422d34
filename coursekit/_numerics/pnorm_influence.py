"""The influences |r|^(p−1) in a p-norm fit, as shares of the largest so that none overflows."""

import numpy as np
from scipy.optimize import brentq

from coursekit._checks.arrays import Matrix, Vector

SLIGHT = 1e-4  # An influence this far below the largest cannot be trusted to settle a direction.


def best_length(r: Vector, move: Vector, p: float) -> float:
    """Return the t ≥ 0 that minimises ‖r + t·move‖_p, where its derivative in t is 0."""
    least = 1e-40 ** (1 / (p - 1))  # Powers close to underflow are slow, and would change no sum.

    def slope(t: float) -> float:
        size = np.abs(moved := r + t * move)
        return np.copysign(np.maximum(size / (size.max() or 1), least) ** (p - 1), moved) @ move

    if slope(0) >= 0:
        return 0.0
    t = 1.5
    while slope(t) < 0:
        t *= 2
    while slope(t / 2) > 0:
        t /= 2
    return brentq(slope, t / 2, t, xtol=t / 1000)


def influential(r: Vector, p: float) -> np.ndarray:
    """Mark the samples of more than `SLIGHT` influence. Below p = 2, every sample counts."""
    return np.abs(r) >= (p > 2) * SLIGHT ** (1 / (p - 1)) * np.abs(r).max()


def free_directions(Q: Matrix, held: np.ndarray) -> tuple[Matrix, np.ndarray]:
    """Return orthonormal directions that move no `held` row's prediction, and the rows they move.

    Q has orthonormal columns. Its entries are inexact, so a movement of 1e-10 counts as none.
    """
    _, s, V = np.linalg.svd(np.linalg.qr(Q[held], mode="r"))
    free = V[(s > 1e-10).sum() :].T
    return free, ~held & (np.linalg.norm(Q @ free, axis=1) > 1e-10)
