"""What the estimators share: the door's checks, joined to scikit-learn's conventions."""

import copy
import math
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from coursekit._checks.arrays import Matrix, Vector, as_floats, as_labels
from coursekit._checks.settings import require_memory

Fit = TypeVar("Fit", bound=Callable[..., Any])


def all_or_nothing(fit: Fit) -> Fit:
    """Make `fit` work on a copy, so that an error or an interruption leaves the model whole."""

    @wraps(fit)
    def fit_a_copy(model: Any, *args: Any, **kwargs: Any) -> Any:
        draft = copy.copy(model)
        fit(draft, *args, **kwargs)
        model.__dict__ = draft.__dict__  # One step, which Ctrl+C cannot cut in two.
        return model

    return cast(Fit, fit_a_copy)


def regression_data(model: BaseEstimator, X: ArrayLike, y: ArrayLike) -> tuple[Matrix, Vector]:
    """Check the arguments of a regressor's `fit`. The arrays may be the caller's: never write."""
    features = _features(model, X, y=y)
    targets = column_or_1d(as_floats(y, "y"), warn=True)
    check_consistent_length(features, targets)
    return features, targets


def classification_data(
    model: BaseEstimator, X: ArrayLike, y: ArrayLike
) -> tuple[Matrix, NDArray[np.intp]]:
    """Check the arguments of a classifier's `fit`, set `classes_`, and number the labels."""
    features, labels = _features(model, X, y=y), as_labels(y, "y")
    check_consistent_length(features, column_or_1d(y, warn=True))
    try:
        model.classes_, codes = np.unique(labels, return_inverse=True)
    except TypeError:
        raise ValueError("y mixes labels of different types. Use text or numbers.") from None
    if len(model.classes_) > 2:  # Any two values can name two classes. More may be measurements.
        check_classification_targets(labels)
    return features, codes


def new_features(model: BaseEstimator, X: ArrayLike) -> Matrix:
    """Check the argument of `predict` against the features that the model was fitted to."""
    check_is_fitted(model)
    return _features(model, X, reset=False)


def last_step(model: Any, X: Any) -> tuple[Any, Matrix, list[str]]:
    """Return a fitted model, or a pipeline's last, with the features it sees and their names."""
    check_is_fitted(model)
    before: Any = None
    if isinstance(model, Pipeline):
        before, model = model[:-1] or None, model[-1]
    features = new_features(model, before.transform(X) if before else X)
    names = getattr(model, "feature_names_in_", [f"x{j}" for j in range(features.shape[1])])
    with suppress(AttributeError):  # There may be no pipeline, or a step that gives no names.
        names = before.get_feature_names_out()
    return model, features, list(names)


def _features(model: BaseEstimator, X: Any, **options: Any) -> Matrix:
    """Return X as floats. scikit-learn checks its shape, and records or compares its names."""
    if issparse(X) and get_tags(model).input_tags.sparse:
        require_memory(8 * math.prod(X.shape), f"A dense copy of X, of shape {X.shape},")
        X = X.toarray()
    features = check_array(as_floats(X, "X"), ensure_all_finite=False, estimator=model)
    validate_data(model, X, skip_check_array=True, **options)
    if "y" in options:
        model.n_samples_fit_ = len(features)
    return features


class Model(BaseEstimator):
    """An estimator that takes a sparse X, as one-hot encoding gives, by making it dense."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LinearModel(RegressorMixin, Model):
    """A regressor that predicts w0 + w'x. Its `fit` sets `intercept_` and `coef_`."""

    intercept_: float
    coef_: Vector

    def predict(self, X: ArrayLike) -> Vector:
        """Return the prediction for each row of `X`."""
        return new_features(self, X) @ self.coef_ + self.intercept_
