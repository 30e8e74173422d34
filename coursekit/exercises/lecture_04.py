"""Exercises for lecture 4, densities and maximum likelihood."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import coursekit as ck
from coursekit._checks.arrays import Matrix, Objective, Vector
from coursekit.exercises import SOLVERS, Choice, Exercise, Formula, Function, Steps, Value
from coursekit.exercises.deferred import sp
from coursekit.exercises.inputs import regression_problems

x, y, theta, K, T = sp.symbols("x y theta K T", positive=True)
N = sp.Symbol("N", positive=True, integer=True)
Trials = Iterator[tuple[Any, ...]]
LogDensity = Callable[[Vector], Vector]

NORMALISE_DENSITY = Exercise(
    "normalise_density",
    "Make it a density",
    Steps(
        c=Value(
            3 / 4,
            {
                "That is the area under $x(2 - x)$. The constant must cancel it.": 4 / 3,
                "That makes the peak 1. It is the area that must be 1.": 1,
                "That makes the area from 0 to 1 equal to 1, but the density runs on to 2.": 3 / 2,
            },
        ),
        below=Value(
            5 / 32,
            {
                "That is the height of the density at ½. A probability is an area.": 9 / 16,
                "That leaves out the constant $c$.": 5 / 24,
                "That is the area to the right of ½.": 27 / 32,
            },
        ),
        exactly=Value(
            0, {"That is the density at 1. How wide is the interval from 1 to 1?": 3 / 4}
        ),
    ),
    hints=[
        "The total area under a density is 1.",
        "An antiderivative of $x(2 - x)$ is $x^2 - x^3/3$.",
        r"Take it from 0 to 2 to find $1/c$. Then take $c$ times it from 0 to ½, and from 1 to 1.",
    ],
    explanation=r"""The area under $x(2 - x)$ is $4 - 8/3 = 4/3$, so $c = 3/4$. Up to ½ the area is
    $\tfrac34(\tfrac14 - \tfrac1{24}) = 5/32$. A single point has no width, and so no probability.""",
)

_UNIT = {"x": (0.55, 1), "y": (0.05, 0.5)}

TRIANGLE_DENSITY = Exercise(
    "triangle_density",
    "A density on a triangle",
    Steps(
        p_x=Formula(
            4 * x**3,
            {"You let $y$ run from 0 to 1, but the density is zero above $y = x$.": 4 * x},
            ranges=_UNIT,
        ),
        p_y=Formula(
            4 * y * (1 - y**2),
            {
                "You let $x$ run from 0 to 1, but the density is zero to the left of $x = y$.": 4
                * y,
                "That takes $x$ from 0 to $y$. In the triangle it runs from $y$ to 1.": 4 * y**3,
            },
            ranges=_UNIT,
        ),
        conditional=Formula(
            2 * y / x**2,
            {
                r"That is $p(x \mid y)$. Divide by the marginal of the variable that is given.": 2
                * x
                / (1 - y**2)
            },
            ranges=_UNIT,
        ),
        independent=Choice(
            "no",
            {
                "yes": "$8xy$ looks like a product, but only inside the triangle. Multiply your two marginals.",
                "no": "The conditional changes with $x$. Even the range of $Y$ depends on it.",
            },
        ),
    ),
    hints=[
        "The limits of each integral depend on the other variable. Read them off your sketch.",
        "At a fixed $x$, $y$ runs from 0 to $x$. At a fixed $y$, $x$ runs from $y$ to 1.",
        r"$p(x) = \int_0^x 8xy\,dy$, and the conditional is $8xy$ divided by that.",
    ],
    explanation=r"""$p(x) = \int_0^x 8xy\,dy = 4x^3$ and $p(y) = \int_y^1 8xy\,dx = 4y(1 - y^2)$. So
    $p(y \mid x) = 8xy/(4x^3) = 2y/x^2$ for $0 \le y \le x$, which is not $p(y)$.""",
)

ZERO_COVARIANCE = Exercise(
    "zero_covariance",
    "Does zero covariance mean independence?",
    Steps(
        var_x=Value(
            1 / 3,
            {
                "That is the integral of $x^2$ alone. Weight it by the density ½.": 2 / 3,
                "That is the standard deviation. The variance is its square.": 3**-0.5,
            },
        ),
        var_y=Value(
            4 / 45,
            {
                r"That is $\mathbb{E}[Y^2]$. The mean of $Y$ is not 0, so subtract its square.": 1
                / 5,
                "The variance of a square is not the square of the variance.": 1 / 9,
            },
        ),
        covariance=Value(0),
        independent=Choice(
            "no",
            {
                "yes": "If you are told $X$, how much doubt is left about $Y$?",
                "no": "$X$ determines $Y$ completely. Covariance sees only a linear trend.",
            },
        ),
    ),
    hints=[
        r"Everything is a raw moment $\mathbb{E}[X^k] = \int_{-1}^1 \tfrac12 x^k\,dx$.",
        "The odd moments vanish by symmetry, and the even ones are $1/(k + 1)$.",
        r"$\operatorname{Var} Y = \mathbb{E}[X^4] - \mathbb{E}[X^2]^2$, and $\mathbb{E}[XY] = \mathbb{E}[X^3]$.",
    ],
    explanation=r"""The first four raw moments of $X$ are $0, \tfrac13, 0, \tfrac15$. So the variances
    are $\tfrac13$ and $\tfrac15 - \tfrac19 = \tfrac4{45}$, and the covariance is
    $\mathbb{E}[X^3] - 0 = 0$. Independence implies zero covariance, but not the other way round.""",
)


def estimates(v: Vector) -> list[float]:
    mean = v.sum() / len(v)
    return [mean, np.sum((v - mean) ** 2) / (len(v) - 1)]


def heights(v: Vector, edges: Vector) -> Vector:
    counts = np.histogram(v, edges)[0]
    return counts / (len(v) * np.diff(edges))


def _series(rng: np.random.Generator) -> Trials:
    yield (np.array([1.0, 2, 9]),)
    yield (rng.normal(-3, 2, 10).round(1),)
    yield (np.array([0.0, 4, -1, 0, 4]),)
    yield (rng.normal(2, 0.5, 500).round(3),)


def _binned_series(rng: np.random.Generator) -> Trials:
    yield np.array([0.5, 1, 1.5, 3, 5]), np.array([0.0, 2, 4, 6])
    yield rng.uniform(-1, 1, 30), np.linspace(-1, 1, 9)
    yield rng.uniform(10, 20, 200), np.linspace(5, 25, 5)


TURBULENCE_STATISTICS = Exercise(
    "turbulence_statistics",
    "A turbulent velocity",
    Steps(
        estimates=Function(
            estimates,
            _series,
            forbid=["numpy.var", "numpy.std", "coursekit.moments"],
            mistakes={
                "Your variance divides by N. The sample variance divides by N − 1.": lambda v: [
                    v.mean(),
                    v.var(),
                ],
                "That is the standard deviation s. Return its square.": lambda v: [
                    v.mean(),
                    v.std(ddof=1),
                ],
                "Subtract the mean from each value before you square it.": lambda v: [
                    v.mean(),
                    v @ v / (len(v) - 1),
                ],
                "Return the mean first and the variance second.": lambda v: estimates(v)[::-1],
            },
        ),
        heights=Function(
            heights,
            _binned_series,
            mistakes={
                "Those are the counts. Scale them so that the areas of the bars add up to 1.": lambda v, edges: (
                    np.histogram(v, edges)[0]
                ),
                "Your heights add up to 1, but it is the areas that must. Divide by the width of a bin too.": lambda v, edges: (
                    np.histogram(v, edges)[0] / len(v)
                ),
                "Your areas add up to N. Divide by the number of values too.": lambda v, edges: (
                    len(v) * heights(v, edges)
                ),
            },
        ),
    ),
    hints=[
        "Find the mean first. `v - mean` then holds all the deviations.",
        "`np.diff(edges)` holds the widths of the bins.",
        "Divide the summed squares by `len(v) - 1`, and the counts by `len(v)` times the width.",
    ],
    explanation="""The wind has mean 1.222 m/s and variance 0.795 (m/s)², and about 50 bins suit it. The
    synthetic series gives about 10 and 4, and can fill several hundred bins. To draw either, take
    `edges = np.linspace(v.min(), v.max(), 51)` and `fig, ax = plots.figure()`, then call
    `densities.bars(ax, edges, heights(v, edges))` and `plots.show(fig)`.""",
)

ROUNDING_ERRORS = Exercise(
    "rounding_errors",
    "Rounding errors add up",
    Steps(
        variance=Value(
            1 / 12,
            {
                "That is the standard deviation. The variance is its square.": 12**-0.5,
                "That is for errors between −1 and 1. These are half as large.": 1 / 3,
            },
        ),
        sigma=Value(
            2,
            {
                "That is the variance of the total. Take its root.": 4,
                "You added the standard deviations. It is the variances that add.": 48 / 12**0.5,
                "That is the standard deviation of the mean error, not of the total.": 2 / 48,
            },
        ),
        probability=Value(
            math.erfc(2**0.5) / 2,
            {
                "That counts both tails. Only a total that is too high is asked for.": math.erfc(
                    2**0.5
                ),
                "That is the probability of being within 4 units.": math.erf(2**0.5),
                "That is the probability of *not* being more than 4 units too high.": 1
                - math.erfc(2**0.5) / 2,
                "That rounds the probability within 2σ to 95%. Use the table's 95.45%.": 0.025,
                "That is in per cent. Give a probability between 0 and 1.": 50 * math.erfc(2**0.5),
            },
            rtol=0.012,  # Two digits, 0.023, are enough for an estimate.
        ),
    ),
    hints=[
        "The density of one error is 1 on its interval, and its mean is 0.",
        "The variances of independent terms add. How many standard deviations is 4 units?",
        "The table gives the probability within 2σ. What is left is shared by two equal tails.",
    ],
    explanation=r"""One error has variance $\int_{-1/2}^{1/2} x^2\,dx = 1/12$, so the total has variance
    $48/12 = 4$ and $\sigma = 2$. It is nearly Gaussian, and exceeds $2\sigma$ with probability
    $(1 - 0.9545)/2 = 0.02275$. The worst case is 24 units, but errors mostly cancel.""",
)


def sample_covariance(X: Matrix) -> Matrix:
    deviations = X - X.mean(axis=0)
    return deviations.T @ deviations / (len(X) - 1)


def _tables(rng: np.random.Generator) -> Trials:
    yield (np.array([[1.0, 2], [2, 0], [6, 7]]),)
    for shape in [(4, 4), (9, 3)]:
        yield (rng.normal(2, 3, shape).round(1),)


SAMPLE_COVARIANCE = Exercise(
    "sample_covariance",
    "The sample covariance matrix",
    Function(
        sample_covariance,
        _tables,
        forbid=["numpy.cov", "pandas.cov"],
        mistakes={
            "You divide by N. The sample covariance divides by N − 1.": lambda X: np.cov(
                X.T, ddof=0
            ),
            "You have not divided the sums by N − 1.": lambda X: (len(X) - 1) * np.cov(X.T),
            "Subtract the mean of each column first.": lambda X: X.T @ X / (len(X) - 1),
            "You subtract one mean for the whole table. Each column has its own: use `axis=0`.": lambda X: (
                (X - X.mean()).T @ (X - X.mean()) / (len(X) - 1)
            ),
            "You treat the rows as the variables. Each row is a sample.": lambda X: np.cov(X),
            "That product is N × N. Transpose the first factor, not the second.": lambda X: (
                (X - X.mean(axis=0)) @ (X - X.mean(axis=0)).T / (len(X) - 1)
            ),
        },
        noun="matrix",
    ),
    hints=[
        "Start with a matrix of deviations, of the same shape as `X`.",
        "`X.mean(axis=0)` holds the mean of each column.",
        "Entry $(j, k)$ of `A.T @ A` is the dot product of columns $j$ and $k$ of `A`.",
    ],
    explanation=r"""With the deviations in a matrix $A$, the sum over the samples is entry $(j, k)$ of
    $A^\top A$. So $\hat\Sigma = A^\top A/(N - 1)$, which is positive semidefinite like $\Sigma$.""",
)

EXPONENTIAL_MLE = Exercise(
    "exponential_mle",
    "Waiting times",
    Steps(
        log_likelihood=Formula(
            N * sp.log(theta) - theta * T,
            {
                r"Each of the $N$ gaps contributes its own $\log\theta$.": sp.log(theta)
                - theta * T,
                "That is the likelihood itself. Take its logarithm.": theta**N * sp.exp(-theta * T),
                "That is the mean over the gaps. Give the sum.": sp.log(theta) - theta * T / N,
                "$T$ is already the total of the gaps, so it needs no factor $N$.": N
                * sp.log(theta)
                - N * theta * T,
            },
        ),
        slope=Formula(N / theta - T),
        estimate=Formula(N / T, {"That is the mean gap. The rate is its reciprocal.": T / N}),
        rate=Value(
            190 / 111,
            {
                "How many gaps lie between 191 disasters?": 191 / 111,
                "That is the mean gap in years. The rate is its reciprocal.": 111 / 190,
            },
            rtol=2e-3,
        ),
    ),
    hints=[
        r"The logarithm of one factor is $\log\theta - \theta t_i$.",
        r"Add that over the $N$ gaps, and write $T$ for $\sum_i t_i$.",
        r"Set $N/\theta - T$ to zero. There is one gap fewer than there are disasters.",
    ],
    explanation=r"""The log-likelihood is $N\log\theta - \theta T$. Its slope $N/\theta - T$ falls as
    $\theta$ grows, so the zero at $\hat\theta = N/T$ is the maximum. For the mines that is
    $190/111.0 = 1.71$ a year, as the Poisson fit found: the two models describe one process.""",
)

TWO_FITS = Exercise(
    "two_fits",
    "Two fits by hand",
    Steps(
        mean=Value(8, {"That is a median. The Gaussian fit uses the mean.": 5.5}),
        variance=Value(
            426 / 6,
            {
                "That is $s^2$. The maximum likelihood estimate divides by $N$.": 426 / 5,
                "That is the standard deviation. Give its square.": 71**0.5,
            },
        ),
        location=Value(
            5.5,
            {"That is the mean. The Laplace fit has as many values below it as above.": 8},
            accept=lambda mu: 4 <= mu <= 7,
        ),
        scale=Value(
            34 / 6,
            {
                "That divides by $N - 1$. The estimate is the plain mean of the distances.": 34 / 5,
                "Those are the distances from the mean. Measure them from a median.": 36 / 6,
                "That is the sum of the distances. Take their mean.": 34,
            },
        ),
        unchanged=Choice(
            "location",
            {
                "mean": "The total rises by 234, so the mean rises by 39.",
                "variance": "The variance squares the largest deviation, and so changes most of all.",
                "location": "A median asks only which side of it each value is on.",
                "scale": "The scale is a mean of distances, and one of them grows by 234.",
            },
        ),
    ),
    hints=[
        "Both fits divide by $N = 6$.",
        "Any point with three values on each side is a median.",
        "From a median, the distances add up to the three largest values less the three smallest.",
    ],
    explanation="""The mean is 8, and the squared deviations add up to 426, so the variance is 71. Every
    location from 4 to 7 is right, and from each the distances add up to $41 - 7 = 34$, so
    $b = 17/3$.""",
)


def unequal_noise_loss(X: Matrix, y: Vector, w: Vector, sigma: Vector) -> float:
    r = X @ w - y
    return np.mean(np.log(2 * np.pi * sigma**2) / 2 + r**2 / (2 * sigma**2))


def _noisy_problems(rng: np.random.Generator) -> Trials:
    for X, targets, w in regression_problems(rng):
        yield X, targets, w, rng.choice([1.0, 1.5, 2, 3], len(X))
    yield np.array([[1.0, 0], [1, 1]]), np.array([0.0, 100]), np.ones(2), np.array([1, 0.9])


UNEQUAL_NOISE_LOSS = Exercise(
    "unequal_noise_loss",
    "Readings of unequal quality",
    Function(
        unequal_noise_loss,
        _noisy_problems,
        mistakes={
            "That is the part that depends on w. Add the logarithm of the factor in front of each density.": lambda X, y, w, sigma: (
                np.mean((X @ w - y) ** 2 / (2 * sigma**2))
            ),
            "The constant ½ log 2π is missing.": lambda X, y, w, sigma: (
                unequal_noise_loss(X, y, w, sigma) - np.log(2 * np.pi) / 2
            ),
            "`sigma` holds standard deviations, and you use them as variances.": lambda X, y, w, sigma: (
                unequal_noise_loss(X, y, w, np.sqrt(sigma))
            ),
            "The squared residual is divided by 2σ², and your 2 is missing.": lambda X, y, w, sigma: (
                np.mean(np.log(2 * np.pi * sigma**2) / 2 + (X @ w - y) ** 2 / sigma**2)
            ),
        },
        noun="loss",
    ),
    hints=[
        r"Write $-\log p(y_i \mid x_i; w)$ for one sample, with $\sigma_i$ in place of $\sigma$.",
        "Take the logarithm on paper. In code, `np.exp` of a large negative number is 0, which has none.",
        r"Average $\tfrac12\log(2\pi\sigma_i^2) + r_i^2/(2\sigma_i^2)$ over the samples.",
    ],
    explanation=r"""Only $\sum_i r_i^2/\sigma_i^2$ depends on $w$. This is *weighted least squares*: a
    reading that is twice as precise counts four times as much.""",
)


def _disasters() -> np.ndarray:
    return np.bincount(ck.load_dataset("coal")["date"].astype(int) - 1851)


def _best_log_likelihood(counts: np.ndarray) -> float:
    """Return the greatest Poisson log-likelihood, without the factorials, which no fit changes."""
    return counts.sum() * (np.log(counts.mean()) - 1)


def _change_point() -> dict[str, float]:
    counts = _disasters()
    totals = {
        k: _best_log_likelihood(counts[:k]) + _best_log_likelihood(counts[k:])
        for k in range(1, len(counts))
    }
    k = max(totals, key=totals.__getitem__)
    return {
        "year": 1851 + k,
        "before": counts[:k].mean(),
        "after": counts[k:].mean(),
        "gain": totals[k] - _best_log_likelihood(counts),
    }


COAL_CHANGE_POINT = Exercise(
    "coal_change_point",
    "When did the mines become safer?",
    Steps(
        year=Value(
            lambda: _change_point()["year"],
            {
                "That is the last year of the old rate. Give the first year of the new one.": lambda: (
                    _change_point()["year"] - 1
                ),
                "That is the position in the array. Give the year.": lambda: (
                    _change_point()["year"] - 1851
                ),
            },
            accept=lambda year: year == _change_point()["year"],
            rtol=0,
        ),
        before=Value(lambda: _change_point()["before"]),
        after=Value(lambda: _change_point()["after"]),
        gain=Value(
            lambda: _change_point()["gain"],
            {
                "That is the gain per year. Use the sum of the log-probabilities, not their mean.": lambda: (
                    _change_point()["gain"] / len(_disasters())
                )
            },
        ),
    ),
    hints=[
        "Once the year is fixed, there are two separate Poisson fits, and you know the best rate of each.",
        "For each `year` from 1852 on, split the counts with `years < year`, and add the log-likelihoods of the two parts.",
        "One part has the log-likelihood `log_poisson(part, part.mean()).sum()`. The gain is the best total less that of all the counts as one part.",
    ],
    explanation=r"""The rate falls from 3.10 to 0.90 a year, and the most likely first year of the new
    rate is 1892. The log-likelihood rises by 35.0, so the data are about $e^{35} \approx 10^{15}$ times
    as probable. The year is much less certain than the fall: 1887 is only about 1 lower. The two
    rates together expect 31 years without a disaster, where one rate expects 20 and there were 33.
    Extra parameters can never lower the best likelihood, so a small gain from a second change would
    prove nothing. Lecture 7 shows how to judge such gains.""",
)

RATE_INTERVAL = Exercise(
    "rate_interval",
    "How sure is the rate?",
    Steps(
        curvature=Formula(
            N / theta**2,
            {
                "That is the curvature of the log-likelihood. $H$ is that of its negative.": -N
                / theta**2,
                "That is for one gap. $H$ belongs to the sum over all $N$, not to the mean.": 1
                / theta**2,
                "That is the slope. Differentiate once more.": T - N / theta,
                "That is for Poisson counts. Start from the log-likelihood of the gaps.": N / theta,
            },
        ),
        standard_error=Value(
            0.5,
            {
                "That is the variance $1/H$. Take its root.": 0.25,
                "That is the root of $H$. A sharper bowl gives a smaller error, so use $1/H$.": 2,
                "That is for the mean gap, $T/N$. The rate is $N/T$.": 0.02,
            },
        ),
        interval=Value(
            [4.02, 5.98],
            {
                "One standard error on each side covers only 68%.": [4.5, 5.5],
                "Multiply 1.96 by the standard error, not by the variance.": [4.51, 5.49],
            },
            rtol=6e-3,  # Two standard errors will do for 1.96.
        ),
        needed=Value(
            400,
            {
                r"The standard error falls as $1/\sqrt N$, not as $1/N$.": 200,
                "That is the number of further gaps. Give the total.": 300,
            },
        ),
    ),
    hints=[
        r"The negative log-likelihood is $\theta T - N\log\theta$. Differentiate it twice.",
        r"Evaluate $H$ at $\hat\theta = N/T$. The standard error is $1/\sqrt H$.",
        r"That comes to $\hat\theta/\sqrt N$. What must happen to $N$ to halve it?",
    ],
    explanation=r"""$H = N/\theta^2$, which is 4 at $\hat\theta = 5$ calls an hour. So the standard error
    is 0.5, and the interval is $5 \pm 0.98$. The relative error is $1/\sqrt N$ at any rate, so
    halving it takes four times the data.""",
)

POSTERIOR_RATE = Exercise(
    "posterior_rate",
    "What to believe afterwards",
    Steps(
        faulty=Value(
            2 / 13,
            {
                "That is the likelihood: the chance of a flag, given a fault. The question is the other way round.": 0.9,
                "That is the likelihood times the prior. Divide by the probability of a flag.": 0.009,
                "That leaves out the prior. Sound instruments are 99 times as common.": 0.9 / 0.95,
                "That divides by the false flags alone. Divide by all the flags.": 2 / 11,
                "That is the probability of a flag, which is the divisor in Bayes' rule.": 0.0585,
            },
        ),
        estimate=Formula(
            (K + 1) / (N + 1),
            {
                "That is the maximum likelihood estimate. Add the logarithm of the prior first.": K
                / N,
                r"The prior's factor $\theta$ adds $\log\theta$ to the log-posterior.": K / (N + 1),
                r"The prior's factor $e^{-\theta}$ adds $-\theta$ to the log-posterior.": (K + 1)
                / N,
                "That is the mean of the posterior. The MAP estimate is its peak.": (K + 2)
                / (N + 1),
            },
        ),
        quiet=Value(
            1 / 4,
            {
                "That is the maximum likelihood estimate. Put $K = 0$ and $N = 3$ in your formula.": 0,
                "That is the peak of the prior. Three quiet years are data too.": 1,
            },
        ),
    ),
    hints=[
        "Of 10,000 instruments, how many are faulty and flagged? How many are sound and flagged?",
        r"Up to a constant, the mine's log-likelihood is $K\log\theta - N\theta$.",
        r"Add the log-prior, $\log\theta - \theta$, and set the slope to zero.",
    ],
    explanation=r"""Of 10,000 instruments, 90 are faulty and flagged, and 495 sound and flagged. So a
    flagged one is faulty with probability $90/585 = 0.154$. The mine's log-posterior is
    $(K + 1)\log\theta - (N + 1)\theta$ plus a constant, which peaks at $(K + 1)/(N + 1)$: the prior
    counts as one more year, with one accident. Three quiet years give ¼, not a promise of none.""",
)


def family_loss(log_q: LogDensity, v: Vector, w: Vector) -> float:
    mu, log_s = w
    return log_s - np.mean(log_q((v - mu) / np.exp(log_s)))


def slopes(f: Objective, w: Vector) -> Vector:
    h = 1e-6
    return np.array([(f(w + h * e) - f(w - h * e)) / (2 * h) for e in np.eye(len(w))])


def descend(f: Objective, w: Vector) -> Vector:
    g = slopes(f, w)
    while np.linalg.norm(g) > 1e-5:
        alpha = 1.0
        while f(w - alpha * g) > f(w) - alpha / 2 * (g @ g):
            alpha /= 2
        w = w - alpha * g
        g = slopes(f, w)
    return w


def fit_family(log_q: LogDensity, v: Vector) -> list[float]:
    centre, spread = v.mean(), v.std()
    z = (v - centre) / spread
    mu, log_s = descend(lambda w: family_loss(log_q, z, w), np.zeros(2))
    return [centre + spread * mu, spread * np.exp(log_s)]


def log_q_gaussian(z: Vector) -> Vector:
    return -(z**2) / 2 - np.log(2 * np.pi) / 2


def log_q_student(z: Vector) -> Vector:
    return np.log(2 / (np.pi * np.sqrt(3))) - 2 * np.log1p(z**2 / 3)


def _samples(rng: np.random.Generator) -> Trials:
    yield log_q_student, np.array([1.0, 2, 4, 9])
    yield log_q_gaussian, np.array([1.0, 2, 6])
    yield log_q_student, (rng.exponential(3, 12) - 20).round(1)


def _samples_and_parameters(rng: np.random.Generator) -> Trials:
    for (log_q, v), w in zip(_samples(rng), [(2.0, 0.5), (3.0, -1.0), (-15.0, 1.5)]):
        yield log_q, v, np.array(w)


def _bowl(centre: Vector, curvatures: list[float]) -> Objective:
    def bowl(w: Vector) -> float:
        return np.dot(curvatures, np.hypot(1, w - centre) - 1)

    return bowl


def _bowls(rng: np.random.Generator) -> Trials:
    yield _bowl(np.array([1.0, 2]), [1, 0.9]), np.zeros(2)
    yield _bowl(rng.uniform(1, 2, 2), [30, 28]), np.array([3.0, -1])
    yield _bowl(rng.uniform(-2, -1, 3), [3, 3.5, 4]), rng.normal(size=3).round(1)


def _one_step(f: Objective, w: Vector) -> Vector:
    g = slopes(f, w)
    steps = (0.5**k for k in range(60))
    return next(w - a * g for a in steps if f(w - a * g) <= f(w) - a / 2 * (g @ g))


def _standard_fit(log_q: LogDensity, v: Vector) -> list[float]:
    return fit_family(log_q, (v - v.mean()) / v.std())


_FINISHED = [*SOLVERS, "coursekit.descent", "coursekit.newton"]
_FINISHED += ["coursekit.finite_differences", "coursekit.fit_gaussian", "coursekit.fit_laplace"]

NUMERICAL_LIKELIHOOD = Exercise(
    "numerical_likelihood",
    "A likelihood maximised numerically",
    Steps(
        family_loss=Function(
            family_loss,
            _samples_and_parameters,
            mistakes={
                "The density has a factor 1/s, which adds log s to the loss.": lambda log_q, v, w: (
                    family_loss(log_q, v, w) - w[1]
                ),
                "The factor 1/s adds log s to the loss, and you subtract it.": lambda log_q, v, w: (
                    family_loss(log_q, v, w) - 2 * w[1]
                ),
                "`w[1]` is log s, and you use it as s.": lambda log_q, v, w: (
                    np.log(w[1]) - np.mean(log_q((v - w[0]) / w[1]))
                ),
                "That is the mean log-likelihood. The loss is its negative.": lambda log_q, v, w: (
                    -family_loss(log_q, v, w)
                ),
                "That is the sum over the values. E is the mean.": lambda log_q, v, w: (
                    len(v) * family_loss(log_q, v, w)
                ),
            },
            noun="loss",
        ),
        slopes=Function(
            slopes,
            _bowls,
            mistakes={
                "The two points lie 2h apart, and you divide by h.": lambda f, w: 2 * slopes(f, w),
                "You move all the entries of w at once. Move one at a time.": lambda f, w: slopes(
                    f, w
                ).sum(),
            },
            noun="gradient",
            rtol=1e-4,
            keep=["w"],
            forbid=_FINISHED,
        ),
        descend=Function(
            descend,
            _bowls,
            mistakes={
                "That is one step. Repeat it, with a new gradient, until the gradient is small.": _one_step,
                "That is the least value of f. Return the w at which it occurs.": lambda f, w: f(
                    descend(f, w)
                ),
            },
            noun="minimiser",
            rtol=1e-3,
            forbid=_FINISHED,
        ),
        fit_family=Function(
            fit_family,
            _samples,
            mistakes={
                "That is the fit to the standardised values. Convert it back to the units of v.": _standard_fit,
                "Your second entry is log s. Return s.": lambda log_q, v: [
                    fit_family(log_q, v)[0],
                    np.log(fit_family(log_q, v)[1]),
                ],
                "Your s is still in standard units. Multiply it by the spread.": lambda log_q, v: [
                    fit_family(log_q, v)[0],
                    _standard_fit(log_q, v)[1],
                ],
                "Multiply the fitted μ by the spread before you add the centre.": lambda log_q, v: [
                    v.mean() + _standard_fit(log_q, v)[0],
                    fit_family(log_q, v)[1],
                ],
                "That is the Gaussian fit, whatever `log_q` is.": lambda log_q, v: [
                    v.mean(),
                    v.std(),
                ],
            },
            noun="fit",
            rtol=1e-3,
            forbid=_FINISHED,
        ),
    ),
    hints=[
        r"Minus the logarithm of one density is $\log s - \log q(z)$, with $z = (v - \mu)/s$.",
        "For each row `e` of `np.eye(len(w))`, one slope is `(f(w + h * e) - f(w - h * e)) / (2 * h)`.",
        r"Use two loops. The inner one halves $\alpha$, from 1, until $f(w - \alpha g) \le f(w) - \tfrac\alpha2\|g\|^2$. The outer one takes that step and finds the new $g$.",
        "Hand `lambda w: family_loss(log_q, z, w)` to `descend`. If `z = (v - centre) / spread`, then the location is `centre + spread * mu`, and the width scales by `spread` too.",
    ],
    explanation="""Only `log_q` knows the family, so these lines fit any smooth one. Standardising makes
    the loss about equally curved in both parameters, whatever the units, and that keeps descent
    quick. `scipy.stats` fits a family in much the same way, with another optimiser.""",
)

EXERCISES = [
    NORMALISE_DENSITY,
    TRIANGLE_DENSITY,
    ZERO_COVARIANCE,
    TURBULENCE_STATISTICS,
    ROUNDING_ERRORS,
    SAMPLE_COVARIANCE,
    EXPONENTIAL_MLE,
    TWO_FITS,
    UNEQUAL_NOISE_LOSS,
    COAL_CHANGE_POINT,
    RATE_INTERVAL,
    POSTERIOR_RATE,
    NUMERICAL_LIKELIHOOD,
]
