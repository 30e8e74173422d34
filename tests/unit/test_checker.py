import numpy as np
import pytest
import sympy as sp

import coursekit as ck
from coursekit.exercises import Choice, Exercise, Formula, Function, Steps, Value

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


@pytest.mark.parametrize("answer", [right, with_loops, with_dots, lambda *a: tuple(right(*a))])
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
            "N times too large: this loss is a mean, not a sum",
        ),
        (lambda X, y, w: right(X, y, w) / len(y), "N times too small"),
        (lambda X, y, w: right(X, y, w) / 2, "missing 2"),
        (lambda X, y, w: X.T @ (y - X @ w), "wrong sign. Apart from that, it is N times too large"),
        (lambda X, y, w: right(X, y, w)[:, None], ".ravel()"),
        (forgets_return, "forget `return`"),
        (modifies_y, "modifies its argument `y`"),
        (lambda X, y: 0, "should take `(X, y, w)`"),
        (np.zeros(2), "Pass the function itself"),
    ],
)
def test_usual_mistakes_are_named(answer, words):
    result = GRADIENT.check(answer)
    assert result.status == "wrong"
    assert words in result.message


@pytest.mark.parametrize(
    "answer", [lambda *a: 3 * right(*a), lambda *a: right(*a) + 1, lambda X, y, w: 0 * w]
)
def test_an_unknown_mistake_gets_an_example_and_no_diagnosis(answer):
    result = GRADIENT.check(answer)  # The first trial has N = 3, which must not pass for the cause.
    assert result.summary.startswith("Your gradient is wrong in")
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
    with pytest.raises(ValueError, match="Did you mean 'mse_gradient'"):
        ck.exercise("mse_gradeint")


def test_progress_follows_the_latest_verdict():
    for answer, mark in [(right, "✓"), (forgets_return, "✗")]:
        GRADIENT.check(answer)
        assert f"{GRADIENT.title} | {mark}" in ck.progress(2)


def test_an_open_question_says_why_it_refuses():
    question = Value(2, accept=lambda x: x < 3 or "Too large.")
    assert question.judge(1).status == "correct"
    assert (question.judge(4).status, question.judge(4).summary) == ("wrong", "Too large.")
