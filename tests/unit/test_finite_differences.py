import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen, rosen_der

import coursekit as ck


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
@pytest.mark.parametrize("w", [[0.3, -1.2, 2], [0, 0, 0.5], [300, -200, 1e3]])
def test_a_right_gradient_passes_and_a_slightly_wrong_one_is_located(scale, w):
    assert ck.check_gradient(lambda w: scale * rosen(w), lambda w: scale * rosen_der(w), w)
    check = ck.check_gradient(
        lambda w: scale * rosen(w), lambda w: scale * rosen_der(w) * [1, 1, 1.001], w
    )
    assert not check
    assert check.wrong == [2]
    assert "Component 2" in repr(check)


def test_a_sharply_curved_function_raises_no_false_alarm():
    assert ck.check_gradient(lambda w: np.exp(1e5 * w[0]), lambda w: 1e5 * np.exp(1e5 * w), [1e-5])


@pytest.mark.parametrize(
    ("f", "grad", "w"),
    [
        (lambda w: 1e20 + w @ w, lambda w: 7 * w, [1, 2]),
        (lambda w: w @ w, lambda w: 7 * w, [0, 0]),
        (lambda w: (w - [1e10, 1]) @ (w - [1e10, 1]), lambda w: [-2e10, 2], [0, 0]),
        (lambda w: np.abs(w).sum(), np.sign, [0, 1]),
    ],
    ids=["lost in rounding", "stationary", "one component lost", "kink"],
)
def test_a_check_that_proves_nothing_is_false_and_says_so(f, grad, w):
    check = ck.check_gradient(f, grad, w)
    assert not check
    assert "Nothing is proved" in repr(check)


def test_a_wrong_sign_in_a_small_component_is_found():
    def f(w):
        return (w[0] - 10_000) ** 2 + (w[1] - 1) ** 2

    assert ck.check_gradient(f, lambda w: [-20_000, -2], [0, 0])
    assert repr(ck.check_gradient(f, lambda w: [-20_000, 2], [0, 0])) == (
        "Component 1 (counted from 0) is off: grad gives 2, but finite differences give -2."
    )


@given(st.integers(0, 999), st.booleans(), st.sampled_from([-1, 0, 0.5, 1.01]))
def test_the_verdict_does_not_depend_on_the_units_of_the_weights(seed, at_zero, fault):
    rng = np.random.default_rng(seed)
    units = 10.0 ** rng.integers(-10, 10, 3)
    X, w = rng.normal(size=(20, 3)) * units, rng.normal(size=3) / units * (not at_zero)

    def f(w):
        return np.logaddexp(0, X @ w).sum()

    g = 1 / (1 + np.exp(-X @ w)) @ X
    assert ck.check_gradient(f, lambda w: g, w)
    assert ck.check_gradient(f, lambda w: g * [1, fault, 1], w).wrong == [1]


@pytest.mark.parametrize("f", [lambda w: w @ w, lambda w: w[0] ** 2], ids=["level", "unused"])
def test_a_zero_component_beside_others_is_checked(f):
    assert ck.check_gradient(f, lambda w: [2, 0], [1, 0])
    assert ck.check_gradient(f, lambda w: [2, 1e-3], [1, 0]).wrong == [1]


def test_a_small_fault_is_printed_with_digits_that_show_it():
    check = ck.check_gradient(lambda w: w @ w, lambda w: 2.000004 * w, [1])
    assert "gives 2.000004, but finite differences give 2." in repr(check)


def test_nan_from_the_gradient_is_wrong():
    assert ck.check_gradient(rosen, lambda w: [np.nan, 0], [1, 1]).wrong == [0]


def test_bad_functions_get_their_own_error():
    with pytest.raises(ValueError, match=r"shape \(2, 1\)"):
        ck.check_gradient(rosen, lambda w: rosen_der(w)[:, None], [0, 1])
    with pytest.raises(ValueError, match="not finite"):
        ck.check_gradient(lambda w: np.nan, rosen_der, [0, 1])
