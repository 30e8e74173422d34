"""Sorting the samples by each feature once, and keeping them sorted as nodes divide."""

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix
from coursekit.trees._fast.compiling import compilable, frozen


def sort_features(X: Matrix) -> tuple[Matrix, NDArray[np.uint32]]:
    """Return the features, one to a row, and for each the order that sorts the samples by it."""
    columns = frozen(X.T, float)
    return columns, np.argsort(columns, kind="stable").astype(np.uint32)


def only(chosen: NDArray[np.bool_], order: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Return each row of `order` with just the `chosen` samples."""
    return order.compress(chosen.take(order).ravel()).reshape(len(order), -1)


@compilable
def partition(rows: NDArray, x: NDArray, threshold: float, spare: NDArray) -> int:
    """Put the rows with x < threshold first, keeping their order. Return how many they are."""
    n_left = n_right = np.uintp(0)
    for i in rows:
        # Writing to both sides and advancing one is quicker than a branch that cannot be guessed.
        rows[n_left] = spare[n_right] = i
        goes_left = np.uintp(x[i] < threshold)
        n_left += goes_left
        n_right += np.uintp(1) - goes_left
    for k in range(n_right):
        rows[n_left + np.uintp(k)] = spare[k]
    return int(np.intp(n_left))
