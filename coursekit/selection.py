"""Judging and choosing models by their loss on rows that they were not trained on.

A loss is a function (model, X, y) of a fitted model, and lower is always better. scikit-learn and
joblib take a second to load, so each is imported where it is used.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from coursekit._checks.arrays import as_labels, as_vector
from coursekit._checks.rows import as_rows, check_loss
from coursekit.folds import Rows, Seed, Split, make_splits
from coursekit.grids import Grid, candidates, edge_note, written

Score: TypeAlias = Callable[[Any, Any, Any], float]
QUIET_SECONDS = 3  # A job shows its progress once it has run for this long.


class EdgeWarning(UserWarning):
    """The best value is on the edge of the grid, so a better one may lie beyond it."""


def squared_error(model: Any, X: Any, y: Any) -> float:
    """Return the mean squared error, which is the default loss of a regressor."""
    return float(np.mean((np.ravel(model.predict(X)) - as_vector(y, "y")) ** 2))


def error_rate(model: Any, X: Any, y: Any) -> float:
    """Return 1 − accuracy, which is the default loss of a classifier."""
    return float(np.mean(np.ravel(model.predict(X)) != as_labels(y, "y")))


def one_run(model: Any, X: Any, y: Any, split: Split, loss: Score) -> tuple[float, float]:
    """Fit a fresh copy of the model, and return its training and its validation loss."""
    from sklearn.base import clone

    training = take(X, split.train), take(y, split.train)
    held_out = take(X, split.validation), take(y, split.validation)
    fitted = clone(model).fit(*training)
    return loss(fitted, *training), loss(fitted, *held_out)


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    loss: Score | None = None,
    groups: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Return a table with a row for each fold, and its "train" and "validation" loss.

    `cv` is a number of folds, which are shuffled by `random_state` and stratified for a classifier.
    It may also be a scikit-learn splitter, which is given `groups`, or a list of pairs (training
    rows, validation rows). Put preprocessing in a `Pipeline`, so that each fold refits it.

    >>> from coursekit import Ridge
    >>> cross_validate(Ridge(0), [[0], [1], [2], [3]], [1, 3, 4, 8], cv=4).mean().round(2).tolist()
    [0.29, 2.23]
    """
    (losses,) = _run_all([model], X, y, cv, loss, groups, random_state, n_jobs, progress)
    return pd.DataFrame(losses, _numbered(len(losses)), ["train", "validation"])


@dataclass(frozen=True, repr=False)
class GridResult:
    """The outcome of a grid search.

    `table` has a row for each candidate: its settings, its mean "train" and "validation" loss, and
    the standard deviation "sd" of the latter. `folds` has the same rows, with the validation loss
    of each fold, so that two candidates can be compared fold by fold. `best` holds the winning
    settings, `model` is the winner refitted to all the rows, and `notes` names its edges.
    """

    table: pd.DataFrame
    folds: pd.DataFrame
    best: dict[str, Any]
    model: Any
    notes: list[str]

    def __repr__(self) -> str:
        settings = self.table[list(self.best)].map(written)
        # The losses get enough digits to tell the winner from the runner-up.
        best = np.unique(self.table["validation"])[:2]
        n = next(n for n in range(4, 18) if len({f"{loss:.{n}g}" for loss in best}) == len(best))
        table = self.table.assign(**settings).to_string(
            index=False, float_format=f"{{:.{n}g}}".format, max_rows=60
        )
        return "\n".join([table, f"Best: {self.best}", *self.notes])


def grid_search(
    model: Any,
    grid: Grid,
    X: Any,
    y: Any,
    cv: Any = 5,
    loss: Score | None = None,
    groups: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> GridResult:
    """Cross-validate every combination in `grid` on the same folds, and refit the best.

    The grid maps names for `model.set_params` to lists of values. The other arguments are those of
    `cross_validate`. A tie goes to the earlier candidate, and a loss of NaN never wins. A winner on
    the edge of the grid draws an `EdgeWarning`.

    >>> from coursekit import Ridge
    >>> grid_search(Ridge(), {"lam": [0, 1, 9]}, [[0], [1], [2], [3]], [1, 3, 5, 7], cv=4).best
    {'lam': 0}
    """
    from sklearn.base import clone

    settings = candidates(grid)
    models = [clone(model).set_params(**clone(setting, safe=False)) for setting in settings]
    losses = _run_all(models, X, y, cv, loss, groups, random_state, n_jobs, progress)
    table, folds, winner = tabulate(settings, losses)
    best = settings[winner]
    notes = [n for key in best if (n := edge_note(key, [s[key] for s in settings], best[key]))]
    if notes:
        warnings.warn(" ".join(notes), EdgeWarning, stacklevel=2)
    return GridResult(table, folds, best, models[winner].fit(*as_rows(X, y)), notes)


def tabulate(settings: list[dict[str, Any]], losses: Any) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """Return the `table`, the `folds` and the winner's row, from losses[candidate, fold]."""
    train, validation = losses[..., 0], losses[..., 1]
    folds = pd.DataFrame(validation, columns=_numbered(validation.shape[1]))
    with np.errstate(all="ignore"):  # A candidate that diverged has an infinite loss.
        mean, sd = validation.mean(axis=1), folds.std(axis=1, skipna=False)
    if not np.isfinite(mean).any():
        raise ValueError("No candidate has a finite validation loss. Did every fit diverge?")
    table = pd.DataFrame(settings)
    if table.isna().any(axis=None):  # pandas has turned a setting of None into NaN.
        table = pd.DataFrame(settings, dtype=object)
    table = table.assign(train=train.mean(axis=1), validation=mean, sd=sd)
    return table, folds, int(np.nanargmin(mean))


def take(data: Any, rows: Rows) -> Any:
    """Return the rows at these positions, keeping the column names of a DataFrame."""
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]


def _run_all(
    models: Sequence[Any],
    X: Any,
    y: Any,
    cv: Any,
    loss: Score | None,
    groups: Any,
    random_state: Seed,
    n_jobs: int | None,
    progress: bool,
) -> np.ndarray:
    """Return the two losses of every model on every split. No run depends on another."""
    from joblib import Parallel, delayed
    from sklearn.base import is_classifier
    from tqdm import tqdm

    X, y = as_rows(X, y)
    splits = make_splits(cv, X, y, groups, is_classifier(models[0]), random_state)
    loss = loss or (error_rate if is_classifier(models[0]) else squared_error)
    check_loss(loss)
    jobs = (delayed(one_run)(model, X, y, split, loss) for model in models for split in splits)
    results = Parallel(n_jobs, return_as="generator")(jobs)
    if progress:
        results = tqdm(results, total=len(models) * len(splits), unit="fit", delay=QUIET_SECONDS)
    return np.reshape(list(results), (len(models), len(splits), 2))


def _numbered(k: int) -> pd.Index:
    return pd.RangeIndex(1, k + 1, name="fold")
