import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import coursekit as ck
from coursekit.statistics import histogram

UNIVARIATE = ["Lew", "Lottery", "Mavro", "Michelso", "PiDigits"] + [f"NumAcc{k}" for k in "1234"]


def test_mean_and_unbiased_variance_of_the_eight_values():
    m = ck.moments([2, 4, 4, 4, 5, 5, 7, 9])
    assert (m.n, m.mean, m.variance) == pytest.approx((8, 5, 32 / 7), rel=1e-14)


@pytest.mark.parametrize("name", UNIVARIATE)
def test_certified_mean_to_13_digits_and_standard_deviation_to_8(nist, name):
    table, certified = nist(name)
    m = ck.moments(table["y"])
    assert m.n == certified["n"]
    assert m.mean == pytest.approx(float(certified["mean"]), rel=1e-13, abs=0)
    assert (m.std, m.variance**0.5) == pytest.approx([float(certified["sd"])] * 2, rel=1e-8, abs=0)


def test_scipy_agrees_over_several_blocks():
    v = np.random.default_rng(0).exponential(size=50_001)
    m, theirs = ck.moments(v), stats.describe(v)
    assert (m.mean, m.variance, m.skewness, m.kurtosis - 3) == pytest.approx(theirs[2:], rel=1e-12)


@given(
    st.lists(st.integers(-50, 50), min_size=2, max_size=30).filter(lambda v: len(set(v)) > 1),
    st.sampled_from([0, 1e8, 4e15]),
    st.sampled_from([2.0**-450, 1, 2.0**450]),
)
def test_exact_arithmetic_agrees_at_any_offset_and_scale(small, offset, scale):
    N, mean = len(small), Fraction(sum(small), len(small))
    m2, m3, m4 = (float(sum((v - mean) ** k for v in small) / N) for k in (2, 3, 4))
    m = ck.moments((np.array(small) + offset) * scale)
    assert m.mean / scale == pytest.approx(float(mean) + offset, rel=1e-15, abs=1e-13)
    assert m.variance / scale**2 == pytest.approx(m2 * N / (N - 1), rel=1e-12)
    assert (m.skewness, m.kurtosis) == pytest.approx((m3 / m2**1.5, m4 / m2**2), abs=1e-9)


def test_a_constant_series_has_no_spread_and_no_shape():
    m = ck.moments([0.1] * 7)
    assert (m.mean, m.variance, m.std) == (0.1, 0, 0)
    assert math.isnan(m.skewness) and math.isnan(m.kurtosis)


def test_small_integers_do_not_wrap_round():
    assert ck.moments(np.array([-100, 100], dtype=np.int8)).variance == 20_000


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([], "at least two values"),
        ([3.0], "at least two values"),
        ([1, np.nan, 2], r"values\[1\] is NaN"),
        ([[1, 2], [3, 4]], "must be a vector"),
        (["a", "b"], "numbers only"),
        ([-1e308, 1e308], "larger unit"),
    ],
)
def test_bad_series_are_refused(values, message):
    with pytest.raises(ValueError, match=message):
        ck.moments(values)


def test_a_histogram_of_everything_is_numpys_density():
    v = np.random.default_rng(0).normal(size=500)
    edges, heights = histogram(v, -5, 5, 17)
    assert heights == pytest.approx(np.histogram(v, edges, density=True)[0])


def test_values_out_of_range_take_their_area_with_them():
    edges, heights = histogram([0.1, 0.2, 0.9, 50], 0, 1, 4)
    assert heights @ np.diff(edges) == pytest.approx(0.75)
    with pytest.raises(ValueError, match="low < high"):
        histogram([1, 1], 1, 1, 4)
