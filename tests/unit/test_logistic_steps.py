import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from benchmarks.problems import AWKWARD, classification
from coursekit._numerics import logistic_steps as steps
from coursekit.logistic_fit import fit_logistic


def design(X, y, lam):
    return np.c_[np.ones(len(X)), X], 2 * y - 1, np.r_[0, np.full(X.shape[1], lam)]


def oracle(X, y, lam):
    C = 1 / (2 * len(y) * lam) if lam else np.inf
    model = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-13).fit(X, y)
    return np.append(model.intercept_, model.coef_)


@pytest.mark.parametrize("kind", ["plain", *AWKWARD])
@pytest.mark.parametrize("lam", [0, 0.01])
def test_starting_from_a_sample_loses_no_accuracy(kind, lam):
    X, y = classification(20_000, 5, kind)
    assert_allclose(steps.from_a_sample(*design(X, y, lam)).w, oracle(X, y, lam), rtol=1e-7)


@pytest.mark.parametrize("flaw", ["one class", "rare category", "narrow feature"])
def test_a_sample_unlike_the_rest_does_not_mislead(flaw):
    X, y = classification(8000, 3)
    if flaw == "one class":
        y[:: steps.STRIDE] = 0
    elif flaw == "rare category":
        X[:, 0] = np.arange(8000) % 400 == 1
    else:
        X[:: steps.STRIDE, 0] /= 1000
    assert_allclose(fit_logistic(X, y), oracle(X, y, 0), rtol=1e-7)


@pytest.mark.parametrize("N", [60, 600])
def test_conjugate_gradients_lose_no_accuracy(N):
    X, y = classification(N, 160)
    outcome = steps.by_conjugate_gradients(*design(X, y, 0.01))
    assert_allclose(outcome.w, oracle(X, y, 0.01), atol=1e-8)


def test_conjugate_gradients_give_way_in_a_narrow_valley():
    X, y = classification(200, 160, "correlated")
    assert steps.by_conjugate_gradients(*design(X, y, 1e-7)) is None
    assert_allclose(fit_logistic(X, y, 1e-7), oracle(X, y, 1e-7), atol=1e-6)


def test_a_vanishing_gradient_is_not_taken_for_a_minimum():
    tied = design(np.c_[[-1, 0, 0, 1]], np.array([0, 0, 1, 1]), 0)
    assert steps.newton(*tied, max_steps=100).status == "stuck"


def test_the_inverse_root_ignores_units_but_not_dependence():
    H = np.array([[1e20, 0.5], [0.5, 1e-20]])
    B = steps.inverse_root(H, 1e8)
    assert_allclose(B.T @ H @ B, np.eye(2), atol=1e-14)
    assert steps.inverse_root(np.ones((2, 2)) + 1e-10 * np.eye(2), 1e8) is None
