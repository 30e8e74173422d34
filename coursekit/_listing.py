"""Showing the package's real source inside a lecture."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any


class Prose(str):
    """Markdown that a notebook renders and a terminal prints."""

    def _repr_markdown_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return str(self)


def source(*functions: Callable[..., Any], types: bool = True) -> Prose:
    """Show the source of `functions`, with each docstring cut to its first line."""
    codes = [_code(f) if types else _without_types(_code(f)) for f in functions]
    return Prose("```python\n" + "\n\n\n".join(codes) + "\n```")


def _code(function: Callable[..., Any]) -> str:
    text = textwrap.dedent(inspect.getsource(function))
    definition: Any = ast.parse(text).body[0]
    lines = text.splitlines()
    if docstring := ast.get_docstring(definition):
        node = definition.body[0]
        summary = f'{" " * node.col_offset}"""{docstring.splitlines()[0]}"""'
        lines[node.lineno - 1 : node.end_lineno] = [summary]
    return "\n".join(lines[definition.lineno - 1 :])


def _without_types(code: str) -> str:
    lines = code.splitlines()
    definitions = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef)]
    for node in sorted(definitions, key=lambda node: -node.lineno):
        if node.returns:
            for part in ast.walk(node.args):
                if isinstance(part, ast.arg):
                    part.annotation = None
            header = f"{' ' * node.col_offset}def {node.name}({ast.unparse(node.args)}):"
            lines[node.lineno - 1 : node.returns.end_lineno] = [header]
    return "\n".join(lines)
