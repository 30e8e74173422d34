"""Saying which entry makes the input unfit, and what to do about it."""

from datetime import date, time, timedelta
from typing import Any

import numpy as np

GAP = "a missing value. Drop that row, or fill it in."
PROJECT = " The notebook 09_project shows how to impute and encode in a pipeline."
_TIMES = (date, time, timedelta, np.datetime64, np.timedelta64)


class EntryError(ValueError, TypeError):
    """An entry cannot be used. scikit-learn expects one of these kinds or the other."""


def label_problem(value: Any) -> str:
    """Say why a value cannot name a class or a group, or return "" if it can."""
    if isinstance(value, float | np.floating) and not np.isfinite(value):
        return f"NaN, {GAP}" if np.isnan(value) else f"infinite ({value}). Drop it, or correct it."
    if isinstance(value, complex | np.complexfloating):
        return f"complex ({value}). Complex data not supported: take the real part or the size."
    # pandas' NA goes by its name, so that pandas need not be loaded. NaT differs from itself.
    if value is None or type(value).__name__ == "NAType" or np.any(value != value):
        return f"{value}, {GAP}"
    return ""


def number_problem(value: Any) -> str:
    """Say why a value is not a finite number, or return "" if it is one."""
    if problem := label_problem(value):
        return problem
    if isinstance(value, _TIMES) or type(value).__name__ == "Period":
        return f"a date or a time ({value}). Convert it to a number, such as days since the start."
    try:
        return label_problem(float(value))
    except (TypeError, ValueError, OverflowError) as error:
        if isinstance(value, str):
            return f"text ({str(value)!r}), where numbers only will do. Drop it, or encode it."
        return f"of type {type(value).__name__}, where numbers only will do: {error}."


def blame(values: Any, name: str, index: tuple[Any, ...], problem: str) -> EntryError:
    """Return the error that names an entry by its position, and by its column in a table."""
    place = f"{name}[{', '.join(map(str, index))}]" if index else name
    if hasattr(values, "columns"):
        place += f", in column {list(values.columns)[index[1]]!r},"
    text = problem.startswith("text")
    if name == "y" and text:
        problem += " To predict labels, use a classifier."
    elif name in ("X", "y") and (text or GAP in problem):
        problem += PROJECT
    return EntryError(f"{place} is {problem}")
