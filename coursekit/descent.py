"""Gradient descent, with a constant, scheduled or exact step, and momentum."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Gradient, Matrix, Objective, Vector, as_gradient, as_vector
from coursekit.quadratics import as_symmetric
from coursekit.trace import Recorder, Trace

StepRule: TypeAlias = Callable[[int, Vector], float]
"""Gives the learning rate for update k = 0, 1, … from k and the gradient."""


def gradient_descent(
    f: Objective,
    grad: Gradient,
    w0: ArrayLike,
    learning_rate: float | StepRule,
    tol: float = 1e-8,
    max_steps: int = 1000,
    momentum: float = 0.0,
) -> Trace:
    """Minimise f by repeating w ← w − α ∇f(w) until ‖∇f(w)‖ ≤ tol.

    `learning_rate` is a number α, or a function of the step number and the gradient, such as
    `decay` and `line_search` return. With `momentum` β, each update also repeats β times the one
    before. A run that blows up ends with the status "diverged".

    >>> trace = gradient_descent(lambda w: w @ w, lambda w: 2 * w, [4.0], 0.25)
    >>> trace.status, trace.path[:3, 0]
    ('converged', array([4., 2., 1.]))
    """
    check_count(max_steps, "max_steps")
    if not 0 <= momentum < 1:
        raise ValueError(f"momentum must be at least 0 and below 1, not {momentum}. Try 0.9.")
    w, rate = as_vector(w0, "w0"), step_rule(learning_rate)
    with np.errstate(all="ignore"):  # Overflow is reported once, as the status.
        return descend(guarded(f), guarded_gradient(grad), w, rate, tol, max_steps, momentum)


def descend(
    f: Objective,
    grad: Callable[[Vector], Vector],
    w: Vector,
    rate: StepRule,
    tol: float,
    max_steps: int,
    momentum: float,
) -> Trace:
    """Run the loop of `gradient_descent`, once its arguments are checked."""
    record = Recorder(tol)
    update = np.zeros_like(w)
    for k in range(max_steps + 1):
        g = grad(w)
        if record.finished(k, w, f(w), g) or k == max_steps:
            break
        update = momentum * update - rate(k, g) * g
        w = w + update
    return record.trace()


def exact_step(gradient: Vector, hessian: Matrix) -> float:
    """Return the learning rate that minimises a quadratic along its gradient g: g'g / g'Hg.

    >>> exact_step(np.array([1.0, 0.0]), np.diag([4.0, 1.0]))
    0.25
    """
    curvature = gradient @ hessian @ gradient
    if curvature <= 0:
        raise ValueError("f does not curve upwards along the gradient, so no step is best.")
    return float(gradient @ gradient / curvature)


def line_search(hessian: ArrayLike) -> StepRule:
    """Return the rule that takes the `exact_step` on a quadratic with this Hessian."""
    H = as_symmetric(hessian, "hessian")
    # The step depends only on the direction of g, and a tiny g would underflow when squared.
    return lambda k, g: exact_step(g / np.abs(g).max(), H)


def decay(first: float, halved_after: float) -> StepRule:
    """Return the schedule α_k = first / (1 + k / halved_after).

    >>> decay(0.1, halved_after=50)(150, np.zeros(2))
    0.025
    """
    if not halved_after > 0:
        raise ValueError(f"halved_after must be a positive number of steps, not {halved_after}.")
    return lambda k, g: first / (1 + k / halved_after)


def step_rule(learning_rate: float | StepRule) -> StepRule:
    """Return `learning_rate` as a rule that refuses to step backwards or stand still."""
    if callable(learning_rate):
        return lambda k, g: _positive(learning_rate(k, g))
    alpha = _positive(learning_rate)
    return lambda k, g: alpha


def _positive(alpha: Any) -> float:
    if not (isinstance(alpha, Real) and 0 < float(alpha) < math.inf):
        raise ValueError(
            f"learning_rate must be a positive number, not {alpha!r}. "
            "The update already has the minus sign that points downhill."
        )
    return float(alpha)


def check_count(value: int, name: str) -> None:
    """Refuse a number of steps or epochs that cannot be counted out."""
    if not isinstance(value, Integral) or value < 0:
        raise ValueError(f"{name} must be a whole number, 0 or more, not {value!r}.")


def guarded(f: Objective) -> Objective:
    """Return f with one float as its value, which is inf wherever the arithmetic has blown up."""

    def loss(w: Vector) -> float:
        try:
            value = f(w) if math.isfinite(w.dot(w)) else math.inf
        except OverflowError:
            return math.inf
        if isinstance(value, float):
            return value
        if value is None or np.size(value) != 1:
            raise ValueError(f"The loss must return one number, but returned {value!r}.")
        return float(np.ravel(value)[0])

    return loss


def guarded_gradient(grad: Gradient) -> Callable[[Vector], Vector]:
    """Return `grad` with its shape checked, and inf wherever the arithmetic has blown up."""

    def gradient(w: Vector) -> Vector:
        try:
            return as_gradient(grad(w), w) if math.isfinite(w.dot(w)) else w * math.inf
        except OverflowError:
            return w * math.inf

    return gradient
