"""Painting a live figure's frames, each as if the figure had just been set up."""

import io
from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure
from matplotlib.text import Text

from coursekit.plots.frame import drawing_on
from coursekit.plots.picture import adopt, arrange, pixels, titles
from coursekit.plots.style import DENSITY, PIXELS_PER_INCH
from coursekit.widgets.overlay import Overlay, limits
from coursekit.widgets.snapshot import Draw, Snapshot


class Canvas:
    """Copies of a figure and of the function `draw`. `fig` is the one that holds the last frame.

    Frames that only add lines, patches, text and titles are painted over a cached background.
    Once one does anything else, which cannot be undone in general, each is drawn whole on a new
    copy of the figure as it was set up.
    """

    def __init__(self, fig: Figure, draw: Draw) -> None:
        self._snapshot = Snapshot(fig, draw)
        self.fig, self.draw = self._snapshot.copy()
        self._overlay: Overlay | None = Overlay(self.fig)
        self._first_limits: list[dict[str, Any]] | None = None
        self._density = DENSITY

    @property
    def is_quick(self) -> bool:
        """Whether frames are still painted over a cached background."""
        return self._overlay is not None

    def paint(self, values: Mapping[str, Any], density: int = DENSITY) -> None:
        """Paint the frame for these values of the controls, with `density` pixels to one."""
        if not (self._overlay and self._draw_over(self._overlay, values)):
            self._draw_afresh(values)
        self.repaint(density)

    def repaint(self, density: int = DENSITY) -> None:
        """Paint the last frame again, without calling `draw`."""
        self._density = density
        if self._overlay:  # A full redraw is made once, at full size.
            self._overlay.paint(density)

    def jpeg(self) -> bytes:
        """Return the last frame. At this size JPEG is several times quicker to write than PNG."""
        file = io.BytesIO()
        shrink = round(self.fig.dpi / PIXELS_PER_INCH / self._density)
        pixels(self.fig).reduce(shrink).save(file, "JPEG", quality=88)
        return file.getvalue()

    def titles(self) -> list[Text]:
        """Return the titles that the last frame shows: the figure's, then those of its panels."""
        return titles(self.fig)

    def _draw_over(self, overlay: Overlay, values: Mapping[str, Any]) -> bool:
        """Draw on the first copy. Return whether that gave the frame."""
        is_first, panels = self._first_limits is None, self.fig.axes
        overlay.standing.restore()
        try:
            shown = _call(self.draw, self.fig, values)
        finally:
            if not overlay.suits_frame():
                self._overlay = None
        if shown is not self.fig:
            self._overlay = None
        if overlay.standing.data_changed():
            self._first_limits = []  # The limits are left to `relim` and `autoscale_view`.
        elif is_first:
            self._first_limits = [limits(ax) for ax in panels]
        if is_first and not self._overlay:
            self._take(shown)
        return is_first or self.is_quick

    def _draw_afresh(self, values: Mapping[str, Any]) -> None:
        fig, draw = self._snapshot.copy()
        for ax, first in zip(fig.axes, self._first_limits or []):
            free = [name for name in first if getattr(ax, f"get_autoscale{name}_on")()]
            ax.set(**{f"{name}lim": first[name] for name in free})
        self._take(_call(draw, fig, values))

    def _take(self, fig: Figure) -> None:
        adopt(fig)
        arrange(fig)
        fig.canvas.draw()
        self.fig = fig


def _call(draw: Draw, fig: Figure, values: Mapping[str, Any]) -> Figure:
    """Call `draw`, and return the figure to show: one that it made, or else `fig`."""
    with drawing_on(fig) as figures:
        result = draw(**values)
    return result if isinstance(result, Figure) else figures[-1]
