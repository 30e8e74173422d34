"""Exercises for lecture 3, loss functions."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import SOLVERS, Choice, Exercise, Formula, Function, Steps, Value
from coursekit.exercises.deferred import sp
from coursekit.exercises.diagnoses import PENALISED_INTERCEPT
from coursekit.exercises.inputs import regression_problems
from coursekit.losses import mse_gradient

p, lam_sum = sp.symbols("p lambda_sum", positive=True)
ROUNDED = 5.1e-3  # A table of weights passes if it is right to two decimal places.


def _near(table: Callable[[], Matrix], tolerance: float) -> Callable[[Matrix], bool]:
    """Return a test that, unlike a relative one, lets a numerical fit pass for an exact zero."""
    return lambda answer: np.allclose(answer, table(), rtol=0, atol=tolerance)


BEST_CONSTANT = Exercise(
    "best_constant",
    "The best constant",
    Steps(
        absolute=Value(
            5,
            {
                "That is the mean, which belongs to the squared error.": 7,
                "That is the middle of the list as it is written. Sort it first.": 19,
                "That is the least loss. Give the prediction that attains it.": 20,
            },
        ),
        squared=Value(7, {"That is the median, which belongs to the absolute error.": 5}),
        largest=Value(
            10.5,
            {
                "That is the largest error of the best prediction. Give the prediction itself.": 8.5,
                "Predicting the largest target misses the smallest by 17. Share the miss out.": 19,
            },
        ),
        move=Value(
            0,
            {
                "That is how far the mean moves. The first answer was for the absolute error.": 34.2,
                "That is the new prediction. How far is it from the old one?": 5,
            },
        ),
    ),
    hints=[
        "Each of the three losses has a familiar kind of average as its minimiser.",
        "Sort the numbers. For the absolute error, as many must lie above the prediction as below it.",
        "You need the median, the mean, and the point halfway between the extremes.",
    ],
    explanation="""Sorted, the times are 2, 3, 5, 6 and 19. The median is 5, the mean is 35/5 = 7, and
    the midrange is (2 + 19)/2 = 10.5. With 190 for 19 there are still two targets on each side of 5,
    so the median stays, while the mean jumps to 41.2 and the midrange to 96.""",
)


def p_loss_gradient(X: Matrix, y: Vector, w: Vector, p: float) -> Vector:
    r = X @ w - y
    pulls = p * np.sign(r) * np.abs(r) ** (p - 1)
    return X.T @ pulls / len(y)


def _powers(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([0.0, 4, 3]), np.ones(2), 3
    for problem, power in zip(regression_problems(rng), [2, 1.5, 4, 2.5]):
        yield *problem, power


P_LOSS_GRADIENT = Exercise(
    "p_loss_gradient",
    "The gradient for any power",
    Function(
        p_loss_gradient,
        _powers,
        mistakes={
            "The sign of the residual is missing, so every sample has a positive influence.": lambda X, y, w, p: (
                p * X.T @ np.abs(X @ w - y) ** (p - 1) / len(y)
            ),
            "`r ** (p - 1)` is right only for even p. Raise `np.abs(r)` to the power, and put the sign back.": lambda X, y, w, p: (
                p * X.T @ (X @ w - y) ** (p - 1) / len(y)
            ),
            "A negative residual has no fractional power. Raise `np.abs(r)` to the power, not `r`.": lambda X, y, w, p: (
                p * X.T @ (np.sign(X @ w - y) * (X @ w - y) ** (p - 1)) / len(y)
            ),
            "The factor p is missing: differentiating a power brings it down.": lambda X, y, w, p: (
                p_loss_gradient(X, y, w, p) / p
            ),
            "Differentiating lowers the power from p to p − 1.": lambda X, y, w, p: (
                p_loss_gradient(X, y, w, p + 1) * p / (p + 1)
            ),
        },
        noun="gradient",
    ),
    hints=[
        "The residuals are `X @ w - y`. Each has an influence ψ(r), and `pulls` is the vector of all N.",
        "A negative number has no fractional power, so treat the size and the sign apart.",
        r"`X.T @ pulls` is $\sum_i \psi(r_i)\,\tilde x_i$, the gradient of the *summed* loss.",
    ],
    explanation=r"""With $p = 2$ we have $\psi(r) = 2r$, and this is the gradient $\frac2N X^\top r$ of
    lecture 2. Only the influence function has changed.""",
)


def weights_for_three_points() -> Matrix:
    heights = [1] + [1 / (1 + 2 ** (-1 / (p - 1))) for p in range(2, 10)]
    return np.column_stack([heights, np.zeros(9)])


THREE_POINTS_EVERY_P = Exercise(
    "three_points_every_p",
    "The three points for every power",
    Steps(
        formula=Formula(
            1 / (1 + 2 ** (-1 / (p - 1))),
            {
                "That is $1 - w_0$. The two points that act together are the upper ones.": 1
                / (1 + 2 ** (1 / (p - 1))),
                "The influence function has the power $p - 1$, not $p$.": 1 / (1 + 2 ** (-1 / p)),
            },
            ranges={"p": (1.2, 9)},
        ),
        limit=Value(0.5, {r"That is the limit as $p \to 1$.": 1}),
        weights=Value(
            weights_for_three_points,
            {
                "Put the intercept first in each row.": lambda: weights_for_three_points()[:, ::-1],
            },
            accept=_near(weights_for_three_points, ROUNDED),
        ),
    ),
    hints=[
        "One residual is $w_0$, with a positive influence. Two are $-(1 - w_0)$, with negative ones.",
        "The influences cancel when $w_0^{p-1} = 2(1 - w_0)^{p-1}$. Take the $(p - 1)$-th root of both sides.",
        "The formula divides by zero at $p = 1$, so use the median there. Or build all nine rows with `fit_p_norm([[0], [1], [-1]], [0, 1, 1], p)`.",
    ],
    explanation=r"""Mirroring the line, $w_1 \to -w_1$, leaves the loss alone, and for $p > 1$ there
    is only one minimiser. So $w_1 = 0$. The condition $w_0^{p-1} = 2(1 - w_0)^{p-1}$ then gives
    $w_0 = 2^{1/(p-1)}(1 - w_0)$. As $p \to \infty$ the root of 2 tends to 1, and $w_0$ falls to
    $\tfrac12$. For $p = 1$ the two upper points cost at least $2|1 - w_0|$ together, so the loss is at
    least $|w_0| + 2|1 - w_0|$. That is least at $w_0 = 1$, where only $w_1 = 0$ attains it.""",
)


def _best_for_repeated_x(weights: Matrix) -> bool | str:
    best = np.tile([1, 2.25], (9, 1))
    best[0, 1] = np.clip(weights[0, 1], 2, 2.5)
    right = np.abs(weights - best).max(axis=1) <= ROUNDED
    if right[1] and not right[2:].all() and np.allclose(weights, best, rtol=0, atol=0.25):
        return (
            "Your fit is right at p = 2, but only close for larger p. A general minimiser stops "
            "early on this flat loss, as section 10 explains. Reason it out, or use `fit_p_norm`."
        )
    return bool(right.all())


REPEATED_X = Exercise(
    "repeated_x",
    "Two targets at the same place",
    Steps(
        weights=Value(
            [[1, 2.25]] * 9,
            {
                "3.25 is the height of the line at $x = 1$, which is $w_0 + w_1$, not the slope.": [
                    [1, 3.25]
                ]
                * 9,
                "Put the intercept first in each row.": [[2.25, 1]] * 9,
            },
            accept=_best_for_repeated_x,
        ),
        slopes=Value(
            [2, 2.5],
            {
                "Those are the heights at $x = 1$. Subtract the intercept.": [3, 3.5],
                "Those are the two ends. Put the smaller first.": [2.5, 2],
            },
        ),
        least=Formula(
            2 / 4**p,
            {
                "That is the mean loss. $S_p$ is the sum.": 2 / 4**p / 3,
                "Two points are missed, not one.": 1 / 4**p,
            },
            ranges={"p": (1, 9)},
        ),
    ),
    hints=[
        "A line can take any height at $x = 0$ and, independently, any height at $x = 1$.",
        "So there are two separate problems: the best constant for the target 1, and the best constant for the targets 3 and 3.5.",
        "For $p > 1$ two influences cancel only halfway. For $p = 1$ they cancel anywhere in between.",
    ],
    explanation=r"""Write $u = w_0 + w_1$ for the height at $x = 1$. Then
    $S_p = |w_0 - 1|^p + |u - 3|^p + |u - 3.5|^p$, and $w_0$ and $u$ can be chosen separately. So
    $w_0 = 1$. For $p > 1$ the other two influences cancel at $u = 3.25$, which gives $w_1 = 2.25$ and two
    residuals of size $\tfrac14$. The plot is flat: changing the loss need not move the fit. For
    $p = 1$ every $u$ from 3 to 3.5 has the same loss, $\tfrac12$.""",
)

CHOOSE_THE_POWER = Exercise(
    "choose_the_power",
    "Choose the power",
    Steps(
        prices=Choice(
            "1",
            {
                "1": "A price that is ten times too high has no more influence than any other above the fit.",
                "2": "The influence grows with the residual, so a few mistyped prices would lift the fit.",
                "inf": "The mistyped prices would have the largest residuals, and decide the fit.",
            },
        ),
        chip=Choice(
            "inf",
            {
                "1": "That keeps the mean error small, but lets a few entries be far off.",
                "2": "That keeps the mean square small, but another fit has a smaller worst case.",
                "inf": "The guarantee is the largest residual, and there is no noise to mislead it.",
            },
        ),
        parcels=Choice(
            "2",
            {
                "1": "The median ignores how heavy the heaviest parcels are, but the total does not.",
                "2": "The total divided by N is the mean, which minimises the squared error.",
                "inf": "The midrange depends on two parcels only.",
            },
        ),
        shift=Value(
            12 / (1 + 27 ** (1 / 3)),
            {
                "That is the shift of the mean, $p = 2$.": 12 / 28,
                "The influences have the power $p - 1 = 3$, so take a cube root.": 12
                / (1 + 27 ** (1 / 4)),
                "Only 27 thermometers oppose the faulty one.": 12 / (1 + 28 ** (1 / 3)),
            },
        ),
    ),
    hints=[
        "Ask of each job whether a large residual is a fault in the data or the thing that matters most.",
        "For the parcels, recall which average each power gives.",
        "At a shift $s$, 27 influences of $4s^3$ cancel one of $-4(12 - s)^3$.",
    ],
    explanation="""The loss should say what a miss really costs, and how far the data can be trusted.
    For the thermometers, $27 s^3 = (12 - s)^3$ gives $3s = 12 - s$. One instrument in 28 moves the
    fit by a quarter of its error.""",
)

DIAMONDS_AND_THRESHOLDS = Exercise(
    "diamonds_and_thresholds",
    "Diamonds and thresholds",
    Steps(
        weights=Value(
            [2.5, 0, -1],
            {
                r"Each weight loses $\lambda/2$, not $\lambda$, because the slope of $(w - z)^2$ has a factor 2.": [
                    1,
                    0,
                    0,
                ],
                "A weight stops at zero. It does not cross.": [2.5, 0.5, -1],
                "The weights that survive shrink too.": [4, 0, -2.5],
                "A weight that survives keeps its sign.": [2.5, 0, 1],
            },
        ),
        all_zero=Value(
            8,
            {
                r"At that strength the largest weight has lost only $\lambda/2 = 2$.": 4,
                "That removes the first weight to go. The largest goes last.": 2,
            },
        ),
        lam_sum=Value(
            150, {"The summed error is N times larger, so its penalty must be too.": 3 / 50}
        ),
        corners=Value(10, {"That counts the corners of a cube. Here they lie on the axes.": 32}),
        faces=Value(
            32, {"That counts the faces of a cube. Here each choice of signs has one.": 10}
        ),
    ),
    hints=[
        "Uncorrelated features can be treated one at a time.",
        r"Take $\lambda/2$ off the size of each weight, but never go past zero.",
        r"A corner has one entry $\pm 1$ and the rest 0. A face is $\pm w_1 \pm \dots \pm w_5 = 1$.",
    ],
    explanation=r"""Taking 1.5 off the sizes 4, 1 and 2.5 leaves 2.5, 0 and 1. The largest lasts until
    $\lambda/2 = 4$. Multiplying $E_\lambda$ by $N$ gives $\lambda_{\text{sum}} = N\lambda$. A
    cross-polytope has $2d$ corners and $2^d$ faces, and a cube has them the other way round.""",
)


def weights_of_the_parabola(scale: float = 1) -> Matrix:
    strengths = scale * np.array([0, 0.01, 0.05, 0.1, 0.5])
    return np.column_stack([0.9 - strengths, 0.1 + strengths / 2])


def _with_strengths_on_the_mean() -> Matrix:
    table = weights_of_the_parabola(3)
    table[-1] = 0, (9.8 - 1.5 / 2) / 17
    return table


GROWING_WEIGHT = Exercise(
    "growing_weight",
    "A weight that grows",
    Steps(
        formula=Formula(
            [sp.Rational(9, 10) - lam_sum, sp.Rational(1, 10) + lam_sum / 2],
            {
                "The gradient of the squared error has a factor 2, which you have dropped.": [
                    sp.Rational(9, 10) - 2 * lam_sum,
                    sp.Rational(1, 10) + lam_sum,
                ],
                "You have added the penalty to the mean error. Here it is added to the sum.": [
                    sp.Rational(9, 10) - 3 * lam_sum,
                    sp.Rational(1, 10) + 3 * lam_sum / 2,
                ],
            },
            ranges={"lambda_sum": (0.05, 0.85)},
        ),
        weights=Value(
            lambda: weights_of_the_parabola().tolist(),
            {
                "Those strengths act on the mean error. Divide each by N = 3 for `ck.lasso_path`.": _with_strengths_on_the_mean,
                "Drop the first column, which is the intercept of 0.": lambda: np.insert(
                    weights_of_the_parabola(), 0, 0, axis=1
                ),
            },
            accept=_near(weights_of_the_parabola, ROUNDED),
        ),
        first=Value(0.9, {r"That is $\lambda$. Multiply by N = 3 for the summed error.": 0.3}),
        last=Value(
            19.6,
            {
                r"That is $\lambda$. Multiply by N = 3 for the summed error.": 19.6 / 3,
                "The gradient of the squared error has a factor 2, which you have dropped.": 9.8,
                "That holds $w_1$ at zero, but the error has a steeper slope along $w_2$.": 10.8,
            },
        ),
    ),
    hints=[
        r"The design matrix has the rows $(x_i, x_i^2)$, and $\nabla S_2 = 2(X^\top X w - X^\top y)$.",
        r"With both weights positive, solve $5w_1 + 9w_2 = 5.4 - \lambda_{\text{sum}}/2$ and $9w_1 + 17w_2 = 9.8 - \lambda_{\text{sum}}/2$.",
        r"Both weights are zero once $\lambda_{\text{sum}}$ is as large as every entry of $|\nabla S_2|$ at $w = 0$.",
    ],
    explanation=r"""$X^\top X$ has the rows $(5, 9)$ and $(9, 17)$, and $X^\top y = (5.4, 9.8)^\top$.
    Setting both components of $\nabla S_2$ to $-\lambda_{\text{sum}}$ gives
    $w = (0.9 - \lambda_{\text{sum}},\; 0.1 + \lambda_{\text{sum}}/2)$. The total falls, but $w_2$
    *grows*, and it is the larger weight that vanishes, at 0.9. The feature $x^2$ has the larger values,
    so it buys more prediction for the same penalty: this is why we standardise. From there on
    $w_2 = (9.8 - \lambda_{\text{sum}}/2)/17$, which falls from 0.55 and reaches zero at 19.6.""",
)


def _cars() -> tuple[Matrix, Vector]:
    from coursekit.datasets import load_dataset

    cars = load_dataset("auto")
    names = ["cylinders", "displacement", "horsepower", "weight", "acceleration", "year"]
    table = cars[names].to_numpy(float)
    return (table - table.mean(axis=0)) / table.std(axis=0), cars["mpg"].to_numpy()


def _lasso_of_cars(lam: float, columns: Any = slice(None)) -> tuple[int, float]:
    """Return the number of features in use, and the mean squared error."""
    from coursekit.lasso import lasso_path

    Z, mpg = _cars()
    (w,) = lasso_path(Z[:, columns], mpg, [lam])
    return int(np.count_nonzero(w[1:])), float(np.mean((w[0] + Z[:, columns] @ w[1:] - mpg) ** 2))


def _small_and_good(lam: np.ndarray) -> bool | str:
    if lam < 0:
        return "λ cannot be negative."
    in_use, error = _lasso_of_cars(float(lam))
    if in_use > 3:
        return f"That leaves {in_use} features in use. Raise λ."
    return error < 14 or f"That has a mean squared error of {error:.2f}. Lower λ."


def _refitted(error: np.ndarray) -> bool | str:
    # A third feature lowers the error by as little as 0.008, so 0.5% would let wrong fits through.
    right = _lasso_of_cars(0, [3, 5])[1]
    if abs(error - right) < 1e-3 or error in (round(right, 1), round(right, 2)):
        return True
    if error > _lasso_of_cars(4)[1]:  # The third feature leaves just above λ = 4.
        return "That is far too large. Is the penalty still on? Fit the two columns with λ = 0."
    return "That is not the error of the refit. Check which two features remain."


FEW_FEATURES_OF_CARS = Exercise(
    "few_features_of_cars",
    "An investigation",
    Steps(
        lam=Value(2, accept=_small_and_good),
        refit=Value(
            lambda: _lasso_of_cars(0, [3, 5])[1],
            {
                "That is the root of the mean squared error.": lambda: (
                    _lasso_of_cars(0, [3, 5])[1] ** 0.5
                ),
                "That is the error with all six features. Keep only the two.": lambda: (
                    _lasso_of_cars(0)[1]
                ),
            },
            accept=_refitted,
        ),
    ),
    hints=[
        "In a new cell, loop over the rows `w` of `ck.lasso_path(Z, mpg, np.arange(0, 8, 0.25))`.",
        "For each row print `np.count_nonzero(w[1:])` and the mean of `(w[0] + Z @ w[1:] - mpg) ** 2`.",
        "Look between 1.5 and 2.5 for the first part. For the second, fit `Z[:, [3, 5]]` with λ = 0.",
    ],
    explanation=r"""Any $\lambda$ from about 1.7 to 2.4 keeps horsepower, weight and year, with an error
    below 14. A little above $\lambda = 4$ only weight and year remain, and the error is about 18.
    Refitted without the penalty, the same two features reach 11.66, against 11.59 for all six. So
    nearly all the extra error came from shrinking the weights, not from dropping features. These are
    all training errors; lecture 7 compares such models on held-out data. Cylinders,
    displacement and horsepower each have a correlation above 0.85 with weight. They are spared because
    they repeat it, not because engines have no effect on fuel.""",
)


def proximal_step(X: Matrix, y: Vector, w: Vector, alpha: float, lam: float) -> Vector:
    z = w - alpha * mse_gradient(X, y, w)
    new = np.sign(z) * np.maximum(np.abs(z) - alpha * lam, 0)
    new[0] = z[0]
    return new


def _variant(shrink: Callable[..., Vector], free: int = 1) -> Callable[..., Vector]:
    """Return a step that applies `shrink(z, w, alpha, lam)` to all but the first `free` weights."""

    def step(X: Matrix, y: Vector, w: Vector, alpha: float, lam: float) -> Vector:
        z = w - alpha * mse_gradient(X, y, w)
        return np.append(z[:free], shrink(z, w, alpha, lam)[free:])

    return step


def _soft(z: Vector, amount: float) -> Vector:
    return z - np.clip(z, -amount, amount)


def _steps(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    settings = [(0.1, 5.0), (0.2, 1.5), (0.05, 8.0), (0.3, 0.5)]
    for problem, (alpha, lam) in zip(regression_problems(rng), settings):
        yield *problem, alpha, lam
    yield np.array([[1.0, -1, 2], [1, 1, 0]]), np.array([3.0, -5]), np.zeros(3), 0.25, 7.0


PROXIMAL_L1_STEP = Exercise(
    "proximal_l1_step",
    "A step that can land on zero",
    Function(
        proximal_step,
        _steps,
        mistakes={
            PENALISED_INTERCEPT: _variant(lambda z, w, alpha, lam: _soft(z, alpha * lam), free=0),
            "You shrink by λ. The penalty's step is scaled by the learning rate too: αλ.": _variant(
                lambda z, w, alpha, lam: _soft(z, lam)
            ),
            "You shrink by αλ/2. The slope of the penalty is λ, so its step is αλ.": _variant(
                lambda z, w, alpha, lam: _soft(z, alpha * lam / 2)
            ),
            "A small weight crosses zero. It must stop there.": _variant(
                lambda z, w, alpha, lam: z - alpha * lam * np.sign(z)
            ),
            "That is plain descent with sign(w) as a slope, which hops across zero.": _variant(
                lambda z, w, alpha, lam: z - alpha * lam * np.sign(w)
            ),
            "You zero the small weights but leave the large ones alone. They shrink too.": _variant(
                lambda z, w, alpha, lam: z * (np.abs(z) > alpha * lam)
            ),
            "Negative weights are lost. Shrink the size of each weight, and keep its sign.": _variant(
                lambda z, w, alpha, lam: np.maximum(z - alpha * lam, 0)
            ),
        },
    ),
    hints=[
        "Call the result of the ordinary step `z`. The second stage needs only `z`, `alpha` and `lam`.",
        "The second stage is soft thresholding, by the amount `alpha * lam`. `np.maximum` works entry by entry.",
        "Threshold all of `z` into a new array, and then put `z[0]` back.",
    ],
    explanation=r"""A weight at zero moves to $-\alpha\,\partial E/\partial w_j$, and is put back
    exactly when $|\partial E/\partial w_j| \le \lambda$. Any other weight stays still exactly when
    $\partial E/\partial w_j = -\lambda\operatorname{sign}(w_j)$. So the points that this step leaves
    alone are those that satisfy the KKT conditions. Repeat it on the plant's data with
    $\alpha = 0.1$ and $\lambda = 4$, and the weight of the acid becomes exactly 0.""",
)


def huber_counts(r: Vector, tau: float) -> Vector:
    return tau / np.maximum(np.abs(r), tau)


def weighted_fit(X: Matrix, y: Vector, counts: Vector) -> Vector:
    root = np.sqrt(counts)
    return np.linalg.lstsq(root[:, None] * X, root * y, rcond=None)[0]


def huber_step(X: Matrix, y: Vector, w: Vector, tau: float) -> Vector:
    r = X @ w - y
    return weighted_fit(X, y, huber_counts(r, tau))


def huber_fit(X: Matrix, y: Vector, tau: float) -> Vector:
    w = weighted_fit(X, y, np.ones(len(y)))
    for _ in range(1000):
        new = huber_step(X, y, w, tau)
        change = np.abs(new - w).max()
        w = new
        if change <= 1e-8:
            break
    return w


def _residuals(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([1.0, -4, 8]), 2.0
    yield np.array([0.0, -1.5, 3, 0.25]), 1.5
    for N, tau in [(6, 0.5), (9, 3.0)]:
        yield rng.normal(0, 2 * tau, N).round(2), tau


def _counted(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([0.0, 3, 1]), np.array([1, 0.25, 1])
    for X, y, _ in regression_problems(rng):
        yield X, y, rng.uniform(0.1, 1, len(y)).round(2)


def _rounds(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for problem, tau in zip(regression_problems(rng), [1.5, 0.5, 1.0, 2.0]):
        yield *problem, tau


def _with_outliers(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    """Yield problems with most residuals inside the threshold, so that one fit is the best."""
    yield np.ones((4, 1)), np.array([1.0, 2, 3, 20]), 2.0
    # The intercept is settled from the start, so a rule that watches it alone stops too soon.
    line = np.column_stack([np.ones(7), np.arange(-3, 4)])
    for sign in (1, -1):
        yield line, sign * np.array([-3.0, -12, -1, 0, 1, 12, 3]), 1.5
    for N, d, tau in [(10, 2, 1.5), (14, 3, 0.8)]:
        X = np.column_stack([np.ones(N), rng.uniform(-2, 2, (N, d - 1)).round(1)])
        y = X @ rng.normal(0, 2, d) + rng.normal(0, tau / 2, N)
        y[:2] += rng.choice([-15, 10], 2)
        yield X, y.round(1), tau


def _after(steps: int, X: Matrix, y: Vector, tau: float) -> Vector:
    w = weighted_fit(X, y, np.ones(len(y)))
    for _ in range(steps):
        w = huber_step(X, y, w, tau)
    return w


_FINISHED = [*SOLVERS, *(f"coursekit.{name}" for name in ("estimators", "pnorm_fit", "pnorm_loss"))]

ROBUST_FIT = Exercise(
    "robust_fit",
    "A robust fit by reweighting",
    Steps(
        huber_counts=Function(
            huber_counts,
            _residuals,
            mistakes={
                "That is the influence ψ(r). Divide it by r.": lambda r, tau: np.clip(r, -tau, tau),
                "A residual of 0 gives 0/0. Its count is 1.": lambda r, tau: (
                    np.clip(r, -tau, tau) / r
                ),
                "A residual inside the threshold counts 1, and no more.": lambda r, tau: (
                    tau / np.abs(r)
                ),
                "A large negative residual counts little too. Use its size.": lambda r, tau: (
                    tau / np.maximum(r, tau)
                ),
                "Beyond the threshold the influence has size τ, not 1.": lambda r, tau: np.where(
                    np.abs(r) <= tau, 1, 1 / np.abs(r)
                ),
            },
            forbid=_FINISHED,
        ),
        weighted_fit=Function(
            weighted_fit,
            _counted,
            mistakes={
                "Scaling a row by its count squares the count. Scale it by the root.": lambda X, y, counts: (
                    weighted_fit(X, y, counts**2)
                ),
                "You scale the rows of `X` but not the targets.": lambda X, y, counts: weighted_fit(
                    X, y / np.sqrt(counts), counts
                ),
                "That is plain least squares. The counts are not used.": lambda X, y, counts: (
                    weighted_fit(X, y, np.ones(len(y)))
                ),
            },
            forbid=_FINISHED,
        ),
        huber_step=Function(
            huber_step,
            _rounds,
            mistakes={
                "The counts come from the residuals, not the targets.": lambda X, y, w, tau: (
                    weighted_fit(X, y, huber_counts(y, tau))
                ),
                "The counts come from the residuals, not the predictions.": lambda X, y, w, tau: (
                    weighted_fit(X, y, huber_counts(X @ w, tau))
                ),
                "Fitting the residuals gives a change. Subtract it from `w`, or fit `y`.": lambda X, y, w, tau: (
                    w - huber_step(X, y, w, tau)
                ),
            },
            forbid=_FINISHED,
        ),
        huber_fit=Function(
            huber_fit,
            _with_outliers,
            mistakes={
                "That is the least-squares start. No step has changed it.": lambda X, y, tau: (
                    _after(0, X, y, tau)
                ),
                "You get no further than one step. Measure the change before you replace `w`, and start each step from the last.": lambda X, y, tau: (
                    _after(1, X, y, tau)
                ),
            },
            rtol=1e-5,
            forbid=_FINISHED,
        ),
    ),
    hints=[
        r"The count is 1 if $|r| \le \tau$, and $\tau/|r|$ otherwise. With `np.maximum` in the denominator, one expression covers both.",
        r"$c_i r_i^2 = (\sqrt{c_i}\, r_i)^2$, so multiply row $i$ of `X`, and $y_i$, by $\sqrt{c_i}$. `root[:, None] * X` scales rows.",
        "A step is two calls: the counts of `X @ w - y`, and then the weighted fit.",
        "Least squares is the weighted fit with every count 1. In the loop, keep the new weights apart from `w` until you have compared them.",
    ],
    explanation=r"""When the weights stop changing, they solve $\sum_i c_i r_i \tilde x_i = 0$ with their
    own counts. Since $c_i r_i = \psi(r_i)$, the gradient of the Huber loss is zero there, and the loss
    is convex. No step goes uphill, because the parabola $\tfrac12 c_i r^2$, plus a constant, touches the
    loss at $r_i$ and nowhere lies below it. The counts never exceed 1, so unlike those of $p = 1$ they
    need no guard against a residual of 0.""",
)

EXERCISES = [
    BEST_CONSTANT,
    P_LOSS_GRADIENT,
    THREE_POINTS_EVERY_P,
    REPEATED_X,
    CHOOSE_THE_POWER,
    DIAMONDS_AND_THRESHOLDS,
    GROWING_WEIGHT,
    FEW_FEATURES_OF_CARS,
    PROXIMAL_L1_STEP,
    ROBUST_FIT,
]
