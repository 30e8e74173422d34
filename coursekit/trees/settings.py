"""Checks of settings and data that the tree estimators share."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from coursekit._checks.arrays import Vector
from coursekit._checks.settings import require_memory
from coursekit.trees.binning import MOST_BINS
from coursekit.trees.objectives import Loss

LEAST_TREE_BYTES = 250  # Even a single leaf has two arrays, each with a header.


def _whole(value: Any, least: float, most: float = math.inf) -> bool:
    return (
        isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most
    )


Demand = tuple[Callable[[Any], bool], str]
_AMOUNT: Demand = (
    lambda v: isinstance(v, Real) and 0 <= float(v) < math.inf,
    "a finite number, 0 or more",
)
_SHARE: Demand = lambda v: isinstance(v, Real) and 0 < float(v) <= 1, "above 0 and at most 1"
_COUNT_OR_NONE: Demand = lambda v: v is None or _whole(v, 1), "a whole number from 1 up, or None"
_DEMANDS: dict[str, Demand] = {
    "n_estimators": (lambda v: _whole(v, 1), "a whole number from 1 up"),
    "max_depth": (lambda v: v is None or _whole(v, 0), "a whole number, or None for no limit"),
    "max_bins": (
        lambda v: v is None or _whole(v, 2, MOST_BINS),
        f"a whole number from 2 to {MOST_BINS}, or None to try every threshold",
    ),
    "n_jobs": (
        lambda v: v is None or (_whole(v, -math.inf) and v != 0),
        "a number of threads, or None or -1 for every core",
    ),
    "random_state": (
        lambda v: (
            v is None or _whole(v, 0) or isinstance(v, np.random.Generator | np.random.RandomState)
        ),
        "a whole number from 0 up, a numpy generator, or None",
    ),
    "loss": (
        lambda v: v is None or isinstance(v, Loss),
        "None, or coursekit.trees.objectives.Loss(value, derivatives)",
    ),
    "max_features": _COUNT_OR_NONE,
    "patience": _COUNT_OR_NONE,
    "lam": _AMOUNT,
    "gamma": _AMOUNT,
    "min_child_weight": _AMOUNT,
    "learning_rate": _SHARE,
    "subsample": _SHARE,
    "colsample": _SHARE,
}


def check_settings(model: BaseEstimator) -> None:
    """Refuse a setting that makes no sense, and say what would."""
    for name, (allowed, demand) in _DEMANDS.items():
        if hasattr(model, name) and not allowed(value := getattr(model, name)):
            raise ValueError(f"{name} must be {demand}, not {value!r}.")
    if getattr(model, "patience", None) is None:  # Early stopping may never reach the count.
        trees = int(getattr(model, "n_estimators", 1))
        require_memory(trees * LEAST_TREE_BYTES, f"n_estimators = {trees:,}")


def check_scale(y: Vector) -> None:
    """Refuse targets whose squares, which a gain is made of, would leave the range of floats."""
    size = np.abs(y).max()
    if size > 1e100 or 0 < size < 1e-100:
        raise ValueError(
            f"The targets are of size {size:.3g}, too extreme to square. Change their units."
        )


def generator(random_state: Any) -> np.random.Generator:
    """Return a generator for any `random_state` that scikit-learn or numpy would take."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    return np.random.default_rng(random_state)
