from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from coursekit import logistic
from coursekit.newton import newtons_method

X, Y = np.column_stack([np.ones(6), np.arange(6)]), [0, 0, 1, 0, 1, 1]
LOSS = partial(logistic.loss, X, Y), partial(logistic.gradient, X, Y), partial(logistic.hessian, X)


@given(st.integers(0, 1000))
def test_one_step_solves_a_quadratic(seed):
    rng = np.random.default_rng(seed)
    A, best = rng.normal(size=(6, 3)), rng.normal(size=3)
    H = A.T @ A
    run = newtons_method(
        lambda w: (w - best) @ H @ (w - best) / 2, lambda w: H @ (w - best), lambda w: H, [0, 0, 0]
    )
    assert run.n_steps == 1
    assert_allclose(run.w, best)


@pytest.mark.parametrize("start", [[0, 0], [5, 3], [-10, -2]])
def test_halving_reaches_the_optimum_from_a_poor_start(start):
    run = newtons_method(*LOSS, start, tol=1e-12)
    assert run.status == "converged"
    assert np.diff(run.losses).max() < 1e-13
    assert_allclose(run.w, [-3.03506896462855, 1.21402758585142], atol=1e-9)


def test_running_out_of_steps_is_reported():
    run = newtons_method(*LOSS, [0, 0], max_steps=2)
    assert (run.status, run.n_steps) == ("max_steps", 2)


@pytest.mark.parametrize(
    ("hessian", "message"),
    [
        ([[2, 0], [0, -2]], "not positive definite"),
        ([[1]], "shape"),
        ([[1, 1], [0, 1]], "symmetric"),
    ],
)
def test_a_hessian_with_no_minimum_is_refused(hessian, message):
    with pytest.raises(ValueError, match=message):
        newtons_method(lambda w: w @ w, lambda w: 2 * w, lambda w: hessian, [1, 1])


def test_a_gradient_that_points_the_wrong_way_ends_in_an_error():
    with pytest.raises(ValueError, match="Check the gradient"):
        newtons_method(lambda w: w[0], lambda w: [-1], lambda w: 1, [0])
