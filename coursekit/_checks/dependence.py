"""Telling the caller which columns are dependent, so that many weights fit equally well."""

import warnings
from typing import Any

MOST_NAMES = 12


class DependentColumnsWarning(UserWarning):
    """Many weights fit the data equally well."""


def warn_of_dependence(model: Any, columns: list[int], rank: int, N: int, penalty: str) -> None:
    """Warn the caller of `model.fit`, if there are such `columns`. `penalty` names one cure."""
    if not columns:
        return
    d, listed = model.n_features_in_, _names(model, columns)
    if len(columns) == 1:
        cause = f"Column {listed} of X is {'constant' if model.fit_intercept else 'zero'}"
    else:
        cause = f"Columns {listed} of X are linearly dependent"
        cause += " once centred" if model.fit_intercept else ""
    if (weights := d + model.fit_intercept) > N:
        cause += f" (there are {weights} weights and only {N} rows)"
        cure = f"Use fewer features, more rows, or {penalty}."
    elif len(columns) == d - rank:
        cure = f"Drop {'it' if len(columns) == 1 else 'them'}."
    else:
        cure = f"Drop {d - rank} of them, or use {penalty}."
    message = (
        f"{cause}, so many weights fit equally well. This fit is one of the best, but do not "
        f"interpret the weights concerned. {cure}"
    )
    warnings.warn(message, DependentColumnsWarning, stacklevel=4)


def _names(model: Any, columns: list[int]) -> str:
    names = getattr(model, "feature_names_in_", range(model.n_features_in_))
    listed = ", ".join(repr(names[j]) for j in columns[:MOST_NAMES])
    return listed + f" and {len(columns) - MOST_NAMES} more" * (len(columns) > MOST_NAMES)
