"""The house style: colours with fixed meanings, and figures of one width."""

from importlib.resources import files
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from coursekit.plots.frame import claim

# Okabe and Ito's palette, whose colours stay distinct under the common kinds of colour blindness.
DATA = "#5f6b76"  #: observations
MODEL = "#0072B2"  #: the function or fitted model under study, its minimum, and training error
PATH = "#D55E00"  #: what moves: iterates, the slider's position, residuals, and held-out error
THEORY = "#000000"  #: what the mathematics predicts, or the truth; drawn dashed
SECOND = "#009E73"  #: a second method or model, for comparison
THIRD = "#CC79A7"  #: a third one
PENALTY = "#E69F00"  #: penalties, constraints and norm balls
GUIDE = "#b4bcc4"  #: contours, reference lines and whatever stays in the background
CLASSES = (MODEL, PATH, SECOND)  #: class labels, always with the markers below
MARKERS = ("o", "^", "s")

PIXELS_PER_INCH = 100
DENSITY = 2  # Pictures hold twice the pixels that they occupy, to stay sharp on a projector.

matplotlib.style.use(str(files("coursekit.plots") / "house.mplstyle"))


def figure(
    columns: int = 1, rows: int = 1, height: float = 3.9, three_d: int | None = None, **grid: Any
) -> tuple[Figure, Any]:
    """Return a figure and its axes: one, or a list in reading order.

    `three_d` is the number, from 0, of a panel to draw in three dimensions. Further arguments,
    such as `width_ratios`, go to matplotlib's `GridSpec`. pyplot never hears of the figure, so it
    appears only through `plots.show` or `ck.live`.
    """
    size = (7.5 if columns == 1 else 9.6, height)
    fig = Figure(figsize=size, dpi=DENSITY * PIXELS_PER_INCH, layout="constrained")
    FigureCanvasAgg(fig)
    claim(fig)
    cells = fig.add_gridspec(rows, columns, **grid)
    axes = [
        fig.add_subplot(cells[k], **(_THREE_D if k == three_d else {}))
        for k in range(rows * columns)
    ]
    return fig, axes if len(axes) > 1 else axes[0]


_THREE_D: dict[str, Any] = {"projection": "3d", "computed_zorder": False}


def add_legend(fig: Figure) -> None:
    """List every labelled artist beneath the panels, where the legend can hide no data."""
    has_one = fig.legends or any(ax.get_legend() for ax in fig.axes)
    # No other layout makes room for it.
    if has_one or not isinstance(fig.get_layout_engine(), ConstrainedLayoutEngine):
        return
    entries: dict[str, Any] = {}
    for ax in fig.axes:
        for handle, label in zip(*ax.get_legend_handles_labels()):
            entries.setdefault(label, handle)
    for rows in range(1, len(entries) + 1):
        columns = -(-len(entries) // rows)
        legend = fig.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
        if columns == 1 or legend.get_window_extent().width < fig.bbox.width:
            return
        legend.remove()
