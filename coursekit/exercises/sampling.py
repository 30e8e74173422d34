"""The values of a sympy formula at sample points."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from coursekit.exercises.diagnoses import shown
from coursekit.exercises.records import Record, as_numbers, pack

Point = Mapping[str, float]


def sample(answer: Any, points: Sequence[Point]) -> Record:
    """Return a formula's values and symbols, and whether it has a rounded constant."""
    try:
        formula = as_sympy(answer)
        numbers = values(formula, points)
    except (TypeError, ValueError, AttributeError):
        return {"unusable": shown(answer)}
    digits = [re.sub(r"\D", "", f"{float(x):.9e}"[:-4]).strip("0") for x in formula.atoms(sp.Float)]
    return {
        "numbers": pack(np.array(numbers)),
        "symbols": sorted(names(formula)),
        "rounded": any(len(text) >= 3 for text in digits),
    }


def as_sympy(answer: Any) -> Any:
    """Return an expression or a matrix. Text is refused, because parsing it would run it."""
    if isinstance(answer, str) and (number := as_numbers(answer)) is not None:
        answer = float(number)
    if isinstance(answer, sp.NDimArray):
        answer = answer.tolist()
    if isinstance(answer, list | tuple | np.ndarray):
        entries = np.array(answer, dtype=object)
        strict = np.frompyfunc(lambda entry: sp.sympify(entry, strict=True), 1, 1)
        formula = sp.Matrix(strict(np.atleast_1d(entries)).tolist())
    else:
        formula = sp.sympify(answer, strict=True)
    if isinstance(formula, sp.Poly):
        formula = formula.as_expr()
    if isinstance(formula, sp.Eq) and formula.lhs.is_Symbol:
        formula = formula.rhs
    if not isinstance(formula, sp.Expr | sp.MatrixBase):
        raise TypeError("neither an expression nor a matrix")
    # sympy takes a plain symbol to be complex, and then cannot differentiate |x|.
    real = {s: sp.Symbol(s.name, real=True) for s in formula.free_symbols if s.is_real is None}
    return formula.xreplace(real).doit()


def names(formula: Any) -> set[str]:
    """Return the names of a formula's symbols."""
    return {symbol.name for symbol in formula.free_symbols}


def values(formula: Any, points: Sequence[Point]) -> list[np.ndarray]:
    """Return the value at each point, with NaN where it is not a real number."""
    entries = np.array(formula.tolist() if formula.is_Matrix else formula, dtype=object).squeeze()
    symbols = sorted(formula.free_symbols, key=str)
    found = []
    for k, point in enumerate(points):
        # A symbol that the question does not know takes values too, in case it cancels.
        spare = {s.name: 0.37 + 0.11 * k + 0.23 * j for j, s in enumerate(symbols)}
        numbers = {s: sp.Float((spare | dict(point))[s.name], 30) for s in symbols}
        found.append(np.reshape([_real(e, numbers) for e in entries.flat], entries.shape))
    return found


def _real(entry: Any, numbers: Mapping[Any, Any]) -> float:
    try:
        return float(entry.xreplace(numbers))
    except (TypeError, ValueError, ArithmeticError):
        return np.nan
