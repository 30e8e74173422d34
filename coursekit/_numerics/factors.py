"""The three factorisations behind every linear fit: Cholesky, QR, and the SVD that finds a rank.

Each loads scipy only when it runs, so that the exercises can be imported with numpy alone.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from coursekit._checks.arrays import EPSILON, Matrix, Vector

ROUNDING = 1e-14  # A result this small beside its ingredients may be nothing but rounding error.
SIMILAR_SIZES = 1e3  # The usual SVD loses as many digits as the columns' lengths differ by.


def cholesky(G: Matrix, worst: float = 1e8) -> Matrix | None:
    """Return the upper triangular R with R'R = G, or None if too few digits would be right.

    That is so if G, scaled to a unit diagonal, has a condition number above `worst`, or if its
    entries are close to overflow or underflow.
    """
    from scipy.linalg import lapack

    if not 1e-280 < G.diagonal().min() <= G.diagonal().max() < 1e280:
        return None
    length = np.sqrt(G.diagonal())
    scaled = G / length / length[:, None]
    try:  # numpy formed G, and scipy's own threads would have to compete with numpy's.
        R = np.linalg.cholesky(scaled).T
    except np.linalg.LinAlgError:
        return None
    return R * length if lapack.dpocon(R, np.linalg.norm(scaled, 1))[0] * worst > 1 else None


def substitute(R: Matrix, b: Vector) -> Vector:
    """Solve R'Rw = b by substituting forwards and then backwards."""
    from scipy.linalg import lapack

    return lapack.dpotrs(R, b)[0]


def triangle(blocks: Iterable[Matrix]) -> Matrix:
    """Return R with R'R = Z'Z, where Z stacks the blocks, by QR and so without forming Z'Z.

    R is upper triangular, and square unless Z has fewer rows than columns.
    """
    from scipy.linalg import lapack

    R = None
    for block in blocks:
        stack = np.array(block, order="F") if R is None else np.vstack([R, block])
        k = min(stack.shape)
        R = lapack.dgeqrt(min(16, k), stack, overwrite_a=True)[0][:k]
        R[:, :k] = np.triu(R[:, :k])
    return np.ascontiguousarray(R) if len(stack) > k else np.asarray(R)


class Directions(NamedTuple):
    """A = U diag(s) V', of rank len(s). The `dependent` columns of A are in a linear relation."""

    U: Matrix
    s: Vector
    V: Matrix
    dependent: list[int]


def directions(A: Matrix, rounding: Vector | float = 0) -> Directions:
    """Return the SVD of A, less the directions in which A varies by no more than rounding error.

    `rounding` is the length of the error that each column of A already holds.
    """
    lengths = column_lengths(A)
    shortest = lengths[lengths > 0].min(initial=np.inf)
    if lengths.max() <= SIMILAR_SIZES * shortest:
        U, s, rows = np.linalg.svd(A, full_matrices=False)
        V, blur = rows.T, 8 * EPSILON * s.max(initial=0)
    else:
        U, s, V = _jacobi_svd(A) if len(A) >= A.shape[1] else _jacobi_svd(A.T)[::-1]
        blur = ROUNDING * np.maximum(lengths @ np.abs(V), shortest)
    V[lengths == 0] = 0
    kept = s > blur + np.sqrt(np.einsum("jk,jk,j->k", V, V, np.full(len(V), rounding) ** 2))
    if not kept.all():
        U, V = U[:, kept], V[:, kept]
    # A column is in a relation if its axis sticks out of the span of V by more than V's own error.
    outside = (1 - np.einsum("jk,jk->j", V, V)) * (kept.sum() < len(V))
    doubt = 1e-12 + min(s[~kept].max(initial=0) / s[kept].min(initial=np.inf), 1) ** 2
    dependent = np.flatnonzero(outside > min(doubt, outside.max() / 100))
    return Directions(U, s[kept], V, dependent.tolist())


def column_lengths(A: Matrix) -> Vector:
    """Return the length of each column, even where its square would overflow or vanish."""
    with np.errstate(all="ignore"):
        length = np.sqrt(np.einsum("ij,ij->j", A, A))
        extreme = (length < 1e-140) | (length > 1e140)
        length[extreme] = np.hypot.reduce(A[:, extreme], axis=0, initial=0)
    return length


def _jacobi_svd(A: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """Decompose a tall matrix by a slower method, which no scaling of rows or columns upsets."""
    from scipy.linalg import lapack

    s, U, V, scale, _, failed = lapack.dgejsv(A, joba=2, jobu=0, jobv=0)
    if failed:
        raise np.linalg.LinAlgError("The SVD did not converge. Standardise the features.")
    return U, s * (scale[0] / scale[1]), V
