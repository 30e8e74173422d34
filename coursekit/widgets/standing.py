"""What stands on a figure before its first frame, and whether a frame has only added to it."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection, QuadMesh
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.text import Text

from coursekit.plots.picture import panel_titles


class Standing:
    """A figure as it was set up."""

    def __init__(self, fig: Figure) -> None:
        self.fig = fig
        self._panels = [_Panel(ax) for ax in fig.axes]
        self._touched: set[Artist] = set()
        titles = {title for ax in fig.axes for title in panel_titles(ax)}
        for artist in _parts(fig, skipped=titles):
            # Matplotlib calls this whenever a property of the artist is set.
            artist.stale_callback = lambda artist, _: self._touched.add(artist)
        self.accept()

    def accept(self) -> None:
        """Take the present layout and settings as the ones that no frame may change."""
        self._settings = _settings(self.fig)

    def restore(self) -> None:
        """Undo a frame that only added, so that the next depends on its position alone."""
        for panel in self._panels:
            panel.restore()
        self._touched.clear()

    def added(self) -> list[Artist]:
        """Return what the frame has added to the panels, lowest first."""
        added = [artist for panel in self._panels for artist in panel.added()]
        return sorted(added, key=Artist.get_zorder)

    def only_added_to(self) -> bool:
        """Return whether painting what was added over what stands would give the true picture."""
        return (
            not self._touched
            and _settings(self.fig) == self._settings
            and all(panel.can_be_painted_over() for panel in self._panels)
        )

    def data_changed(self) -> bool:
        """Return whether the frame has edited something plotted, as `line.set_ydata` does."""
        return any(self._touched.intersection(panel.plotted) for panel in self._panels)


class _Panel:
    def __init__(self, ax: Any) -> None:
        self.ax = ax
        self.plotted = [*ax.lines, *ax.collections, *ax.patches, *ax.images, *ax.texts]
        self._children, self._containers = set(ax.get_children()), list(ax.containers)
        self._titles = [(t, t.get_text(), t.get_color()) for t in panel_titles(ax)]
        self._cycles = list(map(_copy_of_cycle, (ax._get_lines, ax._get_patches_for_fill)))
        self._axis_on = ax.axison
        self._fixed = {
            name: getattr(ax, f"get_{name}lim")()
            for name in "xy"
            if not getattr(ax, f"get_autoscale{name}_on")()
        }
        # A legend dodges what is plotted, and an inset lies over it.
        self._layered = bool(ax.get_legend() or ax.child_axes)

    def added(self) -> list[Artist]:
        return [child for child in self.ax.get_children() if child not in self._children]

    def restore(self) -> None:
        ax = self.ax
        for artist in self.added():
            artist.remove()
        for title, text, color in self._titles:
            title.set_text(text)
            title.set_color(color)
        for name, limits in self._fixed.items():
            if getattr(ax, f"get_{name}lim")() != limits:
                getattr(ax, f"set_{name}lim")(limits)
        ax.containers[:], ax.axison = self._containers, self._axis_on
        ax._get_lines, ax._get_patches_for_fill = map(_copy_of_cycle, self._cycles)

    def can_be_painted_over(self) -> bool:
        top = max((artist.get_zorder() for artist in self.plotted), default=-np.inf)
        return (
            not self._layered
            and self._children <= set(self.ax.get_children())
            and not any(_hides(artist, top) for artist in self.added())
        )


def _parts(artist: Any, skipped: set[Text]) -> Iterator[Artist]:
    """Yield the parts of an artist, but not the containers, which any addition would touch."""
    if isinstance(artist, Axis):
        # One tick speaks for all. Asking for the others would settle the limits too early.
        children = [artist.label, artist.majorTicks[0], artist.minorTicks[0]]
    else:
        children = [child for child in artist.get_children() if child not in skipped]
        if not isinstance(artist, Figure | Axes):
            yield artist
    for child in children:
        yield from _parts(child, skipped)


def _settings(fig: Figure) -> list[Any]:
    """Return what the background depends on, apart from its artists' properties and the limits."""
    settings: list[Any] = [fig.canvas, fig.get_layout_engine(), tuple(fig.get_size_inches())]
    settings += fig.get_children()
    for ax in fig.axes:
        settings += [ax.get_position(original=True).bounds, ax.get_aspect(), ax.get_visible()]
        settings += [getattr(ax, angle, 0) for angle in ("azim", "elev", "roll")]
        for axis in (ax.xaxis, ax.yaxis):
            categories = len(getattr(axis.get_units(), "_mapping", ()))
            settings += [axis.get_scale(), axis.major.locator, axis.major.formatter, categories]
    return settings


def _hides(artist: Any, top: float) -> bool:
    """Return whether an artist is solid, and belongs beneath something that stands."""
    if isinstance(artist, AxesImage | QuadMesh | Axes):
        return True
    if artist.get_zorder() >= top or not isinstance(artist, Patch | Collection):
        return False
    return bool((to_rgba_array(artist.get_facecolor())[:, 3] == 1).any())


def _copy_of_cycle(cycle: Any) -> Any:
    """Copy a panel's place in its cycle of colours."""
    twin = copy.copy(cycle)
    vars(twin).update({name: copy.copy(value) for name, value in vars(cycle).items()})
    return twin
