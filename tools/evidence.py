"""Code that runs inside a lecture's kernel, to check its claims and to run its cells again."""

import json
import sys
from types import FrameType, SimpleNamespace
from typing import Any

import numpy as np
from IPython import get_ipython

_saved: dict[str, Any] = {}


def evaluate(code: str, expressions: list[str]) -> None:
    """Run `code` on a copy of the notebook's variables, and print each expression as JSON."""
    variables = get_ipython().user_ns | {"frame": frame, "inside": inside}
    exec(compile(code, "<evidence>", "exec"), variables)
    print(json.dumps([_value(expression, variables) for expression in expressions]))


def _value(expression: str, variables: dict[str, Any]) -> float | str:
    try:
        return np.asarray(eval(expression, variables), dtype=float).item()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def frame(figure: Any, **values: Any) -> SimpleNamespace:
    """Return the local variables of a live figure's function, with its controls at these values."""
    positions = {}
    for name, value in values.items():
        offered = figure.controls[name].values
        same = (lambda a, b: a == b) if isinstance(value, str) else np.isclose
        positions[name] = [same(position, value) for position in offered].index(True)
    return _locals(figure.canvas.draw, lambda: figure.paint(**positions))


def inside(function: Any, *arguments: Any, **options: Any) -> SimpleNamespace:
    """Return the local variables of one of the lecture's functions, at the end of a call."""
    return _locals(function, lambda: function(*arguments, **options))


def _locals(function: Any, job: Any) -> SimpleNamespace:
    found: dict[str, Any] = {}

    def watch(called: FrameType, event: str, _: Any) -> None:
        if event == "return" and called.f_code is function.__code__:
            found.update(called.f_locals)

    sys.setprofile(watch)
    try:
        job()
    finally:
        sys.setprofile(None)
    return SimpleNamespace(**found)


def rewind() -> None:
    """Give the notebook's variables the values that they had when this was first called."""
    variables = get_ipython().user_ns
    variables.update(_saved)
    _saved.update(variables)
