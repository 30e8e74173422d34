"""Answers that are a sympy expression or matrix. Equivalent forms count."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from coursekit.exercises.diagnoses import close, shown, wrong_factor, wrong_shape
from coursekit.exercises.feedback import CORRECT, NOT_ATTEMPTED, Result, wrong
from coursekit.exercises.gaps import has_gap
from coursekit.exercises.reference import body, called

POINTS = 8
RTOL = 1e-7


@dataclass
class Formula:
    """A formula. `reference` is a sympy expression, or a function of no arguments that finds it.

    Formulas are compared at random points, which recognises forms that `simplify` does not.
    Symbols are matched by name. Each ranges over (−2, 2), or (0.1, 2) if the reference declares it
    positive, or over the interval that `ranges` gives for its name. `mistakes` is as for `Value`.
    """

    reference: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @cached_property
    def expected(self) -> Any:
        """The reference, worked out on first use."""
        return _as_sympy(called(self.reference))

    def judge(self, answer: Any) -> Result:
        if has_gap(answer):
            return NOT_ATTEMPTED
        try:
            formula = _as_sympy(answer)
        except (sp.SympifyError, TypeError, ValueError):
            summary = "The answer should be a formula in the sympy symbols, without quotes."
            return wrong(summary, f"Yours is {shown(answer)}")
        mistakes = [(text, _as_sympy(mistake)) for text, mistake in self.wrong_answers()]
        points = self._points([formula, *(mistake for _, mistake in mistakes)])
        actual, expected = _values(formula, points), _values(self.expected, points)
        if _agree(actual, expected):
            return CORRECT
        for diagnosis, mistake in mistakes:
            if _agree(actual, _values(mistake, points)):
                return wrong(diagnosis)
        if extra := _names(formula) - _names(self.expected):
            return wrong("The answer does not depend on these symbols.", ", ".join(sorted(extra)))
        general = wrong_shape(actual, expected, "formula")
        if general := general or wrong_factor(actual, expected, "formula", RTOL):
            return wrong(general)
        k = next(k for k in range(POINTS) if not close(actual[k], expected[k], RTOL))
        at = ", ".join(f"{name} = {points[k][name]:g}" for name in sorted(_names(self.expected)))
        values = f"expected = {shown(expected[k])}\n   yours = {shown(actual[k])}"
        return wrong("Your formula takes another value.", f"at {at}\n{values}" if at else values)

    def _points(self, others: list[Any]) -> list[dict[str, float]]:
        symbols = {s.name: s for f in [*others, self.expected] for s in f.free_symbols}
        rng = np.random.default_rng(0)
        columns = {}
        for name, symbol in sorted(symbols.items()):
            usual = (2, 9) if symbol.is_integer else (0.1, 2) if symbol.is_positive else (-2, 2)
            # One point in each slice of the range, so that both signs are always tried.
            slices = (rng.permutation(POINTS) + rng.uniform(0.1, 0.9, POINTS)) / POINTS
            values = np.interp(slices, (0, 1), self.ranges.get(name, usual))
            columns[name] = values.round(0 if symbol.is_integer else 2).tolist()
        return [{name: values[k] for name, values in columns.items()} for k in range(POINTS)]

    def right_answer(self) -> Any:
        return self.expected

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return [(diagnosis, called(formula)) for diagnosis, formula in self.mistakes.items()]

    def worked(self) -> str:
        return f"{body(self.reference)}The answer is ${sp.latex(self.expected)}$."


def _as_sympy(answer: Any) -> Any:
    """Return an expression or a matrix. Text is refused, because parsing it would run it."""
    if isinstance(answer, list | tuple | np.ndarray):
        entries = np.array(answer, dtype=object)
        strict = np.frompyfunc(lambda entry: sp.sympify(entry, strict=True), 1, 1)
        return sp.Matrix(strict(entries).tolist()).doit()
    formula = sp.sympify(answer, strict=True)
    if not isinstance(formula, sp.Expr | sp.MatrixBase):
        raise TypeError("neither an expression nor a matrix")
    return formula.doit()


def _names(formula: Any) -> set[str]:
    return {symbol.name for symbol in formula.free_symbols}


def _values(formula: Any, points: list[dict[str, float]]) -> list[np.ndarray]:
    entries = np.array(formula.tolist() if formula.is_Matrix else formula, dtype=object).squeeze()
    values = []
    for point in points:
        numbers = {symbol: sp.Float(point[symbol.name], 30) for symbol in formula.free_symbols}
        values.append(np.reshape([_real(e.xreplace(numbers)) for e in entries.flat], entries.shape))
    return values


def _real(number: Any) -> float:
    try:
        return float(number)
    except TypeError:
        return np.nan


def _agree(actual: list[np.ndarray], expected: list[np.ndarray]) -> bool:
    return all(close(got, want, RTOL) for got, want in zip(actual, expected))
