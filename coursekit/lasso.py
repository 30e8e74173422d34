"""The lasso: mean squared error plus λ Σ|w_j|, solved exactly for all λ at once.

At the minimum, the pull c_j = −∂E/∂w_j on each weight equals λ sign(w_j) if w_j ≠ 0, and is at
most λ in size if w_j = 0. While the signs stay the same, these conditions are linear in λ. So the
path of the weights is made of straight pieces, which we follow from large λ down to small.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack, qr_delete, qr_insert

from coursekit.arrays import Matrix, Vector, as_data
from coursekit.condensed import ROUNDING, condense
from coursekit.penalised import as_penalties, penalised_path

TOLERANCE = 1e-8  # on the optimality conditions, as a share of the λ that zeroes every weight


def lasso_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike, fit_intercept: bool = True) -> Matrix:
    """Return one row of weights for each λ, intercept first. X has no column of ones.

    A weight that the lasso switches off is exactly 0. If the features are so nearly dependent that
    rounding spoils the optimality conditions, a `RuntimeWarning` says for which λ.

    >>> lasso_path([[0], [1], [2], [3]], [1, 3, 4, 8], [1, 3, 6]).round(3)
    array([[1.3, 1.8],
           [2.5, 1. ],
           [4. , 0. ]])
    """
    return penalised_path(lasso_slopes, *as_data(X, y), as_penalties(lams), fit_intercept)


def lam_max(X: ArrayLike, y: ArrayLike, fit_intercept: bool = True) -> float:
    """Return the smallest λ at which every slope is 0, which is the strongest pull there.

    >>> round(lam_max([[0], [1], [2], [3]], [1, 3, 4, 8]), 6)
    5.5
    """
    A, z, _ = condense(*as_data(X, y)).centred(fit_intercept)
    return float(np.abs(z @ A).max())


def lasso_slopes(A: Matrix, z: Vector, lams: Vector) -> Matrix:
    """Return, for each λ > 0, the w that minimises ½‖Aw − z‖² + λ Σ|w_j|."""
    slopes, waiting = np.zeros((len(lams), A.shape[1])), np.ones(len(lams), dtype=bool)
    active, lam = ActiveSet(A, z), np.inf
    # A path has about one bend a column. The limit only keeps rounding from causing a cycle.
    for _ in range(200 * min(A.shape) + 200):
        piece = active.piece(lam)
        lam = piece.end
        (here,) = np.nonzero(waiting & (lams >= lam))
        if len(here):
            slopes[here[:, None], active.columns] = active.weights(lams[here])
            waiting[here] = False
            if not waiting.any():
                break
        active.toggle(piece.column, piece.sign)
    _verify(A, z, lams, slopes)
    return slopes


@dataclass(frozen=True)
class Piece:
    """A straight piece of the path ends at λ = `end`, where `column` leaves or takes `sign`."""

    end: float
    column: int
    sign: float


class ActiveSet:
    """The columns whose weights are not 0, their signs s, and their factorisation QR.

    Their weights solve R'(Q'z − Rw) = λs, that is, Rw = Q'z − λt with R't = s.
    """

    def __init__(self, A: Matrix, z: Vector) -> None:
        self.A, self.z = A, z
        self.columns = np.zeros(0, dtype=int)
        self.signs = np.zeros(A.shape[1])
        self.Q, self.R = np.eye(len(A), order="F"), np.zeros((len(A), 0), order="F")
        self.lengths, self.noise = np.linalg.norm(A, axis=0), ROUNDING * np.linalg.norm(z)
        self._refresh()

    def weights(self, lams: Vector) -> Matrix:
        """Return the weights of the active columns, one row for each λ on this piece."""
        targets = self.Qz[: len(self.t), None] - np.outer(self.t, lams)
        w = self._solve(targets).T
        # At the end of a piece, or after a tie, an active weight may be 0 up to rounding.
        effect = w * (self.signs * self.lengths)[self.columns]
        return np.where(effect > self.noise, w, 0)

    def piece(self, lam: float) -> Piece:
        """Find the next bend at or below `lam`: a weight reaches 0, or a pull reaches ±λ."""
        k, s = len(self.t), self.signs[self.columns]
        # Along the piece, the active weights are u − λv and the pulls are p + λq.
        u, v = self._solve(self.Qz[:k]), self._solve(self.t)
        p, q = self.Q[:, k:] @ self.Qz[k:] @ self.A, self.Q[:, :k] @ self.t @ self.A
        # Only what would be wrong at λ = 0 goes wrong on the way there. A column that depends on
        # the active ones has p = 0, so it never enters and R stays invertible.
        excess, rate = np.abs(p), 1 - np.sign(p) * q
        excess[excess <= self.noise * self.lengths] = 0
        excess[self.columns], rate[self.columns] = np.maximum(-s * u, 0), -s * v
        ends = np.where(excess > 0, np.inf, 0)
        np.divide(excess, rate, out=ends, where=rate > 0)
        # Ties go to the first column, a rule under which they cannot cycle.
        j = int(np.argmax(ends >= min(ends.max(), lam) * (1 - ROUNDING)))
        return Piece(min(ends[j], lam) * (1 - ROUNDING), j, np.sign(p[j]))

    def toggle(self, j: int, sign: float) -> None:
        """Drop column j if it is active, and otherwise add it with `sign`."""
        if self.signs[j]:
            place = int(np.argmax(self.columns == j))
            self.Q, self.R = qr_delete(self.Q, self.R, place, 1, "col", True, False)
            self.columns, self.signs[j] = np.delete(self.columns, place), 0
        else:
            place, column = len(self.columns), self.A[:, j]
            self.Q, self.R = qr_insert(self.Q, self.R, column, place, "col", check_finite=False)
            self.columns, self.signs[j] = np.append(self.columns, j), sign
        self._refresh()

    def _refresh(self) -> None:
        self.Qz = self.z @ self.Q
        self.t = self._solve(self.signs[self.columns], transposed=True)

    def _solve(self, b: Matrix, transposed: bool = False) -> Matrix:
        return lapack.dtrtrs(self.R[: len(b)], b, trans=transposed)[0] if len(b) else b


def _verify(A: Matrix, z: Vector, lams: Vector, slopes: Matrix) -> None:
    pulls, lam = (z - slopes @ A.T) @ A, lams[:, None]
    errors = np.where(slopes == 0, np.abs(pulls) - lam, np.abs(pulls - lam * np.sign(slopes)))
    # The weights are themselves rounded, which leaves the pulls uncertain by this much.
    lengths = np.linalg.norm(A, axis=0)
    doubt = np.finfo(float).eps * (np.abs(slopes) @ lengths) * lengths.max()
    missed = ~(errors.max(axis=1) + doubt <= TOLERANCE * np.abs(z @ A).max())
    if missed.any():
        warnings.warn(
            f"For λ up to {lams[missed].max():.3g}, rounding keeps the lasso from meeting its "
            "optimality conditions, because the features are nearly dependent or of very "
            "different sizes. Use a larger λ, fewer features or standardised ones.",
            RuntimeWarning,
            stacklevel=5,
        )
