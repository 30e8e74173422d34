"""The exercises on regression, as students answer them."""

from math import comb

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.preprocessing import StandardScaler

import coursekit as ck
from coursekit.least_squares import least_squares
from coursekit.losses import mse, mse_gradient, mse_hessian


def design(features):
    return np.column_stack([np.ones(len(features)), features])


def check(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_the_pencil_exercises_agree_with_the_computer():
    X, y = design([[1, 0], [2, 1], [3, 1], [4, 2]]), [5, 6, 12, 13]
    scores = dict(rmse=mse(X, y, [2, 2, 1]) ** 0.5, r_squared=r2_score(y, X @ [2, 2, 1]))
    answers = {"score_a_model": dict(task="regression", shape=X.shape, **scores)}
    X, y = design([-1, 1, 2, 2]), [0, 3, 4, 7]
    g, H = mse_gradient(X, y, [1, 1]), mse_hessian(X)
    limit = 2 / np.linalg.eigvalsh(H)[-1]
    answers["regression_step"] = dict(gradient=g, step=1 - 0.1 * g, hessian=H, limit=limit)
    X, y = design([1, 2, 4, 5]), [7, 6, 2, 1]
    w = np.linalg.lstsq(X, y)[0]
    answers["normal_equations_by_hand"] = dict(XtX=X.T @ X, Xty=X.T @ y, w=w, E=mse(X, y, w))
    answers["count_the_weights"] = dict(
        quadratic=comb(5, 2), cubic=comb(13, 3), waves="yes", growth="no"
    )
    a, b = np.random.default_rng(0).uniform(1, 9, (2, 100))
    dose = np.arange(100) % 3 + 1
    models = dict(
        temperatures=[a, 32 + 1.8 * a],
        rectangles=[a, b, a * b],
        fences=[a, b, 2 * (a + b)],
        doses=[dose, dose**2, dose**3],
    )
    answers["unique_or_not"] = {
        name: "unique" if np.linalg.matrix_rank(design(np.transpose(c))) > len(c) else "not unique"
        for name, c in models.items()
    }
    for name, answer in answers.items():
        assert check(name, answer).status == "correct", name


def epoch_by_loops(divisor):
    def epoch(X, y, w, alpha, m, order):
        waiting = list(order)
        while waiting:
            batch, waiting = waiting[:m], waiting[m:]
            total = sum(2 * (X[i] @ w - y[i]) * X[i] for i in batch)
            w = w - alpha * total / divisor(batch, m)
        return list(w)

    return epoch


def scaled_rows(power):
    return lambda X, y, c: np.linalg.lstsq(np.diag(c**power) @ X, c**power * y)[0]


def unscaled_by_probing(v, mu, sigma):
    corners = np.vstack([np.zeros(len(mu)), np.eye(len(mu))])
    heights = v[0] + (corners - mu) / sigma @ v[1:]
    return [heights[0], *(heights[1:] - heights[0])]


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("minibatch_epoch", epoch_by_loops(lambda batch, m: len(batch))),
        ("weighted_least_squares", scaled_rows(0.5)),
        ("standardise_new_samples", lambda train, new: StandardScaler().fit(train).transform(new)),
        ("original_weights", unscaled_by_probing),
        ("concrete_features", [0.5, 0.9, 0.5, 1, 0.2, 1, 1, 0]),
    ],
)
def test_other_right_answers_pass(name, answer):
    assert check(name, answer).status == "correct"


@pytest.mark.parametrize(
    ("name", "answer", "diagnosis"),
    [
        ("minibatch_epoch", epoch_by_loops(lambda batch, m: m), "last batch is short"),
        ("minibatch_epoch", epoch_by_loops(lambda batch, m: 1), "Average them"),
        ("weighted_least_squares", scaled_rows(1), "c² times"),
        ("standardise_new_samples", lambda t, n: StandardScaler().fit_transform(n), "new samples"),
        ("standardise_new_samples", lambda t, n: (n - t.mean(0)) / t.std(0), "σ = 0"),
        ("original_weights", lambda v, mu, sigma: v / [1, *sigma], "moves the intercept"),
        ("regression_step", dict(gradient=[-6, -11]), "Multiply by $2/N$"),
        ("concrete_features", [0] * 8, "R² = 0.803"),
        ("concrete_features", [-1] * 8, "between 0 and 3"),
    ],
)
def test_wrong_answers_get_the_right_diagnosis(name, answer, diagnosis):
    result = check(name, answer)
    assert result.status == "wrong" and diagnosis in result.message


def test_the_logarithm_of_age_is_the_largest_gain_for_concrete():
    table = ck.load_dataset("concrete")
    y = table.pop("compressive_strength")

    def score(features):
        return ck.LinearRegression().fit(features, y).score(features, y)

    logged = {name: score(table.assign(**{name: np.log1p(table[name])})) for name in table}
    assert max(logged, key=logged.get) == "age"
    assert [score(table), logged["age"]] == approx([0.616, 0.816], abs=5e-4)


def test_the_intervals_of_the_line_agree_with_statsmodels():
    x = 5 + np.tile([-1, 1], 5) * 2.5**0.5
    y = 1.5 * x + np.array([2, 2, -2, -2, 2, 2, -2, -2, 0, 0])
    fit, twice = (sm.OLS(np.tile(y, k), design(np.tile(x, k))).fit() for k in (1, 2))
    assert fit.ssr == approx(32)
    answer = dict(
        standard_error=fit.bse[1],
        interval=fit.conf_int()[1],
        half_width=np.ptp(fit.get_prediction([1, 8]).conf_int(obs=True)) / 2,
        copied="narrower" if twice.bse[1] < fit.bse[1] else "wider",
    )
    assert check("how_sure_is_the_line", answer).status == "correct"


def whole_regression(fit_weights):
    def make_features(table, levels):
        a, b = table[:, :1], table[:, 1:2]
        return np.hstack([a, b, a * a, a * b, b * b, table[:, 2:] == levels[1:]])

    def predict_held_out(table, y, held):
        X = make_features(table, np.array(sorted(set(table[~held, 2]))))
        return design(X[held]) @ fit_weights(X[~held], y[~held])

    def held_out_errors(table, y, held):
        guesses = predict_held_out(table, y, held), y[~held].mean()
        return [np.linalg.norm(guess - y[held]) / held.sum() ** 0.5 for guess in guesses]

    pieces = dict(make_features=make_features, fit_weights=fit_weights)
    pieces |= dict(predict_held_out=predict_held_out, held_out_errors=held_out_errors)
    return check("whole_regression", pieces)


def by_the_normal_equations(features, y):
    X = design(features)
    return np.linalg.solve(X.T @ X, X.T @ y)


def by_an_estimator(kind):
    def fit_weights(features, y):
        model = kind().fit(features, y)
        return np.append(model.intercept_, model.coef_)

    return fit_weights


def test_a_whole_regression_written_another_way_passes():
    assert whole_regression(by_the_normal_equations).status == "correct"


@pytest.mark.parametrize(
    "fit_weights",
    [
        lambda features, y: least_squares(features, y),
        lambda features, y: np.linalg.lstsq(design(features), y)[0],
        lambda features, y: np.linalg.pinv(design(features)) @ y,
        by_an_estimator(ck.LinearRegression),
        by_an_estimator(LinearRegression),
    ],
)
def test_a_finished_solver_is_refused_and_only_its_piece_is_blamed(fit_weights):
    result = whole_regression(fit_weights)
    assert [name for name, part in result.parts.items() if part.status == "wrong"] == [
        "fit_weights"
    ]
    assert "work them out yourself" in result.message
