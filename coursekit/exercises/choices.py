"""Answers that are one of several options, or the steps of a longer argument."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from coursekit.exercises.diagnoses import shown
from coursekit.exercises.feedback import CORRECT, NOT_ATTEMPTED, Result, wrong
from coursekit.exercises.task import Question


@dataclass
class Choice:
    """One of the keys of `options`, each of which maps to why it is right or wrong."""

    reference: str
    options: Mapping[str, str]

    def judge(self, answer: Any) -> Result:
        if answer is ...:
            return NOT_ATTEMPTED
        for option, explanation in self.options.items():
            if _plain(option) == _plain(answer):
                return Result("correct" if option == self.reference else "wrong", explanation)
        options = ", ".join(f'`"{option}"`' for option in self.options)
        return wrong(f"Answer with one of {options}.", f"Yours is {shown(answer)}")

    def right_answer(self) -> Any:
        return self.reference

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return [(why, option) for option, why in self.options.items() if option != self.reference]

    def worked(self) -> str:
        return f'The answer is `"{self.reference}"`. {self.options[self.reference]}'


def _plain(option: Any) -> str:
    text = re.sub(r"(?<=[a-z])-|\s", "", str(option).casefold().strip(" ()."))
    return {"true": "yes", "false": "no"}.get(text, text)


class Steps:
    """A proof or a problem in named parts. The answer is a dictionary with the same names."""

    def __init__(self, **steps: Question) -> None:
        self.steps = steps

    def judge(self, answer: Any) -> Result:
        if not isinstance(answer, Mapping) or not set(answer) <= set(self.steps):
            form = ", ".join(f"{name}=…" for name in self.steps)
            return wrong(f"Give the steps by name: `dict({form})`.")
        right: list[str] = []
        unanswered: list[str] = []
        for name, step in self.steps.items():
            part = answer.get(name, ...)
            result = NOT_ATTEMPTED if part is ... else step.judge(part)
            if result.status == "wrong":
                return wrong(
                    f"{_listed('Right so far', right)}In `{name}`: {result.summary}", result.detail
                )
            (right if result.status == "correct" else unanswered).append(name)
        if not right:
            return NOT_ATTEMPTED
        if unanswered:
            summary = _listed("Right so far", right) + _listed("Still to do", unanswered)
            return Result("not attempted", summary.strip())
        return CORRECT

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


def _listed(heading: str, names: list[str]) -> str:
    return f"{heading}: {', '.join(f'`{name}`' for name in names)}. " if names else ""
