"""Mistakes that any exercise can meet. One is named only if it explains every trial."""

import inspect
import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

Arrays = Sequence[np.ndarray]

PENALISED_INTERCEPT = "You penalise the intercept too. The penalty starts at w1 and leaves w0 free."

_POWERS_OF_N = {
    1: "is N times too large: look for a sum in place of a mean, or a misplaced N",
    -1: "is N times too small: look for a division by N too many, or a misplaced N",
}
_FACTORS = {
    2.0: "is twice what it should be: look for an extra 2 or a missing ½",
    0.5: "is half of what it should be: look for a missing 2 or an extra ½",
}


def close(actual: np.ndarray, expected: np.ndarray, rtol: float) -> bool:
    """Return whether two arrays agree, allowing for rounding next to their largest entry."""
    if actual.shape != expected.shape:
        return False
    sizes, finite = np.abs(expected), np.isfinite(expected)
    atol = min(rtol, 1e-6) * 1e-3 * (sizes[finite].max(initial=0) or 1.0)
    if finite.all():  # Far quicker than `allclose`, and a search asks thousands of times.
        return bool((np.abs(actual - expected) <= atol + rtol * sizes).all())
    return np.allclose(actual, expected, rtol=rtol, atol=atol, equal_nan=True)


def shaped_like(actual: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return a vector or a number in the expected shape. On paper, a vector is a column."""
    alike = actual.squeeze().shape == expected.squeeze().shape and actual.squeeze().ndim < 2
    return actual.reshape(expected.shape) if alike else actual


def wrong_shape(actual: Arrays, expected: Arrays, noun: str) -> str | None:
    """Describe the first shape that is wrong, if any is."""
    for got, want in zip(actual, expected):
        if got.shape == want.shape:
            continue
        shapes = f"Your {noun} has shape {got.shape}, but should have shape {want.shape}."
        if want.ndim == 0:
            return f"Your {noun} should be one number, but is an array of shape {got.shape}."
        if got.ndim == 0:
            return f"Your {noun} is one number, but should be an array of shape {want.shape}."
        if got.shape == want.shape[::-1]:
            return f"{shapes} It is transposed."
        return shapes
    return None


def wrong_factor(
    actual: Arrays, expected: Arrays, noun: str, rtol: float, sizes: Sequence[int] = ()
) -> str | None:
    """Name a wrong sign, 2 or N, or a mixture of them. `sizes` gives N in each trial."""
    # N can be told from a constant only if it varies between trials that have something to scale.
    varies = len({N for N, want in zip(sizes, expected) if want.any()}) > 1
    counts = sizes if varies else [1] * len(expected)
    powers = (0, 1, -1) if varies else (0,)
    for sign, power, factor in itertools.product((1, -1), powers, (1.0, 2.0, 0.5)):
        scaled = [sign * factor * float(N) ** power * want for N, want in zip(counts, expected)]
        if all(close(got, want, rtol) for got, want in zip(actual, scaled)):
            found = ["has the wrong sign" if sign < 0 else "", _POWERS_OF_N.get(power)]
            faults = [fault for fault in [*found, _FACTORS.get(factor)] if fault]
            return f"Your {noun} {'. Apart from that, it '.join(faults)}." if faults else None
    return None


def shown(value: Any) -> str:
    """Write a value briefly, as one would type it."""
    if isinstance(value, np.float64):
        value = np.asarray(value)
    if isinstance(value, np.ndarray):
        as_typed: Any = {"float_kind": lambda x: f"{x + 0.0:.7g}"}
        return np.array2string(value, separator=", ", formatter=as_typed, threshold=60)
    if inspect.isroutine(value):
        return f"the function {value.__name__}"
    text = re.sub(r" at 0x\w+", "", repr(value))
    return text if len(text) <= 300 else f"{text[:300]}…"
