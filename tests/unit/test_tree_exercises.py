"""Students' answers to the exercises on trees and boosting."""

import numpy as np
import pytest
from scipy.special import expit

import coursekit as ck
from coursekit.trees.splitting import gain_curve


def judge(name, answer):
    return ck.exercise(name).question.judge(answer)


def test_answers_to_the_best_stump():
    thresholds, gains = gain_curve([1, 2, 4, 7, 9], [-2, -4, -3, -9, -12], np.ones(5))
    assert thresholds.tolist() == [1.5, 3, 5.5, 8]
    assert gains == pytest.approx([10, 15, 33.75, 22.5])
    assert judge("best_stump", dict(threshold=7, scores=(3, 10.5), gain=33.8)).status == "correct"
    assert "would go right" in judge("best_stump", dict(threshold=4)).message
    assert "Another cut" in judge("best_stump", dict(threshold=1.5)).message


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
    corners, step = [[0, 0], [0, 1], [1, 0], [1, 1]], np.sqrt(6)
    y = [-np.sqrt(10), np.sqrt(10), step + 1, step - 1]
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
    bikes = ck.load_dataset("bikeshare")
    X = bikes[["hr", "workingday", "temp", "hum", "windspeed", "day"]]
    y, held = bikes["bikers"], bikes["day"] % 5 == 0
    model = ck.BoostedRegressor(1000, 1, 1).fit(X[~held], y[~held], (X[held], y[held]))
    assert np.sqrt(2 * model.validation_losses_.min()) > 70


def cut_by_squared_errors(x, r):
    def loss(part):
        return np.sum((part - part.mean()) ** 2) / 2

    values = sorted(set(x))
    midpoints = [(low + high) / 2 for low, high in zip(values, values[1:])]
    return max((loss(r) - loss(r[x < t]) - loss(r[x > t]), t) for t in midpoints)


def stump_by_a_loop(X, r):
    (_, t), j = max((cut_by_squared_errors(x, r), j) for j, x in enumerate(X.T))
    return [j, t, r[X[:, j] < t].mean(), r[X[:, j] > t].mean()]


def boost_by_a_list(X, y, X_new, K, eta):
    stumps = []

    def predict(rows):
        steps = [[a if row[j] < t else b for j, t, a, b in stumps] for row in rows]
        return y.mean() + eta * np.sum(steps, axis=1)

    for _ in range(K):
        stumps.append(stump_by_a_loop(X, y - predict(X)))
    return predict(X_new)


PIECES = dict(
    best_cut=cut_by_squared_errors, fit_stump=stump_by_a_loop, boost_stumps=boost_by_a_list
)


def test_a_booster_that_is_written_another_way_passes():
    assert judge("boosted_stumps", PIECES).status == "correct"


def test_the_package_s_booster_is_no_solution():
    def borrowed(X, y, X_new, K, eta):
        return ck.BoostedRegressor(K, eta, 1, lam=0, max_bins=None).fit(X, y).predict(X_new)

    result = judge("boosted_stumps", PIECES | {"boost_stumps": borrowed})
    assert result.status == "wrong"
    assert "Your values are right, but" in result.message
