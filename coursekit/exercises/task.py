"""An exercise: a question with hints and a worked solution."""

import functools
import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from coursekit._listing import Prose
from coursekit.exercises import store
from coursekit.exercises.cells import at_once
from coursekit.exercises.feedback import NOT_ATTEMPTED, Result, Status
from coursekit.exercises.question import Question
from coursekit.exercises.search import Clock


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
    # If false, `check` gives the verdict at once, and its `.explained()` searches for the slip.
    searches: ClassVar[bool] = True

    def check(self, answer: Any) -> Result:
        """Judge an answer and, if it is wrong, name the mistake or point to the slip."""
        record = self.question.evaluate(answer)
        verdict = self.question.assess(record)
        self.status = verdict.status
        store.note(self.name, verdict.status, *verdict.score)

        @functools.cache
        def search() -> Result:
            try:
                return self._with_help(self.question.explain(answer, record, verdict, Clock()))
            except Exception:  # The search meets code of every kind, and must not cost the verdict.
                return self._with_help(verdict)

        if self.searches:
            return search()
        return replace(self._with_help(verdict), search=search if verdict.searchable else None)

    def _with_help(self, result: Result) -> Result:
        help_ = f'For a nudge, run `ck.exercise("{self.name}").hint()`.'
        if result == NOT_ATTEMPTED:
            return replace(result, summary=f"{result.summary} {help_}")
        return result if result.status == "correct" else replace(result, footer=help_)

    def hint(self) -> Prose:
        """Reveal one more hint, beneath those already given."""
        self._hints_given = min(self._hints_given + 1, len(self.hints))
        lines = self.all_hints()[: self._hints_given]
        if self._hints_given < len(self.hints):
            return at_once("\n\n".join([*lines, "Run this again for the next hint."]))
        return at_once("\n\n".join([*lines, f'Next is `ck.exercise("{self.name}").solution()`.']))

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
