"""Answers that students might give to the exercises on densities and likelihood."""

import math
import re

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats

import coursekit as ck

x, y, theta, K, N, T = sp.symbols("x y theta K N T", positive=True)


def verdict(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_the_numbers_in_the_solution_about_the_coal_mines():
    dates = ck.load_dataset("coal")["date"].to_numpy()
    counts = np.histogram(dates, np.arange(1851, 1964))[0]

    def log_likelihood(*parts):
        return sum(stats.poisson.logpmf(part, part.mean()).sum() for part in parts)

    assert (len(dates), np.ptp(dates).round(1)) == (191, 111.0)
    totals = {1851 + k: log_likelihood(counts[:k], counts[k:]) for k in range(1, 112)}
    assert max(totals, key=totals.get) == 1892
    assert round(totals[1892] - totals[1887]) == 1
    assert round(totals[1892] - log_likelihood(counts), 1) == 35.0
    quiet = [len(part) * np.exp(-part.mean()) for part in (counts, counts[:41], counts[41:])]
    assert (round(quiet[0]), round(sum(quiet[1:])), np.sum(counts == 0)) == (20, 31, 33)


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


def test_the_rate_s_interval_follows_from_the_log_likelihood():
    curvature = -sp.log(theta**N * sp.exp(-theta * T)).diff(theta, 2)
    error = float(curvature.subs({N: 100, T: 20, theta: 5})) ** -0.5
    for interval in [stats.norm.interval(0.95, 5, error), [4, 6]]:
        answer = dict(curvature=curvature, standard_error=error, interval=interval, needed=400)
        assert verdict("rate_interval", answer).status == "correct"


def test_the_posterior_rate_is_the_peak_of_prior_times_likelihood():
    (peak,) = sp.solve(
        sp.expand_log(sp.log(theta ** (K + 1) * sp.exp(-(N + 1) * theta))).diff(theta), theta
    )
    rates = np.linspace(0.001, 2, 2000)
    quiet = rates[np.argmax(stats.gamma.pdf(rates, 2) * stats.poisson.pmf(0, rates) ** 3)]
    answer = dict(faulty=90 / (90 + 495), estimate=peak, quiet=quiet)
    assert verdict("posterior_rate", answer).status == "correct"


def pasted_solution(old="", new=""):
    text = ck.exercise("numerical_likelihood").solution()
    code, space = "\n".join(re.findall(r"(?s)```python(.*?)```", text)), {"np": np}
    assert old in code
    exec(code.replace(old, new), space)
    return {name: space[name] for name in ("family_loss", "slopes", "descend", "fit_family")}


@pytest.mark.parametrize("family", [stats.norm, stats.logistic, stats.gumbel_r])
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_numerical_fit_is_scipy_s_in_any_unit(family, unit):
    v = family.rvs(7, 2, size=50, random_state=4)
    fitted = pasted_solution()["fit_family"](family.logpdf, unit * v)
    assert np.divide(fitted, unit) == pytest.approx(family.fit(v), rel=1e-4)


def test_only_the_faulty_piece_of_the_numerical_fit_is_blamed():
    assert verdict("numerical_likelihood", pasted_solution()).status == "correct"
    result = verdict("numerical_likelihood", pasted_solution("/ (2 * h)", "/ (4 * h)"))
    assert [name for name, part in result.parts.items() if part.status == "wrong"] == ["slopes"]


def test_a_library_s_optimiser_is_refused():
    def descend(f, w):
        return optimize.minimize(f, w, tol=1e-8).x

    assert "work them out yourself" in verdict("numerical_likelihood", {"descend": descend}).message
