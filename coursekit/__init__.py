"""The optimisation and statistics behind machine learning: `import coursekit as ck`.

Names load on first use, so that lecture 1 waits for neither scikit-learn nor numba.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "stationary": ["stationary_points"],
    "quadratics": ["definiteness"],
    "finite_differences": ["check_gradient"],
    "descent": ["gradient_descent"],
    "stochastic": ["stochastic_descent"],
    "pnorm": ["PNormRegression"],
    "series": ["read_series"],
    "statistics": ["moments"],
    "regression": ["LinearRegression"],
    "classification": ["LogisticRegression"],
    "ridge": ["ridge_path"],
    "lasso": ["lasso_path"],
    "regularised": ["Ridge", "Lasso", "RidgeCV", "LassoCV"],
    "selection": ["cross_validate", "grid_search"],
    "trees.lone": ["TreeRegressor", "TreeClassifier"],
    "trees.bagging": ["BaggedRegressor", "BaggedClassifier"],
    "trees.boosting": ["BoostedRegressor", "BoostedClassifier"],
    "datasets": ["load_dataset"],
    "widgets.figure": ["live"],
    "widgets.controls": ["slider", "switch"],
    "listing": ["source"],
    "exercises.catalogue": ["exercise", "progress"],
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'coursekit' has no attribute {name!r}")
    return getattr(import_module(f"coursekit.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
