"""A Jupyter server extension, which installing the package enables by `coursekit.json`.

Every server in the environment loads it, so it imports nothing that the server has not.
"""

from jupyter_server.serverapp import ServerApp

from coursekit._server.answers import carrying_on
from coursekit._server.frames import sending_at_once
from coursekit._server.stills import keep_stills


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """Wait for the start: an extension that loads later may replace the contents manager."""


async def _start_jupyter_server_extension(server: ServerApp) -> None:
    settings, connection = server.web_app.settings, "kernel_websocket_connection_class"
    keep_stills(settings["contents_manager"])
    settings[connection] = sending_at_once(carrying_on(settings[connection]))
