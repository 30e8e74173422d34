"""The numbers and claims in lecture 4's prose, and answers that students might give."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy import stats
from scipy.signal import find_peaks

import coursekit as ck

WIND = ck.load_dataset("sonic_wind")["Ux"].to_numpy()
PENGUINS = ck.load_dataset("penguins").dropna(subset="bill_length_mm")
DATES = ck.load_dataset("coal")["date"].to_numpy()
COUNTS = np.histogram(DATES, np.arange(1851, 1964))[0]
x, y, theta, N, T = sp.symbols("x y theta N T", positive=True)


def verdict(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_the_density_x_plus_y_on_the_unit_square():
    def E(f):
        return sp.integrate(sp.expand(f * (x + y)), (x, 0, 1), (y, 0, 1))

    marginal = sp.integrate(x + y, (y, 0, 1))
    variance, covariance = E(x**2) - E(x) ** 2, E(x * y) - E(x) * E(y)
    assert marginal == x + sp.Rational(1, 2)
    assert sp.simplify(sp.integrate((x + y) / marginal, (y, 0, 1))) == 1
    values = [E(1), E(x), variance, covariance, covariance / variance]
    assert list(map(str, values)) == ["1", "7/12", "11/144", "-1/144", "-1/11"]


def test_a_lopsided_variable_with_no_skewness():
    assert stats.skew([-2] * 4 + [1] * 5 + [3]) == pytest.approx(0)


def depth_given(length):
    depth = np.linspace(12, 23, 221)
    points = np.column_stack([np.full(221, length), depth])
    groups = PENGUINS.groupby("species")[["bill_length_mm", "bill_depth_mm"]]
    p = sum(len(g) * stats.multivariate_normal(g.mean(), g.cov()).pdf(points) for _, g in groups)
    peaks = depth[find_peaks(p, height=p.max() / 20)[0]]
    return depth, p / p.sum(), peaks


def test_the_conditional_has_one_tall_peak_at_37_mm_and_two_at_51():
    assert len(PENGUINS) == 342
    assert depth_given(37)[2].round().tolist() == [18]
    depth, p, peaks = depth_given(51)
    assert peaks.round().tolist() == [16, 19]
    assert np.interp(depth @ p, depth, p) < np.interp(peaks, depth, p).min() / 2


def test_the_sample_variance_is_unbiased_and_the_likeliest_is_not():
    samples = np.stack(np.meshgrid(*[[0, 1, 5]] * 3)).reshape(3, -1)
    assert samples.var(axis=0, ddof=1).mean() == pytest.approx(np.var([0, 1, 5]))
    assert samples.var(axis=0).mean() == pytest.approx(2 / 3 * np.var([0, 1, 5]))


def test_the_laplace_density_is_higher_at_the_centre_and_far_out():
    at = [0, 1, 4]
    assert (stats.laplace.pdf(at, 0, 0.5**0.5) > stats.norm.pdf(at)).tolist() == [True, False, True]


def test_three_uniform_terms_beat_thirty_lopsided_ones():
    z = np.linspace(-4, 4, 81)
    uniform = stats.irwinhall.cdf(1.5 + z / 2, 3) - stats.norm.cdf(z)
    lopsided = stats.gamma.cdf(30 + z * 30**0.5, 30) - stats.norm.cdf(z)
    assert np.abs(uniform).max() < 0.011 < np.abs(lopsided).max() < 0.03


def test_the_best_positions_of_the_sliders():
    mass = PENGUINS.query("species == 'Gentoo'")["body_mass_g"].to_numpy() / 1000
    mus, sigmas = np.linspace(4.2, 6, 37), np.linspace(0.25, 1.2, 20)
    scores = stats.norm.logpdf(mass[:, None, None], mus[:, None], sigmas).sum(axis=0)
    assert (len(mass), scores.max().round(1)) == (123, -89.9)
    assert mus[scores.argmax(axis=0)] == pytest.approx(5.1)
    assert sigmas[scores.max(axis=0).argmax()] == pytest.approx(0.5)
    assert sigmas[scores[np.isclose(mus, 4.6)].argmax()] == pytest.approx(0.7)


def test_the_wind_turns_from_laplace_to_gaussian_at_five_seconds():
    for lag in [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50]:
        d = WIND[round(20 * lag) :] - WIND[: -round(20 * lag)]
        gaussian, laplace = (f.logpdf(d, *f.fit(d)).mean() for f in (stats.norm, stats.laplace))
        assert (gaussian > laplace) == (lag >= 5)


def test_how_often_noise_exceeds_five_standard_deviations():
    assert round(1 / (2 * stats.norm.sf(5)), -5) == 1_700_000
    assert round(1 / (2 * stats.laplace.sf(5, scale=0.5**0.5)), -2) == 1200


def test_the_jumps_of_the_wind():
    d = np.diff(WIND)
    fits = [f(*f.fit(d)) for f in (stats.norm, stats.laplace)]
    gaussian, laplace = (len(d) * (f.cdf(-1) + f.sf(1)) for f in fits)
    assert (np.sum(abs(d) > 1), round(gaussian, 1), round(laplace)) == (116, 0.2, 53)
    assert round(abs(d).max() / d.std()) == 10
    assert round(len(d) / np.sum(abs(d) > 1)) == 310


def test_a_minute_is_worth_three_readings():
    worth = WIND.var(ddof=1) / WIND.reshape(30, -1).mean(axis=1).var(ddof=1)
    assert round(worth) == 3
    assert 19 < (1200 / worth) ** 0.5 < 20


def test_the_coal_mines():
    def score(*parts):
        return sum(stats.poisson.logpmf(part, part.mean()).sum() for part in parts)

    assert (len(DATES), np.ptp(DATES).round(1)) == (191, 111.0)
    scores = {1851 + k: score(COUNTS[:k], COUNTS[k:]) for k in range(1, 112)}
    assert max(scores, key=scores.get) == 1892
    assert round(scores[1892] - scores[1887]) == 1
    assert round(scores[1892] - score(COUNTS), 1) == 35.0
    quiet = [len(part) * np.exp(-part.mean()) for part in (COUNTS, COUNTS[:41], COUNTS[41:])]
    assert (round(quiet[0]), round(sum(quiet[1:])), np.sum(COUNTS == 0)) == (20, 31, 33)


def test_integrals_pass_the_pencil_exercises():
    c = 1 / sp.integrate(x * (2 - x), (x, 0, 2))
    p_x, p_y = sp.integrate(8 * x * y, (y, 0, x)), sp.integrate(8 * x * y, (x, y, 1))
    raw, six = stats.uniform(-1, 2).moment, [1, 2, 4, 7, 8, 26]
    log_likelihood = sp.log(theta**N * sp.exp(-theta * T))
    answers = {
        "normalise_density": [c, sp.integrate(c * x * (2 - x), (x, 0, 0.5)), 0],
        "triangle_density": [p_x, p_y, 8 * x * y / p_x, "no"],
        "zero_covariance": [raw(2), raw(4) - raw(2) ** 2, 0, "no"],
        "rounding_errors": [stats.uniform.var(), 2, round(stats.norm.sf(2), 3)],
        "exponential_mle": [log_likelihood, log_likelihood.diff(theta), N / T, 1.71],
        "two_fits": [np.mean(six), np.var(six), *stats.laplace.fit(six), "location"],
        "coal_change_point": [1892, 3.10, 0.90, 35.0],
    }
    for name, values in answers.items():
        result = verdict(name, dict(zip(ck.exercise(name).question.steps, values)))
        assert result.status == "correct", (name, result.message)


@pytest.mark.parametrize(("mu", "right"), [(4, True), (6.2, True), (7, True), (7.5, False)])
def test_every_median_is_a_right_location(mu, right):
    assert (verdict("two_fits", {"location": mu}).status != "wrong") == right


def test_the_mean_does_not_pass_for_the_laplace_fit():
    six = np.array([1, 2, 4, 7, 8, 26])
    assert "That is the mean." in verdict("two_fits", {"location": six.mean()}).message
    assert "from the mean" in verdict("two_fits", {"scale": abs(six - six.mean()).mean()}).message


def test_only_the_year_before_is_called_the_last_of_the_old_rate():
    assert "last year" in verdict("coal_change_point", {"year": 1891}).message
    result = verdict("coal_change_point", {"year": 1890})
    assert result.status == "wrong" and "last year" not in result.message


def test_turbulence_answers():
    def estimates(v):
        mean = sum(v) / len(v)
        return mean, (sum(a * a for a in v) - len(v) * mean**2) / (len(v) - 1)

    def shares(v, edges):
        return [sum(a <= u < b for u in v) / len(v) for a, b in zip(edges, edges[1:])]

    def heights(v, edges):
        return [share / (edges[1] - edges[0]) for share in shares(v, edges)]

    name = "turbulence_statistics"
    assert verdict(name, {"estimates": estimates, "heights": heights}).status == "correct"
    assert "width of a bin" in verdict(name, {"heights": shares}).message
    assert "divides by N." in verdict(name, {"estimates": _plug_in}).message


def _plug_in(v):
    return np.mean(v), np.mean(v**2) - np.mean(v) ** 2


def test_covariance_answers():
    def scatter(X):
        return sum(np.outer(row - X.mean(axis=0), row - X.mean(axis=0)) for row in X)

    assert verdict("sample_covariance", lambda X: scatter(X) / (len(X) - 1)).status == "correct"
    assert "divide by N." in verdict("sample_covariance", lambda X: scatter(X) / len(X)).message

    def outer(X):
        deviations = X - np.average(X, axis=0)
        return np.inner(deviations, deviations) / (len(X) - 1)

    assert "N × N" in verdict("sample_covariance", outer).message


def test_unequal_noise_answers():
    def total(X, y, w, sigma):
        terms = zip(X @ w - y, sigma)
        return sum(math.log(s * math.sqrt(2 * math.pi)) + (r / s) ** 2 / 2 for r, s in terms)

    def underflows(X, y, w, sigma):
        return -np.log(stats.norm.pdf(y, X @ w, sigma)).mean()

    name = "unequal_noise_loss"
    assert verdict(name, lambda X, *rest: total(X, *rest) / len(X)).status == "correct"
    assert "N times too large" in verdict(name, total).message
    assert "logarithm of zero" in verdict(name, underflows).message
