"""Starting JupyterLab."""

import os
import secrets
import webbrowser
from collections.abc import Awaitable, Callable
from pathlib import Path

import zmq
from jupyter_server.serverapp import ServerApp
from jupyterlab.labapp import LabApp

from coursekit.commands.servers import LOOPBACK


def serve(
    folder: Path,
    page: str,
    port: int,
    browser: bool,
    prepare: Callable[[ServerApp], Awaitable[None]] | None = None,
) -> None:
    """Run JupyterLab in `folder`, on the first free port from `port`, until it is stopped.

    It opens at the address `page`, once `prepare` has run.
    """
    # Jupyter finds our defaults in `labconfig`, beside this file. A user's own settings still win.
    searched = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).parent)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, searched))
    token = secrets.token_hex(24)
    # A kernel whose messages go unencrypted prints an alarming warning each time that it starts.
    encryption = "auto" if zmq.has("curve") else "disabled"
    # As arguments, so that no configuration file can open the server to the network, or send
    # it to another folder.
    server = LabApp.initialize_server(
        [
            f"--ServerApp.root_dir={folder}",
            f"--ServerApp.preferred_dir={folder}",
            f"--FileContentsManager.root_dir={folder}",
            "--FileContentsManager.preferred_dir=",
            f"--ServerApp.ip={LOOPBACK}",
            f"--ServerApp.port={port}",
            f"--IdentityProvider.token={token}",
            f"--MappingKernelManager.transport_encryption={encryption}",
            "--ServerApp.allow_root=True",
            "--ServerApp.log_level=ERROR",
            "--LabApp.log_level=ERROR",
            f"--ServerApp.open_browser={browser}",
            f"--LabApp.default_url={page}",
            # Nothing may need a network.
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            # The slides use Voilà's scripts, but none of its server.
            "--ServerApp.jpserver_extensions=voila.server_extension=False",
        ]
    )
    if prepare:
        server.io_loop.run_sync(lambda: prepare(server))

    def listening() -> None:
        # The server opens the browser itself, by a file that keeps the token out of process lists.
        announce(f"{server.connection_url.rstrip('/')}{page}?token={token}", browser=False)
        print("Press Ctrl+C twice to stop.", flush=True)

    server.io_loop.add_callback(listening)
    server.start()


def announce(address: str, browser: bool) -> None:
    """Print where JupyterLab is, and open it if a `browser` is wanted."""
    print(f"\nIf no browser opens, go to\n\n    {address}\n", flush=True)
    if browser:
        webbrowser.open(address.partition("?")[0])  # Its cookie signs the browser in again.
