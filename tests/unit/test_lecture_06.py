"""The numbers and claims of lecture 6 that no printed output shows, and students' answers."""

import itertools
import math
from functools import partial

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures

import coursekit as ck
from benchmarks.logistic import peer
from coursekit import logistic
from coursekit._checks.arrays import as_data
from coursekit._numerics.separation import is_separable
from coursekit.exercises import lecture_06 as exercises
from coursekit.logistic_fit import fit_logistic
from coursekit.newton import newtons_method
from coursekit.plots.classes import plane

TUMOURS = ck.load_dataset("breast_cancer")
Y = 1 - TUMOURS.pop("target").to_numpy()


def standardised(table):
    return ((table - table.mean()) / table.std(ddof=0)).to_numpy()


def problem(X, y):
    return partial(logistic.loss, X, y), partial(logistic.gradient, X, y)


X = np.c_[np.ones(569), standardised(TUMOURS.iloc[:, :2])]
BEST = fit_logistic(X[:, 1:], Y)


def test_the_tumours_and_the_fits_by_hand():
    assert (len(Y), Y.sum(), round(Y.mean(), 2)) == (569, 212, 0.37)
    assert fit_logistic(X[:, 1:2], Y) == approx([-0.5, 3.5], abs=0.25)
    for angle in np.radians([10, 15, 20]):
        assert 55 <= np.sum((X @ [-0.2, np.cos(angle), np.sin(angle)] >= 0) != Y) <= 66
    assert expit(X @ BEST).sum() == approx(212)
    assert round(np.mean((X @ BEST >= 0) == Y), 2) == 0.89


def test_the_worked_steps():
    small = np.c_[np.ones(6), 0:6]
    assert -0.6 * logistic.gradient(small, [0, 0, 1, 0, 1, 1], [0, 0]) == approx([0, 0.35])
    ones = np.ones((4, 1))
    run = newtons_method(*problem(ones, [0, 1, 1, 1]), partial(logistic.hessian, ones), [0])
    assert run.path[1:4, 0].round(4).tolist() == [1, 1.0963, 1.0986]


def test_the_derivatives_of_squared_error():
    t = sp.Symbol("t")
    h = 1 / (1 + sp.exp(-t))
    first, second = sp.diff((h - 1) ** 2, t), sp.diff((h - 1) ** 2, t, 2)
    assert sp.simplify(first + 2 * h * (1 - h) ** 2) == 0
    assert sp.simplify(second - 2 * h * (1 - h) ** 2 * (3 * h - 1)) == 0
    assert float(second.subs(t, -2)) == approx(-0.119, abs=5e-4)


def test_squared_error_has_two_minima_and_a_plateau_where_cross_entropy_has_one():
    nine = np.c_[np.ones(9), [-1.5, -1, -0.5, -0.25, 0.25, 0.5, 1, 1.5, 8]]
    y = [0, 0, 0, 1, 0, 1, 1, 1, 0]

    def squared(w):
        return np.mean((expit(nine @ w) - y) ** 2)

    def gradient(w):
        h = expit(nine @ w)
        return 2 / 9 * ((h - y) * h * (1 - h)) @ nine

    starts = [[0.5, slope] for slope in (3.5, -2, -9)]
    low, high, flat = (ck.gradient_descent(squared, gradient, w, 1.5, 1e-4, 400) for w in starts)
    assert [low.w[1], high.w[1]] == approx([2.1, 0], abs=0.05)
    assert low.losses[-1] < high.losses[-1]
    assert high.status == "converged"
    assert flat.w[1] < -7
    for w in starts:
        run = ck.gradient_descent(*problem(nine, y), w, 0.5, 1e-4, 400)
        assert run.w == approx([-0.18, -0.05], abs=0.01)


def test_the_curvature_at_the_optimum_sets_the_real_limit_on_the_rate():
    E, gradient = problem(X, Y)
    L = np.linalg.eigvalsh(X.T @ X)[-1] / (4 * 569)
    assert np.linalg.eigvalsh(logistic.hessian(X, [0, 0, 0]))[-1] == approx(L)
    limit = 2 / np.linalg.eigvalsh(logistic.hessian(X, BEST))[-1]

    def run(alpha, steps=40):
        return ck.gradient_descent(E, gradient, [0, -1, 1], alpha, max_steps=steps)

    safe = run(1 / L)
    assert np.sum((X @ safe.path[8] >= 0) != Y) == 63  # against 62 at the optimum
    assert (np.diff(np.linalg.norm(safe.path[5:], axis=1)) > 0).all()
    assert run(18).losses[-1] < run(2 / L).losses[-1] < safe.losses[-1]
    for share, status in [(0.95, "converged"), (1.05, "max_steps")]:
        nearby = ck.gradient_descent(E, gradient, BEST + 1e-3, share * limit, max_steps=400)
        assert nearby.status == status
    assert run(40).losses.min() < run(40).losses[-1]
    assert run(40, 400).status == run(100, 400).status == "max_steps"


def test_the_local_minimum_of_the_sine_fit():
    x = np.linspace(0, 3, 30)
    found = minimize_scalar(lambda w: np.mean((np.sin(w * x) - np.sin(2 * x)) ** 2), bounds=(4, 5))
    assert round(found.x, 2) == 4.41


def test_momentum_leaves_the_saddle_about_when_predicted():
    def run(beta, w1=0.001):
        f, slope = (lambda w: (w[0] ** 2 - 1) ** 2 / 4), (lambda w: w**3 - w)
        return ck.gradient_descent(f, slope, [w1], 0.05, 0, 200, beta).path[:, 0]

    exits = [np.argmax(run(beta) >= 0.5) for beta in (0, 0.9)]
    growth = [np.roots([1, -1.05 - beta, beta]).max() for beta in (0, 0.9)]
    assert growth == approx([1.05, 1.2])
    assert exits == approx(np.log(500) / np.log(growth), abs=5)
    assert exits[0] == 131 > 3 * exits[1]
    assert run(0.9).max() > 1
    assert not run(0.9, w1=0).any()


def test_newton_needs_six_steps_where_descent_needs_146():
    E, gradient = problem(X[:, :2], Y)
    newton = newtons_method(E, gradient, partial(logistic.hessian, X[:, :2]), [0, 0], 1e-6)
    descent = ck.gradient_descent(E, gradient, [0, 0], 4, 1e-6)
    assert newton.n_steps == 6
    assert descent.n_steps == 146
    assert np.linalg.norm(gradient(descent.path[6])) == approx(0.03, abs=5e-3)
    assert descent.path[6, 1] == approx(2.5, abs=0.05)
    assert_allclose(newton.path[1], descent.path[1])
    errors = np.linalg.norm(newton.path[3:] - fit_logistic(X[:, 1:2], Y), axis=1)
    assert (errors[1:] < errors[:-1] ** 2).all()


def test_a_high_degree_overfits_and_a_penalty_cures_it():
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (2120, 2))
    y = rng.random(2120) < expit(5 - points**2 @ [10, 14])

    def fit(degree, lam):
        powers = PolynomialFeatures(degree).fit(points)
        design = powers.transform(points)
        w = fit_logistic(design[:120, 1:], y[:120], lam)
        losses = logistic.sample_losses(design @ w, y)
        edge = plane((-1, -0.8), (-1, 1), 20)
        return losses[:120].mean(), losses[120:].mean(), powers.transform(edge) @ w, design @ w, w

    assert fit(1, 1e-8)[1] == approx(np.log(2), abs=0.03)
    assert fit(1, 1e-8)[3].max() < 0
    seen, new, at_the_edge, _, w = fit(8, 1e-8)
    assert (round(seen, 2), len(w) - 1) == (0.06, 44)
    assert new > 3
    assert at_the_edge.max() > 0
    _, new, at_the_edge, *_ = fit(8, 1e-4)
    assert round(new, 2) == 0.30
    assert at_the_edge.max() < 0
    assert fit(8, 1)[3].max() < 0


def test_the_counts_at_each_threshold():
    def mistakes(theta):
        (_, false_alarms), (missed, _) = logistic.confusion_matrix(Y, expit(X @ BEST) >= theta)
        return missed, false_alarms

    assert [mistakes(t) for t in (0.5, 0.1, 0.02, 0.01)] == [(39, 23), (8, 120), (1, 239), (0, 275)]


def test_many_chinstraps_are_claimed_by_no_model():
    birds = ck.load_dataset("penguins").dropna(subset="bill_length_mm")
    bills, species = birds[["bill_length_mm", "bill_depth_mm"]].to_numpy(), birds["species"]
    W = np.array([fit_logistic(bills, species == name) for name in species.unique()])
    unclaimed = (W[:, 0] + bills @ W[:, 1:].T < 0).all(axis=1)
    assert unclaimed[species == "Chinstrap"].mean() > 1 / 3


def test_separable_classes():
    losses = [logistic.cross_entropy([-w, w], [0, 1]) for w in (1, 10, 100)]
    assert [f"{loss:.2g}" for loss in losses] == ["0.31", "4.5e-05", "3.7e-44"]
    birds = ck.load_dataset("penguins").dropna(subset="body_mass_g")
    body = standardised(birds[["body_mass_g", "bill_depth_mm"]])
    gentoo = birds["species"] == "Gentoo"
    fits = np.array([fit_logistic(body, gentoo, 10.0**-k) for k in range(6, 11)])
    lengths = np.linalg.norm(fits[:, 1:], axis=1)
    assert np.diff(lengths) == approx(np.diff(lengths).mean(), rel=0.1)
    assert fits[-1] / lengths[-1] == approx(fits[-2] / lengths[-2], abs=0.01)
    crushed = fit_logistic(body, gentoo, 1)
    assert np.mean(crushed[0] + body @ crushed[1:] > 0) < 0.01
    for w in [[-0.55, 0.75, -1], [-0.9, 1.25, -1], fits[-1]]:
        assert ((w[0] + body @ w[1:] > 0) == gentoo).all()


def test_scikit_learn_stops_short_and_breaks_a_tie_the_other_way():
    model = peer(0, len(Y), "lbfgs").fit(X[:, 1:], Y)
    assert 1e-6 < np.abs(model.coef_ - BEST[1:]).max() < 0.1
    assert LogisticRegression(fit_intercept=False).fit(X[:, 1:], Y).predict([[0, 0]]) == [0]


def test_the_pairs_of_the_investigation():
    table = TUMOURS.to_numpy()

    def loss(*columns):
        w = fit_logistic(table[:, columns], Y)
        return logistic.cross_entropy(w[0] + table[:, columns] @ w[1:], Y)

    assert np.argsort([loss(j) for j in range(30)])[:2].tolist() == [22, 20]
    assert np.corrcoef(table[:, 20], table[:, 22])[0, 1].round(2) == 0.99
    quoted = [loss(22), loss(20, 22), loss(24), loss(23, 27)]
    assert quoted == approx([0.184, 0.183, 0.564, 0.120], abs=5e-4)
    good = {pair for pair in itertools.combinations(range(30), 2) if loss(*pair) < 0.135}
    assert good == {tuple(sorted(pair)) for pair in itertools.product([20, 22, 23], [24, 27])}
    judge = exercises.BEST_TUMOUR_PAIR.question.judge
    assert {judge(pair[::-1]).status for pair in good} == {"correct"}
    assert {judge(pair).status for pair in ([0, 1], [23, 23], [23, 30], [23.2, 27])} == {"wrong"}


def test_pencil_answers_worked_independently():
    u = sp.Symbol("u")
    h = 1 / (1 + sp.exp(-u))
    data = dict(
        tied=(np.c_[[1, 2, 2, 3]], [0, 0, 1, 1]),
        close=(np.c_[[1, 2, 2.001, 3]], [0, 1, 0, 1]),
        squared=(np.c_[[-2, -1, 1, 2], [4, 1, 1, 4]], [1, 0, 0, 1]),
    )
    for exercise, answer in [
        (exercises.READ_MODEL, dict(probability=0.731, factor=7.39, marks=6)),
        (exercises.STEP_BY_HAND, dict(loss=0.693, gradient=[-0.25, -0.75], w=[0.5, 1.5])),
        (exercises.MARGIN_LOSS, dict(loss=-sp.log(h), slope=h - 1, curvature=h - h**2, peak=0.25)),
        (exercises.NEWTON_FOR_A_GROUP, dict(G=-1, H=0.74, c=1.35)),
        (exercises.FRAUD_THRESHOLD, dict(recall=0.75, precision=0.375, accuracy=0.94, score=-3.66)),
        (
            exercises.ONE_VERSUS_REST,
            dict(outputs=[0.047, 0.269, 0.119], probabilities=[0.109, 0.617, 0.274], label=1),
        ),
        (
            exercises.MINIMISER_EXISTS,
            {k: "no" if is_separable(*as_data(*v)) else "yes" for k, v in data.items()},
        ),
    ]:
        assert exercise.question.judge(answer).status == "correct", exercise.name


def with_a_loop(scores, y):
    total = 0
    for t, label in zip(scores, y):
        margin = t if label else -t
        total += (
            math.log1p(math.exp(-margin)) if margin > 0 else math.log1p(math.exp(margin)) - margin
        )
    return total / len(y)


def from_h(h, y):
    return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (with_a_loop, "Correct"),
        (lambda t, y: np.mean(np.logaddexp(0, t) - y * t), "Correct"),
        (lambda t, y: -np.mean(y * log_expit(t) + (1 - y) * log_expit(-t)), "Correct"),
        (lambda t, y: from_h(1 / (1 + np.exp(-t)), y), "overflows"),
        (lambda t, y: np.mean(np.log(1 + np.exp(t)) - y * t), "overflows"),
        (lambda t, y: from_h(np.clip(expit(t), 1e-15, 1 - 1e-15), y), "caps each loss at 34.5"),
        (lambda t, y: np.sum(np.logaddexp(0, t) - y * t), "N times too large"),
        (lambda t, y: np.mean(y * t - np.logaddexp(0, t)), "wrong sign"),
        (lambda t, y: np.mean(np.logaddexp(0, -t) + y * t), "wrong way round"),
    ],
)
def test_students_cross_entropies(answer, verdict):
    assert verdict in repr(exercises.CROSS_ENTROPY.question.judge(answer))


def summed_step(X, y, w, lam, first=1, factor=2):
    g, H = np.zeros(len(w)), np.zeros((len(w), len(w)))
    for x, label in zip(X, y):
        h = expit(x @ w)
        g, H = g + (h - label) * x, H + h * (1 - h) * np.outer(x, x)
    for j in range(first, len(w)):
        g[j] += factor * len(y) * lam * w[j]
        H[j, j] += factor * len(y) * lam
    return list(w - np.linalg.inv(H) @ g)


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({}, "Correct"),
        ({"first": 0}, "intercept"),
        ({"factor": 1}, "half"),
        ({"factor": 0}, "both"),
        ({"first": 0, "factor": 1}, "Two things"),
    ],
)
def test_students_newton_steps(settings, verdict):
    result = exercises.PENALISED_NEWTON_STEP.question.judge(partial(summed_step, **settings))
    assert verdict in repr(result)
