"""Descent on a mean loss, one sample or one mini-batch at a time."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_data, as_vector
from coursekit._checks.functions import guarded, guarded_gradient, step_rule
from coursekit._checks.settings import as_count
from coursekit.descent import StepRule
from coursekit.losses import mse, mse_gradient
from coursekit.trace import Recorder, Trace

Order = Literal["cyclic", "random", "shuffle"]
OfData = Callable[[Matrix, Vector, Vector], Any]


def stochastic_descent(
    X: ArrayLike,
    y: ArrayLike,
    w0: ArrayLike,
    learning_rate: float | StepRule,
    epochs: int = 10,
    batch_size: int = 1,
    order: Order = "shuffle",
    rng: np.random.Generator | int = 0,
    loss: OfData | None = None,
    gradient: OfData | None = None,
    tol: float | None = None,
    record_every: int | None = None,
) -> Trace:
    """Minimise a mean `loss(X, y, w)` by steps along the `gradient` of a few rows at a time.

    Give both functions, or neither for the mean squared error. `tol` is as in `gradient_descent`.

    An epoch visits N rows, in `order`: "cyclic" as given, "random" with replacement, or "shuffle"
    afresh each epoch. `rng` is a generator or a seed. The trace holds the loss on all the data,
    which costs as much as an epoch, so it is recorded once an epoch or `record_every` updates.

    >>> X, y = [[1, 0], [1, 1], [1, 2], [1, 3]], [1, 3, 4, 8]
    >>> stochastic_descent(X, y, [0, 0], 0.01, epochs=1, order="cyclic").w.round(4)
    array([0.2998, 0.6442])
    """
    if loss is None and gradient is None:
        loss, gradient = mse, mse_gradient
    if loss is None or gradient is None:
        raise ValueError(
            "Give both loss= and gradient=: the steps follow the gradient, and the trace records "
            "the loss. Leave out both for the mean squared error."
        )
    if order not in get_args(Order):
        raise ValueError(f"order must be one of {get_args(Order)}, not {order!r}.")
    features, targets = as_data(X, y)
    N, epochs = len(targets), as_count(epochs, "epochs", least=0)
    batch_size = as_count(batch_size, "batch_size", most=N)
    per_epoch = math.ceil(N / batch_size)
    every, last = as_count(record_every or per_epoch, "record_every"), epochs * per_epoch

    plan = batches(N, batch_size, epochs, order, np.random.default_rng(rng))
    run = updates(features, targets, as_vector(w0, "w0"), step_rule(learning_rate), plan, gradient)
    full_loss = guarded(lambda w: loss(features, targets, w))
    full_gradient = guarded_gradient(lambda w: gradient(features, targets, w))
    record = Recorder(full_gradient, tol)
    with np.errstate(all="ignore"):  # Overflow is reported once, as the status.
        for k, w in enumerate(run):
            due = k % every == 0 or k == last or not np.isfinite(w).all()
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
