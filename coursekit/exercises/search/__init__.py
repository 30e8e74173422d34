"""The search for the slip in a wrong answer. It explains a verdict, and never changes one.

`pointing` leads the search of a function, and `formulas` that of a formula. Both use `repairs`,
which tries the `edits` that the `rules` allow, and `grafts` from the reference. If all fail,
`shrinking` finds a small example.
"""

import copy
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from coursekit.exercises.records import as_numbers
from coursekit.exercises.watching import Endless, Watch

SECONDS = 1.6  # Which leaves time, within two seconds, to shrink an example.


class Clock:
    """The time left for the searches of one check."""

    def __init__(self, seconds: float | None = None) -> None:
        self.end = time.perf_counter() + (SECONDS if seconds is None else seconds)

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return self.end - time.perf_counter()

    def share(self, fraction: float) -> "Clock":
        """Return a clock that runs out after a fraction of the time left."""
        return Clock(fraction * self.left)


def result_of(function: Callable[..., Any], arguments: Any, seconds: float) -> np.ndarray | None:
    """Return what a copied function gives, or None if it fails or loops for `seconds`."""
    copies = [copy.copy(a) if isinstance(a, np.ndarray | list) else a for a in arguments]
    try:
        return as_numbers(Watch("<copy>", seconds).run(function, copies))
    except (Exception, Endless, SystemExit):
        return None
