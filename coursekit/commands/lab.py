"""Starting JupyterLab."""

import os
import secrets
from pathlib import Path
from urllib.parse import quote

from jupyterlab.labapp import LabApp


def serve(folder: Path, first: str, port: int, browser: bool) -> None:
    """Run JupyterLab in `folder` at the notebook `first`, until it is stopped."""
    token, page = f"t{secrets.token_hex(24)}", f"/lab/tree/{quote(first)}"
    # Jupyter finds our defaults in `labconfig`, beside this file. A user's own settings still win.
    searched = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).parent)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, searched))
    # As arguments, so that no configuration file can open the server to the network.
    server = LabApp.initialize_server(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            "--ServerApp.ip=127.0.0.1",
            f"--ServerApp.port={port}",
            f"--IdentityProvider.token={token}",
            "--ServerApp.allow_root=True",
            "--ServerApp.log_level=ERROR",
            f"--ServerApp.open_browser={browser}",
            f"--LabApp.default_url={page}",
            # Nothing may need a network.
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
    )
    address = f"{server.connection_url.rstrip('/')}{page}?token={token}"
    print(
        f"\nIf no browser opens, go to\n\n    {address}\n\nPress Ctrl+C twice to stop.", flush=True
    )
    server.start()
