"""The redraw loop: paint what stands still once, then only what moves."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from coursekit.plots.picture import pixels
from coursekit.plots.style import add_legend


class Canvas:
    """A figure whose background is cached, and a function that draws a frame over it."""

    def __init__(self, fig: Figure, draw: Callable[..., Any]) -> None:
        self.fig, self._draw = fig, draw
        self._agg: Any = fig.canvas
        self._background = None
        self._frame_of_background: list[Any] = []

    def paint(self, **values: Any) -> None:
        """Paint the frame for these values of the controls."""
        standing = set(self._children())
        try:
            self._draw(**values)
            moving = sorted(self._added_to(standing), key=Artist.get_zorder) + self.titles()
            if self._axes_state() != self._frame_of_background:
                self._paint_background(moving)
            self._agg.restore_region(self._background)
            for artist in moving:
                if hasattr(artist, "do_3d_projection"):
                    artist.do_3d_projection()
                self.fig.draw_artist(artist)
        finally:
            for artist in self._added_to(standing):
                artist.remove()
            for ax in self.fig.axes:
                ax.containers.clear()
                ax.set_prop_cycle(None)  # Default colours must not depend on the frames before.

    def jpeg(self, shrink: int = 1) -> bytes:
        """Return the last frame. At this size JPEG is several times quicker to write than PNG."""
        file = io.BytesIO()
        pixels(self.fig).reduce(shrink).save(file, "JPEG", quality=88)
        return file.getvalue()

    def _paint_background(self, moving: list[Artist]) -> None:
        if self._background is None:
            # The first frame settles the legend, the layout and the limits, so nothing jumps.
            add_legend(self.fig)
            self.fig.draw_without_rendering()
            self.fig.set_layout_engine("none")
            for ax in self.fig.axes:
                ax.set_autoscale_on(False)
        hidden = [artist for artist in moving if artist.get_visible()]
        for artist in hidden:
            artist.set_visible(False)
        self._agg.draw()
        for artist in hidden:
            artist.set_visible(True)
        self._background = self._agg.copy_from_bbox(self.fig.bbox)
        self._frame_of_background = self._axes_state()

    def _children(self) -> list[Artist]:
        return [child for ax in self.fig.axes for child in ax.get_children()]

    def _added_to(self, standing: set[Artist]) -> list[Artist]:
        return [artist for artist in self._children() if artist not in standing]

    def titles(self) -> list[Any]:
        """Return the titles of the panels. They are painted with each frame."""
        return [
            title
            for ax in self.fig.axes
            for title in (ax.title, ax._left_title, ax._right_title)  # type: ignore[attr-defined]
            if title.get_text()
        ]

    def _axes_state(self) -> list[Any]:
        """Return what the background depends on. A frame that changes it pays for a full draw."""
        return [
            (ax.get_xlim(), ax.get_ylim(), ax.get_xlabel(), ax.get_ylabel())
            + (ax.get_xscale(), ax.get_yscale(), getattr(ax, "azim", 0), getattr(ax, "elev", 0))
            for ax in self.fig.axes
        ]
