"""The functions of lectures 1 and 2."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from scipy import optimize

import coursekit as ck
from benchmarks import problems
from benchmarks.timing import Row, compare
from coursekit.arrays import Matrix, Vector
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


def on_data(N: int, d: int) -> Iterator[Row]:
    """Yield the rows for one size."""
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
    )
    yield compare(
        f"`check_gradient`, {size}",
        lambda: ck.check_gradient(f, grad, w + 1),
        {"scipy `check_grad`": lambda: optimize.check_grad(f, grad, w + 1)},
        note="four times the evaluations, to bound its own error",
    )


def rows() -> Iterator[Row]:
    """Yield the rows."""
    for N, d in (problems.SMALL, problems.LARGE):
        yield from on_data(N, d)
    for d in (3, 500):
        B = np.cov(problems.regression(2 * d, d)[0].T)
        peers = {"`eigvalsh`": partial(np.linalg.eigvalsh, B)}
        yield compare(f"`definiteness`, {d} × {d}", partial(ck.definiteness, B), peers)
    a, b = sp.symbols("a b")
    f = a**3 - 3 * a * b + b**3
    solve = {"`sympy.solve`": lambda: sp.solve([f.diff(a), f.diff(b)])}
    yield compare("`stationary_points`, a cubic", lambda: ck.stationary_points(f), solve)
    yield compare("`load_dataset`, the largest", lambda: ck.load_dataset("sonic_wind"), {})
    slope = np.array([1.0, 0.0])
    for steps in (100_000, 1_000_000):
        run = partial(
            ck.gradient_descent, lambda w: w[0], lambda w: slope, slope, 1.0, max_steps=steps
        )
        yield compare(f"`gradient_descent`, {steps:,} steps", run, {}, note="the trace is bounded")
