"""Symmetric matrices, their definiteness, and the quadratic functions that they define."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_matrix, as_vector


def as_symmetric(B: ArrayLike, name: str = "B") -> Matrix:
    """Return B as floats, refusing it unless it is symmetric up to rounding."""
    B = as_matrix(B, name)
    if B.shape[0] != B.shape[1]:
        raise ValueError(f"{name} must be square, but has shape {B.shape}.")
    half = B / 2
    gap = np.abs(half - half.T)
    if gap.max() > 1e-10 * np.abs(half).max():
        j, k = np.unravel_index(gap.argmax(), B.shape)
        raise ValueError(
            f"{name} is not symmetric: {name}[{j}, {k}] is {B[j, k]:g} but {name}[{k}, {j}] is "
            f"{B[k, j]:g}. Its symmetric part ({name} + {name}.T) / 2 has the same quadratic form."
        )
    return half + half.T


def definiteness(B: ArrayLike) -> str:
    """Classify a symmetric matrix by the signs of its eigenvalues.

    The answer is "positive definite", "positive semidefinite", "negative definite", "negative
    semidefinite" or "indefinite". The zero matrix is reported as positive semidefinite. Neither a
    common factor nor the units of the variables change the answer.

    >>> definiteness([[2, -2], [-2, 8]])
    'positive definite'
    """
    eigenvalues = np.linalg.eigvalsh(_balanced(as_symmetric(B)))
    zero = 8 * len(eigenvalues) * np.finfo(float).eps * np.abs(eigenvalues).max()
    positive, negative = eigenvalues > zero, eigenvalues < -zero
    if positive.any() and negative.any():
        return "indefinite"
    if negative.any():
        return "negative definite" if negative.all() else "negative semidefinite"
    return "positive definite" if positive.all() else "positive semidefinite"


def _balanced(B: Matrix) -> Matrix:
    """Change the units of the variables to put ±1 on the diagonal. No eigenvalue changes sign.

    Otherwise diag(1e20, 1) would pass for singular, its 1 being lost in the rounding of 1e20.
    """
    size = np.abs(np.diag(B))
    unit = np.sqrt(np.where(size > 0, size, np.abs(B).max(axis=1)))
    unit[unit == 0] = 1
    return B / unit / unit[:, None]


def leading_minors(B: ArrayLike) -> Vector:
    """Return the determinants of the top-left 1 × 1, 2 × 2, … blocks of B.

    >>> leading_minors([[2, 3], [3, 5]]).round(10)
    array([2., 1.])
    """
    B = as_symmetric(B)
    return np.array([np.linalg.det(B[:k, :k]) for k in range(1, len(B) + 1)])


class Quadratic:
    """The function f(w) = a + b'w + ½ w'Hw, with H symmetric.

    >>> f = Quadratic(H=[[4, 3], [3, 2]], b=[-2, 1], a=6)
    >>> f([-2, 2]), f.gradient([-2, 2])
    (12.0, array([-4., -1.]))
    """

    def __init__(self, H: ArrayLike, b: ArrayLike | None = None, a: float = 0.0) -> None:
        self.H, self.a = as_symmetric(H, "H"), float(a)
        d = len(self.H)
        self.b = np.zeros(d) if b is None else as_vector(b, "b")
        if len(self.b) != d:
            raise ValueError(f"b has {len(self.b)} entries but H is {d} × {d}.")

    def __repr__(self) -> str:
        return f"Quadratic(H={self.H.tolist()}, b={self.b.tolist()}, a={self.a})"

    def __call__(self, w: ArrayLike) -> float:
        w = np.asarray(w, dtype=float)
        return float(self.a + w @ (self.b + self.H @ w / 2))

    def gradient(self, w: ArrayLike) -> Vector:
        """Return b + Hw."""
        return self.b + self.H @ np.asarray(w, dtype=float)

    def stationary_point(self) -> Vector:
        """Return the one point where the gradient vanishes, −H⁻¹b."""
        if np.linalg.matrix_rank(_balanced(self.H)) < len(self.H):
            raise ValueError(
                "H is singular, so f has either no stationary point or a line of them."
            )
        return np.linalg.solve(self.H, -self.b) + 0.0
