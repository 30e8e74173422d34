"""A reference that is either a value, or a function of no arguments that works it out."""

import inspect
from typing import Any

from coursekit._listing import source
from coursekit.exercises.deferred import built


def called(reference: Any) -> Any:
    """Return the value."""
    return built(reference() if inspect.isfunction(reference) else reference)


def body(reference: Any) -> str:
    """Return the code that works the value out, as Markdown, if it is a named function."""
    named = inspect.isfunction(reference) and reference.__name__ != "<lambda>"
    return f"{pasteable(reference)}\n\n" if named else ""


def pasteable(function: Any) -> str:
    """Return a function's source as a notebook can run it: after its helpers, and with no types."""
    used = inspect.getclosurevars(function).globals
    helpers = [f for name, f in sorted(used.items()) if name[0] == "_" and inspect.isfunction(f)]
    return source(*helpers, function, types=False)
