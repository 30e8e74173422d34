"""What the prose of lecture 1 claims beyond its printed outputs."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy.optimize import brentq, rosen_der

import coursekit as ck
from coursekit.calculus import taylor
from coursekit.losses import mse, mse_gradient
from coursekit.quadratics import Quadratic

PENGUINS = ck.load_dataset("penguins").dropna(subset=["flipper_length_mm", "body_mass_g"])
X = np.column_stack(
    [np.ones(342), PENGUINS.flipper_length_mm / 10 - 20, PENGUINS.bill_length_mm / 10 - 4.4]
)
Y = PENGUINS.body_mass_g.to_numpy() / 1000
w1, w2, c = sp.symbols("w1 w2 c")


def test_the_steepest_direction_on_the_map_misses_the_centre():
    g = mse_gradient(X[:, :2], Y, [5, 0.1])
    assert np.degrees(np.arctan2(g[1], g[0])) % 360 == pytest.approx(320, abs=2)
    assert np.degrees(np.arctan2(0.497 - 0.1, 4.156 - 5)) > 150


def test_taylor_fits_to_the_bump():
    f = 1 / (1 + w1**2)
    assert (taylor(f, [0]).subs(w1, 2), f.subs(w1, 2)) == (-3, sp.Rational(1, 5))
    assert taylor(f, [0], 1) == 1
    assert brentq(sp.lambdify(w1, f.diff(w1, 2)), 0, 1) == pytest.approx(0.58, abs=0.005)
    for order, gain in [(1, 100), (2, 1000)]:
        far, near = ((f - taylor(f, [0.2], order)).subs(w1, 0.2 + d) for d in (0.01, 0.001))
        assert float(far / near) == pytest.approx(gain, rel=0.05)


@pytest.mark.parametrize(
    ("level", "semi_axes"),
    [
        (0.5, [0.5, 0.707106781186548]),
        (0, [0.707106781186548, 1]),
        (-1, [1, 1.4142135623731]),
        (-3, [1.4142135623731, 2]),
    ],
)
def test_semi_axes_of_the_cap(level, semi_axes):
    right = ck.exercise("elliptic_contours").question.right_answer()
    assert_allclose(
        [float(sp.lambdify(list(right[k].free_symbols), right[k])(level)) for k in "AB"], semi_axes
    )
    assert_allclose(
        [Quadratic(np.diag([-4, -2]), a=1)(w) for w in np.diag(semi_axes)], level, atol=1e-12
    )


def test_the_innermost_ellipse_has_semi_axes_two_and_one():
    V = np.array([[0.8, -0.6], [0.6, 0.8]])
    f = Quadratic(V @ np.diag([0.5, 2]) @ V.T)
    assert_allclose([f(2 * V[:, 0]), f(V[:, 1])], 1)


def test_the_bill_adds_almost_nothing():
    assert round(mse(X, Y, np.linalg.lstsq(X, Y)[0]), 3) == 0.154
    flattest = np.linalg.svd(X, full_matrices=False)[2][-1]
    assert flattest[1] * flattest[2] < 0
    answer = dict(
        H=2 * X.T @ X / 342, b=mse_gradient(X, Y, np.zeros(3)), weights=np.linalg.lstsq(X, Y)[0]
    )
    for factor in (1, -3):
        assert (
            ck.exercise("penguin_bowl").check(answer | {"flattest": factor * flattest}).status
            == "correct"
        )


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("rosenbrock_gradient", rosen_der),
        (
            "taylor_polynomial",
            dict(
                origin=-4 + 4 * w1 + 4 * w2 - 4 * w1 * w2 - w2**2,
                other=2 * w1 * w2 - 5 * w1 + w2**2 - 8 * w2 + 14,
            ),
        ),
        ("elliptic_contours", dict(level=1, A=sp.sqrt(2 - 2 * c) / 2, B=(1 - c) ** 0.5)),
        (
            "classify_matrices",
            dict(A="Indefinite", B="negative definite", C="positive semi-definite"),
        ),
    ],
)
def test_answers_as_a_student_would_write_them(name, answer):
    assert ck.exercise(name).check(answer).status == "correct"


def test_a_cross_term_counted_once_is_named():
    answer = dict(origin=-4 + 4 * w1 + 4 * w2 - 2 * w1 * w2 - w2**2)
    assert "cross term" in ck.exercise("taylor_polynomial").check(answer).summary
