import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

import coursekit as ck
from coursekit._numerics.threads import Team
from coursekit.trees.bagging import bag, bootstrap_counts, distinct_share
from coursekit.trees.growing import Rules

rng = np.random.default_rng(0)
X = rng.normal(size=(1500, 4))
y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(0, 0.5, 1500)


@pytest.mark.parametrize(
    ("N", "share"),
    [(1, 1), (5, 0.67232), (100, 0.633967658726771), (1000, 0.632304575229036)]
    + [(10**18, 0.632120558828558)],
)
def test_the_expected_share_of_distinct_samples(N, share):
    assert distinct_share(N) == pytest.approx(share, abs=1e-9)


def test_a_share_of_no_samples_is_refused():
    with pytest.raises(ValueError, match="1 or more"):
        distinct_share(0)


def test_a_bootstrap_has_n_draws_and_that_share():
    counts = bootstrap_counts(50_000, np.random.default_rng(0))
    assert counts.sum() == 50_000
    assert np.mean(counts > 0) == pytest.approx(0.632, abs=0.005)


def test_counts_act_as_repeated_rows():
    counts = bootstrap_counts(200, np.random.default_rng(0))
    rows = np.repeat(np.arange(200), counts.astype(int))
    x = X[:, 2:3]  # With one feature, the order in which a bagged tree tries them cannot matter.
    (weighted,), _ = bag(x[:200], y[None, :200], Rules(5), 1, [0], Team())
    assert weighted(x) == pytest.approx(ck.TreeRegressor(5).fit(x[rows], y[rows]).predict(x))
    (weighted,), _ = bag(X[:200], y[None, :200], Rules(5), 4, [0], Team())
    repeated = ck.TreeRegressor(5).fit(X[rows], y[rows])
    assert weighted(X[rows]) == pytest.approx(repeated.predict(X[rows]))


@pytest.mark.parametrize("depth", [0, 1, 2, 3, 4, 6, None])
def test_the_prediction_is_the_mean_of_the_trees(depth):
    model = ck.BaggedRegressor(3, depth, random_state=0).fit(X, y)
    each = np.array([tree(X[:300]) for tree in model.trees_])
    assert model.predict(X[:300]) == pytest.approx(each.mean(axis=0))
    assert list(model.staged_predict(X[:300]))[1] == pytest.approx(each[:2].mean(axis=0))


def test_out_of_bag_uses_just_the_trees_that_missed_the_row():
    model = ck.BaggedRegressor(4, random_state=0).fit(X[:60], y[:60])
    each = np.array([tree(X[:60]) for tree in model.trees_])
    missed = np.abs(each - y[:60]) > 1e-12  # A full tree reproduces every row that it saw.
    expected = np.ma.array(each, mask=~missed).mean(axis=0)
    assert expected.mask.any()
    assert model.oob_prediction_ == pytest.approx(expected.filled(np.nan), nan_ok=True)
    assert model.oob_error_ == pytest.approx(np.mean((expected - y[:60]) ** 2))


@pytest.mark.parametrize("tried", [None, 2])
def test_as_accurate_as_a_scikit_learn_forest_both_held_out_and_out_of_bag(tried):
    ours = ck.BaggedRegressor(60, max_features=tried, random_state=0).fit(X[:500], y[:500])
    theirs = RandomForestRegressor(60, max_features=tried, oob_score=True, random_state=0)
    theirs.fit(X[:500], y[:500])
    errors = [np.mean((model.predict(X[500:]) - y[500:]) ** 2) for model in (ours, theirs)]
    assert errors[0] == pytest.approx(errors[1], rel=0.1)
    out_of_bag = np.mean((theirs.oob_prediction_ - y[:500]) ** 2)
    assert ours.oob_error_ == pytest.approx(out_of_bag, rel=0.1)


def test_a_forest_looks_further_when_the_drawn_feature_is_constant():
    padded = np.column_stack([np.zeros((40, 5)), np.arange(40)])
    model = ck.BaggedRegressor(5, max_features=1, random_state=0).fit(padded, np.arange(40))
    assert min(tree.n_leaves for tree in model.trees_) > 15


def test_pure_trees_vote_in_the_labels_of_the_caller():
    labels = np.array(["low", "mid", "top"])[np.digitize(y, [-1, 1])]
    model = ck.BaggedClassifier(15, random_state=0).fit(X[:700], labels[:700])
    votes = 15 * model.predict_proba(X[700:])
    assert votes == pytest.approx(votes.round())
    assert model.oob_error_ == pytest.approx(1 - model.score(X[700:], labels[700:]), abs=0.06)
    assert list(model.staged_predict(X))[-1].tolist() == model.predict(X).tolist()


def test_bagged_trees_solve_xor():
    corners, labels = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10, [0, 1, 1, 0] * 10
    assert ck.BaggedClassifier(9, random_state=0).fit(corners, labels).score(corners, labels) == 1


def test_ties_do_not_favour_the_first_of_two_equal_columns():
    model = ck.BaggedRegressor(40, random_state=0).fit(X[:200, [3, 3]], y[:200])
    assert model.feature_importances_ == pytest.approx([0.5, 0.5], abs=0.05)
