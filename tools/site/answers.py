"""A lecture's exercises on its page: an editor for each answer, the hints, and the progress."""

import json
from html import escape
from typing import Any

from nbformat import NotebookNode

from coursekit.commands.lectures import ANSWER
from coursekit.exercises.catalogue import exercise
from tools.site.in_page.earlier import needs, statements

DOWNLOAD = '<a class="ck-save" href="{}" download>{}</a>'


def earlier_cells(cells: list[NotebookNode]) -> dict[str, list[NotebookNode]]:
    """Return what each answer may use: the set-up cell, earlier answers and its section so far."""
    found, in_reach = {}, list[NotebookNode]()
    for cell in cells:
        if cell.cell_type == "code":
            if cell.id.startswith(ANSWER):
                found[cell.id] = list(in_reach)
            in_reach.append(cell)
        elif cell.source.startswith("## "):
            in_reach[1:] = [kept for kept in in_reach[1:] if kept.id.startswith(ANSWER)]
    return found


def requests(cells: list[NotebookNode]) -> list[dict[str, Any]]:
    """Return what the page would send to its checker for each answer, as it is handed out."""
    stubs = {cell.id: cell.source for cell in cells}
    return [
        {
            "name": id_.removeprefix(ANSWER),
            "code": stubs[id_],
            "earlier": [c.source for c in before],
        }
        for id_, before in earlier_cells(cells).items()
    ]


def editor(cell: NotebookNode, earlier: list[NotebookNode]) -> str:
    """Return an answer cell that can be edited and checked. The <pre> is for printing."""
    name, code = cell.id.removeprefix(ANSWER), escape(cell.source)
    return (
        f'<div class="ck-answer" id="{cell.id}" data-name="{name}" '
        f'data-earlier="{" ".join(other.id for other in earlier)}">'
        f'<textarea aria-label="Your answer to {escape(exercise(name).title)}" spellcheck="false" '
        f'autocapitalize="off" autocorrect="off" autocomplete="off">{code}</textarea>'
        f'<pre class="ck-printed">{code}</pre><div class="ck-keyboard"></div>'
        '<div class="ck-actions"><button type="button" class="ck-check">Check</button>'
        '<button type="button" class="ck-reset">Start again</button><span class="ck-mark"></span>'
        '</div><p class="ck-trouble" role="alert"></p><div class="ck-verdict" role="status"></div>'
        "</div>"
    )


def sources(cells: list[NotebookNode]) -> str:
    """Return the text of the cells that answers may use, for the page to pass to its checker."""
    texts = {cell.id: cell.source for used in earlier_cells(cells).values() for cell in used}
    data = json.dumps(texts).replace("<", r"\u003c")
    return f'<script type="application/json" id="ck-cells">{data}</script>'


def notebook_only(address: str) -> str:
    """Return what stands beneath an exercise that the browser cannot check."""
    return (
        '<p class="ck-note ck-notebook-only">This exercise needs data or a library that this page '
        f"lacks. To have it checked, {DOWNLOAD.format(address, 'download the notebook')}.</p>"
    )


def uses_answer(cell: NotebookNode, answer: NotebookNode) -> bool:
    """Return whether a cell asks after an exercise, or runs a function written in its answer."""
    if f'exercise("{answer.id.removeprefix(ANSWER)}")' in cell.source:
        return True
    written = {n for s in statements("", answer.source) if hasattr(s.node, "args") for n in s.binds}
    return bool(written & needs(list(statements("", cell.source))))


def hints(name: str) -> str:
    """Return an exercise's hints and its solution, folded, as Markdown."""
    task = exercise(name)
    parts = [(f"Hint {k}", hint) for k, hint in enumerate(task.hints, 1)]
    parts.append(("Solution", task.solution().removeprefix("**Solution.** ")))
    return "\n\n".join(
        f'<details class="ck-help"><summary>{title}</summary>\n\n{text}\n\n</details>'
        for title, text in parts
    )


def progress(cells: list[NotebookNode], checkable: set[str]) -> str:
    """Return a table of a lecture's exercises, which the page keeps up to date."""
    names = [cell.id.removeprefix(ANSWER) for cell in cells if cell.id.startswith(ANSWER)]
    rows = [
        (f"#{ANSWER}{name}", f"{k}. {exercise(name).title}", [name] * (name in checkable))
        for k, name in enumerate(names, 1)
    ]
    return progress_table("Exercise", rows)


def progress_table(kind: str, rows: list[tuple[str, str, list[str]]]) -> str:
    """Tabulate links, given as an address and a title, with the exercises that each counts."""
    body = "".join(
        f'<tr><td><a href="{address}">{escape(title)}</a></td>'
        + (f'<td data-counts="{" ".join(names)}">' if names else "<td>in the notebook only")
        + "</td></tr>"
        for address, title, names in rows
    )
    head = f"<thead><tr><th>{kind}</th><th>In this browser</th></tr></thead>"
    return f'<table class="docutils ck-progress">{head}<tbody>{body}</tbody></table>'
