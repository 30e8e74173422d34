"""Judging and choosing models by their loss on rows that they were not trained on.

A loss is a function (model, X, y) of a fitted model, and lower is always better.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone, is_classifier
from tqdm import tqdm

from coursekit._checks.arrays import Matrix, as_vector
from coursekit.folds import Rows, Seed, Split, make_splits
from coursekit.grids import Grid, candidates, edge_note

Loss: TypeAlias = Callable[[Any, Any, Any], float]
QUIET_SECONDS = 3  # A job shows its progress once it has run for this long.


class EdgeWarning(UserWarning):
    """The best value is on the edge of the grid, so a better one may lie beyond it."""


def squared_error(model: Any, X: Any, y: Any) -> float:
    """Return the mean squared error, which is the default loss of a regressor."""
    return float(np.mean((np.ravel(model.predict(X)) - as_vector(y, "y")) ** 2))


def error_rate(model: Any, X: Any, y: Any) -> float:
    """Return 1 − accuracy, which is the default loss of a classifier."""
    return float(np.mean(np.ravel(model.predict(X)) != np.ravel(y)))


def one_run(model: Any, X: Any, y: Any, split: Split, loss: Loss) -> tuple[float, float]:
    """Fit a fresh copy of the model, and return its training and its validation loss."""
    training = take(X, split.train), take(y, split.train)
    held_out = take(X, split.validation), take(y, split.validation)
    fitted = clone(model).fit(*training)
    return loss(fitted, *training), loss(fitted, *held_out)


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    loss: Loss | None = None,
    groups: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Return a table with a row for each fold, and its "train" and "validation" loss.

    `cv` is a number of folds, which are shuffled by `random_state` and stratified for a classifier.
    It may also be a scikit-learn splitter, which is given `groups`, or a list of pairs (training
    rows, validation rows). Put preprocessing in a `Pipeline`, so that each fold refits it.

    >>> from coursekit.regularised import Ridge
    >>> cross_validate(Ridge(0), [[0], [1], [2], [3]], [1, 3, 4, 8], cv=4).mean().round(2).tolist()
    [0.29, 2.23]
    """
    X, y = _indexable(X, y)
    splits = make_splits(cv, X, y, groups, is_classifier(model), random_state)
    (losses,) = _run_all([model], X, y, splits, loss, n_jobs, progress)
    return pd.DataFrame(losses, pd.RangeIndex(1, len(splits) + 1, name="fold"), _COLUMNS)


_COLUMNS = pd.Index(["train", "validation"])


@dataclass(frozen=True, repr=False)
class Search:
    """The outcome of a grid search.

    `table` has a row for each candidate: its settings, its mean "train" and "validation" loss, and
    the standard deviation "sd" of the latter over the folds. `best` holds the winning settings,
    `model` is the winner refitted to all the rows, and `notes` names the edges that it lies on.
    """

    table: pd.DataFrame
    best: dict[str, Any]
    model: Any
    notes: list[str]

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, float_format="{:.4g}".format, max_rows=60)
        return "\n".join([table, f"Best: {self.best}", *self.notes])


def grid_search(
    model: Any,
    grid: Grid,
    X: Any,
    y: Any,
    cv: Any = 5,
    loss: Loss | None = None,
    groups: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Search:
    """Cross-validate every combination in `grid` on the same folds, and refit the best.

    The grid maps names for `model.set_params` to lists of values. The other arguments are those of
    `cross_validate`. A tie goes to the earlier candidate, and a loss of NaN never wins. A winner on
    the edge of the grid draws an `EdgeWarning`.

    >>> from coursekit.regularised import Ridge
    >>> grid_search(Ridge(), {"lam": [0, 1, 9]}, [[0], [1], [2], [3]], [1, 3, 5, 7], cv=4).best
    {'lam': 0}
    """
    X, y = _indexable(X, y)
    settings = candidates(grid)
    models = [clone(model).set_params(**clone(setting, safe=False)) for setting in settings]
    splits = make_splits(cv, X, y, groups, is_classifier(model), random_state)
    losses = _run_all(models, X, y, splits, loss, n_jobs, progress)
    table = pd.DataFrame(settings).assign(**summary(losses[..., 0], losses[..., 1]))
    winner = lowest(table["validation"].to_numpy())
    best = settings[winner]
    notes = [n for key in best if (n := edge_note(key, [s[key] for s in settings], best[key]))]
    if notes:
        warnings.warn(" ".join(notes), EdgeWarning, stacklevel=2)
    return Search(table, best, models[winner].fit(X, y), notes)


def summary(train: Matrix, validation: Matrix) -> dict[str, Any]:
    """Return the columns of a table, from losses with a row a candidate and a column a fold."""
    with np.errstate(all="ignore"):  # A candidate that diverged has an infinite loss.
        many = validation.shape[1] > 1
        sd = validation.std(axis=1, ddof=1) if many else np.full(len(validation), np.nan)
        return {"train": train.mean(axis=1), "validation": validation.mean(axis=1), "sd": sd}


def lowest(losses: Any) -> int:
    """Return the position of the first lowest loss, passing over NaN."""
    if not np.isfinite(losses).any():
        raise ValueError("No candidate has a finite validation loss. Did every fit diverge?")
    return int(np.nanargmin(losses))


def take(data: Any, rows: Rows) -> Any:
    """Return the rows at these positions, keeping the column names of a DataFrame."""
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]


def _run_all(
    models: Sequence[Any],
    X: Any,
    y: Any,
    splits: list[Split],
    loss: Loss | None,
    n_jobs: int | None,
    progress: bool,
) -> np.ndarray:
    """Return the two losses of every model on every split. No run depends on another."""
    loss = loss or (error_rate if is_classifier(models[0]) else squared_error)
    if not callable(loss):
        raise TypeError(f"loss must be a function (model, X, y), lower being better, not {loss!r}.")
    jobs = (delayed(one_run)(model, X, y, split, loss) for model in models for split in splits)
    results = Parallel(n_jobs, return_as="generator")(jobs)
    if progress:
        results = tqdm(results, total=len(models) * len(splits), unit="fit", delay=QUIET_SECONDS)
    return np.reshape(list(results), (len(models), len(splits), 2))


def _indexable(X: Any, y: Any) -> tuple[Any, Any]:
    X, y = (data if hasattr(data, "shape") else np.asarray(data) for data in (X, y))
    if not X.shape or X.shape[:1] != y.shape[:1]:
        raise ValueError(f"X has shape {X.shape} and y {y.shape}: give one row of each a sample.")
    return X, y
