"""Carrying a student's answers and added cells into a fresh lecture."""

import copy
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbformat.corpus.words import generate_corpus_id

from coursekit.commands.lectures import ANSWER, as_issued, digest


@dataclass
class Merged:
    """The new notebook, with a line for each cell that was `carried` or `left` behind."""

    notebook: NotebookNode
    carried: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)


def merge(old: NotebookNode, fresh: NotebookNode) -> Merged:
    """Return `fresh` with the work in `old`. An added cell follows the cell that it followed."""
    merged = Merged(copy.deepcopy(fresh))
    issued, current = as_issued(old), as_issued(fresh)
    ours = {*issued.values(), *current.values()}
    answers: dict[str, NotebookNode] = {}
    added: dict[str | None, list[NotebookNode]] = defaultdict(list)
    anchor, seen = None, set()
    for cell in old.cells:
        # A pasted twin is an addition.
        name = cell.get("id") if cell.get("id") not in seen else None
        seen.add(name)
        anchor = name if name in current else anchor
        if digest(cell) in ours or not cell.source.strip():
            continue
        if name is None or (name not in issued and name not in current):
            added[anchor].append(NotebookNode(cell | {"id": name or generate_corpus_id()}))
            merged.carried.append(f"your added cell {_opening(cell)}")
        elif not name.startswith(ANSWER):
            merged.left.append(f"your change to the lecture's own cell {_opening(cell)}")
        elif name in current:
            answers[name] = cell
            changed = issued.get(name, current[name]) != current[name]
            note = " (the exercise has changed: read it again)" if changed else ""
            merged.carried.append(f"your answer to {name.removeprefix(ANSWER)}{note}")
        else:
            merged.left.append(
                f"your answer to {name.removeprefix(ANSWER)}, which is no longer set"
            )
    cells = added[None]
    for cell in merged.notebook.cells:
        cells += [answers.get(cell.id, cell), *added[cell.id]]
    merged.notebook.cells = cells
    return merged


def _opening(cell: NotebookNode) -> str:
    return repr(cell.source.strip().partition("\n")[0][:50])
