"""The quick way to a frame: paint what stands still once, then only what moves."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from PIL import Image

from coursekit.plots.picture import arrange, pixels, titles
from coursekit.plots.style import DENSITY, PIXELS_PER_INCH
from coursekit.widgets.standing import Standing


class Overlay:
    """A figure's cached background, for as long as its frames only add to it."""

    def __init__(self, fig: Figure) -> None:
        self.fig, self.standing = fig, Standing(fig)
        self._backgrounds: dict[int, Any] = {}
        self._view: list[Any] = []
        self._listed: set[str] | None = None

    def suits_frame(self) -> bool:
        """Return whether the frame now on the figure can be painted over the background."""
        return (
            self.standing.only_added_to()
            and (not self._backgrounds or self._view == self._present_view())
            and (self._listed is None or self._labels() <= self._listed)
        )

    def paint(self, density: int) -> None:
        """Paint the frame now on the figure, with `density` pixels to one on the page."""
        moving = self.standing.added() + titles(self.fig)
        if not self._backgrounds:
            self._settle()
            self._backgrounds[DENSITY] = self._painted_without(moving)
        self.fig.set_dpi(density * PIXELS_PER_INCH)
        agg: Any = self.fig.canvas
        page = np.asarray(agg.get_renderer().buffer_rgba())
        if density not in self._backgrounds:
            sharpest = Image.fromarray(self._backgrounds[DENSITY])
            shrunk = sharpest.reduce(DENSITY // density).crop((0, 0, page.shape[1], page.shape[0]))
            self._backgrounds[density] = np.array(shrunk)
        page[:] = self._backgrounds[density]
        with nullcontext() if density == DENSITY else _unhinted():
            for artist in moving:
                if hasattr(artist, "do_3d_projection"):
                    artist.do_3d_projection()
                self.fig.draw_artist(artist)

    def _settle(self) -> None:
        """Let the first frame fix the legend, the layout and the limits, so that nothing jumps."""
        legends = len(self.fig.legends)
        arrange(self.fig)
        if len(self.fig.legends) > legends:
            self._listed = self._labels()
        self.fig.draw_without_rendering()
        self.fig.set_layout_engine("none")
        for ax in self.fig.axes:
            ax.set_autoscale_on(False)

    def _painted_without(self, moving: list[Artist]) -> Any:
        hidden = [artist for artist in moving if artist.get_visible()]
        for artist in hidden:
            artist.set_visible(False)
        self.fig.canvas.draw()
        for artist in hidden:
            artist.set_visible(True)
        self.standing.accept()
        self._view = self._present_view()
        return np.array(pixels(self.fig).convert("RGBA"))

    def _present_view(self) -> list[Any]:
        return [(limits(ax), ax.axison, ax.get_autoscale_on()) for ax in self.fig.axes]

    def _labels(self) -> set[str]:
        return {label for ax in self.fig.axes for label in ax.get_legend_handles_labels()[1]}


def limits(ax: Any) -> dict[str, tuple[float, float]]:
    """Return the limits of each axis of a panel, by its letter."""
    names = "xyz" if ax.name == "3d" else "xy"
    return {name: getattr(ax, f"get_{name}lim")() for name in names}


@contextmanager
def _unhinted() -> Iterator[None]:
    """Do not fit letters to the pixels, which is slow, and can wait for the sharp picture."""
    usual, rcParams["text.hinting"] = rcParams["text.hinting"], "none"
    try:
        yield
    finally:
        rcParams["text.hinting"] = usual
