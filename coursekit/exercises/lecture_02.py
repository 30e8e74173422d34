"""Exercises for lecture 2, gradient descent."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import coursekit as ck
from coursekit import losses
from coursekit._checks.arrays import Matrix, Objective, Vector
from coursekit.descent import gradient_descent
from coursekit.exercises import SOLVERS, Choice, Exercise, Formula, Function, Steps, Value
from coursekit.exercises.deferred import sp
from coursekit.exercises.inputs import regression_problems
from coursekit.losses import mse_hessian
from coursekit.quadratics import Quadratic
from coursekit.trace import Trace

xk = sp.Symbol("x_k", real=True)
n, p, x1, c, alpha, gg, gHg = sp.symbols("n p x_1 c alpha gg gHg", positive=True)
Gradient = Callable[[Vector], Vector]


def gradient_of_the_3_norm() -> Vector:
    x = np.array([3, -4, 12])
    norm = np.sum(np.abs(x) ** 3) ** (1 / 3)
    return x * np.abs(x) / norm**2


P_NORM_GRADIENT = Exercise(
    "p_norm_gradient",
    "Differentiate the p-norm",
    Steps(
        inner=Formula(
            p * sp.sign(xk) * abs(xk) ** (p - 1),
            {
                "That holds only for positive $x_k$. Where $x_k < 0$, the term falls as $x_k$ rises.": p
                * abs(xk) ** (p - 1),
                "That drops the absolute value, and so holds only for positive $x_k$.": p
                * xk ** (p - 1),
            },
            ranges={"p": (1.1, 4)},
        ),
        outer=Formula(
            n ** (1 - p) / p,
            {
                "The power $1/p - 1$ belongs to $s$, not to $n$. Put $s = n^p$.": n ** (1 / p - 1)
                / p
            },
            ranges={"p": (1.1, 4)},
        ),
        gradient=Value(
            gradient_of_the_3_norm,
            {
                "Each component has the sign of its own $x_k$.": lambda: abs(
                    gradient_of_the_3_norm()
                ),
                "That is the gradient of the 2-norm. Put $p = 3$ into the theorem.": np.array(
                    [3, -4, 12]
                )
                / 13,
            },
        ),
    ),
    hints=[
        "Only the term $|x_k|^p$ of the sum depends on $x_k$. Treat $x_k > 0$ and $x_k < 0$ apart.",
        "The derivative of $|x|$ is `sp.sign(x)`. The derivative of $s^{1/p}$ is $s^{1/p - 1}/p$.",
        r"Put $s = n^p$ into $s^{1/p - 1}/p$. For the numbers, $\|x\|_3 = 12.207$.",
    ],
    explanation=r"""Only one term of $s$ holds $x_k$, so $\partial s/\partial x_k =
    p\,|x_k|^{p-1}\operatorname{sign}(x_k) = p\,x_k|x_k|^{p-2}$. Next, $dn/ds = s^{1/p-1}/p$, which is
    $n^{1-p}/p$ because $s = n^p$. In the product the factors $p$ cancel, leaving
    $x_k|x_k|^{p-2}/n^{p-1}$.""",
)

NORM_SQUARES = Exercise(
    "norm_squares",
    "Two squares",
    Steps(
        edge=Formula(c - x1),
        side_1=Formula(
            sp.sqrt(2) * c,
            {
                "That is the diagonal of the square, or its side measured in the 1-norm. Use Pythagoras.": 2
                * c,
                "That is the distance from the centre to a corner. A side joins two corners.": c,
                "Doubling $c$ must double the side, so $c$ cannot be under the root.": sp.sqrt(
                    2 * c
                ),
            },
        ),
        corner=Formula(
            [c, c],
            {"That is the middle of an edge. Both coordinates can reach $c$ at once.": [c, 0]},
        ),
        side_max=Formula(2 * c, {"Each coordinate runs from $-c$ to $c$, not from 0.": c}),
    ),
    hints=[
        "In the first quadrant the absolute values do nothing.",
        r"The edge $x_1 + x_2 = c$ meets the axes at two corners. $\max(x_1, x_2) = c$ says that one coordinate is $c$ and the other at most $c$.",
        "The 1-norm's edge runs from $(c, 0)$ to $(0, c)$. The max-norm's runs from $(c, -c)$ to $(c, c)$.",
    ],
    explanation=r"""In the first quadrant $\|x\|_1 = x_1 + x_2 = c$ is the segment from $(c, 0)$ to
    $(0, c)$, of length $\sqrt{c^2 + c^2} = \sqrt2\,c$. Changing the sign of a coordinate leaves the
    norm alone, so the curve is this segment and its three mirror images. Their slopes are $\pm 1$,
    so they meet at right angles: a square with its corners on the axes.

    $\|x\|_\infty = c$ holds when $|x_1| = c$ and $|x_2| \le c$, or the other way round. These are
    two vertical and two horizontal segments of length $2c$, which meet at $(\pm c, \pm c)$.""",
)

CONVEX_OR_NOT = Exercise(
    "convex_or_not",
    "Convex or not?",
    Steps(
        hinge=Choice(
            "convex",
            {
                "convex": "A maximum of two straight lines is convex, and so is its sum with $w^2$.",
                "concave": "Far from the origin the term $w^2$ bends the graph upwards.",
                "neither": "A kink does not spoil convexity. Use the rules for maxima and sums.",
            },
        ),
        bowl=Choice(
            "neither",
            {
                "convex": "Positive coefficients are not enough. Try the line $w_2 = -w_1$.",
                "concave": "Along the $w_1$ axis it is $w_1^2$, which bends upwards.",
                "neither": "The Hessian has eigenvalues $-1$ and $5$, so this is a saddle.",
            },
        ),
        cap=Choice(
            "concave",
            {
                "convex": "$e^w$ is convex, but here it is subtracted.",
                "concave": "The second derivative, $-e^w$, is negative everywhere.",
                "neither": "It rises and then falls, but what counts is the second derivative.",
            },
        ),
    ),
    hints=[
        "Build the function from convex pieces, or find its Hessian.",
        "`hinge` has no second derivative at 1, so use the rules for maxima and sums.",
        r"The Hessian of `bowl` has rows $(2, 3)$ and $(3, 2)$. What does its determinant tell you?",
    ],
    explanation="Use the rules for sums and maxima where there is a kink, and the Hessian otherwise.",
)


def iterate(steps: int, rate: float = 0.2) -> Vector:
    w = np.array([1.0, 2.0])
    for _ in range(steps):
        w = w - rate * np.array([4 * w[0] + w[1] - 3, w[0] + 2 * w[1]])
    return w


TWO_STEPS = Exercise(
    "two_steps",
    "Two steps by hand",
    Steps(
        first=Value(
            lambda: iterate(1),
            {
                "You went uphill. Subtract the gradient.": lambda: iterate(1, -0.2),
                "You used the new $w_1$ to update $w_2$. Take both derivatives at the old point.": [
                    0.4,
                    1.12,
                ],
            },
        ),
        second=Value(
            lambda: iterate(2),
            {
                "You used the first gradient twice. Work it out again at the new point.": lambda: (
                    iterate(1, 0.4)
                )
            },
        ),
    ),
    hints=[
        "Find both partial derivatives first.",
        r"$\nabla f = (4w_1 + w_2 - 3,\; w_1 + 2w_2)^\top$.",
        r"At $(1, 2)$ the gradient is $(3, 5)^\top$. Subtract 0.2 times that, then start again.",
    ],
    explanation=r"""The gradient is $(4w_1 + w_2 - 3,\; w_1 + 2w_2)^\top$. At $(1, 2)$ it is $(3, 5)$,
    which leads to $(0.4, 1)$. There it is $(-0.4, 2.4)$, which leads to $(0.48, 0.52)$.""",
)


def mse_gradient(X: Matrix, y: Vector, w: Vector) -> Vector:
    residuals = X @ w - y
    return 2 / len(y) * X.T @ residuals


MSE_GRADIENT = Exercise(
    "mse_gradient",
    "The gradient of the mean squared error",
    Function(
        mse_gradient,
        regression_problems,
        mistakes={
            "That is the loss itself. The gradient has one entry for each weight.": losses.mse,
            "You divide by the number of weights. The mean is over the N samples.": lambda X, y, w: (
                2 / len(w) * X.T @ (X @ w - y)
            ),
            "You divide by 392, the number of cars. For other data, N is `len(y)`.": lambda X, y, w: (
                2 / 392 * X.T @ (X @ w - y)
            ),
            "The targets are missing: a residual is a prediction less its target.": lambda X, y, w: (
                2 / len(y) * X.T @ X @ w
            ),
        },
        noun="gradient",
    ),
    hints=[
        "`X @ w` holds all the predictions, so the residuals take one subtraction.",
        "Entry $j$ of the gradient is $2/N$ times the dot product of column $j$ of `X` with the residuals.",
        "`X.T @ residuals` takes all those dot products at once, and $N$ is `len(y)`.",
    ],
    explanation=r"""$\partial E/\partial w_j = \frac2N \sum_i r_i X_{ij}$, and that sum is entry $j$ of
    $X^\top r$. So $\nabla E = \frac2N X^\top (Xw - y)$.""",
)

RATE_LIMITS = Exercise(
    "rate_limits",
    "Find the limits",
    Steps(
        limit=Value(
            2 / 8,
            {
                "That is $1/L$, where the zig-zag begins. Descent converges beyond it.": 1 / 8,
                "The limit is $2/L$, where $L$ is the largest eigenvalue of the Hessian. Either you took the smallest, or your Hessian lacks a factor of 2.": 2
                / 4,
                "The largest eigenvalue is not the largest entry: the cross term adds to it.": 2
                / 6,
            },
        ),
        fastest=Value(
            2 / (4 + 8), {"$1/L$ is safe, but a longer step helps the flat direction.": 1 / 8}
        ),
        rho=Value(1 / 3, {r"That is $\rho^2$, the factor for the gap.": 1 / 9}),
    ),
    hints=[
        "Write down the Hessian and find its two eigenvalues.",
        r"Sketch $|1 - \alpha\lambda_1|$ and $|1 - \alpha\lambda_2|$ against $\alpha$. Where is the larger of the two least?",
        r"The eigenvalues are 4 and 8, and the best rate solves $1 - 4\alpha = 8\alpha - 1$.",
    ],
    explanation=r"""The Hessian has rows $(6, 2)$ and $(2, 6)$, and eigenvalues 4 and 8. So $2/L = 1/4$.
    As $\alpha$ grows, $1 - 4\alpha$ falls while $8\alpha - 1$ rises, and the larger is least where
    they cross: at $\alpha = 1/6$, with $\rho = 1/3$.""",
)


def step_on_the_bowl() -> float:
    H = np.array([[2, -2], [-2, 8]])
    g = H @ [2, 1]
    return g @ g / (g @ H @ g)


EXACT_STEP = Exercise(
    "exact_step",
    "Derive the exact step another way",
    Steps(
        change=Formula(
            -alpha * gg + alpha**2 * gHg / 2,
            {
                "The quadratic term keeps its factor ½.": -alpha * gg + alpha**2 * gHg,
                "The step is against the gradient, so the linear term is negative.": alpha * gg
                + alpha**2 * gHg / 2,
            },
        ),
        slope=Formula(-gg + alpha * gHg),
        step=Value(
            step_on_the_bowl,
            {"That is upside down: the curvature goes underneath.": lambda: 1 / step_on_the_bowl()},
        ),
    ),
    hints=[
        r"A quadratic equals its second-order Taylor expansion. Use it with $\Delta = -\alpha g$.",
        r"$f(w + \Delta) - f(w) = g^\top\Delta + \tfrac12\Delta^\top H\Delta$.",
        r"For the numbers, $g = (2, 4)^\top$ and $Hg = (-4, 28)^\top$.",
    ],
    explanation=r"""Multiplying out, $f(w - \alpha g) - f(w) = -\alpha\,(b + Hw)^\top g +
    \tfrac12\alpha^2 g^\top H g$, and $b + Hw$ is $g$. This is a parabola in $\alpha$ that opens
    upwards, since $H$ is positive definite. Its slope $-g^\top g + \alpha\,g^\top H g$ vanishes at
    $\alpha^* = g^\top g / g^\top H g$. On the bowl that is $20/104 = 5/26$.""",
)


def backtracking_step(f: Objective, grad: Gradient, w: Vector) -> Vector:
    g = grad(w)
    alpha = 1.0
    while f(w - alpha * g) > f(w) - alpha / 2 * (g @ g):
        alpha /= 2
    return w - alpha * g


def _backtrack(
    f: Objective,
    grad: Gradient,
    w: Vector,
    progress: float = 0.5,
    first: float = 1.0,
    power: int = 2,
) -> float:
    g = grad(w)
    rates = first / 2.0 ** np.arange(60)
    return next(
        a for a in rates if f(w - a * g) <= f(w) - progress * a * np.linalg.norm(g) ** power
    )


def _bowls(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    bowls: list[list[float]] = [[3], [0.6, 0.3], [1, 11], [40, 2, 5], [1.9]]
    for curvatures in bowls:
        f = Quadratic(np.diag(curvatures))
        yield f, f.gradient, rng.integers(1, 5, len(curvatures)).astype(float)
    # Tilted bowls away from the origin, from the very flat to the very steep.
    for d, scale in [(2, 0.02), (3, 0.3), (2, 1), (4, 3), (2, 5000)]:
        A = rng.normal(size=(d, d))
        f = Quadratic(
            (scale * (A @ A.T + np.eye(d))).round(3), rng.normal(0, 3, d).round(1), 9 - 4 * d
        )
        yield f, f.gradient, rng.normal(0, 2, d).round(1)


BACKTRACKING = Exercise(
    "backtracking",
    "A step that needs no Hessian",
    Function(
        backtracking_step,
        _bowls,
        mistakes={
            "That is the learning rate. Return the weights after the step.": _backtrack,
            "You accept any fall in f. Ask for a fall of at least α‖g‖²/2.": lambda f, grad, w: (
                w - _backtrack(f, grad, w, progress=0) * grad(w)
            ),
            "The test needs the squared length of the gradient, `g @ g`.": lambda f, grad, w: (
                w - _backtrack(f, grad, w, power=1) * grad(w)
            ),
            "You halve before the first test, so α = 1 is never tried.": lambda f, grad, w: (
                w - _backtrack(f, grad, w, first=0.5) * grad(w)
            ),
        },
    ),
    hints=[
        "Work out the gradient once. Only $\\alpha$ changes during the search.",
        "Use a `while` loop that halves `alpha` for as long as the inequality *fails*.",
        r"$\|g\|^2$ is `g @ g`. After the loop, return `w - alpha * g`.",
    ],
    explanation=r"""The loop must end, because every $\alpha \le 1/L$ passes the test. So the step
    taken is either 1 or at least $1/(2L)$, and we never had to know $L$.""",
)


def lms_epoch(x: Vector, y: Vector, w: Vector, alpha: float) -> Vector:
    for x_i, y_i in zip(x, y):
        row = np.array([1, x_i, x_i**2])
        w = w - 2 * alpha * (w @ row - y_i) * row
    return w


def _samples(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([2.0, -1]), np.array([3.0, 0]), np.ones(3), 0.01
    for N in (3, 8):
        yield (
            rng.normal(size=N).round(1),
            rng.normal(size=N).round(1),
            rng.normal(size=3).round(1),
            0.05,
        )


LMS_EPOCH = Exercise(
    "lms_epoch",
    "An epoch of the LMS rule",
    Function(
        lms_epoch,
        _samples,
        mistakes={
            "Your steps are half as long as they should be: the derivative of r² is 2r.": lambda x, y, w, alpha: (
                lms_epoch(x, y, w, alpha / 2)
            ),
            "You step uphill. The residual is the prediction less the target, and the step is subtracted.": lambda x, y, w, alpha: (
                lms_epoch(x, y, w, -alpha)
            ),
            "You divide each step by N. A single sample's loss is not a mean.": lambda x, y, w, alpha: (
                lms_epoch(x, y, w, alpha / len(x))
            ),
            "Only the first sample is used. Is `return` inside the loop?": lambda x, y, w, alpha: (
                lms_epoch(x[:1], y[:1], w, alpha)
            ),
        },
        keep=["w"],
    ),
    hints=[
        "`row` is a numpy array that holds $(1, x_i, x_i^2)$ for this one sample.",
        "The prediction is `w @ row`, using the weights as the previous sample left them.",
        "Subtract `2 * alpha * residual * row` from `w`, with `w = w - …` and not `w -= …`.",
    ],
    explanation="Each update starts from the result of the one before, so order matters.",
)


def _horsepower() -> tuple[Matrix, Vector]:
    cars = ck.load_dataset("auto")
    power = cars["horsepower"].to_numpy()
    x = (power - power.mean()) / power.std()
    return np.vander(x, 3, increasing=True), cars["mpg"].to_numpy()


def best_settings() -> list[float]:
    X, _ = _horsepower()
    low, *_, high = np.sqrt(np.linalg.eigvalsh(mse_hessian(X)))
    return [4 / (high + low) ** 2, ((high - low) / (high + low)) ** 2]


def _attempt(rate: float, beta: float) -> Trace:
    X, y = _horsepower()
    E, gradient = (lambda w: losses.mse(X, y, w)), (lambda w: losses.mse_gradient(X, y, w))
    return gradient_descent(E, gradient, [0, 0, 0], rate, 1e-6, 50, beta)


def _fault(rate: float, beta: float) -> str:
    """Return what goes wrong with these settings, or "" if the run converges in time."""
    if not (rate > 0 and 0 <= beta < 1):
        return "The learning rate must be positive, and the momentum at least 0 and below 1."
    if _attempt(rate, beta).status == "converged":
        return ""
    low, *_, L = np.linalg.eigvalsh(mse_hessian(_horsepower()[0]))
    if rate >= 2 * (1 + beta) / L:
        return "The run diverges: that learning rate is too large for that momentum."
    # Along an eigenvector the error changes by the factors z that solve z² − (1 + β − αλ)z + β = 0.
    flat, steep = 1 + beta - rate * low, 1 + beta - rate * L
    if max(flat**2, steep**2) < 4 * beta:  # Complex factors, of size √β whatever the rate.
        advice = "It swings past the minimum and back, so lower the momentum."
    elif abs(steep) > abs(flat):
        advice = "It zig-zags across the valley, so lower the rate or raise the momentum."
    else:
        advice = "It creeps along the valley, so raise the momentum or the rate."
    return f"The run is stable, but it needs more than 50 steps. {advice}"


TUNE_DESCENT = Exercise(
    "tune_descent",
    "An investigation",
    Value(best_settings, accept=lambda pair: _fault(*pair) or True),
    hints=[
        "Look at `attempt(0.2, 0, max_steps=1000).n_steps` in a new cell, then vary one setting at a time.",
        "Without momentum, no rate comes near 50 steps. Keep the rate near 0.2 and raise the momentum.",
        "Try a momentum between 0.3 and 0.5. Much more than that overshoots along the valley.",
    ],
    explanation=r"""The extreme eigenvalues are 0.69 and 8.65, so $\kappa = 12.5$, and without momentum
    even the best rate needs more than 100 steps. Momentum raises the limit on the rate to
    $2(1 + \beta)/L$. The pair below, which is that of section 7 and is due to Polyak, improves the factor from
    $(\kappa - 1)/(\kappa + 1) = 0.85$ to $(\sqrt\kappa - 1)/(\sqrt\kappa + 1) = 0.56$. Any pair that
    converges in time is right.""",
)


def polynomial_rows(x: Vector, degree: int) -> Matrix:
    z = (x - x.mean()) / x.std()
    return np.vander(z, degree + 1, increasing=True)


def armijo_rate(f: Objective, w: Vector, g: Vector) -> float:
    alpha = 1.0
    while f(w - alpha * g) > f(w) - alpha / 2 * (g @ g):
        alpha /= 2
    return alpha


def descent_path(
    f: Objective, grad: Gradient, w: Vector, tol: float, max_steps: int
) -> list[Vector]:
    path, g = [w], grad(w)
    small = tol * np.linalg.norm(g)
    for _ in range(max_steps):
        if np.linalg.norm(g) <= small:
            break
        w = w - armijo_rate(f, w, g) * g
        g = grad(w)
        path.append(w)
    return path


def fit_polynomial(x: Vector, y: Vector, degree: int, tol: float) -> list[Vector]:
    X = polynomial_rows(x, degree)

    def loss(w: Vector) -> float:
        return float(np.mean((X @ w - y) ** 2))

    def gradient(w: Vector) -> Vector:
        return 2 / len(y) * X.T @ (X @ w - y)

    return descent_path(loss, gradient, np.zeros(degree + 1), tol, 1000)


def _features(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([0.0, 1, 5]), 2
    for N, degree in [(5, 1), (4, 3), (7, 2)]:
        yield rng.normal(3, 8, N).round(1), degree


def _points(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for f, grad, w in _bowls(rng):
        yield f, w, grad(w)


def _runs(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    """Yield runs that the tolerance ends, runs that the budget ends, and some that never begin."""
    f = Quadratic(np.diag([3.0, 1]))
    for tol, max_steps in [(0.1, 20), (1e-6, 2), (0.5, 0), (1.0, 5)]:
        yield f, f.gradient, np.array([4.0, 2]), tol, max_steps
    yield f, f.gradient, np.zeros(2), 0.1, 5
    for d, scale, tol, max_steps in [(2, 0.1, 0.3, 12), (3, 1, 0.1, 12), (4, 5, 0.001, 4)]:
        A = rng.normal(size=(d, d))
        f = Quadratic((scale * (A @ A.T + np.eye(d))).round(3), rng.normal(0, scale, d).round(2))
        yield f, f.gradient, rng.normal(0, 2, d).round(1), tol, max_steps


def _curves(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    # No straight line: there H = 2I, and rounding would decide whether α = ½ passes the test.
    yield np.array([1.0, 2, 4, 7]), np.array([5.0, 2, 1, 3]), 2, 0.1
    for N, degree, tol in [(9, 2, 0.03), (12, 3, 0.1)]:
        yield rng.uniform(-10, 30, N).round(1), rng.normal(5, 3, N).round(1), degree, tol


def _rate(f: Objective, w: Vector, g: Vector, **slip: Any) -> float:
    return _backtrack(f, lambda _: g, w, **slip)


def _part(index: int | slice, *run: Any) -> Any:
    return descent_path(*run)[index]


def _absolute(f: Objective, grad: Gradient, w: Vector, tol: float, most: int) -> list[Vector]:
    return descent_path(f, grad, w, tol / (np.linalg.norm(grad(w)) or 1), most)


def _fit(x: Vector, y: Vector, degree: int, tol: float, scale: tuple[float, float]) -> list[Vector]:
    """Fit with the loss and the gradient each multiplied by its `scale`."""
    X = polynomial_rows(x, degree)
    f, grad = partial(losses.mse, X, y), partial(mse_gradient, X, y)
    start = np.zeros(degree + 1)
    return descent_path(lambda w: scale[0] * f(w), lambda w: scale[1] * grad(w), start, tol, 1000)


_FINISHED = [*SOLVERS, "coursekit.descent", "coursekit.stochastic", "coursekit.least_squares"]

WHOLE_DESCENT = Exercise(
    "whole_descent",
    "A whole optimiser",
    Steps(
        polynomial_rows=Function(
            polynomial_rows,
            _features,
            mistakes={
                "The powers run downwards. Put the column of ones first.": lambda x, degree: (
                    polynomial_rows(x, degree)[:, ::-1]
                ),
                "Standardise `x` before you take its powers.": lambda x, degree: np.vander(
                    x, degree + 1, increasing=True
                ),
                "The highest power is missing. From 0 to `degree` there are `degree + 1` columns.": lambda x, degree: (
                    polynomial_rows(x, degree - 1)
                ),
                "Your standard deviation divides by N − 1. Here it divides by N, as `x.std()` does.": lambda x, degree: (
                    np.vander((x - x.mean()) / x.std(ddof=1), degree + 1, increasing=True)
                ),
            },
            noun="design matrix",
        ),
        armijo_rate=Function(
            armijo_rate,
            _points,
            mistakes={
                "Those are the new weights. This time, return the rate.": lambda f, w, g: (
                    w - armijo_rate(f, w, g) * g
                ),
                "You accept any fall in f. Ask for at least α‖g‖²/2.": partial(_rate, progress=0),
                "The test needs the squared length of the gradient.": partial(_rate, power=1),
                "You halve before the first test, so α = 1 is not tried.": partial(
                    _rate, first=0.5
                ),
            },
            noun="rate",
            forbid=_FINISHED,
        ),
        descent_path=Function(
            descent_path,
            _runs,
            mistakes={
                "The start is missing. Begin the list with `w`.": partial(_part, slice(1, None)),
                "That is the last iterate. Return them all, as a list.": partial(_part, -1),
                "You compare ‖g‖ with `tol` itself. Multiply `tol` by the first gradient's length.": _absolute,
                "You compare the squares of the lengths, so `tol` must be squared too.": lambda f, grad, w, tol, most: (
                    descent_path(f, grad, w, tol**0.5, most)
                ),
                "You allow one step more than `max_steps`.": lambda f, grad, w, tol, most: (
                    descent_path(f, grad, w, tol, most + 1)
                ),
                "Every entry is the last iterate: `w -= …` changes the array that is already in the list. Write `w = w - …`.": lambda *run: (
                    [descent_path(*run)[-1]] * len(descent_path(*run))
                ),
            },
            noun="path",
            forbid=_FINISHED,
        ),
        fit_polynomial=Function(
            fit_polynomial,
            _curves,
            mistakes={
                "That is the last iterate. Return the whole path.": lambda *fit: fit_polynomial(
                    *fit
                )[-1],
                "You descend on the sum of the squares. Take their mean.": lambda x, y, degree, tol: (
                    _fit(x, y, degree, tol, scale=(len(x), len(x)))
                ),
                "The gradient lacks its factor 2.": partial(_fit, scale=(1, 0.5)),
            },
            noun="path",
            forbid=_FINISHED,
        ),
    ),
    hints=[
        "Work from the top, and run the cell after each function. `armijo_rate` is the loop of exercise 8.",
        "In `descent_path`, work out `tol * np.linalg.norm(grad(w))` once, before the loop. In each turn, test first, then step, then append.",
        "Inside `fit_polynomial`, build `X` and define two functions of `w` alone, the loss and its gradient. Hand them to `descent_path`, with `np.zeros(degree + 1)`.",
    ],
    explanation=r"""Multiplying the loss by a constant multiplies every gradient by it, so a rule that
    compares $\|g\|$ with its first value asks for the same accuracy in any units. The test comes
    before the step, so that a start at the minimum takes none. On the cars, backtracking needs fewer
    steps than $1/L$, since it takes a longer one whenever the valley allows. But each rate that it
    tries costs a pass through the data.""",
)

EXERCISES = [
    P_NORM_GRADIENT,
    NORM_SQUARES,
    CONVEX_OR_NOT,
    TWO_STEPS,
    MSE_GRADIENT,
    RATE_LIMITS,
    EXACT_STEP,
    BACKTRACKING,
    LMS_EPOCH,
    TUNE_DESCENT,
    WHOLE_DESCENT,
]
