"""Homework on lecture 8. Its answers are public: write your own sheet for work that counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from numpy.random import Generator

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.marking import Part, Problem, Written, table, tex

TITLE = "Homework 8: Trees, bagging and boosting"
INSTRUCTIONS = r"""
Allow about two hours. As in the lecture, a tree's loss is summed over the samples, its squared error
is $\tfrac12 (y - \hat y)^2$, and a tree costs $\gamma T + \tfrac12 \lambda \sum_j w_j^2$. A sample goes left
if its feature is below the threshold. All the data are synthetic.
"""


def _gain(G: Vector, H: Vector, lam: float) -> float:
    return float(np.sum(G**2 / (H + lam)) - G.sum() ** 2 / (H.sum() + lam)) / 2


def missing_values(rng: Generator) -> Problem:
    side, lam = int(rng.integers(2)), int(rng.integers(1, 3))
    x = np.sort(rng.choice(np.arange(1, 13), 5, replace=False))
    ways = [np.array([0, 0, 1, 1, 1, way, way]) for way in (0, 1)]
    counts = [np.bincount(leaf).astype(float) for leaf in ways]
    while True:
        so_far = rng.integers(10, 20, 7)
        g = rng.integers(1, 7, 7) * (2 * ways[side] - 1) * rng.choice([-1, 1])
        sums = [np.bincount(leaf, g).astype(float) for leaf in ways]
        gains = np.array([_gain(G, H, lam) for G, H in zip(sums, counts)])
        # The parent's term matters, and one way is clearly the better.
        if abs(g.sum()) >= 4 and gains[side] > 1.3 * gains[1 - side] > 2:
            break
    G, H = sums[side], counts[side]
    scores, now = -G / (H + lam), int(rng.integers(10, 20))
    rows = {
        "$i$": range(1, 8),
        "$x_i$": [*x, "missing", "missing"],
        "$y_i$": so_far - g,
        r"$\hat y_i$": so_far,
    }
    return Problem(
        "Which way for a missing value?",
        rf"""
        Work by hand. A booster with squared error, $\lambda = {lam}$ and $\gamma = 0$ has reached the predictions
        $\hat y_i$ below. Its next stump asks whether $x < {tex((x[1] + x[2]) / 2)}$, but two samples have no $x$.
        {table(rows)}
        XGBoost tries sending all such samples left, and then all of them right, and keeps the way with the larger gain.
        """,
        Part(
            "two_gains",
            2,
            "Find the gain when the missing values go left, and the gain when they go right, in that order.",
            Value(
                gains,
                {
                    "Subtract the parent's term: $G$ is not 0 here.": gains
                    + g.sum() ** 2 / (7 + lam) / 2,
                    "Each denominator is $H + \\lambda$.": [
                        _gain(G, H, 0) for G, H in zip(sums, counts)
                    ],
                    "The gain has a factor ½.": 2 * gains,
                },
            ),
            rf"""
            Here $g = \hat y - y = {tex(g)}$ and every $h_i = 1$. With the missing values on the left,
            $(G_L, G_R) = {tex(sums[0])}$ and $(H_L, H_R) = (4, 3)$. On the right, they are ${tex(sums[1])}$ and $(2, 5)$.
            Put each into $\tfrac12 [G_L^2/(H_L + \lambda) + G_R^2/(H_R + \lambda) - G^2/(H + \lambda)]$, with $G = {g.sum()}$ and $H = 7$.
            """,
        ),
        Part(
            "leaf_scores",
            1,
            "Find the scores $(w_L, w_R)$ of the stump that is kept, before any shrinkage.",
            Value(
                scores,
                {
                    "The score is $-G/(H + \\lambda)$, with $g = \\hat y - y$: mind the sign.": -scores,
                    "The penalty adds $\\lambda$ to each denominator.": -G / H,
                },
            ),
            rf"The missing values go {['left', 'right'][side]}. Each score is $-G_j/(H_j + \lambda)$.",
        ),
        Part(
            "new_prediction",
            1,
            rf"A new sample has no $x$, and the earlier trees predict {now} for it. Find its prediction once this stump is added with $\eta = 0.5$.",
            Value(
                now + scores[side] / 2,
                {
                    "Multiply the score by $\\eta$.": now + scores[side],
                    "A missing value goes the way that had the larger gain.": now
                    + scores[1 - side] / 2,
                },
            ),
            rf"It goes {['left', 'right'][side]} too, and gets ${now} + 0.5 \times ({scores[side]:.4g})$.",
        ),
    )


def exponential_loss(rng: Generator) -> Problem:
    c, lam = int(rng.integers(2, 7)), int(rng.integers(1, 8))
    s, (P, M) = sp.Symbol("s", real=True), sp.symbols("P M", positive=True)
    u = sp.exp(c * s)
    return Problem(
        "The loss behind AdaBoost",
        rf"""
        Code two classes as $y = \pm 1$, and write $s$ for the raw score. The *exponential loss* of a sample is
        $\ell = e^{{-{c} y s}}$. In one leaf of the next tree, the present losses of the samples with $y = +1$ add up
        to $P > 0$, and those of the samples with $y = -1$ to $M > 0$. Use `sp.exp` and `sp.log`.
        """,
        Part(
            "derivatives",
            1,
            "Find $(g, h)$ for a sample with $y = +1$, in terms of $s$.",
            Formula(
                sp.Matrix([-c / u, c**2 / u]),
                {
                    "The chain rule gives a factor at each of the two differentiations.": sp.Matrix(
                        [-c / u, c / u]
                    )
                },
                {"s": (-0.5, 0.5)},
            ),
            rf"For either class, $g = -{c} y \ell$ and $h = {c**2} \ell$, since $y^2 = 1$.",
        ),
        Part(
            "newton_score",
            1,
            rf"Find the score that the lecture's booster gives this leaf, with $\lambda = {lam}$ and before shrinkage, in terms of $P$ and $M$.",
            Formula(
                c * (P - M) / (c**2 * (P + M) + lam),
                {
                    "The score is $-G/(H + \\lambda)$: mind the sign.": c
                    * (M - P)
                    / (c**2 * (P + M) + lam),
                    "The penalty adds $\\lambda$ to the denominator.": (P - M) / (c * (P + M)),
                },
            ),
            rf"Summing over the leaf, $G = -{c}(P - M)$ and $H = {c**2}(P + M)$.",
        ),
        Part(
            "exact_score",
            1,
            "This loss needs no Taylor parabola. With no penalty, which number $w$, added to every raw score in the leaf, minimises the leaf's summed loss exactly?",
            Formula(
                sp.log(P / M) / (2 * c),
                {
                    "That is the Newton step, which minimises only the parabola.": (P - M)
                    / (c * (P + M)),
                    "Both terms change with $w$, which puts a 2 in the exponent when you solve.": sp.log(
                        P / M
                    )
                    / c,
                },
            ),
            rf"The summed loss becomes $P e^{{-{c}w}} + M e^{{{c}w}}$. It is convex, and its slope is 0 where $e^{{{2 * c}w}} = P/M$.",
        ),
        Part(
            "implied_probability",
            1,
            "A sample has $y = +1$ with probability $p$, and $s$ is the raw score that minimises its expected loss. Find $p$ in terms of $s$.",
            Formula(
                u**2 / (1 + u**2),
                {
                    "The raw score is the logit under cross-entropy, but not under this loss.": 1
                    / (1 + sp.exp(-s)),
                    "The odds are the ratio of two exponentials, which doubles the exponent.": u
                    / (1 + u),
                },
                {"s": (-0.3, 0.3)},
            ),
            rf"The expected loss is $p e^{{-{c}s}} + (1 - p) e^{{{c}s}}$, so $p/(1 - p) = e^{{{2 * c}s}}$ and $p = \sigma({2 * c}s)$.",
        ),
    )


def forest_or_bag(rng: Generator) -> Problem:
    while True:
        v, rho = int(rng.choice([20, 30, 40])), int(rng.choice([3, 4, 6])) / 10
        v_forest, rho_forest = v + int(rng.choice([10, 20])), int(rng.choice([10, 15, 20])) / 100
        bias, more = int(rng.integers(2, 6)), int(rng.integers(1, 4))
        fading = (1 - rho_forest) * v_forest - (1 - rho) * v
        lead = rho * v - rho_forest * v_forest - more
        # The two errors cross well between two whole numbers of trees.
        if lead > 0.9 and 4 < fading / lead < 30 and 0.15 < fading / lead % 1 < 0.85:
            trees, unbiased = int(fading / lead) + 1, int(fading / (lead + more) + 1e-9) + 1
            if unbiased < trees - 1:
                break
    two, ten = (rho * v + (1 - rho) * v / K for K in (2, 10))
    return Problem(
        "When does the forest win?",
        rf"""
        Work by hand. At one input, a simulation over many training sets finds that the mean of 2 bagged trees
        has variance {tex(two)}, and the mean of 10 has variance {tex(ten)}. The squared bias of a bagged tree is {bias}.
        """,
        Part(
            "one_tree",
            1,
            r"Find $(v, \rho)$: the variance of one bagged tree, and the correlation between two.",
            Value([v, rho], {"$\\rho v$ is the covariance. Divide it by $v$.": [v, rho * v]}),
            rf"""
            Subtracting the two cases of $\rho v + (1 - \rho)v/K$ gives $0.4\,(1 - \rho)v = {tex(two - ten)}$. So
            $(1 - \rho)v = {tex((1 - rho) * v)}$ and $\rho v = {tex(rho * v)}$, which add up to $v$.
            """,
        ),
        Part(
            "trees_needed",
            2,
            f"""
            The trees of a random forest are worse, with squared bias {bias + more} and variance {v_forest}, but their correlation is
            only {rho_forest}. Find the least $K$ for which a forest of $K$ trees has a lower expected squared error at this input
            than $K$ bagged trees.
            """,
            Value(
                trees,
                {
                    "Round up: with that many trees, bagging is still just ahead.": trees - 1,
                    "The error includes the squared bias, which averaging does not reduce.": unbiased,
                },
            ),
            f"""
            Apart from the noise, which they share, the errors are ${tex(bias + rho * v)} + {tex((1 - rho) * v)}/K$ for bagging and
            ${tex(bias + more + rho_forest * v_forest)} + {tex((1 - rho_forest) * v_forest)}/K$ for the forest. The forest wins when $K > {fading / lead:.2f}$.
            """,
        ),
    )


def bag_problems(rng: Generator) -> Iterator[tuple[Matrix, Any, Vector]]:
    for K, N in [(4, 6), (6, 6), (5, 8)]:
        while True:
            counts = rng.multinomial(N, np.ones(N) / N, K)
            # Some sample is in every bag, and some tree has missed both of the first two.
            if counts.all(axis=0).any() and not counts[:, :2].any(axis=1).all():
                break
        yield rng.normal(5, 2, (K, N)).round(1), counts, rng.normal(5, 2, N).round(1)


def out_of_bag_error(predictions: Matrix, counts: Any, y: Vector) -> float:
    unseen = counts == 0
    judged = unseen.any(axis=0)
    means = (predictions * unseen).sum(axis=0)[judged] / unseen.sum(axis=0)[judged]
    return float(np.mean((means - y[judged]) ** 2))


def group_problems(rng: Generator) -> Iterator[tuple[Any, ...]]:
    for predictions, counts, y in bag_problems(rng):
        groups = np.r_[0, 0, 1 + np.arange(len(y) - 2) * 2 // 3]
        order = rng.permutation(len(y))
        yield predictions[:, order], counts[:, order], y[order], groups[order]


def out_of_group_error(predictions: Matrix, counts: Any, y: Vector, groups: Any) -> float:
    same_group = groups[:, None] == groups
    return out_of_bag_error(predictions, counts @ same_group, y)


def in_code(rng: Generator) -> Problem:
    example = (
        np.array([[1.0, 2, 5, 4], [3, 4, 6, 8], [2, 1, 3, 7]]),
        np.array([[0, 0, 3, 1], [0, 2, 1, 1], [2, 1, 0, 1]]),
        np.array([1.0, 4, 5, 6]),
    )
    return Problem(
        "Out of the bag, twins and all",
        """
        An ensemble of $K$ bagged trees has been grown on $N$ samples with targets `y`. Two $K \\times N$ arrays describe it:
        `predictions[k, i]` is what tree $k$ predicts for sample $i$, and `counts[k, i]` is how often that sample was drawn
        for that tree. Use numpy alone.
        """,
        Part(
            "out_of_bag_error",
            2,
            """
            Predict each sample by the mean of the trees that never drew it, and return the mean squared error of these
            predictions, with no factor ½. Leave out any sample that every tree drew. At least one sample will remain.
            """,
            Function(
                out_of_bag_error,
                bag_problems,
                {
                    "You use the trees that did draw the sample.": lambda predictions, counts, y: (
                        out_of_bag_error(predictions, counts == 0, y)
                    ),
                    "You use every tree, which gives the training error.": lambda predictions, counts, y: (
                        out_of_bag_error(predictions, 0 * counts, y)
                    ),
                    "Average the trees' predictions first, and square afterwards.": lambda predictions, counts, y: (
                        np.mean(((predictions - y) ** 2)[counts == 0])
                    ),
                },
                noun="error",
            ),
            example=example,
        ),
        Part(
            "out_of_group_error",
            2,
            """
            That estimate flatters the model when a sample has a twin in the bag. The integer `groups[i]` is the group of sample $i$,
            such as its concrete mix. Return the same error, but predict each sample only by the trees that drew no member
            of its group. Again leave out any sample that has no such tree; at least one will remain.
            """,
            Function(
                out_of_group_error,
                group_problems,
                {
                    "A tree that drew a twin of the sample has as good as seen it.": lambda predictions, counts, y, groups: (
                        out_of_bag_error(predictions, counts, y)
                    ),
                },
                noun="error",
            ),
            "Replace each count by the total for the sample's group, and use the first function.",
            (*example, np.array([0, 0, 1, 2])),
        ),
    )


def _cuts(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """Return every threshold on a feature, and its gain."""
    values = np.unique(x)
    thresholds = (values[1:] + values[:-1]) / 2
    left = x < thresholds[:, None]
    n = left.sum(axis=1)
    return thresholds, (left @ (y - y.mean())) ** 2 * (1 / n + 1 / (len(y) - n)) / 2


def on_data(rng: Generator) -> Problem:
    # Before the shuffle, column 0 alone matters, and columns 2 and 3 have many values.
    order = rng.permutation(4)
    real = int(order.argmin())
    while True:
        flags = rng.permuted(np.arange(70)[:, None] % [2, 2], axis=0)
        rows = np.column_stack([flags, rng.integers(100, 1000, (70, 2))])[:, order]
        target = (20 + 2.5 * flags[:, 0] + rng.normal(0, 3, 70)).round(1)
        X, X_val, y, y_val = rows[:30], rows[30:], target[:30], target[30:]
        cuts = [_cuts(x, y) for x in X.T]
        gains = np.array([gain.max() for _, gain in cuts])
        if gains.min() < 0.5 or gains[order >= 2].max() < 1.15 * gains[order < 2].max():
            continue
        t = np.array([thresholds[gain.argmax()] for thresholds, gain in cuts])
        w_L, w_R = (y @ side / side.sum(axis=0) for side in (t > X, t <= X))
        errors = np.mean((np.where(X_val < t, w_L, w_R) - y_val[:, None]) ** 2, axis=0)
        if (
            np.delete(errors, real).min() > 1.08 * errors[real]
            and all(np.sum(gain > 0.98 * gain.max()) == 1 for _, gain in cuts)
            and (X_val != t).all()
        ):
            break
    figures = (
        "The validation errors are "
        + ", ".join(f"{e:.4g}" for e in errors)
        + ". Choose by these, and not by the gains."
    )
    return Problem(
        "A gain that is only luck",
        r"""
        `X` and `y` hold 30 synthetic training samples, and `X_val` and `y_val` hold 40 more for validation. The four columns
        are the features A, B, C and D. Two of them are 0 or 1, and two take many values. On each feature alone,
        fit the best stump to the training samples, with squared error, $\lambda = \gamma = 0$, and the threshold midway between
        two neighbouring values. A leaf may hold a single sample. You may use your code from the lecture, or `ck.TreeRegressor`.
        """,
        Part(
            "training_gains",
            1,
            "Find the gains of the four stumps, from A to D.",
            Value(
                gains,
                {
                    "The lecture's squared error has a factor ½, and so has the gain.": 2 * gains,
                    "The gain is the fall in the summed loss, not in the mean.": gains / 30,
                },
            ),
            rf"Try every threshold in $\tfrac12 \frac{{N_L N_R}}{{N}} (\bar y_L - \bar y_R)^2$. The best are ${tex(t)}$.",
        ),
        Part(
            "validation_errors",
            1,
            "Find the mean squared error of each stump on the validation samples, with no factor ½.",
            Value(errors, {"Give the mean squared error, not its root.": np.sqrt(errors)}),
            f"Keep the training thresholds and scores: ${tex(w_L.round(2))}$ on the left, and ${tex(w_R.round(2))}$ on the right.",
        ),
        Part(
            "feature_to_keep",
            1,
            "Only one feature can be measured in future. Which does this evidence favour?",
            Choice("ABCD"[real], dict.fromkeys("ABCD", figures)),
        ),
        Part(
            "why_gain_misleads",
            2,
            """
            Three of the features are pure noise. Explain why noise with many values tends to gain more on the training samples
            than noise with two. What does that mean for gain importance, and what would you use instead?
            """,
            Written(
                """
                A feature with two values offers one threshold, and one with 30 values offers 29. Each gains something by
                chance, and the search keeps the luckiest, so more thresholds mean a larger best gain. Gain importance adds
                up such training gains, and so overrates features with many values. Permutation importance on held-out
                rows does not reward that luck.
                """,
                "1 for the best of many chance gains. 1 for the bias in gain importance, with a measure on held-out rows as the cure.",
            ),
        ),
        given={"X": X, "y": y, "X_val": X_val, "y_val": y_val},
    )


QUESTIONS = [missing_values, exponential_loss, forest_or_bag, in_code, on_data]
