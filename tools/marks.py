"""Moving the slide marks out of a lecture's text and into its cells' metadata."""

import re
from difflib import get_close_matches
from typing import Any

from nbformat import NotebookNode

from coursekit.commands.blocks import address, blocks, spans
from coursekit.commands.slides import VERSION, options_of

Mark = dict[str, Any]

KINDS = ("slide", "join", "step", "skip", "hands")
_COMMENT = re.compile(r"^<!-- *(\w+)(.*?)-->[ \t]*(?:\n+|\Z)", re.MULTILINE | re.DOTALL)
_HEAD = re.compile(r"(?P<lines> +lines)? *(?:: *(?P<title>.*\S))? *")


def take_marks(text: str) -> tuple[str, list[tuple[int, Mark]]]:
    """Return the text without its marks, and each mark with its place in that text."""
    kept, marks, done = "", [], 0
    for comment in _COMMENT.finditer(text):
        if not get_close_matches(comment[1].lower(), KINDS, cutoff=0.75):
            continue
        kept, done = kept + text[done : comment.start()], comment.end()
        try:
            if kept and not kept.endswith("\n\n"):
                raise ValueError("needs a blank line before it")
            marks.append((len(kept), _mark(comment[1], comment[2])))
        except ValueError as error:
            raise ValueError(f"The mark {comment[0].splitlines()[0]!r} {error}.") from None
    rest = text[done:]
    return kept + rest if rest else kept.rstrip("\n") + "\n", marks


def _mark(kind: str, rest: str) -> Mark:
    first, _, text = rest.partition("\n")
    head = _HEAD.fullmatch(first)
    if kind not in KINDS or not head:
        raise ValueError(f"should be one of {', '.join(KINDS)}, then perhaps `lines` and `: Title`")
    if "<!--" in rest:
        raise ValueError("is not closed by `-->` before the next one")
    if head["title"] and kind not in ("slide", "hands"):
        raise ValueError("cannot have a title. Text for the slide goes on lines of its own")
    if kind == "skip" and text.strip():
        raise ValueError("cannot hold text")
    if kind == "hands" and sum(right for right, _ in options_of(text)) != 1:
        raise ValueError("needs a list of options, `- [ ] wrong`, with one `- [x] right`")
    parts = {"title": head["title"], "lines": bool(head["lines"]), "text": text.strip()}
    return {"kind": kind} | {key: value for key, value in parts.items() if value}


def attach(marks: list[tuple[int, Mark]], cells: list[NotebookNode], text: str) -> None:
    """Store each mark in the cell that follows it in `text`, from which `cells` were cut."""
    waiting, end = list(marks), 0
    for cell in cells:
        start = text.index(cell.source, end)
        end = start + len(cell.source)
        prose = cell.source if cell.cell_type == "markdown" else ""
        while waiting and (waiting[0][0] < end or cell is cells[-1]):
            place, mark = waiting.pop(0)
            if prose:
                passed = sum(start + first < place for first, _ in spans(prose))
                mark |= address(blocks(prose), passed)
            elif place > end:
                mark |= {"after": True}
            stored = cell.metadata.setdefault("slides", {"version": VERSION, "marks": []})
            cell.metadata.slides = {**stored, "marks": [*stored["marks"], mark]}
