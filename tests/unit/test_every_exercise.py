"""What must hold of every exercise. A new one is covered without being listed here."""

import ast
import builtins
import gc
import json
import pickle
import re
import signal
import subprocess
import symtable
import sys
from functools import partial

import nbformat
import numpy as np
import pytest

from coursekit.commands.lectures import numbered, shipped
from coursekit.exercises import Function, Steps
from coursekit.exercises.catalogue import every_exercise, lecture_numbers, of_lecture, outline
from coursekit.exercises.evaluation import evaluate
from coursekit.exercises.programs import helpers, quietly, read
from coursekit.exercises.search import Clock
from coursekit.exercises.search.repairs import Case, Search
from coursekit.exercises.watching import Endless, Watch, spent

EXERCISES = list(every_exercise())
each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: e.name)


def test_names_are_unique():
    names = [exercise.name for exercise in EXERCISES]
    assert len(names) == len(set(names))


@each_exercise
def test_the_reference_passes(exercise):
    result = exercise.question.judge(exercise.question.right_answer())
    assert result.status == "correct" and "One remark" not in result.message, result.message


@each_exercise
def test_each_listed_mistake_gets_its_own_diagnosis(exercise):
    mistakes = exercise.question.wrong_answers()
    for diagnosis, answer in mistakes:
        result = exercise.question.judge(answer)
        assert result.status == "wrong", diagnosis
        assert diagnosis in result.message
    assert exercise.question.judge("nonsense").status == "wrong"


@each_exercise
def test_there_are_hints_and_a_worked_solution(exercise):
    assert len(exercise.hints) >= 2
    assert exercise.explanation.strip()
    assert exercise.question.worked() in exercise.solution()


@pytest.mark.parametrize("number", lecture_numbers())
def test_the_lecture_sets_each_exercise_as_an_unattempted_stub(number):
    (path,) = [path for path in shipped() if int(path.name[:2]) == number]
    cells = nbformat.read(path, 4).cells
    answers = [cell for cell in cells if cell.id.startswith("answer-")]
    listed = of_lecture(number)
    assert len(listed) >= (7 if number else 1)
    assert [cell.id for cell in answers] == [f"answer-{e.name}" for e in listed]
    for cell in answers:
        assert cell.outputs[-1].data["text/plain"].startswith("○ Not attempted. Replace"), cell.id
    text = "\n".join(cell.source for cell in cells)
    headings = re.findall(r"^### Exercise (\d+): (.*)", text, re.MULTILINE)
    assert headings == [(str(k), e.title) for k, e in enumerate(listed, 1)]
    assert not [hint for e in listed for hint in e.hints if hint in text]
    assert cells[-1].source == f"ck.progress({number})"


def outside_names(table):
    for inner in table.get_children():
        yield from (symbol.get_name() for symbol in inner.get_symbols() if symbol.is_global())
        yield from outside_names(inner)


@pytest.mark.parametrize("number", lecture_numbers())
def test_a_solution_can_be_pasted_after_the_set_up_cell(number):
    set_up = next(c.source for c in nbformat.read(numbered(number), 4).cells if "outputs" in c)
    known = {*symtable.symtable(set_up, "", "exec").get_identifiers(), *dir(builtins)}
    for exercise in of_lecture(number):
        code, defined = "\n".join(re.findall(r"(?s)```python(.*?)```", exercise.solution())), {}
        exec(code, defined)
        needed = set(outside_names(symtable.symtable(code, "", "exec")))
        assert needed - known - set(defined) == set(), exercise.name


def kinds(question, kind):
    parts = question.steps.values() if isinstance(question, Steps) else [question]
    return [part for part in parts if isinstance(part, kind)]


FUNCTIONS = [
    pytest.param(
        question, kinds(e.question, Function), id=f"{e.name}-{question.reference.__name__}"
    )
    for e in EXERCISES
    for question in kinds(e.question, Function)
]


def cases(question, trials):
    wanted = [question.wanted(trial) for trial in trials]
    return [
        Case(trial, want, partial(question.is_right, expected=want, arguments=trial))
        for trial, want in zip(trials, wanted)
    ]


@pytest.fixture
def _untraced(monkeypatch):
    """Stop loops by a signal, which unlike the checker's tracing does not slow the code."""
    if not hasattr(signal, "setitimer"):  # Windows
        yield
        return
    end = 0.0

    def ring(*_):
        if not end:  # The signal came just as the run finished.
            return
        if (left := end - spent()) <= 0:
            raise Endless
        signal.setitimer(signal.ITIMER_REAL, max(left, 1e-4))  # The machine was busy elsewhere.

    def run(watch, function, arguments):
        nonlocal end
        end = spent() + watch.seconds
        signal.setitimer(signal.ITIMER_REAL, watch.seconds)
        try:
            return function(*arguments)
        finally:
            end = 0.0
            signal.setitimer(signal.ITIMER_REAL, 0)

    monkeypatch.setattr(Watch, "run", run)
    before = signal.signal(signal.SIGALRM, ring)
    gc.disable()  # An exception that is raised during a collection never reaches the loop.
    yield
    gc.enable()
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, before)


def identity(trial):
    return tuple(a if callable(a) else pickle.dumps(a) for a in trial)


def remembering(piece):
    """Return a piece that works each result out once, as most edits give it the same inputs."""
    results = {}

    def remembered(*arguments):
        if any(map(callable, arguments)):
            return piece(*arguments)
        key = pickle.dumps(arguments)
        if key not in results:
            results[key] = pickle.dumps(piece(*arguments))
        return pickle.loads(results[key])

    return remembered


def survivors(question, pieces):
    """Yield the edits of the reference that pass every trial, with the trees that they make."""
    # Each of the other pieces of a method has its own trials.
    program = read(question.reference, [piece.reference for piece in pieces])
    known = [piece.reference for piece in pieces if piece is not question]
    for name, helper in helpers(question.reference).items():
        if helper in known:
            program.space[name] = remembering(program.space[name])
    search = Search(program, cases(question, question.trials), Clock(600), patience=1)
    assert search.passes(program.tree)
    # Many edits never end, so give each little more time than the reference takes.
    began = spent()
    search.passes(program.tree)
    search.patience = 0.0005 + (spent() - began) / len(search.cases)
    seen = {ast.dump(program.tree)}
    for edit in search.edits(program.tree, 3):
        if search.passes(tree := edit.apply(program.tree)) and (code := ast.dump(tree)) not in seen:
            seen.add(code)
            yield program, edit, tree


@pytest.mark.usefixtures("_untraced")
@pytest.mark.parametrize(("question", "pieces"), FUNCTIONS)
def test_an_edit_of_the_reference_that_changes_its_results_fails_the_trials(question, pieces):
    seeds = [np.random.default_rng([2027, k]) for k in range(5)]
    drawn = {identity(trial): trial for rng in seeds for trial in question.inputs(rng)}
    tried = set(map(identity, question.trials))  # Every draw repeats the hand-written trials.
    fresh = cases(question, [trial for key, trial in drawn.items() if key not in tried])
    with quietly():
        missed = [
            f"{ast.unparse(edit.old)}: {edit.slip}\n{ast.unparse(tree)}"
            for program, edit, tree in survivors(question, pieces)
            if not Search(program, fresh, Clock(600), patience=0.2).passes(tree)
        ]
    assert not missed, "\n\n".join(missed)


@each_exercise
def test_a_record_gets_the_same_verdict_after_a_journey_through_json(exercise):
    question = exercise.question
    if any(callable(a) for q in kinds(question, Function) for a in q.trials[0]):
        probe = None  # A function among the inputs cannot be handed out.
    else:
        probe = json.loads(json.dumps(question.probe(), allow_nan=False))
    for answer in [question.right_answer(), ..., *(a for _, a in question.wrong_answers()[:2])]:
        record = evaluate(probe, answer) if probe else question.evaluate(answer)
        verdict = question.assess(json.loads(json.dumps(record, allow_nan=False)))
        assert verdict == question.assess(question.evaluate(answer))


@pytest.mark.parametrize("number", lecture_numbers())
def test_the_outline_is_that_of_the_imported_exercises(number):
    assert list(outline(number).items()) == [(e.name, e.title) for e in of_lecture(number)]


def test_a_lecture_s_exercises_load_with_numpy_alone():
    script = (
        "import sys, coursekit as ck; ck.progress(); ck.progress(2);"
        "assert 'numpy' not in sys.modules;"
        "from coursekit.exercises.catalogue import every_exercise; list(every_exercise());"
        "ck.exercise('mse_gradient').check(lambda X, y, w: w);"
        "ck.exercise('norm_squares').check({});"
        "heavy = {'sympy', 'scipy', 'pandas', 'sklearn', 'joblib', 'numba', 'matplotlib'};"
        "print(heavy & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
