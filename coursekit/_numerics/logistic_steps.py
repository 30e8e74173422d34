"""Newton's method specialised to cross-entropy, with short cuts for many samples or features.

Z is a design matrix, s holds the signs 2y − 1, and weight j is charged `penalty[j]` times w_j².
Progress is measured by the change in the scores, which does not depend on the features' units.

On separable classes every Newton step raises some margin by 1 or more, however small the gradient
has become. So, unlike a small gradient, a small step proves that there is a minimum to find.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg import lapack

from coursekit._checks.arrays import Matrix, Vector
from coursekit.logistic import curvature, residuals, sigmoid, softplus

STRIDE = 8  # A large problem is first solved roughly, on every eighth row.


class Outcome(NamedTuple):
    """Where the steps ended, and why. `B` has BB' = H⁻¹ if the run converged with a Hessian."""

    status: Literal["converged", "separated", "stuck"]
    w: Vector
    B: Matrix | None = None


def newton(
    Z: Matrix,
    s: Vector,
    penalty: Vector,
    tol: float = 1e-6,
    max_steps: int = 20,
    worst: float = 1e8,
) -> Outcome:
    """Take Newton steps from 0. Give up on a Hessian whose conditioning is beyond `worst`.

    The last step changes the scores by `tol` at most, and leaves an error near its square.
    """

    def loss(w: Vector, scores: Vector) -> float:
        return softplus(-s * scores).mean() + penalty @ w**2

    w, scores, previous = np.zeros(Z.shape[1]), np.zeros(len(Z)), np.inf
    for _ in range(max_steps):
        B = inverse_root(curvature(Z, scores) + np.diag(2 * penalty), worst)
        if B is None:
            break
        g = residuals(scores, s) @ Z / len(Z) + 2 * penalty * w
        step = -B @ (g @ B)
        change = Z @ step
        size = _relative(change, scores)
        # Small steps shrink quadratically. If they do not, only rounding error is left.
        if size <= tol or previous / 2 < size < 1e-3:
            return Outcome("converged", w + step, B)
        # A step that moves no score by more than 1 is sure to lower the loss.
        if (reach := np.abs(change).max()) > 1:
            ceiling = loss(w, scores) * (1 + 1e-14)
            while 1 < reach < np.inf and loss(w + step, scores + change) > ceiling:
                step, change, reach = step / 2, change / 2, reach / 2
        w, scores, previous = w + step, scores + change, size
        if not penalty.any() and (s * scores).min() > 1e-6:
            return Outcome("separated", w)
    return Outcome("stuck", w)


def from_a_sample(Z: Matrix, s: Vector, penalty: Vector) -> Outcome | None:
    """Solve a large problem without its Hessian, or return None if a sample does not resemble it.

    The sample gives a start and a rough Hessian, which BFGS corrects from successive gradients.
    If the classes overlap in the sample, they overlap in the whole.
    """
    if len(Z) < STRIDE * max(500, 25 * Z.shape[1]):
        return None
    _, w, B = newton(np.ascontiguousarray(Z[::STRIDE]), s[::STRIDE].copy(), penalty, tol=0.2)
    if B is None:
        return None
    inverse = B @ B.T
    scores, g = _sweep(Z, s, penalty, w)
    for _ in range(25):
        step = -inverse @ g
        w, before, g_before = w + step, scores, g
        scores, g = _sweep(Z, s, penalty, w)
        if _relative(scores - before, scores) <= 1e-8:
            return Outcome("converged", w - inverse @ g, B)
        turn = g - g_before
        if not 0 < step @ turn < -4 * (step @ g_before):  # The rough Hessian is far too flat.
            break
        keep = np.eye(len(w)) - np.outer(step, turn) / (step @ turn)
        inverse = keep @ inverse @ keep.T + np.outer(step, step) / (step @ turn)
    return None


def by_conjugate_gradients(Z: Matrix, s: Vector, penalty: Vector) -> Outcome | None:
    """Solve a penalised problem with many features in O(Nd) a step, or return None if it is slow.

    Each direction is the gradient plus some momentum, and a Newton step along it sets the length.
    """
    N, lam = len(Z), penalty.max()
    if lam == 0 or Z.shape[1] < 150:
        return None
    diagonal = np.einsum("ij,ij->j", Z, Z) / (4 * N) + 2 * penalty
    w, scores = np.zeros(Z.shape[1]), np.zeros(N)
    g = residuals(scores, s) @ Z / N
    direction = -g / diagonal
    for _ in range(100):
        change, variances = Z @ direction, sigmoid(scores) * sigmoid(-scores)
        alpha = -(g @ direction) / (variances @ change**2 / N + 2 * penalty @ direction**2)
        w, scores, before = w + alpha * direction, scores + alpha * change, g
        g = residuals(scores, s) @ Z / N + 2 * penalty * w
        # The penalty curves by 2λ, so the slopes are within about ‖g‖/2λ of the best.
        flattest = min(2 * lam, variances.mean())
        if np.linalg.norm(g) < 1e-8 * flattest * np.linalg.norm(w[penalty > 0]):
            return Outcome("converged", w)
        beta = (g - before) @ (g / diagonal) / (before @ (before / diagonal))
        direction = max(beta, 0) * direction - g / diagonal
    return None


def inverse_root(H: Matrix, worst: float) -> Matrix | None:
    """Return B with BB' = H⁻¹, or None if H, scaled to a unit diagonal, is close to singular."""
    if not 1e-290 < H.diagonal().min() <= H.diagonal().max() < np.inf:
        return None
    scale = np.sqrt(H.diagonal())[:, None]
    factor, failed = lapack.dpotrf(H / scale / scale.T)
    if failed:
        return None
    B = lapack.dtrtri(factor)[0]
    return B / scale if np.einsum("jk,jk->j", B, B).max() < worst else None


def _sweep(Z: Matrix, s: Vector, penalty: Vector, w: Vector) -> tuple[Vector, Vector]:
    """Return the scores and the gradient, using each block of rows twice while it is in cache."""
    scores, total = np.empty(len(Z)), np.zeros(len(w))
    for first in range(0, len(Z), 16384):
        rows = slice(first, first + 16384)
        scores[rows] = Z[rows] @ w
        total += residuals(scores[rows], s[rows]) @ Z[rows]
    return scores, total / len(Z) + 2 * penalty * w


def _relative(change: Vector, scores: Vector) -> float:
    return (np.abs(change) / (1 + np.abs(scores))).max()
