"""Gradients, Hessians and Taylor polynomials of sympy expressions.

Unless `variables` gives an order, the variables are the expression's symbols, sorted by name.
"""

import re
from collections.abc import Sequence
from typing import Any

import sympy as sp

Variables = Sequence[sp.Symbol] | None


def variables_of(f: sp.Expr, variables: Variables = None) -> list[sp.Symbol]:
    """Return the variables of f in order, with w2 before w10."""
    if not isinstance(f, sp.Expr):
        raise TypeError(
            f"f must be a sympy expression, not {type(f).__name__}. "
            'Build it from symbols, as in w1, w2 = sp.symbols("w1 w2").'
        )
    symbols = f.free_symbols | set([] if variables is None else variables)
    if len({str(symbol) for symbol in symbols}) < len(symbols):
        raise ValueError(
            "Two different symbols share a name, as when only one was made with real=True. "
            "Make the symbols once, and build f again from them."
        )
    if variables is not None and not isinstance(variables, set):  # A set has no order.
        return list(variables)
    if not symbols:
        raise ValueError("f is a constant: it has no variables, and is stationary everywhere.")
    chosen = variables or symbols
    return sorted(chosen, key=lambda s: re.sub(r"\d+", lambda n: n[0].zfill(9), s.name))


def gradient(f: sp.Expr, variables: Variables = None) -> sp.Matrix:
    """Return the column of first partial derivatives.

    >>> w1, w2 = sp.symbols("w1 w2")
    >>> gradient(w1**2 * w2).T
    Matrix([[2*w1*w2, w1**2]])
    """
    return sp.Matrix([sp.diff(f, w) for w in variables_of(f, variables)])


def hessian(f: sp.Expr, variables: Variables = None) -> sp.Matrix:
    """Return the matrix of second partial derivatives."""
    w = variables_of(f, variables)
    return gradient(f, w).jacobian(w)


def taylor(
    f: sp.Expr, point: Sequence[Any], order: int = 2, variables: Variables = None
) -> sp.Expr:
    """Return the linear (order 1) or quadratic (order 2) approximation to f about `point`.

    >>> w = sp.Symbol("w")
    >>> taylor(1 / (1 + w**2), [0])
    1 - w**2
    """
    w = variables_of(f, variables)
    if order not in (1, 2) or len(point) != len(w):
        raise ValueError(f"Give an order of 1 or 2, and a point with a coordinate for each of {w}.")
    at, delta = dict(zip(w, point)), sp.Matrix(w) - sp.Matrix(point)
    value, g, H = (part.subs(at, simultaneous=True) for part in (f, gradient(f, w), hessian(f, w)))
    if sp.Tuple(value, *g, *(H if order == 2 else ())).has(sp.nan, sp.zoo, sp.oo, -sp.oo):
        raise ValueError(f"f or a derivative is not defined at {point}. Choose another point.")
    linear = value + g.dot(delta)
    return linear if order == 1 else linear + delta.dot(H * delta) / 2


def vector_form(f: sp.Expr, variables: Variables = None) -> tuple[sp.Expr, sp.Matrix, sp.Matrix]:
    """Return the a, b and symmetric H for which the quadratic f is a + b'w + ½ w'Hw."""
    w = variables_of(f, variables)
    if not f.is_polynomial(*w) or sp.Poly(f, *w).total_degree() > 2:
        raise ValueError("f is not a quadratic. Approximate it by one with taylor(f, point).")
    origin = dict.fromkeys(w, 0)
    return f.subs(origin), gradient(f, w).subs(origin), hessian(f, w).subs(origin)
