"""`ck.live`: a figure driven by sliders."""

import html
import threading
import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import ipywidgets
from IPython.display import display
from matplotlib.figure import Figure

from coursekit.plots.picture import still, width
from coursekit.plots.style import DENSITY
from coursekit.widgets.canvas import Canvas
from coursekit.widgets.controls import Control, slider
from coursekit.widgets.snapshot import snapshot

# JupyterLab may deliver slider events on several threads, and matplotlib's fonts are shared.
_PAINTING = threading.RLock()

# A browser shows a small picture sooner, so the sharp one waits until the slider is at rest.
REST_SECONDS = 0.3

# A slider's readout is too narrow for a caption such as "0.25 = 1/L", and its type too small.
# At the right end, the handle would touch it.
_CSS = """<style>
.ck-live { --jp-widgets-font-size: 15px; }
.ck-live .widget-slider .noUi-handle { background: #0072b2; border-color: #0072b2; }
.ck-live .widget-readout { max-width: none; min-width: 7.5em; text-align: left; }
.ck-live .slider-container { margin-right: 18px; }
.ck-live .widget-toggle-buttons { display: flex; align-items: center; gap: 8px; }
.ck-live .widget-toggle-button.mod-active { background: #0072b2; color: white; }
.ck-alt { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.ck-live pre { color: var(--jp-error-color1, #b00020); line-height: 1.3; white-space: pre-wrap; }
</style>"""


def live(
    fig: Figure, /, alt: str = "A live figure", **controls: Control | Iterable[Any]
) -> Callable[[Callable[..., Any]], "LiveFigure"]:
    """Decorate a function that draws one frame on `fig`, and show it with its controls.

    Each keyword names an argument of the function, and gives a `ck.slider`, a `ck.switch` or a
    plain list of positions. What is on the figure already is painted once. What the function adds
    is painted over it and removed before the next frame. The first frame fixes the legend and the
    limits of the axes. The function keeps its own copy of the notebook's variables::

        fig, ax = plots.figure()
        x = np.linspace(0, 6, 200)

        @ck.live(fig, k=range(1, 9))
        def wave(k):
            ax.plot(x, np.sin(k * x))
    """
    if not isinstance(fig, Figure):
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
        figure = LiveFigure(Canvas(fig, snapshot(draw)), named, alt)
        figure.show()
        return figure

    return show


class LiveFigure(ipywidgets.VBox):
    """The controls, the picture that they drive, and a place for an error."""

    def __init__(self, canvas: Canvas, controls: dict[str, Control], alt: str) -> None:
        self.canvas, self.controls, self.alt = canvas, controls, alt
        self.paint()
        self.inputs = {name: control.widget() for name, control in controls.items()}
        self.picture = ipywidgets.Image(value=canvas.jpeg(), format="jpeg")
        self.picture.layout = {"width": f"{width(canvas.fig)}px", "max_width": "100%"}
        self.error = ipywidgets.HTML()
        # An Image widget has no alt text, so a screen reader gets it from an unseen label.
        label = ipywidgets.HTML(f'{_CSS}<span class="ck-alt">{html.escape(alt)}</span>')
        row = ipywidgets.HBox(list(self.inputs.values()), layout={"flex_flow": "row wrap"})
        super().__init__([row, self.error, self.picture, label])
        self.add_class("ck-live")
        self._rest = threading.Timer(REST_SECONDS, self.sharpen)
        for widget in self.inputs.values():
            widget.observe(self._redraw, "index")

    def paint(self, **positions: int) -> None:
        """Paint the frame at these positions, with any other control where it starts."""
        values = {n: c.values[positions.get(n, c.start)] for n, c in self.controls.items()}
        with _PAINTING:
            self.canvas.paint(**values)

    def show(self) -> None:
        """Display the widget together with a still, for readers who have no kernel."""
        data, metadata = still(self.canvas.fig, self.alt)
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        data["application/vnd.jupyter.widget-view+json"] = view
        display(data, metadata=metadata, raw=True)

    def sharpen(self) -> None:
        """Show the last frame at its full resolution."""
        with _PAINTING:
            self.picture.value = self.canvas.jpeg()

    def _redraw(self, _change: Any) -> None:
        with _PAINTING:
            self._rest.cancel()
            try:
                self.paint(**{name: widget.index for name, widget in self.inputs.items()})
            except Exception as error:
                # Raised from a callback, it would go to a log that nobody has open.
                self.error.value = f"<pre>{html.escape(_report(error))}</pre>"
            else:
                self.picture.value = self.canvas.jpeg(shrink=DENSITY)
                self.error.value = ""
            self._rest = threading.Timer(REST_SECONDS, self.sharpen)
            self._rest.start()


def _report(error: Exception) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    # The first frame left is Canvas.paint, and the next one is the function being drawn.
    line = "".join(f"\nat line {f.lineno}: {f.line}" for f in frames[1:2])
    return (
        f"{type(error).__name__}: {error}{line}\n"
        "The picture is the last good one. Move the control to carry on."
    )
