"""A sheet: a Python file with a `TITLE` and `QUESTIONS`, each a function of a random generator."""

import hashlib
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from coursekit.exercises import Formula, Function, Steps
from coursekit.exercises.question import Question
from coursekit.marking.typeset import dedented

VARIANTS = 36


class Unusable(Exception):
    """A file cannot be used. The message gives the cause and the cure."""


@dataclass
class Written:
    """An answer in words, for a person to mark. `scheme` says what earns each point."""

    model: str
    scheme: str = ""
    kind = "written"

    def __post_init__(self) -> None:
        self.model, self.scheme = dedented(self.model), dedented(self.scheme)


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

    path: Path
    source: str
    title: str
    instructions: str
    questions: Sequence[Callable[[np.random.Generator], Problem]]

    def draw(self, secret: str, number: int, variant: int) -> Problem:
        """Return a variant of a question, counted from 1. The same secret gives the same one."""
        digest = hashlib.sha256(f"{secret} {number} {variant}".encode()).digest()
        with blaming(self.path, f"question {number}"):
            problem = self.questions[number - 1](np.random.default_rng(int.from_bytes(digest[:16])))
            if not isinstance(problem, Problem) or not problem.parts:
                raise TypeError("a question must return a Problem with at least one Part")
        for part in problem.parts:
            if isinstance(part.question, Formula | Function):
                part.question = replace(part.question, seed=int.from_bytes(digest[16:]))
        return problem


@contextmanager
def blaming(path: Path, place: str = "") -> Iterator[None]:
    """Turn an error in a sheet into a message that names its line."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        where = ", ".join(filter(None, [str(path), place, *lines[-1:]]))
        raise Unusable(f"{where}: {type(error).__name__}: {error}") from error


def load(path: Path, source: str | None = None) -> Sheet:
    """Run a sheet's file, or `source` in its place. It may import the files beside it."""
    module = sys.modules["_sheet"] = ModuleType("_sheet")
    module.__file__ = str(path)
    with blaming(path):
        source = source or path.read_text("utf-8-sig")
        # Compiled afresh, because cached bytecode can miss a correction made within the second.
        linecache.cache[str(path)] = (len(source), None, source.splitlines(True), str(path))
        sys.path.insert(0, str(path.parent))
        try:
            exec(compile(source, str(path), "exec"), vars(module))
        finally:
            sys.path.remove(str(path.parent))
    if not (hasattr(module, "TITLE") and getattr(module, "QUESTIONS", None)):
        raise Unusable(f"{path} is not a sheet: it must set TITLE, and list its QUESTIONS.")
    instructions = dedented(getattr(module, "INSTRUCTIONS", ""))
    return Sheet(path, source, module.TITLE, instructions, module.QUESTIONS)
