"""Homework on lecture 1. Its answers are public: write your own sheet for work that counts."""

from collections.abc import Iterator

import numpy as np
import sympy as sp
from numpy.random import Generator
from scipy.optimize import root

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.marking import Part, Problem, Written, tex

TITLE = "Homework 1: Optimisation theory"
INSTRUCTIONS = r"""
Allow about two hours. Work questions 1 to 3 by hand. As in the lecture, $H$ is the Hessian, and a
directional derivative is taken along a unit vector. Vectors are columns, but you type them as lists.
"""


def hillside(rng: Generator) -> Problem:
    u = rng.permutation([0.6, 0.8])
    u, v = np.array([u, u[::-1]]) * rng.choice([-1, 1], 2)
    while True:
        g = rng.choice(np.arange(2, 10), 2, replace=False) * rng.choice([-1, 1], 2)
        step = rng.permutation([5, 12]) * rng.choice([-1, 1], 2)
        slopes = np.array([g @ u, g @ v])
        if min(abs(slopes)) > 1 and 13 < abs(g @ step) < 12 * np.linalg.norm(g):
            break
    here = rng.integers(1, 5, 2)
    across = np.array([g[1], -g[0]]) * np.sign(g[1])
    length = np.linalg.norm(g)
    return Problem(
        "Two slopes are enough",
        rf"""
        A surveyor stands at $p = {tex(here)}^\top$ on a smooth hillside of height $f(w)$. She measures
        the directional derivatives along two unit vectors:
        $$\nabla_u f = {tex(slopes[0])} \text{{ along }} u = {tex(u)}^\top, \qquad \nabla_v f = {tex(slopes[1])} \text{{ along }} v = {tex(v)}^\top .$$
        """,
        Part(
            "hill_gradient",
            1,
            r"Find $\nabla f(p)$.",
            Value(
                g,
                {
                    "Those are the slopes along $u$ and $v$. The gradient holds those along the axes.": slopes,
                    r"Adding $(\nabla_u f)\,u$ and $(\nabla_v f)\,v$ works only if $u$ and $v$ are perpendicular.": slopes
                    @ [u, v],
                },
            ),
            rf"Solve the two linear equations $\nabla f^\top u = {tex(slopes[0])}$ and $\nabla f^\top v = {tex(slopes[1])}$.",
        ),
        Part(
            "slope_to_hut",
            1,
            rf"She sets off straight towards a hut at ${tex(here + step)}^\top$. Find the directional derivative at $p$.",
            Value(
                g @ step / 13,
                {"Divide the vector from $p$ to the hut by its length first.": g @ step},
            ),
            rf"The hut lies ${tex(step)}$ away, at a distance of 13. Take the dot product with $\nabla f$ and divide by 13.",
        ),
        Part(
            "level_direction",
            1,
            "Find the unit vector along the contour at $p$ whose first entry is positive.",
            Value(
                across / length,
                {
                    "That is the right direction, but its length must be 1.": across,
                    "That lies along the gradient. The contour is perpendicular to it.": g
                    * np.sign(g[0])
                    / length,
                },
            ),
            rf"${tex(across)}$ is perpendicular to $\nabla f$. Divide it by its length, $\sqrt{{{g @ g}}}$.",
        ),
    )


def taylor(rng: Generator) -> Problem:
    # An odd b keeps every entry of the Hessian away from 0.
    a, b, k = 4 * int(rng.integers(2, 8)), int(rng.choice([3, 5, 7, 9])), int(rng.integers(3, 7))
    w1, w2 = sp.symbols("w1 w2", real=True)
    g = sp.Matrix([a + 2 * b, -a // 4])
    H = sp.Matrix([[a - 2 * b, b - a // 2], [b - a // 2, a // 4]])
    w = sp.Matrix([w1, w2])
    delta = w - sp.Matrix([1, 2])
    plane, bend = a // 2 + g.dot(delta), delta.dot(H * delta)
    return Problem(
        "A quadratic stand-in",
        rf"For positive weights, let $$f(w) = \frac{{{a}\,w_1^2}}{{w_2}} + {b}\,w_2 \log w_1 ,$$ where $\log$ is the natural logarithm.",
        Part(
            "taylor_hessian",
            1,
            r"Find the Hessian at $(1, 2)^\top$.",
            Value(
                np.array(H, dtype=float),
                {
                    "The derivative of $1/w_1$ is $-1/w_1^2$: look at the sign in $H_{11}$.": np.array(
                        H + sp.diag(4 * b, 0), dtype=float
                    ),
                    "The second derivative of $1/w_2$ is $+2/w_2^3$: look at the sign of $H_{22}$.": np.array(
                        H - sp.diag(0, a // 2), dtype=float
                    ),
                },
            ),
            rf"""
            Differentiate $\nabla f = ({2 * a} w_1/w_2 + {b} w_2/w_1,\ -{a} w_1^2/w_2^2 + {b} \log w_1)^\top$
            once more, and then put in the point.
            """,
        ),
        Part(
            "taylor_polynomial",
            2,
            r"""
            Find the quadratic approximation $q(w)$ to $f$ about $(1, 2)^\top$, as a formula in $w_1$ and
            $w_2$. You need not multiply out.
            """,
            Formula(
                plane + bend / 2,
                {
                    r"The quadratic term is $\tfrac12 \Delta^\top H \Delta$: you left out the half.": plane
                    + bend,
                    r"The cross term appears twice in $\Delta^\top H \Delta$, which cancels its half.": plane
                    + (bend - H[0, 1] * delta[0] * delta[1]) / 2,
                    r"Expand in $\Delta = (w_1 - 1,\ w_2 - 2)^\top$, and not in $w$ itself.": a // 2
                    + g.dot(w)
                    + w.dot(H * w) / 2,
                    "You left out the value of $f$ at the point.": plane + bend / 2 - a // 2,
                },
            ),
            rf"""
            There $f = {a // 2}$ and $\nabla f = {tex(list(g))}^\top$. With $\Delta = (w_1 - 1,\ w_2 - 2)^\top$,
            $q = f + \nabla f^\top \Delta + \tfrac12 \Delta^\top H \Delta$.
            """,
        ),
        Part(
            "error_ratio",
            1,
            rf"Let $e(t)$ be the error $f - q$ at $(1 + t,\ 2)^\top$. Find the limit of $e({k}t)/e(t)$ as $t \to 0$.",
            Value(
                k**3,
                {
                    "That is the ratio for the linear approximation. $q$ matches the second derivatives too.": k
                    * k,
                    "The error is not proportional to the distance. Which power of $t$ is the first that $q$ misses?": k,
                },
            ),
            rf"The third derivative along $w_1$ is {4 * b}, not 0, so $e(t) \approx {4 * b}\,t^3/6$ and the ratio tends to ${k}^3$.",
        ),
    )


def two_layers(rng: Generator) -> Problem:
    x, t, spare = int(rng.integers(2, 5)), int(rng.integers(2, 4)), int(rng.integers(2, 8))
    sign = int(rng.choice([-1, 1]))
    y, strength = sign * (x * t * t + spare), x * spare
    lam = sp.Symbol("lam", positive=True)
    H = sp.Matrix([[2 * lam, -2 * x * y], [-2 * x * y, 2 * lam]])
    return Problem(
        "The smallest neural network",
        rf"""
        A network with two layers multiplies its input by $w_1$ and then by $w_2$. It is trained on one
        sample, and pays $\lambda \ge 0$ for the size of its weights:
        $$f(w) = ({x}\,w_1 w_2 {-y:+})^2 + \lambda\,(w_1^2 + w_2^2) .$$
        The origin is a stationary point for every $\lambda$.
        """,
        Part(
            "origin_hessian",
            1,
            r"Find the Hessian at the origin, as a formula in $\lambda$, written `lam`.",
            Formula(
                H,
                {
                    "The square holds a term in $w_1 w_2$, so the mixed derivative is not 0.": 2
                    * lam
                    * sp.eye(2),
                    r"The second derivative of $\lambda w_1^2$ is $2\lambda$.": H - lam * sp.eye(2),
                },
            ),
            rf"Up to second order, $f = {y * y} {-2 * x * y:+}\,w_1 w_2 + \lambda\,(w_1^2 + w_2^2)$.",
        ),
        Part(
            "critical_strength",
            1,
            r"The origin is a saddle if $\lambda < \lambda_0$, and a strict minimum if $\lambda > \lambda_0$. Find $\lambda_0$.",
            Value(
                abs(x * y),
                {
                    "A positive diagonal is not enough. Both eigenvalues must be positive.": 0,
                    r"The diagonal of $H$ holds $2\lambda$, not $\lambda$.": abs(2 * x * y),
                },
            ),
            rf"The eigenvalues are $2\lambda \pm {abs(2 * x * y)}$.",
        ),
        Part(
            "trained_weights",
            1,
            rf"For $\lambda = {strength}$, find the stationary point that has $w_1 > 0$.",
            Value(
                [t, sign * t],
                {
                    "Look again at the sign that $w_1 w_2$ must have.": [t, -sign * t],
                    "You found $w_1^2$. Take its root.": [t * t, sign * t * t],
                },
            ),
            rf"""
            With $r = {x} w_1 w_2 {-y:+}$, the gradient vanishes if ${x} r w_2 = -{strength} w_1$ and
            ${x} r w_1 = -{strength} w_2$. Away from the origin this needs $w_2 = \pm w_1$ and $r = \mp {spare}$.
            Only $w_2 = {"-" * (sign < 0)}w_1$ has a real solution, with $w_1^2 = {t * t}$.
            """,
        ),
        Part(
            "flat_valley",
            2,
            r"""
            Now let $\lambda = 0$. Find all the global minima, and say why they are global. Are they strict? Without computing it,
            explain why the Hessian cannot be positive definite at any of them.
            """,
            Written(
                rf"""
                $f$ is a square, so it is at least 0, and it is 0 on the whole hyperbola
                $w_1 w_2 = {tex(sp.Rational(y, x))}$. Every ball about one of these minima holds others, so none is
                strict. A stationary point with a positive definite Hessian is a strict minimum, so the
                Hessian cannot be positive definite: it has the eigenvalue 0, along the hyperbola.
                """,
                "1 for the hyperbola, with $f \\ge 0$ as the reason, and not strict. 1 for arguing from the "
                "sufficient condition, or from zero curvature along the hyperbola.",
            ),
        ),
    )


def bowls(rng: Generator) -> Iterator[tuple[Vector, Matrix]]:
    for d in [2, 3, 5]:
        A = rng.integers(-2, 3, (d, d)).astype(float)
        twist = np.triu(rng.integers(1, 4, (d, d)), 1)
        yield (
            rng.integers(2, 9, d) * rng.choice([-1.0, 1], d),
            A.T @ A + np.eye(d) + twist - twist.T,
        )


def contours(rng: Generator) -> Iterator[tuple[Vector, Matrix, float]]:
    for b, C in bowls(rng):
        yield b, C, float(rng.integers(2, 9))


def lowest_point(b: Vector, C: Matrix) -> Vector:
    return np.linalg.solve(C + C.T, -b).astype(float)


def semi_axes(b: Vector, C: Matrix, level: float) -> Vector:
    least = b @ np.linalg.solve(C + C.T, -b) / 2
    return np.sqrt(2 * (level - least) / np.linalg.eigvalsh(C + C.T))


def in_code(rng: Generator) -> Problem:
    example = np.array([-2.0, 6]), np.array([[2.0, 3], [-1, 2]])
    return Problem(
        "Somebody else's quadratic",
        r"""
        A program stores a quadratic in $d$ weights as a vector `b` and a square matrix `C`, with
        $$f(w) = b^\top w + w^\top C w .$$
        There is no factor $\tfrac12$, and $C$ need not be symmetric. You may assume that the Hessian of
        $f$ is positive definite. Use numpy alone.
        """,
        Part(
            "lowest_point",
            2,
            "Return the minimiser of $f$.",
            Function(
                lowest_point,
                bowls,
                {
                    "The Hessian is $2C$ only if $C$ is symmetric.": lambda b, C: np.linalg.solve(
                        2 * C, -b
                    ),
                    "$C$ is not the Hessian: it is not symmetric, and $f$ has no half.": lambda b, C: (
                        np.linalg.solve(C, -b)
                    ),
                    r"$f$ has no half, so its Hessian is $C + C^\top$, undivided.": lambda b, C: (
                        2 * lowest_point(b, C)
                    ),
                },
                noun="minimiser",
            ),
            r"The Hessian is $H = C + C^\top$, and $\nabla f = b + Hw$.",
            example=example,
        ),
        Part(
            "semi_axes",
            2,
            r"""
            The contour on which $f$ equals `level` is an ellipse, or its like in $d$ dimensions. Return
            the lengths of its $d$ semi-axes, longest first. `level` is above the least value of $f$.
            """,
            Function(
                semi_axes,
                contours,
                {
                    "Measure the level from the least value $f^*$, which is not 0.": lambda b, C, level: (
                        semi_axes(0 * b, C, level)
                    ),
                    "The smallest eigenvalue gives the longest axis, which comes first.": lambda b, C, level: (
                        semi_axes(b, C, level)[::-1]
                    ),
                    "Those are the squares of the semi-axes.": lambda b, C, level: (
                        semi_axes(b, C, level) ** 2
                    ),
                },
            ),
            r"They are $\sqrt{2(c - f^*)/\lambda_j}$ at the level $c$, where $f^* = \tfrac12 b^\top w^*$.",
            example=(*example, 4.0),
        ),
    )


def _survey(w: Vector, stations: Matrix, distances: Vector) -> tuple[float, Vector, Matrix]:
    """Return the beacon's loss, gradient and Hessian."""
    offsets, N = w - stations, len(stations)
    r = (offsets**2).sum(axis=1) - distances**2
    return r @ r / N, 4 * r @ offsets / N, 8 * offsets.T @ offsets / N + 4 * r.mean() * np.eye(2)


def _beacon(rng: Generator) -> tuple[Matrix, Vector, Matrix]:
    """Draw data, and their best point, false minimum, saddle and a point short of the best."""
    while True:
        # Stations near one line can hardly tell the beacon from its mirror image.
        stations = np.column_stack([np.linspace(-5, 5, 12), rng.normal(0, 0.6, 12)]).round(1)
        truth = np.array([rng.uniform(-1.5, 1.5), rng.uniform(2.8, 3.4) * rng.choice([-1, 1])])
        data = (
            stations,
            (np.linalg.norm(truth - stations, axis=1) + rng.normal(0, 0.1, 12)).round(2),
        )
        points = [
            root(lambda w, *data: _survey(w, *data)[1], truth * [1, side], data).x
            for side in (1, -1, 0)
        ]
        table = np.round([*points, points[0] + rng.choice([-0.2, 0.2], 2)], 4)
        f, g, H = map(np.array, zip(*(_survey(w, *data) for w in table)))
        low, high = np.linalg.eigvalsh(H).T
        if (
            (low * [1, 1, -1, 1] > 5).all()
            and (high > 5).all()
            and abs(g[:3]).max() < 0.02
            and abs(g[3]).min() > 2
            and f[1] > 2 * f[3]
        ):
            return *data, table


def on_data(rng: Generator) -> Problem:
    stations, distances, points = _beacon(rng)
    letters = [str(letter) for letter in rng.permutation(list("ABCD"))]
    f, g, H = zip(*(_survey(w, stations, distances) for w in points))
    facts = [
        f"{letters[0]} is the lower of the two minima, with $f = {f[0]:.3g}$.",
        f"{letters[1]} is a minimum, but its $f = {f[1]:.3g}$ is above the {f[0]:.3g} of {letters[0]}.",
        f"At {letters[2]} the gradient vanishes and the Hessian is indefinite, so it is a saddle.",
        f"{letters[3]} is not stationary: its gradient has length {np.linalg.norm(g[3]):.3g}.",
    ]
    options = dict(sorted(zip(letters, facts)))
    offsets = points[2] - stations
    return Problem(
        "Four answers from an optimiser",
        r"""
        A beacon is at an unknown point $w$ of the plane. Row $i$ of `stations` is the position $p_i$ of
        one of $N = 12$ receivers, and `distances` holds their noisy measurements $s_i$ of how far away
        it is. The data are synthetic. We look for the beacon by minimising
        $$f(w) = \frac1N \sum_{i=1}^N r_i^2, \qquad r_i = \|w - p_i\|^2 - s_i^2 .$$
        Four searches ended at the points A, B, C and D, which are the rows of `candidates` in that order.
        Derive $\nabla f$ and $H$, and compute them at each. The points are rounded, so count a gradient
        shorter than 0.1 as zero.
        """,
        Part(
            "unfinished_gradient",
            1,
            r"One search stopped before it reached a stationary point. Find $\nabla f$ where it stopped.",
            Value(
                g[3],
                {
                    r"The chain rule gives two factors of 2: one from $r_i^2$, and one from $\|w - p_i\|^2$.": g[
                        3
                    ]
                    / 2,
                    "That is the gradient of the sum. $f$ is the mean.": 12 * g[3],
                },
            ),
            rf"$\nabla f = \frac4N \sum_i r_i\,(w - p_i)$, which vanishes at all but {letters[3]}.",
        ),
        Part(
            "saddle_eigenvalues",
            2,
            "One search ended at a saddle. Find the eigenvalues of $H$ there, the smaller first.",
            Value(
                np.linalg.eigvalsh(H[2]),
                {
                    r"Both factors of $r_i\,(w - p_i)$ depend on $w$. You left out the derivative of the second.": np.linalg.eigvalsh(
                        8 * offsets.T @ offsets / 12
                    ),
                    "Give the smaller first.": np.linalg.eigvalsh(H[2])[::-1],
                },
            ),
            rf"$H = \frac1N \sum_i \big(8\,(w - p_i)(w - p_i)^\top + 4 r_i I\big)$. The saddle is {letters[2]}.",
        ),
        Part(
            "false_minimum",
            1,
            "Which point is a local minimum, but certainly not the global one?",
            Choice(letters[1], options),
        ),
        given={
            "stations": stations,
            "distances": distances,
            "candidates": points[np.argsort(letters)],
        },
    )


QUESTIONS = [hillside, taylor, two_layers, in_code, on_data]
