"""Finding and reading submissions. Nothing in them is trusted, run or written to disk."""

import io
import json
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from coursekit.exercises.records import Record
from coursekit.marking.protocol import LONGEST_RECORD, LONGEST_TEXT, MARKER
from coursekit.marking.sheet import Unusable

MB = 1_000_000
LARGEST_FILE, LARGEST_ZIP, MOST_FILES = 20 * MB, 2000 * MB, 20_000
# How Moodle and Canvas begin the name of each student's folder or file.
_OWNER = re.compile(r".*?_\d+_assignsubmission_|(.*/)?[^_/]+_(LATE_)?\d+_\d+_")
_LITTER = re.compile(r"(^|/)(\.[^./]|__MACOSX/|__pycache__/|Thumbs\.db$|desktop\.ini$)")

Opener = Callable[[], IO[bytes]]


@dataclass
class Cell:
    """A code cell: its text, the records in its outputs, and the error that it ended in, if any."""

    source: str
    has_outputs: bool
    records: list[Record] = field(default_factory=list)
    error: str = ""


@contextmanager
def found_in(place: Path, skipped: list[Path]) -> Iterator[dict[str, Opener]]:
    """Give a way to open each submitted file, by name, in the same order on any platform."""
    if place.is_dir():
        paths = [path for path in place.resolve().rglob("*") if path.is_file()]
        files: dict[str, Opener] = {
            path.relative_to(place.resolve()).as_posix(): partial(_regular, path)
            for path in paths
            if not any(path.is_relative_to(own.resolve()) for own in skipped)
        }
        yield _handed_in(files)
    elif place.is_file() and place.suffix == ".ipynb":
        yield {place.name: partial(_regular, place.resolve())}
    else:
        try:
            archive = _archive(place, LARGEST_ZIP)
        except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError):
            raise Unusable(f"{place} is neither a folder nor a whole ZIP file.") from None
        with archive:
            yield _handed_in(_members(archive))


def _regular(path: Path) -> IO[bytes]:
    if path.is_symlink():
        raise OSError("a link could lead to any file")
    return path.open("rb")


def _archive(file: Path | IO[bytes], limit: int) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    if len(members) > MOST_FILES or sum(member.file_size for member in members) > limit:
        archive.close()
        raise Unusable(
            f"the ZIP file holds more than {limit // MB:,} MB or {MOST_FILES:,} files. "
            "Unpack the notebooks into a folder, and mark that."
        )
    return archive


def _members(archive: zipfile.ZipFile) -> dict[str, Opener]:
    def opened(member: zipfile.ZipInfo) -> IO[bytes]:
        # The other methods unpack without bound, whatever size the member claims.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise OSError("an unusual compression")
        return archive.open(member)

    files: dict[str, Opener] = {}
    for k, member in enumerate(archive.infolist()):
        name = member.filename.replace("\\", "/")
        if not name.endswith("/"):
            files[f"{name} ({k})" if name in files else name] = partial(opened, member)
    return files


def _handed_in(files: dict[str, Opener]) -> dict[str, Opener]:
    """Leave out litter, and the data or PDF files of a student who also handed in a notebook."""
    files = {unicodedata.normalize("NFC", n): f for n, f in files.items() if not _LITTER.search(n)}
    notebooks = defaultdict(list)
    for name in filter(_is_notebook, files):
        notebooks[_owner(name)].append(name)

    def accompanies(name: str) -> bool:
        count = len(notebooks[_owner(name)])
        return count > 0 if _OWNER.match(name) else count == 1 and "/" in name

    return {n: files[n] for n in sorted(files) if _is_notebook(n) or not accompanies(n)}


def _is_notebook(name: str) -> bool:
    return ".ipynb" in name.lower().rpartition("/")[2]


def _owner(name: str) -> str:
    match = _OWNER.match(name)
    return re.sub(r"\d+_$", "", match[0]) if match else name.rpartition("/")[0]


def read(opener: Opener, may_be_zip: bool = True) -> list[Cell]:
    """Return the code cells of a notebook, or of the one notebook in a student's own ZIP file."""
    try:
        with opener() as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise Unusable(f"unreadable file: larger than {LARGEST_FILE // MB} MB")
        if may_be_zip and content.startswith(b"PK"):
            with _archive(io.BytesIO(content), LARGEST_FILE) as archive:
                (inner,) = (f for n, f in _handed_in(_members(archive)).items() if _is_notebook(n))
                return read(inner, may_be_zip=False)
        return [_cell(cell) for cell in json.loads(content)["cells"] if cell["cell_type"] == "code"]
    except Exception as error:  # zipfile, zlib and json each have several of their own.
        known = str(error).startswith("unreadable file")
        raise Unusable(str(error) if known else "unreadable file: not one notebook") from None


def _text(lines: Any) -> str:
    return "".join(lines or "").replace("\r\n", "\n")


def _cell(raw: Record) -> Cell:
    outputs = raw.get("outputs") or []
    cell = Cell(_text(raw.get("source")), bool(outputs))
    for output in outputs:
        if output.get("output_type") == "error":
            cell.error = f"{output.get('ename')}: {output.get('evalue')}"[:500]
        _, marker, line = _text(output.get("data", {}).get("text/plain")).rpartition(f"\n{MARKER}")
        if marker and len(line) <= LONGEST_RECORD:
            with suppress(ValueError, TypeError, KeyError, RecursionError, OverflowError):
                cell.records.append(_record(json.loads(line, object_hook=_clipped)))
    return cell


def _clipped(fields: Record) -> Record:
    return {k: v[:LONGEST_TEXT] if isinstance(v, str) else v for k, v in fields.items()}


def _record(raw: Record) -> Record:
    record: Record = {name: str(raw[name])[:100] for name in ("edition", "part", "student")}
    cells = {str(cell) for cell in raw["cells"]}
    return record | {"time": float(raw["time"]), "cells": cells, "result": dict(raw["result"])}
