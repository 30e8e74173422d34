"""Many samples boiled down to a few rows that give every linear model the same squared error.

Put the data in a table Z = [1, X, y]. The residuals are Z v with v = (w, −1), so the summed
squared error is v'Z'Zv, and any matrix R with R'R = Z'Z can stand in for Z. It needs no more rows
than Z has columns. Stacking the stand-ins of two data sets gives a stand-in for their union.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from coursekit._checks.arrays import EPSILON, Matrix, Vector
from coursekit._checks.settings import as_flag, require_memory
from coursekit._numerics.factors import ROUNDING, cholesky, directions, triangle
from coursekit._numerics.gram import rough_mean, shifted_blocks, shifted_products

#: From A, z and positive λ, one row of slopes for each λ, minimising ½‖Aw − z‖² plus a penalty.
Solver: TypeAlias = Callable[[Matrix, Vector, Vector], Matrix]


class Condensed(NamedTuple):
    """A stand-in `R` for [1, X, y]. `origin` was subtracted from [X, y], to spare digits."""

    R: Matrix
    origin: Vector

    def centred(self, fit_intercept: bool) -> tuple[Matrix, Vector, Vector, Vector]:
        """Return A and z, the means of [X, y], and the length of the rounding in each column of A.

        ½‖Aw − z‖² is the mean squared error of the slopes w, with the best intercept for them.
        """
        ones, table = self.R[:, 0], self.R[:, 1:]
        N = ones @ ones
        shift = ones @ table / N if as_flag(fit_intercept, "fit_intercept") else -self.origin
        centred = table - np.outer(ones, shift)
        # What is left of a constant column is rounding error, which must not be fitted.
        centred[:, np.abs(centred).max(axis=0) <= ROUNDING * np.sqrt(N) * np.abs(shift)] = 0
        centred *= np.sqrt(2 / N)
        A, means = centred[:, :-1], shift + self.origin
        rounding = 2 * EPSILON * (N**0.5 * np.linalg.norm(A, axis=0) + 2**0.5 * np.abs(means[:-1]))
        return A, centred[:, -1], means, rounding

    def path(self, solver: Solver, lams: Vector, fit_intercept: bool) -> Matrix:
        """Return one row of weights for each λ, intercept first."""
        A, z, means, rounding = self.centred(fit_intercept)
        d = A.shape[1]
        require_memory(16 * len(lams) * d, f"A path of {len(lams):,} values of λ on {d:,} features")
        slopes = np.zeros((len(lams), d))
        if lams.any():
            slopes[lams > 0] = solver(A, z, lams[lams > 0])
        if not lams.all():  # As in least squares, a tie goes to the shortest standardised slopes.
            length = np.linalg.norm(A, axis=0)
            length[length <= rounding] = np.inf
            U, s, V, _ = directions(A / length, rounding / length)
            slopes[lams == 0] = V @ (z @ U / s) / length
        return np.column_stack([means[-1] - slopes @ means[:-1], slopes]) + 0.0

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
    tall = len(X) > X.shape[1] + 2
    R = cholesky(shifted_products(X, y, origin), worst=1e7) if tall else None
    if R is None:
        R = triangle(shifted_blocks(X, y, origin))
    sizes = np.abs(R).max(axis=0)
    if not (sizes.max() < 1e140 and sizes[sizes > 0].min() > 1e-140):
        raise ValueError("The squares of the data are beyond floating point. Rescale X or y.")
    return Condensed(R, origin)


def union(parts: list[Condensed]) -> Condensed:
    """Return a stand-in for several data sets together. They must have the same origin."""
    Z = np.vstack([part.R for part in parts])
    return Condensed(triangle([Z]) if len(Z) > Z.shape[1] else Z, parts[0].origin)


def all_but_one(parts: list[Condensed], *rest: Condensed) -> Iterator[Condensed]:
    """Yield, for each part, the union of the other parts and `rest`.

    Halving takes k log k unions where the plain way takes k². Subtracting a part from the total
    would be quicker still, but loses every digit if that part holds an outlier.
    """
    if len(parts) == 1:
        yield from rest
        return
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    yield from all_but_one(left, union([*rest, *right]))
    yield from all_but_one(right, union([*rest, *left]))
