import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose

import coursekit as ck
from coursekit.calculus import gradient, hessian, taylor, variables_of, vector_form
from coursekit.quadratics import Quadratic

w1, w2, w3 = sp.symbols("w1 w2 w3")
R = sp.Rational
SADDLE = 6 - 2 * w1 + w2 + 2 * w1**2 + 3 * w1 * w2 + w2**2


@pytest.mark.parametrize(
    ("f", "a", "b", "H", "eigenvalues", "point", "value", "kind"),
    [
        (
            SADDLE,
            6,
            [-2, 1],
            [[4, 3], [3, 2]],
            [-0.162277660168379, 6.16227766016838],
            (-7, 10),
            18,
            "saddle",
        ),
        (
            4 * w1 + 2 * w2 + w1**2 - 4 * w1 * w2 + w2**2,
            0,
            [4, 2],
            [[2, -4], [-4, 2]],
            [-2, 6],
            (R(4, 3), R(5, 3)),
            R(13, 3),
            "saddle",
        ),
        (
            w1**2 - 2 * w1 * w2 + 4 * w2**2,
            0,
            [0, 0],
            [[2, -2], [-2, 8]],
            [1.39444872453601, 8.60555127546399],
            (0, 0),
            0,
            "minimum",
        ),
        (1 - 2 * w1**2 - w2**2, 1, [0, 0], [[-4, 0], [0, -2]], [-4, -2], (0, 0), 1, "maximum"),
    ],
    ids=["flat saddle", "steep saddle", "bowl", "cap"],
)
def test_worked_quadratics(f, a, b, H, eigenvalues, point, value, kind):
    assert vector_form(f) == (a, sp.Matrix(b), sp.Matrix(H))
    assert gradient(f) == sp.Matrix(b) + sp.Matrix(H) * sp.Matrix([w1, w2])
    (found,) = ck.stationary_points(f)
    assert (found.point, found.value, found.kind) == (point, value, kind)
    numeric = Quadratic(H, b, a)
    assert_allclose(np.linalg.eigvalsh(numeric.H), eigenvalues, rtol=1e-9)
    assert_allclose(numeric.stationary_point(), np.array(point, float), atol=1e-9)
    assert numeric(point) == pytest.approx(float(value))


def test_taylor_form_of_a_quadratic_is_exact():
    assert sp.expand(taylor(SADDLE, [-2, 2]) - SADDLE) == 0
    assert sp.expand(taylor(SADDLE, [-2, 2], order=1) - (12 - 4 * (w1 + 2) - (w2 - 2))) == 0


@pytest.mark.parametrize(
    ("point", "expected"),
    [
        ([0, 0], -4 * w1 * w2 + 4 * w1 - w2**2 + 4 * w2 - 4),
        ([1, 2], 0),
        ([2, 3], 2 * w1 * w2 - 5 * w1 + w2**2 - 8 * w2 + 14),
    ],
)
def test_second_order_approximation_of_a_cubic(point, expected):
    assert sp.expand(taylor((w1 - 1) * (w2 - 2) ** 2, point) - expected) == 0


def test_slopes_along_the_axes_and_the_fastest_increase():
    g = gradient(w1**2 * w2 + w2 * w3**3).subs({w1: 1, w2: 2, w3: -1})
    assert list(g) == [4, 0, 6]
    assert float(g.norm()) == pytest.approx(7.21110255092798)
    assert_allclose(
        np.array(g / g.norm(), float).ravel(), [0.554700196225229, 0, 0.832050294337844]
    )


def test_variables_are_in_natural_order_unless_given():
    w10 = sp.Symbol("w10")
    assert variables_of(w10 + w2) == [w2, w10]
    assert hessian(w1**2, [w2, w1]) == sp.diag(0, 2)


@pytest.mark.parametrize(
    ("f", "kinds"),
    [
        (w1**3 - 3 * w1 * w2 + w2**3, ["saddle", "minimum"]),
        (w1**6 / 6 - 2 * w1**2 + 2 * w1 + w2**2, ["minimum", "saddle", "minimum"]),  # no radicals
        (w1**4 / 4 - 3 * w1**2 / 2 + w1, ["minimum", "maximum", "minimum"]),
        (w1 * sp.exp(-(w1**2) - w2**2), ["minimum", "maximum"]),
        (w1 - sp.log(w1), ["minimum"]),
        (w1**2 - sp.log(w1), ["minimum"]),  # the negative root is outside the domain
        (w1 + 1 / w1, ["maximum", "minimum"]),
        (0.1 * w1**2 + 1e-30 * w2**2, ["minimum"]),
        (sp.exp(w1) - 2 * w1, ["minimum"]),
        (w1**3 + w1, []),
        (sp.exp(w1), []),
        (w1 + w2**2, []),
    ],
    ids=str,
)
def test_every_real_stationary_point_is_found(f, kinds):
    found = ck.stationary_points(f)
    assert [point.kind for point in found] == kinds
    for point in found:
        at = {v: c.evalf(30) for v, c in zip(variables_of(f), point.point)}
        assert gradient(f).subs(at).norm() < 1e-12


@pytest.mark.parametrize("f", [w1**4, w1**3, w1**2 - w2**4, (w1**2 + w2**2) ** 2], ids=str)
def test_a_singular_hessian_decides_nothing(f):
    (found,) = ck.stationary_points(f)
    assert found.kind == "undecided"
    assert "decides nothing" in repr(found)
    assert set(found.point) == {0}


@pytest.mark.parametrize("f", [(w1 - w2) ** 2, w1**2 * w2**2, (w1**2 + w2**2 - 1) ** 2], ids=str)
def test_points_that_are_not_isolated_are_reported_as_such(f):
    families = [p for p in ck.stationary_points(f) if "not isolated" in p.reason]
    assert families
    assert all(p.kind == "undecided" and p.value == 0 for p in families)


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (sp.sin(w1), "periodic"),
        (abs(w1), "kink"),
        (sp.Integer(3), "constant"),
        ("w1**2", "sympy expression"),
        (sp.exp(w1) - 2 * w1**2, "closed form"),
    ],
    ids=str,
)
def test_what_cannot_be_answered_in_full_is_refused(f, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ck.stationary_points(f)


def test_only_a_quadratic_has_a_vector_form():
    with pytest.raises(ValueError, match="not a quadratic"):
        vector_form(w1**2 * w2)
