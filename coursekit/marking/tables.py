"""CSV files as spreadsheets and learning platforms write them, and the roster among them."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path

from coursekit.marking.protocol import plain_id
from coursekit.marking.sheet import Unusable

Table = list[list[str]]

_ID_HEADING = re.compile(
    r"(?i)[^\d@]*((\b|_)id|identifier|user ?name|login|e-?mail|number)\b[^\d@]*"
)
# Rows that Canvas, or a person, puts among the students.
_NOBODY = {"pointspossible", "student,test", "teststudent", "total", "average", "overallaverage"}


def readings(path: Path) -> list[Table]:
    """Return a file's rows, split at commas, at semicolons and at tabs. Its content tells which."""
    try:
        text = path.read_text("utf-8-sig")
        tables = [
            list(csv.reader(io.StringIO(text), delimiter=d, skipinitialspace=True)) for d in ",;\t"
        ]
    except OSError as error:
        raise Unusable(f"cannot read {path} ({error.strerror}).") from None
    except (UnicodeDecodeError, csv.Error):
        raise Unusable(f"{path} is not CSV in UTF-8. Save it as 'CSV UTF-8'.") from None
    return [
        [[cell.strip() for cell in row] for row in rows if "".join(row).strip()] for rows in tables
    ]


def as_text(text: str) -> str:
    """Return text that no spreadsheet takes for a formula, even if it splits it at semicolons."""
    text = "".join(c if c.isprintable() else " " for c in text).strip()
    return re.sub(r"""(^|;)([ "]*[=+@-])""", r"\1'\2", text)


def _id(cell: str) -> str:
    """Return an id, even one that a spreadsheet has written as 1234.0 or 1,234."""
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[.,]\d{3})+)(?:[.,]00?)?", cell)
    return plain_id(re.sub(r"\D", "", number[1]) if number else cell)


def read_roster(path: Path, submitted: Collection[str]) -> tuple[str, dict[str, str]]:
    """Return the heading of the column that holds most of the submitted ids, and its ids."""

    def merit(choice: tuple[Table, int]) -> tuple[int, bool, int]:
        cells = [row[choice[1]] for row in choice[0] if len(row) > choice[1]]
        hits = len(set(map(_id, cells)) & set(submitted))
        return hits, any(map(_ID_HEADING.fullmatch, cells)), max(map(len, choice[0]))

    columns = [(t, k) for t in readings(path) for k in range(max(map(len, t), default=0))]
    if not columns or not any(merit(best := max(columns, key=merit))[:2]):
        raise Unusable(f"no column of {path} holds any of the submitted ids. Is it this class's?")
    table, k = best
    rows = [row for row in table if len(row) > k and plain_id(row[0]) not in _NOBODY]
    rows = [row for row in rows if re.search(r"\w", row[k])]
    first = next((n for n, row in enumerate(rows) if _id(row[k]) in submitted), len(rows))
    headings = [n for n in range(first) if _ID_HEADING.fullmatch(rows[n][k])]
    # A heading in another language stands out as the last entry without digits above ids with them.
    if not headings and all(re.search(r"\d", row[k]) for row in rows[first : first + 1]):
        headings = [n for n in range(first) if not re.search(r"\d", rows[n][k])]
    heading, start = (rows[headings[-1]][k], headings[-1] + 1) if headings else (str(k + 1), 0)
    ids = [row[k] for row in rows[start:] if row[k] != heading]
    if not ids:
        raise Unusable(f"{path} lists no students under {heading}.")
    return heading, {plain_id(x) if plain_id(x) in submitted else _id(x): x for x in ids}
