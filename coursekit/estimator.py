"""What the estimators share: scikit-learn's input checks, with errors that name the column."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from coursekit.arrays import Matrix, Vector, as_vector


def regression_data(model: BaseEstimator, X: ArrayLike, y: ArrayLike) -> tuple[Matrix, Vector]:
    """Check the arguments of a regressor's `fit`. The arrays may be the caller's: never write."""
    features, targets = _validated(model, X, y=y, y_numeric=True)
    return features, as_vector(targets, "y")


def classification_data(
    model: BaseEstimator, X: ArrayLike, y: ArrayLike
) -> tuple[Matrix, NDArray[np.intp]]:
    """Check the arguments of a classifier's `fit`, set `classes_`, and number the labels."""
    features, labels = _validated(model, X, y=y)
    check_classification_targets(labels)
    model.classes_, codes = np.unique(labels, return_inverse=True)
    return features, codes


def new_features(model: BaseEstimator, X: ArrayLike) -> Matrix:
    """Check the argument of `predict` against the features that the model was fitted to."""
    check_is_fitted(model)
    return _validated(model, X, reset=False)


def _validated(model: BaseEstimator, X: ArrayLike, **options: Any) -> Any:
    try:
        return validate_data(model, X, dtype=np.float64, **options)
    except ValueError:
        if np.ndim(X) == 2:
            _blame_a_column(pd.DataFrame(X))
        raise


def _blame_a_column(table: pd.DataFrame) -> None:
    for name, column in table.items():
        numbers = pd.to_numeric(column, errors="coerce").astype(complex)
        for row in np.flatnonzero(~np.isfinite(numbers))[:1]:
            value = column.iloc[row]
            if isinstance(value, str):
                problem = f"text ({value!r}). Drop the column, or encode it with pd.get_dummies."
            else:
                problem = f"{'NaN' if pd.isna(value) else value}. Drop that row, or fill it in."
            raise ValueError(f"Column {name!r} of X, at position {row}, holds {problem}") from None


class LinearModel(RegressorMixin, BaseEstimator):
    """A regressor that predicts w0 + w'x. Its `fit` sets `intercept_` and `coef_`."""

    intercept_: float
    coef_: Vector

    def predict(self, X: ArrayLike) -> Vector:
        """Return the prediction for each row of `X`."""
        return new_features(self, X) @ self.coef_ + self.intercept_
