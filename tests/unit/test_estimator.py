"""The input checks that every estimator shares, and the errors that they give."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.utils.validation import validate_data

import coursekit as ck
from coursekit._checks.estimator import (
    LinearModel,
    classification_data,
    new_features,
    regression_data,
)

ROWS, Y = [[1, 10], [2, 30], [4, 20], [8, 50]], [1, 0, 0, 1]
TABLE = pd.DataFrame(ROWS, columns=["age", "dose"])


class Regressor(LinearModel):
    def fit(self, X, y):
        regression_data(self, X, y)
        return self


class Classifier(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.codes_ = classification_data(self, X, y)[1]
        return self


either = pytest.mark.parametrize("model", [Regressor, Classifier])
FORMS = {
    "lists": ROWS,
    "integers": np.array(ROWS, dtype=np.int32),
    "single precision": np.array(ROWS, dtype=np.float32),
    "by columns": np.asfortranarray(ROWS, dtype=float),
    "strided": np.repeat(np.array(ROWS, dtype=float), 2, axis=1)[:, ::2],
    "objects": np.array(ROWS, dtype=object),
    "squares overflow": np.array(ROWS) * 1e200,
    "table": TABLE,
    "unnamed table": pd.DataFrame(ROWS),
    "nullable table": TABLE.astype("Int64"),
    "table with booleans": TABLE.assign(old=TABLE["age"] > 3),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("targets", [list, np.array, pd.Series])
def test_each_form_of_input_is_read_as_scikit_learn_reads_it(form, targets):
    ours, theirs, X = Regressor(), Regressor(), FORMS[form]
    features, y = regression_data(ours, X, targets(Y))
    assert features.dtype == y.dtype == np.float64
    assert_array_equal(features, validate_data(theirs, X, dtype=float))
    assert_array_equal(y, Y)
    assert_array_equal(new_features(ours, X), features)
    assert vars(ours).keys() == {*vars(theirs), "n_samples_fit_"}
    for name, value in vars(theirs).items():
        assert_array_equal(getattr(ours, name), value, strict=True)


def test_an_array_of_floats_is_not_copied():
    X = np.array(ROWS, dtype=float)
    assert regression_data(Regressor(), X, np.array(Y))[0] is X


@either
@pytest.mark.parametrize(
    ("column", "problem"),
    [
        ([1, 2, "high", 4], r"text \('high'\).*09_project"),
        (pd.Categorical(["1", "2", "high", "4"]), r"text \('high'\)"),
        ([1, 2, np.nan, 4], "NaN, a missing value.*09_project"),
        ([1, 2, -np.inf, 4], "infinite"),
        (np.array([1, 2, None, 4], dtype=object), "(None|NaN)"),
        (np.array([1, 2, pd.NA, 4], dtype=object), "(<NA>|NaN).* a missing value"),
        (pd.array([1, 2, pd.NA, 4], dtype="Int64"), "(<NA>|NaN).* a missing value"),
    ],
)
def test_a_bad_entry_is_traced_to_its_column_and_position(model, column, problem):
    table = TABLE.assign(dose=column).set_axis([7, 5, 3, 1])
    for X in [table, table.to_numpy(), table.to_numpy().tolist()]:
        with pytest.raises(ValueError, match=r"X\[2, 1\]"):
            model().fit(X, np.array(Y))
    with pytest.raises(ValueError, match=rf"X\[2, 1\], in column 'dose', is {problem}"):
        new_features(model().fit(TABLE, Y), table)


@pytest.mark.parametrize("columns", [["day"], ["age", "day"]])
def test_dates_are_not_silently_counted_in_nanoseconds(columns):
    table = TABLE.assign(day=pd.date_range("2020-01-01", periods=4))[columns]
    with pytest.raises(ValueError, match="column 'day', is a date"):
        Regressor().fit(table, Y)


@either
@pytest.mark.parametrize("missing", [np.nan, None, pd.NA])
@pytest.mark.parametrize("targets", [list, np.array, pd.Series])
def test_a_missing_target_is_traced_to_its_position(model, missing, targets):
    with pytest.raises(ValueError, match=r"y\[2\] is .*a missing value"):
        model().fit(TABLE, targets([1, 0, missing, 1]))


@pytest.mark.parametrize("missing", [np.nan, None, pd.NA])
@pytest.mark.parametrize("targets", [list, pd.Series])
def test_a_missing_label_does_not_become_a_class(missing, targets):
    with pytest.raises(ValueError, match=r"y\[2\] is .*a missing value"):
        Classifier().fit(TABLE, targets(["no", "yes", missing, "no"]))


@pytest.mark.parametrize("targets", [list, np.array, pd.Series])
def test_a_regressor_refuses_words_as_targets(targets):
    with pytest.raises(ValueError, match=r"y\[0\] is text \('no'\).*classifier"):
        Regressor().fit(TABLE, targets(["no", "yes", "yes", "no"]))


@either
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3, 4], [5], [6, 7]], Y, "row 2 has length 1 and row 0 has 2"),
        (np.arange(4.0), Y, "Reshape your data"),
        (np.empty((0, 2)), [], "0 sample"),
        (np.array(ROWS), np.ones(3), "inconsistent numbers of samples"),
        (np.array(ROWS), np.ones((4, 2)), "1d array|one label a sample"),
        (np.array(ROWS), None, "requires y"),
        (np.array(ROWS) * 1j, Y, "Complex"),
        (np.ma.masked_equal(ROWS, 30), Y, r"X\[1, 1\] is masked"),
    ],
)
def test_data_of_the_wrong_form_are_refused(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model().fit(X, y)


def test_sparse_features_are_made_dense_or_refused_with_the_cure():
    assert_array_equal(regression_data(Regressor(), sparse.csr_array(ROWS), Y)[0], ROWS)
    with pytest.raises(MemoryError, match="A dense copy of X"):
        Regressor().fit(sparse.coo_array((10**7, 10**7)), Y)
    with pytest.raises(TypeError, match="toarray"):
        ck.ridge_path(sparse.csr_array(ROWS), Y, [1])


@pytest.mark.parametrize("y", [np.reshape(Y, (4, 1)), pd.DataFrame({"y": Y})])
def test_a_column_of_targets_is_flattened_before_it_can_broadcast(y):
    with pytest.warns(DataConversionWarning):
        assert_array_equal(regression_data(Regressor(), TABLE, y)[1], Y)


@pytest.mark.parametrize("pair", [(0, 1), (-1, 1), (1.0, 2.0), (False, True), ("no", "yes")])
@pytest.mark.parametrize("targets", [list, np.array, pd.Series, pd.Categorical])
def test_labels_are_numbered_in_sorted_order(pair, targets):
    model = Classifier().fit(TABLE, targets([pair[k] for k in Y]))
    assert (tuple(model.classes_), model.codes_.tolist()) == (pair, Y)


def test_a_classifier_refuses_measurements_and_mixed_labels():
    with pytest.raises(ValueError, match="continuous"):
        Classifier().fit(TABLE, np.array([0.5, 0.5, 1.5, 2.5]))
    with pytest.raises(ValueError, match="mixes labels"):
        Classifier().fit(TABLE, pd.Series([0, "yes", 0, "yes"]))


def test_new_features_must_match_the_fitted_ones():
    with pytest.raises(NotFittedError):
        Regressor().predict(TABLE)
    model = Regressor().fit(TABLE, np.array(Y))
    with pytest.raises(ValueError, match="same order"):
        model.predict(TABLE[["dose", "age"]])
    with pytest.warns(UserWarning, match="feature names"):
        new_features(model, np.array(ROWS))
    model.fit(np.array(ROWS), np.array(Y))
    assert not hasattr(model, "feature_names_in_")
    with pytest.raises(ValueError, match="expecting 2 features"):
        model.predict(np.ones((1, 3)))


@pytest.mark.parametrize("labels", [[0.5, 1.5], np.array([3, 7], dtype=object)])
def test_any_two_values_name_two_classes(labels):
    y = np.asarray(labels)[[0, 0, 1, 0, 1, 1]]
    model = ck.LogisticRegression().fit(np.arange(1.0, 7)[:, None], y)
    assert model.coef_.ravel() == pytest.approx([1.21402758585142])
    assert list(model.predict([[1], [6]])) == list(labels)
