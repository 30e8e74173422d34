import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import brentq, linprog
from scipy.special import expit
from sklearn.preprocessing import PolynomialFeatures

from benchmarks.logistic import peer
from benchmarks.problems import classification
from benchmarks.timing import peak_memory
from coursekit import logistic
from coursekit.datasets import load_dataset
from coursekit.logistic_fit import SeparableError, fit_logistic

X, Y = np.c_[0:6], [0, 0, 1, 0, 1, 1]
BEST = np.array([-3.03506896462855, 1.21402758585142])


def test_six_overlapping_samples():
    w = fit_logistic(X, Y)
    assert_allclose(w, BEST, atol=1e-11)
    assert logistic.cross_entropy(w[0] + X @ w[1:], Y) == pytest.approx(
        0.412997805841602, abs=1e-12
    )
    assert -w[0] / w[1] == pytest.approx(2.5, abs=1e-12)


def test_six_samples_with_a_penalty():
    assert_allclose(fit_logistic(X, Y, 0.1), [-1.811347116129, 0.724538846451602], atol=1e-11)


def test_separable_classes_need_a_penalty():
    x, y = np.c_[[-3, -1, 1, 3]], [0, 0, 1, 1]
    with pytest.raises(ValueError, match="separable.*no finite optimum.*λ > 0"):
        fit_logistic(x, y)
    assert_allclose(fit_logistic(x, y, 1 / 8), [0, 0.9229290354552128], atol=1e-12)


@pytest.mark.parametrize("N", [60, 6000])
@pytest.mark.parametrize("kind", ["ties", "rare category"])
def test_separation_with_samples_on_the_boundary_is_noticed(N, kind):
    features, y = classification(N, 3, "many ties")
    if kind == "ties":
        total = features[:, 0] + features[:, 1]
        features, y = 0.1 * features + 7, np.where(total == 0, y, total > 0)
    else:
        features[:, 2] = np.isin(np.arange(N), np.flatnonzero(y)[:3])
    with pytest.raises(SeparableError, match="linearly separable"):
        fit_logistic(features, y)


@pytest.mark.parametrize("overlap", [1e-3, 1e-6, 1e-9, 1e-12])
def test_classes_that_barely_overlap_still_fit(overlap):
    margins = np.array([3, 1, -overlap])
    slope = brentq(lambda w: margins @ expit(-w * margins), 0, 50, xtol=1e-13)
    w = fit_logistic(np.c_[np.r_[-margins, margins]], [0, 0, 0, 1, 1, 1])
    assert_allclose(w, [0, slope], atol=1e-6)


@given(st.integers(0, 10_000))
def test_a_fit_is_stationary_and_a_refusal_is_deserved(seed):
    rng = np.random.default_rng(seed)
    features = rng.integers(-2, 3, (rng.integers(4, 40), 3))
    y = (
        features @ rng.integers(-1, 2, 3) + rng.choice([0.01, 2]) * rng.normal(size=len(features))
        > 0
    )
    assume(0 < y.sum() < len(y))
    if seed % 3 == 0:
        features = np.c_[features, features[:, 0] + features[:, 1]]
    design = np.c_[np.ones(len(y)), features]
    A = design * (2 * y - 1)[:, None]
    measured = (features + 100.1) * 10.0 ** rng.integers(-6, 7, features.shape[1])
    if linprog(-A.sum(axis=0), -A, np.zeros(len(y)), bounds=(-1, 1)).fun < -1e-6:
        with pytest.raises(SeparableError, match="linearly separable"):
            fit_logistic(measured, y)
    else:
        w = fit_logistic(measured, y)
        assert_allclose((expit(w[0] + measured @ w[1:]) - y) @ design, 0, atol=1e-8)


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1e9, 1e200])
def test_a_change_of_units_changes_only_that_weight(unit):
    assert_allclose(fit_logistic(X * unit, Y), BEST / [1, unit], rtol=1e-10)


def test_a_distant_origin_leaves_the_slope_alone():
    assert fit_logistic(X + 1e12, Y)[1] == pytest.approx(BEST[1], rel=1e-10)


@pytest.mark.parametrize("wild", [1e6, 1e15, 1e30])
def test_a_wild_value_on_the_right_side_changes_nothing(wild):
    assert_allclose(fit_logistic(np.r_[X, [[wild]]], [*Y, 1]), BEST, rtol=1e-9)


@pytest.mark.parametrize("wild", [1e6, 1e15, 1e22])
def test_a_wild_value_changes_nothing_among_several_features_either(wild):
    features, y = classification(60, 3)
    w = fit_logistic(features, y)
    extra = fit_logistic(np.r_[features, [[wild, 0, 0]]], [*y, w[1] > 0])
    assert_allclose(extra, w, rtol=1e-9)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_vanishing_gradient_is_not_taken_for_a_minimum(intercept):
    with pytest.raises(SeparableError, match="linearly separable"):
        fit_logistic(np.c_[[-1, 0, 0, 1]], [0, 0, 1, 1], fit_intercept=intercept)


def test_raw_powers_give_the_same_probabilities_as_standardised_ones():
    tumours = load_dataset("breast_cancer")
    raw, scores = tumours.iloc[:, :2].to_numpy(), []
    for features in (raw, (raw - raw.mean(axis=0)) / raw.std(axis=0)):
        powers = PolynomialFeatures(5).fit_transform(features)
        scores.append(powers @ fit_logistic(powers[:, 1:], tumours["target"]))
    assert_allclose(*expit(scores), atol=1e-6)


def test_a_penalty_shares_the_weight_of_large_repeated_columns():
    w = fit_logistic(np.c_[X, 2 * X] * 1e6, Y, 1e-6)
    assert_allclose(w, [BEST[0], BEST[1] / 5e6, 2 * BEST[1] / 5e6], rtol=1e-9)


@pytest.mark.parametrize("shape", [(200, 4), (20, 50), (20, 200)])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_penalty_is_scikit_learns_once_mapped(shape, intercept):
    features, y = classification(*shape)
    model = peer(0.03, len(y), fit_intercept=intercept, tol=1e-13).fit(features + 1, y)
    w = fit_logistic(features + 1, y, 0.03, intercept)
    assert_allclose(w, np.append(model.intercept_, model.coef_), atol=1e-7)


def test_features_that_say_nothing_leave_the_log_odds():
    assert_allclose(fit_logistic(np.full((4, 2), 0.1), [0, 1, 1, 1]), [np.log(3), 0, 0])
    assert_allclose(fit_logistic(np.zeros((4, 2)), [0, 1, 1, 1], fit_intercept=False), 0)


@pytest.mark.parametrize("kind", ["plain", "repeated column", "wide"])
def test_memory_stays_below_three_times_the_data(kind):
    features, y = classification(*((100, 5000) if kind == "wide" else (20_000, 30)))
    if kind == "repeated column":
        features[:, 0] = features[:, 1]
    lam = 0.01 * (kind == "wide")
    assert peak_memory(lambda: fit_logistic(features, y, lam)) < 3 * features.nbytes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, [1] * 6), "one class"),
        ((X, [1, 2] * 3), "0 or 1"),
        ((X, Y, -0.1), "lam must be"),
        ((X, Y, np.nan), "lam must be"),
        ((X, Y, "0.1"), "lam must be"),
        ((X * 1e200, Y, 0.1), "too large"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        fit_logistic(*arguments)
