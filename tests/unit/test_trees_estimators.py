"""What holds of all six tree estimators."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import coursekit as ck
from coursekit._numerics import threads
from coursekit.trees import estimators

MODELS = [
    ck.TreeRegressor(),
    ck.TreeClassifier(),
    ck.BaggedRegressor(6, max_features=2, random_state=0),
    ck.BaggedClassifier(6, random_state=0),
    ck.BoostedRegressor(20, max_depth=5, subsample=0.7, colsample=0.7, random_state=0),
    ck.BoostedClassifier(20, max_depth=5),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "c"])
X = np.ascontiguousarray(TABLE)
y = np.digitize(X[:, 0] + X[:, 1] * X[:, 2], [-0.5, 0.5])


def scores(model):
    return getattr(model, "predict_proba", model.predict)(X)


@each_model
def test_scikit_learn_accepts_it(model):
    check_estimator(model, on_skip=None)


@each_model
def test_lists_arrays_and_tables_give_one_model_and_are_left_alone(model):
    features, targets = X.copy(), y.astype(float)
    expected = clone(model).fit(features, targets).predict(features)
    assert np.array_equal(features, X)
    assert np.array_equal(targets, y)
    for given in (X.tolist(), np.asfortranarray(X), TABLE):
        assert np.array_equal(clone(model).fit(given, y.tolist()).predict(given), expected)


@each_model
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), ("oops", "text")])
def test_the_column_with_a_bad_value_is_named(model, value, word):
    spoilt = TABLE.assign(b=[value, *TABLE["b"][1:]])
    with pytest.raises(ValueError, match=f"'b'.*{word}"):
        clone(model).fit(spoilt, y)
    with pytest.raises(ValueError, match=f"'b'.*{word}"):
        clone(model).fit(TABLE, y).predict(spoilt)


@each_model
def test_a_large_array_is_checked_before_predicting(model):
    fitted, large = clone(model).fit(X, y), np.tile(X, (5, 1))
    assert np.array_equal(fitted.predict(large), np.tile(fitted.predict(X), 5))
    with pytest.raises(ValueError, match="features"):
        fitted.predict(large[:, :2])
    large[-1, 2] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        fitted.predict(large)


@each_model
def test_it_works_in_a_pipeline_and_a_grid_search(model):
    name = f"{type(model).__name__.lower()}__max_depth"
    search = GridSearchCV(make_pipeline(StandardScaler(), model), {name: [0, 3]}, cv=2)
    assert search.fit(X, y).best_params_ == {name: 3}


@pytest.mark.parametrize("model", MODELS[2:], ids=lambda model: type(model).__name__)
def test_the_number_of_threads_changes_nothing(model, monkeypatch):
    monkeypatch.setattr(threads, "WORK_PER_THREAD", 10)
    one, *more = (clone(model).set_params(n_jobs=n).fit(X, y) for n in (1, 2, 5))
    for other in more:
        assert np.array_equal(scores(one), scores(other))
        assert np.array_equal(one.feature_importances_, other.feature_importances_)


def test_fits_on_several_threads_at_once_do_not_meet(monkeypatch):
    monkeypatch.setattr(threads, "WORK_PER_THREAD", 400)

    def fitted(model):
        return scores(clone(model).fit(X, y))

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(fitted, MODELS * 2))
    assert all(map(np.array_equal, together, map(fitted, MODELS * 2)))


def test_a_worker_of_joblib_keeps_to_its_share_of_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with threads.Team(None, 1e9) as default, threads.Team(3, 1e9) as asked:
        assert (default.size, asked.size) == (1, 3)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_estimators", 0), ("n_estimators", 2.5), ("learning_rate", 0), ("learning_rate", 2)]
    + [("max_depth", -1), ("lam", -1), ("gamma", np.nan), ("max_bins", 257), ("subsample", 0)]
    + [("colsample", "all"), ("patience", 0), ("loss", "huber"), ("n_jobs", 0)]
    + [("random_state", -1), ("min_child_weight", np.inf)],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        ck.BoostedRegressor(**{name: value}).fit(X, y)


@pytest.mark.parametrize("model", MODELS[::2], ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_targets_too_extreme_to_square_are_refused(model, scale):
    with pytest.raises(ValueError, match="Change their units"):
        clone(model).fit(X, scale * y)


def test_a_failed_refit_on_fewer_columns_leaves_the_old_booster_whole():
    wide = np.random.default_rng(0).normal(size=(50, 5000))
    model = ck.BoostedClassifier(3).fit(wide, wide[:, -1] > 0)
    before = model.predict_proba(wide)
    with pytest.raises(ValueError, match="one class"):
        model.fit(wide[:, :2], np.zeros(50))
    with pytest.raises(ValueError, match="5000 features"):
        model.predict_proba(wide[:, :2])
    assert np.array_equal(model.predict_proba(wide), before)


@each_model
def test_an_interrupted_fit_leaves_the_old_model_or_none(model, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    old, new = clone(model).fit(X, y), clone(model)
    before = scores(old)
    monkeypatch.setattr(estimators, "importances", interrupt)  # The last step of every fit.
    for each in (old, new):
        with pytest.raises(KeyboardInterrupt):
            each.fit(X[:, :2], y % 2)
    assert np.array_equal(scores(old), before)
    with pytest.raises(NotFittedError):
        new.predict(X[:, :2])
