"""Many samples boiled down to a few rows that give every linear model the same squared error.

Put the data in a table Z = [1, X, y]. The residuals are Z v with v = (w, −1), so the summed
squared error is v'Z'Zv, and any matrix R with R'R = Z'Z can stand in for Z. It needs no more rows
than Z has columns. Stacking the stand-ins of two data sets gives a stand-in for their union.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from coursekit.arrays import Matrix, Vector

BLOCK_ROWS = 2048  # Blocks of this size stay in the processor's cache.
# Forming Z'Z squares the condition number. Up to this one, about ten digits survive.
WELL_CONDITIONED = 3e3
ROUNDING = 1e-14


@dataclass(frozen=True)
class Condensed:
    """A stand-in `R` for [1, X, y]. `origin` was subtracted from [X, y], to spare digits."""

    R: Matrix
    origin: Vector

    def __add__(self, other: "Condensed") -> "Condensed":
        """Return a stand-in for both data sets, which must have the same origin."""
        return Condensed(shorten(np.vstack([self.R, other.R])), self.origin)

    def centred(self, fit_intercept: bool) -> tuple[Matrix, Vector, Vector]:
        """Return A, z and the means of [X, y], such that ½‖Aw − z‖² is the mean squared error.

        Here w holds the slopes alone, and the intercept is the best one for those slopes.
        """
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


def condense(
    X: Matrix, y: Vector, fit_intercept: bool = True, rows: NDArray[np.intp] | None = None
) -> Condensed:
    """Return a stand-in for the given `rows` of the data, by default all of them.

    >>> X, y = np.arange(4.0)[:, None], np.array([1.0, 3, 4, 8])
    >>> condense(X, y).mse(np.array([[0.7, 2.2]])).round(2)
    array([0.45])
    """
    origin = _typical_row(X, y) if fit_intercept else np.zeros(X.shape[1] + 1)
    if len(y if rows is None else rows) > X.shape[1] + 2:
        R = _cholesky(sum(Z.T @ Z for Z in _blocks(X, y, origin, rows)))
        if R is not None:
            return Condensed(R, origin)
    R = np.empty((0, X.shape[1] + 2))
    for Z in _blocks(X, y, origin, rows):
        R = _qr(np.vstack([R, Z]))
    return Condensed(R, origin)


def shorten(Z: Matrix) -> Matrix:
    """Return R, with no more rows than columns, such that R'R = Z'Z."""
    R = _cholesky(Z.T @ Z) if len(Z) > Z.shape[1] else Z
    return _qr(Z) if R is None else R


def with_intercepts(slopes: Matrix, means: Vector) -> Matrix:
    """Put in front of each row of slopes the intercept that takes the model through the means."""
    return np.column_stack([means[-1] - slopes @ means[:-1], slopes]) + 0.0


def _typical_row(X: Matrix, y: Vector) -> Vector:
    """Return a middling value of each column. Unlike a mean, it cancels a constant exactly."""
    step = len(y) // 16 + 1
    sample = np.sort(np.column_stack([X[::step], y[::step]]), axis=0)
    return sample[len(sample) // 2]


def _blocks(
    X: Matrix, y: Vector, origin: Vector, rows: NDArray[np.intp] | None
) -> Iterator[Matrix]:
    size = max(BLOCK_ROWS, 4 * X.shape[1])
    for start in range(0, len(y if rows is None else rows), size):
        block = slice(start, start + size) if rows is None else rows[start : start + size]
        targets = y[block] - origin[-1]
        Z = np.empty((len(targets), X.shape[1] + 2))
        Z[:, 0], Z[:, -1] = 1, targets
        np.subtract(X[block], origin[:-1], out=Z[:, 1:-1])
        yield Z


def _cholesky(gram: Matrix) -> Matrix | None:
    """Return the Cholesky factor of Z'Z, or None if too few of its digits would be right."""
    R, failed = lapack.dpotrf(gram)
    if failed or not lapack.dtrcon(R / np.sqrt(gram.diagonal()))[0] > 1 / WELL_CONDITIONED:
        return None
    return R


def _qr(Z: Matrix) -> Matrix:
    if len(Z) <= Z.shape[1]:
        return Z
    return np.triu(lapack.dgeqrt(min(16, Z.shape[1]), Z)[0][: Z.shape[1]])
