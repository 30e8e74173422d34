import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from coursekit._checks.arrays import as_data
from coursekit._numerics import separation
from coursekit.datasets import load_dataset

samples = st.lists(st.integers(-3, 3), min_size=1, max_size=6)


def is_separable(X, y, fit_intercept=True):
    return separation.is_separable(*as_data(X, y), fit_intercept)


@given(samples, samples, st.sampled_from([1e-9, 0.1, 1e9]), st.sampled_from([0, 1000.1]))
def test_on_a_line_the_classes_are_separable_when_their_ranges_do_not_cross(a, b, unit, origin):
    apart = (max(a) <= min(b) or max(b) <= min(a)) and len({*a, *b}) > 1
    x = (np.c_[a + b] + origin) * unit
    assert is_separable(x, [0] * len(a) + [1] * len(b)) == apart


def test_the_tumours_are_separable_on_thirty_features_but_not_on_ten():
    tumours = load_dataset("breast_cancer")
    y = tumours.pop("target")
    assert is_separable(tumours, y)
    assert not is_separable(tumours.iloc[:, :10], y)


def test_ties_that_decimals_blur_are_still_ties():
    X = [[0.1, 0.9], [0.3, 0.7], [0.6, 0.4], [0.8, 0.2], [0, 0], [1, 1]]
    assert is_separable(X, [0, 1, 0, 1, 0, 1])


def test_a_wild_value_does_not_hide_an_overlap():
    assert not is_separable(np.c_[[0, 1, 2, 3, 1e20]], [0, 1, 0, 1, 1])


def test_without_an_intercept_the_boundary_passes_through_the_origin():
    assert not is_separable([[1], [2]], [0, 1], fit_intercept=False)
    assert is_separable([[-1], [0], [2]], [0, 0, 1], fit_intercept=False)
