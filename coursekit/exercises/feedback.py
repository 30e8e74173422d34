"""The verdict on an answer, and how a notebook shows it."""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["correct", "wrong", "not attempted"]

HEADINGS = {"correct": "✓ Correct.", "wrong": "✗ Not yet.", "not attempted": "○ Not attempted."}
_COLOURS = {"correct": "#009E73", "wrong": "#D55E00", "not attempted": "#8a949e"}
_MARKUP = re.compile(r"`(?P<code>.+?)`|\$.+?\$|(?<![\w*])\*(?P<em>\w[^*`$]*)\*(?![\w*])")


@dataclass(frozen=True, repr=False)
class Result:
    """A verdict. The `summary` is in our words; whatever quotes the student goes in `detail`.

    `diagnosed` is true only if the message names the cause or points to the faulty line.
    `parts` holds the verdict on each part of a `Steps`.
    """

    status: Status
    summary: str = ""
    detail: str = ""
    diagnosed: bool = False
    parts: Mapping[str, "Result"] = field(default_factory=dict, compare=False)
    footer: str = ""
    # Whether a search of the answer itself could say more than its results do.
    searchable: bool = field(default=False, compare=False)
    search: Callable[[], "Result"] | None = field(default=None, compare=False)

    @property
    def message(self) -> str:
        """The whole feedback as text."""
        return "\n".join(filter(None, [self.summary, self.detail, self.footer])).strip()

    @property
    def score(self) -> tuple[int, int]:
        """How many parts are right, and how many there are."""
        verdicts = list(self.parts.values()) or [self]
        return sum(verdict.status == "correct" for verdict in verdicts), len(verdicts)

    @property
    def heading(self) -> str:
        """The verdict in a few words."""
        right, parts = self.score
        if not 0 < right < parts:
            return HEADINGS[self.status]
        mark = HEADINGS["wrong"] if self.status == "wrong" else "◐"
        return f"{mark} {right} of {parts} parts right."

    def explained(self) -> "Result":
        """Return this verdict after the search for the slip, if that was put off."""
        return self.search() if self.search else self

    def __repr__(self) -> str:
        return f"{self.heading} {self.message}".strip()

    def _repr_html_(self) -> str:
        # MathJax leaves <pre> alone, so a student's dollar signs stay text too.
        detail = f'<pre style="margin:.5em 0 0">{html.escape(self.detail)}</pre>'
        footer = f'<div style="margin-top:.5em">{_as_html(self.footer)}</div>'
        return (
            f'<div style="border-left:4px solid {_COLOURS[self.status]};padding:.3em .8em">'
            f"<strong>{self.heading}</strong> {_as_html(self.summary)}"
            f"{detail if self.detail else ''}{footer if self.footer else ''}</div>"
        )


def _as_html(text: str) -> str:
    def tagged(match: re.Match[str]) -> str:
        tag = match.lastgroup
        return f"<{tag}>{match[tag]}</{tag}>" if tag else match[0]

    return _MARKUP.sub(tagged, html.escape(text, quote=False)).replace("\n", "<br>")


REMARK = "One remark:"  # Opens advice on an answer that is right.
CORRECT = Result("correct")
NOT_ATTEMPTED = Result("not attempted", "Replace each `...` and run the cell again.")


def wrong(summary: str, detail: str = "", diagnosed: bool = False) -> Result:
    """Return the verdict on a wrong answer, which a search might improve."""
    return Result("wrong", summary, detail, diagnosed, searchable=True)


def named(summary: str, detail: str = "") -> Result:
    """Return the verdict on a wrong answer whose cause is known."""
    return Result("wrong", summary, detail, diagnosed=True)


def listed(names: Iterable[str]) -> str:
    """Write names as code, with commas between."""
    return ", ".join(f"`{name}`" for name in names)
