"""Replacing each feature by the number of its bin, so that a node has few thresholds to try."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.threads import Team
from coursekit.trees._fast.compiling import compilable, kernel

MOST_BINS = 256  # A bin's number fits in one byte.


class Bins(NamedTuple):
    """The bin numbers, stored both ways round, and what each bin holds.

    Feature j has `counts[j]` bins. The values in its bin b run from `low[j, b]` to `high[j, b]`.
    """

    by_row: NDArray[np.uint8]
    by_column: NDArray[np.uint8]
    low: Matrix
    high: Matrix
    counts: NDArray[np.intp]


def bin_features(X: Matrix, max_bins: int, team: Team) -> Bins:
    """Cut each feature into at most `max_bins` bins, which never part equal values.

    >>> bin_features(np.array([[5.0], [1], [9], [2]]), 2, Team()).by_column
    array([[1, 0, 1, 0]], dtype=uint8)
    """
    low, high = np.full((2, X.shape[1], MOST_BINS), np.inf)
    by_column = np.empty(X.shape[::-1], np.uint8)

    def bin_one(j: int) -> int:
        x = X[:, j].astype(float)
        n_bins = _choose_bins(np.sort(x), min(max_bins, MOST_BINS), low[j], high[j])
        _look_up(x, low[j], by_column[j])
        return n_bins

    n_bins = np.array(team.map(bin_one, range(X.shape[1])))
    return Bins(np.ascontiguousarray(by_column.T), by_column, low, high, n_bins)


@kernel
def _choose_bins(values: Vector, max_bins: int, low: Vector, high: Vector) -> int:
    """Fill in bins of about equal counts for the sorted `values`, which are overwritten."""
    counts, distinct = np.zeros(len(values), np.int32), 0
    for value in values:
        if distinct == 0 or value != values[distinct - 1]:
            values[distinct] = value
            distinct += 1
        counts[distinct - 1] += 1
    width = bin_width(counts[:distinct], max_bins)
    n_bins, passed, previous = 0, 0.0, -1
    for k in range(distinct):
        weight = min(counts[k], 2 * width)
        slot = k if distinct <= max_bins else min(int((passed + weight / 2) / width), max_bins - 1)
        if slot != previous:
            low[n_bins] = values[k]
            n_bins += 1
        high[n_bins - 1], passed, previous = values[k], passed + weight, slot
    return n_bins


@compilable
def bin_width(counts: NDArray, max_bins: int) -> float:
    """Return the samples to a bin, when no one value may use up more than two bins' worth.

    Without that cap, a feature that is nearly always 0 would spend all its bins on the zeros.
    """
    width = np.inf
    for _ in range(100):
        total = 0.0
        for count in counts:
            total += min(count, 2 * width)
        width, before = total / max_bins, width
        if width > 0.999 * before or len(counts) <= max_bins:
            break
    return width


@kernel
def _look_up(x: Vector, low: Vector, bins: NDArray) -> None:
    """Find each value's bin by bisection, a block at a time so that the searches overlap."""
    for start in range(0, len(x), 512):
        values, found = x[start : start + 512], bins[start : start + 512]
        found[:] = 0
        for step in (128, 64, 32, 16, 8, 4, 2, 1):
            for i in range(len(values)):
                found[i] += step * (low[np.uint8(found[i] + step)] <= values[i])
