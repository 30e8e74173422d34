import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import LeaveOneOut, ShuffleSplit, TimeSeriesSplit

import coursekit as ck
from coursekit.folds import make_splits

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


def compare_with_refits(model, path, X, cv, lams, intercept=True):
    found, train, validation = model(lams, cv, intercept).fit(X, Y), [], []
    for split in make_splits(cv, X, Y):
        w = path(X[split.train], Y[split.train], lams, intercept)
        squares = (w[:, :1] + w[:, 1:] @ X.T - Y) ** 2
        train.append(squares[:, split.train].mean(axis=1))
        validation.append(squares[:, split.validation].mean(axis=1))
    assert_allclose(found.table_["train"], np.mean(train, axis=0), rtol=1e-6, atol=1e-12)
    assert_allclose(found.folds_.T, validation, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize(
    ("model", "path"), [(ck.RidgeCV, ck.ridge_path), (ck.LassoCV, ck.lasso_path)]
)
@pytest.mark.parametrize("kind", FEATURES)
def test_the_shortcut_equals_refitting(model, path, kind):
    compare_with_refits(model, path, FEATURES[kind], 3, [1, 1e-6, 0.01])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("cv", [LeaveOneOut(), TimeSeriesSplit(3), ShuffleSplit(3, random_state=0)])
def test_any_splitter_with_or_without_penalty_and_intercept(cv, intercept):
    X = FEATURES["a rare category"]
    compare_with_refits(ck.RidgeCV, ck.ridge_path, X, cv, [0, 0.1], intercept)


@pytest.mark.parametrize("X", [FEATURES["wide"], np.column_stack([PLAIN, PLAIN[:, 0] + 273.15])])
def test_without_a_penalty_ties_are_settled_as_in_least_squares(X):
    compare_with_refits(ck.RidgeCV, ck.ridge_path, X, 3, [0])
