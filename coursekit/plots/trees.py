"""Views of a fitted tree: its diagram, and the boxes into which it cuts the plane."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from coursekit.plots.style import CLASSES, DATA, GUIDE, MARKERS, MODEL, PATH

if TYPE_CHECKING:
    from coursekit.trees.tree import Tree

LABELLED = 3  # Below this depth there is no room for words.
DEEPEST = 8  # Below this depth even dots run together.


def blank(ax: Axes, depth: int) -> None:
    """Prepare a panel for the `diagram` of trees up to this depth."""
    ax.set(xlim=(0, 1), ylim=(min(depth, DEEPEST) + 0.3, -0.4), xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def diagram(
    ax: Axes,
    tree: "Tree",
    names: Sequence[str] = (),
    follow: ArrayLike | None = None,
    decimals: int | None = None,
) -> list[Artist]:
    """Draw a tree from the root down. A sample that answers "yes" goes left.

    `names` are those of the features. A leaf shows its score, or its likeliest class. The way taken
    by the sample `follow` is marked. Levels that are too crowded become dots, then are left out.
    Scores have two `decimals`, or more if they lie close together.
    """
    if ax.get_autoscaley_on():
        blank(ax, tree.depth)
    names, is_leaf = list(names), tree.is_leaf
    if names and len(names) <= tree.nodes["feature"].max():
        raise ValueError(f"The tree asks about more than these {len(names)} features. Name all.")
    places, parents = _layout(tree)
    links = [(*places[parents[k]], *places[k], np.nan, np.nan) for k in parents]
    artists: list[Artist] = [*ax.plot(*np.reshape(links, (-1, 2)).T, color=GUIDE, linewidth=1.4)]
    reached = -1 if follow is None else int(tree.leaf_of(np.reshape(follow, (1, -1)))[0])
    if reached in places:
        way = [reached]
        while way[-1] in parents:
            way.append(parents[way[-1]])
        artists += ax.plot(*np.transpose([places[k] for k in way]), color=PATH, linewidth=3)
    for k, place in places.items():
        if not is_leaf[k] and place[1] < LABELLED:
            j = tree.nodes[k]["feature"]
            threshold = _threshold(tree.nodes[k], np.nan if follow is None else np.ravel(follow)[j])
            question = f"{names[j] if names else f'column {j}'} < {threshold}"
            text = question.replace(" <", "\n<") if place[1] == LABELLED - 1 else question
            artists.append(_label(ax, place, text, GUIDE))
    leaves = {k: place for k, place in places.items() if is_leaf[k]}
    decimals = _decimals(tree.scores[is_leaf]) if decimals is None else decimals
    return artists + _leaves(ax, tree, leaves, reached, decimals)


def partition(ax: Axes, tree: "Tree") -> PolyCollection:
    """Draw the leaves of a tree on two features as boxes, within the panel's present limits.

    A box is tinted by its likeliest class, or more deeply the higher its score.
    """
    if tree.nodes["feature"].max() > 1:
        raise ValueError("A partition can be drawn only for a tree grown on two features.")
    leaves, boxes = zip(*_boxes(tree, np.array([ax.get_xlim(), ax.get_ylim()])))
    corners = [[(a, c), (b, c), (b, d), (a, d)] for (a, b), (c, d) in boxes]
    scores = tree.scores[list(leaves)]
    if scores.shape[1] > 1:
        tints = [to_rgba(_look(c)["color"], 0.16) for c in scores.argmax(axis=1)]
    else:
        depths = (scores[:, 0] - scores.min()) / (np.ptp(scores) or 1)
        tints = [to_rgba(MODEL, 0.05 + 0.5 * depth) for depth in depths]
    drawing = PolyCollection(corners, facecolors=tints, edgecolors=DATA, linewidths=0.7, zorder=0)
    ax.add_collection(drawing, autolim=False)
    return drawing


def _threshold(node: Any, x: float) -> str:
    """Write a threshold so that it sends the node's training rows, and x, where the tree does."""
    exact = float(node["threshold"])
    slack = (exact - float(node["below"])) / 1000  # A sliver of the gap between the two sides.
    for digits in range(5, 17):
        short = float(text := f"{exact:.{digits}g}")
        if abs(short - exact) <= slack and (x < short) == (x < exact):
            return text
    return repr(exact)


def _decimals(scores: np.ndarray) -> int:
    """Return the decimals that show three digits of the scores' spread, or of a lone score."""
    spread = np.ptp(scores) or np.abs(scores).max() or 1
    return max(2, 2 - int(np.floor(np.log10(spread))))


def _layout(tree: "Tree") -> tuple[dict[int, tuple[float, int]], dict[int, int]]:
    """Return each node's (x, depth) and parent. A node stays put when others are pruned."""
    places, parents = {0: (0.5, 0)}, {}
    waiting = [0]
    while waiting:
        k = waiting.pop()
        (x, depth), left = places[k], int(tree.nodes[k]["left"])
        if left != k and depth < DEEPEST:
            for child, side in [(left, -1), (left + 1, 1)]:
                places[child], parents[child] = (x + side * 0.5 ** (depth + 2), depth + 1), k
                waiting.append(child)
    return places, parents


def _leaves(
    ax: Axes, tree: "Tree", places: dict[int, tuple[float, int]], reached: int, decimals: int
) -> list[Artist]:
    artists: list[Artist] = []
    dots: dict[int, list[tuple[float, int]]] = {}
    for k, place in places.items():
        if tree.scores.shape[1] == 1 and place[1] <= LABELLED:
            text = f"{tree.scores[k, 0]:z.{decimals}f}".replace("-", "−")
            artists.append(_label(ax, place, text, PATH if k == reached else MODEL))
        else:
            dots.setdefault(int(tree.scores[k].argmax()), []).append(place)
    size = 12 if tree.depth <= LABELLED else 7 if tree.depth <= 5 else 4.5
    for c, points in dots.items():
        artists += ax.plot(*np.transpose(points), linestyle="", markersize=size, **_look(c))
    return artists


def _look(c: int) -> dict[str, Any]:
    """Return a class's colour and marker. Beyond three classes the pairs are mixed."""
    n = len(CLASSES)
    return {"color": CLASSES[c % n], "marker": MARKERS[(c + c // n) % n]}


def _label(ax: Axes, place: tuple[float, int], text: str, edge: str) -> Artist:
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": edge, "linewidth": 1.4}
    return ax.text(*place, text, ha="center", va="center", fontsize=11, bbox=box, in_layout=False)


def _boxes(tree: "Tree", limits: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each leaf with its box, which has a row (low, high) for each feature."""
    waiting = [(0, limits)]
    while waiting:
        k, box = waiting.pop()
        left, j, threshold = (tree.nodes[k][name] for name in ("left", "feature", "threshold"))
        if left == k:
            yield k, box
        else:
            below, above = box.copy(), box.copy()
            below[j, 1] = above[j, 0] = np.clip(threshold, *box[j])
            waiting += [(left, below), (left + 1, above)]
