"""`coursekit present`: a disposable copy of a lecture, already run, as slides."""

import json
import tempfile
from functools import partial
from pathlib import Path

import nbformat
from jupyter_server.serverapp import ServerApp
from nbclient.exceptions import CellExecutionError

from coursekit.commands import Refusal, lab
from coursekit.commands.kernel import client, progress_bar
from coursekit.commands.lectures import numbered
from coursekit.commands.slides import make_slides


def present(lecture: int, port: int, browser: bool) -> None:
    """Serve the slides until JupyterLab is stopped, and then discard them."""
    master = numbered(lecture)
    with tempfile.TemporaryDirectory(prefix="coursekit-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary).resolve()
        # Settings of its own: the slideshow starts by itself here, and nowhere else afterwards.
        settings = folder / ".settings" / "jupyterlab-slideshow" / "plugin.jupyterlab-settings"
        settings.parent.mkdir(parents=True)
        settings.write_text(json.dumps({"active": True}), "utf-8")
        style = {"static_custom_path": [str(Path(__file__).with_name("deck"))]}
        options = [
            f"--LabApp.user_settings_dir={folder / '.settings'}",
            f"--LabApp.workspaces_dir={folder / '.workspaces'}",
            "--LabApp.custom_css=True",
            f"--ServerApp.tornado_settings={style!r}",
        ]
        lab.serve(folder, master.name, port, browser, options, partial(_run_ahead, master))


async def _run_ahead(master: Path, server: ServerApp) -> None:
    """Run the lecture in the kernel that the browser will join, so its sliders are alive."""
    notebook = nbformat.read(master, 4)
    nbformat.write(notebook, Path(server.root_dir, master.name))
    session = await server.session_manager.create_session(
        path=master.name, name=master.name, type="notebook", kernel_name="python3"
    )
    kernel = server.kernel_manager.get_kernel(session["kernel"]["id"])
    with progress_bar(master.stem, notebook) as advance:
        runner = client(notebook, km=kernel, on_cell_executed=advance)
        try:
            await runner.async_execute()
        except CellExecutionError as error:
            await server.cleanup_kernels()
            raise Refusal(
                f"the lecture stopped with {error.ename}. Run `coursekit doctor`."
            ) from None
    if runner.kc:
        runner.kc.stop_channels()
    make_slides(notebook)
    server.contents_manager.notary.sign(notebook)  # JupyterLab shows no widget in an unsigned file.
    nbformat.write(notebook, Path(server.root_dir, master.name))
    print("Click the title slide once. Then Space goes forward, and Shift+Space back.")
    print("Drag a slider, or click it and use the arrow keys.")
    print("This copy is discarded when you stop.")
