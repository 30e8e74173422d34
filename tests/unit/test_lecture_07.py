"""The claims in lecture 7 that no printed output shows, checked on the lecture's own code."""

import itertools
import re
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import coursekit as ck
from coursekit.exercises.diagnoses import PENALISED_INTERCEPT
from coursekit.stopping import early_stopping

SOURCE = Path(__file__).parents[2] / "notebooks" / "src" / "07_regularisation.md"
SECTIONS = re.split(r"^## ", SOURCE.read_text("utf-8"), flags=re.MULTILINE)


def section(number):
    """Run the set-up cell and one section without drawing, and return their variables."""

    def figure(columns=1, **_):
        return None, [MagicMock() for _ in range(columns)] if columns > 1 else MagicMock()

    names = {}
    set_up, *cells = re.findall(
        r"```python.*?\n(.*?)```", SECTIONS[0] + SECTIONS[number], re.DOTALL
    )
    exec(set_up, names)
    names |= {"plots": MagicMock(figure=figure), "paths": MagicMock()}
    with patch("coursekit.widgets.figure.live"):
        for cell in cells:
            exec(cell, names)
    return SimpleNamespace(**names)


def verdict(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_the_errors_by_degree():
    s = section(1)
    assert (np.diff(s.train) <= 0).all()
    assert s.train[3] < 0.09 < s.train[2]
    assert s.train[14] < np.mean((s.truth(s.x) - s.y) ** 2) / 10
    assert np.argmin(s.validation) == 3 and round(s.validation[3], 2) == 0.12
    assert s.validation[14] > s.validation[0]


def test_ridge_shrinks_each_eigenvector_by_its_own_factor():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 3)) @ rng.normal(size=(3, 3)), rng.normal(size=20)
    eigenvalues, V = np.linalg.eigh(2 * np.cov(X.T, ddof=0))
    free, shrunk = ck.ridge_path(X, y, [0, 0.3])[:, 1:] @ V
    assert_allclose(shrunk / free, eigenvalues / (eigenvalues + 0.6))


def test_the_ridge_penalty_on_cross_entropy():
    model = ck.LogisticRegression(0.1).fit(np.arange(6)[:, None], [0, 0, 1, 0, 1, 1])
    assert_allclose(np.append(model.intercept_, model.coef_), [-1.811347116129, 0.724538846451602])


def test_both_penalties_rescue_degree_fifteen():
    s = section(3)
    for (name, path), best_lam, used in zip(s.tables.items(), [2.15e-4, 1e-3], [15, 6]):
        validation = np.mean((s.predictions(path, s.x_new) - s.y_new) ** 2, axis=1)
        train = np.mean((s.predictions(path, s.x) - s.y) ** 2, axis=1)
        best, slopes = validation.argmin(), path[:, 1:]
        assert round(validation[best], 2) == 0.12 and s.LAMS[best] == approx(best_lam, rel=0.01)
        assert np.count_nonzero(slopes[best]) == used
        assert 1e4 < np.abs(slopes).max() < 5e4
        assert (np.diff(train) > -1e-12).all()
        assert (np.diff(np.linalg.norm(slopes, 1 if name == "lasso" else 2, axis=1)) <= 0).all()
        assert (slopes[1:] * slopes[:-1] < 0).any()
        assert_allclose(s.predictions(path, s.x)[-1], s.y.mean(), atol=0.1)
    assert s.tables["ridge"].all() and not s.tables["lasso"][s.LAMS > 0.99, 1:].any()


def test_bias_variance_and_noise_add_up_to_the_measured_error():
    s = section(4)
    assert_allclose(s.bias2 + s.variance + 0.09, s.measured, rtol=0.01)
    assert s.bias2[0] < 3 * s.variance[0] / 400
    assert s.LAMS[s.measured.argmin()] == approx(5e-4, rel=0.1)
    assert s.bias2[-1] > 50 * s.variance[-1]
    assert s.bias2[s.measured.argmin()] > 5 * s.bias2.min()


def test_folds_reduce_the_luck_of_the_split():
    s = section(5)
    worst = s.table["validation"].nlargest(2).index.tolist()
    assert worst == [2, 1] and 19 in s.five[1] and 0 in s.five[0]
    assert np.abs(s.y - s.truth(s.x)).argmax() in s.five[1]
    assert 9 < s.table["validation"][2] / s.table["validation"][3] < 10

    def lowest(cv):
        models = [ck.RidgeCV(s.lams, cv(seed), random_state=seed) for seed in range(10)]
        return np.array([m.fit(s.powers(s.xs), s.ys).table_["validation"].min() for m in models])

    single = lowest(lambda seed: [s.folds.hold_out(80, [0.8, 0.2], seed)])
    two, five = lowest(lambda _: 2), lowest(lambda _: 5)
    assert single.max() / single.min() > 5 and round(five.max() / five.min(), 1) == 1.5
    assert two.mean() > five.mean() and two.std() > five.std()


def test_the_grid_moves_twice_and_then_gains_nothing():
    s = section(6)
    winners = [list(r.best.values()) for r in s.rounds]
    assert_allclose(winners, [[0.1, 1e-4], [1, 1e-3], [1, 1e-3], [1, 1e-3]])
    assert [bool(r.notes) for r in s.rounds] == [True, True, False, False]
    unstable = [np.flatnonzero(np.isinf(r.table["validation"])).tolist() for r in s.rounds]
    assert unstable == [[], [], [8], []]
    best = [r.table.loc[r.table["validation"].idxmin()] for r in s.rounds]
    assert [round(row["validation"], 3) for row in best] == [0.086, 0.077, 0.077, 0.077]
    assert np.ptp(s.rounds[-1].table["validation"].nsmallest(3)) < 0.001
    assert round(best[-1]["sd"], 2) == 0.04 and s.X.shape == (569, 30)


def test_patience_finds_the_best_epoch():
    s = section(7)
    saved = [early_stopping(s.whole_run, float, p).best_epoch for p in range(1, 41)]
    assert saved[:6] == [10] * 5 + [23]
    assert set(saved[5:]) == {np.argmin(s.whole_run)}
    assert s.whole_run[-1] > 1.5 * s.whole_run[23] and s.run.losses[-1] < s.run.losses[23]
    assert len(s.second) == 114 and s.whole_run[10] < s.run.losses[10]


def test_the_patients():
    s = section(8)
    assert (len(s.development), len(s.test), s.outcome.min(), s.outcome.max()) == (354, 88, 25, 346)
    rich = s.searches["lasso, 65 features"]
    errors = rich.table["validation"]
    assert len(rich.model[-1].coef_) == 65
    assert errors[0] == approx(4000, rel=0.02) and errors.min() / errors[0] == approx(
        0.75, abs=0.02
    )
    gap = s.squares.mean() - s.searches[s.winner].table["validation"].min()
    assert 0 < gap < s.squares.std(ddof=1) / np.sqrt(88)
    assert round(s.measurements["s1"].corr(s.measurements["s2"]), 2) == 0.90
    assert s.slopes[0, 4] < -20 and s.slopes[0, 5] > 20
    s3 = s.slopes[:, 6]
    assert s3[0] > 0 and round(s.lams[s3 < 0].min(), 1) == 0.2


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


def test_a_reused_test_set_reports_the_impossible():
    s = section(9)
    assert s.on_test[s.kept[-1]] < 0.5 and min(np.take(s.on_fresh, s.kept)) > 1


def test_pencil_answers_agree_with_the_package():
    X, y = [[0], [2], [4], [6]], [9, 6, 4, 1]
    fits = {"ridge": ck.ridge_path(X, y, 3)[0], "lasso": ck.lasso_path(X, y, 3)[0]}
    assert verdict("shrink_by_hand", fits | {"lam_max": ck.lasso.lam_max(X, y)}).status == "correct"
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
