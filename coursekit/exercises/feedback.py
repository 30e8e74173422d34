"""The verdict on an answer, and how a notebook shows it."""

import html
import re
from dataclasses import dataclass
from typing import Literal

Status = Literal["correct", "wrong", "not attempted"]

HEADINGS = {"correct": "✓ Correct.", "wrong": "✗ Not yet.", "not attempted": "○ Not attempted."}
_COLOURS = {"correct": "#009E73", "wrong": "#D55E00", "not attempted": "#8a949e"}


@dataclass(frozen=True, repr=False)
class Result:
    """A verdict. The `summary` is in our words; whatever quotes the student goes in `detail`."""

    status: Status
    summary: str = ""
    detail: str = ""

    @property
    def message(self) -> str:
        """The whole feedback as text."""
        return f"{self.summary}\n{self.detail}".strip()

    def __repr__(self) -> str:
        return f"{HEADINGS[self.status]} {self.message}".strip()

    def _repr_html_(self) -> str:
        summary = re.sub(r"`(.+?)`", r"<code>\1</code>", html.escape(self.summary, quote=False))
        # MathJax leaves <pre> alone, so a student's dollar signs stay text too.
        detail = f'<pre style="margin:.5em 0 0">{html.escape(self.detail)}</pre>'
        return (
            f'<div style="border-left:4px solid {_COLOURS[self.status]};padding:.3em .8em">'
            f"<strong>{HEADINGS[self.status]}</strong> {summary}{detail if self.detail else ''}"
            "</div>"
        )


CORRECT = Result("correct")
NOT_ATTEMPTED = Result("not attempted", "Replace each `...` and run the cell again.")


def wrong(summary: str, detail: str = "") -> Result:
    """Return the verdict on a wrong answer."""
    return Result("wrong", summary, detail)
