"""A fitted tree, and a collection of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit._checks.arrays import Matrix, Vector, as_matrix
from coursekit._numerics.threads import Team
from coursekit.trees._fast.compiling import frozen
from coursekit.trees._fast.predicting import add_trees, find_leaves

#: A row goes to node `left` + 1 if its `feature` reaches `threshold`, and otherwise to `left`. A
#: leaf is its own `left`, and its threshold is NaN, which nothing reaches. Of the node's training
#: rows, `below` is the highest value that went left, and `H` the sum of h. `gain` is before γ.
NODE = np.dtype(
    [(name, "u4") for name in ("left", "feature", "depth")]
    + [(name, "f8") for name in ("threshold", "below", "gain", "H")],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Tree:
    """The function f(x) = w[q(x)]. Node 0 is the root, and children come after their parents.

    `scores` has a row for each node, with one column, or one for each class.
    """

    nodes: NDArray
    scores: Matrix
    n_features: int

    @property
    def depth(self) -> int:
        """The most questions on the way from the root to a leaf."""
        return int(self.nodes["depth"].max())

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
        return self.descend(as_matrix(X, "X"))

    def descend(self, X: Matrix) -> NDArray[np.uint32]:
        """Return `leaf_of(X)` for rows that are known to have no missing value."""
        return find_leaves(frozen(self.nodes), self.depth, _rows(X, self.n_features))

    def __call__(self, X: ArrayLike) -> Vector | Matrix:
        """Return the score of each row of X, or its row of scores if there are several."""
        scores = self.scores[self.leaf_of(X)]
        return scores[:, 0] if scores.shape[1] == 1 else scores


class Forest:
    """A list of trees, stored end to end so that one kernel can run through them all."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.nodes = np.frombuffer(b"".join(tree.nodes.tobytes() for tree in trees), NODE)
        self.scores = np.concatenate([tree.scores for tree in trees])
        self.bounds = np.cumsum([0] + [len(tree.nodes) for tree in trees])
        self.depths = np.maximum.reduceat(self.nodes["depth"], self.bounds[:-1]).astype(int)
        self.n_features = max(tree.n_features for tree in trees)

    def __len__(self) -> int:
        return len(self.depths)

    def __getitem__(self, k: int) -> Tree:
        k = range(len(self))[k]
        part = slice(self.bounds[k], self.bounds[k + 1])
        return Tree(self.nodes[part], self.scores[part], self.n_features)

    def __iter__(self) -> Iterator[Tree]:
        return (self[k] for k in range(len(self)))

    def total(self, X: Matrix, start: float = 0.0, n_jobs: int | None = 1) -> Matrix:
        """Return `start` plus the scores of all the trees."""
        X, total = _rows(X, self.n_features), np.full((len(X), self.scores.shape[1]), float(start))
        trees = [frozen(part) for part in (self.nodes, self.scores, self.bounds, self.depths)]
        with Team(n_jobs, work=len(X) * len(self)) as team:
            team.map(lambda rows: add_trees(*trees, X[rows], total[rows]), team.shares(len(X)))
        return total

    def running_totals(self, X: Matrix, start: float = 0.0) -> Iterator[Matrix]:
        """Yield the `total` of the first tree, of the first two, and so on."""
        X, total = _rows(X, self.n_features), np.array(float(start))
        for tree in self:
            total = total + tree.scores[tree.descend(X)]
            yield total


def importances(forests: Sequence[Forest]) -> Vector:
    """Return each feature's share of the gain of all splits, or zeros if nothing was gained."""
    each = [np.bincount(f.nodes["feature"], f.nodes["gain"], f.n_features) for f in forests]
    gains = np.sum(each, axis=0)
    return gains / gains.sum() if gains.any() else gains


def _rows(X: Matrix, d: int) -> Matrix:
    """Return X ready for a kernel, which would read past the end of a short row without a word."""
    if X.shape[1:] != (d,):
        raise ValueError(f"X has shape {X.shape}. Give the tree the {d} columns it was grown on.")
    return frozen(X, float)
