"""Answers in several named parts, each with a verdict of its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from coursekit.exercises.evaluation import of_steps
from coursekit.exercises.feedback import NOT_ATTEMPTED, REMARK, Result, listed, named
from coursekit.exercises.functions import Function
from coursekit.exercises.programs import Unavailable, isolated, quietly, with_pieces
from coursekit.exercises.question import Question
from coursekit.exercises.records import Record
from coursekit.exercises.search import Clock


class Steps(Question):
    """A proof or a problem in named parts. The answer is a dictionary with the same names.

    A function may call the student's answers to earlier parts. While one of those is not right,
    the caller waits for it, and is not blamed.
    """

    kind = "steps"

    def __init__(self, **steps: Question) -> None:
        self.steps = steps

    def probe(self) -> Record:
        return {"kind": self.kind, "parts": {n: step.probe() for n, step in self.steps.items()}}

    def evaluate(self, answer: Any) -> Record:
        return of_steps(answer, {name: step.evaluate for name, step in self.steps.items()})

    def _assess(self, record: Record) -> Result:
        if "unusable" in record:
            form = ", ".join(f"{name}=…" for name in self.steps)
            return named(f"Give the steps by name: `dict({form})`.")
        parts: dict[str, Result] = {}
        for name, step in self.steps.items():
            verdict = step.assess(record["parts"][name])
            faulty = _faulty(record, name, parts)
            if faulty and verdict.status == "wrong":
                verdict = Result(
                    "not attempted", f"It calls {listed(faulty)}, so put that right first."
                )
            parts[name] = verdict
        return _joined(parts)

    def explain(self, answer: Any, record: Record, verdict: Result, clock: Clock) -> Result:
        parts = dict(verdict.parts)
        for name, part in parts.items():
            if part.status == "not attempted" and part != NOT_ATTEMPTED:
                parts[name] = self._alone(name, answer, _faulty(record, name, parts), part, clock)
        searchable = [name for name, part in parts.items() if part.searchable]
        for k, name in enumerate(searchable):
            step, share = self.steps[name], clock.share(1 / (len(searchable) - k))
            if isinstance(step, Function):
                right = [
                    answer[n] for n in parts if parts[n].status == "correct" and callable(answer[n])
                ]
                parts[name] = step.explain(
                    answer[name], record["parts"][name], parts[name], share, right
                )
            else:
                parts[name] = step.explain(answer[name], record["parts"][name], parts[name], share)
        return _joined(parts) if parts else verdict

    def _alone(
        self, name: str, answer: Any, faulty: list[str], verdict: Result, clock: Clock
    ) -> Result:
        """Say whether a waiting function passes when our own pieces stand in for faulty ones."""
        step = self.steps[name]
        if not (faulty and isinstance(step, Function)):
            return verdict
        pieces = {answer[n].__code__: self.steps[n].right_answer() for n in faulty}
        try:
            with quietly():
                passes = step.passes(with_pieces(isolated(answer[name]), pieces), clock.share(0.5))
        except Unavailable:
            return verdict
        if not passes:
            return verdict
        return replace(
            verdict, summary=f"It is right in itself, and only waits for {listed(faulty)}."
        )

    def right_answer(self) -> Any:
        return {name: step.right_answer() for name, step in self.steps.items()}

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return [
            (diagnosis, self.right_answer() | {name: answer})
            for name, step in self.steps.items()
            for diagnosis, answer in step.wrong_answers()
        ]

    def worked(self) -> str:
        return "\n\n".join(f"**`{name}`**\n\n{step.worked()}" for name, step in self.steps.items())


def _faulty(record: Record, name: str, parts: Mapping[str, Result]) -> list[str]:
    """Return the parts that this one calls, and that are known not to be right."""
    used = record["uses"].get(name, [])
    return [other for other, part in parts.items() if other in used and part.status != "correct"]


def _joined(parts: dict[str, Result]) -> Result:
    """Return the verdict on the whole."""
    right = [name for name, part in parts.items() if part.status == "correct"]
    faults = {name: part for name, part in parts.items() if part.status == "wrong"}
    to_do = [name for name, part in parts.items() if part == NOT_ATTEMPTED]
    if len(to_do) == len(parts):
        return replace(NOT_ATTEMPTED, parts=parts)
    if len(right) == len(parts):
        remarks = [
            f"In `{n}`: {p.summary}" for n, p in parts.items() if p.summary.startswith(REMARK)
        ]
        return Result("correct", "\n".join(remarks), parts=parts)
    lines = [f"In `{n}`: {part.summary}" for n, part in parts.items() if n not in right + to_do]
    opening = f"Right so far: {listed(right)}. " if right else ""
    closing = [f"Still to do: {listed(to_do)}."] if to_do else []
    details = {name: part.detail for name, part in faults.items() if part.detail}
    labelled = [f"{name}:\n{text}" if len(faults) > 1 else text for name, text in details.items()]
    return Result(
        "wrong" if faults else "not attempted",
        opening + "\n".join(lines + closing),
        "\n\n".join(labelled),
        diagnosed=any(part.diagnosed for part in faults.values()),
        parts=parts,
        searchable=any(part.searchable for part in faults.values()),
    )
