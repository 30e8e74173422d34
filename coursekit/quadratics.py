"""Symmetric matrices, their definiteness, and the quadratic functions that they define."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import EPSILON, Matrix, Vector, as_floats
from coursekit._checks.functions import as_length, as_symmetric


def definiteness(B: ArrayLike) -> str:
    """Classify a symmetric matrix by the signs of its eigenvalues.

    The answer is "positive definite", "positive semidefinite", "negative definite", "negative
    semidefinite" or "indefinite". The zero matrix is reported as positive semidefinite. Neither a
    common factor nor the units of the variables change the answer.

    >>> definiteness([[2, -2], [-2, 8]])
    'positive definite'
    """
    eigenvalues = np.linalg.eigvalsh(_balanced(as_symmetric(B)))
    zero = 8 * len(eigenvalues) * EPSILON * np.abs(eigenvalues).max()
    positive, negative = eigenvalues > zero, eigenvalues < -zero
    if positive.any() and negative.any():
        return "indefinite"
    if negative.any():
        return "negative definite" if negative.all() else "negative semidefinite"
    return "positive definite" if positive.all() else "positive semidefinite"


def _balanced(B: Matrix) -> Matrix:
    """Change the units of the variables to put ±1 on the diagonal. No eigenvalue changes sign.

    Otherwise diag(1e20, 1) would pass for singular, its 1 being lost in the rounding of 1e20. Any
    entry beyond ±1 then makes B indefinite, so those that are huge or infinite can be cut to ±2.
    """
    unit = np.sqrt(np.abs(np.diag(B)))
    with np.errstate(all="ignore"):
        return np.where(B == 0, 0, np.clip(B / unit / unit[:, None], -2, 2))


def _singular(B: Matrix) -> bool:
    """Say whether B is singular up to rounding, once its rows and columns are of one size."""
    for _ in range(2):
        size = np.abs(B).max(axis=0)
        B = (B / np.where(size > 0, size, 1)).T
    return bool(np.linalg.matrix_rank(B) < len(B))


def leading_minors(B: ArrayLike) -> Vector:
    """Return the determinants of the top-left 1 × 1, 2 × 2, … blocks of B.

    >>> leading_minors([[2, 3], [3, 5]]).round(10)
    array([2., 1.])
    """
    B = as_symmetric(B)
    blocks = [B[:k, :k] for k in range(1, len(B) + 1)]
    # Rounding would give a zero minor a sign, and the signs are what the minors are for.
    signs, logs = np.array([(0, 0) if _singular(A) else np.linalg.slogdet(A) for A in blocks]).T
    if np.abs(logs).max() > 708:
        raise ValueError("A minor is too large or too small for a float. Rescale B first.")
    return np.array([np.linalg.det(A) if sign else 0.0 for A, sign in zip(blocks, signs)])


class Quadratic:
    """The function f(w) = a + b'w + ½ w'Hw, with H symmetric.

    >>> f = Quadratic(H=[[4, 3], [3, 2]], b=[-2, 1], a=6)
    >>> f([-2, 2]), f.gradient([-2, 2])
    (12.0, array([-4., -1.]))
    """

    def __init__(self, H: ArrayLike, b: ArrayLike | None = None, a: float = 0.0) -> None:
        self.H, self.a = as_symmetric(H, "H"), as_floats(a, "a").item()
        self.b = np.zeros(len(self.H)) if b is None else as_length(b, "b", len(self.H))

    def __repr__(self) -> str:
        return f"Quadratic(H={self.H.tolist()}, b={self.b.tolist()}, a={self.a})"

    def __call__(self, w: ArrayLike) -> float:
        w = as_length(w, "w", len(self.H))
        return float(self.a + w @ (self.b + self.H @ w / 2))

    def gradient(self, w: ArrayLike) -> Vector:
        """Return b + Hw."""
        return self.b + self.H @ as_length(w, "w", len(self.H))

    def stationary_point(self) -> Vector:
        """Return the one point where the gradient vanishes, −H⁻¹b.

        >>> Quadratic(H=[[4, 3], [3, 2]], b=[-2, 1]).stationary_point()
        array([-7., 10.])
        """
        if _singular(self.H):
            raise ValueError("H is singular, so f has no stationary point, or a line of them.")
        return np.linalg.solve(self.H, -self.b) + 0.0
