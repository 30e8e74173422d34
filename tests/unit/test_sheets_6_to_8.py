"""Homework 6 to 8 and the mock final, solved again from their statements by other means."""

import re
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, special, stats
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_score
from sklearn.tree import DecisionTreeRegressor
from statsmodels.api import OLS, Logit

from coursekit.exercises import Choice, Value
from coursekit.marking.sheet import load

SHEETS = ["homework_06", "homework_07", "homework_08", "mock_final"]
DRAWS = 12
NUMBER = r"-?\d+(?:\.\d+)?"


@cache
def variants(name, number):
    sheet = load(Path(__file__).parents[2] / "assessment" / f"{name}.py")
    return [sheet.draw("independent", number, k) for k in range(DRAWS)]


def parts(problem):
    return {part.name: part.question for part in problem.parts}


def read(problem, pattern):
    """Return the numbers that stand for each # of the pattern, in what the student reads."""
    text = " ".join(" ".join([problem.text, *(part.text for part in problem.parts)]).split())
    found = re.search(re.escape(pattern).replace(r"\#", f"({NUMBER})"), text)
    return np.array(found.groups(), dtype=float)


def row(problem, label):
    lines = "\n".join([problem.text, *(part.text for part in problem.parts)]).splitlines()
    line = next(line for line in lines if line.startswith(f"| {label} |"))
    return np.array(re.findall(NUMBER, line), dtype=float)


def agree(problem, **answers):
    for name, answer in answers.items():
        assert parts(problem)[name].expected == pytest.approx(answer, rel=2e-4, abs=1e-5), name


def formula(problem, name, **point):
    expected = parts(problem)[name].expected
    value = expected.subs({symbol: point[symbol.name] for symbol in expected.free_symbols})
    return pytest.approx(np.array(value, dtype=float).squeeze(), rel=1e-4)


def least(f, low=-50, high=50):
    return optimize.minimize_scalar(f, bounds=(low, high), options={"xatol": 1e-9}).x


def slope(f, at, step=1e-4):
    return (f(at + step) - f(at - step)) / (2 * step)


def curvature(f, at, step=1e-4):
    return (f(at + step) - 2 * f(at) + f(at - step)) / step**2


def design(x):
    return np.column_stack([np.ones(len(x)), x])


def trials(problem, name):
    function = parts(problem)[name]
    for arguments in function.inputs(np.random.default_rng(function.seed)):
        yield arguments, pytest.approx(function.reference(*arguments), rel=1e-4, abs=1e-5)


def leaf(misses, lam):
    """Return a leaf's best score under squared error, and the objective there, by search."""
    best = optimize.minimize_scalar(lambda w: (np.sum((misses - w) ** 2) + lam * w**2) / 2)
    return best.x, best.fun


def split(misses, left, lam):
    (w_L, after_L), (w_R, after_R) = leaf(misses[left], lam), leaf(misses[~left], lam)
    return leaf(misses, lam)[1] - after_L - after_R, np.array([w_L, w_R])


def solves(name, number):
    """Make a test that runs a solver on each variant of a question."""

    def decorate(solver):
        def test():
            for problem in variants(name, number):
                solver(problem)

        return test

    return decorate


@solves("homework_06", 1)
def test_the_table_of_guests_against_statsmodels(problem):
    counts = np.r_[row(problem, "ill"), row(problem, "well")].astype(int)
    fit = Logit(np.repeat([1, 1, 0, 0], counts), design(np.repeat([0, 1, 0, 1], counts))).fit(
        disp=0
    )
    agree(problem, fitted_weights=fit.params, slope_error=fit.bse[1])
    agree(problem, odds_interval=np.exp(fit.conf_int()[1]))


@solves("homework_06", 2)
def test_class_weights_by_search(problem):
    a, b = read(problem, r"= -#\, y \log h - #\,")

    def loss(t, y):
        return -a * y * special.log_expit(t) - b * (1 - y) * special.log_expit(-t)

    for y in (0, 1):
        at_one = slope(lambda t, y=y: loss(t, y), 1)
        assert at_one == formula(problem, "weighted_slope", h=special.expit(1), y=y)
    p = float(parts(problem)["true_probability"].expected)
    best = least(lambda t: p * loss(t, 1) + (1 - p) * loss(t, 0))
    assert special.expit(best) == pytest.approx(read(problem, "says $h = #$")[0])
    assert special.expit(best) == formula(problem, "best_report", p=p)
    agree(problem, score_correction=special.logit(p) - best)


@solves("homework_06", 3)
def test_the_damped_step_by_finite_differences(problem):
    (ones,), (w,) = read(problem, "samples, # are"), read(problem, "$w_0 = #$")

    def loss(t):
        return -stats.bernoulli.logpmf(np.arange(40) < ones, special.expit(t)).mean()

    step = -slope(loss, w) / curvature(loss, w, 1e-3)
    damped = next(w + step / 2**k for k in count() if loss(w + step / 2**k) <= loss(w))
    agree(problem, full_step=step, damped_weight=damped)


@solves("homework_06", 4)
def test_softmax_against_scipy(problem):
    def loss(X, y, W):
        return -special.log_softmax(X @ W, axis=1)[np.arange(len(y)), y].mean()

    for arguments, result in trials(problem, "softmax_loss"):
        assert loss(*arguments) == result
    for (X, y, W), result in trials(problem, "softmax_gradient"):
        steps = 1e-5 * np.eye(W.size).reshape(-1, *W.shape)
        slopes = [(loss(X, y, W + D) - loss(X, y, W - D)) / 2e-5 for D in steps]
        assert np.reshape(slopes, W.shape) == result


@solves("homework_06", 5)
def test_the_castings_against_scikit_learn(problem):
    t, y = problem.given.values()
    alarm, miss = read(problem, "costs £#, a missed fault £#")
    h = special.expit(t)
    raised = (1 - h) * alarm < h * miss
    agree(problem, total_cost=np.where(raised, alarm * (1 - y), miss * y).sum())
    repairs = {"double": 2 * t, "halve": t / 2, "raise": t + 1.5, "lower": t - 1.5, "leave": t}
    best = min(repairs, key=lambda name: log_loss(y, special.expit(repairs[name])))
    assert parts(problem)["repair"].right_answer() == best
    assert f"{roc_auc_score(y, t):.3f}" in parts(problem)["why_not_auc"].model


@solves("homework_07", 1)
def test_two_features_against_scikit_learn(problem):
    (rho,), C = read(problem, "correlation #,"), read(problem, "target are # and #")
    (lam,) = read(problem, r"\lambda = #$")
    S = np.array([[1, rho], [rho, 1]])
    X = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) @ np.linalg.cholesky(S).T
    y = X @ np.linalg.solve(S, C)

    def lasso(lam):
        return Lasso(alpha=lam / 2, tol=1e-10).fit(X, y).coef_

    agree(problem, ridge_slopes=Ridge(alpha=4 * lam).fit(X, y).coef_, lasso_slopes=lasso(lam))
    near = np.outer(parts(problem)["entry_points"].expected, [1.001, 0.999]).ravel()
    assert [np.count_nonzero(lasso(lam)) for lam in near] == [0, 1, 1, 2]


@solves("homework_07", 2)
def test_bias_and_variance_from_the_matrix_of_the_fit(problem):
    (N,), (V,) = read(problem, "$N = #$"), read(problem, "x_i^2 = #$")
    (beta,), (noise,) = read(problem, "1 + # x_i"), read(problem, r"\sigma^2 = #$")
    X = design(stats.zscore(np.arange(N) ** 2) * np.sqrt(V))

    def moments(lam, at):
        weights = at @ np.linalg.solve(X.T @ X + np.diag([0, N * lam]), X.T)
        return (weights @ X - at) @ [1, beta], noise * weights @ weights

    def error(lam, at):
        bias, variance = moments(lam, at)
        return bias**2 + variance

    bias, variance = moments(0.7, [0, 1])
    assert bias == formula(problem, "slope_bias", lam=0.7)
    assert variance == formula(problem, "slope_variance", lam=0.7)
    agree(problem, best_strength=least(lambda lam: error(lam, [0, 1]), 0, 10))
    agree(problem, prediction_error=error(1, [1, *read(problem, "at $x = #$")]) + noise)


@solves("homework_07", 3)
def test_the_lucky_winner_against_scipy(problem):
    M, n = read(problem, "compares # classifiers on a validation set of only #")
    q = stats.binom.cdf(1, n, *read(problem, "probability #,"))
    agree(problem, one_candidate=q, the_winner=stats.binom.sf(0, M, q))


@solves("homework_07", 4)
def test_anchored_ridge_as_ridge_on_what_last_year_misses(problem):
    def fit(X, y, v, lam):
        model = Ridge(alpha=len(y) * lam).fit(X[:, 1:], y - X @ v)
        return v + np.r_[model.intercept_, model.coef_]

    for arguments, result in trials(problem, "anchored_ridge"):
        assert fit(*arguments) == result
    for (X, y, v, lam, first), result in trials(problem, "forecast_error"):
        forecasts = [x @ fit(X[:i], y[:i], v, lam) for i, x in enumerate(X) if i >= first]
        assert np.mean((forecasts - y[first:]) ** 2) == result


@solves("homework_07", 5)
def test_the_choice_of_penalty_against_scikit_learn(problem):
    X, y, fold = problem.given.values()
    lams = read(problem, r"\lambda = #, #, #, #, #, #$")
    models = [Ridge(alpha=24 * lam) for lam in lams]
    how = {"cv": PredefinedSplit(fold), "scoring": "neg_mean_squared_error"}
    errors = -np.array([cross_val_score(model, X, y, **how) for model in models])
    means = errors.mean(axis=1)
    best = errors[means.argmin()]
    gaps = errors[0] - best
    agree(problem, validation_errors=means, paired_difference=[gaps.mean(), stats.sem(gaps)])
    chosen = lams[means <= best.mean() + stats.sem(best)].max()
    assert float(parts(problem)["chosen_strength"].right_answer()) == chosen


@solves("homework_08", 1)
def test_missing_values_by_minimising_the_objective(problem):
    misses = row(problem, "$y_i$") - row(problem, r"$\hat y_i$")
    known, (lam,) = row(problem, "$x_i$") < read(problem, "$x < #$"), read(problem, r"\lambda = #$")
    gains, scores = zip(*(split(misses, np.r_[known, way, way], lam) for way in (True, False)))
    way = np.argmax(gains)
    agree(problem, two_gains=np.array(gains), leaf_scores=scores[way])
    agree(problem, new_prediction=read(problem, "predict # for")[0] + scores[way][way] / 2)


@solves("homework_08", 2)
def test_the_exponential_loss_by_finite_differences(problem):
    (c,), (lam,) = read(problem, "e^{-# y s}"), read(problem, r"\lambda = #$")
    y, s = np.array([1, 1, -1]), np.array([0.1, -0.2, 0.05])

    def losses(w):
        return np.exp(-c * y * (s + w))

    g, h, sums = (
        slope(losses, 0),
        curvature(losses, 0),
        {"P": losses(0)[:2].sum(), "M": losses(0)[2]},
    )
    assert np.array([g[0], h[0]]) == formula(problem, "derivatives", s=0.1)
    assert -g.sum() / (h.sum() + lam) == formula(problem, "newton_score", **sums)
    assert least(lambda w: losses(w).sum(), -2, 2) == formula(problem, "exact_score", **sums)
    best = least(lambda s: 0.8 * np.exp(-c * s) + 0.2 * np.exp(c * s), -2, 2)
    assert formula(problem, "implied_probability", s=best) == 0.8


@solves("homework_08", 3)
def test_the_forest_by_adding_up_covariances(problem):
    def variance(v, rho, K):
        return np.where(np.eye(K), v, rho * v).mean()

    bagged = parts(problem)["one_tree"].expected
    stated = read(problem, "variance #, and the mean of 10 has variance #")
    assert [variance(*bagged, K) for K in (2, 10)] == pytest.approx(stated)
    bias, *forest = read(problem, "bias # and variance #, but their correlation is only #")
    extra = bias - read(problem, "bagged tree is #")[0]
    wins = (K for K in count(1) if extra + variance(*forest, K) < variance(*bagged, K))
    agree(problem, trees_needed=next(wins))


@solves("homework_08", 4)
def test_out_of_bag_errors_by_loops(problem):
    def error(predictions, counts, y, groups):
        squares = []
        for i, group in enumerate(groups):
            votes = [
                p[i] for p, drawn in zip(predictions, counts) if group not in groups[drawn > 0]
            ]
            squares += [(np.mean(votes) - y[i]) ** 2] if votes else []
        return np.mean(squares)

    for (predictions, counts, y), result in trials(problem, "out_of_bag_error"):
        assert error(predictions, counts, y, np.arange(len(y))) == result
    for arguments, result in trials(problem, "out_of_group_error"):
        assert error(*arguments) == result


@solves("homework_08", 5)
def test_the_four_stumps_against_scikit_learn(problem):
    X, y, X_val, y_val = problem.given.values()
    gains, errors = np.zeros((2, 4))
    for j in range(4):
        stump = DecisionTreeRegressor(max_depth=1).fit(X[:, [j]], y)
        gains[j] = (len(y) * y.var() - np.sum((stump.predict(X[:, [j]]) - y) ** 2)) / 2
        errors[j] = np.mean((stump.predict(X_val[:, [j]]) - y_val) ** 2)
    agree(problem, training_gains=gains, validation_errors=errors)
    assert parts(problem)["feature_to_keep"].right_answer() == "ABCD"[errors.argmin()]
    assert gains.argmax() != errors.argmin()


@solves("mock_final", 1)
def test_the_landscape_against_sympy(problem):
    latex = re.search(r"= (.*)\$", problem.text)[1]
    f = sp.parse_expr(re.sub(r"\^\{(\d)\}", r"**\1", latex), transformations="all")
    u, v = sp.symbols("u v")
    gradient = sp.lambdify([u, v], [f.diff(u), f.diff(v)])(0.3, 1.7)
    assert np.array(gradient) == formula(problem, "gradient", u=0.3, v=1.7)
    at, height = read(problem, r"point $(#,\; #)$"), sp.lambdify([(u, v)], f)
    agree(problem, directional_slope=slope(lambda t: height(at + t * np.array([0.6, 0.8])), 0))
    origin, other = sorted(sp.solve([f.diff(u), f.diff(v)], [u, v]))
    agree(problem, stationary_point=np.array(other, dtype=float))
    H = sp.lambdify([(u, v)], sp.hessian(f, (u, v)))
    signs = [
        np.sign(np.linalg.eigvalsh(H(np.array(w, dtype=float)))).tolist() for w in (origin, other)
    ]
    assert signs == [[-1, 1], [1, 1]]


@solves("mock_final", 2)
def test_the_rates_by_search(problem):
    H, c = read(problem, r"# & # \\ # & #").reshape(2, 2), read(problem, r"c = (#,\; #)")

    def factor(alpha):
        return np.linalg.norm(np.eye(2) - alpha * H, 2)

    best = least(factor, 0, 2)
    agree(problem, best_rate=[best, factor(best)])
    agree(problem, exact_step=c * least(lambda t: t * t * c @ H @ c / 2 - t * c @ c))


@solves("mock_final", 3)
def test_the_best_constants_by_search(problem):
    y, (tau,) = read(problem, r"y = (#,\; #,\; #,\; #,\; #)"), read(problem, r"\tau = #$")

    def constants(y):
        norms = [least(lambda w, p=p: np.linalg.norm(w - y, p), 0, 150) for p in (1, 2, np.inf)]
        return np.r_[norms, least(lambda w: special.huber(tau, w - y).sum(), 0, 150)]

    before = constants(y)
    agree(problem, best_constants=before[:3], huber_constant=before[3])
    agree(problem, wild_reading=constants(y + 100 * (y == y.max())) - before)


@solves("mock_final", 4)
def test_the_claims_against_scipy(problem):
    (low,), (b,) = read(problem, r"x \ge #$"), read(problem, r"p(\theta) = # e")
    N, S = read(problem, "$N = #$ and $S = #$")
    area = integrate.quad(lambda x: x**-2.5, low, np.inf)[0]
    assert 1 / area == formula(problem, "normaliser", theta=1.5)

    def loss(theta):
        return -N * stats.pareto.logpdf(low * np.exp(S / N), theta, scale=low)

    fit = least(loss, 0.1, 20)
    agree(problem, interval=fit + np.array([-2, 2]) / np.sqrt(curvature(loss, fit, 1e-3)))
    agree(
        problem, map_estimate=least(lambda t: loss(t) - stats.expon.logpdf(t, scale=1 / b), 0.1, 20)
    )


@solves("mock_final", 5)
def test_the_line_against_statsmodels(problem):
    fit = OLS(row(problem, "$y_i$"), design(row(problem, "$x_i$"))).fit()
    agree(problem, line=fit.params, slope_error=[fit.scale, fit.bse[1]])


@solves("mock_final", 6)
def test_the_newton_step_against_statsmodels(problem):
    model, zero = Logit(row(problem, "$y_i$"), design(row(problem, "$x_i$"))), np.zeros(2)
    agree(problem, newton_step=np.linalg.solve(model.hessian(zero), -model.score(zero)))
    alarm, miss = read(problem, "£# and a false negative £#")
    even = optimize.brentq(lambda t: alarm * special.expit(-t) - miss * special.expit(t), -9, 9)
    agree(problem, cheapest_score=even)


@solves("mock_final", 7)
def test_penalties_and_leave_one_out_against_scikit_learn(problem):
    (V, C), (lam,) = read(problem, "$V = #$ and $C = #$"), read(problem, "strength #")
    X = np.sqrt(V) * np.array([[-1.0], [1]])
    fits = [model.fit(X, X[:, 0] * C / V) for model in (Ridge(2 * lam), Lasso(lam / 2))]
    agree(problem, two_slopes=[fit.coef_[0] for fit in fits])
    y = read(problem, r"(#,\; #,\; #,\; #)")
    held_out = [(y[rest].mean() - y[one]) ** 2 for rest, one in LeaveOneOut().split(y)]
    agree(problem, leave_one_out=[y.var(), np.mean(held_out)])


@solves("mock_final", 8)
def test_the_first_stump_by_minimising_the_objective(problem):
    x, y = row(problem, "$x_i$"), row(problem, "$y_i$")
    gains, scores = zip(*(split(y - y.mean(), x < t, 1) for t in (1.5, 2.5, 3.5)))
    agree(
        problem,
        three_gains=np.array(gains),
        two_predictions=y.mean() + scores[np.argmax(gains)] / 2,
    )


def test_the_mock_final_has_100_marks_and_its_scheme_accounts_for_each():
    paper = [part for number in range(1, 9) for part in variants("mock_final", number)[0].parts]
    assert sum(part.points for part in paper) == 100
    for part in paper:
        steps = part.solution.count("**[1]**") or len(re.findall(r"\b1 for", part.question.scheme))
        assert steps == part.points, part.name


@pytest.mark.parametrize("name", SHEETS[:3])
def test_no_option_is_right_for_everyone(name):
    decisions = [part.question for problem in variants(name, 5) for part in problem.parts]
    assert len({q.right_answer() for q in decisions if isinstance(q, Choice)}) > 2


@pytest.mark.parametrize("name", SHEETS)
def test_listed_mistakes_lie_well_away_from_the_answer(name):
    numbers = range(1, 9 if name == "mock_final" else 6)
    for part in (p for n in numbers for problem in variants(name, n) for p in problem.parts):
        for diagnosis, value in (
            part.question.wrong_answers() if isinstance(part.question, Value) else ()
        ):
            assert np.array(value, dtype=float) != pytest.approx(
                part.question.expected, rel=0.015
            ), diagnosis


def test_the_odds_interval_may_be_worked_from_the_rounded_answers_before_it():
    rounded = np.vectorize(lambda x: float(f"{x:.3g}"))
    for problem in variants("homework_06", 1):
        weights, error, interval = parts(problem).values()
        reach = 1.96 * rounded(error.expected) * np.array([-1, 1])
        ends = rounded(np.exp(rounded(weights.expected)[1] + reach))
        assert interval.judge(ends).status == "correct"
