"""Exercises for lecture 1, optimisation theory."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import coursekit as ck
from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Exercise, Formula, Function, Steps, Value
from coursekit.exercises.deferred import built, sp

w1, w2, w3, g1, g2, g3, c = sp.symbols("w1 w2 w3 g1 g2 g3 c", real=True)
h = sp.Symbol("h", positive=True)

AXIS_DERIVATIVES = Exercise(
    "axis_derivatives",
    "Partial derivatives are directional derivatives",
    Steps(
        quotient=Formula(
            2 * w1 * w2 + h * w2,
            {
                "That is already the limit. Before it is taken, the quotient still holds $h$.": 2
                * w1
                * w2,
                "That is the difference. Divide it by $h$.": 2 * h * w1 * w2 + h**2 * w2,
            },
        ),
        limit=Formula(
            2 * w1 * w2, {"That is its value at $(1, 2, -1)$. Give the formula.": sp.Integer(4)}
        ),
        slopes=Value([4, 0, 6], {"Mind the sign: $(-1)^3 = -1$.": [4, 2, 6]}),
        reason=Choice(
            "b",
            {
                "a": "They are, but the argument uses only one of them at a time.",
                "b": "The two definitions are then the same limit.",
                "c": "The gradient can point anywhere. In this example it lies along no axis.",
            },
        ),
    ),
    hints=[
        "$w + he_1$ is the point $(w_1 + h, w_2, w_3)$.",
        "The term $w_2 w_3^3$ cancels in the difference. Expand $(w_1 + h)^2$.",
        r"The gradient is $(2w_1w_2,\; w_1^2 + w_3^3,\; 3w_2w_3^2)^\top$.",
    ],
    explanation=r"""The point $w + he_j$ is $w$ with $w_j$ replaced by $w_j + h$. So $\nabla_{e_j} f$ is
    the limit of $\big(f(\dots, w_j + h, \dots) - f(\dots, w_j, \dots)\big)/h$, and that is the definition
    of $\partial f/\partial w_j$, for each $j = 1, \dots, d$. In the example the quotient is
    $\big((w_1 + h)^2 - w_1^2\big) w_2/h = 2w_1w_2 + hw_2$, which tends to $2w_1w_2$.""",
)

LENGTH = sp.sqrt(g1**2 + g2**2 + g3**2)
FASTEST_INCREASE = Exercise(
    "fastest_increase",
    "The direction of fastest increase",
    Steps(
        bound=Formula(LENGTH, {"That is the squared length. Take its root.": LENGTH**2}),
        best=Formula(
            [g1 / LENGTH, g2 / LENGTH, g3 / LENGTH],
            {"That points the right way, but its length is not 1.": [g1, g2, g3]},
        ),
        rate=Value(
            np.sqrt(52),
            {
                "That is the squared length of the gradient.": 52,
                "That is the steepest slope along an axis. A direction between the axes does better.": 6,
                "That adds the slopes along the axes. The rate is the gradient's length.": 10,
            },
        ),
    ),
    hints=[
        r"Put $a = g$ and $b = u$. What is $\|u\|$?",
        r"Try a multiple of $g$ for $u$, and use $g^\top g = \|g\|^2$.",
        r"At $(1, 2, -1)$ the gradient is $(4, 0, 6)^\top$.",
    ],
    explanation=r"""For a unit vector, $\nabla_u f = g^\top u \le \|g\|\,\|u\| = \|g\|$. The choice
    $u = g/\|g\|$ gives $g^\top g/\|g\| = \|g\|$, so the bound is attained. No other direction attains it,
    because Cauchy–Schwarz is an equality only for vectors that point the same way. In the example the
    direction is $(2, 0, 3)^\top/\sqrt{13}$ and the rate is $2\sqrt{13}$.""",
)


def rosenbrock_gradient(w: Vector) -> Vector:
    height = w[1] - w[0] ** 2
    return np.array([-2 * (1 - w[0]) - 400 * w[0] * height, 200 * height])


def _points(rng: np.random.Generator) -> Iterator[tuple[Vector]]:
    yield (np.array([2.0, 1.0]),)
    for _ in range(4):
        yield (rng.normal(size=2).round(2),)


ROSENBROCK_GRADIENT = Exercise(
    "rosenbrock_gradient",
    "A gradient in code",
    Function(
        rosenbrock_gradient,
        _points,
        mistakes={
            "The chain rule gives $(1 - w_1)^2$ an inner derivative of $-1$.": lambda w: (
                rosenbrock_gradient(w) + [4 * (1 - w[0]), 0]
            ),
            "In the first component, multiply by the inner derivative of `height`, which is $-2w_1$.": lambda w: [
                -2 * (1 - w[0]) + 200 * (w[1] - w[0] ** 2),
                200 * (w[1] - w[0] ** 2),
            ],
            "The second term depends on $w_1$ too, so it adds to the first component.": lambda w: [
                -2 * (1 - w[0]),
                200 * (w[1] - w[0] ** 2),
            ],
        },
        noun="gradient",
    ),
    hints=[
        "Only the second term holds $w_2$, but both hold $w_1$.",
        "The derivative of `100 * height**2` is `200 * height` times the derivative of `height`.",
        "`height` has the derivative $-2w_1$ with respect to $w_1$, and 1 with respect to $w_2$.",
    ],
    explanation="Apply the chain rule to each square. Both components vanish at the minimum, $(1, 1)$.",
)


def _expansion(point: list[int], share: float = 1) -> Any:
    """Return the Taylor polynomial with only a `share` of its second-order term."""
    from coursekit.calculus import taylor  # Here, as it imports sympy.

    f = built((w1 - 1) * (w2 - 2) ** 2)
    linear, full = (taylor(f, point, order) for order in (1, 2))
    return sp.expand(linear + share * (full - linear))


def _taylor_question(point: list[int]) -> Formula:
    mistakes = {
        "That is the linear approximation. Add the term with the Hessian.": lambda: _expansion(
            point, 0
        ),
        "The second-order term needs its factor ½.": lambda: _expansion(point, 2),
        "That is $f$ itself, which has degree three.": (w1 - 1) * (w2 - 2) ** 2,
    }
    mistakes[r"The cross term occurs twice in $\Delta^\top H \Delta$, which cancels its ½."] = (
        lambda: (
            _expansion(point)
            - _expansion(point).diff(w1, w2) * (w1 - point[0]) * (w2 - point[1]) / 2
        )
    )
    if any(point):
        message = r"The expansion is in $\Delta = w - (2, 3)$, but you wrote $w$ in its place."
        mistakes[message] = lambda: _expansion(point).subs({w1: w1 + 2, w2: w2 + 3})
    return Formula(lambda: _expansion(point), mistakes)


TAYLOR_POLYNOMIAL = Exercise(
    "taylor_polynomial",
    "A polynomial of degree two",
    Steps(origin=_taylor_question([0, 0]), other=_taylor_question([2, 3])),
    hints=[
        "Find the gradient and the Hessian as formulas, and then put in each point.",
        r"$\nabla f = \big((w_2 - 2)^2,\; 2(w_1 - 1)(w_2 - 2)\big)^\top$.",
        r"At $(2, 3)$: $f = 1$, $\nabla f = (1, 2)^\top$, $H$ has rows $(0, 2)$ and $(2, 2)$, and $\Delta = (w_1 - 2, w_2 - 3)^\top$.",
    ],
    explanation=r"""The Hessian has $H_{11} = 0$, $H_{12} = 2(w_2 - 2)$ and $H_{22} = 2(w_1 - 1)$. At the
    origin $f = -4$, $\nabla f = (4, 4)^\top$, $H_{12} = -4$ and $H_{22} = -2$. At $(2, 3)$ the expansion is
    $1 + \Delta_1 + 2\Delta_2 + 2\Delta_1\Delta_2 + \Delta_2^2$. The two polynomials differ: an
    approximation belongs to its point.""",
)


def _definiteness_question(right: str, why: str, nudge: str, tempting: dict[str, str]) -> Choice:
    names = [
        f"{sign} {kind}"
        for sign in ("positive", "negative")
        for kind in ("definite", "semidefinite")
    ]
    return Choice(right, dict.fromkeys([*names, "indefinite"], nudge) | tempting | {right: why})


CLASSIFY_MATRICES = Exercise(
    "classify_matrices",
    "Classify three matrices",
    Steps(
        A=_definiteness_question(
            "indefinite",
            "The determinant is $-3$, so the two eigenvalues have opposite signs.",
            "The determinant is the product of the eigenvalues. What is its sign?",
            {"positive definite": r"Positive entries are not enough. Try $w = (1, -1)^\top$."},
        ),
        B=_definiteness_question(
            "negative definite",
            "The leading minors, $-3$ and $5$, alternate, starting with a negative one.",
            "Work out the leading minors of $-B$.",
            {
                "indefinite": "The minors do have both signs, but that is the mark of another kind. Test $-B$.",
                "negative semidefinite": "True, but no eigenvalue is zero, so a stronger name applies.",
            },
        ),
        C=_definiteness_question(
            "positive semidefinite",
            "The eigenvalues are 0 and 5.",
            "The eigenvalues multiply to the determinant and add up to the sum of the diagonal.",
            {"positive definite": r"Try $w = (1, 2)^\top$, or work out the determinant."},
        ),
    ),
    hints=[
        "Start with the two leading minors of each matrix.",
        "If a minor is zero, turn to the eigenvalues. Their sum is the sum of the diagonal.",
        "The determinants are $-3$, $5$ and $0$.",
    ],
    explanation=r"""For a $2 \times 2$ matrix, a negative determinant means indefinite, a positive one
    definite, and a zero one semidefinite. In the last two cases the diagonal gives the sign.""",
)

VECTOR_FORM = Exercise(
    "vector_form",
    "The vector form",
    Steps(
        a=Value(1),
        b=Value(
            [0, 0],
            {
                "Those multiply the squares. $b$ holds the coefficients of $w_1$ and $w_2$ themselves.": [
                    -2,
                    -1,
                ]
            },
        ),
        H=Value(
            [[-4, 0], [0, -2]],
            {
                "The form has a factor ½, so the diagonal holds twice the coefficients.": [
                    [-2, 0],
                    [0, -1],
                ]
            },
        ),
    ),
    hints=[
        "Find the value, the gradient and the Hessian at the origin.",
        "There are no linear terms and no cross term. What is the second derivative of $-2w_1^2$?",
    ],
    explanation=r"""$f(0) = 1$, and $\nabla f = (-4w_1, -2w_2)^\top$ vanishes at the origin.
    Differentiating again gives a diagonal, negative definite Hessian, so the origin is the maximum.""",
)

FIND_AND_CLASSIFY = Exercise(
    "find_and_classify",
    "Find and classify",
    Steps(
        minimum=Value([1, 1], {"That point is stationary, but its Hessian is indefinite.": [0, 0]}),
        saddle=Value(
            [0, 0], {"That point is stationary, but its Hessian is positive definite.": [1, 1]}
        ),
        eigenvalue=Value(
            3,
            {
                "That is the largest one.": 9,
                "That is a diagonal entry, and this Hessian is not diagonal.": 6,
            },
        ),
        reach=Choice(
            "local",
            {
                "local": r"Along the $w_1$ axis, $f = w_1^3$ falls without limit.",
                "global": "The Hessian speaks only for a neighbourhood. Try $w = (-10, 0)$.",
            },
        ),
    ),
    hints=[
        "Set both partial derivatives to zero, and substitute one equation into the other.",
        "$w_2 = w_1^2$ and $w_1 = w_2^2$ give $w_1^4 = w_1$.",
        "The Hessian has rows $(6w_1, -3)$ and $(-3, 6w_2)$.",
    ],
    explanation=r"""$\nabla f = (3w_1^2 - 3w_2,\; 3w_2^2 - 3w_1)^\top$ vanishes when $w_1^4 = w_1$, so at
    $(0, 0)$ and $(1, 1)$. At the origin the Hessian has eigenvalues $\pm 3$: a saddle. At $(1, 1)$ it has
    eigenvalues $6 \pm 3$: a minimum, with $f = -1$. But $f(-10, 0) = -1000$.""",
)

ELLIPTIC_CONTOURS = Exercise(
    "elliptic_contours",
    "Elliptic contours",
    Steps(
        level=Value(1, {"$f = 0$ is a whole curve, and so is $f = 0.5$. How high can $f$ go?": 0}),
        A=Formula(
            sp.sqrt((1 - c) / 2),
            {
                "That is $A^2$. Take its root.": (1 - c) / 2,
                "That is the semi-axis along $w_2$. The steeper direction has the shorter axis.": sp.sqrt(
                    1 - c
                ),
            },
            ranges={"c": (-3, 0.9)},
        ),
        B=Formula(
            sp.sqrt(1 - c), {"That is $B^2$. Take its root.": 1 - c}, ranges={"c": (-3, 0.9)}
        ),
    ),
    hints=[
        "What is the largest value that $f$ takes?",
        "Rearrange $f = c$ to $2w_1^2 + w_2^2 = 1 - c$, and divide by the right-hand side.",
        "To find $A$, put $w_2 = 0$ and solve for $w_1$.",
    ],
    explanation=r"""$f = c$ means $2w_1^2 + w_2^2 = 1 - c$. This has no solution for $c > 1$, and only the
    origin for $c = 1$. For $c < 1$, dividing by $1 - c$ gives $w_1^2/A^2 + w_2^2/B^2 = 1$ with
    $A^2 = (1 - c)/2$ and $B^2 = 1 - c$, which is an ellipse.""",
)


def _penguins() -> tuple[Matrix, Vector]:
    table = ck.load_dataset("penguins").dropna(subset=["flipper_length_mm", "body_mass_g"])
    x, z = table["flipper_length_mm"] / 10 - 20, table["bill_length_mm"] / 10 - 4.4
    return np.column_stack([np.ones(len(x)), x, z]), table["body_mass_g"].to_numpy() / 1000


def penguin_hessian() -> Matrix:
    columns, y = _penguins()  # the columns 1, x and z, and the masses
    return 2 * columns.T @ columns / len(y)


def penguin_b() -> Vector:
    columns, y = _penguins()
    return -2 * columns.T @ y / len(y)


def best_weights() -> Vector:
    return np.asarray(np.linalg.solve(penguin_hessian(), -penguin_b()))


def flattest_direction() -> Vector:
    _, eigenvectors = np.linalg.eigh(penguin_hessian())
    return eigenvectors[:, 0]


PENGUIN_BOWL = Exercise(
    "penguin_bowl",
    "An investigation",
    Steps(
        H=Value(
            penguin_hessian,
            {
                "Those are sums. The loss is a mean, so divide by $N$.": lambda: (
                    342 * penguin_hessian()
                )
            },
        ),
        b=Value(penguin_b),
        weights=Value(best_weights),
        flattest=Value(
            flattest_direction,
            {
                "That is the steepest direction. Take the smallest eigenvalue.": lambda: (
                    np.linalg.eigh(penguin_hessian())[1][:, -1]
                ),
                "That is a row of the matrix. The eigenvectors are its columns.": lambda: (
                    np.linalg.eigh(penguin_hessian())[1][0]
                ),
            },
            accept=lambda v: abs(v @ flattest_direction()) > 0.9999 * np.linalg.norm(v),
        ),
    ),
    hints=[
        "In section 6, $H$ holds twice the mean of each product of $1$ and $x$. Now $z$ joins them.",
        "With `columns = [np.ones(len(x)), x, z]`, entry $(j, l)$ of $H$ is `2 * np.mean(columns[j] * columns[l])`.",
        "Entry $j$ of $b$ is `-2 * np.mean(columns[j] * y)`. The flattest direction is the first column of `np.linalg.eigh(H)[1]`.",
    ],
    explanation="""Long flippers go with long bills. So more weight on one and less on the other changes the
    predictions little, and the bowl is flattest in that direction. The bill adds almost nothing that the
    flipper had not told us: the loss falls only from 0.155 to 0.154.""",
)

EXERCISES = [
    AXIS_DERIVATIVES,
    FASTEST_INCREASE,
    ROSENBROCK_GRADIENT,
    TAYLOR_POLYNOMIAL,
    CLASSIFY_MATRICES,
    VECTOR_FORM,
    FIND_AND_CLASSIFY,
    ELLIPTIC_CONTOURS,
    PENGUIN_BOWL,
]
