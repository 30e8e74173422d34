"""Lone, bagged and boosted trees, against LightGBM, XGBoost and scikit-learn on two threads.

Boosters have 100 trees and the same settings. Each note gives the test errors, to show that the
models are equally good.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import xgboost
from sklearn import ensemble, tree
from sklearn.base import is_classifier
from threadpoolctl import threadpool_limits

import coursekit as ck
from benchmarks import problems
from benchmarks.timing import Row, compare
from coursekit._checks.arrays import Matrix, Vector
from coursekit.commands.warm import compile_kernels

SMALL, LARGE, MEDIUM = (1_000, 8), (200_000, 20), (20_000, 20)
TEST_ROWS = 5_000


def boosters(depth: int, classify: bool) -> dict[str, Any]:
    """Return our booster and its peers, all with η = 0.1, λ = 1 and no limit but the depth."""
    kind = "Classifier" if classify else "Regressor"
    shared = {"learning_rate": 0.1, "max_depth": depth}
    leaves = {"num_leaves": 2**depth, "min_child_samples": 1, "min_child_weight": 1}
    lifted = {"max_leaf_nodes": None, "min_samples_leaf": 1, "early_stopping": False}
    return {
        "ours": getattr(ck, f"Boosted{kind}")(**shared, n_jobs=2),
        "LightGBM": getattr(lightgbm, f"LGBM{kind}")(
            **shared, **leaves, reg_lambda=1, n_jobs=2, verbose=-1
        ),
        "XGBoost": getattr(xgboost, f"XGB{kind}")(**shared, n_estimators=100, n_jobs=2),
        "HistGradientBoosting": getattr(ensemble, f"HistGradientBoosting{kind}")(
            **shared, **lifted, l2_regularization=1
        ),
    }


def error(model: Any, X: Matrix, y: Vector) -> float:
    """Return the root mean squared error, of the probabilities in the case of a classifier."""
    predictions = model.predict_proba(X)[:, 1] if is_classifier(model) else model.predict(X)
    return float(np.sqrt(np.mean((predictions - y) ** 2)))


def race(
    job: str,
    models: dict[str, Any],
    size: tuple[int, int],
    kind: str = "plain",
    targets: tuple[float | None, float | None] = (None, None),
    predict: bool = True,
) -> Iterator[Row]:
    """Time fitting, and then predicting the training rows."""
    (N, d), ours = size, models["ours"]
    peers = {name: model for name, model in models.items() if model is not ours}
    make = problems.classification if is_classifier(ours) else problems.regression
    X, y = make(N + TEST_ROWS, d, kind)
    X, y, test = X[:N], y[:N], (X[N:], y[N:])
    job += f", {N:,} × {d}" + f", {kind}" * (kind != "plain")
    fits = {name: partial(model.fit, X, y) for name, model in peers.items()}
    row = compare(f"Fit {job}", partial(ours.fit, X, y), fits, targets[0])
    row.note = f"test error {error(ours, *test):.3f} against {error(peers[row.peer], *test):.3f}"
    if row.memory and size == LARGE:
        row.note += f"; memory {row.memory / X.nbytes:.1f} × the data"
    yield row
    if predict:
        # LightGBM and HistGradientBoosting take several times as long to predict as XGBoost.
        quick = {"XGBoost": peers["XGBoost"]} if "XGBoost" in peers and N > 1000 else peers
        walks = {name: partial(model.predict, X) for name, model in quick.items()}
        yield compare(f"Predict, {job}", partial(ours.predict, X), walks, targets[1])


def only(models: dict[str, Any], *peers: str) -> dict[str, Any]:
    """Keep ours and these peers."""
    return {name: models[name] for name in ("ours", *peers)}


def boosting() -> Iterator[Row]:
    for depth in (3, 6):
        yield from race(f"boosting, depth {depth}", boosters(depth, False), LARGE, targets=(1.7, 2))
    # HistGradientBoosting is the fastest peer only on large data, so it sits these out.
    for size, kind in [(SMALL, "plain"), (MEDIUM, "many ties"), (problems.WIDE, "plain")]:
        models = only(boosters(3, False), "LightGBM", "XGBoost")
        yield from race("boosting, depth 3", models, size, kind, predict=False)
    models = only(boosters(6, True), "LightGBM", "XGBoost")
    yield from race("boosted classifier, depth 6", models, MEDIUM, predict=False)
    exact: dict[str, Any] = {"n_estimators": 10, "learning_rate": 0.1, "max_depth": 6, "n_jobs": 2}
    models = {
        "ours": ck.BoostedRegressor(**exact, max_bins=None),
        "XGBoost exact": xgboost.XGBRegressor(**exact, tree_method="exact"),
    }
    yield from race("exact boosting, 10 trees", models, MEDIUM, predict=False)


def deep_trees() -> Iterator[Row]:
    models = {"ours": ck.TreeRegressor(), "scikit-learn": tree.DecisionTreeRegressor()}
    yield from race("TreeRegressor, full depth", models, MEDIUM, predict=False)
    settings: dict[str, Any] = {"max_features": None, "random_state": 0, "n_jobs": 2}
    models = {
        "ours": ck.BaggedClassifier(10, **settings),
        "scikit-learn": ensemble.RandomForestClassifier(10, **settings),
    }
    yield from race("BaggedClassifier, 10 trees", models, MEDIUM)


def rows() -> Iterator[Row]:
    compile_kernels()
    with threadpool_limits(2):
        yield from boosting()
        yield from deep_trees()
