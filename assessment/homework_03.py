"""Homework on lecture 3. Its answers are public: write your own sheet for work that counts."""

from collections.abc import Iterator

import numpy as np
import sympy as sp
from numpy.random import Generator

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.marking import Part, Problem, Written, table, tex
from coursekit.pnorm_fit import fit_p_norm

TITLE = "Homework 3: Loss functions"
INSTRUCTIONS = r"""
Allow about two hours. Work questions 1 to 3 by hand. As in the lecture, the residual is
$r_i = h_w(x_i) - y_i$, the summed loss is $S_p = \sum_i |r_i|^p$, and the lasso minimises
$E + \lambda \sum_{j \ge 1} |w_j|$.
"""


def through_the_origin(rng: Generator) -> Problem:
    while True:
        x = np.sort(rng.choice(np.arange(1, 10), 5, replace=False))
        ratios = rng.choice(np.arange(2, 12), 5, replace=False)
        y = x * ratios
        k = int(np.argmin([abs(w * x - y).sum() for w in ratios]))
        best, squares = int(ratios[k]), x @ y / (x @ x)
        others = int(np.sign(best - ratios) @ x)
        rivals = [best, squares, np.median(ratios), ratios.mean(), y.sum() / x.sum()]
        # One minimiser, at a kink whose subgradient is not 0 or ±1, and no short cut finds it.
        if 1 < abs(others) < x[k] and np.diff(np.sort(rivals)).min() > 0.15:
            break
    return Problem(
        "A line through the origin",
        rf"""
        Five synthetic jobs took $x_i$ hours and used $y_i$ litres of fuel. A job of no hours uses no fuel,
        so the model is $h_w(x) = wx$, with one weight and no intercept.
        {table({"$i$": [1, 2, 3, 4, 5], "$x_i$": x, "$y_i$": y})}
        """,
        Part(
            "squares_slope",
            1,
            "Find the $w$ that minimises $S_2$.",
            Value(
                squares,
                {
                    "That is the mean of the ratios $y_i/x_i$. Long jobs count for more.": ratios.mean(),
                    r"You solved $\sum_i r_i = 0$. The chain rule multiplies each $r_i$ by $x_i$.": y.sum()
                    / x.sum(),
                },
            ),
            rf"$\sum_i r_i x_i = 0$ gives $w = \sum_i x_i y_i / \sum_i x_i^2 = {x @ y}/{x @ x}$.",
        ),
        Part(
            "absolute_slope",
            2,
            "Find the $w$ that minimises $S_1$. It may help to ask where the graph of $S_1(w)$ has its kinks.",
            Value(
                best,
                {
                    "That is the plain median of the ratios $y_i/x_i$. Sample $i$ pulls with the strength $x_i$.": np.median(
                        ratios
                    )
                },
            ),
            rf"""
            $S_1 = \sum_i x_i \lvert w - y_i/x_i \rvert$ has kinks at the ratios ${tex(np.sort(ratios))}$. Its slope
            starts at $-{x.sum()}$, and rises by $2x_i$ at each. At $w = {best}$ it passes from ${others - x[k]}$
            to ${others + x[k]}$.
            """,
        ),
        Part(
            "balancing_influence",
            1,
            r"""
            That line passes through one sample, whose influence $\psi$ may be any subgradient of
            $\lvert r \rvert$ at 0. Which value makes $\sum_i \psi(r_i)\, x_i = 0$?
            """,
            Value(
                -others / x[k],
                {
                    "The sign is wrong. A sample below the line has $r_i > 0$, and the influence $+1$.": others
                    / x[k],
                    r"That is $\psi x_i$. Divide by the sample's $x_i$.": -others,
                    "0 is one subgradient, but it leaves the other four unbalanced.": 0,
                },
            ),
            rf"The other four give $\sum_i \operatorname{{sign}}(r_i)\, x_i = {others}$, and sample {k + 1} has $x = {x[k]}$.",
        ),
    )


def bakery(rng: Generator) -> Problem:
    while True:
        waste, short = (int(n) for n in rng.choice(np.arange(2, 10), 2, replace=False))
        k, remainder = divmod(9 * short, waste + short)  # k days lie below the best order
        demand = rng.choice(np.arange(30, 90), 9, replace=False)
        ranked = np.sort(demand)
        # One minimiser, which is neither the median nor an extreme, and no rival is near the mean.
        if remainder and k in (2, 3, 5, 6) and abs(ranked - demand.mean()).min() > 1:
            break
    limits = np.array([k / (9 - k), (k + 1) / (8 - k)])
    return Problem(
        "When the two signs cost differently",
        rf"""
        A baker makes the same number $w_0$ of loaves every day. Each loaf left over costs her {waste} coins,
        and each that she is short costs her {short}. So a day with the demand $y_i$ and the residual
        $r_i = w_0 - y_i$ has the loss
        $$\ell(r_i) = \begin{{cases}} a\,r_i & \text{{if }} r_i \ge 0 \\ -b\,r_i & \text{{if }} r_i < 0, \end{{cases}} \qquad a = {waste}, \quad b = {short} .$$
        Here is the synthetic demand on nine days.
        {table({"day": range(1, 10), "$y_i$": demand})}
        """,
        Part(
            "loaves",
            2,
            "Which $w_0$ minimises the summed loss?",
            Value(
                int(ranked[k]),
                {
                    "The median is best only when the two signs cost the same.": ranked[4],
                    "You swapped the costs: $r_i > 0$ means that loaves are left over.": ranked[
                        8 - k
                    ],
                    "The mean is best for squared residuals. This loss has straight sides.": demand.mean(),
                },
            ),
            rf"""
            With $n$ demands below $w_0$, the slope is ${waste}n - {short}(9 - n)$. That is ${-remainder}$ for $n = {k}$
            and ${waste + short - remainder}$ for $n = {k + 1}$, so take demand number {k + 1} in rising order.
            """,
        ),
        Part(
            "shortage_costs",
            1,
            rf"""
            She is unsure of $b$. With $a = {waste}$ fixed, find the range of real $b$ for which your $w_0$ is
            still a minimiser, as `[low, high]`.
            """,
            Value(
                waste * limits,
                {"That is the range of $b/a$. Multiply by $a$.": limits},
            ),
            rf"""
            0 must be a subgradient: the slope on the left, ${waste * k} - {9 - k}b$, is at most 0, and that on
            the right, ${waste * (k + 1)} - {8 - k}b$, is at least 0.
            """,
        ),
    )


def joining(rng: Generator) -> Problem:
    while True:
        b = rng.choice(np.arange(2, 15), 3, replace=False) * rng.choice([-1, 1], 3)
        upper = np.triu(rng.integers(2, 8, (3, 3)) * rng.choice([-0.2, 0.2], (3, 3)), 1)
        H = 2 * np.eye(3) + upper + upper.T
        weakest, middle, first = np.argsort(abs(b))
        top, sign = int(abs(b[first])), int(np.sign(b[first]))
        # While one weight is in use, the gradient is start + rate × λ.
        rate = sign * H[first] / 2
        start = b - top * rate
        entry = abs(start) / (1 - np.sign(start) * rate)
        # The feature that looks weakest at w = 0 comes second, clear of every other event.
        if (
            np.linalg.eigvalsh(H)[0] > 0.3
            and 1 < entry[middle] < entry[weakest] - 1 < top - 2
            and abs(entry[[weakest, middle], None] - abs(b)).min() > 0.5
            and top != 2 * abs(b[weakest])
        ):
            break
    lam = sp.Symbol("lam", positive=True)
    weight = sign * (lam - top) / 2
    options = {
        str(
            j + 1
        ): rf"$\lvert g_{j + 1} \rvert$ meets $\lambda$ at {entry[j]:.3g}, and $\lvert g_{other + 1} \rvert$ at {entry[other]:.3g}. The larger comes first."
        for j, other in [(weakest, middle), (middle, weakest)]
    }
    options[str(first + 1)] = "That feature is already in the model."
    gradients = [
        rf"$g_{j + 1} = {tex(start[j])} {rate[j]:+.1f}\,\lambda$" for j in (weakest, middle)
    ]
    return Problem(
        "Which feature comes next?",
        rf"""
        Three correlated features are standardised and the targets are centred, so we need no intercept.
        The mean squared error is $E(w) = E(0) + b^\top w + \tfrac12 w^\top H w$, with
        $$b = {tex(b)}^\top, \qquad H = {tex(H)} .$$
        We start the lasso at a very large $\lambda$, where $w = 0$, and lower $\lambda$ gradually.
        """,
        Part(
            "first_strength",
            1,
            r"Find the smallest $\lambda$ at which $w = 0$ is still the minimiser.",
            Value(
                top,
                {
                    r"A zero weight needs $\lvert g_j \rvert \le \lambda$, with no factor 2.": top
                    / 2,
                    r"Every $\lvert g_j \rvert$ must be at most $\lambda$, so the largest decides.": abs(
                        b[weakest]
                    ),
                },
            ),
            r"At $w = 0$ the gradient is $g = b$, and the KKT conditions ask for every $\lvert g_j \rvert \le \lambda$.",
        ),
        Part(
            "first_weight",
            1,
            r"Just below that value, one weight is not zero. Find it as a formula in $\lambda$, written `lam`.",
            Formula(
                weight,
                {
                    "A weight moves against its gradient, so its sign is opposite to that of $b_j$.": -weight,
                    "The penalty must pull the weight towards zero, not away from it.": -sign
                    * (lam + top)
                    / 2,
                    "Divide by the curvature $H_{jj} = 2$.": 2 * weight,
                },
            ),
            rf"""
            It is $w_{first + 1}$, whose sign is opposite to that of $b_{first + 1}$. Solve
            ${b[first]} + 2w_{first + 1} = -\lambda \operatorname{{sign}}(w_{first + 1})$.
            """,
        ),
        Part(
            "second_feature",
            1,
            "Which feature, counted from 1, is the second to get a weight that is not zero?",
            Choice(str(weakest + 1), dict(sorted(options.items()))),
        ),
        Part(
            "second_strength",
            1,
            r"At which $\lambda$ does that happen?",
            Value(
                entry[weakest],
                {
                    "The gradient is $b + Hw$, so it changes as the first weight grows.": abs(
                        b[middle]
                    ),
                    "That is where the other feature would come in. One comes sooner.": entry[
                        middle
                    ],
                },
            ),
            rf"""
            Put the first weight into $g = b + Hw$. Then {" and ".join(sorted(gradients))}. Find the largest
            $\lambda$ at which one of them equals $\pm\lambda$.
            """,
        ),
    )


def tolerant_problems(rng: Generator) -> Iterator[tuple[Matrix, Vector, Vector, float]]:
    for N, d in [(3, 2), (4, 4), (9, 3)]:
        X = np.column_stack([np.ones(N), rng.integers(-4, 5, (N, d - 1))])
        w, tau = rng.normal(size=d).round(1), int(rng.integers(5, 10)) / 10
        # Residuals inside the band, and beyond it on both sides.
        r = np.resize([0.1, 1, -1], N) * rng.uniform(1.5, 4, N)
        yield X, (X @ w - r).round(1), w, tau


def tolerant_gradient(X: Matrix, y: Vector, w: Vector, tau: float) -> Vector:
    r = X @ w - y
    return 2 * X.T @ (np.sign(r) * np.maximum(np.abs(r) - tau, 0)) / len(y)


def claimed_fits(rng: Generator) -> Iterator[tuple[Vector, Vector, float]]:
    for intercept, d in [(2.0, 3), (0.0, 5), (-1.0, 8)]:
        w = np.resize([1, 0, -1, 0], d) * rng.uniform(0.5, 3, d).round(1)
        yield rng.normal(0, 3, d + 1).round(1), np.r_[intercept, w], int(rng.integers(3, 8)) / 2


def kkt_gaps(g: Vector, w: Vector, lam: float) -> Vector:
    gaps = np.where(w == 0, np.maximum(np.abs(g) - lam, 0), np.abs(g + lam * np.sign(w)))
    gaps[0] = abs(g[0])
    return gaps


def in_code(rng: Generator) -> Problem:
    return Problem(
        "Close enough costs nothing",
        r"""
        A workshop does not mind a miss of up to $\tau$, so it fits a linear model with the loss
        $$E(w) = \frac1N \sum_{i=1}^N \max\big(\lvert r_i \rvert - \tau,\ 0\big)^2$$
        and an L1 penalty. The design matrix `X` has its column of ones already, and `w[0]` is the
        intercept. Write two functions that would show whether a solver has finished. Use numpy alone.
        """,
        Part(
            "tolerant_gradient",
            2,
            r"Return $g = \nabla E(w)$, without the penalty.",
            Function(
                tolerant_gradient,
                tolerant_problems,
                {
                    r"The derivative of $\lvert r \rvert$ brings a factor $\operatorname{sign}(r)$.": lambda X, y, w, tau: (
                        2 * X.T @ np.maximum(abs(X @ w - y) - tau, 0) / len(y)
                    ),
                    r"Outside the band, only the excess over $\tau$ counts.": lambda X, y, w, tau: (
                        2 * X.T @ ((X @ w - y) * (abs(X @ w - y) > tau)) / len(y)
                    ),
                    "A sample inside the band has no influence.": lambda X, y, w, tau: (
                        2 * X.T @ (X @ w - y - tau * np.sign(X @ w - y)) / len(y)
                    ),
                },
                noun="gradient",
            ),
            r"The influence function is $\psi(r) = 2 \operatorname{sign}(r) \max(\lvert r \rvert - \tau, 0)$.",
            example=(np.array([[1.0, 0], [1, 2]]), np.array([0.5, 7]), np.array([0.0, 2]), 1.0),
        ),
        Part(
            "kkt_gaps",
            2,
            r"""
            This $E$ is convex and differentiable, so the lasso's KKT conditions apply. Each allows $g_j$
            one value, or an interval of values. Given `g`, `w` and `lam`, return an array with an entry
            for each weight, the intercept included: the distance from $g_j$ to the nearest value that
            its condition allows. At the minimiser all the entries are 0.
            """,
            Function(
                kkt_gaps,
                claimed_fits,
                {
                    "The intercept is not penalised, so its condition is $g_0 = 0$.": lambda g, w, lam: (
                        kkt_gaps(np.r_[0, g], np.r_[0, w], lam)[1:]
                    ),
                    r"At a zero weight, any $g_j$ from $-\lambda$ to $\lambda$ is allowed.": lambda g, w, lam: (
                        abs(g + lam * np.sign(np.r_[0, w[1:]]))
                    ),
                    r"A weight in use needs $g_j = -\lambda \operatorname{sign}(w_j)$, with a minus sign.": lambda g, w, lam: (
                        kkt_gaps(g, -w, lam)
                    ),
                },
            ),
            example=(np.array([0.5, -1, 3, 1]), np.array([4.0, 2, 0, 0]), 2.0),
        ),
    )


POWERS = {"1": 1, "2": 2, "inf": np.inf}


def _one_best_line(x: Vector, r: Vector) -> bool:
    """Return whether the two samples on a fit with p = 1 have subgradients well inside (−1, 1)."""
    X, on = np.column_stack([np.ones(len(x)), x]), abs(r) < 1e-6
    if on.sum() != 2:
        return False
    return abs(np.linalg.solve(X[on].T, np.sign(r[~on]) @ X[~on])).max() < 0.9


def on_data(rng: Generator) -> Problem:
    wild = bool(rng.integers(2))
    best = "1" if wild else "inf"
    checks = np.arange(0.0, 11)
    while True:
        x, line = np.sort(rng.uniform(0, 10, 40)).round(2), rng.uniform([2, 0.6], [6, 1.2])
        noise = rng.normal(0, 0.4, 40) if wild else rng.uniform(-2, 2, 40)
        noise[rng.choice(40, 4, replace=False)] += wild * rng.uniform(6, 12, 4)
        y, truth = (line[0] + line[1] * x + noise).round(2), (line[0] + line[1] * checks).round(2)
        fits = {name: fit_p_norm(x[:, None], y, p) for name, p in POWERS.items()}
        r = {name: w[0] + w[1] * x - y for name, w in fits.items()}
        miss = {name: abs(w[0] + w[1] * checks - truth).mean() for name, w in fits.items()}
        if (
            2 * miss[best] < sorted(miss.values())[1]
            and abs(fits["1"][1] / fits["2"][1] - 1) > 0.03
            and abs(r["2"]).max() > 1.03 * abs(r["inf"]).max()
            and _one_best_line(x, r["1"])
        ):
            break
    figures = "The mean absolute errors are {:.3g}, {:.3g} and {:.3g} for $p = 1$, 2 and ∞.".format(
        *miss.values()
    )
    return Problem(
        "Calibrating a gauge",
        r"""
        On 40 occasions we note a gauge's `readings`, and measure the `pressures` by a quick, rough method. Fit
        the line $\text{pressure} = w_0 + w_1 \times \text{reading}$ to these with $p = 1$, 2 and $\infty$.
        You may use `ck.PNormRegression(p)`: give it the features as `readings[:, None]`, and ∞ as `np.inf`.
        Later a laboratory finds the `true_pressures` at 11 `test_readings`. Do not fit to those. All the
        data are synthetic.
        """,
        Part(
            "robust_slope",
            1,
            "Find $w_1$ for $p = 1$.",
            Value(
                fits["1"][1],
                {
                    "That is the slope for least squares. Pass `p=1`.": fits["2"][1],
                    "That is the intercept. The slope is in `coef_`.": fits["1"][0],
                },
            ),
        ),
        Part(
            "narrowest_band",
            1,
            r"Find the least $\delta$ for which some line has $\lvert r_i \rvert \le \delta$ on all 40 occasions.",
            Value(
                abs(r["inf"]).max(),
                {
                    "That is the largest residual of least squares. Another fit makes it smaller.": abs(
                        r["2"]
                    ).max(),
                    r"That is the whole width of the band, $2\delta$.": 2 * abs(r["inf"]).max(),
                },
            ),
            r"It is the largest $\lvert r_i \rvert$ of the minimax fit, $p = \infty$.",
        ),
        Part(
            "best_power",
            1,
            "Which $p$ gives the line with the smallest mean absolute error on the laboratory's data?",
            Choice(best, dict.fromkeys(POWERS, figures)),
        ),
        Part(
            "why_that_power",
            2,
            r"""
            Plot the 40 residuals of the fit with $p = 1$. Describe the errors of the rough method. Then
            use the influence of a sample to explain why they suit the $p$ that won.
            """,
            Written(
                r"""
                Most errors are small, but four pressures are far too high. With $p = 1$ each has an
                influence of size 1, like any other sample, so the line stays with the majority. With $p = 2$
                their influence grows with their residuals and lifts the line, and the minimax fit goes
                about halfway to the worst of them.
                """
                if wild
                else r"""
                The errors fill a band of about $\pm 2$ evenly, and none is wild. The samples at its two
                edges fix the line most sharply, and as $p$ grows they get all the influence, so the minimax
                fit runs down the middle of the band. With $p = 1$ every sample has an influence of the
                same size, so the sharp edges are wasted.
                """,
                "1 for describing the errors: "
                + ("a few wild targets." if wild else "bounded, with no outliers.")
                + " 1 for linking that to how influence depends on the residual.",
            ),
        ),
        given={"readings": x, "pressures": y, "test_readings": checks, "true_pressures": truth},
    )


QUESTIONS = [through_the_origin, bakery, joining, in_code, on_data]
