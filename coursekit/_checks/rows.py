"""Checks on what cross-validation is handed: the data, the splits, the groups and the loss."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import as_entries, as_labels


def as_rows(X: Any, y: Any) -> tuple[Any, Any]:
    """Return X and y ready to have rows taken. Text and gaps in X stay, for a pipeline to mend."""
    X = X if hasattr(X, "shape") else as_entries(X, "X")
    # A column of targets is flattened, as it would broadcast inside a loss.
    y = y if hasattr(y, "shape") and y.shape[1:] != (1,) else as_labels(y, "y")
    if not X.shape or X.shape[:1] != y.shape[:1]:
        raise ValueError(f"X has shape {X.shape} and y {y.shape}: give one row of each a sample.")
    return X, y


def as_split(pair: Any, N: int, groups: Any) -> tuple[NDArray[np.intp], NDArray[np.intp] | None]:
    """Return the validation rows, and the training rows unless they are simply all the others."""
    try:
        train, validation = (np.arange(N)[np.asarray(rows)] for rows in pair)
        usable = train.ndim == validation.ndim == 1 and len(train) and len(validation)
    except (IndexError, TypeError, ValueError):
        usable = False
    if not usable:
        raise ValueError(
            "Each split in cv must be a pair (training rows, validation rows), with at least one "
            f"row number below {N} on each side."
        )
    uses = np.bincount(train, minlength=N)
    if uses[validation].any():
        raise ValueError("A split in cv trains on some of its validation rows. Keep them apart.")
    if groups is not None and not set(groups[train]).isdisjoint(groups[validation]):
        raise ValueError(
            "A split in cv puts rows of one group on both sides, so the model would be judged on "
            "groups that it has seen. Use a splitter that keeps them whole, such as GroupKFold(5)."
        )
    uses[validation] = 1
    return validation, None if (uses == 1).all() else train


def check_loss(loss: Any) -> None:
    """Refuse what is no loss, such as a scikit-learn scorer, for which higher is better."""
    if not callable(loss) or str(getattr(loss, "__module__", "")).startswith("sklearn."):
        raise TypeError(
            f"loss must be a function (model, X, y), lower being better, not {loss!r}. Wrap a "
            "metric, as in `lambda model, X, y: mean_absolute_error(y, model.predict(X))`."
        )
