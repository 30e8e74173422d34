"""Homework on lecture 7. Its answers are public: write your own sheet for work that counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.marking import Part, Problem, Written, tex

TITLE = "Homework 7: Regularisation and model selection"
INSTRUCTIONS = r"""
Allow about two hours. As in the lecture, $E$ is the mean squared error. Ridge adds
$\lambda \sum_{j \ge 1} w_j^2$ to it and the lasso $\lambda \sum_{j \ge 1} \lvert w_j \rvert$, so the
intercept goes free. All the data are synthetic.
"""


def two_features(rng: Generator) -> Problem:
    while True:
        rho, lam = int(rng.choice([2, 4, 6])) / 10, int(rng.integers(2, 5))
        C = rng.choice(np.arange(4, 13), 2, replace=False)
        high, low = int(C.max()), int(C.min())
        second = 2 * (low - rho * high) / (1 - rho)
        # Both features are well inside the model at λ, and the correlation clearly delays the second.
        if lam + 2 < second < 1.8 * low:
            break
    S, j = np.array([[1, rho], [rho, 1]]), int(C.argmax()) + 1
    return Problem(
        "Two features that overlap",
        rf"""
        Work by hand. Two standardised features have correlation {rho}, and their covariances with the
        target are {C[0]} and {C[1]}. With the best intercept put in, the mean squared error is
        $$E = w_1^2 + w_2^2 + {tex(2 * rho)}\, w_1 w_2 - {2 * C[0]}\, w_1 - {2 * C[1]}\, w_2 + \text{{constant}} .$$
        """,
        Part(
            "ridge_slopes",
            1,
            rf"Find the ridge slopes $(w_1, w_2)$ for $\lambda = {lam}$.",
            Value(
                np.linalg.solve(S + lam * np.eye(2), C),
                {
                    "The formula for one feature ignores the correlation. Solve for both slopes together.": C
                    / (1 + lam),
                    "The derivative of $\\lambda w_j^2$ is $2\\lambda w_j$.": np.linalg.solve(
                        S + lam / 2 * np.eye(2), C
                    ),
                },
            ),
            rf"Halving the gradient gives ${1 + lam} w_1 + {rho} w_2 = {C[0]}$ and ${rho} w_1 + {1 + lam} w_2 = {C[1]}$.",
        ),
        Part(
            "entry_points",
            2,
            r"""
            Now use the lasso, and let $\lambda$ fall from a very large value. Find the $\lambda$ at which one
            slope first leaves 0, and the $\lambda$ at which the other follows. Give the larger first.
            """,
            Value(
                [2 * high, second],
                {
                    "Once one slope has moved, it changes the derivative in the other.": [
                        2 * high,
                        2 * low,
                    ],
                    "A slope leaves 0 when $\\lvert g_j \\rvert = \\lambda$, and $g_j$ has a factor 2.": [
                        high,
                        second / 2,
                    ],
                },
            ),
            rf"""
            At $w = 0$ the larger derivative in size is $g_{j} = -{2 * high}$, so $w_{j}$ enters at $\lambda = {2 * high}$.
            Then $g_{j} = -\lambda$ gives $w_{j} = {high} - \lambda/2$, and so
            $g_{3 - j} = {tex(2 * rho)}({high} - \lambda/2) - {2 * low}$. The other slope enters when this reaches $-\lambda$.
            """,
        ),
        Part(
            "lasso_slopes",
            1,
            rf"Find the lasso slopes $(w_1, w_2)$ for $\lambda = {lam}$.",
            Value(
                np.linalg.solve(S, C - lam / 2),
                {
                    "A soft threshold for each feature alone ignores the correlation.": C - lam / 2,
                    "When you halve the equations, halve $\\lambda$ too.": np.linalg.solve(
                        S, C - lam
                    ),
                },
            ),
            rf"""
            Both slopes are positive by now, so $g_1 = g_2 = -\lambda$. That is,
            $w_1 + {rho} w_2 = {tex(C[0] - lam / 2)}$ and ${rho} w_1 + w_2 = {tex(C[1] - lam / 2)}$.
            """,
        ),
    )


def biased_slope(rng: Generator) -> Problem:
    N, V = int(rng.choice([6, 8, 10])), int(rng.integers(2, 6))
    slope, noise, at = (
        int(rng.integers(2, 4)),
        int(rng.choice([18, 24, 30, 36])),
        int(rng.integers(2, 4)),
    )
    lam = sp.Symbol("lam", positive=True)
    bias, variance = -slope * lam / (V + lam), sp.Rational(noise * V, N) / (V + lam) ** 2
    from_slope = at**2 * float((bias**2 + variance).subs(lam, 1))
    return Problem(
        "The price of a steadier slope",
        rf"""
        A training set has $N = {N}$ fixed inputs $x_i$, with mean 0 and $V = \frac1N \sum_i x_i^2 = {V}$. Its targets are
        $y_i = 1 + {slope} x_i + \varepsilon_i$, where the $\varepsilon_i$ are independent, with mean 0 and variance
        $\sigma^2 = {noise}$. Ridge gives $w_0 = \bar y$ and $w_1 = C/(V + \lambda)$, with $C = \frac1N \sum_i x_i y_i$.
        Averages are over the noise. In a formula, write `lam` for $\lambda$.
        """,
        Part(
            "slope_bias",
            1,
            rf"Find the bias of the slope, $\mathbb{{E}} w_1 - {slope}$, in terms of $\lambda$.",
            Formula(bias, {"That is the mean of $w_1$. Subtract the true slope.": bias + slope}),
            rf"$C = {slope} V + \frac1N \sum_i x_i \varepsilon_i$ has mean {slope * V}, so $\mathbb{{E}} w_1 = {slope * V}/({V} + \lambda)$.",
        ),
        Part(
            "slope_variance",
            1,
            r"Find the variance of $w_1$, in terms of $\lambda$.",
            Formula(
                variance,
                {
                    "Dividing by a constant divides the variance by its square.": variance
                    * (V + lam),
                    "Each $\\varepsilon_i$ is multiplied by $x_i$, so its variance is multiplied by $x_i^2$.": variance
                    / V,
                    "$C$ is a mean, so its variance has a factor $1/N^2$ before the sum.": variance
                    * N,
                },
            ),
            r"$\operatorname{Var} C = \sigma^2 \sum_i x_i^2 / N^2 = \sigma^2 V/N$. Divide by $(V + \lambda)^2$.",
        ),
        Part(
            "best_strength",
            1,
            rf"Which $\lambda$ minimises $\mathbb{{E}}[(w_1 - {slope})^2]$?",
            Value(
                noise / (N * slope**2),
                {
                    "No bias does not mean the least error: the variance counts too.": 0,
                    "The bias enters squared, and so does the true slope.": noise / (N * slope),
                },
            ),
            rf"""
            Squared bias plus variance is $({slope**2}\lambda^2 + \sigma^2 V/N)/(V + \lambda)^2$. Its derivative has the sign of
            ${slope**2}\lambda - \sigma^2/N$. This is the MAP strength for a prior as wide as the true slope, $\tau = {slope}$.
            """,
        ),
        Part(
            "prediction_error",
            1,
            rf"""
            With $\lambda = 1$, find the expected squared error in predicting a new target, with its own noise, at
            $x = {at}$. You may use that $w_0$ and $w_1$ are uncorrelated.
            """,
            Value(
                from_slope + noise / N + noise,
                {
                    "The intercept varies from one training set to the next too.": from_slope
                    + noise,
                    "The new target has noise of its own.": from_slope + noise / N,
                },
            ),
            rf"""
            The slope adds $x^2$ times its squared bias and variance, or {from_slope:.4g}. The intercept has no bias,
            and adds its variance $\sigma^2/N = {noise / N:.4g}$. The new noise adds {noise}.
            """,
        ),
    )


def lucky_winner(rng: Generator) -> Problem:
    while True:
        n, p, M = (
            int(rng.integers(11, 17)),
            int(rng.choice([30, 35, 40])) / 100,
            int(rng.choice([20, 30, 40, 50, 60])),
        )
        none, one = (1 - p) ** n, n * p * (1 - p) ** (n - 1)
        q = none + one
        if 0.5 < 1 - (1 - q) ** M < 0.9:
            break
    return Problem(
        "The luck of the winner",
        f"""
        Work by hand, with a calculator. A search compares {M} classifiers on a validation set of only {n} samples.
        In truth they are equally good: each gets any sample wrong with probability {p}, independently of
        the other samples and of the other classifiers.
        """,
        Part(
            "one_candidate",
            1,
            "Find the probability that a given classifier makes at most one mistake on the validation set.",
            Value(
                q,
                {
                    "At most one includes none.": one,
                    "The one mistake can fall on any of the samples.": none + one / n,
                },
            ),
            rf"Add the chances of no mistake and of one: ${tex(1 - p)}^{{{n}}} + {n} \times {p} \times {tex(1 - p)}^{{{n - 1}}}$.",
        ),
        Part(
            "the_winner",
            1,
            "The search keeps a classifier with the fewest mistakes. Find the probability that it has made at most one.",
            Value(
                1 - (1 - q) ** M,
                {
                    "Several classifiers can be lucky at once, so their probabilities do not add.": M
                    * q,
                    "That is the probability that none of them does so well.": (1 - q) ** M,
                },
            ),
            f"The winner makes two or more only if all of them do, so the answer is $1 - (1 - {q:.5f})^{{{M}}}$.",
        ),
        Part(
            "what_to_report",
            2,
            f"""
            The winner makes one mistake, and a report claims an error rate of 1 in {n}. What rate do you expect on
            new samples, and why is the claim wrong although no weight was fitted to the validation set? Say how to get
            an honest figure when the true rates are unknown.
            """,
            Written(
                f"""
                The rate on new samples is still {p}. The winner was picked for its luck on these {n} samples, and the
                luck does not carry over: choosing is a kind of fitting. Measure the chosen model once, on a test set that
                had no part in the choice, or run the whole search inside each fold of a nested cross-validation.
                """,
                f"1 for {p}, with selection as the cause. 1 for an untouched test set, or nested cross-validation.",
            ),
        ),
    )


def anchored_problems(rng: Generator) -> Iterator[tuple[Matrix, Vector, Vector, float]]:
    for N, d in [(5, 2), (6, 4), (8, 3)]:
        X = np.column_stack([np.ones(N), rng.integers(-3, 6, (N, d - 1))])
        yield (
            X,
            rng.normal(4, 3, N).round(1),
            rng.uniform(1, 3, d).round(1),
            int(rng.integers(3, 9)) / 10,
        )


def anchored_ridge(X: Matrix, y: Vector, v: Vector, lam: float) -> Vector:
    penalty = len(y) * lam * np.diag([0] + [1] * (len(v) - 1))
    return np.linalg.solve(X.T @ X + penalty, X.T @ y + penalty @ v)


def forecast_problems(rng: Generator) -> Iterator[tuple[Any, ...]]:
    for first, problem in zip([2, 3, 5], anchored_problems(rng)):
        yield *problem, first


def forecast_error(X: Matrix, y: Vector, v: Vector, lam: float, first: int) -> float:
    misses = [X[i] @ anchored_ridge(X[:i], y[:i], v, lam) - y[i] for i in range(first, len(y))]
    return float(np.mean(np.square(misses)))


def _forecast_from(rows: Any) -> Any:
    """Return a faulty `forecast_error`, which predicts row i from a fit to `rows(i)`."""

    def error(X: Matrix, y: Vector, v: Vector, lam: float, first: int) -> float:
        fits = {i: anchored_ridge(X[rows(i)], y[rows(i)], v, lam) for i in range(first, len(y))}
        return float(np.mean([(X[i] @ w - y[i]) ** 2 for i, w in fits.items()]))

    return error


def in_code(rng: Generator) -> Problem:
    example = (
        np.array([[1.0, 0], [1, 2], [1, 1], [1, 3]]),
        np.array([1.0, 5, 2, 8]),
        np.array([4.0, 1]),
        1.0,
    )
    return Problem(
        "Last year's model as a prior",
        r"""
        A shop has last year's weights $v$, and only a few weeks of new data. So it shrinks the slopes towards
        last year's, and not towards 0:
        $$E_\lambda(w) = \frac1N \|Xw - y\|^2 + \lambda \sum_{j \ge 1} (w_j - v_j)^2, \qquad \lambda > 0 .$$
        The first column of `X` is ones, and `v` has its intercept first. Use numpy alone.
        """,
        Part(
            "anchored_ridge",
            2,
            r"Set the gradient to zero, and return the $w$ that minimises $E_\lambda$.",
            Function(
                anchored_ridge,
                anchored_problems,
                {
                    "That is plain ridge. The weights $v$ belong on the right-hand side of the equations.": lambda X, y, v, lam: (
                        anchored_ridge(X, y, 0 * v, lam)
                    ),
                    "The loss is a mean, so $\\lambda$ comes with a factor $N$.": lambda X, y, v, lam: (
                        anchored_ridge(X, y, v, lam / len(y))
                    ),
                    "The intercept is not penalised.": lambda X, y, v, lam: np.linalg.solve(
                        X.T @ X + len(y) * lam * np.eye(len(v)), X.T @ y + len(y) * lam * v
                    ),
                },
                forbid=["coursekit", "sklearn"],
            ),
            r"Let $D$ be the identity with its first entry set to 0. Then $\frac2N X^\top (Xw - y) + 2\lambda D(w - v) = 0$ gives $(X^\top X + N\lambda D)\, w = X^\top y + N\lambda D v$.",
            example,
        ),
        Part(
            "forecast_error",
            2,
            r"""
            The rows are in time order, and numbered from 0. Predict each row, from row `first` to the last,
            by a fit to all the rows before it; in each fit, $N$ is the number of those rows. Return the validation
            mean squared error of these predictions.
            """,
            Function(
                forecast_error,
                forecast_problems,
                {
                    "A row must not be in the fit that predicts it.": _forecast_from(
                        lambda i: slice(i + 1)
                    ),
                    "You fit to all the rows, and so let the model see the future.": _forecast_from(
                        lambda i: slice(None)
                    ),
                    "Your first prediction comes one row too late.": lambda X, y, v, lam, first: (
                        forecast_error(X, y, v, lam, first + 1)
                    ),
                },
                noun="error",
            ),
            "Refit for each row. The penalty has no place in a validation error.",
            (*example, 2),
        ),
    )


LAMS = np.array([0.01, 0.1, 0.3, 1, 3, 10])


def _fold_errors(features: Matrix, y: Vector, fold: Any, lams: Vector) -> Matrix:
    """Return the validation errors of ridge, with a row for each λ and a column for each fold."""
    X = np.column_stack([np.ones(len(y)), features])
    penalties = lams[:, None, None] * np.diag([0] + [1] * features.shape[1])
    columns = []
    for k in range(5):
        A, b = X[fold != k], y[fold != k]
        path = np.linalg.inv(A.T @ A + len(b) * penalties) @ (A.T @ b)
        columns.append(np.mean((path @ X[fold == k].T - y[fold == k]) ** 2, axis=1))
    return np.transpose(columns)


def on_data(rng: Generator) -> Problem:
    fold, choice = np.arange(30) % 5, int(rng.integers(2, 5))
    while True:
        features = rng.normal(size=(30, 8)).round(1)
        # Noisier targets call for a stronger penalty.
        y = (10 + features @ rng.normal(size=8) + rng.normal(0, 0.9 * choice, 30)).round(1)
        errors = _fold_errors(features, y, fold, LAMS)
        means = errors.mean(axis=1)
        best = int(means.argmin())
        limit = means[best] + errors[best].std(ddof=1) / np.sqrt(5)
        gaps = errors[0] - errors[best]
        se, unpaired = (
            gaps.std(ddof=1) / np.sqrt(5),
            np.sqrt(errors[[0, best]].var(axis=1, ddof=1).sum() / 5),
        )
        whole_N = _fold_errors(features, y, fold, LAMS * 30 / 24).mean(axis=1)
        # The winner is inside the grid, the rule moves on from it, and nothing is a close call.
        if (
            0 < best < choice == np.flatnonzero(means < limit).max()
            and np.sort(means)[1] > 1.015 * means[best]
            and np.abs(means / limit - 1).min() > 0.02
            and np.abs(whole_N / means - 1).max() > 0.02
            and unpaired > 1.05 * se
        ):
            break
    names = [f"{lam:g}" for lam in LAMS]
    rule = rf"The least mean is {means[best]:.4g}, at $\lambda = {names[best]}$. One standard error more is {limit:.4g}. The largest $\lambda$ below that is {names[choice]}."
    return Problem(
        "How strong a penalty?",
        rf"""
        `features` holds 8 synthetic measurements of each of 30 samples, and `y` their targets. Row `i` lies in
        fold `fold[i]`, from 0 to 4. The features share one scale, so do not standardise them. Compare ridge fits,
        each with an intercept, for $\lambda = {", ".join(names)}$. You may use `ck.Ridge`. Every
        standard deviation over the five folds has the divisor 4 (`ddof=1`).
        """,
        Part(
            "validation_errors",
            2,
            r"For each $\lambda$, in that order, find the mean of the five validation mean squared errors.",
            Value(
                means,
                {
                    "You penalise the summed error. Our $\\lambda$ goes with the mean: scikit-learn's `alpha` is $N\\lambda$.": _fold_errors(
                        features, y, fold, LAMS / 24
                    ).mean(axis=1),
                    "In each run, $N$ is the number of training rows, not of all the rows.": whole_N,
                },
            ),
            "For each fold, fit to the other 24 rows, and measure the plain squared error on its own 6.",
        ),
        Part(
            "paired_difference",
            1,
            r"""
            Fold by fold, subtract the error of the $\lambda$ with the least mean from the error of $\lambda = 0.01$.
            Give the mean of these differences, and then its standard error.
            """,
            Value(
                [gaps.mean(), se],
                {
                    "Divide the standard deviation by $\\sqrt5$ to get the standard error.": [
                        gaps.mean(),
                        gaps.std(ddof=1),
                    ],
                    "Subtract fold by fold first, so that a fold's difficulty cancels.": [
                        gaps.mean(),
                        unpaired,
                    ],
                    "Use the divisor 4: `ddof=1`.": [gaps.mean(), gaps.std() / np.sqrt(5)],
                },
            ),
            rf"The winner is $\lambda = {names[best]}$, and the differences are ${tex(gaps.round(3))}$.",
        ),
        Part(
            "chosen_strength",
            1,
            r"Which $\lambda$ does the one-standard-error rule choose?",
            Choice(names[choice], dict.fromkeys(names, rule)),
        ),
        given={"features": features, "y": y, "fold": fold},
    )


QUESTIONS = [two_features, biased_slope, lucky_winner, in_code, on_data]
