"""Each check must fail on a tiny notebook that has the fault."""

import textwrap

import nbformat

from tools import pictures
from tools.build import build
from tools.checks import Lecture
from tools.probing import run
from tools.source import lectures, read_source, source_of

SET_UP = """
import os, sys, warnings
import numpy as np
import coursekit as ck
from coursekit import plots
CHANGED = "PLANTED" in os.environ
def live(draw, **controls):
    fig, ax = plots.figure(height=1.5)
    ax.set(xlim=(0, 1), ylim=(0, 9))
    ck.live(fig, **controls)(lambda **values: ax.plot([0, 1], [1, draw(**values)]))
"""
# Each cell behaves when it is built, and goes wrong afterwards in the way that its words name.
PLANTED = {
    "exception": ("assert not CHANGED", "raised AssertionError"),
    "warning": ("if CHANGED: warnings.warn('old', DeprecationWarning)", "DeprecationWarning: old"),
    "stderr": ("if CHANGED: print('oops', file=sys.stderr)", "wrote to stderr: oops"),
    "text": ("print(0.151 if CHANGED else 0.150)", "-0.15\n+0.151"),
    "picture": (
        "fig, ax = plots.figure(height=1.5); ax.set(xlim=(0, 1), ylim=(0, 1))\n"
        "ax.plot([0, 1], [0, 0.52 if CHANGED else 0.5]); plots.show(fig)",
        "picture changed",
    ),
    "live picture": ("live(lambda k: k + CHANGED, k=[1, 2])", "picture changed"),
    "far end": ("live(lambda k: 1 / (3 - k), k=[1, 2, 3])", "at k = 3: ZeroDivisionError"),
    "middle": ("live(lambda k: np.log(abs(k)), k=[-2, 0, 3])", "at k = 0: RuntimeWarning"),
    "corner": ("live(lambda a, b: 1 / (4 - a * b), a=[1, 2], b=[1, 2])", "at a = 2, b = 2: Zero"),
    "dead control": ("live(lambda a, b: a, a=[1, 2], b=[1, 2])", "control b never changes"),
    "unseeded": (
        "live(lambda k: k + 4 * np.random.default_rng().random(), k=[1, 2])",
        "drawn again",
    ),
}


def fenced(code):
    return f"```python\n{textwrap.dedent(code).strip()}\n```"


def make(folder, *parts, name="09_tiny"):
    path = folder / f"{name}.ipynb"
    source_of(path).parent.mkdir(exist_ok=True)
    source_of(path).write_text("\n\n".join(["# Tiny", *parts]), "utf-8")
    build(path)
    return path


def test_faults_of_a_run_are_each_found_in_their_own_cell(tmp_path, monkeypatch):
    cells = [fenced(f"# {name}\n{code}") for name, (code, _) in PLANTED.items()]
    path = make(tmp_path, fenced(SET_UP), *cells, fenced("# sound\nlive(lambda k: k, k=[1, 2])"))
    monkeypatch.setenv("PLANTED", "1")
    monkeypatch.setattr(pictures, "reason_not_to_compare", str)  # One matplotlib draws both.
    faults = list(Lecture(path, tmp_path / "differences").run_faults())
    for number, (name, (_, words)) in enumerate(PLANTED.items(), 3):
        place = f"09_tiny.ipynb, cell {number} (# {name})"
        assert any(fault.startswith(place) and words in fault for fault in faults), name
    assert not [fault for fault in faults if "# sound" in fault]
    saved = {file.stem.rpartition("-")[2] for file in (tmp_path / "differences").iterdir()}
    assert saved == {"expected", "actual", "difference"}


def test_another_matplotlib_is_reported(monkeypatch):
    monkeypatch.setattr(pictures, "version", lambda _: "3.0.0")
    assert pictures.reason_not_to_compare().startswith("pictures were not compared")


def test_a_section_that_leans_on_another_is_found(tmp_path):
    sections = {"One": "b = 2; a = 5", "Two": "print(b)", "Three": "print(a)", "Four": "print(4)"}
    parts = [f"## {title}\n\n{fenced(code)}" for title, code in sections.items()]
    other, missing = Lecture(make(tmp_path, fenced("a = 1"), *parts)).section_faults()
    assert "cell 6 (print(b))" in missing and "NameError" in missing
    assert "cell 8 (print(a))" in other and "-5\n+1" in other


def test_cells_that_depend_on_the_order_of_running_are_found(tmp_path):
    cells = [
        "import coursekit as ck\nX, seen = 1, []",
        "print(X)",
        "X = 2",
        "seen.append(0)\nprint(len(seen))",
        'data = 3\ndef attempt():\n    return data\nck.exercise("warm_up").check(...)',
        "data = 4",
        "fine = 5\nprint(fine)",
        "fine = 6\nprint(fine)",
    ]
    faults = list(Lecture(make(tmp_path, *map(fenced, cells))).order_faults())
    assert [fault.partition(", cell ")[2][:2] for fault in faults] == ["4 ", "7 ", "5 ", "3 "]
    assert "sets X anew" in faults[0] and "sets data anew" in faults[1]
    assert all("run again after Run All" in fault for fault in faults[2:])


PROSE = """
It prints 0.438, or 44%, from the given «1970» and the setting 2.5. The square is «6.25 = L**2».
At the end the line has the height «nine = frame(figure, k=3).height», which is
«$1.2 \\times 10^{1}$ > hidden» and roughly «10 ~ hidden».

```evidence
hidden = 9.5
assert L > 2
```
"""
FIGURE = """
L = 2.5
print(f"{0.43829:.4f}")
fig, ax = plots.figure(height=1.5)
@ck.live(fig, k=[1, 3])
def figure(k):
    height = k**2
    ax.plot([0, height])
"""


def test_changing_a_number_in_the_prose_is_found(tmp_path):
    path = make(tmp_path, fenced(SET_UP), "## One", fenced(FIGURE), PROSE)
    assert "given 1970 and" in nbformat.read(path, 4).cells[-1].source
    assert "hidden" not in path.read_text("utf-8")
    assert list(Lecture(path).number_faults()) == []
    source, changes = source_of(path), {"0.438,": "0.439,", "44%": "45%", "ing 2.5": "ing 2.6"}
    changes |= {"6.25": "6.26", "nine": "eight", "{1}": "{0}", "«10": "«11"}
    text = source.read_text("utf-8")
    for right, wrong in changes.items():
        text = text.replace(right, wrong)
    source.write_text(text, "utf-8")
    assert len(list(Lecture(path).number_faults())) == len(changes)
    source.write_text(text.replace("L > 2", "L > 3"), "utf-8")
    assert "its evidence:2 raised AssertionError" in next(Lecture(path).number_faults())


def test_faults_of_the_file_are_found_and_a_rebuild_is_local(tmp_path):
    parts = [fenced("print(1)"), "See [this](09_tiny.ipynb#Tiny).", fenced("print(2)")]
    path = make(tmp_path, *parts)
    assert lectures(tmp_path) == [path]
    assert list(Lecture(path).file_faults()) == []
    assert not build(path)

    notebook = nbformat.read(path, 4)
    ids = [cell.id for cell in notebook.cells]
    notebook.cells[3].execution_count = None
    nbformat.write(notebook, path)
    (unrun,) = Lecture(path).file_faults()
    assert "cell 4 (print(2)): was saved without being run" in unrun

    source = source_of(path)
    source.write_text(source.read_text().replace("#Tiny)", "#Gone) or [that](10_none.ipynb)"))
    assert "cell 3 (See [this](09_tiny.ipynb#Tiny).): is stale" in next(Lecture(path).file_faults())
    assert build(path)
    anchor, file = Lecture(path).file_faults()
    assert "#Gone is broken" in anchor and "10_none.ipynb is broken" in file
    assert [cell.id == old for cell, old in zip(read_source(source).cells, ids)] == [1, 1, 0, 1]


def test_an_endless_answer_can_be_interrupted_in_a_real_kernel():
    code = """
import _thread, threading, coursekit as ck
exercise = ck.exercise("warm_up")
def endless(r):
    threading.Timer(0.1, _thread.interrupt_main).start()
    k = 0
    while k >= 0:
        k += 1
exercise.check(endless)
"""
    stopped, after = run([nbformat.v4.new_code_cell(c) for c in (code, "print('alive')")])
    assert stopped.outputs[-1].ename == "KeyboardInterrupt"
    assert after.outputs[0].text == "alive\n"
