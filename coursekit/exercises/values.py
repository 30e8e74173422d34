"""Answers that are a number or an array."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from coursekit.exercises.diagnoses import close, shaped_like, shown, wrong_shape
from coursekit.exercises.feedback import CORRECT, Result, named, wrong
from coursekit.exercises.question import Question
from coursekit.exercises.records import Record, unpack
from coursekit.exercises.reference import body, called
from coursekit.exercises.slips import slip


@dataclass
class Value(Question):
    """A number or array. `reference` is the value, or a function of no arguments that finds it.

    `mistakes` maps a diagnosis to the value, or such a function, that the mistake leads to. Where
    several answers are right, `accept` takes the answer, as an array of the reference's shape,
    and returns whether it is right, or a sentence on why it is not. The default `rtol` passes an
    answer rounded to three significant digits. Where the reference is an `int`, the answer must
    round to it.
    """

    reference: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    accept: Callable[[np.ndarray], Any] | None = None
    rtol: float = 5e-3
    kind = "value"

    @cached_property
    def expected(self) -> np.ndarray:
        """The reference, worked out on first use."""
        return np.array(called(self.reference), dtype=float)

    @cached_property
    def _mistaken(self) -> list[tuple[str, np.ndarray]]:
        return [(text, np.array(value, dtype=float)) for text, value in self.wrong_answers()]

    def _assess(self, record: Record) -> Result:
        if "unusable" in record:
            kind = "a list or array of numbers" if self.expected.ndim else "a number"
            return named(f"The answer should be {kind}.", f"Yours is {record['unusable']}")
        actual = shaped_like(unpack(record["numbers"]), self.expected)
        verdict = self._verdict(actual)
        if verdict and not isinstance(verdict, str):
            return CORRECT
        yours = f"Yours is {shown(actual)}"
        if cause := self._cause(actual, verdict):
            return named(cause, yours)
        return wrong(self._symptom(actual), yours)

    def _verdict(self, actual: np.ndarray) -> Any:
        if actual.shape != self.expected.shape:
            return False
        if self.accept:
            return np.isfinite(actual).all() and self.accept(actual)
        if not close(actual, self.expected, self.rtol):
            return False
        if isinstance(self.reference, int) and self.reference and self.rtol <= 5e-3:
            return f"{actual:.3g}" == f"{self.expected:.3g}" and abs(actual - self.expected) < 0.5
        error = np.abs(actual - self.expected).max(initial=0)
        rivals = [value for _, value in self._mistaken if value.shape == actual.shape]
        three_digits = [float(f"{x:.3g}") for x in self.expected.flat]
        nearer = any(np.abs(actual - value).max(initial=0) < error / 2 for value in rivals)
        return not nearer or actual.ravel().tolist() == three_digits

    def _cause(self, actual: np.ndarray, reason: Any) -> str | None:
        expected = self.expected
        matches = [
            (np.abs(shaped_like(actual, value) - value).max(initial=0), diagnosis)
            for diagnosis, value in self._mistaken
            if close(shaped_like(actual, value), value, self.rtol)
        ]
        if matches:
            return min(matches, key=lambda match: match[0])[1]
        if shape := wrong_shape([actual], [expected], "answer"):
            return shape
        if reason:
            return reason
        if (not self.accept or expected.ndim == 2) and (usual := slip(actual, expected, self.rtol)):
            return usual
        off = self._off(actual)
        if not 0 < off.sum() < off.size:
            return None
        if not self.accept and close(actual[off], -expected[off], self.rtol):
            return f"The sign is wrong in these entries, counted from 0: {_places(off)}."
        if expected.ndim == 2 and len(rows := np.flatnonzero(off.any(axis=1))) == 1:
            one = off.sum() == 1 and not self.accept
            place = f"entry {_places(off)}" if one else f"row {rows[0]}"
            return f"Look again at {place}, counted from 0. The rest is right."
        return None

    def _off(self, actual: np.ndarray) -> np.ndarray:
        """Return which entries are wrong. With `accept`, the rows of a table are tried alone."""
        if not self.accept:
            return ~np.isclose(actual, self.expected, rtol=self.rtol, atol=1e-9)
        off = np.zeros(actual.shape, dtype=bool)
        for k in range(len(actual)) if actual.ndim == 2 else ():
            table = self.expected.copy()
            table[k] = actual[k]
            verdict = self._verdict(table)
            off[k] = isinstance(verdict, str) or not verdict
        return off

    def _symptom(self, actual: np.ndarray) -> str:
        off = self._off(actual)
        if self.accept and off.any():
            return f"Look again at these rows, counted from 0: {_places(off.any(axis=1))}."
        if self.accept:
            return "That does not meet the conditions of the question."
        if close(actual, self.expected, 6 * self.rtol):
            return "That is close. Keep more digits as you work, and check each step."
        if self.expected.ndim == 0:
            return "That is not the value."
        return f"Look again at these entries, counted from 0: {_places(off)}."

    def right_answer(self) -> Any:
        return self.expected

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return [(diagnosis, called(value)) for diagnosis, value in self.mistakes.items()]

    def worked(self) -> str:
        return f"{body(self.reference)}The answer is `{' '.join(shown(self.expected).split())}`."


def _places(off: Any) -> str:
    places = np.argwhere(off).tolist()[:8]
    return ", ".join(str(place[0] if len(place) == 1 else tuple(place)) for place in places)
