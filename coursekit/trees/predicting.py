"""Walking rows down trees to their leaves."""

import numpy as np
from numpy.typing import NDArray

from coursekit.arrays import Matrix
from coursekit.trees.kernels import kernel

BLOCK = 128  # Rows that descend together: few enough to stay in the fastest cache.


@kernel
def descend(nodes: NDArray, depth: int, X: Matrix, at: NDArray) -> None:
    """Set `at[i]` to the leaf of row i.

    All rows take one step before any takes the next, so the processor works on many at once and
    never has to guess a branch. A leaf is its own left child, so a row that has arrived stays.
    """
    root = nodes[0]
    for i in range(len(X)):
        at[i] = root.left + np.uint32(X[i, root.feature] >= root.threshold)
    for _ in range(depth - 1):
        for i in range(len(X)):
            node = nodes[at[i]]
            at[i] = node.left + np.uint32(X[i, node.feature] >= node.threshold)


@kernel
def find_leaves(nodes: NDArray, depth: int, X: Matrix, leaves: NDArray) -> None:
    """Set `leaves[i]` to the leaf of row i, a block of rows at a time."""
    for first in range(0, len(X), BLOCK):
        descend(nodes, depth, X[first : first + BLOCK], leaves[first : first + BLOCK])


@kernel
def add_trees(
    nodes: NDArray, scores: Matrix, roots: NDArray, depths: NDArray, X: Matrix, total: Matrix
) -> None:
    """Add to `total` the scores that each tree gives X. Tree k begins at `nodes[roots[k]]`."""
    at = np.empty(BLOCK, np.uint32)
    # Small trees all fit in the cache together. Large ones take turns, each seeing every row.
    stretch = BLOCK if len(nodes) < 500 * len(roots) else max(len(X), 1)
    for start in range(0, len(X), stretch):
        for k in range(len(roots)):
            tree, w = nodes[roots[k] :], scores[roots[k] :]
            for first in range(start, min(start + stretch, len(X)), BLOCK):
                block, sums = X[first : first + BLOCK], total[first : first + BLOCK]
                descend(tree, depths[k], block, at)
                for c in range(w.shape[1]):
                    for i in range(len(block)):
                        sums[i, c] += w[at[i], c]
