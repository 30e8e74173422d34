"""A sheet: a Python file with a `TITLE` and `QUESTIONS`, each a function of a random generator."""

import hashlib
import linecache
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from coursekit.exercises import Formula, Function, Steps
from coursekit.exercises.question import Question
from coursekit.marking.typeset import dedented

VARIANTS = 36


@dataclass
class Written:
    """An answer in words, for a person to mark. `scheme` says what earns each point."""

    model: str
    scheme: str = ""
    kind = "written"


@dataclass
class Part:
    """One answer, which earns all its points or none. The steps of a `Steps` share them equally.

    `name` is the student's variable or function. `solution` is the working, in Markdown. `example`
    holds the arguments of a function's worked example, by default a further draw of its inputs.
    """

    name: str
    points: float
    text: str
    question: Question | Written
    solution: str = ""
    example: tuple[Any, ...] | None = None


class Problem:
    """One variant of a question. `given` names the data that the student gets as variables."""

    def __init__(
        self, title: str, text: str, *parts: Part, given: Mapping[str, Any] | None = None
    ) -> None:
        self.title, self.text, self.given = title, dedented(text), dict(given or {})
        self.parts = [single for part in parts for single in _singly(part)]


def _singly(part: Part) -> Iterator[Part]:
    text, solution = dedented(part.text), dedented(part.solution)
    if not isinstance(part.question, Steps):
        yield replace(part, text=text, solution=solution)
        return
    steps = part.question.steps
    for name, step in steps.items():
        yield from _singly(Part(name, part.points / len(steps), text, step, solution))
        text = solution = ""


@dataclass
class Sheet:
    """The contents of a sheet's file."""

    title: str
    instructions: str
    questions: Sequence[Callable[[np.random.Generator], Problem]]

    def draw(self, secret: str, number: int, variant: int) -> Problem:
        """Return a variant of a question, counted from 1. The same secret gives the same one."""
        digest = hashlib.sha256(f"{secret} {number} {variant}".encode()).digest()
        problem = self.questions[number - 1](np.random.default_rng(int.from_bytes(digest[:16])))
        for part in problem.parts:
            if isinstance(part.question, Formula | Function):
                part.question = replace(part.question, seed=int.from_bytes(digest[16:]))
        return problem


def load(path: Path, source: bytes | None = None) -> Sheet:
    """Run a sheet's file, or `source` in its place. It may import the files beside it."""
    text = (source or path.read_bytes()).decode("utf-8-sig")
    # Compiled afresh, because cached bytecode can miss a correction made within the second.
    linecache.cache[str(path)] = (len(text), None, text.splitlines(True), str(path))
    module = sys.modules["_sheet"] = ModuleType("_sheet")
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(text, str(path), "exec"), vars(module))
    finally:
        sys.path.remove(str(path.parent))
    return Sheet(module.TITLE, dedented(getattr(module, "INSTRUCTIONS", "")), module.QUESTIONS)
