"""What ridge and the lasso share: checking λ, leaving the intercept free, and the case λ = 0."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector, as_floats
from coursekit._checks.settings import require_memory
from coursekit._numerics.condensed import Condensed, condense, with_intercepts
from coursekit.least_squares import solve

#: From A, z and positive λ, one row of slopes for each λ, minimising ½‖Aw − z‖² plus a penalty.
Solver: TypeAlias = Callable[[Matrix, Vector, Vector], Matrix]


def as_penalties(lams: ArrayLike, name: str = "lams") -> Vector:
    """Return one or more penalty strengths as a vector."""
    values = np.atleast_1d(as_floats(lams, name))
    if values.ndim != 1:
        raise ValueError(f"{name} must be a flat list of numbers, but has shape {values.shape}.")
    if values.size == 0:
        raise ValueError(
            f"{name} is empty. Give at least one λ, such as np.geomspace(1e-4, 10, 50)."
        )
    if values.min() < 0:
        raise ValueError(
            f"{name} must be zero or positive, not {values.min():g}: "
            "a negative λ would reward large weights."
        )
    return values


def penalised_path(
    solver: Solver, X: Matrix, y: Vector, lams: Vector, fit_intercept: bool
) -> Matrix:
    """Return one row of weights for each λ, intercept first, from data that have been checked."""
    _require_room(len(lams), X.shape[1])
    path = np.zeros((len(lams), X.shape[1] + 1))
    if lams.any():
        path[lams > 0] = condensed_path(solver, condense(X, y), lams[lams > 0], fit_intercept)
    if not lams.all():
        path[lams == 0] = solve(X, y, fit_intercept).w
    return path


def condensed_path(solver: Solver, data: Condensed, lams: Vector, fit_intercept: bool) -> Matrix:
    """Return the same from condensed data."""
    A, z, means = data.centred(fit_intercept)
    _require_room(len(lams), A.shape[1])
    slopes = np.zeros((len(lams), A.shape[1]))
    if lams.any():
        slopes[lams > 0] = solver(A, z, lams[lams > 0])
    if not lams.all():
        slopes[lams == 0] = solve(A, z, fit_intercept=False).w[1:]
    return with_intercepts(slopes, means)


def _require_room(penalties: int, d: int) -> None:
    # The solver's slopes and the path with its intercepts are both held at the end.
    require_memory(2 * 8 * penalties * d, f"A path of {penalties:,} values of λ on {d:,} features")
