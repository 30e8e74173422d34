"""Serve the built site to this computer alone: `python -m tools.site.serve [PORT]`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from tools.site import SITE

PORT = 8000  # A browser keeps answers by address, so this must not change from one run to the next.


class _Files(SimpleHTTPRequestHandler):
    # Windows may have other ideas, and a browser runs no module of the wrong type.
    extensions_map = {
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }

    def log_message(self, *arguments: Any) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # A browser drops the frames that it no longer wants.
            super().handle()


@contextmanager
def serving(folder: Path, port: int = 0) -> Iterator[str]:
    """Serve a folder, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", port), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


if __name__ == "__main__":
    if not SITE.exists():
        sys.exit("There is no site to serve. Run `make site` first.")
    try:
        with serving(SITE, int(sys.argv[1]) if sys.argv[1:] else PORT) as address:
            print(f"The site is at {address} until you press Ctrl+C.", flush=True)
            with suppress(KeyboardInterrupt):
                while not threading.Event().wait(1):  # Windows cannot interrupt an endless wait.
                    pass
    except (OSError, ValueError, OverflowError) as error:
        sys.exit(f"That port cannot be used ({error}). Try another: make serve PORT=8001")
