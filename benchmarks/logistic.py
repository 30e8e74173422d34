"""Logistic regression. A peer counts only if it brings the gradient below 1e-8, as we must."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy.optimize import linprog, minimize
from scipy.special import expit
from sklearn import linear_model, metrics
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.problems import LARGE, SMALL, WIDE, cases, classification, regression
from benchmarks.timing import Job, Row, compare
from coursekit import logistic
from coursekit._checks.arrays import Matrix, Vector
from coursekit.classification import LogisticRegression
from coursekit.logistic_fit import fit_logistic
from coursekit.newton import newtons_method
from coursekit.separation import is_separable

ACCURACY = 1e-8


def rows() -> Iterator[Row]:
    """Yield the rows of this group."""
    for label, N, d, kind in cases():
        target = 1.2 if (N, d) == LARGE else 1
        yield _fit(f"LogisticRegression, {label}", *classification(N, d, kind), 0, target)
    yield _fit("LogisticRegression, λ = 0.01, 100 × 400", *classification(*WIDE), 0.01)
    yield _fit("LogisticRegression, λ = 0.01, 5,000 × 500", *classification(5000, 500), 0.01)
    yield from _estimator()
    for N, d in (SMALL, LARGE):
        yield from _functions(N, d)
    for N, d in (SMALL, (10_000, 20)):
        yield from _solvers(N, d)


def _fit(job: str, X: Matrix, y: Vector, lam: float, target: float | None = None) -> Row:
    def is_accurate(model: Any) -> bool:
        r = expit(model.decision_function(X)) - y
        gradient = np.append(r.mean(), r @ X / len(y) + 2 * lam * model.coef_[0])
        return bool(np.abs(gradient).max() < ACCURACY)

    ours = partial(LogisticRegression(lam).fit, X, y)
    if not is_accurate(ours()):
        raise AssertionError(f"{job}: our gradient is above {ACCURACY}")
    C = 1 / (2 * len(y) * lam) if lam else np.inf
    peers: dict[str, Job] = {}
    short = []
    # newton-cg is slower than the better of these two, and sag and saga are slower still.
    for solver in ("lbfgs", "newton-cholesky"):
        model = linear_model.LogisticRegression(C=C, solver=solver, tol=ACCURACY)
        if is_accurate(_quietly(model, X, y)):
            peers[f"scikit-learn, {solver}"] = partial(_quietly, model, X, y)
        else:
            short.append(solver)
    note = f"{' and '.join(short)} stopped short of the accuracy" if short else ""
    return compare(job, ours, peers, target, note)


def _quietly(model: Any, X: Matrix, y: Vector) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X, y)


def _estimator() -> Iterator[Row]:
    X, t = regression(20_000, 20)
    y = np.digitize(t, np.quantile(t, [1 / 3, 2 / 3]))
    ours = LogisticRegression()
    theirs = OneVsRestClassifier(
        linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=ACCURACY)
    )
    for name, arguments in [("fit", (X, y)), ("predict_proba", (X,))]:
        yield compare(
            f"LogisticRegression.{name}, three classes, 20,000 × 20",
            partial(getattr(ours, name), *arguments),
            {"OneVsRestClassifier": partial(getattr(theirs, name), *arguments)},
        )


def _functions(N: int, d: int) -> Iterator[Row]:
    X, y = classification(N, d)
    X, w = sm.add_constant(X), np.full(d + 1, 0.1)
    t, peer = X @ w, sm.Logit(y, X, check_rank=False)
    jobs: list[tuple[str, Job, str, Job]] = [
        ("sigmoid", lambda: logistic.sigmoid(t), "expit", lambda: expit(t)),
        (
            "cross_entropy",
            lambda: logistic.cross_entropy(t, y),
            "logaddexp, no checks",
            lambda: np.mean(np.logaddexp(0, t) - y * t),
        ),
        (
            "gradient",
            lambda: logistic.gradient(X, y, w),
            "statsmodels, no checks",
            lambda: peer.score(w),
        ),
        ("hessian", lambda: logistic.hessian(X, w), "statsmodels", lambda: peer.hessian(w)),
        (
            "confusion_matrix",
            lambda: logistic.confusion_matrix(y, t >= 0),
            "scikit-learn",
            lambda: metrics.confusion_matrix(y, t >= 0),
        ),
    ]
    for name, ours, who, theirs in jobs:
        yield compare(f"{name}, {N:,} × {d}", ours, {who: theirs})


def _solvers(N: int, d: int) -> Iterator[Row]:
    features, y = classification(N, d)
    X, start = sm.add_constant(features), np.zeros(d + 1)
    E, gradient = partial(logistic.loss, X, y), partial(logistic.gradient, X, y)
    H = partial(logistic.hessian, X)
    trust = partial(minimize, E, start, jac=gradient, hess=H, method="trust-exact", tol=ACCURACY)
    yield compare(
        f"newtons_method, {N:,} × {d}",
        lambda: newtons_method(E, gradient, H, start),
        {"scipy, trust-exact": trust},
    )
    yield compare(
        f"fit_logistic, {N:,} × {d}",
        lambda: fit_logistic(features, y),
        {"statsmodels": lambda: sm.Logit(y, X, check_rank=False).fit(disp=False)},
    )
    A = X * (2 * y - 1)[:, None]
    yield compare(
        f"is_separable, {N:,} × {d}",
        lambda: is_separable(features, y),
        {"linprog on every row": lambda: linprog(-A.sum(axis=0), -A, np.zeros(N), bounds=(-1, 1))},
    )
