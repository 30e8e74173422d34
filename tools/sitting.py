"""One run of a lecture that serves three checks: of its outputs, its numbers and its order."""

from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from tools import claims
from tools.probing import PROBE, run

_EVIDENCE = "__import__('tools.evidence').evidence"


class Sitting(NamedTuple):
    """The cells that were run, with their outputs."""

    first: list[NotebookNode]
    claims: list[NotebookNode]
    sweep: NotebookNode
    again: list[NotebookNode]


def sit(sections: list[list[NotebookNode]], texts: list[str]) -> Sitting:
    """Run each section and the claims in its text, move every control, and run each cell again."""
    forwards, code = [], [cell for section in sections for cell in section]
    for section, text in zip(sections, texts):
        asked = claims.evidence(text), [claim.expression for claim in claims.claims(text)]
        forwards += [*section, new_code_cell(f"{_EVIDENCE}.evaluate{asked!r}")]
    rewind = new_code_cell(f"{_EVIDENCE}.rewind()")
    backwards = [step for cell in reversed(code) for step in (rewind, cell)]
    ran = run([*forwards, new_code_cell(f"{PROBE}.sweep()"), *backwards])
    own, end = {cell.id for cell in code}, len(forwards)
    return Sitting(
        first=[cell for cell in ran[:end] if cell.id in own],
        claims=[cell for cell in ran[:end] if cell.id not in own],
        sweep=ran[end],
        again=ran[end + 2 :: 2],
    )
