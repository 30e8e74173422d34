"""Reading a series of measurements from a text file, one number a line."""

import math
import os
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from coursekit._checks.arrays import Vector

# The first block is small because it holds the header, and so takes the slower road.
FIRST_BLOCK, BLOCK = 1 << 14, 1_500_000
AHEAD = 2  # Blocks that are parsed at one time.

#: Each line's number or null, and the lines themselves unless all are known to be in order.
Parsed = tuple[pl.Series, pl.Series | None]

# Spreadsheets and old C libraries write a failed value with a #. It must not pass for a comment.
_SHEET, _C = r"#(N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?|NULL!)", r"1\.#(INF|IND|QNAN|SNAN)"
_FAILED = rf'^\s*("?{_SHEET}|[+-]?{_C})'
_MISSING = re.compile(
    r"""["']?([+-]?(?i:nan(\(\w*\))?|inf|infinity|∞)|NA|<NA>|(?i:n/a|null|none)|[-?.]|")["']?"""
    rf"\s*($|[,;\t]|\s[+-]?\.?\d)|{_FAILED}"
)
# A bracket, a typeset minus or an invisible character must not turn a first value into a header.
_LIKE_A_NUMBER = re.compile(r"([^\w\s]*|[+\-−]\s+)\d")


def read_series(path: str | os.PathLike[str]) -> Vector:
    """Return the numbers of a UTF-8 file that has one on each line, each as the nearest double.

    Blank lines, padding, `#` comments and any title or header above the numbers are passed over.
    A leading line is a header only if it neither starts like a number nor marks a missing value.
    Anything else raises a ValueError that names the line, so no value is ever dropped in silence.
    """
    parts: list[Vector] = []
    lines_read = 0
    for numbers, lines in _parsed_blocks(Path(path)):
        if lines is not None:
            _check_lines(lines, numbers, path, lines_read, header=not parts)
        lines_read += len(numbers)
        parts += [chunk.to_numpy() for chunk in numbers.drop_nulls().get_chunks() if len(chunk)]
    if not parts:
        raise ValueError(f"{path} has no line that starts with a number. Put one on each line.")
    return np.concatenate(parts)


def _parsed_blocks(path: Path) -> Iterator[Parsed]:
    """Yield each block's numbers in order, while threads work on the next ones."""
    blocks = _blocks(path)
    yield from (_parse(block, path) for block in islice(blocks, 1))  # A short file needs no thread.
    with ThreadPoolExecutor(AHEAD) as threads:
        waiting: deque[Future[Parsed]] = deque()
        for block in blocks:
            waiting.append(threads.submit(_parse, block, path))
            if len(waiting) > AHEAD:
                yield waiting.popleft().result()
        yield from (job.result() for job in waiting)


def _blocks(path: Path) -> Iterator[bytes]:
    """Yield the file in runs of whole lines, so that its text is never in memory all at once."""
    with path.open("rb") as file:
        size = FIRST_BLOCK
        while block := file.read(size):
            yield block + file.readline()
            size = BLOCK


def _parse(block: bytes, path: Path) -> Parsed:
    if (numbers := _bare_numbers(block)) is not None:
        return numbers, None
    lines = _lines(block, path)
    return lines.cast(pl.Float64, strict=False), lines


def _bare_numbers(block: bytes) -> pl.Series | None:
    """Parse a block at full speed if each line is a finite number or blank. Else return None."""
    # polars would unzip text that begins like a zipped file, such as x^2, and so lose it.
    if block[0] not in b"0123456789+-. \t\r\n" or b"," in block:
        return None
    try:
        table = pl.read_csv(block, has_header=False, schema={"v": pl.Float64}, quote_char=None)
    except pl.exceptions.PolarsError:
        return None
    lines = 1 + np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n"))
    numbers = table.to_series()
    return numbers if len(numbers) == lines and math.isfinite(numbers.sum()) else None


def _lines(block: bytes, path: object) -> pl.Series:
    """Return each line of a block without its padding, its comment and a spreadsheet's quotes."""
    try:
        text = block.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Open it and save it as UTF-8.") from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    whole = pl.Series([text.removesuffix("\n")])
    lines = whole.str.split("\n")[0]
    if "#" in text:
        before = lines.str.split_exact("#", 0).struct[0]
        failures = whole.str.contains(f"{_SHEET}|{_C}")[0]
        lines = lines.zip_with(lines.str.contains(_FAILED), before) if failures else before
    lines = lines.str.strip_chars()
    return lines.str.replace(r'^"\s*([^"]*[^"\s])\s*"$', "$1") if '"' in text else lines


def _check_lines(
    lines: pl.Series, numbers: pl.Series, path: object, lines_read: int, header: bool
) -> None:
    """Refuse a line that is neither blank nor a number, nor part of a `header` at the start."""
    start = _header_length(lines) if header else 0
    faulty = (lines[start:] != "") & ~numbers[start:].is_finite().fill_null(False)
    if faulty.any():
        k = start + faulty.arg_true()[0]
        shown = lines[k] if len(lines[k]) <= 40 else f"{lines[k][:40]}…"
        raise ValueError(f"{path}, line {lines_read + k + 1}: {shown!r} {_cause(lines[k])}")


def _header_length(lines: pl.Series) -> int:
    length = 0
    for k, line in enumerate(lines):
        # An empty cell, "", is a gap in the title if more text follows, and else a missing value.
        if line not in ("", '""'):
            if _is_data(line):
                break
            length = k + 1
    return length


def _is_data(line: str) -> bool:
    return bool(_LIKE_A_NUMBER.match(line) or _MISSING.match(line))


def _cause(line: str) -> str:
    """Say why a line is not one finite number, and what to do about it."""
    fields = re.split(r"\s*[,;|]\s*|\s+", line)
    if "\0" in line:
        return "holds zero bytes. The file is damaged, or you need to save it as UTF-8."
    if _MISSING.match(line):
        return "is a missing or infinite value. Fill it in or remove the line."
    if re.fullmatch(r"[+-]?[\d.]*,\d+([eE][+-]?\d+)?", line):
        return (
            "has a decimal comma, a thousands separator or a second column. "
            "Write one number a line, with a decimal point and no comma."
        )
    if len(fields) > 1 and (re.search(r"[,;|\t]", line) or all(map(_is_data, fields))):
        return "has a second column, or a separator inside its number. Keep one number a line."
    if re.fullmatch(r"[+-]?[0-9.]+[eE]\+?[0-9]{3,}", line):
        return "is too large for floating point. Use a larger unit."
    if not line.isascii() and _LIKE_A_NUMBER.match(line):
        return "has a special character, such as a typeset minus. Use plain digits, - and a point."
    return "is text, not a number such as -1.5e3. Correct it, or put # before a remark or a title."
