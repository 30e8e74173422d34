"""Finding the entry that makes a table unfit for an estimator, and saying what to do about it.

Each function raises a ValueError if it finds the culprit, and returns quietly if it does not.
"""

from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

_DATES = (date, timedelta, np.datetime64, np.timedelta64, pd.Period)


def blame_features(X: Any) -> None:
    """Name a row of the wrong length, or the first column with text, a date or a missing value."""
    if isinstance(X, list | tuple):
        _blame_a_row(X)
        X = np.array(X, dtype=object)
    if isinstance(X, np.ndarray | pd.DataFrame) and X.ndim == 2:
        for name, column in pd.DataFrame(X).items():
            cure = "Drop the column, or encode it with pd.get_dummies."
            _blame_an_entry(column, f"Column {name!r} of X", cure)


def blame_targets(y: Any, numeric: bool) -> None:
    """Name the first missing target, or the first that is not a number if it has to be one."""
    if not isinstance(y, list | tuple | np.ndarray | pd.Series | pd.DataFrame):
        return
    values = np.array(y, dtype=object)
    if values.ndim and values.size == len(values):
        cure = "Regression needs numbers: convert them, or use a classifier." if numeric else ""
        _blame_an_entry(pd.Series(values.ravel(), dtype=object), "y", cure)


def refuse_disguised(values: Any, name: str) -> None:
    """Refuse what conversion to an array would hide: masks, dates, and NaN among words."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries. Drop those rows, or fill them in.")
    if name == "y":
        if isinstance(values, list | tuple) and any(v != v for v in values if isinstance(v, float)):
            blame_targets(values, numeric=False)
    elif isinstance(values, pd.DataFrame | np.ndarray):
        kinds = values.dtypes if isinstance(values, pd.DataFrame) else [values.dtype]
        if any(kind.kind in "mM" for kind in kinds):
            blame_features(values)


def _blame_a_row(rows: list[Any] | tuple[Any, ...]) -> None:
    lengths = [len(row) if isinstance(row, list | tuple | np.ndarray) else 1 for row in rows]
    for row, length in enumerate(lengths):
        if length != lengths[0]:
            raise ValueError(
                f"Row {row} of X has length {length}, but row 0 has length {lengths[0]}. "
                "Give every sample the same features."
            ) from None


def _blame_an_entry(column: pd.Series, place: str, cure_for_text: str) -> None:
    if column.dtype.kind in "biuf" and np.isfinite(column.to_numpy(float, na_value=np.nan)).all():
        return
    for row, value in enumerate(column):
        if problem := _problem(value, cure_for_text):
            raise ValueError(f"{place}, at position {row}, holds {problem}") from None


def _problem(value: Any, cure_for_text: str) -> str:
    """Say what is wrong with a value, if anything. Without a cure for text, text is allowed."""
    if value is None or value is pd.NA or value is pd.NaT:
        return f"{value}, a missing value like NaN. Drop that row, or fill it in."
    if isinstance(value, _DATES):
        return f"a date or a time ({value}). Convert it to a number, such as days since the start."
    if isinstance(value, str) and cure_for_text:
        try:
            value = float(value)
        except ValueError:
            return f"text ({str(value)!r}). {cure_for_text}"
    if isinstance(value, float | np.floating) and not np.isfinite(value):
        return f"{'NaN' if np.isnan(value) else value}. Drop that row, or fill it in."
    return ""
