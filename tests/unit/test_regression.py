"""LinearRegression: NIST's certified digits, its warnings, and its life among scikit-learn's."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import check_estimator

import coursekit as ck
from coursekit._checks.dependence import DependentColumnsWarning
from coursekit.estimators import LinearRegression

SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Longley", *(f"Wampler{k}" for k in range(1, 5))]
DIGITS = dict.fromkeys(SETS, 7) | {"Filip": 6.5, "Wampler5": 5}
dependence_expected = pytest.mark.filterwarnings(
    "ignore::coursekit._checks.dependence.DependentColumnsWarning"
)


@pytest.mark.parametrize("name", DIGITS)
def test_the_certified_digits_hold_in_any_order_of_the_rows(nist, name):
    table, certified = nist(name)
    y, X = table.pop("y").to_numpy(), table.to_numpy(dtype=float)
    if certified["degree"]:
        X = X ** np.arange(1, certified["degree"] + 1)
    expected, rng = np.array(certified["coef"], dtype=float), np.random.default_rng(0)
    for rows in [np.arange(len(y)), *(rng.permutation(len(y)) for _ in range(10))]:
        model = LinearRegression(certified["intercept"]).fit(X[rows], y[rows])
        w = np.append(model.intercept_, model.coef_)[-len(expected) :]
        assert_allclose(w, expected, rtol=10 ** -DIGITS[name])


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_the_worked_line(form):
    X, y = form([[0], [1], [2], [3]]), [1, 3, 4, 8]
    model = ck.LinearRegression().fit(X, y)
    assert_allclose([model.intercept_, *model.coef_, model.rank_], [0.7, 2.2, 1])
    assert np.mean((model.predict(X) - y) ** 2) == pytest.approx(0.45)
    assert model.score(X, y) == pytest.approx(0.930769230769231)


@dependence_expected
@pytest.mark.parametrize("shape", [(20, 3), (4, 4), (3, 8)])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_data_are_never_modified(shape, order, fit_intercept):
    X = np.array(np.random.default_rng(0).normal(size=shape), order=order)
    y = X.sum(axis=1)
    before = X.copy(), y.copy()
    LinearRegression(fit_intercept).fit(X, y).predict(X)
    assert np.array_equal(X, before[0]) and np.array_equal(y, before[1])


def test_dependent_columns_are_named_and_the_others_are_not():
    cars = ck.load_dataset("auto")
    table = cars[["weight", "year"]].assign(kilograms=cars["weight"] * 0.45359237)
    with pytest.warns(DependentColumnsWarning, match="Columns 'weight', 'kilograms' of X.*Drop 1"):
        model = LinearRegression().fit(table, cars["mpg"])
    two = table[["weight", "year"]]
    assert_allclose(model.predict(table), LinearRegression().fit(two, cars["mpg"]).predict(two))


@pytest.mark.parametrize(
    ("column", "fit_intercept", "message"),
    [(1, True, "Column 0 of X is constant.*Drop it"), (0, False, "Column 0 of X is zero")],
)
def test_a_useless_column_is_named(column, fit_intercept, message):
    with pytest.warns(DependentColumnsWarning, match=message):
        LinearRegression(fit_intercept).fit([[column, 1], [column, 2], [column, 4]], [1, 2, 3])


def test_more_columns_than_rows_fit_exactly_and_warn():
    X, y = np.random.default_rng(0).normal(size=(5, 30)), np.arange(5.0)
    with pytest.warns(
        DependentColumnsWarning, match="0, 1, .* 18 more.*31 weights and only 5 rows"
    ):
        model = LinearRegression().fit(X, y)
    assert_allclose(model.predict(X), y, atol=1e-13)


def test_text_is_traced_to_its_column():
    cars = ck.load_dataset("auto")
    with pytest.raises(ValueError, match="column 'name', is text"):
        LinearRegression().fit(cars.drop(columns="mpg"), cars["mpg"])


def test_fit_intercept_must_be_a_truth_value():
    with pytest.raises(ValueError, match="True or False"):
        LinearRegression("no").fit([[0], [1]], [0, 1])


def test_a_grid_search_over_a_pipeline_finds_the_true_model():
    x = np.random.default_rng(0).uniform(-2, 2, (40, 1))
    pipeline = make_pipeline(PolynomialFeatures(include_bias=False), LinearRegression())
    grid = {"polynomialfeatures__degree": [1, 2], "linearregression__fit_intercept": [False, True]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(x, 5 + x[:, 0] ** 2)
    assert search.predict([[3]]) == pytest.approx(14)


@dependence_expected
def test_scikit_learn_accepts_the_estimator():
    results = check_estimator(LinearRegression(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@dependence_expected
@pytest.mark.parametrize(
    ("shape", "repeated", "most"),
    [((40_000, 20), False, 0.1), ((40_000, 20), True, 0.1), ((60, 3000), False, 3)],
)
def test_memory_is_a_small_multiple_of_the_data(shape, repeated, most):
    X = np.random.default_rng(0).normal(size=shape)
    if repeated:
        X[:, 1] = X[:, 0]
    y = X.sum(axis=1)
    tracemalloc.start()
    LinearRegression().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < most * X.nbytes
