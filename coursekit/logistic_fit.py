"""The weights that minimise cross-entropy, by Newton's method, for features in any units.

On separable classes every Newton step raises some margin by 1 or more, however small the gradient
has become. So the fit ends only when a step hardly changes the scores, which proves a minimum.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_data
from coursekit._checks.settings import as_flag, as_penalty
from coursekit._numerics.bases import recast
from coursekit._numerics.factors import cholesky
from coursekit._numerics.gram import weighted_gram
from coursekit._numerics.separation import is_separable
from coursekit.least_squares import Solution
from coursekit.logistic import sigmoid, signs, softplus
from coursekit.newton import newton_step

STRIDE = 8  # A tall problem is first solved roughly, on every eighth row.
_SEPARABLE = (
    "The classes are linearly separable: some boundary has no sample on its wrong side. "
    "The loss then falls for ever as the weights grow, so no finite optimum exists. "
    "Use a penalty λ > 0, such as lam=0.01."
)


class SeparableError(ValueError):
    """The loss keeps falling as the weights grow, so that no weights are best."""


def fit_logistic(X: ArrayLike, y: ArrayLike, lam: float = 0, fit_intercept: bool = True) -> Vector:
    """Return the w that minimises the mean cross-entropy plus λ Σ w_j², for labels 0 and 1.

    X has no column of ones. The intercept w0 comes first, is not penalised, and is 0 unless it is
    fitted. If many weights tie, the result has the shortest slopes on standardised features.

    >>> fit_logistic([[0], [1], [2], [3], [4], [5]], [0, 0, 1, 0, 1, 1]).round(4)
    array([-3.0351,  1.214 ])
    """
    return solve(*as_data(X, y), lam, fit_intercept).w


def solve(X: Matrix, y: Vector, lam: float, fit_intercept: bool) -> Solution:
    """Solve the problem for arrays that have been checked."""
    problem = _Problem(X, signs(y), as_penalty(lam), as_flag(fit_intercept, "fit_intercept"))
    if y.min() == y.max():
        raise ValueError("y holds one class only. A classifier needs samples of at least two.")
    separable = cache(lambda: lam == 0 and is_separable(X, y, problem.intercept))
    with np.errstate(all="ignore"):  # Overflow spoils the Hessian, and is dealt with then.
        if X.shape[1] <= len(X) and (w := _minimise(problem, separable, 1e8)) is not None:
            return Solution(w, X.shape[1], [])
        # A rotation leaves Σ w_j² as it is. A change of units does not, so only λ = 0 allows one.
        features, T, origin, dependent = recast(X, problem.intercept, rescaled=lam == 0)
        if (v := _minimise(replace(problem, X=features), separable, 1e14)) is not None:
            slopes = T @ v[1:]
            w = np.append(v[0] - origin @ slopes, slopes)
            return Solution(w, X.shape[1] if lam else T.shape[1], dependent)
    if separable():
        raise SeparableError(_SEPARABLE)
    raise SeparableError(
        f"The classes are separable, or so nearly that with λ = {lam:g} rounding error would "
        "decide the weights. Standardise the features and use a larger λ > 0, such as lam=0.01."
    )


class _Point(NamedTuple):
    w: Vector
    scores: Vector
    loss: float


@dataclass
class _Problem:
    """The formulas of `logistic`, for an X with no column of ones. s holds the signs 2y − 1."""

    X: Matrix
    s: Vector
    lam: float
    intercept: bool

    def at(self, w: Vector, scores: Vector) -> _Point:
        return _Point(w, scores, softplus(-self.s * scores).mean() + self.lam * w[1:] @ w[1:])

    def hessian(self, at: _Point) -> Matrix:
        variances = sigmoid(at.scores) * sigmoid(-at.scores) / len(self.s)
        H = np.diag(np.full(len(at.w), 2 * self.lam))
        H[1:, 1:] += weighted_gram(self.X, np.sqrt(variances))
        H[0, 1:] = H[1:, 0] = variances @ self.X * self.intercept
        H[0, 0] = variances.sum()
        return H

    def step(self, at: _Point, H: Matrix) -> _Point:
        """Return the point that `newton_step` leads to."""
        r = -self.s * sigmoid(-self.s * at.scores) / len(self.s)
        g = np.append(r.sum() * self.intercept, r @ self.X + 2 * self.lam * at.w[1:])
        unit = H.diagonal() ** -0.5  # In these units every weight has the same curvature.

        @lru_cache(1)  # The point that is accepted has just been tried.
        def moved(*u: float) -> _Point:
            step = unit * u
            return self.at(at.w + step, at.scores + (self.X @ step[1:] + step[0]))

        scaled = unit * H * unit[:, None]
        return moved(*newton_step(lambda u: moved(*u).loss, 0 * g, at.loss, unit * g, scaled))


def _minimise(
    problem: _Problem, separable: Callable[[], bool], worst: float, tol: float = 1e-6
) -> Vector | None:
    """Step until the scores move by `tol` at most. Give up on a condition number above `worst`."""
    N, d = problem.X.shape
    w, H = _start(problem, worst)
    at, previous = problem.at(w, w[0] + problem.X @ w[1:]), np.inf
    for k in range(500):
        fresh = H is None
        H = problem.hessian(at) if H is None else H
        if fresh and cholesky(H, worst) is None:
            break
        before, at = at.scores, problem.step(at, H)
        if (problem.lam == 0 and (problem.s * at.scores).min() > 1e-6) or (k == 25 and separable()):
            raise SeparableError(_SEPARABLE)
        size = (np.abs(at.scores - before) / (1 + np.abs(at.scores))).max()
        if size <= tol:  # The error that is left is far smaller than this last step.
            return at.w
        # On large data a Hessian is dear, so the last one serves while the steps shrink fast.
        if N * d * d < 1e7 or size > (0.1 if fresh else previous / 100):
            H = None
        previous = size
    return None


def _start(problem: _Problem, worst: float) -> tuple[Vector, Matrix | None]:
    """Return rough weights and their Hessian from a sample of a tall problem, or 0 and None."""
    N, d = problem.X.shape
    if STRIDE * max(500, 100 * d) < N:
        sample = replace(problem, X=problem.X[::STRIDE].copy(), s=problem.s[::STRIDE].copy())
        with suppress(SeparableError):
            if (w := _minimise(sample, lambda: True, worst, tol=0.3)) is not None:
                return w, sample.hessian(sample.at(w, w[0] + sample.X @ w[1:]))
    return np.zeros(d + 1), None
