import json

import numpy as np
import pytest
import sympy as sp

import coursekit as ck
from coursekit.exercises import Choice, Exercise, Formula, Function, Steps, Value
from coursekit.exercises.evaluation import evaluate
from coursekit.exercises.question import BadRecord

GRADIENT = ck.exercise("mse_gradient")


def right(X, y, w):
    return 2 * np.mean((X @ w - y)[:, None] * X, axis=0)


def with_loops(X, y, w):
    total = [0] * len(w)
    for row, target in zip(X.tolist(), y):
        r = sum(a * b for a, b in zip(row, w)) - target
        total = [t + 2 * r * a / len(y) for t, a in zip(total, row)]
    return total


def with_dots(X, y, w):
    ...
    return np.array([2 * np.mean((X @ w - y) * X[..., j]) for j in range(len(w))])


@pytest.mark.parametrize(
    "answer",
    [right, with_loops, with_dots, lambda *a: tuple(right(*a)), lambda *a: iter(right(*a))],
)
def test_any_right_implementation_passes(answer):
    assert GRADIENT.check(answer).status == "correct"


def forgets_return(X, y, w):
    right(X, y, w)


def modifies_y(X, y, w):
    y -= X @ w
    return -2 * X.T @ y / len(y)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda X, y, w: -right(X, y, w), "wrong sign"),
        (
            lambda X, y, w: 2 * X.T @ (X @ w - y),
            "N times too large: look for a sum in place of a mean",
        ),
        (lambda X, y, w: right(X, y, w) / len(y), "N times too small"),
        (lambda X, y, w: right(X, y, w) / 2, "missing 2"),
        (lambda X, y, w: X.T @ (y - X @ w), "wrong sign. Apart from that, it is N times too large"),
        (forgets_return, "forget `return`"),
        (lambda X, y: 0, "should take `(X, y, w)`"),
        (np.zeros(2), "Pass the function itself"),
    ],
)
def test_usual_mistakes_are_named(answer, words):
    result = GRADIENT.check(answer)
    assert result.status == "wrong"
    assert words in result.message


@pytest.mark.parametrize("answer", [lambda *a: 3 * right(*a), lambda *a: right(*a) + 1])
def test_an_unknown_mistake_gets_an_example_and_no_diagnosis(answer):
    question = GRADIENT.question
    result = question.assess(question.evaluate(answer))
    # The first trial has N = 3, which must not pass for the cause.
    assert result.summary.startswith("Your gradient is wrong in") and not result.diagnosed
    assert "expected = [3.333333, 6.666667]" in result.detail
    assert "w = [2, 1]" in result.detail


def test_overflow_is_named():
    softplus = Function(
        lambda t: np.logaddexp(0, t), lambda rng: [(np.array([1.0]),), (np.array([800.0]),)]
    )
    assert "overflows" in softplus.judge(lambda t: np.log(1 + np.exp(t))).message


def only_dots(X, y, w): ...


def only_docstring(X, y, w):
    """Return the gradient."""


def with_gap(X, y, w):
    r = ...
    return X.T @ r


def not_implemented(X, y, w):
    raise NotImplementedError


@pytest.mark.parametrize(
    "stub", [..., only_dots, only_docstring, with_gap, not_implemented, lambda *a: ...]
)
def test_a_stub_is_not_attempted(stub):
    assert GRADIENT.check(stub).status == "not attempted"


def test_an_exception_is_shown_at_the_students_own_line():
    def answer(X, y, w):
        return np.linalg.solve(X, y)

    detail = GRADIENT.check(answer).detail
    assert (
        f"line {answer.__code__.co_firstlineno + 1}, in answer\n    return np.linalg.solve(X, y)"
        in detail
    )
    assert "LinAlgError" in detail


def test_an_interrupt_is_not_swallowed():
    def endless(X, y, w):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        GRADIENT.check(endless)


def test_the_students_text_stays_text():
    text = "<img src=x onerror=alert(1)>"

    def raises(X, y, w):
        raise ValueError(text)

    questions = [Value(1), Formula(sp.Symbol("x")), Choice("a", {"a": "Yes."})]
    results = [
        GRADIENT.check(raises),
        questions[1].judge(sp.Symbol(text)),
        *(q.judge(text) for q in questions),
    ]
    for result in results:
        assert "<img" not in result._repr_html_()
        assert "&lt;img" in result._repr_html_()


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        ([0.333, 2], "correct", ""),
        (sp.Matrix([sp.Rational(1, 3), 2]), "correct", ""),
        ([0.34, 2], "wrong", "close"),
        ([-1 / 3, -2], "wrong", "wrong sign"),
        ([1 / 3, 5], "wrong", "from 0: 1."),
        ([np.nan, 2], "wrong", "from 0: 0."),
        (1 / 3, "wrong", "one number"),
        ([sp.Symbol("x"), 2], "wrong", "numbers"),
        ([1 / 3, ...], "not attempted", ""),
    ],
)
def test_values(answer, status, words):
    result = Value([1 / 3, 2]).judge(answer)
    assert result.status == status
    assert words in result.message


def test_formulas():
    x, y = sp.symbols("x y")
    question = Formula(sp.exp(-x) / (1 + sp.exp(-x)) ** 2)
    assert question.judge(1 / (4 * sp.cosh(sp.Symbol("x", real=True) / 2) ** 2)).status == "correct"
    assert "twice" in question.judge(1 / (1 + sp.cosh(x))).message
    assert "does not depend" in question.judge(x * y).message
    assert "expected = " in question.judge(x).message
    assert Formula(abs(x)).judge(x).status == "wrong"
    assert Formula([x, y]).judge(sp.Matrix([[x, y]])).status == "correct"


def test_steps_are_judged_one_at_a_time():
    question = Steps(a=Value(1), b=Value(2))
    assert question.judge(dict(a=1, b=...)).message == "Right so far: `a`. Still to do: `b`."
    assert question.judge(dict(a=1, b=...)).status == "not attempted"
    assert "In `b`" in question.judge(dict(a=1, b=7)).message
    assert question.judge(dict(a=1, b=2, c=3)).status == "wrong"


def test_hints_come_one_at_a_time():
    exercise = Exercise("sum", "A sum", Value(2), ["first", "second"], "Add.")
    assert "second" not in exercise.hint()
    assert "second" in exercise.hint()
    assert "solution()" in exercise.hint()


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda X, y, w: (X @ w - y) ^ 2, "written `**`"),
        (lambda X, y, w: w * sp.Symbol("w1"), "sympy symbols"),
    ],
)
def test_slips_of_python_are_named(answer, words):
    assert words in GRADIENT.check(answer).message


def test_true_and_false_answer_a_question_of_yes_or_no():
    question = Choice("no", {"yes": "It is not.", "no": "Right."})
    assert [question.judge(answer).message for answer in (True, False)] == ["It is not.", "Right."]


def test_the_solution_is_the_reference_code():
    assert "return 2 / len(y) * X.T @ residuals" in GRADIENT.solution()


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(ValueError, match="Did you mean 'mse_gradient'.*`coursekit update`"):
        ck.exercise("mse_gradeint")


def test_an_open_question_says_why_it_refuses():
    question = Value(2, accept=lambda x: x < 3 or "Too large.")
    assert question.judge(1).status == "correct"
    assert (question.judge(4).status, question.judge(4).summary) == ("wrong", "Too large.")


def test_every_part_has_a_verdict_and_the_heading_counts_them():
    question = Steps(a=Value(1), b=Value(2), c=Value(3), d=Value(4))
    result = question.judge(dict(a=-1, b=2, c=..., d=-4))
    verdicts = [part.status for part in result.parts.values()]
    assert verdicts == ["wrong", "correct", "not attempted", "wrong"]
    assert "In `a`" in result.summary and "In `d`" in result.summary and result.score == (1, 4)
    assert repr(question.judge(dict(a=1, b=2, c=3, d=...))).startswith("◐ 3 of 4 parts")


@pytest.mark.parametrize("name", ["mse_gradient", "norm_squares"])
def test_an_untouched_stub_shows_what_saved_notebooks_hold(name):
    result = ck.exercise(name).check(only_dots if name == "mse_gradient" else dict(edge=...))
    assert result._repr_html_() == (
        '<div style="border-left:4px solid #8a949e;padding:.3em .8em"><strong>○ Not attempted.'
        "</strong> Replace each <code>...</code> and run the cell again. For a nudge, run "
        f'<code>ck.exercise("{name}").hint()</code>.</div>'
    )


def test_a_wrong_answer_points_to_the_hints_and_emphasis_is_rendered():
    question = Value(1, {"Is it *not* `a*b*c`, or $a^* b^*$?": 2})
    page = Exercise("one", "One", question, ["a", "b"], "").check(2)._repr_html_()
    assert "<em>not</em> <code>a*b*c</code>, or $a^* b^*$?" in page
    assert 'ck.exercise("one").hint()' in page


@pytest.mark.parametrize(
    ("name", "answer", "remark"),
    [
        ("mse_gradient", lambda X, y, w: right(X, y, w)[:, None], ".ravel()"),
        ("warm_up", lambda r: r[None] @ r[:, None] / len(r), ".item()"),
        ("mse_gradient", modifies_y, "modifies its argument `y`"),
    ],
)
def test_right_values_in_an_awkward_form_pass_with_a_remark(name, answer, remark):
    result = ck.exercise(name).check(answer)
    assert result.status == "correct" and remark in result.summary


def test_work_in_place_is_refused_where_the_task_forbids_it():
    def epoch(x, y, w, alpha):
        for row, target in zip(np.vander(x, 3, increasing=True), y):
            w -= 2 * alpha * (w @ row - target) * row
        return w

    result = ck.exercise("lms_epoch").check(epoch)
    assert result.status == "wrong" and result.summary.startswith("Your values are right, but")


def step_of(name, part):
    return ck.exercise(name).question.steps[part]


c, p, n = sp.symbols("c p n", positive=True)
xk = sp.Symbol("x_k")


@pytest.mark.parametrize(
    ("name", "part", "answer", "status"),
    [
        ("norm_squares", "side_1", 1.414 * c, "correct"),
        ("norm_squares", "side_1", 1.4 * c, "wrong"),
        ("norm_squares", "side_1", 1.444 * c, "wrong"),
        ("normalise_density", "c", "3/4", "correct"),
        ("normalise_density", "c", "3/0", "wrong"),
        ("normalise_density", "c", None, "wrong"),
        ("matrix_check", "eigenvalues", np.array([1 + 0j, 3]), "correct"),
        ("p_norm_gradient", "inner", sp.diff(sp.Abs(xk) ** p, xk), "correct"),
        ("p_norm_gradient", "inner", sp.diff(sp.Abs(xk), xk), "wrong"),
        ("few_features_of_cars", "refit", 11.647, "wrong"),
        ("few_features_of_cars", "refit", 11.6, "wrong"),
        ("few_features_of_cars", "refit", 11.7, "correct"),
        ("few_features_of_cars", "refit", 11.655, "correct"),
        ("bagging_floor", "trees", 45.2, "wrong"),
        ("bagging_floor", "trees", 9 / (3.2 - 3), "correct"),
    ],
)
def test_verdicts_near_the_line(name, part, answer, status):
    assert step_of(name, part).judge(answer).status == status


def backtracks(first=1.0, change=lambda g: g):
    def step(f, grad, w):
        g, alpha = change(grad(w)), first
        while f(w - alpha * g) > f(w) - alpha / 2 * (g @ g) and alpha > 1e-12:
            alpha /= 2
        return w - alpha * g

    return step


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("backtracking", backtracks(first=2.0)),
        ("backtracking", backtracks(change=abs)),
        (
            "standardise_new_samples",
            lambda train, new: ck.exercise("standardise_new_samples").question.reference(
                train, abs(new)
            ),
        ),
    ],
)
def test_a_mistake_that_easy_trials_would_miss_is_refused(name, answer):
    question = ck.exercise(name).question
    assert question.assess(question.evaluate(answer)).status == "wrong"


@pytest.mark.parametrize(
    ("reference", "answer", "words"),
    [
        (32, 2 ^ 5, "`**`"),
        (10.5, 21 // 2, "`//`"),
        (np.log(7), 0.845, "base 10"),
        (0.8, 1.25, "upside down"),
        (0.3, 0.7, "complement"),
        (7**0.5, 7, "root missing"),
        (0.12345, 0.12, "rounded too far"),
        (0.123, 12.3, "per cent"),
        ([1, 2, 7], [2, 7, 1], "wrong order"),
        ([1, 2, 7], [1, -2, 7], "sign"),
    ],
)
def test_the_usual_slips_in_a_number_are_named(reference, answer, words):
    result = Value(reference).judge(answer)
    assert result.diagnosed and words in result.summary


def test_a_number_that_is_merely_wrong_is_seldom_given_a_cause():
    pairs = np.random.default_rng(0).uniform(0.05, 20, (1000, 2))
    assert sum(Value(right).judge(round(given, 3)).diagnosed for right, given in pairs) < 20
    assert not Value(4).judge(2).diagnosed  # Half of it, or its root, or neither.


def test_the_wrong_row_of_a_table_is_named():
    question = step_of("three_points_every_p", "weights")
    table = question.expected.copy()
    table[4] = (0.9, 0.1)
    assert "row 4" in question.judge(table).summary


def test_a_symbol_that_a_loop_has_replaced_is_named():
    result = step_of("p_norm_gradient", "outer").judge(n ** (1 - 9) / 9)
    assert result.diagnosed and "the number 9 where the symbol `p` belongs" in result.summary


def test_a_probe_holds_no_expected_value_and_the_record_alone_is_judged():
    question = Steps(
        a=Value(123.456), b=Formula(789 * c), f=Function(lambda r: 1e3 * r, lambda _: [(7.25,)])
    )
    probe = json.dumps(question.probe())
    assert not [secret for secret in ("123.4", "789*", "7250") if secret in probe]
    record = evaluate(json.loads(probe), dict(a=123.456, b=-789 * c, f=lambda r: np.inf))
    result = question.assess(json.loads(json.dumps(record, allow_nan=False)))
    assert [part.status for part in result.parts.values()] == ["correct", "wrong", "wrong"]


@pytest.mark.parametrize(
    "change",
    [{"version": 2}, {"kind": "value"}, {"trials": []}, {"trials": 7}, {"trials": [{"x": 1}]}],
)
def test_a_damaged_record_is_refused(change):
    with pytest.raises(BadRecord):
        GRADIENT.question.assess(GRADIENT.question.evaluate(right) | change)


def test_a_record_with_trials_left_out_is_refused():
    record = GRADIENT.question.evaluate(right)
    with pytest.raises(BadRecord):
        GRADIENT.question.assess(record | {"trials": record["trials"][:1]})
