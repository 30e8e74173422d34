"""`ck.live`: a figure driven by sliders."""

import html
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import ipywidgets
from IPython.display import display
from matplotlib.figure import Figure

from coursekit.plots.frame import PAINTING
from coursekit.plots.picture import still, width
from coursekit.plots.style import DENSITY
from coursekit.widgets import page
from coursekit.widgets.canvas import Canvas
from coursekit.widgets.controls import Control, slider
from coursekit.widgets.snapshot import figure_for

# A small picture is painted and shown sooner, so the sharp one waits until the slider is at rest.
REST_SECONDS = 0.3


def live(
    fig: Figure | None = None, /, alt: str = "A live figure", **controls: Control | Iterable[Any]
) -> Callable[[Callable[..., Any]], "LiveFigure"]:
    """Decorate a function that draws one frame on `fig`, and show it with its controls.

    Each keyword names an argument of the function, and gives a `ck.slider`, a `ck.switch` or a
    plain list of positions. What is on the figure already is painted once. What the function adds
    is painted over it and removed before the next frame. The first frame fixes the legend and the
    limits of the axes. Any other use of matplotlib or pyplot works too, by a slower full redraw,
    and `fig` may be left out. The function keeps its own copy of the notebook's variables::

        fig, ax = plots.figure()
        x = np.linspace(0, 6, 200)

        @ck.live(fig, k=range(1, 9))
        def wave(k):
            ax.plot(x, np.sin(k * x))
    """
    if not isinstance(fig, Figure | None):
        raise TypeError("ck.live needs a figure first. Make one with `fig, ax = plots.figure()`.")
    if not controls:
        raise TypeError(
            "ck.live needs a control for each argument, as in ck.live(fig, k=range(9))."
        )
    named = {}
    for name, given in controls.items():
        control = given if isinstance(given, Control) else slider(given)
        named[name] = replace(control, label=control.label or name)

    def show(draw: Callable[..., Any]) -> LiveFigure:
        with PAINTING:
            figure = LiveFigure(Canvas(fig or figure_for(draw), draw), named, alt)
        figure.show()
        return figure

    return show


class LiveFigure(ipywidgets.VBox):
    """The controls, the picture that they drive, its titles as text, and a place for an error."""

    def __init__(self, canvas: Canvas, controls: dict[str, Control], alt: str) -> None:
        self.canvas, self.controls, self.alt = canvas, controls, alt
        self._moves = 0
        self.paint()
        self.inputs = {name: control.widget() for name, control in controls.items()}
        self.picture = ipywidgets.Image(value=canvas.jpeg(), format="jpeg")
        self.picture.layout = {"width": f"{width(canvas.fig)}px", "max_width": "100%"}
        self.error = ipywidgets.HTML().add_class("ck-error")
        self.titles = ipywidgets.HTML(page.announcement(canvas.titles(), self._moves))
        self.titles.add_class("ck-titles").add_class("ck-unseen")
        notices = ipywidgets.HTML(page.notices(alt, controls.values())).add_class("ck-notice")
        row = ipywidgets.HBox(list(self.inputs.values()), layout={"flex_flow": "row wrap"})
        row.add_class("ck-controls")
        super().__init__([row, notices, self.error, self.picture, self.titles])
        self.add_class("ck-live")
        self._rest = threading.Timer(REST_SECONDS, self.sharpen)
        for widget in self.inputs.values():
            widget.observe(self._redraw, "index")

    def paint(self, **positions: int) -> None:
        """Paint the frame at these positions, with any other control where it starts."""
        self._paint(positions, DENSITY)

    def show(self) -> None:
        """Display the widget together with a still, for readers who have no kernel."""
        data, metadata = still(self.canvas.fig, self.alt)
        metadata["coursekit"]["controls"] = [c.in_words() for c in self.controls.values()]
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        data["application/vnd.jupyter.widget-view+json"] = view
        display(data, metadata=metadata, raw=True)

    def sharpen(self) -> None:
        """Show the last frame at its full resolution, and announce its titles."""
        with PAINTING:
            self._rest.cancel()
            self.canvas.repaint()
            self.picture.value = self.canvas.jpeg()
            self.titles.value = page.announcement(self.canvas.titles(), self._moves)

    def _paint(self, positions: dict[str, int], density: int) -> None:
        values = {n: c.values[positions.get(n, c.start)] for n, c in self.controls.items()}
        with PAINTING:
            self.canvas.paint(values, density)
            self._last_good = positions

    def _redraw(self, _change: Any) -> None:
        with PAINTING:
            self._rest.cancel()
            self._moves += 1
            try:
                self._paint({name: widget.index for name, widget in self.inputs.items()}, 1)
            except Exception as error:
                # Raised from a callback, it would go to a log that nobody has open.
                self.error.value = f"<pre>{html.escape(_report(error, self.canvas))}</pre>"
                with suppress(Exception):  # The failure has left half a frame on the figure.
                    self._paint(self._last_good, 1)
                    self._sharpen_at_rest()
            else:
                self.picture.value = self.canvas.jpeg()
                self.error.value = ""
                self._sharpen_at_rest()

    def _sharpen_at_rest(self) -> None:
        self._rest = threading.Timer(REST_SECONDS, self.sharpen)
        self._rest.start()


def _report(error: Exception, canvas: Canvas) -> str:
    cell = getattr(getattr(canvas.draw, "__code__", None), "co_filename", None)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == cell]
    line = "".join(f"\nat line {f.lineno}: {f.line}" for f in frames[:1])
    return (
        f"{type(error).__name__}: {error}{line}\n"
        "The picture is the last good one. Move the control to carry on."
    )
