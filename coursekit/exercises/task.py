"""An exercise: a question with hints and a worked solution."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from coursekit._listing import Prose
from coursekit.exercises.feedback import NOT_ATTEMPTED, Result, Status


class Question(Protocol):
    """One kind of answer, and how to judge it."""

    def judge(self, answer: Any) -> Result:
        """Return the verdict on an answer."""

    def right_answer(self) -> Any:
        """Return an answer that is correct."""

    def wrong_answers(self) -> list[tuple[str, Any]]:
        """Return each listed mistake: its diagnosis, and an answer that makes it."""

    def worked(self) -> str:
        """Return the reference answer as Markdown."""


@dataclass(repr=False)
class Exercise:
    """A question for a student. `hints` and `explanation` are Markdown."""

    name: str
    title: str
    question: Question
    hints: Sequence[str]
    explanation: str
    status: Status = field(default="not attempted", init=False)
    _hints_given: int = field(default=0, init=False)

    def check(self, answer: Any) -> Result:
        """Judge an answer and, if it is wrong in a known way, name the mistake."""
        result = NOT_ATTEMPTED if answer is ... else self.question.judge(answer)
        self.status = result.status
        if result == NOT_ATTEMPTED:
            help_ = f'For a nudge, run `ck.exercise("{self.name}").hint()`.'
            return replace(result, summary=f"{result.summary} {help_}")
        return result

    def hint(self) -> Prose:
        """Reveal one more hint, beneath those already given."""
        self._hints_given = min(self._hints_given + 1, len(self.hints))
        lines = self.all_hints()[: self._hints_given]
        if self._hints_given < len(self.hints):
            return Prose("\n\n".join([*lines, "Run this again for the next hint."]))
        return Prose("\n\n".join([*lines, f'Next is `ck.exercise("{self.name}").solution()`.']))

    def all_hints(self) -> list[str]:
        """Return every hint, numbered."""
        total = len(self.hints)
        return [f"**Hint {k} of {total}.** {hint}" for k, hint in enumerate(self.hints, 1)]

    def solution(self) -> Prose:
        """Show the explanation, and the reference that answers are checked against."""
        explanation = inspect.cleandoc(self.explanation)
        return Prose(f"**Solution.** {explanation}\n\n{self.question.worked()}".strip())

    def __repr__(self) -> str:
        return f"Exercise {self.name!r}: {self.title}. Use .check(answer), .hint() or .solution()."
