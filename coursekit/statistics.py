"""Describing a sample: its moments and its histogram."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Vector, as_vector

BLOCK = 1 << 13  # The powers of this many values stay in the processor's cache.


@dataclass(frozen=True)
class Moments:
    """What `moments` returns. `variance` and `std` use the divisor N − 1."""

    n: int
    mean: float
    variance: float
    std: float
    skewness: float
    kurtosis: float


def moments(values: ArrayLike) -> Moments:
    """Return the mean, variance, skewness and kurtosis of at least two values.

    With m_k the mean of (v − mean)^k, the skewness is m_3 / m_2^1.5 and the kurtosis is m_4 / m_2²,
    which is 3 for a Gaussian. A constant series has variance 0 and no shape, so those two are NaN.

    >>> m = moments([2, 4, 4, 4, 5, 5, 7, 9])
    >>> m.mean, round(m.variance, 4), round(m.skewness, 5)
    (5.0, 4.5714, 0.65625)
    """
    if np.size(values) < 2:
        raise ValueError(f"A variance needs at least two values, but there are {np.size(values)}.")
    v = as_vector(values, "values")
    N, span = len(v), float(v.max()) - float(v.min())
    if span == 0:
        return Moments(N, float(v[0]), 0.0, 0.0, math.nan, math.nan)
    if span > 1e154:
        raise ValueError("The square of the values' range overflows. Use a larger unit.")
    # In a unit near the range no fourth power can overflow, and a power of two rounds nothing.
    unit, centre = math.ldexp(1, math.frexp(span)[1]), float(v.mean())
    a1, a2, a3, a4 = _mean_powers(v, centre, unit)
    # a1 is the rounding error of the centre. The binomial theorem moves the rest to the true mean.
    m2 = a2 - a1**2
    m3 = a3 - 3 * a1 * a2 + 2 * a1**3
    m4 = a4 - 4 * a1 * a3 + 6 * a1**2 * a2 - 3 * a1**4
    s2 = m2 * N / (N - 1)
    return Moments(
        N, centre + a1 * unit, s2 * unit * unit, math.sqrt(s2) * unit, m3 / m2**1.5, m4 / m2**2
    )


def _mean_powers(v: Vector, centre: float, unit: float) -> list[float]:
    """Return the means of the first four powers of (v − centre) / unit."""
    sums = np.zeros(4)
    for start in range(0, len(v), BLOCK):
        d = v[start : start + BLOCK] - centre
        d /= unit
        squares = d * d
        sums += d.sum(), d @ d, squares @ d, squares @ squares
    return (sums / len(v)).tolist()


def histogram(values: ArrayLike, low: float, high: float, bins: int) -> tuple[Vector, Vector]:
    """Return the edges of equal bins from `low` to `high`, and heights that estimate the density.

    A bar's area is its share of *all* the values, so cutting off the tails inflates no bar.

    >>> histogram([0.5, 1, 3, 99], 0, 4, bins=2)
    (array([0., 2., 4.]), array([0.25 , 0.125]))
    """
    v = as_vector(values, "values")
    if not low < high:
        raise ValueError(f"A histogram needs low < high, but they are {low} and {high}.")
    counts, edges = np.histogram(v, bins, (low, high))
    return edges, counts / (len(v) * np.diff(edges))
