"""The lasso: mean squared error plus λ Σ|w_j|, solved exactly for all λ at once.

At the minimum, the pull c_j = −∂E/∂w_j on each weight equals λ sign(w_j) if w_j ≠ 0, and is at
most λ in size if w_j = 0. While the signs stay the same, these conditions are linear in λ. So the
path of the weights is made of straight pieces, which we follow from large λ down to small.
"""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas, qr_delete, qr_insert

from coursekit._checks.arrays import EPSILON, Matrix, Vector, as_data
from coursekit._checks.settings import as_penalties
from coursekit._numerics.condensed import condense
from coursekit._numerics.factors import ROUNDING
from coursekit.ridge import penalised_path

TOLERANCE = 1e-8  # on the optimality conditions, as a share of the most that each pull could be


def lasso_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike, fit_intercept: bool = True) -> Matrix:
    """Return one row of weights for each λ, intercept first. X has no column of ones.

    A weight that the lasso switches off is exactly 0. If the features are so nearly dependent that
    rounding spoils the optimality conditions, a `RuntimeWarning` says for which λ.

    >>> lasso_path([[0], [1], [2], [3]], [1, 3, 4, 8], [1, 3, 6]).round(3)
    array([[1.3, 1.8],
           [2.5, 1. ],
           [4. , 0. ]])
    """
    return penalised_path(verified_slopes, *as_data(X, y), as_penalties(lams), fit_intercept)


def lam_max(X: ArrayLike, y: ArrayLike, fit_intercept: bool = True) -> float:
    """Return the smallest λ at which every slope is 0, which is the strongest pull there.

    >>> round(lam_max([[0], [1], [2], [3]], [1, 3, 4, 8]), 6)
    5.5
    """
    A, z, *_ = condense(*as_data(X, y)).centred(fit_intercept)
    return float(np.abs(z @ A).max())


def lasso_slopes(A: Matrix, z: Vector, lams: Vector) -> Matrix:
    """Return, for each λ > 0, the w that minimises ½‖Aw − z‖² + λ Σ|w_j|."""
    knots, weights = bends(A, z, lams.min())
    slopes = np.column_stack([np.interp(lams, knots[::-1], w[::-1]) for w in weights.T])
    # At a bend, or after a tie, an active weight may be 0 up to rounding.
    slopes[np.abs(slopes) * np.linalg.norm(A, axis=0) <= ROUNDING * np.linalg.norm(z)] = 0
    return slopes


def bends(A: Matrix, z: Vector, lowest: float) -> tuple[Vector, Matrix]:
    """Follow the path down to λ = `lowest`, and return λ and the weights at each bend."""
    active, lam, lams, weights = ActiveSet(A, z), np.inf, [], []
    # A path has about one bend a column. The limit only keeps rounding from causing a cycle.
    for _ in range(200 * min(A.shape) + 200):
        lam, column, sign = active.next_bend(lam)
        # At a bend, the weights come from the set without that column, so its 0 is exact.
        leaves = lam > lowest and active.signs[column] != 0
        if leaves:
            active.drop(column)
        lams.append(max(lam, lowest))
        weights.append(active.weights(lams[-1]))
        if lam <= lowest:
            break
        if not leaves:
            active.add(column, sign)
    return np.array(lams), np.array(weights)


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
        """Return where, from `lam` down, a weight reaches 0 or a pull ±λ; its column; the sign."""
        k, s = len(self.t), self.signs[self.columns]
        # Along the piece, the active weights are u − λv and the pulls are p + λq.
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


def verified_slopes(A: Matrix, z: Vector, lams: Vector) -> Matrix:
    """Return `lasso_slopes`, with a warning if they miss the optimality conditions."""
    slopes, lengths = lasso_slopes(A, z, lams), np.linalg.norm(A, axis=0)
    pulls, lam = (z - slopes @ A.T) @ A, lams[:, None]
    errors = np.where(slopes == 0, np.abs(pulls) - lam, np.abs(pulls - lam * np.sign(slopes)))
    # The weights are themselves rounded, which leaves the pulls uncertain by this much.
    doubt = EPSILON * np.outer(np.abs(slopes) @ lengths, lengths)
    missed = ~(errors + doubt <= TOLERANCE * np.linalg.norm(z) * lengths).all(axis=1)
    if missed.any():
        warnings.warn(
            f"For λ up to {lams[missed].max():.3g}, rounding keeps the lasso from meeting its "
            "optimality conditions, because the features are nearly dependent. Use a "
            "larger λ or fewer features.",
            RuntimeWarning,
            stacklevel=5,
        )
    return slopes
