"""The booster beside XGBoost and LightGBM, on the shipped data."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.model_selection import RepeatedKFold, cross_val_score

import coursekit as ck
from tests.peers import peer

lightgbm, xgboost = peer("lightgbm"), peer("xgboost")

TARGETS = {
    "concrete": ("compressive_strength", []),
    "auto": ("mpg", ["name"]),
    "diabetes": ("target", []),
    "bikeshare": ("bikers", ["casual", "registered"]),
    "penguins": ("body_mass_g", []),
    "breast_cancer": ("target", []),
}


@cache
def shipped(name):
    table, (target, unused) = ck.load_dataset(name).dropna(), TARGETS[name]
    X = pd.get_dummies(table.drop(columns=[target, *unused])).to_numpy(float)
    return X, table[target].to_numpy(float)


@pytest.mark.parametrize(("lam", "gamma"), [(0, 0), (1, 0), (0, 0.3), (5, 0.3)])
@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("name", ["concrete", "auto", "diabetes"])
def test_fifty_trees_match_the_exact_method_of_xgboost(name, classify, lam, gamma):
    X, y = shipped(name)
    # Single precision cannot hold a target in the hundreds to 1e-4, so it is standardised.
    y = (y > np.median(y)).astype(int) if classify else (y - y.mean()) / y.std() + 1
    shared = dict(n_estimators=50, learning_rate=0.1, max_depth=3 if classify else 4, n_jobs=1)
    ours = ck.BoostedClassifier if classify else ck.BoostedRegressor
    ours = ours(**shared, lam=lam, gamma=gamma, max_bins=None).fit(X, y)
    theirs = xgboost.XGBClassifier if classify else xgboost.XGBRegressor
    theirs = theirs(
        **shared, reg_lambda=lam, gamma=2 * gamma, tree_method="exact", base_score=y.mean()
    ).fit(X, y)
    scores = ours.decision_function(X) if classify else ours.predict(X)
    assert np.abs(scores - theirs.predict(X, output_margin=True)).max() < 1e-4


def exact_xgboost(X, y, depth, rounds, objective, start):
    settings = dict(eta=0.1, max_depth=depth, reg_lambda=0, tree_method="exact", nthread=1)
    data = xgboost.DMatrix(X, y, base_margin=start)
    return xgboost.train(settings | {"objective": objective}, data, rounds)


@pytest.mark.parametrize(("name", "depth"), [("diabetes", 5), ("bikeshare", 3)])
def test_targets_in_the_hundreds_match_the_trees_of_xgboost_added_in_double_precision(name, depth):
    # XGBoost's own single-precision running total strays more than 1e-4 from the sum of its trees.
    X, y = shipped(name)
    start, from_zero = np.full(len(y), y.mean()), xgboost.DMatrix(X, base_margin=0 * y)
    theirs = exact_xgboost(X, y, depth, 50, "reg:squarederror", start)
    total = sum((theirs[k].predict(from_zero) for k in range(50)), start)
    ours = ck.BoostedRegressor(50, 0.1, depth, lam=0, max_bins=None).fit(X, y)
    assert np.abs(ours.predict(X) - total).max() < 1e-4


@pytest.mark.parametrize("name", ["auto", "breast_cancer"])
def test_deep_unpenalised_trees_differ_from_xgboost_only_by_ties_in_its_precision(name):
    X, y = shipped(name)
    y = (y > y.mean()).astype(float)
    ours = ck.BoostedClassifier(50, 0.1, 5, lam=0, max_bins=None).fit(X, y)
    scores = np.full(len(y), ours.start_[0])

    def objective(leaves):
        p, leaf = expit(scores), np.unique(leaves, return_inverse=True)[1]
        return -np.sum(np.bincount(leaf, p - y) ** 2 / np.bincount(leaf, p * (1 - p))) / 2

    for tree in ours.trees_:
        theirs = exact_xgboost(X, y, 5, 1, "binary:logistic", scores)
        leaves = theirs.predict(xgboost.DMatrix(X), pred_leaf=True)
        assert objective(tree.leaf_of(X)) == pytest.approx(objective(leaves), rel=1e-6)
        scores += tree(X)


@pytest.mark.parametrize("depth", [3, 6])
@pytest.mark.parametrize("name", TARGETS)
def test_held_out_error_is_within_three_percent_of_lightgbm(name, depth):
    X, y = shipped(name)
    kind = "Classifier" if name == "breast_cancer" else "Regressor"
    settings = dict(max_depth=depth, min_child_samples=1, min_child_weight=1, reg_lambda=1)
    fold = np.random.default_rng(0).permutation(len(y)) % 5
    errors = []
    for model in [
        getattr(ck, f"Boosted{kind}")(max_depth=depth),
        getattr(lightgbm, f"LGBM{kind}")(**settings, num_leaves=2**depth, n_jobs=1, verbose=-1),
    ]:
        guesses = np.empty(len(y))
        for held in (fold == k for k in range(5)):
            model.fit(X[~held], y[~held])
            regress = kind == "Regressor"
            guesses[held] = (
                model.predict(X[held]) if regress else model.predict_proba(X[held])[:, 1]
            )
        errors.append(np.sqrt(np.mean((guesses - y) ** 2)))
    assert errors[0] < 1.03 * errors[1]


def penguin_sexes():
    table = ck.load_dataset("penguins").dropna()
    return pd.get_dummies(table.drop(columns="sex")).to_numpy(float), table["sex"] == "male"


@pytest.mark.parametrize("data", [penguin_sexes, lambda: shipped("breast_cancer")])
def test_the_default_classifiers_error_rate_is_within_three_percent_of_lightgbm(data):
    # On so few rows one shuffle moves the ratio by several per cent, hence the thirty.
    folds = RepeatedKFold(n_splits=5, n_repeats=30, random_state=0)
    settings = dict(max_depth=3, min_child_samples=1, min_child_weight=1, reg_lambda=1)
    ours, theirs = (
        1 - cross_val_score(model, *data(), cv=folds).mean()
        for model in [
            ck.BoostedClassifier(),
            lightgbm.LGBMClassifier(**settings, n_jobs=1, verbose=-1),
        ]
    )
    assert ours < 1.03 * theirs


def test_the_settings_in_lecture_8_agree_with_xgboost_to_six_digits():
    X, y = shipped("concrete")
    ours = ck.BoostedRegressor(50, learning_rate=0.1, max_depth=3, lam=1, gamma=5, max_bins=None)
    theirs = xgboost.XGBRegressor(
        n_estimators=50, learning_rate=0.1, max_depth=3, reg_lambda=1, gamma=10, n_jobs=1
    ).set_params(tree_method="exact", base_score=y.mean())
    assert ours.fit(X, y).predict(X) == pytest.approx(theirs.fit(X, y).predict(X), rel=5e-6)


def test_xgboost_reports_twice_the_gain_of_the_worked_round():
    stump = xgboost.XGBRegressor(n_estimators=1, max_depth=1, tree_method="exact", n_jobs=1)
    stump.fit(np.arange(1, 7)[:, None], [1, 2, 3, 7, 8, 12])
    assert "gain=55.125" in stump.get_booster().get_dump(with_stats=True)[0]


@pytest.mark.parametrize(("method", "leaves"), [("exact", 3), ("hist", 1), (None, 1)])
def test_only_the_exact_search_of_xgboost_prunes_afterwards(method, leaves):
    # The root gains 3 and a split below it 10, against a γ of 5.
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    y = [-np.sqrt(10), np.sqrt(10), np.sqrt(6) + 1, np.sqrt(6) - 1]
    model = xgboost.XGBRegressor(n_estimators=1, reg_lambda=0, gamma=2 * 5, tree_method=method)
    model.set_params(n_jobs=1).fit(corners, y)
    assert model.get_booster().get_dump()[0].count("leaf") == leaves
