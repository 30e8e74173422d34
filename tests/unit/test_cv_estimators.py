import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.model_selection import GroupKFold, KFold
from sklearn.utils.estimator_checks import check_estimator

import coursekit as ck
from coursekit import folds, lasso, ridge

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 8))
Y = 5 + X[:, 0] - X[:, 1] + RNG.normal(size=40)
LAMS = [1, 1e-4, 0.1, 30, 0.01]
each_estimator = pytest.mark.parametrize("kind", [ck.Ridge, ck.Lasso, ck.RidgeCV, ck.LassoCV])


@each_estimator
def test_passes_the_checks_of_scikit_learn(kind):
    check_estimator(kind(), on_skip=None)


@each_estimator
def test_takes_lists_and_tables_and_names_a_bad_column(kind):
    table = pd.DataFrame(X, columns=list("abcdefgh"))
    assert_allclose(kind().fit(table, Y).coef_, kind().fit(X.tolist(), Y.tolist()).coef_)
    assert np.array_equal(table, X)
    for value, problem in [("tall", "text"), (np.nan, "NaN")]:
        with pytest.raises(ValueError, match=f"column 'c'.*{problem}"):
            kind().fit(table.assign(c=value), Y)
    assert kind(fit_intercept=False).fit(X, Y).intercept_ == 0
    with pytest.raises(ValueError, match="True or False"):
        kind(fit_intercept="no").fit(X, Y)


@pytest.mark.parametrize(("quick", "plain"), [(ck.RidgeCV, ck.Ridge), (ck.LassoCV, ck.Lasso)])
@pytest.mark.parametrize(("cv", "groups"), [(5, None), (GroupKFold(4), np.arange(40) // 5)])
def test_cross_validated_forms_equal_a_grid_search(quick, plain, cv, groups):
    model = quick(LAMS, cv).fit(X, Y, groups)
    found = ck.grid_search(plain(), {"lam": LAMS}, X, Y, cv, groups=groups)
    pd.testing.assert_frame_equal(model.table_, found.table)
    pd.testing.assert_frame_equal(model.folds_, found.folds)
    assert model.lam_ == found.best["lam"] and model.note_ == ""
    assert_allclose(model.predict(X), found.model.predict(X))


def test_the_lasso_chooses_what_scikit_learn_does():
    lams = np.geomspace(3, 1e-3, 20)
    peer = linear_model.LassoCV(alphas=lams / 2, cv=KFold(4), tol=1e-12).fit(X, Y)
    model = ck.LassoCV(lams, KFold(4)).fit(X, Y)
    assert model.lam_ == 2 * peer.alpha_
    assert_allclose(model.table_["validation"], peer.mse_path_.mean(axis=1), rtol=1e-8)


@pytest.mark.parametrize("kind", [ck.RidgeCV, ck.LassoCV])
def test_the_default_grid_follows_the_units_and_an_edge_is_noted(kind):
    assert_allclose(kind().fit(X * 1e6, Y).predict(X * 1e6), kind().fit(X, Y).predict(X))
    assert (
        kind().fit(X * np.geomspace(1e-3, 1e3, 8), Y).score(X * np.geomspace(1e-3, 1e3, 8), Y) > 0.5
    )
    assert_allclose(kind().fit(np.ones((40, 2)), Y).intercept_, Y.mean())
    assert "smallest" in kind([1, 100]).fit(X, Y).note_


each_cv = pytest.mark.parametrize("kind", [ck.RidgeCV, ck.LassoCV])


@each_cv
@pytest.mark.parametrize("span", [1e5, 3e7, 1e9])
@pytest.mark.parametrize("redundant", [False, True])
def test_the_default_grid_reaches_the_difference_of_two_time_stamps(kind, span, redundant):
    rng = np.random.default_rng(0)
    t, s = 1.7e9 + rng.uniform(0, span, 200), rng.uniform(0, 600, 200)
    features = np.column_stack([t, t + s, *[t / 60, 0 * t] * redundant])
    y = s / 60 + rng.normal(0, 0.08, 200)
    model = kind().fit(features, y)
    assert model.score(features, y) > 0.999 and model.note_ == ""


@each_cv
def test_the_default_grid_ends_at_the_true_limits(kind):
    exact = kind().fit(X, X @ np.arange(8))
    assert exact.lam_ == 0
    assert_allclose(exact.coef_, np.arange(8), atol=1e-12)
    largest = kind(exact.table_["lam"][:1]).fit(X, X @ np.arange(8))
    assert_allclose(largest.coef_, 0, atol=1e-14)


@each_cv
@pytest.mark.parametrize("seed", range(8))
def test_no_penalty_outside_the_default_grid_does_better(kind, seed):
    rng = np.random.default_rng(seed)
    N, d = (40, 5) if seed % 2 else (12, 20)
    features = rng.normal(size=(N, d)) * 10 ** rng.uniform(-3, 3, d)
    y = features[:, 0] / features[:, 0].std() + 10 ** rng.uniform(-4, 0) * rng.normal(size=N)
    table = kind().fit(features, y).table_
    lowest = table["lam"][table["lam"] > 0].min()
    beyond = kind([table["lam"].max() * 1e3, lowest / 1e3]).fit(features, y).table_
    assert table["validation"].min() <= 1.001 * beyond["validation"].min()


@each_cv
def test_the_default_grid_never_fits_rounding_errors(kind):
    for seed in range(10):
        celsius, noise = np.random.default_rng(seed).normal(size=(2, 30))
        model = kind().fit(np.column_stack([celsius, celsius + 273.15]), celsius + noise)
        assert np.abs(model.coef_).max() < 2


@each_cv
def test_a_failed_fit_leaves_the_old_model_whole(kind):
    model = kind().fit(X, Y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="5 folds from 3"):
        model.fit(X[:3, :2], Y[:3])
    assert np.array_equal(model.predict(X), before)


def test_the_chosen_lasso_is_verified():
    powers = np.vander(np.linspace(0, 1, 40), 16)[:, :-1]
    with pytest.warns(RuntimeWarning, match="optimality conditions"):
        ck.LassoCV([1e-15]).fit(powers, Y)


def test_the_code_of_the_lecture_runs_in_every_fit(executed):
    for job in [ck.Ridge().fit, ck.RidgeCV().fit, lambda X, y: ck.ridge_path(X, y, [1, 2])]:
        assert ridge.shrink in executed(lambda job=job: job(X, Y))
    for job in [ck.Lasso().fit, ck.LassoCV().fit]:
        assert lasso.bends in executed(lambda job=job: job(X, Y))
    assert folds.deal in executed(lambda: ck.RidgeCV().fit(X, Y))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ck.Ridge(-1), "lam must be zero or positive"),
        (ck.Lasso([1, 2]), "one number.*LassoCV"),
        (ck.Lasso("big"), "lam must be a finite number"),
        (ck.RidgeCV([]), "lams is empty"),
        (ck.LassoCV([1, -1]), "negative"),
        (ck.RidgeCV([1], cv=41), "41 folds from 40"),
    ],
)
def test_bad_settings_are_explained(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, Y)
