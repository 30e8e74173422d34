"""The exercises on loss functions, as students answer them."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import minimize
from sklearn.linear_model import HuberRegressor

import coursekit as ck
from coursekit.exercises import lecture_03 as solved
from coursekit.pnorm_fit import fit_p_norm
from coursekit.pnorm_loss import pull

PLANT = ck.load_dataset("stackloss").to_numpy(float)
LOST, READINGS = PLANT[:, 0], PLANT[:, 1:]
Z = (READINGS - READINGS.mean(axis=0)) / READINGS.std(axis=0)
DESIGN = np.column_stack([np.ones(21), Z])
PARABOLA, HEIGHTS = np.array([[0, 0], [1, 1], [2, 4]]), np.array([0, 1, 2.2])


def residuals(X, y, w):
    return w[0] + X @ w[1:] - y


def judged(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_soft_thresholding():
    X = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    assert_allclose(ck.lasso_path(X[:, :2], X[:, :2] @ [3, 1.5], [2, 4])[:, 1:], [[2, 0.5], [1, 0]])
    weights, nearly, none = ck.lasso_path(X, X @ [4, -1, -2.5], [3, 7.99, 8.01])[:, 1:]
    assert nearly.any() and not none.any()
    answer = dict(weights=weights, all_zero=8, lam_sum=150, corners=2 * 5, faces=2**5)
    assert judged("diamonds_and_thresholds", answer).status == "correct"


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


def test_proximal_descent_lands_on_the_lasso_s_zero():
    w = np.zeros(4)
    for _ in range(600):
        w = solved.proximal_step(DESIGN, LOST, w, 0.1, 4)
    assert w[3] == 0
    assert_allclose(w, ck.lasso_path(Z, LOST, [4])[0], atol=1e-8)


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


def test_the_robust_fit_agrees_with_scikit_learn():
    theirs = HuberRegressor(alpha=0, tol=1e-10).fit(Z, LOST)
    ours = solved.huber_fit(DESIGN, LOST, theirs.epsilon * theirs.scale_)
    assert_allclose(ours, [theirs.intercept_, *theirs.coef_], atol=1e-3)


def test_each_trial_of_the_robust_fit_has_one_minimiser_and_the_reference_reaches_it():
    question = ck.exercise("robust_fit").question.steps["huber_fit"]
    for (X, y, tau), w in zip(question.trials, question.expected):
        r = X @ w - y
        assert_allclose(np.clip(r, -tau, tau) @ X, 0, atol=1e-6)
        assert np.linalg.matrix_rank(X[abs(r) < tau]) == len(w)


def counts_by_cases(r, tau):
    return np.array([1 if abs(miss) <= tau else tau / abs(miss) for miss in r])


def fit_by_normal_equations(X, y, counts):
    return np.linalg.solve(X.T @ np.diag(counts) @ X, X.T @ (counts * y))


def own_step(X, y, w, tau):
    return fit_by_normal_equations(X, y, counts_by_cases(y - X @ w, tau))


def fit_from_zero(X, y, tau):
    old, w = np.ones(X.shape[1]), np.zeros(X.shape[1])
    while np.linalg.norm(w - old) > 1e-8:
        old, w = w, own_step(X, y, w, tau)
    return w


PIECES = dict(
    huber_counts=counts_by_cases,
    weighted_fit=fit_by_normal_equations,
    huber_step=own_step,
    huber_fit=fit_from_zero,
)


def test_a_robust_fit_written_another_way_passes():
    assert judged("robust_fit", PIECES).status == "correct"


def test_a_robust_fit_by_a_library_s_minimiser_is_refused():
    def by_scipy(X, y, tau):
        from scipy.optimize import least_squares

        exact = dict(xtol=1e-14, ftol=1e-14, gtol=1e-14, loss="huber", f_scale=tau)
        return least_squares(lambda w: X @ w - y, np.zeros(X.shape[1]), lambda w: X, **exact).x

    result = judged("robust_fit", PIECES | dict(huber_fit=by_scipy))
    assert result.status == "wrong" and "yourself" in result.message
