"""Least squares, as a function and as an estimator, beside numpy, scipy and scikit-learn."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.linalg import lstsq
from sklearn import linear_model

from benchmarks.problems import LARGE, SMALL, WIDE, cases, regression
from benchmarks.timing import Job, Row, compare
from coursekit._checks.arrays import Matrix, Vector
from coursekit._checks.dependence import DependentColumnsWarning
from coursekit._numerics.gram import centred_gram
from coursekit.least_squares import least_squares
from coursekit.estimators import LinearRegression


def rows() -> Iterator[Row]:
    """Time each job on plain, awkward, dependent and wide features."""
    for label, N, d, kind in cases():
        X, y = regression(N, d, kind)
        yield _fit(label, X, y, target=3 if (N, d) == LARGE else 1)
        yield _function(label, X, y)
    for N, d in (SMALL, LARGE):
        label, (X, y) = f"{N:,} × {d}", regression(N, d)
        yield _fit(f"{label}, DataFrame", pd.DataFrame(X).add_prefix("x"), y)
        ours, theirs = LinearRegression().fit(X, y), linear_model.LinearRegression().fit(X, y)
        peers: dict[str, Job] = {"scikit-learn": partial(theirs.predict, X)}
        yield compare(f"LinearRegression.predict, {label}", partial(ours.predict, X), peers)
        peers = {"numpy, centring a copy": partial(_plain_gram, X, y)}
        yield compare(f"centred_gram, {label}", partial(centred_gram, X, y), peers)
        X[:, -1] = X[:, 0] + X[:, 1]
        yield _fit(f"{label}, dependent", X, y)
    yield _fit(f"{WIDE[0]} × {WIDE[1]}, wide", *regression(*WIDE))


def _fit(label: str, X: Matrix, y: Vector, target: float | None = None) -> Row:
    # With its default tolerance scikit-learn drops the small columns of badly scaled data.
    ours, theirs = LinearRegression(), linear_model.LinearRegression(tol=1e-12)
    peers = {"scikit-learn": partial(theirs.fit, X, y)}
    with warnings.catch_warnings(action="ignore", category=DependentColumnsWarning):
        row = compare(f"LinearRegression.fit, {label}", partial(ours.fit, X, y), peers, target)
    gap = np.abs(ours.predict(X) - theirs.predict(X)).max()
    row.note = f"data {np.asarray(X).nbytes / 1e6:.2g} MB; predictions agree to {gap:.0e}"
    return row


def _function(label: str, X: Matrix, y: Vector) -> Row:
    def design() -> Matrix:
        return np.column_stack([np.ones(len(X)), X])

    peers = {
        "numpy lstsq": lambda: np.linalg.lstsq(design(), y),
        "scipy lstsq, gelsy": lambda: lstsq(design(), y, lapack_driver="gelsy"),
    }
    return compare(f"least_squares, {label}", partial(least_squares, X, y), peers)


def _plain_gram(X: Matrix, y: Vector) -> tuple[Matrix, Vector]:
    centred = X - X.mean(axis=0)
    return centred.T @ centred, (y - y.mean()) @ centred
