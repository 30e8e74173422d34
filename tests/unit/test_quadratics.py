import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import coursekit as ck
from coursekit.quadratics import Quadratic, leading_minors

B = np.array([[2, 3, -2], [3, 5, -1], [-2, -1, 5]])


def test_the_worked_matrix_is_indefinite():
    assert_allclose(leading_minors(B), [2, 1, -5])
    assert_allclose(leading_minors(-B), [-2, 1, 5])
    assert_allclose(np.linalg.eigvalsh(B), [-0.152208531419062, 4.05883550976548, 8.09337302165358])
    assert ck.definiteness(B) == "indefinite"


def test_leading_minors_cannot_establish_semidefiniteness():
    assert ck.definiteness([[1, 1, 1], [1, 1, 1], [1, 1, 0]]) == "indefinite"


SIGNS = {
    "positive definite": [1, 2, 3],
    "positive semidefinite": [0, 2, 3],
    "negative definite": [-1, -2, -3],
    "negative semidefinite": [0, 0, -3],
    "indefinite": [-1e-6, 0, 3],
}


@given(st.sampled_from(list(SIGNS)), st.integers(0, 999), st.integers(-250, 250), st.booleans())
def test_definiteness_ignores_rotation_scale_and_units(name, seed, power, change_units):
    rng = np.random.default_rng(seed)
    Q = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    units = 10.0 ** rng.integers(-9, 9, 3) if change_units else np.ones(3)
    matrix = (Q * SIGNS[name]) @ Q.T * np.outer(units, units)
    assert ck.definiteness(matrix * 10.0**power) == name


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[4, 6], [0, 2]], r"not symmetric: B\[0, 1\] is 6"),
        ([[4e-30, 6e-30], [0, 2e-30]], "not symmetric"),
        ([[1e20, 0, 0], [0, 4, 6], [0, 0, 2]], r"B\[1, 2\] is 6"),
        ([[1, 1], [1.00000001, 1]], "is 1.00000001"),
        ([[1, 2, 3]], "square"),
        ([[1, np.nan], [np.nan, 1]], r"B\[0, 1\] is NaN"),
        ([1, 2], "must be a matrix"),
    ],
)
def test_bad_matrices_get_their_own_error(matrix, message):
    with pytest.raises(ValueError, match=message):
        ck.definiteness(matrix)


@given(st.integers(0, 999))
def test_the_gradient_of_a_quadratic_matches_finite_differences(seed):
    rng = np.random.default_rng(seed)
    C, (b, w) = rng.normal(size=(3, 3)), rng.normal(size=(2, 3))
    f = Quadratic(C + C.T, b, 2)
    assert ck.check_gradient(f, f.gradient, w)


@pytest.mark.parametrize(
    ("matrix", "name"),
    [
        ([[0, 1e-20], [1e-20, 1]], "indefinite"),
        ([[1e-300, 1e300], [1e300, 1e-300]], "indefinite"),
        ([[1e308, 0], [0, 5e-324]], "positive definite"),
        ([[1e20, 0], [0, -1e-20]], "indefinite"),
        ([[0, 0], [0, -1e-300]], "negative semidefinite"),
    ],
)
def test_definiteness_at_the_extremes(matrix, name):
    assert ck.definiteness(matrix) == name


def test_rounding_gives_no_minor_a_false_sign():
    v = np.array([0.1, 0.7, 0.3])
    assert leading_minors(np.outer(v, v))[1:].tolist() == [0, 0]
    with pytest.raises(ValueError, match="Rescale"):
        leading_minors(1e-200 * np.eye(2))
