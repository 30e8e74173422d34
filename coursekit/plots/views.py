"""Views that many lectures share: arrays in, matplotlib artists out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.contour import QuadContourSet
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from mpl_toolkits.mplot3d.proj3d import proj_transform
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix, Objective
from coursekit.plots.style import DATA, GUIDE, MODEL, PATH

Look = dict[str, Any]  # A view's default style, which its caller may override.
Range = tuple[float, float]
MOST_POINTS = 2000  # More than a panel has pixels across.
MOST_MARKERS = 150


def grid(f: Objective, xlim: Range, ylim: Range, n: int = 61) -> tuple[Matrix, Matrix, Matrix]:
    """Return the coordinates of an n × n grid, and f(w) at each of its points w."""
    w1, w2 = np.meshgrid(np.linspace(*xlim, n), np.linspace(*ylim, n))
    values = [f(w) for w in np.column_stack([w1.ravel(), w2.ravel()])]
    return w1, w2, np.reshape(values, (n, n))


def contours(
    ax: Axes, w1: Matrix, w2: Matrix, values: Matrix, levels: Any = 10, **style: Any
) -> QuadContourSet:
    """Draw the contours of a `grid`, and fix the axes to it.

    A number of `levels` is spaced so that the rings of a quadratic bowl are evenly apart.
    """
    if np.ndim(levels) == 0:
        levels = values.min() + np.ptp(values) * np.linspace(0, 1, levels + 2)[1:-1] ** 2
    ax.set(xlim=(w1.min(), w1.max()), ylim=(w2.min(), w2.max()))
    look: Look = {"colors": GUIDE, "linewidths": 1.1}
    return ax.contour(w1, w2, values, levels, **look | style)


def surface(ax: Any, w1: Matrix, w2: Matrix, values: Matrix, **style: Any) -> Artist:
    """Draw a `grid` as a surface, on a panel made with `figure(three_d=...)`."""
    look: Look = {
        "color": "#dfe8f0",
        "edgecolor": GUIDE,
        "linewidth": 0.4,
        "shade": False,
        "alpha": 0.7,
    }
    ax.locator_params(nbins=4)
    return ax.plot_surface(w1, w2, values, **{"rcount": 20, "ccount": 20} | look | style)


def path(ax: Axes, points: ArrayLike, color: str = PATH, **style: Any) -> list[Line2D]:
    """Draw an optimiser's iterates, one a row, with a hollow marker on the first."""
    points = np.asarray(points)
    shown = _drawable(points[_thinned(len(points))])
    look: Look = {
        "marker": "o",
        "markersize": 3.5,
        "linewidth": 1.3,
        "markevery": slice(MOST_MARKERS),
    }
    line = ax.plot(*shown.T, color=color, **look | style)
    return line + ax.plot(*shown[:1].T, "o", color=color, markerfacecolor="white", markersize=8)


def loss_curve(ax: Axes, losses: ArrayLike, color: str = PATH, **style: Any) -> list[Line2D]:
    """Draw a loss against the step number."""
    losses = np.asarray(losses)
    steps = _thinned(len(losses))
    return ax.plot(steps, _drawable(losses[steps]), color=color, **style)


def minimum(ax: Axes, w: ArrayLike, color: str = MODEL, **style: Any) -> list[Line2D]:
    """Mark a minimiser with a star."""
    look: Look = {"markersize": 15, "markeredgecolor": "white", "zorder": 4}
    return ax.plot(*np.reshape(w, (-1, 1)), "*", color=color, **look | style)


def point(ax: Axes, w: ArrayLike, color: str = PATH, **style: Any) -> list[Line2D]:
    """Mark one point, such as the one that a slider moves."""
    look: Look = {"markersize": 10, "markeredgecolor": "white", "zorder": 5}
    return ax.plot(*np.reshape(w, (-1, 1)), "o", color=color, **look | style)


def arrow(ax: Axes, start: ArrayLike, step: ArrayLike, color: str = PATH, **style: Any) -> Artist:
    """Draw the vector `step` from the point `start`, to the scale of the axes."""
    if np.size(start) == 3:
        return ax.add_patch(_SpaceArrow(np.array([start, np.add(start, step)]), color, **style))
    look: Look = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches", "width": 0.03}
    return ax.quiver(*np.ravel(start), *np.ravel(step), color=color, zorder=4, **look | style)


def data(ax: Axes, x: ArrayLike, y: ArrayLike, color: str = DATA, **style: Any) -> list[Line2D]:
    """Draw observations, smaller and paler when there are many."""
    many = np.size(x) > 60
    look: Look = {"marker": "o", "markersize": 4.5 if many else 7, "alpha": 0.5 if many else 1}
    return ax.plot(x, y, linestyle="", color=color, markeredgewidth=0, **look | style)


def curve(
    ax: Axes, h: Callable[[Any], Any], xlim: Range, color: str = MODEL, **style: Any
) -> list[Line2D]:
    """Draw the graph of h, which takes an array of x values."""
    x = np.linspace(*xlim, 300)
    return ax.plot(x, _drawable(np.broadcast_to(h(x), x.shape)), color=color, **style)


def bundle(
    ax: Axes, x: ArrayLike, curves: ArrayLike, color: str = MODEL, **style: Any
) -> list[Line2D]:
    """Draw each row of `curves` against x, as one line with gaps."""
    heights = np.atleast_2d(curves)
    xs = np.tile(np.append(x, np.nan), len(heights))
    ys = np.column_stack([heights, np.full(len(heights), np.nan)]).ravel()
    look: Look = {"linewidth": 1.1}
    return ax.plot(xs, ys, color=color, **look | style)


def ellipse(
    ax: Axes,
    mu: ArrayLike,
    covariance: ArrayLike,
    radii: ArrayLike,
    color: str = MODEL,
    **style: Any,
) -> list[Line2D]:
    """Draw the points x at which (x − mu)' covariance⁻¹ (x − mu) = r², for one or more radii r."""
    variances, axes = np.linalg.eigh(np.asarray(covariance))
    angles = np.append(np.linspace(0, 2 * np.pi, 181), np.nan)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(variances.clip(0)) @ axes.T
    points = np.concatenate([radius * ring for radius in np.ravel(radii)]) + np.asarray(mu)
    return ax.plot(*points.T, color=color, **style)


def residuals(
    ax: Axes, x: ArrayLike, y: ArrayLike, predictions: ArrayLike, color: str = PATH, **style: Any
) -> list[Line2D]:
    """Join each observation to its prediction."""
    gaps = np.full(np.size(x), np.nan)  # One line with gaps draws faster than a line a sample.
    xs, ys = np.column_stack([x, x, gaps]), np.column_stack([y, predictions, gaps])
    look: Look = {"linewidth": 1.2, "zorder": 1}
    return ax.plot(xs.ravel(), ys.ravel(), color=color, **look | style)


class _SpaceArrow(FancyArrowPatch):
    """An arrow whose head is drawn on the screen: matplotlib's own is bent by unequal axes."""

    def __init__(self, ends: Matrix, color: str, **style: Any) -> None:
        look: Look = {"arrowstyle": "-|>", "mutation_scale": 16, "linewidth": 2.2, "zorder": 4}
        super().__init__((0, 0), (0, 0), color=color, shrinkA=0, shrinkB=0, **look | style)
        self.ends = ends

    def do_3d_projection(self) -> float:
        """Place the ends on the screen, and return the depth, as a 3D panel asks of its patches."""
        panel: Any = self.axes
        x, y, depth = proj_transform(*self.ends.T, panel.get_proj())
        self.set_positions((x[0], y[0]), (x[1], y[1]))
        return float(min(depth))


def _thinned(length: int) -> Any:
    """Return the steps to draw: all the early ones, where things happen, then an even sample."""
    early = np.arange(min(length, MOST_POINTS // 2))
    return np.union1d(early, np.linspace(0, length - 1, MOST_POINTS // 2).astype(int))


def _drawable(values: Any) -> Any:
    """Bound a diverging run, whose last values would overflow when scaled to pixels."""
    return np.clip(values, -1e100, 1e100)
