"""The weights that minimise the mean squared error, by the quickest route that is accurate.

Features are centred and scaled to length 1, so neither their units nor their origins matter. If
X'X is then well conditioned, the normal equations are solved. Otherwise X itself is factorised.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from coursekit.arrays import Matrix, Vector, as_data
from coursekit.gram import centred_gram, rough_mean, shifted_blocks

EPSILON = float(np.finfo(float).eps)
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
    with np.errstate(all="ignore"):  # Squares may overflow or vanish, and then we avoid them.
        solution = by_normal_equations(X, y, fit_intercept) or by_factorising(X, y, fit_intercept)
    if not np.isfinite(solution.w).all():
        raise ValueError("The weights are too large for floating point. Rescale X or y.")
    return solution


def by_normal_equations(X: Matrix, y: Vector, fit_intercept: bool) -> Solution | None:
    """Solve X'Xw = X'y on standardised features, or return None if that would lose digits."""
    N, d = X.shape
    if d + fit_intercept > N:
        return None
    XX, Xy, yy, x_mean, y_mean = centred_gram(X, y, fit_intercept)
    length = np.sqrt(XX.diagonal())
    if not (length.min() > 1e-140 and length.max() < 1e140 and 1e-280 < yy < 1e280):
        return None
    factor, condition = _cholesky(XX / length / length[:, None])
    if not _is_safe(condition, _rounding(N, x_mean, length)):
        return None
    w = lapack.dpotrs(factor, Xy / length)[0] / length
    if condition > NO_CORRECTION:  # Fit the residuals, to win back what rounding took.
        blocks = shifted_blocks(X, y, np.append(x_mean, y_mean))
        weights = np.concatenate([[0], w, [-1]])
        Xr = np.sum([(block @ weights) @ block for block in blocks], axis=0)[1:-1]
        w -= lapack.dpotrs(factor, Xr / length)[0] / length
    return Solution(np.concatenate([[y_mean - x_mean @ w], w]), d, [])


def by_factorising(X: Matrix, y: Vector, fit_intercept: bool) -> Solution:
    """Solve the problem by orthogonal factors, which never square the condition number."""
    N, d = X.shape
    table, mean = _reduced(X, y, fit_intercept)
    length = np.hypot.reduce(table[:, :d], axis=0)
    rounding = _rounding(N, mean[:d], length)
    constant = ~(rounding < 1)
    length[constant], rounding[constant] = np.inf, 0
    table[:, :d] /= length
    slopes, rank, dependent = _shortest(table[:, :d], table[:, d], rounding)
    w = slopes / length + 0.0
    return Solution(np.concatenate([[mean[d] - mean[:d] @ w], w]), rank, dependent)


def _reduced(X: Matrix, y: Vector, fit_intercept: bool) -> tuple[Matrix, Vector]:
    """Return the centred (X, y) rotated into at most d + 1 rows, and the means.

    A rotation keeps lengths, so every w has the same summed error on these rows as on all N.
    """
    shift = rough_mean(X, y) if fit_intercept else np.zeros(X.shape[1] + 1)
    width = len(shift) + fit_intercept
    R = np.empty((0, width))
    for block in shifted_blocks(X, y, shift):
        stack = np.empty((len(R) + len(block), width), order="F")
        stack[: len(R)], stack[len(R) :] = R, block[:, -width:]
        R = lapack.dgeqrt(min(16, *stack.shape), stack, overwrite_a=True)[0][:width]
        R[np.tri(*R.shape, -1, dtype=bool)] = 0  # LAPACK keeps Q there.
    # With the ones as its first column, the factorisation finishes the centring.
    return (R[1:, 1:], shift + R[0, 1:] / R[0, 0]) if fit_intercept else (R, shift)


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


def _is_safe(condition: float, rounding: Vector) -> bool:
    """Say whether a Gram matrix is far from singular, even allowing for the data's rounding."""
    return bool(condition < WORST_CONDITION and condition * (rounding @ rounding) < 0.01)
