"""The gain of a split, and the exact search that tries every threshold."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit._checks.arrays import Matrix, Vector, as_vector
from coursekit.trees.growing import Level, Rules, add_leaf_scores, make_leaf, most_nodes, partition
from coursekit.trees.kernels import frozen, kernel
from coursekit.trees.tree import NODE, Tree

# A later split must beat an earlier one by more than rounding, so ties go to the first feature.
CLEARLY = 1 + 1e-11


@kernel
def gain(G_L: float, H_L: float, G_R: float, H_R: float, lam: float) -> float:
    """Return ½[G_L²/(H_L + λ) + G_R²/(H_R + λ) − G²/(H + λ)], the gain before γ is taken off.

    The three terms can be large and nearly cancel, so they are rearranged around the difference
    between the two children. With λ = 0, children with equal scores then gain exactly 0.

    >>> gain(10.5, 3.0, -10.5, 3.0, 1.0)
    27.5625
    """
    a, b, G = H_L + lam, H_R + lam, G_L + G_R
    contrast = (G_L * b - G_R * a) ** 2
    return 0.5 * (contrast * (a + H_R) - lam * G**2 * a * b) / (a * b * (a + b) * (a + H_R))


@kernel
def between(low: float, high: float) -> float:
    """Return the midpoint, or `high` if no float lies between, so that low < threshold ≤ high."""
    middle = low / 2 + high / 2
    return middle if low < middle <= high else high


def gain_curve(x: ArrayLike, g: ArrayLike, h: ArrayLike, lam: float = 0.0) -> tuple[Vector, Vector]:
    """Return every threshold on one feature, and its gain before γ is taken off.

    >>> gain_curve([1, 2, 3], g=[1, 1, -2], h=[1, 1, 1])
    (array([1.5, 2.5]), array([0.75, 3.  ]))
    """
    x, g, h = as_vector(x, "x"), as_vector(g, "g"), as_vector(h, "h")
    if not len(x) == len(g) == len(h) or h.min() <= 0 or not lam >= 0:
        raise ValueError("Give one x, one g and one positive h for each sample, and lam ≥ 0.")
    values, group = np.unique(x, return_inverse=True)
    G, H = np.bincount(group, g).cumsum(), np.bincount(group, h).cumsum()
    thresholds = values[:-1] / 2 + values[1:] / 2
    gains = gain.py_func(G[:-1], H[:-1], G[-1] - G[:-1], H[-1] - H[:-1], lam)
    return np.where(thresholds > values[:-1], thresholds, values[1:]), gains


@kernel
def sweep(
    rows: NDArray, x: Vector, g: Vector, h: Vector, G: float, H: float, lam: float, least: float
) -> tuple[float, float]:
    """Return the best gain and threshold for a node whose `rows` are sorted by the feature x."""
    best, threshold = -1.0, np.inf
    G_L = H_L = 0.0
    for k in range(len(rows) - 1):
        i, following = rows[k], rows[k + 1]
        G_L += g[i]
        H_L += h[i]
        candidate = gain(G_L, H_L, G - G_L, H - H_L, lam)
        if candidate > best * CLEARLY and x[i] < x[following] and min(H_L, H - H_L) >= least:
            best, threshold = candidate, between(x[i], x[following])
    return best, threshold


@kernel
def sweep_classes(
    rows: NDArray, x: Vector, g: Matrix, h: Vector, G: Vector, H: float, lam: float, least: float
) -> tuple[float, float]:
    """Do the same with one row of g for each class, adding up their gains."""
    best, threshold = -1.0, np.inf
    G_L, H_L = np.zeros(len(G)), 0.0
    for k in range(len(rows) - 1):
        i, following = rows[k], rows[k + 1]
        H_L += h[i]
        candidate = 0.0
        for c in range(len(G)):
            G_L[c] += g[c, i]
            candidate += gain(G_L[c], H_L, G[c] - G_L[c], H - H_L, lam)
        if candidate > best * CLEARLY and x[i] < x[following] and min(H_L, H - H_L) >= least:
            best, threshold = candidate, between(x[i], x[following])
    return best, threshold


class Sorted(NamedTuple):
    """The features, one to a row, and for each the order that sorts the samples by it."""

    columns: Matrix
    order: NDArray[np.uint32]


def sort_features(X: Matrix) -> Sorted:
    """Sort by every feature once. Splitting keeps the order, so no node has to sort again."""
    columns = frozen(X.T)
    order = np.empty(columns.shape, np.uint32)
    for j, x in enumerate(columns):
        order[j] = np.argsort(x)
        ordered = x[order[j]]
        if (ordered[1:] == ordered[:-1]).any():  # The quick sort orders ties by machine.
            order[j] = np.argsort(x, kind="stable")
    return Sorted(columns, order)


class ExactSearch:
    """The search. Node k owns `order[j, start:stop]`, where `spans[k]` holds the two.

    `g` has one row, or one for each class. `chosen` masks the samples to use. If `labels` are
    given, a node is split until they agree, even for no gain. With `per_split`, each node tries
    that many features, drawn by `rng`, and more only if none of those can split it.
    """

    def __init__(
        self,
        data: Sorted,
        g: Matrix,
        h: Vector,
        rules: Rules,
        chosen: NDArray[np.bool_] | None = None,
        labels: Vector | None = None,
        per_split: tuple[int, np.random.Generator] | None = None,
    ) -> None:
        self.columns, self.g, self.h, self.rules = data.columns, g, h, rules
        self.sorted, self.chosen, self.features = data.order, chosen, np.arange(len(data.order))
        self.labels, self.per_split = frozen([] if labels is None else labels), per_split
        n_rows = len(h) if chosen is None else np.count_nonzero(chosen)
        size = most_nodes(int(n_rows), rules.max_depth)
        self.nodes, self.G = np.empty(size, NODE), np.empty((size, len(g)))
        self.spans = np.empty((size, 2), np.int32)
        self.spare = np.empty(n_rows, np.uint32)

    def root(self) -> Level:
        self.order = (
            self.sorted.copy() if self.chosen is None else _select(self.sorted, self.chosen)
        )
        self.spans[0] = 0, self.order.shape[1]
        _open(self.nodes, self.G, self.spans, 0, self.order[self.features[0]], self.g, self.h)
        return Level(0, 0, 1)

    def split(self, level: Level, size: int) -> int:
        features, enough = self.features[None], len(self.features)
        if self.per_split:
            enough, rng = self.per_split
            features = rng.permuted(features.repeat(level.last - level.first, axis=0), axis=1)
        state = self.nodes, self.G, self.spans, self.order, self.columns, self.g, self.h
        limits = self.labels, enough, self.rules.lam, self.rules.min_child_weight
        return _split(*state, level.first, level.last, size, features, *limits)

    def divide(self, level: Level, children: Level) -> list[Level]:
        state = self.nodes, self.G, self.spans, self.order, self.columns, self.g, self.h
        # Leaves need to know their rows, but not in the order of every feature.
        features = self.features[:1] if children.depth == self.rules.max_depth else self.features
        _divide(*state, level.first, level.last, features, self.spare)
        return [children]

    def add_scores(self, tree: Tree, kept: NDArray, total: Vector) -> None:
        """Add the finished tree's scores to `total`, at the rows that it was grown on."""
        rows = self.order[self.features[0]]
        add_leaf_scores(tree.nodes, tree.scores, kept, self.spans, rows, total)


@kernel
def _select(order: NDArray, chosen: NDArray) -> NDArray:
    """Return `order` with only the chosen rows."""
    count = np.count_nonzero(chosen)
    selected, place = np.empty(len(order) * count + 1, np.uint32), 0
    for i in order.ravel():
        selected[place] = i
        place += chosen[i]
    return selected[:-1].reshape(len(order), count)


@kernel
def _open(
    nodes: NDArray, G: Matrix, spans: NDArray, k: int, order: NDArray, g: Matrix, h: Vector
) -> None:
    """Start node k as a leaf, with the sums over its rows."""
    make_leaf(nodes, k)
    for c in range(len(g)):
        G_c = H = 0.0
        for place in range(spans[k, 0], spans[k, 1]):
            G_c += g[c, order[place]]
            H += h[order[place]]
        G[k, c], nodes[k].H = G_c, H


@kernel
def _is_pure(labels: Vector, rows: NDArray) -> bool:
    for i in rows:  # noqa: SIM110, as numba compiles no generator expressions
        if labels[i] != labels[rows[0]]:
            return False
    return True


@kernel
def _split(
    nodes: NDArray,
    G: Matrix,
    spans: NDArray,
    order: NDArray,
    columns: Matrix,
    g: Matrix,
    h: Vector,
    first: int,
    last: int,
    size: int,
    features: NDArray,
    labels: Vector,
    enough: int,
    lam: float,
    least: float,
) -> int:
    for k in range(first, last):
        node, start, stop = nodes[k], spans[k, 0], spans[k, 1]
        if stop - start < 2 or (
            len(labels) and _is_pure(labels, order[features[0, 0], start:stop])
        ):
            continue
        best = -1.0 if len(labels) else 0.0
        for tried, j in enumerate(features[(k - first) % len(features)]):
            if tried >= enough and node.left != k:
                break
            rows, x = order[j, start:stop], columns[j]
            if len(g) == 1:
                found, threshold = sweep(rows, x, g[0], h, G[k, 0], node.H, lam, least)
            else:
                found, threshold = sweep_classes(rows, x, g, h, G[k], node.H, lam, least)
            if found > best * CLEARLY and threshold < np.inf:
                best = found
                node.left, node.feature, node.threshold, node.gain = size, j, threshold, found
        if node.left != k:
            size += 2
    return size


@kernel
def _divide(
    nodes: NDArray,
    G: Matrix,
    spans: NDArray,
    order: NDArray,
    columns: Matrix,
    g: Matrix,
    h: Vector,
    first: int,
    last: int,
    features: NDArray,
    spare: NDArray,
) -> None:
    for k in range(first, last):
        node, left = nodes[k], np.intp(nodes[k].left)
        if left != k:
            start, stop = np.intp(spans[k, 0]), np.intp(spans[k, 1])
            x, middle = columns[node.feature], start
            for j in features:
                middle = start + partition(order[j], start, stop, x, node.threshold, spare)
            spans[left, 0], spans[left, 1] = start, middle
            spans[left + 1, 0], spans[left + 1, 1] = middle, stop
            for child in range(left, left + 2):
                _open(nodes, G, spans, child, order[features[0]], g, h)
