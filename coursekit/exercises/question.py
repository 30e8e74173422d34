"""What every kind of question does. An answer goes through three stages:

1. `evaluate` turns it into a record of plain data, and needs no reference.
2. `assess` gives the verdict from the record alone, and runs nothing of the student's.
3. `explain` searches a wrong answer itself for the slip. It never changes the verdict.
"""

from abc import ABC, abstractmethod
from typing import Any

from coursekit.exercises.evaluation import evaluate
from coursekit.exercises.feedback import NOT_ATTEMPTED, Result
from coursekit.exercises.records import VERSION, Record
from coursekit.exercises.search import Clock


class BadRecord(ValueError):
    """A record is damaged, or belongs to another kind of question or version."""


class Question(ABC):
    """One kind of answer, and how to judge it."""

    kind: str

    def probe(self) -> Record:
        """Return, as plain data, all that `evaluation.evaluate` needs to know of the question."""
        return {"kind": self.kind}

    def evaluate(self, answer: Any) -> Record:
        """Return the record of an answer."""
        return evaluate(self.probe(), answer)

    def assess(self, record: Record) -> Result:
        """Return the verdict on a record, which need not be trusted."""
        expected = {"version": VERSION, "kind": self.kind}
        if not isinstance(record, dict) or any(record.get(k) != v for k, v in expected.items()):
            raise BadRecord(f"This is not a version {VERSION} record of a {self.kind} answer.")
        try:
            return NOT_ATTEMPTED if record.get("gap") else self._assess(record)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise BadRecord(f"This record of a {self.kind} answer is damaged.") from error

    @abstractmethod
    def _assess(self, record: Record) -> Result: ...

    def explain(self, answer: Any, record: Record, verdict: Result, clock: Clock) -> Result:
        """Return the verdict on an answer's record, with what a search for the slip adds."""
        return verdict

    def judge(self, answer: Any) -> Result:
        """Take an answer through all three stages."""
        record = self.evaluate(answer)
        return self.explain(answer, record, self.assess(record), Clock())

    @abstractmethod
    def right_answer(self) -> Any:
        """Return an answer that is correct."""

    @abstractmethod
    def wrong_answers(self) -> list[tuple[str, Any]]:
        """Return each listed mistake: its diagnosis, and an answer that makes it."""

    @abstractmethod
    def worked(self) -> str:
        """Return the reference answer as Markdown."""
