"""Letting Run All carry on past an answer that raises.

JupyterLab does this for a cell tagged `raises-exception`, by asking the kernel not to stop on an
error. An answer retyped in a new cell has no tag, so the same is asked here on its behalf.
"""

import json
import re
from typing import Any

from jupyter_server.services.kernels.connection.base import (
    deserialize_msg_from_ws_v1,
    serialize_msg_to_ws_v1,
)

_ANSWER = re.compile(r"^ck\.exercise\(.*\)\.check\(", re.MULTILINE)
_CONTENT = 3  # In the binary protocol it follows the header, the parent's header and the metadata.


def carrying_on(base: Any) -> Any:
    """Return a subclass of the server's connection between a browser and a kernel."""

    class Connection(base):
        def handle_incoming_message(self, message: str | bytes) -> Any:
            protocol = self.websocket_handler.selected_subprotocol
            return super().handle_incoming_message(forgiving(message, binary=bool(protocol)))

    return Connection


def forgiving(message: str | bytes, binary: bool) -> str | bytes:
    """Return a browser's message, changed only if it asks to run an answer."""
    if isinstance(message, str) and "ck.exercise(" in message:
        whole = json.loads(message)
        if _runs_an_answer(whole["header"], whole["content"]):
            whole["content"]["stop_on_error"] = False
            return json.dumps(whole)
    elif binary and isinstance(message, bytes) and b"ck.exercise(" in message:
        channel, parts = deserialize_msg_from_ws_v1(message)
        content = json.loads(parts[_CONTENT])
        if _runs_an_answer(json.loads(parts[0]), content):
            parts[_CONTENT] = json.dumps(content | {"stop_on_error": False}).encode()
            return serialize_msg_to_ws_v1(parts, channel)
    return message


def _runs_an_answer(header: dict[str, Any], content: dict[str, Any]) -> bool:
    return header["msg_type"] == "execute_request" and bool(_ANSWER.search(content["code"]))
