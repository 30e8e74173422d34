"""The numbers and claims in the prose of lecture 5, and its exercises as students answer them."""

from math import comb

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.metrics import r2_score
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

import coursekit as ck
from coursekit.least_squares import least_squares
from coursekit.losses import mse, mse_gradient, mse_hessian
from coursekit.quadratics import Quadratic


def design(features):
    return np.column_stack([np.ones(len(features)), features])


CARS = ck.load_dataset("auto")
MASS, YEAR = CARS["weight"].to_numpy() * 0.45359237 / 1000, CARS["year"].to_numpy() - 70
MPG = CARS["mpg"].to_numpy()
X4, Y4 = design([0, 1, 2, 3]), np.array([1, 3, 4, 8])


def descend(X, y, alpha, **options):
    E, gradient = (lambda w: mse(X, y, w)), (lambda w: mse_gradient(X, y, w))
    return ck.gradient_descent(E, gradient, np.zeros(X.shape[1]), alpha, **options)


def test_scores_of_the_line_through_two_points():
    assert (X4 @ [1, 2] - Y4).tolist() == [0, 0, 1, -1]
    assert mse(X4, Y4, [1, 2]) ** 0.5 == approx(0.707, abs=5e-4)
    assert r2_score(Y4, X4 @ [1, 2]) == approx(0.923, abs=5e-4)


def test_tuning_one_slider_at_a_time_makes_a_staircase():
    ticks = np.arange(-10, 36) / 10
    assert min(ticks, key=lambda w1: mse(X4, Y4, [2.5, w1])) == 1.4
    assert min(ticks, key=lambda w0: mse(X4, Y4, [w0, 1.4])) == 1.9
    assert min(ticks, key=lambda w1: mse(X4, Y4, [1.9, w1])) == 1.7


@pytest.mark.parametrize("copies", [1, 100])
def test_descent_on_the_four_points_takes_319_steps_however_often_they_are_repeated(copies):
    X, y = np.tile(X4, (copies, 1)), np.tile(Y4, copies)
    run = descend(X, y, 0.1)
    assert run.n_steps == 319
    assert_allclose(run.path[[1, -1]], [[0.8, 1.75], [0.7, 2.2]], rtol=1e-7)
    assert 2 / np.linalg.eigvalsh(mse_hessian(X))[-1] == approx(0.237950064818669)
    assert_allclose(np.column_stack([X.T @ X, X.T @ y]) / copies, [[4, 6, 16], [6, 14, 35]])


@pytest.mark.parametrize(
    ("alpha", "last"),
    [
        (0.1, [0.1073741824, 0.0060466176]),
        (0.4, [1.024e-07, 0.0060466176]),
        (0.5, [0, 1]),
        (0.6, [1.024e-07, 28.9254654976]),
    ],
)
def test_four_learning_rates_on_the_bowl(alpha, last):
    f = Quadratic(np.diag([2, 4]))
    run = ck.gradient_descent(f, f.gradient, [1, 1], alpha, max_steps=10)
    assert_allclose(run.w, last, atol=1e-9)
    assert_allclose(run.path, [1 - 2 * alpha, 1 - 4 * alpha] ** run.steps[:, None], atol=1e-12)


def test_the_loss_is_flat_at_the_limit_and_first_falls_just_above_it():
    f = Quadratic(np.diag([2, 4]))
    at, above = (ck.gradient_descent(f, f.gradient, [1, 1], a, max_steps=10) for a in (0.5, 0.525))
    assert (at.losses[1:] == 2).all()
    assert above.losses[1] < above.losses[0] < above.losses[-1]


def test_averaging_a_batch_converges_where_summing_it_diverges():
    shared = dict(X=X4, y=Y4, w0=[0, 0], epochs=400, batch_size=4)
    assert ck.stochastic_descent(**shared, learning_rate=0.1).status == "converged"
    assert ck.stochastic_descent(**shared, learning_rate=4 * 0.1).status == "diverged"


@pytest.mark.parametrize("m", [1, 10, 100])
def test_the_variance_of_a_mini_batch_falls_as_one_over_its_size(m):
    X, w = design(MASS), np.array([30, -5])
    each = 2 * (X @ w - MPG)[:, None] * X
    means = each[np.random.default_rng(0).integers(392, size=(4000, m))].mean(axis=1)
    noise = np.mean(np.sum((means - mse_gradient(X, MPG, w)) ** 2, axis=1))
    assert noise == approx(each.var(axis=0).sum() / m, rel=0.1)


def test_a_middling_batch_ends_closest_to_the_minimum():
    X = design((MASS - MASS.mean()) / MASS.std())
    lowest, final, cloud = mse(X, MPG, least_squares(X[:, 1:], MPG)), {}, {}
    for m in [1, 2, 4, 7, 14, 28, 49, 98, 196, 392]:
        run = ck.stochastic_descent(X, MPG, [12, 2], 0.05, 4, m, record_every=1)
        gap = run.losses - lowest
        final[m], cloud[m] = gap[-1], gap[len(gap) // 2 :].mean()
        still_on_its_way = (np.diff(gap) < 0).all()
        assert still_on_its_way == (m > 28)
        if m == 1:
            assert gap[:100].min() < cloud[1]
    assert min(final, key=final.get) == 28
    assert cloud[1] > cloud[2] > cloud[4] > cloud[7] > cloud[14]


def test_the_gain_in_economy_splits_in_two():
    alone, trend = np.polyfit(YEAR, MPG, 1)[0], np.polyfit(YEAR, MASS, 1)[0]
    _, of_year, of_mass = least_squares(np.column_stack([YEAR, MASS]), MPG)
    assert alone == approx(of_year + of_mass * trend)
    assert trend == approx(-0.0323, abs=5e-5)
    assert [of_mass * trend, of_mass * trend / alone] == approx([0.47, 0.38], abs=5e-3)
    assert MASS.mean() == approx(1.35, abs=5e-3)


def test_decades_turn_the_ravine_into_a_bowl():
    assert [MASS.std(), YEAR.std(), YEAR.var() / MASS.var()] == approx([0.385, 3.68, 91.4], 2e-3)
    centred, kappa, steps = np.column_stack([MASS - MASS.mean(), YEAR - YEAR.mean()]), {}, {}
    for unit in [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30]:
        low, L = np.linalg.eigvalsh(mse_hessian(centred / [1, unit]))
        run = descend(centred / [1, unit], MPG - MPG.mean(), 1 / L, tol=1e-4, max_steps=2000)
        assert run.status == "converged"
        kappa[unit], steps[unit] = L / low, run.n_steps
    assert (round(kappa[1]), round(kappa[10], 1), round(kappa[30])) == (101, 1.9, 11)
    assert steps[1] > 1000 and min(steps.values()) == steps[10] < 20
    c = np.corrcoef(MASS, YEAR)[0, 1]
    assert c == approx(-0.31, abs=5e-3)
    assert np.linalg.cond(mse_hessian(centred / centred.std(axis=0))) == approx((1 - c) / (1 + c))


def test_the_two_scalings_of_a_small_table():
    X = [[1, 100], [2, 300], [3, 200], [6, 600]]
    a, b, c = -1.0690449676497, -0.534522483824849, 1.60356745147455
    assert_allclose(MinMaxScaler().fit_transform(X), [[0, 0], [0.2, 0.4], [0.4, 0.2], [1, 1]])
    assert_allclose(StandardScaler().fit_transform(X), [[a, a], [b, 0], [0, b], [c, c]])


def test_quadratic_features_and_their_number():
    assert PolynomialFeatures(2).fit_transform([[2, 3]]).tolist() == [[1, 2, 3, 4, 6, 9]]
    for d, p in [(2, 2), (3, 2), (10, 3)]:
        assert PolynomialFeatures(p).fit(np.ones((1, d))).n_output_features_ == comb(d + p, p)


def test_training_error_falls_with_the_degree_and_held_out_error_is_least_at_two():
    seen, errors = np.random.default_rng(1).permutation(392) < 20, []
    for p in range(1, 13):
        powers = MASS[:, None] ** np.arange(1, p + 1)
        r = ck.LinearRegression().fit(powers[seen], MPG[seen]).predict(powers) - MPG
        errors.append([np.sqrt(np.mean(r[rows] ** 2)) for rows in (seen, ~seen)])
    training, held_out = np.transpose(errors)
    assert (np.diff(training) < 0).all()
    assert [training[0], training[-1], held_out.min()] == approx([3.8, 1.1, 4.2], abs=0.05)
    assert np.ptp(held_out[:5]) < 0.6
    assert held_out.argmin() + 1 == 2 and (held_out[7:] > 16).all()
    assert round(held_out[-1]) == 369


def test_dependence_and_correlation_are_different_things():
    x, one_hot = np.arange(1, 6), np.tile(np.eye(3), (2, 1))
    assert np.corrcoef(x, x**2)[0, 1] == approx(0.98, abs=5e-3)
    assert np.linalg.matrix_rank(design(np.column_stack([x, x**2]))) == 3
    assert np.corrcoef(one_hot.T)[0, 1] == approx(-0.5)
    assert np.linalg.matrix_rank(design(one_hot)) == 3


def test_longley_fits_well_with_unstable_weights_and_defeats_the_inverse():
    table = ck.load_dataset("longley")
    y = table.pop("TOTEMP")
    assert table[["GNPDEFL", "GNP", "POP", "YEAR"]].corr().min(axis=None) > 0.97
    assert ck.LinearRegression().fit(table, y).score(table, y) == approx(0.995, abs=5e-4)
    prices = [least_squares(table.drop(i), y.drop(i))[1] for i in range(16)]
    assert (round(min(prices)), round(max(prices))) == (-52, 41)
    X = design(table)
    error = np.abs(np.linalg.inv(X.T @ X) @ X.T @ y.to_numpy() / least_squares(table, y) - 1).max()
    assert 1e-10 < error < 1e-5


def test_the_fifth_power_of_pounds_dwarfs_the_first_and_overflows_integers():
    pounds = CARS["weight"].to_numpy()
    assert round(np.log10(pounds.mean() ** 4)) == 14
    parabola = np.polynomial.Polynomial.fit(pounds, MPG, 2)
    assert np.mean((parabola(pounds) - MPG) ** 2) == approx(17.31, abs=5e-3)
    assert int(pounds.max()) ** 5 < 2**63
    assert (pounds.astype(np.int64) ** 6 < 0).any()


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
