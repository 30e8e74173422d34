"""Asking this user's running Jupyter servers what they have open."""

import json
import os
import socket
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_server.serverapp import list_running_servers

LOOPBACK = "127.0.0.1"


def running_in(folder: Path) -> str | None:
    """Return the address of this user's JupyterLab in `folder`, if one is listening."""
    for server in list_running_servers():
        if Path(server["root_dir"]) == folder and server["hostname"] == LOOPBACK:
            with suppress(OSError), socket.create_connection((LOOPBACK, server["port"]), 1):
                return f"{server['url']}lab?token={server['token']}"
    return None


def may_be_open(path: Path) -> bool:
    """Say whether a browser may hold edits to this notebook that are not saved yet."""
    for server in list_running_servers():
        root = Path(server["root_dir"])
        if path.resolve().is_relative_to(root.resolve()):
            names = _open_in(server)
            if names is None or path.resolve() in [(root / name).resolve() for name in names]:
                return True
    return False


def _open_in(server: dict[str, Any]) -> list[str] | None:
    """Return the notebooks that have a session in a server, or None if it will not say."""
    token = server["token"] or os.environ.get("JUPYTERHUB_API_TOKEN", "")
    address, headers = f"{server['url']}api/sessions", {"Authorization": f"token {token}"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # The token stays here.
    try:
        with direct.open(urllib.request.Request(address, headers=headers), timeout=10) as reply:
            return [session["path"] for session in json.load(reply)]
    except urllib.error.HTTPError as refusal:
        refusal.close()
        return None
    except (OSError, ValueError) as error:
        has_stopped = isinstance(getattr(error, "reason", None), ConnectionRefusedError)
        return [] if has_stopped else None
