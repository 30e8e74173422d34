"""Seeded inputs that the exercises of several lectures share."""

from collections.abc import Iterator

import numpy as np

from coursekit._checks.arrays import Matrix, Vector


def regression_problems(rng: np.random.Generator) -> Iterator[tuple[Matrix, Vector, Vector]]:
    """Yield (X, y, w), with X a design matrix whose first column is ones.

    The first is small enough to follow by hand. In the square one a missing transpose raises no
    error, and so must show in the values.
    """
    yield np.array([[1.0, 0], [1, 1], [1, 3]]), np.array([1.0, 2, 2]), np.array([2.0, 1])
    for N, d in [(7, 3), (4, 4), (12, 2)]:
        X = np.column_stack([np.ones(N), rng.normal(size=(N, d - 1)).round(2)])
        yield X, rng.normal(2, 3, N).round(2), rng.normal(size=d).round(2)
