"""The released lectures, as they stand in a student's folder. These tests need git's history."""

import subprocess

import nbformat
import pytest

from coursekit.commands.lectures import ANSWER, numbered
from coursekit.commands.merge import merge
from tools import ROOT
from tools.probing import run

RELEASE = "692c73b"
each_lecture = pytest.mark.parametrize("number", range(9))


def released(number):
    command = ["git", "show", f"{RELEASE}:notebooks/{numbered(number).name}"]
    return nbformat.reads(subprocess.check_output(command, cwd=ROOT).decode(), 4)


def outputs(cells):
    return {cell.id: cell.outputs for cell in cells if cell.cell_type == "code"}


def errors(cells):
    every = [output for found in outputs(cells).values() for output in found]
    return [output.evalue for output in every if output.output_type == "error"]


def printed(found):
    return [output.text for output in found if output.get("name") == "stdout"]


@each_lecture
def test_a_released_lecture_runs(number):
    assert errors(run(released(number).cells)) == []


@each_lecture
def test_released_answer_cells_run_in_the_updated_lecture_and_leave_it_unchanged(number):
    old, fresh = released(number), nbformat.read(numbered(number), 4)
    for cell in old.cells:
        cell.source += "\n# Mine." * cell.id.startswith(ANSWER)
    new, report = merge(old, fresh)
    assert [line for line in report if not line.startswith("Carried your answer")] == []
    ran = run(new.cells)
    assert errors(ran) == []
    for name, expected in outputs(fresh.cells).items():
        assert name.startswith(ANSWER) or printed(outputs(ran)[name]) == printed(expected), name
