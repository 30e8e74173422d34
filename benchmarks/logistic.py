"""Logistic regression. A peer counts only if it brings the gradient below 1e-8, as we must."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import linear_model

from benchmarks.problems import AWKWARD, LARGE, classification
from benchmarks.timing import Job, Row, compare
from coursekit._checks.arrays import Matrix, Vector
from coursekit.estimators import LogisticRegression

ACCURACY = 1e-8


def rows() -> Iterator[Row]:
    """Yield the rows of this group."""
    for kind in ("plain", *AWKWARD[:2]):
        label = "LogisticRegression, {:,} × {}".format(*LARGE) + f", {kind}" * (kind != "plain")
        yield _fit(label, *classification(*LARGE, kind), 0, target=1.2)
    yield _fit("LogisticRegression, λ = 0.01, 5,000 × 500", *classification(5000, 500), 0.01)


def peer(lam: float, N: int, solver: str = "newton-cholesky", **settings: Any) -> Any:
    """Return scikit-learn's model with our λ for N samples. Before 1.10 it takes C = 1/alpha."""
    model, alpha = linear_model.LogisticRegression(solver=solver, **settings), 2 * N * lam
    if "alpha" in model.get_params():
        return model.set_params(alpha=alpha)
    return model.set_params(C=1 / alpha if alpha else np.inf)


def _fit(job: str, X: Matrix, y: Vector, lam: float, target: float | None = None) -> Row:
    def is_accurate(model: Any) -> bool:
        r = expit(model.decision_function(X)) - y
        gradient = np.append(r.mean(), r @ X / len(y) + 2 * lam * model.coef_[0])
        return bool(np.abs(gradient).max() < ACCURACY)

    ours = partial(LogisticRegression(lam).fit, X, y)
    if not is_accurate(ours()):
        raise AssertionError(f"{job}: our gradient is above {ACCURACY}")
    peers: dict[str, Job] = {}
    short = []
    # newton-cg is slower than the better of these two, and sag and saga are slower still.
    for solver in ("lbfgs", "newton-cholesky"):
        model = peer(lam, len(y), solver, tol=ACCURACY)
        if is_accurate(_quietly(model, X, y)):
            peers[f"scikit-learn, {solver}"] = partial(_quietly, model, X, y)
        else:
            short.append(solver)
    note = f"{' and '.join(short)} stopped short of the accuracy" if short else ""
    return compare(job, ours, peers, target, note)


def _quietly(model: Any, X: Matrix, y: Vector) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X, y)
