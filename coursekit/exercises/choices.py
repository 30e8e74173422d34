"""Answers that are one of several options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from coursekit.exercises.feedback import Result, named
from coursekit.exercises.question import Question
from coursekit.exercises.records import Record


@dataclass
class Choice(Question):
    """One of the keys of `options`, each of which maps to why it is right or wrong."""

    reference: str
    options: Mapping[str, str]
    kind = "choice"

    def _assess(self, record: Record) -> Result:
        for option, explanation in self.options.items():
            if _plain(option) == _plain(record["text"]):
                right = option == self.reference
                return Result("correct", explanation) if right else named(explanation)
        options = ", ".join(f'`"{option}"`' for option in self.options)
        return named(f"Answer with one of {options}.", f"Yours is {record['shown']}")

    def right_answer(self) -> Any:
        return self.reference

    def wrong_answers(self) -> list[tuple[str, Any]]:
        return [(why, option) for option, why in self.options.items() if option != self.reference]

    def worked(self) -> str:
        return f'The answer is `"{self.reference}"`. {self.options[self.reference]}'


def _plain(option: Any) -> str:
    text = re.sub(r"(?<=[a-z])[-_]|\s|(?<=\d)\.0+$", "", str(option).casefold().strip(" ()."))
    same = {"true": "yes", "false": "no", "infinity": "inf", "oo": "inf", "∞": "inf"}
    return same.get(text, text)
