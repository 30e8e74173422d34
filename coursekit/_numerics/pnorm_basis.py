"""Orthonormal columns that span the same models as the features.

A p-norm fit depends on the features only through the predictions that they can make. In an
orthonormal basis neither their units nor their correlations can slow a solver or mislead it.
"""

import numpy as np
from scipy import linalg

from coursekit._checks.arrays import EPSILON, Matrix
from coursekit._numerics.gram import row_blocks, triangle


def orthonormal_basis(X: Matrix, fit_intercept: bool) -> tuple[Matrix, Matrix]:
    """Return Q with orthonormal columns, and T such that the weights Tv predict Qv.

    The first row of T is the intercept. A column of X that the others can replace gets a row of
    zeros.
    """
    N, d = X.shape
    Q = np.empty((N, d + 1), order="F")
    Q[:, 0] = float(fit_intercept)
    for rows in row_blocks(N):
        Q[rows, 1:] = X[rows]
    # Dividing by a power of two is exact, and no square can overflow afterwards.
    size = np.ldexp(0.5, np.frexp(np.maximum(Q.max(axis=0), -Q.min(axis=0)))[1])
    Q /= size
    mean = Q[:, 0] @ Q / N
    mean[0] = 0
    Q -= mean
    T = _whitening(Q)
    for rows in row_blocks(N):
        Q[rows, : T.shape[1]] = (T.T @ Q[rows].T).T
    T[0] -= mean @ T
    T[1:] /= size[1:, None]
    return Q[:, : T.shape[1]], T


def _whitening(A: Matrix) -> Matrix:
    """Return T such that AT has orthonormal columns. The entries of A are rounded at about 1."""
    N, d = A.shape
    rounding = 8 * EPSILON * np.sqrt(N * d)
    if d <= N:
        gram = A.T @ A
        lengths = np.sqrt(gram.diagonal())
        kept = np.flatnonzero(lengths > rounding)
        lengths = lengths[kept]
        values, vectors = np.linalg.eigh(gram[np.ix_(kept, kept)] / np.outer(lengths, lengths))
        if (values > 1e-6).all() and (lengths > 1e4 * rounding).all():
            T = np.zeros((d, len(kept)))
            T[kept] = vectors / np.sqrt(values) / lengths[:, None]
            return T
    # The Gram matrix squares the condition number, so it cannot tell what is nearly dependent.
    R, order = linalg.qr(triangle(A[rows] for rows in row_blocks(N)), mode="r", pivoting=True)
    rank = int((np.abs(R.diagonal()) > rounding).sum())
    T = np.zeros((d, rank))
    T[order[:rank]] = linalg.solve_triangular(R[:rank, :rank], np.eye(rank))
    return T
