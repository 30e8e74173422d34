"""Views of the L1 penalty: its contours, and the contour of a loss that touches one."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from coursekit.plots.style import MODEL, PENALTY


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


def ellipse(
    ax: Axes, H: ArrayLike, centre: ArrayLike, through: ArrayLike, **style: Any
) -> list[Line2D]:
    """Draw one contour of the quadratic that has Hessian H and its minimum at `centre`."""
    R = np.linalg.cholesky(np.asarray(H, dtype=float)).T
    radius = np.linalg.norm(R @ np.subtract(through, centre))
    angle = np.linspace(0, 2 * np.pi, 200)
    offsets = np.linalg.solve(R, radius * np.array([np.cos(angle), np.sin(angle)]))
    look: dict[str, Any] = {"color": MODEL}
    return ax.plot(*(offsets.T + np.asarray(centre)).T, **look | style)
