"""A lecture as a page: sliders that need no Python, and hints and solutions that fold out."""

import base64
import json
import shutil
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from coursekit.commands.lectures import ANSWER
from coursekit.exercises.catalogue import exercise
from tools.pictures import decode, png_of
from tools.probing import run_and_ask, widget_id


def write_page(lecture: Path, folder: Path) -> None:
    """Run a lecture, and write its page, its pictures and its download under `folder`."""
    pictures = folder / "_static" / lecture.stem
    pictures.mkdir()
    shutil.copy(lecture, pictures)
    notebook = nbformat.read(lecture, 4)
    cells, controls = run_and_ask(notebook.cells, f"save_frames({str(pictures)!r}, False)")
    notebook.cells = []
    for cell in cells:
        for k, output in enumerate(cell.get("outputs", [])):
            if output.output_type == "error":
                raise RuntimeError(f"{lecture.name} raised {output.ename}: {output.evalue}")
            if png_of(output):
                figure = _figure(
                    output, pictures / f"{cell.id}-{k}", controls.get(widget_id(output))
                )
                output.data, output.metadata = {"text/html": figure}, {}
                cell.metadata.tags = ["hide-input"]
        if cell.id.startswith(ANSWER):
            cell.outputs = []
            notebook.cells += [cell, new_markdown_cell(_help(cell.id.removeprefix(ANSWER)))]
        elif not cell.source.startswith("ck.progress("):
            notebook.cells.append(cell)
    link = f'<a href="_static/{lecture.stem}/{lecture.name}" download>Download this notebook</a>'
    notebook.cells.insert(1, new_markdown_cell(f'<p class="ck-download">{link}</p>'))
    nbformat.write(notebook, folder / lecture.name)


def _figure(output: NotebookNode, stem: Path, controls: list[dict[str, Any]] | None) -> str:
    png, address = png_of(output), f"_static/{stem.parent.name}/{stem.name}"
    stem.with_suffix(".png").write_bytes(base64.b64decode(png))
    width, height = (side // 2 for side in decode(png).size)
    alt = escape(output.data["text/plain"])
    image = f'<img src="{address}.png" alt="{alt}" width="{width}" height="{height}">'
    if not controls:
        return f'<figure class="ck-figure">{image}</figure>'
    for frame in list(stem.parent.glob(f"{widget_id(output)}-*")):  # A widget's id is random.
        frame.rename(f"{stem}-{frame.name.rpartition('-')[2]}")
    main, *others = controls
    fixed = ", ".join(f"{c['label']} = {c['captions'][c['start']]}" for c in others)
    note = f"<figcaption>Fixed here, and free in the notebook: {escape(fixed)}.</figcaption>"
    return (
        f'<figure class="ck-figure"><label>{escape(main["label"])} <input type="range" min="0" '
        f'max="{len(main["captions"]) - 1}" value="{main["start"]}" autocomplete="off" '
        f'data-frames="{address}" data-captions="{escape(json.dumps(main["captions"]))}"> '
        f"<output>{escape(main['captions'][main['start']])}</output></label>"
        f"{image}{note if others else ''}</figure>"
    )


def _help(name: str) -> str:
    task = exercise(name)
    parts = [(f"Hint {k}", hint) for k, hint in enumerate(task.hints, 1)]
    parts.append(("Solution", task.solution().removeprefix("**Solution.** ")))
    return "\n\n".join(
        f'<details class="ck-help"><summary>{title}</summary>\n\n{text}\n\n</details>'
        for title, text in parts
    )
