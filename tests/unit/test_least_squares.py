"""Least squares, against exact arithmetic and statsmodels, on plain and awkward features."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import OLS

import coursekit as ck
from coursekit.least_squares import by_normal_equations, by_qr, least_squares, solve

seeds = st.integers(0, 10_000)


def problem(seed, N, d):
    rng = np.random.default_rng(seed)
    return rng.normal(2, 1, (N, d)), rng.normal(5, 1, N)


def exact(X, y):
    A = sp.Matrix(np.column_stack([np.ones(len(X)), X])).applyfunc(sp.Rational)
    b = sp.Matrix(y).applyfunc(sp.Rational)
    return np.array((A.T * A).LUsolve(A.T * b), dtype=float).ravel()


def test_the_worked_line():
    assert_allclose(least_squares([[0], [1], [2], [3]], [1, 3, 4, 8]), [0.7, 2.2], rtol=1e-14)


def test_without_an_intercept_the_first_weight_is_zero():
    assert_allclose(least_squares([[0], [1], [2], [3]], [1, 3, 4, 8], False), [0, 35 / 14])


def test_features_on_which_descent_overflows():
    assert_allclose(least_squares([[1000], [2000], [3000], [4000]], [3, 5, 6, 10]), [0.5, 0.0022])


def test_integers_do_not_wrap_round():
    x = np.array([[2020], [60_000], [2_000_000_000]], dtype=np.int32)
    assert_allclose(least_squares(x, 3.0 * x[:, 0] + 1e6), [1e6, 3], rtol=1e-10)


def test_a_column_of_targets_does_not_broadcast():
    assert_allclose(least_squares([[1], [2], [6]], [[3], [4], [8]]), [2, 1])


@pytest.mark.parametrize("route", [by_normal_equations, by_qr])
@given(seed=seeds, N=st.sampled_from([9, 40, 1100]), d=st.integers(1, 6), intercept=st.booleans())
def test_both_routes_agree_with_statsmodels(route, seed, N, d, intercept):
    X, y = problem(seed, N, d)
    expected = OLS(y, np.column_stack([np.ones(N), X]) if intercept else X).fit().params
    w, rank, dependent = route(X, y, intercept)
    assert_allclose(w, expected if intercept else [0, *expected], rtol=1e-9, atol=1e-11)
    assert (rank, dependent) == (d, [])


@pytest.mark.parametrize("gap", np.geomspace(1e-1, 1e-9, 9))
def test_near_dependence_costs_only_the_digits_that_it_must(gap):
    X, _ = problem(0, 30, 3)
    X[:, 2] = X[:, 0] + gap * X[:, 2]
    y = 1 + X @ [1, 2, 3]
    assert_allclose(least_squares(X, y), exact(X, y), rtol=1e-14 / gap)


@pytest.mark.parametrize("origin", [2020, 1.7e9, 1.7e15])
def test_time_stamps_are_not_mistaken_for_a_constant(origin):
    X, y = problem(1, 20, 2)
    X[:, 0] = origin + 1000 * np.arange(20)
    assert_allclose(least_squares(X, y), exact(X, y), rtol=1e-11)


@given(
    seed=seeds,
    shape=st.sampled_from([(30, 4), (5, 4), (4, 4), (3, 7)]),
    power=st.integers(-250, 250),
    repeated=st.booleans(),
    intercept=st.booleans(),
)
def test_a_change_of_units_changes_only_that_weight(seed, shape, power, repeated, intercept):
    X, y = problem(seed, *shape)
    if repeated:
        X[:, 1] = X[:, 0]
    units = np.ones(shape[1] + 1)
    units[1] = 10.0**power
    rescaled = least_squares(X * units[1:], y, intercept) * units
    assert_allclose(rescaled, least_squares(X, y, intercept), rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_units_of_the_target_scale_every_weight(unit):
    X, y = problem(2, 30, 3)
    assert_allclose(least_squares(X, y * unit), unit * least_squares(X, y))


@given(seeds, st.integers(2, 12), st.integers(1, 12), st.integers(1, 12), st.booleans())
def test_ties_go_to_the_shortest_standardised_slopes(seed, N, d, rank, intercept):
    factors, y = problem(seed, N, rank)
    X = factors @ np.random.default_rng(seed + 1).normal(size=(rank, d))
    centred = X - intercept * X.mean(axis=0)
    length = np.linalg.norm(centred, axis=0)
    slopes = np.linalg.pinv(centred / length, rtol=1e-11) @ (y - intercept * y.mean()) / length
    solution = solve(X, y, intercept)
    assert solution.rank == min(N - intercept, d, rank)
    assert_allclose(solution.w[1:], slopes, rtol=1e-6, atol=1e-9)
    assert solution.w[0] == pytest.approx(intercept * np.mean(y - X @ slopes), abs=1e-6)


RELATIONS = {
    "one-hot": (lambda x, z: [z, *np.eye(3)[np.arange(len(x)) % 3].T], [1, 2, 3]),
    "celsius and kelvin": (lambda x, z: [x, z, x + 273.15], [0, 2]),
    "seconds and minutes": (lambda x, z: [1.7e9 + x, z, (1.7e9 + x) / 60], [0, 2]),
    "a total with a small part": (lambda x, z: [x, 1e-4 * z, x + 1e-4 * z, x * z], [0, 1, 2]),
    "constant": (lambda x, z: [x, 0 * x + 0.1], [1]),
    "constant but for rounding": (lambda x, z: [x, np.sin(z) ** 2 + np.cos(z) ** 2], [1]),
    "zero": (lambda x, z: [0 * x, x], [0]),
}


@pytest.mark.parametrize("relation", RELATIONS)
@pytest.mark.parametrize("N", [7, 20_000])
def test_dependence_is_found_through_rounding_and_the_fit_is_still_best(relation, N):
    (columns, involved), (base, y) = RELATIONS[relation], problem(3, N, 2)
    X = np.column_stack(columns(*base.T))
    w, rank, dependent = solve(X, y)
    assert (rank, dependent) == (X.shape[1] - 1, involved)
    rest = np.delete(X, involved[-1], axis=1)
    rest = (rest - rest.mean(axis=0)) / rest.std(axis=0)
    best = OLS(y, np.column_stack([np.ones(N), rest])).fit().fittedvalues
    assert_allclose(w[0] + X @ w[1:], best, atol=1e-5)


def test_the_estimator_runs_the_code_of_the_lecture(executed):
    x = np.linspace(0, 1, 30)[:, None]
    plain, awkward = (
        executed(lambda X=X: ck.LinearRegression().fit(X, np.sin(x[:, 0])))
        for X in (x, x ** np.arange(1, 13))
    )
    assert by_normal_equations in plain and by_qr not in plain
    assert by_qr in awkward


def test_correlation_is_not_dependence():
    x = np.arange(1.0, 6)
    assert solve(np.column_stack([x, x**2]), np.sin(x))[1:] == (2, [])


def test_degree_fifteen_on_thirty_points_keeps_every_column():
    x = np.linspace(0, 1, 30)
    assert solve(x[:, None] ** np.arange(1, 16), np.sin(6 * x))[1:] == (15, [])


def test_wide_data_can_still_determine_some_weights():
    X = np.array([[1.0, 2, 3, 0], [2, 4, 6, 1], [4, 8, 12, 0]])
    assert solve(X, np.array([1.0, 5, 2]))[1:] == (2, [0, 1, 2])


def test_one_sample_or_a_constant_target_gives_a_level_fit():
    assert_allclose(least_squares([[4, 5]], [3]), [3, 0, 0])
    assert_allclose(least_squares([[4]], [3]), [3, 0])
    assert_allclose(least_squares([[1], [2], [4]], [0.1] * 3), [0.1, 0])


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1], [2], [np.nan], [4]], [2, 3, 5, 7], r"X\[2, 0\] is NaN"),
        ([1, 2, 3], [1, 2, 3], "single column"),
        ([[1], [2]], [1, 2, 3], "2 rows but y has 3"),
        ([[1e-300], [2e-300]], [1e300, 3e300], "Rescale"),
        ([[1.5e308, 1], [-1.5e308, 2], [0, 5]], [1, 2, 3], "Rescale"),
    ],
)
def test_bad_input_is_refused(X, y, message):
    with pytest.raises(ValueError, match=message):
        least_squares(X, y)
