import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import quad

from coursekit.likelihood import (
    fit_gaussian,
    fit_laplace,
    log_gaussian,
    log_laplace,
    log_multivariate_gaussian,
    log_poisson,
)

EIGHT = [2, 4, 4, 4, 5, 5, 7, 9]
FAMILIES = [(log_gaussian, fit_gaussian, stats.norm), (log_laplace, fit_laplace, stats.laplace)]


def test_gaussian_mass_within_one_two_and_three_standard_deviations():
    mass = [quad(lambda x: np.exp(log_gaussian(x, 0, 1)), -k, k)[0] for k in (1, 2, 3)]
    assert mass == pytest.approx([0.682689492137086, 0.954499736103642, 0.99730020393674], abs=1e-9)
    assert np.exp(log_gaussian(0, 0, 1)) == pytest.approx(0.398942280401433, abs=1e-9)


def test_both_fits_to_the_eight_values():
    assert fit_gaussian(EIGHT) == pytest.approx((5, 2), abs=1e-9)
    assert fit_laplace(EIGHT) == pytest.approx((4.5, 1.5), abs=1e-9)
    assert log_gaussian(EIGHT, 5, 2).sum() == pytest.approx(-16.8966857101169, abs=1e-9)
    for mu in (4, 4.5, 5):
        assert log_laplace(EIGHT, mu, 1.5).sum() == pytest.approx(-16.7888983093449, abs=1e-9)


@pytest.mark.parametrize(("log_p", "fit", "theirs"), FAMILIES)
@given(st.lists(st.integers(-99, 99), min_size=2, max_size=12).filter(lambda v: len(set(v)) > 1))
def test_a_fit_is_scipys_and_no_neighbour_is_more_likely(log_p, fit, theirs, v):
    mu, width = fit(v)
    assert (mu, width) == pytest.approx(theirs.fit(v))
    assert log_p(v, mu, width) == pytest.approx(theirs.logpdf(v, mu, width))
    for shift, factor in [(0.1, 1), (-0.1, 1), (0, 1.01), (0, 0.99)]:
        assert log_p(v, mu + shift, width * factor).sum() <= log_p(v, mu, width).sum() + 1e-10


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_units_change_only_the_scale(scale):
    assert np.divide(fit_gaussian(np.multiply(EIGHT, scale)), scale) == pytest.approx([5, 2])


def test_far_tails_stay_finite():
    assert log_gaussian(100, 0, 1) == pytest.approx(-5000.918938533)
    assert log_laplace(2000, 0, 0.5) == -4000


@pytest.mark.parametrize("rate", [0, 0.3, 1000])
def test_poisson_agrees_with_scipy(rate):
    k = [0, 1, 5, 1000]
    assert log_poisson(k, rate) == pytest.approx(stats.poisson.logpmf(k, rate))


def test_the_multivariate_gaussian_agrees_with_scipy_in_any_units():
    rng = np.random.default_rng(0)
    points, mu, covariance = rng.normal(size=(6, 3)), [1, 2, 3], np.cov(rng.normal(size=(3, 8)))
    expected = stats.multivariate_normal(mu, covariance).logpdf(points)
    assert log_multivariate_gaussian(points, mu, covariance) == pytest.approx(expected)
    unit = np.array([1e-9, 1, 1e9])
    rescaled = log_multivariate_gaussian(
        points * unit, mu * unit, covariance * np.outer(unit, unit)
    )
    assert rescaled == pytest.approx(expected)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (log_gaussian, (0, 0, 0), "sigma measures a width"),
        (log_laplace, (0, 0, -1), "b measures a width"),
        (log_gaussian, ([1, np.nan], 0, 1), r"x\[1\] is NaN"),
        (log_gaussian, ([1, 2], [[1], [2]], 1), "one for each x"),
        (log_gaussian, ([1, 2], 0, [[1], [2]]), "one for each x"),
        (log_poisson, ([1.5], 1), "must hold counts"),
        (log_poisson, ([1], -1), "expected count"),
        (fit_gaussian, ([0.1] * 3,), "grows without limit"),
        (fit_laplace, ([4],), "grows without limit"),
        (fit_laplace, ([],), "must be a vector"),
        (log_multivariate_gaussian, ([0, 0], [0, 0], [[1, 1], [1, 1]]), "positive definite"),
        (log_multivariate_gaussian, ([0, 0], [0, 0], [[1, 0.5], [0, 1]]), "symmetric"),
        (log_multivariate_gaussian, ([0, 0, 0], [0, 0], np.eye(2)), "needs 2 columns"),
    ],
)
def test_bad_input_is_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
