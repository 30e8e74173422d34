"""Walking rows down trees to their leaves.

All the rows of a block take one step before any takes the next, so the processor works on many at
once and never has to guess a branch. A leaf is its own left child, so a row that has arrived stays.
"""

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix
from coursekit.trees._fast.compiling import compilable, kernel

BLOCK = 256  # Rows that descend together: few enough for the cache, and enough to repay a visit.
Question = tuple[int, int, float]  # A node's left child, feature and threshold.


@kernel
def find_leaves(nodes: NDArray, depth: int, X: Matrix) -> NDArray[np.uint32]:
    """Return the leaf of each row."""
    leaves = np.zeros(len(X), np.uint32)
    for first in range(0, len(X), BLOCK):
        rows, at = X[first : first + BLOCK], leaves[first : first + BLOCK]
        for _ in range(depth):
            for i in range(len(rows)):
                node = nodes[at[i]]
                at[i] = node.left + np.uint32(rows[i, node.feature] >= node.threshold)
    return leaves


@kernel
def add_trees(
    nodes: NDArray, scores: Matrix, roots: NDArray, depths: NDArray, X: Matrix, total: Matrix
) -> None:
    """Add to `total` the scores of each tree in turn. Tree k begins at `nodes[roots[k]]`."""
    columns = np.zeros((X.shape[1], BLOCK))
    at, at_right = np.empty(BLOCK, np.uint64), np.empty(BLOCK, np.uint64)
    flat = columns.ravel()
    for first in range(0, len(X), BLOCK):
        rows, sums = X[first : first + BLOCK], total[first : first + BLOCK]
        for i in range(len(rows)):
            for j in range(X.shape[1]):
                columns[j, i] = rows[i, j]
        for k in range(len(depths)):
            tree, w = nodes[roots[k] :], scores[roots[k] :]
            root = _question(tree, 0)
            if depths[k] <= 3:
                three_steps(tree, root, columns, at)
            else:
                left, right = _children(tree, root)
                three_steps(tree, left, columns, at)
                three_steps(tree, right, columns, at_right)
                for i in range(BLOCK):
                    stay, move = at[i], at_right[i]
                    at[i] = move if columns[root[1], i] >= root[2] else stay
            for _ in range(depths[k] - 4):
                for i in range(len(rows)):
                    node = tree[at[i]]
                    x = flat[np.uint64(node.feature * BLOCK + i)]
                    at[i] = node.left + np.uint64(x >= node.threshold)
            for c in range(w.shape[1]):
                for i in range(len(rows)):
                    sums[i, c] += w[at[i], c]


@compilable
def three_steps(nodes: NDArray, root: Question, columns: Matrix, at: NDArray) -> None:
    """Put the seven questions from `root` down to every row, and pick out its answers.

    That is more questions than walking needs, but vector instructions ask many rows at a time.
    """
    L, R = _children(nodes, root)
    (LL, LR), (RL, RR) = _children(nodes, L), _children(nodes, R)
    for i in range(BLOCK):
        ll, lr = _next(LL, columns[LL[1], i]), _next(LR, columns[LR[1], i])
        rl, rr = _next(RL, columns[RL[1], i]), _next(RR, columns[RR[1], i])
        left = lr if columns[L[1], i] >= L[2] else ll
        right = rr if columns[R[1], i] >= R[2] else rl
        at[i] = right if columns[root[1], i] >= root[2] else left


@compilable
def _question(nodes: NDArray, k: int) -> Question:
    return nodes[k].left, nodes[k].feature, nodes[k].threshold


@compilable
def _children(nodes: NDArray, parent: Question) -> tuple[Question, Question]:
    left, _, threshold = parent
    return _question(nodes, left), _question(nodes, left + int(threshold < np.inf))


@compilable
def _next(question: Question, x: float) -> int:
    return question[0] + int(x >= question[2])
