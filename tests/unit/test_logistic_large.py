"""Large fits start from a sample and reuse a Hessian. Neither may cost accuracy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import coursekit as ck
from benchmarks.logistic import peer
from benchmarks.problems import AWKWARD, classification
from coursekit.logistic_fit import STRIDE, SeparableError, fit_logistic
from coursekit.newton import newton_step


def oracle(X, y, lam):
    model = peer(lam, len(y), tol=1e-13).fit(X, y)
    return np.append(model.intercept_, model.coef_)


@pytest.mark.parametrize("kind", ["plain", *AWKWARD])
@pytest.mark.parametrize("lam", [0, 0.01])
def test_starting_from_a_sample_loses_no_accuracy(kind, lam):
    X, y = classification(20_000, 5, kind)
    assert_allclose(fit_logistic(X, y, lam), oracle(X, y, lam), rtol=1e-7)


@pytest.mark.parametrize("kind", ["plain", *AWKWARD])
@pytest.mark.parametrize("lam", [0, 0.01])
def test_reusing_a_hessian_leaves_the_scores_right(kind, lam):
    X, y = classification(20_000, 24, kind)
    error = fit_logistic(X, y, lam) - oracle(X, y, lam)
    assert np.abs(error[0] + X @ error[1:]).max() < 1e-8


@pytest.mark.parametrize("flaw", ["one class", "rare category", "narrow feature"])
@pytest.mark.parametrize("shape", [(8000, 3), (20_000, 24)])
def test_a_sample_unlike_the_rest_does_not_mislead(flaw, shape):
    X, y = classification(*shape)
    if flaw == "one class":
        y[::STRIDE] = 0
    elif flaw == "rare category":
        X[:, 0] = np.arange(len(y)) % 400 == 1
    else:
        X[::STRIDE, 0] /= 1000
    assert_allclose(fit_logistic(X, y), oracle(X, y, 0), rtol=1e-7)


@pytest.mark.parametrize("N", [60, 600])
def test_many_features_lose_no_accuracy(N):
    X, y = classification(N, 160)
    assert_allclose(fit_logistic(X, y, 0.01), oracle(X, y, 0.01), atol=1e-8)


def test_a_narrow_valley_is_followed_to_its_end():
    X, y = classification(200, 160, "correlated")
    assert_allclose(fit_logistic(X, y, 1e-7), oracle(X, y, 1e-7), atol=1e-6)


def test_a_reused_hessian_does_not_hide_a_separable_category():
    X, y = classification(20_000, 24)
    X[:, 0] = np.isin(np.arange(len(y)), np.flatnonzero(y)[:40])
    with pytest.raises(SeparableError, match="linearly separable"):
        fit_logistic(X, y)


@pytest.mark.parametrize("shape", [(50, 2), (20, 60), (20_000, 24)])
def test_the_estimator_moves_only_by_the_step_that_the_lecture_shows(executed, monkeypatch, shape):
    X, y = classification(*shape)
    model = ck.LogisticRegression(lam=0.01)
    assert newton_step in executed(lambda: model.fit(X, y))
    monkeypatch.setattr("coursekit.logistic_fit.newton_step", lambda f, w, *derivatives: w)
    assert not model.fit(X, y).coef_.any()
