"""The checks of a caller's settings: penalties, counts, amounts and flags."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Vector, as_floats


def as_count(value: Any, name: str, least: int = 1, most: float = math.inf) -> int:
    """Return a whole number from `least` to `most`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and least <= value <= most):
        span = f", {least} or more" if most == math.inf else f" from {least} to {most}"
        raise ValueError(f"{name} must be a whole number{span}, not {value!r}.")
    return int(value)


def as_amount(value: Any, name: str, positive: bool = False, most: float = math.inf) -> float:
    """Return a finite number from 0 to `most`, such as a tolerance. If `positive`, 0 is refused."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and 0 <= number <= most) or (positive and number == 0):
        span = " above 0" if positive else ", 0 or more"
        span += f" and at most {most:g}" if most < math.inf else ""
        raise ValueError(f"{name} must be a finite number{span}, not {value!r}.")
    return number


def as_penalty(lam: Any, name: str = "lam") -> float:
    """Return one penalty strength λ."""
    if isinstance(lam, Real) and lam < 0:
        raise ValueError(
            f"{name} must be zero or positive, not {lam}: a negative λ would reward large weights."
        )
    if np.ndim(lam) > 0:
        raise ValueError(f"{name} must be one number. For many, use RidgeCV, LassoCV or a search.")
    return as_amount(lam, name)


def as_penalties(lams: ArrayLike, name: str = "lams") -> Vector:
    """Return one or more penalty strengths as a vector."""
    values = np.atleast_1d(as_floats(lams, name))
    if values.ndim != 1 or values.size == 0:
        fault = f"has shape {values.shape}" if values.size else "is empty"
        raise ValueError(f"{name} {fault}. Give a flat list, such as np.geomspace(1e-4, 10, 50).")
    as_penalty(values.min(), name)
    return values


def as_flag(value: Any, name: str) -> bool:
    """Return True or False, refusing a value such as "no", which Python would take for true."""
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def require_memory(needed: float, request: str) -> None:
    """Refuse at once a `request` that needs more bytes than this computer has."""
    if needed < 1e9:  # Any computer has this much, and a browser has no psutil to ask.
        return
    import psutil

    if needed > (installed := psutil.virtual_memory().total):
        raise MemoryError(
            f"{request} would need at least {needed / 1e9:,.0f} GB, and this computer has "
            f"{installed / 1e9:,.0f} GB. Ask for fewer."
        )
