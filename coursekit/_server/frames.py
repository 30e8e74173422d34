"""Sending a live figure's frames to the browser as soon as they are painted."""

from typing import Any


def sending_at_once(base: Any) -> Any:
    """Return a subclass of the server's connection between a browser and a kernel."""

    class Connection(base):
        def connect(self) -> Any:
            # TCP would hold each message until the last is acknowledged, which stalls a drag.
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    return Connection
