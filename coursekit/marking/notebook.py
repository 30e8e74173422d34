"""The one notebook for the whole class, or one student's solved copy."""

import json

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursekit.exercises.records import Record
from coursekit.marking.handout import points
from coursekit.marking.protocol import packed, variant_for
from coursekit.marking.sheet import Part, Sheet, blaming
from coursekit.marking.solutions import model_code

_OPENING = """\
Run the set-up cell, type your id in the next one, and run the cells in order. Your id decides your
numbers. After a restart, or on another day, start again from the top.

In each answer cell, replace the `...` and keep the last line. The cell says what it recorded and
whether that has the right form, but not whether it is right. Give numbers to at least three
significant digits, and keep more in your working. A power is written `**`. You may add cells."""
_SET_UP = """\
# Set-up: run this cell first, and leave it as it is.
import numpy as np
import sympy as sp

import coursekit as ck
from coursekit.marking.student import Homework

homework = Homework("{}")"""
_CLOSING = """\
## Hand in

Choose *Kernel ▸ Restart Kernel and Run All Cells*, read what the cell below says, and save. Only
the saved outputs are marked, so do not clear them."""
# For JupyterLab and VS Code, and for Colab.
_FOLDED = {"jupyter": {"source_hidden": True}, "editable": False, "cellView": "form"}
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook(sheet: Sheet, secret: str, handout: Record, solved_for: str = "") -> str:
    """Return the text of the notebook's file."""
    student = json.dumps(solved_for, ensure_ascii=False)
    cells = [
        new_markdown_cell(f"# {sheet.title}\n\n{sheet.instructions}\n\n{_OPENING}", id="title"),
        new_code_cell(_SET_UP.format(packed(handout)), id="set-up", metadata=_FOLDED),
        new_code_cell(f"STUDENT_ID = {student}\nhomework.begin(STUDENT_ID)", id="student"),
    ]
    for number, variants in enumerate(handout["questions"], 1):
        problem = sheet.draw(secret, number, variant_for(handout, solved_for, number))
        worth = points(sum(part.points for part in problem.parts))
        data = f"{', '.join(problem.given)} = " if problem.given else ""
        cells += [
            new_markdown_cell(f"## {number}. {problem.title} ({worth})", id=f"heading-{number}"),
            new_code_cell(f"{data}homework.question({number})", id=f"question-{number}"),
        ]
        for k, part in enumerate(problem.parts):
            probes = [variant["parts"][part.name]["probe"] for variant in variants]
            code = _stub(part, probes[0])
            if solved_for:
                with blaming(sheet.path, f"the model answer to `{part.name}`"):
                    code = model_code(part, sheet.path.parent)
                if part.solution:
                    cells.append(new_markdown_cell(part.solution, id=f"working-{number}-{k}"))
            gap = "\n\n\n" if part.question.kind == "function" else "\n"
            source = f'{_symbols(probes)}{code}{gap}homework.answer("{part.name}", {part.name})'
            # The tag lets Run All carry on after an answer that raises.
            tags = {"tags": ["raises-exception"]}
            cells.append(new_code_cell(source, id=f"answer-{number}-{k}", metadata=tags))
    cells += [
        new_markdown_cell(_CLOSING, id="hand-in"),
        new_code_cell("homework.finish()", id="finish"),
    ]
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})) + "\n"


def _stub(part: Part, probe: Record) -> str:
    if probe["kind"] == "function":
        return f"def {part.name}({', '.join(probe['names'])}):\n    return ..."
    return f'{part.name} = r"""\n...\n"""' if probe["kind"] == "written" else f"{part.name} = ..."


def _symbols(probes: list[Record]) -> str:
    names = sorted({name for probe in probes for name in probe.get("points", [{}])[0]})
    return f'{", ".join(names)} = sp.symbols("{" ".join(names)}", real=True)\n' if names else ""
