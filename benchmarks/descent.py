"""The functions of lectures 1 and 2."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import coursekit as ck
from benchmarks import problems
from benchmarks.timing import Row, compare
from coursekit._checks.arrays import Matrix, Vector
from coursekit.losses import mse, mse_gradient

LOOP = "a numpy loop"


def plain_descent(X: Matrix, y: Vector, steps: int) -> list[Any]:
    """Descend as a student would, keeping the path and the losses."""
    w, history = np.zeros(X.shape[1]), []
    for _ in range(steps):
        history.append((w, np.mean((X @ w - y) ** 2)))
        w = w - 1e-3 * 2 / len(y) * (X.T @ (X @ w - y))
    return history


def plain_epoch(X: Matrix, y: Vector) -> Vector:
    """Make one shuffled pass as a student would."""
    w = np.zeros(X.shape[1])
    for i in np.random.default_rng(0).permutation(len(y)):
        w = w - 1e-3 * 2 * (X[i] @ w - y[i]) * X[i]
    return w


def plain_batches(X: Matrix, y: Vector, size: int) -> Vector:
    """Make one shuffled pass in mini-batches as a student would."""
    w, order = np.zeros(X.shape[1]), np.random.default_rng(0).permutation(len(y))
    for first in range(0, len(y), size):
        A, b = X[order[first : first + size]], y[order[first : first + size]]
        w = w - 1e-3 * 2 / len(b) * (A.T @ (A @ w - b))
    return w


def rows() -> Iterator[Row]:
    """Yield the rows."""
    N, d = problems.LARGE
    X, y = problems.regression(N, d)
    f, grad, w, size = partial(mse, X, y), partial(mse_gradient, X, y), np.zeros(d), f"{N:,} × {d}"
    yield compare(
        f"`gradient_descent`, 50 steps, {size}",
        lambda: ck.gradient_descent(f, grad, w, 1e-3, max_steps=50),
        {LOOP: lambda: plain_descent(X, y, 50)},
    )
    yield compare(
        f"`stochastic_descent`, one epoch, {size}",
        lambda: ck.stochastic_descent(X, y, w, 1e-3, epochs=1),
        {LOOP: lambda: plain_epoch(X, y)},
        note="each step goes through `mse_gradient`, which checks its input",
    )
    yield compare(
        f"`stochastic_descent`, one epoch in batches of 32, {size}",
        lambda: ck.stochastic_descent(X, y, w, 1e-3, epochs=1, batch_size=32),
        {LOOP: lambda: plain_batches(X, y, 32)},
        note="ours also records the loss and the gradient on all the rows",
    )
