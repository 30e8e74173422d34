"""Telling an untouched stub, with its `...`, from a wrong answer."""

import ast
import dis
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np


def entries(answer: Any) -> list[Any]:
    """Return whatever a nest of lists holds. An array of plain numbers counts as one entry."""
    if isinstance(answer, np.ndarray) and answer.dtype == object:
        return entries(answer.tolist())
    if isinstance(answer, list | tuple | set):
        return [entry for part in answer for entry in entries(part)]
    return [answer]


def has_gap(answer: Any) -> bool:
    """Return whether a value is `...` or holds one."""
    return any(entry is ... for entry in entries(answer))


def is_stub(function: Callable[..., Any]) -> bool:
    """Return whether a function does nothing, or still has a `...` where a value belongs."""
    if not inspect.isfunction(function):
        return False
    steps = [step for step in dis.get_instructions(function) if step.opname not in _IDLE]
    if all(step.argval is None and step.opname in _RETURNING for step in steps):
        return True
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, SyntaxError):
        return False
    # In x[..., 0] the dots are numpy's, and dots left on a line of their own are harmless.
    innocent = {
        id(n) for node in nodes if isinstance(node, ast.Subscript) for n in ast.walk(node.slice)
    }
    innocent |= {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    return any(getattr(node, "value", None) is ... and id(node) not in innocent for node in nodes)


_IDLE = ("RESUME", "NOP")
_RETURNING = ("LOAD_CONST", "RETURN_VALUE", "RETURN_CONST")
