"""Descent on a mean loss, one sample or one mini-batch at a time."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_data, as_vector
from coursekit.descent import StepRule, check_count, guarded, guarded_gradient, step_rule
from coursekit.losses import mse, mse_gradient
from coursekit.trace import Recorder, Trace

Order = Literal["cyclic", "random", "shuffle"]
OfData = Callable[[Matrix, Vector, Vector], Any]
AT_ONCE = 64  # Samples whose steps are solved for together.


def stochastic_descent(
    X: ArrayLike,
    y: ArrayLike,
    w0: ArrayLike,
    learning_rate: float | StepRule,
    epochs: int = 10,
    batch_size: int = 1,
    order: Order = "shuffle",
    rng: np.random.Generator | int = 0,
    loss: OfData = mse,
    gradient: OfData = mse_gradient,
    tol: float = 1e-8,
    record_every: int | None = None,
) -> Trace:
    """Minimise a mean `loss(X, y, w)` by steps along the `gradient` of a few rows at a time.

    An epoch visits N rows, in `order`: "cyclic" as given, "random" with replacement, or "shuffle"
    afresh each epoch. `rng` is a generator or a seed. The trace holds the loss on all the data,
    which costs as much as an epoch, so it is recorded once an epoch or `record_every` updates.

    >>> X, y = [[1, 0], [1, 1], [1, 2], [1, 3]], [1, 3, 4, 8]
    >>> stochastic_descent(X, y, [0, 0], 0.01, epochs=1, order="cyclic").w.round(4)
    array([0.2998, 0.6442])
    """
    features, targets = as_data(X, y)
    N, start = len(targets), as_vector(w0, "w0")
    _check_plan(N, epochs, batch_size, order, record_every)
    per_epoch = -(-N // batch_size)
    every, last = record_every or per_epoch, epochs * per_epoch
    full_loss = guarded(lambda w: loss(features, targets, w))
    full_gradient = guarded_gradient(lambda w: gradient(features, targets, w))
    rate, rng = step_rule(learning_rate), np.random.default_rng(rng)
    run: Iterator[tuple[int, Vector]]
    if gradient is mse_gradient and batch_size == 1 and every == N and not callable(learning_rate):
        plan = batches(N, N, epochs, order, rng)
        run = zip(count(0, N), whole_epochs(features, targets, start, float(learning_rate), plan))
    else:
        plan = batches(N, batch_size, epochs, order, rng)
        run = enumerate(updates(features, targets, start, rate, plan, gradient))
    record = Recorder(tol)
    with np.errstate(all="ignore"):  # Overflow is reported once, as the status.
        for k, w in run:
            due = k % every == 0 or k == last or not w.dot(w) < np.inf
            if due and record.finished(k, w, full_loss(w), full_gradient(w)):
                break
    return record.trace()


def updates(
    X: Matrix, y: Vector, w: Vector, rate: StepRule, plan: Iterator[np.ndarray], gradient: OfData
) -> Iterator[Vector]:
    """Yield the starting weights, then the weights after a step on each batch of the plan."""
    yield w
    for k, rows in enumerate(plan):
        g = np.asarray(gradient(X[rows], y[rows], w))
        w = w - rate(k, g) * g
        yield w


def whole_epochs(
    X: Matrix, y: Vector, w: Vector, alpha: float, plan: Iterator[np.ndarray]
) -> Iterator[Vector]:
    """Yield the starting weights, then those after each epoch of one-sample steps on squared error.

    The steps are those of `updates`, found many at a time. Step j moves w by −2α r_j x_j, so the
    residual that sample i meets is r_i = x_i'w − y_i − 2α Σ_{j<i} (x_i'x_j) r_j. That is a
    triangular system of equations.
    """
    from scipy.linalg import blas  # Slow to import, and plain gradient descent has no need of it.

    yield w
    for epoch in plan:
        for first in range(0, len(epoch), AT_ONCE):
            rows = epoch[first : first + AT_ONCE]
            A = X[rows]
            overlaps = blas.dsyrk(2 * alpha, A.T, trans=1, lower=1)
            r = blas.dtrsv(overlaps, A @ w - y[rows], lower=1, diag=1)
            w = w - 2 * alpha * (r @ A)
        yield w


def batches(
    N: int, size: int, epochs: int, order: Order, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield the row numbers of each batch. The last batch of an epoch may be short.

    >>> [rows.tolist() for rows in batches(5, 2, 1, "cyclic", np.random.default_rng(0))]
    [[0, 1], [2, 3], [4]]
    """
    for _ in range(epochs):
        if order == "cyclic":
            rows = np.arange(N)
        elif order == "random":
            rows = rng.integers(N, size=N)
        else:
            rows = rng.permutation(N)
        for first in range(0, N, size):
            yield rows[first : first + size]


def _check_plan(N: int, epochs: int, size: int, order: str, record_every: int | None) -> None:
    check_count(epochs, "epochs")
    check_count(record_every or 0, "record_every")
    if not isinstance(size, int | np.integer) or not 1 <= size <= N:
        raise ValueError(f"batch_size must be a whole number from 1 to N = {N}, not {size!r}.")
    if order not in get_args(Order):
        raise ValueError(f"order must be one of {get_args(Order)}, not {order!r}.")
