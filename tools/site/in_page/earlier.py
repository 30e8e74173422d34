"""Finding the few statements of earlier cells that an answer depends on.

A set-up cell loads tables and libraries that the browser lacks, and that most answers never use.
"""

import ast
import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from coursekit.exercises.scopes import symbols_of


@dataclass
class Statement:
    """A statement of the cell called `file`, and the notebook's variables that it touches."""

    file: str
    node: ast.stmt
    binds: set[str]
    reads: set[str]


def statements(file: str, source: str) -> Iterator[Statement]:
    """Yield a cell's statements, with one for each name that it imports."""
    for node in ast.parse(source, file).body:
        parts: list[Any] = [node]
        if isinstance(node, ast.Import | ast.ImportFrom):
            parts = [copy.copy(node) for _ in node.names]
            for part, name in zip(parts, node.names):
                part.names = [name]
        for part in parts:
            yield Statement(file, part, *_names(part))


def needs(cell: list[Statement]) -> set[str]:
    """Return the names that a cell reads without having bound them."""
    wanted: set[str] = set()
    for statement in reversed(cell):
        wanted = _before(statement, wanted)
    return wanted


def supplying(wanted: set[str], cells: Mapping[str, str]) -> list[Statement]:
    """Return, in order, the statements of `cells` that give the `wanted` names their values.

    >>> cells = {"set-up": "import math, pandas; a = []; b = pandas.NA; a.append(math.pi)"}
    >>> [ast.unparse(statement.node) for statement in supplying({"a"}, cells)]
    ['import math', 'a = []', 'a.append(math.pi)']
    """
    every = [statement for file, source in cells.items() for statement in _sound(file, source)]
    imported = {
        n for s in every if isinstance(s.node, ast.Import | ast.ImportFrom) for n in s.binds
    }
    chosen = []
    for statement in reversed(every):
        statement.binds |= _altered(statement.node) - imported
        if statement.binds & wanted:
            chosen.append(statement)
            wanted = _before(statement, wanted)
    return chosen[::-1]


def _sound(file: str, source: str) -> list[Statement]:
    try:
        return list(statements(file, source))
    except SyntaxError:  # An earlier answer, left half written, would have defined nothing.
        return []


def _before(statement: Statement, wanted: set[str]) -> set[str]:
    """Return the names that are wanted before a statement, given those wanted after it."""
    may_not_bind = isinstance(statement.node, ast.If | ast.For | ast.While | ast.Try)
    return (wanted if may_not_bind else wanted - statement.binds) | statement.reads


def _names(node: ast.stmt) -> tuple[set[str], set[str]]:
    top = symbols_of(node)
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads, scopes = set(), [top]
    for scope in scopes:
        scopes += scope.get_children()
        outer = [s for s in scope.get_symbols() if scope is top or s.is_global()]
        reads |= {s.get_name() for s in outer if s.is_referenced()}
    return binds, reads | binds if isinstance(node, ast.AugAssign) else reads


def _altered(node: ast.AST) -> set[str]:
    """Return the variables that a statement changes in place, as `a[0] = 1` and `a.sort()` do."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return set()
    target: Any = None
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        target = getattr(node.value.func, "value", None)
    elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
        target = node
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    own = {target.id} if isinstance(target, ast.Name) else set()
    return own.union(*map(_altered, ast.iter_child_nodes(node)))
