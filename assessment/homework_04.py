"""Homework on lecture 4. Its answers are public: write your own sheet for work that counts."""

from collections.abc import Iterator

import numpy as np
import sympy as sp
from numpy.random import Generator

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.marking import Part, Problem, Written, tex

TITLE = "Homework 4: Densities and maximum likelihood"
INSTRUCTIONS = r"""
Allow about two hours. Work questions 1 to 3 by hand, with a calculator. As in the lecture, $\log$ is the
natural logarithm, $E$ is the *mean* negative log-likelihood, and a 95% interval reaches 1.96 standard
errors to each side.
"""


def prediction(rng: Generator) -> Problem:
    k, width, height = int(rng.integers(2, 8)), int(rng.integers(2, 6)), int(rng.integers(2, 5))
    x, y = sp.symbols("x y", positive=True)
    shape = k * x + 3 * y**2
    area = k * height * x + height**3
    moment = sp.Rational(k * height**2, 2) * x + sp.Rational(3 * height**4, 4)
    volume = sp.Rational(k * height * width**2, 2) + height**3 * width
    return Problem(
        "From a density to a prediction",
        rf"""
        A feature $X$ and a target $Y$ have the joint density
        $$p(x, y) = c\,({tex(shape)}) \qquad \text{{for }} 0 \le x \le {width} \text{{ and }} 0 \le y \le {height},$$
        and 0 elsewhere. Your formulas need hold only inside this rectangle.
        """,
        Part(
            "constant",
            1,
            "Find $c$.",
            Value(
                float(1 / volume),
                {"That is the volume without $c$. Choose $c$ to make the volume 1.": float(volume)},
            ),
            rf"Integrating over $y$ gives $p(x) = c\,({tex(area)})$, and then over $x$ gives ${tex(volume)}\,c = 1$.",
        ),
        Part(
            "conditional",
            1,
            r"Find $p(y \mid x)$, as a formula in $x$ and $y$.",
            Formula(
                shape / area,
                {
                    r"That is $p(x \mid y)$. Divide by the marginal of $X$.": shape
                    / (sp.Rational(k * width**2, 2) + 3 * width * y**2),
                    "$c$ is in both the joint density and the marginal, so it cancels.": shape
                    / area
                    / volume,
                    "That is the joint density. Divide it by $p(x)$.": shape / volume,
                },
            ),
            "Divide $p(x, y)$ by $p(x)$.",
        ),
        Part(
            "best_prediction",
            1,
            "We learn that $X = x$. Which prediction of $Y$ has the least expected squared error? It depends on $x$.",
            Formula(
                moment / area,
                {
                    "Average $y$ under the conditional density, not the joint one.": moment
                    / volume,
                    "That is the mean of $Y$ when we know nothing of $X$.": sp.integrate(
                        moment, (x, 0, width)
                    )
                    / volume,
                },
            ),
            rf"Squared loss aims at the conditional mean, $\int_0^{height} y\,p(y \mid x)\,dy$.",
        ),
    )


def two_instruments(rng: Generator) -> Problem:
    while True:
        first, second = (int(n) for n in rng.choice(np.arange(2, 8), 2, replace=False))
        tenths, margin = int(rng.choice([-6, -5, -4, -3, 3, 4, 5, 6])), int(rng.integers(3, 7)) / 10
        a, b, cov = first**2, second**2, sp.Rational(tenths * first * second, 10)
        best = float((b - cov) / (a + b - 2 * cov))
        least = float((a * b - cov**2) / (a + b - 2 * cov))
        pairs = 1.96**2 * least / margin**2
        # The count is far enough from a whole number to survive rounding on the way.
        if (
            0.1 < best < 0.9
            and abs(best - b / (a + b)) > 0.03
            and 20 < pairs < 150
            and 0.3 < pairs % 1 < 0.7
        ):
            break
    t = sp.Symbol("t", real=True)
    apart, cross = a * t**2 + b * (1 - t) ** 2, t * (1 - t)
    return Problem(
        "Two instruments are better than one",
        rf"""
        Two instruments measure the same quantity $\mu$. Their readings $X_1$ and $X_2$ both have the mean
        $\mu$. Their standard deviations are {first} and {second}, and their correlation is $\rho = {tenths / 10}$.
        We blend one pair of readings into $Z = t X_1 + (1 - t) X_2$.
        """,
        Part(
            "blend_variance",
            1,
            r"Find $\operatorname{Var} Z$, as a formula in $t$.",
            Formula(
                apart + 2 * cov * cross,
                {
                    "Variances simply add only if the covariance is 0.": apart,
                    r"The covariance appears twice in $u^\top \Sigma u$.": apart + cov * cross,
                    r"The covariance is $\rho\,\sigma_1 \sigma_2$, not $\rho$.": apart
                    + sp.Rational(tenths, 5) * cross,
                },
            ),
            rf"It is $u^\top \Sigma u$, with $u = (t,\ 1 - t)^\top$ and $\Sigma = {tex([[a, float(cov)], [float(cov), b]])}$.",
        ),
        Part(
            "best_blend",
            1,
            "Which $t$ makes that variance least?",
            Value(
                best,
                {
                    "That would be best for uncorrelated readings.": b / (a + b),
                    "That is the weight of $X_2$.": 1 - best,
                },
            ),
            rf"The slope of the parabola vanishes at $t = {tex(float(b - cov))}/{tex(float(a + b - 2 * cov))}$.",
        ),
        Part(
            "pairs_needed",
            1,
            rf"""
            With that $t$, we average $Z$ over $N$ independent pairs. Find the least whole $N$ for which the
            95% interval for $\mu$ reaches no more than {margin} to each side. The variance is known, so use 1.96.
            """,
            Value(
                int(np.ceil(pairs)),
                {
                    "Round up: that many pairs fall just short.": int(pairs),
                    "That makes one standard error small enough. The interval reaches 1.96 of them.": np.ceil(
                        least / margin**2
                    ),
                },
            ),
            rf"The least variance is {least:.5g}, and $1.96 \sqrt{{{least:.5g}/N}} \le {margin}$ needs $N \ge {pairs:.2f}$.",
        ),
    )


def wind_farm(rng: Generator) -> Problem:
    N, estimate = int(rng.integers(30, 61)), int(rng.integers(40, 91))
    a = int(rng.integers(8, 16))
    peak = estimate + int(rng.integers(20, 31)) * int(rng.choice([-1, 1]))
    b, Q = a * peak, N * estimate
    total = round(N * np.sqrt(np.pi * estimate) / 2)  # as the density would have it
    theta = sp.Symbol("theta", positive=True)
    error = estimate / np.sqrt(N)
    return Problem(
        "A site for a turbine",
        rf"""
        Wind speeds $v \ge 0$ are often described by the *Rayleigh* density
        $$p(v; \theta) = \frac{{2v}}{{\theta}} \exp\Bigl(-\frac{{v^2}}{{\theta}}\Bigr), \qquad \theta > 0 .$$
        A synthetic survey has $N = {N}$ independent speeds, with $\sum_i v_i = {total}$ and $\sum_i v_i^2 = {Q}$.
        """,
        Part(
            "loss_slope",
            1,
            r"Find $dE/d\theta$ for these data, as a formula whose only symbol is $\theta$.",
            Formula(
                1 / theta - estimate / theta**2,
                {
                    "That is the slope of the sum. $E$ is the mean.": N / theta - Q / theta**2,
                    "$E$ is the mean of *minus* the log-density.": estimate / theta**2 - 1 / theta,
                    r"The derivative of $1/\theta$ is $-1/\theta^2$.": 1 / theta
                    + estimate / theta**2,
                },
            ),
            rf"$E = \log\theta + {estimate}/\theta$, plus terms without $\theta$.",
        ),
        Part(
            "most_likely",
            1,
            r"Find the maximum likelihood estimate $\hat\theta$.",
            Value(
                estimate,
                {
                    "You need the mean of the squares, not the square of the mean.": (total / N)
                    ** 2,
                    "Maximum likelihood divides by $N$, not $N - 1$.": Q / (N - 1),
                },
            ),
            r"The slope passes from negative to positive at $\theta = \frac1N \sum_i v_i^2$.",
        ),
        Part(
            "standard_error",
            1,
            "Find its standard error, from the observed information.",
            Value(
                error,
                {
                    "The observed information is the curvature of $NE$, not of $E$.": estimate,
                    "That is the variance $1/H$. Take its root.": error**2,
                    "That is the reach of the 95% interval, which is 1.96 standard errors.": 1.96
                    * error,
                },
            ),
            rf"$H = -N/\theta^2 + 2 \sum_i v_i^2/\theta^3$, which at $\hat\theta$ is $N/\hat\theta^2$. So $\operatorname{{se}} = {estimate}/\sqrt{{{N}}}$.",
        ),
        Part(
            "most_probable",
            1,
            rf"Nearby sites suggest a prior proportional to $\theta^{{-{a}}} e^{{-{b}/\theta}}$. Find the MAP estimate.",
            Value(
                (Q + b) / (N + a),
                {
                    r"With the mean loss $E$, the prior enters as $-\frac1N \log p(\theta)$. You left out the $1/N$.": (
                        estimate + b
                    )
                    / (1 + a),
                    "That is the peak of the prior alone.": peak,
                    "That is the peak of the likelihood alone.": estimate,
                },
            ),
            rf"Minus the log-posterior is $({N} + {a}) \log\theta + ({Q} + {b})/\theta$, plus a constant.",
        ),
    )


def pump_trials(rng: Generator) -> Iterator[tuple[Matrix, Vector, Vector, Vector]]:
    for N, d in [(4, 2), (6, 3), (9, 4)]:
        X = np.column_stack([np.ones(N), rng.normal(size=(N, d - 1)).round(2)])
        failed = rng.permutation(np.resize([1.0, 0, 1], N))
        yield X, rng.uniform(0.5, 6, N).round(1), failed, rng.uniform(-0.9, -0.2, d).round(2)


def lifetime_loss(X: Matrix, times: Vector, failed: Vector, w: Vector) -> float:
    return float(np.mean(np.exp(X @ w) * times - failed * (X @ w)))


def lifetime_errors(X: Matrix, times: Vector, failed: Vector, w: Vector) -> Vector:
    H = (X.T * np.exp(X @ w) * times) @ X
    return np.sqrt(np.diag(np.linalg.inv(H)))


def in_code(rng: Generator) -> Problem:
    example = (
        np.array([[1.0, 0], [1, 0], [1, 1]]),
        np.array([0.5, 0.5, 2]),
        np.array([1.0, 0, 1]),
        np.array([0.0, -1]),
    )
    return Problem(
        "Pumps that have not failed yet",
        r"""
        Pump $i$ has the features $\tilde x_i^\top$, which are row $i$ of the design matrix `X`. Its
        lifetime $t \ge 0$ has the density $\theta_i e^{-\theta_i t}$, with the rate
        $\theta_i = \exp(w^\top \tilde x_i)$. The pumps are independent.

        If `failed[i]` is 1, the pump failed at `times[i]`, and its factor in the likelihood is the density
        there. If it is 0, the pump was still running when the trial ended at `times[i]`, and its factor is
        the *probability* of lasting longer than that. Use numpy alone.
        """,
        Part(
            "lifetime_loss",
            2,
            "Return $E(w)$, the mean over all the pumps of minus the logarithm of their factors.",
            Function(
                lifetime_loss,
                pump_trials,
                {
                    "You treat every pump as failed. For a survivor, integrate the density from its time onwards.": lambda X, times, failed, w: (
                        lifetime_loss(X, times, 1 + 0 * failed, w)
                    ),
                    "You leave out the survivors, but lasting so long is evidence too.": lambda X, times, failed, w: (
                        lifetime_loss(X, times * failed, failed, w)
                    ),
                    "You swapped the failures and the survivors.": lambda X, times, failed, w: (
                        lifetime_loss(X, times, 1 - failed, w)
                    ),
                },
                noun="loss",
            ),
            r"""
            A pump outlasts $t_i$ with probability $e^{-\theta_i t_i}$. So every pump adds $\theta_i t_i$ to $NE$,
            and a failure also adds $-\log\theta_i = -w^\top \tilde x_i$.
            """,
            example=example,
        ),
        Part(
            "lifetime_errors",
            2,
            """
            Take `w` to be the maximum likelihood estimate, without checking it. Return the standard error
            of each weight, from the observed information. You may find that you do not need every argument.
            """,
            Function(
                lifetime_errors,
                pump_trials,
                {
                    "The observed information is the Hessian of $NE$, not of $E$.": lambda X, times, failed, w: (
                        lifetime_errors(X, times, failed, w) * np.sqrt(len(X))
                    ),
                    "Those are the variances. Take their roots.": lambda X, times, failed, w: (
                        lifetime_errors(X, times, failed, w) ** 2
                    ),
                    "Invert the whole of $H$ before you take its diagonal.": lambda X, times, failed, w: (
                        ((np.exp(X @ w) * times) @ X**2) ** -0.5
                    ),
                },
            ),
            r"The failures' terms are linear in $w$, so $H = \sum_i \theta_i t_i\, \tilde x_i \tilde x_i^\top$.",
            example=example,
        ),
    )


def _fits(v: Vector) -> tuple[dict[str, float], dict[str, float]]:
    """Return each family's greatest log-likelihood, and the time that 1% exceed under its fit."""
    N, logs, b = len(v), np.log(v), np.mean(abs(v - np.median(v)))
    scores = {
        "gaussian": -N / 2 * (np.log(2 * np.pi * v.var()) + 1),
        "laplace": -N * (np.log(2 * b) + 1),
        "lognormal": -N / 2 * (np.log(2 * np.pi * logs.var()) + 1) - logs.sum(),
    }
    limits = {
        "gaussian": v.mean() + 2.326 * v.std(),
        "laplace": np.median(v) + b * np.log(50),
        "lognormal": np.exp(logs.mean() + 2.326 * logs.std()),
    }
    return scores, limits


def on_data(rng: Generator) -> Problem:
    family = str(rng.choice(["gaussian", "laplace", "lognormal"]))
    while True:
        shapes = {
            "gaussian": rng.normal(1, 0.22, 400),
            "laplace": rng.laplace(1, 0.13, 400),
            "lognormal": rng.lognormal(0, 0.35, 400),
        }
        v = (rng.uniform(30, 60) * shapes[family]).round(1)
        if v.min() < 5:
            continue
        scores, limits = _fits(v)
        clear = scores[family] > sorted(scores.values())[1] + 8
        if clear and np.diff(np.log(sorted(limits.values()))).min() > 0.02:
            break
    right, stretch = np.array(list(scores.values())), np.log(v).sum()
    figures = "The log-likelihoods are {:.1f} (Gaussian), {:.1f} (Laplace) and {:.1f} (log-normal). The highest wins."
    return Problem(
        "What can we promise?",
        r"""
        `minutes` holds 400 independent, synthetic delivery times. Fit three families to them by maximum
        likelihood: the Gaussian, the Laplace and the *log-normal*, in which $\log v$ is Gaussian, so that
        $$p(v; \mu, \sigma^2) = \frac{1}{v \sqrt{2\pi\sigma^2}} \exp\Bigl(-\frac{(\log v - \mu)^2}{2\sigma^2}\Bigr), \qquad v > 0 .$$
        Each has two parameters, so it is fair to compare their likelihoods.
        """,
        Part(
            "log_likelihoods",
            2,
            "Find the log-likelihoods of the three fits (sums, not means), in that order. **Keep at least one decimal place.**",
            Value(
                right,
                {
                    "The log-normal density has a factor $1/v$, which you left out.": right
                    + np.array([0, 0, stretch]),
                    "Those are means. Give the sums.": right / 400,
                    "Those are the negative log-likelihoods.": -right,
                },
                rtol=1e-4,
            ),
            r"""
            The Gaussian takes the mean and the variance, with the divisor $N$. The Laplace density takes the
            median, and the mean distance from it. The log-normal takes the mean and the variance of $\log v_i$.
            """,
        ),
        Part(
            "best_family",
            1,
            "Which family fits best?",
            Choice(family, dict.fromkeys(scores, figures.format(*right))),
        ),
        Part(
            "promise",
            1,
            r"""
            According to that fit, which time do just 1% of deliveries exceed? The top 1% begins at
            $\mu + 2.326\,\sigma$ for a Gaussian, and at $\mu + b \log 50$ for a Laplace density.
            """,
            Value(
                limits[family],
                {
                    f'That comes from the fit of `"{name}"`, which is not the best.': limit
                    for name, limit in limits.items()
                    if name != family
                },
            ),
            {
                "gaussian": r"It is $\hat\mu + 2.326\,\hat\sigma$.",
                "laplace": r"It is $\hat\mu + \hat b \log 50$.",
                "lognormal": r"It is $\exp(\hat\mu + 2.326\,\hat\sigma)$.",
            }[family],
        ),
        Part(
            "unfair_contest",
            2,
            """
            A colleague converts the times to hours, fits a Gaussian, and finds a log-likelihood far above
            all three of yours. By how much does it differ from your Gaussian's, and why? Is it a better model?
            """,
            Written(
                r"""
                A density is probability per unit. In hours the curve is a sixtieth as wide and so 60 times as
                high, at every sample. That adds $400 \log 60 \approx 1638$ to the log-likelihood. It is the same
                model, and gives every interval of time the same probability. Likelihoods can be compared only
                for the same data in the same units, and in hours all three would gain the same amount.
                """,
                r"1 for $400 \log 60$, from the change of variables. 1 for saying that the model is the same, "
                "or that a comparison needs the same units.",
            ),
        ),
        given={"minutes": v},
    )


QUESTIONS = [prediction, two_instruments, wind_farm, in_code, on_data]
