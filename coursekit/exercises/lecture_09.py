"""The exercises of the project. Only the two on the real loans need more than numpy."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from coursekit._checks.arrays import Matrix, Vector
from coursekit.exercises import Choice, Exercise, Function, Steps, Value

Trials = Iterator[tuple[Any, ...]]


def _safe(why: str) -> Choice:
    return Choice("safe", {"safe": why, "leak": f"Nothing passes between rows here. {why}"})


def _leak(why: str) -> Choice:
    return Choice("leak", {"leak": why, "safe": f"This is leakage. {why}"})


BEFORE_THE_SPLIT = Exercise(
    "before_the_split",
    "Before the split?",
    Steps(
        median=_leak("The test rows help to set the median that fills the training rows."),
        ratio=_safe("Each applicant's ratio comes from their own form."),
        scale=_leak("The mean and the standard deviation are learnt, partly from the test rows."),
        spelling=_safe("The correction is a fixed rule, the same whatever the other rows hold."),
        select=_leak("The test rows' own targets help to choose the columns."),
        balance=_leak("Copies of one loan land on both sides, so the model has seen its test."),
    ),
    hints=[
        "Imagine the step applied to one applicant, with no other rows at hand. Can it be done?",
        "Ask also whether anything of a test row can end up among the training rows.",
    ],
    explanation="A fixed rule that works on one row at a time may come first. A step that learns "
    "from several rows, or copies them, must see the training rows alone.",
)


def _loans(with_test_set: bool = False) -> tuple[Any, Any]:
    import coursekit as ck
    from coursekit import folds

    X = ck.load_dataset("credit").drop_duplicates()
    y = (X.pop("Status") == "bad").to_numpy()
    rows = np.arange(len(X)) if with_test_set else folds.hold_out(len(X), [0.75, 0.25])[0]
    return X.iloc[rows], y[rows]


def bad_among_complete() -> float:
    X_dev, y_dev = _loans()
    return float(y_dev[X_dev.notna().all(axis=1)].mean())


def bad_among_incomplete() -> float:
    X_dev, y_dev = _loans()
    return float(y_dev[X_dev.isna().any(axis=1)].mean())


def _share_bad(incomplete: bool, columns: Any = slice(None), with_test_set: bool = False) -> float:
    X, y = _loans(with_test_set)
    return float(y[X.loc[:, columns].isna().any(axis=1) == incomplete].mean())


_PEEKED = "That uses the test rows too, which is leakage: a decision is about to rest on it."

DROP_OR_FILL = Exercise(
    "drop_or_fill",
    "Drop or fill?",
    Steps(
        complete=Value(
            bad_among_complete,
            {
                _PEEKED: lambda: _share_bad(False, with_test_set=True),
                "That is the share among all the rows.": lambda: _loans()[1].mean(),
                "That is the share of good loans.": lambda: 1 - bad_among_complete(),
            },
        ),
        incomplete=Value(
            bad_among_incomplete,
            {
                _PEEKED: lambda: _share_bad(True, with_test_set=True),
                "Other columns than `Income` have gaps too.": lambda: _share_bad(True, ["Income"]),
                "That is how many rows have a gap. How many of those went bad?": lambda: (
                    _loans()[0].isna().any(axis=1).mean()
                ),
            },
        ),
        plan=Choice(
            "fill and flag",
            {
                "fill and flag": "Every applicant gets an answer, and the gap can have a weight.",
                "drop rows": "`dropna` removes a group whose loans go bad twice as often. The "
                "model never learns about them, and they will still apply.",
                "drop columns": "That throws away every known income for the sake of the few that "
                "are missing, and loses what the gap says as well.",
                "fill": "A filled gap looks like an ordinary applicant. Your two shares say that "
                "these are not ordinary applicants.",
            },
        ),
    ),
    hints=[
        "`X_dev.isna().any(axis=1)` is true for each row that has a gap.",
        "Use it to pick entries of `y_dev`. The mean of 0s and 1s is the share of 1s.",
        "If the two shares differ, the gap itself predicts. Which plan lets the model see it?",
    ],
    explanation="With `gap = X_dev.isna().any(axis=1)`, the shares are `y_dev[~gap].mean()` and "
    "`y_dev[gap].mean()`. They are far apart, so the values are not missing completely at random.",
)


def fill_and_scale(train: Matrix, new: Matrix) -> Matrix:
    median = np.nanmedian(train, axis=0)
    train = np.where(np.isnan(train), median, train)
    new = np.where(np.isnan(new), median, new)
    return (new - train.mean(axis=0)) / train.std(axis=0)


def _misprepared(
    train: Matrix,
    new: Matrix,
    fill_from: str = "train",
    scale_from: str = "train",
    typical: Any = np.nanmedian,
    ddof: int = 0,
) -> Matrix:
    """Fill and scale, with the numbers taken from "train", "new", "both" or "each" for itself."""
    rows = {"train": train, "new": new, "both": np.vstack([train, new])}
    filled = {
        name: np.where(np.isnan(part), typical(rows.get(fill_from, part), axis=0), part)
        for name, part in rows.items()
    }
    basis = (filled | {"unfilled": train})[scale_from]
    return (filled["new"] - np.nanmean(basis, axis=0)) / np.nanstd(basis, axis=0, ddof=ddof)


def _tables_with_gaps(rng: np.random.Generator) -> Trials:
    yield np.array([[1.0], [2], [np.nan], [9]]), np.array([[np.nan], [12], [20]])
    for N, M, d in [(9, 5, 2), (30, 8, 3), (16, 11, 4)]:
        train, new = rng.lognormal(2, 1, (N, d)).round(1), rng.lognormal(3, 1, (M, d)).round(1)
        for table in train, new:
            table[rng.integers(3, len(table), d), range(d)] = np.nan
        yield train, new


_OWN_NUMBERS = "An applicant's features would then depend on who else applied that day."

FILL_AND_SCALE = Exercise(
    "fill_and_scale",
    "Fill and scale",
    Function(
        fill_and_scale,
        _tables_with_gaps,
        mistakes={
            "This is leakage: you fill and scale `train` and `new` together, as if before the "
            "split. Learn every number from `train` alone.": partial(
                _misprepared, fill_from="both", scale_from="both"
            ),
            "This is leakage: the rows of `new` help to set your median.": partial(
                _misprepared, fill_from="both"
            ),
            "This is leakage: the rows of `new` help to set your mean and standard deviation.": (
                partial(_misprepared, scale_from="both")
            ),
            f"You prepare `new` with its own median, mean and spread. {_OWN_NUMBERS}": partial(
                _misprepared, fill_from="new", scale_from="new"
            ),
            f"You fill `new` with its own median. {_OWN_NUMBERS}": partial(
                _misprepared, fill_from="each"
            ),
            f"You scale `new` by its own mean and spread. {_OWN_NUMBERS}": partial(
                _misprepared, scale_from="new"
            ),
            "You drop the rows that have gaps, as `dropna` does. Each applicant needs an answer.": (
                lambda train, new: fill_and_scale(train, new)[~np.isnan(new).any(axis=1)]
            ),
            "You take the mean and the spread of `train` before filling it. The model was fitted "
            "to the filled rows, so fill first.": partial(_misprepared, scale_from="unfilled"),
            "You fill with the mean, which a long tail drags away. Use the median.": partial(
                _misprepared, typical=np.nanmean
            ),
            "The gaps spread to your result: `np.median`, `mean` and `std` give NaN for a column "
            "that holds one. Use `np.nanmedian`, and fill `train` too.": lambda train, new: (
                new * np.nan
            ),
            "`StandardScaler` divides by N, as `np.std` does. Leave out `ddof=1`.": partial(
                _misprepared, ddof=1
            ),
        },
        noun="table",
    ),
    hints=[
        "The function must work even if `new` is one applicant. What can be learnt from one row?",
        "`np.where(np.isnan(A), median, A)` fills an array. Take the medians with `axis=0`.",
        "Fill both arrays with the medians of `train`. Scale by the filled `train`.",
    ],
    explanation="The median, the mean and the standard deviation are part of the model. They are "
    "learnt from the training rows by `fit`, and applied unchanged by `transform`.",
)


def dummies(train: Vector, new: Vector) -> Matrix:
    return (new[:, None] == np.unique(train)).astype(float)


def _districts(rng: np.random.Generator) -> Trials:
    yield np.array([30, 10, 10, 20]), np.array([20, 40, 10])
    for kinds, M in [(4, 6), (6, 9), (5, 2)]:
        unseen, absent, *common = rng.choice(np.arange(10, 99), kinds + 1, replace=False)
        train = rng.permutation([absent, *common, *common])
        yield train, rng.permutation([unseen, *rng.choice(common, M - 1)])


DUMMY_COLUMNS = Exercise(
    "dummy_columns",
    "Encode a category",
    Function(
        dummies,
        _districts,
        mistakes={
            "This is leakage: `new` helps to decide the columns. The model has no weight for a "
            "district that it never saw.": lambda train, new: dummies(np.append(train, new), new),
            "Your columns are the districts of `new`, as `pd.get_dummies(new)` would give. They "
            "no longer line up with the model's weights.": lambda train, new: dummies(new, new),
            "You drop an applicant from an unseen district. Give them a row of zeros.": (
                lambda train, new: dummies(train, new[np.isin(new, train)])
            ),
            "You encode `train`. The rows should be those of `new`.": lambda train, new: dummies(
                train, train
            ),
        },
        noun="table",
    ),
    hints=[
        "The model has one weight for each district that it was trained on. See `np.unique`.",
        "Comparing the column `new[:, None]` with a row of districts gives the whole table.",
    ],
    explanation="The list of categories is learnt, like a median. An unseen one gets a row of "
    'zeros, which is what `handle_unknown="ignore"` asks of `OneHotEncoder`.',
)


def compare(first: Vector, second: Vector) -> tuple[float, float]:
    differences = first - second
    return differences.mean(), differences.std(ddof=1) / np.sqrt(len(differences))


def _fold_losses(rng: np.random.Generator) -> Trials:
    yield np.array([0.5, 0.3, 0.7]), np.array([0.48, 0.29, 0.64])
    for k in 5, 10, 8:
        hardness = rng.uniform(0.3, 0.6, k)
        yield hardness + rng.normal(0.01, 0.01, k), hardness + rng.normal(0, 0.01, k)


def _with_error(error: Any) -> Any:
    return lambda a, b: (np.mean(a - b), error(a, b))


_UNPAIRED = "Both models met the same folds, so subtract first: the hardness of a fold cancels."

COMPARE_ON_FOLDS = Exercise(
    "compare_on_folds",
    "Is the winner better?",
    Steps(
        compare=Function(
            compare,
            _fold_losses,
            mistakes={
                f"That is an unpaired comparison. {_UNPAIRED}": _with_error(
                    lambda a, b: np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a))
                ),
                f"That is the standard error of one model's loss. {_UNPAIRED}": _with_error(
                    lambda a, b: a.std(ddof=1) / np.sqrt(len(a))
                ),
                "That is the spread of single differences. Their mean is surer, by √k.": (
                    _with_error(lambda a, b: np.std(a - b, ddof=1))
                ),
                "You divide the standard deviation by k. Divide it by √k.": _with_error(
                    lambda a, b: np.std(a - b, ddof=1) / len(a)
                ),
                "Two things: divide the standard deviation by √k, not k, and use `ddof=1`.": (
                    _with_error(lambda a, b: np.std(a - b) / len(a))
                ),
                "Use `ddof=1`: with so few folds, it matters.": _with_error(
                    lambda a, b: np.std(a - b) / np.sqrt(len(a))
                ),
                "Subtract the other way: `first` less `second`.": lambda a, b: compare(b, a),
            },
        ),
        verdict=Choice(
            "too close",
            {
                "too close": "The booster's lead is less than two standard errors.",
                "booster": "Its mean is lower, but one of two means always is. Set the lead "
                "beside its standard error.",
                "logistic": "Its mean loss is the higher. It may be the one to use, but the folds "
                "do not show that it predicts better.",
            },
        ),
    ),
    hints=[
        "A fold that is hard for one model is hard for the other. How can you make that cancel?",
        "Form the k differences. The standard error of a mean is the standard deviation over √k.",
    ],
    explanation="Pairing removes the luck that the two models share. Then run "
    '`compare(fold_losses["logistic"], fold_losses["booster"])`.',
)


def _mean_cost(h: Vector, y: Vector, theta: float, bad_loan: float) -> float:
    return float(np.where(h >= theta, 1 - y, bad_loan * y).mean())


def choose_and_assess(
    h: Vector, y: Vector, h_test: Vector, y_test: Vector, thresholds: Vector, bad_loan: float
) -> tuple[float, float]:
    theta = thresholds[np.argmin([_mean_cost(h, y, t, bad_loan) for t in thresholds])]
    return theta, _mean_cost(h_test, y_test, theta, bad_loan)


def _misjudged(choose_on: str = "dev", assess_on: str = "test", price: Any = float) -> Any:
    """Return an answer that uses these rows, and chooses with `price(bad_loan)` for a bad loan."""

    def answer(h: Vector, y: Vector, h_test: Vector, y_test: Vector, *rest: Any) -> Any:
        thresholds, bad_loan = rest
        both = np.append(h, h_test), np.append(y, y_test)
        rows = {"dev": (h, y), "test": (h_test, y_test), "both": both}
        theta, _ = choose_and_assess(*rows[choose_on], h, y, thresholds, price(bad_loan))
        return theta, _mean_cost(*rows[assess_on], theta, bad_loan)

    return answer


def _at_price(given: tuple[Any, ...], bad_loan: float) -> Vector:
    h, y, h_test, y_test, thresholds, _ = given
    return np.array(choose_and_assess(h, y, h_test, y_test, thresholds, bad_loan))


def _predictions(rng: np.random.Generator) -> Trials:
    h, y = np.array([0.1, 0.3, 0.35, 0.4, 0.7]), np.array([0, 1, 0, 0, 1])
    yield h, y, np.array([0.1, 0.25, 0.3, 0.6]), np.array([0, 0, 0, 1]), np.array([0.2, 0.5]), 4
    for N, M, bad_loan in [(60, 40, 3), (90, 70, 6), (150, 50, 2), (50, 80, 9)]:
        h = rng.beta(1.2, 2, N + M)
        y = (rng.random(N + M) < h).astype(int)
        yield h[:N], y[:N], h[N:], y[N:], np.arange(1, 20) / 20, bad_loan


CHOOSE_AND_ASSESS = Exercise(
    "choose_and_assess",
    "Choose, then assess",
    Function(
        choose_and_assess,
        _predictions,
        mistakes={
            "This is leakage: you choose the threshold on the test set. The lowest of many test "
            "costs is partly luck, which new applicants will not repeat.": _misjudged("test"),
            "This is leakage: the test rows help to choose your threshold.": _misjudged("both"),
            "You report the cost on the rows that chose the threshold. It won for being low "
            "there, so it is optimistic.": _misjudged(assess_on="dev"),
            "You choose the most accurate threshold. Accuracy counts both mistakes alike, and "
            "here they cost different amounts.": _misjudged(price=lambda cost: 1),
            "Your costs are swapped. `bad_loan` is paid when y is 1 and h is below the "
            "threshold.": lambda *given: _at_price(given, 1 / given[5]) * [1, given[5]],
            "You do not pass `bad_loan` on, so a bad loan always costs 4.": lambda *given: (
                _at_price(given, 4)
            ),
            "That is the total cost. Give the mean per applicant.": lambda *given: (
                np.array(choose_and_assess(*given)) * [1, len(given[3])]
            ),
        },
    ),
    hints=[
        "A threshold is a hyperparameter. Which rows choose those, and which rows assess?",
        "`costs(h >= t, y, bad_loan).mean()` is the mean cost of t. `np.argmin` finds the least.",
    ],
    explanation="The out-of-fold predictions choose, by cost. The test set then assesses that one "
    "threshold, and has no say in it.",
)

UNDO_UNDERSAMPLING = Exercise(
    "undo_undersampling",
    "A model trained on a sample",
    Steps(
        probability=Value(
            0.3 / 1.3,
            {
                "That is the risk in the sample, where good loans are too rare.": 0.6,
                "Sampling multiplies the odds by 5, not the probability.": 0.12,
                "Those are the odds. Turn them back into a probability.": 0.3,
                "Putting the good loans back must lower the risk. Divide the odds.": 7.5 / 8.5,
            },
        ),
        decision=Choice(
            "grant",
            {
                "grant": "The risk is below the threshold of 1/(1 + 3).",
                "refuse": "Set the corrected probability against this lender's own threshold.",
            },
        ),
    ),
    hints=[
        "Picture 100 such applicants in the sample. How many good payers do they stand for?",
        "There are 60 bad loans and 40 good ones, and each good one stands for five.",
    ],
    explanation="The 60 bad loans in 100 stand beside 5 × 40 good ones, so the risk is 60/260. "
    "Granting costs 3 × 0.231 on average, and refusing costs 0.769, which is more.",
)


def good_payers_refused(refused: Vector, y: Vector, group: Vector) -> list[float]:
    return [refused[(group == g) & (y == 0)].mean() for g in np.unique(group)]


def _decisions(rng: np.random.Generator) -> Trials:
    refused = np.array([1, 0, 0, 1, 1, 1, 0, 0], dtype=bool)
    yield refused, np.array([0, 0, 0, 1, 0, 1, 0, 1]), np.array([0, 0, 0, 0, 1, 1, 1, 1])
    for N, groups in [(60, 2), (120, 3), (200, 4)]:
        y = (rng.random(N) < 0.35).astype(int)
        yield rng.random(N) < 0.3 + 0.4 * y, y, rng.integers(groups, size=N)


def _in_each_group(rate: Any) -> Any:
    return lambda refused, y, group: [
        rate(refused[group == g], y[group == g]) for g in np.unique(group)
    ]


GOOD_PAYERS_REFUSED = Exercise(
    "good_payers_refused",
    "Good payers refused",
    Function(
        good_payers_refused,
        _decisions,
        mistakes={
            "That is the share of the whole group that is refused, bad payers included.": (
                _in_each_group(lambda refused, y: refused.mean())
            ),
            "You divide by the whole group. The question is asked by a good payer, so divide by "
            "those.": _in_each_group(lambda refused, y: np.mean(refused & (y == 0))),
            "That is the share of the refused who would have repaid. The condition is the other "
            "way round.": _in_each_group(lambda refused, y: np.mean(y[refused] == 0)),
            "That is the share of bad payers who are refused. A good payer has y = 0.": (
                _in_each_group(lambda refused, y: refused[y == 1].mean())
            ),
            "That is the error rate, which mixes the lender's mistakes of both kinds.": (
                _in_each_group(lambda refused, y: np.mean(refused != y))
            ),
        },
    ),
    hints=[
        "The applicant knows two things: their group, and that they would repay.",
        "Pick the rows with `(group == g) & (y == 0)`, and take the mean of `refused` there.",
    ],
    explanation="This is the false positive rate of each group.",
)


def _held_out(X: Any, y: Any, in_sample: bool = False) -> Vector:
    """Do as the set-up cell's `held_out` does for the logistic model."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    import coursekit as ck
    from coursekit import folds

    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    steps = make_column_transformer(
        (numbers, list(X.select_dtypes("number"))), remainder=OneHotEncoder(handle_unknown="ignore")
    )
    model, h = make_pipeline(steps, ck.LogisticRegression(lam=0.001)), np.empty(len(X))
    if in_sample:
        return model.fit(X, y).predict_proba(X)[:, 1]
    for rows in folds.deal(len(X), 10, classes=y):
        train = ~np.isin(range(len(X)), rows)
        h[rows] = model.fit(X[train], y[train]).predict_proba(X.iloc[rows])[:, 1]
    return h


@cache
def _predicted(without: tuple[str, ...], in_sample: bool) -> Vector:
    X, y = _loans()
    return _held_out(X.drop(columns=list(without)), y, in_sample)


def _refused(
    ages: range, without: Any = ("Age", "Marital"), in_sample: bool = False, anyone: bool = False
) -> float:
    X, y = _loans()
    return float(
        np.mean(_predicted(without, in_sample)[X["Age"].isin(ages) & (~y | anyone)] >= 0.2)
    )


def _share_refused(ages: range) -> Value:
    return Value(
        lambda: _refused(ages),
        {
            "That is the model with both columns still in it.": lambda: _refused(ages, ()),
            "That share counts the bad payers too. Keep to the rows with `y_dev == 0`.": (
                lambda: _refused(ages, anyone=True)
            ),
            "That model still sees `Marital`. Leave out both columns.": (
                lambda: _refused(ages, ("Age",))
            ),
            "Those predictions are for the rows that the model was fitted to. Use `held_out`.": (
                lambda: _refused(ages, in_sample=True)
            ),
        },
    )


LEAVE_THE_COLUMNS_OUT = Exercise(
    "leave_the_columns_out",
    "Leave the columns out",
    Steps(
        young=_share_refused(range(26)),
        old=_share_refused(range(51, 120)),
        difference=Choice(
            "widened",
            {
                "widened": "Other columns say much of what age says, and none makes up for it.",
                "gone": "Compare your two shares. The model cannot see age, but what can it see?",
                "narrowed": "One would think so. Subtract your two shares, and then the figure's.",
            },
        ),
    ),
    hints=[
        '`held_out` takes a table as its second argument. Try `X_dev.drop(columns=["Age", …])`.',
        'The ages are still in `X_dev`. Pick rows with `(X_dev["Age"] <= 25) & (y_dev == 0)`.',
    ],
    explanation="""
    Predict without the two columns, and then use `Age` to see where the errors fall.

    ```python
    def shares_refused():
        h = held_out(ck.LogisticRegression(lam=0.001), X_dev.drop(columns=["Age", "Marital"]))
        groups = X_dev["Age"] <= 25, X_dev["Age"] > 50
        return [(h[group & (y_dev == 0)] >= 0.2).mean() for group in groups]
    ```
    """,
)


def margin() -> float:
    paid = np.repeat([1, 4, 0], [120, 30, 350])
    return 1.96 * paid.std(ddof=1) / np.sqrt(500)


WRITE_THE_REPORT = Exercise(
    "write_the_report",
    "Write the report",
    Steps(
        cost=Value(
            0.48,
            {
                "That is the error rate, which counts both mistakes alike. A bad loan costs 4.": 0.3,
                "That is the accuracy. The lender asked what the rule costs.": 0.7,
                "The costs are swapped: it is the bad loan that costs 4.": 1.02,
                "That is the total. Divide by the number of applicants.": 240,
            },
        ),
        margin=Value(
            margin,
            {
                "That is one standard error. A 95% interval takes 1.96.": lambda: margin() / 1.96,
                "That is the spread of single costs. Their mean is surer, by √500.": lambda: (
                    margin() * np.sqrt(500)
                ),
                "√(p(1 − p)/N) is for 0s and 1s. These costs are 0, 1 or 4.": (
                    1.96 * np.sqrt(0.48 * 0.52 / 500)
                ),
            },
            rtol=0.01,
        ),
        report=Choice(
            "planned",
            {
                "planned": "It is the only figure that no choice has been fitted to. Its interval "
                "holds both of the others, so there is nothing to explain away.",
                "retuned": "This is leakage: a threshold tuned on the test set makes it a second "
                "validation set, and leaves nothing to assess with.",
                "validation": "That figure helped to choose the model, so it is optimistic. And to "
                "quote whichever figure is lowest is one more choice.",
            },
        ),
    ),
    hints=[
        "Write down the 500 costs: some are 1, some are 4, and the rest are 0. See `np.repeat`.",
        "The standard error of their mean is their standard deviation over √500.",
    ],
    explanation="The test cost is a mean of independent costs, so it has a standard error like "
    "any other mean. The report is 0.48 ± 0.09.",
)

EXERCISES = [
    BEFORE_THE_SPLIT,
    DROP_OR_FILL,
    FILL_AND_SCALE,
    DUMMY_COLUMNS,
    COMPARE_ON_FOLDS,
    CHOOSE_AND_ASSESS,
    UNDO_UNDERSAMPLING,
    GOOD_PAYERS_REFUSED,
    LEAVE_THE_COLUMNS_OUT,
    WRITE_THE_REPORT,
]
