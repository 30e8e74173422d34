"""The linear algebra of the lasso's path. g is the gradient of ½‖Aw − z‖²."""

import warnings

import numpy as np
from scipy.linalg import blas, qr_delete, qr_insert

from coursekit._checks.arrays import EPSILON, Matrix, Vector
from coursekit._numerics.factors import ROUNDING

TOLERANCE = 1e-8  # on the optimality conditions, as a share of the most that each g_j could be


class ActiveSet:
    """The columns whose weights are not 0, their signs s, and their factorisation QR.

    Their weights solve R'(Q'z − Rw) = λs, that is, Rw = Q'z − λt with R't = s.
    """

    def __init__(self, A: Matrix, z: Vector) -> None:
        self.A, self.z = A, z
        self.columns, self.signs = np.zeros(0, dtype=int), np.zeros(A.shape[1])
        self.Q, self.R = np.eye(len(A), order="F"), np.zeros((len(A), 0), order="F")
        self.noise = ROUNDING * np.linalg.norm(A, axis=0) * np.linalg.norm(z)
        self._refresh()

    def weights(self, lam: float) -> Vector:
        """Return all the weights, at a λ on the present piece of the path."""
        w = np.zeros(len(self.signs))
        w[self.columns] = self._solve(self.Qz[: len(self.t)] - lam * self.t)
        return w

    def next_bend(self, lam: float) -> tuple[float, int, float]:
        """Return where, from `lam` down, a w_j reaches 0 or a g_j reaches ±λ; j; and its sign."""
        k, s = len(self.t), self.signs[self.columns]
        # Along the piece, the active weights are u − λv and the gradient is −(p + λq).
        u, v = self._solve(self.Qz[:k]), self._solve(self.t)
        p, q = self.Q[:, k:] @ self.Qz[k:] @ self.A, self.Q[:, :k] @ self.t @ self.A
        # Only what would be wrong at λ = 0 goes wrong on the way there. A column that depends on
        # the active ones has p = 0, so it never enters and R stays invertible.
        direction = np.sign(p) * (np.abs(p) > self.noise)
        excess, rate = direction * p, 1 - direction * q
        excess[self.columns], rate[self.columns] = -s * u, -s * v
        ends = np.divide(excess, rate, out=np.where(excess > 0, lam, 0), where=rate > 0)
        np.minimum(ends, lam, out=ends)
        # Ties go to the first column, a rule under which they cannot cycle.
        j = int((ends >= max(ends.max(), 0) * (1 - ROUNDING)).argmax())
        return ends[j], j, direction[j]

    def add(self, j: int, sign: float) -> None:
        """Let the weight of column j move away from 0, with this sign."""
        place, column = len(self.columns), self.A[:, j].copy()
        self.Q, self.R = qr_insert(
            self.Q, self.R, column, place, "col", overwrite_qru=True, check_finite=False
        )
        self.columns, self.signs[j] = np.concatenate([self.columns, [j]]), sign
        self._refresh()

    def drop(self, j: int) -> None:
        """Hold the weight of column j at 0."""
        place = int((self.columns == j).argmax())
        self.Q, self.R = qr_delete(
            self.Q, self.R, place, 1, "col", overwrite_qr=True, check_finite=False
        )
        self.columns, self.signs[j] = self.columns[self.columns != j], 0
        self._refresh()

    def _refresh(self) -> None:
        self.Qz, self.triangle = self.z @ self.Q, np.asfortranarray(self.R[: len(self.columns)])
        self.t = self._solve(self.signs[self.columns], transposed=True)

    def _solve(self, b: Vector, transposed: bool = False) -> Vector:
        return blas.dtrsv(self.triangle, b, trans=transposed) if len(b) else b


def warn_unless_optimal(A: Matrix, z: Vector, lams: Vector, slopes: Matrix) -> None:
    """Warn the caller of the fit if some row of `slopes` misses the optimality conditions."""
    g, lam, lengths = (slopes @ A.T - z) @ A, lams[:, None], np.linalg.norm(A, axis=0)
    errors = np.where(slopes == 0, np.abs(g) - lam, np.abs(g + lam * np.sign(slopes)))
    # The weights are themselves rounded, which leaves the gradient uncertain by this much.
    doubt = EPSILON * np.outer(np.abs(slopes) @ lengths, lengths)
    missed = ~(errors + doubt <= TOLERANCE * np.linalg.norm(z) * lengths).all(axis=1)
    if missed.any():
        warnings.warn(
            f"For λ up to {lams[missed].max():.3g}, rounding keeps the lasso from meeting its "
            "optimality conditions, because the features are nearly dependent. Use a "
            "larger λ or fewer features.",
            RuntimeWarning,
            stacklevel=6,
        )
