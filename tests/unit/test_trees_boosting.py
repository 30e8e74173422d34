import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit
from sklearn.metrics import log_loss

import coursekit as ck
from coursekit._numerics.threads import Team
from coursekit.trees._fast import histograms
from coursekit.trees._fast.binning import bin_features
from coursekit.trees.objectives import LOGISTIC, SQUARED, Loss
from tests.peers import peer

SIX = np.arange(1.0, 7)[:, None], np.array([1.0, 2, 3, 7, 8, 12])
both_searches = pytest.mark.parametrize("max_bins", [None, 256])


def noisy(N=400, d=5):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, d)).round(1)
    return X, X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=N)


@both_searches
def test_one_boosted_stump(max_bins):
    model = ck.BoostedRegressor(1, 1, 1, lam=1, max_bins=max_bins).fit(*SIX)
    (tree,) = model.trees_
    assert model.start_ == [5.5]
    assert tree.nodes[0][["threshold", "gain"]].tolist() == (3.5, 27.5625)
    assert tree.scores[1:, 0].tolist() == [-2.625, 2.625]
    assert model.predict(SIX[0]).tolist() == [2.875] * 3 + [8.125] * 3


@both_searches
def test_three_rounds_with_shrinkage(max_bins):
    model = ck.BoostedRegressor(3, 0.5, 1, lam=1, max_bins=max_bins).fit(*SIX)
    assert [tree.nodes["threshold"][0] for tree in model.trees_] == [3.5, 4.5, 3.5]
    scores = np.ravel([tree.scores[1:] for tree in model.trees_])
    assert scores == pytest.approx([-1.3125, 1.3125, -0.6375, 1.0625, -0.58125, 0.634375])
    assert model.predict(SIX[0]) == pytest.approx([2.96875] * 3 + [6.809375, 8.509375, 8.509375])


@pytest.mark.parametrize(("theirs", "leaves"), [(55.1, 2), (55.2, 1)])
def test_the_gamma_of_xgboost_and_lightgbm_is_twice_ours(theirs, leaves):
    shared = dict(n_estimators=1, learning_rate=1, max_depth=1, reg_lambda=1, n_jobs=1)
    tiny = dict(min_child_samples=1, min_data_in_bin=1, verbose=-1)
    for model in [
        ck.BoostedRegressor(1, 1, 1, 1, gamma=theirs / 2),
        peer("xgboost").XGBRegressor(**shared, gamma=theirs, tree_method="exact"),
        peer("lightgbm").LGBMRegressor(**shared, **tiny, min_split_gain=theirs),
    ]:
        assert len(set(model.fit(*SIX).predict(SIX[0]))) == leaves


@pytest.mark.parametrize(
    "settings",
    [
        {"max_depth": 6, "gamma": 1.0},
        {"max_depth": None, "lam": 0, "min_child_weight": 0},
        {"subsample": 0.5, "colsample": 0.6, "min_child_weight": 9},
    ],
)
def test_with_a_bin_for_each_value_the_two_searches_agree(settings, monkeypatch):
    monkeypatch.setattr(histograms, "LEVEL_BYTES", 15_000)  # Search wide levels in parts.
    X, y = noisy()
    exact, binned = (
        ck.BoostedRegressor(8, max_bins=bins, random_state=0, **settings).fit(X, y)
        for bins in (None, 256)
    )
    assert np.array_equal(exact.predict(X + 0.03), binned.predict(X + 0.03))
    for field in ("feature", "threshold", "gain", "H"):
        ours, theirs = (np.sort(m.trees_.nodes[field]) for m in (exact, binned))
        assert np.array_equal(ours, theirs, equal_nan=True)


@given(
    arrays(float, (14, 2), elements=st.sampled_from([-1e300, 0, 5e-324, 1, 1 + 2e-16, 1e300])),
    st.permutations([0, 1] * 7),
    st.sampled_from([None, 2, 256]),
)
def test_no_leaf_is_empty_even_with_no_limits_at_all(X, y, max_bins):
    model = ck.BoostedClassifier(45, 1, None, 0, 0, 0, max_bins).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()
    for tree in model.trees_:
        assert len(set(tree.leaf_of(X))) == tree.n_leaves == tree.is_leaf.sum()


@both_searches
def test_the_booster_needs_a_positive_gain(max_bins):
    corners, xor = [[0, 0], [0, 1], [1, 0], [1, 1]] * 7, [0.1, 0.7, 0.7, 0.1] * 7
    model = ck.BoostedRegressor(3, lam=0, max_bins=max_bins).fit(corners, xor)
    assert [tree.n_leaves for tree in model.trees_] == [1, 1, 1]


@both_searches
def test_a_weak_split_survives_above_a_strong_one(max_bins):
    corners, nearly_xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 10, 10, 1]
    model = ck.BoostedRegressor(1, 1, 2, 0, gamma=22, max_bins=max_bins).fit(corners, nearly_xor)
    assert model.trees_[0].nodes["gain"].tolist() == [0.125, 25, 0, 0, 0]
    assert model.predict(corners).tolist() == [0, 10, 5.5, 5.5]


@given(arrays(float, (60, 1), elements=st.floats(-9, 9, width=16)), st.integers(2, 70))
def test_bins_are_ordered_ranges_that_hold_their_values(X, max_bins):
    binned = bin_features(X, max_bins, Team())
    bins, n, distinct = binned.by_column[0], binned.counts[0], len(np.unique(X))
    assert n == distinct if distinct <= max_bins else n <= max_bins
    assert ((binned.low[0, bins] <= X[:, 0]) & (X[:, 0] <= binned.high[0, bins])).all()
    assert (binned.high[0, : n - 1] < binned.low[0, 1:n]).all()


def test_a_feature_that_is_nearly_always_zero_keeps_its_bins():
    x = np.r_[-1, np.zeros(100_000), np.arange(1, 400)]
    bins = bin_features(x[:, None], 256, Team()).by_column[0]
    assert np.sum(bins == bins[1]) == 100_000
    assert bins.max() > 240


@both_searches
def test_with_no_penalty_a_far_cluster_of_targets_is_split_as_a_near_one(max_bins):
    X, y = noisy()
    far = np.repeat([0, 1], 200)
    X, settings = np.c_[X, far], dict(lam=0, max_bins=max_bins)
    near, distant = (
        ck.BoostedRegressor(1, 1, 3, **settings).fit(X, y + gap * far).trees_[0]
        for gap in (99, 1e9)
    )
    assert np.array_equal(near.leaf_of(X), distant.leaf_of(X))


@pytest.mark.parametrize("settings", [{"max_depth": d} for d in (0, 1, 5, None)] + [{"gamma": 9}])
def test_the_scores_kept_while_boosting_are_the_predictions(settings):
    (X, y), seen = noisy(), []
    watched = Loss(SQUARED.value, lambda y, s: (seen.append(s.copy()) or s - y, 1), np.mean)
    model = ck.BoostedRegressor(5, loss=watched, **settings).fit(X, y)
    assert np.array_equal(seen[1:], list(model.staged_predict(X))[:-1])


def test_staged_probabilities_are_those_of_shorter_runs():
    X, y = noisy()
    first, _ = ck.BoostedClassifier(2).fit(X, y > y.mean()).staged_predict_proba(X)
    assert first == pytest.approx(ck.BoostedClassifier(1).fit(X, y > y.mean()).predict_proba(X))


def test_staged_predictions_are_those_of_shorter_runs():
    X, y = noisy()
    stages = list(ck.BoostedRegressor(6).fit(X, y).staged_predict(X))
    assert len(stages) == 6
    assert np.array_equal(stages[3], ck.BoostedRegressor(4).fit(X, y).predict(X))


def test_early_stopping_keeps_the_best_round_not_the_last():
    X, y = noisy()
    model = ck.BoostedRegressor(900, 0.5, patience=7).fit(X[:300], y[:300], (X[300:], y[300:]))
    losses = model.validation_losses_
    assert len(model.trees_) == model.n_estimators_ == losses.argmin() + 1 == len(losses) - 7
    assert np.mean((model.predict(X[300:]) - y[300:]) ** 2) / 2 == pytest.approx(losses.min())


def test_validation_without_patience_only_watches():
    X, y = noisy()
    labels = np.where(y > 0, "yes", "no")
    model = ck.BoostedClassifier(40, 1).fit(X[:300], labels[:300], (X[300:], labels[300:]))
    shorter = (ck.BoostedClassifier(K, 1).fit(X[:300], labels[:300]) for K in range(1, 41))
    expected = [log_loss(labels[300:], fit.predict_proba(X[300:])) for fit in shorter]
    assert model.validation_losses_ == pytest.approx(expected)


def test_patience_alone_holds_out_a_fifth():
    X, y = noisy()
    model = ck.BoostedRegressor(900, patience=5, random_state=0).fit(X, y)
    assert model.trees_[0].nodes["H"][0] == 320
    assert model.n_estimators_ < 900


def test_each_tree_draws_its_own_rows_and_columns():
    X, y = noisy()
    model = ck.BoostedRegressor(20, subsample=0.25, colsample=0.4, random_state=0).fit(X, y)
    used = [set(tree.nodes["feature"][~tree.is_leaf]) for tree in model.trees_]
    assert {tree.nodes["H"][0] for tree in model.trees_} == {100}
    assert max(map(len, used)) == 2
    assert set.union(*used) == set(range(5))


def test_several_classes_are_boosted_one_against_the_rest():
    X, y = noisy()
    labels = np.digitize(y, [-1, 1])
    model = ck.BoostedClassifier(10).fit(X, labels)
    each = [ck.BoostedClassifier(10).fit(X, labels == c).decision_function(X) for c in range(3)]
    assert np.array_equal(model.decision_function(X).T, each)
    assert pytest.approx(expit(each) / expit(each).sum(axis=0)) == model.predict_proba(X).T
    assert np.array_equal(list(model.staged_predict(X))[-1], model.predict(X))
    with pytest.raises(AttributeError, match="forests_"):
        _ = model.trees_


def test_importances_are_the_total_gains_of_xgboost():
    X, y = noisy()
    settings = dict(n_estimators=10, learning_rate=0.1, max_depth=2, n_jobs=1)
    theirs = peer("xgboost").XGBRegressor(
        **settings, tree_method="exact", importance_type="total_gain"
    )
    ours = ck.BoostedRegressor(**settings).fit(X, y).feature_importances_
    assert ours == pytest.approx(theirs.fit(X, y).feature_importances_, abs=1e-5)


def test_a_poisson_loss_of_ones_own_matches_xgboost():
    X, y = noisy()
    counts = np.random.default_rng(1).poisson(np.exp(y / 3 + 1))
    poisson = Loss(lambda y, s: np.exp(s) - y * s, lambda y, s: (np.exp(s) - y, np.exp(s)))
    settings = dict(n_estimators=20, learning_rate=0.1, max_depth=3, n_jobs=1)
    ours = ck.BoostedRegressor(**settings, loss=poisson).fit(X, counts)
    theirs = (
        peer("xgboost")
        .XGBRegressor(**settings, objective="count:poisson", max_delta_step=0, tree_method="exact")
        .fit(X, counts)
    )
    assert ours.start_ == pytest.approx([np.log(counts.mean())])
    assert np.exp(ours.predict(X)) == pytest.approx(theirs.predict(X), rel=1e-4)


@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_the_derivatives_and_start_of_a_loss_belong_to_its_value(loss):
    y, t, e = np.array([0.0, 1, 1]), np.array([-2, 0.3, 4]), 1e-4
    below, at, above = (loss.value(y, t + step) for step in (-e, 0, e))
    g, h = loss.g_and_h(y, t)
    assert g == pytest.approx((above - below) / (2 * e))
    assert h * np.ones(3) == pytest.approx((above - 2 * at + below) / e**2, rel=1e-5)
    assert loss.start(y) == pytest.approx(Loss(loss.value, loss.derivatives).start(y))


@pytest.mark.parametrize(
    ("derivatives", "message"),
    [
        (lambda y, s: s - y, "return g, h"),
        (lambda y, s: ((s - y).sum(), 1), "without summing"),
        (lambda y, s: (y - s, 1), "right sign"),
        (lambda y, s: (s - y, -1), "never be negative"),
        (lambda y, s: (np.sign(s - y), 0), "return h = 1"),
        (lambda y, s: (s - y, np.nan * y), "NaN"),
    ],
)
def test_a_faulty_loss_is_explained(derivatives, message):
    with pytest.raises(ValueError, match=message):
        ck.BoostedRegressor(2, loss=Loss(SQUARED.value, derivatives)).fit(*SIX)


@pytest.mark.parametrize(
    ("validation", "message"),
    [(SIX[0], "as a pair"), ((SIX[0], [0, 1]), "6 rows but 2"), ((SIX[0], [2] * 6), "not among")]
    + [((SIX[0], np.ma.masked_equal([0, 1] * 3, 0)), "mask")],
)
def test_faulty_validation_data_are_explained(validation, message):
    with pytest.raises(ValueError, match=message):
        ck.BoostedClassifier(2).fit(SIX[0], [0, 1] * 3, validation)


@pytest.mark.parametrize("depth", [6, 14])
def test_memory_stays_under_three_times_the_data(depth):
    rng = np.random.default_rng(0)
    X, y = np.asfortranarray(rng.normal(size=(100_000, 20))), rng.normal(size=100_000)
    model = ck.BoostedRegressor(2, max_depth=depth, n_jobs=2).fit(*SIX)
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * X.nbytes


def test_a_classifier_leaf_needs_four_samples_by_default():
    for n, leaves in [(3, 1), (4, 2)]:
        model = ck.BoostedClassifier(1).fit(np.arange(2 * n)[:, None], [0] * n + [1] * n)
        assert model.trees_[0].n_leaves == leaves
