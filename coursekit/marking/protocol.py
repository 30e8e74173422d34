"""What a student's notebook and the marker must agree on."""

import base64
import hashlib
import json
import re
import unicodedata
import zlib

from coursekit.exercises.records import Record

VERSION = 1
# A record is a line of an output's plain text, which every notebook editor saves unchanged.
MARKER = "coursekit-record "
LONGEST_RECORD = 500_000
LONGEST_TEXT = 20_000


def plain_id(student: object) -> str:
    """Return an id without its case, spaces, invisible characters or leading zeros.

    >>> plain_id(" Ab 12 "), plain_id("00123")
    ('ab12', '123')
    """
    text = unicodedata.normalize("NFKC", str(student)).casefold()
    return re.sub(r"^0+(?=\d+$)", "", "".join(c for c in text if c.isprintable() and c != " "))


def digest(text: str) -> str:
    """Return a short fingerprint."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def code_digest(source: str) -> str:
    """Return a cell's fingerprint, which its comments and its spacing do not change."""
    return digest(re.sub(r"#.*|\s", "", source))


def variant_for(handout: Record, student: str, number: int) -> int:
    """Return which variant of a question a student gets."""
    choice = int(digest(f"{handout['salt']} {plain_id(student)} {number}"), 16)
    return choice % len(handout["questions"][number - 1])


def packed(handout: Record) -> str:
    """Return a handout as one short line of text."""
    return base64.b64encode(zlib.compress(json.dumps(handout).encode(), 9)).decode()


def unpacked(text: str) -> Record:
    """Return the handout that `packed` was given."""
    return json.loads(zlib.decompress(base64.b64decode(text)))
