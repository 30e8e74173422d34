"""A lone tree, and bagging: the mean of many trees, each grown on its own bootstrap sample."""

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix, Vector
from coursekit._numerics.threads import Team
from coursekit.trees._fast.compiling import frozen
from coursekit.trees._fast.sorting import only, sort_features
from coursekit.trees.growing import Rules, Samples, grow, most_nodes
from coursekit.trees.tree import Tree


def lone_tree(X: Matrix, Y: Matrix, rules: Rules) -> Tree:
    """Grow a tree whose leaves hold the mean of each row of Y: a target, or a class's indicator.

    At a prediction of 0 squared error has g = −y and h = 1, so the score −G/H is the mean of y.
    """
    N, d = X.shape
    return grow(
        Samples(*sort_features(X), -Y, np.ones(N), _labels(Y)), rules, np.arange(d)[None], d
    )


def bootstrap_counts(N: int, rng: np.random.Generator) -> Vector:
    """Draw N times from N samples with replacement, and return how often each was drawn."""
    return np.bincount(rng.integers(N, size=N), minlength=N).astype(float)


def distinct_share(N: int) -> float:
    """Return the expected share of the samples that a bootstrap sample holds, 1 − (1 − 1/N)^N.

    >>> distinct_share(2)
    0.75
    """
    if not N >= 1:
        raise ValueError(f"N is a number of samples, so it must be 1 or more, not {N!r}.")
    return 1.0 if N == 1 else float(-np.expm1(N * np.log1p(-1 / N)))


def bag(
    X: Matrix, Y: Matrix, rules: Rules, tried: int, seeds: list[int], team: Team
) -> tuple[list[Tree], Matrix]:
    """Grow a tree for each seed, trying `tried` features at each split.

    Also return each row's mean score from the trees that never saw it, or NaN if all did.
    """
    (N, d), X, labels = X.shape, frozen(X), _labels(Y)
    columns, order = sort_features(X)

    def one_tree(seed: int) -> tuple[Tree, NDArray, NDArray]:
        rng = np.random.default_rng(seed)  # Its own, so that it does not matter which thread runs.
        counts = bootstrap_counts(N, rng)  # A sample drawn twice has twice the g and the h.
        samples = Samples(columns, only(counts > 0, order), -counts * Y, counts, labels)
        # Even when all features are tried, a random order keeps ties from favouring the first.
        features = np.tile(np.arange(d), (most_nodes(len(samples.order[0]), rules.max_depth), 1))
        tree = grow(samples, rules, rng.permuted(features, axis=1, out=features), tried)
        return tree, counts == 0, tree.descend(X[counts == 0])

    grown = team.map(one_tree, seeds)
    total, votes = np.zeros((N, len(Y))), np.zeros((N, 1))
    for tree, unseen, leaves in grown:
        total[unseen] += tree.scores[leaves]
        votes[unseen] += 1
    return [tree for tree, _, _ in grown], total / np.where(votes > 0, votes, np.nan)


def _labels(Y: Matrix) -> Vector:
    """Return each sample's target, or the number of its class."""
    return Y[0] if len(Y) == 1 else Y.argmax(axis=0).astype(float)
