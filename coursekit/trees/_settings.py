"""Reading and checking the settings of a tree estimator."""

import math
from numbers import Integral
from typing import Any

import numpy as np

from coursekit._checks.arrays import Vector
from coursekit._checks.settings import as_amount, as_count, require_memory
from coursekit._numerics.threads import Team
from coursekit.trees.growing import NO_LIMIT, Rules

LEAST_TREE_BYTES = 250  # Even a single leaf has two arrays, each with a header.


def squarable(y: Vector) -> Vector:
    """Refuse targets whose squares, which a gain is made of, would leave the range of floats."""
    size = np.abs(y).max()
    if size > 1e100 or 0 < size < 1e-100:
        raise ValueError(f"Targets of size {size:.3g} cannot be squared. Change their units.")
    return y


def optional_count(model: Any, name: str, least: int = 1, most: float = math.inf) -> int | None:
    """Return a setting that is a whole number or None."""
    value = getattr(model, name)
    return None if value is None else as_count(value, name, least, most)


def share(model: Any, name: str) -> float:
    """Return a setting that is above 0 and at most 1."""
    return as_amount(getattr(model, name), name, positive=True, most=1)


def rules(model: Any) -> Rules:
    """Return the limits that every kind of tree has."""
    depth = optional_count(model, "max_depth", least=0)
    # Every sample has h > 0, so any positive least weight rules out an empty child.
    least = max(as_amount(model.min_child_weight, "min_child_weight"), math.ulp(0))
    return Rules(NO_LIMIT if depth is None else min(depth, NO_LIMIT), least)


def tree_count(model: Any) -> int:
    """Return `n_estimators`, if so many trees can fit in memory."""
    K = as_count(model.n_estimators, "n_estimators")
    if getattr(model, "patience", None) is None:  # Early stopping may never reach the count.
        require_memory(K * LEAST_TREE_BYTES, f"n_estimators = {K:,}")
    return K


def team(model: Any, work: float) -> Team:
    """Return the threads that `n_jobs` allows for this much work."""
    if model.n_jobs == 0 or not isinstance(model.n_jobs, Integral | None):
        raise ValueError(
            f"n_jobs must be a number of threads, or -1 for all, not {model.n_jobs!r}."
        )
    return Team(None if model.n_jobs is None else int(model.n_jobs), work)


def generator(model: Any) -> np.random.Generator:
    """Return a generator for any `random_state` that scikit-learn or numpy would take."""
    if isinstance(model.random_state, np.random.RandomState):
        return np.random.default_rng(model.random_state.randint(2**31 - 1))
    if isinstance(model.random_state, np.random.Generator):
        return model.random_state
    return np.random.default_rng(optional_count(model, "random_state", least=0))
