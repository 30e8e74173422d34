import asyncio
import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_server.services.contents.filemanager import (
    AsyncFileContentsManager,
    FileContentsManager,
)
from jupyter_server.services.kernels.connection.base import (
    deserialize_msg_from_ws_v1,
    serialize_msg_to_ws_v1,
)
from jupyter_server.utils import ensure_async
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_notebook, new_output

from coursekit._server.answers import forgiving
from coursekit._server.stills import WIDGET, drop_views, keep_stills

WORKED = Path(__file__).parents[1] / "fixtures" / "worked_version_1.ipynb"


def widget(**metadata):
    data = {WIDGET: {"model_id": "a", "version_major": 2}, "image/png": "AAAA"}
    return new_code_cell(outputs=[new_output("display_data", data, metadata=metadata)])


def views(notebook):
    return json.dumps(notebook["cells"]).count(WIDGET)


def test_a_notebook_saved_under_the_first_release_loses_its_views_and_nothing_else():
    notebook = nbformat.read(WORKED, 4)
    before = json.dumps(notebook)
    assert views(notebook) == 5
    drop_views({"type": "notebook", "content": notebook})
    assert views(notebook) == 0
    assert json.dumps(notebook).count("image/png") == before.count("image/png")


@pytest.mark.parametrize("kind", [FileContentsManager, AsyncFileContentsManager])
def test_other_widgets_their_state_and_the_users_hook_are_kept(kind, tmp_path):
    ours = widget(**{"image/png": {"width": 750, "alt": "A line."}})
    notebook = new_notebook(cells=[ours, widget()], metadata={"widgets": {"state": {}}})
    nbformat.write(notebook, tmp_path / "old.ipynb")
    hooked = []

    async def save_and_open(manager):
        await ensure_async(manager.save({"type": "notebook", "content": notebook}, "new.ipynb"))
        return await ensure_async(manager.get("old.ipynb"))

    with NotebookNotary(data_dir=str(tmp_path)) as notary:
        manager = kind(root_dir=str(tmp_path), notary=notary)
        manager.pre_save_hook = lambda path, **_: hooked.append(path)
        keep_stills(manager)
        opened = asyncio.run(save_and_open(manager))["content"]
    for result in (opened, nbformat.read(tmp_path / "new.ipynb", 4)):
        assert [WIDGET in cell.outputs[0].data for cell in result.cells] == [False, True]
        assert "widgets" in result.metadata
    assert hooked == ["new.ipynb"]
    assert not opened.cells[0].metadata.trusted  # Nobody signed it.
    assert views(nbformat.read(tmp_path / "old.ipynb", 4)) == 2  # Opening writes nothing.


@pytest.mark.parametrize(
    ("kind", "code", "stops"),
    [
        ("execute_request", 'def f(): ...\nck.exercise("a").check(f)', False),
        ("execute_request", 'ck.exercise("a").hint()', True),
        ("execute_request", '# ck.exercise("a").check(f)', True),
        ("complete_request", 'ck.exercise("a").check(f)', True),
    ],
)
def test_only_a_request_to_run_an_answer_is_changed_in_either_protocol(kind, code, stops):
    content = {"code": code, "stop_on_error": True}
    message = {"header": {"msg_type": kind}, "parent_header": {}, "metadata": {}}
    text = forgiving(json.dumps(message | {"content": content}), binary=False)
    parts = [json.dumps(part).encode() for part in (*message.values(), content)]
    channel, sent = deserialize_msg_from_ws_v1(
        forgiving(serialize_msg_to_ws_v1(parts, "shell"), binary=True)
    )
    assert (channel, sent[:3]) == ("shell", parts[:3])
    assert json.loads(text)["content"] == json.loads(sent[3]) == content | {"stop_on_error": stops}


def test_the_extension_imports_nothing_heavy():
    heavy = "{'numpy', 'matplotlib', 'ipywidgets'}"
    script = f"import sys, coursekit._server; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
