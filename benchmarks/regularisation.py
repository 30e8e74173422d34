"""Ridge and the lasso on large inputs, against scikit-learn."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn import linear_model as sk
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold

import coursekit as ck
from benchmarks.problems import LARGE, regression
from benchmarks.timing import Job, Row, compare
from coursekit._checks.arrays import Matrix, Vector
from coursekit.lasso import lam_max

RIDGE_LAMS = np.geomspace(1e-4, 100, 100)
FOLDS = KFold(10, shuffle=True, random_state=0)


def rows() -> Iterator[Row]:
    """Yield the rows for lecture 7."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        label, (X, y) = "{:,} × {}".format(*LARGE), regression(*LARGE)
        yield from _single_fits(label, X, y)
        yield _ridge_cv(label, X, y)
        yield _lasso_cv(label, X, y)
        yield from _single_fits("3,000 × 500", *regression(3000, 500))


def _single_fits(label: str, X: Matrix, y: Vector) -> Iterator[Row]:
    N, lam = len(y), lam_max(X, y) / 20
    peers: dict[str, Job] = {"scikit-learn Ridge": lambda: sk.Ridge(N * 0.1).fit(X, y)}
    yield compare(f"Ridge, {label}", lambda: ck.Ridge(0.1).fit(X, y), peers)
    descent = sk.Lasso(lam / 2, precompute=X.shape[1] < N, tol=1e-8, max_iter=10**5)
    peers = {"scikit-learn Lasso": lambda: descent.fit(X, y)}
    yield compare(f"Lasso, {label}", lambda: ck.Lasso(lam).fit(X, y), peers)


def _ridge_cv(label: str, X: Matrix, y: Vector) -> Row:
    # With folds, the peer fits each λ afresh, so its time is proportional to their number.
    share = RIDGE_LAMS[::50]
    peer, ours = sk.RidgeCV(0.9 * len(y) * share, cv=FOLDS), ck.RidgeCV(RIDGE_LAMS, FOLDS)
    row = compare(
        f"RidgeCV, 100 λ, 10 folds, {label}",
        lambda: ours.fit(X, y),
        {"scikit-learn RidgeCV": lambda: peer.fit(X, y)},
        100,
        f"peer timed on {len(share)} λ and scaled by its number of fits",
    )
    assert row.theirs is not None
    return replace(row, theirs=row.theirs * (10 * len(RIDGE_LAMS) + 1) / (10 * len(share) + 1))


def _lasso_cv(label: str, X: Matrix, y: Vector) -> Row:
    lams = lam_max(X, y) * np.geomspace(1, 1e-3, 100)
    peers: dict[str, Job] = {
        "scikit-learn LassoCV": partial(sk.LassoCV(alphas=lams / 2, cv=FOLDS).fit, X, y),
        "scikit-learn LassoLarsCV": partial(sk.LassoLarsCV(cv=FOLDS).fit, X, y),
    }
    ours = partial(ck.LassoCV(lams, FOLDS).fit, X, y)
    return compare(f"LassoCV, 100 λ, 10 folds, {label}", ours, peers, target=5)
