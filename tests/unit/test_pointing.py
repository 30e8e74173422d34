"""The search for the slip, on code that is run as a notebook's cell would be."""

import itertools
import linecache
import sys

import numpy as np
import pytest
import sympy as sp

import coursekit as ck
from coursekit.exercises import SOLVERS, Exercise, Formula, Function, Steps, search, watching
from coursekit.exercises.inputs import regression_problems
from coursekit.logistic import sigmoid

CELLS = itertools.count()


@pytest.fixture(autouse=True)
def _time_enough(monkeypatch):
    """What a search finds must not depend on how busy the machine is."""
    monkeypatch.setattr(search, "SECONDS", 120)


def run(source, **variables):
    name = f"<cell {next(CELLS)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    space = {"__name__": "notebook", "np": np, "ck": ck, "sigmoid": sigmoid, **variables}
    exec(compile(source, name, "exec"), space)
    return space


def written(name, body, **variables):
    """Return a function with the exercise's arguments. Semicolons part the lines of `body`."""
    lines = "".join(f"    {line}\n" for line in body.split("; "))
    arguments = ", ".join(ck.exercise(name).question.names)
    return run(f"def mine({arguments}):\n{lines}", **variables)["mine"]


def verdict(name, body, **variables):
    return ck.exercise(name).question.judge(written(name, body, **variables))


LOOP = "g = 0 * w; for i in range({}):;     g {} 2 * (X[i] @ w - y[i]) * X[i]; {}return g / len(y)"
SEARCH = "g = grad(w); a = 1; {} f(w - a * g) > f(w) - a / 2 * g @ g:;     {}; return w - a * g"
NEWTON = (
    "h = sigmoid(X @ w); D = np.diag([0] + [1] * (len(w) - 1)); "
    "g = X.T @ (h - y) / len(y) + 2 * lam * D @ w; "
    "H = X.T * (h * (1 - h)) @ X / len(y) + 2 * lam * D; return w - g / H"
)
EMPTY_BATCH = (
    "for k in range(0, len(y) + 1, m):;     A, b = X[order[k : k + m]], y[order[k : k + m]]; "
    "    w = w - alpha * 2 * np.mean(A.T * (A @ w - b), axis=1); return w"
)

NO_ELSE = (
    "v, t = w - alpha * 2 / len(y) * X.T @ (X @ w - y), alpha * lam; for j in range(1, len(v)):; "
    "    if v[j] > t:;         v[j] -= t;     elif v[j] < -t:;         v[j] += t; return v"
)
HALF_OF_ONE_TERM = (
    "A, B = (np.cumsum(np.bincount(bins, x))[:-1] for x in (g, h)); G, H = g.sum(), h.sum(); "
    "return 0.5 * A**2 / (B + lam) + (G - A) ** 2 / (H - B + lam) - G**2 / (H + lam)"
)
ALL_THE_ROWS = (
    "out = []; for k in np.unique(fold):;     v = fold == k; "
    "    out.append(np.sum((X[v] @ fit(X[~v], y[~v]) - y[v]) ** 2) / len(y)); return out"
)


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("mse_gradient", "r = X @ w + y; return 2 * r @ X / len(y)", "Line 2: look at the sign"),
        ("mse_gradient", "r = X @ w - y; return 2 * np.mean(X.T * r)", "Line 3: look at the axis"),
        ("mse_gradient", LOOP.format("1, len(y)", "+=", ""), "Line 3: look at the limits"),
        ("mse_gradient", LOOP.format("len(y)", "=", ""), "throws the old value away"),
        ("mse_gradient", LOOP.format("len(y)", "+=", "    "), "Line 5: look at the indentation"),
        (
            "sample_covariance",
            "D = X - X.mean(axis=0); return D.T @ D / len(X) - 1",
            "Line 3: look at the brackets round the division",
        ),
        ("sample_covariance", "D = X - X.mean(); return D.T @ D / len(X)", "two slips. Line 2"),
        ("backtracking", SEARCH.format("if", "a /= 2"), "Line 4: look at this `if`"),
        ("backtracking", SEARCH.format("while", "a / 2"), "Line 5: look at `a / 2`"),
        ("penalised_newton_step", NEWTON, "Line 6: look at the division"),
        ("minibatch_epoch", EMPTY_BATCH, "Line 2: look at the limits"),
        ("backtracking", SEARCH.format("while", "a -= 0.1"), "`a -= 0.1`, which takes equal steps"),
        ("proximal_l1_step", NO_ELSE, "Line 6: look at what happens if this test fails"),
        ("histogram_gains", HALF_OF_ONE_TERM, "Line 4: look at the brackets"),
        ("fold_errors", ALL_THE_ROWS, "Line 5: look at what `len(y)` counts"),
        (
            "mse_gradient",
            "r = X @ w - y; return [2 * np.mean(r), 2 * np.mean(r * X[:, 1])]",
            "Line 3: look at `[2 * np.mean(r), 2 * np.mean(r * X[:, 1])]`: the fault is here",
        ),
    ],
)
def test_the_slip_is_pointed_to(name, body, words):
    result = verdict(name, body)
    assert result.status == "wrong" and result.diagnosed
    assert words in result.summary


def test_the_line_is_shown_and_the_patch_is_not():
    result = verdict("mse_gradient", "r = X @ w + y  # résidu; return 2 * r @ X / len(y)")
    assert result.detail.startswith("r = X @ w + y  # résidu\n    ^^^^^^^^^\n")
    assert "w - y" not in result.message


def test_a_wrong_number_is_not_passed_off_as_a_bracket():
    body = "h = w[1] - w[0] ** 2; return [-2 + 2 * w[0] - 200 * h * w[0], 200 * h]"
    assert "the number `200`" in verdict("rosenbrock_gradient", body).summary


def test_writing_into_an_argument_is_no_repair():
    body = (
        "w = v.copy(); for j in range(len(mu)):;     w[j + 1] = v[j + 1] / sigma[j]; "
        "    w[0] = v[0] - w[j + 1] * mu[j]; return w"
    )
    summary = verdict("original_weights", body).summary
    assert summary.startswith("Line 5") and "copy" not in summary


def test_two_edits_of_one_line_are_not_called_two_slips():
    summary = verdict("mse_gradient", "r = X @ w - y; return 2 * np.mean(X.T @ r)").summary
    assert summary.startswith("Line 3") and "two slips" not in summary


def test_a_slip_in_a_helper_is_found():
    source = "def miss(X, y, w):\n    return X * w - y\n"
    source += "def mine(X, y, w):\n    return 2 / len(y) * X.T @ miss(X, y, w)\n"
    result = ck.exercise("mse_gradient").question.judge(run(source)["mine"])
    assert result.summary.startswith("Line 2 of `miss`: look at the kind of product")


@pytest.mark.parametrize(
    ("body", "name"),
    [("return 2 / len(y) * X.T @ (X @ w - mpg)", "mpg"), ("return 2 / N * (X @ w - y) @ X", "N")],
)
def test_a_variable_of_the_notebook_is_noticed(body, name):
    result = verdict("mse_gradient", body, mpg=np.ones(50), N=50)
    assert f"`{name}`, which is a variable of the notebook" in result.summary


def test_a_repair_that_fails_on_fresh_inputs_is_not_reported():
    draws = itertools.count()

    def inputs(rng):
        yield (2.0 if next(draws) < 3 else rng.uniform(3, 4),)

    # At 2, which is all that the trials hold, x + x would pass for x squared.
    question = Function(lambda x: np.exp(2 * np.log(x)), inputs)
    assert "the sign" not in question.judge(run("def f(x):\n    return x - x\n")["f"]).summary


def test_trials_that_the_student_gets_right_suggest_no_cause():
    body = (
        "errors = []; for k in range(5):;     w = fit(X[fold != k], y[fold != k]); "
        "    errors.append(np.mean((X @ w - y)[fold == k] ** 2)); return errors"
    )
    summary = verdict("fold_errors", body).summary
    assert summary.startswith("Line 3: look at `range(5)`") and "one slip" not in summary


def test_the_last_resort_is_an_example_in_small_whole_numbers():
    def inputs(rng):
        return [(rng.uniform(5, 9, size),) for size in (6, 9)]

    answer = run("def f(r):\n    return np.sort(r)[len(r) // 2]\n")["f"]
    result = Function(lambda r: np.mean(r**2), inputs).judge(answer)
    assert not result.diagnosed
    assert result.detail == "       r = [2, 3]\nexpected = 6.5\n   yours = 3"


def test_edits_print_nothing_and_change_nothing(capsys):
    log, counts = [], np.zeros(1)
    body = (
        "print('hello'); log.append(np.random.rand()); counts[0] += 1; "
        "return 2 / len(y) * X.T @ (X @ w + y)"
    )
    question = ck.exercise("mse_gradient").question
    answer = written("mse_gradient", body, log=log, counts=counts)
    record = question.evaluate(answer)
    state = np.random.get_state()[2]  # noqa: NPY002
    result = question.explain(answer, record, question.assess(record), search.Clock())
    assert "the sign" in result.summary
    assert len(log) == counts[0] == capsys.readouterr().out.count("hello") == len(question.trials)
    assert np.random.get_state()[2] == state  # noqa: NPY002


def test_edits_do_not_make_lapack_print(capfd):
    body = "s = np.sqrt(c); return np.linalg.lstsq(X * s[:, None], np.sin(y) ** 3, rcond=None)[0]"
    assert verdict("weighted_least_squares", body).status == "wrong"
    assert capfd.readouterr() == ("", "")


def test_code_that_writes_a_file_is_not_run_again(tmp_path):
    file = tmp_path / "log"
    body = "with open(file, 'a') as log:;     log.write('x'); return X.T @ (X @ w + y)"
    assert verdict("mse_gradient", body, file=str(file)).status == "wrong"
    assert len(file.read_text()) == len(ck.exercise("mse_gradient").question.trials)


def test_without_source_the_results_still_tell():
    space = {"np": np}
    exec("def f(X):\n    D = X - X.mean(0)\n    return D.T @ D / (len(X) + 1)", space)
    result = ck.exercise("sample_covariance").question.judge(space["f"])
    assert result.status == "wrong" and "Line" not in result.summary
    assert "a sign is wrong" in result.summary


def test_a_search_with_no_time_left_falls_back(monkeypatch):
    monkeypatch.setattr(search, "SECONDS", -1)
    result = verdict("mse_gradient", "return 2 / len(y) * X.T @ (X @ w + y)")
    assert result.status == "wrong" and not result.diagnosed


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("k = 0; while k < 1:;     for j in range(3):;         pass; return 0", 3),
        ("k = 0; while True:;     k += 1", 3),
        ("while True:;     try:;         k = 1 / 0;     except BaseException:;         pass", 2),
    ],
)
def test_an_endless_loop_is_named(monkeypatch, body, line):
    monkeypatch.setattr(watching, "LOOP_SECONDS", 0.05)
    question, tracer = ck.exercise("warm_up").question, sys.gettrace()
    result = question.assess(question.evaluate(written("warm_up", body)))
    assert result.diagnosed and result.summary.startswith(f"The loop at line {line} ")
    assert result.detail.startswith("while")
    assert sys.gettrace() is tracer


@pytest.mark.parametrize(
    "body",
    [
        "i = total = 0; while i < len(r):;     total += 1 + r[i] ** 2",
        "k = 0; while True:;     k += 1",
        "k = 0; while True: pass",
        "k, w = 0, 1; while True:;     k += 1;     w = -w;     if abs(w) < 0.1:;         break",
        "w = 1.0; while not abs(w) < 0.1:;     w = w - 3 * w",
    ],
)
def test_a_loop_that_gets_no_nearer_to_its_end_is_named_without_a_wait(body):
    question = ck.exercise("warm_up").question
    result = question.assess(question.evaluate(written("warm_up", body)))
    assert result.summary.startswith("The loop at line 3 never ends")


def test_a_while_loop_that_makes_progress_may_take_half_a_minute(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(watching, "spent", lambda: clock[0])
    body = "k = 0; while k < 3000:;     k += 1;     clock[0] += 0.01; return np.mean(r**2)"
    assert verdict("warm_up", body, clock=clock).status == "correct"


@pytest.mark.parametrize(
    "slow",
    [
        "for _ in range(2100):;     i = 0;     while i < 2:;         i += 1",
        "k = 0; while k < 2100:;     i = 0;     k += 1;     while i < 2:;         i += 1",
        "k, done = 0, False; while not done:;     done = k > 3000;     k += 1",
        "k = 0; while True:;     k += 1;     if k > 3000:;         break",
        "k, todo = 0, [1]; while todo:;     k += 1;     if k > 3000:;         todo.clear()",
        "k = 0; done = lambda: k > 3000; while not done():;     k += 1",
        "k = 3000; try:;     while True:;         k -= 1;         1 / k; except Exception: pass",
        "k = 0; while k < 20000:;     k += 1",
        "for k in range(20000):;     pass",
        "import time; end = time.time() + 0.03; while time.time() < end:;     pass",
    ],
)
def test_a_slow_right_answer_passes(slow):
    assert verdict("warm_up", f"{slow}; return np.mean(r**2)").status == "correct"


def test_the_verdict_can_come_before_the_search(monkeypatch):
    monkeypatch.setattr(Exercise, "searches", False)
    answer = written("mse_gradient", "return 2 / len(y) * X.T @ (X @ w + y)")
    quick = ck.exercise("mse_gradient").check(answer)
    assert quick.status == "wrong" and quick.search and not quick.diagnosed
    assert quick.explained().diagnosed and not quick.explained().search


x, t = sp.symbols("x lambda", positive=True)


@pytest.mark.parametrize(
    ("reference", "answer", "words"),
    [
        (sp.exp(-x) + t * x, sp.exp(x) + t * x, "the sign"),
        (x / (1 + t), x / 1 + t, "brackets"),
        (x**2 + 3 * x * t, x**2 + 5 * x * t, "the term in `lambda*x`"),
        (x**2 + sp.log(x + t) + t, x**2 + t, "a term is missing"),
        (t * x / (1 + x), x / (1 + x), "lacks a factor `lambda`"),
        (x / (1 + t), (1 + t) / x, "upside down"),
        (x**2 + sp.exp(t), 2 * x * t + sp.exp(t), "your term in `lambda*x`"),
    ],
)
def test_the_slip_in_a_formula_is_pointed_to(reference, answer, words):
    result = Formula(reference).judge(answer)
    assert result.diagnosed and words in result.summary


def gradient(X, y, w):
    return 2 / len(y) * X.T @ (X @ w - y)


def descend(X, y, w):
    for _ in range(2000):
        w = w - 0.1 * gradient(X, y, w)
    return w


def tall(rng):
    yield np.column_stack([np.ones(9), rng.normal(size=9)]), rng.normal(size=9), np.ones(2)


LEARNER = Steps(
    gradient=Function(gradient, regression_problems),
    descend=Function(
        descend, tall, forbid=[*SOLVERS, "numpy.linalg", "coursekit.LinearRegression"]
    ),
)
PIECES = """
def gradient(X, y, w):
    return {}

def descend(X, y, w):
    for _ in range(500):
        w = w {} 0.1 * gradient(X, y, w)
    return w
"""


def learner(slope="2 / len(y) * X.T @ (X @ w - y)", sign="-"):
    space = run(PIECES.format(slope, sign))
    return LEARNER.judge({name: space[name] for name in LEARNER.steps})


def test_only_the_piece_at_fault_is_blamed():
    assert learner().status == "correct"
    first = learner(slope="2 / len(y) * X.T @ (X @ w + y)").parts
    assert first["gradient"].status == "wrong" and first["descend"].status == "not attempted"
    assert "right in itself" in first["descend"].summary
    second = learner(sign="+").parts
    assert second["gradient"].status == "correct"
    assert second["descend"].summary.startswith("Line 7: look at the sign")
    both = learner(slope="...", sign="+")
    assert both.status == "not attempted" and "It calls `gradient`" in both.summary


@pytest.mark.parametrize(
    "source",
    [
        "def f(X, y, w):\n    return np.linalg.lstsq(X, y)[0]",
        "from numpy.linalg import pinv as g\nf = lambda X, y, w: g(X) @ y",
        "def g(X, y):\n    return ck.LinearRegression(fit_intercept=False).fit(X, y).coef_\n"
        "def f(X, y, w):\n    return g(X, y)",
        "from scipy import optimize\nf = lambda X, y, w: optimize.lsq_linear(X, y).x",
    ],
)
def test_a_finished_method_is_no_solution(source):
    result = LEARNER.steps["descend"].judge(run(source)["f"])
    assert result.status == "wrong" and "work them out yourself" in result.summary
