"""Answers that are a sympy expression or matrix. Equivalent forms count."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from coursekit.exercises.deferred import built, sp
from coursekit.exercises.diagnoses import close, shown, wrong_factor, wrong_shape
from coursekit.exercises.evaluation import evaluate
from coursekit.exercises.feedback import CORRECT, Result, listed, named, wrong
from coursekit.exercises.question import Question
from coursekit.exercises.records import Record, unpack
from coursekit.exercises.reference import body, called
from coursekit.exercises.search import Clock

POINTS = 8
RTOL = 1e-7
ROUNDED = 5e-3  # For a formula with a constant such as 1.414 in it.

Points = list[dict[str, float]]


def _sampling() -> Any:
    return import_module("coursekit.exercises.sampling")  # On first use, as it imports sympy.


@dataclass
class Formula(Question):
    """A formula. `reference` is a sympy expression, or a function of no arguments that finds it.

    Formulas are compared at random points, which recognises forms that `simplify` does not.
    Symbols are matched by name. Each ranges over (−2, 2), or (0.1, 2) if the reference declares it
    positive, or over the interval that `ranges` gives for its name. `mistakes` is as for `Value`.
    `seed` seeds the points.
    """

    reference: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    seed: int = 0
    kind = "formula"

    @cached_property
    def expected(self) -> Any:
        """The reference, worked out on first use."""
        return _sampling().as_sympy(called(self.reference))

    @cached_property
    def _mistaken(self) -> list[tuple[str, Any]]:
        return [(text, _sampling().as_sympy(mistake)) for text, mistake in self.wrong_answers()]

    @cached_property
    def points(self) -> Points:
        """The values of the symbols at which every answer is tried."""
        return self._draw(self.seed)

    def _draw(self, seed: int) -> Points:
        formulas = [*(mistake for _, mistake in self._mistaken), self.expected]
        columns = {}
        for name, symbol in sorted({s.name: s for f in formulas for s in f.free_symbols}.items()):
            rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
            usual = (2, 9) if symbol.is_integer else (0.1, 2) if symbol.is_positive else (-2, 2)
            # One point in each slice of the range, so that both signs are always tried.
            slices = (rng.permutation(POINTS) + rng.uniform(0.1, 0.9, POINTS)) / POINTS
            values = np.interp(slices, (0, 1), self.ranges.get(name, usual))
            # Three places, the last never 0, as a right form may be 0/0 at a round number.
            near = values.round(0) if symbol.is_integer else (values.round(2) + 0.003).round(3)
            columns[name] = near.tolist()
        return [{name: values[k] for name, values in columns.items()} for k in range(POINTS)]

    @cached_property
    def _values(self) -> list[np.ndarray]:
        return _sampling().values(self.expected, self.points)

    def probe(self) -> Record:
        return {"kind": self.kind, "points": self.points}

    def evaluate(self, answer: Any) -> Record:
        untouched = answer is ...  # A stub need not wait for sympy.
        return evaluate({"kind": self.kind} if untouched else self.probe(), answer)

    def _assess(self, record: Record) -> Result:
        if "unusable" in record:
            summary = "The answer should be a formula in the sympy symbols, without quotes."
            return named(summary, f"Yours is {record['unusable']}")
        actual, expected = list(unpack(record["numbers"])), self._values
        if len(actual) != POINTS:
            raise ValueError("the record has the wrong number of points")
        rtol = ROUNDED if record["rounded"] else RTOL
        if _agree(actual, expected, rtol):
            return CORRECT
        for diagnosis, mistake in self._mistaken:
            if _agree(actual, _sampling().values(mistake, self.points), rtol):
                return named(diagnosis)
        if shape := wrong_shape(actual, expected, "formula"):
            return named(shape)
        if factor := wrong_factor(actual, expected, "formula", rtol):
            return named(factor)
        given, needed = set(map(str, record["symbols"])), _sampling().names(self.expected)
        if extra := given - needed:
            return named("The answer does not depend on these symbols.", ", ".join(sorted(extra)))
        for name in sorted(needed - given) if np.any(actual) else ():
            if (number := self._in_place_of(name, actual)) is not None:
                return named(
                    f"Your formula has the number {number:g} where the symbol `{name}` belongs. If "
                    "you typed the symbol, a loop or an assignment has since replaced it with a "
                    "number: run the line that defines the symbols again."
                )
        k = next(k for k in range(POINTS) if not close(actual[k], expected[k], rtol))
        at = ", ".join(f"{name} = {self.points[k][name]:g}" for name in sorted(needed))
        values = f"expected = {shown(expected[k])}\n   yours = {shown(actual[k])}"
        example = f"at {at}\n{values}" if at else values
        if missing := sorted(needed - given):
            return wrong(
                f"The answer depends on {listed(missing)}, but your formula does not.",
                example,
                bool(given),
            )
        return wrong("Your formula takes another value.", example)

    def _in_place_of(self, name: str, actual: list[np.ndarray]) -> float | None:
        """Return the number that, put for a symbol, turns the reference into the answer."""
        # Not 0 or 1, which more likely mean that a term or a factor was left out.
        for number in [*range(2, 21), 0.1, 0.5, 1.5, 2.5, 0.01, 32, 50, 64, 100, 1000]:
            points = [point | {name: number} for point in self.points]
            first = _sampling().values(self.expected, points[:1])
            if _agree(actual, first, RTOL) and _agree(
                actual, _sampling().values(self.expected, points), RTOL
            ):
                return number
        return None

    def explain(self, answer: Any, record: Record, verdict: Result, clock: Clock) -> Result:
        if not verdict.searchable:
            return verdict
        from coursekit.exercises.search.formulas import slip

        points = [*self.points, *self._draw(self.seed + 1)]
        found = slip(_sampling().as_sympy(answer), self.expected, points, clock)
        return replace(verdict, summary=found, diagnosed=True) if found else verdict

    def right_answer(self) -> Any:
        return self.expected

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return [(diagnosis, called(formula)) for diagnosis, formula in self.mistakes.items()]

    def worked(self) -> str:
        return f"{body(self.reference)}The answer is ${built(sp.latex(self.expected))}$."


def _agree(actual: list[np.ndarray], expected: list[np.ndarray], rtol: float) -> bool:
    if rtol == RTOL:
        return all(close(got, want, rtol) for got, want in zip(actual, expected))
    # Where terms nearly cancel, a rounded constant makes a large relative error.
    atol = rtol / 5 * np.median(np.abs(expected), axis=0)
    alike = actual[0].shape == expected[0].shape
    return alike and np.allclose(actual, expected, rtol, atol, equal_nan=True)
