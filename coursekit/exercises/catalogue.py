"""Finding exercises. Each `lecture_NN.py` beside this file lists its own in `EXERCISES`."""

import ast
import difflib
import functools
import pkgutil
import re
from collections.abc import Iterator
from importlib import import_module, resources
from typing import TYPE_CHECKING, Any

from coursekit import exercises
from coursekit._listing import Prose
from coursekit.exercises import store

if TYPE_CHECKING:
    from coursekit.exercises.task import Exercise


def lecture_numbers() -> list[int]:
    """Return the numbers of the lectures that have exercises."""
    names = [module.name for module in pkgutil.iter_modules(exercises.__path__)]
    return sorted(int(name[-2:]) for name in names if re.fullmatch(r"lecture_\d\d", name))


def _module(number: int) -> str:
    if number not in lecture_numbers():
        raise ValueError(f"There is no lecture {number!r}. Choose from {lecture_numbers()}.")
    return f"lecture_{int(number):02}"


def of_lecture(number: int) -> list["Exercise"]:
    """Return a lecture's exercises, in order."""
    return import_module(f"coursekit.exercises.{_module(number)}").EXERCISES


def every_exercise() -> Iterator["Exercise"]:
    """Yield all the exercises, importing a lecture's module only on reaching it."""
    for number in lecture_numbers():
        yield from of_lecture(number)


@functools.cache
def _tree(module: str) -> ast.Module:
    return ast.parse((resources.files(exercises) / f"{module}.py").read_text("utf-8"))


def outline(number: int) -> dict[str, str]:
    """Return the names and titles of a lecture's exercises, if possible without importing them."""
    lines: Any = [line for line in _tree(_module(number)).body if isinstance(line, ast.Assign)]
    values = {getattr(line.targets[0], "id", None): line.value for line in lines}
    try:
        calls = [values[entry.id] for entry in values["EXERCISES"].elts]
        if all(call.func.id == "Exercise" for call in calls):
            return {ast.literal_eval(c.args[0]): ast.literal_eval(c.args[1]) for c in calls}
    except (LookupError, AttributeError, ValueError):
        pass
    return {item.name: item.title for item in of_lecture(number)}


def exercise(name: str) -> "Exercise":
    """Return the exercise with this name, to `.check(answer)`, `.hint()` or `.solution()`."""
    names: list[str] = []
    for number in lecture_numbers():
        names += outline(number)
        if name in names:
            return next(item for item in of_lecture(number) if item.name == name)
    nearest = difflib.get_close_matches(str(name), names, n=1, cutoff=0)[0]
    raise ValueError(
        f"There is no exercise {name!r}. Did you mean {nearest!r}? If you did not change the name, "
        "the notebook and the package are of different editions: run `coursekit update`."
    )


def progress(lecture: int | None = None) -> Prose:
    """Tabulate how far you have got, in one lecture or in all. A restart takes nothing away."""
    scores = store.best()
    if lecture is None:
        return _course(scores)
    titles = outline(lecture)
    marks = [_mark(name, scores) for name in titles]
    rows = [f"| {k}. {t} | {mark} |" for k, (t, mark) in enumerate(zip(titles.values(), marks), 1)]
    head = f"| Exercise | {marks.count(_SOLVED)} of {len(marks)} solved |\n|:--|:--|\n"
    return Prose(head + "\n".join(rows))


_SOLVED = "✓ solved"


def _mark(name: str, scores: dict[str, store.Score]) -> str:
    if name not in scores:
        return "✗ not yet" if store.latest.get(name) == "wrong" else "○ not attempted"
    right, parts = scores[name]
    return _SOLVED if right == parts else f"◐ {right} of {parts} parts"


def _course(scores: dict[str, store.Score]) -> Prose:
    rows, solved, total = [], 0, 0
    for number in lecture_numbers():
        marks = [_mark(name, scores) for name in outline(number)]
        solved, total = solved + marks.count(_SOLVED), total + len(marks)
        begun = [f"exercise {k}: {m[2:]}" for k, m in enumerate(marks, 1) if m.startswith("◐")]
        count = f"{'✓ ' * (set(marks) == {_SOLVED})}{marks.count(_SOLVED)} of {len(marks)}"
        rows.append(f"| {number}. {_subject(number)} | {count} | {'; '.join(begun)} |")
    head = f"| Lecture | {solved} of {total} solved | Partly solved |\n|:--|:--|:--|\n"
    return Prose(head + "\n".join(rows))


def _subject(number: int) -> str:
    """Return the subject from a docstring such as "Exercises for lecture 5, regression"."""
    found = re.search(r"lecture \d+, ([^.\n]+)", ast.get_docstring(_tree(_module(number))) or "")
    return found[1][0].upper() + found[1][1:] if found else "Project" if number else "Start here"
