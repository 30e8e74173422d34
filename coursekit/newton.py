"""Newton's method: step to the minimum of the second-order Taylor expansion, and repeat."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Gradient, Matrix, Objective, Vector, as_vector
from coursekit._checks.functions import as_symmetric, guarded, guarded_gradient
from coursekit._checks.settings import as_count
from coursekit.trace import Recorder, Trace


def newtons_method(
    f: Objective,
    grad: Gradient,
    hess: Callable[[Vector], ArrayLike],
    w0: ArrayLike,
    tol: float | None = None,
    max_steps: int = 100,
) -> Trace:
    """Minimise a convex f by Newton steps, halved where they would go uphill.

    As in `gradient_descent`, the run has converged when the gradient vanishes to ten digits of w,
    in any units. With `tol`, it has converged when ‖∇f‖ ≤ tol.

    >>> trace = newtons_method(lambda w: w @ w, lambda w: 2 * w, lambda w: [[2]], [4.0])
    >>> trace.status, trace.n_steps
    ('converged', 1)
    """
    as_count(max_steps, "max_steps", least=0)
    w, f, slope = as_vector(w0, "w0"), guarded(f), guarded_gradient(grad)
    record = Recorder(slope, tol)
    with np.errstate(all="ignore"):  # A step that overflows is halved like any other.
        for k in range(max_steps + 1):
            value, g = f(w), slope(w)
            if record.finished(k, w, value, g) or k == max_steps:
                break
            w = newton_step(f, w, value, g, _convex(hess(w), w))
    return record.trace()


def newton_step(f: Objective, w: Vector, value: float, g: Vector, H: Matrix) -> Vector:
    """Return the next iterate, from the value, gradient g and Hessian H of f at w."""
    step = -np.linalg.solve(H, g)
    while not f(w + step) <= value + 1e-14 * abs(value):  # A rise within rounding is no rise.
        step = step / 2
        if not 0 < np.abs(step).max() < np.inf:
            raise ValueError("No step lowers f. Check the gradient, or start somewhere else.")
    return w + step


def _convex(values: ArrayLike, w: Vector) -> Matrix:
    H = as_symmetric(np.atleast_2d(values), "The Hessian")
    if len(H) != len(w):
        raise ValueError(f"The Hessian has shape {H.shape} but w has {len(w)} weights.")
    try:
        np.linalg.cholesky(H)
    except np.linalg.LinAlgError:
        raise ValueError(
            f"The Hessian at w = {w} is not positive definite, so the Taylor expansion there has "
            "no single minimum to step to. Start elsewhere, add a penalty or use gradient descent."
        ) from None
    return H
