import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from coursekit.commands import doctor, lab, main, servers
from coursekit.commands.lectures import fingerprint, numbered, shipped
from coursekit.commands.start import refresh

MASTER = numbered(2)
ANSWER = "answer-mse_gradient"
MINE = 'ck.exercise("mse_gradient").check("α²")'
STUB = next(cell.source for cell in nbformat.read(MASTER, 4).cells if cell.id == ANSWER)


@pytest.fixture
def path(tmp_path):
    """A student's copy of an earlier release, with a typo, and an exercise since withdrawn."""
    folder = tmp_path / "Zoë's course"
    folder.mkdir()
    notebook = nbformat.read(MASTER, 4)
    notebook.cells[2] = new_markdown_cell("A tpyo.", id="typo")
    notebook.cells.append(new_code_cell("...", id="answer-withdrawn"))
    notebook.metadata.coursekit.cells = fingerprint(notebook)
    nbformat.write(notebook, folder / MASTER.name)
    return folder / MASTER.name


def edit(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook.cells, {cell.id: cell for cell in notebook.cells})
    path.write_text(nbformat.v4.writes(notebook), "utf-8")
    return path.read_bytes()


def answer(cells, by_id):
    by_id[ANSWER].source = MINE


def sources(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def update(*arguments):
    main(["update", "2", *map(str, arguments)])


def test_start_copies_every_lecture_and_then_touches_nothing(tmp_path):
    assert list(refresh(tmp_path)) == []
    assert [p.read_bytes() for p in sorted(tmp_path.glob("*.ipynb"))] == [
        p.read_bytes() for p in shipped()
    ]
    edited = edit(tmp_path / MASTER.name, answer)
    assert list(refresh(tmp_path)) == []
    assert (tmp_path / MASTER.name).read_bytes() == edited


def test_start_gives_the_glossary_and_keeps_notes_that_were_added_to_it(tmp_path):
    list(refresh(tmp_path))
    ours = (tmp_path / "glossary.md").read_bytes()
    (tmp_path / "glossary.md").write_bytes(ours + b"My note")
    assert "was renewed" in next(refresh(tmp_path))
    assert (tmp_path / "backups" / "glossary.1.md").read_bytes() == ours + b"My note"
    assert list(refresh(tmp_path)) == []


def test_start_without_a_server_only_copies(path, monkeypatch, capsys):
    monkeypatch.setattr(lab, "serve", lambda *_: pytest.fail("JupyterLab was started"))
    edited = edit(path, answer)
    main(["start", "--no-server", str(path.parent)])
    assert sorted(p.name for p in path.parent.glob("*.ipynb")) == [p.name for p in shipped()]
    assert path.read_bytes() == edited
    assert "has your edits and was kept" in capsys.readouterr().out


def test_start_updates_a_notebook_that_was_only_run(path):
    def run(cells, by_id):
        by_id[ANSWER].update(execution_count=99, outputs=[new_output("stream", text="hello")])
        cells.append(new_code_cell(""))  # Shift+Enter on the last cell adds one.

    before = edit(path, run)
    assert list(refresh(path.parent)) == [f"{MASTER.name} had no edits and was updated."]
    assert path.read_bytes() == MASTER.read_bytes()
    assert [p.read_bytes() for p in (path.parent / "backups").iterdir()] == [before]


@pytest.mark.parametrize(
    "change",
    [
        answer,
        lambda cells, _: cells.append(new_markdown_cell("A note")),
        lambda cells, _: cells.pop(5),
        lambda cells, _: cells.reverse(),
        lambda cells, _: cells[5].metadata.update(tags=["revise"]),
    ],
    ids=["answered", "added", "deleted", "moved", "tagged"],
)
def test_start_keeps_an_edited_notebook(path, change):
    edited = edit(path, change)
    (line,) = refresh(path.parent)
    assert "A newer version exists" in line
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    "content", [b"", b'{"cells": [', b"[]", b"\xff\xfe", b'{"nbformat": 4, "cells": [1]}']
)
def test_a_corrupt_notebook_is_kept_by_start_and_backed_up_by_update(path, content, capsys):
    path.write_bytes(content)
    assert "cannot be read" in next(refresh(path.parent))
    assert path.read_bytes() == content
    update(path.parent)
    assert "nothing was carried" in capsys.readouterr().out
    assert path.read_bytes() == MASTER.read_bytes()
    assert [p.read_bytes() for p in (path.parent / "backups").iterdir()] == [content]


def test_update_keeps_the_students_table_of_progress_and_is_needed_once(path, capsys):
    table = new_output("display_data", {"text/plain": "3 of 11 solved"})

    def work(cells, by_id):
        answer(cells, by_id)
        next(cell for cell in cells if cell.source == "ck.progress(2)").outputs = [table]

    edit(path, work)
    update(path.parent)
    updated = path.read_bytes()
    assert b"3 of 11 solved" in updated and b"0 of 11 solved" not in updated
    update(path.parent)
    assert "has every correction already" in capsys.readouterr().out
    assert path.read_bytes() == updated and len(list((path.parent / "backups").iterdir())) == 1


def test_update_carries_answers_and_added_cells_and_reports_the_rest(path, capsys):
    def work(cells, by_id):
        answer(cells, by_id)
        by_id["answer-withdrawn"].source = "42"
        cells[1].source += " Scribble."
        cells.insert(cells.index(by_id[ANSWER]) + 1, new_code_cell("an experiment"))
        cells.insert(3, new_markdown_cell("after the typo"))
        cells.insert(0, new_markdown_cell("my name"))

    before = edit(path, work)
    update(path.parent)
    expected = sources(MASTER)
    k = [cell.id for cell in nbformat.read(MASTER, 4).cells].index(ANSWER)
    expected[k : k + 1] = [MINE, "an experiment"]
    assert sources(path) == ["my name", *expected[:3], "after the typo", *expected[3:]]
    nbformat.validate(nbformat.read(path, 4))
    report = capsys.readouterr().out
    assert "Carried your answer to mse_gradient" in report
    assert report.count("Carried your added cell") == 3
    assert "Could not carry your answer to withdrawn" in report
    assert "Could not carry your change to the lecture's own cell" in report
    assert list(refresh(path.parent)) == []
    after = sources(path)
    edit(path, lambda cells, _: cells.pop())
    update(path.parent)
    assert sources(path) == after
    backups = sorted((path.parent / "backups").iterdir())
    assert len(backups) == 2 and backups[0].read_bytes() == before


def test_update_keeps_both_of_two_answers_with_one_id(path):
    edit(
        path,
        lambda cells, by_id: (
            answer(cells, by_id),
            cells.append(new_code_cell("second try", id=ANSWER)),
        ),
    )
    update(path.parent)
    assert {MINE, "second try"} <= set(sources(path))
    nbformat.validate(nbformat.read(path, 4))


def test_update_finds_a_renamed_notebook_and_asks_when_there_are_two(path):
    edited = edit(path, answer)
    renamed = path.rename(path.with_name("week two.ipynb"))
    list(refresh(path.parent))
    update(path.parent)
    assert MINE in sources(renamed) and "A tpyo." not in sources(renamed)
    other = path.with_name("again.ipynb")
    other.write_bytes(edited)
    with pytest.raises(SystemExit, match="again.ipynb, week two.ipynb"):
        update(path.parent)
    update(other)
    assert "A tpyo." not in sources(other)


def test_every_edited_copy_is_noticed_and_the_printed_command_works(path, capsys):
    other = path.parent / "week 2" / "try $HOME.ipynb"
    other.parent.mkdir()
    other.write_bytes(edit(path, answer))
    assert len(list(refresh(path.parent))) == 2
    update(path.parent)
    command = capsys.readouterr().out.partition("an older copy with your edits: ")[2].strip()
    (line,) = refresh(path.parent)
    assert line.endswith(command)
    subprocess.run(command, shell=True, check=True, cwd=other.parent, env=os.environ | {"PATH": ""})
    assert MINE in sources(other) and "A tpyo." not in sources(other)
    assert list(refresh(path.parent)) == []


def test_a_renamed_copy_is_known_after_an_editor_drops_its_ids_and_metadata(path):
    notebook = json.loads(edit(path, answer)) | {"metadata": {}, "nbformat_minor": 4}
    for cell in notebook["cells"]:
        del cell["id"]
    path.unlink()
    path.with_name("mine.ipynb").write_text(json.dumps(notebook), "utf-8")
    update(path.parent)
    updated = sources(path.with_name("mine.ipynb"))
    assert set(sources(MASTER)) ^ set(updated) == {MINE, STUB, "A tpyo.", "..."}


def test_update_works_from_inside_the_folder(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    update()
    assert sources(path) == sources(MASTER)


@pytest.mark.parametrize("command", [["start"], ["update", "2"]])
def test_a_read_only_folder_is_refused_before_anything_changes(path, command, monkeypatch):
    def refuse(*_, **__):  # Root may write anywhere, so permissions cannot stage this.
        raise OSError(errno.EROFS, "Read-only file system")

    before = edit(path, answer)
    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(SystemExit, match="cannot write in .*Read-only"):
        main([*command, str(path.parent)])
    assert path.read_bytes() == before


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
@pytest.mark.parametrize("writes_completed", [0, 1])
def test_being_killed_during_update_loses_nothing(path, writes_completed):
    before = edit(path, answer)
    script = f"""
import os, signal, sys
from coursekit.commands import main
left = iter(range({writes_completed}))
os.fsync = lambda _: next(left, None) is None and os.kill(os.getpid(), signal.SIGKILL)
main(["update", "2", sys.argv[1]])
"""
    assert subprocess.run([sys.executable, "-c", script, path.parent]).returncode == -signal.SIGKILL
    assert path.read_bytes() == before
    update(path.parent)
    assert MINE in sources(path)


def test_the_master_copies_are_no_place_to_work():
    with pytest.raises(SystemExit, match="master copies"):
        main(["start", str(MASTER.parent)])


def test_an_unknown_lecture_is_refused():
    with pytest.raises(SystemExit, match="no lecture 12"):
        main(["present", "12"])


def test_an_impossible_port_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["start", str(tmp_path), "--no-server", "--port", "99999"])
    assert "no port 99999" in capsys.readouterr().err


def test_no_server_is_found_where_none_runs(tmp_path):
    assert servers.running_in(tmp_path) is None


def test_doctor_ends_with_ready_whatever_folder_a_user_prefers(tmp_path, monkeypatch, capsys):
    folders = ["ServerApp.preferred_dir", "FileContentsManager.root_dir"]
    settings = "\n".join(f"c.{name} = {str(tmp_path)!r}" for name in folders)
    (tmp_path / "jupyter_server_config.py").write_text(settings)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    main(["doctor", "0"])
    assert capsys.readouterr().out.endswith("ready\n")


def test_doctor_goes_through_the_server_that_start_uses(tmp_path, monkeypatch):
    settings = "c.MappingKernelManager.default_kernel_name = 'gone'"
    (tmp_path / "jupyter_server_config.py").write_text(settings)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    (problem,) = doctor._server()
    assert "no kernel starts" in problem


def test_doctor_names_an_old_package(monkeypatch):
    real = doctor.metadata.version
    monkeypatch.setattr(
        doctor.metadata, "version", lambda name: "1.0" if name == "sympy" else real(name)
    )
    with pytest.raises(SystemExit, match=r"sympy is 1.0, but must be >=.*install \"sympy>="):
        main(["doctor"])


def test_doctor_names_a_foreign_kernel_and_a_disabled_extension(tmp_path, monkeypatch):
    spec = tmp_path / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text('{"argv": ["/elsewhere/python"], "display_name": "", "language": "python"}')
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="runs /elsewhere/python"):
        patch.setenv("JUPYTER_PATH", str(tmp_path))
        main(["doctor"])
    (tmp_path / "labconfig").mkdir()
    (tmp_path / "labconfig" / "page_config.json").write_text(
        '{"disabledExtensions": {"@jupyter-widgets/jupyterlab-manager": true}}'
    )
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path))
    with pytest.raises(SystemExit, match="labextension enable @jupyter-widgets/jupyterlab-manager"):
        main(["doctor"])


def test_doctor_names_damaged_data(monkeypatch):
    monkeypatch.setattr("coursekit.datasets.files", lambda _: Path("nowhere"))
    with pytest.raises(SystemExit, match="data set auto is missing"):
        main(["doctor"])


def test_doctor_names_a_lecture_that_fails(tmp_path):
    nbformat.write(
        nbformat.v4.new_notebook(cells=[new_code_cell("1 / 0")]), tmp_path / "09_x.ipynb"
    )
    (problem,) = doctor._run(tmp_path / "09_x.ipynb")
    assert problem.startswith("09_x.ipynb stopped with ZeroDivisionError")
