"""What must hold of every exercise. A new one is covered without being listed here."""

import builtins
import re
import symtable

import nbformat
import pytest

from coursekit.commands.lectures import numbered, shipped
from coursekit.exercises.catalogue import every_exercise, lecture_numbers, of_lecture

EXERCISES = list(every_exercise())
each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: e.name)


def test_names_are_unique():
    names = [exercise.name for exercise in EXERCISES]
    assert len(names) == len(set(names))


@each_exercise
def test_the_reference_passes(exercise):
    result = exercise.question.judge(exercise.question.right_answer())
    assert result.status == "correct", result.message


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
