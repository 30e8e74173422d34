import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull

import coursekit as ck
from coursekit.norms import p_norm, p_norm_gradient, unit_circle


@pytest.mark.parametrize(
    ("p", "norm", "gradient"),
    [
        (1, 19, [1, -1, 1]),
        (2, 13, [0.230769230769231, -0.307692307692308, 0.923076923076923]),
        (3, 12.2070549538206, [0.0603977430370455, -0.107373765399192, 0.966363888592728]),
        (4, 12.0484614320769, [0.0154372162798878, -0.0365919200708451, 0.987981841912819]),
    ],
)
def test_norms_of_one_vector_and_their_gradients(p, norm, gradient):
    assert p_norm([3, -4, 12], p) == pytest.approx(norm, rel=1e-12)
    assert_allclose(p_norm_gradient([3, -4, 12], p), gradient, rtol=1e-9)


@pytest.mark.parametrize("p", [5000, np.inf])
def test_large_powers_give_the_max_norm_without_overflow(p):
    assert p_norm([3, -4, 12], p) == 12


@given(st.floats(1, 30), st.integers(0, 999))
def test_the_norm_matches_numpy_and_its_gradient_matches_finite_differences(p, seed):
    x = np.random.default_rng(seed).normal(size=4)
    assert p_norm(x, p) == pytest.approx(np.linalg.norm(x, p))
    check = ck.check_gradient(lambda x: p_norm(x, p), lambda x: p_norm_gradient(x, p), x)
    assert not check.wrong
    # With a large p, the slope of a small entry is below what any finite difference can resolve.
    assert np.abs(check.given - check.estimate)[check.unproved].max(initial=0) < 1e-9


@pytest.mark.parametrize(
    ("p", "side", "area", "corner"), [(1, 4.24264068711928, 18, [3, 0]), (np.inf, 6, 36, [3, 3])]
)
def test_level_sets_are_squares(p, side, area, corner):
    points = 3 * unit_circle(p)
    hull = ConvexHull(points)
    assert (hull.area / 4, hull.volume) == pytest.approx((side, area))
    assert np.isclose(points, corner).all(axis=1).any()


def test_what_is_no_norm_or_has_no_gradient_is_refused():
    with pytest.raises(ValueError, match="at least 1"):
        p_norm([1, 2], 0.5)
    with pytest.raises(ValueError, match="kink"):
        p_norm_gradient([1, 0], 1)
