"""The code that a lecture shows is the code that runs."""

import re
from pathlib import Path

import numpy as np
import pytest
import sympy as sp

import coursekit as ck
from coursekit import (
    descent,
    finite_differences,
    folds,
    least_squares,
    likelihood,
    newton,
    pnorm_loss,
    ridge,
    selection,
    stochastic,
    stopping,
    uncertainty,
)
from coursekit.quadratics import Quadratic
from coursekit.trees import growing, rounds, splitting
from coursekit.trees._fast import histograms

SOURCES = sorted((Path(__file__).parents[2] / "notebooks" / "src").glob("*.md"))
X, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 2
BOWL = Quadratic([[2, 0], [0, 8]])


def descend():
    ck.gradient_descent(BOWL, BOWL.gradient, [2, 1], descent.line_search(BOWL.H))


# For each function that a lecture shows, a public call that must execute it.
JOBS = {
    finite_differences.central_differences: lambda: ck.check_gradient(BOWL, BOWL.gradient, [2, 1]),
    ck.definiteness: lambda: ck.stationary_points(sp.Symbol("w") ** 2),
    descent.descend: descend,
    descent.exact_step: descend,
    stochastic.updates: lambda: ck.stochastic_descent(X, y, [0, 0], 0.01),
    pnorm_loss.reweighted_step: lambda: ck.PNormRegression(3).fit(X, y),
    uncertainty.standard_errors: lambda: ck.weight_table(ck.LinearRegression().fit(X, y), X, y),
    least_squares.by_normal_equations: lambda: ck.LinearRegression().fit(X, y),
    least_squares.by_qr: lambda: ck.LinearRegression().fit(X @ [[1, 1], [0, 1e-6]], y),
    newton.newton_step: lambda: ck.LogisticRegression().fit(X, y),
    ridge.shrink: lambda: ck.Ridge().fit(X, y),
    folds.deal: lambda: ck.cross_validate(ck.Ridge(), X, y),
    selection.one_run: lambda: ck.cross_validate(ck.Ridge(), X, y),
    stopping.early_stopping: lambda: ck.BoostedRegressor(2, patience=1, random_state=0).fit(X, y),
    splitting.sweep: lambda: ck.TreeRegressor(2).fit(X, y),
    splitting.sweep_bins: lambda: ck.BoostedRegressor(2).fit(X, y),
    rounds.boost: lambda: ck.BoostedRegressor(2).fit(X, y),
}
# These are the public functions themselves: no estimator stands between them and the lecture.
CALLED_DIRECTLY = {likelihood.log_gaussian, likelihood.fit_gaussian, likelihood.fit_laplace}


def shown_in(text):
    """Return the functions that a lecture passes to `ck.source`, by the lecture's own imports."""
    names = {"ck": ck, "listed": lambda *functions, **_: functions}
    for line in re.findall(r"^ *(from coursekit\S* import (?:\([^)]*\)|.*))", text, re.MULTILINE):
        exec(line, names)
    calls = re.findall(r"^ *ck\.source(\([^)]*\))", text, re.MULTILINE)
    assert len(calls) == len(re.findall(r"(?<!`)ck\.source\(", text))
    return {function for call in calls for function in eval(f"listed{call}", names)}


def unproved(text):
    """Name what a lecture shows that has no job, and is not a public function that it calls."""
    called = {f for f in CALLED_DIRECTLY if f"{f.__name__}(" in text}
    return sorted(f.__name__ for f in shown_in(text) - set(JOBS) - called)


@pytest.mark.parametrize("shown", JOBS, ids=lambda function: function.__name__)
def test_a_public_call_executes_the_function_that_is_shown(shown, executed, uncompiled):
    uncompiled(growing, "_grow")
    uncompiled(histograms, "_split")
    assert shown in executed(JOBS[shown])


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_every_function_that_a_lecture_shows_has_a_job(path):
    assert unproved(path.read_text("utf-8")) == []


def test_no_job_outlives_its_listing():
    shown = set().union(*(shown_in(path.read_text("utf-8")) for path in SOURCES))
    assert shown >= set(JOBS) | CALLED_DIRECTLY


def test_a_new_listing_without_a_job_is_noticed():
    text = "from coursekit import norms, ridge\nck.source(\n    ridge.shrink, norms.p_norm\n)"
    assert unproved(text) == ["p_norm"]
