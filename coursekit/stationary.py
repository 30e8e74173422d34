"""Finding the points where the gradient vanishes, and classifying them by the Hessian."""

from dataclasses import dataclass

import numpy as np
import sympy as sp
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from coursekit._numerics.roots import Point, candidates, distinct, real_samples, value_at
from coursekit.calculus import Variables, gradient, hessian, variables_of
from coursekit.quadratics import definiteness

_KINDS = {"positive definite": "minimum", "negative definite": "maximum", "indefinite": "saddle"}
_KINKS = (sp.Abs, sp.Max, sp.Min, sp.Piecewise, sp.sign, sp.floor, sp.ceiling)
_INCOMPLETE = (
    "The list of stationary points cannot be proved complete: {}. "
    "Search numerically instead, with ck.gradient_descent from several starts."
)


@dataclass(frozen=True, repr=False)
class StationaryPoint:
    """A point, f there, its kind, and why. If it is not isolated, `point` holds a free variable."""

    point: tuple[sp.Expr, ...]
    value: sp.Expr
    kind: str
    reason: str

    def __repr__(self) -> str:
        point = ", ".join(map(str, self.point))
        return f"{self.kind} at ({point}), f = {self.value}: {self.reason}"


def stationary_points(expr: sp.Expr, variables: Variables = None) -> list[StationaryPoint]:
    """Return the real points where ∇f = 0, each a "minimum", "maximum", "saddle" or "undecided".

    The list is complete. Where that cannot be proved, a ValueError says so. A coordinate is
    exact if it has a simple formula, and otherwise has 15 digits.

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
    g, H = gradient(f, w), hessian(f, w)
    if any(wave.free_symbols for wave in g.atoms(TrigonometricFunction)):
        raise ValueError(_INCOMPLETE.format("a periodic ∇f can vanish at endlessly many points"))
    try:
        slopes = [slope.rewrite([sp.sinh, sp.cosh, sp.tanh], sp.exp) for slope in g]
        points = [point for point in candidates(slopes, w) if _is_stationary(f, g, point, w)]
    except NotImplementedError:
        raise ValueError(_INCOMPLETE.format("∇f = 0 has no closed form within reach")) from None
    return [_describe(f, H, point, w) for point in distinct(points, w)]


def classify(H: sp.Matrix) -> tuple[str, str]:
    """Return the kind of a stationary point with Hessian H, and the reason."""
    if not all(entry.is_real for entry in H):
        return "undecided", "the Hessian does not exist there"
    shape = definiteness(np.array(H / (max(map(abs, H)) or 1), dtype=float))
    if shape in _KINDS:
        return _KINDS[shape], f"the Hessian is {shape}"
    return "undecided", "the Hessian is singular and semidefinite, so it decides nothing"


def _describe(f: sp.Expr, H: sp.Matrix, point: Point, w: list[sp.Symbol]) -> StationaryPoint:
    place = sp.Tuple(*(point.get(v, v) for v in w))
    if len(point) < len(w):
        reason = "these points are not isolated, so the Hessian decides nothing"
        return StationaryPoint(place.args, sp.simplify(f.subs(point)), "undecided", reason)
    kind, reason = classify(H.applyfunc(lambda entry: value_at(entry, point)))
    if place.has(sp.Float, sp.CRootOf):  # No simple formula is at hand, so numbers say more.
        numbers = (c.n() if c.has(sp.Float, sp.CRootOf) else c for c in place)
        return StationaryPoint(tuple(numbers), value_at(f, point).n(), kind, reason)
    return StationaryPoint(tuple(map(sp.expand, place)), sp.expand(f.subs(point)), kind, reason)


def _is_stationary(f: sp.Expr, g: sp.Matrix, point: Point, w: list[sp.Symbol]) -> bool:
    places = [place for place in real_samples(point, w) if value_at(f, place) is not sp.nan]
    slopes = [value_at(slope, place) for place in places for slope in g]
    if sp.nan in slopes:
        raise ValueError(_INCOMPLETE.format(f"f may have a kink at {point}"))
    stationary = bool(slopes) and all(slope == 0 for slope in slopes)
    if not stationary and len(point) < len(w) and not f.subs(point).has(sp.nan, sp.zoo):
        raise NotImplementedError  # Samples cannot rule out the whole of a curve.
    return stationary
