"""Reading a lecture's Markdown source into a notebook that has not been run."""

import hashlib
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from coursekit.commands.lectures import ANSWER, fingerprint
from tools import ROOT
from tools.claims import as_students_read
from tools.marks import attach, take_marks

NOTEBOOKS = ROOT / "notebooks"
LINE_LENGTH = 100
_CHECK = re.compile(r"""^ck\.exercise\(\s*["'](\w+)["']\s*\)\.check\(""", re.MULTILINE)
# Headings, quoted statements and folded answers get cells of their own, so slides can pick them.
_BLOCK = re.compile(r"(^#{1,3} .*$|(?:^>.*\n?)+|^<details>[\s\S]*?^</details>)", re.MULTILINE)
_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def source_of(notebook: Path) -> Path:
    """Return the file that a notebook is built from."""
    return notebook.parent / "src" / f"{notebook.stem}.md"


def lectures(folder: Path = NOTEBOOKS) -> list[Path]:
    """Return the path of every notebook that is built or has a source."""
    stems = {path.stem for path in [*folder.glob("*.ipynb"), *folder.glob("src/*.md")]}
    return [folder / f"{stem}.ipynb" for stem in sorted(stems)]


def read_source(path: Path) -> NotebookNode:
    """Return the notebook that `path` describes, with formatted code and stable cell ids."""
    cells = []
    text, marks = take_marks(as_students_read(path.read_text("utf-8")))
    for cell in jupytext.reads(text, "md").cells:
        if cell.cell_type == "code":
            tags = {"tags": cell.metadata.tags} if "tags" in cell.metadata else {}
            cells.append(nbformat.v4.new_code_cell(cell.source, metadata=tags))
        else:
            blocks = filter(None, map(str.strip, _BLOCK.split(cell.source)))
            cells += map(nbformat.v4.new_markdown_cell, blocks)
    attach(marks, cells, text)
    notebook = _formatted(nbformat.v4.new_notebook(cells=cells, metadata=_METADATA))
    _name_cells(notebook.cells)
    notebook.metadata.coursekit = {"lecture": path.stem, "cells": fingerprint(notebook)}
    return notebook


def _formatted(notebook: NotebookNode) -> NotebookNode:
    command = [sys.executable, "-m", "ruff", "format", "--isolated", f"--line-length={LINE_LENGTH}"]
    result = subprocess.run(
        [*command, "--stdin-filename=lecture.ipynb"],
        input=nbformat.writes(notebook),
        capture_output=True,
        encoding="utf-8",
    )
    if result.returncode:
        raise SyntaxError(result.stderr)
    return nbformat.reads(result.stdout, 4)


def _name_cells(cells: list[NotebookNode]) -> None:
    """Name an answer after its exercise and any other cell after its text, so edits stay local."""
    seen: Counter[str] = Counter()
    for cell in cells:
        answer = _CHECK.search(cell.source) if cell.cell_type == "code" else None
        digest = hashlib.sha256(cell.source.encode()).hexdigest()[:8]
        name = ANSWER + answer[1] if answer else digest
        if answer and seen[name]:
            raise ValueError(f"Two cells check the exercise {answer[1]}. Keep one.")
        if answer:  # With this tag, Run All goes on past an unfinished answer that raises.
            cell.metadata.tags = [*cell.metadata.get("tags", []), "raises-exception"]
        cell.id = f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1
