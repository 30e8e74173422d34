"""What a live figure puts in the page besides its controls and its picture."""

import html
import json
import re
from collections.abc import Iterable
from importlib.resources import files
from numbers import Real

from matplotlib.text import Text

from coursekit.widgets.controls import Control

_LARGEST = 1e38  # Stands in for ∞, which a browser does not take as a slider's value.

_CSS, _SCRIPT = (
    (files("coursekit.widgets") / name).read_text("utf-8") for name in ("live.css", "live.js")
)


def notices(alt: str, controls: Iterable[Control]) -> str:
    """Return the style, the script for screen readers, and what to say if the kernel is lost."""
    about = json.dumps({"alt": alt, "scales": [_scale(control) for control in controls]})
    # An HTML widget runs no <script>, but it does run an element's `onload`.
    return (
        f'<style data-figure="{html.escape(about)}" onload="{html.escape(_SCRIPT)}">'
        f"{_CSS}</style>"
        '<p class="ck-restarted">The kernel has restarted. To move this figure, run the set-up '
        "cell, and then this section from its start.</p>"
        '<p class="ck-unanswered">This picture is out of date: the kernel is busy or has stopped. '
        "If it has stopped, run the set-up cell, and then this section from its start.</p>"
    )


def announcement(titles: Iterable[Text], frame: int) -> str:
    """Return a frame's titles as text. Its number tells the page that the kernel has answered."""
    spoken = ". ".join(_spoken(title.get_text()) for title in titles)
    return f'<span data-frame="{frame}">{html.escape(spoken)}</span>'


def _scale(control: Control) -> list[tuple[str, float]]:
    """Pair each caption with its number, if the positions are numbers."""
    if not all(isinstance(value, Real) for value in control.values):
        return []
    numbers = (float(max(-_LARGEST, min(_LARGEST, value))) for value in control.values)
    return list(zip(control.captions, numbers))


def _spoken(title: str) -> str:
    r"""Drop the markup of formulas, which a screen reader would spell out.

    >>> _spoken(r"$\alpha_{1}$ = 0.5 at a cost of \$3")
    'alpha 1 = 0.5 at a cost of $3'
    """
    plain = re.sub(r"(?<!\\)\$(.*?)\$", lambda formula: re.sub(r"[\\{}_]", " ", formula[1]), title)
    return " ".join(plain.replace(r"\$", "$").split())
