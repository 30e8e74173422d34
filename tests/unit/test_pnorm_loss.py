import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from coursekit.losses import mse
from coursekit.pnorm_fit import fit_p_norm
from coursekit.pnorm_loss import p_loss, pull, reweighted_step


def problem(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.ones(12), rng.normal(size=(12, 2))])
    return X, rng.normal(size=12), rng.normal(size=3)


def test_p_2_is_the_mean_squared_error():
    assert p_loss(*problem(0), 2) == pytest.approx(mse(*problem(0)))


@given(st.integers(0, 99), st.floats(1, 6))
def test_the_pulls_make_up_the_gradient(seed, p):
    X, y, w = problem(seed)
    slopes = [(p_loss(X, y, w + h, p) - p_loss(X, y, w - h, p)) / 2e-6 for h in 1e-6 * np.eye(3)]
    assert_allclose(pull(X @ w - y, p) @ X / 12, slopes, rtol=1e-5, atol=1e-6)


@given(st.integers(0, 99), st.floats(1, 2))
def test_a_reweighted_step_goes_downhill_up_to_p_2(seed, p):
    X, y, w = problem(seed)
    assert p_loss(X, y, reweighted_step(X, y, w, p), p) < p_loss(X, y, w, p)


@pytest.mark.parametrize("p", [1.5, 2, 4])
def test_reweighted_steps_reach_the_best_fit(p):
    X, y, w = problem(0)
    for _ in range(60):
        w = reweighted_step(X, y, w, p)
    assert_allclose(w, fit_p_norm(X[:, 1:], y, p), atol=1e-9)


@pytest.mark.parametrize("p", [1, 4])
def test_an_exact_fit_stays_where_it_is(p):
    assert_allclose(reweighted_step([[1, 0], [1, 1], [1, 2]], [1, 3, 5], [1, 2], p), [1, 2])


@pytest.mark.parametrize("p", [0.5, np.inf, np.nan])
def test_a_bad_power_is_refused(p):
    for function, arguments in [(p_loss, problem(0)), (pull, [1]), (reweighted_step, problem(0))]:
        with pytest.raises(ValueError, match="finite and at least 1"):
            function(*arguments, p)
