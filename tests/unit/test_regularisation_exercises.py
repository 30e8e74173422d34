"""Lecture 7's exercises, against the package and against answers written in other ways."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import coursekit as ck
from coursekit.exercises.diagnoses import PENALISED_INTERCEPT
from coursekit.lasso import lam_max
from coursekit.stopping import early_stopping


def verdict(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_three_sets_of_four_measurements_qualify():
    table = ck.load_dataset("diabetes").to_numpy()
    table = table[np.random.default_rng(0).permutation(442)[:354]]
    good = [
        columns
        for columns in itertools.combinations(range(10), 4)
        if ck.RidgeCV([0]).fit(table[:, columns], table[:, 10]).table_["validation"][0] < 3100
    ]
    assert len(good) == 3 and set.intersection(*map(set, good)) == {2, 8}
    for columns in good:
        assert verdict("four_measurements", columns[::-1]).status == "correct"
    for columns in [(2, 4, 7, 8), (2, 2, 3, 8), (2, 3, 8, 10), (2, 3, 6.5, 8), (2, 3, 8)]:
        assert verdict("four_measurements", columns).status == "wrong"


def test_pencil_answers_agree_with_the_package():
    X, y = [[0], [2], [4], [6]], [9, 6, 4, 1]
    fits = {"ridge": ck.ridge_path(X, y, 3)[0], "lasso": ck.lasso_path(X, y, 3)[0]}
    assert verdict("shrink_by_hand", fits | {"lam_max": lam_max(X, y)}).status == "correct"
    losses = [1.0, 0.8, 0.7, 0.75, 0.65, 0.68, 0.65, 0.66, 0.6, 0.62, 0.63]
    stop = early_stopping(losses, float, 2)
    least = next(p for p in range(1, 9) if early_stopping(losses, float, p).best_epoch == 8)
    answer = {"stop": stop.last_epoch, "saved": stop.best_epoch, "patience": least}
    assert verdict("patience_by_hand", answer).status == "correct"


def ridge_by_extra_rows(X, y, lam, first=1):
    rows = np.sqrt(len(y) * lam) * np.eye(X.shape[1])[first:]
    return np.linalg.lstsq(np.vstack([X, rows]), np.append(y, np.zeros(len(rows))))[0]


def sweep_by_proximal_steps(X, y, w, lam):
    w = list(w)
    for j in range(len(w)):
        rate = len(y) / (2 * X[:, j] @ X[:, j])
        z = w[j] - rate * 2 * X[:, j] @ (X @ w - y) / len(y)
        w[j] = z - np.clip(z, -rate * lam, rate * lam)
    return w


def errors_by_lists(X, y, fold, fit, leak=False):
    errors = []
    for k in sorted(set(fold)):
        rest = [i for i in range(len(y)) if fold[i] != k or leak]
        w = fit([X[i] for i in rest], [y[i] for i in rest])
        errors.append(np.mean([(X[i] @ w - y[i]) ** 2 for i in range(len(y)) if fold[i] == k]))
    return errors


@pytest.mark.parametrize(
    ("name", "right", "wrong", "diagnosis"),
    [
        (
            "ridge_solution",
            ridge_by_extra_rows,
            lambda *data: ridge_by_extra_rows(*data, first=0),
            PENALISED_INTERCEPT,
        ),
        (
            "ridge_solution",
            lambda X, y, lam: ck.ridge_path(X[:, 1:], y, lam)[0],
            lambda X, y, lam: ridge_by_extra_rows(X, y, lam / len(y)),
            "factor N is missing",
        ),
        (
            "lasso_sweep",
            sweep_by_proximal_steps,
            lambda X, y, w, lam: sweep_by_proximal_steps(X, y, w, 2 * lam),
            "should be λ/2",
        ),
        ("fold_errors", errors_by_lists, lambda *data: errors_by_lists(*data, True), "has seen"),
        ("fold_errors", errors_by_lists, lambda *data: errors_by_lists(*data)[:-1], "last fold"),
    ],
)
def test_students_functions(name, right, wrong, diagnosis):
    assert verdict(name, right).status == "correct"
    assert diagnosis in verdict(name, wrong).message


def test_repeated_sweeps_reach_the_lasso():
    rng = np.random.default_rng(0)
    X, y, w = rng.normal(size=(30, 4)), rng.normal(size=30), np.zeros(4)
    for _ in range(50):
        w = ck.exercise("lasso_sweep").question.reference(X, y, w, 0.1)
    assert_allclose(w, ck.lasso_path(X, y, 0.1, fit_intercept=False)[0, 1:], atol=1e-10)


def test_the_penalties_from_priors_give_the_peak_of_the_posterior():
    answers = ck.exercise("prior_to_penalty").question.right_answer()
    given = {"N": 6, "tau": 0.7, "s": 2, "b": 0.3}
    lams = {
        name: float(answers[name].subs({v: given[v.name] for v in answers[name].free_symbols}))
        for name in ["classifier", "robust"]
    }
    x, y = np.arange(6.0), np.array([0, 0, 1, 0, 1, 1])

    def surprise(w):
        chances = stats.logistic.cdf(w[0] + w[1] * x)
        return -stats.bernoulli.logpmf(y, chances).sum() - stats.norm.logpdf(w[1], 0, 0.7)

    model = ck.LogisticRegression(lams["classifier"]).fit(x[:, None], y)
    assert_allclose(optimize.minimize(surprise, [0, 0]).x[1], model.coef_, rtol=1e-4)
    w = np.linspace(-2, 2, 9)
    residuals = np.outer(w, x) - y
    posterior = stats.laplace.logpdf(residuals, 0, 2).sum(axis=1) + stats.laplace.logpdf(w, 0, 0.3)
    loss = np.abs(residuals).mean(axis=1) + lams["robust"] * np.abs(w)
    assert np.corrcoef(posterior, loss)[0, 1] == pytest.approx(-1, abs=1e-12)


def fit_by_the_package(X, y, lam):
    w0, *w = ck.lasso_path(X / X.std(axis=0), y, lam)[0]
    return [w0, *(w / X.std(axis=0))]


def fit_by_many_sweeps(X, y, lam):
    Z, w = (X - X.mean(axis=0)) / X.std(axis=0), np.zeros(X.shape[1])
    for _ in range(100):
        w = sweep_by_proximal_steps(Z, y - y.mean(), w, lam)
    slopes = w / X.std(axis=0)
    return [np.mean(y - X @ slopes), *slopes]


def test_a_whole_lasso_is_accepted_unless_the_package_does_the_work():
    pieces = ck.exercise("cross_validated_lasso").question.right_answer()
    own = verdict("cross_validated_lasso", pieces | {"lasso_fit": fit_by_many_sweeps})
    assert own.status == "correct"
    borrowed = verdict("cross_validated_lasso", pieces | {"lasso_fit": fit_by_the_package})
    assert "Your values are right, but" in borrowed.parts["lasso_fit"].summary
