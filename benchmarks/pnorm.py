"""Fitting under the p-norm loss, against linear programmes and scipy's minimisers."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.optimize import linprog, minimize

from benchmarks import problems
from benchmarks.timing import Row, compare
from coursekit._checks.arrays import Matrix, Vector
from coursekit.estimators import PNormRegression
from coursekit.pnorm_fit import fit_p_norm

LARGE = (20_000, 20)  # Smaller than elsewhere, so that the linear programme ends in good time.
AGREEMENT = 1e-6  # between two sets of predictions, where the noise has a spread of 1


def by_linear_programme(X: Matrix, y: Vector) -> Vector:
    """Solve the dual of the p = 1 problem, which is far smaller than the usual primal form."""
    A = np.column_stack([np.ones(len(y)), X])
    result = linprog(-y, A_eq=A.T, b_eq=np.zeros(A.shape[1]), bounds=(-1, 1), method="highs-ipm")
    return -result.eqlin.marginals


def by_minimising(X: Matrix, y: Vector, p: float, method: str) -> Vector:
    """Minimise the norm on standardised features, with its gradient and tight tolerances."""
    mean, spread = X.mean(axis=0), X.std(axis=0)
    A = np.column_stack([np.ones(len(y)), (X - mean) / spread])

    def norm_and_gradient(w: Vector) -> tuple[float, Vector]:
        r = A @ w - y
        largest = np.abs(r).max()
        share = np.abs(r) / largest
        pull = share ** (p - 1)
        mean_power = pull @ share / len(y)
        gradient = np.copysign(pull, r) @ A / len(y) * mean_power ** (1 / p - 1)
        return largest * mean_power ** (1 / p), gradient

    options = {"gtol": 1e-8} | ({"ftol": 0} if method == "L-BFGS-B" else {})
    start = np.zeros(A.shape[1])
    w = minimize(norm_and_gradient, start, jac=True, method=method, options=options).x
    return np.append(w[0] - mean @ (w[1:] / spread), w[1:] / spread)


def peers(X: Matrix, y: Vector, p: float) -> dict[str, Callable[[], Vector]]:
    """Return the ways to make this fit without coursekit."""
    if p == 1:
        return {"linprog, highs-ipm": partial(by_linear_programme, X, y)}
    return {f"minimize, {m}": partial(by_minimising, X, y, p, m) for m in ["L-BFGS-B", "BFGS"]}


def row(label: str, X: Matrix, y: Vector, p: float) -> Row:
    """Race the estimator against the peers that reach its answer, or else the nearest."""
    w, jobs = fit_p_norm(X, y, p), peers(X, y, p)
    errors = {name: job() - w for name, job in jobs.items()}
    gaps = {name: np.abs(error[0] + X @ error[1:]).max() for name, error in errors.items()}
    nearest = min(gaps.values())
    accurate = {name: jobs[name] for name in jobs if gaps[name] <= max(nearest, AGREEMENT)}
    note = f"the peer's predictions differ by {nearest:.0e}" if nearest > AGREEMENT else ""
    model = PNormRegression(p)
    return compare(f"PNormRegression({p:g}), {label}", lambda: model.fit(X, y), accurate, note=note)


def rows() -> Iterator[Row]:
    """Yield the rows of this group."""
    for p in [1, 1.5, 4, 1000]:
        yield row("{:,} × {}".format(*LARGE), *problems.regression(*LARGE), p)
