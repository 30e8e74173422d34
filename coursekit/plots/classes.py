"""Views of a classifier: labelled points, its boundary and regions, and its confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.contour import QuadContourSet
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from coursekit._checks.arrays import Matrix
from coursekit.plots.style import CLASSES, MARKERS, THEORY
from coursekit.plots.views import Range, data


def points(
    ax: Axes, X: ArrayLike, y: ArrayLike, names: Sequence[str] = (), **style: Any
) -> list[Line2D]:
    """Draw rows of two features, in the colour and marker of their class: 0, 1 or 2."""
    X, y = np.asarray(X), np.asarray(y)
    if not np.isin(y, range(len(CLASSES))).all():
        raise ValueError("Classes must be numbered 0, 1 and 2. Use pd.factorize(labels)[0].")
    look: dict[str, Any] = ({"markersize": 5, "alpha": 0.65} if len(y) > 60 else {}) | style
    drawn = []
    for k in np.unique(y).astype(int):
        own = {"marker": MARKERS[k], "label": names[k] if len(names) else None}
        drawn += data(ax, X[y == k, 0], X[y == k, 1], CLASSES[k], **own | look)
    return drawn


def plane(xlim: Range, ylim: Range, n: int = 80) -> Matrix:
    """Return the points of an n × n grid, one a row, at which to evaluate a classifier."""
    x1, x2 = np.meshgrid(np.linspace(*xlim, n), np.linspace(*ylim, n))
    return np.column_stack([x1.ravel(), x2.ravel()])


def boundary(
    ax: Axes, grid: Matrix, scores: ArrayLike, level: float = 0.0, label: str = "", **style: Any
) -> list[Artist]:
    """Draw the curve on which the `scores` of a `plane` equal `level`."""
    look: dict[str, Any] = {"color": THEORY, "linewidth": 1.8, "linestyle": "-"} | style
    plural: dict[str, Any] = {f"{name}s": value for name, value in look.items()}
    curve = ax.contour(*_squares(grid, scores), [level], zorder=3, **plural)
    return [curve, *ax.plot([], [], label=label, **look)]  # A legend cannot list a contour.


def lines(ax: Axes, weights: ArrayLike, **style: Any) -> list[Line2D]:
    """Draw the line w0 + w1 x1 + w2 x2 = 0 for each row of `weights`. Set the limits first."""
    w = np.atleast_2d(np.asarray(weights, dtype=float))
    w = w[w[:, 1:].any(axis=1)]  # With no slopes there is no line.
    w = w / np.hypot(w[:, 1:2], w[:, 2:])
    foot = -w[:, :1] * w[:, 1:]
    reach = np.abs([*ax.get_xlim(), *ax.get_ylim()]).sum() * w[:, [2, 1]] * [1, -1]
    ends = np.stack([foot - reach, foot + reach, foot * np.nan], axis=1).reshape(-1, 2)
    look: dict[str, Any] = {
        "color": THEORY,
        "linewidth": 1.8,
        "scalex": False,
        "scaley": False,
    } | style
    return ax.plot(*ends.T, **look)


def regions(ax: Axes, grid: Matrix, scores: ArrayLike) -> list[QuadContourSet]:
    """Tint a `plane` by the predicted class.

    `scores` has a column for each class, of which the highest wins, or is one score a point that
    is positive for class 1.
    """
    scores = np.asarray(scores, dtype=float)
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    tints = []
    for k in range(scores.shape[1]):
        lead = scores[:, k] - np.delete(scores, k, axis=1).max(axis=1)
        look: dict[str, Any] = {"colors": [CLASSES[k]], "alpha": 0.12, "zorder": 0}
        tints.append(ax.contourf(*_squares(grid, lead), [0, np.inf], **look))
    return tints


def confusion_axes(ax: Axes, names: Sequence[str]) -> None:
    """Label a panel for `confusion`, with the true class in rows and the prediction in columns."""
    ticks, end = range(len(names)), len(names) - 0.5
    ax.set(xlim=(-0.5, end), ylim=(end, -0.5), xlabel="predicted", ylabel="true")
    ax.set_xticks(ticks, names)
    ax.set_yticks(ticks, names, rotation=90, va="center")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    for row, column in np.ndindex(len(names), len(names)):
        x, y = column + np.array([-0.48, 0.48, 0.48, -0.48]), row + np.repeat([-0.48, 0.48], 2)
        ax.fill(x, y, color=CLASSES[row], alpha=0.3 if row == column else 0.08, linewidth=0)


def confusion(ax: Axes, counts: ArrayLike) -> list[Artist]:
    """Write the counts of a confusion matrix on a panel prepared by `confusion_axes`."""
    return [
        ax.text(column, row, str(count), ha="center", va="center", fontsize=20)
        for (row, column), count in np.ndenumerate(np.asarray(counts))
    ]


def _squares(grid: Matrix, values: ArrayLike) -> tuple[Matrix, Matrix, Matrix]:
    n = round(len(grid) ** 0.5)
    return grid[:, 0].reshape(n, n), grid[:, 1].reshape(n, n), np.reshape(values, (n, n))
