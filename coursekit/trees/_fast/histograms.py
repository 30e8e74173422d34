"""The histogram search: sum g and h in each bin, then sweep the bins instead of the samples.

A node's histogram holds running sums, in an array of shape (features, bins). The tree grows a level
at a time. Each thread keeps its own share of the rows from root to leaf, and their histograms are
added.
"""

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.threads import Team
from coursekit.trees._fast.binning import Bins, bin_features
from coursekit.trees._fast.compiling import add_pair, compilable, fetch, kernel
from coursekit.trees._fast.sorting import partition
from coursekit.trees.growing import Rules, finish, make_leaf, most_nodes
from coursekit.trees.splitting import CLEARLY, between, sweep_bins
from coursekit.trees.tree import NODE, Tree

SUMS = np.dtype([("G", "f8"), ("H", "f8")], align=True)
LEVEL_BYTES = 1_500_000  # A wider level is searched in parts, to bound the memory of deep trees.
AHEAD = 16  # Rows that lie far apart in memory are fetched this many, a multiple of 4, early.

# One thread's (rows, spans, spare). Node k owns rows[start:stop], where spans[k] holds the two.
Share = tuple[NDArray[np.uint32], NDArray[np.int32], NDArray[np.uint32]]


class Histograms:
    """Grows tree after tree on `n_rows` of the rows of X, with g and h that have been rounded."""

    def __init__(self, X: Matrix, max_bins: int, rules: Rules, team: Team, n_rows: int) -> None:
        self.bins, self.rules, self.team = bin_features(X, max_bins, team), rules, team
        size = most_nodes(n_rows, rules.max_depth)
        self.nodes, self.G = np.zeros(size, NODE), np.empty((size, 1))
        self.every_row = np.arange(len(X), dtype=np.uint32)
        self.rows, spare = np.empty((2, n_rows), np.uint32)
        self.shares = [
            (self.rows[part], np.empty((size, 2), np.int32), spare[part])
            for part in team.shares(n_rows)
        ]
        self.shape = X.shape[1], int(self.bins.counts.max())
        self.stores: dict[int | str, NDArray] = {}

    def grow(self, g: Vector, h: Vector, chosen: NDArray | None, features: NDArray) -> Tree:
        """Grow and prune a tree on the `chosen` rows, or on all, asking about these features."""
        nodes, bins, team, shares = self.nodes, self.bins, self.team, self.shares
        self.rows[:] = self.every_row if chosen is None else chosen.nonzero()[0]
        parts = self._room(0, team.size)
        team.map(lambda t: _open(shares[t], bins.by_row, g, h, parts[t]), range(team.size))
        _gather_root(nodes, self.G, parts)
        waiting, size = [(0, 0, parts[:1])], 1
        while waiting:
            depth, first, sums = waiting.pop()
            born, size = size, _split(nodes, self.G, first, size, sums, bins, features, self.rules)
            if size > born and depth + 1 < self.rules.max_depth:
                children = self._room(depth + 1, size - born)
                self._descend((first, first + len(sums)), sums, children, g, h)
                # All the levels above are waiting too, so deeper ones go in smaller parts.
                step = max(LEVEL_BYTES * 6 // max(depth + 1, 6) // sums.strides[0], 1)
                for k in range(0, len(children), step):
                    waiting.append((depth + 1, born + k, children[k : k + step]))
        self.latest, self.kept = finish(nodes[:size], self.G, self.rules, self.shape[0])
        return self.latest

    def _descend(self, level: tuple, parents: NDArray, sums: NDArray, g: Vector, h: Vector) -> None:
        """Send the rows of the nodes in range(*level) to their children, and fill in their sums."""
        n, others = len(sums), self._room("others", (self.team.size - 1) * len(sums))

        def divide(t: int) -> None:
            mine = others[(t - 1) * n : t * n] if t else sums
            _divide(self.nodes, level, self.shares[t], self.bins, g, h, mine)

        self.team.map(divide, range(self.team.size))
        _subtract(self.nodes, level[0], parents, others, sums)

    def _room(self, use: int | str, count: int) -> NDArray:
        """Return room for histograms. Fresh memory is slow to touch, so each use keeps its own."""
        if use not in self.stores or len(self.stores[use]) < count:
            self.stores[use] = np.empty((count, *self.shape), SUMS)
        return self.stores[use][:count]

    def add_latest(self, total: Vector) -> None:
        """Add the latest tree's scores to `total`, at the rows that it was grown on."""
        if total.shape != self.every_row.shape:
            raise ValueError(f"Give one score for each of the {len(self.every_row)} samples.")
        tree, last = self.latest, max(self.rules.max_depth - 1, 0)
        leaves = tree.nodes, tree.scores, self.kept, last, self.bins
        self.team.map(lambda share: _add_scores(*leaves, share, total), self.shares)


@compilable
def build_histogram(rows: NDArray, bins: NDArray, g: Vector, h: Vector, sums: NDArray) -> None:
    """Set sums[j, b] to (G, H) of the rows whose feature j falls in bin b or an earlier one."""
    (d, width), odd = sums.shape, len(rows) % 4
    _flat(sums)[:] = 0.0
    scattered = len(rows) > 0 and rows[-1] - rows[0] > 2 * len(rows)
    for i in rows[:odd]:
        for j in range(d):
            add_pair(sums, j * width + bins[i, j], g[i], h[i])
    for k in range(odd, len(rows), 4):  # The same, four rows at a time, which is a third quicker.
        p, q, r, s = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
        if scattered and k + AHEAD < len(rows):
            for later in range(k + AHEAD, k + AHEAD + 4):
                fetch(bins, rows[later] * d)
                fetch(g, rows[later])
                fetch(h, rows[later])
        g_p, h_p, g_q, h_q, g_r, h_r, g_s, h_s = g[p], h[p], g[q], h[q], g[r], h[r], g[s], h[s]
        for j in range(d):
            add_pair(sums, j * width + bins[p, j], g_p, h_p)
            add_pair(sums, j * width + bins[q, j], g_q, h_q)
            add_pair(sums, j * width + bins[r, j], g_r, h_r)
            add_pair(sums, j * width + bins[s, j], g_s, h_s)
    for j in range(d):
        G_L = H_L = 0.0
        for b in range(width):
            G_L += sums[j, b].G
            H_L += sums[j, b].H
            sums[j, b].G, sums[j, b].H = G_L, H_L


@compilable
def best_bin(gains: Vector, best: float) -> int:
    """Return the first bin with the highest gain, or −1 if that does not beat `best`."""
    # Positive floats are in the order of their bits, and numba compares integers many at a time.
    bits, highest = gains.view(np.int64), 0
    for b in range(len(gains)):
        highest = max(highest, bits[b])
    top = np.int64(highest).view(np.float64)
    if top > best * CLEARLY:
        for b in range(len(gains)):
            if gains[b] * CLEARLY >= top:
                return b
    return -1


@compilable
def _flat(sums: NDArray) -> Vector:
    return sums.ravel().view(np.float64)


@compilable
def _gather(total: Vector, parts: NDArray, first: int, step: int) -> None:
    """Add the other threads' histograms, parts[first::step], to the first thread's."""
    for k in range(first, len(parts), step):
        part = _flat(parts[k])
        for b in range(len(total)):
            total[b] += part[b]


@kernel
def _open(share: Share, by_row: NDArray, g: Vector, h: Vector, sums: NDArray) -> None:
    """Put all of one thread's rows into the root, and build their histogram."""
    rows, spans, _ = share
    spans[0, 0], spans[0, 1] = 0, len(rows)
    build_histogram(rows, by_row, g, h, sums)


@kernel
def _gather_root(nodes: NDArray, G: Matrix, parts: NDArray) -> None:
    _gather(_flat(parts[0]), parts, 1, 1)
    G[0, 0], nodes[0].H = parts[0, 0, -1].G, parts[0, 0, -1].H


@kernel
def _split(
    nodes: NDArray,
    G: Matrix,
    first: int,
    size: int,
    histograms: NDArray,
    bins: Bins,
    features: NDArray,
    rules: Rules,
) -> int:
    """Give each node from `first` on its best split, and append children. Return the new size."""
    gains = np.empty(histograms.shape[2])
    for k in range(first, first + len(histograms)):
        node, sums = nodes[k], histograms[k - first]
        make_leaf(nodes, k)
        if node.depth == rules.max_depth or 2 * rules.least > node.H:
            continue
        for j in features:
            n = bins.counts[j]
            sweep_bins(sums[j, :n], G[k, 0], node.H, rules.lam, rules.least, gains)
            b = best_bin(gains[:n], node.gain)
            if b >= 0:
                G_L, H_L, following = sums[j, b].G, sums[j, b].H, b + 1
                while sums[j, following].H == H_L:  # Skip the bins that are empty in this node.
                    following += 1
                node.left, node.feature, node.gain, node.below = size, j, gains[b], bins.high[j, b]
                node.threshold = between(node.below, bins.low[j, following])
                G[size, 0], G[size + 1, 0] = G_L, G[k, 0] - G_L
                nodes[size].H, nodes[size + 1].H = H_L, node.H - H_L
        if node.left != k:
            for child in range(size, size + 2):
                make_leaf(nodes, child)
                nodes[child].depth = node.depth + 1
            size += 2
    return size


@compilable
def _cut(bins: Bins, feature: int, threshold: float) -> int:
    """Return the first bin that goes to the right. In a leaf none does."""
    cut = 0
    while cut < bins.counts[feature] and not bins.low[feature, cut] >= threshold:
        cut += 1
    return cut


@kernel
def _divide(
    nodes: NDArray, level: tuple, share: Share, bins: Bins, g: Vector, h: Vector, sums: NDArray
) -> None:
    """Divide one thread's rows, and build the histogram of each lighter child."""
    (rows, spans, spare), pair = share, 0
    for k in range(*level):
        node, left = nodes[k], np.intp(nodes[k].left)
        if left != k:
            start, stop, cut = spans[k, 0], spans[k, 1], _cut(bins, node.feature, node.threshold)
            middle = start + partition(rows[start:stop], bins.by_column[node.feature], cut, spare)
            spans[left, 0], spans[left, 1] = start, middle
            spans[left + 1, 0], spans[left + 1, 1] = middle, stop
            side = int(nodes[left + 1].H < nodes[left].H)
            mine = rows[middle:stop] if side else rows[start:middle]
            build_histogram(mine, bins.by_row, g, h, sums[pair + side])
            pair += 2


@kernel
def _subtract(nodes: NDArray, first: int, parents: NDArray, others: NDArray, sums: NDArray) -> None:
    """Complete the children's histograms. The heavier's is the parent's less the lighter's."""
    pair = 0
    for k in range(len(parents)):
        left = np.intp(nodes[first + k].left)
        if left != first + k:
            side = int(nodes[left + 1].H < nodes[left].H)
            light, heavy = _flat(sums[pair + side]), _flat(sums[pair + 1 - side])
            _gather(light, others, pair + side, len(sums))
            for b, total in enumerate(_flat(parents[k])):
                heavy[b] = total - light[b]
            pair += 2


@kernel
def _add_scores(
    nodes: NDArray, w: Matrix, kept: NDArray, last: int, bins: Bins, share: Share, total: Vector
) -> None:
    """Add the leaves' scores. The rows were divided down to depth `last`, a step from the end."""
    rows, spans, _ = share
    for k, node in enumerate(nodes):
        if node.depth == last or (node.depth < last and node.left == k):
            x, cut = bins.by_column[node.feature], _cut(bins, node.feature, node.threshold)
            scores, (start, stop) = w[node.left :].ravel(), spans[kept[k]]
            for i in rows[start:stop]:
                total[i] += scores[np.uintp(x[i] >= cut)]
