import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import coursekit as ck
from coursekit._numerics.bases import principal_axes
from coursekit._numerics.factors import triangle
from coursekit._numerics.gram import BLOCK, weighted_blocks, weighted_gram
from coursekit._numerics.pnorm_barrier import minimise_from_inside
from coursekit.least_squares import least_squares
from coursekit.pnorm_fit import fit_p_norm
from coursekit.pnorm_loss import reweighted_step

SMOOTH = [1.0001, 1.01, 1.5, 2.01, 9, 50, 1000]
POWERS = [1, *SMOOTH, 2, np.inf]
KINDS = ["plain", "badly scaled", "tied", "mostly exact", "groups", "polynomial"]
SYMMETRIC, REPEATED = ([[0], [1], [-1]], [0, 1, 1]), ([[0], [1], [1]], [1, 3, 3.5])


def problem(kind, N=9, seed=1):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, 2))
    y = X @ [1, -2] + rng.standard_t(2, N)
    if kind == "badly scaled":
        return (X + 50) * [1e-7, 1e7], y + 1e3
    if kind == "tied":
        return X.round(), y.round()
    if kind == "mostly exact":
        X = (3 * X).round()
        return X, X.sum(axis=1) + 4 * (np.arange(N) < 2)
    if kind == "groups":  # The last group's residuals alone decide its weight, and are the smaller.
        last = np.arange(N) >= N - 3
        return np.column_stack([X[:, 0], last]), np.where(last, y / 10 + X[:, 0], y)
    if kind == "polynomial":
        return np.vander(np.linspace(10, 11, N), 3)[:, :2], y
    return X, y


def design(X):
    return np.column_stack([np.ones(len(X)), X])


def refined(A, y, w, p):
    """Run Newton's method from w, with so many digits that no sample is lost in rounding."""
    with mp.workdps(60 + int(2 * p)):
        A, y, w, p = mp.matrix(A.tolist()), mp.matrix(y.tolist()), mp.matrix(w.tolist()), mp.mpf(p)
        for blur in (mp.mpf(10) ** -k for k in ([22, 26, 30] if p < 2 else [40])):

            def loss(w, blur=blur):
                return sum((r * r + blur) ** (p / 2) for r in A * w - y)

            for _ in range(100):
                terms = [(r, r * r + blur, (r * r + blur) ** (p / 2 - 1)) for r in A * w - y]
                gradient = A.T * mp.matrix([c * r for r, _, c in terms])
                H = A.T * mp.diag([c * (1 + (p - 2) * r * r / s) for r, s, c in terms]) * A
                step = mp.lu_solve(H, gradient)
                if mp.norm(A * step) < mp.sqrt(blur) / 100 + 1e-17:
                    break
                before = loss(w)
                while loss(w - step) > before - p / 4 * (gradient.T * step)[0]:
                    step /= 2
                w -= step
            else:
                raise AssertionError("the reference did not converge")
        return np.array(w.tolist(), dtype=float).ravel()


@pytest.mark.parametrize("p", SMOOTH)
@pytest.mark.parametrize("kind", KINDS)
def test_predictions_match_a_solution_in_high_precision(kind, p):
    X, y = problem(kind)
    w = fit_p_norm(X, y, p)
    assert np.abs(design(X) @ (w - refined(design(X), y, w, p))).max() < 1e-9


@pytest.mark.parametrize("N", [9, 300])
@pytest.mark.parametrize("kind", KINDS)
def test_the_extreme_powers_reach_the_optimum_of_their_linear_programmes(kind, N):
    X, y = problem(kind, N)
    A = design((X - X.mean(axis=0)) / X.std(axis=0))
    total = -linprog(-y, A_eq=A.T, b_eq=np.zeros(3), bounds=(-1, 1)).fun
    assert np.abs(design(X) @ fit_p_norm(X, y, 1) - y).sum() == pytest.approx(total, rel=1e-10)
    bands = np.column_stack([np.vstack([A, -A]), -np.ones(2 * N)])
    worst = linprog([0, 0, 0, 1], bands, np.append(y, -y), bounds=(None, None)).fun
    assert np.abs(design(X) @ fit_p_norm(X, y, np.inf) - y).max() == pytest.approx(worst, rel=1e-8)


def test_three_symmetric_points_give_the_known_lines_and_losses():
    heights = [1, 2 / 3, 0.585786437626905, 0.557506665975558, 0.543213616862945]
    heights += [0.534601961380764, 0.528849054899926, 0.524735048817402, 0.521647308749695]
    losses = [1, 2 / 3, 0.34314575050762, 0.173280699929915, 0.0870728163581756]
    losses += [0.0436669379425545, 0.0218771324126143, 0.0109541961192671, 0.00548296873064812]
    X, y = SYMMETRIC
    for p, height, loss in zip(range(1, 10), heights, losses):
        w = fit_p_norm(X, y, p)
        assert_allclose(w, [height, 0], atol=1e-12)
        assert np.sum(np.abs(design(X) @ w - y) ** p) == pytest.approx(loss, rel=1e-10)


@pytest.mark.parametrize("p", [*SMOOTH, 1 + 1e-12, 1.1, 1e6, 1e300, np.inf])
def test_three_symmetric_points_follow_their_formula(p):
    assert_allclose(fit_p_norm(*SYMMETRIC, p), [1 / (1 + 2 ** (-1 / (p - 1))), 0], atol=1e-10)


@pytest.mark.parametrize("p", [*SMOOTH, *range(2, 9), 2.2, 2.5, 1e6, np.inf])
def test_a_direction_in_which_the_loss_is_flat_is_still_solved(p):
    assert_allclose(fit_p_norm(*REPEATED, p), [1, 2.25], rtol=0, atol=1e-10)


def test_a_segment_of_minimisers_gives_one_of_its_points():
    w0, w1 = fit_p_norm(*REPEATED, 1)
    assert w0 == pytest.approx(1, abs=1e-12) and 2 <= w1 <= 2.5


@pytest.mark.parametrize("p", [1.5, 3, 9, 50, 1000, np.inf])
def test_each_of_many_groups_gets_its_own_best_constant_whatever_its_spread(p):
    spreads = np.array([1, 0.99, 0.8, 0.5, 1e-2, 1e-5])
    X = np.repeat(np.eye(6), 3, axis=0)[:, 1:]
    y = (np.arange(6)[:, None] + spreads[:, None] * [0, 1, 1]).ravel()
    expected = np.arange(6) + spreads / (1 + 2 ** (-1 / (p - 1)))
    assert_allclose((design(X) @ fit_p_norm(X, y, p))[::3], expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("wild", [1e3, 1e12, 1e37, -1e100])
def test_the_size_of_an_outlier_does_not_matter_at_p_1(wild):
    X, y = problem("plain", 40)
    mild = fit_p_norm(X, np.append(np.sign(wild) * 100, y[1:]), 1)
    assert_allclose(fit_p_norm(X, np.append(wild, y[1:]), 1), mild, atol=1e-11)


@pytest.mark.parametrize("p", POWERS)
def test_exact_and_degenerate_data(p):
    X, y = problem("tied", 20)
    assert_allclose(fit_p_norm(X, 3 + X @ [2, -5], p), [3, 2, -5], atol=1e-12)
    assert_allclose(fit_p_norm(X, X @ [2, -5], p, fit_intercept=False), [0, 2, -5], atol=1e-12)
    assert_allclose(fit_p_norm(X, np.full(20, 7), p), [7, 0, 0], atol=1e-12)
    assert_allclose(fit_p_norm(0 * X, y, p, fit_intercept=False), 0)
    assert_allclose(fit_p_norm([[2, 3]], [5], p), [5, 0, 0])
    wide = np.random.default_rng(0).normal(size=(20, 50))
    assert_allclose(design(wide) @ fit_p_norm(wide, y, p), y, atol=1e-11)


@pytest.mark.parametrize("p", POWERS)
def test_dependent_columns_change_no_prediction_and_share_the_weight(p):
    X, y = problem("plain", 21)
    redundant = np.column_stack([X, 0.1 * X[:, 0] + 7, np.full(21, 0.3)])
    w = fit_p_norm(redundant, y, p)
    assert_allclose(design(redundant) @ w, design(X) @ fit_p_norm(X, y, p), atol=1e-9)
    assert w[1] == pytest.approx(0.1 * w[3]) and w[4] == 0


@pytest.mark.parametrize("noise", [0, 1e-13, 1e-8])
def test_a_minimax_fit_settles_on_data_that_are_almost_exact(noise):
    X, y = problem("tied", 30)
    of_the_noise = fit_p_norm(X, y, np.inf)
    w = fit_p_norm(X, 3 + X @ [2, -5] + noise * y, np.inf)
    assert_allclose(w, [3, 2, -5] + noise * of_the_noise, rtol=0, atol=1e-13)


def test_wide_data_with_a_repeated_row_are_not_fitted_by_least_squares():
    X = np.random.default_rng(0).normal(size=(2, 8))[[0, 0, 0, 1]]
    assert_allclose(design(X) @ fit_p_norm(X, [1, 2, 9, 4], 1), [2, 2, 2, 4], atol=1e-10)


@pytest.mark.parametrize("p", [1, 1.5, 4])
def test_no_intercept_is_the_same_as_a_column_of_ones(p):
    X, y = problem("plain", 21)
    w = fit_p_norm(design(X), y, p, fit_intercept=False)
    assert w[0] == 0
    assert_allclose(w[1:], fit_p_norm(X, y, p), atol=1e-9)


@given(st.integers(0, 999), st.sampled_from(POWERS), st.integers(-150, 150), st.integers(-150, 150))
def test_units_and_the_order_of_the_rows_do_not_matter(seed, p, x_power, y_power):
    X, y = problem("plain", 15, seed)
    unit, y_unit = 10.0**x_power, 10.0**y_power
    w = fit_p_norm(X[::-1] * [unit, 1], y[::-1] * y_unit, p) / y_unit * [1, unit, 1]
    assert_allclose(w, fit_p_norm(X, y, p), atol=1e-8)


@pytest.mark.parametrize("p", [2 - 1e-9, 2 + 1e-9])
def test_the_methods_meet_least_squares_from_both_sides(p):
    X, y = problem("plain", 50)
    assert_allclose(fit_p_norm(X, y, p), least_squares(X, y), atol=1e-8)


def test_reweighting_agrees_with_the_interior_point_method():
    X, y = problem("plain", 8 * BLOCK + 5)
    Q = np.linalg.qr(design(X))[0]
    assert_allclose(design(X) @ fit_p_norm(X, y, 1.6), Q @ minimise_from_inside(Q, y, 1.6), 0, 1e-9)


@pytest.mark.parametrize("p", [*SMOOTH, np.inf])
def test_the_estimator_takes_the_step_that_the_lecture_shows(executed, p):
    assert reweighted_step in executed(lambda: ck.PNormRegression(p).fit(*problem("plain")))


@pytest.mark.parametrize("p", [1.5, 4])
def test_only_the_reweighted_steps_move_the_fit_from_least_squares(monkeypatch, p):
    monkeypatch.setattr("coursekit.pnorm_fit.reweighted_step", lambda X, y, w, p: w)
    X, y = problem("plain")
    assert_allclose(fit_p_norm(X, y, p), least_squares(X, y))


@pytest.mark.parametrize("kind", ["plain", "badly scaled", "polynomial"])
def test_the_basis_is_orthonormal_and_its_products_hold_across_blocks(kind):
    X, y = problem(kind, 8 * BLOCK + 5)
    T, means, _ = principal_axes(X, centred=True, rescaled=True)
    Q = np.column_stack([np.full(len(X), len(X) ** -0.5), (X - means) @ T])
    assert_allclose(Q.T @ Q, np.eye(3), atol=1e-9)
    assert_allclose(X @ T - means @ T, Q[:, 1:], atol=1e-11)
    h = np.abs(y)
    R = triangle(weighted_blocks(Q, h**0.5))
    for product in [weighted_gram(Q, h**0.5), R.T @ R]:
        assert_allclose(product, Q.T @ (h[:, None] * Q), atol=1e-9)


@pytest.mark.parametrize("p", [0.99, 0, -1, np.nan, "2", None, [1, 2]])
def test_a_bad_power_is_refused(p):
    with pytest.raises(ValueError, match="p must be a number that is at least 1"):
        fit_p_norm(*SYMMETRIC, p)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0], [np.nan]], [1, 2], r"X\[1, 0\] is NaN"),
        ([[0], [1]], [1, 2, 3], "2 rows but y has 3"),
        ([0, 1], [1, 2], "For a single column"),
        ([[0], [1e-200], [3e-200]], [0, 1e200, 2e200], "too large"),
    ],
)
def test_bad_data_are_refused(X, y, message):
    with pytest.raises(ValueError, match=message):
        fit_p_norm(X, y, 1)
