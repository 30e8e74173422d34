"""Lecture 6's exercises, against answers worked independently and as students write them."""

import itertools
import math
from functools import partial

import numpy as np
import pytest
import sympy as sp
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from scipy.stats import mannwhitneyu
from sklearn.metrics import roc_auc_score

import coursekit as ck
from coursekit import logistic
from coursekit._checks.arrays import as_data
from coursekit._numerics.separation import is_separable
from coursekit.exercises import lecture_06 as exercises
from coursekit.logistic_fit import fit_logistic

TUMOURS = ck.load_dataset("breast_cancer")
Y = 1 - TUMOURS.pop("target").to_numpy()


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
            exercises.CALIBRATE_A_FORECAST,
            dict(shares=[0.25, 0.75], verdict="overconfident", stretch=0.5),
        ),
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


def by_two_loops(scores, y):
    pairs = [(a, b) for a in scores[y == 1] for b in scores[y == 0]]
    return sum(1 if a > b else 0.5 if a == b else 0 for a, b in pairs) / len(pairs)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (by_two_loops, "Correct"),
        (lambda t, y: mannwhitneyu(t[y == 1], t[y == 0])[0] / y.sum() / (1 - y).sum(), "Correct"),
        (lambda t, y: np.greater.outer(t[y == 1], t[y == 0]).mean(), "counts as half"),
        (lambda t, y: roc_auc_score(y, t), "values are right, but"),
    ],
)
def test_students_areas(answer, verdict):
    assert verdict in repr(exercises.AUC_BY_PAIRS.question.judge(answer))


def newton_pieces(halvings=60, first=1):
    def loss(X, y, w, lam):
        return -log_expit((2 * y - 1) * (X @ w)).mean() + lam * sum(w[1:] ** 2)

    def direction(X, y, w, lam):
        return summed_step(X, y, w, lam, first) - w

    def step(X, y, w, lam):
        delta = direction(X, y, w, lam)
        for k in range(halvings + 1):
            if loss(X, y, w + delta / 2**k, lam) <= loss(X, y, w, lam):
                break
        return w + delta / 2**k

    def fit(X, y, w, lam):
        for _ in range(100):
            w, old = step(X, y, w, lam), w
            if np.linalg.norm(w - old) < 1e-8:
                break
        return w

    return dict(loss=loss, direction=direction, step=step, fit=fit)


@pytest.mark.parametrize(
    ("settings", "blamed", "verdict"),
    [
        ({}, [], "Correct"),
        ({"first": 0}, ["direction"], "intercept"),
        ({"halvings": 0}, ["step"], "always take the full step"),
        ({"halvings": 1}, ["step"], "halve only once"),
    ],
)
def test_only_the_faulty_piece_of_newtons_method_is_blamed(settings, blamed, verdict):
    result = exercises.NEWTON_FROM_SCRATCH.question.judge(newton_pieces(**settings))
    assert [name for name, part in result.parts.items() if part.status == "wrong"] == blamed
    assert verdict in repr(result)


@pytest.mark.parametrize(
    "fit",
    [
        lambda X, y, w, lam: fit_logistic(X[:, 1:], y, lam),
        lambda X, y, w, lam: (
            minimize(
                partial(logistic.loss, X, y, lam=lam),
                w,
                jac=partial(logistic.gradient, X, y, lam=lam),
                tol=1e-12,
            ).x
        ),
    ],
)
def test_a_finished_solver_finds_the_same_weights_and_is_refused(fit):
    result = exercises.NEWTON_FROM_SCRATCH.question.judge(newton_pieces() | {"fit": fit})
    assert result.status == "wrong"
    assert "values are right, but" in result.message
