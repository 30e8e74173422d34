import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import coursekit as ck
from coursekit.trees.splitting import between, gain, gain_curve

CORNERS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
TIGHT = [-1e300, -1.0, 0.0, 5e-324, 1.0, np.nextafter(1, 2), 1e300]


def noisy(N=300, d=4):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, d)).astype(np.float32).astype(float)
    return X, X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2]) + rng.normal(size=N)


@pytest.mark.parametrize("kind", [ck.TreeClassifier, ck.TreeRegressor])
def test_a_split_of_no_gain_opens_the_way_to_xor(kind):
    assert kind(max_depth=2).fit(CORNERS, XOR).predict(CORNERS).tolist() == XOR


def test_a_constant_column_gives_one_leaf():
    model = ck.TreeRegressor().fit([[7], [7], [7]], [1, 2, 6])
    assert model.tree_.n_leaves == 1
    assert model.predict([[7], [0]]).tolist() == [3, 3]
    assert model.feature_importances_.tolist() == [0]


def test_a_pure_node_is_not_split():
    assert ck.TreeRegressor().fit(np.arange(9)[:, None], [0.1] * 6 + [0.7] * 3).tree_.n_leaves == 2


def test_default_folds_cope_with_sorted_classes():
    x = np.add.outer([0, 10, 20], [1, 2, 3, 4]).reshape(-1, 1)
    table = ck.cross_validate(ck.TreeClassifier(), x, np.repeat([0, 1, 2], 4), cv=3)
    assert table["validation"].tolist() == [0, 0, 0]


@pytest.mark.parametrize(("depth", "least"), [(1, 1), (4, 1), (None, 7), (None, 1)])
def test_regression_agrees_with_scikit_learn(depth, least):
    X, y = noisy()
    ours = ck.TreeRegressor(depth, least).fit(X, y)
    theirs = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=least).fit(X, y)
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert (ours.tree_.n_leaves, ours.tree_.depth) == (theirs.get_n_leaves(), theirs.get_depth())


@pytest.mark.parametrize("cuts", [[0], [-1, 0, 1]])
def test_gini_agrees_with_scikit_learn(cuts):
    X, y = noisy()
    labels = np.digitize(y, cuts)
    ours = ck.TreeClassifier(3, 10).fit(X, labels)
    theirs = DecisionTreeClassifier(max_depth=3, min_samples_leaf=10).fit(X, labels)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


@given(arrays(float, (12, 2), elements=st.sampled_from(TIGHT)), st.permutations(range(12)))
def test_a_full_tree_parts_all_distinct_rows_and_has_no_empty_leaf(X, y):
    model = ck.TreeRegressor().fit(X, y)
    means = pd.Series(y).groupby(np.unique(X, axis=0, return_inverse=True)[1]).transform("mean")
    assert model.predict(X) == pytest.approx(means.to_numpy())
    assert set(model.tree_.leaf_of(X)) == set(np.flatnonzero(model.tree_.is_leaf))


@pytest.mark.parametrize(("scale", "shift"), [(1e-60, 0), (1e60, 0), (1, 1e9)])
def test_the_units_of_the_target_do_not_change_the_tree(scale, shift):
    X, y = noisy()
    plain, moved = (ck.TreeRegressor(4).fit(X, t).tree_ for t in (y, scale * y + shift))
    assert np.array_equal(plain.leaf_of(X), moved.leaf_of(X))


def test_one_huge_target_does_not_drown_the_others():
    y = [1e-9, 2e-9, 1e18, 3e-9, 4e-9]
    x = np.arange(5)[:, None]
    assert ck.TreeRegressor().fit(x, y).predict(x).tolist() == y


def test_a_tree_deeper_than_the_recursion_limit():
    x = np.arange(1200)[:, None]
    model = ck.TreeClassifier().fit(x, x[:, 0] % 2)
    assert model.tree_.depth == 1199
    assert model.score(x, x[:, 0] % 2) == 1


def test_a_tie_goes_to_the_first_feature_and_a_value_on_the_threshold_goes_right():
    model = ck.TreeRegressor(1).fit([[1, -1], [2, -2], [4, -4]], [0.1, 0.2, 0.9])
    assert model.tree_.nodes[0][["feature", "threshold"]].tolist() == (0, 3)
    assert model.predict([[3, 0]]) == [0.9]


@given(st.floats(allow_nan=False, allow_infinity=False, max_value=1.7e308))
def test_a_threshold_parts_even_neighbouring_or_enormous_floats(low):
    for high in (np.nextafter(low, np.inf), 1.79e308):
        assert low < between(low, high) <= high


@pytest.mark.parametrize("width", [1, 3])
def test_rows_of_the_wrong_width_are_refused_on_every_road_to_a_kernel(width):
    forest = ck.TreeRegressor().fit(CORNERS, XOR).trees_
    tree, stages = forest[0], lambda X: list(forest.running_totals(X))
    for road in (tree, tree.leaf_of, tree.descend, forest.total, stages):
        with pytest.raises(ValueError, match="the 2 columns"):
            road(np.zeros((5, width)))


def test_an_unchecked_infinity_cannot_walk_past_a_leaf():
    forest = ck.TreeRegressor().fit(np.c_[0:9], 2.0 ** -np.arange(9)).trees_
    assert forest[0](np.c_[99]) == forest.total(np.c_[np.inf]) == 2.0**-8
    assert forest[0].descend(np.c_[np.inf]) == forest[0].leaf_of(np.c_[99])


@given(st.floats(-9, 9), st.floats(0.1, 9), st.floats(-9, 9), st.floats(0.1, 9), st.floats(0, 9))
def test_the_gain_is_the_fall_in_the_objective_with_or_without_a_penalty(G_L, H_L, G_R, H_R, lam):
    def lowest(G, H):
        parabola = np.polynomial.Polynomial([0, G, H / 2])
        return parabola(parabola.deriv().roots()[0])

    for penalty in (0, lam):
        after = lowest(G_L, H_L + penalty) + lowest(G_R, H_R + penalty)
        fall = lowest(G_L + G_R, H_L + H_R + penalty) - after
        assert gain(G_L, H_L, G_R, H_R, penalty) == pytest.approx(fall, abs=1e-9)


def test_the_gain_curve_is_the_fall_in_the_loss():
    X, y = noisy(40)
    x = X[:, 0].round(1)
    thresholds, gains = gain_curve(x, -y, np.ones(40))
    left_over = [sum(len(s) * s.var() for s in (y[x < t], y[x >= t])) for t in thresholds]
    assert len(thresholds) == len(set(x)) - 1
    assert gains == pytest.approx((40 * y.var() - np.array(left_over)) / 2)
    with pytest.raises(ValueError, match="positive h"):
        gain_curve(x, y, np.zeros(40))
