"""A stand-in for sympy, which notes down a formula and builds it only when it is needed.

sympy is slow to import, above all in a browser, and most exercises have no use for it.

>>> x = sp.Symbol("x")
>>> built([2 * x + 1, sp.sqrt(x)])
[2*x + 1, sqrt(x)]
"""

import functools
import operator
from collections.abc import Callable
from importlib import import_module
from typing import Any


class Deferred:
    """The result of `function(*arguments, **options)`, still to be worked out."""

    __array_ufunc__ = None  # Leave arithmetic with numpy's numbers to the methods below.

    def __init__(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        self._sympy_ = functools.cache(lambda: function(*built(arguments), **built(options)))

    def __getattr__(self, name: str) -> "Deferred":
        if name.startswith("_"):
            raise AttributeError(name)
        return Deferred(getattr, self, name)

    def __call__(self, *arguments: Any, **options: Any) -> "Deferred":
        return Deferred(operator.call, self, *arguments, **options)


def _define(name: str) -> None:
    apply = getattr(operator, name)
    setattr(Deferred, f"__{name}__", lambda *operands: Deferred(apply, *operands))
    setattr(Deferred, f"__r{name}__", lambda *operands: Deferred(apply, *operands[::-1]))


for _name in ("add", "sub", "mul", "truediv", "pow", "matmul", "neg", "abs"):
    _define(_name)


def built(value: Any) -> Any:
    """Return a value with everything deferred in it worked out."""
    if isinstance(value, Deferred):
        return value._sympy_()
    if type(value) in (list, tuple):
        return type(value)(map(built, value))
    if type(value) is dict:
        return {built(key): built(entry) for key, entry in value.items()}
    return value


class _Sympy(Deferred):
    def symbols(self, names: str, **assumptions: bool) -> tuple[Deferred, ...]:
        return tuple(self.Symbol(name, **assumptions) for name in names.split())


sp: Any = _Sympy(import_module, "sympy")
