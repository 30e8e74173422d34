"""A deck as numbered plain text: `python -m tools.deck.text LECTURE ...`."""

import sys

from nbformat import NotebookNode

from coursekit.commands.slides import Item, Slide, make_slides
from tools.build import chosen
from tools.deck import drafted


def as_text(slides: list[Slide]) -> str:
    """Return all that a class sees of the slides, in order."""
    pages = []
    for number, slide in enumerate(slides, 1):
        running = f"  [{slide.section}]" if slide.title else ""
        pages.append(f"=== Slide {number}: {slide.heading}{running}\n\n{body(slide)}")
    return "\n\n".join(pages)


def body(slide: Slide) -> str:
    """Return what is under a slide's heading."""
    parts = []
    for item in slide.items:
        parts += ["[next key press]"] * (item.kind == "step")
        parts += ["[a line at each key press]"] * item.lines
        parts.append(_content(item))
    return "\n\n".join(parts)


def _content(item: Item) -> str:
    return item.text or "\n".join(map(_output, item.outputs)) or f"[code]\n{item.cell.source}"


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "image/png" in data:
        about = output.metadata.get("coursekit", {})
        lines = [f"[figure] {data.get('text/plain', '')}"]
        lines += [f"[figure title] {title}" for title in about.get("titles", [])]
        return "\n".join(lines + [f"[control] {control}" for control in about.get("controls", [])])
    forms = [data.get(f"text/{form}") for form in ("markdown", "latex", "plain")]
    return "[output]\n" + next(filter(None, [output.get("text"), *forms]), "").rstrip()


if __name__ == "__main__":
    for lecture in chosen(sys.argv[1:]):
        print(as_text(make_slides(drafted(lecture))))
