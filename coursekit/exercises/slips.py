"""The usual slips in a number, told from the number alone."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from coursekit.exercises.diagnoses import close, wrong_factor

_SLIPS: list[tuple[str, Callable[[np.ndarray], np.ndarray]]] = [
    ("is upside down: it is 1 over the right one", lambda x: 1 / x),
    ("is the square of the right one: is a root missing?", np.square),
    ("is the square root of the right one: is a square missing?", np.sqrt),
    ("is in per cent. Give the plain number", lambda x: np.where(abs(x) <= 1, 100 * x, np.nan)),
    (
        "is 1 less the right one: you have the complement",
        lambda x: np.where((x > 0) & (x < 1), 1 - x, np.nan),
    ),
    ("uses logarithms to base 10. The course uses `np.log`, to base e", lambda x: x / math.log(10)),
    ("uses logarithms to base 2. The course uses `np.log`, to base e", lambda x: x / math.log(2)),
    ("lacks a logarithm: it is e to the power of the right one", np.exp),
    ("is the logarithm of the right one", np.log),
    ("has lost the signs of its negative entries", np.abs),
]


def slip(actual: np.ndarray, expected: np.ndarray, rtol: float) -> str | None:
    """Name the slip that turns `expected` into `actual`, unless several would."""
    if not np.isfinite(actual).all() or not expected.any():
        return None
    rtol = max(rtol, 1e-9)
    if close(actual, -expected, rtol):
        return "Your answer has the wrong sign."
    if close(actual.T, expected, rtol):
        return "Your matrix is transposed."
    if expected.size > 1 and close(np.sort(actual, None), np.sort(expected, None), rtol):
        return "Those are the right numbers, in the wrong order."
    if not actual.any() and np.abs(expected).max() >= 1:
        return None
    whole = (actual == actual.round()).all()
    if whole and expected.size == 1 and expected == expected.round():
        return _in_a_count(int(actual.item()), int(expected.item()))
    if whole and (expected != expected.round()).any():
        rounded_down = any(np.array_equal(actual, f(expected)) for f in (np.floor, np.trunc))
        if rounded_down and (expected.size > 1 or abs(expected) > 1):
            return "Your answer has lost its fraction. Did you round, or divide with `//` for `/`?"
    if expected.ndim == 0 and actual == float(f"{expected:.2g}"):
        return "That is rounded too far. Give at least three significant digits."
    found = [wrong_factor([actual], [expected], "answer", rtol)]
    with np.errstate(all="ignore"):
        # With one number to go on, only a match to all its digits is more than chance.
        sure = rtol if expected.size > 1 else min(rtol, _precision(actual.item()))
        found += [
            f"Your answer {t}" + "." * (t[-1] != "?")
            for t, f in _SLIPS
            if close(actual, f(expected), sure)
        ]
    if not any(found) and any(
        close(actual, 10.0**k * expected, sure) for k in (-3, -2, -1, 1, 2, 3)
    ):
        return "Your digits are right, but the decimal point is misplaced."
    causes = list(filter(None, found))
    return causes[0] if len(causes) == 1 else None


def _precision(number: float) -> float:
    """Return the relative error that rounding a number to the digits that it has could make."""
    digits = next(k for k in range(3, 18) if float(f"{number:.{k}g}") == number)
    unit = 10.0 ** (math.floor(math.log10(abs(number) or 1)) + 1 - digits)
    return max(unit / (abs(number) or 1), 1e-6)


def _in_a_count(actual: int, expected: int) -> str | None:
    """Name a slip in a whole number. Small ones are related in too many ways by chance."""
    for base, power in itertools.product(range(2, 21), range(2, 21)):
        if base**power == expected and base ^ power == actual and expected > 9:
            return "In Python a power is written `**`. The operator `^` means something else."
    if expected > 3 and actual == expected**2:
        return "Your answer is the square of the right one: is a root missing?"
    if actual > 3 and expected == actual**2:
        return "Your answer is the square root of the right one: is a square missing?"
    if abs(expected) > 9 and abs(actual - expected) == 1:
        return "Your answer is off by one. Check what is counted at each end."
    if max(abs(actual), abs(expected)) > 4:
        return wrong_factor([np.array(float(actual))], [np.array(float(expected))], "answer", 0)
    return None
