"""Cutting a picture into its panels and its legend's entries, which a phone can then stack."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from matplotlib.text import Text

from coursekit.plots.picture import panel_titles
from coursekit.plots.style import PIXELS_PER_INCH

Box = tuple[int, int, int, int]  # Left, top, right and bottom, in CSS pixels.
_Panels = dict[int, Box]  # By their places in `fig.axes`.
_TOUCH = 3  # Boxes that overlap by no more than this can still be parted.
_COLOUR_BAR = 150  # Anything narrower stays with the panel on its left.


@dataclass
class Layout:
    """The size of a picture, and its parts. `members` says which axes each piece shows."""

    size: tuple[int, int]
    pieces: list[Box]
    members: list[list[int]]
    indents: list[int]  # How far into each piece its title starts.
    keys: list[Box]  # What stands beneath the panels: captions, and the legend's entries.


def layout_of(fig: Any) -> Layout:
    """Cut a figure that has been drawn, along the gaps between its panels."""
    _, _, width, height = whole = _box(fig, fig.bbox)
    extents = {k: ax.get_tightbbox() for k, ax in enumerate(fig.axes)}
    panels = {k: _box(fig, extent) for k, extent in extents.items() if extent}
    texts = [text for text in fig.texts if text.get_visible()]
    captions = [_box(fig, text.get_window_extent().padded(_TOUCH)) for text in texts]
    beneath = [*captions, *(_box(fig, legend.get_window_extent()) for legend in fig.legends)]
    floor = min((box[1] for box in beneath), default=height)
    if not panels or (beneath and any(box[3] > floor + _TOUCH for box in panels.values())):
        return Layout((width, height), [whole], [list(panels)], [0], [])
    layout = Layout((width, height), [], [], [], [*captions, *_keys(fig)])
    for top, bottom, row in _cut(panels, 1, floor, 0):
        for left, right, piece in _cut(row, 0, width, _COLOUR_BAR):
            layout.pieces.append((left, top, right, bottom))
            layout.members.append(sorted(piece))
            layout.indents.append(_box(fig, fig.axes[min(piece)].bbox)[0] - left)
    return layout


def hide_titles(fig: Any) -> None:
    """Leave the titles out of the picture. The page sets them as text, which can wrap."""
    for title in filter(None, [fig._suptitle, *(t for ax in fig.axes for t in panel_titles(ax))]):
        title.set_visible(False)


def hidden_titles(fig: Any, layout: Layout) -> list[str]:
    """Return the titles that were left out: the figure's, and then one for each piece."""
    groups = [[t for k in piece for t in panel_titles(fig.axes[k])] for piece in layout.members]
    return [_joined(filter(None, group)) for group in [[fig._suptitle], *groups]]


def collisions(fig: Any) -> int:
    """Count the labels and annotations that run into another, or off the figure."""
    texts = [text for ax in fig.axes for text in [*ax.texts, *ax.get_xticklabels()]]
    boxes = [text.get_window_extent() for text in texts if text.get_text() and text.get_visible()]
    labels = [ax.xaxis.label.get_window_extent() for ax in fig.axes]
    outside = sum(box.x0 < 0 or box.x1 > fig.bbox.x1 for box in labels)
    return outside + sum(box.count_overlaps(boxes) > 1 for box in boxes)


def _joined(titles: Iterable[Text]) -> str:
    return " · ".join(t.get_text() for t in titles if t.get_text() and not t.get_visible())


def _cut(panels: _Panels, axis: int, end: int, least: int) -> list[tuple[int, int, _Panels]]:
    """Split the stretch from 0 to `end` wherever no panel lies across it."""
    groups: list[_Panels] = []
    cuts, reach = [0], 0
    for k, box in sorted(panels.items(), key=lambda item: item[1][axis]):
        low, high = box[axis], box[axis + 2]
        if not groups:
            groups.append({})
        elif low >= reach - _TOUCH and high - low >= least:
            groups.append({})
            cuts.append((reach + low) // 2)
        groups[-1][k], reach = box, max(reach, high)
    return [(a, b, group) for (a, b), group in zip(pairwise([*cuts, end]), groups)]


def _keys(fig: Any) -> Iterable[Box]:
    for legend in fig.legends:
        em = legend.prop.get_size_in_points() * PIXELS_PER_INCH / 72
        handle = round((legend.handlelength + legend.handletextpad) * em)
        for text in legend.get_texts():
            left, top, right, bottom = _box(fig, text.get_window_extent())
            yield left - handle - 4, top - 3, right + 4, bottom + 3


def _box(fig: Any, extent: Any) -> Box:
    scale, top = PIXELS_PER_INCH / fig.dpi, fig.bbox.y1
    sides = extent.x0, top - extent.y1, extent.x1, top - extent.y0
    left, top, right, bottom = (round(float(side) * scale) for side in sides)
    return left, top, right, bottom
