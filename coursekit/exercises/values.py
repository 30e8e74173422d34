"""Answers that are a number or an array."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from coursekit.exercises.diagnoses import as_numbers, close, shown, wrong_factor, wrong_shape
from coursekit.exercises.feedback import CORRECT, NOT_ATTEMPTED, Result, wrong
from coursekit.exercises.gaps import has_gap
from coursekit.exercises.reference import body, called


@dataclass
class Value:
    """A number or array. `reference` is the value, or a function of no arguments that finds it.

    `mistakes` maps a diagnosis to the value, or such a function, that the mistake leads to. Where
    several answers are right, `accept` takes the answer, as an array of the reference's shape,
    and returns whether it is right, or a sentence on why it is not. The default `rtol` passes an
    answer rounded to three significant digits.
    """

    reference: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    accept: Callable[[np.ndarray], Any] | None = None
    rtol: float = 5e-3

    @cached_property
    def expected(self) -> np.ndarray:
        """The reference, worked out on first use."""
        return np.array(called(self.reference), dtype=float)

    def judge(self, answer: Any) -> Result:
        if has_gap(answer):
            return NOT_ATTEMPTED
        actual = as_numbers(answer)
        if actual is None:
            kind = "a list or array of numbers" if self.expected.ndim else "a number"
            return wrong(f"The answer should be {kind}.", f"Yours is {shown(answer)}")
        if self.expected.ndim < 2 and actual.size == self.expected.size == max(actual.shape + (1,)):
            actual = actual.reshape(self.expected.shape)  # On paper, a vector is a column.
        verdict = self._verdict(actual)
        if verdict and not isinstance(verdict, str):
            return CORRECT
        return wrong(self._diagnosis(actual, verdict), f"Yours is {shown(actual)}")

    def _verdict(self, actual: np.ndarray) -> Any:
        if self.accept is None:
            return close(actual, self.expected, self.rtol)
        usable = actual.shape == self.expected.shape and np.isfinite(actual).all()
        return usable and self.accept(actual)

    def _diagnosis(self, actual: np.ndarray, reason: Any) -> str:
        expected = self.expected
        for diagnosis, value in self.wrong_answers():
            if close(actual, np.array(value, dtype=float), self.rtol):
                return diagnosis
        if shape := wrong_shape([actual], [expected], "answer"):
            return shape
        if self.accept:
            return reason or "That does not meet the conditions of the question."
        if factor := wrong_factor([actual], [expected], "answer", self.rtol):
            return factor
        if close(actual.T, expected, self.rtol):
            return "Your matrix is transposed."
        if close(actual, expected, 6 * self.rtol):
            return "That is close. Keep more digits as you work, and check each step."
        if expected.ndim == 0:
            return "That is not the value."
        off = np.argwhere(~np.isclose(actual, expected, rtol=self.rtol, atol=1e-9)).tolist()
        places = [str(place[0] if len(place) == 1 else tuple(place)) for place in off[:8]]
        return f"Look again at these entries, counted from 0: {', '.join(places)}."

    def right_answer(self) -> Any:
        return self.expected

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return [(diagnosis, called(value)) for diagnosis, value in self.mistakes.items()]

    def worked(self) -> str:
        return f"{body(self.reference)}The answer is `{' '.join(shown(self.expected).split())}`."
