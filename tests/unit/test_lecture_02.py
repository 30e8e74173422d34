"""What the prose of lecture 2 claims beyond its printed outputs."""

import numpy as np
import pytest
import sympy as sp

import coursekit as ck
from coursekit import plots
from coursekit.descent import line_search
from coursekit.losses import mse, mse_gradient, mse_hessian
from coursekit.quadratics import Quadratic

CARS = ck.load_dataset("auto")
MASS, MPG = CARS.weight.to_numpy() * 0.45359237 / 1000, CARS.mpg.to_numpy()


def parabola(x):
    return np.vander((x - x.mean()) / x.std(), 3, increasing=True)


def descend(X, *arguments, **options):
    return ck.gradient_descent(
        lambda w: mse(X, MPG, w), lambda w: mse_gradient(X, MPG, w), *arguments, **options
    )


def test_a_single_valley_can_fail_the_chord_test():
    p, middle, q = (2 * w**2 / (1 + w**2) for w in (0.6, 1.4, 2.2))
    assert (p + q) / 2 < middle


def test_the_line_converges_zigzags_and_diverges_where_predicted():
    X = np.vander(MASS - 1, 2, increasing=True)
    eigenvalues, vectors = np.linalg.eigh(mse_hessian(X))
    assert round(2 / eigenvalues.sum(), 2) == 0.79
    best = np.linalg.lstsq(X, MPG)[0]
    runs = {
        alpha: descend(X, [12, -8], alpha, max_steps=40)
        for alpha in (0.4, 0.5, 0.7, 0.75, 0.8, 0.85, 0.9)
    }
    steep = {alpha: (run.path[:5] - best) @ vectors[:, 1] for alpha, run in runs.items()}
    assert (steep[0.4][1:] * steep[0.4][:-1] > 0).all() and (
        steep[0.5][1:] * steep[0.5][:-1] < 0
    ).all()
    assert min(runs, key=lambda alpha: runs[alpha].losses[-1]) == 0.75
    assert (np.array([[1, -0.3], [1, 1.4]]) @ runs[0.9].w < 0).all()  # below the picture


@pytest.mark.parametrize("kappa", [10, 15, 20, 30, 50])
def test_the_exact_step_gains_less_than_two_and_momentum_more(kappa):
    f, start = Quadratic(np.diag([1, kappa])), [10, 10 / kappa]
    fixed, exact, heavy = (
        ck.gradient_descent(f, f.gradient, start, rate, tol=1e-4, momentum=beta).n_steps
        for rate, beta in [(1 / kappa, 0), (line_search(f.H), 0), (1 / kappa, 0.6)]
    )
    assert 1.8 < fixed / exact < 2 < fixed / heavy
    if kappa == 10:
        assert (fixed, exact, heavy) == (110, 60, 44)
    if kappa == 50:
        assert np.divide([fixed, exact, heavy], [110, 60, 44]).round().tolist() == [5, 5, 5]


def test_the_race_between_the_three_kinds_of_descent():
    X = parabola(MASS)
    shared = dict(X=X, y=MPG, w0=np.zeros(3), epochs=40)
    batch = ck.stochastic_descent(
        **shared, learning_rate=1 / np.linalg.eigvalsh(mse_hessian(X))[-1], batch_size=392
    )
    cyclic, drawn = (
        ck.stochastic_descent(**shared, learning_rate=0.005, order=o) for o in ("cyclic", "random")
    )
    assert drawn.losses[1] < cyclic.losses[1] < batch.losses[1]
    assert batch.losses[-1] < drawn.losses[-1] < cyclic.losses[-1]
    assert np.mean(X @ cyclic.w - MPG) > 3
    assert CARS.year.is_monotonic_increasing and CARS.year.iloc[-1] == 82


def test_the_investigation_needs_momentum_and_has_many_answers():
    X = parabola(CARS.horsepower.to_numpy())
    low, _, high = np.linalg.eigvalsh(mse_hessian(X))
    assert (round(low, 2), round(high, 2), round(high / low, 1)) == (0.69, 8.65, 12.5)
    assert descend(X, np.zeros(3), 2 / (low + high), tol=1e-6).n_steps > 100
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


def test_the_flat_function_lags_far_behind_the_quadratic():
    flat = ck.gradient_descent(lambda w: w**6 / 30, lambda w: w**5 / 5, [1], 0.25)
    bowl = ck.gradient_descent(lambda w: w**2 / 2, lambda w: w, [1], 0.25)
    assert flat.losses[1000] > 1e-5 and bowl.losses[40] < 1e-8


def test_momentum_is_slowest_in_a_nearly_round_valley():
    f = Quadratic(np.diag([1, 2]))
    fixed, exact, momentum = (
        ck.gradient_descent(f, f.gradient, [8, 4], rate, tol=1e-4, momentum=beta).n_steps
        for rate, beta in [(0.5, 0), (line_search(f.H), 0), (0.5, 0.6)]
    )
    assert momentum > max(fixed, exact)


def test_the_curvatures_and_the_gaps_after_one_epoch():
    X = parabola(MASS)
    L = np.linalg.eigvalsh(mse_hessian(X))[-1]
    assert round(L, 1) == 5.7 and 95 < 2 * np.sum(X[np.argmax(MASS)] ** 2) < 100
    shared = dict(X=X, y=MPG, w0=np.zeros(3), epochs=1)
    runs = [
        ck.stochastic_descent(**shared, learning_rate=0.005, order=o) for o in ("random", "cyclic")
    ]
    runs.append(ck.stochastic_descent(**shared, learning_rate=1 / L, batch_size=392))
    lowest = mse(X, MPG, np.linalg.lstsq(X, MPG)[0])
    assert [round(run.losses[1] - lowest) for run in runs] == [4, 56, 162]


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


def test_shuffling_the_file_cures_incremental_descent():
    X, order = parabola(MASS), np.random.default_rng(0).permutation(392)
    lowest = mse(X, MPG, np.linalg.lstsq(X, MPG)[0])
    by_year, shuffled = (
        ck.stochastic_descent(
            X[rows], MPG[rows], np.zeros(3), learning_rate=0.005, epochs=40, order="cyclic"
        ).losses[-1]
        for rows in (np.arange(392), order)
    )
    assert shuffled - lowest < 1 and by_year - lowest > 20


def test_an_arrow_in_space_ends_where_a_line_between_its_ends_does():
    fig, ax = plots.figure(three_d=0)
    (line,) = ax.plot([2, 2.4], [1, 1.8], [4, 8])
    arrow = plots.arrow(ax, [2, 1, 4], [0.4, 0.8, 4])
    fig.canvas.draw()
    outline = ax.transData.transform(arrow.get_path().vertices)
    for end in ax.transData.transform(line.get_xydata()):
        assert np.linalg.norm(outline - end, axis=1).min() < 10  # pixels
