"""Ridge and the lasso with λ chosen by cross-validation, for little more than the cost of one fit.

Each fold is condensed once to a few rows, which then serve both for training and for validation.
So the work that grows with N is done once, however many folds and values of λ there are.
"""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from coursekit import lasso, ridge
from coursekit._checks.arrays import Matrix, Vector
from coursekit._checks.estimator import LinearModel, all_or_nothing, regression_data
from coursekit._checks.settings import as_penalties
from coursekit._numerics.condensed import Condensed, Solver, all_but_one, condense, union
from coursekit._numerics.factors import directions
from coursekit._numerics.gram import rough_mean
from coursekit.folds import Seed, Split, make_splits
from coursekit.grids import edge_note, spanning
from coursekit.selection import tabulate


class _CrossValidated(LinearModel):
    _solver: Solver
    _final_solver: Solver
    _grid: Callable[[Matrix, Vector, Vector], Vector]

    def __init__(
        self,
        lams: ArrayLike | None = None,
        cv: Any = 5,
        fit_intercept: bool = True,
        random_state: Seed = 0,
    ) -> None:
        self.lams, self.cv = lams, cv
        self.fit_intercept, self.random_state = fit_intercept, random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the λ with the lowest mean validation error, and refit to all the rows with it.

        This sets `lam_`, `intercept_` and `coef_`; `table_` and `folds_`, as in `grid_search`; and
        `note_`, which is empty unless you gave `lams` and the best lies on their edge.
        """
        X, y = regression_data(self, X, y)
        splits = make_splits(self.cv, X, y, groups, random_state=self.random_state)
        data, runs = _condense_splits(X, y, splits)
        lams = self._default_lams(data, len(y)) if self.lams is None else as_penalties(self.lams)
        losses = []
        for training, held_out in runs:
            path = training.path(self._solver, lams, self.fit_intercept)
            losses.append([training.mse(path), held_out.mse(path)])
        settings = [{"lam": lam} for lam in lams.tolist()]
        self.table_, self.folds_, winner = tabulate(settings, np.transpose(losses, (2, 0, 1)))
        self.lam_ = float(lams[winner])
        self.note_ = "" if self.lams is None else edge_note("lam", lams.tolist(), self.lam_)
        (w,) = data.path(self._final_solver, lams[[winner]], self.fit_intercept)
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        return self

    def _default_lams(self, data: Condensed, N: int) -> Vector:
        A, z, _, rounding = data.centred(self.fit_intercept)
        s = directions(A, rounding).s
        if not (len(s) and (z @ A).any()):  # Every λ gives slopes of 0.
            return np.ones(1)
        lams = self._grid(A, z, s)
        # If the slopes can fit every row, λ = 0 leaves a tie, and a tiny λ is the limit instead.
        return np.append(lams, 0) if len(s) + self.fit_intercept < N else lams


class RidgeCV(_CrossValidated):
    """`Ridge` with the best of `lams`. `cv` and `random_state` are as in `cross_validate`.

    By default λ runs all the way from slopes of 0 to least squares, so no better one lies outside.

    >>> RidgeCV([0, 1, 9], cv=4).fit([[0], [1], [2], [3]], [1, 3, 5, 7]).lam_
    0.0
    """

    _solver = _final_solver = staticmethod(ridge.shrink)

    @staticmethod
    def _grid(A: Matrix, z: Vector, s: Vector) -> Vector:
        # λ acts on a direction when it is near the curvature s². The two ends are the limits.
        steep, flat = s.max() ** 2, s.min() ** 2
        return np.r_[1e16 * steep, spanning(1e3 * steep, 1e-5 * flat), 1e-10 * flat]


class LassoCV(_CrossValidated):
    """`Lasso` with the best of `lams`. `cv` and `random_state` are as in `cross_validate`.

    By default λ runs all the way from slopes of 0 to least squares, so no better one lies outside.

    >>> LassoCV([0, 1, 9], cv=4).fit([[0], [1], [2], [3]], [1, 3, 5, 7]).lam_
    0.0
    """

    _solver = staticmethod(lasso.lasso_slopes)
    _final_solver = staticmethod(lasso.verified_slopes)

    @staticmethod
    def _grid(A: Matrix, z: Vector, s: Vector) -> Vector:
        # The gradient along a direction is in proportion to its s. The two ends are the limits.
        steep = np.abs(z @ A).max()
        flat = steep * s.min() / s.max()
        return np.r_[1e8 * steep, spanning(steep, 1e-4 * flat), 1e-8 * flat]


def _condense_splits(
    X: Matrix, y: Vector, splits: list[Split]
) -> tuple[Condensed, Iterator[tuple[Condensed, Condensed]]]:
    """Return a stand-in for all the data, and those for each training and validation set."""
    origin = rough_mean(X, y)
    held_out = [condense(X[s.validation], y[s.validation], origin) for s in splits]
    uses = np.bincount(np.concatenate([s.validation for s in splits]), minlength=len(y))
    if (uses == 1).all() and all(s.only is None for s in splits):  # Each trains on the other folds.
        return union(held_out), zip(all_but_one(held_out), held_out)
    training = (condense(X[s.train], y[s.train], origin) for s in splits)
    return condense(X, y, origin), zip(training, held_out)
