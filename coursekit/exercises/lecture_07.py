"""Exercises for lecture 7, regularisation and model selection."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import SOLVERS, Choice, Exercise, Formula, Function, Steps, Value
from coursekit.exercises.deferred import sp
from coursekit.exercises.diagnoses import PENALISED_INTERCEPT
from coursekit.exercises.inputs import regression_problems
from coursekit.folds import deal, hold_out

lam, P, Q, b, c, s, mu, sigma, tau = sp.symbols("lambda P Q b c s mu sigma tau", positive=True)
N = sp.Symbol("N", positive=True, integer=True)
v0 = sp.Symbol("v_0", real=True)

DIAGNOSE_THE_FIT = Exercise(
    "diagnose_the_fit",
    "Too simple or too flexible?",
    Steps(
        a=Choice(
            "overfit",
            {
                "underfit": "A model that is too simple cannot get its training error this low.",
                "overfit": "It beats the noise on the training set, so it has learnt that noise.",
                "good": "It looks good only on the data that it has already seen.",
            },
        ),
        b=Choice(
            "underfit",
            {
                "underfit": "Even on its own training data it is far above the noise.",
                "overfit": "An overfitted model does well on its training data. This one does not.",
                "good": "The two errors agree, but both are four times what the noise forces.",
            },
        ),
        c=Choice(
            "good",
            {
                "underfit": "No model can do better than 4 on new data, and this one is close.",
                "overfit": "A small gap is normal. The validation error is close to the least possible.",
                "good": "Both errors are close to the noise variance.",
            },
        ),
        more_data=Choice(
            "a",
            {
                "a": "With more samples than it can memorise, a flexible model has to follow the trend.",
                "b": "It cannot fit even the samples that it has. It needs more flexibility.",
                "c": "It is within 0.4 of the best possible, so there is little to gain.",
            },
        ),
    ),
    hints=[
        "Compare each error with the noise variance, which no model can beat on new data.",
        "An underfitted model fails on both sets. An overfitted one fails only on new data.",
    ],
    explanation="""The training error says whether the model is flexible enough, and the gap between
    the two errors says how much noise it has learnt. More data closes the gap, but does not make a
    model more flexible.""",
)

RIDGE_IS_INVERTIBLE = Exercise(
    "ridge_is_invertible",
    "Why ridge always has one answer",
    Steps(
        form=Formula(
            P + N * lam * Q,
            {
                "The matrix has $N\\lambda D$, so the factor $N$ stays.": P + lam * Q,
                "The first entry of $D$ is 0, so $v_0$ is not in the second term.": P
                + N * lam * (Q + v0**2),
                "$P$ and $Q$ are sums of squares already. Do not square them again.": P**2
                + N * lam * Q**2,
            },
        ),
        no_slopes=Formula(
            N * v0**2,
            {
                "$Xv$ has $N$ entries, and each of them is $v_0$.": v0**2,
                "Square each entry first, and then add.": N**2 * v0**2,
                "$Q$ leaves out $v_0$, which need not be 0. What is the first column of $X$?": sp.S.Zero,
            },
        ),
        matrix=Choice(
            "positive definite",
            {
                "positive definite": "The form is positive for every $v \\ne 0$, so no eigenvalue is 0.",
                "positive semidefinite": "True, but too weak: such a matrix may be singular. Can the form be 0 if $v \\ne 0$?",
                "indefinite": "Neither term of the form can be negative.",
            },
        ),
    ),
    hints=[
        r"$v^\top X^\top X v = (Xv)^\top (Xv)$. What does $D$ do to $v$?",
        r"If every slope in $v$ is 0, then $Xv$ is $v_0$ times the first column of $X$.",
        "A sum of two terms that are never negative is 0 only if both are.",
    ],
    explanation=r"""The form is $\|Xv\|^2 + N\lambda \sum_{j \ge 1} v_j^2$, and neither term is
    negative. Suppose that it is 0. Since $\lambda > 0$, every slope $v_j$ is 0. Then $Xv$ is $v_0$
    times a column of ones, so $\|Xv\|^2 = N v_0^2$, and $v_0 = 0$ too. Hence the matrix is positive
    definite and invertible, even with duplicated features or more features than samples.""",
)


def ridge_solution(X: Matrix, y: Vector, lam: float) -> Vector:
    N, columns = X.shape
    D = np.eye(columns)
    D[0, 0] = 0
    return np.linalg.solve(X.T @ X + N * lam * D, X.T @ y)


def _ridge_problems(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for (X, y, _), strength in zip(regression_problems(rng), [0.5, 2.0, 0.1, 0.03]):
        yield X, y, strength
    yield (
        np.column_stack([np.ones(3), rng.normal(size=(3, 5)).round(1)]),
        np.array([9.0, 7, 12]),
        0.2,
    )


def _with_matrix(penalty: Callable[[int, int], Matrix]) -> Callable[..., Vector]:
    return lambda X, y, lam: np.linalg.solve(X.T @ X + lam * penalty(*X.shape), X.T @ y)


RIDGE_SOLUTION = Exercise(
    "ridge_solution",
    "Solve the ridge equations",
    Function(
        ridge_solution,
        _ridge_problems,
        mistakes={
            PENALISED_INTERCEPT: _with_matrix(lambda N, k: N * np.eye(k)),
            "The factor N is missing. The penalty is added to the mean loss, so the matrix holds NλD.": lambda X, y, lam: (
                ridge_solution(X, y, lam / len(y))
            ),
            "Two things: you penalise the intercept, and the factor N is missing. The matrix holds NλD, not λI.": _with_matrix(
                lambda N, k: np.eye(k)
            ),
            "Your N is the number of columns. It should be the number of samples.": lambda X, y, lam: (
                ridge_solution(X, y, lam * X.shape[1] / len(y))
            ),
            "Your D is a vector, which is added to every row. Make it a matrix with `np.diag`.": _with_matrix(
                lambda N, k: N * np.append(0, np.ones(k - 1))
            ),
            "Your penalty is twice too strong. Both terms of the gradient have a 2, which cancels.": lambda X, y, lam: (
                ridge_solution(X, y, 2 * lam)
            ),
        },
        noun="solution",
    ),
    hints=[
        "$D$ is square, with one row for each column of `X`.",
        "Start from `np.eye`, and set the entry that belongs to the intercept to 0.",
        "`np.linalg.solve(A, b)` solves $Aw = b$. Here $b$ is `X.T @ y`, and $N$ is `len(y)`.",
    ],
    explanation="""This is the theorem, line by line. It is accurate unless λ is tiny and the features
    are nearly dependent, which is why the package decomposes the features themselves.""",
)

SHRINK_BY_HAND = Exercise(
    "shrink_by_hand",
    "Ridge and lasso by hand",
    Steps(
        ridge=Value(
            [5 + 3 * 6.5 / 8, -6.5 / 8],
            {
                "You added λ to a sum of squares. The variance $V$ is a mean.": [
                    5 + 3 * 26 / 23,
                    -26 / 23,
                ],
                "$V$ and $C$ have the divisor $N$ here, not $N - 1$.": [5 + 3 * 26 / 29, -26 / 29],
                "The slope is right. The intercept must be worked out again with it.": [
                    8.9,
                    -6.5 / 8,
                ],
                "The intercept comes first, and then the slope.": [-6.5 / 8, 5 + 3 * 6.5 / 8],
            },
        ),
        lasso=Value(
            [8, -1],
            {
                "The threshold is λ/2, not λ.": [7.1, -0.7],
                "The slope is negative, so moving it towards 0 means adding.": [9.8, -1.6],
            },
        ),
        lam_max=Value(
            13,
            {
                "The slope vanishes when λ/2, not λ, reaches $|C|$.": 6.5,
                "λ is never negative. Use the size of $C$.": -13,
            },
        ),
    ),
    hints=[
        r"Find $\bar x$, $\bar y$, the variance $V$ and the covariance $C$, all with divisor $N$.",
        r"$\bar x = 3$, $\bar y = 5$, $V = 5$ and $C = -6.5$. Mind the sign.",
    ],
    explanation=r"""With $V = 5$ and $C = -6.5$, ridge has the slope $-6.5/(5 + 3)$, and the lasso
    $-(6.5 - 1.5)/5 = -1$. Each intercept is $5 - 3w_1$. The lasso's slope is 0 once
    $\lambda/2 \ge 6.5$.""",
)


def lasso_sweep(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    w = w.copy()
    for j, x in enumerate(X.T):
        rest = y - X @ w + x * w[j]
        C, V = np.mean(x * rest), np.mean(x**2)
        w[j] = 0 if abs(C) <= lam / 2 else np.sign(C) * (abs(C) - lam / 2) / V
    return w


def _faulty_sweep(add_back: bool = True, divide: bool = True) -> Callable[..., Vector]:
    def sweep(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
        w = w.copy()
        for j, x in enumerate(X.T):
            C = np.mean(x * (y - X @ w + add_back * x * w[j]))
            w[j] = np.sign(C) * max(abs(C) - lam / 2, 0) / (np.mean(x**2) if divide else 1)
        return w

    return sweep


def _all_at_once(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    V = np.mean(X**2, axis=0)
    C = (y - X @ w) @ X / len(y) + V * w
    return np.sign(C) * np.maximum(np.abs(C) - lam / 2, 0) / V


def _sweeps(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([[-1.0, -2], [0, 1], [1, 1]]), np.array([-3.0, 1, 2]), np.array([1.0, 0.5]), 1.0
    for rows, d, strength in [(8, 4, 1.5), (5, 5, 0.3), (6, 3, 40.0)]:
        X, y = rng.normal(size=(rows, d)), rng.normal(0, 2, rows)
        yield X - X.mean(axis=0), y - y.mean(), rng.normal(size=d).round(1), strength
    # With C just to either side of the threshold, which is below 1 and then above it.
    x = np.array([[-1.0], [1]])
    for C, strength in [(0.24, 0.5), (-0.26, 0.5), (-2.9, 6.0), (3.1, 6.0)]:
        yield x, C * x.ravel(), np.ones(1), strength


_SWEEP = Function(
    lasso_sweep,
    _sweeps,
    keep=["w"],
    mistakes={
        "Your threshold is λ. It should be λ/2, because the squared error has no factor ½.": lambda X, y, w, lam: (
            lasso_sweep(X, y, w, 2 * lam)
        ),
        "You compare λ/2 with a sum. C and V are means over the samples.": lambda X, y, w, lam: (
            lasso_sweep(X, y, w, lam / len(y))
        ),
        "Every update uses the old weights. Each should see the updates made before it.": _all_at_once,
        "You subtract every feature's share from y. Leave in the share of the one being updated.": _faulty_sweep(
            add_back=False
        ),
        "Divide by the variance V. The columns are centred, but not standardised.": _faulty_sweep(
            divide=False
        ),
    },
)

LASSO_SWEEP = Exercise(
    "lasso_sweep",
    "The lasso, one weight at a time",
    _SWEEP,
    hints=[
        "Start with `w = w.copy()`, and loop over the columns `x = X[:, j]`.",
        "What the other features leave unexplained is `y - X @ w + x * w[j]`.",
        "Use that as the target: `C` is the mean of `x` times it, and `V` is the mean of `x**2`.",
    ],
    explanation="""With the other weights fixed, the problem in one weight is the one-feature lasso,
    so each update can only lower the penalised loss. Repeating the sweep converges to the minimum.""",
)

SHRUNKEN_MEAN = Exercise(
    "shrunken_mean",
    "A little bias pays",
    Steps(
        bias=Formula(
            (c - 1) * mu,
            {
                "That is the squared bias.": (c - 1) ** 2 * mu**2,
                "That is the mean prediction. Subtract the truth from it.": c * mu,
            },
        ),
        variance=Formula(
            c**2 * sigma**2 / N,
            {
                "A factor $c$ multiplies a variance by $c^2$.": c * sigma**2 / N,
                "The noise in the next value is a term of its own. Leave it out.": (c**2 / N + 1)
                * sigma**2,
                "A mean of $N$ independent values varies less than one value does.": c**2
                * sigma**2,
            },
        ),
        best=Formula(
            mu**2 / (mu**2 + sigma**2 / N),
            {"That removes the bias, but the sum of both terms can be made smaller.": sp.S.One},
        ),
    ),
    hints=[
        r"$\bar y$ has mean $\mu$ and variance $\sigma^2/N$.",
        r"The noise does not depend on $c$, so minimise bias² + variance.",
        r"Set the derivative of $(c - 1)^2\mu^2 + c^2\sigma^2/N$ with respect to $c$ to zero.",
    ],
    explanation=r"""The prediction has mean $c\mu$ and variance $c^2\sigma^2/N$. The derivative of
    bias² + variance is $2(c - 1)\mu^2 + 2c\sigma^2/N$, which vanishes at
    $c = \mu^2/(\mu^2 + \sigma^2/N)$. This is always below 1: some shrinkage always helps, and more
    when the data are few or noisy. It depends on the unknown $\mu$, which is why we need validation.""",
)

Fit = Callable[[Matrix, Vector], Vector]


def fold_errors(X: Matrix, y: Vector, fold: Vector, fit: Fit) -> list[float]:
    errors = []
    for number in range(fold.max() + 1):
        held_out = fold == number
        w = fit(X[~held_out], y[~held_out])
        errors.append(np.mean((X[held_out] @ w - y[held_out]) ** 2))
    return errors


def _mixed_up(train: Callable[..., Any], judge: Callable[..., Any]) -> Callable[..., Any]:
    """Return cross-validation that picks its rows by these functions of the held-out mask."""

    def errors(X: Matrix, y: Vector, fold: Vector, fit: Fit) -> list[float]:
        masks = [fold == number for number in np.unique(fold)]
        return [np.mean((X @ fit(X[train(m)], y[train(m)]) - y)[judge(m)] ** 2) for m in masks]

    return errors


def _folded(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    def fit(X: Matrix, y: Vector) -> Vector:
        return ridge_solution(np.asarray(X), np.asarray(y), 0.1)

    yield np.vander(np.arange(4.0), 2, True), np.array([1.0, 3, 4, 8]), np.array([0, 1, 0, 1]), fit
    for rows, k in [(11, 3), (14, 5)]:
        X = np.column_stack([np.ones(rows), rng.normal(size=(rows, 2)).round(1)])
        yield X, rng.normal(size=rows).round(1), rng.permutation(np.arange(rows) % k), fit


FOLD_ERRORS = Exercise(
    "fold_errors",
    "Write cross-validation",
    Function(
        fold_errors,
        _folded,
        mistakes={
            "You fit to all the rows, so the model has seen the fold that judges it.": _mixed_up(
                np.ones_like, np.copy
            ),
            "Those are the training errors. Judge each fit on the fold that it has not seen.": _mixed_up(
                np.logical_not, np.logical_not
            ),
            "You train on one fold and validate on the rest. It is the other way round.": _mixed_up(
                np.copy, np.logical_not
            ),
            "You validate on all the rows. Use only the fold that was held out.": _mixed_up(
                np.logical_not, np.ones_like
            ),
            "Those are summed squared errors. Take the mean within each fold.": lambda X, y, fold, fit: (
                np.bincount(fold) * fold_errors(X, y, fold, fit)
            ),
            "The last fold is missing. They are numbered from 0, so there are `fold.max() + 1`.": lambda *data: (
                fold_errors(*data)[:-1]
            ),
            "That is the mean over the folds. Return the error of each fold.": lambda *data: (
                np.mean(fold_errors(*data))
            ),
        },
    ),
    hints=[
        "`fold == number` is a mask that is true for the rows of one fold, and `~` negates it.",
        "Call `fit` once for each fold, on the rows outside it.",
        "With those weights, the fold's error is the mean of `(X[mask] @ w - y[mask]) ** 2`.",
    ],
    explanation="Every row is predicted exactly once, by a model that was fitted without it.",
)

PLAN_A_SEARCH = Exercise(
    "plan_a_search",
    "Plan a search",
    Steps(
        rows=Value(
            1200,
            {
                "That is the whole development set. One fold of it is held out.": 1600,
                "Set the test rows aside before you cut the folds.": 1500,
                "That is the fold held out. Training uses the other three.": 400,
            },
            rtol=1e-9,
        ),
        fits=Value(
            3 * 5 * 4 + 1,
            {
                "Add the final refit of the winner.": 60,
                "Each candidate is fitted once for every fold.": 16,
                "A grid tries every pair, so the numbers of values multiply.": 33,
            },
            rtol=1e-9,
        ),
        next_step=Choice(
            "extend alpha",
            {
                "extend alpha": "The best α is the largest tried, so a better one may lie beyond it.",
                "extend lambda": "The best λ has a worse neighbour on each side. Look at α.",
                "zoom in": "That assumes that the best point is inside the grid. Is it, for both?",
                "test": "The test set is for the very end, and this search is not finished.",
            },
        ),
    ),
    hints=[
        "Take away the test set first. Each run then trains on all the folds but one.",
        "Count the pairs, multiply by the folds, and remember the last step of the workflow.",
    ],
    explanation="""The development set has 1600 rows, so a run trains on three folds of 400. There are
    15 pairs and 4 folds, which makes 60 fits, and one more for the winner.""",
)

PATIENCE_BY_HAND = Exercise(
    "patience_by_hand",
    "Stop by hand",
    Steps(
        stop=Value(
            6,
            {
                "The count of bad epochs starts again after each new lowest loss.": 5,
                "Epoch 6 only equals the lowest loss, which is no improvement.": 10,
                "A patience of 2 runs out at the second bad epoch in a row, not the third.": 7,
            },
            rtol=1e-9,
        ),
        saved=Value(
            4,
            {
                "Those are the last weights. They only tie with the saved ones, which stay.": 6,
                "Training has stopped before that epoch is reached.": 8,
            },
            rtol=1e-9,
        ),
        patience=Value(
            4,
            {"Epochs 5, 6 and 7 would use up a patience of 3, and stop the run at 7.": 3},
            rtol=1e-9,
        ),
    ),
    hints=[
        "Go through the epochs, keeping the lowest loss so far and the epochs since it was set.",
        "The lowest loss changes at epochs 0, 1, 2 and 4, and next at 8.",
    ],
    explanation="""Epoch 3 is bad, but epoch 4 sets a new lowest loss and the count starts again.
    Epochs 5 and 6 do not beat it, so the run stops at 6 and returns the weights of epoch 4. To reach
    epoch 8, it must survive three bad epochs, which takes a patience of 4.""",
)


def _four_are_enough(columns: Vector) -> bool | str:
    if len(set(columns) & set(range(10))) != 4:
        return "Give four different column numbers, from 0 to 9."
    from coursekit.datasets import load_dataset  # It needs pandas, which a browser lacks.

    patients = load_dataset("diabetes").to_numpy()
    development = patients[hold_out(len(patients), [0.8, 0.2])[0]]
    y = development[:, -1]
    X = np.column_stack([np.ones(len(y)), development[:, columns.astype(int)]])
    fold: Any = np.zeros(len(y), dtype=int)
    for number, rows in enumerate(deal(len(y), 5)):
        fold[rows] = number
    error = float(np.mean(fold_errors(X, y, fold, lambda X, y: ridge_solution(X, y, 0))))
    return error < 3100 or f"Their cross-validated error is {error:.0f}, which is not below 3100."


FOUR_MEASUREMENTS = Exercise(
    "four_measurements",
    "An investigation",
    Value([2, 3, 6, 8], accept=_four_are_enough, rtol=1e-9),
    hints=[
        "The lasso path puts the features in an order. Which four enter first?",
        "Columns are counted from 0. `itertools.combinations(range(10), 4)` lists all 210 choices.",
    ],
    explanation="""The first four features on the lasso path are bmi, s5, bp and s3. Three sets qualify, and all
    hold bmi and s5. Several more come close, because the blood measurements are correlated and can stand in for each other. So a
    feature that the lasso drops need not be irrelevant. The lowest of 210 validation errors is
    optimistic, since it was chosen for being low; an honest figure needs patients who had no part in
    the choice. Any four columns that meet the bound are right.""",
)

PRIOR_TO_PENALTY = Exercise(
    "prior_to_penalty",
    "From a prior to a penalty",
    Steps(
        classifier=Formula(
            1 / (2 * N * tau**2),
            {
                "The Gaussian prior has a 2 in its divisor, and here the likelihood has none to cancel it.": 1
                / (N * tau**2),
                "Minus the log-likelihood is $NE$, since $E$ is a mean. Divide by $N$.": 1
                / (2 * tau**2),
                r"$\tau$ is a standard deviation. The density has its square.": 1 / (2 * N * tau),
            },
        ),
        robust=Formula(
            s / (N * b),
            {
                "That is for Gaussian noise. Minus the log of a Laplace density is $|r|/s$.": 2
                * s**2
                / (N * b),
                "Minus the log-likelihood is $NE/s$, since $E$ is a mean. Divide by $N$ too.": s
                / b,
                "Minus the log-likelihood is $NE/s$, not $NE$. Multiply through by $s$.": 1
                / (N * b),
                "A wider prior should give a weaker penalty, and more noise a stronger one.": b
                / (N * s),
            },
        ),
        width=Value(
            0.5,
            {
                r"That is the variance $\tau^2$. Take its root.": 0.25,
                r"The classifier's $\lambda$ has a 2 in its divisor.": 0.5**0.5,
                r"The classifier's $\lambda$ has $N$ in its divisor.": 50**0.5,
            },
        ),
    ),
    hints=[
        "Write minus the log-likelihood in terms of $E$. The cross-entropy already is one, as a mean.",
        "It is $NE$ for the classifier, and $NE/s$ plus a constant for Laplace noise.",
        "Add minus the log-prior, and divide by whatever multiplies $E$.",
    ],
    explanation=r"""For the classifier, minus the log-posterior is $NE + \sum w_j^2/(2\tau^2)$, so
    $\lambda = 1/(2N\tau^2)$. For the robust fit it is $NE/s + \sum |w_j|/b$, so $\lambda = s/(Nb)$.
    With $N = 200$ and $\lambda = 0.01$, $\tau^2 = 1/4$: we expect one unit of a feature to move the
    logit by about ½.""",
)


def lasso_fit(X: Matrix, y: Vector, lam: float) -> Vector:
    centre, spread = X.mean(axis=0), X.std(axis=0)
    Z, w = (X - centre) / spread, np.zeros(X.shape[1])
    moved = np.inf
    while moved > 1e-6:
        new = lasso_sweep(Z, y - y.mean(), w, lam)
        moved, w = np.abs(new - w).max(), new
    slopes = w / spread
    return np.append(y.mean() - centre @ slopes, slopes)


def lasso_errors(X: Matrix, y: Vector, lams: Vector, fold: Vector) -> Vector:
    errors = np.zeros((len(lams), fold.max() + 1))
    for i, lam in enumerate(lams):
        for number in range(fold.max() + 1):
            out = fold == number
            w = lasso_fit(X[~out], y[~out], lam)
            errors[i, number] = np.mean((w[0] + X[out] @ w[1:] - y[out]) ** 2)
    return errors.mean(axis=1)


def lasso_cv(X: Matrix, y: Vector, lams: Vector, fold: Vector) -> Vector:
    return lasso_fit(X, y, lams[np.argmin(lasso_errors(X, y, lams, fold))])


def _table(rng: np.random.Generator, rows: int, d: int) -> tuple[Matrix, Vector]:
    """Return correlated features in different units, and a target that needs only the first."""
    Z = rng.normal(size=(rows, d)) + 0.4 * rng.normal(size=(rows, 1))
    X = Z * [2, 0.5, 4][:d] + [3, -1, 5][:d]
    return X.round(2), (4 - 2 * Z[:, 0] + rng.normal(0, 1.5, rows)).round(2)


def _tables(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([[1.0, 0], [1, 2], [5, 1], [5, 3]]), np.array([9.0, 4, -6, -13]), 1.0
    yield np.array([[0.0, 1], [1, 0], [2, 3], [3, 1]]), np.array([2.0, 1, 9, 4]), 0.2
    yield np.array([[0.0, 1], [1, 0], [2, 3], [3, 1]]), np.array([2.0, 1, 9, 4]), 50.0
    yield *_table(rng, 12, 3), 0.8


def _searches(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    X = np.arange(6.0)[:, None]
    yield X, np.array([-3.0, -1, -2, 2, 1, 5]), np.array([8.0, 1]), np.arange(6) % 2
    # Neither the first fold alone nor the last would choose the winner.
    yield X, np.array([1.0, 8, 0, 9, 8, 9]), np.array([0.1, 9, 2]), np.arange(6) // 2
    yield *_table(rng, 14, 2), np.array([0.7, 3]), rng.permutation(14) % 3


def _fit_by_one_sweep(X: Matrix, y: Vector, lam: float) -> Vector:
    centre, spread = X.mean(axis=0), X.std(axis=0)
    slopes = lasso_sweep((X - centre) / spread, y - y.mean(), 0 * centre, lam) / spread
    return np.append(y.mean() - centre @ slopes, slopes)


def _fitter(lam: float) -> Fit:
    return lambda design, y: lasso_fit(design[:, 1:], y, lam)


def _errors_with(per_fold: Callable[..., Any], intercept: bool = True) -> Callable[..., Any]:
    """Return `lasso_errors` with this in place of `fold_errors`."""

    def errors(X: Matrix, y: Vector, lams: Vector, fold: Vector) -> list[float]:
        design = np.column_stack([np.full(len(y), float(intercept)), X])
        return [np.mean(per_fold(design, y, fold, _fitter(lam))) for lam in lams]

    return errors


_FINISHED = [
    *SOLVERS,
    "coursekit.lasso",
    "coursekit.Lasso",
    "coursekit.LassoCV",
    "coursekit.selection",
]

CROSS_VALIDATED_LASSO = Exercise(
    "cross_validated_lasso",
    "The lasso with cross-validation",
    Steps(
        lasso_sweep=replace(_SWEEP, forbid=_FINISHED),
        lasso_fit=Function(
            lasso_fit,
            _tables,
            mistakes={
                "Those are the weights for the standardised features. Convert them back.": lambda X, y, lam: (
                    lasso_fit((X - X.mean(axis=0)) / X.std(axis=0), y, lam)
                ),
                "The slopes are right. The mean of y is the intercept only for centred features.": lambda X, y, lam: (
                    np.append(y.mean(), lasso_fit(X, y, lam)[1:])
                ),
                "The slopes are right. Put the intercept in front of them.": lambda X, y, lam: (
                    lasso_fit(X, y, lam)[1:]
                ),
                "That is one sweep. Repeat it until the weights stop moving.": _fit_by_one_sweep,
                "Your standard deviation has the divisor N − 1. Use N, as `X.std(axis=0)` does.": lambda X, y, lam: (
                    lasso_fit(X, y, lam * np.sqrt(len(y) / (len(y) - 1)))
                ),
            },
            rtol=1e-4,
            forbid=_FINISHED,
        ),
        lasso_errors=Function(
            lasso_errors,
            _searches,
            mistakes={
                "You fit to all the rows, so the model has seen the fold that judges it.": _errors_with(
                    _mixed_up(np.ones_like, np.copy)
                ),
                "Those are the training errors. Judge each fit on the fold that it has not seen.": _errors_with(
                    _mixed_up(np.logical_not, np.logical_not)
                ),
                "Your predictions leave out the intercept.": _errors_with(
                    fold_errors, intercept=False
                ),
                "The last fold is missing. They are numbered from 0, so there are `fold.max() + 1`.": _errors_with(
                    lambda *data: fold_errors(*data)[:-1]
                ),
                "That is the mean over all the rows. The folds differ in size: average their means.": _errors_with(
                    lambda X, y, fold, fit: np.average(
                        fold_errors(X, y, fold, fit), weights=np.bincount(fold)
                    )
                ),
            },
            rtol=1e-4,
            forbid=_FINISHED,
        ),
        lasso_cv=Function(
            lasso_cv,
            _searches,
            mistakes={
                "You pick the highest error. Low is good.": lambda X, y, lams, fold: lasso_fit(
                    X, y, lams[np.argmax(lasso_errors(X, y, lams, fold))]
                ),
                "You always take the least λ, as the training error would. Use `lasso_errors`.": lambda X, y, lams, fold: (
                    lasso_fit(X, y, min(lams))
                ),
                "`np.argmin` gives a position. Look up the λ at that position.": lambda X, y, lams, fold: (
                    lasso_fit(X, y, float(np.argmin(lasso_errors(X, y, lams, fold))))
                ),
                "That is the best λ. Refit with it, and return the weights.": lambda X, y, lams, fold: (
                    lams[np.argmin(lasso_errors(X, y, lams, fold))]
                ),
            },
            rtol=1e-4,
            forbid=_FINISHED,
        ),
    ),
    hints=[
        "In `lasso_fit`, keep the weights from before each sweep, and compare them with the new ones.",
        r"A weight $u$ on $(x - m)/s$ is a slope $u/s$ on $x$. The fit passes through the means, which gives $w_0$.",
        "`lasso_errors` is exercise 7 inside a loop over `lams`. Predict with `w[0] + X @ w[1:]`.",
        "`np.argmin` gives the position of the lowest error.",
    ],
    explanation="""Because `lasso_fit` does its own standardising, each fold refits the scaler, and
    nothing leaks. Coordinate descent is slowest at small λ on correlated features. Libraries start
    each fit from the weights of the λ before, which is called a warm start.""",
)

EXERCISES = [
    DIAGNOSE_THE_FIT,
    RIDGE_IS_INVERTIBLE,
    RIDGE_SOLUTION,
    SHRINK_BY_HAND,
    LASSO_SWEEP,
    SHRUNKEN_MEAN,
    FOLD_ERRORS,
    PLAN_A_SEARCH,
    PATIENCE_BY_HAND,
    FOUR_MEASUREMENTS,
    PRIOR_TO_PENALTY,
    CROSS_VALIDATED_LASSO,
]
