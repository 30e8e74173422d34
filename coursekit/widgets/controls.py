"""Controls with a finite list of positions, so that tests and the site can visit them all."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real
from typing import Any

import ipywidgets
import numpy as np

MOST_POSITIONS = 2000


@dataclass(frozen=True)
class Control:
    """What a slider or a switch offers. `start` is an index into `values` and `captions`."""

    label: str
    values: list[Any]
    captions: list[str]
    start: int
    buttons: bool = False

    def in_words(self) -> str:
        """Describe the control to a reader of plain text.

        >>> slider([1, 2, 4], "k", start=2).in_words()
        'k: 1 to 4, at 2'
        """
        ends = f"{self.captions[0]} to {self.captions[-1]}"
        offered = " | ".join(self.captions) if self.buttons else ends
        return f"{self.label}: {offered}, at {self.captions[self.start]}"

    def widget(self) -> ipywidgets.Widget:
        """Return a new widget whose `index` is the position."""
        kind = ipywidgets.ToggleButtons if self.buttons else ipywidgets.SelectionSlider
        options = [(caption, index) for index, caption in enumerate(self.captions)]
        widget = kind(options=options, value=self.start, description=self.label)
        widget.style.description_width = "initial"
        widget.layout.margin = "2px 22px 2px 2px"
        if self.buttons:
            widget.style.button_width = "auto"
        else:
            widget.layout.flex = "1 1 380px"
            widget.layout.max_width = "680px"
        return widget


def slider(
    values: Iterable[Any],
    label: str = "",
    start: Any = None,
    marks: Mapping[str, float] | None = None,
) -> Control:
    """Return a slider over `values` that begins at the one nearest to `start`.

    `marks` adds named positions.

    >>> slider([0.1, 0.3], "learning rate", marks={"1/L": 0.25}).captions
    ['0.1', '0.25 = 1/L', '0.3']
    """
    positions = _positions(values)
    names = {float(value): name for name, value in (marks or {}).items()}
    if names:
        unmarked = [v for v in positions if not np.isclose(v, list(names), atol=0).any()]
        positions = sorted([*unmarked, *names])
    captions = _captions(positions)
    for value, name in names.items():
        captions[positions.index(value)] += f" = {name}"
    return Control(label, positions, captions, _index(positions, start))


def switch(options: Iterable[Any], label: str = "", start: Any = None) -> Control:
    """Return a row of buttons, one for each of a few `options`."""
    positions = _positions(options)
    return Control(label, positions, _captions(positions), _index(positions, start), buttons=True)


def _positions(values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"A control needs a list of positions, such as range(10), not {values!r}.")
    positions = list(islice(values, MOST_POSITIONS + 1))
    if not 2 <= len(positions) <= MOST_POSITIONS:
        raise ValueError(f"A control needs between 2 and {MOST_POSITIONS} positions.")
    return [value.item() if isinstance(value, np.generic) else value for value in positions]


def _captions(positions: list[Any]) -> list[str]:
    """Write numbers with the fewest digits, from three up, that tell them all apart."""
    for digits in range(3, 18):
        captions = [_caption(value, digits) for value in positions]
        if len(set(captions)) == len(captions):
            return captions
    raise ValueError("A control's positions must all differ. Remove the repeated ones.")


def _caption(value: Any, digits: int) -> str:
    if isinstance(value, Integral) or not isinstance(value, Real):
        return str(value)
    return f"{float(f'{value:.{digits}g}') + 0.0:.{max(digits, 6)}g}".replace("inf", "∞")


def _index(positions: list[Any], start: Any) -> int:
    if start is None:
        return 0
    if start in positions:
        return positions.index(start)
    if not all(isinstance(value, Real) for value in [start, *positions]):
        raise ValueError(f"start={start!r} is not one of the positions {positions}.")
    return int(np.argmin(np.abs(np.subtract(positions, start))))
