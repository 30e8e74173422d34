"""A fitted tree, and a collection of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit._checks.arrays import Matrix, Vector, as_matrix
from coursekit._numerics.threads import Team
from coursekit.trees.kernels import frozen
from coursekit.trees.predicting import add_large_trees, add_small_trees, find_leaves

#: A row goes to node `left` if its `feature` is below `threshold`, and otherwise to `left` + 1.
#: A leaf is its own `left`, with an infinite threshold. `gain` is that of the split, before γ is
#: taken off, and `H` sums h over the node's training rows.
NODE = np.dtype(
    [("left", "u4"), ("feature", "u4"), ("threshold", "f8"), ("gain", "f8"), ("H", "f8")],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Tree:
    """The function f(x) = w[q(x)]. Node 0 is the root, and children come after their parents.

    `scores` has a row for each node, with one column, or one for each class.
    """

    nodes: NDArray
    scores: Matrix
    depth: int

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        """For each node, whether it is a leaf."""
        return self.nodes["left"] == np.arange(len(self.nodes))

    @property
    def n_leaves(self) -> int:
        """The number of leaves, T."""
        return (len(self.nodes) + 1) // 2

    def leaf_of(self, X: ArrayLike) -> NDArray[np.uint32]:
        """Return q(x) for each row of X: the node at which it comes to rest."""
        X = frozen(as_matrix(X, "X"))
        if X.shape[1] <= (last := self.nodes["feature"].max()):
            raise ValueError(
                f"The tree asks about column {last}, but X has shape {X.shape}. "
                "Give it the columns that it was grown on."
            )
        return self.descend(X)

    def descend(self, X: Matrix) -> NDArray[np.uint32]:
        """Return `leaf_of(X)` for rows that have been checked."""
        leaves = np.empty(len(X), np.uint32)
        find_leaves(self.nodes, self.depth, frozen(X), leaves)
        return leaves

    def __call__(self, X: ArrayLike) -> Vector | Matrix:
        """Return the score of each row of X, or its row of scores if there are several."""
        scores = self.scores[self.leaf_of(X)]
        return scores[:, 0] if scores.shape[1] == 1 else scores


class Forest:
    """A list of trees, stored end to end so that one kernel can run through them all."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.nodes = np.concatenate([tree.nodes.view(np.uint8) for tree in trees]).view(NODE)
        self.scores = np.concatenate([tree.scores for tree in trees])
        self.bounds = np.cumsum([0] + [len(tree.nodes) for tree in trees])
        self.depths = np.array([tree.depth for tree in trees])

    def __len__(self) -> int:
        return len(self.depths)

    def __getitem__(self, k: int) -> Tree:
        k = range(len(self))[k]
        part = slice(self.bounds[k], self.bounds[k + 1])
        return Tree(self.nodes[part], self.scores[part], int(self.depths[k]))

    def __iter__(self) -> Iterator[Tree]:
        return (self[k] for k in range(len(self)))

    def total(self, X: Matrix, start: float = 0.0, n_jobs: int | None = 1) -> Matrix:
        """Return `start` plus the scores of all the trees, for rows that have been checked."""
        X, total = frozen(X), np.full((len(X), self.scores.shape[1]), float(start))
        trees = self.nodes, self.scores, self.bounds[:-1], self.depths
        small = len(self) > 1 and len(self.nodes) < 500 * len(self)
        add_trees = add_small_trees if small else add_large_trees
        with Team(n_jobs, work=len(X) * len(self)) as team:
            team.map(lambda rows: add_trees(*trees, X[rows], total[rows]), team.shares(len(X)))
        return total

    def running_totals(self, X: Matrix, start: float = 0.0) -> Iterator[Matrix]:
        """Yield the `total` of the first tree, of the first two, and so on."""
        X, total = frozen(X), np.array(float(start))
        for tree in self:
            total = total + tree.scores[tree.descend(X)]
            yield total


def importances(forests: Sequence[Forest], n_features: int) -> Vector:
    """Return each feature's share of the gain of all splits, or zeros if nothing was gained."""
    gains = np.zeros(n_features)
    for forest in forests:
        gains += np.bincount(forest.nodes["feature"], forest.nodes["gain"], n_features)
    return gains / gains.sum() if gains.any() else gains
