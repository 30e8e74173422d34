"""Standard errors and intervals, against statsmodels, NIST and simulation."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import coursekit as ck
from coursekit._checks.dependence import DependentColumnsWarning

CARS = ck.load_dataset("auto")
X, MPG = CARS[["weight", "horsepower", "year"]], CARS["mpg"]
THRIFTY = (MPG > 25).map({True: "yes", False: "no"})
both = pytest.mark.parametrize(
    ("kind", "y"), [(ck.LinearRegression, MPG), (ck.LogisticRegression, THRIFTY)], ids=["t", "z"]
)


def table(model, X, y):
    return ck.weight_table(model.fit(X, y), X, y)


@both
@pytest.mark.parametrize("intercept", [True, False])
def test_every_entry_agrees_with_statsmodels(kind, y, intercept):
    design = sm.add_constant(X) if intercept else X
    fit = (
        sm.OLS(y, design).fit() if y is MPG else sm.Logit(y == "yes", design).fit(disp=0, tol=1e-13)
    )
    ours = table(kind(fit_intercept=intercept), X, y)
    assert_allclose(ours, np.column_stack([fit.params, fit.bse, fit.conf_int()]), rtol=1e-8)
    assert list(ours) == ["weight", "standard_error", "low", "high"]
    assert list(ours.index) == ["intercept"] * intercept + list(X)


DIGITS = {"Norris": 12, "Pontius": 12, "NoInt1": 13, "NoInt2": 13, "Longley": 11, "Filip": 7}
DIGITS |= {f"Wampler{k}": 10 for k in range(1, 6)}


@pytest.mark.parametrize("name", DIGITS)
def test_nists_certified_standard_deviations(nist, name):
    data, certified = nist(name)
    features = data.drop(columns="y").to_numpy(float)
    if features.shape[1] == 1:
        features = features ** np.arange(1, certified["degree"] + 1)
    model = ck.LinearRegression(certified["intercept"])
    right = np.array(certified["coef_sd"], float)
    errors = table(model, features, data["y"])["standard_error"]
    assert_allclose(errors, right, rtol=10.0 ** -DIGITS[name], atol=0 if right.all() else 1e-8)


@both
def test_the_units_and_origins_of_the_features_change_nothing(kind, y):
    units = np.array([2.0**-400, 2.0**400, 1])
    plain, awkward = table(kind(), X, y), table(kind(), X * units + [0, 0, 1.7e9], y)
    assert_allclose(awkward[1:].mul(units, axis=0), plain[1:], rtol=1e-8)


@both
def test_the_order_of_the_rows_does_not_matter(kind, y):
    model = kind().fit(X, y)
    assert_allclose(ck.weight_table(model, X[::-1], y[::-1]), ck.weight_table(model, X, y))


@pytest.mark.parametrize("model", [ck.Ridge(0), ck.Lasso(0), ck.PNormRegression(2)], ids=repr)
def test_least_squares_under_another_name_is_accepted(model):
    assert_allclose(table(model, X, MPG), table(ck.LinearRegression(), X, MPG))


def test_a_pipeline_names_the_rows_by_its_encoded_features():
    prepare = make_column_transformer(
        (StandardScaler(), ["weight"]),
        (OneHotEncoder(drop="first", sparse_output=False), ["origin"]),
        verbose_feature_names_out=False,
    )
    ours = table(make_pipeline(prepare, ck.LinearRegression()), CARS, MPG)
    assert list(ours.index) == ["intercept", "weight", "origin_2", "origin_3"]
    theirs = sm.OLS(MPG, sm.add_constant(prepare.transform(CARS))).fit()
    assert_allclose(ours["standard_error"], theirs.bse, rtol=1e-8)


def test_intervals_from_five_samples_cover_the_slope_95_times_in_100():
    rng, x = np.random.default_rng(0), np.arange(5.0)[:, None]
    rows = [table(ck.LinearRegression(), x, 2 * x[:, 0] + rng.normal(size=5)) for _ in range(400)]
    covered = np.mean([row.loc["x0", "low"] < 2 < row.loc["x0", "high"] for row in rows])
    assert 0.92 < covered < 0.98  # Gaussian intervals would cover 0.855.


@pytest.mark.parametrize(
    ("model", "y", "reason"),
    [
        (ck.Ridge(), MPG, "penalty"),
        (ck.Lasso(), MPG, "penalty"),
        (ck.RidgeCV([1, 2]), MPG, "penalty"),
        (ck.LogisticRegression(lam=0.1), THRIFTY, "penalty"),
        (ck.LogisticRegression(), CARS["origin"], "two classes"),
        (ck.PNormRegression(1), MPG, "not p = 1"),
        (ck.TreeRegressor(1), MPG, "Fit ck.LinearRegression"),
    ],
)
def test_a_model_that_the_formula_does_not_cover_is_refused(model, y, reason):
    with pytest.raises(ValueError, match=reason):
        table(model, X, y)


@both
def test_an_unfitted_or_rank_deficient_model_is_refused(kind, y):
    with pytest.raises(NotFittedError):
        ck.weight_table(kind(), X, y)
    doubled = X.assign(tons=X["weight"] / 2000)
    with pytest.warns(DependentColumnsWarning):
        model = kind().fit(doubled, y)
    with pytest.raises(ValueError, match=r"\['weight', 'tons'\].*rank-deficient"):
        ck.weight_table(model, doubled, y)


def test_a_fit_through_every_point_is_refused():
    with pytest.raises(ValueError, match="no degrees of freedom"):
        table(ck.LinearRegression(), [[0], [1]], [1, 3])


@both
def test_other_data_are_refused(kind, y):
    model, twice = kind().fit(X, y), np.tile(X.index, 2)
    others = [
        (X[:300], y[:300]),
        (X.loc[twice], y[twice]),
        (X, y[::-1]),
        (X + 1, y),
        (X, X["year"]),
    ]
    for data in others:
        with pytest.raises(ValueError, match="not fitted to these data"):
            ck.weight_table(model, *data)


def test_a_penalty_cannot_be_hidden_after_the_fit():
    with pytest.raises(ValueError, match="these settings"):
        ck.weight_table(ck.Ridge(1).fit(X, MPG).set_params(lam=0), X, MPG)
