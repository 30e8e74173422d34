"""Views of least squares: its bowl, paths on that bowl, and the fit as a projection."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Vector
from coursekit.plots.style import DATA, GUIDE, MODEL, PATH, SECOND
from coursekit.plots.views import arrow, ellipse


def ellipses(ax: Axes, H: Matrix, centre: ArrayLike, gaps: ArrayLike, **style: Any) -> list[Line2D]:
    """Draw the contours at which a bowl with Hessian H stands `gaps` above its lowest point."""
    look: dict[str, Any] = {"color": GUIDE, "linewidth": 1.1}
    return ellipse(ax, centre, np.linalg.inv(H), np.sqrt(2 * np.ravel(gaps)), **look | style)


def path_on_surface(ax: Any, points: Matrix, heights: ArrayLike, **style: Any) -> list[Line2D]:
    """Draw iterates at their heights, up to the first that leaves a three-dimensional panel."""
    path = np.column_stack([points, heights])
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()])
    inside = np.logical_and.accumulate(((low <= path) & (path <= high)).all(axis=1))
    look = {"color": PATH, "marker": "o", "markersize": 4, "linewidth": 1.4, "zorder": 3}
    return ax.plot(*path[inside].T, **look | style)


def projection(ax: Axes, X: Matrix, y: Vector, fitted: Vector) -> None:
    """Sketch three targets above the plane of a design matrix's two columns, seen obliquely."""
    along = X[:, 0] / np.linalg.norm(X[:, 0])
    up = (y - fitted) / np.linalg.norm(y - fitted)
    back = X[:, 1] - (X[:, 1] @ along) * along
    back /= np.linalg.norm(back)
    view = np.array([along + 0.5 * back, 0.75 * up + 0.4 * back])
    reach = np.linalg.norm(fitted)
    corners = reach * np.array([[-0.1, -0.55], [1.35, -0.55], [1.35, 0.35], [-0.1, 0.35]])
    ax.fill(*view @ (corners @ [along, back]).T, color=GUIDE, alpha=0.3, label="all predictions Xw")
    for tip, name, colour, offset in [
        (X[:, 0], "column of ones", SECOND, (6, -3)),
        (X[:, 1], "column of x", SECOND, (6, -4)),
        (fitted, "best prediction Xw*", MODEL, (-20, -18)),
        (y, "targets y", DATA, (8, -4)),
    ]:
        arrow(ax, [0, 0], view @ tip, colour)
        ax.annotate(name, view @ tip, offset, textcoords="offset points", color=colour)
    ax.plot(*view @ np.transpose([fitted, y]), color=PATH, label="residuals")
    square = fitted + 0.07 * reach * np.array([1.4 * up, 1.4 * up + along, along])
    ax.plot(*view @ square.T, color=PATH, linewidth=1)
    ax.set_aspect("equal")
    ax.set_axis_off()
