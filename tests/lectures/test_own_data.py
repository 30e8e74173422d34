"""The lectures, run on another table in place of their own.

Each file `own_data/NN.py` holds `LINE`, the text in the set-up cell that loads the lecture's table,
and `INSTEAD`, an expression for a table of another size and scale with the same columns.
"""

import runpy
from pathlib import Path

import nbformat
import pytest

from coursekit.commands.lectures import numbered
from tools.probing import run

CASES = sorted(Path(__file__).with_name("own_data").glob("*.py"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_no_cell_raises_and_no_panel_is_blank(path):
    case, cells = runpy.run_path(path), nbformat.read(numbered(int(path.stem)), 4).cells
    set_up = next(cell for cell in cells if cell.cell_type == "code")
    assert case["LINE"] in set_up.source
    set_up.source = set_up.source.replace(case["LINE"], case["INSTEAD"])
    watch = nbformat.v4.new_code_cell("import tools.panels; tools.panels.watch()")
    ran = run([watch, *cells])
    faults = [
        f"{cell.source[:60]!r}: {output.get('evalue') or output.text}"
        for cell in ran
        for output in cell.get("outputs", [])
        if output.output_type == "error" or output.get("name") == "stderr"
    ]
    assert faults == []
