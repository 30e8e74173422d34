"""Refusing at once a request that cannot fit in this computer's memory.

The solvers need a small multiple of the data, which the caller already holds. What can outgrow the
computer is a count that the caller asks for: of penalties, of candidates, or of trees.
"""

from functools import cache

import psutil


def require_memory(needed: float, request: str) -> None:
    """Raise a `MemoryError` that names `request`, if it needs more bytes than there are."""
    if needed > _installed():
        raise MemoryError(
            f"{request} would need at least {needed / 1e9:,.0f} GB, and this computer has "
            f"{_installed() / 1e9:,.0f} GB. Ask for fewer."
        )


@cache
def _installed() -> int:
    return psutil.virtual_memory().total
