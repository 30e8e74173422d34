"""Homework on lecture 2. Its answers are public: write your own sheet for work that counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.marking import Part, Problem, Written, table, tex

TITLE = "Homework 2: Gradient descent"
INSTRUCTIONS = r"""
Allow about two hours. As in the lecture, the residual is $r_i = h_w(x_i) - y_i$, the loss $E$ is
a mean with no factor $\tfrac12$, and a step of descent is $w \leftarrow w - \alpha \nabla E(w)$.
"""


def by_hand(rng: Generator) -> Problem:
    while True:
        x = np.sort(rng.choice([-2, -1, 1, 2, 3], 4, replace=False))
        y, w = rng.integers(1, 10, 4), rng.integers(1, 4, 2)
        X = np.column_stack([np.ones(4), x])
        r = X @ w - y
        g = X.T @ r / 2
        # No residual vanishes, and the three updates lead to different places.
        if (
            r.all()
            and g.all()
            and g[0] != g[1]
            and (w != g / 10).all()
            and (w != r[0] * X[0] / 5).all()
        ):
            break
    lms = w - r[0] * X[0] / 5
    return Problem(
        "One step, two ways",
        rf"""
        Work by hand. The line $h_w(x) = w_0 + w_1 x$ is to be fitted to four samples by minimising
        the mean squared error $E$, from $w = {tex(w)}^\top$ and with $\alpha = 0.1$.
        {table({"$i$": [1, 2, 3, 4], "$x_i$": x, "$y_i$": y})}
        """,
        Part(
            "start_gradient",
            2,
            r"Find $\nabla E$ at the start.",
            Value(g, {"That is the gradient of the sum. $E$ is the mean.": 4 * g}),
            rf"The residuals are $r = {tex(r)}$, and $\nabla E = \frac2N (\sum_i r_i,\ \sum_i r_i x_i)$.",
        ),
        Part(
            "batch_step",
            1,
            "Find $w$ after one step of batch descent.",
            Value(w - g / 10, {"You stepped uphill. Subtract the gradient.": w + g / 10}),
            rf"Subtract $0.1 \times {tex(g)}$ from $w$.",
        ),
        Part(
            "lms_step",
            1,
            "Go back to the start, and find $w$ after one update of the LMS rule on sample 1.",
            Value(lms, {"The derivative of $r_i^2$ has a factor 2.": w - r[0] * X[0] / 10}),
            rf"Subtract $2\alpha r_1 (1, x_1) = 0.2 \times ({tex(r[0])}) \times {tex(X[0])}$ from $w$.",
        ),
    )


def rates(rng: Generator) -> Problem:
    low = int(rng.integers(1, 5))
    high = low + 2 * int(rng.integers(low + 1, low + 7))
    a, b = (high + low) // 2, (high - low) // 2 * int(rng.choice([-1, 1]))
    c = rng.integers(1, 6, 2)
    alpha, rho = sp.Symbol("alpha", positive=True), (high - low) / (high + low)
    digits = int(rng.integers(3, 7))
    steps = int(np.ceil(digits / -np.log10(rho)))
    H = sp.Matrix([[a, b], [b, a]])
    return Problem(
        "How fast can it go?",
        rf"""
        Gradient descent runs with a constant learning rate $\alpha$ on
        $$f(w) = \tfrac12 w^\top H w - c^\top w, \qquad H = {tex(H)}, \qquad c = {tex(c)}^\top .$$
        Write $w^*$ for the minimiser.
        """,
        Part(
            "error_matrix",
            1,
            r"Each step multiplies the error $w - w^*$ by a matrix. Give it as a formula in $\alpha$.",
            Formula(
                sp.eye(2) - alpha * H,
                {
                    "The ½ in $f$ cancels the 2 of the derivative.": sp.eye(2) - 2 * alpha * H,
                    "The identity matrix has ones on its diagonal only.": sp.ones(2) - alpha * H,
                },
            ),
            r"$\nabla f = Hw - c = H(w - w^*)$, so the new error is $(I - \alpha H)(w - w^*)$.",
        ),
        Part(
            "rate_limit",
            1,
            r"Descent converges from every start exactly when $0 < \alpha < \alpha_{\max}$. Find $\alpha_{\max}$.",
            Value(
                2 / high,
                {
                    "$1/L$ is safe, but on a quadratic the limit is $2/L$.": 1 / high,
                    "The largest eigenvalue sets the limit, not the smallest.": 2 / low,
                },
            ),
            rf"The eigenvalues of $H$ are {low} and {high}, and we need $1 - {high}\alpha > -1$.",
        ),
        Part(
            "steps_needed",
            2,
            rf"""
            With the best constant rate, what is the least number of steps that is sure to shrink
            $\|w - w^*\|$ by a factor of $10^{digits}$ from every start?
            """,
            Value(steps, {"Round up: that many steps fall just short.": steps - 1}),
            rf"""
            The best rate, $2/{low + high}$, makes both factors $\lvert 1 - \alpha\lambda_j \rvert$ equal
            to $\rho = {high - low}/{high + low}$. Take the least $k$ with $\rho^k \le 10^{{-{digits}}}$.
            """,
        ),
    )


def convexity(rng: Generator) -> Problem:
    a, b, k = (int(n) for n in rng.choice(np.arange(2, 8), 3, replace=False))
    u, v, c = sp.symbols("u v c")
    f = a * u**2 + b * v**2 + c * u * v + sp.exp(k * u)
    hessian = sp.hessian(f, (u, v))
    return Problem(
        "Where convexity ends",
        f"For a constant $c$, let $f(u, v) = {a} u^2 + {b} v^2 + c\\,uv + e^{{{k}u}}$. In a formula, use `sp.exp`.",
        Part(
            "hessian",
            1,
            "Find the Hessian of $f$, with $u$ first.",
            Formula(
                hessian,
                {
                    "The chain rule gives a factor at each of the two differentiations.": hessian
                    - sp.diag((k * k - k) * sp.exp(k * u), 0)
                },
            ),
            rf"Differentiate each entry of $\nabla f = {tex([f.diff(u), f.diff(v)])}$ in $u$ and in $v$.",
        ),
        Part(
            "largest_c",
            1,
            "Find the largest $c$ for which $f$ is convex on the whole plane.",
            Value(
                2 * np.sqrt(a * b),
                {
                    "The Hessian must be positive semidefinite everywhere, not just at $u = 0$.": np.sqrt(
                        (2 * a + k * k) * 2 * b
                    )
                },
            ),
            rf"""
            The diagonal is positive, so we need $\det H = {2 * b}({2 * a} + {k * k} e^{{{k}u}}) - c^2 \ge 0$
            for all $u$. The exponential falls to 0 as $u \to -\infty$, which leaves $c^2 \le {4 * a * b}$.
            """,
        ),
        Part(
            "no_safe_rate",
            2,
            r"""
            Let $c = 0$. Explain why the lecture's rule $\alpha \le 1/L$ gives no learning rate that
            is safe from every start, and say what the first step does to $f$ if $u$ starts very large.
            """,
            Written(
                rf"""
                The curvature along $u$ is ${2 * a} + {k * k} e^{{{k}u}}$, which has no upper bound, so the
                gradient is not $L$-Lipschitz for any $L$. From a large $u$ the first step has length about
                ${k}\alpha e^{{{k}u}}$. It overshoots so far to the left that ${a}u^2$ exceeds the starting
                value of $f$, so $f$ rises, however small the fixed $\alpha$ is.
                """,
                "1 for unbounded curvature, hence no $L$. 1 for the overshoot that raises $f$.",
            ),
        ),
    )


def weighted_problems(rng: Generator) -> Iterator[tuple[Matrix, Vector, Vector, Vector]]:
    for N, d in [(3, 2), (4, 4), (6, 3)]:
        X = np.column_stack([np.ones(N), rng.integers(-4, 5, (N, d - 1))])
        yield (
            X,
            rng.normal(2, 3, N).round(1),
            rng.uniform(1.5, 4, N).round(1),
            rng.normal(size=d).round(1),
        )


def weighted_gradient(X: Matrix, y: Vector, s: Vector, w: Vector) -> Vector:
    return 2 * X.T @ (s * (X @ w - y)) / s.sum()


def momentum_problems(rng: Generator) -> Iterator[tuple[Any, ...]]:
    for steps, (X, y, s, w) in zip([2, 5, 9], weighted_problems(rng)):
        yield X, y, s, w, int(rng.integers(1, 4)) / 100, int(rng.integers(5, 10)) / 10, steps


def weighted_descent(
    X: Matrix, y: Vector, s: Vector, w: Vector, alpha: float, beta: float, steps: int
) -> Vector:
    before = w
    for _ in range(steps):
        w, before = w - alpha * weighted_gradient(X, y, s, w) + beta * (w - before), w
    return w


def in_code(rng: Generator) -> Problem:
    example = (
        np.array([[1.0, 0], [1, 2]]),
        np.array([1.0, 2]),
        np.array([1.0, 3]),
        np.array([0.0, 2]),
    )
    return Problem(
        "Samples that count for more",
        r"""
        A survey gives sample $i$ an importance $s_i > 0$. With $r = Xw - y$, the loss is
        $$E(w) = \frac{\sum_i s_i r_i^2}{\sum_i s_i} .$$
        The design matrix `X` has its column of ones already. Use numpy alone.
        """,
        Part(
            "weighted_gradient",
            2,
            r"Return $\nabla E(w)$.",
            Function(
                weighted_gradient,
                weighted_problems,
                {
                    "You divide by $N$, and not by the total importance.": lambda X, y, s, w: (
                        2 * X.T @ (s * (X @ w - y)) / len(y)
                    ),
                    "The importances are not squared.": lambda X, y, s, w: (
                        2 * X.T @ (s**2 * (X @ w - y)) / s.sum()
                    ),
                },
                noun="gradient",
            ),
            example=example,
        ),
        Part(
            "weighted_descent",
            2,
            r"""
            Return the weights after `steps` steps of descent with momentum,
            $w^{(k+1)} = w^{(k)} - \alpha \nabla E(w^{(k)}) + \beta\,(w^{(k)} - w^{(k-1)})$,
            starting at rest from `w`, so that $w^{(-1)} = w^{(0)}$.
            """,
            Function(
                weighted_descent,
                momentum_problems,
                {
                    "The momentum has no effect. Keep the previous iterate before you overwrite it.": lambda X, y, s, w, alpha, beta, steps: (
                        weighted_descent(X, y, s, w, alpha, 0, steps)
                    ),
                    "You take one step too few.": lambda X, y, s, w, alpha, beta, steps: (
                        weighted_descent(X, y, s, w, alpha, beta, steps - 1)
                    ),
                },
                forbid=["coursekit"],
            ),
            example=(*example, 0.1, 0.5, 2),
        ),
    )


def _curvatures(features: Matrix) -> Vector:
    X = np.column_stack([np.ones(len(features)), features])
    return np.linalg.eigvalsh(2 * X.T @ X / len(X)).astype(float)


def on_data(rng: Generator) -> Problem:
    # The trouble is either a feature far from zero, or features of very different spreads.
    offset = bool(rng.integers(2))
    means, spreads = (
        ([rng.uniform(15, 25), 0], [1.3, 0.9]) if offset else ([1, 0], [rng.uniform(15, 25), 0.5])
    )
    while True:
        features = rng.normal(means, spreads, (40, 2)).round(1)
        low, _, high = curvatures = _curvatures(features)
        without_ones = np.linalg.eigvalsh(2 * features.T @ features / 40)
        # Leaving out the column of ones changes the condition number by more than rounding does.
        if high / low > 1.03 * without_ones[1] / without_ones[0]:
            break
    ones = "The intercept is a weight too, so $X$ needs its column of ones."
    centred, scaled = features - features.mean(axis=0), features / features.std(axis=0)
    changed = {"centre": _curvatures(centred), "scale": _curvatures(scaled)}
    kappa = {name: values[-1] / values[0] for name, values in changed.items()}
    figures = f"Centring gives a condition number of {kappa['centre']:.4g}, and scaling {kappa['scale']:.4g}."
    best = min(kappa, key=kappa.__getitem__)
    return Problem(
        "A slow fit",
        r"""
        `features` holds synthetic readings of two sensors, a row for each of 40 samples. The model
        $h_w(x) = w_0 + w_1 x_1 + w_2 x_2$ is fitted by descent on the mean squared error, and it
        is very slow. You do not need the targets to see why.
        """,
        Part(
            "curvatures",
            1,
            "Find all the eigenvalues of the Hessian of $E$, the smallest first.",
            Value(
                curvatures,
                {
                    r"The Hessian is $\frac2N X^\top X$: you left out the 2.": curvatures / 2,
                    ones: without_ones,
                },
            ),
            r"Put a column of ones before the features to get $X$. The Hessian is $\frac2N X^\top X$.",
        ),
        Part(
            "hessian_condition",
            1,
            r"Find the Hessian's condition number $\kappa$.",
            Value(
                high / low,
                {
                    "That is the condition number of $X$. The Hessian's is its square.": np.sqrt(
                        high / low
                    ),
                    ones: without_ones[1] / without_ones[0],
                },
            ),
            rf"The extreme eigenvalues are {low:.4g} and {high:.4g}.",
        ),
        Part(
            "remedy",
            2,
            r"""
            You may make one change: *centre* each feature by subtracting its mean, *scale* each by
            dividing it by its standard deviation (without centring), *double* both features, or
            *shuffle* the rows. Which gives the smallest $\kappa$?
            """,
            Choice(
                best,
                {
                    "centre": figures,
                    "scale": figures,
                    "double": f"That cures neither an offset nor unequal spreads. {figures}",
                    "shuffle": "The Hessian is a sum over the rows, so their order does not matter.",
                },
            ),
        ),
        given={"features": features},
    )


QUESTIONS = [by_hand, rates, convexity, in_code, on_data]
