"""Ten times the rows: do time and memory grow as the mathematics says? It needs 2 GB."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_classifier

import coursekit as ck
from benchmarks import problems, series, trees
from benchmarks.timing import Job, Row, compare, seconds
from coursekit.losses import mse, mse_gradient

LINEAR, SORTING = "N", "N log N"


def grown(job: str, small: Row, large: Row, law: str = LINEAR) -> Row:
    """Return the row of the larger run, with its growth over the smaller one."""
    assert small.memory and large.memory
    time, memory = large.ours / small.ours, large.memory / small.memory
    note = f"{time:.1f} times the time and {memory:.1f} times the memory; the work grows as {law}"
    return Row(job, large.ours, memory=large.memory, note=note)


def tenfold(job: str, at: Callable[[int], Job], N: int, law: str = LINEAR) -> Row:
    """Time the jobs that `at` makes for N and for 10 N."""
    return grown(job, compare(job, at(N), {}), compare(job, at(10 * N), {}), law)


def fits(models: list[Any], N: int, d: int, law: str = LINEAR) -> Iterator[Row]:
    """Fit each model to the first N of 10 N rows, and then to all of them."""
    X, y = problems.regression(10 * N, d)
    labels = (y > 3).astype(float)

    def fit(model: Any, n: int) -> Job:
        return partial(model.fit, X[:n], (labels if is_classifier(model) else y)[:n])

    for model in models:
        yield tenfold(f"`{model}`, {10 * N:,} × {d}", partial(fit, model), N, law)


def beside_a_peer(model: Any, peer: Any, N: int, law: str) -> Row:
    """Give a peer's growth too, since trees slow down once the data outgrow the cache."""
    (row,), (X, y) = fits([model], N, 20, law), problems.regression(10 * N, 20)
    small, large = (seconds(partial(peer.fit, X[:n], y[:n])) for n in (N, 10 * N))
    note = f"{row.note}; the peer's time grows {large / small:.1f} times"
    return replace(row, peer=type(peer).__name__, theirs=large, note=note)


def descents(N: int, d: int) -> Iterator[Row]:
    """Yield the rows of the two descents."""
    (X, y), w, size = problems.regression(10 * N, d), np.zeros(d), f"{10 * N:,} × {d}"

    def batch(n: int) -> Job:
        f, grad = partial(mse, X[:n], y[:n]), partial(mse_gradient, X[:n], y[:n])
        return partial(ck.gradient_descent, f, grad, w, 1e-3, max_steps=5)

    def stochastic(n: int) -> Job:
        return partial(ck.stochastic_descent, X[:n], y[:n], w, 1e-3, epochs=1)

    yield tenfold(f"`gradient_descent`, 5 steps, {size}", batch, N)
    yield tenfold(f"`stochastic_descent`, one epoch, {size}", stochastic, N)


def one_series() -> Iterator[Row]:
    """Yield the rows of reading and describing."""
    N = series.LINES // 10
    with tempfile.TemporaryDirectory() as folder:
        path, runs = Path(folder, "series.txt"), []
        for lines in (N, 10 * N):
            series.write(path, lines, "5 decimals")
            runs.append(series.reading("", path, {}))
        yield grown(f"`read_series`, {10 * N:,} lines", runs[0], runs[1])
    v = np.random.default_rng(2027).normal(size=10 * N)
    yield tenfold(f"`moments`, {10 * N:,} values", lambda n: partial(ck.moments, v[:n]), N)


def rows() -> Iterator[Row]:
    """Yield the rows."""
    linear = [ck.LinearRegression(), ck.RidgeCV(), ck.LassoCV(), ck.LogisticRegression()]
    yield from fits(linear, 100_000, 50)
    yield from descents(20_000, 50)
    yield from fits([ck.PNormRegression(p) for p in (1, 1.5)], 10_000, 20)
    peer = trees.boosters(3, classify=False)["HistGradientBoosting"]
    yield beside_a_peer(ck.BoostedRegressor(), peer, 100_000, LINEAR)
    yield from fits([ck.TreeRegressor()], 10_000, 20, SORTING)
    yield from one_series()
