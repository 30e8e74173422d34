"""Least squares on large inputs, beside numpy, scipy and scikit-learn."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.linalg import lstsq
from sklearn import linear_model

import coursekit as ck
from benchmarks.problems import LARGE, regression
from benchmarks.timing import Job, Row, compare
from coursekit._checks.arrays import Matrix, Vector
from coursekit._checks.dependence import DependentColumnsWarning


def rows() -> Iterator[Row]:
    """Time a fit to plain, correlated, dependent and wide features."""
    label = "{:,} × {}".format(*LARGE)
    X, y = regression(*LARGE)
    yield _fit(label, X, y, target=3)
    yield _fit(f"{label}, correlated", *regression(*LARGE, "correlated"))
    X[:, -1] = X[:, 0] + X[:, 1]
    yield _fit(f"{label}, dependent", X, y)
    yield _fit("300 × 3,000, wide", *regression(300, 3000))


def _fit(label: str, X: Matrix, y: Vector, target: float | None = None) -> Row:
    def design() -> Matrix:
        return np.column_stack([np.ones(len(X)), X])

    ours, theirs = ck.LinearRegression(), linear_model.LinearRegression(tol=1e-12)
    peers: dict[str, Job] = {
        "scikit-learn": partial(theirs.fit, X, y),
        "numpy lstsq": lambda: np.linalg.lstsq(design(), y),
        "scipy lstsq, gelsy": lambda: lstsq(design(), y, lapack_driver="gelsy"),
    }
    with warnings.catch_warnings(action="ignore", category=DependentColumnsWarning):
        row = compare(f"LinearRegression.fit, {label}", partial(ours.fit, X, y), peers, target)
    gap = np.abs(ours.predict(X) - theirs.predict(X)).max()
    row.note = f"data {np.asarray(X).nbytes / 1e6:.2g} MB; predictions agree to {gap:.0e}"
    return row
