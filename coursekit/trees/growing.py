"""The one grower behind lone, bagged and boosted trees."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix
from coursekit.trees.kernels import kernel
from coursekit.trees.tree import NODE, Tree


class Rules(NamedTuple):
    """What limits a tree. With `gamma=None` nothing is pruned, not even a split of no gain."""

    max_depth: int | None = None
    lam: float = 0.0
    gamma: float | None = None
    min_child_weight: float = 1.0
    learning_rate: float = 1.0


class Level(NamedTuple):
    """Nodes `first` to `last` − 1, which lie at one depth and are searched together."""

    depth: int
    first: int
    last: int
    histograms: Any = None


class Search(Protocol):
    """A way to find splits. It fills in `nodes`, and `G`, the sums of g in each node."""

    rules: Rules
    nodes: NDArray
    G: Matrix

    def root(self) -> Level:
        """Put all the rows into node 0."""

    def split(self, level: Level, size: int) -> int:
        """Give each node its best split, if any, appending children. Return the new size."""

    def divide(self, level: Level, children: Level) -> list[Level]:
        """Send the rows of each node to its children, and return these, ready to be searched."""


def grow(search: Search) -> tuple[Tree, NDArray]:
    """Grow a tree and prune it. Also return the number that each node had while growing."""
    rules = search.rules
    waiting, size = [search.root()], 1
    while waiting:
        level = waiting.pop()
        if level.depth != rules.max_depth:
            children = Level(level.depth + 1, size, search.split(level, size))
            if children.last > size:
                waiting += search.divide(level, children)
                size = children.last
    if rules.gamma is not None:
        prune(search.nodes, size, rules.gamma)
    kept, depth = renumber(search.nodes, size)
    nodes = search.nodes[: len(kept)].view(np.uint8).copy().view(NODE)  # Bytes copy faster.
    scores = leaf_scores(nodes, search.G, kept, rules.lam, rules.learning_rate)
    return Tree(nodes, scores, depth), kept


def most_nodes(n_rows: int, max_depth: int | None) -> int:
    """Return the largest size of a tree that has no empty leaf."""
    leaves = n_rows if max_depth is None else min(n_rows, 2 ** min(max_depth, 62))
    return 2 * leaves - 1


@kernel
def make_leaf(nodes: NDArray, k: int) -> None:
    """Make node k a leaf."""
    node = nodes[k]
    node.left, node.feature, node.threshold, node.gain = k, 0, np.inf, 0.0


@kernel
def prune(nodes: NDArray, size: int, gamma: float) -> None:
    """From the bottom up, undo each split into two leaves that does not gain more than γ."""
    for k in range(size - 1, -1, -1):
        left = np.intp(nodes[k].left)
        if left != k and nodes[k].gain <= gamma:
            both_leaves = nodes[left].left == left and nodes[left + 1].left == left + 1
            if both_leaves:
                make_leaf(nodes, k)


@kernel
def renumber(nodes: NDArray, size: int) -> tuple[NDArray, int]:
    """Close the gaps that pruning left. Return the old numbers of the nodes, and the depth."""
    parent, depths = np.full(size, -1, np.int32), np.zeros(size, np.int32)
    kept, count, depth = np.empty(size, np.int32), 0, 0
    for k in range(size):
        if k == 0 or parent[k] >= 0:
            left = np.intp(nodes[k].left)
            nodes[count], kept[count], depth = nodes[k], k, max(depth, depths[k])
            nodes[count].left = count
            if k % 2 == 1:  # Children come in pairs after the root, so the odd ones are left.
                nodes[parent[k]].left = count
            if left != k:
                parent[left] = parent[left + 1] = count
                depths[left] = depths[left + 1] = depths[k] + 1
            count += 1
    return kept[:count], depth


@kernel
def leaf_scores(nodes: NDArray, G: Matrix, kept: NDArray, lam: float, eta: float) -> Matrix:
    """Return η times the best score, −G/(H + λ), of each node."""
    scores = np.empty((len(kept), G.shape[1]))
    for k in range(len(kept)):
        for c in range(G.shape[1]):
            scores[k, c] = eta * (0.0 - G[kept[k], c]) / (nodes[k].H + lam)
    return scores


@kernel
def add_leaf_scores(
    nodes: NDArray, scores: Matrix, kept: NDArray, spans: NDArray, rows: NDArray, total: NDArray
) -> None:
    """Add each leaf's score to `total` at its training rows, which the search has gathered."""
    for k in range(len(nodes)):
        if nodes[k].left == k:
            score = scores[k, 0]
            for i in rows[spans[kept[k], 0] : spans[kept[k], 1]]:
                total[i] += score


@kernel
def partition(
    rows: NDArray, start: int, stop: int, x: NDArray, threshold: float, spare: NDArray
) -> int:
    """Put the rows with x < threshold first in rows[start:stop], keeping order. Count them."""
    mine, one = rows[start:stop], np.uintp(1)
    n_left = n_right = np.uintp(0)
    for i in mine:
        # Writing to both sides and advancing one is quicker than a branch that cannot be guessed.
        mine[n_left] = spare[n_right] = i
        goes_left = np.uintp(x[i] < threshold)
        n_left += goes_left
        n_right += one - goes_left
    for k in range(n_right):
        mine[n_left + np.uintp(k)] = spare[k]
    return int(np.intp(n_left))
