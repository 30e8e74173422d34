import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import SGDRegressor

import coursekit as ck
from coursekit import trace
from coursekit.descent import decay, exact_step, line_search
from coursekit.losses import mse, mse_gradient, mse_hessian
from coursekit.quadratics import Quadratic
from coursekit.stochastic import batches

BOWL = Quadratic([[2, -2], [-2, 8]])
LINE, TARGETS = np.vander([0.0, 1, 2, 3], 2, increasing=True), np.array([1.0, 3, 4, 8])


def fit(x, y, rate, **options):
    X = np.column_stack([np.ones(len(x)), x])
    return ck.gradient_descent(
        lambda w: mse(X, y, w), lambda w: mse_gradient(X, y, w), [0, 0], rate, **options
    )


def test_one_lms_update():
    assert_allclose(mse_gradient([[1, 2, 4]], [3], [1, 1, 1]), [8, 16, 32])
    assert_allclose(
        ck.stochastic_descent([[1, 2, 4]], [3], [1, 1, 1], 0.01, epochs=1).w, [0.92, 0.84, 0.68]
    )


def test_one_batch_step_in_both_conventions():
    X, y = np.vander([-1, 0, 1, 2], 3, increasing=True), [2, 1, 2, 6]
    assert_allclose(mse_gradient(X, y, np.zeros(3)), [-5.5, -6, -14])
    mean = ck.stochastic_descent(X, y, np.zeros(3), 0.04, epochs=5000, batch_size=4)
    summed = ck.gradient_descent(
        lambda w: 4 * mse(X, y, w), lambda w: 4 * mse_gradient(X, y, w), np.zeros(3), 0.01
    )
    assert_allclose([mean.path[1], summed.path[1]], [[0.22, 0.24, 0.56]] * 2)
    assert mean.status == "converged"
    assert_allclose(mean.w, [0.85, 0.05, 1.25], atol=1e-7)


def test_exact_line_search_on_the_bowl():
    assert exact_step(BOWL.gradient([2, 1]), BOWL.H) == pytest.approx(5 / 26)
    run = ck.gradient_descent(BOWL, BOWL.gradient, [2, 1], line_search(BOWL.H))
    assert_allclose(run.path[1], [21 / 13, 3 / 13])
    assert run.losses[1] == pytest.approx(2.07692307692308)
    moves = np.diff(run.path[:6], axis=0)
    assert_allclose(np.sum(moves[1:] * moves[:-1], axis=1), 0, atol=1e-12)


@pytest.mark.parametrize(
    ("share", "status"), [(0.99, "converged"), (1, "max_steps"), (1.01, "diverged")]
)
def test_the_stability_limit_of_the_bowl(share, status):
    run = ck.gradient_descent(
        BOWL, BOWL.gradient, [2, 1], share * 0.232408120756002, max_steps=2000
    )
    assert run.status == status


def test_the_exact_step_is_not_best_for_the_whole_run():
    f = Quadratic(np.diag([1, 10]))
    assert ck.gradient_descent(f, f.gradient, [10, 1], line_search(f.H)).n_steps == 105
    assert ck.gradient_descent(f, f.gradient, [10, 1], lambda k, g: [0.1, 1][k]).n_steps == 2


@given(st.integers(0, 999), st.floats(0.05, 1.95))
def test_iterates_follow_the_closed_form_and_obey_the_bounds(seed, share):
    rng = np.random.default_rng(seed)
    A, w0 = rng.normal(size=(5, 3)), rng.normal(size=3)
    f = Quadratic(A.T @ A)
    eigenvalues = np.linalg.eigvalsh(f.H)
    alpha = share / eigenvalues[-1]
    run = ck.gradient_descent(f, f.gradient, w0, alpha, tol=0, max_steps=20)
    assert_allclose(run.w, np.linalg.matrix_power(np.eye(3) - alpha * f.H, 20) @ w0, atol=1e-12)
    rho = np.abs(1 - alpha * eigenvalues).max()
    assert (run.losses <= run.losses[0] * rho ** (2 * run.steps) + 1e-14).all()
    if share <= 1:
        assert (run.losses[1:] <= w0 @ w0 / (2 * alpha * run.steps[1:])).all()


def test_momentum_and_a_schedule_by_hand():
    half_square = (lambda w: w @ w / 2, lambda w: w, [1.0])
    assert_allclose(
        ck.gradient_descent(*half_square, 0.1, max_steps=3, momentum=0.5).path[:, 0],
        [1, 0.9, 0.76, 0.614],
    )
    assert_allclose(
        ck.gradient_descent(*half_square, decay(0.5, 1), max_steps=2).path[:, 0], [1, 0.5, 0.375]
    )


def test_unscaled_data_diverge_with_a_finite_path_and_standardised_data_converge():
    x, y = np.array([1000.0, 2000, 3000, 4000]), [3, 5, 6, 10]
    run = fit(x, y, 0.01)
    assert run.status == "diverged"
    assert np.isfinite(run.path).all() and np.isfinite(run.losses).all()
    assert 2 / np.linalg.eigvalsh(mse_hessian(np.vander(x, 2)))[-1] == pytest.approx(
        1.3333e-7, rel=1e-4
    )
    scaled = fit((x - x.mean()) / x.std(), y, 0.1)
    slope = scaled.w[1] / x.std()
    assert scaled.status == "converged"
    assert_allclose([scaled.w[0] - slope * x.mean(), slope], [0.5, 0.0022], rtol=1e-6)


@pytest.mark.parametrize(
    ("f", "grad", "rate"),
    [
        (lambda w: np.cosh(w[0]), np.sinh, 50),
        (lambda w: math.cosh(w[0]), lambda w: math.sinh(w[0]), 500),
        (lambda w: w[0] - np.log(w[0]), lambda w: 1 - 1 / w, 50),
        (lambda w: -(w @ w), lambda w: -2 * w, 1),
        (lambda w: mse([[1e5]], [0], w), lambda w: mse_gradient([[1e5]], [0], w), 1e305),
    ],
    ids=[
        "numpy overflow",
        "math overflow",
        "leaves the domain",
        "unbounded below",
        "infinite step",
    ],
)
def test_every_kind_of_blow_up_is_a_status(f, grad, rate):
    run = ck.gradient_descent(f, grad, [3.0], rate)
    assert run.status == "diverged"
    assert np.isfinite(run.path).all() and np.isfinite(run.losses).all()


def test_a_missing_value_is_blamed_on_the_data():
    with pytest.raises(ValueError, match=r"X\[2, 1\] is NaN"):
        fit([1, 2, np.nan, 4], [2, 3, 5, 7], 0.01)
    with pytest.raises(ValueError, match="NaN or inf in the data"):
        ck.gradient_descent(lambda w: np.nan * w[0], lambda w: np.nan * w, [0], 0.01)
    with pytest.raises(ValueError, match=r"y\[1\] is NaN"):
        ck.stochastic_descent(LINE, [1, np.nan, 2, 3], [0, 0], 0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learning_rate": 0}, "positive"),
        ({"learning_rate": -0.1}, "minus sign"),
        ({"learning_rate": lambda k, g: 0.1 - k}, "positive"),
        ({"learning_rate": line_search([[-1, 0], [0, -1]])}, "does not curve upwards"),
        ({"grad": lambda w: w[:, None]}, r"shape \(2, 1\) but w has shape \(2,\)"),
        ({"grad": lambda w: None}, "return"),
        ({"f": lambda w: w}, "one number"),
        ({"momentum": 1}, "below 1"),
        ({"max_steps": 2.5}, "whole number"),
        ({"tol": -1}, "tol"),
    ],
)
def test_bad_arguments_get_their_own_error(change, message):
    with pytest.raises(ValueError, match=message):
        ck.gradient_descent(
            **{"f": BOWL, "grad": BOWL.gradient, "w0": [2, 1], "learning_rate": 0.1} | change
        )


def test_a_column_of_targets_does_not_broadcast():
    assert mse(np.eye(3), [[1], [2], [6]], [1, 2, 6]) == 0


def test_integers_do_not_wrap_round():
    year = np.array([2020], dtype=np.int32)
    assert mse_gradient(year[:, None], [0], year)[0] == 2 * 8242408000


def test_a_long_run_keeps_a_bounded_trace_with_both_ends(monkeypatch):
    monkeypatch.setattr(trace, "MOST_NUMBERS", 2000)
    run = ck.gradient_descent(lambda w: -w[0], lambda w: [-1], [0], 1, max_steps=12_345)
    assert 50 <= len(run.path) <= 102
    assert (run.steps[0], run.n_steps) == (0, 12_345)
    assert_array_equal(run.path[:, 0], run.steps)


def test_incremental_descent_matches_scikit_learn():
    ours = ck.stochastic_descent(LINE, TARGETS, [0, 0], 0.01, epochs=7, order="cyclic")
    theirs = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.02, max_iter=7, tol=None, shuffle=False
    )
    theirs.fit(LINE[:, 1:], TARGETS)
    assert_allclose(ours.w, [*theirs.intercept_, *theirs.coef_])
    assert_array_equal(ours.steps, np.arange(8) * 4)


@pytest.mark.parametrize("order", ["cyclic", "random", "shuffle"])
@pytest.mark.parametrize(("rate", "status"), [(0.02, "max_steps"), (3.0, "diverged")])
def test_epochs_solved_in_blocks_follow_the_single_steps(order, rate, status):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 4)), rng.normal(size=150)
    blocks, steps = (
        ck.stochastic_descent(X, y, np.ones(4), rule, epochs=3, order=order)
        for rule in (rate, lambda k, g: rate)
    )
    assert blocks.status == steps.status == status
    assert_array_equal(blocks.steps, steps.steps)
    assert_allclose(blocks.path, steps.path, rtol=1e-10)


def test_a_short_last_batch_is_averaged_over_its_own_rows():
    run = ck.stochastic_descent(
        LINE, TARGETS, [0, 0], 0.1, 1, batch_size=3, order="cyclic", record_every=1
    )
    first = 0.2 * np.array([8, 11]) / 3
    assert_allclose(
        run.path, [[0, 0], first, first - 0.2 * (first @ [1, 3] - 8) * np.array([1, 3])]
    )


def test_shuffling_visits_each_row_once_an_epoch_and_drawing_does_not():
    def epochs(order):
        return np.concatenate(list(batches(20, 3, 2, order, np.random.default_rng(0)))).reshape(
            2, 20
        )

    first, second = epochs("shuffle")
    assert sorted(first) == sorted(second) == list(range(20))
    assert list(first) != list(second)
    assert len(set(epochs("random")[0])) < 20


def test_stochastic_descent_is_seeded_and_diverges_cleanly():
    a, b, c = (ck.stochastic_descent(LINE, TARGETS, [0, 0], 0.01, rng=seed).w for seed in (1, 1, 2))
    assert list(a) == list(b) != list(c)
    run = ck.stochastic_descent(np.tile(LINE, (200, 1)), np.tile(TARGETS, 200), [0, 0], 50)
    assert run.status == "diverged"
    assert np.isfinite(run.path).all()


@pytest.mark.parametrize(
    "bad",
    [
        {"batch_size": 0},
        {"batch_size": 5},
        {"batch_size": 2.0},
        {"order": "sorted"},
        {"epochs": -1},
    ],
)
def test_a_bad_plan_names_its_argument(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ck.stochastic_descent(LINE, TARGETS, [0, 0], 0.01, **bad)
