"""Sums of products over the samples, such as X'X and X'y, in one pass and without a copy of X.

Subtracting N x̄x̄' from the raw X'X would cancel most digits of a feature such as a year or a time
stamp. So the rows are moved close to their mean first, a block at a time.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coursekit._checks.arrays import EPSILON, Matrix, Vector
from coursekit._numerics.factors import column_lengths, triangle

BLOCK = 512  # Rows. A block stays in the processor's cache between its subtraction and its use.
ONE_THREAD = 350_000  # Multiplications. OpenBLAS shares a larger product among its threads.


class Gram(NamedTuple):
    """Sums over the samples, with x_mean taken from each row of X and y_mean from y."""

    XX: Matrix
    Xy: Vector
    yy: float
    x_mean: Vector
    y_mean: float

    def safe_condition(self, N: int) -> float:
        """Return the condition number up to which equations in XX can be trusted.

        At 1e8 half the digits survive, and one correction finds the rest. The limit is lower if the
        data's own rounding could hide a linear relation, and 0 if y's squares are out of range.
        """
        rounding = rounding_error(N, self.x_mean, np.sqrt(self.XX.diagonal()))
        return min(0.01 / float(rounding @ rounding), 1e8) if 1e-280 < self.yy < 1e280 else 0


def centred_gram(X: Matrix, y: Vector, fit_intercept: bool = True) -> Gram:
    """Return X'X, X'y and y'y about the means, or about zero if there is no intercept.

    X holds checked floats and no column of ones. A constant column gives exact zeros.

    >>> gram = centred_gram(np.array([[0.0], [1], [2], [3]]), np.array([1.0, 3, 4, 8]))
    >>> gram.XX, gram.Xy, gram.x_mean, gram.y_mean
    (array([[5.]]), array([11.]), array([1.5]), 4.0)
    """
    N, d = X.shape
    shift = rough_mean(X, y) if fit_intercept else np.zeros(d + 1)
    products = shifted_products(X, y, shift)
    sums, products = products[0, 1:], products[1:, 1:]
    if fit_intercept:  # What is left of the mean is small, so removing it cancels nothing.
        products -= sums[:, None] * (sums / N)
        shift = shift + sums / N
    return Gram(products[:d, :d], products[d, :d], float(products[d, d]), shift[:d], shift.item(d))


def times_residuals(X: Matrix, y: Vector, w: Vector, gram: Gram) -> Vector:
    """Return X'(Xw − y) for the centred data."""
    weights = np.concatenate([[0], w, [-1]])
    blocks = shifted_blocks(X, y, np.append(gram.x_mean, gram.y_mean))
    return np.sum([(block @ weights) @ block for block in blocks], axis=0)[1:-1]


class Standardised(NamedTuple):
    """A triangular R and a z such that ‖Rv − z‖² is the summed squared error, less a constant.

    The weights v are those of the features (X − x_mean) / length, and `rounding` is the length of
    the error in each such column. A constant feature has an infinite length, and a column of zeros.
    """

    R: Matrix
    z: Vector
    x_mean: Vector
    y_mean: float
    length: Vector
    rounding: Vector


def standardised_qr(X: Matrix, y: Vector, fit_intercept: bool = True) -> Standardised:
    """Factorise the centred features as QR, and return R with columns of length 1, and z = Q'y."""
    N, d = X.shape
    with np.errstate(all="ignore"):
        mean = rough_mean(X, y) if fit_intercept else np.zeros(d + 1)
        R = triangle(block[:, 1 - fit_intercept :] for block in shifted_blocks(X, y, mean))
        if fit_intercept:  # With the ones as its first column, QR has finished the centring.
            R, mean = R[1:, 1:], mean + R[0, 1:] / R[0, 0]
        R, z, length = R[:d, :d], R[:d, d], column_lengths(R[:, :d])
        rounding = rounding_error(N, mean[:d], length)
    if not np.isfinite(length).all():
        raise ValueError("The features are too large for floating point. Rescale X.")
    constant = ~(rounding < 1)
    length[constant], rounding[constant] = np.inf, 0
    R /= length
    return Standardised(R, z, mean[:d], mean.item(d), length, rounding)


def rounding_error(N: int, mean: Vector, length: Vector) -> Vector:
    """Return the share of each centred column that may be rounding, in the data or our sums."""
    return 2 * EPSILON * N**0.5 * (1 + np.abs(mean) / length)


def shifted_products(X: Matrix, y: Vector, shift: Vector) -> Matrix:
    """Return Z'Z for the matrix Z whose rows `shifted_blocks` yields."""
    width = X.shape[1] + 2
    # BLAS's threads can spend longer exchanging a narrow product than computing it.
    rows = ONE_THREAD // width**2 if width <= 80 else len(X)
    products = np.zeros((width, width))
    with np.errstate(all="ignore"):  # The callers look for overflow in the result.
        for block in shifted_blocks(X, y, shift):
            for first in range(0, len(block), rows):
                piece = block[first : first + rows]
                products += piece.T @ piece
    return products


def rough_mean(X: Matrix, y: Vector) -> Vector:
    """Return the mean of (x, y) over a few evenly spaced rows. It is exact for a constant."""
    every = max(1, len(X) // 64)
    rows = np.column_stack([X[::every], y[::every]])
    first = rows[0].copy()
    rows -= first
    return first + rows.sum(axis=0) / len(rows)


def shifted_blocks(X: Matrix, y: Vector, shift: Vector) -> Iterator[Matrix]:
    """Yield the rows (1, x − shift[:-1], y − shift[-1]) in blocks. Each overwrites the last."""
    N, d = X.shape
    step = max(BLOCK, 4 * d)  # QR wastes its work on a block that is not tall.
    buffer = np.empty((min(N, step), d + 2), order="F" if X.flags.f_contiguous else "C")
    buffer[:, 0] = 1
    for first in range(0, N, step):
        rows, block = slice(first, first + step), buffer[: N - first]
        np.subtract(X[rows], shift[:-1], out=block[:, 1:-1])
        np.subtract(y[rows], shift[-1], out=block[:, -1])
        yield block


def weighted_blocks(X: Matrix, root: Vector) -> Iterator[Matrix]:
    """Yield the rows of diag(root) X in blocks."""
    step = 4 * BLOCK
    return (X[i : i + step] * root[i : i + step, None] for i in range(0, len(X), step))


def weighted_gram(X: Matrix, root: Vector) -> Matrix:
    """Return X' diag(root²) X."""
    gram = np.zeros((X.shape[1], X.shape[1]))
    for block in weighted_blocks(X, root):
        gram += block.T @ block
    return gram
