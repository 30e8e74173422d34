import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import SGDRegressor

import coursekit as ck
from coursekit import stochastic, trace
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
    assert ck.gradient_descent(f, f.gradient, [10, 1], line_search(f.H), tol=1e-8).n_steps == 105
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
        ({"w0": [1, 2, 3]}, "w has 3 entries but H is 2 × 2"),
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


@pytest.mark.parametrize(
    "options", [{}, {"batch_size": 2}, {"order": "cyclic"}, {"record_every": 1}]
)
def test_stochastic_descent_runs_the_loop_that_the_lecture_shows(executed, options):
    run = executed(lambda: ck.stochastic_descent(LINE, TARGETS, [0, 0], 0.01, **options))
    assert stochastic.updates in run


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


@pytest.mark.parametrize("half", [{"loss": mse}, {"gradient": mse_gradient}])
def test_a_loss_without_its_gradient_is_refused(half):
    with pytest.raises(ValueError, match="both loss= and gradient="):
        ck.stochastic_descent(LINE, TARGETS, [0, 0], 0.01, **half)


@pytest.mark.parametrize("tol", [None, 1e-8, 0])
@pytest.mark.parametrize("rate", [10, 100], ids=["tiny slope", "slope underflows"])
def test_a_run_thrown_on_to_a_plateau_has_not_converged(rate, tol):
    f, slope = (lambda w: -np.exp(-(w**2))), (lambda w: 2 * w * np.exp(-(w**2)))
    assert ck.gradient_descent(f, slope, [0.7], rate, tol, max_steps=50).status == "max_steps"
    assert ck.gradient_descent(f, slope, [0.7], 0.5, tol).status == "converged"


@pytest.mark.parametrize("tol", [None, 1e-8])
def test_a_run_that_settles_in_a_higher_valley_has_converged(tol):
    f, slope = (lambda w: w**4 / 4 - w**2 / 2 + w / 4), (lambda w: w**3 - w + 1 / 4)
    run = ck.gradient_descent(f, slope, [-1.2], lambda k, g: 0.3 if k else 7, tol)
    assert run.status == "converged"
    assert run.losses[-1] > run.losses[0]
    assert run.w[0] == pytest.approx(np.roots([1, 0, -1, 1 / 4]).max())


@pytest.mark.parametrize("unit", [2.0**-400, 2.0**-40, 2.0**40, 2.0**400])
@pytest.mark.parametrize("rate", [0.1, 1.0], ids=["converges", "diverges"])
def test_the_default_verdict_does_not_depend_on_the_units(unit, rate):
    plain, scaled = (
        ck.stochastic_descent(LINE, y, [0, 0], rate, epochs=500, batch_size=4)
        for y in (TARGETS, unit * TARGETS)
    )
    assert plain.status != "max_steps"
    assert (scaled.status, scaled.n_steps) == (plain.status, plain.n_steps)


def test_tiny_targets_are_fitted():
    run = ck.stochastic_descent(LINE, 1e-12 * TARGETS, [0, 0], 0.1, epochs=500, batch_size=4)
    assert run.status == "converged"
    assert_allclose(run.w, [0.7e-12, 2.2e-12], rtol=1e-8)


@given(st.integers(0, 999), st.booleans(), st.sampled_from([0, 0.5]), st.sampled_from([0, 1, 1e6]))
def test_converged_means_at_the_least_squares_weights(seed, centred, momentum, far):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(30, 2)), rng.normal(size=30) + 3
    x, y = (x - x.mean(axis=0), y - y.mean()) if centred else (x, y)
    X = np.column_stack([np.ones(30), x])
    f, grad = partial(mse, X, y), partial(mse_gradient, X, y)
    rate = 1 / np.linalg.eigvalsh(mse_hessian(X))[-1]
    run = ck.gradient_descent(f, grad, far * rng.normal(size=3), rate, momentum=momentum)
    assert run.status == "converged"
    assert_allclose(run.w, np.linalg.lstsq(X, y)[0], atol=1e-7)
    again = ck.gradient_descent(f, grad, run.w, rate)
    assert again.status == "converged"


@pytest.mark.parametrize(
    ("f", "grad", "start", "rate"),
    [
        (np.cosh, np.sinh, 30, 25 / np.sinh(30)),
        (lambda w: np.logaddexp(0, -w), lambda w: -1 / (1 + np.exp(w)), 25, 4),
        (lambda w: 1e-200 * w**2, lambda w: 2e-200 * w, 1, 0.1),
    ],
    ids=["steep start", "no minimum", "tiny loss"],
)
def test_a_gradient_that_is_merely_small_is_not_convergence(f, grad, start, rate):
    assert ck.gradient_descent(f, grad, [start], rate, max_steps=50).status == "max_steps"


@pytest.mark.parametrize("x", [1e9 * np.arange(1.0, 5), 1.7e9 + 200 * np.arange(4.0)])
def test_a_run_stalled_in_a_narrow_valley_has_not_converged(x):
    assert fit(x, TARGETS, 0.4 / np.mean(x**2), max_steps=200).status == "max_steps"


def test_a_far_start_costs_no_digits():
    run = ck.gradient_descent(lambda w: (w - 1) ** 2, lambda w: 2 * (w - 1), [1e12], 0.1)
    assert run.status == "converged"
    assert run.w[0] == pytest.approx(1, abs=1e-9)


def test_an_explicit_tolerance_stops_at_the_first_short_gradient():
    run = ck.gradient_descent(BOWL, BOWL.gradient, [2, 1], 0.1, tol=1e-3)
    *earlier, last = np.linalg.norm(run.path @ BOWL.H, axis=1)
    assert last <= 1e-3 < min(earlier)


def test_a_gradient_that_changes_its_argument_cannot_move_the_run():
    def doubling(w):
        w *= 2
        return w

    run = ck.gradient_descent(lambda w: w @ w, doubling, [4], 0.25, max_steps=2)
    assert_array_equal(run.path[:, 0], [4, 2, 1])


def test_a_value_in_place_of_a_function_is_refused():
    with pytest.raises(TypeError, match="without calling it"):
        ck.gradient_descent(BOWL, BOWL.gradient([2, 1]), [2, 1], 0.1)


def test_a_masked_entry_is_refused():
    gap = np.ma.masked_equal([1.0, -9999], -9999)
    for job in (lambda: BOWL(gap), lambda: mse_gradient([gap], [1], [1, 1])):
        with pytest.raises(ValueError, match="masked"):
            job()


@pytest.mark.parametrize(
    ("alpha", "last"),
    [
        (0.1, [0.1073741824, 0.0060466176]),
        (0.4, [1.024e-07, 0.0060466176]),
        (0.5, [0, 1]),
        (0.6, [1.024e-07, 28.9254654976]),
    ],
)
def test_ten_steps_on_a_bowl_that_slide_zig_zag_hop_and_diverge(alpha, last):
    f = Quadratic(np.diag([2, 4]))
    assert_allclose(
        ck.gradient_descent(f, f.gradient, [1, 1], alpha, max_steps=10).w, last, atol=1e-9
    )


def test_averaging_a_batch_converges_where_summing_it_diverges():
    X = np.column_stack([np.ones(4), np.arange(4)])
    shared = dict(X=X, y=[1, 3, 4, 8], w0=[0, 0], epochs=400, batch_size=4)
    assert 2 / np.linalg.eigvalsh(mse_hessian(X))[-1] == pytest.approx(0.237950064818669)
    assert ck.stochastic_descent(**shared, learning_rate=0.1).status == "converged"
    assert ck.stochastic_descent(**shared, learning_rate=4 * 0.1).status == "diverged"
