"""The numbers and claims in the prose of lecture 3, and answers that a student might give."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import minimize

import coursekit as ck
from coursekit.exercises.lecture_03 import proximal_step
from coursekit.losses import mse_gradient, mse_hessian
from coursekit.pnorm_fit import fit_p_norm
from coursekit.pnorm_loss import pull, reweighted_step

PLANT = ck.load_dataset("stackloss").to_numpy(float)
LOST, READINGS = PLANT[:, 0], PLANT[:, 1:]
Z = (READINGS - READINGS.mean(axis=0)) / READINGS.std(axis=0)
PARABOLA, HEIGHTS = np.array([[0, 0], [1, 1], [2, 4]]), np.array([0, 1, 2.2])


def residuals(X, y, w):
    return w[0] + X @ w[1:] - y


def best_constant(y, p):
    return fit_p_norm(np.ones((len(y), 1)), y, p, fit_intercept=False)[1]


def people(N, seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(N, 10))
    return features, 170 + 4 * features[:, 0] + 5 * features[:, 1] + rng.normal(0, 4, N)


def judged(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_the_three_averages():
    assert [best_constant([1, 2, 9], p) for p in (2, 1, np.inf)] == approx([4, 2, 5])


def test_the_conditions_for_three_points_are_the_gradient_for_every_even_power():
    w0, w1 = sp.symbols("w0 w1")
    for p in (2, 4, 6):
        S = w0**p + (1 - w0 - w1) ** p + (1 - w0 + w1) ** p
        A, B = (1 - w0 - w1) ** (p - 1), (1 - w0 + w1) ** (p - 1)
        assert sp.expand(S.diff(w0) + p * ((-w0) ** (p - 1) + A + B)) == 0
        assert sp.expand(S.diff(w1) + p * (A - B)) == 0
    assert -pull([2 / 3, -1 / 3, -1 / 3], 4).sum() / 4 == approx(-2 / 9)


def test_six_numbers_have_a_segment_of_medians_and_two_valleys():
    w0 = np.linspace(-1, 12, 1301)
    r = w0[:, None] - [1, 2, 3, 4, 9, 10]
    absolute, bounded = np.abs(r).sum(axis=1), (r**2 / (4 + r**2)).sum(axis=1)
    assert w0[absolute < absolute.min() + 1e-9][[0, -1]] == approx([3, 4])
    assert np.sum(np.diff(np.sign(np.diff(bounded))) > 0) == 2


@pytest.mark.parametrize("p", [1.2, 2, 4, 30])
def test_the_reach_of_one_outlier(p):
    assert best_constant([0] * 8 + [-5], p) == approx(-5 / (1 + 8 ** (1 / (p - 1))), abs=1e-10)


def test_one_outlier_in_a_thousand_and_one():
    assert [best_constant([0] * 1000 + [1], p) for p in (2, 4)] == approx([1 / 1001, 1 / 11])


def test_the_moved_point():
    x = np.linspace(0, 10, 15)
    y = 2 + 0.5 * x + np.random.default_rng(3).normal(0, 0.6, 15)

    def slope(delta, p):
        return fit_p_norm(x[:, None], y + delta * (np.arange(15) == 13), p)[1]

    assert np.ptp([slope(0, p) for p in (1, 2, 4)]) < 0.1
    assert 0 < slope(15, 1) - slope(-15, 1) < 0.05
    assert [slope(3, 1), slope(15, 1)] == approx([slope(1e6, 1)] * 2)
    assert slope(15, 2) - slope(0, 2) == approx(3 * (slope(5, 2) - slope(0, 2)))
    assert slope(1, 4) - slope(0, 4) < 0.5 * (slope(1, 2) - slope(0, 2))
    assert round((slope(15, 4) - slope(5, 4)) / (slope(15, 2) - slope(5, 2))) == 2
    assert slope(15, 4) - slope(0, 4) > 1.5 * (slope(15, 2) - slope(0, 2))


def test_four_days_stand_out_under_p_1_but_the_first_does_not_under_p_2():
    robust, plain = (abs(residuals(READINGS, LOST, fit_p_norm(READINGS, LOST, p))) for p in (1, 2))
    odd = [0, 2, 3, 20]
    assert robust[odd].min() > 5 and np.delete(robust, odd).max() < 3
    assert plain[0] < 1.05 * np.delete(plain, odd).max()


def test_large_weights_amplify_noise_in_the_features():
    noise = np.random.default_rng(0).normal(size=(100_000, 2))
    assert np.mean((noise @ [[2, 10], [0, -8]]) ** 2, axis=0) == approx([4, 164], rel=0.02)


def test_the_ellipse_meets_the_corner():
    X, y = Z[:, :2], LOST - LOST.mean()
    lams = [0, 6, 14.2, 14.25, 18.25, 18.3]
    plain, edge, before, after, last, none = ck.lasso_path(X, y, lams)[:, 1:]
    assert_allclose(mse_hessian(X), [[2, 1.564], [1.564, 2]], atol=5e-4)
    assert_allclose(plain, [6.005, 3.996], atol=5e-4)
    assert_allclose(plain - edge, 6 / 3.564, atol=5e-4)
    assert last[0] == approx(9.13 - 18.25 / 2, abs=2e-3)
    assert before[1] > 0 == after[1] and last[0] > 0 and not none.any()
    assert abs(mse_gradient(X, y, after)[1]) < 14.25 and abs(mse_gradient(X, y, last)[1]) < 18.25


@pytest.mark.parametrize("lam", [0.3, 2, 15, 20])
def test_the_balance_of_the_lasso(lam):
    w = ck.lasso_path(Z, LOST, [lam])[0, 1:]
    slopes = mse_gradient(Z, LOST - LOST.mean(), w)
    assert_allclose(slopes[w != 0], -lam * np.sign(w[w != 0]))
    assert (np.abs(slopes[w == 0]) <= lam).all()


def test_soft_thresholding():
    X = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    assert_allclose(ck.lasso_path(X[:, :2], X[:, :2] @ [3, 1.5], [2, 4])[:, 1:], [[2, 0.5], [1, 0]])
    weights, nearly, none = ck.lasso_path(X, X @ [4, -1, -2.5], [3, 7.99, 8.01])[:, 1:]
    assert nearly.any() and not none.any()
    answer = dict(weights=weights, all_zero=8, lam_sum=150, corners=2 * 5, faces=2**5)
    assert judged("diamonds_and_thresholds", answer).status == "correct"


def test_the_penalty_helps_on_new_people():
    (X, y), new = people(20, 4), people(2000, 1000)
    lams = np.append(0, np.geomspace(0.02, 20, 31))
    path = ck.lasso_path(X, y, lams)
    training = [np.mean(residuals(X, y, w) ** 2) for w in path]
    held_out = [np.mean(residuals(*new, w) ** 2) for w in path]
    k = np.argmin(held_out)
    assert [held_out[1], held_out[k], lams[k], path[k, 2]] == approx([38.5, 22.5, 2, 3.1], abs=0.05)
    assert np.count_nonzero(path[k, 3:]) == 3 and not path[-1, 1:].any()
    assert (np.diff(training) >= 0).all() and (np.diff(abs(path[:, 1:]).sum(axis=1)) <= 0).all()
    unlucky = ck.lasso_path(*people(20, 0), lams)
    assert min(unlucky, key=lambda w: np.mean(residuals(*new, w) ** 2))[1] == 0


@pytest.mark.parametrize(
    ("lam_sum", "expected", "objective"),
    [
        (0, [0.9, 0.1], 0),
        (0.01, [0.89, 0.105], 0.009975),
        (0.05, [0.85, 0.125], 0.049375),
        (0.1, [0.8, 0.15], 0.0975),
        (0.5, [0.4, 0.35], 0.4375),
        (0.9, [0, 0.55], 0.6975),
        (2, [0, 0.517647058823529], 1.28470588235294),
        (10, [0, 0.282352941176471], 4.48470588235294),
        (19.6, [0, 0], 5.84),
    ],
)
def test_the_penalised_parabola(lam_sum, expected, objective):
    w = ck.lasso_path(PARABOLA, HEIGHTS, [lam_sum / 3], fit_intercept=False)[0, 1:]
    assert_allclose(w, expected, atol=1e-10)
    assert np.sum((PARABOLA @ w - HEIGHTS) ** 2) + lam_sum * abs(w).sum() == approx(objective)
    assert lam_sum <= 0.9 or w[0] == 0


def test_reweighting_crawls_at_a_very_large_power():
    X, w = np.column_stack([np.ones(21), READINGS]), fit_p_norm(READINGS, LOST, 2)
    for _ in range(20):
        w = reweighted_step(X, LOST, w, 200)
    assert abs(X @ w - LOST).max() > 1.2 * abs(X @ fit_p_norm(READINGS, LOST, 200) - LOST).max()


def test_the_flat_loss():
    assert pull(0.01, 9) == approx(1e-15, rel=0.11, abs=0)
    least = 2 * 0.25**50
    assert 1e-30 < least < 2e-30 and least + 0.1**50 == least


def test_plain_descent_hops_but_proximal_descent_lands():
    X, w, v, acid = np.column_stack([np.ones(21), Z]), np.zeros(3), np.zeros(4), []
    for _ in range(600):
        w = w - 0.1 * (mse_gradient(Z, LOST - LOST.mean(), w) + 4 * np.sign(w))
        v = proximal_step(X, LOST, v, 0.1, 4)
        acid.append(w[2])
    assert all(acid) and np.ptp(acid[-10:]) > 0.1 and v[3] == 0
    assert_allclose(v, ck.lasso_path(Z, LOST, [4])[0], atol=1e-8)


def test_the_fit_passes_through_the_mistyped_day():
    mistyped = READINGS.copy()
    assert mistyped[9, 1] == 18
    mistyped[9, 1] = 180
    assert residuals(mistyped, LOST, fit_p_norm(mistyped, LOST, 1))[9] == approx(0, abs=1e-9)


def test_the_investigation_of_the_cars():
    cars = ck.load_dataset("auto")
    table = cars[["cylinders", "displacement", "horsepower", "weight", "acceleration", "year"]]
    X, mpg = ((table - table.mean()) / table.std(ddof=0)).to_numpy(), cars["mpg"].to_numpy()
    low, high, two = ck.lasso_path(X, mpg, [1.7, 2.4, 4.1])
    assert [np.flatnonzero(w[1:]).tolist() for w in (low, high, two)] == [[2, 3, 5]] * 2 + [[3, 5]]
    assert np.mean(residuals(X, mpg, two) ** 2) == approx(18, abs=0.2)
    errors = [np.mean(residuals(A, mpg, fit_p_norm(A, mpg, 2)) ** 2) for A in (X[:, [3, 5]], X)]
    assert errors == approx([11.66, 11.59], abs=0.005)
    assert table.corr()["weight"].iloc[:3].min() > 0.85
    for lam, status in [(1.7, "correct"), (2.4, "correct"), (1.6, "wrong"), (2.5, "wrong")]:
        assert judged("few_features_of_cars", dict(lam=lam, refit=11.7)).status == status
    assert judged("few_features_of_cars", dict(lam=-1, refit=11.7)).status == "wrong"


@pytest.mark.parametrize(("lam", "words"), [(1, "4 features in use"), (3, "15.09. Lower λ")])
def test_a_wrong_strength_is_told_which_condition_it_misses(lam, words):
    assert words in judged("few_features_of_cars", dict(lam=lam)).message


@pytest.mark.parametrize(
    ("error", "words"), [(18.08, "still on"), (21.2, "still on"), (12, "which two")]
)
def test_a_wrong_refit_is_told_what_to_check(error, words):
    result = judged("few_features_of_cars", dict(lam=2, refit=error))
    assert result.status == "wrong" and words in result.message


def test_a_path_that_keeps_its_column_of_intercepts_is_told_to_drop_it():
    lams = np.array([0, 0.01, 0.05, 0.1, 0.5]) / 3
    path = ck.lasso_path(PARABOLA, HEIGHTS, lams, fit_intercept=False)
    assert "first column" in judged("growing_weight", dict(weights=path)).message


def test_tables_of_weights_pass_whether_fitted_or_rounded():
    p, lam = sp.symbols("p lambda_sum", positive=True)
    root = 2 ** (1 / (p - 1))
    level = np.array([fit_p_norm([[0], [1], [-1]], [0, 1, 1], k) for k in range(1, 10)])
    repeated = np.array([fit_p_norm([[0], [1], [1]], [1, 3, 3.5], k) for k in range(1, 10)])
    lams = np.array([0, 0.01, 0.05, 0.1, 0.5]) / 3
    parabola = ck.lasso_path(PARABOLA, HEIGHTS, lams, fit_intercept=False)[:, 1:]
    for name, table, rest in [
        ("three_points_every_p", level, dict(formula=root / (root + 1), limit=sp.Rational(1, 2))),
        ("repeated_x", repeated, dict(slopes=(2, 2.5), least=2 * 0.25**p)),
        (
            "growing_weight",
            parabola,
            dict(formula=[0.9 - lam, 0.1 + lam / 2], first=0.9, last=19.6),
        ),
    ]:
        for weights in (table, table.round(2).tolist()):
            assert judged(name, dict(weights=weights, **rest)).status == "correct"
        assert judged(name, dict(weights=table + 0.02, **rest)).status == "wrong"


@pytest.mark.parametrize(("slope", "right"), [(2, True), (2.5, True), (2.1, True), (2.6, False)])
def test_any_of_the_best_lines_passes_for_p_1(slope, right):
    answer = dict(weights=[[1, slope]] + [[1, 2.25]] * 8)
    assert (judged("repeated_x", answer).status != "wrong") == right


def test_a_student_who_trusts_a_general_minimiser_is_told_why_it_fails():
    x, y = np.array([0, 1, 1]), np.array([1, 3, 3.5])
    weights = [
        minimize(lambda w, p=p: sum(abs(y - w[0] - w[1] * x) ** p), np.zeros(2)).x
        for p in range(1, 10)
    ]
    assert "stops early" in judged("repeated_x", dict(weights=weights)).message


def gradient_by_loop(X, y, w, p):
    total = [0.0] * len(w)
    for row, target in zip(X, y):
        miss = target - sum(row * w)
        slope = -p * miss ** (p - 1) if miss > 0 else p * (-miss) ** (p - 1)
        total = [t + slope * x for t, x in zip(total, row)]
    return [t / len(y) for t in total]


def gradient_without_sign(X, y, w, p):
    r = X.dot(w) - y
    return p * (r * abs(r) ** (p - 2) * X.T).mean(axis=1)


def step_by_cases(X, y, w, alpha, lam, first=1, scale=1):
    new = list(w - alpha * 2 * (X @ w - y) @ X / len(y))
    cut = alpha * lam * scale
    for j in range(first, len(new)):
        new[j] = new[j] - cut if new[j] > cut else new[j] + cut if new[j] < -cut else 0
    return new


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("p_loss_gradient", gradient_by_loop),
        ("p_loss_gradient", gradient_without_sign),
        ("proximal_l1_step", step_by_cases),
    ],
)
def test_right_functions_pass(name, answer):
    assert judged(name, answer).status == "correct"


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("p_loss_gradient", lambda X, y, w, p: pull(X @ w - y, p) @ X, "N times too large"),
        ("p_loss_gradient", lambda X, y, w, p: pull(y - X @ w, p) @ X / len(X), "wrong sign"),
        ("p_loss_gradient", lambda X, y, w, p: (X @ w - y) ** (p - 1) @ X * p / len(X), "even p"),
        ("proximal_l1_step", lambda *given: step_by_cases(*given, first=0), "intercept"),
        ("proximal_l1_step", lambda *given: step_by_cases(*given, scale=0.5), "αλ/2"),
    ],
)
def test_wrong_functions_are_diagnosed(name, answer, words):
    assert words in judged(name, answer).message
