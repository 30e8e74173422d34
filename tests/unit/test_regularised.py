import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.model_selection import GroupKFold, KFold
from sklearn.utils.estimator_checks import check_estimator

import coursekit as ck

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
        with pytest.raises(ValueError, match=f"Column 'c'.*{problem}"):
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


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ck.Ridge(-1), "lam must be zero or positive"),
        (ck.Lasso([1, 2]), "use LassoCV"),
        (ck.Lasso("big"), "lam must hold numbers"),
        (ck.RidgeCV([]), "lams is empty"),
        (ck.LassoCV([1, -1]), "negative"),
        (ck.RidgeCV([1], cv=41), "41 folds from 40"),
    ],
)
def test_bad_settings_are_explained(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, Y)
