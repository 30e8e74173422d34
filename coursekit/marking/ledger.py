"""marks.csv, in which whatever a person enters outlasts the next marking.

A cell is a person's if it differs from what was last written there. That is kept in `STATE`.
"""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from coursekit.exercises.records import Record
from coursekit.marking.judging import Script
from coursekit.marking.key import PRIVATE
from coursekit.marking.protocol import VERSION, plain_id
from coursekit.marking.sheet import Unusable
from coursekit.marking.tables import as_text, readings

MARKS, STATE = Path("marks.csv"), PRIVATE / "marks.json"
_OURS = ("student", "file", "total", "out_of", "flags")
_AGAIN = "handed in again since it was marked by hand"  # It stays until a person deletes it.

Row = dict[str, str]


def figure(mark: float | None) -> str:
    """Write a mark, or nothing if there is none yet."""
    return "" if mark is None else f"{round(mark, 2):g}"


class Ledger:
    """The marks of one homework, where `columns` gives each column's points."""

    def __init__(self, folder: Path, columns: Mapping[str, float]) -> None:
        self._columns, self._path = columns, folder / MARKS
        self._state: Record = {}
        self._rows: list[Row] = []
        self._notes: dict[str, None] = {}
        try:
            kept = (folder / STATE).exists()
            self._before = json.loads((folder / STATE).read_bytes())["files"] if kept else {}
        except (ValueError, KeyError, TypeError):
            raise Unusable(
                f"{folder / STATE} is damaged. Delete it: {MARKS} stays as it is."
            ) from None
        self._old = self._read() if self._path.exists() else []

    def _read(self) -> list[Row]:
        for table in readings(self._path):
            for n, header in enumerate(table):
                known = {_heading(name): name for name in [*_OURS, *self._columns]}
                names = [
                    known.get(_heading(h), h or f"column {k + 1}") for k, h in enumerate(header)
                ]
                if {"student", "file"} <= set(names) and len(set(names)) == len(names):
                    return self._labelled(names, [row for row in table[n + 1 :] if row != header])
        raise Unusable(f"{self._path} needs its headings, each once, with `student` and `file`.")

    def _labelled(self, names: list[str], table: list[list[str]]) -> list[Row]:
        names += [f"column {k + 1}" for k in range(len(names), max(map(len, table), default=0))]
        rows = [dict(zip(names, row)) for row in table]
        extra = [name for name in names if name not in _OURS and name not in self._columns]
        used = [n for n in extra if not n.startswith("column ") or any(r.get(n) for r in rows)]
        self._notes = dict.fromkeys(used)
        files = Counter(row["file"] for row in rows if row.get("file"))
        if twice := [file for file, count in files.items() if count > 1]:
            raise Unusable(f"{self._path} has two rows for {twice[0]}. Delete one.")
        return rows

    def _number(self, row: Row, name: str) -> float | None:
        text = row.get(name, "")
        if text and not re.fullmatch(r"-?(\d+|\d*[.,]\d{1,2}|\d*\.\d+)([eE][+-]\d\d?)?", text):
            who = row.get("student") or row.get("file")
            raise Unusable(
                f"{self._path} has {text!r} under {name} for {who}. Write a number such as 1.5 "
                "there, and put remarks in a column of your own. Nothing was changed."
            )
        return round(float(text.replace(",", ".")), 2) if text else None

    def restore(self, scripts: list[Script]) -> None:
        """Put what people have entered into the scripts' marks, and work out the totals."""
        self._part_namesakes(scripts)
        by_file = {_name(row.get("file", "")): row for row in self._old if row.get("file")}
        matched = {s.file: by_file.get(_name(as_text(s.file))) for s in scripts}
        taken = set(map(id, matched.values()))
        self._old = [row for row in self._old if id(row) not in taken]
        for script in scripts:
            row = matched[script.file] or self._renamed(script)
            before = self._before.get(_name(row.get("file", "")))
            entered = self._entered(
                row, before or {"written": script.marks | {"student": script.student}}
            )
            changed = before is not None and before["digest"] != script.digest
            self._apply(script, entered, changed or _AGAIN in row.get("flags", ""))
            written = script.marks | {"student": script.student}
            notes = {name: row.get(name, "") for name in self._notes}
            self._state[_name(as_text(script.file))] = {
                "written": written,
                "entered": entered,
                "digest": script.digest,
                "notes": notes,
            }
        for row in self._old:
            file = _name(row.get("file", ""))
            before = self._before.get(file)
            if not before or self._entered(row, before) or any(map(row.get, self._notes)):
                self._rows.append(row | {"flags": "not among these submissions" if file else ""})
                self._state |= {file: before} if before else {}

    def _part_namesakes(self, scripts: list[Script]) -> None:
        """Relabel an earlier row whose file's name now belongs to another student."""
        owners = {_name(as_text(script.file)): plain_id(script.student) for script in scripts}
        for row in self._old:
            file = _name(row.get("file", ""))
            student = self._before.get(file, {}).get("written", {}).get("student")
            if student and owners.get(file) not in (None, "", plain_id(student)):
                row["file"] = as_text(f"{file} ({student})")
                self._before[_name(row["file"])] = self._before.pop(file)

    def _renamed(self, script: Script) -> Row:
        """Take the one earlier row of this student, whose file now has another name."""

        def student(row: Row) -> str:
            written = self._before.get(_name(row.get("file", "")), {}).get("written", row)
            return plain_id(written.get("student", ""))

        rows = [row for row in self._old if student(row) == plain_id(script.student) != ""]
        if len(rows) != 1:
            return {}
        self._old.remove(rows[0])
        return rows[0]

    def _entered(self, row: Row, before: Record) -> Record:
        """Return the cells of a row that a person has set. To empty one is to give it back."""
        written, earlier = before["written"], before.get("entered", {})
        now: Record = {name: self._number(row, name) for name in [*self._columns, "total"]}
        entered = {
            name: mark
            for name, mark in now.items()
            if mark is not None and (name in earlier or mark != written.get(name))
        }
        if now["total"] == round(sum(now[name] or 0 for name in self._columns), 2):
            entered.pop("total", None)
        student = row.get("student", "")
        mangled = re.fullmatch(r"[\d.,]+E\+\d+", student)  # What a spreadsheet does to a long id.
        if student and not mangled and _id(student) != _id(as_text(written["student"])):
            entered["student"] = student
        elif student and "student" in earlier:
            entered["student"] = earlier["student"]
        return entered

    def _apply(self, script: Script, entered: Record, changed: bool) -> None:
        if "student" in entered:
            script.student = entered["student"]
            script.flags = [flag for flag in script.flags if flag != "missing id"]
        own = {name: entered[name] for name in self._columns if name in entered}
        overruled = [
            f"{c} (automatic: {figure(script.marks[c])})"
            for c in own
            if script.marks[c] not in (None, own[c])
        ]
        script.marks |= own
        marks = [mark for mark in script.marks.values() if mark is not None]
        notices = {
            "to mark by hand": [c for c, mark in script.marks.items() if mark is None and marks],
            "changed by hand": overruled + ["total"] * ("total" in entered),
            "outside the possible marks": [c for c in own if not 0 <= own[c] <= self._columns[c]],
            _AGAIN: list(own) if changed else [],
        }
        script.flags += [f"{flag}: {', '.join(names)}" for flag, names in notices.items() if names]
        script.marks["total"] = entered.get("total", round(sum(marks), 2) if marks else None)

    def files(self, scripts: list[Script]) -> dict[Path, bytes]:
        """Return the contents of marks.csv, and of the note of what it holds."""
        text = io.StringIO()
        names = ["student", "file", *self._columns, "total", "out_of", "flags", *self._notes]
        writer = csv.DictWriter(text, names, extrasaction="ignore")
        writer.writeheader()
        for script in scripts:
            words = {
                "student": script.student,
                "file": script.file,
                "flags": "; ".join(script.flags),
            }
            row = {name: as_text(value) for name, value in words.items()}
            marks = script.marks | {"out_of": sum(self._columns.values())}
            row |= self._state[_name(row["file"])].pop("notes", {})
            writer.writerow(row | {name: figure(mark) for name, mark in marks.items()})
        for row in self._rows:
            writer.writerow(
                row | {name: as_text(row.get(name, "")) for name in ("student", "file")}
            )
        # Without a byte-order mark, Excel would misread any accent.
        table = text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")
        return {
            MARKS: table,
            STATE: json.dumps({"version": VERSION, "files": self._state}).encode(),
        }


def _heading(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _name(file: str) -> str:
    return file.lstrip("'")


def _id(student: str) -> str:
    return plain_id(student.replace("'", ""))
