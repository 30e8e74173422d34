"""Updates, over a small lecture whose cells really run."""

import copy
import random
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursekit.commands.lectures import fingerprint
from coursekit.commands.merge import merge
from tools.source import _name_cells

SECTIONS = range(4)


def stub(k):
    return f'def f{k}():\n    return ...\n\n\nck.exercise("e{k}").check(f{k}())'


def section(k):
    return [
        f"## Section {k}",
        f"Prose about topic{k}, which runs to a good many words{k} on its subject{k}.",
        f"a{k} = base + {k}\nshown{k} = a{k} * 2",
        f"### Exercise {k}: Return it",
        f"Return the variable number{k} of this section.",
        stub(k),
    ]


def issue(sections):
    texts = ["# Lecture", "base = 100", *(text for part in sections for text in part)]
    cells = [
        (new_code_cell if "=" in text or "check(" in text else new_markdown_cell)(text)
        for text in texts
    ]
    _name_cells(cells)
    notebook = new_notebook(cells=cells)
    notebook.metadata.coursekit = {"lecture": "tiny", "cells": fingerprint(notebook)}
    return notebook


def run(notebook):
    """Return the exercises whose last verdict is right, and the cells that raised."""
    verdicts, raised = {}, []

    def exercise(name):
        right = 100 + int(name[1:])
        return SimpleNamespace(check=lambda v: verdicts.update({name: v == right}), hint=str)

    variables = {"ck": SimpleNamespace(exercise=exercise)}
    for cell in notebook.cells:
        try:
            exec(cell.source if cell.cell_type == "code" else "", variables)
        except NameError:
            raised.append(cell.source)
    return {name for name, right in verdicts.items() if right}, raised


def at(cells, opening):
    return next(k for k, cell in enumerate(cells) if cell.source.startswith(opening))


def solved(k, value=None):
    return stub(k).replace("...", value or f"a{k}")


def in_place(cells, k):
    cells[at(cells, f"def f{k}")].source = solved(k)


def retyped(cells, k):
    cells[at(cells, f"def f{k}")] = new_code_cell(solved(k))


def retyped_at_the_end(cells, k):
    cells.append(new_code_cell(solved(k)))


def retyped_above_the_question(cells, k):
    del cells[at(cells, f"def f{k}")]
    cells.insert(at(cells, f"### Exercise {k}"), new_code_cell(solved(k)))


def with_a_helper(cells, k):
    cells[at(cells, f"def f{k}")].source = solved(k, f"mine{k}")
    cells.insert(at(cells, f"a{k} =") + 1, new_code_cell(f"mine{k} = shown{k} // 2"))


def merged_with_a_helper(cells, k):
    cells[at(cells, f"def f{k}")] = new_code_cell(f"mine{k} = a{k}\n\n{solved(k, f'mine{k}')}")


def merged_with_the_lecture(cells, k):
    del cells[at(cells, f"def f{k}")]
    cells[at(cells, f"a{k} =")].source += f"\n\n{solved(k)}"


def split(cells, k):
    place = at(cells, f"def f{k}")
    cells[place].source, check = solved(k).split("\n\n\n")
    cells.insert(place + 1, new_code_cell(check))


def from_an_earlier_answer(cells, k):
    cells.insert(at(cells, "a0 =") + 1, new_code_cell(f"early{k} = a0 + {k}"))
    cells[at(cells, f"def f{k}")].source = solved(k, f"early{k}")


ANSWERS = [
    in_place,
    retyped,
    retyped_at_the_end,
    retyped_above_the_question,
    with_a_helper,
    merged_with_a_helper,
    merged_with_the_lecture,
    split,
    from_an_earlier_answer,
]


def meddle(notebook, rng):
    cells = notebook.cells
    for n in range(rng.randrange(4)):
        place, prose = rng.randrange(1, len(cells)), at(cells, "Prose")
        match rng.randrange(6):
            case 0:
                cells.insert(place, new_markdown_cell(f"My note {n}"))
            case 1:
                cells.insert(place, copy.deepcopy(cells[prose]))
            case 2:
                cells[prose].source += f" Scribble{n}."
            case 3:
                del cells[prose]
            case 4:
                cells.insert(place, cells.pop(prose))
            case 5:
                cells.insert(place, new_code_cell('ck.exercise("e1").hint()'))
    if rng.random() < 0.4:
        for n, cell in enumerate(cells):
            cell.id = f"cell-{n}"
    if rng.random() < 0.3:
        notebook.metadata = {}


def corrected(rng):
    sections = [section(k) for k in SECTIONS]
    for k, part in enumerate(sections):
        for _ in range(rng.randrange(3)):
            match rng.randrange(7):
                case 0:
                    part[2] += "  # a comment"
                case 1:
                    part[2] = f"offset = {k}\na{k} = offset + base\nshown{k} = 2 * a{k}"
                case 2:
                    part[2:3] = part[2].split("\n", 1)
                case 3:
                    part[1] = f"All new{k}."
                case 4:
                    part[0] += " renamed"
                case 5:
                    part[-1] = part[-1].replace("...", "...  # fill this in")
                case 6:
                    part.append(f"A closing remark{k}.")
        if rng.random() < 0.2:
            part[:] = [text.replace(f"a{k}", f"renamed{k}") for text in part]
    if rng.random() < 0.3:
        rng.shuffle(sections)
    return issue(sections)


@pytest.mark.parametrize("seeds", [range(k, k + 100) for k in (0, 100, 200)], ids=str)
def test_right_answers_stay_right_and_each_cell_is_carried_or_listed(seeds):
    for seed in seeds:
        rng, old = random.Random(seed), issue(map(section, SECTIONS))
        ours = {cell.source for cell in old.cells}
        for k in SECTIONS:
            rng.choice(ANSWERS)(old.cells, k)
        meddle(old, rng)
        assert run(old) == ({f"e{k}" for k in SECTIONS}, [])
        fresh = corrected(rng)
        new, report = merge(old, fresh)
        assert run(new) == run(old), seed
        nbformat.validate(new)
        kept = [cell.source for cell in new.cells]
        for text in {cell.source for cell in old.cells} - ours:
            assert text in kept or repr(text.splitlines()[0][:50]) in "\n".join(report), seed
        assert {c.source for c in fresh.cells if "check(" not in c.source} <= set(kept), seed
        assert [cell.source for cell in merge(new, fresh)[0].cells] == kept, seed


@pytest.fixture
def old():
    return issue(map(section, SECTIONS))


def texts(notebook):
    return [cell.source for cell in notebook.cells]


def correcting(before, after):
    return issue([text.replace(before, after) for text in section(k)] for k in SECTIONS)


def test_a_cell_stays_after_the_cell_that_was_corrected(old):
    old.cells.insert(at(old.cells, "a1 =") + 1, new_code_cell("print(a1)"))
    new, report = merge(old, correcting("* 2", "* 3"))
    assert new.cells[at(new.cells, "a1 =") + 1].source == "print(a1)"
    assert report == ["Carried your added cell 'print(a1)'"]


def test_a_changed_question_is_noted_and_a_renumbered_one_is_not(old):
    in_place(old.cells, 1)
    assert merge(old, correcting("Exercise 1", "Exercise 7"))[1] == ["Carried your answer to e1"]
    (line,) = merge(old, correcting("number1", "number one"))[1]
    assert "the exercise has changed" in line


@pytest.mark.parametrize("kind", [new_markdown_cell, nbformat.v4.new_raw_cell])
def test_an_answer_turned_into_text_is_code_again(old, kind):
    old.cells[at(old.cells, "def f1")] = kind(solved(1), id="answer-e1")
    new, _ = merge(old, correcting("", ""))
    assert run(new) == ({"e1"}, [])
    assert new.cells[at(new.cells, "def f1")].metadata.tags == ["raises-exception"]


def test_a_stub_that_was_written_over_is_restored(old):
    hint = old.cells[at(old.cells, "def f1")].source = 'ck.exercise("e1").hint()'
    new, report = merge(old, correcting("", ""))
    assert texts(new)[at(new.cells, "def f1") :][:2] == [stub(1), hint]
    assert "Restored the lecture's cell 'def f1():'" in report


def test_a_pasted_copy_of_a_lecture_cell_is_carried(old):
    old.cells.append(new_code_cell(old.cells[at(old.cells, "a1 =")].source))
    new, report = merge(old, correcting("", ""))
    assert texts(new) == texts(old)
    assert report == ["Carried your added cell 'a1 = base + 1'"]


def test_an_answer_keeps_the_variables_that_a_correction_has_renamed(old):
    old.cells[at(old.cells, "def f1")].source = solved(1, "shown1 // 2")
    fresh = correcting("a1 = base + 1\nshown1 = a1", "b1 = base + 1\ntwice = b1")
    new, report = merge(old, fresh)
    assert run(new) == ({"e1"}, [])
    assert report[1].startswith("Added a cell that sets a1, shown1, which you use")
    assert texts(merge(new, fresh)[0]) == texts(new)


def test_a_variable_of_the_students_that_the_lecture_now_sets_too_is_listed(old):
    with_a_helper(old.cells, 1)
    old.cells.insert(2, old.cells.pop(at(old.cells, "mine1 =")))
    old.cells[2].source = "mine1 = 101"
    _, report = merge(old, correcting("shown1", "mine1"))
    assert "Check your cell 'def f1():': another cell now sets its mine1" in report


def test_a_tag_on_a_lecture_cell_is_carried(old):
    old.cells[3].metadata.tags = ["revise"]
    assert merge(old, correcting("topic0", "theme0"))[0].cells[3].metadata.tags == ["revise"]
