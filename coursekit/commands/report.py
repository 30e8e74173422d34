"""Telling a student what an update did with each of their cells."""

from collections.abc import Iterator

from nbformat import NotebookNode

from coursekit.commands.lectures import ANSWER, digest, exercises_checked
from coursekit.commands.matching import Match
from coursekit.commands.names import names_of

Cells = list[NotebookNode]


def report(
    issued: dict[str, str], lecture: Cells, matches: list[Match], merged: Cells
) -> list[str]:
    """Return the lines to print, once the `matches` and the fresh `lecture` have been `merged`."""
    work = [found.cell for found in matches if found.is_carried]
    # With no record of the stubs as they were issued, only the wording can be compared.
    seen = {*issued.values(), *(digest(found.cell) for found in matches)}
    seen |= {digest(cell) for cell in lecture if cell.id.startswith(ANSWER) and not issued}
    changed = set(_changed_questions(lecture, seen))
    return [
        *(line for cell in work for line in _carried(cell, changed)),
        *_rescued(merged, [*lecture, *work]),
        *_cut_off([found.cell for found in matches], merged, work),
        *filter(None, map(_not_carried, matches)),
        *_restored(issued, lecture, matches, merged),
    ]


def _changed_questions(lecture: Cells, seen: set[str]) -> Iterator[str]:
    """Yield the exercises whose stub, or whose text below the heading, is new."""
    is_new = False
    for cell in lecture:
        is_heading = cell.cell_type == "markdown" and cell.source.startswith("#")
        is_new = not is_heading and (is_new or digest(cell) not in seen)
        if cell.id.startswith(ANSWER) and is_new:
            yield cell.id.removeprefix(ANSWER)


def _carried(cell: NotebookNode, changed: set[str]) -> Iterator[str]:
    for name in (names := exercises_checked(cell)):
        note = " (the exercise has changed: read it again)" if name in changed else ""
        yield f"Carried your answer to {name}{note}"
    if not names:
        yield f"Carried your added cell {_opening(cell)}"


def _rescued(merged: Cells, others: Cells) -> Iterator[str]:
    """Yield a line for each cell that the update itself has made."""
    known = set(map(id, others))
    for cell in (cell for cell in merged if id(cell) not in known):
        names = ", ".join(names_of(cell).sets)
        yield f"Added a cell that sets {names}, which you use and the lecture no longer sets"


def _cut_off(old: Cells, merged: Cells, work: Cells) -> Iterator[str]:
    """Yield a line for each variable that a student's cell no longer gets from where it did."""
    before, after = _origins(old, work), _origins(merged, work)
    for cell in work:
        for name, origin in sorted(before[id(cell)].items()):
            if after[id(cell)].get(name) != origin:
                yield f"Check your cell {_opening(cell)}: another cell now sets its {name}"


def _origins(cells: Cells, work: Cells) -> dict[int, dict[str, int]]:
    """Return which cell of the work sets each name that each cell needs, or 0 for one of ours."""
    own, latest, origins = set(map(id, work)), dict[str, int](), {}
    for cell in cells:
        names = names_of(cell)
        origins[id(cell)] = {name: latest[name] for name in names.needs & latest.keys()}
        latest |= dict.fromkeys(names.sets, id(cell) if id(cell) in own else 0)
    return origins


def _not_carried(found: Match) -> str:
    if found.is_carried or (found.untouched and not found.moved):
        return ""
    if found.withdrawn:
        name = [*exercises_checked(found.cell), (found.name or "").removeprefix(ANSWER)][0]
        return f"Could not carry your answer to {name}, which is no longer set"
    edit = "move of" if found.untouched else "change to"
    return f"Could not carry your {edit} the lecture's own cell {_opening(found.cell)}"


def _restored(
    issued: dict[str, str], lecture: Cells, matches: list[Match], merged: Cells
) -> Iterator[str]:
    """Yield a line for each cell that the student had deleted or written over."""
    present = {found.twin for found in matches if not found.is_carried}
    shown = set(map(id, merged))
    for k, cell in enumerate(lecture):
        if cell.id in issued and k not in present and id(cell) in shown:
            yield f"Restored the lecture's cell {_opening(cell)}"


def _opening(cell: NotebookNode) -> str:
    return repr(cell.source.strip().partition("\n")[0][:50])
