"""Exercises for lecture 6, logistic regression."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from coursekit import logistic
from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import SOLVERS, Choice, Exercise, Formula, Function, Steps, Value
from coursekit.exercises.deferred import sp
from coursekit.exercises.diagnoses import PENALISED_INTERCEPT
from coursekit.exercises.inputs import regression_problems
from coursekit.logistic import sigmoid

u = sp.Symbol("u", real=True)

READ_MODEL = Exercise(
    "read_logistic_model",
    "Read a model",
    Steps(
        probability=Value(
            lambda: sigmoid(-3 + 2 * 1 + 0.5 * 4),
            {
                "That is the score. Put it through the sigmoid.": 1,
                "That is the probability that it is *not* spam. The exponent in σ is $-t$.": lambda: (
                    sigmoid(-1)
                ),
                "The score includes the intercept, $-3$.": lambda: sigmoid(4),
                "Give a number between 0 and 1, not a percentage.": lambda: 100 * sigmoid(1),
            },
        ),
        factor=Value(np.exp(2), {"That is what the link *adds* to the logarithm of the odds.": 2}),
        marks=Value(
            3 / 0.5,
            {"The boundary is where the *probability* is ½, so the score there is 0.": 3.5 / 0.5},
        ),
    ),
    hints=[
        "Begin with the score, $t = -3 + 2x_1 + 0.5x_2$.",
        "The probability is $1/(1 + e^{-t})$ and the odds are $e^t$.",
        "One more link adds 2 to $t$. On the boundary, $t = 0$.",
    ],
    explanation=r"""The score is $-3 + 2 + 2 = 1$, and $\sigma(1) = 0.731$. A link adds 2 to the
    log-odds, so it multiplies the odds by $e^2$. Without links, $-3 + 0.5x_2 = 0$ at $x_2 = 6$.""",
)


def cross_entropy(scores: Vector, y: Vector) -> float:
    softplus = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
    return np.mean(softplus - y * scores)


def _scores(rng: np.random.Generator) -> Iterator[tuple[Vector, Any]]:
    yield np.array([0.0, 2, -1]), np.array([1, 1, 0])
    for N in (2, 5, 12):
        yield rng.normal(0, 2, N).round(1), rng.permutation(np.arange(N) % 2)
    yield np.array([800.0, -800, 1]), np.array([1, 0, 1])
    yield np.array([40.0, -800, 40]), np.array([0, 1, 1])
    yield np.array([800.0, -3]), np.array([0, 0])


def _from_probabilities(h: Vector, y: Vector) -> float:
    return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))


def _clipped(margin: float) -> tuple[str, Any]:
    return (
        f"Keeping the probability {margin:.3g} away from 0 and 1 caps each loss at {-np.log(margin):.3g}, but a score of 800 on the wrong side costs 800. Work from the scores and never form h.",
        lambda scores, y: _from_probabilities(sigmoid(scores).clip(margin, 1 - margin), y),
    )


CROSS_ENTROPY = Exercise(
    "cross_entropy",
    "Cross-entropy that never overflows",
    Function(
        cross_entropy,
        _scores,
        mistakes={
            "The labels are the wrong way round: a high score is cheap when y = 1.": lambda scores, y: (
                cross_entropy(scores, 1 - y)
            ),
            "You treat every label as 1. A sample with y = 0 costs −log(1 − h).": lambda scores, y: (
                cross_entropy(scores, np.ones(len(y)))
            ),
            "Samples with y = 0 cost nothing in your version. They cost −log(1 − h).": lambda scores, y: (
                np.mean(y * logistic.softplus(-scores))
            ),
            "Those are the losses of the samples. Return their mean.": logistic.sample_losses,
            "You measure in bits. The course uses the natural logarithm.": lambda scores, y: (
                cross_entropy(scores, y) / np.log(2)
            ),
            **dict(map(_clipped, [1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, np.finfo(float).eps])),
        },
        noun="loss",
    ),
    hints=[
        r"Use $\log(1 + e^t) - yt$, and never compute the probability.",
        r"For $t > 0$, $\log(1 + e^t) = t + \log(1 + e^{-t})$. For $t \le 0$ the plain form is safe.",
        r"Both cases are $\max(t, 0) + \log(1 + e^{-|t|})$. numpy also has this as `np.logaddexp(0, t)`.",
    ],
    explanation=r"""In $\max(t, 0) + \log(1 + e^{-|t|})$ the exponent is never positive, so nothing
    overflows. If the exponential rounds to 0, the term that is lost was negligible anyway.""",
)


def gradient_at_zero() -> Vector:
    X, y = np.array([[1, -1], [1, 0], [1, 2], [1, 3]]), np.array([0, 1, 1, 1])
    return X.T @ (0.5 - y) / 4


STEP_BY_HAND = Exercise(
    "logistic_step_by_hand",
    "A step by hand",
    Steps(
        loss=Value(
            np.log(2),
            {
                "That is the summed loss. Divide by $N = 4$.": 4 * np.log(2),
                "The course uses the natural logarithm, not base 10.": np.log10(2),
                "That is the squared error. We want the cross-entropy.": 0.25,
            },
        ),
        gradient=Value(
            gradient_at_zero,
            {
                "That is the gradient of the summed loss. Divide by $N = 4$.": lambda: (
                    4 * gradient_at_zero()
                ),
                "At $w = 0$ the *scores* are 0, but the predictions are $\\sigma(0) = ½$.": [
                    -0.75,
                    -1.25,
                ],
            },
        ),
        w=Value(lambda: -2 * gradient_at_zero()),
    ),
    hints=[
        "At $w = 0$ every sample has the same probability. What is it?",
        r"The residuals $h_i - y_i$ are $\tfrac12, -\tfrac12, -\tfrac12, -\tfrac12$.",
        "Average the residuals for the first component, and the residuals times $x$ for the second.",
    ],
    explanation=r"""Every $h_i$ is ½, so the loss is $\log 2$. The residuals sum to $-1$, and weighted by
    $x$ to $-3$, so the gradient is $(-\tfrac14, -\tfrac34)^\top$. The step subtracts twice that.""",
)

MARGIN_LOSS = Exercise(
    "margin_loss",
    "Labels of plus and minus one",
    Steps(
        loss=Formula(
            sp.log(1 + sp.exp(-u)),
            {
                "That grows with the margin, but a large margin is a confident *correct* answer.": sp.log(
                    1 + sp.exp(u)
                )
            },
        ),
        slope=Formula(
            -1 / (1 + sp.exp(u)),
            {"The chain rule also needs the derivative of $e^{-u}$.": 1 / (1 + sp.exp(-u))},
        ),
        curvature=Formula(sp.exp(u) / (1 + sp.exp(u)) ** 2),
        peak=Value(0.25, {"That is the margin at which the peak lies. Give its height.": 0}),
    ),
    hints=[
        r"The loss is $-\log\sigma(t)$ for class 1 and $-\log\sigma(-t)$ for the other class.",
        r"In both cases the argument of $\sigma$ is $u$.",
        r"The slope of $-\log\sigma(u)$ is $\sigma(u) - 1$. You know the slope of $\sigma$.",
    ],
    explanation=r"""The model gives the true class the probability $\sigma(st) = \sigma(u)$, so the loss
    is $\log(1 + e^{-u})$. Its slope is $\sigma(u) - 1$ and its curvature is
    $\sigma(u)(1 - \sigma(u))$, which is positive: a second proof of convexity. A product $p(1 - p)$
    is largest at $p = \tfrac12$. That peak of $\tfrac14$ is the 4 in the bound $L$.""",
)

NEWTON_FOR_A_GROUP = Exercise(
    "newton_for_a_group",
    "One correction for a whole group",
    Steps(
        G=Value(
            -0.5 - 0.8 + 0.4 - 0.1, {"That is for the mean loss. Here we want the sum.": -1 / 4}
        ),
        H=Value(
            0.5 * 0.5 + 0.2 * 0.8 + 0.4 * 0.6 + 0.9 * 0.1,
            {
                "That is for the mean loss. Here we want the sum.": 0.74 / 4,
                "That is the sum of the squared residuals. The curvature does not involve the labels.": 1.06,
            },
        ),
        c=Value(1 / 0.74, {"That is upside down: the curvature goes underneath.": 0.74}),
    ),
    hints=[
        "$c$ acts like an intercept: it is the weight of a feature that is 1 for every sample.",
        "Each sample has slope $h_i - y_i$ and curvature $h_i(1 - h_i)$.",
        "Add each up over the four samples. The step is $-G/H$.",
    ],
    explanation=r"""$G = \sum_i (h_i - y_i) = -1$ and $H = \sum_i h_i(1 - h_i) = 0.74$, so
    $c = -G/H = 1.35$. The model expected two samples of class 1 and there are three, so the scores
    go up. The mean loss would give the same step, because the factors $1/N$ cancel.""",
)


def penalised_newton_step(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    N, h = len(y), sigmoid(X @ w)
    D = np.diag([0] + [1] * (len(w) - 1))
    g = X.T @ (h - y) / N + 2 * lam * D @ w
    H = X.T @ (X * (h * (1 - h))[:, None]) / N + 2 * lam * D
    return w - np.linalg.solve(H, g)


def _step_with(
    X: Matrix, y: Vector, w: Vector, in_g: float, in_H: float, on_w0: float = 0
) -> Vector:
    """Return the step with its own penalty in the gradient, in the Hessian and on the intercept."""
    intercept = 2 * on_w0 * (np.arange(len(w)) == 0)
    g = logistic.gradient(X, y, w, in_g) + intercept * w
    return w - np.linalg.solve(logistic.hessian(X, w, in_H) + np.diag(intercept), g)


def _labelled(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for (X, y, w), lam in zip(regression_problems(rng), [0.5, 0.1, 0.3, 0.0]):
        yield X, (y >= np.median(y)).astype(float), w / 2, lam


_PENALTY_SLIPS: dict[str, Callable[..., Vector]] = {
    PENALISED_INTERCEPT: lambda X, y, w, lam: _step_with(X, y, w, lam, lam, lam),
    "The penalty is in your gradient but not in your Hessian.": lambda X, y, w, lam: _step_with(
        X, y, w, lam, 0
    ),
    "The penalty is in your Hessian but not in your gradient.": lambda X, y, w, lam: _step_with(
        X, y, w, 0, lam
    ),
    "The penalty is missing from both the gradient and the Hessian.": lambda X, y, w, lam: (
        _step_with(X, y, w, 0, 0)
    ),
    "Your penalty is half as strong as it should be: the derivative of λw² is 2λw.": lambda X, y, w, lam: (
        _step_with(X, y, w, lam / 2, lam / 2)
    ),
    "Two things: you penalise the intercept, and the derivative of λw² is 2λw.": lambda X, y, w, lam: (
        _step_with(X, y, w, lam / 2, lam / 2, lam / 2)
    ),
    "Your penalty is N times too weak. Divide the data's terms by N, and then add the penalty's.": lambda X, y, w, lam: (
        _step_with(X, y, w, lam / len(y), lam / len(y))
    ),
}

PENALISED_NEWTON_STEP = Exercise(
    "penalised_newton_step",
    "A Newton step with a penalty",
    Function(
        penalised_newton_step,
        _labelled,
        mistakes={
            **_PENALTY_SLIPS,
            "That is the step Δ. Return the weights after it.": lambda X, y, w, lam: (
                penalised_newton_step(X, y, w, lam) - w
            ),
            "You step uphill. The step solves HΔ = −g.": lambda X, y, w, lam: (
                2 * w - penalised_newton_step(X, y, w, lam)
            ),
        },
    ),
    hints=[
        r"The penalty is $\lambda w^\top D w$, where $D$ is the identity with a 0 in its top left corner.",
        r"It adds $2\lambda Dw$ to the gradient and $2\lambda D$ to the Hessian.",
        "`X * (h * (1 - h))[:, None]` scales each row of `X`. Finish with `np.linalg.solve(H, g)`.",
    ],
    explanation=r"""With $D = \operatorname{diag}(0, 1, \dots, 1)$, the penalty adds $2\lambda Dw$ to $g$
    and $2\lambda D$ to $H$. The extra curvature keeps $H$ invertible even if the columns of $X$ are
    dependent. Repeating this step is, in essence, what `ck.LogisticRegression` does.""",
)

FRAUD_THRESHOLD = Exercise(
    "fraud_threshold",
    "Catching fraud",
    Steps(
        recall=Value(
            30 / 40,
            {
                "That is the precision. Recall divides by the number of frauds.": 30 / 80,
                "Give a fraction between 0 and 1, not a percentage.": 75,
            },
        ),
        precision=Value(
            30 / 80, {"That is the recall. Precision divides by the number flagged.": 30 / 40}
        ),
        accuracy=Value(
            (30 + 910) / 1000,
            {
                "You left out the 10 frauds that were missed.": 0.95,
                "You left out the 50 false alarms.": 0.99,
            },
        ),
        score=Value(
            np.log(5 / 195),
            {
                "That is the threshold on the probability. Turn it into a score, the log-odds.": 5
                / 200,
                "That is the logarithm of the probability. The score is the logarithm of the odds.": np.log(
                    5 / 200
                ),
            },
        ),
    ),
    hints=[
        "Fill in the confusion matrix first. Its four cells add up to 1000.",
        "There are 30 frauds found, 10 missed and 50 false alarms.",
        r"The threshold is $\theta = 5/200$, and the score there is $\log(\theta/(1 - \theta))$.",
    ],
    explanation=r"""The matrix has rows $(910, 50)$ and $(10, 30)$. Flagging nothing would be *more*
    accurate, at 0.96, and would cost £7800 against this model's £2200. The cheapest threshold is a
    probability of 0.025, which is odds of 5 to 195.""",
)


def auc(scores: Vector, y: Vector) -> float:
    ones, zeros = scores[y == 1], scores[y == 0]
    gaps = ones[:, None] - zeros
    return np.mean(gaps > 0) + np.mean(gaps == 0) / 2


def _gaps(scores: Vector, y: Vector) -> Matrix:
    return scores[y == 1][:, None] - scores[y == 0]


def _ranked(rng: np.random.Generator) -> Iterator[tuple[Vector, Any]]:
    yield np.array([3.0, 1, 1, 0, 2]), np.array([1, 1, 0, 0, 0])
    for N, ones in [(4, 2), (9, 3), (14, 9), (30, 6)]:
        y = rng.permutation(np.arange(N) < ones).astype(int)
        yield (y + rng.integers(-4, 4, N)) / 4, y


AUC_BY_PAIRS = Exercise(
    "auc_by_pairs",
    "The area, without the curve",
    Function(
        auc,
        _ranked,
        mistakes={
            "You count a tie as a pair in the wrong order. It counts as half.": lambda scores, y: (
                np.mean(_gaps(scores, y) > 0)
            ),
            "You count a tie as a pair in the right order. It counts as half.": lambda scores, y: (
                np.mean(_gaps(scores, y) >= 0)
            ),
            "That is the area above the curve. Count the pairs in which the 1 is higher.": lambda scores, y: (
                1 - auc(scores, y)
            ),
            "That is the number of pairs in order. Divide by the number of pairs.": lambda scores, y: (
                auc(scores, y) * _gaps(scores, y).size
            ),
            "You divide by N². Only pairs of a 1 and a 0 count, and there are N₀N₁ of them.": lambda scores, y: (
                auc(scores, y) * _gaps(scores, y).size / len(y) ** 2
            ),
            "You divide by the number of all pairs. Only the N₀N₁ pairs of a 1 and a 0 count.": lambda scores, y: (
                auc(scores, y) * _gaps(scores, y).size / (len(y) * (len(y) - 1) / 2)
            ),
        },
        noun="AUC",
        forbid=SOLVERS,
    ),
    hints=[
        "`scores[y == 1]` picks out the scores of class 1.",
        "Compare every 1 with every 0. Two loops will do, and `ones[:, None] - zeros` is a table of all the differences.",
        "A pair earns 1 if its difference is positive, and ½ if it is zero. Take the mean.",
    ],
    explanation="""The table `gaps` has a row for each 1 and a column for each 0, so a mean over it is a
    share of the pairs. The count is the Mann–Whitney statistic. Libraries get it from one sort, because
    the table would be too large for a million samples.""",
)

CALIBRATE_A_FORECAST = Exercise(
    "calibrate_a_forecast",
    "Can the forecast be believed?",
    Steps(
        shares=Value(
            [50 / 200, 75 / 100],
            {
                "Divide by the days in each group, not by all 300.": [50 / 300, 75 / 300],
                "Divide by the days in each group, not by the rainy days.": [50 / 125, 75 / 125],
                "Give fractions between 0 and 1, not percentages.": [25, 75],
            },
        ),
        verdict=Choice(
            "overconfident",
            {
                "calibrated": "It puts the days in a sensible order, but does it rain on a tenth of the first group?",
                "overconfident": "Both probabilities are further from ½ than the shares are.",
                "underconfident": "Its 0.1 is too low, but a low probability is a confident claim that it will stay dry.",
            },
        ),
        stretch=Value(
            np.log(3) / np.log(9),
            {
                "That is upside down: it turns the right scores into the model's.": 2,
                "That is a ratio of probabilities. The stretch acts on their logits.": 0.75 / 0.9,
                "That is a ratio of odds. The scores are their logarithms.": 3 / 9,
                "That shrinks the distances from ½. The stretch acts on the logits.": 0.25 / 0.4,
            },
        ),
    ),
    hints=[
        "Each group is one bin of a calibration curve.",
        r"The score that gives the probability $h$ is $\log(h/(1 - h))$.",
        r"The model's scores are $\pm\log 9$. What should they have been?",
    ],
    explanation=r"""It rains on a quarter of the first group and three quarters of the second. Those
    shares have the logits $\pm\log 3$, where the model gave $\pm\log 9 = \pm 2\log 3$. Halving the
    scores calibrates it, and leaves its AUC as it was.""",
)


def outputs_at_two() -> Vector:
    W = np.array([[1, -2], [-1, 0], [-4, 1]])
    return sigmoid(W @ [1, 2])


ONE_VERSUS_REST = Exercise(
    "one_versus_rest",
    "Three models, one answer",
    Steps(
        outputs=Value(
            outputs_at_two, {"Those are the scores. Apply the sigmoid.": [-3, -1, -2]}, rtol=0.01
        ),
        probabilities=Value(
            lambda: outputs_at_two() / outputs_at_two().sum(),
            {
                "These do not add up to 1. Divide the outputs by their sum.": outputs_at_two,
                "That is the softmax of the scores. One-versus-rest divides the sigmoids by their sum.": lambda: (
                    np.exp([-3, -1, -2]) / np.exp([-3, -1, -2]).sum()
                ),
            },
            rtol=0.01,
        ),
        label=Choice(
            "1",
            {
                "0": "Its score, $-3$, is the largest in size but the lowest in value.",
                "1": "No model reaches ½, but this one comes closest.",
                "2": "Its score is $-2$, and another is higher. Classes are counted from 0.",
            },
        ),
    ),
    hints=[
        "Each model's score is $w_0 + 2w_1$.",
        "The scores are $-3$, $-1$ and $-2$. Put each through the sigmoid.",
        "The outputs add up to 0.436.",
    ],
    explanation="""All three models say "not mine", and their outputs add up to only 0.436. The highest
    still wins, and dividing by the sum gives it a probability of 0.617.""",
)

MINIMISER_EXISTS = Exercise(
    "minimiser_exists",
    "Is there a best fit?",
    Steps(
        tied=Choice(
            "no",
            {
                "yes": "The two samples at 2 can never both be right. But put the boundary there, and see what a steeper slope does to each of the four losses.",
                "no": r"With the boundary at 2, the loss falls towards $\tfrac12\log 2$ as the slope grows, and never gets there.",
            },
        ),
        close=Choice(
            "yes",
            {
                "yes": "Every boundary has a sample strictly on its wrong side, whose loss grows with the weights.",
                "no": "Look at the order of the middle two samples. Can a boundary have neither on its wrong side, and the outer two right as well?",
            },
        ),
        squared=Choice(
            "no",
            {
                "yes": "That is so with $x$ alone. Now look at the values of $x^2$ in each class.",
                "no": "The boundary $x^2 = 2.5$ separates the classes.",
            },
        ),
    ),
    hints=[
        "Look for a boundary with no sample on its wrong side. Samples may lie on it.",
        "Separability is judged on all the features that the model has, including added ones.",
    ],
    explanation="""Ties on the boundary do not save the fit, but the slightest real overlap does. Extra
    features can only make separation easier.""",
)


def _is_a_good_pair(columns: Vector) -> bool | str:
    from coursekit.datasets import load_dataset
    from coursekit.logistic_fit import fit_logistic

    if not set(columns) <= set(range(-30, 30)) or len(set(columns % 30)) < 2:
        return "Give the numbers of two different columns, from 0 to 29."
    tumours = load_dataset("breast_cancer")
    y, features = tumours.pop("target"), tumours.to_numpy()[:, columns.astype(int)]
    w = fit_logistic(features, y)
    loss = logistic.cross_entropy(w[0] + features @ w[1:], y)
    return loss < 0.135 or f"That pair has a cross-entropy of {loss:.3f}, which is not below 0.135."


BEST_TUMOUR_PAIR = Exercise(
    "best_tumour_pair",
    "An investigation",
    Value(
        [23, 27],
        {
            "Those are the best two on their own, but they measure almost the same thing. Look at their correlation.": [
                22,
                20,
            ],
            "Radius and perimeter are each good alone, but the second adds little to the first. Look at their correlation.": [
                20,
                22,
            ],
        },
        accept=_is_a_good_pair,
    ),
    hints=[
        "`pair_loss([j])` is the loss of column `j` alone, and `tumours.columns[j]` is its name.",
        "Keep the best single feature, and try each of the others beside it.",
        "A good partner measures something other than size. `itertools.combinations(range(30), 2)` lists all 435 pairs.",
    ],
    explanation="""The best single features are the worst perimeter (0.184) and the worst radius, but
    their correlation is 0.99, and together they reach only 0.183. Six pairs get below 0.135. Each
    joins a measure of size to a measure of shape, the worst smoothness or the worst number of concave
    points. The smoothness is nearly useless alone, at 0.564. The best pair reaches 0.120, which
    flatters it a little, because we chose it on the same samples that we judged it on.""",
)


def penalised_loss(X: Matrix, y: Vector, w: Vector, lam: float) -> float:
    t = X @ w
    return np.mean(np.logaddexp(0, t) - y * t) + lam * np.sum(w[1:] ** 2)


def newton_direction(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    N, h = len(y), sigmoid(X @ w)
    D = np.diag([0] + [1] * (len(w) - 1))
    g = X.T @ (h - y) / N + 2 * lam * D @ w
    H = X.T @ (X * (h * (1 - h))[:, None]) / N + 2 * lam * D
    return -np.linalg.solve(H, g)


def damped_step(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    step = newton_direction(X, y, w, lam)
    while penalised_loss(X, y, w + step, lam) > penalised_loss(X, y, w, lam):
        step = step / 2
    return w + step


def newton_fit(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    while True:
        new = damped_step(X, y, w, lam)
        if np.max(np.abs(new - w)) <= 1e-8:
            return new
        w = new


def _starts(rng: np.random.Generator) -> Iterator[tuple[Matrix, Vector, Vector, float]]:
    """Yield (X, y, w, lam) with classes that overlap, from starts both good and poor."""
    X, y = np.array([[1.0, -1], [1, 0], [1, 1], [1, 2]]), np.array([0.0, 1, 0, 1])
    for w, lam in [([0, 0], 0.1), ([0, 3], 0), ([4, 1], 0)]:
        yield X, y, np.array(w, dtype=float), lam
    for N, d, lam in [(8, 2, 0.0), (12, 3, 0.2)]:
        yield *_overlapping(rng, N, d), rng.uniform(-2, 2, d).round(1), lam


def _overlapping(rng: np.random.Generator, N: int, d: int) -> tuple[Matrix, Vector]:
    X = np.column_stack([np.ones(N), rng.normal(size=(N, d - 1)).round(2)])
    y = (rng.random(N) < sigmoid(1 + 2 * X[:, 1])).astype(float)
    X[-d:], y[-d:] = X[:d], 1 - y[:d]  # No boundary separates a row from itself.
    return X, y


def _poor_starts(rng: np.random.Generator) -> Iterator[tuple[Matrix, Vector, Vector, float]]:
    """Add starts from which the full step overshoots, so that the penalty can tip the decision."""
    yield from _starts(rng)
    for d in (2, 3, 4):
        for lam in (0.01, 0.03, 0.1):
            yield *_overlapping(rng, 10, d), rng.uniform(-5, 5, d).round(1), lam


def _with_extremes(rng: np.random.Generator) -> Iterator[tuple[Matrix, Vector, Vector, float]]:
    yield from _starts(rng)
    yield np.array([[1.0, 800], [1, -800]]), np.array([0.0, 1]), np.array([0.0, 1]), 0.5


def _halved(X: Matrix, y: Vector, w: Vector, lam: float, most: int, in_test: float) -> Vector:
    """Return the weights after at most so many halvings, judged with a penalty of `in_test`."""
    step = newton_direction(X, y, w, lam)
    for _ in range(most):
        if penalised_loss(X, y, w + step, in_test) > penalised_loss(X, y, w, in_test):
            step = step / 2
    return w + step


def _as_direction(weights: Callable[..., Vector]) -> Callable[..., Vector]:
    return lambda X, y, w, lam: weights(X, y, w, lam) - w


_FINISHED = [
    *SOLVERS,
    *(f"coursekit.{name}" for name in ("newton", "logistic_fit", "LogisticRegression", "descent")),
    *(f"coursekit.logistic.{name}" for name in ("loss", "gradient", "hessian")),
]

NEWTON_FROM_SCRATCH = Exercise(
    "newton_from_scratch",
    "Newton's method on the tumours",
    Steps(
        loss=Function(
            penalised_loss,
            _with_extremes,
            mistakes={
                PENALISED_INTERCEPT: lambda X, y, w, lam: cross_entropy(X @ w, y) + lam * w @ w,
                "The penalty is missing.": lambda X, y, w, lam: cross_entropy(X @ w, y),
                "Your penalty is half as strong as it should be: it is λ Σ w², with no ½.": lambda X, y, w, lam: (
                    penalised_loss(X, y, w, lam / 2)
                ),
                "You add the penalty to the summed loss. Add it to the mean.": lambda X, y, w, lam: (
                    len(y) * penalised_loss(X, y, w, lam / len(y))
                ),
            },
            noun="loss",
            forbid=_FINISHED,
        ),
        direction=Function(
            newton_direction,
            _starts,
            mistakes={
                "Those are the weights after the step. Here, return Δ itself.": penalised_newton_step,
                **{text: _as_direction(slip) for text, slip in _PENALTY_SLIPS.items()},
            },
            noun="step",
            forbid=_FINISHED,
        ),
        step=Function(
            damped_step,
            _poor_starts,
            mistakes={
                "You always take the full step. Halve it while it would raise the loss.": penalised_newton_step,
                "You halve only once. Go on until the loss does not rise: use `while`.": lambda X, y, w, lam: (
                    _halved(X, y, w, lam, 1, lam)
                ),
                "You compare the losses without their penalty.": lambda X, y, w, lam: _halved(
                    X, y, w, lam, 60, 0
                ),
                "That is the damped step. Return the weights after it.": _as_direction(damped_step),
            },
            forbid=_FINISHED,
        ),
        fit=Function(
            newton_fit,
            _starts,
            mistakes={
                "You stop after one step. Compare the new weights with the old ones before you overwrite them, and repeat.": damped_step,
            },
            # Rounding in the loss can halve the last step, so a weight of 0 is not met exactly.
            accept=lambda found, *problem: np.abs(found - newton_fit(*problem)).max() < 1e-6,
            forbid=_FINISHED,
        ),
    ),
    hints=[
        "The loss is exercise 2's, at the scores `X @ w`, plus the penalty on `w[1:]`. The direction is exercise 6's new weights, less `w`.",
        "In `damped_step`, use a `while` loop that compares the loss at `w + step` with the loss at `w`.",
        "In `newton_fit`, call `damped_step`, and keep the old weights until you have found `np.max(np.abs(new - w))`.",
    ],
    explanation="""The direction makes the method fast and the halving makes it safe. Near the minimum no
    step is halved, and each squares the error, so a step below $10^{-8}$ leaves almost none.
    `fit_logistic` adds two things: it measures a step by its effect on the scores, which have no
    units, and it notices separable classes, on which this loop would never settle.""",
)

EXERCISES = [
    READ_MODEL,
    CROSS_ENTROPY,
    STEP_BY_HAND,
    MARGIN_LOSS,
    NEWTON_FOR_A_GROUP,
    PENALISED_NEWTON_STEP,
    FRAUD_THRESHOLD,
    AUC_BY_PAIRS,
    CALIBRATE_A_FORECAST,
    ONE_VERSUS_REST,
    MINIMISER_EXISTS,
    BEST_TUMOUR_PAIR,
    NEWTON_FROM_SCRATCH,
]
