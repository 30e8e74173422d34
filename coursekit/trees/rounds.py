"""The boosting loop."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.threads import Team
from coursekit.trees.binning import bin_features
from coursekit.trees.growing import Rules, grow
from coursekit.trees.histograms import HistogramSearch, magnitude, round_for_sums
from coursekit.trees.kernels import frozen
from coursekit.trees.objectives import Loss
from coursekit.trees.splitting import ExactSearch, sort_features
from coursekit.trees.tree import Tree


def boost(y: Vector, start: float, loss: Loss, grower: "Grower") -> Iterator[Tree]:
    """Yield one tree a round, for as long as the caller asks."""
    scores = np.full(len(y), start)
    while True:
        g, h = loss.g_and_h(y, scores)
        tree = grower.grow(g, h)  # Its leaves hold −ηG/(H + λ).
        grower.add_to(scores, tree)
        yield tree


class Grower:
    """Grows tree after tree on the same features, which it bins or sorts only once."""

    def __init__(
        self,
        X: Matrix,
        rules: Rules,
        max_bins: int | None,
        team: Team,
        shares: tuple[float, float],
        rng: np.random.Generator,
    ) -> None:
        self.n_rows, self.n_features = (max(round(s * n), 1) for s, n in zip(shares, X.shape))
        self.X, self.rng = frozen(X) if self.n_rows < len(X) else X, rng
        self.g, self.h = np.empty((2, len(X)))
        self._constant_h: float | None = None
        self.search: HistogramSearch | ExactSearch
        if max_bins is None:
            self.search = ExactSearch(sort_features(X), self.g[None], self.h, rules)
        else:
            binned = bin_features(X, int(max_bins), team)
            self.search = HistogramSearch(binned, self.g, self.h, rules, team, self.n_rows)

    def grow(self, g: Vector, h: Vector) -> Tree:
        """Grow and prune one tree, on a fresh draw of the rows and columns."""
        self._take(g, h)
        N, d = self.X.shape
        if self.n_rows < N:
            self.search.chosen = self._draw(self.n_rows, N)
        if self.n_features < d:
            self.search.features = np.flatnonzero(self._draw(self.n_features, d))
        tree, self._kept = grow(self.search)
        return tree

    def add_to(self, scores: Vector, tree: Tree) -> None:
        """Add the latest tree to the scores of all the training rows."""
        if self.n_rows == len(scores):
            self.search.add_scores(tree, self._kept, scores)
        else:
            scores += tree.scores[tree.descend(self.X), 0]

    def _draw(self, count: int, n: int) -> NDArray[np.bool_]:
        """Return a random mask of `count` out of n."""
        mask = np.zeros(n, bool)
        mask[self.rng.choice(n, count, replace=False, shuffle=False)] = True
        return mask

    def _take(self, g: Vector, h: Vector) -> None:
        """Check the derivatives, and store them rounded."""
        _round(g, False, self.g)
        if h.ndim == 0 and float(h) == self._constant_h:
            return
        if h.min() < 0 or h.max() == 0:
            raise ValueError(
                "The loss's second derivative h must never be negative, nor be 0 for every "
                "sample. For a loss with no curvature, such as the absolute error, return h = 1."
            )
        _round(h if h.ndim else np.full(len(g), h), True, self.h)
        self._constant_h = None if h.ndim else float(h)


def _round(values: Vector, positive: bool, rounded: Vector) -> None:
    values = frozen(values)
    total = magnitude(values)
    if not total < 1e120:
        raise ValueError(
            "The loss's derivatives are NaN or have overflowed. Check their formulas, "
            "or take shorter steps: lower learning_rate, or raise lam."
        )
    round_for_sums(values, total, positive, rounded)
