"""Choosing what goes on each slide of a notebook that has been run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from string import ascii_uppercase

from nbformat import NotebookNode

from coursekit._server.stills import WIDGET
from coursekit.commands import Refusal
from coursekit.commands.blocks import blocks, find
from coursekit.commands.lectures import as_issued

VERSION = 1  # of the marks in a cell's metadata
ROOM = 14  # lines on a slide that nobody has laid out

_STANDARD = dict(slide="slide", subslide="slide", fragment="step", skip="skip", notes="skip")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_OPTION = re.compile(r"^- \[([ x])\] +(.*(?:\n +\S.*)*)\n?", re.MULTILINE)
_FOLD = re.compile(r"</?details>|<summary>.*?</summary>")


@dataclass
class Item:
    """Markdown `text` from a cell, or else the cell's outputs, and how it comes on.

    The `kind` is "slide" (on a new slide), "join", "step" (at a key press), "skip" or "hands".
    With "flow" it goes wherever there is room, and with "" the rules for a lecture decide.
    """

    cell: NotebookNode
    text: str = ""
    kind: str = ""
    title: str = ""
    lines: bool = False

    @property
    def is_figure(self) -> bool:
        """Return whether this is a picture or a widget, or a cell that failed to draw one."""
        kinds = [kind for output in self.outputs for kind in output.get("data", {})]
        failed = any(output.output_type == "error" for output in self.outputs)
        meant = failed and re.search(r"ck\.live\(|plots\.show\(", self.cell.source)
        return bool(meant) or any(kind.startswith(("image/", WIDGET)) for kind in kinds)

    @property
    def outputs(self) -> list[NotebookNode]:
        """Return the outputs that this item shows."""
        return [] if self.text else self.cell.get("outputs", [])


@dataclass
class Slide:
    """One slide. Its `style` is "cover", "hands" or "plain"."""

    section: str
    title: str = ""
    style: str = "plain"
    items: list[Item] = field(default_factory=list)

    @property
    def heading(self) -> str:
        """Return the slide's own title, or else the running one."""
        return self.title or self.section


def make_slides(notebook: NotebookNode) -> list[Slide]:
    """Return the slides that a notebook's marks, or failing them its contents, call for."""
    slides: list[Slide] = []
    section, fresh = "", True  # While `fresh`, the section has no slide yet.
    for item in _by_the_rules(_items(notebook)):
        heading = _HEADING.fullmatch(item.text) if item.kind in ("slide", "flow") else None
        if heading:
            section, fresh = heading[2], heading[1] == "##" and is_lecture(notebook)
            if not fresh:
                slides.append(Slide(section, style="cover" if heading[1] == "#" else "plain"))
        elif item.kind == "hands":
            slides.append(_show_of_hands(section, item))
            fresh = False
        elif item.kind != "skip":
            if fresh or item.kind == "slide" or item.kind == "flow" and _is_full(slides[-1], item):
                slides.append(Slide(section, item.title))
            slides[-1].items.append(item)
            fresh = False
    return slides


def is_lecture(notebook: NotebookNode) -> bool:
    """Return whether this is one of the course's lectures, edited or not."""
    return "lecture" in notebook.metadata.get("coursekit", {})


def options_of(question: str) -> list[tuple[bool, str]]:
    """Return each option of a show of hands, after whether it is the right one."""
    return [(tick == "x", option) for tick, option in _OPTION.findall(question)]


def _show_of_hands(section: str, item: Item) -> Slide:
    options = list(zip(ascii_uppercase, options_of(item.text)))
    question, *_, reason = _OPTION.split(item.text)
    listed = "\n".join(f"- **{letter}.** {text}" for letter, (_, text) in options)
    letter, right = next((letter, text) for letter, (tick, text) in options if tick)
    asked = Item(item.cell, f"{question.strip()}\n\n{listed}", "hands")
    answer = Item(item.cell, f"> **Answer: {letter}.** {right}\n\n{reason.strip()}", "step")
    return Slide(section, item.title or "Show of hands", "hands", [asked, answer])


def _is_full(slide: Slide, item: Item) -> bool:
    if slide.style == "cover":
        return not item.text or sum(map(_height, [*slide.items, item])) > ROOM / 2
    return sum(map(_height, [*slide.items, item])) > ROOM and bool(slide.items)


def _height(item: Item) -> int:
    """Return roughly how many lines an item takes."""
    if item.is_figure:
        return ROOM - 4
    printed = [o.get("text") or o.get("data", {}).get("text/plain", "") for o in item.outputs]
    lines = "\n".join([item.text or item.cell.source, *printed]).splitlines()
    return 1 + sum(1 + len(line) // 100 for line in lines)


def _items(notebook: NotebookNode) -> Iterator[Item]:
    """Yield everything that could be shown, with the kind that its marks give it."""
    issued = as_issued(notebook)
    types = [c.metadata.get("slideshow", {}).get("slide_type") for c in notebook.cells]
    laid_out = any(_STANDARD.get(name) == "slide" for name in types) and not is_lecture(notebook)
    for cell, name in zip(notebook.cells, types):
        if cell.cell_type == "raw" or not cell.source.strip():
            continue
        if name in _STANDARD or laid_out:
            yield from _whole(cell, _STANDARD.get(name, "join"))
        elif "slides" in cell.metadata or (is_lecture(notebook) and cell.get("id") in issued):
            yield from _marked(cell)
        else:
            yield from _whole(cell, "flow")


def _whole(cell: NotebookNode, kind: str) -> Iterator[Item]:
    """Yield all of a cell, with its headings apart."""
    if cell.cell_type == "code":
        yield Item(cell, kind=kind)
        return
    for block in blocks(cell.source):
        first, _, rest = block.partition("\n")
        for text in filter(None, [first, rest] if _HEADING.fullmatch(first) else [block]):
            yield Item(cell, text, kind)
            kind = kind if kind in ("flow", "skip") else "join"


def _marked(cell: NotebookNode) -> Iterator[Item]:
    """Yield a lecture cell's blocks, and the text that its marks hold for the slides alone."""
    stored = cell.metadata.get("slides", {"version": VERSION, "marks": []})
    if stored["version"] > VERSION:
        raise Refusal("this notebook's slides need a newer coursekit. Upgrade it.")
    parts = blocks(cell.source) if cell.cell_type == "markdown" else [""]
    placed = list(_placed(stored["marks"], parts))
    # A fold is one thing, unless the author has picked from inside it.
    if parts[0].startswith("<details") and not any(0 < place < len(parts) for place, _ in placed):
        parts, placed = [cell.source], [(min(place, 1), mark) for place, mark in placed]
    for k in range(len(parts) + 1):
        tagged = "slide" in cell.metadata.get("tags", [])
        own = Item(cell, "".join(parts[k : k + 1]), "slide" if tagged else "")
        for mark in (mark for place, mark in placed if place == k):
            how = {key: mark[key] for key in ("kind", "title", "lines") if key in mark}
            if "text" in mark:
                yield Item(cell, mark["text"], **how)
            else:
                own = replace(own, **how)
        if k < len(parts):
            yield own


def _placed(marks: list[NotebookNode], parts: list[str]) -> Iterator[tuple[int, NotebookNode]]:
    """Yield each mark, in order, after the index of the block that it now stands before."""
    first = 0
    for mark in marks:
        place = find(parts, mark, first) if "block" in mark else int("after" in mark)
        if place is not None:
            first = place + ("text" not in mark)
            yield place, mark
        elif "text" in mark:  # The slides' own text outlives the block that it stood before.
            yield first, mark


def _by_the_rules(items: Iterator[Item]) -> Iterator[Item]:
    """Decide for whatever has no mark: headings, `>` blocks, figures and their explanations."""
    asked = drawn = False
    for item in items:
        if item.text.startswith("<details"):
            explains = drawn and "<summary>What to see" in item.text
            item.title = item.title or ("What to see, and why" if explains else "")
            item.text = _FOLD.sub("", item.text).strip()
            item.kind = (item.kind or explains and "slide" or "skip") if item.text else "skip"
        elif not item.kind and item.is_figure:
            item.kind = "join" if asked else "slide"
        elif not item.kind:
            item.kind = "slide" if item.text.startswith(("# ", "## ", ">")) else "skip"
        if item.kind != "skip":
            still_open = asked and item.kind in ("join", "step") and not item.is_figure
            asked = item.text.startswith("> **Predict") or still_open
            drawn = item.is_figure or (drawn and item.kind in ("join", "step"))
        yield item
