"""Marking a class, beside merely executing its notebooks, as nbgrader and otter-grader must."""

import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from benchmarks.timing import Row
from coursekit.commands import COURSEKIT
from coursekit.commands.kernel import client
from coursekit.marking.key import read_key
from coursekit.marking.notebook import notebook
from coursekit.marking.protocol import unpacked
from tools import ROOT

CLASS, EXECUTED, CORES = 120, 6, 2


def coursekit(*arguments: str | Path) -> float:
    """Run a command, and return its seconds, with Python's start."""
    began = time.perf_counter()
    subprocess.run([*COURSEKIT, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def submissions(folder: Path) -> list[NotebookNode]:
    """Return a class's notebooks, each with its own id and some wrong signs, run in one kernel."""
    key = read_key(folder)
    sheet, (handout,) = key.sheet(), map(unpacked, key.editions.values())
    books = []
    for k in range(CLASS):
        books.append(nbformat.reads(notebook(sheet, key.secret, handout, f"student{k}"), 4))
        for cell in books[-1].cells[k % 5 :: 5]:
            cell.source = re.sub(r"(return | = )(?=\d|sp.sympify)", r"\1-", cell.source)
    together = nbformat.v4.new_notebook()
    together.cells = [cell for book in books for cell in book.cells]
    client(together).execute()
    return books


def rows() -> Iterator[Row]:
    """Yield the times of a class, and of one ten times as large."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, handed_in = Path(scratch, "homework"), Path(scratch, "submissions")
        coursekit("homework", ROOT / "assessment" / "homework_02.py", "--out", folder)
        books = submissions(folder)
        handed_in.mkdir()
        texts = [nbformat.writes(book) for book in books]
        began = time.perf_counter()
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(lambda book: client(book).execute(), books[:EXECUTED]))
        each = (time.perf_counter() - began) / EXECUTED
        for size in (CLASS, 10 * CLASS):
            for k in range(size):
                (handed_in / f"{k}.ipynb").write_text(texts[k % CLASS], "utf-8")
            ours = coursekit("mark", folder, handed_in)
            peer = f"executing them, {CORES} at a time"
            note = f"budget {size // 6} s; the peer ran {EXECUTED}, and its time is scaled up"
            note += f"; {CLASS} notebooks, ten times each" * (size > CLASS)
            yield Row(f"mark {size:,} submissions", ours, peer, each * size, target=20, note=note)
