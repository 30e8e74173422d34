"""From a submission's records to verdicts, marks and flags."""

import functools
import json
import re
import warnings
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from coursekit.exercises import Formula, Function
from coursekit.exercises.feedback import Result
from coursekit.exercises.question import BadRecord
from coursekit.exercises.records import Record, unpack_argument
from coursekit.marking import protocol
from coursekit.marking.handout import numbers_in
from coursekit.marking.key import Key
from coursekit.marking.sheet import Part, Problem, Sheet, Unusable, Written, blaming
from coursekit.marking.submissions import Cell, Opener, read

_ID = re.compile(r"""(?m)^STUDENT_ID *= *(?:"([^"\n]*)"|'([^'\n]*)'|(\d+))""")
_EDITED = "edited after it last ran"


@dataclass
class Answer:
    """What became of one part. `earned` is None where a person has to decide."""

    part: Part
    earned: float | None
    verdict: Result
    code: str = ""
    flag: str = ""


@dataclass
class Script:
    """A marked submission. `marks` and `flags` are its row of marks.csv."""

    file: str
    student: str = ""
    problems: dict[int, Problem] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)
    other_code: list[str] = field(default_factory=list)
    marks: dict[str, float | None] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    digest: str = ""

    @property
    def is_waiting(self) -> bool:
        """Whether it has some of its marks, and a person has yet to enter the rest."""
        return {mark is None for mark in self.marks.values()} == {True, False}


def column(number: int, problem: Problem, part: Part) -> str:
    """Return where a part's points go. A person's mark never shares a cell with ours."""
    apart = isinstance(part.question, Written) and len(problem.parts) > 1
    return f"q{number}_{part.name}" if apart else f"q{number}"


class Marker:
    """Marks submissions with a sheet's present references, on the inputs that were handed out."""

    def __init__(self, sheet: Sheet, key: Key) -> None:
        self.sheet, self._secret = sheet, key.secret
        self._editions = {name: protocol.unpacked(text) for name, text in key.editions.items()}
        self._problem = functools.cache(self._as_handed_out)
        numbers = range(1, len(sheet.questions) + 1)
        self.outline = {number: sheet.draw(key.secret, number, 0) for number in numbers}
        self.columns: dict[str, float] = defaultdict(float)
        for number, problem in self.outline.items():
            for part in sorted(problem.parts, key=lambda part: isinstance(part.question, Written)):
                self.columns[column(number, problem, part)] += part.points

    def _as_handed_out(self, edition: str, number: int, variant: int) -> Problem | None:
        """Return a variant, or None if the sheet no longer asks what the student was asked."""
        problem = self.sheet.draw(self._secret, number, variant)
        then, now = (
            self._editions[edition]["questions"][number - 1][variant],
            iter(numbers_in(problem)),
        )
        given = {name: unpack_argument(value) for name, value in then["given"].items()}
        same = all(number in now for number in then["numbers"])  # A clarification may add some.
        if not same or not all(_alike(given.get(name), x) for name, x in problem.given.items()):
            return None
        for part in problem.parts:
            question, probe = part.question, then["parts"].get(part.name, {}).get("probe", {})
            if probe.get("kind") != question.kind:
                return None
            # Drawn again on another platform, these might differ in their last digits.
            with blaming(self.sheet.path, f"question {number}"):
                if isinstance(question, Function):
                    vars(question)["trials"] = [
                        tuple(map(unpack_argument, t)) for t in probe["trials"]
                    ]
                elif isinstance(question, Formula):
                    vars(question)["points"] = [
                        a | b for a, b in zip(question.points, probe["points"])
                    ]
                if not isinstance(
                    question, Written
                ):  # So that a faulty correction blames no student.
                    getattr(question, "expected", None), question.wrong_answers()
        return problem

    def mark(self, file: str, opener: Opener) -> Script:
        """Return the marks for one file, or a flag that says why it has none."""
        script = Script(file, marks=dict.fromkeys(self.columns))
        try:
            cells = read(opener)
        except Unusable as problem:
            script.flags.append(str(problem))
            return script
        script.digest = protocol.digest(json.dumps(sorted(cell.source for cell in cells)))
        script.other_code = [
            cell.source
            for cell in cells
            if "homework." not in cell.source and "Homework(" not in cell.source
        ]
        records = sorted(((r, c) for c in cells for r in c.records), key=lambda x: x[0]["time"])
        ours = {r["part"]: (r, c) for r, c in records if r["edition"] in self._editions}
        typed = ["".join(match).strip()[:100] for c in cells for match in _ID.findall(c.source)]
        recorded = [record["student"] for record, _ in reversed(records)]
        script.student = next(filter(protocol.plain_id, _candidates(typed, recorded)), "")
        if not script.student:
            script.flags.append("missing id")
        if ours:
            self._mark_parts(script, cells, ours)
            earlier = [r for r, _ in records if r["part"] in script.answers and r["part"] in ours]
            if twice := {r["part"] for r in earlier if r["result"] != ours[r["part"]][0]["result"]}:
                script.flags.append(f"two different answers: {', '.join(sorted(twice))}")
        elif records or not any("homework.answer(" in cell.source for cell in cells):
            script.flags.append("another sheet or key")
        elif not any(cell.has_outputs for cell in cells):
            script.flags.append("cleared outputs")
        elif script.student:
            failed = any(cell.error for cell in cells)
            script.flags.append(
                "traceback in place of every record"
                if failed
                else "cleared outputs, or no answer was run"
            )
        return script

    def _mark_parts(
        self, script: Script, cells: list[Cell], ours: dict[str, tuple[Record, Cell]]
    ) -> None:
        present, flagged = {protocol.code_digest(cell.source) for cell in cells}, defaultdict(list)
        student, earned = protocol.plain_id(script.student), defaultdict(list)
        for number, outline in self.outline.items():
            found = [ours[part.name][0] for part in outline.parts if part.name in ours]
            found = found or [record for record, _ in ours.values()]
            latest = max(
                found, key=lambda r: (protocol.plain_id(r["student"]) == student, r["time"])
            )
            problem = self._problem_for(latest, number)
            if problem is None:
                flagged["the sheet has changed since it was handed out"].append(f"q{number}")
                continue
            script.problems[number] = problem
            for k, part in enumerate(problem.parts):
                record, cell = ours.get(part.name, (None, None))
                asked = record and self._problem_for(record, number)
                if not (record and cell and asked):
                    answer = _without_record(part, cells)
                else:
                    answer = _judged(asked.parts[k], record["result"], cell.source)
                    if protocol.plain_id(record["student"]) != student:
                        answer.earned = None
                        answer.flag = f"id {_EDITED} (recorded for '{record['student']}')"
                    elif not record["cells"] <= present:
                        answer.flag = f"answer {_EDITED}"
                script.answers[part.name] = answer
                earned[column(number, problem, part)].append(answer.earned)
                flagged[answer.flag].append(part.name)
        for name, marks in earned.items():
            script.marks[name] = None if None in marks else round(sum(filter(None, marks)), 2)
        script.flags += [f"{flag}: {', '.join(names)}" for flag, names in flagged.items() if flag]
        if not script.flags and all(a.verdict == _BLANK for a in script.answers.values()):
            script.flags.append("nothing attempted")

    def _problem_for(self, record: Record, number: int) -> Problem | None:
        handout = self._editions[record["edition"]]
        if number > len(handout["questions"]):
            return None
        variant = protocol.variant_for(handout, record["student"], number)
        return self._problem(record["edition"], number, variant)


def _candidates(typed: list[str], recorded: list[str]) -> list[str]:
    """Order the ids in a notebook: typed before recorded, and first of all one that is both."""
    known = set(map(protocol.plain_id, recorded[:1]))
    return [
        *sorted(typed, key=lambda name: (protocol.plain_id(name) not in known, name)),
        *recorded,
    ]


def _alike(then: object, now: object) -> bool:
    a, b = np.array(then, dtype=object), np.array(now, dtype=object)
    try:
        return a.shape == b.shape and np.allclose(
            a.astype(float), b.astype(float), 1e-9, equal_nan=True
        )
    except (TypeError, ValueError):
        return str(a) == str(b)


_BLANK = Result("not attempted", "Not attempted.")


def _judged(part: Part, result: Record, code: str) -> Answer:
    if result.get("gap"):
        return Answer(part, 0, _BLANK, code)
    if isinstance(part.question, Written):
        text = str(result.get("text"))
        return Answer(part, None, Result("not attempted", "", "" if text in code else text), code)
    try:
        with warnings.catch_warnings(action="ignore"):
            verdict = part.question.assess(result)
    except (BadRecord, ArithmeticError, RecursionError):
        return Answer(
            part, None, Result("not attempted", "The record is damaged."), code, "damaged record"
        )
    verdict = _BLANK if verdict.status == "not attempted" else verdict
    return Answer(part, part.points * (verdict.status == "correct"), verdict, code)


def _without_record(part: Part, cells: list[Cell]) -> Answer:
    call = re.compile(rf"""homework\.answer\(\s*["']{part.name}["']""")
    own = [cell for cell in cells if call.search(cell.source)]
    cell = min(own, key=lambda cell: (not cell.error, cell.source), default=Cell("", False))
    words = "Its cell ended in an error." if cell.error else "Nothing was recorded."
    flag = "traceback" if cell.error else "cleared or never run" if own else "no answer cell"
    earned = None if isinstance(part.question, Written) else 0  # Words can be read without a run.
    return Answer(part, earned, Result("not attempted", words, cell.error), cell.source, flag)
