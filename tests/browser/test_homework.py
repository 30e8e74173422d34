"""Homework in a real JupyterLab, and a sheet on paper."""

import csv

import nbformat
import pytest

from coursekit.commands import main
from coursekit.marking.sheet import Unusable, load
from tools import ROOT
from tools.browser import command, open_notebook, run_all, served
from tools.exam import document, print_exam

SHEET = ROOT / "assessment" / "homework_02.py"


def test_run_all_passes_an_error_and_the_saved_file_is_marked(page, tmp_path):
    out, work = tmp_path / "out", tmp_path / "work"
    main(["homework", str(SHEET), "--out", str(out), "--solved-for", "ann"])
    notebook = nbformat.read(out / "solved-ann.ipynb", 4)
    first = next(cell for cell in notebook.cells if cell.id == "answer-1-0")
    first.source = f"undefined\n{first.source}"
    work.mkdir()
    nbformat.write(notebook, work / "mine.ipynb")
    with served("start", work) as address:
        open_notebook(page, address, "mine.ipynb")
        run_all(page)
        command(page, "docmanager:save")
    main(["mark", str(out), str(work / "mine.ipynb")])
    (row,) = csv.DictReader((out / "marks.csv").read_text("utf-8").splitlines())
    assert row["total"] == "16" and row["flags"].startswith("traceback: start_gradient; to mark")
    page.goto((out / "feedback" / "ann.html").as_uri())
    assert page.locator("math").count() > 20 and "NameError" in page.inner_text("body")


def test_only_the_scheme_has_answers_and_both_print(page, tmp_path):
    sheet = load(SHEET)
    paper, scheme = ("".join(document(sheet, "mock", answers)) for answers in (False, True))
    assert "answer is" not in paper and scheme.count("answer is") == 11
    for pdf in print_exam(page, sheet, "mock", tmp_path):
        assert pdf.read_bytes().startswith(b"%PDF")
    assert page.locator("mjx-container").count() > 50
    resit, _ = print_exam(page, sheet, "resit", tmp_path)
    assert len(list(tmp_path.glob("*.pdf"))) == 4
    shown = page.inner_text("body")
    assert f"Version {resit.stem.split('-')[1]}" in shown and "resit" not in shown
    sheet.instructions = r"$\frac{1}$"
    with pytest.raises(Unusable, match="cannot be typeset"):
        print_exam(page, sheet, "mock", tmp_path)
