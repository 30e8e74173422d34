"""Model answers: as Markdown to read, and as code that runs without the sheet."""

import ast
import inspect
import linecache
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from coursekit.exercises import Formula, Function, Value
from coursekit.marking.sheet import Part, Written
from coursekit.marking.typeset import tex


def worked(part: Part, folder: Path) -> str:
    """Return a part's working and its answer. `folder` is the sheet's."""
    question: Any = part.question
    if isinstance(question, Written):
        answer = question.model + f"\n\n*Marking.* {question.scheme}" * bool(question.scheme)
    elif isinstance(question, Function):
        answer = f"```python\n{model_code(part, folder)}\n```"
    elif isinstance(question, Value):
        rounded = np.vectorize(_readable, otypes=[object])(question.expected).tolist()
        answer = f"{'One' if question.accept else 'The'} answer is ${tex(rounded)}$."
    elif isinstance(question, Formula):
        answer = f"The answer is ${tex(question.expected)}$."
    else:
        answer = question.worked()
    return f"{part.solution}\n\n{answer}".strip()


def _readable(x: float) -> float | Fraction:
    """Return a number to five digits, or as a fraction if that alone is exact."""
    short = float(f"{x:.5g}") if np.isfinite(x) and x % 1 else x
    if short == x or not np.isfinite(x) or abs(short - x) < 1e-12 * abs(x):
        return short
    fraction = Fraction(x).limit_denominator(1000)
    return fraction if abs(fraction - x) < 1e-12 * abs(x) else short


def model_code(part: Part, folder: Path) -> str:
    """Return code that sets a part's name to a right answer."""
    question: Any = part.question
    if isinstance(question, Written):
        quotable = '"""' not in question.model
        return (
            f'{part.name} = r"""\n{question.model}\n"""'
            if quotable
            else f"{part.name} = {question.model!r}"
        )
    if isinstance(question, Function):
        return "\n\n".join(_definitions(part.name, question.reference, folder, {"np"}))
    if isinstance(question, Formula):
        symbols = ", ".join(f"{s}={s}" for s in sorted(map(str, question.expected.free_symbols)))
        text = " ".join(str(question.expected).split())
        return f"{part.name} = sp.sympify({text!r}, dict({symbols}))"
    answer = question.expected.tolist() if isinstance(question, Value) else question.reference
    return f"{part.name} = {_literal(answer)}"


def _definitions(name: str, value: Any, folder: Path, seen: set[str]) -> list[str]:
    """Return the code that defines a name, after the code for all that it needs."""
    if name in seen:
        return []
    seen.add(name)
    if inspect.ismodule(value):
        return [f"import {value.__name__} as {name}"]
    if not callable(value):
        return [f"{name} = {_literal(value)}"]
    if not inspect.isfunction(value) or Path(value.__code__.co_filename).parent != folder:
        return [f"from {getattr(value, '__module__', 'numpy')} import {value.__name__} as {name}"]
    node = _bare(value)
    scope = {**value.__globals__, **inspect.getclosurevars(value).nonlocals}
    local = {*value.__code__.co_varnames, *value.__code__.co_cellvars}
    used = sorted({n.id for n in ast.walk(node) if isinstance(n, ast.Name)} & scope.keys() - local)
    needs = [code for other in used for code in _definitions(other, scope[other], folder, seen)]
    if isinstance(node, ast.Lambda):
        return [*needs, f"{name} = {ast.unparse(node)}"]
    node.name = name
    return [*needs, ast.unparse(node)]


def _bare(function: Any) -> Any:
    """Return a function's syntax tree, with no types and with the values of its defaults."""
    code = function.__code__
    starts = {(line, column) for line, _, column, _ in code.co_positions()}
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    node: Any = next(
        n
        for n in ast.walk(tree)
        if isinstance(n, ast.FunctionDef | ast.Lambda)
        and n.lineno == code.co_firstlineno
        and (isinstance(n, ast.FunctionDef) or (n.body.lineno, n.body.col_offset) in starts)
    )
    for inner in ast.walk(node):
        if isinstance(inner, ast.arg):
            inner.annotation = None
        elif isinstance(inner, ast.FunctionDef):
            inner.returns = None
    node.args.defaults = [
        ast.parse(_literal(x), mode="eval").body for x in function.__defaults__ or ()
    ]
    return node


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"np.array({_literal(value.tolist())})"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return f"np.{value}".replace("np.-", "-np.") if str(value) in ("inf", "-inf") else repr(value)
