"""Code that runs inside a lecture's kernel, to reach its live figures."""

import contextlib
import io
import itertools
import json
import warnings
import zlib
from typing import Any

from ipywidgets import Widget

from coursekit.widgets.figure import LiveFigure

Position = tuple[int, ...]
_first_frames: dict[LiveFigure, int] = {}


def watch() -> None:
    """Start noting each live figure as it is made, and let no kind of warning stay hidden."""
    warnings.simplefilter("default")

    def note(widget: Widget) -> None:
        if isinstance(widget, LiveFigure):
            _first_frames[widget] = _checksum(widget)

    Widget.on_widget_constructed(note)


def sweep() -> None:
    """Visit the positions of every figure, and print the faults found as JSON, by widget id."""
    print(json.dumps({figure.model_id: _faults(figure) for figure in _first_frames}))


def _faults(figure: LiveFigure) -> list[str]:
    start = tuple(control.start for control in figure.controls.values())
    frames = {}
    for position in [*_positions(figure, start), start]:
        if problem := _visit(figure, position):
            return [f"at {_caption(figure, position)}: {problem}"]
        frames[position] = _checksum(figure)
    faults = [
        f"the control {name} never changes the picture"
        for k, name in enumerate(figure.controls)
        # Frames that agree in all the other controls must differ somewhere.
        if len({(p[:k] + p[k + 1 :], frame) for p, frame in frames.items()})
        == len({p[:k] + p[k + 1 :] for p in frames})
    ]
    if frames[start] != _first_frames[figure]:
        faults.append("the first frame looks different when it is drawn again; seed what is random")
    if not figure.canvas.is_quick:
        faults.append(
            "every frame is redrawn whole, which is slow; set the axes up before the function, "
            "and inside it only add to them, with the same labels at every position"
        )
    return faults


def _positions(figure: LiveFigure, start: Position) -> list[Position]:
    """Return each position of each control, with the others at the start, and all the corners."""
    sizes = [len(control.values) for control in figure.controls.values()]
    lines = [(*start[:k], i, *start[k + 1 :]) for k, size in enumerate(sizes) for i in range(size)]
    corners = itertools.product(*[(0, size - 1) for size in sizes])
    return list(dict.fromkeys([*lines, *corners]))


def _visit(figure: LiveFigure, position: Position) -> str:
    stderr = io.StringIO()
    try:
        with warnings.catch_warnings(action="error"), contextlib.redirect_stderr(stderr):
            figure.paint(**dict(zip(figure.controls, position)))
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return f"wrote to stderr: {stderr.getvalue()}" if stderr.getvalue() else _cramped(figure)


def _cramped(figure: LiveFigure) -> str:
    boxes = {title.get_text(): title.get_window_extent() for title in figure.canvas.titles()}
    for text, box in boxes.items():
        outside = box.x0 < 0 or box.x1 > figure.canvas.fig.bbox.x1
        if outside or box.count_overlaps(list(boxes.values())) > 1:
            return f"the title {text!r} does not fit"
    return ""


def _checksum(figure: LiveFigure) -> int:
    canvas: Any = figure.canvas.fig.canvas
    return zlib.crc32(canvas.buffer_rgba())


def _caption(figure: LiveFigure, position: Position) -> str:
    controls = zip(figure.controls.items(), position)
    return ", ".join(f"{name} = {control.captions[i]}" for (name, control), i in controls)
