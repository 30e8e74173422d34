"""Code for a lecture's kernel, which shows each live figure a second time, under `interact`."""

from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

import coursekit as ck
from coursekit.plots.style import PIXELS_PER_INCH, add_legend
from coursekit.widgets.controls import Control
from coursekit.widgets.figure import live
from coursekit.widgets.snapshot import Draw, Snapshot


def install() -> None:
    """Make `ck.live` show both."""
    get_ipython().run_line_magic("matplotlib", "inline")
    vars(ck)["live"] = _both


def _both(fig: Figure, /, *alt: str, **controls: Any) -> Callable[[Draw], Any]:
    def show(draw: Draw) -> Any:
        ours = live(fig, *alt, **controls)(draw)
        _interact(Snapshot(fig, draw), ours.controls)
        return ours

    return show


def _interact(snapshot: Snapshot, controls: dict[str, Control]) -> None:
    """Draw the whole figure inline at each position, at the size of our picture in a drag.

    What stands still is copied, not computed again, as a careful author would arrange.
    """

    def whole(**positions: int) -> None:
        fig, draw = snapshot.copy()
        fig.set_dpi(PIXELS_PER_INCH)
        draw(**{name: controls[name].values[k] for name, k in positions.items()})
        add_legend(fig)
        display(fig)

    ipywidgets.interact(whole, **{name: control.widget() for name, control in controls.items()})
