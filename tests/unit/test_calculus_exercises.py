"""Answers that students might give to the exercises on gradients and quadratics."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy.optimize import rosen_der

import coursekit as ck
from coursekit.losses import mse, mse_gradient
from coursekit.quadratics import Quadratic

PENGUINS = ck.load_dataset("penguins").dropna(subset=["flipper_length_mm", "body_mass_g"])
X = np.column_stack(
    [np.ones(342), PENGUINS.flipper_length_mm / 10 - 20, PENGUINS.bill_length_mm / 10 - 4.4]
)
Y = PENGUINS.body_mass_g.to_numpy() / 1000
w1, w2, c = sp.symbols("w1 w2 c")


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
