from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import expit, log_expit, softmax
from sklearn import metrics

from coursekit import logistic

X, Y = np.column_stack([np.ones(6), np.arange(6)]), [0, 0, 1, 0, 1, 1]


def test_the_sigmoid_and_its_slope_at_three_points():
    h = logistic.sigmoid([-2, 0, 2])
    assert_allclose(h, [0.119202922022118, 0.5, 0.880797077977882], rtol=1e-12)
    slopes = [logistic.hessian([[1]], [t])[0, 0] for t in (-2, 0, 2)]
    assert_allclose(slopes, [0.104993585403507, 0.25, 0.104993585403507], rtol=1e-12)


@given(st.floats(-1e300, 1e300))
def test_any_score_gives_what_scipy_gives(t):
    assert_allclose(logistic.sigmoid(t), expit(t), rtol=1e-14, atol=1e-300)
    losses = logistic.sample_losses([t, t], [1, 0])
    assert_allclose(losses, -log_expit([t, -t]), rtol=1e-14, atol=1e-300)


@pytest.mark.parametrize(
    ("w", "loss", "gradient"),
    [
        ([0, 0], 0.693147180559945, [0, -0.583333333333333]),
        ([-1, 0.5], 0.494872966989893, [0.0529290793656073, -0.123829107018009]),
    ],
)
def test_loss_and_gradient_on_six_samples(w, loss, gradient):
    assert logistic.loss(X, Y, w) == pytest.approx(loss, abs=1e-12)
    assert_allclose(logistic.gradient(X, Y, w), gradient, atol=1e-12)


def test_the_loss_neither_saturates_nor_loses_a_tiny_value():
    scores, y = [40, -800, 40], [0, 1, 1]
    assert_allclose(logistic.sample_losses(scores, y), [40, 800, 4.248354255291589e-18], rtol=1e-14)
    assert logistic.cross_entropy(scores, y) == 280


def test_a_column_of_labels_does_not_broadcast():
    assert logistic.cross_entropy([1, -2], [[1], [0]]) == logistic.cross_entropy([1, -2], [1, 0])


def test_derivatives_match_statsmodels_over_several_blocks():
    rng = np.random.default_rng(0)
    design, y = sm.add_constant(rng.normal(size=(5000, 3))), rng.integers(2, size=5000)
    w, peer = rng.normal(size=4), sm.Logit(y, design)
    assert logistic.loss(design, y, w) == pytest.approx(-peer.loglike(w) / 5000)
    assert_allclose(logistic.gradient(design, y, w), -peer.score(w) / 5000)
    assert_allclose(logistic.hessian(design, w), -peer.hessian(w) / 5000)


@given(st.floats(-2, 2), st.floats(-2, 2), st.floats(0, 3))
def test_penalised_derivatives_match_finite_differences(w0, w1, lam):
    w, gradient = np.array([w0, w1]), partial(logistic.gradient, X, Y, lam=lam)
    assert logistic.loss(X, Y, w, lam) == pytest.approx(logistic.loss(X, Y, w) + lam * w1**2)
    assert_allclose(gradient(w), approx_fprime(w, partial(logistic.loss, X, Y, lam=lam)), atol=1e-5)
    assert_allclose(logistic.hessian(X, w, lam), approx_fprime(w, gradient), atol=1e-5)


@given(st.lists(st.floats(-1e4, 1e4), min_size=3, max_size=3))
def test_class_probabilities_are_the_sigmoids_over_their_sum(scores):
    scores = np.array([scores])
    expected = softmax(log_expit(scores), axis=1)
    assert_allclose(logistic.class_probabilities(scores), expected, rtol=1e-9, atol=1e-200)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_the_confusion_matrix_is_scikit_learns(pairs):
    y, guess = np.transpose(pairs)
    expected = metrics.confusion_matrix(y, guess, labels=[False, True])
    assert logistic.confusion_matrix(y, guess).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (logistic.cross_entropy, ([1, 2], [-1, 1]), "0 or 1, but y holds -1"),
        (logistic.cross_entropy, ([1, 2], [1]), "2 scores but 1 labels"),
        (logistic.cross_entropy, ([1, np.nan], [0, 1]), r"scores\[1\] is NaN"),
        (logistic.gradient, (X, Y, [1, 2, 3]), "2 columns but w has 3"),
        (logistic.loss, (X, Y, [1, 2], -1), "lam must be"),
        (logistic.confusion_matrix, ([0, 1], [1]), "2 labels but 1 predictions"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
