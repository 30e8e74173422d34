"""The weights that minimise the mean squared error, by the quickest route that is accurate.

Features are centred and scaled to length 1, so neither their units nor their origins matter. If
X'X is then well conditioned, the normal equations are solved. Otherwise X itself is factorised.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from coursekit._checks.arrays import EPSILON, Matrix, Vector, as_data, check_intercept
from coursekit._numerics.gram import centred_gram, rough_mean, shifted_blocks

WORST_CONDITION = 1e8  # Solving with X'X then keeps half the digits; one correction finds the rest.
NO_CORRECTION = 1e3  # Below this condition number there is next to nothing to correct.


class Solution(NamedTuple):
    """A minimiser, intercept first, and the columns whose weights the data do not determine.

    `rank` is the number of independent features, not counting the intercept.
    """

    w: Vector
    rank: int
    dependent: list[int]


def least_squares(X: ArrayLike, y: ArrayLike, fit_intercept: bool = True) -> Vector:
    """Return the w that minimises Σ (w0 + w1 x_i1 + … + wd x_id − y_i)².

    X has no column of ones. The intercept w0 comes first, and is 0 unless it is fitted. If many
    weights tie, the result is the one whose slopes are shortest on standardised features.

    >>> least_squares([[0], [1], [2], [3]], [1, 3, 4, 8]).round(12)
    array([0.7, 2.2])
    """
    return solve(*as_data(X, y), fit_intercept).w


def solve(X: Matrix, y: Vector, fit_intercept: bool = True) -> Solution:
    """Solve the least-squares problem for arrays that have been checked."""
    check_intercept(fit_intercept)
    with np.errstate(all="ignore"):  # Squares may overflow or vanish, and then we avoid them.
        solution = by_normal_equations(X, y, fit_intercept) or by_factorising(X, y, fit_intercept)
    _refuse_overflow(solution.w, "The weights")
    return solution


def by_normal_equations(X: Matrix, y: Vector, fit_intercept: bool) -> Solution | None:
    """Solve X'Xw = X'y on centred, scaled features, or return None if that would lose digits."""
    N, d = X.shape
    if d + fit_intercept > N:
        return None
    XX, Xy, yy, x_mean, y_mean = centred_gram(X, y, fit_intercept)
    length = np.sqrt(XX.diagonal())
    R, condition = _cholesky(XX / length / length[:, None])
    if not (_in_range(length, yy) and _is_safe(condition, _rounding(N, x_mean, length))):
        return None
    w = _substitute(R, Xy / length) / length
    if condition > NO_CORRECTION:  # Fit the residuals, to win back what rounding took.
        w -= _substitute(R, _times_residuals(X, y, w, x_mean, y_mean) / length) / length
    intercept = y_mean - x_mean @ w
    return Solution(np.concatenate([[intercept], w]), rank=d, dependent=[])


def by_factorising(X: Matrix, y: Vector, fit_intercept: bool) -> Solution:
    """Solve any problem, however ill conditioned or wide, and find its dependent columns."""
    N, d = X.shape
    table, mean = (_few_rows if d + fit_intercept > N else _triangle)(X, y, fit_intercept)
    length = _lengths(table[:, :d])
    _refuse_overflow(length, "The features")
    rounding = _rounding(N, mean[:d], length)
    constant = ~(rounding < 1)
    length[constant], rounding[constant] = np.inf, 0
    table[:, :d] /= length
    slopes, rank, dependent = _shortest(table[:, :d], table[:, d], rounding)
    w = slopes / length + 0.0
    return Solution(np.concatenate([[mean[d] - mean[:d] @ w], w]), rank, dependent)


def _triangle(X: Matrix, y: Vector, fit_intercept: bool) -> tuple[Matrix, Vector]:
    """Return the R of a QR factorisation of the centred (X, y), and the means.

    Q keeps lengths, so every w has the same summed error on these d + 1 rows as on all N.
    """
    shift = rough_mean(X, y) if fit_intercept else np.zeros(X.shape[1] + 1)
    width = len(shift) + fit_intercept
    R, panel = np.zeros((width, width), order="F"), min(width, 4 + width // 32)
    for block in shifted_blocks(X, y, shift):
        R = lapack.dtpqrt(0, panel, R, block[:, -width:], overwrite_a=True)[0]
    # With the ones as its first column, the factorisation finishes the centring.
    return (R[1:, 1:], shift + R[0, 1:] / R[0, 0]) if fit_intercept else (R, shift)


def _few_rows(X: Matrix, y: Vector, fit_intercept: bool) -> tuple[Matrix, Vector]:
    """Return the centred (X, y), less the one row that centring makes redundant, and the means."""
    table = np.column_stack([X, y])
    if not fit_intercept:
        return table, np.zeros(table.shape[1])
    first = table[0].copy()
    table -= first
    rest = table.mean(axis=0)
    # This centres the rows and applies the reflection that turns the first of them into zeros.
    table -= rest * (1 - 1 / (1 + len(X) ** 0.5))
    return table[1:], first + rest


def _lengths(A: Matrix) -> Vector:
    """Return the length of each column, even where its square would overflow or vanish."""
    length = np.sqrt(np.einsum("ij,ij->j", A, A))
    extreme = (length < 1e-140) | (length > 1e140)
    length[extreme] = np.hypot.reduce(A[:, extreme], axis=0, initial=0)
    return length


def _shortest(A: Matrix, b: Vector, rounding: Vector) -> tuple[Vector, int, list[int]]:
    """Return the shortest minimiser of ‖Aw − b‖, the rank of A, and its dependent columns."""
    rows, d = A.shape
    if 0 < rows < d:  # The shortest exact fit is a combination of the rows, w = A'(AA')⁻¹b.
        factor, condition = _cholesky(A @ A.T)
        if _is_safe(condition, rounding):
            whiten = lapack.dtrtri(factor)[0].T
            V = whiten @ A
            w = (whiten @ b) @ V
            return w - (whiten @ (A @ w - b)) @ V, rows, _outside(V, 100 * EPSILON * condition)
    U, s, V = np.linalg.svd(A, full_matrices=False)
    # A direction counts only if the data vary along it by more than their own rounding errors.
    floor = np.sqrt(np.einsum("kj,kj,j->k", V, V, rounding**2)) + 8 * EPSILON * s.max(initial=0)
    kept = s > floor
    if kept.sum() == d:  # A is triangular, and substitution is kinder to the small weights.
        return lapack.dtrtrs(A[:d], b[:d])[0], d, []
    doubt = (s[~kept].max(initial=0) / s[kept].min(initial=1)) ** 2
    V = V[kept]
    return ((b @ U)[kept] / s[kept]) @ V, len(V), _outside(V, doubt)


def _outside(V: Matrix, doubt: float) -> list[int]:
    """Return the coordinate axes that stick out of the span of the orthonormal rows of V."""
    missing = 1 - np.einsum("kj,kj->j", V, V)
    return np.flatnonzero(missing > min(1e-12 + doubt, missing.max() / 100)).tolist()


def _rounding(N: int, mean: Vector, length: Vector) -> Vector:
    """Return the share of each centred column that may be rounding, in the data or our sums."""
    return 2 * EPSILON * N**0.5 * (1 + np.abs(mean) / length)


def _cholesky(G: Matrix) -> tuple[Matrix, float]:
    """Return the triangular R with R'R = G, and an estimate of the condition number of G."""
    factor, failed = lapack.dpotrf(G)
    reciprocal = 0 if failed else lapack.dpocon(factor, lapack.dlange("1", G.T))[0]
    return factor, 1 / reciprocal if reciprocal > 0 else np.inf


def _substitute(R: Matrix, b: Vector) -> Vector:
    """Solve R'Rw = b by substituting forwards and then backwards."""
    return lapack.dpotrs(R, b)[0]


def _times_residuals(X: Matrix, y: Vector, w: Vector, x_mean: Vector, y_mean: float) -> Vector:
    """Return X'(Xw − y) for the centred data."""
    weights = np.concatenate([[0], w, [-1]])
    blocks = shifted_blocks(X, y, np.append(x_mean, y_mean))
    return np.sum([(block @ weights) @ block for block in blocks], axis=0)[1:-1]


def _refuse_overflow(values: Vector, name: str) -> None:
    if not np.isfinite(values).all():
        raise ValueError(f"{name} are too large for floating point. Rescale X or y.")


def _in_range(length: Vector, yy: float) -> bool:
    """Say whether the sums of squares are clear of overflow and underflow."""
    return bool(length.min() > 1e-140 and length.max() < 1e140 and 1e-280 < yy < 1e280)


def _is_safe(condition: float, rounding: Vector) -> bool:
    """Say whether a Gram matrix is far from singular, even allowing for the data's rounding."""
    return bool(condition < WORST_CONDITION and condition * (rounding @ rounding) < 0.01)
