"""The shared factorisations, against closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from coursekit._numerics.factors import cholesky, directions, substitute, triangle


def test_cholesky_measures_the_condition_without_the_units():
    units = np.array([1e-100, 1e100])
    G = np.array([[1, 0.9], [0.9, 1]]) * np.outer(units, units)  # Its condition is 1.9 / 0.1.
    R = cholesky(G, worst=20)
    assert_allclose(R.T @ R, G)
    assert_allclose(substitute(R, G @ (1 / units)), 1 / units)
    assert cholesky(G, worst=18) is None


@pytest.mark.parametrize("entry", [0, 1, 2, np.nan, np.inf])
def test_cholesky_declines_what_is_not_safely_positive_definite(entry):
    assert cholesky(np.array([[1, entry], [entry, entry != 0]], dtype=float)) is None


@given(st.integers(1, 30), st.integers(1, 20), st.integers(1, 30))
def test_the_triangle_does_not_depend_on_the_blocks(N, d, step):
    Z = np.random.default_rng(N).normal(size=(N, d))
    R = triangle(Z[first : first + step] for first in range(0, N, step))
    assert_allclose(np.abs(R), np.abs(np.linalg.qr(Z, mode="r")), atol=1e-10)


@pytest.mark.parametrize("sizes", [[1, 1, 1, 1], [1e-9, 1e-9, 1e9, 1e-9]])
def test_the_rank_and_the_dependent_columns_in_any_units(sizes):
    a, b, c = np.random.default_rng(0).normal(size=(3, 9))
    A = np.column_stack([a, b, c, a - b]) * sizes
    U, s, V, dependent = directions(A)
    assert (len(s), dependent) == (3, [0, 1, 3])
    assert_allclose(U * s @ V.T / sizes, A / sizes, atol=1e-12)


def test_a_direction_within_the_rounding_of_the_data_does_not_count():
    A = np.array([[1, 1], [0, 1e-9]])
    assert directions(A).dependent == []
    assert directions(A, rounding=1e-8).dependent == [0, 1]
