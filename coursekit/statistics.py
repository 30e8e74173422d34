"""Describing a sample: its moments and its histogram."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Vector, as_floats, as_vector
from coursekit._checks.settings import as_count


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
    v = as_floats(values, "values")
    if v.size < 2:
        raise ValueError(f"A variance needs at least two values, but there are {v.size}.")
    v = as_vector(v, "values")
    N, span = len(v), float(v.max()) - float(v.min())
    if span == 0:
        return Moments(N, float(v[0]), 0.0, 0.0, math.nan, math.nan)
    if span > 1e154:
        raise ValueError("The square of the values' range overflows. Use a larger unit.")
    # In a unit near the range no fourth power can overflow, and a power of two rounds nothing.
    unit, centre = math.ldexp(1, math.frexp(span)[1]), float(v.mean())
    d = (v - centre) / unit
    slip = float(d.mean())  # The rounding error of the centre.
    d -= slip
    squares = d * d
    m2, m3, m4 = float(squares.mean()), float(squares @ d) / N, float(squares @ squares) / N
    s2 = m2 * N / (N - 1)
    mean, std = centre + slip * unit, math.sqrt(s2) * unit
    return Moments(N, mean, s2 * unit * unit, std, m3 / m2**1.5, m4 / m2**2)


def histogram(values: ArrayLike, low: float, high: float, bins: int) -> tuple[Vector, Vector]:
    """Return the edges of equal bins from `low` to `high`, and heights that estimate the density.

    A bar's area is its share of *all* the values, so cutting off the tails inflates no bar.

    >>> histogram([0.5, 1, 3, 99], 0, 4, bins=2)
    (array([0., 2., 4.]), array([0.25 , 0.125]))
    """
    v = as_vector(values, "values")
    if not low < high:
        raise ValueError(f"A histogram needs low < high, but they are {low} and {high}.")
    counts, edges = np.histogram(v, as_count(bins, "bins"), (low, high))
    return edges, counts / (len(v) * np.diff(edges))
