"""Exercises for the opening notebook: a check of what the course assumes."""

import numpy as np

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Exercise, Formula, Function, Steps, Value
from coursekit.exercises.deferred import sp
from coursekit.exercises.inputs import regression_problems

w, v = sp.symbols("w v", real=True)


def mean_square(r: Vector) -> float:
    return float(np.mean(r**2))


WARM_UP = Exercise(
    "warm_up",
    "Warm up",
    Function(
        mean_square,
        lambda rng: [(np.array([1.0, -2, 4]),), (rng.normal(size=5),), (rng.normal(size=8),)],
        mistakes={
            "That is the sum of the squares. A mean divides it by their number.": lambda r: r @ r,
            "That is the square of the mean. Square first.": lambda r: np.mean(r) ** 2,
        },
    ),
    hints=["`r**2` squares every entry.", "`np.mean(a)` gives the mean of an array `a`."],
    explanation="Square every entry, and then take the mean.",
)

CALCULUS_CHECK = Exercise(
    "calculus_check",
    "Calculus",
    Steps(
        chain=Formula(
            6 * (3 * w - 1), {"Multiply by the inner derivative, which is 3.": 2 * (3 * w - 1)}
        ),
        partial=Formula(
            w**2 + sp.exp(v), {"That is the derivative with respect to $w$.": 2 * w * v}
        ),
        integral=Value(
            1,
            {
                "You differentiated. Look for a function whose derivative is $3w^2$.": 6,
                "The derivative of $3w^3$ is $9w^2$. Divide by the new power.": 3,
            },
        ),
    ),
    hints=[
        "For `partial`, treat $w^2$ as a constant.",
        "The chain rule gives $2(3w - 1)$ times the derivative of $3w - 1$. The derivative of $w^3$ is $3w^2$.",
    ],
    explanation="The chain rule gives $2(3w - 1) \\cdot 3$. With $w$ fixed, $w^2 v$ is a multiple of $v$. The integral is $1^3 - 0^3$.",
)

MATRIX_CHECK = Exercise(
    "matrix_check",
    "Matrices",
    Steps(
        product=Value([5, 7], {"Use the whole of each row, not just the diagonal entry.": [2, 6]}),
        form=Value(26, {r"That is $\|Au\|^2$. Take the dot product of $Au$ with $u$.": 74}),
        determinant=Value(3, {"The product of the other diagonal is subtracted.": 5}),
        eigenvalues=Value(
            [1, 3],
            {
                "Right numbers: list the smaller first.": [3, 1],
                "Only a diagonal or triangular matrix shows its eigenvalues.": [2, 2],
            },
        ),
    ),
    hints=[
        "Each entry of $Au$ is a row of $A$ times $u$.",
        "Which two numbers add up to $2 + 2$ and multiply to the determinant?",
    ],
    explanation=r"$Au = (2 + 3,\; 1 + 6)^\top$, and its dot product with $u$ is $5 + 21$. The determinant is $4 - 1$, so the eigenvalues have the sum 4 and the product 3.",
)


def worst_miss(X: Matrix, y: Vector, w: Vector) -> float:
    return np.max(np.abs(X @ w - y))


NUMPY_CHECK = Exercise(
    "numpy_check",
    "numpy",
    Function(
        worst_miss,
        lambda rng: [*regression_problems(rng), (np.eye(2), np.array([9.0, -1]), np.ones(2))],
        mistakes={
            "A large negative difference counts too. Take absolute values before the maximum.": lambda X, y, w: (
                np.max(X @ w - y)
            ),
            "You take the maximum first, which misses a large negative difference. Apply `np.abs` first.": lambda X, y, w: (
                abs(np.max(X @ w - y))
            ),
        },
    ),
    hints=[
        "`X @ w` is the matrix product. `X * w` is something else.",
        "Apply `np.abs`, and then `np.max`.",
    ],
    explanation="`X @ w - y` holds all the differences, so no loop is needed.",
)

EXERCISES = [WARM_UP, CALCULUS_CHECK, MATRIX_CHECK, NUMPY_CHECK]
