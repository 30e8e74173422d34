"""The numbers in a lecture's prose, and what ties each to the lecture's own computation.

In a source, «0.438 = 1 / L» reads 0.438, and claims that the expression rounds to it. A fence
marked `evidence` holds further code for such claims. Students see neither.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

ROUGHLY = 0.1  # The share by which a number marked with ~ may be off.
_MARK = re.compile(r"«([^«»]+?)(?:\s+([=~<>])\s+([^«»]+))?»")
_EVIDENCE = re.compile(r"^```evidence\n(.*?)^```\n?", re.MULTILINE | re.DOTALL)
_CODE = re.compile(r"^```python.*?\n(.*?)^```", re.MULTILINE | re.DOTALL)
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBER = re.compile(
    r"(?<![\w.^_])(?P<digits>\d+(?:(?:,|\{,\}|\\,)\d{3}(?!\d))*(?:\.\d+)?)(?!\w|\^|\.\d)"
    r"(?:\s*(?:\\times|\\cdot|×)\s*10\^\{?(?P<power>-?\d+)\}?)?(?P<percent>\\?%)?"
)
# An exercise states its own givens, and the checker's tests hold its answer.
_EXERCISE = re.compile(r"^### Exercise .*?(?=^```python)", re.MULTILINE | re.DOTALL)
_NO_CLAIMS = re.compile(  # Headings, code, links, indices and cross-references.
    r"^#[^\n]*|^```[^\n]*|`[^`\n]*`|\]\([^)]*\)|[\^_]\{[^}]*\}"
    r"|(?i:exercises?|sections?|lectures?|python|scikit-learn)\s+[\d.]+",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Claim:
    """A number as the prose `shows` it, and its `relation` to an `expression`."""

    shows: str
    relation: str
    expression: str

    def holds(self, value: float) -> bool:
        """Say whether the claim is true when the expression has this value."""
        number, half_unit = _read(self.shows)
        if self.relation in "<>":
            return number < value if self.relation == "<" else number > value
        slack = half_unit if self.relation == "=" else ROUGHLY * abs(number)
        return abs(value - number) <= slack * (1 + 1e-9)


def as_students_read(source: str) -> str:
    """Return a source without its evidence, and with each mark replaced by its number."""
    return _MARK.sub(r"\1", _EVIDENCE.sub("", source))


def sections(source: str) -> list[str]:
    """Cut a source at its `##` headings."""
    return re.split(r"(?m)^(?=## )", source)


def evidence(section: str) -> str:
    """Return the code that a section's claims may use beside the lecture's own."""
    return "\n".join(_EVIDENCE.findall(section))


def claims(section: str) -> list[Claim]:
    """Return a section's marked numbers, apart from those that are only marked as given."""
    marks = _MARK.findall(_EVIDENCE.sub("", section))
    return [
        Claim(shows, relation, re.sub(r"\s*\n(>\s)?\s*", " ", expression))
        for shows, relation, expression in marks
        if relation
    ]


def code(section: str) -> str:
    """Return the code of a section's cells."""
    return "\n".join(_CODE.findall(section))


def untied(section: str, code: str, printed: str) -> Iterator[str]:
    """Yield, in context, each unmarked number that is neither in the `code` nor `printed`.

    Whole numbers up to 12 are passed over, as they fill every formula.
    """
    prose = _EXERCISE.sub("", _MARK.sub("…", _EVIDENCE.sub("", section)))
    prose = _NO_CLAIMS.sub(" ", _CODE.sub("", prose))
    typed, outputs = _numbers_in(code), _numbers_in(printed)
    for match in _NUMBER.finditer(prose):
        number, half_unit = _read(match[0])
        if number in typed or (match[0].isdecimal() and number <= 12):
            continue
        # One digit would match some output by chance.
        precise = number >= 19.9 * half_unit
        values = [*outputs, *(value / 100 for value in outputs if match["percent"])]
        if not any(v == number or precise and Claim(match[0], "=", "").holds(v) for v in values):
            around = " ".join(prose[max(match.start() - 30, 0) : match.end() + 20].split())
            yield f'{match[0]} in "{around}"'


def _numbers_in(text: str) -> set[float]:
    found = re.findall(r"(?<![\w.])\d[\d_]*(?:,\d{3}(?!\d))*\.?\d*(?:e[-+]?\d+)?", text)
    return {float(re.sub("[_,]", "", number)) for number in found}


def _read(shown: str) -> tuple[float, float]:
    """Return a number as the prose writes it, and half a unit of its last digit."""
    text = shown.strip("$").replace("−", "-")
    if text.lower() in _WORDS:
        return _WORDS.index(text.lower()), 0.5
    match = _NUMBER.fullmatch(re.sub(r"^10\^", r"1 × 10^", text.lstrip("+-")))
    if not match:
        raise ValueError(f"«{shown}» is not a number. Keep units and words outside the mark.")
    power = int(match["power"] or 0) - 2 * bool(match["percent"])
    number = Decimal(re.sub(r"[^\d.]", "", match["digits"])).scaleb(power)
    unit = 10.0 ** int(number.as_tuple().exponent)
    return float(-number if text.startswith("-") else number), unit / 2
