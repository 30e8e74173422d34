"""Views for choosing a model: paths of weights, error curves, folds and grids."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from coursekit.plots.style import GUIDE, MODEL, PATH, THEORY


def errors(
    ax: Axes, x: ArrayLike, train: ArrayLike, validation: ArrayLike, **style: Any
) -> list[Line2D]:
    """Draw the training and the validation error against a hyperparameter."""
    lines = ax.plot(x, train, color=MODEL, label="training", **style)
    return lines + ax.plot(x, validation, color=PATH, label="validation", **style)


def cursor(ax: Axes, x: float, heights: ArrayLike, color: str = THEORY) -> list[Line2D]:
    """Mark a slider's position with a vertical line, and a dot where it meets each curve."""
    line = ax.axvline(x, color=GUIDE, linewidth=1.5, zorder=1)
    dots = ax.plot(np.full(np.size(heights), x), heights, "o", color=color, markersize=5, zorder=5)
    return [line, *dots]


def penalty_axes(
    weights: Axes, curves: Axes, lams: ArrayLike, largest_slope: float, errors: tuple[float, float]
) -> None:
    """Fix two panels over the same λ: one for slopes of any size and sign, and one for errors."""
    low, high = np.min(lams), np.max(lams)
    for ax in (weights, curves):
        ticks = 10.0 ** np.arange(np.ceil(np.log10(low)), np.log10(high), 4)
        ax.set(xscale="log", xticks=ticks, xlim=(low / 3, high * 3), xlabel="λ")
    sizes = 10.0 ** np.arange(0, np.log10(largest_slope), 2)
    weights.set_yscale("symlog", linthresh=1)
    weights.set(ylabel="slopes", yticks=[*-sizes, 0, *sizes], ylim=(-largest_slope, largest_slope))
    curves.set(ylabel="mean squared error", yscale="log", ylim=errors)


def named_paths(
    ax: Axes, lams: ArrayLike, slopes: ArrayLike, colors: Mapping[str, str]
) -> list[Artist]:
    """Draw a column of `slopes` for each name in `colors`, and write it beside the first row."""
    lams, slopes, names = np.asarray(lams), np.asarray(slopes), list(colors)
    artists: list[Artist] = []
    order = np.argsort(slopes[0])
    room = 0.062 * np.ptp(slopes) * np.arange(len(names))
    # Push crowded names apart, once upwards and once downwards, and take the mean.
    spare = slopes[0, order] - room
    heights = (np.maximum.accumulate(spare) + np.minimum.accumulate(spare[::-1])[::-1]) / 2 + room
    for j, height in zip(order, heights):
        look: dict[str, Any] = {"arrowstyle": "-", "color": GUIDE, "relpos": (1, 0.5)}
        text: dict[str, Any] = {"ha": "right", "va": "center", "color": colors[names[j]]}
        end, place = (lams[0], slopes[0, j]), (lams[0] / 2, height)
        artists += ax.plot(lams, slopes[:, j], color=colors[names[j]], linewidth=1.8)
        artists.append(ax.annotate(names[j], end, place, arrowprops=look, **text))
    return artists


def fold_chart(ax: Axes, folds: Sequence[ArrayLike]) -> list[Line2D]:
    """Draw a line of marks for each run: the rows that it trains on, and those held out."""
    N = sum(np.size(rows) for rows in folds)
    held_out = np.array([np.isin(np.arange(N), rows) for rows in folds])
    lines = []
    for chosen, color, marker, label in [
        (~held_out, MODEL, "o", "training"),
        (held_out, PATH, "s", "validation"),
    ]:
        run, row = np.nonzero(chosen)
        lines += ax.plot(row + 1, run + 1, marker, color=color, markersize=8, label=label)
    ax.set(xlabel="sample i", ylabel="run", ylim=(len(folds) + 0.6, 0.4))
    ax.set(xticks=[1, *range(5, N + 1, 5)], yticks=range(1, len(folds) + 1))
    return lines


def grid_scores(ax: Axes, xs: ArrayLike, ys: ArrayLike, scores: ArrayLike) -> list[Artist]:
    """Write a small grid of scores as a table, with the lowest picked out."""
    columns, across = np.unique(xs, return_inverse=True)
    rows, up = np.unique(ys, return_inverse=True)
    scores = np.asarray(scores)
    texts = [f"{score:.4f}" if np.isfinite(score) else "unstable" for score in scores]
    cells = list(zip(across + 1, up + 1, texts, scores == np.nanmin(scores)))
    cells += [(i + 1, 0, f"α = {x:.2g}", False) for i, x in enumerate(columns)]
    cells += [(0, j + 1, f"λ = {y:.2g}", False) for j, y in enumerate(rows)]
    ax.set(xlim=(-0.6, len(columns) + 0.5), ylim=(-0.5, len(rows) + 0.5))
    ax.set_axis_off()
    plain: dict[str, Any] = {"ha": "center", "va": "center"}
    best = plain | {"color": PATH, "weight": "bold"}
    return [ax.text(i, j, text, **(best if wins else plain)) for i, j, text, wins in cells]
