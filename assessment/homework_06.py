"""Homework on lecture 6. Its answers are public: write your own sheet for work that counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator

from coursekit._checks.arrays import Matrix
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.logistic import sigmoid
from coursekit.marking import Part, Problem, Written, table

TITLE = "Homework 6: Logistic regression"
INSTRUCTIONS = r"""
Allow about two hours. As in the lecture, $t$ is the score, $h = \sigma(t)$ is the probability of
class 1, and $E$ is the mean cross-entropy. Logarithms are natural. All the data are synthetic.
"""


def two_by_two(rng: Generator) -> Problem:
    while True:
        a, b, c, d = (int(n) for n in rng.integers([12, 50, 30, 20], [25, 90, 60, 50]))
        if abs(np.log(c / d)) > 0.2 and c * b / (d * a) > 3:
            break
    N, w0, w1 = a + b + c + d, np.log(a / b), np.log(c * b / (d * a))
    n0, n1 = a * b / (a + b), c * d / (c + d)
    se = np.sqrt(1 / n0 + 1 / n1)
    reach = 1.96 * se * np.array([-1, 1])
    return Problem(
        "Was it the salad?",
        rf"""
        Work by hand, with a calculator. After a banquet, {N} guests say whether they ate the salad
        ($x = 1$) and whether they fell ill ($y = 1$).
        {table({"Guests": ["no salad", "salad"], "ill": [a, c], "well": [b, d]})}
        We fit $h = \sigma(w_0 + w_1 x)$ by maximum likelihood, with no penalty.
        """,
        Part(
            "fitted_weights",
            2,
            r"With only two values of $x$, the equations $\nabla E = 0$ can be solved exactly. Find $(w_0, w_1)$.",
            Value(
                [w0, w1],
                {
                    "The log-odds of those who ate the salad are $w_0 + w_1$, not $w_1$.": [
                        w0,
                        np.log(c / d),
                    ],
                    "The score is the logarithm of the odds, not of the probability.": np.log(
                        [a / (a + b), c * (a + b) / (a * (c + d))]
                    ),
                },
            ),
            rf"""
            The two equations say that the residuals sum to 0 over everyone, and over those with $x = 1$.
            So in each group $h$ is the share who fell ill. Hence $w_0 = \log({a}/{b})$ and $w_0 + w_1 = \log({c}/{d})$.
            """,
        ),
        Part(
            "slope_error",
            1,
            "Find the Hessian $H$ of $E$ at the fit, and from it the standard error of $w_1$.",
            Value(
                se,
                {
                    "The covariance is $(NH)^{-1}$, not $H^{-1}$.": se * np.sqrt(N),
                    "Invert the whole matrix first, and then take its diagonal entry.": n1**-0.5,
                    "That is the variance. Take its square root.": se**2,
                },
            ),
            rf"""
            The sums of $h_i(1 - h_i)$ over the two groups are $n_0 = {n0:.4g}$ and $n_1 = {n1:.4g}$, and
            $NH = \begin{{pmatrix}} n_0 + n_1 & n_1 \\ n_1 & n_1 \end{{pmatrix}}$. The last entry of its inverse is
            $1/n_0 + 1/n_1 = 1/{a} + 1/{b} + 1/{c} + 1/{d}$. Take the square root.
            """,
        ),
        Part(
            "odds_interval",
            1,
            "Turn the 95% Wald interval for $w_1$ into an interval for the odds ratio. Give the lower end first.",
            Value(
                np.exp(w1 + reach),
                {
                    "That is the interval for $w_1$. The odds ratio is $e^{w_1}$.": w1 + reach,
                    "The standard error belongs to $w_1$: form its interval first, and exponentiate last.": np.exp(
                        w1
                    )
                    + reach,
                },
                # The exponential magnifies the rounding of the two answers before this one.
                rtol=0.012,
            ),
            rf"Exponentiate both ends of ${w1:.4f} \pm 1.96 \times {se:.4f}$.",
        ),
    )


def class_weights(rng: Generator) -> Problem:
    a, b = int(rng.choice([7, 11, 13, 17, 19])), int(rng.integers(2, 5))
    said = int(rng.choice([60, 65, 70, 75])) / 100
    # A label is 0 or 1, so a formula need be right only there.
    (h, p), y = sp.symbols("h p", positive=True), sp.Symbol("y", integer=True)
    unit = {"h": (0.05, 0.95), "p": (0.05, 0.95), "y": (0, 1)}
    return Problem(
        "Making the rare class count",
        rf"""
        Class 1 is rare, so a colleague weights the classes. The loss of a sample becomes
        $$\ell = -{a}\, y \log h - {b}\, (1 - y) \log(1 - h), \qquad h = \sigma(t) .$$
        """,
        Part(
            "weighted_slope",
            1,
            r"Find $d\ell/dt$ in terms of $h$ and $y$, in a form that serves for both labels, 0 and 1.",
            Formula(
                b * (1 - y) * h - a * y * (1 - h),
                {
                    "That is the derivative in $h$. Multiply by $dh/dt$.": b * (1 - y) / (1 - h)
                    - a * y / h,
                    "Differentiating $1 - h$ gives a minus sign.": -b * (1 - y) * h
                    - a * y * (1 - h),
                },
                unit,
            ),
            rf"Multiply $d\ell/dh = -{a}y/h + {b}(1 - y)/(1 - h)$ by $dh/dt = h(1 - h)$.",
        ),
        Part(
            "best_report",
            1,
            r"A sample is of class 1 with probability $p$. In terms of $p$, which $h$ gives the least expected loss?",
            Formula(
                a * p / (a * p + b * (1 - p)),
                {
                    "Plain cross-entropy is proper, but the weights change that.": p,
                    "The two weights have changed places.": b * p / (b * p + a * (1 - p)),
                },
                unit,
            ),
            rf"The loss is linear in $y$, so put $p$ for $y$. The slope vanishes where ${b}(1 - p)h = {a}p(1 - h)$.",
        ),
        Part(
            "true_probability",
            1,
            f"The model is flexible enough to give that best $h$ for every sample. For one sample it says $h = {said}$. Find $p$.",
            Value(
                b * said / (b * said + a * (1 - said)),
                {
                    "You went from $p$ to $h$. Go the other way.": a
                    * said
                    / (a * said + b * (1 - said)),
                    "The weights multiply the odds, not the probability.": said * b / a,
                },
            ),
            rf"The odds $h/(1 - h)$ are ${a}/{b}$ times the true odds, which are therefore ${b * said / (a * (1 - said)):.4f}$.",
        ),
        Part(
            "score_correction",
            1,
            "What number must be added to each of this model's scores to make it calibrated?",
            Value(
                np.log(b / a),
                {
                    "The model overstates class 1, so its scores must fall.": np.log(a / b),
                    "That factor multiplies the odds. A score is their logarithm.": b / a,
                },
            ),
            rf"Take logarithms of the odds: $t = \log\frac{{p}}{{1 - p}} + \log\frac{{{a}}}{{{b}}}$. Weighting the classes only shifts the score.",
        ),
    )


def overshoot(rng: Generator) -> Problem:
    while True:
        ones = int(rng.integers(8, 33))
        share, start = ones / 40, int(rng.choice([-1, 1]) * rng.integers(32, 46)) / 10
        h = float(sigmoid(start))
        step = (share - h) / (h * (1 - h))
        tried = start + step * np.array([0, 1, 1 / 2, 1 / 4])
        E = np.logaddexp(0, tried) - share * tried
        # Everyone halves twice, no comparison is close, and little cancels in the last sum.
        if E[2] > 1.15 * E[0] > 1.3 * E[3] and abs(tried[3]) > 0.6 and ones != 20:
            break
    return Problem(
        "A step too far",
        rf"""
        Work by hand, with a calculator, and keep five digits as you go. Of 40 samples, {ones} are of
        class 1. The model is an intercept alone, $h = \sigma(w_0)$, and Newton's method starts from the
        poor guess $w_0 = {start}$.
        """,
        Part(
            "full_step",
            1,
            r"Find the full Newton step $\Delta$.",
            Value(
                step,
                {
                    "The step solves $H\\Delta = -g$: mind the sign.": -step,
                    "That is $w_0 + \\Delta$. Give the step itself.": start + step,
                    "The curvature is $\\tfrac14$ only at a score of 0.": 4 * (share - h),
                },
            ),
            rf"Here $h = {h:.5f}$, so $g = h - {share} = {h - share:.5f}$ and $H = h(1 - h) = {h * (1 - h):.5f}$. The step is $-g/H$.",
        ),
        Part(
            "damped_weight",
            2,
            r"As in the lecture, halve $\Delta$ for as long as the step would raise $E$, and then take it. Find the new $w_0$.",
            Value(
                tried[3],
                {
                    "The full step raises the loss, so it must be halved.": tried[1],
                    "After one halving the loss is still above its value at the start.": tried[2],
                    "Stop halving as soon as the loss is below its value at the start.": start
                    + step / 8,
                },
            ),
            rf"""
            The loss is $E = \log(1 + e^{{w_0}}) - {share}\, w_0$. The first step to lower it is $\Delta/4$.
            {table({"Step": ["none", "full", "half", "quarter"], "$w_0$": tried.round(3), "$E$": E.round(3)})}
            """,
        ),
    )


def softmax_problems(rng: Generator) -> Iterator[tuple[Matrix, Any, Matrix]]:
    for N, d, classes, size in [(4, 2, 3, 1), (5, 3, 3, 1), (7, 3, 4, 1), (6, 2, 3, 600)]:
        X = np.column_stack([np.ones(N), rng.integers(-4, 5, (N, d - 1))])
        yield X, rng.permutation(N) % classes, (size * rng.normal(size=(d, classes))).round(1)


def softmax_loss(X: Matrix, y: Any, W: Matrix) -> float:
    T = X @ W
    T = T - T.max(axis=1, keepdims=True)
    return float(np.mean(np.log(np.exp(T).sum(axis=1)) - T[np.arange(len(y)), y]))


def softmax_gradient(X: Matrix, y: Any, W: Matrix) -> Matrix:
    T = X @ W
    h = np.exp(T - T.max(axis=1, keepdims=True))
    h /= h.sum(axis=1, keepdims=True)
    h[np.arange(len(y)), y] -= 1
    return X.T @ h / len(y)


def in_code(rng: Generator) -> Problem:
    example = np.array([[1.0, 0], [1, 2]]), np.array([0, 2]), np.array([[1.0, 0, 0], [0, 1, -1]])
    return Problem(
        "Softmax regression",
        r"""
        The design matrix `X` has its column of ones already. The matrix `W` has a column of weights for
        each class, so row $i$ of $XW$ holds the scores $t_c$ of sample $i$. The integer array `y` holds
        the classes, numbered from 0. A sample costs $E_i = \log \sum_c e^{t_c} - t_{y_i}$, and $E$ is the mean.
        Use numpy alone. Both functions must be right when some scores are in the thousands.
        """,
        Part(
            "softmax_loss",
            2,
            "Return $E$.",
            Function(
                softmax_loss,
                softmax_problems,
                {
                    "Subtract the score of the true class, not the largest score.": lambda X, y, W: (
                        softmax_loss(X, (X @ W).argmax(axis=1), W)
                    ),
                    "Softmax shares the probability among the classes. You gave the true class a sigmoid of its own.": lambda X, y, W: (
                        np.logaddexp(0, -(X @ W)[np.arange(len(y)), y]).mean()
                    ),
                },
                noun="loss",
                forbid=["scipy", "sklearn"],
            ),
            "Subtract from each row of scores its own largest entry. That changes no loss, and no exponential then exceeds 1.",
            example,
        ),
        Part(
            "softmax_gradient",
            2,
            r"Return the matrix of the derivatives $\partial E/\partial W_{jc}$, which has the shape of `W`.",
            Function(
                softmax_gradient,
                softmax_problems,
                {
                    "Subtract 1 from the probability of each sample's true class.": lambda X, y, W: (
                        softmax_gradient(X, y, W) + X.T @ np.eye(W.shape[1])[y] / len(y)
                    ),
                    "That is one-versus-rest. Softmax probabilities add up to 1 in each row.": lambda X, y, W: (
                        X.T @ (sigmoid(X @ W) - np.eye(W.shape[1])[y]) / len(y)
                    ),
                },
                noun="gradient",
                forbid=["scipy", "sklearn"],
            ),
            r"$\partial E_i/\partial t_c$ is $h_c$, less 1 for the true class, and $\partial t_c/\partial W_{jc} = \tilde x_{ij}$.",
            example,
        ),
    )


REPAIRS = {"double": (2, 0), "halve": (0.5, 0), "raise": (1, 1.5), "lower": (1, -1.5)}


def on_data(rng: Generator) -> Problem:
    best = str(rng.choice(list(REPAIRS)))
    stretch, shift = REPAIRS[best]
    alarm, miss = int(rng.integers(2, 5)), int(rng.choice([11, 13, 17, 19]))
    cut = np.log(alarm / miss)
    while True:
        truth = rng.normal(-0.5, 2, 200)
        y = (rng.random(200) < sigmoid(truth)).astype(int)
        scores = ((truth - shift) / stretch).round(2)
        repaired = {name: a * scores + b for name, (a, b) in REPAIRS.items()} | {"leave": scores}
        loss = {name: np.mean(np.logaddexp(0, t) - y * t) for name, t in repaired.items()}
        errors = [
            (int(np.sum((scores >= t) & (y == 0))), int(np.sum((scores < t) & (y == 1))))
            for t in (cut, 0, -cut, alarm / (alarm + miss))
        ]
        cost, *slips = (alarm * false + miss * missed for false, missed in errors)
        if (
            all(loss[name] > loss[best] + 0.02 for name in loss if name != best)
            and np.abs(scores - cut).min() > 0.008
            and min(errors[0]) > 0
            and all(abs(slip / cost - 1) > 0.05 for slip in slips)
        ):
            break
    gaps = scores[y == 1, None] - scores[y == 0]
    area = np.mean((gaps > 0) + (gaps == 0) / 2)
    losses = (
        "The cross-entropies are: " + ", ".join(f"{name} {E:.3f}" for name, E in loss.items()) + "."
    )
    return Problem(
        "A model from another factory",
        f"""
        A model that was trained elsewhere looks for faulty castings. `scores` holds its scores $t$ for 200
        of our own castings, and `faulty` is 1 for those that were faulty and 0 for the rest. The data are synthetic. A false alarm
        costs £{alarm}, a missed fault £{miss}, and a right decision nothing.
        """,
        Part(
            "total_cost",
            1,
            r"Take the probabilities $\sigma(t)$ at their word, and use the threshold that the lecture derives from the costs. What do the mistakes on these castings cost in all, in pounds?",
            Value(
                cost,
                {
                    "A threshold of ½ suits equal costs only.": slips[0],
                    "The costs have changed places in your threshold. A dear miss should lower it.": slips[
                        1
                    ],
                    "The threshold is a probability, but you compared it with the scores.": slips[
                        2
                    ],
                },
            ),
            rf"Raise the alarm when $\sigma(t) \ge {alarm}/{alarm + miss}$. The false alarms number {errors[0][0]}, and the misses {errors[0][1]}.",
        ),
        Part(
            "repair",
            2,
            """
            You may *double* every score, *halve* it, *raise* it by 1.5, *lower* it by 1.5, or *leave* it
            alone. Which gives the best probabilities for these castings, judged by cross-entropy?
            """,
            Choice(best, dict.fromkeys(loss, losses)),
        ),
        Part(
            "why_not_auc",
            2,
            """
            A colleague would choose among those five by their AUC. Explain what they would find, and why.
            Then explain why the choice can still change what the factory pays.
            """,
            Written(
                f"""
                All five have the same AUC, {area:.3f}. Each is an increasing function of the score, so it keeps every
                pair of castings in the same order, and the AUC counts only such pairs. But the threshold from the
                costs is a fixed probability, and is sure to be cheapest only for a calibrated model. A repair moves castings
                across it, and so changes the numbers of false alarms and misses.
                """,
                "1 for equal AUCs, because the order is kept. 1 for castings that cross the fixed threshold.",
            ),
        ),
        given={"scores": scores, "faulty": y},
    )


QUESTIONS = [two_by_two, class_weights, overshoot, in_code, on_data]
