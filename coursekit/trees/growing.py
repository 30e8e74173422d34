"""Growing a tree by the exact greedy search, and pruning it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix, Vector
from coursekit.trees._fast.compiling import compilable, frozen, kernel
from coursekit.trees._fast.sorting import partition
from coursekit.trees.splitting import CLEARLY, sweep, sweep_classes
from coursekit.trees.tree import NODE, Tree

NO_LIMIT = 2**31  # A depth that no tree reaches.


class Rules(NamedTuple):
    """What limits a tree. `least` is the least H of a leaf, and by default nothing is pruned."""

    max_depth: int = NO_LIMIT
    least: float = 1.0
    lam: float = 0.0
    gamma: float = -np.inf
    eta: float = 1.0


class Samples(NamedTuple):
    """What a tree is grown on. `order[j]` lists the samples to use, sorted by `columns[j]`.

    `g` has one row, or one for each class. A booster has no `labels`, and needs a positive gain.
    With `labels`, a node is split until they agree, even for no gain.
    """

    columns: Matrix
    order: NDArray[np.uint32]
    g: Matrix
    h: Vector
    labels: Vector = np.empty(0)


def grow(samples: Samples, rules: Rules, features: NDArray, enough: int) -> Tree:
    """Grow a tree and prune it.

    Node k tries the features in row k of `features`, or in its only row. After `enough` of them it
    goes on only if none could split it.
    """
    columns, order, g, h, labels = samples
    d, N = columns.shape
    fitting = len(order) == d and g.shape[1] == len(h) == N and len(labels) in (0, N)
    if not fitting or order.max() >= N or features.max() >= d or features.min() < 0:
        raise ValueError(f"Give one g, one h and one label for each of the {N} samples.")
    nodes = np.zeros(most_nodes(order.shape[1], rules.max_depth), NODE)
    G = np.zeros((len(nodes), len(g)))
    samples = Samples(frozen(columns), order.copy(), frozen(g), frozen(h), frozen(labels))
    size = _grow(nodes, G, samples, rules, frozen(features, np.uint32), enough)
    return finish(nodes[:size], G, rules, d)[0]


def most_nodes(N: int, max_depth: int) -> int:
    """Return the largest size of a tree on N samples that has no empty leaf."""
    return 2 * min(N, 2 ** min(max_depth, 62)) - 1


@kernel
def _grow(
    nodes: NDArray, G: Matrix, samples: Samples, rules: Rules, features: NDArray, enough: int
) -> int:
    """Take each node in turn, and append its children if it splits. Return the number of nodes."""
    columns, order, g, h, labels = samples
    spare = np.empty_like(order[0])
    spans = [(0, len(spare), 0)]  # Node k owns order[:, start:stop], and lies at this depth.
    k = 0
    while k < len(spans):
        node, (start, stop, depth) = nodes[k], spans[k]
        make_leaf(nodes, k)
        node.depth, pure = depth, len(labels) > 0
        for i in order[0, start:stop]:
            node.H += h[i]
            for c in range(len(g)):
                G[k, c] += g[c, i]
            pure = pure and labels[i] == labels[order[0, start]]
        candidates = features[k % len(features)]
        may_split = depth < rules.max_depth and not pure
        if may_split and choose_split(node, G[k], samples, spans[k], rules, candidates, enough):
            x, middle = columns[node.feature], start
            for j in range(len(order)):  # Each half stays sorted, so no node has to sort again.
                middle = start + partition(order[j, start:stop], x, node.threshold, spare)
            node.left, node.below = len(spans), x[order[node.feature, middle - 1]]
            spans += [(start, middle, depth + 1), (middle, stop, depth + 1)]
        k += 1
    return k


@compilable
def choose_split(
    node: Any, G: Vector, samples: Samples, span: Any, rules: Rules, features: NDArray, enough: int
) -> bool:
    """Give the node the best question on these features. Say whether there is one."""
    columns, order, g, h, labels = samples
    best, found = -1.0 if len(labels) else 0.0, False
    for tried, j in enumerate(features):
        if found and tried >= enough:
            break
        rows, x = order[j, span[0] : span[1]], columns[j]
        if len(g) == 1:
            gain, threshold = sweep(rows, x, g[0], h, G[0], node.H, rules.lam, rules.least)
        else:
            gain, threshold = sweep_classes(rows, x, g, h, G, node.H, rules.lam, rules.least)
        if gain > best * CLEARLY and threshold < np.inf:
            best, found = gain, True
            node.feature, node.threshold, node.gain = j, threshold, gain
    return found


@compilable
def make_leaf(nodes: NDArray, k: int) -> None:
    """Make node k a leaf."""
    node = nodes[k]
    node.left, node.feature, node.threshold, node.gain = k, 0, np.nan, 0.0


@kernel
def _prune(nodes: NDArray, gamma: float) -> NDArray[np.bool_]:
    """From the bottom up, undo each split into two leaves that gains no more than γ."""
    kept = np.ones(len(nodes), np.bool_)
    for k in range(len(nodes) - 1, -1, -1):
        left = np.intp(nodes[k].left)
        two_leaves = left != k and nodes[left].left == left and nodes[left + 1].left == left + 1
        if two_leaves and nodes[k].gain <= gamma:
            make_leaf(nodes, k)
            kept[left] = kept[left + 1] = False
    return kept


def finish(nodes: NDArray, G: Matrix, rules: Rules, d: int) -> tuple[Tree, NDArray]:
    """Prune, and give each node the score −ηG/(H + λ). Also return the numbers of those kept."""
    kept = _prune(nodes, rules.gamma).nonzero()[0]
    nodes = nodes.take(kept)
    nodes["left"] = kept.searchsorted(nodes["left"])  # Their numbers, now that the gaps are closed.
    scores = rules.eta * (0 - G.take(kept, 0)) / (nodes["H"][:, None] + rules.lam)
    return Tree(nodes, scores, d), kept
