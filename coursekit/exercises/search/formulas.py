"""Pointing to the slip in a wrong formula, by writing it as Python and editing that."""

import ast
import keyword
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from coursekit.exercises.diagnoses import close
from coursekit.exercises.programs import Program, constants, quietly
from coursekit.exercises.sampling import Point, values
from coursekit.exercises.search import Clock
from coursekit.exercises.search.edits import Edit
from coursekit.exercises.search.repairs import Case, Search, lost, pointed

_SPACE = {name: getattr(np, name) for name in ("sqrt", "exp", "log", "sign", "sin", "cos", "tanh")}
_SPACE |= {"abs": np.abs, "cosh": np.cosh, "pi": np.pi, "E": np.e, "__name__": "<copy>"}
MOST_OPERATIONS = 80


def slip(formula: Any, expected: Any, points: Sequence[Point], clock: Clock) -> str | None:
    """Return what to look at in a formula that has no symbol but the reference's."""
    if not formula.free_symbols or sp.count_ops(formula) > MOST_OPERATIONS:
        return None
    names = sorted(symbol.name for symbol in expected.free_symbols)
    with quietly():
        got, want = values(formula, points), values(expected, points)
        if whole := _as_a_whole(np.array(got), np.array(want), points, names):
            return whole
        # sympy multiplies out a polynomial as it is typed, so its terms say more than its edits.
        polynomial = all(isinstance(f, sp.Add) and f.is_polynomial() for f in (formula, expected))
        if polynomial and (terms := _wrong_terms(formula, expected, 3)):
            return terms
        own, model = _program(formula, names), _program(expected, names)
        if own is None or model is None:
            return None
        arguments = [tuple(np.float64(point[name]) for name in names) for point in points]

        def cases(results: list[np.ndarray]) -> list[Case]:
            pairs = [pair for pair in zip(arguments, results) if np.isfinite(pair[1]).all()]
            return [Case(a, x, partial(close, expected=x, rtol=1e-7)) for a, x in pairs]

        search = Search(own, cases(want), clock)
        search.constants = constants(model.tree)
        options = search.edits(own.tree, 3)

        def edited(found: list[Edit]) -> str | None:
            slips = " and at ".join(pointed(own, edit)[0] for edit in found)
            return f"In your formula, as sympy writes it, look at {slips}." if found else None

        def left_out() -> str | None:
            words = len(cases(got)) > 3 and lost(model, cases(got), clock.share(0.5))
            return f"Your formula is the right one with one slip: {words}." if words else None

        return (
            edited(search.one([e for e in options if e.cost <= 1], clock.share(0.4))[:1])
            or left_out()
            or edited(search.one([e for e in options if e.cost > 1], clock.share(0.4))[:1])
            or edited(search.repeated(options, clock.share(0.4))[:1])
            or _wrong_terms(formula, expected, 3)
            or edited(search.two(search.promising()[:12], 1, clock))
        )


def _as_a_whole(got: np.ndarray, want: np.ndarray, points: Any, names: list[str]) -> str | None:
    """Name a simple relation between the values of the two formulas."""
    if not np.isfinite(got).all() or not got.any():
        return None
    relations = {
        "is upside down": 1 / want,
        "is the square of the right one: is a root missing?": want**2,
        "is the square root of the right one": np.sqrt(want),
        "has the right entries in the wrong order": want[:, ::-1] if want.ndim > 1 else np.nan,
    }
    for name in names:
        column = np.reshape([point[name] for point in points], (-1,) + (1,) * (want.ndim - 1))
        relations[f"has a factor `{name}` too many, or lacks a division by it"] = want * column
        relations[f"lacks a factor `{name}`, or has a division by it too many"] = want / column
    for text, related in relations.items():
        if np.allclose(got, related, rtol=1e-7, atol=0):
            return f"Your formula {text}" + "." * (text[-1] != "?")
    if want.ndim == 2 and np.allclose(got / want, (got / want)[:, :1], rtol=1e-7):
        return "Your vector lies along the right line. Look at the factor that scales it."
    return None


def _wrong_terms(formula: Any, expected: Any, most: int) -> str | None:
    """Name the constant factor, or the few terms, by which two formulas differ."""
    if any(power.exp.is_number and abs(power.exp) > 8 for power in formula.atoms(sp.Pow)):
        return None  # Multiplying out could take too long.
    if formula.is_Matrix or expected.is_Matrix:
        pairs = list(zip(formula, expected)) if formula.is_Matrix and expected.is_Matrix else []
        off = [k for k, pair in enumerate(pairs) if _terms(pair[0]) != _terms(pair[1])]
        alone = len(off) == 1 < len(pairs)
        return (
            f"Look again at entry {off[0]}, counted from 0. The rest is right." if alone else None
        )
    given, known = _terms(formula), _terms(expected)
    off = [term for term in known | given if given.get(term) != known.get(term)]
    if set(given) == set(known) and len({given[term] / known[term] for term in known}) == 1:
        return "Your formula is right but for a constant factor."
    strays = [term for term in off if term not in known]
    if len(strays) == 1 and len(off) <= 2 and set(known) - set(off) and formula.is_Add:
        where = "constant term" if strays[0] == 1 else f"term in `{strays[0]}`"
        return f"Multiply out, and look at your {where}. Your other terms are right."
    if len(off) > most or not set(off) < set(known):
        return None
    places = ["the constant term" if term == 1 else f"the term in `{term}`" for term in off]
    flipped = all(given.get(term) == -known[term] for term in off)
    where = f"{'the sign of ' * flipped}{' and '.join(places)}"
    return f"Multiply out, and look at {where}. The rest is right."


def _terms(formula: Any) -> dict[Any, Any]:
    return dict(sp.expand(_plain(formula)).as_coefficients_dict())


def _plain(formula: Any) -> Any:
    """Return a formula with exact numbers, and symbols that are alike if their names are."""
    symbols = {symbol: sp.Symbol(symbol.name) for symbol in formula.free_symbols}
    numbers = {x: sp.Rational(x).limit_denominator(10**6) for x in formula.atoms(sp.Float)}
    return formula.xreplace(symbols | numbers)


def _program(formula: Any, names: list[str]) -> Program | None:
    """Return a formula as a Python function, if it needs only elementary functions."""
    typed = {name: name + "_" * keyword.iskeyword(name) for name in names}
    renamed = formula.xreplace({s: sp.Symbol(typed[s.name]) for s in formula.free_symbols})
    entries = (
        np.array(renamed.tolist(), dtype=object).squeeze().tolist()
        if formula.is_Matrix
        else renamed
    )
    code = sp.sstr(entries, full_prec=False).replace("Abs(", "abs(")
    words = set(re.findall(r"(?<![\w.])[^\W\d]\w*", code))
    if not (
        all(name.isidentifier() for name in typed.values()) and words <= {*_SPACE, *typed.values()}
    ):
        return None
    text = f"def formula({', '.join(typed.values())}):\n    return {code}"
    return Program(ast.parse(text), dict(_SPACE), [text])
