"""Log-densities, and the parameters that maximise their sum over a sample.

Everything is a logarithm, because a product of a few hundred densities underflows.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Vector, as_floats, as_matrix, as_vector

LOG_2PI = math.log(2 * math.pi)


def log_gaussian(x: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Vector:
    """Return the log of the Gaussian density with mean mu and standard deviation sigma.

    >>> print(np.exp(log_gaussian(0, 0, 0.1)).round(3))
    3.989
    """
    sigma = _positive(sigma, "sigma")
    x, mu = _matched(x, mu, sigma)
    z = (x - mu) / sigma
    return -0.5 * z**2 - (np.log(sigma) + LOG_2PI / 2)


def log_laplace(x: ArrayLike, mu: ArrayLike, b: ArrayLike) -> Vector:
    """Return the log of the Laplace density with location mu and scale b."""
    b = _positive(b, "b")
    x, mu = _matched(x, mu, b)
    return -np.abs(x - mu) / b - np.log(2 * b)


def log_poisson(k: ArrayLike, rate: ArrayLike) -> Vector:
    """Return the log of the probability of k events, when `rate` of them are expected."""
    from scipy.special import gammaln, xlogy  # The rest of this module needs only numpy.

    k, rate = as_floats(k, "k"), as_floats(rate, "rate")
    if (k < 0).any() or (k != np.floor(k)).any():
        raise ValueError("k must hold counts: 0, 1, 2 and so on. Count the events in each period.")
    if (rate < 0).any():
        raise ValueError(f"rate is an expected count, so it cannot be {rate.min():g}.")
    if k.size == rate.size > 1 and k.shape != rate.shape:
        raise ValueError(f"k has shape {k.shape} and rate {rate.shape}. Flatten both.")
    return xlogy(k, rate) - rate - gammaln(k + 1)


def log_multivariate_gaussian(points: ArrayLike, mu: ArrayLike, covariance: ArrayLike) -> Vector:
    """Return the log of the Gaussian density in d dimensions at each row of `points`."""
    points = as_matrix(np.atleast_2d(as_floats(points, "points")), "points")
    mu, covariance = as_vector(mu, "mu"), as_matrix(covariance, "covariance")
    d = len(mu)
    if points.shape[1] != d or covariance.shape != (d, d):
        raise ValueError(
            f"mu has {d} entries, so points needs {d} columns and covariance must be {d} × {d}. "
            f"Their shapes are {points.shape} and {covariance.shape}."
        )
    # Through the correlations, so that variables in very different units do not look dependent.
    sigma = np.sqrt(_positive(np.diag(covariance), "Each variance"))
    correlation = covariance / np.outer(sigma, sigma)
    variances, axes = np.linalg.eigh(correlation)
    if np.abs(correlation - correlation.T).max() > 1e-8 or variances[0] <= 1e-14 * variances[-1]:
        raise ValueError(
            "covariance must be symmetric and positive definite. "
            "If one variable is a combination of the others, drop it."
        )
    z = (points - mu) @ (axes / np.sqrt(variances) / sigma[:, None])
    log_det = np.log(variances).sum() + 2 * np.log(sigma).sum()
    return -(np.einsum("ij,ij->i", z, z) + log_det + d * LOG_2PI) / 2


def fit_gaussian(values: ArrayLike) -> tuple[float, float]:
    """Return the most likely (mu, sigma): the mean, and the root-mean-square distance from it.

    >>> fit_gaussian([2, 4, 4, 4, 5, 5, 7, 9])
    (5.0, 2.0)
    """
    v = _varied(values)
    mu = v.mean()
    return float(mu), _root_mean_square(v - mu)


def fit_laplace(values: ArrayLike) -> tuple[float, float]:
    """Return the most likely (mu, b): a median, and the mean distance from it.

    >>> fit_laplace([2, 4, 4, 4, 5, 5, 7, 9])
    (4.5, 1.5)
    """
    v = _varied(values)
    mu = np.median(v)
    return float(mu), float(np.abs(v - mu).mean())


def _root_mean_square(r: Vector) -> float:
    size = np.abs(r).max()  # In this unit no square overflows or underflows.
    return float(size * np.sqrt(np.mean((r / size) ** 2)))


def _varied(values: ArrayLike) -> Vector:
    v = as_vector(values, "values")
    if (v == v[0]).all():
        raise ValueError(
            f"Every value is {v[0]:g}, so the likelihood grows without limit as the density "
            "narrows. A fit needs at least two different values."
        )
    return v


def _matched(x: ArrayLike, mu: ArrayLike, width: Vector) -> tuple[Vector, Vector]:
    """Return x and mu as arrays, refusing shapes such as (n,) and (n, 1) that would broadcast."""
    x, mu = as_floats(x, "x"), as_floats(mu, "mu")
    if len({array.shape for array in (x, mu, width) if array.size > 1}) > 1:
        raise ValueError(
            f"x, mu and the width have shapes {x.shape}, {mu.shape} and {width.shape}. "
            "Give one value of each parameter, or one for each x."
        )
    return x, mu


def _positive(values: ArrayLike, name: str) -> Vector:
    array = as_floats(values, name)
    if (array <= 0).any():
        raise ValueError(f"{name} measures a width, so it must be above 0, not {array.min():g}.")
    return array
