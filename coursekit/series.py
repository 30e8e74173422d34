"""Reading a series of measurements from a text file, one number a line."""

import codecs
import csv
import math
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np

from coursekit._checks.arrays import Vector

LARGE = 100_000  # From this many bytes, a file of bare numbers is worth handing to pandas.

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
# Spreadsheets in any language, and old C libraries, write a failed value with a #. It is no remark.
_FAILED = re.compile(r'"?#(#{2,}"?[,;]*$|[¡¿]?(?P<word>[^\W\d]+)(?P<mark>\S*[!?])?)|[+-]?1\.#[A-Z]')
_MISSING = re.compile(
    r"""["']?([+-]?(nan(\(\w*\))?|inf|infinity|∞)|<?n[./]?[ad]\.?>?|null|none|nil|missing|unknown"""
    r"|no[ _]?(data|value|reading)|not (available|measured|detected)|err(or)?|fail(ed)?|invalid"
    r"|over(flow|load|range)|<? ?(bdl|lod|loq)|[-?.]|[-–—?.*]{1,3}$"
    r"""|")["']?\s*($|[,;\t]|\s[+-]?\.?\d)""",
    re.IGNORECASE,
)
# A bracket, a bound or an invisible character must not turn a first reading into a title.
_LIKE_A_NUMBER = re.compile(
    r"([^\w\s]*|([-+<>=≤≥~≈±]{1,2}|about|approx\.?|ca?\.|below|above|under|over)\s+[-+.]*)\d", re.I
)


def read_series(path: str | os.PathLike[str]) -> Vector:
    """Return the numbers of a UTF-8 file that has one on each line, each as the nearest double.

    Blank lines, padding, `#` remarks and a title or header above the numbers are passed over.
    Anything else, such as `#N/A`, `missing` or `< 0.5`, raises a ValueError that names the line.
    """
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            title, first = _title(file)
            values = _bare_numbers(path, "".join(title)) if path.stat().st_size > LARGE else None
            if values is None:
                values = np.fromiter(_numbers(chain(first, file), len(title) + 1, path), float)
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Open it and save it as UTF-8.") from None
    if not values.size:
        raise ValueError(f"{path} has no line that starts with a number. Put one on each line.")
    return values


def _title(file: TextIO) -> tuple[list[str], list[str]]:
    """Read up to the first line that may be a reading. Return the title, and the lines after it."""
    title: list[str] = []
    rest: list[str] = []
    for line in file:
        rest.append(line)
        cell = _cell(line)
        # An empty cell or a row of # belongs to the title if text follows, or if it closes a box.
        if not line.strip() or ((cell == '""' or set(cell) == {"#"}) and line not in title[:1]):
            continue
        if cell != '""' and set(cell) != {"#"} and _is_reading(cell):
            break
        title += rest
        rest = []
    return title, rest


def _bare_numbers(path: Path, title: str) -> Vector | None:
    """Let pandas read all that follows the title, or return None unless it is finite numbers."""
    import pandas as pd

    with path.open("rb") as file:
        file.seek(len(title.encode()) + 3 * (file.read(3) == codecs.BOM_UTF8))
        while block := file.read(1 << 18):
            # pandas would cut a line at a zero byte or a comma, and read True or False as a number.
            if any(byte in block for byte in b"\0,uUlL"):
                return None
    exact = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}  # Exact since.
    layout = {"header": None, "skiprows": title.count("\n"), "lineterminator": "\n"}
    plain = {"na_filter": False, "quoting": csv.QUOTE_NONE, "compression": None}
    try:
        values = pd.read_csv(path, dtype=float, **exact, **layout, **plain)[0].to_numpy()
    except ValueError:
        return None
    values.flags.writeable = True  # The table is gone, so nothing shares them.
    return values if np.isfinite(values).all() else None


def _numbers(lines: Iterable[str], start: int, path: Path) -> Iterator[float]:
    """Yield the number on each line, and refuse a line that holds anything else."""
    for k, line in enumerate(lines, start):
        cell = _cell(line)
        if _NUMBER.fullmatch(cell) and math.isfinite(value := float(cell)):
            yield value
        elif cell:
            shown = cell if len(cell) <= 40 else f"{cell[:40]}…"
            raise ValueError(f"{path}, line {k}: {shown!r} {_cause(cell)}")


def _cell(line: str) -> str:
    """Return a line without its padding, remark, quotes, typeset minus and empty last columns."""
    cell = line.strip()
    if "#" in cell and not _has_failed(cell):
        cell = cell.partition("#")[0].strip()
    cell = cell and (cell.rstrip(",; \t") or '""')
    if cell.count('"') == 2 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1].strip() or '""'
    return cell.replace("−", "-")


def _has_failed(cell: str) -> bool:
    """Say whether a # marks a failed value: #####, #NV, #Error or #Value!, but not #remark."""
    found = _FAILED.match(cell)
    if not found or not found["word"]:
        return bool(found)
    alone = not cell[found.end() :].startswith((" ", ":", "="))
    return alone and (found["word"].isupper() or bool(found["mark"]) or found["word"] == "Error")


def _is_reading(cell: str) -> bool:
    return bool(_LIKE_A_NUMBER.match(cell) or _MISSING.match(cell)) or _has_failed(cell)


def _cause(cell: str) -> str:
    """Say why a line is not one finite number, and what to do about it."""
    fields = re.split(r"\s*[,;|]\s*|\s+", cell)
    if "\0" in cell:
        return "holds zero bytes. The file is damaged, or you need to save it as UTF-8."
    if _has_failed(cell):
        return "marks a missing or infinite value. Correct it, or put '# ' before a remark."
    if _MISSING.match(cell):
        return "is a missing or infinite value. Fill it in or remove the line."
    if re.fullmatch(r"[+-]?[\d.]*,\d+([eE][+-]?\d+)?", cell):
        return (
            "has a decimal comma, a thousands separator or a second column. "
            "Write one number a line, with a decimal point and no comma."
        )
    if len(fields) > 1 and (re.search(r"[,;|\t]", cell) or all(map(_is_reading, fields))):
        return "has a second column, or a separator inside its number. Keep one number a line."
    if _NUMBER.fullmatch(cell):
        return "is too large for floating point. Use a larger unit."
    if not cell.isascii() and _LIKE_A_NUMBER.match(cell):
        return "has a special character. Use plain digits, - and a point."
    return "is text, not a number such as -1.5e3. Correct it, or put '# ' before a remark."
