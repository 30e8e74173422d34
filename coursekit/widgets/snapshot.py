"""Giving a live figure its own copy of the figure and of the notebook variables that it uses."""

import io
import pickle
from collections.abc import Callable
from types import CodeType, GeneratorType
from typing import Any

import cloudpickle
from ipywidgets import Widget
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from coursekit.plots.picture import adopt
from coursekit.plots.style import figure

Draw = Callable[..., Any]

# Code cannot change, and a copy of it would forget its cell, which an error message quotes.
_SHARED = (Widget, CodeType, GeneratorType, io.IOBase)


class Snapshot:
    """A figure as it is now, with a function and all the variables that the function reaches.

    Later cells reuse names such as `X` and `ax`, and must not change a figure further up.
    cloudpickle already knows how to follow a function's references.
    """

    def __init__(self, fig: Figure, draw: Draw) -> None:
        adopt(fig)
        shared: list[Any] = []

        class Writer(cloudpickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                owner = value.get_figure(root=True) if isinstance(value, Artist) else None
                if owner in (fig, None) and not isinstance(value, _SHARED):
                    return None
                shared.append(value)
                return len(shared) - 1

        file = io.BytesIO()
        Writer(file).dump((fig, draw))
        self._stored, self.shared = file.getvalue(), shared

    def copy(self) -> tuple[Figure, Draw]:
        """Return a new copy of the figure, and a copy of the function that draws on it."""
        shared = self.shared

        class Reader(pickle.Unpickler):
            def persistent_load(self, index: int) -> Any:
                return shared[index]

        fig, draw = Reader(io.BytesIO(self._stored)).load()
        adopt(fig)
        _link_colour_bars(fig)
        return fig, draw


def figure_for(draw: Draw) -> Figure:
    """Return the figure whose axes `draw` uses, or else pyplot's current one, or else a new one."""
    blank, _ = figure()
    for value in Snapshot(blank, draw).shared:
        if isinstance(value, Artist) and (owner := value.get_figure(root=True)):
            return owner
    current = Gcf.get_active()
    return current.canvas.figure if current else blank


def _link_colour_bars(fig: Figure) -> None:
    """Restore the callbacks, which no copy keeps, by which a colour bar follows its image."""
    children: list[Any] = [child for ax in fig.axes for child in ax.get_children()]
    for image in (child for child in children if hasattr(child, "colorizer")):
        image.norm.callbacks.connect("changed", image.colorizer.changed)
        image.colorizer.callbacks.connect("changed", image.changed)
        if image.colorbar:
            image.callbacks.connect("changed", image.colorbar.update_normal)
