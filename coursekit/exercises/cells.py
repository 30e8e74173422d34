"""The checker's dealings with a notebook's cells. It loads with the package, so keep it light."""

import re
import sys
from typing import Any

from coursekit._listing import Prose

_CARET = "In Python a power is written `**`, not `^`."
_NUMPY = (
    "The functions of numpy and `math` need numbers. For a formula in symbols, use sympy's: "
    "`sp.exp`, `sp.log`, `sp.sqrt`, `sp.sign`."
)
_SLIPS = {
    r"for \^|bitwise_xor|expecting bool or Boolean": _CARET,
    r"loop of ufunc does not support|Cannot convert expression to float": _NUMPY,
    r"cannot determine truth value of Relational": (
        "A symbol has no value to compare. In a formula, use `sp.sign`, `sp.Abs` or `sp.Max`."
    ),
    r"'(int|float|Symbol|Add|Mul|Pow)' object is not callable": (
        "A number or a symbol is followed by a bracket. A product needs its `*`."
    ),
}


def shell() -> Any:
    """Return the IPython shell that this runs in, or None."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


class _Shown(Prose):
    """Prose that its cell has shown already."""

    cell: int

    def _ipython_display_(self) -> None:
        if shell().execution_count != self.cell:
            at_once(self)


def at_once(text: str) -> Prose:
    """Return Markdown that a notebook shows once, whether or not it ends its cell."""
    if shell() is None:
        return Prose(text)
    from IPython.display import display

    display(Prose(text))
    shown = _Shown(text)
    shown.cell = shell().execution_count
    return shown


def verdict_on(error: BaseException) -> Any:
    """Return the verdict on an answer that raised before reaching `check`, if the slip is known."""
    from coursekit.exercises.feedback import named

    for sign, meaning in _SLIPS.items():
        if isinstance(error, TypeError) and re.search(sign, str(error)):
            return named(meaning, f"TypeError: {error}")
    return None


def explain_errors() -> None:
    """Make IPython show such a verdict in an answer cell, in place of a traceback."""
    if shell() is None or shell().custom_exceptions:
        return
    source = ""

    def remember(info: Any) -> None:
        nonlocal source
        source = info.raw_cell or ""

    def handle(self: Any, kind: Any, error: Any, traceback: Any, tb_offset: Any = None) -> None:
        from IPython.display import display

        if re.search(r"\.exercise\(.*\)\.check\(", source) and (verdict := verdict_on(error)):
            display(verdict)
        else:
            self.showtraceback((kind, error, traceback), tb_offset=tb_offset)

    shell().events.register("pre_run_cell", remember)
    shell().set_custom_exc((TypeError,), handle)
