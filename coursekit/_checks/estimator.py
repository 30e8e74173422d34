"""What the estimators share: input checks, with errors that name the column.

scikit-learn's checks take longer than a small fit. So input that is plainly in order is accepted
at once, and everything else goes to scikit-learn, which converts it or refuses it.
"""

import copy
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from coursekit._checks.arrays import Matrix, Vector, all_finite, as_vector
from coursekit._checks.blame import blame_features, blame_targets, refuse_disguised

Fit = TypeVar("Fit", bound=Callable[..., Any])


def all_or_nothing(fit: Fit) -> Fit:
    """Make `fit` work on a copy, so that a failure or an interruption leaves the model as it was."""

    @wraps(fit)
    def fit_a_copy(model: Any, *args: Any, **kwargs: Any) -> Any:
        draft = copy.copy(model)
        fit(draft, *args, **kwargs)
        model.__dict__ = draft.__dict__  # One step, which Ctrl+C cannot cut in two.
        return model

    return cast(Fit, fit_a_copy)


def regression_data(model: BaseEstimator, X: ArrayLike, y: ArrayLike) -> tuple[Matrix, Vector]:
    """Check the arguments of a regressor's `fit`. The arrays may be the caller's: never write."""
    features, targets = _training_data(model, X, y, numeric=True)
    try:
        return features, as_vector(targets, "y")
    except ValueError:
        blame_targets(y, numeric=True)
        raise


def classification_data(
    model: BaseEstimator, X: ArrayLike, y: ArrayLike
) -> tuple[Matrix, NDArray[np.intp]]:
    """Check the arguments of a classifier's `fit`, set `classes_`, and number the labels."""
    features, labels = _training_data(model, X, y, numeric=False)
    try:
        classes = np.unique(labels)
    except TypeError:
        blame_targets(y, numeric=False)
        raise ValueError(
            "y mixes labels of different types. Use all text or all numbers."
        ) from None
    kind = classes.dtype.kind
    discrete = kind in "biuU" or (kind == "f" and (classes == classes.round()).all())
    # Any two values can name two classes. More than two may be a target for regression.
    if len(classes) > 2 and (not discrete or 2 * len(classes) > len(labels)):
        check_classification_targets(labels)
    model.classes_ = classes
    return features, np.searchsorted(classes, labels)


def new_features(model: BaseEstimator, X: ArrayLike) -> Matrix:
    """Check the argument of `predict` against the features that the model was fitted to."""
    check_is_fitted(model)
    features, names = _plain_features(X)
    if (
        features is not None
        and features.shape[1] == getattr(model, "n_features_in_", None)
        and names == list(getattr(model, "feature_names_in_", []))
    ):
        return features
    return _validated(model, X, reset=False)


def _training_data(model: BaseEstimator, X: Any, y: Any, numeric: bool) -> tuple[Matrix, Any]:
    features, names = _plain_features(X)
    targets = np.asarray(y) if type(y) in (np.ndarray, pd.Series) else np.empty(0)
    if features is None or targets.shape != (len(features),) or not _finite_numbers(targets):
        return _validated(model, X, y=y, y_numeric=numeric)
    model.n_features_in_ = features.shape[1]
    vars(model).pop("feature_names_in_", None)
    if names:
        model.feature_names_in_ = np.array(names, dtype=object)
    return features, targets


def _plain_features(X: Any) -> tuple[Matrix | None, list[str]]:
    """Return an array or table of finite numbers as floats, with its names; otherwise None."""
    names = []
    if type(X) is pd.DataFrame:
        names = X.columns.tolist()
        if not (X.columns.is_unique and all(type(name) is str for name in names)):
            return None, []
        if not all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in X.dtypes):
            return None, []
        X = X.to_numpy(dtype=float)
    if type(X) is np.ndarray and X.ndim == 2 and X.size and _finite_numbers(X):
        return X.astype(float, copy=False), names
    return None, []


def _finite_numbers(array: np.ndarray) -> bool:
    return all_finite(array) if array.dtype.kind == "f" else array.dtype.kind in "biu"


def _validated(model: BaseEstimator, X: ArrayLike, **options: Any) -> Any:
    refuse_disguised(X, "X")
    refuse_disguised(options.get("y"), "y")
    try:
        return validate_data(model, X, dtype=np.float64, **options)
    except (TypeError, ValueError):
        blame_features(X)
        blame_targets(options.get("y"), options.get("y_numeric", False))
        raise


class LinearModel(RegressorMixin, BaseEstimator):
    """A regressor that predicts w0 + w'x. Its `fit` sets `intercept_` and `coef_`."""

    intercept_: float
    coef_: Vector

    def predict(self, X: ArrayLike) -> Vector:
        """Return the prediction for each row of `X`."""
        return new_features(self, X) @ self.coef_ + self.intercept_
