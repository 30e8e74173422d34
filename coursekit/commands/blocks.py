"""The blocks of a Markdown cell, and finding one again after the cell has been edited."""

import re
from difflib import SequenceMatcher
from typing import Any

# Lines up to a blank one. A fence, or an indented part of a list, does not end a block.
_BLOCK = re.compile(
    r"(?:^```[\s\S]*?^```.*\n?|^\$\$(?:(?!\$\$)[\s\S])*\$\$.*\n?|^.*\S.*\n?|^\n+(?=[ \t]+\S))+",
    re.MULTILINE,
)
_OPENING = 100


def spans(text: str) -> list[tuple[int, int]]:
    """Return where each paragraph, displayed formula, list, table or `>` block starts and ends."""
    return [block.span() for block in _BLOCK.finditer(text)]


def blocks(text: str) -> list[str]:
    r"""Return the blocks themselves.

    >>> blocks("One\nline.\n\n$$x$$\n")
    ['One\nline.', '$$x$$']
    """
    return [text[start:end].strip("\n") for start, end in spans(text)]


def address(parts: list[str], index: int) -> dict[str, Any]:
    """Return what `find` needs to know about the block with this index."""
    return {"block": index, "of": len(parts), "opening": "".join(parts[index:][:1])[:_OPENING]}


def find(parts: list[str], place: dict[str, Any], first: int) -> int | None:
    """Return the index, from `first` on, of the block at an `address`, or None if it is gone."""
    index, opening = place["block"], place["opening"]
    if not opening:
        return len(parts)
    likeness = [SequenceMatcher(None, opening, part[:_OPENING]).ratio() for part in parts]
    later = range(first, len(parts))
    best = max(later, key=lambda k: (likeness[k], -abs(k - index)), default=None)
    if best is not None and likeness[best] > 0.7:
        return best
    return index if len(parts) == place["of"] else None
