"""What holds for every estimator: a fit is all or nothing, and scikit-learn's tools take it."""

import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import coursekit as ck

NAMES = [name for name in ck.__all__ if name[0].isupper()]
RNG = np.random.default_rng(0)
WIDE, NARROW, Y = RNG.normal(size=(60, 5)), RNG.normal(size=(40, 2)), np.arange(60) % 2
PENGUINS = ck.load_dataset("penguins").dropna(subset="body_mass_g")


def make(name):
    model = getattr(ck, name)()
    quick = {"n_estimators": 5, "max_depth": 2, "random_state": 0, "lam": 0.01, "lams": [0.01, 1]}
    return model.set_params(**{k: v for k, v in quick.items() if k in model.get_params()})


@pytest.fixture(params=NAMES)
def model(request):
    return make(request.param)


def fit_until(model, X, y, calls):
    """Fit, pressing Ctrl+C after so many calls within the package. Return how many were made."""
    made = 0

    def press(frame, event, _):
        nonlocal made
        # A generator may be running only to be closed, and Python ignores an exception there.
        plain = not frame.f_code.co_flags & 0x20
        if plain and frame.f_globals.get("__name__", "").startswith("coursekit"):
            made += 1
            if made == calls:
                raise KeyboardInterrupt

    tracer = sys.gettrace()
    sys.settrace(press)
    try:
        model.fit(X, y)
    finally:
        sys.settrace(tracer)
    return made


def test_an_interrupted_fit_leaves_the_old_model_whole_or_no_model(model):
    unfitted, before = clone(model), model.fit(WIDE, Y).predict(WIDE)
    clone(model).fit(NARROW, Y[:40])  # Whatever is done only once is done by now.
    total, state = fit_until(clone(model), NARROW, Y[:40], None), pickle.dumps(model)
    for calls in np.unique(np.geomspace(1, total, 12).round()):
        for victim in (model, unfitted):
            with pytest.raises(KeyboardInterrupt):
                fit_until(victim, NARROW, Y[:40], calls)
        assert pickle.dumps(model) == state
        with pytest.raises(NotFittedError):
            unfitted.predict(NARROW)
    assert_array_equal(model.predict(WIDE), before)
    assert model.fit(NARROW, Y[:40]) is model and model.n_features_in_ == 2


def test_a_failed_fit_leaves_the_old_model_whole(model):
    before = model.fit(WIDE, Y).predict(WIDE)
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        model.fit(NARROW, Y)
    with pytest.raises(ValueError, match="expecting 5 features"):
        model.predict(NARROW)
    assert_array_equal(model.predict(WIDE), before)


def test_a_failed_refit_cannot_send_the_trees_outside_a_narrow_table():
    model = ck.BoostedClassifier(n_estimators=3).fit(RNG.normal(size=(50, 5000)), Y[:50])
    with pytest.raises(ValueError, match="one class"):
        model.fit(NARROW, np.zeros(40))
    with pytest.raises(ValueError, match="expecting 5000 features"):
        model.predict_proba(NARROW)


def test_pipelines_and_inspection_tools_take_a_table_with_gaps_and_text(model):
    X = PENGUINS[["flipper_length_mm", "bill_length_mm", "sex"]].copy()
    X.iloc[::7, 1] = np.nan
    mass = PENGUINS["body_mass_g"] / 1000
    y = (mass > 4.5).map({False: "light", True: "weighty"}) if is_classifier(model) else mass
    prepare = make_column_transformer(
        (SimpleImputer(), ["flipper_length_mm", "bill_length_mm"]),
        (OneHotEncoder(drop="first", sparse_output=False), ["sex"]),
    ).set_output(transform="pandas")
    pipeline = make_pipeline(prepare, model).fit(X, y)
    scoring = "roc_auc" if is_classifier(model) else "r2"
    losses = permutation_importance(pipeline, X, y, scoring=scoring, n_repeats=1, random_state=0)
    assert losses.importances_mean.argmax() == 0
    curve = partial_dependence(pipeline, X, ["flipper_length_mm"], grid_resolution=2)
    short, long = curve.average[0]
    assert short < long
    if is_classifier(model):
        p = pipeline.predict_proba(X)[:, 1]
        assert_allclose(get_scorer("roc_auc")(pipeline, X, y), roc_auc_score(y, p))
        shares, _ = calibration_curve(y, p, pos_label="weighty", n_bins=2, strategy="uniform")
        assert shares[0] < 0.2 and shares[1] > 0.8
        assert CalibratedClassifierCV(pipeline, cv=2).fit(X, y).score(X, y) > 0.8
        eager = FixedThresholdClassifier(pipeline, threshold=0.3, response_method="predict_proba")
        assert_array_equal(eager.fit(X, y).predict(X) == "weighty", p >= 0.3)


def test_the_encoders_sparse_output_is_accepted(model):
    X = PENGUINS[["flipper_length_mm"]].astype(str)  # So many categories make the output sparse.
    y = (PENGUINS["sex"] == "male").to_numpy(int)
    sparse, dense = (
        make_pipeline(OneHotEncoder(drop="first", sparse_output=kind), clone(model)).fit(X, y)
        for kind in (True, False)
    )
    assert_allclose(sparse.predict(X), dense.predict(X))


@pytest.mark.parametrize("kind", [ck.Ridge, ck.Lasso])
def test_the_penalised_models_pass_the_checks_of_scikit_learn(kind):
    check_estimator(kind(), on_skip=None)
