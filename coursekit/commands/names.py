"""Which variables a cell sets, and which it needs from other cells."""

import ast
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbformat import NotebookNode

from coursekit.exercises.scopes import symbols_of

_SIMPLE = (ast.Assign, ast.AnnAssign, ast.Expr)


@dataclass
class Names:
    """For each name that a cell `sets`, the statement that does so and the names that it `uses`."""

    sets: dict[str, str] = field(default_factory=dict)
    uses: dict[str, set[str]] = field(default_factory=dict)
    needs: set[str] = field(default_factory=set)


def names_of(cell: NotebookNode) -> Names:
    """Return the names of a cell. One that is not valid Python has none.

    >>> from nbformat.v4 import new_code_cell
    >>> names = names_of(new_code_cell("b = a + 1; print(b, lambda x: x * c)"))
    >>> names.sets, sorted(names.needs)
    ({'b': 'b = a + 1'}, ['a', 'c', 'print'])
    """
    names, in_functions = Names(), set()
    code = cell.source if cell.cell_type == "code" else ""
    try:
        statements = ast.parse(re.sub(r"(?m)^[%!].*", "", code)).body
        tables = list(map(symbols_of, statements))
    except (SyntaxError, ValueError):
        return names
    for statement, table in zip(statements, tables):
        symbols = table.get_symbols()
        bound = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
        read = {s.get_name() for s in symbols if s.is_referenced()}
        # In `x += 1` and `x = f(x)` the old x is read first, and in `for x in …` it is not.
        if isinstance(statement, ast.AugAssign):
            read |= bound
        elif not isinstance(statement, _SIMPLE):
            read -= bound
        names.needs |= read - names.sets.keys()
        later = set(_read_inside(table))
        in_functions |= later
        for name in bound:
            names.sets[name] = ast.unparse(_for_one_name(statement, name))
            names.uses[name] = later
    names.needs |= in_functions - names.sets.keys()
    return names


def _for_one_name(statement: ast.stmt, name: str) -> ast.stmt:
    """Cut an import down to one of its names. Any other statement stays whole."""
    if isinstance(statement, ast.ImportFrom):
        aliases = [alias for alias in statement.names if (alias.asname or alias.name) == name]
        return ast.ImportFrom(statement.module, aliases, statement.level)
    return statement


def _read_inside(table: symtable.SymbolTable) -> Iterator[str]:
    """Yield the notebook's variables that a statement's functions read when they are called."""
    for inner in table.get_children():
        yield from (symbol.get_name() for symbol in inner.get_symbols() if symbol.is_global())
        yield from _read_inside(inner)
