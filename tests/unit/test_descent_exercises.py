"""The exercises on gradient descent, answered as students would answer them."""

import numpy as np
import pytest
import sympy as sp

import coursekit as ck
from coursekit.exercises import lecture_02
from coursekit.losses import mse, mse_gradient, mse_hessian

CARS = ck.load_dataset("auto")
MPG = CARS.mpg.to_numpy()


def test_the_investigation_needs_momentum_and_has_many_answers():
    X = lecture_02.polynomial_rows(CARS.horsepower.to_numpy(), 2)
    low, _, high = np.linalg.eigvalsh(mse_hessian(X))
    assert (round(low, 2), round(high, 2), round(high / low, 1)) == (0.69, 8.65, 12.5)
    plain = ck.gradient_descent(
        lambda w: mse(X, MPG, w), lambda w: mse_gradient(X, MPG, w), [0] * 3, 2 / (low + high), 1e-6
    )
    assert plain.n_steps > 100
    verdicts = [
        ck.exercise("tune_descent").check(pair).status
        for pair in ([0.2, 0.4], [0.26, 0.45], [0.2, 0], [-1, 2])
    ]
    assert verdicts == ["correct", "correct", "wrong", "wrong"]


def test_answers_as_a_student_would_write_them():
    x, n, p = sp.symbols("x_k n p")
    answer = dict(
        inner=p * x * abs(x) ** (p - 2),
        outer=1 / (p * n ** (p - 1)),
        gradient=[0.0604, -0.107, 0.966],
    )
    assert ck.exercise("p_norm_gradient").check(answer).status == "correct"
    assert (
        ck.exercise("two_steps").check(dict(first=(0.4, 1), second=[0.48, 0.52])).status
        == "correct"
    )
    assert (
        ck.exercise("rate_limits")
        .check(dict(limit=0.25, fastest=0.167, rho=sp.Rational(1, 3)))
        .status
        == "correct"
    )


@pytest.mark.parametrize(
    ("pair", "words"),
    [
        ([0.5, 0.3], "diverges"),
        ([0.24, 0], "diverges"),
        ([0.2, 0], "stable"),
        ([0.3, 0.9], "stable"),
        ([0.2, 0], "raise the momentum"),
        ([0.3, 0.9], "lower the momentum"),
        ([0.32, 0.4], "lower the rate"),
        ([0.2, 1], "below 1"),
        ([0.2], "shape"),
    ],
)
def test_the_investigation_says_how_a_run_failed(pair, words):
    assert words in ck.exercise("tune_descent").check(pair).summary


def test_backtracking_without_the_square_is_told_so():
    def step(f, grad, w):
        alpha, g = 1, grad(w)
        while f(w - alpha * g) > f(w) - alpha / 2 * np.linalg.norm(g):
            alpha /= 2
        return w - alpha * g

    assert "squared length" in ck.exercise("backtracking").check(step).summary


def my_rows(x, degree):
    z = (x - np.mean(x)) / np.std(x)
    return np.column_stack([z**k for k in range(degree + 1)])


def my_rate(f, w, g):
    for k in range(100):
        if f(w) - f(w - g / 2**k) >= np.sum(g**2) / 2 ** (k + 1):
            return 1 / 2**k


def my_path(f, grad, w, tol, max_steps):
    path = [w]
    while len(path) <= max_steps and np.linalg.norm(grad(path[-1])) > tol * np.linalg.norm(grad(w)):
        g = grad(path[-1])
        path.append(path[-1] - my_rate(f, path[-1], g) * g)
    return np.array(path)


def my_fit(x, y, degree, tol):
    X = my_rows(x, degree)
    f, grad = (lambda w: mse(X, y, w)), (lambda w: mse_gradient(X, y, w))
    return my_path(f, grad, np.zeros(X.shape[1]), tol, 1000)


MINE = dict(
    polynomial_rows=my_rows, armijo_rate=my_rate, descent_path=my_path, fit_polynomial=my_fit
)


def test_an_optimiser_in_other_words_passes_and_finds_the_least_squares_parabola():
    assert ck.exercise("whole_descent").check(MINE).status == "correct"
    x = CARS.weight.to_numpy(float)
    best = np.polyfit((x - x.mean()) / x.std(), MPG, 2)[::-1]
    for fit in (my_fit, lecture_02.fit_polynomial):
        np.testing.assert_allclose(fit(x, MPG, 2, 1e-7)[-1], best, atol=1e-4)


def test_a_path_from_the_package_s_optimiser_is_refused():
    def borrowed(f, grad, w, tol, max_steps):
        # The package's rule for the rate is not told the point, so note each one on its way past.
        seen = []

        def noted(v):
            seen.append(v)
            return grad(v)

        small = tol * np.linalg.norm(grad(w))
        return ck.gradient_descent(
            f, noted, w, lambda k, g: my_rate(f, seen[-1], g), small * (1 + 1e-12), max_steps
        ).path

    result = ck.exercise("whole_descent").check(MINE | {"descent_path": borrowed})
    assert "work them out yourself" in result.parts["descent_path"].summary
