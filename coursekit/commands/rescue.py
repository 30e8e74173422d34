"""Keeping the variables that a student's cell uses, where a correction has renamed them."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from coursekit.commands.matching import Match
from coursekit.commands.names import names_of

REMARK = "# Kept from the earlier lecture, because your next cell uses it."


def with_lost_variables(cells: list[NotebookNode], matches: list[Match]) -> list[NotebookNode]:
    """Put before each of the student's cells the old statements that nothing else now provides."""
    definitions, known = {}, dict[str, str]()
    for found in matches:
        if found.is_carried:
            definitions[id(found.cell)] = dict(known)
        known |= names_of(found.cell).sets
    mended, available = [], set[str]()
    for cell in cells:
        if statements := _statements(cell, definitions.get(id(cell), {}), available):
            mended.append(new_code_cell("\n".join([REMARK, *dict.fromkeys(statements)])))
        mended.append(cell)
        available |= names_of(cell).sets.keys()
    return mended


def _statements(cell: NotebookNode, definitions: dict[str, str], available: set[str]) -> list[str]:
    """Return the definitions that a cell lacks, each after those that it needs in turn."""
    statements = []
    for name in sorted(names_of(cell).needs & definitions.keys()):
        if name not in available:
            available.add(name)
            statement = definitions[name]
            statements += [
                *_statements(new_code_cell(statement), definitions, available),
                statement,
            ]
    return statements
