"""Gradient descent, with a constant, scheduled or exact step, and momentum."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Gradient, Matrix, Objective, Vector, as_vector
from coursekit._checks.functions import as_symmetric, guarded, guarded_gradient, step_rule
from coursekit._checks.settings import as_count
from coursekit.trace import Recorder, Trace

StepRule: TypeAlias = Callable[[int, Vector], float]
"""Gives the learning rate for update k = 0, 1, … from k and the gradient."""


def gradient_descent(
    f: Objective,
    grad: Gradient,
    w0: ArrayLike,
    learning_rate: float | StepRule,
    tol: float | None = None,
    max_steps: int = 1000,
    momentum: float = 0.0,
) -> Trace:
    """Minimise f by repeating w ← w − α ∇f(w) until the gradient vanishes.

    Given a `tol`, that means ‖∇f(w)‖ ≤ tol, in the units of the gradient. Without one, it means
    that the gradient vanishes to ten digits of w, whatever the units.

    `learning_rate` is a number α, or a function of the step number and the gradient, such as
    `decay` and `line_search` return. With `momentum` β, each update also repeats β times the one
    before. A run that blows up ends with the status "diverged".

    >>> trace = gradient_descent(lambda w: w @ w, lambda w: 2 * w, [4.0], 0.25)
    >>> trace.status, trace.path[:3, 0]
    ('converged', array([4., 2., 1.]))
    """
    max_steps = as_count(max_steps, "max_steps", least=0)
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
    tol: float | None,
    max_steps: int,
    momentum: float,
) -> Trace:
    """Run the loop of `gradient_descent`, once its arguments are checked."""
    record = Recorder(grad, tol)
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
