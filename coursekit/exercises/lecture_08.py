"""Exercises for lecture 8, trees, bagging and boosting."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import SOLVERS, Choice, Exercise, Formula, Function, Steps, Value
from coursekit.exercises.deferred import sp

s = sp.Symbol("s", real=True)
y, ybar = sp.symbols("y ybar", positive=True)

BEST_STUMP = Exercise(
    "best_stump",
    "The best stump",
    Steps(
        threshold=Value(
            5.5,
            {
                "That sends only two samples to the left. Work out the gain with three.": 3,
                "The question is $x < t$, so the sample at 4 would go right. Cut midway between two values.": 4,
                "That cut sets one sample apart. The gain also asks for many samples on each side.": 8,
            },
            accept=lambda t: 4 < t <= 7 or "Another cut gains more. Work out the gain of all four.",
        ),
        scores=Value(
            [3, 10.5],
            {
                "Those are the sums. Each side predicts its mean.": [9, 21],
                "The left score comes first: it is for $x$ below the threshold.": [10.5, 3],
                "Those are the means less the overall mean. A stump on its own predicts the means themselves.": [
                    -3,
                    4.5,
                ],
            },
        ),
        gain=Value(
            0.5 * (3 * 2 / 5) * 7.5**2,
            {
                "That is the fall in the summed squared error. This lecture's loss has a factor ½.": 67.5,
                "The factor $N_L N_R / N$ is missing.": 0.5 * 7.5**2,
            },
        ),
    ),
    hints=[
        "There are four places to cut. Work out the two means for each.",
        r"Compare $\tfrac12 (N_L N_R / N)(\bar y_L - \bar y_R)^2$ for the four.",
        "The best cut puts three samples on the left, so $N_L N_R / N = 6/5$.",
    ],
    explanation=r"""The thresholds 1.5, 3, 5.5 and 8 gain 10, 15, 33.75 and 22.5. At 5.5 the means are 3
    and 10.5, and $\tfrac12 \cdot \tfrac65 \cdot 7.5^2 = 33.75$. Any threshold above 4 and up to 7 divides
    these samples in the same way.""",
)

GINI_OF_TWO_SPLITS = Exercise(
    "gini_of_two_splits",
    "Which question is better?",
    Steps(
        A=Value(
            8 * 3 / 8 + 8 * 3 / 8,
            {
                "Multiply each child's impurity by its number of samples.": 3 / 4,
                "That is the impurity for each sample. The question asks for the total, $N_L I_L + N_R I_R$.": 3
                / 8,
                "Add $p_c(1 - p_c)$ over both classes, not just one.": 3,
            },
        ),
        B=Value(
            12 * 4 / 9 + 4 * 0,
            {
                "Multiply each child's impurity by its number of samples.": 4 / 9,
                "The children differ in size: they hold 12 and 4 samples.": 8 * 4 / 9,
            },
            rtol=0.01,
        ),
        choose=Choice(
            "B",
            {
                "A": "The tree takes the split that leaves *less* impurity behind.",
                "B": "It leaves less impurity, because one of its children is finished.",
            },
        ),
    ),
    hints=[
        r"Turn each child's counts into shares, then use $I = 1 - \sum_c p_c^2$.",
        r"A child with one class has $I = 0$. The child $(4, 8)$ has shares $\tfrac13$ and $\tfrac23$.",
    ],
    explanation=r"""Both children of A have $I = \tfrac38$, for a total of 6. Those of B have
    $I = \tfrac49$ and 0, for a total of $12 \cdot \tfrac49 = 5.33$. The count of mistakes cannot tell the
    two apart, but impurity rewards a pure child. That is why trees are not grown on the error rate.""",
)

BAGGING_FLOOR = Exercise(
    "bagging_floor",
    "How many trees are enough?",
    Steps(
        variance=Value(
            0.25 * 12 + 0.75 * 12 / 6,
            {
                "That would hold for independent trees. These are correlated.": 12 / 6,
                r"Only the share $1 - \rho$ of the variance is divided by $K$.": 3 + 12 / 6,
            },
        ),
        floor=Value(
            0.25 * 12,
            {
                "The variance would fall to 0 only if the trees were uncorrelated.": 0,
                "That is the part that averaging removes. The floor is what stays.": 9,
            },
        ),
        trees=Value(
            45,
            {
                "That would hold for independent trees. Only the part above the floor shrinks.": 4,
                r"The part that shrinks is $(1 - \rho) v / K$, not $v / K$.": 60,
            },
        ),
        out_of_bag=Value(
            200 / np.e,
            {"That is the number of trees that *do* see the sample.": 200 * (1 - 1 / np.e)},
            rtol=0.01,
        ),
    ),
    hints=[
        r"Put $v = 12$ and $\rho = 0.25$ into the theorem, and keep $K$ as a letter.",
        "The variance is $3 + 9/K$. A large bootstrap sample misses a given sample with probability $1/e$.",
    ],
    explanation=r"""The variance is $3 + 9/K$: 4.5 for six trees, and 3 in the limit. It reaches 3.2 when
    $9/K = 0.2$, at $K = 45$. A sample is out of the bag for $200/e \approx 74$ trees, so the out-of-bag
    error describes an ensemble of about 74 trees, and is slightly pessimistic.""",
)

BAG_OR_BOOST = Exercise(
    "bag_or_boost",
    "Bag or boost?",
    Steps(
        underfit=Choice(
            "boosting",
            {
                "bagging": "A large training error points to bias, and a mean of stumps has the bias of one stump.",
                "boosting": "Each new stump fits what the others have missed, which lowers the bias.",
                "both": "Averaging lowers variance. Is variance the trouble when even the training error is large?",
            },
        ),
        parallel=Choice(
            "bagging",
            {
                "bagging": "Each tree needs only its own bootstrap sample.",
                "boosting": "A boosted tree is fitted to the errors of all the trees before it.",
                "both": "In one of the two, a tree cannot begin until the one before it is finished.",
            },
        ),
        too_many=Choice(
            "boosting",
            {
                "bagging": "More bagged trees only bring the variance closer to its floor.",
                "boosting": "Once the pattern is used up, the pseudo-residuals are noise, and the next trees fit that.",
                "both": "Look at the variance of a mean of $K$ trees. Does it ever rise with $K$?",
            },
        ),
    ),
    hints=[
        "Which of the two lowers bias, and which variance?",
        "Ask what each new tree is fitted to: a fresh resample, or the errors so far?",
    ],
    explanation="Bagged trees are interchangeable, and their mean settles down. Boosted trees form a sequence, in which each one makes the model more flexible.",
)

POISSON_BOOSTING = Exercise(
    "poisson_boosting",
    "A loss for counts",
    Steps(
        g=Formula(
            sp.exp(s) - y,
            {
                r"That is the derivative with respect to $\mu$. The trees add to $s$, so differentiate with respect to $s$.": 1
                - y / sp.exp(s),
                r"The score is $s = \log \mu$, so replace $\mu$ by $e^s$, not by $s$.": 1 - y / s,
                "That is the loss itself. Now differentiate it.": sp.exp(s) - y * s,
            },
        ),
        h=Formula(
            sp.exp(s),
            {r"That is the second derivative with respect to $\mu$, not $s$.": y / sp.exp(2 * s)},
        ),
        start=Formula(sp.log(ybar), {r"That is the best $\mu$. The score is its logarithm.": ybar}),
    ),
    hints=[
        r"Put $\mu = e^s$ into the loss.",
        r"The loss is $e^s - ys$. The best constant makes the $g_i$ add up to zero.",
    ],
    explanation=r"""With $\ell = e^s - ys$ we get $g = e^s - y$ and $h = e^s$. Once again $g$ is the
    prediction less the target, and $h$ is the variance that the model expects. Setting
    $\sum_i (e^s - y_i) = 0$ gives $s = \log \bar y$. Section 9 shows how to hand such a loss to the booster.""",
)


def _first_split(lam: float = 1, h: float = 0.16) -> tuple[Vector, float]:
    """Return the two scores, and the gain before γ."""
    G, H = np.array([4 * 0.2 - 2, 6 * 0.2]), h * np.array([4, 6])
    return -G / (H + lam), 0.5 * np.sum(G**2 / (H + lam))


def _sigmoid(t: Any) -> Any:
    return 1 / (1 + np.exp(-t))


_START, (_SCORES, _GAIN) = np.log(0.2 / 0.8), _first_split()

LOGISTIC_SPLIT = Exercise(
    "logistic_split",
    "A classifier's first split",
    Steps(
        start=Value(
            _START,
            {
                "That is the probability. The raw score is its log-odds.": 0.2,
                "A score of 0 means a probability of ½. Here only 2 samples in 10 have class 1.": 0,
            },
            rtol=0.01,
        ),
        scores=Value(
            _SCORES,
            {
                "λ is missing from the denominators.": _first_split(lam=0)[0],
                "$H$ is the number of samples only for squared error. Here $h = p(1 - p)$.": _first_split(
                    h=1
                )[0],
                "The score is $-G/(H + λ)$, with $g = p - y$. The leaf that holds class 1 must go up.": -_SCORES,
            },
            rtol=0.01,
        ),
        gain=Value(
            _GAIN - 0.1,
            {
                "The new leaf has yet to pay γ.": _GAIN,
                "The bracket has a factor ½ in front.": 2 * _GAIN - 0.1,
            },
            rtol=0.01,
        ),
        probability=Value(
            _sigmoid(_START + _SCORES[0]),
            {
                "Add the leaf's score to the starting score before taking the sigmoid.": _sigmoid(
                    _SCORES[0]
                ),
                "That is the raw score. It still needs the sigmoid.": _START + _SCORES[0],
                "Trees add to the raw score, not to the probability.": 0.2 + _SCORES[0],
            },
            rtol=0.01,
        ),
    ),
    hints=[
        "At the start every sample has the probability $p = 0.2$, so they all have the same $h$.",
        "$g$ is $-0.8$ for class 1 and $0.2$ for class 0, and $h = 0.16$.",
        "$G_L = -1.2$, $H_L = 0.64$, $G_R = 1.2$ and $H_R = 0.96$.",
    ],
    explanation=r"""The start is $\log(0.2/0.8) = -1.386$. The scores are $1.2/1.64 = 0.732$ and
    $-1.2/1.96 = -0.612$. Since $G = 0$, the gain is $\tfrac12(1.44/1.64 + 1.44/1.96) - 0.1 = 0.706$. On
    the left, $\sigma(-1.386 + 0.732) = 0.342$: part of the way from 0.2 to the leaf's own share of 0.5.""",
)


def boosting_round(leaf: NDArray, y: Vector, scores: Vector, lam: float, eta: float) -> Vector:
    p = 1 / (1 + np.exp(-scores))
    G = np.bincount(leaf, weights=p - y)
    H = np.bincount(leaf, weights=p * (1 - p))
    w = -G / (H + lam)
    return scores + eta * w[leaf]


def _step(leaf: NDArray, g: Vector, h: Vector, lam: float) -> Vector:
    return (-np.bincount(leaf, g) / (np.bincount(leaf, h) + lam))[leaf]


def _leaves(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([0, 1, 0, 1]), np.array([1.0, 0, 1, 1]), np.array([0.0, 0, 1, -1]), 1.0, 0.5
    for N, T, lam, eta in [(9, 3, 2.0, 0.3), (6, 1, 0.5, 1.0), (14, 4, 0.0, 0.1)]:
        labels = rng.integers(2, size=N).astype(float)
        yield rng.permutation(N) % T, labels, rng.normal(size=N).round(1), lam, eta


_ROUND_MISTAKES: dict[str, Callable[..., Any]] = {
    "The shrinkage η is missing.": lambda leaf, y, t, lam, eta: boosting_round(leaf, y, t, lam, 1),
    "λ is missing from the denominator.": lambda leaf, y, t, lam, eta: boosting_round(
        leaf, y, t, 0, eta
    ),
    "You step uphill. The leaf score is −G/(H + λ), with g = p − y.": lambda leaf, y, t, lam, eta: (
        boosting_round(leaf, y, t, lam, -eta)
    ),
    "That is the new tree alone. Add it to the scores so far.": lambda leaf, y, t, lam, eta: (
        boosting_round(leaf, y, t, lam, eta) - t
    ),
    "Those are probabilities. Return the raw scores.": lambda leaf, y, t, lam, eta: _sigmoid(
        boosting_round(leaf, y, t, lam, eta)
    ),
    "You divide by the number of samples in the leaf. For cross-entropy, h is p(1 − p), not 1.": lambda leaf, y, t, lam, eta: (
        t + eta * _step(leaf, _sigmoid(t) - y, np.ones(len(y)), lam)
    ),
    "Your g uses the raw score. It is the probability less the label, p − y.": lambda leaf, y, t, lam, eta: (
        t + eta * _step(leaf, t - y, _sigmoid(t) * _sigmoid(-t), lam)
    ),
    "Those are the derivatives of squared error. Begin with the sigmoid of the scores.": lambda leaf, y, t, lam, eta: (
        t + eta * _step(leaf, t - y, np.ones(len(y)), lam)
    ),
}

BOOSTING_ROUND = Exercise(
    "boosting_round",
    "One round for a classifier",
    Function(
        boosting_round,
        _leaves,
        mistakes=_ROUND_MISTAKES,
        keep=["scores"],
    ),
    hints=[
        "First turn the scores into probabilities, and find $g$ and $h$ for every sample.",
        "For each leaf `j`, the mask `leaf == j` picks out the terms of $G_j$ and $H_j$.",
        "With the leaf scores in an array `w`, the tree's value at every sample is `w[leaf]`.",
    ],
    explanation="`np.bincount(leaf, weights=g)` adds up `g` within each leaf, and `w[leaf]` is $w_{q(x)}$ for all the samples at once.",
)

PRUNE_BY_HAND = Exercise(
    "prune_by_hand",
    "Prune by hand",
    Steps(
        light=Value(
            3,
            {
                "One of the two lower splits gains less than γ.": 4,
                "Undoing a split turns two leaves into one, so it removes just one leaf.": 2,
            },
        ),
        medium=Value(
            3,
            {
                "The root gains less than γ, but pruning works upwards and undoes only a split into two *leaves*.": 1,
                "The split that gains 10 stays, and so does the way to it. Count the right child too.": 2,
            },
        ),
        heavy=Value(
            1,
            {
                "When both lower splits have gone, the root is a split into two leaves, and is judged in its turn.": 2,
                "A tree with no split is still one leaf.": 0,
            },
        ),
    ),
    hints=[
        "Draw the tree, and begin with the two lower splits.",
        "The root can be undone only when both of its children have become leaves.",
    ],
    explanation=r"""At $\gamma = 2$ and at $\gamma = 5$ only the right child's split goes. At 5 the root does
    not pay its own way, but it leads to a split that does, and together they gain $13 - 2\gamma = 3$.
    A grower that stopped at the first weak split would have missed that. At 11 everything goes.""",
)


def histogram_gains(bins: NDArray, g: Vector, h: Vector, lam: float) -> Vector:
    G_L = np.cumsum(np.bincount(bins, weights=g))[:-1]
    H_L = np.cumsum(np.bincount(bins, weights=h))[:-1]
    G, H = g.sum(), h.sum()
    return 0.5 * (G_L**2 / (H_L + lam) + (G - G_L) ** 2 / (H - H_L + lam) - G**2 / (H + lam))


def _binned(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([2, 0, 1, 0]), np.array([-3.0, 1, 1, 2]), np.array([1.0, 1, 2, 1]), 1.0
    for N, B, lam in [(10, 4, 2.0), (7, 2, 0.5), (20, 6, 0.0)]:
        yield (
            rng.permutation(N) % B,
            rng.normal(size=N).round(1),
            rng.uniform(0.1, 1, N).round(2),
            lam,
        )


_GAIN_MISTAKES: dict[str, Callable[..., Any]] = {
    "The factor ½ is missing. XGBoost reports this number, twice our gain.": lambda bins, g, h, lam: (
        2 * histogram_gains(bins, g, h, lam)
    ),
    "Subtract the parent's term, G²/(H + λ).": lambda bins, g, h, lam: (
        histogram_gains(bins, g, h, lam) + 0.5 * g.sum() ** 2 / (h.sum() + lam)
    ),
    "Drop the last gain: a cut after the last bin leaves nothing on the right.": lambda bins, g, h, lam: (
        np.append(histogram_gains(bins, g, h, lam), 0)
    ),
    "λ is missing from the denominators.": lambda bins, g, h, lam: histogram_gains(bins, g, h, 0),
    "You count the samples. H is the sum of their h.": lambda bins, g, h, lam: histogram_gains(
        bins, g, np.ones(len(h)), lam
    ),
}

HISTOGRAM_GAINS = Exercise(
    "histogram_gains",
    "Gains from a histogram",
    Function(
        histogram_gains,
        _binned,
        mistakes=_GAIN_MISTAKES,
        noun="array of gains",
    ),
    hints=[
        "`np.bincount(bins, weights=g)` is the sum of `g` in each bin.",
        "The running totals of those sums are $G_L$ for every cut. Drop the last, which leaves nothing on the right.",
        "$G_R = G - G_L$ and $H_R = H - H_L$, so the formula for the gain works on whole arrays.",
    ],
    explanation="One pass over the samples fills the bins. After that, the work depends on the number of bins alone.",
)


def _within_budget(settings: Vector) -> bool | str:
    K, depth, eta = settings
    whole = round(K) == K and depth == round(depth)
    if not (whole and 1 <= depth <= 9 and K >= 1 and 0 < eta <= 1):
        return "Give a whole number of trees, a whole depth from 1 to 9, and then 0 < η ≤ 1."
    if K * 2**depth > 512:
        return f"That needs room for {K * 2**depth:.0f} leaves, and the device has 512."
    from coursekit import BoostedRegressor, load_dataset  # Here, as no other exercise needs them.

    bikes = load_dataset("bikeshare")
    X = bikes[["hr", "workingday", "temp", "hum", "windspeed", "day"]]
    hires, held = bikes["bikers"], bikes["day"] % 5 == 0
    model = BoostedRegressor(int(K), eta, int(depth)).fit(X[~held], hires[~held])
    rmse = np.sqrt(np.mean((model.predict(X[held]) - hires[held]) ** 2))
    return rmse < 47 or f"That is within the budget, but its RMSE of {rmse:.1f} is not below 47."


LEAF_BUDGET = Exercise(
    "leaf_budget",
    "An investigation",
    Value([32, 4, 0.4], accept=_within_budget),
    hints=[
        "For each depth, take all the trees that fit: `attempt(512 // 2**depth, depth, eta)`.",
        "Make a table of depth against learning rate. With so few trees, small steps do not arrive.",
        "Try depths of 4 and 5, with learning rates from 0.3 to 0.5.",
    ],
    explanation=r"""Stumps stay above 70, because the effect of the hour depends on whether it is a working
    day, and a sum of stumps has no interactions. Very deep trees leave room for too few rounds. In between,
    $\eta K$ has to be large enough for the model to arrive, so a tight budget calls for large steps. Any
    settings within the budget that get below 47 are right. Having chosen them on these days, we would
    need fresh days to say how good they are. To judge a forecast, those days must come *after* the training
    days, as section 11 shows.""",
)


def best_cut(x: Vector, r: Vector) -> tuple[float, float]:
    values, which = np.unique(x, return_inverse=True)
    N_L = np.cumsum(np.bincount(which))[:-1]
    sum_L = np.cumsum(np.bincount(which, weights=r))[:-1]
    N_R, sum_R = len(r) - N_L, r.sum() - sum_L
    gains = 0.5 * N_L * N_R / len(r) * (sum_L / N_L - sum_R / N_R) ** 2
    k = np.argmax(gains)
    return gains[k], (values[k] + values[k + 1]) / 2


def fit_stump(X: Matrix, r: Vector) -> tuple[int, float, float, float]:
    cuts = [best_cut(x, r) for x in X.T]
    j = int(np.argmax([gain for gain, _ in cuts]))
    threshold = cuts[j][1]
    left = X[:, j] < threshold
    return j, threshold, r[left].mean(), r[~left].mean()


def boost_stumps(X: Matrix, y: Vector, X_new: Matrix, K: int, eta: float) -> Vector:
    fitted, predictions = np.full(len(X), y.mean()), np.full(len(X_new), y.mean())
    for _ in range(K):
        j, threshold, w_L, w_R = fit_stump(X, y - fitted)
        fitted += eta * np.where(X[:, j] < threshold, w_L, w_R)
        predictions += eta * np.where(X_new[:, j] < threshold, w_L, w_R)
    return predictions


def _tables(rng: np.random.Generator) -> Iterator[tuple[Matrix, Vector]]:
    """Yield every combination of some values, so that no two features tie, and a few rows twice."""
    yield np.array([[4.0, 1], [2, 3], [4, 3], [2, 1], [2, 7]]), np.array([0.0, 5, 4, -2, 9])
    for sizes in [(6,), (3, 4), (3, 2, 3), (5, 2)]:
        grid = np.array([*product(*(rng.choice(15, n, replace=False) - 4.0 for n in sizes))])
        X = rng.permutation(np.vstack([grid, rng.choice(grid, 3)]))
        yield X, rng.normal(rng.normal(), 3, len(X)).round(2)


def _columns(rng: np.random.Generator) -> Iterator[tuple[Vector, Vector]]:
    yield np.array([4.0, 1, 2, 2]), np.array([9.0, 1, 2, 6])
    yield from ((x.copy(), r) for X, r in _tables(rng) for x in X.T[:2])


def _boosting_problems(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for (X, r), (K, eta) in zip(_tables(rng), [(2, 0.5), (1, 1.0), (3, 0.8), (5, 0.3), (4, 0.6)]):
        # Midpoints of rows, so that some new rows lie exactly on a threshold.
        yield X, r, np.vstack([(X[1:] + X[:-1]) / 2, X[:2] + 20]), K, eta


def _cut_by(x: Vector, r: Vector, worth: Callable[[Vector, Vector], float]) -> tuple[float, float]:
    values = np.unique(x)
    return max((worth(r[x < t], r[x >= t]), t) for t in (values[:-1] + values[1:]) / 2)


def _cut_among_equals(x: Vector, r: Vector) -> tuple[float, float]:
    order = np.argsort(x, kind="stable")
    gain, place = best_cut(np.arange(len(x), dtype=float), r[order])
    return gain, x[order][int(place) : int(place) + 2].mean()


_CUT_MISTAKES: dict[str, Callable[..., Any]] = {
    "Return the gain first, and then the threshold.": lambda x, r: best_cut(x, r)[::-1],
    "The gain has a factor ½.": lambda x, r: np.multiply(best_cut(x, r), [2, 1]),
    "The factor $N_L N_R / N$ is missing from the gain.": lambda x, r: _cut_by(
        x, r, lambda left, right: 0.5 * (left.mean() - right.mean()) ** 2
    ),
    "Your threshold is the first value on the right. Go midway between the two sides.": lambda x, r: (
        best_cut(x, r)[0],
        x[x > best_cut(x, r)[1]].min(),
    ),
    "Your threshold is the last value on the left. Go midway between the two sides.": lambda x, r: (
        best_cut(x, r)[0],
        x[x < best_cut(x, r)[1]].max(),
    ),
    "You cut between equal values of `x`, which no threshold can part.": _cut_among_equals,
}


def _summed_stump(X: Matrix, r: Vector) -> tuple[int, float, float, float]:
    j, threshold, *_ = fit_stump(X, r)
    return j, threshold, r[X[:, j] < threshold].sum(), r[X[:, j] >= threshold].sum()


def _highest_stump(X: Matrix, r: Vector) -> tuple[int, float, float, float]:
    j = int(np.argmax([best_cut(x, r)[1] for x in X.T]))
    return j, *fit_stump(X[:, [j]], r)[1:]


_STUMP_MISTAKES: dict[str, Callable[..., Any]] = {
    "The scores are swapped. `w_L` is for the rows below the threshold.": lambda X, r: np.take(
        fit_stump(X, r), [0, 1, 3, 2]
    ),
    "Those scores are sums. Each side predicts the mean of its targets.": _summed_stump,
    "You choose the column with the largest threshold. Compare the gains.": _highest_stump,
}


def _boost_with_slip(X: Matrix, y: Vector, X_new: Matrix, K: int, eta: float, slip: str) -> Vector:
    start = 0.0 if slip == "start" else y.mean()
    fitted, predictions = np.full(len(X), start), np.full(len(X_new), start)
    for _ in range(K):
        r = {"target": y, "sign": fitted - y, "stale": y - start}.get(slip, y - fitted)
        j, threshold, w_L, w_R = fit_stump(X, r)
        left = X_new[:, j] <= threshold if slip == "edge" else X_new[:, j] < threshold
        fitted += (1 if slip == "whole" else eta) * np.where(X[:, j] < threshold, w_L, w_R)
        predictions += eta * np.where(left, w_L, w_R)
    return predictions


_BOOSTING_MISTAKES: dict[str, Callable[..., Any]] = {
    "The shrinkage η is missing.": lambda X, y, X_new, K, eta: boost_stumps(X, y, X_new, K, 1),
    "Add the starting constant, the mean of `y`, to the new rows too.": lambda X, y, *rest: (
        boost_stumps(X, y, *rest) - y.mean()
    ),
    "Those are the predictions for `X`. Return those for `X_new`.": lambda X, y, X_new, K, eta: (
        boost_stumps(X, y, X, K, eta)
    ),
} | {
    diagnosis: partial(_boost_with_slip, slip=slip)
    for slip, diagnosis in {
        "start": "You start from 0. Start from the best constant, the mean of `y`.",
        "target": "Every stump is fitted to `y`. Fit it to the pseudo-residuals, y − ŷ.",
        "sign": "You fit the stumps to ŷ − y, and so go uphill. The pseudo-residual is y − ŷ.",
        "stale": "All your stumps are the same. Update the pseudo-residuals in every round.",
        "whole": "Shrink each stump by η on the training rows too.",
        "edge": "A row that lies exactly on the threshold goes right: the question is x < t.",
    }.items()
}

_FINISHED = [*SOLVERS, "coursekit.trees"]

BOOSTED_STUMPS = Exercise(
    "boosted_stumps",
    "A booster of your own",
    Steps(
        best_cut=Function(best_cut, _columns, _CUT_MISTAKES, forbid=_FINISHED),
        fit_stump=Function(fit_stump, _tables, _STUMP_MISTAKES, noun="stump", forbid=_FINISHED),
        boost_stumps=Function(
            boost_stumps,
            _boosting_problems,
            _BOOSTING_MISTAKES,
            noun="array of predictions",
            forbid=_FINISHED,
        ),
    ),
    hints=[
        "`np.unique(x)` gives the sorted values, and the thresholds lie midway between neighbours. A loop over them, with the mask `x < t`, is enough to pass.",
        "For speed, `np.unique(x, return_inverse=True)` also gives each sample a bin. Your `histogram_gains`, with $g = -r$, $h = 1$ and $λ = 0$, then finds all the gains at once.",
        "In `fit_stump`, call `best_cut` on each column and keep the largest gain. The scores are the means of `r` on the two sides.",
        "Keep two arrays of predictions, for `X` and for `X_new`. Fit each stump to `y` less the first, and add `eta * np.where(column < threshold, w_L, w_R)` to both.",
    ],
    explanation="""Running sums give the gains of all the thresholds in one pass. Only the training rows
    decide a stump, and the new rows just collect its scores. For deeper trees, call `fit_stump` again on
    each side. For another loss, sum $g$ and $h$ in place of `r` and the counts.""",
)

EXERCISES = [
    BEST_STUMP,
    GINI_OF_TWO_SPLITS,
    BAGGING_FLOOR,
    BAG_OR_BOOST,
    POISSON_BOOSTING,
    LOGISTIC_SPLIT,
    BOOSTING_ROUND,
    PRUNE_BY_HAND,
    HISTOGRAM_GAINS,
    LEAF_BUDGET,
    BOOSTED_STUMPS,
]
