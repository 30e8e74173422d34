"""The weights that minimise cross-entropy, for features in any units."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import qr

from coursekit._checks.arrays import Matrix, Vector, as_data, check_intercept
from coursekit._numerics.gram import row_blocks, triangle
from coursekit._numerics.logistic_steps import (
    Outcome,
    by_conjugate_gradients,
    from_a_sample,
    newton,
)
from coursekit.least_squares import Solution
from coursekit.logistic import check_penalty, signs
from coursekit.separation import is_separable


class SeparableError(ValueError):
    """The loss keeps falling as the weights grow, so that no weights are best."""


def fit_logistic(X: ArrayLike, y: ArrayLike, lam: float = 0, fit_intercept: bool = True) -> Vector:
    """Return the w that minimises the mean cross-entropy plus λ Σ w_j², for labels 0 and 1.

    X has no column of ones. The intercept w0 comes first, is not penalised, and is 0 unless it is
    fitted. If many weights tie, the result has the shortest slopes on features of equal spread.

    >>> fit_logistic([[0], [1], [2], [3], [4], [5]], [0, 0, 1, 0, 1, 1]).round(4)
    array([-3.0351,  1.214 ])
    """
    return solve(*as_data(X, y), lam, fit_intercept).w


def solve(X: Matrix, y: Vector, lam: float, fit_intercept: bool) -> Solution:
    """Solve the problem for arrays that have been checked."""
    check_penalty(lam)
    check_intercept(fit_intercept)
    s, free = signs(y), int(fit_intercept)
    if s.min() == s.max():
        raise ValueError("y holds one class only. A classifier needs samples of at least two.")
    with np.errstate(all="ignore"):  # Overflow leaves the steps stuck, and is dealt with then.
        outcome, centre = _quickly(X, s, lam, free)
        if outcome.status == "stuck":
            return _carefully(X, y, lam, free)
    return Solution(_uncentred(_weights(outcome, lam), centre, free), X.shape[1], [])


def _quickly(X: Matrix, s: Vector, lam: float, free: int) -> tuple[Outcome, Vector]:
    """Try the few steps that most problems need. `free` counts the intercepts, 0 or 1."""
    Z, centre = _design(X, free)
    penalty = _penalty(Z, lam, free)
    outcome = from_a_sample(Z, s, penalty) or by_conjugate_gradients(Z, s, penalty)
    if outcome is None and X.shape[1] > len(X):  # The Hessian would be larger than the data.
        return Outcome("stuck", np.zeros(Z.shape[1])), centre
    return outcome or newton(Z, s, penalty), centre


def _carefully(X: Matrix, y: Vector, lam: float, free: int) -> Solution:
    """Fit features that are dependent or nearly so, or classes that overlap little if at all."""
    origin = _centre(X, free)
    if lam > 0 and X.shape[1] > len(X):  # The best slopes are a combination of the N rows.
        Q, R = qr(np.subtract(X, origin, order="C").T, overwrite_a=True, mode="economic")
        w = solve(R.T, y, lam, bool(free)).w
        w = np.concatenate([w[:free], Q @ w[1:]])
        return Solution(_uncentred(w, origin, free), X.shape[1], [])
    rotated, axes, dependent = _rotated(X - origin, origin, lam, free)
    if rotated.shape[1] + free == 0:
        return Solution(np.zeros(X.shape[1] + 1), 0, dependent)
    outcome, centre = _quickly(rotated, signs(y), lam, free)
    if outcome.status == "stuck" and lam == 0 and is_separable(X, y, bool(free)):
        outcome = Outcome("separated", outcome.w)
    elif outcome.status == "stuck":
        Z, centre = _design(rotated, free)
        outcome = newton(Z, signs(y), _penalty(Z, lam, free), max_steps=500, worst=1e14)
    w = _uncentred(_weights(outcome, lam), centre, free)
    w = np.concatenate([w[:free], axes @ w[1:]])
    return Solution(_uncentred(w, origin, free), rotated.shape[1], dependent)


def _rotated(A: Matrix, origin: Vector, lam: float, free: int) -> tuple[Matrix, Matrix, list[int]]:
    """Return A = X − origin on its principal axes, those axes, and the dependent columns.

    Axes along which the features vary by no more than their rounding errors are left out.
    """
    spread = np.maximum(A.max(axis=0), -A.min(axis=0))
    if not (spread < (1e150 if lam else np.inf)).all():
        raise ValueError("X holds values too large for floating point to square. Rescale it.")
    # A rotation leaves Σ w_j² as it is. A change of units does not, so only λ = 0 allows one.
    unit = np.where((spread > 0) & (lam == 0), spread, 1)
    A /= unit
    V = _principal_axes(A, free)
    A = A @ V
    rounding = ((1e-14 * spread + 1e-15 * np.abs(origin)) * (spread > 0) / unit) @ np.abs(V)
    variation = np.ptp(A, axis=0) if free else np.maximum(A.max(axis=0), -A.min(axis=0))
    kept = variation > rounding + 1e-14 * (lam == 0)
    V = V[:, kept]
    undetermined = (np.einsum("jk,jk->j", V, V) < 1 - 1e-9) & (lam == 0)
    return A.compress(kept, axis=1), V / unit[:, None], np.flatnonzero(undetermined).tolist()


def _principal_axes(A: Matrix, free: int) -> Matrix:
    """Return the right singular vectors of A, less its mean if there is an intercept."""
    order = np.argsort(-np.einsum("ij,ij->j", A, A))  # Largest first keeps small columns accurate.
    mean = A.mean(axis=0) * free
    R = triangle((A[rows] - mean)[:, order] for rows in row_blocks(len(A)))
    return np.linalg.svd(R.T, full_matrices=False)[0][np.argsort(order)]


def _centre(X: Matrix, free: int) -> Vector:
    """Return rough medians. A mean would be dragged away from the rest by one wild value."""
    sample = np.sort(X[:: 1 + len(X) // 100], axis=0)
    return sample[len(sample) // 2] * free


def _design(X: Matrix, free: int) -> tuple[Matrix, Vector]:
    """Return the design matrix, centred if there is an intercept to make up for it."""
    centre = _centre(X, free)
    if not free:
        return X, centre
    Z = np.empty((len(X), X.shape[1] + 1), order="F" if X.flags.f_contiguous else "C")
    Z[:, 0] = 1
    np.subtract(X, centre, out=Z[:, 1:])
    return Z, centre


def _uncentred(w: Vector, centre: Vector, free: int) -> Vector:
    return np.concatenate([[w[0] - centre @ w[1:] if free else 0], w[free:]])


def _penalty(Z: Matrix, lam: float, free: int) -> Vector:
    return np.where(np.arange(Z.shape[1]) < free, 0, float(lam))


def _weights(outcome: Outcome, lam: float) -> Vector:
    if outcome.status == "converged":
        return outcome.w
    if outcome.status == "separated":
        raise SeparableError(
            "The classes are linearly separable: some boundary has no sample on its wrong side. "
            "The loss then falls for ever as the weights grow, so no finite optimum exists. "
            "Use a penalty λ > 0, such as lam=0.01."
        )
    raise SeparableError(
        f"The classes are separable, or so nearly that with λ = {lam:g} rounding error would "
        "decide the weights. Standardise the features and use a larger λ > 0, such as lam=0.01."
    )
