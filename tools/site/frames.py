"""Code that runs inside a lecture's kernel, to draw its figures for the site."""

import itertools
import json
import zlib
from dataclasses import asdict
from numbers import Real
from pathlib import Path
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from coursekit import plots
from coursekit.plots.frame import claim
from coursekit.plots.picture import pixels
from coursekit.widgets.canvas import Canvas
from coursekit.widgets.controls import Control
from coursekit.widgets.figure import LiveFigure
from coursekit.widgets.page import announcement
from coursekit.widgets.snapshot import Snapshot
from tools.site.pieces import collisions, hidden_titles, hide_titles, layout_of
from tools.site.positions import offered

NARROW_INCHES = 5.6  # At this width a figure's type can be read on a phone.
SHRINK = 0.75  # A page is narrower than a notebook, so a frame is still sharp on a dense screen.
_figures: list[tuple[Snapshot, dict[str, Control]]] = []


def watch() -> None:
    """From now on, keep each figure for `save`, and show only its number and its description."""

    def keep(snapshot: Snapshot, controls: dict[str, Control], alt: str) -> None:
        display({"text/plain": alt}, metadata={"figure": len(_figures)}, raw=True)
        _figures.append((snapshot, controls))

    def show(fig: Figure, alt: str = "A figure") -> None:
        if not claim(fig):
            keep(Snapshot(fig, lambda: None), {}, alt)

    def show_live(self: LiveFigure) -> None:
        keep(self.canvas._snapshot, self.controls, self.alt)

    plots.show = show
    LiveFigure.show = show_live  # type: ignore[method-assign]


def save(number: int, folder: str, prose: str) -> None:
    """Write figure N's pictures as N-0.webp, N-1.webp, …, and what they show as N.json."""
    for snapshot, controls in _figures[number : number + 1]:
        stem = Path(folder, str(number))
        stem.with_suffix(".json").write_text(json.dumps(_draw(snapshot, controls, prose, stem)))


def _draw(snapshot: Snapshot, controls: dict[str, Control], prose: str, stem: Path) -> Any:
    canvas = _for_a_phone(snapshot, {name: c.values[c.start] for name, c in controls.items()})
    positions = offered(list(controls.values()), prose)
    layouts, frames = [layout_of(canvas.fig)], []
    layout, pictures = layouts[0], dict[int, int]()
    for position in itertools.product(*positions):
        if controls:
            canvas.paint({n: c.values[k] for (n, c), k in zip(controls.items(), position)})
        if not canvas.is_quick and (layout := layout_of(canvas.fig)) not in layouts:
            layouts.append(layout)
        picture = pixels(canvas.fig).convert("RGB")
        checksum = zlib.crc32(picture.tobytes())
        if checksum not in pictures:
            _write(picture, f"{stem}-{len(pictures)}.webp", is_still=not controls)
            pictures[checksum] = len(pictures)
        titles, spoken = hidden_titles(canvas.fig, layout), announcement(canvas.titles(), 0)
        frames.append([pictures[checksum], layouts.index(layout), titles, spoken])
    return {
        "controls": [_described(*each) for each in zip(controls.values(), positions)],
        "layouts": list(map(asdict, layouts)),
        "frames": frames,
    }


def _write(picture: Image.Image, file: str, is_still: bool) -> None:
    width, height = (round(SHRINK * side) for side in picture.size)
    smaller = picture.resize((width, height), Image.Resampling.HAMMING)
    smaller.save(file, quality=80 if is_still else 50, method=2)


def _for_a_phone(snapshot: Snapshot, start: dict[str, Any]) -> Canvas:
    """Paint the first frame. A lone panel cannot be stacked, so it is narrowed if it can be."""

    def painted(narrow: bool) -> Canvas:
        fig, draw = snapshot.copy()
        hide_titles(fig)
        if narrow:
            fig.set_figwidth(min(NARROW_INCHES, fig.get_figwidth()))
        canvas = Canvas(fig, draw)
        canvas.paint(start)
        return canvas

    usual = painted(narrow=False)
    if any(left for left, *_ in layout_of(usual.fig).pieces):
        return usual
    narrow = painted(narrow=True)
    return narrow if collisions(narrow.fig) <= collisions(usual.fig) else usual


def _described(control: Control, positions: list[int]) -> dict[str, Any]:
    values = [control.values[k] for k in positions]
    numeric = all(isinstance(value, Real) for value in values)
    return {
        "label": control.label,
        "buttons": control.buttons,
        "captions": [control.captions[k] for k in positions],
        # A browser takes no ∞ as a slider's value.
        "numbers": [float(max(-1e38, min(1e38, value))) for value in values] if numeric else [],
        "start": positions.index(control.start),
    }
