"""The teaching guide's references to slides. `python -m tools.deck.guide LECTURE` renumbers them.

A reference is `slide 12 "The unit ball"`: the number, then the slide's title or else some words
that only that slide has.
"""

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from coursekit.commands.slides import Slide, make_slides
from tools import ROOT
from tools.build import chosen
from tools.deck import drafted
from tools.deck.text import body

_REFERENCE = re.compile(r'\b([Ss]lides?\s+)(\d+)(?:\s+["“]([^"”]+)["”])?')
_ROW = re.compile(r"^\|.*\n(?!\|[-:| ]+\n)", re.MULTILINE)


def guide_of(lecture: Path) -> Path:
    """Return the page that tells how to teach a lecture."""
    return ROOT / "docs" / "teaching" / f"{lecture.stem}.md"


def slides_with(words: str, slides: list[Slide]) -> list[int]:
    """Return the numbers of the slides with this title, or else of those with these words."""
    numbered, wanted = list(enumerate(slides, 1)), _plain(words)
    titled = [k for k, slide in numbered if _plain(slide.title) == wanted]
    return titled or [k for k, s in numbered if wanted in _plain(f"{s.heading} {body(s)}")]


def renumbered(guide: str, slides: list[Slide]) -> str:
    """Return the guide with the right number in each reference whose words are on one slide."""

    def mended(reference: re.Match[str]) -> str:
        found = slides_with(reference[3], slides) if reference[3] else []
        return (
            reference[0].replace(reference[2], str(found[0]), 1)
            if len(found) == 1
            else reference[0]
        )

    return _REFERENCE.sub(mended, guide)


def faults(guide: str, slides: list[Slide]) -> Iterator[str]:
    """Yield each wrong reference, and each place that lacks one."""
    for reference in _REFERENCE.finditer(guide):
        if not reference[3]:
            yield f'{reference[0]} needs its title after it: slide 12 "The unit ball".'
        elif (found := slides_with(reference[3], slides)) != [int(reference[2])]:
            where = f"slides {found}" if found else "no slide"
            yield f"{reference[0]}: those words are on {where}."
    plan, positions, hands = (
        _section(guide, heading) for heading in ("Two classes", "Slider positions", "Show of hands")
    )
    # A row whose first column is empty carries on with the figure above it.
    figures = [row for row in _rows(positions) if row.split("|")[1].strip()]
    questions = re.split(r"(?m)^\**\d+\. ", hands)[1:] or _rows(hands)
    yield from _lacking(_rows(plan), slides, "row of the plan", "slide", lambda _: True)
    yield from _lacking(figures, slides, "slider position", "slide with a live figure", _is_live)
    yield from _lacking(
        questions, slides, "question", "show of hands", lambda s: s.style == "hands"
    )


def _lacking(
    entries: list[str], slides: list[Slide], what: str, needs: str, suits: Callable[[Slide], bool]
) -> Iterator[str]:
    if not entries:
        yield f"The guide has no {what}."
    suitable = {str(k) for k, slide in enumerate(slides, 1) if suits(slide)}
    for entry in entries:
        if not suitable & {reference[2] for reference in _REFERENCE.finditer(entry)}:
            yield f"This {what} names no {needs}: {entry.strip()[:70]}"


def _is_live(slide: Slide) -> bool:
    return any(item.is_figure and "ck.live(" in item.cell.source for item in slide.items)


def _section(guide: str, heading: str) -> str:
    return "".join(part for part in f"{guide}\n".split("\n## ") if part.startswith(heading)) + "\n"


def _rows(text: str) -> list[str]:
    """Return the rows of the tables in `text`, without their heads."""
    return [row for row in _ROW.findall(text) if row.strip("-:| \n")]


def _plain(text: str) -> str:
    return " ".join(re.sub(r"(?m)^>|[*`$]", "", text).lower().split())


if __name__ == "__main__":
    problems = []
    for lecture in filter(lambda path: guide_of(path).exists(), chosen(sys.argv[1:])):
        page, deck = guide_of(lecture), make_slides(drafted(lecture))
        page.write_text(renumbered(page.read_text("utf-8"), deck), "utf-8", newline="\n")
        problems += [f"{page.name}: {fault}" for fault in faults(page.read_text("utf-8"), deck)]
    sys.exit("\n".join(problems) or None)
