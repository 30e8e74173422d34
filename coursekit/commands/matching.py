"""Telling the lecture's cells from the student's, by their content wherever ids fail."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from coursekit.commands.lectures import ANSWER, as_issued, digest, exercises_checked
from coursekit.commands.names import names_of

ALIKE = 0.6  # The share of words that two versions of one cell have in common, at least.


@dataclass
class Match:
    """A cell of the student's copy, and what it is."""

    cell: NotebookNode
    name: str | None = None  # The id of the issued cell that it stands for.
    twin: int | None = None  # The place of that cell, or of its correction, in the fresh lecture.
    untouched: bool = False
    moved: bool = False
    withdrawn: bool = False  # It answers an exercise that is no longer set.

    @property
    def is_carried(self) -> bool:
        """Whether it is an answer or an added cell, which an update takes along."""
        if self.name is None:
            return self.twin is None and not self.withdrawn
        return self.name.startswith(ANSWER) and not (self.untouched or self.withdrawn)


def match(old: NotebookNode, fresh: NotebookNode) -> list[Match]:
    """Return a match for each cell of `old` that has any text."""
    current = as_issued(fresh)
    issued = as_issued(old) or current
    matches = [Match(cell) for cell in _with_answers_as_code(old.cells) if cell.source.strip()]
    _name(matches, issued)
    places = {cell.id: k for k, cell in enumerate(fresh.cells)}
    for found in matches:
        found.twin = places.get(found.name)
        answers = {ANSWER + name for name in exercises_checked(found.cell)} | {found.name or ""}
        was_set = any(name.startswith(ANSWER) for name in answers & issued.keys())
        found.withdrawn = was_set and not answers & current.keys()
    # An edited cell whose id was lost can only be one that is missing.
    missing = issued.keys() - {found.name for found in matches}
    for k, found in enumerate(matches):
        is_answer = exercises_checked(found.cell) or (found.name or "").startswith(ANSWER)
        if found.twin is None and (found.name or missing) and not is_answer:
            gap = _gap(matches, k, len(fresh.cells))
            if found.name is None:  # A cell that sets a variable of its own is the student's.
                own = names_of(found.cell).sets.keys()
                gap = [place for place in gap if own <= names_of(fresh.cells[place]).sets.keys()]
            found.twin = _most_alike(found.cell, fresh.cells, gap)
    return matches


def _with_answers_as_code(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Undo the stray key press that turns an answer into Markdown or raw text."""
    answered = {name for cell in cells for name in exercises_checked(cell)}
    mended = []
    for cell in cells:
        code = new_code_cell(cell.source)
        lost = set(exercises_checked(code)) - answered and names_of(code).needs
        mended.append(code if lost else cell)
    return mended


def _name(matches: list[Match], issued: dict[str, str]) -> None:
    """Give each issued cell to one match at most. Any other that resembles it is a pasted copy."""
    present = {digest(found.cell) for found in matches}
    keys = [_key(found.cell, issued, present) for found in matches]
    unclaimed = dict(enumerate(issued))
    aligned = SequenceMatcher(None, keys, list(issued.values()), autojunk=False)
    for first, their_first, size in aligned.get_matching_blocks():
        for k in range(size):
            matches[first + k].name = unclaimed.pop(their_first + k)
    strays = {issued[name]: name for name in unclaimed.values()}
    for found, key in zip(matches, keys):
        if found.name is None and key in strays:
            found.name, found.moved = strays.pop(key), True
        found.untouched = found.name is not None and digest(found.cell) == key


def _key(cell: NotebookNode, issued: dict[str, str], present: set[str]) -> str | None:
    """Return the digest of the issued cell that this one is, or was before it was edited."""
    if digest(cell) in issued.values():
        return digest(cell)
    for name in exercises_checked(cell):
        if ANSWER + name in issued:
            return issued[ANSWER + name]
    was = issued.get(cell.get("id", ""))
    return None if was in present else was


def _gap(matches: list[Match], k: int, length: int) -> list[int]:
    """Return the unclaimed places of the fresh lecture between the neighbours of match k."""
    twins = [None if found.moved else found.twin for found in matches]
    low = next((twin for twin in reversed(twins[:k]) if twin is not None), -1)
    high = next((twin for twin in twins[k:] if twin is not None and twin > low), length)
    return sorted(set(range(low + 1, high)) - {found.twin for found in matches})


def _most_alike(cell: NotebookNode, cells: list[NotebookNode], places: list[int]) -> int | None:
    shares = {
        k: _shared_words(cell.source, cells[k].source)
        for k in places
        if not cells[k].id.startswith(ANSWER)
        and (cells[k].cell_type == cell.cell_type or cells[k].source == cell.source)
    }
    return max((k for k in shares if shares[k] >= ALIKE), key=shares.__getitem__, default=None)


def _shared_words(a: str, b: str) -> float:
    first, second = (Counter(re.findall(r"\w+", text)) for text in (a, b))
    return 2 * (first & second).total() / max(first.total() + second.total(), 1)
