"""The claims in lecture 8's prose that no printed output shows, and students' answers."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
import xgboost
from scipy.special import expit

import coursekit as ck
from coursekit.folds import deal
from coursekit.trees.splitting import gain_curve

SOURCE = Path(__file__).parents[2] / "notebooks" / "src" / "08_boosting.md"
concrete = ck.load_dataset("concrete")
RECIPES = concrete.drop(columns="compressive_strength").to_numpy()
STRENGTH = concrete["compressive_strength"].to_numpy()
BIKES = ck.load_dataset("bikeshare")
SIX = np.arange(1.0, 7), np.array([1.0, 2, 3, 7, 8, 12])


def judge(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_the_worked_split_and_the_first_exercise():
    assert gain_curve(SIX[0], -SIX[1], np.ones(6))[1][[2, 4]] == pytest.approx([36.75, 25.35])
    thresholds, gains = gain_curve([1, 2, 4, 7, 9], [-2, -4, -3, -9, -12], np.ones(5))
    assert thresholds.tolist() == [1.5, 3, 5.5, 8]
    assert gains == pytest.approx([10, 15, 33.75, 22.5])
    assert judge("best_stump", dict(threshold=7, scores=(3, 10.5), gain=33.8)).status == "correct"
    assert "would go right" in judge("best_stump", dict(threshold=4)).message
    assert "Another cut" in judge("best_stump", dict(threshold=1.5)).message


def test_the_best_cut_in_cement():
    x, y = RECIPES[RECIPES[:, 7] == 28, 0], STRENGTH[RECIPES[:, 7] == 28]
    thresholds, gains = gain_curve(x, -y, np.ones(len(y)))
    best, end = (y[x >= t].mean() - y[x < t].mean() for t in (255, 535))
    assert len(y) == 425
    assert thresholds[gains.argmax()] == pytest.approx(255, abs=5)
    assert end / best == pytest.approx(2, abs=0.15)


def test_deeper_penguin_trees_gain_nothing_on_held_out_birds():
    penguins = ck.load_dataset("penguins").dropna(subset="bill_length_mm")
    X, y = penguins[["flipper_length_mm", "bill_length_mm"]], penguins["species"]
    errors = [ck.cross_validate(ck.TreeClassifier(d), X, y).mean() for d in range(2, 7)]
    assert all(0.05 < error["validation"] < 0.08 for error in errors)
    assert errors[-1]["train"] < 0.01
    assert [ck.TreeClassifier(d).fit(X, y).tree_.n_leaves for d in (2, 6)] == [4, 24]
    assert len(X[::4]) == 86


def test_the_concrete_tree_asks_about_water_only_where_cement_is_plentiful():
    tree = ck.TreeRegressor(3).fit(RECIPES, STRENGTH).tree_
    assert tree.nodes["feature"][:7].tolist() == [7, 0, 0, 7, 3, 0, 3]
    assert RECIPES[0, [7, 0, 3]].tolist() == [28, 540, 162]


def test_stumps_too_reach_the_mean_of_every_hour():
    june = BIKES.query("mnth == 'June' and workingday == 1")
    X, y = june[["hr"]], june["bikers"]
    floor = np.std(y - y.groupby(june["hr"]).transform("mean"))
    stumps, deeper = (
        np.std(y - ck.BoostedRegressor(100, 0.5, depth, 0).fit(X, y).predict(X)) for depth in (1, 2)
    )
    assert floor <= deeper < stumps < 1.2 * floor


def test_what_gamma_and_lambda_do_to_the_concrete_tree():
    def tree(lam, gamma):
        model = ck.BoostedRegressor(1, 1, 3, lam, gamma, max_bins=None)
        return model.fit(RECIPES, STRENGTH).trees_[0]

    gammas = [0, 2000, 4000, 6000, 9500, 12000, 25000, 40000]
    assert [tree(0, gamma).n_leaves for gamma in gammas] == [8, 7, 6, 5, 4, 3, 2, 1]
    assert set(tree(0, 4000).scores.ravel()) < set(tree(0, 0).scores.ravel())
    assert np.all(np.abs(tree(1, 0).scores[1:]) < np.abs(tree(0, 0).scores[1:]))
    assert tree(100, 4000).n_leaves == 5
    assert tree(100, 0).nodes["feature"][5] != tree(0, 0).nodes["feature"][5]


def test_a_balanced_xor_defeats_the_booster():
    model = ck.BoostedRegressor(1, 1, 2, 0).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert model.trees_[0].n_leaves == 1


def test_boosting_wins_four_folds_and_bagging_the_fifth():
    sections = re.split(r"^## ", SOURCE.read_text("utf-8"), flags=re.MULTILINE)
    cells = re.findall(r"```python.*?\n(.*?)```", sections[0] + sections[10], re.DOTALL)
    names = {}
    exec(cells[0] + cells[1], names)
    errors = names["errors"]
    winners = [min(errors, key=lambda name: errors[name][k]) for k in range(5)]
    assert sorted(winners) == ["bagged trees"] + ["boosted trees"] * 4
    plain, log_age, _, tree, _, boosted = np.mean(list(errors.values()), axis=1)
    assert [plain, boosted] == pytest.approx([10.5, 5.5], abs=0.05)
    assert log_age < min(tree, (plain + boosted) / 2)
    leaky = ck.cross_validate(names["boosters"][0], RECIPES, STRENGTH)["validation"].mean()
    assert round(leaky**0.5) == 4


def test_trees_on_young_concrete_are_flat_from_three_weeks():
    young = RECIPES[:, 7] <= 28
    model = ck.BoostedRegressor(300).fit(RECIPES[young], STRENGTH[young])
    before, after, year = model.predict([[*RECIPES[0, :7], age] for age in (20.9, 21.1, 365)])
    assert before < after == year


def test_smaller_steps_need_more_trees_and_end_better():
    patients = ck.load_dataset("diabetes").to_numpy()
    X, y = patients[:, :10], patients[:, 10]
    part = np.random.default_rng(0).permutation(442) % 5

    def curve(eta):
        models = (
            ck.BoostedRegressor(300, eta, 2).fit(X[~held], y[~held], (X[held], y[held]))
            for held in (part == k for k in range(5))
        )
        return np.sqrt(2 * np.mean([model.validation_losses_ for model in models], axis=0))

    tiny, small, twice, fifth, whole = map(curve, [0.01, 0.025, 0.05, 0.2, 1])
    assert tiny.argmin() == 299
    assert small[59] == pytest.approx(twice[29], rel=0.01)
    assert np.sum(small < 1.01 * small.min()) >= 150
    assert fifth.min() == pytest.approx(small.min(), rel=0.01)
    assert whole.argmin() == 0
    assert whole.min() > 1.05 * fifth.min()
    assert whole[-1] > 1.2 * whole.min()


def test_xgboost_reports_twice_the_gain_and_agrees_to_six_digits():
    settings = dict(reg_lambda=1, tree_method="exact", n_jobs=1)
    stump = xgboost.XGBRegressor(n_estimators=1, max_depth=1, **settings)
    stump.fit(SIX[0][:, None], SIX[1])
    assert "gain=55.125" in stump.get_booster().get_dump(with_stats=True)[0]
    ours = ck.BoostedRegressor(50, learning_rate=0.1, max_depth=3, lam=1, gamma=5, max_bins=None)
    theirs = xgboost.XGBRegressor(
        n_estimators=50, learning_rate=0.1, max_depth=3, gamma=10, **settings
    ).set_params(base_score=STRENGTH.mean())
    ours, theirs = (model.fit(RECIPES, STRENGTH).predict(RECIPES) for model in (ours, theirs))
    assert ours == pytest.approx(theirs, rel=5e-6)


@pytest.mark.parametrize(("method", "leaves"), [("exact", 3), ("hist", 1), (None, 1)])
def test_only_the_exact_search_of_xgboost_prunes_afterwards(method, leaves):
    # The root gains 3 and a split below it 10, against a γ of 5.
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    y = [-math.sqrt(10), math.sqrt(10), math.sqrt(6) + 1, math.sqrt(6) - 1]
    model = xgboost.XGBRegressor(n_estimators=1, reg_lambda=0, gamma=2 * 5, tree_method=method)
    model.set_params(n_jobs=1).fit(corners, y)
    assert model.get_booster().get_dump()[0].count("leaf") == leaves


def test_a_classifier_leaf_needs_four_samples_by_default():
    for n, leaves in [(3, 1), (4, 2)]:
        model = ck.BoostedClassifier(1).fit(np.arange(2 * n)[:, None], [0] * n + [1] * n)
        assert model.trees_[0].n_leaves == leaves


def test_the_leaks():
    assert (BIKES["casual"] + BIKES["registered"] == BIKES["bikers"]).all()
    mix = np.unique(RECIPES[:, :7], axis=0, return_inverse=True)[1].ravel()
    seen = [np.isin(mix[held], np.delete(mix, held)) for held in deal(len(mix), 5)]
    assert np.mean(seen) > 0.7


def test_the_pencil_exercises_agree_with_the_booster():
    x, y = [[0]] * 4 + [[1]] * 6, [1, 1] + [0] * 8
    model = ck.BoostedClassifier(1, 1, 1, lam=1, gamma=0.1, min_child_weight=0).fit(x, y)
    (tree,) = model.trees_
    answer = dict(
        start=model.start_[0],
        scores=tree.scores[1:, 0],
        gain=tree.nodes["gain"][0] - 0.1,
        probability=model.predict_proba([[0]])[0, 1],
    )
    assert judge("logistic_split", answer).status == "correct"
    rounded = dict(start=-1.386, scores=[0.732, -0.612], gain=0.706, probability=0.342)
    assert judge("logistic_split", rounded).status == "correct"
    two_places = {name: np.round(value, 2) for name, value in answer.items()}
    assert judge("logistic_split", two_places).status == "correct"

    # Four cells in which the first feature gains 3, and the second then gains 10 and 1.
    corners, step = [[0, 0], [0, 1], [1, 0], [1, 1]], math.sqrt(6)
    y = [-math.sqrt(10), math.sqrt(10), step + 1, step - 1]
    models = (ck.BoostedRegressor(1, 1, 2, 0, gamma).fit(corners, y) for gamma in (0, 2, 5, 11))
    full, *pruned = (model.trees_[0] for model in models)
    assert full.nodes["gain"][:3] == pytest.approx([3, 10, 1])
    leaves = dict(zip(["light", "medium", "heavy"], [tree.n_leaves for tree in pruned]))
    assert judge("prune_by_hand", leaves).status == "correct"


@pytest.mark.parametrize("out_of_bag", [73.6, 74])
def test_either_rounding_of_the_out_of_bag_count_passes(out_of_bag):
    answer = dict(variance=4.5, floor=3, trees=45, out_of_bag=out_of_bag)
    assert judge("bagging_floor", answer).status == "correct"


def round_by_masks(leaf, y, scores, lam, eta, curved=True):
    new = list(scores)
    for j in set(leaf):
        p = expit(scores[leaf == j])
        w = sum(y[leaf == j] - p) / (sum(p - p**2 if curved else p**0) + lam)
        for i in np.flatnonzero(leaf == j):
            new[i] += eta * w
    return new


def test_answers_to_the_boosting_round():
    def flat(leaf, y, scores, lam, eta):
        return round_by_masks(leaf, y, scores, lam, eta, curved=False)

    assert judge("boosting_round", round_by_masks).status == "correct"
    assert "p(1 − p), not 1" in judge("boosting_round", flat).message


def gains_by_masks(bins, g, h, lam, parent=1):
    def worth(rows):
        return g[rows].sum() ** 2 / (h[rows].sum() + lam) / 2

    whole = parent * worth(bins >= 0)
    return [worth(bins <= b) + worth(bins > b) - whole for b in range(max(bins))]


def test_answers_to_the_histogram_gains():
    def orphan(bins, g, h, lam):
        return gains_by_masks(bins, g, h, lam, parent=0)

    assert judge("histogram_gains", gains_by_masks).status == "correct"
    assert "parent's term" in judge("histogram_gains", orphan).message
    assert "Drop the last" in judge("histogram_gains", lambda *a: [*gains_by_masks(*a), 0]).message


@pytest.mark.parametrize(
    ("settings", "status"),
    [([16, 5, 0.3], "correct"), ([8, 6, 0.4], "correct"), ([32, 4, 0.1], "wrong")]
    + [([200, 5, 0.1], "wrong"), ([31.5, 4, 0.4], "wrong"), ([0.4, 32, 4], "wrong")],
)
def test_answers_to_the_investigation(settings, status):
    assert judge("leaf_budget", settings).status == status


def test_stumps_stay_above_seventy_bicycles():
    X = BIKES[["hr", "workingday", "temp", "hum", "windspeed", "day"]]
    y, held = BIKES["bikers"], BIKES["day"] % 5 == 0
    model = ck.BoostedRegressor(1000, 1, 1).fit(X[~held], y[~held], (X[held], y[held]))
    assert np.sqrt(2 * model.validation_losses_.min()) > 70
