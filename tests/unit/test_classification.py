import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.logistic import peer as theirs
from coursekit import LogisticRegression, load_dataset
from coursekit._checks.dependence import DependentColumnsWarning

X, Y = np.c_[1.0:7], np.array([0, 0, 1, 0, 1, 1])
PENGUINS = load_dataset("penguins").dropna()
BILLS = PENGUINS[["bill_length_mm", "bill_depth_mm"]]


def test_scikit_learns_checks_pass():
    check_estimator(LogisticRegression(lam=0.01), on_skip=None)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("name", ["tumours", "cars", "penguins"])
def test_unscaled_data_agree_with_statsmodels(name, intercept):
    if name == "tumours":
        table = load_dataset("breast_cancer")
        features, y = table.iloc[:, :10], table["target"]
    elif name == "cars":
        table = load_dataset("auto")
        features, y = table[["weight", "horsepower", "year", "mpg"]], table["origin"] == 1
    else:
        features, y = PENGUINS.iloc[:, 2:6], PENGUINS["sex"] == "male"
    model = LogisticRegression(fit_intercept=intercept).fit(features, y)
    peer = sm.Logit(y, sm.add_constant(features) if intercept else features).fit(disp=False)
    expected = peer.params if intercept else [0, *peer.params]
    assert_allclose(np.append(model.intercept_, model.coef_), expected, rtol=1e-8)
    assert_allclose(model.predict_proba(features)[:, 1], peer.predict(), atol=1e-9)


@pytest.mark.parametrize(
    "names", [(0, 1), (-1, 1), (1, 2), ("no", "yes"), (False, True), (1.0, 4.0)]
)
def test_any_spelling_of_the_labels_gives_one_fit(names):
    model = LogisticRegression().fit(X, [names[k] for k in Y])
    weights = np.append(model.intercept_, model.coef_)
    assert_allclose(weights, [-4.249096550479971, 1.21402758585142], atol=1e-11)
    assert model.predict([[1], [6]]).tolist() == list(names)


def test_a_probability_of_one_half_predicts_the_later_class():
    model = LogisticRegression(fit_intercept=False).fit(X - 3.5, Y)
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]
    assert model.predict([[0]]) == [1]


def test_three_species_match_one_versus_rest():
    binary = theirs(lam=0, N=len(BILLS), tol=1e-12)
    peer = OneVsRestClassifier(binary).fit(BILLS, PENGUINS["species"])
    model = LogisticRegression().fit(BILLS, PENGUINS["species"].astype("category"))
    assert_allclose(model.predict_proba(BILLS), peer.predict_proba(BILLS), atol=1e-9)
    assert_array_equal(model.predict(BILLS), peer.predict(BILLS))
    far = pd.DataFrame(np.random.default_rng(0).normal(0, 1e6, (50, 2)), columns=BILLS.columns)
    assert_allclose(model.predict_proba(far).sum(axis=1), 1)


def test_the_separable_class_is_named():
    with pytest.raises(ValueError, match="'Gentoo' against the rest.*separable.*λ > 0"):
        LogisticRegression().fit(PENGUINS[["body_mass_g", "bill_depth_mm"]], PENGUINS["species"])


def test_a_full_set_of_indicator_columns_fits_and_is_named():
    table = pd.get_dummies(PENGUINS[["body_mass_g", "island"]])
    with pytest.warns(
        DependentColumnsWarning, match="s 'island_Biscoe', .*Torgersen' of.*Drop 1 of"
    ):
        model = LogisticRegression().fit(table, PENGUINS["sex"])
    reduced = LogisticRegression().fit(table.iloc[:, :-1], PENGUINS["sex"])
    assert_allclose(model.predict_proba(table), reduced.predict_proba(table.iloc[:, :-1]))


@pytest.mark.parametrize("intercept", [True, False])
def test_lists_arrays_and_tables_agree_and_are_left_alone(intercept):
    array = X.copy()
    array.flags.writeable = False
    fits = [
        LogisticRegression(fit_intercept=intercept).fit(data, Y).coef_
        for data in (array, X.tolist(), X.astype(np.int8), pd.DataFrame(array, copy=False))
    ]
    assert_allclose(fits, [fits[0]] * 4)


@pytest.mark.parametrize(("value", "word"), [("big", "text"), (np.nan, "NaN")])
def test_the_column_at_fault_is_named(value, word):
    with pytest.raises(ValueError, match=f"'size'.*{word}"):
        LogisticRegression().fit(pd.DataFrame({"age": X[:, 0], "size": [1, 2, value, 4, 5, 6]}), Y)


def test_a_bad_setting_is_named():
    with pytest.raises(ValueError, match="fit_intercept must be"):
        LogisticRegression(fit_intercept="no").fit(X, Y)


def test_a_grid_search_over_a_pipeline_rejects_a_crushing_penalty():
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    search = GridSearchCV(pipeline, {"logisticregression__lam": [100, 0.001]}, cv=3)
    assert search.fit(BILLS, PENGUINS["species"]).best_params_ == {"logisticregression__lam": 0.001}
