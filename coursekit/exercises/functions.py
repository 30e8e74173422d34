"""Answers that are a function, tried on several seeded inputs."""

import copy
import inspect
import re
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from coursekit.exercises.diagnoses import as_numbers, close, shown, wrong_factor, wrong_shape
from coursekit.exercises.feedback import CORRECT, NOT_ATTEMPTED, Result, wrong
from coursekit.exercises.gaps import entries, has_gap, is_stub
from coursekit.exercises.reference import pasteable

Arguments = tuple[Any, ...]


@dataclass
class Function:
    """A function that returns a number or an array.

    `inputs` takes a random generator and yields tuples of arguments. Yield a small one first, as
    feedback quotes the first that fails, and vary the shapes. N is the length of the first array.
    `mistakes` maps a diagnosis to a function that makes the mistake. Where several results are
    right, `accept(result, *arguments)` decides. Feedback calls the result by `noun`.
    """

    reference: Callable[..., Any]
    inputs: Callable[[np.random.Generator], Iterable[Arguments]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    accept: Callable[..., Any] | None = None
    noun: str = "result"
    rtol: float = 1e-6

    @cached_property
    def trials(self) -> list[Arguments]:
        """The arguments that every answer is tried on."""
        return list(self.inputs(np.random.default_rng(0)))

    @cached_property
    def expected(self) -> list[np.ndarray]:
        """What the reference returns in each trial."""
        return [np.array(_call(self.reference, trial)[0], dtype=float) for trial in self.trials]

    def judge(self, answer: Any) -> Result:
        if not callable(answer):
            return wrong("Pass the function itself, with no brackets after its name.")
        actual = []
        for k in range(len(self.trials)):
            outcome = self._try(answer, k)
            if isinstance(outcome, Result):
                return NOT_ATTEMPTED if is_stub(answer) else outcome
            actual.append(outcome)
        failed = [k for k, result in enumerate(actual) if not self._is_right(result, k)]
        if not failed:
            return CORRECT
        if is_stub(answer):
            return NOT_ATTEMPTED
        k = failed[0]
        outputs = {"expected": self.expected[k], "yours": actual[k]}
        return wrong(self._diagnosis(actual, failed), self._example(k, outputs))

    def _try(self, answer: Callable[..., Any], k: int) -> np.ndarray | Result:
        """Return the answer's result in trial k, or the verdict if it has none to compare."""
        try:
            value, after = _call(answer, self.trials[k])
        except NotImplementedError:
            return NOT_ATTEMPTED
        except Exception as error:  # Not KeyboardInterrupt, which must end an endless loop.
            return self._crash(answer, error, k)
        if has_gap(value):
            return NOT_ATTEMPTED
        if value is None:
            return wrong("Your function returns `None`. Did you forget `return`?")
        for name, old, new in zip(self._names, self.trials[k], after):
            if isinstance(old, np.ndarray | list) and not np.array_equal(old, new):
                return wrong(
                    f"Your function modifies its argument `{name}`, so the caller's copy changes "
                    f"too. Operators such as `-=` work in place: write `{name} = {name} - …`, or "
                    f"start with `{name} = {name}.copy()`."
                )
        numbers = as_numbers(value)
        if numbers is None:
            summary = f"Your {self.noun} should be a number or a rectangular array of numbers."
            if any(getattr(entry, "free_symbols", None) for entry in entries(value)):
                summary = f"Your {self.noun} holds sympy symbols. Compute it from the arguments."
            return wrong(summary, self._example(k, {"expected": self.expected[k], "yours": value}))
        return numbers

    def _crash(self, answer: Callable[..., Any], error: Exception, k: int) -> Result:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
        problem = f"{type(error).__name__}: {error}"
        if not frames and isinstance(error, TypeError):
            return wrong(f"Your function should take `({', '.join(self._names)})`.", problem)
        own = [f for f in frames if f.filename == frames[0].filename]
        place = "".join(f"line {f.lineno}, in {f.name}\n    {f.line}\n" for f in own[-1:])
        summary = _OVERFLOW if isinstance(error, OverflowError) else "Your code raised an error."
        if isinstance(error, TypeError) and re.search(r"bitwise_xor|for \^", str(error)):
            summary = "In Python a power is written `**`, not `^`."
        return wrong(summary, f"{place}{problem}\n\n{self._example(k, {})}")

    def _is_right(self, actual: np.ndarray, k: int) -> bool:
        if self.accept is None:
            return close(actual, self.expected[k], self.rtol)
        usable = actual.shape == self.expected[k].shape and np.isfinite(actual).all()
        return bool(usable and self.accept(actual, *self.trials[k]))

    def _diagnosis(self, actual: list[np.ndarray], failed: list[int]) -> str:
        for diagnosis, mistake in self.mistakes.items():
            if self._behaves_like(mistake, actual):
                return diagnosis
        if shape := wrong_shape(actual, self.expected, self.noun):
            return shape
        sizes = [
            next((len(a) for a in trial if isinstance(a, np.ndarray)), 1) for trial in self.trials
        ]
        # Overflow in an extreme trial must not hide a plain mistake in the ordinary ones.
        finite = [k for k, result in enumerate(actual) if np.isfinite(result).all()]
        if not set(failed) & set(finite):
            return _OVERFLOW if finite else f"Your {self.noun} is never a finite number."
        got, want = ([arrays[k] for k in finite] for arrays in (actual, self.expected))
        counts = [sizes[k] for k in finite]
        if len(finite) > 1 and (factor := wrong_factor(got, want, self.noun, self.rtol, counts)):
            return factor
        if all(close(a.T, b, self.rtol) for a, b in zip(actual, self.expected)):
            return f"Your {self.noun} is transposed."
        return f"Your {self.noun} is wrong in {len(failed)} of {len(actual)} trials. Here is one."

    def _behaves_like(self, mistake: Callable[..., Any], actual: list[np.ndarray]) -> bool:
        for trial, got in zip(self.trials, actual):
            theirs = np.array(_call(mistake, trial)[0], dtype=float)
            if not close(np.nan_to_num(got), np.nan_to_num(theirs), self.rtol):
                return False
        return True

    @property
    def _names(self) -> list[str]:
        return list(inspect.signature(self.reference).parameters)

    def _example(self, k: int, outputs: dict[str, Any]) -> str:
        rows = dict(zip(self._names, self.trials[k])) | outputs
        indent = "\n" + " " * (max(map(len, rows)) + 3)
        return "\n".join(
            f"{name:>{len(indent) - 4}} = " + shown(value).replace("\n", indent)
            for name, value in rows.items()
        )

    def right_answer(self) -> Any:
        return self.reference

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return list(self.mistakes.items())

    def worked(self) -> str:
        return pasteable(self.reference)


_OVERFLOW = (
    "Your formula breaks down on some inputs: a step overflows, divides by zero or takes the "
    "logarithm of zero. Rearrange it so that no step leaves the range of floating point."
)


def _call(function: Callable[..., Any], arguments: Arguments) -> tuple[Any, Arguments]:
    """Call a function on copies of the arguments, and return its result and those copies."""
    copies = copy.deepcopy(arguments)
    with warnings.catch_warnings(action="ignore"):
        return function(*copies), copies
