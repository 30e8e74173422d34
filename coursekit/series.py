"""Reading a series of measurements from a text file, one number a line."""

import codecs
import csv
import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from coursekit._checks.arrays import Vector
from coursekit._checks.lines import numbers, split_title

LARGE = 100_000  # From this many bytes, a file is worth handing to a compiled parser.
# A # with no space after it may be #N/A or 1.#INF, unless a number and a space come before it.
_DOUBTFUL_REMARK = re.compile(rb"#(?! )(?<!\d[ \t]#)")


def read_series(path: str | os.PathLike[str]) -> Vector:
    """Return the numbers of a UTF-8 file that has one on each line, each as the nearest double.

    Blank lines, padding, `#` remarks and a title or header above the numbers are passed over.
    Anything else, such as `#N/A`, `missing` or `< 0.5`, raises a ValueError that names the line.
    So does any text directly under a column's header, which may be a word for a gap.
    """
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            title, first = split_title(file, path)
            large = path.stat().st_size > LARGE and any(map(str.strip, first))
            values = _in_bulk(path, title) if large else None
            if values is None:
                values = np.fromiter(numbers(chain(first, file), len(title) + 1, path), float)
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Open it and save it as UTF-8.") from None
    if not values.size:
        raise ValueError(f"{path} has no line that starts with a number. Put one on each line.")
    return values


def _in_bulk(path: Path, title: list[str]) -> Vector | None:
    """Let a library read all that follows the title, or return None unless it is finite numbers."""
    import pandas as pd

    # pandas is the quicker, and exact from 3.1. But it would cut a line at a zero byte or a comma,
    # and read True or False as a number.
    bare = pd.__version__ >= "3.1" and not any(line.endswith("\r") for line in title)
    for block in _blocks(path, "".join(title)):
        if b"\0" in block or (b"#" in block and _DOUBTFUL_REMARK.search(block)):
            return None
        bare = bare and not any(byte in block for byte in b"#,uUlL")
    layout = {"header": None, "skiprows": len(title), "lineterminator": "\n"}
    plain = {"na_filter": False, "quoting": csv.QUOTE_NONE, "compression": None}
    try:
        if bare:
            table = pd.read_csv(path, dtype=float, **layout, **plain).to_numpy()
        else:
            table = np.loadtxt(path, skiprows=len(title), encoding="utf-8-sig", ndmin=2)
    except ValueError:
        return None
    table.flags.writeable = True  # pandas' own table is gone, so nothing shares the values.
    return table[:, 0] if table.shape[1] == 1 and np.isfinite(table).all() else None


def _blocks(path: Path, title: str) -> Iterator[bytes]:
    """Yield the bytes that follow the title, many whole lines at a time."""
    with path.open("rb") as file:
        file.seek(len(title.encode()) + 3 * (file.read(3) == codecs.BOM_UTF8))
        while block := file.read(1 << 18):
            yield block + file.readline()
