"""Sums of products over the samples, such as X'X and X'y, in one pass and without a copy of X.

Subtracting N x̄x̄' from the raw X'X would cancel most digits of a feature such as a year or a time
stamp. So the rows are moved close to their mean first, a block at a time.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.threads import WORK_PER_THREAD, Team

BLOCK = 512  # Rows. A block stays in the processor's cache between its subtraction and its use.
ONE_THREAD = 350_000  # Multiplications. OpenBLAS shares a larger product among its threads.
MOST_THREADS = 4  # Between products each thread needs the interpreter, which serves one at a time.


class Gram(NamedTuple):
    """Sums over the samples, with x_mean taken from each row of X and y_mean from y."""

    XX: Matrix
    Xy: Vector
    yy: float
    x_mean: Vector
    y_mean: float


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


def shifted_products(X: Matrix, y: Vector, shift: Vector) -> Matrix:
    """Return Z'Z for the matrix Z whose rows `shifted_blocks` yields."""
    width = X.shape[1] + 2
    # BLAS's threads can spend longer exchanging a narrow product than computing it. So such a
    # product is cut into pieces that BLAS leaves to one thread, and ours share out the rows.
    narrow = width <= 80
    rows = ONE_THREAD // width**2 if narrow else BLOCK

    def total(share: slice) -> Matrix:
        products = np.zeros((width, width))
        with np.errstate(all="ignore"):  # The callers look for overflow in the result.
            for block in shifted_blocks(X[share], y[share], shift):
                for first in range(0, len(block), rows):
                    piece = block[first : first + rows]
                    products += piece.T @ piece
        return products

    with Team(None, work=min(X.size, MOST_THREADS * WORK_PER_THREAD) if narrow else 0) as team:
        return reduce(np.add, team.map(total, team.shares(len(X))))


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
    buffer = np.empty((min(N, BLOCK), d + 2), order="F" if X.flags.f_contiguous else "C")
    buffer[:, 0] = 1
    for first in range(0, N, BLOCK):
        rows, block = slice(first, first + BLOCK), buffer[: N - first]
        np.subtract(X[rows], shift[:-1], out=block[:, 1:-1])
        np.subtract(y[rows], shift[-1], out=block[:, -1])
        yield block


def row_blocks(N: int) -> list[slice]:
    """Cut N rows into runs that are short enough to stay in the processor's cache."""
    return [slice(first, first + 4 * BLOCK) for first in range(0, N, 4 * BLOCK)]


def weighted_blocks(X: Matrix, root: Vector) -> Iterator[Matrix]:
    """Yield the rows of diag(root) X in blocks."""
    return (X[rows] * root[rows, None] for rows in row_blocks(len(X)))


def weighted_gram(X: Matrix, root: Vector) -> Matrix:
    """Return X' diag(root²) X."""
    gram = np.zeros((X.shape[1], X.shape[1]))
    for block in weighted_blocks(X, root):
        gram += block.T @ block
    return gram


def triangle(blocks: Iterable[Matrix]) -> Matrix:
    """Return R with R'R = Z'Z, where Z stacks the blocks, by QR and so without forming Z'Z.

    R is square and upper triangular, unless Z has fewer rows than columns. Then it is Z itself.
    """
    R = None
    for block in blocks:
        R = block.copy() if R is None else np.vstack([R, block])
        if len(R) >= (width := R.shape[1]):
            R = np.triu(lapack.dgeqrt(min(16, width), R)[0][:width])
    return np.asarray(R)
