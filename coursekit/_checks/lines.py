"""Telling the readings in a text file from its title, its remarks and its faults."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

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
# A column's header is a few words, or ends in a unit. A title is longer, or has a date or a colon.
_NAME = re.compile(r"[^\W\d][^\s,:=]*( [^\W\d][^\s,:=]*){0,2}")
_UNIT = re.compile(r".*[(\[][^\s()]{1,12}[)\]]|(.* )?(\w{1,3}/\w{1,3}(\^\d)?|°\w?|%)")
_RULE = re.compile(r"([-=_*~#])\1{2,}.*|")


def split_title(file: TextIO, path: Path) -> tuple[list[str], list[str]]:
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
    if rest and rest[0].strip():  # A blank line would have set the title apart from the numbers.
        _refuse_text_under_a_header(title, path)
    return title, rest


def _refuse_text_under_a_header(title: list[str], path: Path) -> None:
    """Refuse a last line that may be a reading. No list could hold every word for a gap."""
    lines = [(k, _cell(line)) for k, line in enumerate(title, 1) if _cell(line) or "#" not in line]
    if len(lines) < 2:
        return
    (k, above), (last, cell) = lines[-2:]
    is_header = _NAME.fullmatch(above) or _UNIT.fullmatch(above)
    if is_header and not (_UNIT.fullmatch(cell) or _RULE.fullmatch(cell)):
        raise ValueError(
            f"{path}, line {last}: {cell!r} could be a header, or a missing value under the header "
            f"{above!r}. Fill in or remove a missing value, or put '# ' before line {k}."
        )


def numbers(lines: Iterable[str], start: int, path: Path) -> Iterator[float]:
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
