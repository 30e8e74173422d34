"""Ridge regression: mean squared error plus λ Σ w_j², with the intercept left free."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from coursekit._checks.arrays import Matrix, Vector, as_data
from coursekit._numerics.condensed import ROUNDING, safe_cholesky
from coursekit.penalised import as_penalties, penalised_path

SIMILAR_SIZES = 1e3  # The usual SVD loses as many digits as the columns' lengths differ by.


def ridge_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike, fit_intercept: bool = True) -> Matrix:
    """Return one row of weights for each λ, intercept first. X has no column of ones.

    Each row is (X'X + NλD)⁻¹X'y for the design matrix, with D = diag(0, 1, …, 1).

    >>> ridge_path([[0], [1], [2], [3]], [1, 3, 4, 8], [0, 0.5]).round(3)
    array([[0.7  , 2.2  ],
           [1.643, 1.571]])
    """
    return penalised_path(ridge_slopes, *as_data(X, y), as_penalties(lams), fit_intercept)


def ridge_slopes(A: Matrix, z: Vector, lams: Vector) -> Matrix:
    """Return, for each λ > 0, the w that minimises ½‖Aw − z‖² + λ Σ w_j²."""
    if len(lams) == 1 and (w := _by_normal_equations(A, z, lams[0])) is not None:
        return w[None]
    return shrink(A, z, lams)


def shrink(A: Matrix, z: Vector, lams: Vector) -> Matrix:
    """Return the ridge slopes for every λ from one decomposition A = U diag(s) V'."""
    U, s, V = singular_directions(A)
    curvatures = s**2
    unpenalised = (z @ U) / s
    kept = curvatures / (curvatures + 2 * lams[:, None])
    return (kept * unpenalised) @ V.T


def singular_directions(A: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """Return U, s and V, without the directions in which A is 0 up to rounding."""
    lengths = np.linalg.norm(A, axis=0)
    if lengths.max() <= SIMILAR_SIZES * lengths[lengths > 0].min(initial=np.inf):
        U, s, rows = np.linalg.svd(A, full_matrices=False)
        V = rows.T
    elif len(A) >= A.shape[1]:
        U, s, V = _jacobi_svd(A)
    else:
        V, s, U = _jacobi_svd(A.T)
    V[lengths == 0] = 0
    real = s > ROUNDING * np.maximum(lengths @ np.abs(V), lengths[lengths > 0].min(initial=np.inf))
    return U[:, real], s[real], V[:, real]


def _jacobi_svd(A: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """Decompose a tall matrix by a slower method, which no scaling of rows or columns upsets."""
    s, U, V, scale, _, failed = lapack.dgejsv(A, joba=2, jobu=0, jobv=0)
    if failed:
        raise np.linalg.LinAlgError("The SVD did not converge. Standardise the features.")
    return U, s * (scale[0] / scale[1]), V


def _by_normal_equations(A: Matrix, z: Vector, lam: float) -> Vector | None:
    """Solve (A'A + 2λI)w = A'z, or return None if that would lose digits."""
    wide = len(A) < A.shape[1]  # Then w = A'(AA' + 2λI)⁻¹z, which is a smaller system.
    gram = A @ A.T if wide else A.T @ A
    R = safe_cholesky(gram + 2 * lam * np.eye(len(gram)))
    if R is None:
        return None
    return lapack.dpotrs(R, z)[0] @ A if wide else lapack.dpotrs(R, z @ A)[0]
