"""A lecture as a page: figures that need no Python, and exercises to answer in place."""

import base64
import re
import shutil
from collections.abc import Iterator
from html import escape
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_raw_cell

from coursekit.commands.lectures import ANSWER
from tools.pictures import png_of
from tools.site import HERE, answers
from tools.site.drawing import RAN
from tools.site.figures import figure, write_script
from tools.site.links import for_sphinx, label

_ABOUT_JUPYTER = re.compile(r"\*Kernel ▸|\btoolbar\b|\*\*(Shift\+Enter|Ctrl\+S)\*\*")


def cells_of(drawn: Path) -> list[NotebookNode]:
    """Return the cells of the lecture that was drawn into a folder."""
    return nbformat.read(drawn / RAN, 4).cells


def write_page(drawn: Path, source: Path, checkable: set[str]) -> None:
    """Write a lecture's page, its pictures and its download among Sphinx's sources."""
    name, notebook = f"{drawn.name}.ipynb", nbformat.read(drawn / RAN, 4)
    files = source / "_static" / drawn.name
    shutil.copytree(drawn, files, ignore=shutil.ignore_patterns("*.json", RAN, "stamp"))
    write_script(files / "notebook.js", (drawn / name).read_text("utf-8"))
    for cell in notebook.cells:
        _place_figures(cell, drawn, files)
    download = f"_static/{drawn.name}/{name}"
    title, *rest = _page_cells(notebook.cells, drawn.name, download, checkable)
    link = answers.DOWNLOAD.format(download, "Download this notebook")
    top = [_html(f'<p class="ck-download">{link}, with any answers that you have typed here.</p>')]
    if drawn.name.startswith("00"):
        top.append(new_markdown_cell((HERE / "on_this_site.md").read_text("utf-8")))
    notebook.cells = [title, *top, *rest, _html(answers.sources(notebook.cells))]
    nbformat.write(notebook, source / name)


def _page_cells(
    cells: list[NotebookNode], lecture: str, download: str, checkable: set[str]
) -> Iterator[NotebookNode]:
    earlier, labels, answer = answers.earlier_cells(cells), set[str](), None
    for cell in cells:
        if cell.cell_type == "markdown":
            yield new_markdown_cell(_prose(cell.source, lecture, labels))
        elif cell.id.startswith(ANSWER):
            name, answer, cell.outputs = cell.id.removeprefix(ANSWER), cell, []
            if name in checkable:
                yield _html(answers.editor(cell, earlier[cell.id]))
            else:
                yield from [_html(f'<span id="{cell.id}"></span>'), cell]
                yield _html(answers.notebook_only(download))
            yield new_markdown_cell(answers.hints(name))
        elif cell.source.startswith("ck.progress("):
            yield _html(answers.progress(cells, checkable))
        else:
            yield cell
            if answer and answers.uses_answer(cell, answer):
                link = answers.DOWNLOAD.format(download, "download the notebook")
                yield _html(f'<p class="ck-note">To see this with your own answer, {link}.</p>')
            answer = None


def _prose(text: str, lecture: str, labels: set[str]) -> str:
    text = for_sphinx(text, lecture)
    if re.match(r"#+ ", text) and (name := label(lecture, text)) not in labels:
        labels.add(name)
        return f"({name})=\n{text}"
    if lecture.startswith("00") and not text.startswith((">", "<")):
        return "\n\n".join(map(_folded_if_about_jupyter, text.split("\n\n")))
    return text


def _folded_if_about_jupyter(paragraph: str) -> str:
    if not _ABOUT_JUPYTER.search(" ".join(paragraph.split())):
        return paragraph
    return f"<details><summary>If you work in JupyterLab</summary>\n\n{paragraph}\n\n</details>"


def _place_figures(cell: NotebookNode, drawn: Path, files: Path) -> None:
    for k, output in enumerate(cell.get("outputs", [])):
        number, alt = (
            output.get("metadata", {}).get("figure"),
            output.get("data", {}).get("text/plain"),
        )
        if number is not None:
            html = figure(drawn / f"{number}.json", f"_static/{drawn.name}/{number}", alt, files)
        elif png := png_of(output):  # One that pyplot showed by itself.
            (files / f"{cell.id}-{k}.png").write_bytes(base64.b64decode(png))
            html = f'<img src="_static/{drawn.name}/{cell.id}-{k}.png" alt="{escape(alt)}">'
        else:
            continue
        output.data, output.metadata = {"text/html": html}, {}
        cell.metadata.tags = ["hide-input"]


def _html(text: str) -> NotebookNode:
    return new_raw_cell(text, metadata={"format": "text/html"})
