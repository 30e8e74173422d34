"""Progress across restarts, and the checker's dealings with a notebook's cells."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import coursekit as ck
from coursekit.exercises import store

PARTS = dict(limit=0.25, fastest=1 / 6, rho=1 / 3)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / ".coursekit").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(store, "shell", lambda: None)
    monkeypatch.setattr(store, "latest", {})
    monkeypatch.setattr(store, "_unsaved", {})
    return tmp_path


def kernel(code, where):
    command = [sys.executable, "-c", f"import coursekit as ck\n{code}"]
    return subprocess.Popen(command, cwd=where, stdout=subprocess.PIPE, encoding="utf-8")


def test_two_kernels_and_a_subfolder_add_up_after_a_restart(folder):
    (folder / "week 2").mkdir()
    first = kernel(f"ck.exercise('rate_limits').check({PARTS})", folder)
    second = kernel("ck.exercise('two_steps').check(dict(first=[0.4, 1]))", folder / "week 2")
    first.communicate(), second.communicate()
    table = ck.progress(2)
    assert "| Exercise | 1 of " in table and "Find the limits | ✓ solved" in table
    assert "Two steps by hand | ◐ 1 of 2 parts" in table
    assert "| 2. Gradient descent | 1 of " in ck.progress()
    assert "exercise 4: 1 of 2 parts" in ck.progress()
    assert not (folder / "week 2" / ".coursekit").exists()


def test_a_stub_or_an_experiment_takes_nothing_away(folder):
    exercise = ck.exercise("rate_limits")
    for answer, status in [
        (PARTS, "correct"),
        (PARTS | {"rho": 7}, "wrong"),
        ({}, "not attempted"),
    ]:
        exercise.check(answer)
        assert exercise.status == status
        assert "Find the limits | ✓ solved" in ck.progress(2)


def test_with_nothing_solved_nothing_is_written(folder):
    ck.exercise("rate_limits").check(...)
    assert "| 0 of " in ck.progress(2) and "✗" not in ck.progress(2)
    ck.exercise("rate_limits").check(dict(rho=7))
    assert "Find the limits | ✗ not yet" in ck.progress(2)
    assert not list((folder / ".coursekit").iterdir())


def test_progress_belongs_to_its_folder(folder, tmp_path_factory, monkeypatch):
    ck.exercise("rate_limits").check(PARTS)
    monkeypatch.chdir(other := tmp_path_factory.mktemp("other"))
    assert "| 0 of " in ck.progress(2)
    ck.exercise("rate_limits").check(PARTS)
    assert list(other.glob(".coursekit/progress/*.json"))


def test_a_damaged_file_costs_only_itself(folder):
    ck.exercise("rate_limits").check(PARTS)
    fact = {"version": 1, "exercise": "two_steps", "right": 2, "parts": 2}
    faults = [fact | {"version": 99}, fact | {"parts": 0}, fact | {"exercise": []}, [], None]
    for k, text in enumerate([b"", b"\xff{", *(json.dumps(fault).encode() for fault in faults)]):
        (folder / ".coursekit" / "progress" / f"{k}.json").write_bytes(text)
    assert "| 1 of " in ck.progress(2)


def test_a_store_that_cannot_be_written_stops_nothing(folder):
    (folder / ".coursekit" / "progress").write_text("in the way")
    assert ck.exercise("rate_limits").check(PARTS).status == "correct"
    assert "| 1 of " in ck.progress(2)


@pytest.mark.parametrize("place", [".", "notebooks"])
def test_nothing_is_kept_beside_the_masters(folder, monkeypatch, place):
    monkeypatch.delenv("PYTEST_VERSION")
    monkeypatch.chdir(Path(__file__).parents[2] / place)
    assert store.folder() is None


def test_tests_never_reach_a_real_store(folder, monkeypatch):
    monkeypatch.setattr(store.tempfile, "gettempdir", lambda: str(folder / "elsewhere"))
    assert store.folder() is None


CELLS = {
    "import coursekit as ck, numpy as np, sympy as sp; w = sp.Symbol('w', real=True)": [],
    "mine = w^2\nck.exercise('calculus_check').check(dict(chain=mine))": ["written `**`"],
    "ck.exercise('calculus_check').check(dict(partial=np.exp(w)))": ["`sp.exp`"],
    "w^2": ["TypeError"],
    "ck.exercise('warm_up').hint()\nx = 1": ["Hint 1 of 2"],
    "ck.exercise('warm_up').hint()": ["Hint 2 of 2"],
    "%time x = 1\ndef f(r):\n    return np.mean(r * 2)\nck.exercise('warm_up').check(f)": [
        "Line 3"
    ],
}


def test_in_a_kernel_slips_and_hints_are_shown_once(tmp_path):
    import nbclient
    import nbformat

    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    notebook = nbformat.v4.new_notebook(cells=cells)
    nbclient.NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path)
    for cell, wanted in zip(notebook.cells, CELLS.values()):
        outputs = [output for output in cell.outputs if output.output_type != "stream"]
        shown = [output.get("ename") or output.data["text/plain"] for output in outputs]
        assert len(shown) == len(wanted), cell.source
        assert all(words in text for words, text in zip(wanted, shown)), shown
        assert ("ename" in str(outputs)) == (cell.source == "w^2")
