import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso

from coursekit.datasets import load_dataset
from coursekit.lasso import lam_max, lasso_path
from coursekit.least_squares import least_squares

FEATURES = {
    "plain": lambda rng, N, d: rng.normal(size=(N, d)),
    "correlated": lambda rng, N, d: 1e-3 * rng.normal(size=(N, d)) + rng.normal(size=(N, 1)),
    "duplicated": lambda rng, N, d: rng.normal(size=(N, d))[:, rng.integers(d, size=d)],
    "constant": lambda rng, N, d: rng.normal(size=(N, d)) * (np.arange(d) % 2 == 0) + 0.1,
    "tied": lambda rng, N, d: rng.integers(-1, 2, (N, d)),
    "low rank": lambda rng, N, d: rng.integers(-1, 2, (N, 3)) @ rng.integers(-1, 2, (3, d)),
    "dummies": lambda rng, N, d: np.eye(d)[rng.integers(d, size=N)],
    "badly scaled": lambda rng, N, d: rng.normal(5, size=(N, d)) * np.geomspace(1e-4, 1e4, d),
}


def violation(X, y, lams, path):
    pulls = 2 / len(y) * (y - path[:, :1] - path[:, 1:] @ X.T) @ X
    w, lam = path[:, 1:], np.reshape(lams, (-1, 1))
    return np.where(w == 0, np.abs(pulls) - lam, np.abs(pulls - lam * np.sign(w))).max()


def test_a_line_with_a_free_intercept():
    path = lasso_path([[0], [1], [2], [3]], [1, 3, 4, 8], [3, 6, 1])
    assert_allclose(path, [[2.5, 1], [4, 0], [1.3, 1.8]], rtol=1e-12)


def test_a_parabola_without_intercept_loses_its_larger_weight_first():
    lams = np.array([0, 0.5, 0.9, 2, 19.6]) / 3
    path = lasso_path([[0, 0], [1, 1], [2, 4]], [0, 1, 2.2], lams, fit_intercept=False)
    expected = [[0, 0.9, 0.1], [0, 0.4, 0.35], [0, 0, 0.55], [0, 0, 8.8 / 17], [0, 0, 0]]
    assert_allclose(path, expected, rtol=1e-10)


@pytest.mark.parametrize("kind", FEATURES)
@given(st.integers(0, 9999), st.integers(2, 25), st.integers(1, 25), st.booleans())
def test_the_optimality_conditions_hold(kind, seed, N, d, intercept):
    rng = np.random.default_rng(seed)
    X, y = FEATURES[kind](rng, N, d).astype(float), rng.integers(4, size=N).astype(float)
    top = max(lam_max(X, y, intercept), 1e-3)
    lams = top * rng.permutation(np.geomspace(1, 1e-9, 19))
    path = lasso_path(X, y, lams, intercept)
    assert violation(X, y, lams, path) <= 1e-8 * top
    assert not path[lams.argmax(), 1:].any()
    assert np.count_nonzero(path[:, 1:], axis=1).max() <= N - intercept


@pytest.mark.parametrize("kind", FEATURES)
@given(st.integers(0, 9999), st.integers(2, 40), st.integers(1, 12), st.floats(-6, 0))
def test_one_penalty_alone_gives_its_row_of_the_path(kind, seed, N, d, power):
    rng = np.random.default_rng(seed)
    X, y = FEATURES[kind](rng, N, d).astype(float), rng.integers(4, size=N).astype(float)
    top = max(lam_max(X, y), 1e-3)
    lam = top * 10**power
    alone, path = lasso_path(X, y, [lam]), lasso_path(X, y, [lam, top])
    assert violation(X, y, [lam], alone) <= 1e-8 * top
    assert_allclose(X @ alone[0, 1:], X @ path[0, 1:], rtol=1e-6, atol=1e-6)


def test_one_penalty_on_correlated_features():
    rng = np.random.default_rng(0)
    A, z = rng.normal(size=(80, 30)) + rng.normal(size=(80, 1)), rng.normal(size=80)
    theirs = Lasso(3 / 80, fit_intercept=False, tol=1e-14, max_iter=10**5).fit(A, z).coef_
    assert 0 < np.count_nonzero(theirs) < 30
    assert_allclose(lasso_path(A, z, 3 / 40, fit_intercept=False)[0, 1:], theirs, rtol=1e-8)


def test_agrees_with_coordinate_descent_zeros_included():
    rng = np.random.default_rng(0)
    X = rng.normal(3, size=(40, 12))
    y = X[:, :4] @ [3, -2, 1, 0.5] + rng.normal(size=40)
    for lam, w in zip([0.1, 2], lasso_path(X, y, [0.1, 2])):
        peer = Lasso(lam / 2, tol=1e-14).fit(X, y)
        assert_allclose(w, np.append(peer.intercept_, peer.coef_), rtol=1e-8)
    assert lasso_path(X, y, 0.999 * lam_max(X, y))[0, 1:].any()
    assert_array_equal(lasso_path(X, y, 0)[0], least_squares(X, y))
    assert_allclose(lasso_path(X, y + 1e6, 2)[0, 1:], w[1:], rtol=1e-8)


def test_the_diabetes_features_enter_in_the_published_order():
    table = load_dataset("diabetes").to_numpy()
    X, y = (table[:, :10] - table[:, :10].mean(axis=0)) / table[:, :10].std(axis=0), table[:, 10]
    active = lasso_path(X, y, np.geomspace(100, 0.01, 2000))[:, 1:] != 0
    _, changed = np.nonzero(np.diff(active, axis=0))
    assert (changed + 1).tolist() == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1, 7, 7]


def test_says_so_when_rounding_spoils_the_conditions():
    x = np.linspace(0, 1, 30)
    X, y = np.vander(x, 16, increasing=True)[:, 1:], np.random.default_rng(0).normal(size=30)
    with pytest.warns(RuntimeWarning, match="For λ up to 1e-15, rounding"):
        path = lasso_path(X, y, [1e-6, 1e-15])
    assert violation(X, y, [1e-6], path[:1]) <= 1e-8 * lam_max(X, y)


def test_time_stamps_draw_no_false_alarm():
    t, s = np.random.default_rng(0).uniform([1.7e9, 0], [2.7e9, 600], (200, 2)).T
    (w,) = lasso_path(np.column_stack([t, t + s]), s / 60, [0.2])
    assert_allclose(w[1:], [-1 / 60, 1 / 60], rtol=1e-3)
