"""Exercises for lecture 5, regression."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import SOLVERS, Choice, Exercise, Function, Steps, Value
from coursekit.exercises.inputs import regression_problems

Trials = Iterator[tuple[Any, ...]]

SCORE_A_MODEL = Exercise(
    "score_a_model",
    "Judge a model",
    Steps(
        task=Choice(
            "regression",
            {
                "regression": "The target is a quantity: a rent of 7 lies between 6 and 8.",
                "classification": "The features are counts, but it is the *target* that decides.",
            },
        ),
        shape=Value(
            [4, 3],
            {
                "The design matrix also has a column of ones.": [4, 2],
                "Each sample is a row, not a column.": [3, 4],
            },
        ),
        rmse=Value(
            (12 / 4) ** 0.5,
            {
                "That is $E$. Take its square root.": 12 / 4,
                "Divide the sum of squares by $N$ before taking the root.": 12**0.5,
                "That is the mean absolute residual. Square, average, then take the root.": 6 / 4,
            },
        ),
        r_squared=Value(
            1 - 12 / 50,
            {
                "That is the share left unexplained. Subtract it from 1.": 12 / 50,
                "You divide a mean by a sum. Use sums above and below.": 1 - 3 / 50,
                "The denominator measures the targets from their mean, not from 0.": 1 - 12 / 374,
            },
        ),
    ),
    hints=[
        "Write out $X$ with its column of ones, and multiply by $w$.",
        "The predictions are 4, 7, 9 and 12.",
        r"The squared residuals sum to 12, and the mean rent is $\bar y = 9$.",
    ],
    explanation=r"""The predictions $4, 7, 9, 12$ leave the residuals $-1, 1, -3, -1$, so $E = 12/4$
    and the RMSE is $\sqrt3$. The rents differ from their mean by $-4, -3, 3, 4$, whose squares sum
    to 50, so $R^2 = 1 - 12/50$.""",
)

REGRESSION_STEP = Exercise(
    "regression_step",
    "One step, and the limit",
    Steps(
        gradient=Value(
            [-3, -5.5],
            {
                r"That is $X^\top r$. Multiply by $2/N$.": [-6, -11],
                r"That is $2X^\top r$. Divide by $N$.": [-12, -22],
            },
        ),
        step=Value([1.3, 1.55], {"You went uphill. Subtract the gradient.": [0.7, 0.45]}),
        hessian=Value(
            [[2, 2], [2, 5]], {r"That is $X^\top X$. Multiply by $2/N$.": [[4, 4], [4, 10]]}
        ),
        limit=Value(
            2 / 6,
            {
                "That is $1/L$. Descent converges up to twice that.": 1 / 6,
                "$L$ is the largest eigenvalue, not the largest entry.": 2 / 5,
                "$L$ is the largest eigenvalue, not the smallest.": 2 / 1,
            },
        ),
    ),
    hints=[
        "Find the four residuals first: predictions less targets.",
        r"$r = (0, -1, -1, -4)^\top$, and $X^\top r$ holds $\sum r_i$ and $\sum x_i r_i$.",
        "The eigenvalues of the Hessian add up to 7, and their product is 6.",
    ],
    explanation=r"""With $r = (0, -1, -1, -4)^\top$ we have $X^\top r = (-6, -11)^\top$, and $2/N$ is
    one half. The matrix $X^\top X$ has the rows $(4, 4)$ and $(4, 10)$. Half of it has the eigenvalues
    1 and 6, so the limit is $2/6$.""",
)


def minibatch_epoch(
    X: Matrix, y: Vector, w: Vector, alpha: float, m: int, order: np.ndarray
) -> Vector:
    for first in range(0, len(y), m):
        rows = order[first : first + m]
        w = w - alpha * 2 / len(rows) * X[rows].T @ (X[rows] @ w - y[rows])
    return w


def _divided_by(divisor: Any) -> Any:
    """Return an epoch that divides each batch's summed gradient by `divisor(m, N)`."""

    def epoch(X: Matrix, y: Vector, w: Vector, alpha: float, m: int, order: np.ndarray) -> Vector:
        for rows in np.split(order, range(m, len(y), m)):
            w = w - alpha * 2 / divisor(m, len(y)) * X[rows].T @ (X[rows] @ w - y[rows])
        return w

    return epoch


def _batches(rng: np.random.Generator) -> Trials:
    for (X, y, w), m in zip(regression_problems(rng), [2, 3, 4, 5]):
        yield X, y, w, 0.05, m, rng.permutation(len(y))
    yield X, y, w, 0.05, 1, rng.permutation(len(y))


MINIBATCH_EPOCH = Exercise(
    "minibatch_epoch",
    "An epoch of mini-batches",
    Function(
        minibatch_epoch,
        _batches,
        mistakes={
            "You sum the gradients of a batch. Average them.": _divided_by(lambda m, N: 1),
            "You divide by N. Average over the rows of the batch alone.": _divided_by(
                lambda m, N: N
            ),
            "You divide by m even when the last batch is short. Use its own length.": _divided_by(
                lambda m, N: m
            ),
            "You leave out the last batch when it is short.": lambda X, y, w, alpha, m, order: (
                minibatch_epoch(
                    X[order], y[order][: len(y) // m * m], w, alpha, m, np.arange(len(y))
                )
            ),
            "You take the rows as they come. Take them in the given `order`.": lambda X, y, w, alpha, m, order: (
                minibatch_epoch(X, y, w, alpha, m, np.sort(order))
            ),
            "Your steps are half as long as they should be: the derivative of r² is 2r.": lambda X, y, w, alpha, m, order: (
                minibatch_epoch(X, y, w, alpha / 2, m, order)
            ),
            "You step uphill. The residual is the prediction less the target, and the step is subtracted.": lambda X, y, w, alpha, m, order: (
                minibatch_epoch(X, y, w, -alpha, m, order)
            ),
        },
    ),
    hints=[
        "`range(0, len(y), m)` gives the place in `order` at which each batch begins.",
        "A slice that runs past the end just stops, so `order[first : first + m]` suits the last batch too.",
        "Take a step of batch descent on `X[rows]` and `y[rows]`, with `len(rows)` in place of $N$.",
    ],
    explanation="Each update is an ordinary step of descent on a small data set, the batch.",
)

NORMAL_EQUATIONS_BY_HAND = Exercise(
    "normal_equations_by_hand",
    "Solve the normal equations",
    Steps(
        XtX=Value(
            [[4, 12], [12, 46]],
            {
                "The last entry is the sum of the squares, not the square of the sum.": [
                    [4, 12],
                    [12, 144],
                ],
                "The column of ones comes first.": [[46, 12], [12, 4]],
            },
        ),
        Xty=Value([16, 32]),
        w=Value([8.8, -1.6], {"The intercept comes first.": [-1.6, 8.8]}),
        E=Value(0.1, {"That is the sum of the squared residuals. $E$ is their mean.": 0.4}),
    ),
    hints=[
        r"You need five sums: $N$, $\sum x_i$, $\sum x_i^2$, $\sum y_i$ and $\sum x_i y_i$.",
        "The equations are $4w_0 + 12w_1 = 16$ and $12w_0 + 46w_1 = 32$.",
        "Subtract three times the first from the second. As a check, the residuals must sum to zero.",
    ],
    explanation=r"""Elimination leaves $10 w_1 = -16$, and then $w_0 = \bar y - w_1 \bar x = 4 + 4.8$.
    The residuals are $0.2, -0.4, 0.4, -0.2$. They sum to zero, as do their products with $x$, and
    their squares sum to 0.4.""",
)


def weighted_least_squares(X: Matrix, y: Vector, c: Vector) -> np.ndarray:
    XtC = X.T * c
    return np.linalg.solve(XtC @ X, XtC @ y)


def _weighted(rng: np.random.Generator) -> Trials:
    for X, y, _ in regression_problems(rng):
        yield X, y, 1.0 + rng.permutation(len(y))


WEIGHTED_LEAST_SQUARES = Exercise(
    "weighted_least_squares",
    "Some samples count for more",
    Function(
        weighted_least_squares,
        _weighted,
        mistakes={
            "That is the ordinary fit: `c` has no effect on it.": lambda X, y, c: (
                weighted_least_squares(X, y, c**0)
            ),
            "Your samples count c² times. Scaling a row by c scales its *squared* residual by c².": lambda X, y, c: (
                weighted_least_squares(X, y, c**2)
            ),
            "The importances belong on both sides of the equations, not only with y.": lambda X, y, c: (
                np.linalg.solve(X.T @ X, X.T @ (c * y))
            ),
            "The importances belong on both sides of the equations, not only with X.": lambda X, y, c: (
                np.linalg.solve(X.T * c @ X, X.T @ y)
            ),
        },
    ),
    hints=[
        r"The gradient of $c_i r_i^2$ is $2 c_i r_i \tilde x_i$. Add these up.",
        r"With $C$ the diagonal matrix of the $c_i$, the sum is $2X^\top C (Xw - y)$.",
        r"Solve $X^\top C X w = X^\top C y$. In numpy, `X.T * c` is $X^\top C$.",
    ],
    explanation=r"""The gradient $\frac2N X^\top C(Xw - y)$ vanishes when $X^\top C X w = X^\top C y$.
    These are the ordinary normal equations after row $i$ of $X$ and of $y$ is multiplied by
    $\sqrt{c_i}$, so any least-squares solver can do the job too.""",
)


def standardise(train: Matrix, new: Matrix) -> Matrix:
    constant = train.min(axis=0) == train.max(axis=0)
    return (new - train.mean(axis=0)) / np.where(constant, 1, train.std(axis=0))


def _scaled(new: Matrix, centre: Any, spread: Any) -> Matrix:
    return (new - centre) / np.where(spread == 0, 1, spread)


def _train_and_new(rng: np.random.Generator) -> Trials:
    yield np.array([[0.0, 10], [4, 30]]), np.array([[2.0, 40], [6, 0], [1, 20]])
    for N, rows, d in [(6, 2, 3), (3, 3, 3), (8, 1, 2)]:
        yield rng.normal(5, 2, (N, d)).round(1), rng.normal(5, 2, (rows, d)).round(1)
    yield rng.normal(-1, 3, (5, 3)).round(1), rng.normal(-1, 3, (4, 3)).round(1)
    yield np.array([[-2.0, 0.01], [-2, 0.02], [-2, -0.03]]), np.array([[-5.0, 0.04], [1, -0.02]])
    yield np.array([[1.0, 7], [3, 7], [8, 7], [4, 7]]), np.array([[2.0, 7], [5, 9]])


STANDARDISE_NEW_SAMPLES = Exercise(
    "standardise_new_samples",
    "Standardise new samples",
    Function(
        standardise,
        _train_and_new,
        mistakes={
            "You use the mean and spread of the new samples. Both must come from `train`.": lambda train, new: (
                standardise(new, new)
            ),
            "A feature that is constant in `train` has σ = 0, and you divide by it.": lambda train, new: (
                (new - train.mean(axis=0)) / train.std(axis=0)
            ),
            "You use one mean and spread for the whole table. Each column needs its own: `axis=0`.": lambda train, new: (
                _scaled(new, train.mean(), train.std())
            ),
            "You divide by the variance. Use its root, the standard deviation.": lambda train, new: (
                _scaled(new, train.mean(axis=0), train.var(axis=0))
            ),
            "Your standard deviation has the divisor N − 1. Scalers use N.": lambda train, new: (
                _scaled(new, train.mean(axis=0), train.std(axis=0, ddof=1))
            ),
        },
    ),
    hints=[
        "`train.mean(axis=0)` has one entry for each feature, and so has `train.std(axis=0)`.",
        "Dividing by 1 is the same as not dividing.",
        "`np.where(sigma == 0, 1, sigma)` replaces the zeros.",
    ],
    explanation="""Nothing is computed from `new`, so even a single new sample can be scaled. Comparing
    the least and greatest values finds a constant more surely than `sigma == 0`, which rounding can
    defeat.""",
)


def original_weights(v: Vector, mu: Vector, sigma: Vector) -> Vector:
    slopes = v[1:] / sigma
    return np.append(v[0] - slopes @ mu, slopes)


def _standardised_fits(rng: np.random.Generator) -> Trials:
    yield np.array([10.0, 6]), np.array([4.0]), np.array([2.0])
    yield np.array([-1.0, -3, 2]), np.array([5.0, -2]), np.array([0.5, 4])
    for d in (2, 5):
        yield (
            rng.normal(size=d + 1).round(1),
            rng.uniform(-9, 9, d).round(1),
            rng.uniform(2, 5, d).round(1),
        )


ORIGINAL_WEIGHTS = Exercise(
    "original_weights",
    "Back to the original units",
    Function(
        original_weights,
        _standardised_fits,
        mistakes={
            "The slopes are right, but subtracting the means moves the intercept too.": lambda v, mu, sigma: (
                original_weights(v, 0 * mu, sigma)
            ),
            "You multiply by σ. The feature was divided by σ, so its weight is as well.": lambda v, mu, sigma: (
                original_weights(v, mu, 1 / sigma)
            ),
            "The correction to the intercept has the wrong sign.": lambda v, mu, sigma: (
                original_weights(v, -mu, sigma)
            ),
            "The correction to the intercept needs the new slopes, not the standardised ones.": lambda v, mu, sigma: (
                original_weights(v, mu * sigma, sigma)
            ),
        },
    ),
    hints=[
        r"Put $z_j = (x_j - \mu_j)/\sigma_j$ into the prediction, and multiply out.",
        "What multiplies $x_j$ is $w_j$. Everything that holds no $x_j$ makes up $w_0$.",
        r"$w_j = v_j/\sigma_j$ and $w_0 = v_0 - \sum_j w_j \mu_j$. `np.append` joins them.",
    ],
    explanation=r"""$v_0 + \sum_j v_j (x_j - \mu_j)/\sigma_j = (v_0 - \sum_j w_j \mu_j) + \sum_j w_j x_j$
    with $w_j = v_j/\sigma_j$. So scaling changes the weights, but not the family of models.""",
)

COUNT_THE_WEIGHTS = Exercise(
    "count_the_weights",
    "Count the weights",
    Steps(
        quadratic=Value(
            10,
            {
                "Count the intercept too.": 9,
                "The cross terms are missing.": 7,
                "$x_1 x_2$ and $x_2 x_1$ are the same feature.": 13,
            },
            rtol=1e-9,
        ),
        cubic=Value(
            286,
            {
                "Count the intercept too.": 285,
                "Those are the terms of degree exactly 3. Add the lower degrees.": 220,
                "The cross terms are missing.": 31,
            },
            rtol=1e-9,
        ),
        waves=Choice(
            "yes",
            {
                "yes": r"It is a linear model with the features $\sin x$ and $\cos x$.",
                "no": "The model bends in $x$, but what counts is how it depends on the weights.",
            },
        ),
        growth=Choice(
            "no",
            {
                "yes": "The column $e^{w_2 x}$ cannot be computed until $w_2$ is known.",
                "no": "It is not linear in $w_2$, so its loss is not a quadratic. Use descent.",
            },
        ),
    ),
    hints=[
        "List the quadratic's terms by degree: the constant, the inputs, their squares, their pairs.",
        r"There are $\binom{d + p}{p}$ terms. A model is linear if you can fill in $X$ before you know $w$.",
    ],
    explanation=r"""The quadratic has $1 + 3 + 3 + 3 = \binom52$ terms, and the cubic
    $\binom{13}{3} = 13 \cdot 12 \cdot 11/6$.""",
)

HOW_SURE_IS_THE_LINE = Exercise(
    "how_sure_is_the_line",
    "How sure is the line?",
    Steps(
        standard_error=Value(
            (32 / 8 / 25) ** 0.5,
            {
                "You divide by $N$. Two weights leave $N - 2$ degrees of freedom.": (3.2 / 25)
                ** 0.5,
                "You divide by $N - 1$. The slope costs a degree of freedom too.": (32 / 9 / 25)
                ** 0.5,
                "That is the variance of the slope. Take its square root.": 4 / 25,
                "That is $s$, the size of the noise. Multiply by the root of $C_{11}$.": 2,
                "The root is of $C_{11}$ as well as of $s^2$.": 2 / 25,
            },
        ),
        interval=Value(
            [1.5 - 2.306 * 0.4, 1.5 + 2.306 * 0.4],
            {
                "That is one standard error on each side. Multiply it by $t$.": [1.1, 1.9],
                "1.96 is for a known σ. Ours is estimated, so use $t$.": [0.716, 2.284],
            },
        ),
        half_width=Value(
            2.306 * 2 * 1.46**0.5,
            {
                "That is for the mean target. A new one adds its own noise.": 2.306 * 2 * 0.46**0.5,
                "That is the noise alone. The line is uncertain too: add $v$.": 2.306 * 2,
                "$v$ also has the term $1/N$, for the height of the line.": 2.306 * 2 * 1.36**0.5,
                "That is the standard error of the prediction. Multiply by $t$.": 2 * 1.46**0.5,
            },
        ),
        copied=Choice(
            "narrower",
            {
                "narrower": "The formula takes each copy for new evidence, and so claims too much.",
                "the same": "It ought to be, as nothing was learnt. But what happens to $C_{11}$?",
                "wider": "The squared residuals double, but so, at least, does their divisor.",
            },
        ),
    ),
    hints=[
        "Find $s$ first. How many degrees of freedom do two weights leave?",
        "$s = 2$ and $C_{11} = 1/25$.",
        "At $x = 8$, $v = 1/10 + 9/25$. A prediction interval needs $1 + v$.",
    ],
    explanation=r"""$s^2 = 32/8$, so $\text{se}_1 = 2/5$ and the interval is $1.5 \pm 0.922$. At $x = 8$,
    $v = 0.46$ and $t s \sqrt{1 + v} = 5.57$. Copies halve $C_{11}$ and hardly change $s$. Their noise
    is not independent, so the narrower interval no longer covers 95% of the time.""",
)

UNIQUE_OR_NOT = Exercise(
    "unique_or_not",
    "Unique or not?",
    Steps(
        temperatures=Choice(
            "not unique",
            {
                "unique": "Neither column is a multiple of the other, but remember the column of ones.",
                "not unique": "F = 32 + 1.8 C is a combination of the ones and the Celsius column.",
            },
        ),
        rectangles=Choice(
            "unique",
            {
                "unique": "The area is a product of two columns, which is not a linear combination.",
                "not unique": "The area is determined by the other two, but is the relation *linear*?",
            },
        ),
        fences=Choice(
            "not unique",
            {
                "unique": "No two columns are proportional, but a relation may involve three.",
                "not unique": "The perimeter is twice the length plus twice the width.",
            },
        ),
        doses=Choice(
            "not unique",
            {
                "unique": "There are 100 rows, but how many *different* ones? And how many weights?",
                "not unique": "$(x - 1)(x - 2)(x - 3)$ is a combination of the columns that is 0 for every patient.",
            },
        ),
    ),
    hints=[
        "Look for a combination of the columns, the ones included, that is zero in every row.",
        "For `doses`, is there a cubic that vanishes at 1, 2 and 3?",
    ],
    explanation=r"""The minimiser is unique unless $Xv = 0$ for some $v \ne 0$. Only linear relations
    count, and they need hold only on the samples that we have.""",
)


def _explains_enough(powers: Vector) -> bool | str:
    if not ((powers >= 0) & (powers <= 3)).all():
        return "Each power must be between 0 and 3."
    from coursekit.datasets import load_dataset  # It needs pandas, which a browser lacks.
    from coursekit.least_squares import least_squares  # Here, as a browser has no scipy.

    concrete = load_dataset("concrete")
    y = concrete.pop("compressive_strength").to_numpy()
    X = np.column_stack([x**p if p else np.log1p(x) for x, p in zip(concrete.to_numpy().T, powers)])
    w = least_squares(X, y)
    r2 = 1 - np.mean((w[0] + X @ w[1:] - y) ** 2) / y.var()
    return r2 >= 0.82 or f"Those powers reach R² = {r2:.3f}, which is short of 0.82."


CONCRETE_FEATURES = Exercise(
    "concrete_features",
    "An investigation",
    Value(
        [0.5, 1, 1, 1, 0, 1, 1, 0],
        {
            "That is the model you began with. Plot its residuals against each feature.": [1] * 8,
            "The logarithm of age reaches 0.816, just short. Look for smaller bends in the ingredients.": [
                *[1] * 7,
                0,
            ],
        },
        accept=_explains_enough,
    ),
    hints=[
        "Start with `r_squared, r = attempt([1] * 8)`. Make a figure, and call `plots.data(ax, concrete[name], r)` for a column.",
        "Concrete hardens quickly in its first weeks and slowly afterwards. Which function of age does that?",
        "After age, try a logarithm for the superplasticizer, and a square root for the cement.",
    ],
    explanation=r"""Age matters most. Concrete hardens ever more slowly, and the logarithm alone lifts
    $R^2$ from 0.616 to 0.816. The superplasticizer and the cement also bring diminishing returns. We chose
    the powers by looking at these same data, so this $R^2$ flatters the model a little. Lecture 7 shows
    how to make such choices honestly.""",
)


def make_features(table: Matrix, levels: Vector) -> Matrix:
    x1, x2, category = table.T
    dummies = [category == level for level in levels[1:]]
    return np.column_stack([x1, x2, x1**2, x1 * x2, x2**2, *dummies])


def fit_weights(features: Matrix, y: Vector) -> Vector:
    mu, sigma = features.mean(axis=0), features.std(axis=0)
    X = np.column_stack([np.ones(len(y)), (features - mu) / sigma])
    Q, R = np.linalg.qr(X)
    v = np.linalg.solve(R, Q.T @ y)
    slopes = v[1:] / sigma
    return np.append(v[0] - slopes @ mu, slopes)


def predict_held_out(table: Matrix, y: Vector, held: np.ndarray) -> Vector:
    levels = np.unique(table[~held, 2])
    w = fit_weights(make_features(table[~held], levels), y[~held])
    return w[0] + make_features(table[held], levels) @ w[1:]


def held_out_errors(table: Matrix, y: Vector, held: np.ndarray) -> Vector:
    model = predict_held_out(table, y, held) - y[held]
    guess = y[~held].mean() - y[held]
    return np.sqrt([np.mean(model**2), np.mean(guess**2)])


def _tables(rng: np.random.Generator) -> Trials:
    yield np.array([[2.0, 3, 0], [-1, 4, 1]]), np.array([0.0, 1])
    for N, levels in [(3, [1.0, 2, 3]), (6, [2.0, 5, 7, 8])]:
        table = np.column_stack([rng.normal(0, 3, (N, 2)).round(1), rng.choice(levels, N)])
        yield table, np.array(levels)
    yield np.array([[0.5, -2, 9], [3, 1, 4], [-4, 2, 1]]), np.array([1.0, 4, 6])


def _features_and_targets(rng: np.random.Generator) -> Trials:
    yield np.array([[0.0], [1], [5]]), np.array([1.0, 2, 4])
    for N, d in [(6, 2), (9, 4)]:
        yield rng.normal(1, 3, (N, d)).round(1), rng.normal(0, 3, N).round(1)


def _splits(rng: np.random.Generator) -> Trials:
    # The held-out rows have both categories; then only some; then one that is new.
    for N, known, later in [
        (11, [0, 1], [0, 1, 1]),
        (15, [1, 2, 4], [4, 2]),
        (13, [3, 5], [5, 6, 3]),
    ]:
        category = np.append(np.resize(known, N), later)
        table = np.column_stack([rng.normal(0, 2, (len(category), 2)).round(1), category])
        if N == 11:  # One feature is centred already.
            table[:N, 0] = np.arange(N) - N // 2
        order = rng.permutation(len(table))
        yield table[order], rng.normal(0, 3, len(table)).round(1), order >= N


def _predicted(table: Matrix, y: Vector, fitted: Any, shown: Any, levels: Vector) -> Vector:
    """Return the predictions for the rows `shown` of a fit to the rows `fitted`."""
    features = make_features(table, levels)
    w = fit_weights(features[fitted], y[fitted])
    return w[0] + features[shown] @ w[1:]


def _with_leak(table: Matrix, y: Vector, held: np.ndarray) -> Vector:
    return _predicted(table, y, slice(None), held, np.unique(table[~held, 2]))


def _without_intercept(table: Matrix, y: Vector, held: np.ndarray) -> Vector:
    features = make_features(table[~held], np.unique(table[~held, 2]))
    return predict_held_out(table, y, held) - fit_weights(features, y[~held])[0]


_FINISHED = [
    *SOLVERS,
    *(f"{package}.{name}" for package in ("numpy", "scipy") for name in ("lstsq", "pinv")),
    *(f"coursekit.{name}" for name in ("least_squares", "estimators", "cv_estimators")),
    *(f"coursekit.{name}" for name in ("ridge", "lasso", "pnorm_fit")),
]

WHOLE_REGRESSION = Exercise(
    "whole_regression",
    "A whole regression",
    Steps(
        make_features=Function(
            make_features,
            _tables,
            mistakes={
                "Leave out the first level: with the intercept, a full set of dummies is dependent.": lambda table, levels: (
                    make_features(table, np.append(0, levels))
                ),
                "You leave out the last level. Leave out the first.": lambda table, levels: (
                    make_features(table, np.roll(levels, 1))
                ),
                "You find the levels in `table`. Use `levels`, so that new rows get the same columns.": lambda table, levels: (
                    make_features(table, np.unique(table[:, 2]))
                ),
                "The cross term is missing.": lambda table, levels: np.delete(
                    make_features(table, levels), 3, axis=1
                ),
                "The cross term goes between the two squares.": lambda table, levels: make_features(
                    table, levels
                )[:, [0, 1, 2, 4, 3, *range(5, 4 + len(levels))]],
                "Leave the column of ones to `fit_weights`.": lambda table, levels: np.insert(
                    make_features(table, levels), 0, 1, axis=1
                ),
            },
            noun="table of features",
            forbid=_FINISHED,
        ),
        fit_weights=Function(
            fit_weights,
            _features_and_targets,
            mistakes={
                "Those are the weights of the standardised features. Convert them back.": lambda features, y: (
                    fit_weights(standardise(features, features), y)
                ),
                "The slopes are right, but subtracting the means moved the intercept.": lambda features, y: (
                    fit_weights(features - features.mean(axis=0), y)
                ),
                "The intercept is missing. It comes first.": lambda features, y: fit_weights(
                    features, y
                )[1:],
            },
            forbid=_FINISHED,
        ),
        predict_held_out=Function(
            predict_held_out,
            _splits,
            mistakes={
                "You fit all the rows, so the held-out targets leak into their own predictions.": _with_leak,
                "You predict the training rows. Predict those where `held` is true.": lambda table, y, held: (
                    _predicted(table, y, ~held, ~held, np.unique(table[~held, 2]))
                ),
                "You take the levels from all the rows. One that no training row has gives a column of zeros.": lambda table, y, held: (
                    _predicted(table, y, ~held, held, np.unique(table[:, 2]))
                ),
                "Your predictions leave out the intercept.": _without_intercept,
            },
            forbid=_FINISHED,
        ),
        held_out_errors=Function(
            held_out_errors,
            _splits,
            mistakes={
                "Those are mean squared errors. Take their roots.": lambda table, y, held: (
                    held_out_errors(table, y, held) ** 2
                ),
                "You guess the mean of the held-out targets. A fair guess knows only the training rows.": lambda table, y, held: (
                    [held_out_errors(table, y, held)[0], y[held].std()]
                ),
                "You guess the mean of all the targets. A fair guess knows only the training rows.": lambda table, y, held: (
                    [held_out_errors(table, y, held)[0], np.mean((y.mean() - y[held]) ** 2) ** 0.5]
                ),
                "The model's error comes first.": lambda table, y, held: held_out_errors(
                    table, y, held
                )[::-1],
            },
            forbid=_FINISHED,
        ),
    ),
    hints=[
        "`x1, x2, category = table.T` names the columns, `category == level` is a dummy variable, and `np.column_stack` joins columns.",
        "Standardise, put a column of ones in front, take `Q, R = np.linalg.qr(X)`, and solve $Rv = Q^\\top y$. Then convert $v$ as in exercise 7.",
        "`table[~held]` holds the training rows, and `np.unique` of its last column gives the levels. Use the same levels for `table[held]`.",
        "Both errors are measured on `y[held]`. The guess is the mean of `y[~held]`.",
    ],
    explanation="""The levels, the means, the spreads and the weights all come from the training rows, and
    `y[held]` is read only to measure the errors. A category that is new has all its dummies 0, and so is
    treated as the first.""",
)

EXERCISES = [
    SCORE_A_MODEL,
    REGRESSION_STEP,
    MINIBATCH_EPOCH,
    NORMAL_EQUATIONS_BY_HAND,
    WEIGHTED_LEAST_SQUARES,
    STANDARDISE_NEW_SAMPLES,
    ORIGINAL_WEIGHTS,
    COUNT_THE_WEIGHTS,
    HOW_SURE_IS_THE_LINE,
    UNIQUE_OR_NOT,
    CONCRETE_FEATURES,
    WHOLE_REGRESSION,
]
