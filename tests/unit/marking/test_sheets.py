"""What must hold of every sheet in assessment/. For one sheet: `-k homework_03`."""

import csv
import inspect
import re
from pathlib import Path

import nbformat
import pytest
import sympy as sp

from coursekit.commands import main
from coursekit.exercises import Choice, Formula, Function, Value
from coursekit.exercises.evaluation import evaluate
from coursekit.marking import Part, Written
from coursekit.marking.key import read_key
from coursekit.marking.protocol import unpacked
from coursekit.marking.sheet import load
from coursekit.marking.solutions import worked

SHEETS = sorted((Path(__file__).parents[3] / "assessment").glob("[!_]*.py"))
DRAWS = 12
PUBLIC = {"probe", "shape", "options", "example", "gives", "rules", "several"}
PROBE = {"kind", "names", "trials", "points"}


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


def test_a_model_answer_is_written_as_on_paper():
    values = Part("a", 1, "", Value([80 / 41, 0.1 + 0.2, 2**0.5, 123456, 0]))
    assert r"(\frac{80}{41},\; 0.3,\; 1.4142,\; 123456,\; 0)" in worked(values, Path())
    assert r"$2 \lambda$" in worked(Part("b", 1, "", Formula(2 * sp.Symbol("lam"))), Path())


def test_the_text_is_whole(drawn):
    for problem in (problem for variants in drawn for problem in variants):
        for text in [problem.text, *(t for p in problem.parts for t in (p.text, p.solution))]:
            assert text.count("$") % 2 == 0, text
            assert not re.search(r"np\.(float|int)64|[\a\b\f\t\v]|\+ -|- -|\d\.\d{11}", text), text


@pytest.fixture(scope="module")
def folder(path, tmp_path_factory):
    out = tmp_path_factory.mktemp(path.stem)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("coursekit.marking.handout.VARIANTS", 4)
        patch.setattr("secrets.token_hex", lambda _: "test")
        main(["homework", str(path), "--out", str(out), "--solved-for", "ann"])
    return out


def test_the_notebook_holds_no_answer(path, folder, drawn):
    text = (folder / f"{path.stem}.ipynb").read_text("utf-8")
    (data,) = re.findall(r'Homework\(\\"(.*?)\\"\)', text)
    handout = unpacked(data)
    sources = [cell.source.replace(data, "") for cell in nbformat.reads(text, 4).cells]
    assert read_key(folder).secret not in handout["salt"]
    for variants, problems in zip(handout["questions"], drawn):
        for variant, problem in zip(variants, problems):
            assert set(variant) == {"statement", "numbers", "given", "parts"}
            public = " ".join([*sources, variant["statement"], str(variant["parts"])])
            for part in problem.parts:
                fields = variant["parts"][part.name]
                assert set(fields) <= PUBLIC and set(fields["probe"]) <= PROBE
                assert [secret for secret in secrets_of(part) if secret in public] == []


def secrets_of(part):
    question = part.question
    if isinstance(question, Written):
        texts = [question.model, question.scheme]
    else:
        texts = [diagnosis for diagnosis, _ in question.wrong_answers()]
    if isinstance(question, Function):
        texts.append(inspect.getsource(question.reference).splitlines()[-1].strip())
    elif question.kind == "formula":
        texts.append(str(question.expected))
    elif question.kind == "value":
        yield from (str(x) for x in question.expected.ravel().tolist() if len(str(x)) > 10)
    yield from (text for text in [*texts, part.solution] if len(text) > 15)


def test_the_solved_notebook_runs_to_the_full_automatic_marks(folder, drawn, run):
    solved = run(folder / "solved-ann.ipynb")
    parts = sum(len(variants[0].parts) for variants in drawn)
    assert f"{parts} of {parts} answers are ready" in str(solved.cells[-1].outputs)
    nbformat.write(solved, folder / "ann.ipynb")
    main(["mark", str(folder), str(folder / "ann.ipynb")])
    (row,) = csv.DictReader((folder / "marks.csv").read_text("utf-8").splitlines())
    full = sum(part.points for variants in drawn for part in automatic(variants[:1]))
    assert float(row["total"]) == pytest.approx(full)
    assert re.fullmatch(r"(to mark by hand: [^;]*)?", row["flags"])
    # LaTeX that could not be converted would be left in the page as it was written.
    page = re.sub(r"(?s)<pre>.*?</pre>", "", (folder / "feedback/ann.html").read_text("utf-8"))
    assert re.findall(r"\\[a-zA-Z]+|\$", page) == []
