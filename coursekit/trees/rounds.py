"""The boosting loop."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.threads import Team
from coursekit.trees._fast.compiling import frozen
from coursekit.trees._fast.histograms import Histograms
from coursekit.trees._fast.rounding import Derivatives
from coursekit.trees._fast.sorting import only, sort_features
from coursekit.trees.growing import Rules, Samples, grow
from coursekit.trees.objectives import Loss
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
    """Grows tree after tree on the same features, which it bins or sorts only once.

    Each tree gets a fresh draw of these `shares` of the rows and the columns.
    """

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
        self.rules, self.rng, self.derivatives = rules, rng, Derivatives(len(X))
        self.histograms = Histograms(X, max_bins, rules, team, self.n_rows) if max_bins else None
        self.sorted: tuple = () if max_bins else sort_features(X)
        self.walks = not max_bins or self.n_rows < len(X)  # Otherwise each row's leaf is known.
        self.X = frozen(X) if self.walks else X

    def grow(self, g: Vector, h: Vector) -> Tree:
        """Grow and prune one tree."""
        (N, d), (g, h) = self.X.shape, self.derivatives.rounded(g, h)
        chosen = self._draw(self.n_rows, N) if self.n_rows < N else None
        features = self._draw(self.n_features, d).nonzero()[0]
        if self.histograms:
            return self.histograms.grow(g, h, chosen, features)
        columns, order = self.sorted
        samples = Samples(columns, order if chosen is None else only(chosen, order), g[None], h)
        return grow(samples, self.rules, features[None], d)

    def add_to(self, scores: Vector, tree: Tree) -> None:
        """Add the latest tree to the scores of all the training rows."""
        if self.histograms and not self.walks:
            self.histograms.add_latest(scores)
        else:
            scores += tree.scores[tree.descend(self.X), 0]

    def _draw(self, count: int, n: int) -> NDArray[np.bool_]:
        """Return a random mask of `count` out of n."""
        mask = np.full(n, count == n)
        if count < n:
            mask[self.rng.choice(n, count, replace=False, shuffle=False)] = True
        return mask
