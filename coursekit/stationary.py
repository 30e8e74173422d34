"""Finding the points where the gradient vanishes, and classifying them by the Hessian."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from coursekit.calculus import Variables, gradient, hessian, variables_of
from coursekit.quadratics import definiteness

Solution = dict[sp.Symbol, sp.Expr]
DIGITS = 60
_KINDS = {"positive definite": "minimum", "negative definite": "maximum", "indefinite": "saddle"}
_KINKS = (sp.Abs, sp.Max, sp.Min, sp.Piecewise, sp.sign, sp.floor, sp.ceiling)
_TRY_NUMBERS = "Search numerically instead, with ck.gradient_descent from several starts."


@dataclass(frozen=True, repr=False)
class StationaryPoint:
    """A point, f there, its kind, and why. If it is not isolated, `point` holds a free variable."""

    point: tuple[sp.Expr, ...]
    value: sp.Expr
    kind: str
    reason: str

    def __repr__(self) -> str:
        return (
            f"{self.kind} at ({', '.join(map(str, self.point))}), f = {self.value}: {self.reason}"
        )


def stationary_points(expr: sp.Expr, variables: Variables = None) -> list[StationaryPoint]:
    """Return the real points where ∇f = 0, each a "minimum", "maximum", "saddle" or "undecided".

    >>> w = sp.Symbol("w")
    >>> [(p.point, p.kind) for p in stationary_points(w**3 - 3 * w)]
    [((-1,), 'maximum'), ((1,), 'minimum')]
    """
    w = variables_of(expr, variables)
    if constants := expr.free_symbols - set(w):
        raise ValueError(f"Give {constants} a value with .subs, or list it among the variables.")
    if expr.has(*_KINKS):
        raise ValueError(
            "f has a kink, where an optimum needs no zero gradient. Treat each piece apart."
        )
    f = sp.nsimplify(expr, rational=True) if expr.has(sp.Float) else expr
    H = hessian(f, w)
    found = []
    for solution in _solve([_zeros_of(slope) for slope in gradient(f, w)], w):
        point, value = tuple(solution.get(v, v) for v in w), f.subs(solution)
        if any(coordinate.free_symbols for coordinate in point):
            reason = "these points are not isolated, so the Hessian decides nothing"
            found.append(StationaryPoint(point, sp.simplify(value), "undecided", reason))
        elif _is_real(value):
            found.append(StationaryPoint(point, sp.expand(value), *classify(H.subs(solution))))
    return found


def classify(H: sp.Matrix) -> tuple[str, str]:
    """Return the kind of a stationary point with Hessian H, and the reason."""
    if not all(map(_is_real, H)):
        return "undecided", "the Hessian does not exist there"
    shape = definiteness(np.array(H.evalf(DIGITS, chop=True), dtype=float))
    if shape in _KINDS:
        return _KINDS[shape], f"the Hessian is {shape}"
    return "undecided", "the Hessian is singular and semidefinite, so it decides nothing"


def _zeros_of(slope: sp.Expr) -> sp.Expr:
    """Drop denominators and exponential factors, which often leaves a polynomial."""
    factors = sp.Mul.make_args(sp.factor(sp.together(slope).as_numer_denom()[0]))
    return sp.Mul(*[factor for factor in factors if not isinstance(factor, sp.exp)])


def _solve(equations: list[sp.Expr], w: list[sp.Symbol]) -> list[Solution]:
    if all(e.is_polynomial(*w) and sp.Poly(e, *w).domain in (sp.ZZ, sp.QQ) for e in equations):
        basis = sp.groebner(equations, *w, order="grevlex", domain=sp.QQ)
        if basis.exprs == [1]:
            return []
        if basis.is_zero_dimensional:
            return _isolated_roots(basis.exprs, w)
    if any(e.has(TrigonometricFunction) for e in equations):
        raise ValueError(f"A periodic gradient can vanish at endlessly many points. {_TRY_NUMBERS}")
    try:
        solutions = sp.solve(equations, w, dict=True)
        if any(c.has(sp.LambertW) for solution in solutions for c in solution.values()):
            raise NotImplementedError  # sympy silently leaves out some branches of this function.
    except NotImplementedError:
        raise ValueError(f"sympy finds no closed form for ∇f = 0. {_TRY_NUMBERS}") from None
    real = [part for solution in solutions for part in _real_part(solution, w)]
    return [solution for k, solution in enumerate(real) if solution not in real[:k]]


def _isolated_roots(equations: list[sp.Expr], w: list[sp.Symbol]) -> list[Solution]:
    """Solve polynomials exactly. `sympy.solve` silently omits roots that have no radical form."""
    candidates = []
    for v in w:
        # In lexicographic order, the last polynomial of the basis holds the last variable alone.
        alone = sp.groebner(equations, *[u for u in w if u != v], v, order="lex").exprs[-1]
        candidates.append([(r, r.evalf(DIGITS)) for r in sp.Poly(alone, v).sqf_part().real_roots()])
    solutions = []
    for choice in itertools.product(*candidates):
        exact, numbers = (dict(zip(w, part)) for part in zip(*choice))
        terms = ([t.xreplace(numbers) for t in sp.Add.make_args(e)] for e in equations)
        if all(abs(sum(t)) <= 1e-45 * sum(map(abs, t)) for t in terms):
            solutions.append(exact)
    return solutions


def _real_part(solution: Solution, w: list[sp.Symbol]) -> list[Solution]:
    """Return what is real of a solution. Of the complex line w1 = i·w2, that is one point."""
    free = [v for v in w if v not in solution]
    samples = [sp.Rational(n, 97) for n in (1, -31, 59, -113, 251, -701, 9973)]
    for values in itertools.product(samples, repeat=len(free)):
        if all(_is_real(c.subs(dict(zip(free, values)))) for c in solution.values()):
            return [solution]
    if not free:
        return []
    real = {v: sp.Dummy(real=True) for v in free}
    imaginary = [sp.im(c.subs(real)) for c in solution.values()]
    if not all(part.is_polynomial() for part in imaginary):
        raise ValueError(f"The stationary points may not be isolated: {solution}. {_TRY_NUMBERS}")
    back = {dummy: v for v, dummy in real.items()}
    fixed = sp.solve([part.subs(back) for part in imaginary], free, dict=True)
    return [at | {v: c.subs(at) for v, c in solution.items()} for at in fixed]


def _is_real(number: Any) -> bool:
    return bool(sp.N(number, 30, chop=True).is_real)
