"""Centred Gram matrices, against centring a copy and against exact arithmetic."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from coursekit._numerics.gram import BLOCK, centred_gram


@given(
    N=st.sampled_from([1, 2, 65, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK + 7]),
    d=st.sampled_from([1, 2, 6, 50, 90]),
    order=st.sampled_from("CF"),
    fit_intercept=st.booleans(),
)
def test_it_agrees_with_centring_a_copy(N, d, order, fit_intercept):
    table = np.random.default_rng(N + d).normal(3, 2, (N, d + 1))
    X, y = np.array(table[:, :d], order=order), table[:, d]
    mean = table.mean(axis=0) * fit_intercept
    products = (table - mean).T @ (table - mean)
    expected = products[:d, :d], products[d, :d], products[d, d], mean[:d], mean[d]
    for actual, wanted in zip(centred_gram(X, y, fit_intercept), expected, strict=True):
        assert_allclose(actual, wanted, rtol=1e-11, atol=1e-10)


@pytest.mark.parametrize("origin", [2020, 1.7e9, 1e15])
def test_a_distant_origin_costs_no_digits(origin):
    N = 1500
    t = np.arange(N, dtype=float)
    gram = centred_gram((origin + t)[:, None], origin - 2 * t)
    squares = N * (N**2 - 1) / 12
    assert_allclose([gram.XX[0, 0], gram.Xy[0], gram.yy], squares * np.array([1, -2, 4]), 1e-14)


def test_a_constant_column_gives_exact_zeros():
    x = np.random.default_rng(0).normal(size=1000)
    gram = centred_gram(np.column_stack([np.full(1000, 0.1), x]), x)
    assert_array_equal([*gram.XX[0], gram.Xy[0], gram.x_mean[0]], [0, 0, 0, 0.1])
