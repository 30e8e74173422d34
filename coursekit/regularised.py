"""Ridge and the lasso as estimators, with λ either given or chosen by cross-validation."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector
from coursekit._checks.estimator import LinearModel, regression_data
from coursekit._numerics.path_validation import condense_splits, path_losses
from coursekit.folds import Seed, make_splits
from coursekit.grids import edge_note
from coursekit.lasso import lasso_slopes
from coursekit.penalised import Solver, as_penalties, condensed_path, penalised_path
from coursekit.ridge import ridge_slopes
from coursekit.selection import lowest, summary


class _Penalised(LinearModel):
    _solver: Solver

    def __init__(self, lam: float = 0.1, fit_intercept: bool = True) -> None:
        self.lam = lam
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Set `intercept_` and `coef_`. X has one row a sample and no column of ones."""
        lams = as_penalties(self.lam, "lam")
        if len(lams) > 1:
            raise ValueError(f"lam must be one number. To try many, use {type(self).__name__}CV.")
        (w,) = penalised_path(self._solver, *regression_data(self, X, y), lams, self.fit_intercept)
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        return self


class Ridge(_Penalised):
    """The minimiser of ‖Xw − y‖² / N + λ Σ w_j². The intercept is free, and nothing is rescaled.

    >>> Ridge(lam=5).fit([[0], [1], [2], [3]], [101, 103, 105, 107]).coef_.round(6)
    array([0.4])
    """

    _solver = staticmethod(ridge_slopes)


class Lasso(_Penalised):
    """The minimiser of ‖Xw − y‖² / N + λ Σ |w_j|. The intercept is free, and nothing is rescaled.

    >>> Lasso(lam=6).fit([[0], [1], [2], [3]], [1, 3, 4, 8]).coef_
    array([0.])
    """

    _solver = staticmethod(lasso_slopes)


class _CrossValidated(LinearModel):
    _solver: Solver
    _default_lams: Any

    def __init__(
        self,
        lams: ArrayLike | None = None,
        cv: Any = 5,
        fit_intercept: bool = True,
        random_state: Seed = 0,
    ) -> None:
        self.lams = lams
        self.cv = cv
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the λ with the lowest mean validation error, and refit to all the rows with it.

        This sets `lam_`, `intercept_` and `coef_`; `table_`, with the errors of each λ; and
        `note_`, which is empty unless `lam_` is on the edge of the grid.
        """
        features, targets = regression_data(self, X, y)
        splits = make_splits(self.cv, features, targets, groups, random_state=self.random_state)
        data, runs = condense_splits(features, targets, splits)
        A, z, _ = data.centred(self.fit_intercept)
        lams = self._default_lams(A, z) if self.lams is None else as_penalties(self.lams)
        errors = summary(*path_losses(self._solver, runs, lams, self.fit_intercept))
        self.table_ = pd.DataFrame({"lam": lams} | errors)
        self.lam_ = float(lams[lowest(errors["validation"])])
        self.note_ = edge_note("lam", lams.tolist(), self.lam_)
        if self.lam_ > 0:
            (w,) = condensed_path(self._solver, data, np.array([self.lam_]), self.fit_intercept)
        else:  # Only the data themselves show which columns are dependent up to their rounding.
            (w,) = penalised_path(self._solver, features, targets, np.zeros(1), self.fit_intercept)
        self.intercept_, self.coef_ = float(w[0]), w[1:]
        return self


class RidgeCV(_CrossValidated):
    """`Ridge` with the best of `lams`. `cv` and `random_state` are as in `cross_validate`.

    By default, 100 values of λ run from far above the features' variances to far below them.

    >>> RidgeCV([0, 1, 9], cv=4).fit([[0], [1], [2], [3]], [1, 3, 5, 7]).lam_
    0.0
    """

    _solver = staticmethod(ridge_slopes)

    @staticmethod
    def _default_lams(A: Matrix, z: Vector) -> Vector:
        variances = np.sum(A**2, axis=0) / 2
        variances = variances[variances > 0] if variances.any() else np.ones(1)
        return np.geomspace(1e3 * variances.sum(), 1e-8 * variances.min(), 100)


class LassoCV(_CrossValidated):
    """`Lasso` with the best of `lams`. `cv` and `random_state` are as in `cross_validate`.

    By default, 100 values of λ run down from the one that zeroes every slope, through four powers
    of ten, and further if the features differ in size.

    >>> LassoCV([0, 1, 9], cv=4).fit([[0], [1], [2], [3]], [1, 3, 5, 7]).lam_
    0.0
    """

    _solver = staticmethod(lasso_slopes)

    @staticmethod
    def _default_lams(A: Matrix, z: Vector) -> Vector:
        lengths, top = np.linalg.norm(A, axis=0), np.abs(z @ A).max()
        if top == 0:
            return np.ones(1)
        return top * np.geomspace(1, 1e-4 * lengths[lengths > 0].min() / lengths.max(), 100)
