"""Many samples boiled down to a few rows that give every linear model the same squared error.

Put the data in a table Z = [1, X, y]. The residuals are Z v with v = (w, −1), so the summed
squared error is v'Z'Zv, and any matrix R with R'R = Z'Z can stand in for Z. It needs no more rows
than Z has columns. Stacking the stand-ins of two data sets gives a stand-in for their union.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from coursekit._checks.arrays import Matrix, Vector, check_intercept
from coursekit._numerics.gram import rough_mean, shifted_blocks, shifted_products, triangle

# Forming Z'Z squares the condition number. Up to this one, about ten digits survive.
WELL_CONDITIONED = 3e3
ROUNDING = 1e-14


@dataclass(frozen=True)
class Condensed:
    """A stand-in `R` for [1, X, y]. `origin` was subtracted from [X, y], to spare digits."""

    R: Matrix
    origin: Vector

    def centred(self, fit_intercept: bool) -> tuple[Matrix, Vector, Vector]:
        """Return A, z and the means of [X, y], such that ½‖Aw − z‖² is the mean squared error.

        Here w holds the slopes alone, and the intercept is the best one for those slopes.
        """
        check_intercept(fit_intercept)
        ones, table = self.R[:, 0], self.R[:, 1:]
        N = ones @ ones
        means = ones @ table / N if fit_intercept else -self.origin
        centred = table - np.outer(ones, means)
        # What is left of a constant column is rounding error, which must not be fitted.
        centred[:, np.abs(centred).max(axis=0) <= ROUNDING * np.sqrt(N) * np.abs(means)] = 0
        centred *= np.sqrt(2 / N)
        return centred[:, :-1], centred[:, -1], means + self.origin

    def mse(self, path: Matrix) -> Vector:
        """Return the mean squared error of each row of weights in `path`, intercept first."""
        v = np.column_stack([path, np.full(len(path), -1.0)])
        v[:, 0] += v[:, 1:] @ self.origin
        return np.sum((self.R @ v.T) ** 2, axis=0) / np.sum(self.R[:, 0] ** 2)


def condense(X: Matrix, y: Vector, origin: Vector | None = None) -> Condensed:
    """Return a stand-in for the data. `origin` is by default near the mean of [X, y].

    >>> X, y = np.arange(4.0)[:, None], np.array([1.0, 3, 4, 8])
    >>> condense(X, y).mse(np.array([[0.7, 2.2]])).round(2)
    array([0.45])
    """
    origin = rough_mean(X, y) if origin is None else origin
    R = None
    if len(y) > X.shape[1] + 2:
        with np.errstate(all="ignore"):
            R = safe_cholesky(shifted_products(X, y, origin))
    if R is None:
        R = triangle(shifted_blocks(X, y, origin))
    sizes = np.abs(R).max(axis=0)
    if not (sizes.max() < 1e140 and sizes[sizes > 0].min() > 1e-140):
        raise ValueError("The squares of the data are beyond floating point. Rescale X or y.")
    return Condensed(R, origin)


def union(parts: list[Condensed]) -> Condensed:
    """Return a stand-in for several data sets together. They must have the same origin."""
    Z = np.vstack([part.R for part in parts])
    R = safe_cholesky(Z.T @ Z) if len(Z) > Z.shape[1] else Z
    return Condensed(triangle([Z]) if R is None else R, parts[0].origin)


def with_intercepts(slopes: Matrix, means: Vector) -> Matrix:
    """Put in front of each row of slopes the intercept that takes the model through the means."""
    return np.column_stack([means[-1] - slopes @ means[:-1], slopes]) + 0.0


def safe_cholesky(gram: Matrix) -> Matrix | None:
    """Return the Cholesky factor of Z'Z, or None if too few of its digits would be right."""
    try:  # numpy formed the product, and scipy's own threads would have to compete with numpy's.
        R = np.asarray(np.linalg.cholesky(gram).T, dtype=float)
    except np.linalg.LinAlgError:
        return None
    return R if lapack.dtrcon(R / np.sqrt(gram.diagonal()))[0] > 1 / WELL_CONDITIONED else None
