"""Finding exercises. Each `lecture_NN.py` beside this file lists its own in `EXERCISES`."""

import difflib
import pkgutil
from collections.abc import Iterator
from importlib import import_module

from coursekit import exercises
from coursekit._listing import Prose
from coursekit.exercises.task import Exercise

_MARKS = {"correct": "✓ solved", "wrong": "✗ not yet", "not attempted": "○ not attempted"}


def lecture_numbers() -> list[int]:
    """Return the numbers of the lectures that have exercises."""
    names = [module.name for module in pkgutil.iter_modules(exercises.__path__)]
    return sorted(int(name[-2:]) for name in names if name.startswith("lecture_"))


def of_lecture(number: int) -> list[Exercise]:
    """Return a lecture's exercises, in order."""
    if number not in lecture_numbers():
        raise ValueError(f"There is no lecture {number!r}. Choose from {lecture_numbers()}.")
    return import_module(f"coursekit.exercises.lecture_{number:02}").EXERCISES


def every_exercise() -> Iterator[Exercise]:
    """Yield all the exercises, importing a lecture's module only on reaching it."""
    for number in lecture_numbers():
        yield from of_lecture(number)


def exercise(name: str) -> Exercise:
    """Return the exercise with this name, to `.check(answer)`, `.hint()` or `.solution()`."""
    for candidate in every_exercise():
        if candidate.name == name:
            return candidate
    names = [candidate.name for candidate in every_exercise()]
    nearest = difflib.get_close_matches(str(name), names, n=1, cutoff=0)[0]
    raise ValueError(f"There is no exercise {name!r}. Did you mean {nearest!r}?")


def progress(lecture: int) -> Prose:
    """Tabulate the latest verdict on each of a lecture's exercises since the kernel started."""
    listed = of_lecture(lecture)
    solved = sum(item.status == "correct" for item in listed)
    rows = [f"| {k}. {e.title} | {_MARKS[e.status]} |" for k, e in enumerate(listed, 1)]
    head = f"| Exercise | {solved} of {len(listed)} solved |\n|:--|:--|\n"
    return Prose(head + "\n".join(rows))
