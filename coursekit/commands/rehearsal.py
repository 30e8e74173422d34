"""Starting JupyterLab as a student does, to see whether a kernel answers in it."""

import asyncio
import json
import re
import subprocess
import tempfile

from tornado.httpclient import AsyncHTTPClient, HTTPClientError
from tornado.websocket import websocket_connect

from coursekit.commands import COURSEKIT

PATIENCE = 120  # seconds


def rehearse() -> str:
    """Return what stops a cell from running under `coursekit start`, or an empty string."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        command = [*COURSEKIT, "start", folder, "--no-browser"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as server:
            try:
                return _problem(server)
            finally:
                server.terminate()


def _problem(server: subprocess.Popen[str]) -> str:
    line = ""
    for line in filter(str.strip, server.stdout or []):
        if found := re.search(r"http://(127\.0\.0\.1:\d+\S*?)/lab\S*\?(token=\w+)", line):
            try:
                return asyncio.run(asyncio.wait_for(_run_a_cell(*found.groups()), PATIENCE))
            except HTTPClientError as error:
                reply = error.response.body.decode() if error.response else error
                return f"no kernel starts ({reply})"
            except OSError as error:
                return f"the kernel does not answer ({error!r})"
    return f"the server stops at once ({line.strip()})"


async def _run_a_cell(host: str, token: str) -> str:
    started = await AsyncHTTPClient().fetch(
        f"http://{host}/api/kernels?{token}", method="POST", body="{}", request_timeout=PATIENCE
    )
    kernel = f"{host}/api/kernels/{json.loads(started.body)['id']}"
    socket = await websocket_connect(f"ws://{kernel}/channels?{token}", connect_timeout=PATIENCE)
    request = {
        "channel": "shell",
        "header": {"msg_id": "1", "msg_type": "execute_request", "version": "5.3"},
        "parent_header": {},
        "metadata": {},
        "content": {"code": "import coursekit", "silent": False},
    }
    await socket.write_message(json.dumps(request))
    reply = {"evalue": "it closed the connection"}
    while text := await socket.read_message():
        if (message := json.loads(text))["msg_type"] == "execute_reply":
            reply = message["content"]
            break
    socket.close()
    await AsyncHTTPClient().fetch(f"http://{kernel}?{token}", method="DELETE")
    return f"the kernel fails ({reply['evalue']})" if "evalue" in reply else ""
