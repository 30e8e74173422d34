import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import LeaveOneOut, ShuffleSplit, TimeSeriesSplit

from coursekit._numerics.path_validation import condense_splits, path_losses
from coursekit.folds import make_splits
from coursekit.lasso import lasso_path, lasso_slopes
from coursekit.ridge import ridge_path, ridge_slopes

RNG = np.random.default_rng(0)
PLAIN, FIRST = RNG.normal(size=(24, 3)), np.arange(24) == 0
FEATURES = {
    "plain": PLAIN,
    "wide": RNG.normal(size=(24, 30)),
    "far from the origin": PLAIN + 1e4,
    "an outlier": PLAIN + 1e7 * np.outer(FIRST, [1, 0, 0]),
    "a rare category": np.column_stack([PLAIN, FIRST]),
    "degree 15": np.vander(np.linspace(-1, 1, 24), 16)[:, :-1],
}
Y = PLAIN[:, 0] + RNG.normal(size=24)


def compare_with_refits(solver, path, X, cv, lams, intercept=True):
    splits = make_splits(cv, X, Y)
    losses = path_losses(solver, condense_splits(X, Y, splits)[1], np.array(lams), intercept)
    for k, split in enumerate(splits):
        w = path(X[split.train], Y[split.train], lams, intercept)
        squares = (w[:, :1] + w[:, 1:] @ X.T - Y) ** 2
        for found, rows in zip(losses, [split.train, split.validation]):
            assert_allclose(found[:, k], squares[:, rows].mean(axis=1), rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize(
    ("solver", "path"), [(ridge_slopes, ridge_path), (lasso_slopes, lasso_path)]
)
@pytest.mark.parametrize("kind", FEATURES)
def test_the_shortcut_equals_refitting(solver, path, kind):
    compare_with_refits(solver, path, FEATURES[kind], 3, [1, 1e-6, 0.01])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("cv", [LeaveOneOut(), TimeSeriesSplit(3), ShuffleSplit(3, random_state=0)])
def test_any_splitter_with_or_without_penalty_and_intercept(cv, intercept):
    X = FEATURES["a rare category"]
    compare_with_refits(ridge_slopes, ridge_path, X, cv, [0, 0.1], intercept)
