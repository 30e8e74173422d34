"""Dividing the rows of a data set into parts for training, validation and testing."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit._checks.arrays import as_labels, as_vector
from coursekit._checks.rows import as_split
from coursekit._checks.settings import as_count

Rows: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = np.random.Generator | int | None


def hold_out(N: int, fractions: ArrayLike = (0.6, 0.2, 0.2), random_state: Seed = 0) -> list[Rows]:
    """Shuffle the row numbers, and cut them into parts of the given relative sizes.

    >>> [len(rows) for rows in hold_out(1000, [0.7, 0.2, 0.1])]
    [700, 200, 100]
    """
    N, shares = as_count(N, "N, the number of rows,"), as_vector(fractions, "fractions")
    if shares.min() <= 0 or not np.isclose(shares.sum(), 1):
        raise ValueError(f"fractions must be positive and add up to 1, not {shares.tolist()}.")
    ends = np.rint(N * np.cumsum(shares) / shares.sum()).astype(np.intp)
    if np.diff(ends, prepend=0).min() < 1:
        raise ValueError(f"{N} rows leave one of the parts empty. Use fewer parts or more data.")
    return np.split(np.random.default_rng(random_state).permutation(N), ends[:-1])


def deal(N: int, k: int, random_state: Seed = 0, classes: ArrayLike | None = None) -> list[Rows]:
    """Shuffle the row numbers, and deal them into k folds like cards.

    With `classes`, each fold gets its share of every class, to within one row.

    >>> [len(rows) for rows in deal(10, 3)]
    [4, 3, 3]
    """
    if as_count(k, "The number of folds", least=2) > as_count(N, "N, the number of rows,"):
        raise ValueError(f"Cannot make {k} folds from {N} sample{'s' * (N != 1)}. Use fewer folds.")
    order = np.random.default_rng(random_state).permutation(N)
    if classes is not None:  # Sorting the pack by class gives every fold its share of each.
        order = order[np.argsort(as_labels(classes, "classes", N)[order], kind="stable")]
    return [np.sort(order[fold::k]) for fold in range(k)]


@dataclass(frozen=True)
class Split:
    """The rows held out in one run. Training uses all the other rows, unless `only` lists some."""

    N: int
    validation: Rows
    only: Rows | None = None

    @property
    def train(self) -> Rows:
        """The training rows, made on demand so that many folds need little memory."""
        return np.delete(np.arange(self.N), self.validation) if self.only is None else self.only


def make_splits(
    cv: Any, X: Any, y: Any, groups: Any = None, stratify: bool = False, random_state: Seed = 0
) -> list[Split]:
    """Return the runs that `cv` asks for.

    It is a number of folds, a scikit-learn splitter, or a list of (training, validation) rows.
    """
    N = len(y)
    splitter = hasattr(cv, "get_n_splits")
    if groups is not None and not splitter:
        raise ValueError("groups needs a splitter that uses them, such as cv=GroupKFold(5).")
    groups = None if groups is None else as_labels(groups, "groups", N)
    listed = np.iterable(cv) and not isinstance(cv, str)
    if not (splitter or listed):
        classes = as_labels(y, "y") if stratify else None
        return [Split(N, rows) for rows in deal(N, cv, random_state, classes)]
    pairs = cv.split(X, y, groups) if splitter else cv
    splits = [Split(N, *as_split(pair, N, groups)) for pair in pairs]
    if not splits:
        raise ValueError("cv holds no splits. A generator can be used only once: pass a list.")
    return splits
