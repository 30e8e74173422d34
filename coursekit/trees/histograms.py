"""The fast search: sum g and h in each bin, then sweep the bins instead of the samples.

A node's histogram holds running sums, in an array of shape (features, bins, 2). Each thread keeps
its own share of the rows from root to leaf, and the threads' histograms are added.
`round_for_sums` makes every such sum exact.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.threads import Team
from coursekit.trees.binning import Binned
from coursekit.trees.growing import Level, Rules, add_leaf_scores, make_leaf, most_nodes, partition
from coursekit.trees.kernels import add_pair, fetch, kernel, summing_kernel
from coursekit.trees.splitting import CLEARLY, between, gain
from coursekit.trees.tree import NODE, Tree

LEVEL_BYTES = 1_500_000  # A wider level is searched in parts, to bound the memory of deep trees.
AHEAD = 16  # Rows that lie far apart in memory are fetched this many, a multiple of 4, early.


@summing_kernel
def magnitude(values: Vector) -> float:
    """Return the sum of the absolute values."""
    total = 0.0
    for i in range(len(values)):
        total += abs(values[i])
    return total


@kernel
def round_for_sums(values: Vector, total: float, positive: bool, rounded: Vector) -> None:
    """Round to multiples of a power of two near 10⁻¹⁵ × `total`, the `magnitude` of the values.

    Every sum of the results fits in a float's 53 bits, so it is exact in whatever order it is
    taken. Hence threads cannot change a tree, tied gains are truly equal, and subtracting
    histograms leaves an empty bin at exactly 0. With `positive`, no value rounds down to 0.
    """
    unit = math.ldexp(1.0, math.frexp(max(total, 1e-280))[1] - 51)
    per_unit, floor = 1 / unit, 1.0 if positive else -np.inf
    for i in range(len(values)):
        rounded[i] = max(np.rint(values[i] * per_unit), floor) * unit


@kernel
def build_histogram(rows: NDArray, bins: NDArray, g: Vector, h: Vector, sums: NDArray) -> None:
    """Set sums[j, b] to (G, H) of the rows whose feature j falls in bin b or an earlier one."""
    sums.ravel()[:] = 0.0
    d, width, odd = len(sums), sums.shape[1], len(rows) % 4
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
            G_L += sums[j, b, 0]
            H_L += sums[j, b, 1]
            sums[j, b, 0], sums[j, b, 1] = G_L, H_L


@kernel
def sweep_bins(
    sums: Matrix, G: float, H: float, lam: float, least: float, best: float, gains: Vector
) -> int:
    """Fill in one feature's `gains`. Return the last left bin of a split over `best`, or −1."""
    flat = sums.ravel()
    for b in range(len(sums)):
        G_L, H_L = flat[2 * b], flat[2 * b + 1]
        candidate = gain(G_L, H_L, G - G_L, H - H_L, lam)
        gains[b] = candidate if (least <= H_L) & (least <= H - H_L) else 0.0
    # Positive floats are in the order of their bits, and numba compares integers many at a time.
    bits, highest = gains.view(np.int64), 0
    for b in range(len(sums)):
        highest = max(highest, bits[b])
    top = np.int64(highest).view(np.float64)
    if top > best * CLEARLY:
        for b in range(len(sums)):
            if gains[b] * CLEARLY >= top:
                return b
    return -1


class Share(NamedTuple):
    """One thread's rows. Node k owns `rows[start:stop]`, where `spans[k]` holds the two."""

    number: int
    rows: NDArray[np.uint32]
    spans: NDArray[np.int32]
    spare: NDArray[np.uint32]


class HistogramSearch:
    """The search for tree after tree, on g and h that have been through `round_for_sums`.

    Before each tree, set `features` and the mask `chosen`, or leave them to use everything.
    """

    def __init__(
        self, data: Binned, g: Vector, h: Vector, rules: Rules, team: Team, n_rows: int
    ) -> None:
        self.data, self.g, self.h, self.rules, self.team = data, g, h, rules, team
        self.features = np.arange(len(data.low))
        self.chosen: NDArray[np.bool_] | None = None
        size = most_nodes(n_rows, rules.max_depth)
        self.nodes, self.G = np.empty(size, NODE), np.empty((size, 1))
        self.every_row = np.arange(len(g), dtype=np.uint32)
        self.rows, spare = np.empty((2, n_rows), np.uint32)
        self.shares = [
            Share(number, self.rows[part], np.empty((size, 2), np.int32), spare[part])
            for number, part in enumerate(team.shares(n_rows))
        ]
        self.shape = len(data.low), int(data.n_bins.max()), 2
        self.widest = LEVEL_BYTES // (8 * math.prod(self.shape))
        self._stores: dict[int | str, NDArray] = {}

    def _histograms(self, use: int | str, count: int) -> NDArray:
        """Return room for histograms. Fresh memory is slow to touch, so each use keeps its own."""
        if use not in self._stores or len(self._stores[use]) < count:
            self._stores[use] = np.empty((count, *self.shape))
        return self._stores[use][:count]

    def root(self) -> Level:
        self.rows[:] = self.every_row if self.chosen is None else np.flatnonzero(self.chosen)
        parts = self._histograms(0, self.team.size)

        def build(share: Share) -> None:
            share.spans[0, 0], share.spans[0, 1] = 0, len(share.rows)
            build_histogram(share.rows, self.data.by_row, self.g, self.h, parts[share.number])

        self.team.map(build, self.shares)
        _open_root(self.nodes, self.G, parts)
        return Level(0, 0, 1, parts[:1])

    def split(self, level: Level, size: int) -> int:
        bins = self.data.low, self.data.high, self.data.n_bins, self.features
        limits = self.rules.lam, self.rules.min_child_weight
        return _split(self.nodes, self.G, level.first, size, level.histograms, *bins, *limits)

    def divide(self, level: Level, children: Level) -> list[Level]:
        depth, first, last, _ = children
        pairs = 0 if depth == self.rules.max_depth else (last - first) // 2
        parts = self._histograms("lighter", self.team.size * pairs)
        data = self.data.by_row, self.data.by_column, self.data.low, self.g, self.h

        def divide_share(share: Share) -> None:
            lighter = parts[share.number * pairs : (share.number + 1) * pairs]
            mine = share.rows, share.spans, share.spare, lighter
            _divide(self.nodes, level.first, level.last, *data, *mine)

        self.team.map(divide_share, self.shares)
        if not pairs:
            return []
        sums = self._histograms(depth, 2 * pairs)
        step = max(self.widest * 6 // max(depth, 6), 1)  # All the levels above are waiting too.
        _subtract(self.nodes, level.first, level.histograms, parts, sums)
        return [
            Level(depth, k, min(k + step, last), sums[k - first : k - first + step])
            for k in range(first, last, step)
        ]

    def add_scores(self, tree: Tree, kept: NDArray, total: Vector) -> None:
        """Add the finished tree's scores to `total`, at the rows that it was grown on."""
        leaves = tree.nodes, tree.scores, kept
        self.team.map(lambda s: add_leaf_scores(*leaves, s.spans, s.rows, total), self.shares)


@kernel
def _open_root(nodes: NDArray, G: Matrix, parts: NDArray) -> None:
    """Add the threads' histograms into the first, and start the root as a leaf."""
    for thread in range(1, len(parts)):
        total, part = parts[0].ravel(), parts[thread].ravel()
        for b in range(len(total)):
            total[b] += part[b]
    make_leaf(nodes, np.intp(0))
    G[0, 0], nodes[0].H = parts[0, 0, -1, 0], parts[0, 0, -1, 1]


@kernel
def _split(
    nodes: NDArray,
    G: Matrix,
    first: int,
    size: int,
    histograms: NDArray,
    low: Matrix,
    high: Matrix,
    n_bins: NDArray,
    features: NDArray,
    lam: float,
    least: float,
) -> int:
    gains = np.empty(histograms.shape[2])
    for k in range(first, first + len(histograms)):
        node, sums = nodes[k], histograms[k - first]
        if 2 * least > node.H:
            continue
        for j in features:
            b = sweep_bins(sums[j, : n_bins[j]], G[k, 0], node.H, lam, least, node.gain, gains)
            if b >= 0:
                G_L, H_L, following = sums[j, b, 0], sums[j, b, 1], b + 1
                while sums[j, following, 1] == H_L:  # Skip the bins that are empty in this node.
                    following += 1
                threshold = between(high[j, b], low[j, following])
                node.left, node.feature, node.threshold, node.gain = size, j, threshold, gains[b]
                G[size, 0], G[size + 1, 0] = G_L, G[k, 0] - G_L
                nodes[size].H, nodes[size + 1].H = H_L, node.H - H_L
        if node.left != k:
            make_leaf(nodes, size)
            make_leaf(nodes, size + 1)
            size += 2
    return size


@kernel
def _lighter_side(nodes: NDArray, left: int) -> int:
    return int(nodes[left + 1].H < nodes[left].H)


@kernel
def _divide(
    nodes: NDArray,
    first: int,
    last: int,
    by_row: NDArray,
    by_column: NDArray,
    low: Matrix,
    g: Vector,
    h: Vector,
    rows: NDArray,
    spans: NDArray,
    spare: NDArray,
    lighter: NDArray,
) -> None:
    """Divide one thread's rows. Unless `lighter` is empty, build each lighter child's histogram."""
    pair = 0
    for k in range(first, last):
        node, left = nodes[k], np.intp(nodes[k].left)
        if left != k:
            start, stop, cut = np.intp(spans[k, 0]), np.intp(spans[k, 1]), 0
            while low[node.feature, cut] < node.threshold:
                cut += 1
            middle = start + partition(rows, start, stop, by_column[node.feature], cut, spare)
            spans[left, 0], spans[left, 1] = start, middle
            spans[left + 1, 0], spans[left + 1, 1] = middle, stop
            if len(lighter):
                child = left + _lighter_side(nodes, left)
                mine = rows[spans[child, 0] : spans[child, 1]]
                build_histogram(mine, by_row, g, h, lighter[pair])
                pair += 1


@kernel
def _subtract(nodes: NDArray, first: int, parents: NDArray, parts: NDArray, sums: NDArray) -> None:
    """Fill in the children's histograms. The heavier child's is the parent's less the lighter's."""
    pair = 0
    for k in range(first, first + len(parents)):
        if nodes[k].left != k:
            side = _lighter_side(nodes, np.intp(nodes[k].left))
            light, heavy = sums[2 * pair + side].ravel(), sums[2 * pair + 1 - side].ravel()
            parent = parents[k - first].ravel()
            total = parts[pair].ravel()
            for other in range(pair + len(sums) // 2, len(parts), len(sums) // 2):
                part = parts[other].ravel()
                for b in range(len(total)):
                    total[b] += part[b]
            for b in range(len(total)):
                light[b], heavy[b] = total[b], parent[b] - total[b]
            pair += 1
