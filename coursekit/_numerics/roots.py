"""Every real solution of a system of equations, or NotImplementedError.

`sympy.solve` leaves out solutions without a word. Here each move replaces the system by others that
follow from it, so none can be lost. Spurious ones can be gained: the caller must try each.
"""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache

import sympy as sp
from sympy.polys.matrices import DomainMatrix

Point = dict[sp.Symbol, sp.Expr]  # An unknown that is left out is free.
MOST_ROOTS = 64  # The product of the degrees. Much past it, elimination takes minutes.
_SAMPLES = [sp.Rational(n, 97) for n in (1, -31, 59, -113, 251, -701, 9973)]


def value_at(e: sp.Expr, point: Point) -> sp.Expr:
    """Return e as a number. If it shrinks as we near the point it is 0; if it wanders, NaN."""
    exact = point | {root: root for root in e.atoms(sp.CRootOf)}  # Each hides a symbol of its own.
    rough, fine = (
        e.xreplace({v: _near(c, n + k) for k, (v, c) in enumerate(exact.items())}).n(n + 70)
        for n in (40, 80)
    )
    if not (rough.is_finite and fine.is_finite):
        return sp.nan
    if rough == 0 or abs(fine) < abs(rough) / 10**5:
        return sp.S.Zero
    return sp.re(fine) if abs(sp.re(fine) - rough) < abs(fine) / 10**10 else sp.nan


@lru_cache(maxsize=1000)
def _near(c: sp.Expr, digits: int) -> sp.Expr:
    return c if c.is_Rational else c.n(digits + 70) * (1 + sp.Rational(1, 10**digits))


def candidates(equations: list[sp.Expr], w: list[sp.Symbol], tries: int = 2) -> list[Point]:
    """Return points that include every real one where all the `equations` are zero."""
    if any(e.has(sp.Float) for e in equations):
        raise NotImplementedError  # A rounded root has been put in, and the algebra must be exact.
    if any(e.is_number and value_at(e, {}) != 0 for e in equations):
        return []
    choices = sorted((f for e in equations if (f := _factors(e)) is not None), key=len)
    if not choices:
        return [{}]
    if len(choices[0]) != 1 or len(choices[-1]) != 1:  # A product is zero where some factor is.
        split = choices.pop(-1 if choices[0] else 0)
        rest = [sp.Mul(*factors) for factors in choices]
        return [p for factor in split for p in candidates([factor, *rest], w, tries)]
    system = list(sp.ordered({factor for (factor,) in choices}))
    w = [v for v in w if v in sp.Tuple(*system).free_symbols]
    polys = [(p, v) for e in system for v in w if (p := e.as_poly(v)) is not None]
    linear = [(p, v) for p, v in polys if p.degree() == 1]

    def substitute(v: sp.Symbol, c: sp.Expr, others: list[sp.Expr]) -> list[Point]:
        found = candidates([e.subs(v, c) for e in others], w, tries)
        return [p | {v: sp.S.Zero if value_at(c, p) == 0 else c.subs(p)} for p in found]

    for p, v in linear:
        if p.LC().is_number and value_at(p.LC(), {}) != 0:
            return substitute(v, -p.TC() / p.LC(), system)
    if all(e.is_polynomial(*w) for e in system) and (points := _isolated(system, w)) is not None:
        return points
    for k, e in enumerate(system):
        rest, (v, *more) = system[:k] + system[k + 1 :], e.free_symbols
        if not more and e.is_polynomial(v):
            return [p for root in _real_roots(e, v) for p in substitute(v, root, rest)]
        if (inner := _undo_function(e)) is not None:
            return [p for part in inner for p in candidates([part, *rest], w, tries)]
    for p, v in polys:
        if p.degree() == 2 and len(system) == 1 and p.LC().is_number:
            (a, b, _), gap = p.all_coeffs(), sp.factor(p.discriminant())
            if gap.subs({u: sp.Dummy(real=True) for u in w}).is_nonpositive:
                return substitute(v, -b / (2 * a), [gap])
            return [{v: (sign * sp.sqrt(gap) - b) / (2 * a)} for sign in (-1, 1)]
    if tries and set(basis := _eliminate(system, w)) != set(system):
        return candidates(basis, w, tries - 1)
    for p, v in linear:  # Either av + b = 0 gives v, or a = b = 0.
        others = [e for e in system if sp.expand(e - p.as_expr()) != 0]
        flat = candidates([*p.all_coeffs(), *others], w, tries)
        return substitute(v, -p.TC() / p.LC(), others) + flat
    raise NotImplementedError


def distinct(points: list[Point], w: list[sp.Symbol]) -> list[Point]:
    """Return the points in order, without those that repeat another or lie on its curve."""

    def includes(other: Point, point: Point) -> bool:
        places = real_samples(point, w)
        return all(value_at(v - c, at) == 0 for at in places for v, c in other.items())

    def position(point: Point) -> tuple[int, list[sp.Expr]]:
        return len(point), [next(real_samples(point, w))[v].n() for v in w]

    kept: list[Point] = []
    for point in sorted(points, key=position):
        if not any(includes(other, point) for other in kept):
            kept.append(point)
    return kept


def real_samples(point: Point, w: list[sp.Symbol]) -> Iterator[Point]:
    """Yield the point itself or, if some of its variables are free, real samples of it."""
    free = [v for v in w if v not in point]
    for values in itertools.islice(itertools.product(_SAMPLES, repeat=len(free)), 50):
        at = dict(zip(free, values))
        place = at | {v: c.subs(at) for v, c in point.items()}
        if all(c.n().is_real and sp.check_assumptions(c, v) is not False for v, c in place.items()):
            yield place


def _factors(e: sp.Expr) -> list[sp.Expr] | None:
    """Return the factors of e that can vanish, or None if e is always zero."""
    top = sp.factor(sp.numer(sp.together(e)))
    if top.is_number and value_at(top, {}) == 0:
        return None
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(top)]
    return [base for base, power in powers if base.free_symbols and power.is_positive]


def _isolated(system: list[sp.Expr], w: list[sp.Symbol]) -> list[Point] | None:
    """Combine the values that each unknown of a polynomial system can take, if they are few."""
    if math.prod(sp.total_degree(e, *w) for e in system if len(e.free_symbols) > 1) > MOST_ROOTS:
        raise NotImplementedError
    polys, _ = sp.parallel_poly_from_expr(system, *w, extension=True, field=True)
    if any(len(e.free_symbols) > 1 for e in system) and polys[0].domain.is_EX:
        raise NotImplementedError  # With both π and √2, say, sympy cannot be sure what is zero.
    basis = sp.groebner(polys, *w, order="grevlex", domain=polys[0].domain)
    if not basis.is_zero_dimensional:
        return [] if basis.exprs == [1] else None
    values = [_real_roots(_eliminant(basis, v), v) for v in w]
    points = (dict(zip(w, choice)) for choice in itertools.product(*values))
    return [point for point in points if all(value_at(e, point) in (0, sp.nan) for e in system)]


def _eliminant(basis: sp.GroebnerBasis, v: sp.Symbol) -> sp.Expr:
    """Return a polynomial in v alone that is zero at every solution."""
    ring = sp.ring(basis.gens, basis.domain, "grevlex")[0]
    divisors, powers = [ring(e) for e in basis.exprs], [ring.one]
    # Reduced by the equations, the powers of v span so few terms that they must become dependent.
    while len(powers) <= len(terms := set().union(*powers)):
        powers.append((powers[-1] * ring(v)).rem(divisors))
    rows = [[power.get(term, ring.domain.zero) for power in powers] for term in terms]
    weights = DomainMatrix(rows, (len(rows), len(powers)), ring.domain).nullspace().to_Matrix()
    return sum(c * v**k for k, c in enumerate(weights.row(0)))


def _real_roots(e: sp.Expr, v: sp.Symbol) -> list[sp.Expr]:
    """Return the distinct real roots of a polynomial: exact where possible, else to 150 digits."""
    p = sp.Poly(e, v, extension=True).sqf_part()
    if p.domain in (sp.ZZ, sp.QQ):
        return list(p.real_roots())
    if p.degree() <= 2:
        return [root for root in sp.roots(p) if root.n(50).is_real]
    near = sp.Poly([sp.Rational(c.n(200)) for c in p.all_coeffs()], v)
    return [root.n(150) for root in near.real_roots()]


def _undo_function(e: sp.Expr) -> list[sp.Expr] | None:
    """If e is a polynomial in one exp, log or root alone, return equations for its argument."""
    logs = sum(not log.is_number for log in e.atoms(sp.log))
    p, t = sp.Poly(sp.logcombine(e, force=True) if logs > 1 else e), sp.Dummy()
    outer, *others = [g for g in p.gens if g.free_symbols]
    base, power = outer.as_base_exp()
    if others or not (
        isinstance(outer, sp.log) or base.is_number or power.is_Rational != power.is_Integer
    ):
        return None
    roots = _real_roots(p.replace(outer, t).as_expr(), t)
    if isinstance(outer, sp.log):
        return [outer.args[0] - sp.exp(r) for r in roots]
    if base.is_number:
        return [power - sp.log(r) / sp.log(base) for r in roots if r > 0]
    return [base - r ** (1 / power) for r in roots]


def _eliminate(system: list[sp.Expr], w: list[sp.Symbol]) -> list[sp.Expr]:
    """Treat each function as one more unknown, and combine the equations to be rid of it."""
    polys, options = sp.parallel_poly_from_expr(system)
    gens = sorted(options.gens, key=lambda g: (g.is_number, g in w))
    name = {g: sp.Dummy() for g in gens}
    plain = [p.as_expr(*map(name.get, options.gens)) for p in polys]
    radicals = [g for g in gens if g.is_Pow and g.exp.is_Rational and g.base.is_polynomial(*w)]
    plain += [name[g] ** g.exp.q - (g.base**g.exp.p).xreplace(name) for g in radicals]
    if math.prod(map(sp.total_degree, plain)) > MOST_ROOTS / 2:  # This order is the slower one.
        raise NotImplementedError
    basis = sp.groebner(plain, *name.values(), order="lex")
    return [sp.expand(e.xreplace({t: g for g, t in name.items()})) for e in basis.exprs]
