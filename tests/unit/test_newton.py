from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from coursekit import logistic
from coursekit.newton import newton_step, newtons_method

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


@pytest.mark.parametrize("height", [1e-30, 1, 1e30])
@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_converged_means_the_same_in_any_units(height, unit):
    f, grad, hess = LOSS
    run = newtons_method(
        lambda w: height * f(w / unit),
        lambda w: height * grad(w / unit) / unit,
        lambda w: height * hess(w / unit) / unit**2,
        [0, 0],
    )
    assert run.status == "converged"
    assert_allclose(run.w / unit, [-3.03506896462855, 1.21402758585142], atol=1e-8)


def test_a_loss_that_falls_for_ever_has_not_converged():
    run = newtons_method(lambda w: np.exp(-w), lambda w: -np.exp(-w), lambda w: np.exp(-w), [0])
    assert run.status == "max_steps"


def test_newtons_method_runs_the_step_that_the_lecture_shows(executed):
    assert newton_step in executed(lambda: newtons_method(*LOSS, [0, 0]))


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
