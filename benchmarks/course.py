"""What a student waits for: imports, lectures, checks and commands."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import nbformat

from benchmarks.timing import Row, compare, seconds
from coursekit.commands.kernel import client
from coursekit.commands.lectures import shipped
from coursekit.exercises.catalogue import every_exercise
from tools.browser import served


def python(*arguments: str) -> None:
    """Run a fresh interpreter."""
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def lecture(path: Path) -> Iterator[Row]:
    """Time a lecture's first cell and its whole run, both from before the kernel starts."""
    began, finished = time.perf_counter(), []

    def note(**_: Any) -> None:
        finished.append(time.perf_counter() - began)

    client(nbformat.read(path, 4), on_cell_executed=note).execute()
    yield Row(f"lecture {path.name[1]}, kernel and first cell", finished[0])
    yield Row(f"lecture {path.name[1]}, whole run", finished[-1], note="budget 15 s")


def checks() -> Iterator[Row]:
    """Time the first check of a right answer to every exercise."""
    times = {}
    for exercise in every_exercise():
        answer, began = exercise.question.right_answer(), time.perf_counter()
        exercise.check(answer)
        times[exercise.name] = time.perf_counter() - began
    ranked = sorted(times, key=times.__getitem__)
    yield Row(f"`.check()`, median of {len(ranked)} exercises", times[ranked[len(ranked) // 2]])
    yield Row("`.check()`, slowest", times[ranked[-1]], note=f"`{ranked[-1]}`")


def commands(folder: str) -> Iterator[Row]:
    """Time each command, and those that serve until they print their address."""
    for name, argument in [("start", folder), ("present", "2")]:
        began = time.perf_counter()
        with served(name, argument):
            elapsed = time.perf_counter() - began
        yield Row(f"`coursekit {name}`", elapsed, note="until it prints the address")
    for name, *arguments in [("update", "2", folder), ("doctor", "2")]:
        yield Row(
            f"`coursekit {name} 2`", seconds(partial(python, "-m", "coursekit", name, *arguments))
        )


def rows() -> Iterator[Row]:
    """Yield the rows. Only the import has a peer."""
    ours, peer = (partial(python, "-c", f"import {name}") for name in ("coursekit", "sklearn"))
    yield compare("`import coursekit`", ours, {"`import sklearn`": peer}, note="names load on use")
    for path in shipped():
        yield from lecture(path)
    yield from checks()
    with tempfile.TemporaryDirectory() as folder:
        yield from commands(folder)
