"""Carrying a student's answers and added cells into a fresh lecture."""

import copy
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.corpus.words import generate_corpus_id

from coursekit.commands.lectures import ANSWER, as_issued, exercises_checked, own_tags
from coursekit.commands.matching import Match, match
from coursekit.commands.names import names_of
from coursekit.commands.report import report
from coursekit.commands.rescue import with_lost_variables

_USABLE_ID = rf"(?a)(?!{ANSWER})[\w-]{{1,64}}"


def merge(old: NotebookNode, fresh: NotebookNode) -> tuple[NotebookNode, list[str]]:
    """Return `fresh` with the work in `old`, and a report. Each cell is carried or listed."""
    fresh = copy.deepcopy(fresh)
    matches = match(old, fresh)
    cells = with_lost_variables(_assembled(fresh.cells, matches), matches)
    lines = report(as_issued(old), fresh.cells, matches, cells)
    fresh.cells = _with_unique_ids(cells, fresh.cells)
    fresh.metadata = NotebookNode(old.get("metadata", {}) | fresh.metadata)
    return fresh, lines


def _assembled(lecture: list[NotebookNode], matches: list[Match]) -> list[NotebookNode]:
    """Return the lecture's cells with the work among them, and with no stub that is answered."""
    for found in matches:
        if found.twin is not None and (tags := own_tags(found.cell)):
            marks = lecture[found.twin].metadata
            marks.tags = sorted({*marks.get("tags", []), *tags})
        # The fresh lecture's table says that nothing is solved.
        if found.twin is not None and lecture[found.twin].source.startswith("ck.progress("):
            lecture[found.twin].outputs = found.cell.get("outputs", [])
    work = [found.cell for found in matches if found.is_carried]
    answered = {ANSWER + name for cell in work for name in exercises_checked(cell)}
    # A stub that the student left in place may set the symbols that their answer uses.
    replaced = answered - {found.name for found in matches if found.untouched}
    following: dict[int, list[NotebookNode]] = {}
    for cell, place in _places(lecture, matches):
        following.setdefault(place, []).append(cell)
    cells = following.get(-1, [])
    for k, cell in enumerate(lecture):
        cells += [cell] * (cell.id not in replaced) + following.get(k, [])
    return cells


def _places(
    lecture: list[NotebookNode], matches: list[Match]
) -> Iterator[tuple[NotebookNode, int]]:
    """Yield each cell of the work, with the index of the lecture's cell that it is to follow."""
    twins = [None if found.moved else found.twin for found in matches]
    first_set = {
        n: k for k, cell in reversed(list(enumerate(lecture))) for n in names_of(cell).sets
    }
    set_at: dict[str, int] = {}
    place = -1
    for k, (found, twin) in enumerate(zip(matches, twins)):
        if twin is not None:
            corrected = lecture[twin].id != found.name
            place = _end_of_correction(lecture, twin, twins) if corrected else twin
        elif found.name and not found.moved:  # Rewritten or gone: go past what has replaced it.
            later = (twin for twin in twins[k:] if twin is not None and twin > place)
            place = next(later, len(lecture)) - 1
        # A verdict is like a variable: of two cells that check one exercise, the later one counts.
        names, verdicts = names_of(found.cell), [ANSWER + n for n in exercises_checked(found.cell)]
        if found.is_carried:
            # Wherever the lecture's parts have moved, a cell must come after those that it needs.
            own = max([place, *(set_at.get(name, -1) for name in [*names.needs, *verdicts])])
            set_at |= dict.fromkeys([*names.sets, *verdicts], own)
            yield found.cell, own
        else:
            set_at |= {name: first_set.get(name, -1) for name in names.sets}
            set_at |= dict.fromkeys(verdicts, found.twin or -1)


def _end_of_correction(lecture: list[NotebookNode], k: int, twins: list[int | None]) -> int:
    """Return the index of the last cell that cell k may have been split into."""
    for after in lecture[k + 1 :]:
        is_heading = after.cell_type == "markdown" and after.source.startswith("#")
        if k + 1 in twins or is_heading or after.id.startswith(ANSWER):
            break
        k += 1
    return k


def _with_unique_ids(cells: list[NotebookNode], lecture: list[NotebookNode]) -> list[NotebookNode]:
    """Give each answer the id and the marks of the stub that it replaces, and mend other ids."""
    ours = {id(cell) for cell in lecture}
    taken = {cell.id for cell in cells if id(cell) in ours}
    stubs = {cell.id: cell for cell in lecture if cell.id not in taken}
    named = []
    for cell in cells:
        if id(cell) not in ours:
            cell = copy.deepcopy(cell)
            free = [ANSWER + name for name in exercises_checked(cell) if ANSWER + name in stubs]
            if free:
                stub = stubs.pop(free[0])
                cell.id, cell.metadata = stub.id, cell.get("metadata", {}) | stub.metadata
            elif cell.get("id") in taken or not re.fullmatch(_USABLE_ID, str(cell.get("id", ""))):
                cell.id = generate_corpus_id()
            taken.add(cell.id)
        named.append(cell)
    return named
