"""Which positions of a figure's controls the site offers. Every combination of them works."""

import math
import re
from collections.abc import Sequence

from coursekit.widgets.controls import Control

MOST_FRAMES = 700  # Of one figure.


def offered(controls: Sequence[Control], prose: str, most: int = MOST_FRAMES) -> list[list[int]]:
    """Return each control's positions, with the longest sliders thinned if there are too many.

    A slider keeps its ends, its start, its marks and every value that the `prose` names.

    >>> from coursekit import slider, switch
    >>> offered([slider(range(21), start=3), switch([1, 2])], "Now try 17.", most=12)
    [[0, 3, 6, 10, 17, 20], [0, 1]]
    """
    numbers = set(map(float, re.findall(r"-?\d+(?:\.\d+)?", prose.replace("−", "-"))))
    kept = [_needed(control, numbers) for control in controls]
    sizes = [len(control.values) for control in controls]
    while math.prod(sizes) > most and (
        spare := [k for k, n in enumerate(sizes) if n > len(kept[k])]
    ):
        sizes[max(spare, key=sizes.__getitem__)] -= 1
    return [_filled(*each) for each in zip(kept, sizes)]


def _needed(control: Control, numbers: set[float]) -> set[int]:
    def is_named(caption: str) -> bool:
        try:
            return float(caption) in numbers
        except ValueError:  # A mark, or a word.
            return True

    named = {
        k for k, caption in enumerate(control.captions) if control.buttons or is_named(caption)
    }
    return named | {0, control.start, len(control.values) - 1}


def _filled(positions: set[int], size: int) -> list[int]:
    """Add positions, each as far as possible from those chosen, until there are `size`."""
    chosen = set(positions)
    while len(chosen) < size:
        chosen.add(max(range(max(chosen)), key=lambda k: min(abs(k - c) for c in chosen)))
    return sorted(chosen)
