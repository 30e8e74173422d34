import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge

from coursekit.least_squares import least_squares
from coursekit.ridge import ridge_path

LINE = [[0], [1], [2], [3]]


def with_sixty_digits(X, y, lam):
    with mpmath.workdps(60):
        M = mpmath.matrix(np.column_stack([np.ones(len(y)), X]).tolist())
        D = mpmath.diag([0] + [len(y) * mpmath.mpf(lam)] * X.shape[1])
        w = mpmath.lu_solve(M.T * M + D, M.T * mpmath.matrix(y.tolist()))
    return np.array(w.tolist(), dtype=float).ravel()


def test_a_line_with_a_free_intercept():
    assert_allclose(ridge_path(LINE, [1, 3, 4, 8], [0.5]), [[23 / 14, 11 / 7]], rtol=1e-12)


def test_the_intercept_is_not_penalised_and_the_loss_is_a_mean():
    assert_allclose(ridge_path(LINE, [101, 103, 105, 107], [5]), [[103.4, 0.4]], rtol=1e-12)


@given(st.integers(0, 999), st.integers(2, 30), st.integers(1, 12), st.booleans())
def test_paths_and_single_fits_agree_with_scikit_learn_in_the_callers_order(seed, N, d, intercept):
    rng = np.random.default_rng(seed)
    X, y, lams = rng.normal(2, size=(N, d)), rng.normal(size=N), [0.3, 20, 1e-3, 0.3]
    for lam, w in zip(lams, ridge_path(X, y, lams, intercept)):
        peer = Ridge(N * lam, fit_intercept=intercept, solver="svd").fit(X, y)
        assert_allclose(w, np.append(peer.intercept_, peer.coef_), atol=1e-9)
        assert_allclose(ridge_path(X, y, lam, intercept)[0], w, atol=1e-9)
        assert intercept or w[0] == 0


@pytest.mark.parametrize("lam", [1e-8, 1e-12, 1e-16])
def test_degree_fifteen_with_a_tiny_penalty(lam):
    x = np.linspace(0, 1, 30)
    X = np.vander(x, 16, increasing=True)[:, 1:]
    y = np.sin(6 * x) + np.random.default_rng(0).normal(0, 0.2, 30)
    exact = with_sixty_digits(X, y, lam)
    for lams in ([lam], [lam, 1]):
        assert np.abs(ridge_path(X, y, lams)[0] - exact).max() < 1e-6 * np.abs(exact).max()


@pytest.mark.parametrize("N", [6, 20])
def test_columns_of_very_different_sizes(N):
    rng = np.random.default_rng(0)
    X, y = rng.normal(5, size=(N, 9)) * rng.permutation(np.logspace(-8, 8, 9)), rng.normal(size=N)
    assert_allclose(ridge_path(X, y, [1e-14, 1])[0], with_sixty_digits(X, y, 1e-14), rtol=1e-7)


def test_twins_share_a_weight_and_a_constant_gets_none():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    for w in ridge_path(np.column_stack([x, np.full(30, 0.1), x]), y, [1e-20, 1]):
        assert w[1] == pytest.approx(w[3], rel=1e-10) and w[2] == 0


def test_no_penalty_is_least_squares_and_shifting_y_moves_only_the_intercept():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(25, 4)), rng.normal(size=25)
    path = ridge_path(X, y, [1, 0])
    assert_array_equal(path[1], least_squares(X, y))
    assert_allclose(ridge_path(X, y + 1e6, [1, 0]) - [1e6, 0, 0, 0, 0], path, atol=1e-9)


def test_a_single_row_is_fitted_by_the_intercept():
    assert_array_equal(ridge_path([[1, 2]], [7], [1, 2]), [[7, 0, 0], [7, 0, 0]])
