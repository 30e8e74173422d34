"""A notebook that was worked through under the first release, over several sittings."""

import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest

from coursekit.commands import COURSEKIT
from coursekit.commands.lectures import ANSWER, numbered
from tools.browser import open_notebook, run_all, served

WORKED = Path(__file__).parents[1] / "fixtures" / "worked_version_1.ipynb"
NAME = numbered(2).name
MODEL = "jupyterapp.shell.currentWidget.content.model"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    (tmp_path / "course").mkdir()
    shutil.copy(WORKED, tmp_path / "course" / NAME)
    return tmp_path / "course"


def update(folder):
    return subprocess.run([*COURSEKIT, "update", "2", folder], capture_output=True, text=True)


def command(page, name):
    page.evaluate(f"jupyterapp.commands.execute({name!r}).then(() => null)")


def shown(page):
    """Return the text that each code cell of the open notebook shows, by id."""
    cells = nbformat.from_dict(page.evaluate(f"{MODEL}.toJSON().cells"))
    return {
        cell.id: "".join(
            "".join(output.get("ename") or output.get("data", {}).get("text/plain", ""))
            for output in cell.outputs
        )
        for cell in cells
        if cell.cell_type == "code"
    }


def correct(page):
    return {name for name, text in shown(page).items() if text.startswith("✓ Correct")}


def test_work_and_progress_survive_a_restart_and_an_update(page, folder):
    answers = {cell.id for cell in nbformat.read(WORKED, 4).cells if cell.id.startswith(ANSWER)}
    with served("start", folder) as address:
        open_notebook(page, address, NAME)
        command(page, "notebook:clear-all-cell-outputs")
        run_all(page)
        assert correct(page) == answers
        page.evaluate(f"{MODEL}.sharedModel.addCell({{cell_type: 'code', source: 'unsaved = 1'}})")
        before, refused = (folder / NAME).read_bytes(), update(folder)
        assert refused.returncode == 1 and "Close and Shut Down Notebook" in refused.stderr
        assert (folder / NAME).read_bytes() == before
        command(page, "docmanager:save")
        page.evaluate("void jupyterapp.commands.execute('notebook:close-and-shutdown')")
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            page.locator(".jp-Dialog .jp-mod-accept").click()
        report = update(folder).stdout
        assert report.count("Carried your answer") == len(answers)
        assert "'unsaved = 1'" in report and "Could not" not in report and "Check" not in report
        page.goto("about:blank")
    with served("start", folder) as address:
        open_notebook(page, address, NAME)
        asking = (
            "{cell_type: 'code', id: 'asking', source: 'import coursekit; coursekit.progress(2)'}"
        )
        page.evaluate(f"{MODEL}.sharedModel.insertCell(0, {asking})")
        command(page, "notebook:clear-all-cell-outputs")
        run_all(page)
        assert f"| {len(answers)} of " in shown(page)["asking"]
        assert correct(page) == answers
        assert not [text for text in shown(page).values() if text.endswith("Error")]
        page.goto("about:blank")
