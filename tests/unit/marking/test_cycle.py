"""From a sheet to marks, through the commands and a real kernel."""

import copy
import csv
import io
import json
import re
import shutil
import zipfile
from types import SimpleNamespace

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.commands import main
from coursekit.marking import submissions
from coursekit.marking.judging import Marker
from coursekit.marking.key import read_key
from coursekit.marking.protocol import MARKER, unpacked, variant_for
from coursekit.marking.tables import read_roster
from tools import ROOT

SHEET = """
import numpy as np
import sympy as sp
from coursekit.exercises import Choice, Formula, Function, Steps, Value
from coursekit.marking import Part, Problem, Written

def by_hand(rng):
    a = int(rng.integers(3, 1000))
    return Problem(
        "Sums", f"Let a = {a}.",
        Part("double", 2, "Find $2a$.", Value(2 * a, {f"That is {a} itself.": a})),
        Part("pair", 1, "Find $(a, -a)$.", Value([a, -a])),
    )

def symbols(rng):
    a, x = int(rng.integers(3, 1000)), sp.Symbol("x")
    both = Steps(slope=Formula(2 * a * x), bend=Choice("up", {"up": "Yes.", "down": "No."}))
    return Problem("Slopes", f"Let f = {a} x².", Part("both", 3, "Differentiate.", both))

def code(rng):
    a = int(rng.integers(3, 1000))
    inputs = lambda rng: [(rng.normal(size=n).round(3),) for n in (2, 4)]
    return Problem(
        "Code", "The data are `y`.",
        Part("scaled", 3, f"Return {a} times the sum.", Function(lambda v: a * np.sum(v), inputs)),
        Part("why", 1, "Why?", Written("Because it is linear.", "1 for linearity.")),
        given={"y": rng.normal(size=3).round(2)},
    )

TITLE = "A test"
QUESTIONS = [by_hand, symbols, code]
"""
DOUBLE, PAIR, SLOPE, BEND = "answer-1-0", "answer-1-1", "answer-2-0", "answer-2-1"
SCALED, WHY = "answer-3-0", "answer-3-1"
FULL = {"q1": "3", "q2": "3", "q3": "3", "q3_why": "", "total": "9", "out_of": "10"}
ROUTINE = "to mark by hand: q3_why"


def cell(notebook, name):
    return next(cell for cell in notebook.cells if cell.id == name)


def edited(notebook, name, old, new):
    notebook = copy.deepcopy(notebook)
    cell(notebook, name).source, count = re.subn(old, new, cell(notebook, name).source, count=1)
    assert count
    return notebook


def said(notebook, name):
    return " ".join(output.data["text/markdown"] for output in cell(notebook, name).outputs)


def marks(row):
    return {name: row[name] for name in FULL}


@pytest.fixture(scope="module")
def issued(tmp_path_factory, run):
    home = tmp_path_factory.mktemp("issued")
    (home / "quiz.py").write_text(SHEET, "utf-8")
    books = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("secrets.token_hex", lambda _: "test")
        for name in ("ann", "bob"):
            main(
                [
                    "homework",
                    str(home / "quiz.py"),
                    "--out",
                    str(home / "out"),
                    "--solved-for",
                    name,
                ]
            )
            books[name] = run(home / "out" / f"solved-{name}.ipynb")
    return SimpleNamespace(home=home, blank=nbformat.read(home / "out/quiz.ipynb", 4), **books)


class Course:
    """An instructor's own copy of the homework's folder."""

    def __init__(self, issued, home):
        shutil.copytree(issued.home, home, dirs_exist_ok=True)
        self.sheet, self.out, self.inbox = home / "quiz.py", home / "out", home / "inbox"
        key = json.loads((self.out / "private/key.json").read_bytes())
        (self.out / "private/key.json").write_text(json.dumps(key | {"path": str(self.sheet)}))

    def hand_out(self):
        main(["homework", str(self.sheet), "--out", str(self.out)])

    def revise(self, old, new):
        assert old in SHEET
        self.sheet.write_text(SHEET.replace(old, new), "utf-8")

    def mark(self, files=None, *options, source=None):
        for name, content in (files or {}).items():
            (self.inbox / name).parent.mkdir(parents=True, exist_ok=True)
            (self.inbox / name).write_bytes(as_bytes(content))
        main(["mark", str(self.out), str(source or self.inbox), *map(str, options)])
        return {row["file"]: row for row in self.rows()}

    def one(self, notebook):
        return self.mark({"work.ipynb": notebook})["work.ipynb"]

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.text("marks.csv"))))

    def text(self, name):
        return (self.out / name).read_text("utf-8-sig")

    def enter(self, delimiter=",", **cells):
        """Change the first row, and save as a spreadsheet would."""
        rows = self.rows()
        rows[0] |= cells
        with (self.out / "marks.csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)


@pytest.fixture
def course(issued, tmp_path):
    return Course(issued, tmp_path)


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, as_bytes(file))
    return content.getvalue()


def forged(notebook, name, change):
    notebook = copy.deepcopy(notebook)
    data = cell(notebook, name).outputs[0].data
    words, _, line = data["text/plain"].rpartition(MARKER)
    record = json.loads(line)
    change(record)
    data["text/plain"] = words + MARKER + json.dumps(record)
    return notebook


# Handing out


def test_running_again_keeps_the_key_and_another_folder_gets_other_numbers(course, tmp_path):
    before = course.text("quiz.ipynb"), read_key(course.out).secret
    course.hand_out()
    assert (course.text("quiz.ipynb"), read_key(course.out).secret) == before
    main(["homework", str(course.sheet), "--out", str(tmp_path / "other")])
    ours, theirs = (
        unpacked(*read_key(f).editions.values()) for f in (course.out, tmp_path / "other")
    )
    assert ours["questions"][0] != theirs["questions"][0]
    assert len({variant_for(ours, f"s{k}", 1) for k in range(120)}) > 30
    assert variant_for(ours, " S7 ", 2) == variant_for(ours, "s7", 2)


def test_a_folder_is_not_given_to_a_second_sheet_nor_a_damaged_key_replaced(course):
    other = course.sheet.with_name("other.py")
    other.write_text(SHEET.replace("A test", "Another"), "utf-8")
    with pytest.raises(SystemExit, match="a folder of its own"):
        main(["homework", str(other), "--out", str(course.out)])
    (course.out / "private/key.json").write_text("{")
    with pytest.raises(SystemExit, match="damaged"):
        course.hand_out()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Value([a, -a])", "Value([a, -b])", "question 1, line 12: NameError"),
        ('"pair"', '"double"', "a Python name of its own"),
        ('"pair", 1', '"pair", a', "the same title, parts, points"),
        ("rng.normal(size=3)", "np.random.default_rng().normal(size=3)", "from `rng`"),
        ("TITLE", "NAME", "must set TITLE"),
        ('Choice("up"', 'Choice("Up!"', "would not earn its points"),
    ],
)
def test_a_faulty_sheet_is_explained(course, old, new, message):
    course.revise(old, new)
    with pytest.raises(SystemExit, match=message):
        course.hand_out()


def test_the_sheet_in_the_manual_is_short_and_works(tmp_path, run):
    (source,) = re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs/marking.md").read_text("utf-8")
    )
    assert len(source.splitlines()) <= 25
    (tmp_path / "week1.py").write_text(source, "utf-8")
    main(["homework", str(tmp_path / "week1.py"), "--out", str(tmp_path), "--solved-for", "x"])
    nbformat.write(run(tmp_path / "solved-x.ipynb"), tmp_path / "solved-x.ipynb")
    main(["mark", str(tmp_path), str(tmp_path / "solved-x.ipynb")])
    assert "x,solved-x.ipynb,2,,3,5,6," in (tmp_path / "marks.csv").read_text("utf-8")


# The student


def test_an_untouched_notebook_asks_for_the_id_and_then_for_the_answers(issued, run, course):
    blank = run(issued.blank)
    assert all("Type your id" in said(blank, name) for name in ("question-3", DOUBLE, "finish"))
    assert course.one(blank)["flags"] == "missing id"
    named = run(edited(issued.blank, "student", '""', "1234"))
    assert "0 of 6 answers" in said(named, "finish") and "Not attempted" in said(named, SCALED)
    row = course.one(named)
    assert (row["student"], row["total"], row["flags"]) == ("1234", "0", "nothing attempted")


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        (DOUBLE, "double = 'two'", "numbers only"),
        (DOUBLE, "double = [1, 2]", "should be one number"),
        (PAIR, "pair = [1, 2, 3]", "should have shape (2,)"),
        (SLOPE, "slope = '2*x'", "without quotes"),
        (SLOPE, "slope = sp.Symbol('t')", "not `t`"),
        (BEND, "bend = 'sideways'", "one of"),
        (SCALED, "def scaled(v): v.sum()", "forget `return`"),
        (SCALED, "def scaled(): return 1", "should take `(v)`"),
        (SCALED, "def scaled(v): return 7.0", "fails the worked example"),
        (SCALED, "def scaled(v):\n    while len(v):\n        v = v", "never ends"),
    ],
)
def test_a_wrong_form_is_told_at_once_and_again_at_the_end(issued, run, name, answer, words):
    notebook = run(edited(issued.ann, name, r"(?=homework\.answer)", answer + "\n"))
    assert words in said(notebook, name)
    assert "5 of 6 answers" in said(notebook, "finish") and "Restart" in said(notebook, "finish")


def test_a_wrong_answer_in_the_right_form_is_not_given_away(issued, run):
    wrong = run(edited(issued.ann, DOUBLE, r"= .*", "= 1"))
    assert said(wrong, DOUBLE).split("<pre>")[0] == said(issued.ann, DOUBLE).split("<pre>")[0]
    assert "agrees with the worked example" in said(wrong, SCALED)


def test_the_last_cell_notices_an_answer_that_has_since_failed(issued, run):
    broken = edited(run(issued.ann), DOUBLE, "= ", "= 1 / 0 + ")
    broken = run(broken, [DOUBLE, "finish"], restart=False)
    assert "ended in an error: `double`" in said(broken, "finish")


def test_a_second_sitting_in_another_order_marks_the_same(issued, run, course):
    first = run(edited(issued.ann, PAIR, "= .*", "= ..."))
    cell(first, PAIR).source = cell(issued.ann, PAIR).source
    second = run(first, ["set-up", "student", "question-3", SCALED, "question-1", PAIR])
    assert (marks(row := course.one(second)), row["flags"]) == (FULL, ROUTINE)


def test_after_a_change_of_id_nothing_is_recorded_against_the_old_question(issued, run):
    changed = run(edited(run(issued.ann), "student", "ann", "bob"), ["student", DOUBLE], False)
    assert "new numbers" in said(changed, "student") and "Not recorded" in said(changed, DOUBLE)


def test_a_friends_answers_earn_only_what_is_right_for_ones_own_numbers(issued, run, course):
    assert course.one(run(edited(issued.ann, "student", "ann", "bob")))["total"] == "1.5"


# Marking


def test_points_feedback_and_the_class_page(issued, run, course, capsys):
    files = {"ann.ipynb": issued.ann}
    for name in ("ann", "bob"):
        halved = edited(getattr(issued, name), DOUBLE, "= ", "= 0.5 * ")
        files[f"{name}-halved.ipynb"] = run(edited(halved, SLOPE, "= sp.sym(?=pify)", "= -sp.sym"))
    rows = course.mark(files)
    assert list(rows["ann.ipynb"]) == ["student", "file", *FULL, "flags"]
    assert marks(rows["ann.ipynb"]) == FULL
    assert marks(rows["bob-halved.ipynb"]) == FULL | {"q1": "1", "q2": "1.5", "total": "5.5"}
    assert ["repeated id" in row["flags"] for row in rows.values()] == [True, True, False]
    assert len(list((course.out / "feedback").iterdir())) == 3
    page = course.text("feedback/bob.html")
    for words in ("double = 0.5 *", "0 of 2 points", " itself.", "wrong sign", "it is linear"):
        assert words in page
    overview = course.text("class.html")
    assert re.search(r"33%.*\(1/3\).*2 ×</strong> That is \d+ itself", overview)
    assert "Mean 6.7 and median 5.5" in overview
    assert "3/3" in capsys.readouterr().err  # The progress bar.


def as_another_editor_saves_it(notebook):
    """Without ids, tags or counts, in another order, with Windows lines and an added cell."""
    plain = json.loads(nbformat.writes(notebook))
    for entry in plain["cells"]:
        del entry["id"]
        entry["metadata"] = {"id": "x", "colab": {}}
        entry["source"] = [line.replace("\n", " \r\n") for line in entry["source"]]
        for output in entry.get("outputs", []):
            output["data"] = {"text/plain": output["data"]["text/plain"]}
    extra = {"cell_type": "code", "source": "print(1)", "outputs": [{"output_type": "stream"}]}
    plain |= {"cells": [extra, *plain["cells"][::-1]], "metadata": {}, "nbformat_minor": 0}
    return json.dumps(plain).encode("utf-8-sig")


def test_renamed_rearranged_and_resaved_files_mark_as_a_clean_one(issued, course):
    commented = edited(issued.ann, DOUBLE, "\n", "  # checked\n\n")
    padded = edited(issued.ann, "student", "ann", " ANN ")
    forms = [as_another_editor_saves_it(issued.ann), commented, padded]
    forms.append(zipped({"hw/a.ipynb": issued.ann, "__MACOSX/hw/._a.ipynb": b"", "hw/a.csv": b""}))
    for form in forms:
        (row,) = course.mark({"Kopie von Übung (1).txt": form}).values()
        assert (marks(row), row["flags"]) == (FULL, ROUTINE)


@pytest.mark.parametrize(
    "pattern",
    ["{0} Lee_{1}_assignsubmission_file/{2}", "{0} Lee_{1}_assignsubmission_file_{2}"]
    + ["lee{0}_LATE_{1}_9{1}{3}_{2}", "download/{0}/{2}"],
)
def test_folders_and_zip_files_as_platforms_lay_them_out(issued, course, pattern):
    files = {
        pattern.format("ann", 11, "quiz.ipynb", 1): issued.ann,
        pattern.format("ann", 11, "working.pdf", 2): b"%PDF",
        pattern.format("bob", 12, "quiz-1.ipynb", 3): issued.bob,
        pattern.format("cy", 13, "quiz.pdf", 4): b"%PDF",
        ".ipynb_checkpoints/quiz-checkpoint.ipynb": issued.ann,
        ".DS_Store": b"",
    }
    rows = course.mark(files)
    assert [row["total"] for row in rows.values()] == ["9", "9", ""]
    assert "unreadable file" in list(rows.values())[2]["flags"]
    written = {path: path.read_bytes() for path in course.out.rglob("*.html")}
    (course.inbox / "all.zip").write_bytes(zipped(dict(reversed(files.items()))))
    assert course.mark(source=course.inbox / "all.zip") == rows
    assert written == {path: path.read_bytes() for path in course.out.rglob("*.html")}


def test_each_fault_is_flagged_by_name_and_the_rest_are_marked(issued, run, course, tmp_path):
    cleared, without = copy.deepcopy(issued.ann), copy.deepcopy(issued.ann)
    for entry in cleared.cells:
        entry.get("outputs", []).clear()
    without.cells.remove(cell(without, PAIR))
    main(["homework", str(course.sheet), "--out", str(tmp_path / "other"), "--solved-for", "ann"])
    helped = edited(issued.ann, DOUBLE, "= (.*)", r"= \1 * helper()")
    helped.cells.insert(3, nbformat.v4.new_code_cell("def helper():\n    return 1", id="helper"))
    twice = copy.deepcopy(issued.ann)
    twice.cells.insert(0, cell(run(edited(issued.ann, DOUBLE, "= ", "= 3 * ")), DOUBLE))
    cases = [
        ("two different answers: double", "7", twice),
        ("cleared outputs", "", cleared),
        ("traceback: double", "7", run(edited(issued.ann, DOUBLE, "= ", "= = "))),
        ("no answer cell: pair", "8", without),
        ("answer edited after it last ran: pair", "9", edited(issued.ann, PAIR, "= ", "= 2 * ")),
        ("answer edited after it last ran: double", "9", edited(run(helped), "helper", "1", "2")),
        ("id edited after it last ran", "", edited(issued.ann, "student", "ann", "cy")),
        ("missing id", "", issued.blank),
        ("another sheet or key", "", run(tmp_path / "other/solved-ann.ipynb")),
        ("another sheet or key", "", (ROOT / "notebooks/00_start_here.ipynb").read_bytes()),
        (
            "damaged record: pair",
            "6",
            forged(issued.ann, PAIR, lambda r: r["result"].pop("numbers")),
        ),
        ("unreadable file", "", as_bytes(issued.ann)[:-99]),
        ("unreadable file", "", b""),
        ("unreadable file", "", b"[" * 200_000),
        ("unreadable file", "", {"cells": [{"cell_type": "code", "outputs": [7]}]}),
        ("larger than 20 MB", "", b" " * 20_000_001),
        ("unreadable file", "", zipped({"a.ipynb": b" " * 20_000_001})),
    ]
    rows = course.mark({f"{k}.ipynb": case[2] for k, case in enumerate(cases)} | {"b": issued.bob})
    for k, (flag, total, _) in enumerate(cases):
        assert flag in rows[f"{k}.ipynb"]["flags"]
        assert rows[f"{k}.ipynb"]["total"] == total, flag
    assert (marks(rows["b"]), rows["b"]["flags"]) == (FULL, ROUTINE)


@pytest.mark.parametrize(
    "text",
    [
        'Student,ID,SIS Login ID\n    Points Possible,,\n"Fox, Cy",1,Cy\n'
        '"Lee, Ann",2, ANN\n"Student, Test",3,f00',
        "\ufeffClass list;;\r\n\r\nFirst name;ID number;Mark\r\nCy;Cy;1,5\r\nAnn;ann;2\r\n;;\r\n",
        "sep=\t\nName\tUsername\nAnn\tann\nCy\tCy",
        "Cy\nann\n",
    ],
)
def test_a_roster_shows_who_is_unknown_and_who_is_missing(issued, course, tmp_path, text, capsys):
    (tmp_path / "roster.csv").write_bytes(text.encode())
    rows = course.mark({"a": issued.ann, "b": issued.bob}, "--roster", tmp_path / "roster.csv")
    assert ["unknown id" in row["flags"] for row in rows.values()] == [False, True]
    assert re.search(r"Not handed in.*: Cy\n", capsys.readouterr().out)
    assert "<h2>Not handed in</h2>\n<p>Cy</p>" in course.text("class.html")


def test_a_rosters_numbers_may_have_been_through_a_spreadsheet(tmp_path):
    text = "Name;Matrikelnummer\n-;-\nA;1.234\nB;2345,0\nC;0077\nTotal;3656"
    (tmp_path / "roster.csv").write_text(text)
    heading, ids = read_roster(tmp_path / "roster.csv", {"2345"})
    assert (heading, list(ids)) == ("Matrikelnummer", ["1234", "2345", "77"])


# What a person enters


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_entries_outlast_marking_again_and_a_corrected_reference(issued, course, delimiter):
    course.mark({"a.ipynb": issued.ann, "b.ipynb": issued.bob})
    course.enter(delimiter, q1="2,5", q3_why="0.5", remark="good; see me")
    course.revise("Value([a, -a])", "Value([-a, a])")
    for _ in range(2):
        ann, bob = course.mark().values()
        assert marks(ann) == FULL | {"q1": "2.5", "q3_why": "0.5"}
        assert (ann["remark"], ann["flags"]) == (
            "good; see me",
            "changed by hand: q1 (automatic: 2)",
        )
        assert marks(bob) == FULL | {"q1": "2", "total": "8"}
    assert "0.5 of 1 point" in course.text("feedback/ann.html")
    course.enter(q1="")
    assert course.mark()["a.ipynb"]["q1"] == "2"


def test_an_entry_stays_a_persons_after_the_marker_has_once_agreed(issued, course):
    course.one(issued.ann)
    course.enter(q1="2")
    course.revise("Value([a, -a])", "Value([-a, a])")
    course.mark()
    course.revise("TITLE", "TITLE")
    assert course.mark()["work.ipynb"]["q1"] == "2"


def test_a_total_and_an_id_can_be_entered(issued, course):
    course.one(issued.blank)
    course.enter(student="cy", total="4")
    for _ in range(2):
        row = course.mark()["work.ipynb"]
        assert (row["student"], row["total"]) == ("cy", "4") and "missing id" not in row["flags"]


def test_entries_follow_a_student_who_hands_in_again_or_is_not_in_this_batch(issued, run, course):
    course.one(issued.ann)
    course.enter(q3_why="1")
    (course.inbox / "work.ipynb").unlink()
    kept = course.mark({"b.ipynb": issued.bob})["work.ipynb"]
    assert (kept["q3_why"], kept["flags"]) == ("1", "not among these submissions")
    for _ in range(2):
        rows = course.mark({"new.ipynb": run(edited(issued.ann, WHY, "linear", "so"))})
        assert list(rows) == ["b.ipynb", "new.ipynb"] and rows["new.ipynb"]["total"] == "10"
        assert "handed in again" in rows["new.ipynb"]["flags"]


def test_a_second_student_with_the_same_file_name_inherits_nothing(issued, course):
    course.one(issued.ann)
    course.enter(q3_why="1")
    for _ in range(2):
        assert marks(course.one(issued.bob)) == FULL
        assert [(r["student"], r["q3_why"]) for r in course.rows()] == [("bob", ""), ("ann", "1")]
    assert course.one(issued.ann)["total"] == "10"


def test_a_mark_that_is_no_number_stops_the_marking_and_loses_nothing(issued, course):
    course.one(issued.ann)
    course.enter(q2="01-May")
    with pytest.raises(SystemExit, match="'01-May' under q2 for ann"):
        course.mark()
    assert course.rows()[0]["q2"] == "01-May"


def test_new_words_mark_the_old_notebooks_but_new_numbers_are_flagged(issued, course):
    course.revise("Find $2a$.", "As in lecture 4, work out $2a$.")
    course.hand_out()
    assert marks(course.one(issued.ann)) == FULL
    course.revise("a, x = int(", "a, x = 1 + int(")
    row = course.one(issued.ann)
    assert row["q2"] == "" and "changed since it was handed out: q2" in row["flags"]


def test_another_computer_needs_no_sheet_and_judges_the_inputs_handed_out(issued, course):
    course.revise(".round(3),)", ".round(3) + 0.1,)")
    assert marks(course.one(issued.ann)) == FULL
    course.sheet.unlink()
    assert marks(course.one(issued.ann)) == FULL


# Nothing in a submission is trusted


def test_a_submissions_text_stays_text(issued, run, course):
    text = "=1+1;@x <img src=x onerror=y>"
    notebook = edited(issued.ann, "student", "ann", text)
    notebook = edited(notebook, WHY, "linear", text)
    notebook = edited(notebook, BEND, "up", text)
    notebook = edited(notebook, SCALED, "scaled = .*", f"scaled = lambda v: int({text!r})")
    (row,) = course.mark({"-<img>.ipynb": run(notebook)}).values()
    assert row["student"].startswith("'=1+1;'@x") and row["file"] == "'-<img>.ipynb"
    for page in course.out.rglob("*.html"):
        assert "<img" not in page.read_text("utf-8") and "&lt;img" in page.read_text("utf-8")
    course.enter(q3_why="1")
    (row,) = course.mark().values()
    assert row["q3_why"] == "1" and row["student"].startswith("'=1+1;'@x")


def test_a_zip_file_or_an_id_writes_nothing_outside_its_place(issued, run, course, tmp_path):
    notebook = run(edited(issued.ann, "student", "ann", "../../escaped"))
    names = ["../escaped.ipynb", f"{tmp_path}/escaped.ipynb", "..\\escaped.ipynb"]
    (tmp_path / "all.zip").write_bytes(zipped(dict.fromkeys(names, notebook)))
    assert len(course.mark(source=tmp_path / "all.zip")) == 3
    assert {path.parent for path in tmp_path.rglob("*escaped*")} == {course.out / "feedback"}


def test_a_zip_file_past_the_limit_is_refused_unread(course, tmp_path, monkeypatch):
    (tmp_path / "all.zip").write_bytes(zipped({"a.ipynb": b" " * 2_000_001}))
    monkeypatch.setattr(submissions, "LARGEST_ZIP", 2_000_000)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(SystemExit, match="more than 2 MB"):
        course.mark(source=tmp_path / "all.zip")
    assert not (course.out / "marks.csv").exists()


def test_no_code_of_a_submission_is_run(issued, course, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    notebook = edited(issued.ann, SLOPE, "^", code.replace("\\", "/") + "\n")
    course.one(forged(notebook, SLOPE, lambda record: record["result"].update(symbols=[code])))
    assert not (tmp_path / "ran").exists()


def test_an_empty_array_with_endless_rows_is_a_damaged_record(issued, course):
    empty = {"shape": [10**12, 0], "values": []}
    notebook = forged(issued.ann, SLOPE, lambda record: record["result"].update(numbers=empty))
    assert "damaged record: slope" in course.one(notebook)["flags"]


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["shape", "values", "numbers", "error"]), inner)
    ),
)


def test_no_damage_to_a_record_stops_the_marker(issued):
    key = read_key(issued.home / "out")
    marker = Marker(key.sheet(), key)

    @given(st.sampled_from([DOUBLE, SLOPE, BEND, SCALED, WHY]), st.integers(0, 99), JSON)
    def check(name, k, value):
        def damage(record):
            places = [(holder, field) for holder in (record, record["result"]) for field in holder]
            holder, field = places[k % len(places)]
            holder[field] = value

        content = as_bytes(forged(issued.ann, name, damage))
        script = marker.mark("x", lambda: io.BytesIO(content))
        assert script.flags or None not in [script.marks[f"q{n}"] for n in (1, 2, 3)]

    check()
