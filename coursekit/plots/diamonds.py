"""Views of the L1 penalty: its contours in two and three dimensions."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from coursekit.plots.style import PENALTY


def diamond(ax: Axes, c: float, **style: Any) -> list[Polygon]:
    """Fill the set |w1| + |w2| ≤ c."""
    look: dict[str, Any] = {"facecolor": (PENALTY, 0.3), "edgecolor": PENALTY, "linewidth": 2}
    return ax.fill([c, 0, -c, 0], [0, c, 0, -c], **look | style)


def octahedron(ax: Any, c: float) -> None:
    """Fill the set ‖w‖₁ ≤ c, on a panel made with `figure(three_d=...)`."""
    corners = c * np.vstack([np.eye(3), -np.eye(3)])
    faces = list(itertools.product([0, 3], [1, 4], [2, 5]))
    look = {"color": (PENALTY, 0.15), "edgecolor": PENALTY, "linewidth": 1.5, "shade": False}
    ax.plot_trisurf(*corners.T, triangles=faces, **look)
    ax.set_box_aspect((1, 1, 1))
    ax.locator_params(nbins=3)
