"""Finding the variables that would make a lecture depend on the order in which its cells run."""

from collections.abc import Iterator

from nbformat import NotebookNode

from coursekit.commands.lectures import ANSWER
from coursekit.commands.names import names_of


def shared_names(cells: list[NotebookNode]) -> set[str]:
    """Return the names that must keep their value after the cell that sets them has run."""
    names = {cell.id: names_of(cell) for cell in cells}
    shared = {name for found in names.values() for name in found.needs}
    # A student calls an exercise's helpers from cells of their own, at any time.
    answers = [found for cell, found in names.items() if cell.startswith(ANSWER)]
    shared.update(*(used for found in answers for used in found.uses.values()))
    while True:
        reached = [found.uses.get(name, set()) for found in names.values() for name in shared]
        if all(used <= shared for used in reached):
            return shared & {name for found in names.values() for name in found.sets}
        shared.update(*reached)


def rebindings(cells: list[NotebookNode]) -> Iterator[tuple[NotebookNode, str]]:
    """Yield each cell that gives a shared name another meaning than an earlier cell gave it."""
    shared, first = shared_names(cells), dict[str, str]()
    for cell in cells:
        sets = {name: text for name, text in names_of(cell).sets.items() if name in shared}
        if again := sorted(
            name for name in sets if first.setdefault(name, sets[name]) != sets[name]
        ):
            yield (
                cell,
                f"sets {', '.join(again)} anew, and some cell relies on one value. Rename it.",
            )
