"""Homework on lecture 5. Its answers are public: write your own sheet for work that counts."""

from collections.abc import Iterator

import numpy as np
import sympy as sp
from numpy.random import Generator

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.marking import Part, Problem, Written, table, tex

TITLE = "Homework 5: Regression"
INSTRUCTIONS = r"""
Allow about two hours. Work questions 1 to 3 by hand, with a calculator. As in the lecture, the residuals
are $r = Xw - y$, the loss is $E = \frac1N \sum_i r_i^2$, and a design matrix $X$ has a column of ones and
$d$ features.
"""


def smudged(rng: Generator) -> Problem:
    while True:
        x = np.sort(rng.choice(np.arange(1, 10), 5, replace=False))
        known = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], 3)
        lost = np.linalg.solve([np.ones(2), x[3:]], [-known.sum(), -known @ x[:3]])
        r, slope = np.r_[known, lost.round()], int(rng.integers(2, 5))
        spread, squares = x.var() * 5, r @ r
        r_squared = 1 - squares / (squares + slope**2 * spread)
        whole = np.allclose(lost, r[3:])
        if whole and r.all() and abs(r[3]) != abs(r[4]) and 0.6 < r_squared < 0.92:
            break
    error = np.sqrt(squares / 3 / spread)
    return Problem(
        "A smudged printout",
        rf"""
        A line $w_0 + w_1 x$ was fitted to five synthetic samples by least squares. Its slope is
        $w_1 = {slope}$. The targets are lost, and two of the residuals cannot be read.
        {table({"$i$": [1, 2, 3, 4, 5], "$x_i$": x, "$r_i$": [*known, "?", "?"]})}
        """,
        Part(
            "lost_residuals",
            2,
            "Recover $r_4$ and $r_5$.",
            Value(
                r[3:],
                {
                    "The known residuals change sign when they cross to the other side of the equations.": -r[
                        3:
                    ],
                    "Those are in the wrong order.": r[:2:-1],
                },
            ),
            rf"""
            The normal equations say that $\sum_i r_i = 0$ and $\sum_i r_i x_i = 0$. So $r_4 + r_5 = {-known.sum()}$
            and ${x[3]} r_4 + {x[4]} r_5 = {-known @ x[:3]}$.
            """,
        ),
        Part(
            "slope_error",
            1,
            "Find the standard error of the slope.",
            Value(
                error,
                {
                    "Two weights were fitted, so $s^2$ divides by $N - 2$, not $N$.": error
                    * 0.6**0.5,
                    "Two weights were fitted, so $s^2$ divides by $N - 2$, not $N - 1$.": error
                    * 0.75**0.5,
                    r"Use $\sum_i (x_i - \bar x)^2$, not $\sum_i x_i^2$.": np.sqrt(
                        squares / 3 / (x @ x)
                    ),
                },
            ),
            rf"$s^2 = {tex(squares)}/3$ and $\sum_i (x_i - \bar x)^2 = {tex(spread)}$. Divide, and take the root.",
        ),
        Part(
            "r_squared",
            1,
            r"Find $R^2$. Begin by writing $y_i - \bar y$ in terms of what you know.",
            Value(
                r_squared,
                {
                    "That is the share left unexplained, $1 - R^2$.": 1 - r_squared,
                    "You divided by the spread of the predictions. That of the targets includes the residuals.": 1
                    - squares / (slope**2 * spread),
                },
            ),
            rf"""
            $y_i - \bar y = w_1 (x_i - \bar x) - r_i$. On squaring and summing, the normal equations remove the cross
            term, so $\sum_i (y_i - \bar y)^2 = {slope**2} \times {tex(spread)} + {tex(squares)}$.
            """,
        ),
    )


def change_of_sign(rng: Generator) -> Problem:
    while True:
        a, b, c = (10 * int(n) for n in rng.choice(np.arange(2, 10), 3, replace=False))
        w = np.array([-rng.integers(2, 5), rng.integers(5, 10)])
        u, v = np.array([[a, c], [c, b]]) @ w
        sigma = int(rng.integers(2, 7))
        if 0.4 < c * c / (a * b) < 0.85 and u > a / 2 and u != -a * w[0] and b != sigma * a:
            break
    S = sp.Symbol("S", real=True)
    return Problem(
        "A weight that changes sign",
        rf"""
        A synthetic study of flats records the number of rooms $x_1$, the floor area $x_2$ and the rent $y$.
        All three are centred, so the intercept is 0 and can be left out. The sums over the flats are
        $$\sum x_1^2 = {a}, \quad \sum x_2^2 = {b}, \quad \sum x_1 x_2 = {c}, \quad \sum x_1 y = {u}, \quad \sum x_2 y = {v} .$$
        """,
        Part(
            "rooms_alone",
            1,
            "Find the least-squares weight of $x_1$ when it is the only feature.",
            Value(u / a, {"That is its weight beside the floor area.": w[0]}),
            rf"It is $\sum x_1 y / \sum x_1^2 = {u}/{a}$.",
        ),
        Part(
            "both_weights",
            1,
            "Find the least-squares weights $w_1$ and $w_2$ when both features are used.",
            Value(
                w,
                {
                    "Fitting each feature alone works only if they are uncorrelated.": [
                        u / a,
                        v / b,
                    ],
                    r"In the inverse of a $2 \times 2$ matrix, the entries off the diagonal change sign.": np.array(
                        [b * u + c * v, c * u + a * v]
                    )
                    / (a * b - c * c),
                },
            ),
            rf"Solve the normal equations ${a} w_1 + {c} w_2 = {u}$ and ${c} w_1 + {b} w_2 = {v}$.",
        ),
        Part(
            "weight_variance",
            1,
            rf"""
            Suppose that the noise is known to have the standard deviation $\sigma = {sigma}$. Another study has
            the same $\sum x_1^2$ and $\sum x_2^2$, but $\sum x_1 x_2 = S$. Find the *variance* of its $\hat w_1$,
            when both features are used, as a formula in $S$.
            """,
            Formula(
                sigma**2 * b / (a * b - S**2),
                {
                    r"That is the variance of $\hat w_2$. Inverting swaps the diagonal entries.": sigma
                    ** 2
                    * a
                    / (a * b - S**2),
                    r"Multiply $C_{11}$ by $\sigma^2$, not by $\sigma$.": sigma
                    * b
                    / (a * b - S**2),
                    r"Invert the whole of $X^\top X$ before you take its diagonal.": sp.Rational(
                        sigma**2, a
                    ),
                },
                ranges={"S": (-c, c)},
            ),
            r"It is $\sigma^2 C_{11}$, with $C = (X^\top X)^{-1}$. It grows without bound as the features' correlation nears $\pm 1$.",
        ),
        Part(
            "landlord",
            2,
            """
            A landlord says that one of your two weights for $x_1$ must be wrong, as their signs differ. Say what
            each of them compares, and account for the difference between them with a calculation.
            """,
            Written(
                rf"""
                Alone, the weight compares flats that differ by one room, and those with more rooms are also
                larger. Beside $x_2$, it compares flats *of the same area*, where more rooms mean smaller ones.
                Both are right. The slope of area against rooms is ${c}/{a}$, so
                ${w[0]} + {w[1]} \times {c}/{a} = {u / a:.3g}$: alone, the rooms take the credit for the area.
                """,
                "1 for the two comparisons, with area held fixed in the second. 1 for the calculation that links them.",
            ),
        ),
    )


def noise_floor(rng: Generator) -> Problem:
    while True:
        y = np.sort(rng.choice(np.arange(1, 20), 5, replace=False))
        rate, goal = int(rng.integers(1, 4)) / 10, int(rng.integers(2, 6)) / 100
        size = rate * y.var() / (1 - rate) / goal
        if y.sum() % 5 == 0 and 20 < size < 200 and 0.15 < size % 1 < 0.85:
            break
    mean, distance = int(y.sum()) // 5, int(rng.integers(3, 8))
    variance = sp.Rational(int(((y - mean) ** 2).sum()), 5)
    alpha, m = sp.symbols("alpha m", positive=True)
    drift, noise = (1 - 2 * alpha) ** 2 * distance**2, 4 * variance * alpha**2
    return Problem(
        "Why mini-batches never settle",
        rf"""
        We fit a constant, $h_w = w_0$, to the synthetic targets ${tex(y)}$ by mini-batch descent with the
        learning rate $\alpha$. Each batch holds $m$ independent draws from the five samples, with replacement,
        so $m$ may exceed 5. The *gap* is $E(w_0) - E^*$, which here equals $(w_0 - \bar y)^2$.
        """,
        Part(
            "gradient_noise",
            1,
            r"Find $\sigma_g^2 = \frac1N \sum_i (\nabla E_i - \nabla E)^2$. It is the same at every $w_0$.",
            Value(
                4 * y.var(),
                {
                    r"That is the variance of the targets. Each $\nabla E_i = 2r_i$ has a factor 2.": y.var(),
                    "The factor 2 is squared too.": 2 * y.var(),
                    "This mean divides by $N$, not $N - 1$.": 5 * y.var(),
                },
            ),
            rf"$\nabla E_i - \nabla E = 2(\bar y - y_i)$, where $\bar y = {mean}$, so $\sigma_g^2 = 4 \times {tex(y.var())}$.",
        ),
        Part(
            "expected_gap",
            1,
            rf"Find the expected gap after one update from $w_0 = {mean + distance}$, as a formula in $\alpha$ and $m$.",
            Formula(
                drift + noise / m,
                {
                    "That is the gap after a step of batch descent. The noise adds its variance.": drift,
                    "Averaging $m$ draws divides the variance by $m$.": drift + noise,
                    r"The variance falls as $1/m$. It is its root that falls as $1/\sqrt m$.": drift
                    + noise / sp.sqrt(m),
                },
            ),
            rf"""
            The new $w_0 - \bar y$ has the mean ${distance}(1 - 2\alpha)$ and the variance $\alpha^2 \sigma_g^2/m$.
            Its expected square is the square of the mean plus the variance.
            """,
        ),
        Part(
            "batch_size",
            1,
            rf"""
            After many updates, the expected gap settles at the value that a further update leaves unchanged.
            For $\alpha = {rate}$, find the least whole $m$ that makes this value at most {goal}.
            """,
            Value(
                int(np.ceil(size)),
                {
                    "Round up: that batch is just too small.": int(size),
                    "That bounds the noise of one update. Some of the earlier noise remains too.": np.ceil(
                        4 * rate**2 * y.var() / goal
                    ),
                },
            ),
            rf"""
            The settled gap $G$ obeys $G = (1 - 2\alpha)^2 G + \alpha^2 \sigma_g^2/m$, so
            $G = \alpha \sigma_g^2 / (4m(1 - \alpha))$. We need $m \ge {size:.2f}$.
            """,
        ),
    )


def designs(rng: Generator) -> Iterator[tuple[Matrix, Matrix]]:
    for N, d, rows in [(4, 1, 3), (6, 2, 3), (10, 3, 1)]:
        X = np.column_stack([np.ones(N + rows), rng.normal(1, 2, (N + rows, d)).round(2)])
        yield X[:N], X[N:]


def forecasts(rng: Generator) -> Iterator[tuple[Matrix, Vector, Matrix, float]]:
    for (X, new), t in zip(designs(rng), [4.303, 3.182, 2.447]):
        yield X, rng.normal(5, 3, len(X)).round(1), new, t


def remoteness(X: Matrix, new: Matrix) -> Vector:
    return np.sum(new * np.linalg.solve(X.T @ X, new.T).T, axis=1)


def quotes(X: Matrix, y: Vector, new: Matrix, t: float) -> Vector:
    w = np.linalg.lstsq(X, y, rcond=None)[0]
    r = X @ w - y
    s = np.sqrt(r @ r / (len(X) - len(w)))
    return new @ w + t * s * np.sqrt(1 + remoteness(X, new))


def in_code(rng: Generator) -> Problem:
    X, new = np.array([[1.0, -1], [1, 0], [1, 1]]), np.array([[1.0, 0], [1, 4]])
    return Problem(
        "Quoting for a job",
        r"""
        A builder predicts the cost of a job by least squares, and quotes the top of its prediction
        interval. `X` is the design matrix of past jobs, with independent columns and more rows than
        columns, and `y` holds their costs. Each row of `new` is the $\tilde x^\top$ of a new job. Both
        matrices have their column of ones already. Use numpy alone.
        """,
        Part(
            "remoteness",
            2,
            r"Return a vector with $v = \tilde x^\top (X^\top X)^{-1} \tilde x$ for each new job.",
            Function(
                remoteness,
                designs,
                {
                    "That matrix pairs every new job with every other. You need only its diagonal.": lambda X, new: (
                        new @ np.linalg.solve(X.T @ X, new.T)
                    ),
                    "`** -1` and `1 /` invert each entry, and not the matrix.": lambda X, new: (
                        np.diag(new @ (1 / (X.T @ X)) @ new.T)
                    ),
                    "Those are the leverages of the past jobs. Use the rows of `new`.": lambda X, new: (
                        remoteness(X, X)
                    ),
                },
            ),
            example=(X, new),
        ),
        Part(
            "quotes",
            2,
            """
            Return a vector with the upper end of the prediction interval for each new job. The right value
            `t` of Student's distribution is given to you.
            """,
            Function(
                quotes,
                forecasts,
                {
                    r"That bounds the *mean* cost. One job has noise of its own, so use $\sqrt{1 + v}$.": lambda X, y, new, t: (
                        quotes(X, y, new, t * np.sqrt(1 - 1 / (1 + remoteness(X, new))))
                    ),
                    "$s^2$ divides by the degrees of freedom, not by $N$.": lambda X, y, new, t: (
                        quotes(X, y, new, t * np.sqrt(1 - X.shape[1] / len(X)))
                    ),
                    "`X.shape[1]` is $d + 1$ already, so you took away one degree of freedom too many.": lambda X, y, new, t: (
                        quotes(X, y, new, t / np.sqrt(1 - 1 / (len(X) - X.shape[1])))
                    ),
                },
                forbid=["coursekit", "sklearn", "statsmodels"],
            ),
            r"It is $\hat y + t\,s \sqrt{1 + v}$, with $s^2 = \sum_i r_i^2/(N - d - 1)$.",
            example=(X, np.array([1.0, 3, 2]), new, 12.706),
        ),
    )


# Each candidate for a third feature, as the powers of x_1 and x_2 in it.
EXTRAS = {"x1 squared": (2, 0), "x2 squared": (0, 2), "product": (1, 1)}


def _design(features: Matrix, extra: str | None = None) -> Matrix:
    third = [np.prod(features ** EXTRAS[extra], axis=1)] if extra else []
    return np.column_stack([np.ones(len(features)), features, *third])


def _fit(features: Matrix, y: Vector, extra: str | None = None) -> tuple[Vector, float, float]:
    """Return the weights fitted to the first 60 rows, and the RMSE on those and on the rest."""
    X = _design(features, extra)
    w = np.linalg.lstsq(X[:60], y[:60], rcond=None)[0].astype(float)
    squares = (X @ w - y) ** 2
    return w, np.sqrt(squares[:60].mean()), np.sqrt(squares[60:].mean())


def on_data(rng: Generator) -> Problem:
    best = str(rng.choice(list(EXTRAS)))
    while True:
        features = rng.uniform(0, 8, (90, 2)).round(1)
        truth = rng.uniform([20, 2, 2, 0.4], [30, 4, 4, 0.8])
        y = (_design(features, best) @ truth + rng.normal(0, 1.2, 90)).round(1)
        _, trained, held = _fit(features, y)
        errors = {name: _fit(features, y, name)[2] for name in EXTRAS}
        pooled = _design(features) @ np.linalg.lstsq(_design(features), y, rcond=None)[0] - y
        leaked = np.sqrt(np.mean(pooled[60:] ** 2))
        apart = np.diff(np.log(np.sort([held, trained, leaked]))).min() > 0.03
        if apart and 1.5 * errors[best] < sorted(errors.values())[1]:
            break
    w, corner = _fit(features, y, best)[0], rng.integers(2, 7, 2)
    before, after = _design(np.array([corner, corner + 1]), best) @ w
    figures = (
        "The held-out RMSE is {:.3g} with $x_1^2$, {:.3g} with $x_2^2$ and {:.3g} with $x_1 x_2$."
    )
    return Problem(
        "The missing feature",
        r"""
        In a synthetic field trial, each row of `plots_train` holds the fertiliser $x_1$ and the water $x_2$
        given to one of 60 plots, and `yield_train` holds their harvests. Another 30 plots, `plots_test` and
        `yield_test`, are held out. Fit every model by least squares, with an intercept, to the 60 plots
        alone. You may use `ck.LinearRegression`.
        """,
        Part(
            "plain_rmse",
            1,
            "Find the held-out RMSE of the model with the features $x_1$ and $x_2$.",
            Value(
                held,
                {
                    "That is the RMSE on the training plots.": trained,
                    "That is the mean squared error. Take its root.": held**2,
                    "You fitted to all 90 plots, so none was held out.": leaked,
                },
            ),
        ),
        Part(
            "third_feature",
            1,
            "Keep both, and add one more: $x_1^2$, $x_2^2$ or the product $x_1 x_2$. Which gives the lowest held-out RMSE?",
            Choice(best, dict.fromkeys(EXTRAS, figures.format(*errors.values()))),
        ),
        Part(
            "extra_harvest",
            2,
            rf"""
            A farmer uses $x = {tex(corner)}^\top$. By that best model, how much does the predicted harvest rise
            if she uses one more unit of *both* fertiliser and water?
            """,
            Value(
                after - before,
                {
                    "The third feature changes too, when $x_1$ and $x_2$ do.": w[1] + w[2],
                    "The third feature rises by more than 1. Compute it at both points.": w[
                        1:
                    ].sum(),
                    "That is the new harvest. Subtract the old one.": after,
                },
            ),
            rf"The weights are ${tex(w.round(3))}$, and the prediction rises from {before:.2f} to {after:.2f}.",
        ),
        given={
            "plots_train": features[:60],
            "yield_train": y[:60],
            "plots_test": features[60:],
            "yield_test": y[60:],
        },
    )


QUESTIONS = [smudged, change_of_sign, noise_floor, in_code, on_data]
