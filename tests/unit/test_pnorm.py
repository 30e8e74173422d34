import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import QuantileRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import coursekit as ck
from coursekit._checks.dependence import DependentColumnsWarning


@pytest.fixture
def plant():
    table = ck.load_dataset("stackloss")
    return table.drop(columns="STACKLOSS"), table["STACKLOSS"]


@pytest.mark.filterwarnings("ignore::coursekit._checks.dependence.DependentColumnsWarning")
@pytest.mark.parametrize("p", [1, 1.5, 4])
def test_it_passes_the_checks_of_scikit_learn(p):
    check_estimator(ck.PNormRegression(p), on_skip=None)


def test_p_1_agrees_with_median_regression(plant):
    ours = ck.PNormRegression(1).fit(*plant)
    theirs = QuantileRegressor(quantile=0.5, alpha=0).fit(*plant)
    assert_allclose([ours.intercept_, *ours.coef_], [theirs.intercept_, *theirs.coef_], rtol=1e-10)


@pytest.mark.parametrize("p", [1, 1.5, 2, 9])
def test_lists_arrays_and_tables_give_one_fit_and_are_left_alone(plant, p):
    X, y = plant[0].to_numpy(float), plant[1].to_numpy(float)
    X.flags.writeable = y.flags.writeable = False
    expected = ck.PNormRegression(p).fit(X, y).predict(X)
    for features, targets in [plant, (X.tolist(), y.tolist())]:
        assert_allclose(ck.PNormRegression(p).fit(features, targets).predict(features), expected)
    assert plant[0].equals(ck.load_dataset("stackloss").drop(columns="STACKLOSS"))


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), ("warm", "text")])
def test_the_column_that_holds_a_bad_value_is_named(plant, value, word):
    X, y = plant
    X = X.assign(WATERTEMP=[value, *X["WATERTEMP"][1:]])
    with pytest.raises(ValueError, match=f"'WATERTEMP'.*{word}"):
        ck.PNormRegression(1).fit(X, y)


@pytest.mark.parametrize("p", [1, 2, 4])
def test_dependent_columns_are_named(plant, p):
    X, y = plant
    with pytest.warns(DependentColumnsWarning, match="'WATERTEMP', 'fahrenheit'"):
        model = ck.PNormRegression(p).fit(X.assign(fahrenheit=1.8 * X["WATERTEMP"] + 32), y)
    assert model.rank_ == 3


def test_a_grid_search_through_a_pipeline_prefers_p_1_among_outliers():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2))
    y = X @ [1, 2] + 0.1 * rng.normal(size=60) + 50 * (np.arange(60) % 10 == 0)
    pipeline = make_pipeline(StandardScaler(), ck.PNormRegression())
    grid = {"pnormregression__p": [4, 1, 2]}
    search = GridSearchCV(pipeline, grid, scoring="neg_median_absolute_error", cv=3).fit(X, y)
    assert search.best_params_ == {"pnormregression__p": 1}


@pytest.mark.parametrize("settings", [{"p": 0.5}, {"fit_intercept": "no"}])
def test_a_bad_setting_is_named(plant, settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
        ck.PNormRegression(**settings).fit(*plant)
