"""The `homework` object of a student's notebook. It knows no answers, and so gives no verdicts."""

import ast
import html
import json
import time
from contextlib import suppress
from typing import Any

from IPython.display import display

from coursekit._listing import Prose
from coursekit.exercises.cells import shell
from coursekit.exercises.evaluation import evaluate
from coursekit.exercises.feedback import listed
from coursekit.exercises.records import Record, unpack_argument
from coursekit.marking import protocol
from coursekit.marking.forms import inspected

_NO_ID = "**Type your id first**, in the cell that sets `STUDENT_ID`, and run that cell."


class Homework:
    """Shows a student their own variants, and records their answers in the cells' outputs."""

    def __init__(self, data: str) -> None:
        self._handout, self._student = protocol.unpacked(data), ""
        if self._handout["version"] != protocol.VERSION:
            raise RuntimeError("This homework needs another version of coursekit. Update yours.")
        firsts = enumerate((variants[0] for variants in self._handout["questions"]), 1)
        self._numbers = {name: number for number, first in firsts for name in first["parts"]}
        self._shown: set[int] = set()
        self._recorded: dict[str, tuple[int, str]] = {}

    def begin(self, student: object) -> None:
        """Choose the student's variants."""
        student = "" if student in (None, ...) else str(student).strip()[:100]
        changed = protocol.plain_id(student) != protocol.plain_id(self._student)
        text = f"These are the questions for `{student}`. Check the id before you start."
        if changed and self._student:
            text += " **A new id gives new numbers**, so run every cell below again."
        if changed:
            self._shown, self._recorded = set(), {}
        self._student = student if protocol.plain_id(student) else ""
        display(Prose(text if self._student else _NO_ID))

    def question(self, number: int) -> Any:
        """Show a question, and return its data, if it has any."""
        variant = self._variant(number)
        display(Prose(variant["statement"] if self._student else _NO_ID))
        self._shown.add(number)
        given = [unpack_argument(x) if self._student else None for x in variant["given"].values()]
        return tuple(given) if len(given) > 1 else next(iter(given), None)

    def answer(self, name: str, answer: Any) -> None:
        """Record an answer, and say what was recorded and whether it has the right form."""
        if name not in self._numbers:
            raise ValueError(f"No part is called {name!r}. They are: {', '.join(self._numbers)}.")
        number = self._numbers[name]
        if not self._student or number not in self._shown:
            first = f"**Not recorded.** Run the cell that shows question {number} first."
            display(Prose(first if self._student else _NO_ID))
            return
        part = self._variant(number)["parts"][name]
        result = _result(part["probe"], answer)
        state, words, detail = inspected(part, result, answer)
        record = {"version": protocol.VERSION, "edition": self._handout["edition"], "part": name}
        record |= {"student": self._student, "time": time.time(), "cells": _cells_used()}
        plain = f"{words}\n{detail}".replace(protocol.MARKER, "")
        plain += f"\n{protocol.MARKER}{json.dumps(record | {'result': result})}"
        if detail and part["probe"]["kind"] != "written":
            detail = f"<pre>{html.escape(detail)}</pre>"
        display({"text/markdown": f"{words}\n\n{detail}", "text/plain": plain}, raw=True)
        self._recorded[name] = (len(_history()), state)

    def finish(self) -> None:
        """Say what is still missing, and how to hand in."""
        states: dict[str, list[str]] = {}
        for name in self._numbers:
            when, state = self._recorded.get(name, (0, "Not run, or ended in an error"))
            if when and any(f'homework.answer("{name}"' in cell for cell in _history()[when:]):
                state = "Not run, or ended in an error"
            states.setdefault(state, []).append(name)
        done = len(states.pop("", []))
        lines = [f"**{done} of {len(self._numbers)} answers are ready** for `{self._student}`.\n"]
        lines += [f"- {state}: {listed(names)}" for state, names in states.items()]
        lines += ["\nRestart the kernel, run all cells, **save**, and hand in this file."]
        display(Prose("\n".join(lines) if self._student else _NO_ID))

    def _variant(self, number: int) -> Record:
        variants = self._handout["questions"][number - 1]
        return variants[protocol.variant_for(self._handout, self._student, number)]


def _result(probe: Record, answer: Any) -> Record:
    if probe["kind"] == "written":
        text = "" if answer is ... else str(answer).strip()
        return {"text": text[: protocol.LONGEST_TEXT]} if text.strip(".") else {"gap": True}
    result = evaluate(probe, answer)
    if len(json.dumps(result)) > protocol.LONGEST_RECORD - 10_000:
        return evaluate(probe, "far too many numbers")
    return result


def _history() -> list[str]:
    return shell().history_manager.input_hist_raw


def _cells_used() -> list[str]:
    """Return fingerprints of this cell, and of the cells that defined the names that it uses."""
    wanted: set[str] = set()
    cells: list[str] = []
    for source in reversed(_history()):
        defines, uses = _names(source)
        if not cells or defines & wanted:
            cells.append(protocol.code_digest(source))
            wanted = (wanted | uses) - defines - {"homework"}
        if not wanted:
            break
    return cells


def _names(source: str) -> tuple[set[str], set[str]]:
    """Return the global names that a cell defines, and those that it uses."""
    defines: set[str] = set()
    uses: set[str] = set()
    with suppress(SyntaxError, ValueError):
        for statement in ast.parse(shell().transform_cell(source)).body:
            nodes = list(ast.walk(statement))
            names = [node for node in nodes if isinstance(node, ast.Name)]
            stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
            arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
            uses |= {node.id for node in names} - stored - arguments
            defines |= {statement.name} if isinstance(statement, ast.FunctionDef) else stored
    return defines, uses
