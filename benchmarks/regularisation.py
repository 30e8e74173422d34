"""Ridge, the lasso and model selection, against scikit-learn."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import linear_model as sk
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import coursekit as ck
from benchmarks.problems import LARGE, SMALL, WIDE, cases, regression
from benchmarks.timing import Job, Row, compare
from coursekit._checks.arrays import Matrix, Vector
from coursekit.folds import deal, hold_out
from coursekit.lasso import lam_max
from coursekit.losses import mse, mse_gradient
from coursekit.stopping import early_stopping

RIDGE_LAMS = np.geomspace(1e-4, 100, 100)
FOLDS = KFold(10, shuffle=True, random_state=0)


def rows() -> Iterator[Row]:
    """Yield the rows for lecture 7."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for label, N, d, kind in [*cases(), ("100 × 400", *WIDE, "plain")]:
            X, y = regression(N, d, kind)
            # The awkward kinds are timed on paths, which the other jobs build on.
            if kind == "plain":
                yield from _single_fits(label, X, y)
            yield from _paths(label, X, y)
            if kind == "plain" or ((N, d) == SMALL and kind == "correlated"):
                targets = kind == "plain" and (N, d) != WIDE
                yield _ridge_cv(label, X, y, 100 if targets else None)
                yield from _lasso_cv(label, X, y, 5 if targets else None)
        for kind in ("plain", "correlated"):
            yield from _single_fits(f"3,000 × 500, {kind}", *regression(3000, 500, kind))
        yield from _procedures()


def _single_fits(label: str, X: Matrix, y: Vector) -> Iterator[Row]:
    N, lam = len(y), lam_max(X, y) / 20
    peers: dict[str, Job] = {"scikit-learn Ridge": lambda: sk.Ridge(N * 0.1).fit(X, y)}
    yield compare(f"Ridge, {label}", lambda: ck.Ridge(0.1).fit(X, y), peers)
    descent = sk.Lasso(lam / 2, precompute=X.shape[1] < N, tol=1e-8, max_iter=10**5)
    peers = {"scikit-learn Lasso": lambda: descent.fit(X, y)}
    yield compare(f"Lasso, {label}", lambda: ck.Lasso(lam).fit(X, y), peers)


def _paths(label: str, X: Matrix, y: Vector) -> Iterator[Row]:
    N, lams = len(y), _lasso_lams(X, y)

    def normal_equations() -> Any:
        A, z = X - X.mean(axis=0), y - y.mean()
        gram, moments, identity = A.T @ A, z @ A, np.eye(X.shape[1])
        return [np.linalg.solve(gram + N * lam * identity, moments) for lam in RIDGE_LAMS]

    def lars() -> Any:
        A, z = X - X.mean(axis=0), y - y.mean()
        return sk.lars_path(A, z, Gram="auto", method="lasso", alpha_min=lams[-1] / 2)

    peers: dict[str, Job] = {"numpy loop": normal_equations}
    yield compare(f"ridge_path, 100 λ, {label}", lambda: ck.ridge_path(X, y, RIDGE_LAMS), peers)
    peers = {"scikit-learn lars_path": lars}
    yield compare(f"lasso_path, 100 λ, {label}", lambda: ck.lasso_path(X, y, lams), peers)


def _ridge_cv(label: str, X: Matrix, y: Vector, target: float | None) -> Row:
    # With folds, the peer fits each λ afresh, so its time is proportional to their number.
    share = RIDGE_LAMS[:: 50 if X.shape == LARGE else 10]
    peer, ours = sk.RidgeCV(0.9 * len(y) * share, cv=FOLDS), ck.RidgeCV(RIDGE_LAMS, FOLDS)
    row = compare(
        f"RidgeCV, 100 λ, 10 folds, {label}",
        lambda: ours.fit(X, y),
        {"scikit-learn RidgeCV": lambda: peer.fit(X, y)},
        target,
        f"peer timed on {len(share)} λ and scaled by its number of fits",
    )
    assert row.theirs is not None
    return replace(row, theirs=row.theirs * (10 * len(RIDGE_LAMS) + 1) / (10 * len(share) + 1))


def _lasso_cv(label: str, X: Matrix, y: Vector, target: float | None) -> Iterator[Row]:
    lams = _lasso_lams(X, y)
    job, ours = f"LassoCV, 100 λ, 10 folds, {label}", ck.LassoCV(lams, FOLDS)
    descent, lars = sk.LassoCV(alphas=lams / 2, cv=FOLDS), sk.LassoLarsCV(cv=FOLDS)
    for name, peer, aim, note in [
        ("LassoCV", descent, target, "peer at its default, looser tolerance"),
        ("LassoLarsCV", lars, target if X.shape == LARGE else None, ""),
    ]:
        peers: dict[str, Job] = {f"scikit-learn {name}": partial(peer.fit, X, y)}
        yield compare(job, lambda: ours.fit(X, y), peers, aim, note)


def _lasso_lams(X: Matrix, y: Vector) -> Vector:
    return lam_max(X, y) * np.geomspace(1, 1e-3, 100)


def _procedures() -> Iterator[Row]:
    """Time the procedures themselves, by giving both sides the same model."""
    X, y = regression(*SMALL)
    model, grid = make_pipeline(StandardScaler(), ck.Ridge()), {"ridge__lam": [0, 1, 10]}
    scoring = {"scoring": "neg_mean_squared_error", "return_train_score": True}
    yield compare(
        "cross_validate, a pipeline, 500 × 10",
        lambda: ck.cross_validate(model, X, y),
        {"scikit-learn": lambda: cross_validate(model, X, y, **scoring)},
    )
    yield compare(
        "grid_search, a pipeline, 500 × 10",
        lambda: ck.grid_search(model, grid, X, y),
        {"scikit-learn": lambda: GridSearchCV(model, grid, **scoring).fit(X, y)},
    )
    rows = np.arange(LARGE[0])
    yield compare(
        "deal and hold_out, 200,000 rows",
        lambda: (deal(len(rows), 10), hold_out(len(rows))),
        {"KFold": lambda: (list(FOLDS.split(rows)), np.random.default_rng(0).permutation(rows))},
    )

    def run() -> Iterator[Vector]:
        w = np.zeros(X.shape[1])
        for _ in range(500):
            yield (w := w - 0.001 * mse_gradient(X, y, w))

    yield compare(
        "early_stopping, 500 epochs, 500 × 10",
        lambda: early_stopping(run(), lambda w: mse(X, y, w), 500),
        {"numpy loop": lambda: min(run(), key=lambda w: mse(X, y, w))},
    )
