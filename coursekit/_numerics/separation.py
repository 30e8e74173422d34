"""Whether a hyperplane separates two classes, in which case cross-entropy has no minimiser."""

import numpy as np
from scipy.optimize import linprog

from coursekit._checks.arrays import Matrix, Vector


def is_separable(X: Matrix, y: Vector, fit_intercept: bool = True) -> bool:
    """Say whether some boundary has no sample on its wrong side, and not every sample on it.

    X has no column of ones, and y holds 0 or 1. An overlap within the data's rounding is a tie.

    >>> is_separable(np.c_[[1.0, 2, 2, 3]], np.array([0, 0, 1, 1]))
    True
    """
    A, rounding = _signed_rows(X, 2 * y - 1, fit_intercept)
    total, held = A.mean(axis=0), np.zeros(len(A), dtype=bool)
    # Maximise the mean margin while no margin is negative. Few rows decide the answer, so the
    # linear programme holds only those that an earlier attempt put on the wrong side.
    while True:
        v = linprog(-total, -A[held], np.zeros(held.sum()), bounds=(-1, 1)).x
        if v is None:
            return False
        margins, slack = A @ v, rounding @ np.abs(v)
        wrong = np.flatnonzero((margins < -slack) & ~held)
        if wrong.size == 0:
            # The solver forgives errors of 1e-7, so its answer is checked in full precision.
            return bool(margins.min() >= -slack and margins.max() > 100 * slack)
        held[wrong[np.argsort(margins[wrong])[: 2 * len(v) + 50]]] = True


def _signed_rows(X: Matrix, s: Vector, fit_intercept: bool) -> tuple[Matrix, Vector]:
    """Return the rows s_i x̃_i on a common scale, and how much of each column may be rounding."""
    A = np.ones((len(X), X.shape[1] + fit_intercept), order="F")
    rounding = np.full(A.shape[1], 1e-13)
    for j, column in enumerate(X.T, int(fit_intercept)):
        # Medians, because one wild value must not make all the others look tied.
        centre = np.quantile(column, 0.5, method="lower") if fit_intercept else 0.0
        A[:, j] = column - centre
        if (sizes := np.abs(A[A[:, j] != 0, j])).size:
            scale = np.quantile(sizes, 0.5, method="lower")
            A[:, j] /= scale
            rounding[j] += 1e-15 * abs(centre) / scale
    largest = np.maximum(A.max(axis=1), -A.min(axis=1))
    A *= (s / np.where(largest > 0, largest, 1))[:, None]
    return A, rounding
