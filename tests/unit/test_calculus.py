import re

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy.optimize import root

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
    assert_allclose(numeric.gradient(point), 0, atol=1e-9)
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
        ((w1**3 - w1) / 10**400, ["maximum", "minimum"]),
        (w1**3 - w1 / 10**80, ["maximum", "minimum"]),
        (sp.expand((w1 - sp.pi) ** 3 * (w1 - 1) ** 2), ["maximum", "minimum", "undecided"]),
        (
            w1**6 / 6 - 3 * w1**2 + sp.sqrt(2) * w1 + w2**2 + w1 * w2,
            ["minimum", "saddle", "minimum"],
        ),
        (w1 * sp.log(w1) + (1 - w1) * sp.log(1 - w1), ["minimum"]),
        (2 * sp.sqrt(w1**2 + 1) - w1, ["minimum"]),
        (sp.tanh(w1) - w1 / 2, ["minimum", "maximum"]),
        (2**w1 - w1, ["minimum"]),
        (3 * w1 * sp.exp(w2) - w1**3 - sp.exp(3 * w2), ["maximum"]),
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
        (sp.exp(w1) - 2 * w1**2, "cannot be proved complete"),
        (sp.sqrt(w1**2 + w2**2), "kink"),
        (sum(sp.log(1 + sp.exp((-1) ** k * (w1 + k * w2))) for k in range(4)), "proved complete"),
        (w1**9 + w2**9 + w3**9 + w1 * w2 * w3 + w1 + w2 + w3, "cannot be proved complete"),
        (w1**2 + sp.Symbol("w1", real=True), "share a name"),
    ],
)
def test_what_cannot_be_answered_in_full_is_refused(f, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ck.stationary_points(f)


def test_only_a_quadratic_has_a_vector_form():
    with pytest.raises(ValueError, match="not a quadratic"):
        vector_form(w1**2 * w2)


def places(f):
    return np.array([point.point for point in ck.stationary_points(f)], dtype=float)


def test_an_irrational_coefficient_loses_no_point():
    found = places(w1**6 / 6 - 3 * w1**2 + sp.pi * w1)
    assert_allclose(found[:, 0], [-1.675, 0.531, 1.391], atol=5e-4)


def test_a_logarithm_loses_no_point():
    a = (2 * np.e) ** -0.5
    expected = [[-1, 0], [-a, -a], [-a, a], [0, -1], [0, 1], [a, -a], [a, a], [1, 0]]
    assert_allclose(places(w1 * w2 * sp.log(w1**2 + w2**2)), expected)


def test_the_nine_points_of_himmelblaus_function_are_printed_as_numbers():
    found = ck.stationary_points((w1**2 + w2 - 11) ** 2 + (w1 + w2**2 - 7) ** 2)
    assert sorted(p.kind for p in found) == ["maximum"] + 4 * ["minimum"] + 4 * ["saddle"]
    assert re.match(r"minimum at \(-3.779310\d+, -3.28318\d+\), f = 0:", repr(found[0]))


def test_a_lone_point_beside_a_curve_of_them_is_found():
    curve, lone = ck.stationary_points((w1 * w2 - 1) ** 2)
    assert (sp.Mul(*curve.point), lone.point, lone.kind) == (1, (0, 0), "saddle")


def test_a_symbol_keeps_to_its_declared_range():
    s = sp.Symbol("s", positive=True)
    assert places(s + 1 / s).tolist() == [[1]]


@pytest.mark.parametrize("seed", range(4))
def test_a_numerical_search_finds_no_point_that_is_not_listed(seed):
    rng = np.random.default_rng(seed)
    terms = [w1**i * w2**j for i in range(4) for j in range(4 - i)]
    f = sum(int(rng.integers(-3, 4)) * term for term in terms) + w1**4 - w2**4
    listed, g = places(f), sp.lambdify([(w1, w2)], list(gradient(f)))
    searches = [root(g, start) for start in 2 * rng.normal(size=(60, 2))]
    ends = [search.x for search in searches if np.abs(search.fun).max() < 1e-9]
    assert ends
    assert all(np.abs(listed - end).max(axis=1).min() < 1e-3 for end in ends)
    assert_allclose([g(point) for point in listed], 0, atol=1e-9)


def test_taylor_about_a_symbolic_point():
    assert sp.expand(taylor(w1**2 + 3 * w2, [w2, w1]) - (w1**2 + 3 * w2)) == 0


def test_a_set_of_variables_is_sorted_by_name():
    w = sp.symbols("w1:9")
    f = sum(k * v for k, v in enumerate(w, 1))
    assert list(gradient(f, f.free_symbols)) == list(range(1, 9))


@pytest.mark.parametrize("f", [sp.log(w1), sp.sqrt(w1), 1 / w1, sp.Abs(w1)])
def test_there_is_no_taylor_polynomial_where_f_is_not_smooth(f):
    with pytest.raises(ValueError, match="not defined at"):
        taylor(f, [0])
