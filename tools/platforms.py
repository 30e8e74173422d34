"""Say at once if the course cannot be installed with this Python. An old one must run this too."""

from __future__ import annotations

import platform
import sys
import sysconfig

# The first and last Python 3 for which numba has wheels, where that is not all of them.
_NARROWER = {"darwin-x86_64": ("Intel Macs", 11, 13), "win-arm64": ("Windows on ARM", 12, 14)}
_WAY_ROUND = (
    "Name another Python, as in `make lab PYTHON=python3.13`, or let uv fetch one: "
    "`uvx --python 3.13 --from . coursekit start`."
)


def obstacle(computer: str, python: tuple[int, int]) -> str:
    """Return why this version of Python will not do on this computer, or an empty string."""
    if python < (3, 11):
        return f"coursekit needs Python 3.11 or later. {_WAY_ROUND}"
    if computer in _NARROWER:
        name, first, last = _NARROWER[computer]
        if not first <= python[1] <= last:
            return f"On {name}, numba needs Python 3.{first} to 3.{last}. {_WAY_ROUND}"
    return ""


if __name__ == "__main__":
    # A Mac's Python is often built for both processors, so ask which one is running it.
    here = f"darwin-{platform.machine()}" if sys.platform == "darwin" else sysconfig.get_platform()
    sys.exit(obstacle(here, sys.version_info[:2]) or None)
