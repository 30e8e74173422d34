"""Views of densities: areas, histograms, margins, noise about a model, and intervals."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from coursekit._checks.arrays import Vector
from coursekit.plots.style import DATA, GUIDE, MODEL, PATH, figure
from coursekit.plots.views import residuals

Density = Callable[[Any], Any]


def area(ax: Axes, p: Density, a: float, b: float, color: str = PATH, **style: Any) -> Artist:
    """Shade the area under the density p between a and b."""
    x = np.linspace(a, b, 200)
    look: dict[str, Any] = {"alpha": 0.35, "linewidth": 0}
    return ax.fill_between(x, p(x), color=color, **look | style)


def bars(ax: Axes, edges: Vector, heights: Vector, color: str = DATA, **style: Any) -> Artist:
    """Draw a histogram as one shape, which is much quicker than a rectangle a bin."""
    look: dict[str, Any] = {"step": "post", "alpha": 0.45, "linewidth": 0}
    return ax.fill_between(edges, np.append(heights, heights[-1]), color=color, **look | style)


def with_margins(xlabel: str, ylabel: str) -> tuple[Figure, tuple[Axes, Axes, Axes]]:
    """Return a figure with a panel for a joint density, one above it and one to its right."""
    fig, (top, corner, joint, side) = figure(
        2, 2, height=4.0, width_ratios=[2.4, 1], height_ratios=[1, 3.2]
    )
    corner.remove()
    top.sharex(joint)
    side.sharey(joint)
    top.tick_params(labelbottom=False)
    side.tick_params(labelleft=False)
    joint.set(xlabel=xlabel, ylabel=ylabel)
    return fig, (joint, top, side)


def noise(
    ax: Axes, x: float, y: float, p: Density, reach: float, size: float, **style: Any
) -> list[Line2D]:
    """Draw the noise density p on its side at the prediction (x, y), `size` times its height."""
    e = np.linspace(-reach, reach, 201)
    base = ax.plot([x, x], [y - reach, y + reach], color=GUIDE, linewidth=1)
    return base + ax.plot(x + size * p(e), y + e, color=PATH, **style)


def intervals(ax: Axes, centres: Vector, reach: Vector, truth: float) -> Any:
    """Draw the intervals centre ± reach side by side, and return which of them cover the truth."""
    covers, places = np.abs(centres - truth) <= reach, np.arange(1, len(centres) + 1)
    for chosen, colour, marker, label in [
        (covers, MODEL, "o", "covers"),
        (~covers, PATH, "x", "misses"),
    ]:
        x, y, half = places[chosen], centres[chosen], reach[chosen]
        residuals(ax, x, y - half, y + half, colour, linewidth=1.6)
        ax.plot(x, y, marker, color=colour, markersize=4, label=label)
    return covers
