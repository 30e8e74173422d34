"""What must hold of every sheet in assessment/. For one sheet: `-k homework_03`."""

import re
from pathlib import Path

import pytest

from coursekit.exercises import Choice, Function
from coursekit.exercises.evaluation import evaluate
from coursekit.marking import Written
from coursekit.marking.sheet import load

SHEETS = sorted((Path(__file__).parents[3] / "assessment").glob("[!_]*.py"))
DRAWS = 12


@pytest.fixture(scope="module", params=SHEETS, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture(scope="module")
def drawn(path):
    sheet = load(path)
    numbers = range(1, len(sheet.questions) + 1)
    return [[sheet.draw("test", n, k) for k in range(DRAWS)] for n in numbers]


def automatic(variants):
    parts = (part for problem in variants for part in problem.parts)
    return [part for part in parts if not isinstance(part.question, Written)]


def verdict(question, answer):
    return question.assess(evaluate(question.probe(), answer))


def test_homework_has_five_questions_of_all_kinds_and_twenty_points(path, drawn):
    parts = [part for variants in drawn for part in variants[0].parts]
    assert all(part.points > 0 for part in parts)
    assert len({part.name for part in parts}) == len(parts)
    if path.stem.startswith("homework"):
        assert len(drawn) == 5
        assert sum(part.points for part in parts) == 20
        assert {"value", "formula", "function"} <= {part.question.kind for part in parts}
        assert any(variants[0].given for variants in drawn)


def test_variants_share_their_parts_and_differ_in_their_answers(drawn):
    for variants in drawn:
        outlines = {(v.title, *((p.name, p.points) for p in v.parts)) for v in variants}
        assert len(outlines) == 1
        answers = {
            str([getattr(part.question, "expected", None) for part in automatic([problem])])
            for problem in variants
        }
        assert len(answers) >= DRAWS / 2 or not automatic(variants), variants[0].title


def test_references_earn_the_points_and_listed_mistakes_do_not(drawn):
    for part in (part for variants in drawn for part in automatic(variants)):
        question = part.question
        assert verdict(question, question.right_answer()).status == "correct", part
        for diagnosis, answer in question.wrong_answers():
            assert verdict(question, answer).status == "wrong", (part.name, diagnosis)
        if not isinstance(question, Choice | Function):
            assert verdict(question, 0 * question.expected).status == "wrong", part


def test_the_text_is_whole(drawn):
    for problem in (problem for variants in drawn for problem in variants):
        for text in [problem.text, *(t for p in problem.parts for t in (p.text, p.solution))]:
            assert text.count("$") % 2 == 0, text
            assert not re.search(r"np\.(float|int)64|[\a\b\f\t\v]|\+ -|- -|\d\.\d{11}", text), text
