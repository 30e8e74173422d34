"""Fetching sympy only when something imports it."""

import sys
from collections.abc import Callable
from typing import Any

ARCHIVE = "/tmp/sympy.zip"  # In the worker's own file system, which is only memory.


def offer_sympy(download: Callable[[str], None]) -> None:
    """Have the first import of sympy or mpmath call `download` with a file to write."""

    class Finder:
        def find_spec(self, name: str, *_: Any) -> None:
            if name in ("sympy", "mpmath") and ARCHIVE not in sys.path:
                download(ARCHIVE)
                sys.path.append(ARCHIVE)

    sys.meta_path.insert(0, Finder())
